"""Writes the lines that start each tally from nothing, and put back what an earlier pass has left."""

from __future__ import annotations

import ast
import copy
from numbers import Number

from trueodds.program.ir import Register
from trueodds.scripts import syntax
from trueodds.scripts.slots import CONTENTS, Slot
from trueodds.scripts.trials.bodies import Body
from trueodds.scripts.trials.tallies import Reading, Tally
from trueodds.scripts.unknown import Unknown, example_of, facts


class PassCode:
    def __init__(self, body: Body, reading: Reading) -> None:
        self._body, self._stage, self._reading = body, body.stage, reading
        self.lines = copy.deepcopy(body.lines)
        #: The lines that go round those: once before, before each try, and after.
        self.first: list[str] = []
        self.each: list[str] = []
        self.last: list[str] = []

    def keep_single(self, tally: Tally, variable: str) -> bool:
        """If a pass adds one entry or counts one key at most, and in its own lines, they keep that in the variable."""
        is_slot = tally.kind == "entries" and tally.updates[0].op == "put"
        left = {step.span.line for step in self._reading.flow.writes[tally.place]}
        endings = tuple(text for it in self._body.holders(tally.slot) for text in (str(it.name), f"[{it.name!r}]"))

        def change(line: ast.stmt) -> list[ast.stmt] | None:
            match line:
                case ast.Expr(ast.Call(ast.Attribute(holder, "append"), [value])):
                    pass
                case ast.AugAssign(holder, ast.Add(), ast.List([value])):
                    pass
                case ast.Assign([ast.Subscript(holder, key)], amount) | ast.AugAssign(
                    ast.Subscript(holder, key), _, amount
                ):
                    value = amount if is_slot else ast.Name(variable, ast.Load()) if ast.unparse(amount) == "0" else key
                case _:
                    return None
            if not ast.unparse(holder).endswith(endings):
                return None
            left.difference_update(range(line.lineno, (line.end_lineno or 0) + 1))
            return [ast.copy_location(syntax.written(f"{variable} = VALUE", line, VALUE=value), line)]

        if tally.kind == "sum" or not (is_slot or (tally.runs[1] <= 1 and (tally.is_count or tally.kind == "entries"))):
            return False
        lines = syntax.rewritten(self.lines, change)
        if not left:
            self.lines, self.first = lines, [*self.first, f"{variable} = None"]
        return not left

    def restart(self, tally: Tally, variable: str) -> str:
        """Gives the text by which the pass has the tally as it goes."""
        start = copy.copy(example_of(tally.slot.home if tally.slot.name == CONTENTS else tally.slot.value))
        if tally.kind == "keys":
            for key in (
                list(start := {} if start is None else start) if isinstance(start, dict | None) else range(len(start))
            ):
                start[key] = 0 if isinstance(start[key], Number | Unknown) else start[key]
        else:
            start = type(start)() if isinstance(start, list | dict | set) else 0 if tally.kind == "sum" else []
        text = self._assign(self._body.holders(tally.slot), self._stage.copy_of(start), self.first)
        self.last.insert(0, f"{variable} = {text}")
        return text

    def put_back(self, place: Register, slot: Slot, blank: Unknown | None) -> None:
        """Has each pass find a place as the first one does."""
        if slot.name != CONTENTS:
            is_read = blank is not None or place in self._reading.carried
            self._assign([slot], self._stage.constant(slot.value if blank is None else blank) * is_read, self.each)
            return
        old, ways = example_of(slot.home), {step.op for step in self._reading.flow.writes[place]}
        # A list that was drawn will do for a shuffle only if all that it lacks is its order.
        is_known = old is slot.home or facts(slot.home).lacks_only_order or "shuffle" not in ways
        if hasattr(old, "copy") and is_known:
            start = self._stage.copy_of(old if blank is None else [blank] * len(old))
            self._assign(self._body.holders(slot), start, self.each)

    def _assign(self, slots: list[Slot], start: str, lines: list[str]) -> str:
        """An object's attribute gets its value back at the end, so that the compiler finds the object unchanged."""
        texts = {text: slot for slot in slots if (text := self._stage.text_of(slot))}
        lines += [" = ".join([*texts, start])] if texts and start else []
        for text, slot in texts.items():
            if not text.isidentifier():
                slot.put(slot.value)
                self.last.append(f"{text} = {self._stage.constant(slot.value)}")
        return next(iter(texts), "None")
