"""Steps on packed dicts. Python is asked with the values blanked that a step cannot see, so it meets few dicts.

Those values are then put back. Where they do not fit, the step is taken in the ordinary way.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from trueodds.engine.native import packed_dicts
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.inference import changed_operand
from trueodds.engine.native.memo import Site
from trueodds.engine.native.packed_dicts import FLAG_BIT, FORM, GETTER, VALUES, VIEW_OF_VALUES, WALKED
from trueodds.engine.native.packing import TUPLE, Packed
from trueodds.engine.native.translator import OF_THE_TYPE, Translator
from trueodds.engine.native.words import ANY, FIXED, INT, MUTABLE, Word, word_of
from trueodds.program.calls import CallSite
from trueodds.program.graph import instructions
from trueodds.program.heap import reachable
from trueodds.program.ir import Block, Operand, Register, Step

#: These see no value, and those in the second group give the same dict in another form, or a copy.
_OF_THE_KEYS = {"len", len, "truth", bool, "not", "has_item", "in", "is", *OF_THE_TYPE}
_HANDING_ON = {"iterable", ".keys", ".values", ".items", ".copy", "getattr get"}
#: These see one value at most.
_OF_ONE_VALUE = {"getitem", ".get", "setitem", "item_at", "call"}
_OF_ALL_VALUES = {sum, min, max, any, all, sorted, list, tuple}
_MAKERS = (dict, Counter, defaultdict, dict.fromkeys, dict.copy)
_CALLED = tuple(set(map(type, _MAKERS)))


def _may_make_dicts(blocks: Iterable[Block]) -> bool:
    """A guess, which spares other models this code."""
    for each in instructions(blocks):
        op, first = getattr(each, "op", ""), getattr(each.args[0], "value", None) if each.args else None
        if op == "dict" or (op == "call" and isinstance(first, _CALLED) and first in _MAKERS):
            return True
        if op == "clone" and any(isinstance(part, dict) for part in reachable([first]).values()):
            return True
    return False


def _position(table: dict[Any, Any], key: Any) -> int:
    """Past the end, if the key is missing. The step itself raises any error."""
    try:
        return dict(zip(table, range(len(table)), strict=True)).get(key, len(table))
    except TypeError:
        return len(table)


class DictTranslator(Translator):
    @cached_property
    def _has_dicts(self) -> bool:
        return _may_make_dicts(self.blocks)

    def step(self, step: Step, live: set[Register]) -> None:
        if not self._has_dicts:
            return super().step(step, live)
        self._step_on_a_dict(step, live, done := self.code.label())
        super().step(step, live)
        self.code.place(done)

    def _step_on_a_dict(self, step: Step, live: set[Register], done: str) -> None:
        """Writes code that goes to `done`, if it finds a packed dict and can take the step."""
        name, operands = self._named(step)
        place = name == "in"
        if len(operands) <= place or not isinstance(table := operands[place], Register):
            return
        others = [each for at, each in enumerate(operands) if at != place]
        is_of_all = name in _OF_ALL_VALUES and not others
        if (
            not (is_of_all or name in _OF_THE_KEYS | _HANDING_ON or (others and name in _OF_ONE_VALUE))
            or table in others
        ):
            return
        if not (word := self.read(table)).kind & MUTABLE:
            return
        code, ordinarily = self.code, self.code.label()
        code.leave_if(~word.is_in(MUTABLE) | (word.bits >> FLAG_BIT).differs(1), ordinarily)
        for other in map(self.read, others):
            # What can change might be, or come to be, a part of the dict.
            if other.kind & MUTABLE:
                code.leave_if(other.is_in(MUTABLE), ordinarily)
        values = Packed(word.bits, packed_dicts.ROOM)
        if is_of_all:
            code.leave_if((word.bits & FORM).differs(VIEW_OF_VALUES), ordinarily)
            listed = Packed.blank(values.length, values.items | TUPLE)
            bits = listed.bits | self._moved(values, listed, ordinarily)
            super().step(_with(step, table, self.hold(word_of(FIXED, bits))), live)
        else:
            self._writing = step, live
            self._ask_about_a_part(step, name, table, others, ordinarily)
        code.jump(done)
        code.place(ordinarily)

    def _named(self, step: Step) -> tuple[Any, Sequence[Operand]]:
        if step.op == "getattr":
            return f"getattr {step.detail}", step.args
        if step.op == "call" and isinstance(step.args[0], Register) and step.detail == CallSite(step.detail.site):
            return "call", step.args
        return self.inference.named(step)

    def _ask_about_a_part(self, step: Step, name: Any, table: Register, others: list[Operand], ordinarily: str) -> None:
        code, word = self.code, self.read(table)
        values, blank, seen = Packed(word.bits, packed_dicts.ROOM), word.bits & ~VALUES, code.lift(0)
        if name in _OF_ONE_VALUE:
            position = self._position_read(name, word, others[0], ordinarily)
            seen = position.is_under(values.length).choose(values.placed(position & 31, values.largest), 0)
        elif name == "in":
            # Only in a dict itself is it sure to be a key that is looked for.
            code.leave_if((word.bits & FORM).differs(0), ordinarily)
        hidden = Packed(word.bits & ~seen, packed_dicts.ROOM)
        shown = self.hold(word._replace(bits=blank if name == "setitem" else blank | (word.bits & seen)))
        asked = _with(step, table, shown)
        gives = self.inference.plan(step, self.kinds).gives if step.target else ANY
        changed = changed_operand(asked) if name in ("getitem", "setitem") else None
        answer = self._recall(Site(self.meaning(step), asked.args, self.span, gives, changed))
        result = Word(gives, answer[0], answer[1])
        if name in _HANDING_ON:
            result = result._replace(bits=self._put_back(hidden, result.bits, ordinarily))
        elif gives & MUTABLE:
            # It might hold the blank.
            code.leave_if(result.is_in(MUTABLE), ordinarily)
        if changed:
            # Setting a value to 0 leaves a blank as it was.
            has_changed = answer[2].differs(0)
            with code.when(has_changed | (name == "setitem")):
                after = has_changed.choose(answer[3], self.read(shown).bits)
                self.change(self._put_back(hidden, after, ordinarily))
        self.assign(step.target, result)

    def _position_read(self, name: Any, word: Word, key: Operand, ordinarily: str) -> Value:
        code = self.code
        if name != "item_at":
            code.leave_if((word.bits & FORM).differs(GETTER if name == "call" else 0), ordinarily)
            return self.ask(_position, (self.hold(word._replace(bits=word.bits & ~(VALUES | FORM))), key), INT).bits
        code.leave_if((word.bits & WALKED).equals(0) | ~self.read(key).is_in(INT), ordinarily)
        return self.read(key).bits

    def _put_back(self, hidden: Packed, bits: Value, ordinarily: str) -> Value:
        """Into a dict that has the same keys, and perhaps one more."""
        code, after = self.code, Packed(bits, packed_dicts.ROOM)
        code.leave_if((bits >> FLAG_BIT).differs(1), ordinarily)
        values = code.variable(hidden.bits & VALUES)
        with code.when(after.length.differs(hidden.length)):
            values.set(self._moved(hidden, after, ordinarily))
        return bits | values.get()

    def _moved(self, values: Packed, into: Packed, ordinarily: str) -> Value:
        """The bits of these values, each at its position in a word of another width."""
        bits = self.code.variable(0)
        with values.each() as (position, value):
            self.code.leave_if(~into.holds(value), ordinarily)
            bits.set(bits.get() | into.placed(position, value))
        return bits.get()


def _with(step: Step, old: Register, new: Register) -> Step:
    return replace(step, args=tuple(new if each is old else each for each in step.args))
