"""Slicing: of a dict of counts, keeps only the keys that the question reads, each as a variable.

In `bag[item] += amount`, another item's count goes only back into itself. So a drop table's items are solved one at a
time, and the others' amounts are never looked at. Every use of the dict must be such an update, a store, or a read of
a key that is written out. Guards see that keys are all text, or all whole numbers, and that counts are whole, since
nothing can then raise.

The question may also be for the first key beyond some that are known. That is one more variable.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import field
from typing import Any

from trueodds.fields import key_name, key_number
from trueodds.language.passes.aliases import Aliases, alias_groups
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.ir import Block, Branch, Const, Exit, Jump, Operand, Program, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.liveness import Liveness
from trueodds.quick_classes import dataclass

SLICING, SLICING_BY_NUMBER = "slicing", "slicing by number"
_ADDING = {"add": "add", "iadd": "add", "sub": "sub", "isub": "sub"}
_QUESTIONS = ("quantity", "other_key")
#: A key, or all those that are not among some.
_Part = str | tuple[str, ...]


class _DeclinedError(Exception):
    pass


def slice_a_tally(program: Program, switch: str) -> bool:
    """The switch says which kind the keys are taken to be."""
    blocks = blocks_from(program.entry)
    is_asked = any(step.op in _QUESTIONS for block in blocks for step in block.steps)
    if not is_asked or any(block.handler for block in blocks):
        return False
    for group in alias_groups(blocks, _tally_made):
        if group.kind in (dict, Counter, defaultdict):
            try:
                tally = _Tally(group, blocks, program.entry, switch)
            except _DeclinedError:
                continue
            tally.rewrite()
            return True
    return False


@dataclass
class _Store:
    key: Operand
    value: Operand
    #: "add" or "sub" for an update, and "copy" otherwise.
    op: str = "copy"


@dataclass
class _Tally:
    group: Aliases
    blocks: list[Block]
    entry: Block
    switch: str
    first_values: dict[Step, dict[str, Operand]] = field(default_factory=dict)
    reads: dict[Step, _Part] = field(default_factory=dict)
    stores: dict[Step, _Store] = field(default_factory=dict)
    dropped: set[Step] = field(default_factory=set)
    adding_reads: set[Step] = field(default_factory=set)
    #: Those of the reads that are dropped. A game may leave before the store that would check them.
    unread_keys: dict[Step, Operand] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._places = {it: (block, at) for block in self.blocks for at, it in enumerate(block.instructions)}
        self._users: dict[Operand | None, list[Step | Exit]] = defaultdict(list)
        self._assigners: dict[Operand | None, list[Step | Exit]] = defaultdict(list)
        for each in instructions(self.blocks):
            self._assigners[each.target].append(each)
            for argument in each.args:
                self._users[argument].append(each)
        uses = [use if isinstance(use, Step) else _decline() for use in self.group.uses]
        for use in uses:
            if use.op == "setitem" and self.group.is_only_subject(use) and not self._users[use.target]:
                self.stores[use] = _Store(*use.args[1:])
        for use in uses:
            if use not in self.stores:
                self._note_read(use)
        if not any(step.op in _QUESTIONS for step in self.reads):
            _decline()
        if self.group.kind is defaultdict and any(step.op == "other_key" for step in self.reads):
            # To read a key of it adds that key.
            self.adding_reads = {use for use in uses if use.op == "getitem"}
        liveness = Liveness(self.entry)
        for maker in self.group.makers:
            block, at = self._places[maker]
            # All its names share the variables, so only one may exist at a time.
            if not isinstance(maker, Step) or liveness.within(block)[at + 1] & self.group.registers.keys() - {
                maker.target
            }:
                _decline()
            else:
                self.first_values[maker] = self._made_with(maker)

    def _made_with(self, maker: Step) -> dict[str, Operand]:
        if maker.op == "dict":
            pairs = zip(maker.args[::2], maker.args[1::2], strict=True)
            return {self._name(key) or _decline(): value for key, value in pairs}
        kind, given, names = _tally_made(maker), list(maker.args[1:]), maker.detail.keywords
        if kind is defaultdict and not (given and getattr(given.pop(0), "value", None) is int):
            _decline()
        if kind is None or (names and (len(names) != len(given) or self.switch != SLICING)):
            _decline()
        if names or not given:
            return dict(zip(names, given, strict=True))
        block, at = self._places[maker]
        literal = block.steps[at - 1] if at and len(given) == 1 else _decline()
        return self._made_with(literal) if literal.op == "dict" and literal.target is given[0] else _decline()

    def _note_read(self, use: Step) -> None:
        group, callee = self.group, library_callee(use)
        if use.op in _QUESTIONS:
            self.reads[use] = use.detail
        elif use.op == "look_up" and use.detail == "get" and all(map(self._is_get, self._only_users(use))):
            self.dropped.add(use)
        elif use.op == "getitem" and group.kind is not dict and group.is_only_subject(use):
            self._note_item(use, use.args[1])
        elif self._is_get(use):
            self._note_item(use, use.args[2])
        elif callee is dict and len(use.args) == 2 and not (use.detail.keywords or use.detail.packed):
            self._note_copy(use)
        else:
            _decline()

    def _is_get(self, use: Step | Exit) -> bool:
        """As in `bag.get(item, 0)`."""
        if not isinstance(use, Step) or use.op != "call" or len(use.args) != 4 or use.detail.keywords:
            return False
        method, default = self._assigners[use.args[0]], getattr(use.args[3], "value", None)
        is_looked_up = len(method) == 1 and method[0] in self.group.uses and getattr(method[0], "detail", None) == "get"
        is_zero = type(default) is int and not default and not use.detail.packed
        return (is_looked_up or library_callee(use) is dict.get) and is_zero and self.group.is_only_subject(use, 1)

    def _note_copy(self, copy: Step) -> None:
        """As in `return dict(bag)`: the copy is read before anything can change."""
        for use in self._only_users(copy):
            if not isinstance(use, Step) or use.op not in _QUESTIONS or not self._follows(use, copy, None):
                _decline()
            else:
                self.reads[use] = use.detail
        self.dropped.add(copy)

    def _note_item(self, read: Step, key: Operand) -> None:
        if (update := self._update_of(read, key)) is not None:
            write, adding = update
            self.stores[write] = _Store(key, adding.args[1], _ADDING[adding.op])
            self.unread_keys[read] = key
            self.dropped.update(use for use in (read, *self._users[read.target]) if isinstance(use, Step))
        else:
            self.reads[read] = self._name(key) or _decline()

    def _update_of(self, read: Step, key: Operand) -> tuple[Step, Step] | None:
        """The store and the sum, if the value that is read only has something added and goes back under its key."""
        users = [use for use in self._users[read.target] if getattr(use, "op", "") != "expect_number"]
        if len(self._assigners[read.target]) > 1 or len(users) != 1 or not isinstance(adding := users[0], Step):
            return None
        block, at = self._places[adding]
        write = block.instructions[at + 1]
        if adding.op not in _ADDING or adding.args[0] is not read.target or not isinstance(write, Step):
            return None
        is_stored = write in self.stores and self._users[adding.target] == [write] and write.args[2] is adding.target
        name = self._name(key)
        is_same_key = is_stored and (write.args[1] is key or (name and name == self._name(write.args[1])))
        return (write, adding) if is_same_key and self._follows(write, read, key) else None

    def _only_users(self, step: Step) -> list[Step | Exit]:
        return self._users[step.target] if len(self._assigners[step.target]) == 1 else _decline()

    def _follows(self, later: Step, earlier: Step, key: Operand | None) -> bool:
        """Whether every way back from one step comes to the other before any change to the dict or to the key."""
        changes = {*self.stores, *self.group.makers, *self.group.copies, *(self._assigners[key] if key else ())}
        pending, seen = [self._places[later]], set[Block]()
        while pending:
            block, at = pending.pop()
            met = next((it for it in reversed(block.instructions[:at]) if it is earlier or it in changes), None)
            if met is None and block is not self.entry:
                before = [other for other in self.blocks if block in other.successors and other not in seen]
                seen.update(before)
                pending += [(other, len(other.instructions)) for other in before]
            elif met is not earlier:
                return False
        return True

    def rewrite(self) -> None:
        counts = {name: Register(f"{self.group.name}[{name!r}]") for name in dict.fromkeys(self.reads.values())}
        for block in self.blocks:
            steps, last = block.steps, block.exit
            block.steps = []
            for step in steps:
                if step in self.adding_reads:
                    block = self._stored(block, step, _Store(step.args[1], Const(0), "add"), counts)
                if step in self.stores:
                    block = self._stored(block, step, self.stores[step], counts)
                else:
                    block.steps += self._in_place_of(step, counts)
            block.exit = last

    def _in_place_of(self, step: Step, counts: dict[_Part, Register]) -> Iterator[Step]:
        if step in self.reads:
            yield Step("copy", (counts[self.reads[step]],), step.target, step.span)
        elif step in self.unread_keys:
            yield self._key_guard(self.unread_keys[step], step)
        elif step not in self.dropped:
            if (values := self.first_values.get(step)) is not None:
                yield from (Step("expect_int", (value,), None, step.span, self.switch) for value in values.values())
                yield from (Step("copy", (_first(part, values),), it, step.span) for part, it in counts.items())
            yield step

    def _stored(self, block: Block, step: Step, store: _Store, counts: dict[_Part, Register]) -> Block:
        """Adds the store to the block, and gives the one in which the code goes on."""
        span, is_text = step.span, self.switch == SLICING
        block.steps.append(self._key_guard(store.key, step))
        block.steps.append(Step("expect_int", (store.value,), None, span, self.switch))
        for name, count in counts.items():
            if isinstance(name, tuple):
                tests = [("is", count, Const(False)), *(("ne", store.key, self._key(known)) for known in name)]
                as_text = Step("format", (store.key, Const("")), count, span, "")
                block = _only_if(block, tests, Step("copy", (store.key,), count, span) if is_text else as_text)
                continue
            change = Step(store.op, (store.value,) if store.op == "copy" else (count, store.value), count, span)
            if isinstance(store.key, Const):
                block.steps += [change] * (self._name(store.key) == name)
            else:
                block = _only_if(block, [("eq", store.key, self._key(name))], change)
        return block

    def _key_guard(self, key: Operand, at: Step) -> Step:
        return Step("expect_text" if self.switch == SLICING else "expect_int", (key,), None, at.span, self.switch)

    def _name(self, key: Operand) -> str | None:
        """Of a key that is written out, if it is of the right kind."""
        kind = str if self.switch == SLICING else int
        return key_name(key.value) if isinstance(key, Const) and type(key.value) is kind else None

    def _key(self, name: str) -> Const:
        return Const(name if self.switch == SLICING or (number := key_number(name)) is None else number)


def _first(part: _Part, values: dict[str, Operand]) -> Operand:
    if isinstance(part, str):
        return values.get(part, Const(0))
    return Const(next((name for name in values if name not in part), False))


def _only_if(block: Block, tests: Iterable[tuple[str, Operand, Operand]], change: Step) -> Block:
    after, span = Block(), change.span
    for op, *sides in tests:
        block.steps.append(Step(op, tuple(sides), holds := Register(), span))
        block.exit = Branch(span=span, args=(holds,), to=(taken := Block(), after))
        block = taken
    block.steps, block.exit = [change], Jump(span=span, to=(after,))
    return after


def _tally_made(step: Step | Exit) -> Any:
    is_call = isinstance(step, Step) and step.op == "call" and not (step.detail.packed or step.detail.dotted)
    callee = getattr(step.args[0], "value", None) if is_call else None
    return next((kind for kind in (dict, Counter, defaultdict) if callee is kind), None)


def _decline() -> Any:
    raise _DeclinedError
