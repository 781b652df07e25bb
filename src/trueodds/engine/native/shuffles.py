"""For exploring, a shuffled list is dealt as it is read: the program is rewritten so that each card is a draw.

The list itself holds only the known cards. The rest are a *pile* of counts in registers beside it, which stands
at one place in the list. A step that reads near an end first has cards dealt there, and any other use has all dealt.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from trueodds.engine.native.piles import EVERY_CARD, reach
from trueodds.engine.native.translator import OF_THE_TYPE
from trueodds.engine.unsupported import UnsupportedError
from trueodds.program.calls import CallSite
from trueodds.program.graph import blocks_from, copy_of, instructions
from trueodds.program.ir import Block, Branch, Const, Decide, Draw, Exit, Jump, Operand, Program, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.program.liveness import Liveness
from trueodds.program.values import Method

#: These look at no card, and move none but to the end.
_BLIND = ("deck", "load", *OF_THE_TYPE, "append", list.append, list.extend)
_INDEXED = ("getitem", "item_at", "setitem", "delitem", list.pop, list.insert)
_MEASURING = ("len", len, "has_item", "not", "truth", bool)
#: No paths meet while the cards for one step are dealt, so a state stands among them only if there are many ways.
_WAYS_WITHIN_A_HAND = 64


class _Pile(NamedTuple):
    #: The different cards, how many there are of each and in all, and how many known ones come before them.
    cards: Register
    counts: Register
    size: Register
    place: Register

    @classmethod
    def beside(cls, deck: Register) -> _Pile:
        return cls(Register(), Register(deck.name and f"the cards left in {deck.name}"), Register(), Register())


class _Use(NamedTuple):
    """A step as an operation, library function or method of lists, on its first operand."""

    action: Any
    subject: Operand | None
    others: tuple[Operand, ...]


def with_piles(program: Program) -> Program:
    """A copy without shuffles."""
    if not _shuffled(program.entry):
        return program
    _Rewriter(entry := copy_of(program.entry)).rewrite()
    return replace(program, entry=entry)


def _is_shuffle(instruction: Step | Exit) -> bool:
    return isinstance(instruction, Draw) and instruction.kind == "shuffle"


def _shuffled(entry: Block) -> list[Operand]:
    return [each.args[0] for each in instructions(blocks_from(entry)) if _is_shuffle(each)]


def _remainder(part: Operand) -> int | None:
    """How many cards a constant slice leaves out at the front, or below 0 at the back, if it takes all others."""
    if not isinstance(part, Const) or type(cut := part.value) is not slice or cut.step is not None:
        return None
    if cut.stop is None and (cut.start is None or (type(cut.start) is int and cut.start >= 0)):
        return cut.start or 0
    return cut.stop if cut.start is None and type(cut.stop) is int and cut.stop < 0 else None


class _Rewriter:
    def __init__(self, entry: Block) -> None:
        self._entry, self._blocks, liveness = entry, blocks_from(entry), Liveness(entry)
        self._live_after = {
            step: live
            for block in self._blocks
            for step, live in zip(block.steps, liveness.within(block)[1:], strict=False)
        }
        self._looked_up: dict[Operand | None, set[str | None]] = {}
        for each in instructions(self._blocks):
            name = each.detail if isinstance(each, Step) and each.op == "look_up" else None
            self._looked_up.setdefault(each.target, set()).add(name)
        self._piles: dict[Operand | None, _Pile] = {}
        shuffled: list[Operand | None] = [*_shuffled(entry)]
        for deck in shuffled:
            if isinstance(deck, Register) and deck not in self._piles:
                self._piles[deck] = _Pile.beside(deck)
                shuffled += [step.target for step in self._live_after if self._moved_by(step) is deck]
        self._block, self._span = entry, entry.exit.span

    def _use(self, step: Step) -> _Use:
        action: Any = step.op
        operands = step.args
        if step.op == "call":
            action, (callee, *_), operands = library_callee(step), step.args, step.args[1:]
            if step.detail == CallSite(step.detail.site, dotted=True):
                if isinstance(callee, Const):
                    action = callee.value.function if type(callee.value) is Method else None
                elif len(names := self._looked_up.get(callee, set())) == 1:
                    action = getattr(list, next(iter(names)) or "", None)
        return _Use(action, operands[0] if operands else None, operands[1:])

    def _moved_by(self, step: Step) -> Operand | None:
        """The list whose cards a step hands on in their order, if nothing else has them afterwards."""
        is_cut = step.op == "getitem" and _remainder(step.args[1]) is not None
        if not (is_cut or step.op in ("copy", "load", "iterable", "add", "iadd")) or step.args[0] in step.args[1:]:
            return None
        deck = step.args[0]
        return deck if step.target and (deck is step.target or deck not in self._live_after[step]) else None

    def rewrite(self) -> None:
        for block in self._blocks:
            steps, exit = block.steps, block.exit
            self._block, block.steps = block, []
            for pile in self._piles.values() if block is self._entry else ():
                self._empty(pile)
            for step in steps:
                self._span = step.span
                self._step(step)
            self._span = exit.span
            self._exit(exit, block)

    def _step(self, step: Step) -> None:
        action, deck, others = self._use(step)
        pile, moved = self._piles.get(deck), self._moved_by(step)
        is_followed = moved or action in (*_BLIND, *_INDEXED, *_MEASURING, list.clear)
        if not moved and step.op in ("deck", "load") and step.target in self._live_after[step]:
            # This is a second name, without the pile.
            is_followed = False
        for operand in dict.fromkeys(step.args):
            if operand in self._piles and not (operand is deck and is_followed and step.args.count(deck) == 1):
                self._deal(operand, Const(EVERY_CARD))
        if pile is None or deck is None or not is_followed:
            self._block.steps.append(step)
        elif moved:
            return self._move(step, deck, pile)
        elif action in _INDEXED:
            self._index(step, deck, pile, others[0] if others else Const(-1))
        elif action in _MEASURING:
            self._measure(step, action, deck, pile)
        else:
            self._block.steps.append(step)
            if action is list.clear:
                self._empty(pile)
        if step.target in self._piles:
            self._empty(self._piles[step.target])

    def _exit(self, exit: Exit, first: Block) -> None:
        if _is_shuffle(exit):
            self._shuffle(exit.args[0])
            exit = Jump(span=exit.span, to=exit.to)
        elif isinstance(exit, Branch) and (pile := self._piles.get(exit.args[0])):
            self._leave(Branch(span=exit.span, args=(pile.size,), to=(exit.to[0], rest := self._new_block())), rest)
        else:
            for operand in dict.fromkeys(exit.args):
                if operand in self._piles:
                    self._deal(operand, Const(EVERY_CARD))
            # A card may have been drawn since the cut point that stood just before this.
            if self._block is not first and (isinstance(exit, Draw) or (isinstance(exit, Decide) and first.cut == 1)):
                self._cut(2 if isinstance(exit, Draw) else 1)
        if exit.target in self._piles:
            raise UnsupportedError("a variable holds both a shuffled list and a draw", exit.span)
        self._block.exit = exit

    def _shuffle(self, deck: Operand) -> None:
        """Cards that can change must each stay the object that they are, so their list takes one of its orders."""
        if pile := self._piles.get(deck):
            with self._either(self._do("are_plain", deck)) as otherwise:
                self._do("add", pile.size, self._do("len", deck), into=pile.size)
                counts = self._do("counts_with", taken := self._do("take_all", deck), pile.cards, pile.counts)
                self._do("cards_with", taken, pile.cards, pile.counts, into=pile.cards)
                self._do("copy", counts, into=pile.counts)
                self._do("copy", Const(0), into=pile.place)
                otherwise()
                self._deal(deck, Const(EVERY_CARD))
                self._reorder(deck)
        else:
            self._reorder(deck)

    def _reorder(self, deck: Operand) -> None:
        self._cut(2)
        self._do("reorder", deck, self._draw("below", self._do("orders", deck)))

    def _move(self, step: Step, deck: Operand, pile: _Pile) -> None:
        left_out = _remainder(step.args[1]) if step.op == "getitem" else None
        if left_out:
            self._deal(deck, Const(left_out))
        self._block.steps.append(step)
        if step.op in ("add", "iadd") and step.target:
            with self._either(pile.size):
                self._do("expect_list", step.target)
        if left_out and left_out > 0:
            with self._either(pile.size):
                self._do("sub", pile.place, Const(left_out), into=pile.place)
        for old, new in zip(pile, self._piles[step.target], strict=True):
            self._do("copy", old, into=new)

    def _index(self, step: Step, deck: Operand, pile: _Pile, index: Operand) -> None:
        """What a step adds or takes at the front moves the pile. What it does at the back leaves the pile's place."""
        wanted = Const(reach(index.value)) if isinstance(index, Const) else self._do("copy", Const(0))
        if isinstance(wanted, Register):
            with self._either(pile.size):
                self._do("reach", index, into=wanted)
        self._deal(deck, wanted)
        if step.op in ("getitem", "item_at") or (isinstance(wanted, Const) and wanted.value < 0):
            self._block.steps.append(step)
            return
        before = self._do("copy", Const(0))
        with self._either(pile.size):
            self._do("len", deck, into=before)
        result = self._do(step.op, *step.args, detail=step.detail)
        with self._either(pile.size), self._either(self._do("ge", wanted, Const(0))):
            self._do("add", pile.place, self._do("sub", self._do("len", deck), before), into=pile.place)
        if step.target:
            self._do("copy", result, into=step.target)

    def _measure(self, step: Step, action: Any, deck: Operand, pile: _Pile) -> None:
        with self._either(pile.size) as otherwise:
            if action in ("not", "truth", bool):
                self._do("copy", Const(action != "not"), into=step.target)
            elif action == "has_item":
                self._do("lt", step.args[1], self._do("add", self._do("len", deck), pile.size), into=step.target)
            else:
                self._do("add", self._do("len", deck), pile.size, into=step.target)
            otherwise()
            self._block.steps.append(step)

    def _deal(self, deck: Operand, wanted: Operand) -> None:
        """Until so many cards are known at the front, or below 0 at the back, or none is left."""
        pile = self._piles[deck]
        with self._either(pile.size):
            behind = self._do("sub", self._do("len", deck), pile.place)
            missing = self._do("missing", wanted, pile.place, behind, pile.size, pile.cards)
            is_in_front = self._do("ge", wanted, Const(0))
            with self._either(missing):
                self._cut(2)
                self._cut(_WAYS_WITHIN_A_HAND)
                again, kind = self._block, self._draw("weighted", pile.counts)
                self._do("one_less", pile.counts, kind, into=pile.counts)
                self._do("put", deck, pile.place, self._do("getitem", pile.cards, kind))
                self._do("add", pile.place, is_in_front, into=pile.place)
                for count in (pile.size, missing):
                    self._do("sub", count, Const(1), into=count)
                self._leave(Branch(span=self._span, args=(missing,), to=(again, done := self._new_block())), done)

    def _empty(self, pile: _Pile) -> None:
        for register, nothing in zip(pile, ((), (), 0, 0), strict=True):
            self._do("copy", Const(nothing), into=register)

    def _do(self, op: str, *operands: Operand, into: Register | None = None, detail: Any = None) -> Register:
        self._block.steps.append(Step(op, operands, target := into or Register(), self._span, detail))
        return target

    def _draw(self, kind: Any, operand: Operand) -> Register:
        drawn, after = Register(), self._new_block()
        self._leave(Draw(span=self._span, kind=kind, args=(operand,), target=drawn, to=(after,)), after)
        return drawn

    def _cut(self, ways: int) -> None:
        self._leave(Jump(span=self._span, to=(after := self._new_block(),)), after)
        after.cut = ways

    def _new_block(self) -> Block:
        return Block(handler=self._block.handler)

    def _leave(self, exit: Exit, following: Block) -> None:
        self._block.exit, self._block = exit, following

    @contextmanager
    def _either(self, test: Operand) -> Iterator[Callable[[], None]]:
        """What is written runs if the test holds. After a call of what this gives, it runs if the test fails."""
        yes, no, after = (self._new_block() for _ in range(3))
        no.exit = Jump(span=self._span, to=(after,))
        self._leave(Branch(span=self._span, args=(test,), to=(yes, no)), yes)
        yield lambda: self._leave(Jump(span=self._span, to=(after,)), no)
        self._leave(Jump(span=self._span, to=(after,)), after)
