"""Translates a program for sampling, with its containers as objects."""

from __future__ import annotations

from abc import ABCMeta
from dataclasses import replace
from functools import cached_property
from typing import Any

from trueodds.engine.native import games, memo
from trueodds.engine.native.assembly import Value
from trueodds.engine.native.memo import Site
from trueodds.engine.native.objects import asking, classes, layout, memory, sequences
from trueodds.engine.native.objects.images import ObjectInterner, Sealed
from trueodds.engine.native.objects.layout import FROZEN, Field, Object
from trueodds.engine.native.objects.planning import ObjectInference
from trueodds.engine.native.objects.routines import DECLINED
from trueodds.engine.native.translator import OF_THE_TYPE, UNANSWERED
from trueodds.engine.native.words import FIXED, INT, MUTABLE, NUMBER, OWNED, Word
from trueodds.engine.python import outcomes
from trueodds.program.ir import Block, Draw, Operand, Register, Step
from trueodds.program.kinds import library_callee

_OF_THE_CLASS = {*OF_THE_TYPE, "walking_method", "expect_known_iterator"}


def _reads_only_the_class_of(step: Step) -> int | None:
    """The place of that operand. Whether an object follows a protocol depends on its attributes."""
    callee = library_callee(step)
    if step.op == "is_instance" or (callee is isinstance and len(step.args) == 3):
        wanted = getattr(step.args[-1], "value", None)
        is_plain = all(type(each) in (type, ABCMeta) for each in (wanted if type(wanted) is tuple else [wanted]))
        return len(step.args) - 2 if is_plain else None
    return 1 if callee is type and len(step.args) == 2 else 0 if step.op in _OF_THE_CLASS else None


def _sealed_outcome(value: Any) -> Sealed:
    return Sealed(outcomes.outcome(value))


class ObjectTranslator(games.GameTranslator):
    """It catches no exception: a game that raises one is replayed in Python."""

    arena_bytes = layout.ARENA_BYTES
    _interning, _asking, _inferring = ObjectInterner, asking.ObjectOracle, ObjectInference
    interner: ObjectInterner

    def blank(self, kind: type) -> int:
        return self.interner.blank(classes.built_in(kind))

    @cached_property
    def _has_objects(self) -> bool:
        walks = map(self.inference.walk, self.blocks)
        return any(kind & MUTABLE for walk in walks for _, kinds in walk for kind in kinds.values())

    def _prepare(self) -> None:
        self.arena = self.frame[memo.CONTEXT]
        memory.open_arena(self, self.frame)

    def start(self) -> None:
        memory.empty_arena(self)
        super().start()

    def arrive(self, block: Block) -> None:
        super().arrive(block)
        if block in self.heads and self._has_objects:
            kinds = self.inference.entering[block]
            memory.collect_if_due(self, [slots for each, slots in self.slots.items() if kinds.get(each, 0) & MUTABLE])

    def _copy(self, step: Step, live: set[Register]) -> None:
        # A second name is just the same address.
        super()._copy(step, set())

    def _ask_about(self, step: Step, gives: int) -> None:
        if step.op == "is":
            left, right = map(self.read, step.args)
            self.give_up_if(left.is_in(MUTABLE) & right.is_in(MUTABLE), "objects are told apart by their identity")
        if (place := _reads_only_the_class_of(step)) is not None:
            args = list(step.args)
            args[place] = self._typical(args[place], also_objects=step.op != "look_up")
            step = replace(step, args=tuple(args))
        self.assign(step.target, self.ask(self.meaning(step), step.args, gives))

    def _typical(self, operand: Operand, *, also_objects: bool) -> Operand:
        """One value for all those of a class."""
        if not isinstance(operand, Register):
            return operand
        word = self.read(operand)
        bits = self.code.variable(word.is_in(NUMBER).choose(0, word.bits))
        if also_objects:
            with self.code.when(word.is_in(MUTABLE)):
                bits.set(Object(word.bits)[Field.CLASS])
        return self.hold(word._replace(bits=bits.get()))

    def _recall(self, site: Site) -> Value:
        words = [self.read(register) for register in site.registers]
        self.settle()
        answer = asking.recall(self, site, words, has_objects=any(word.kind & MUTABLE for word in words))
        with self.code.when(answer.equals(0), rarely=True):
            self.code.give(UNANSWERED)
        self.give_up_if(answer.equals(DECLINED), "its objects grow very large")
        return answer

    def _shuffle(self, draw: Draw) -> None:
        code, deck = self.code, self.read(draw.args[0])
        self.give_up_if(~deck.is_in(MUTABLE), "it shuffles something that is no plain list")
        cards = Object(deck.bits)
        self.give_up_if(cards[Field.TYPE].differs(layout.LIST), "it shuffles something that is no plain list")
        items, count = cards[Field.ITEMS], cards.length
        with code.each(1, count) as done:
            sequences.swap(items, count - done, self._word().wide_product(count - done + 1)[0])

    def _weighted_by(self, weights: Register, point: Value) -> Value:
        code, items, place = self.code, Object(self.read(weights).bits), self.code.variable(0)
        with code.when(is_constant := items.is_a(FROZEN)):
            place.set(self._find_in_table(self.ask(self._table, [weights], INT).bits, point))
        with code.when(~is_constant):
            total, running = code.variable(0), code.variable(0)
            with items.each() as (_, weight):
                total.add(weight.bits)
            least = self._least_reaching(point, total.get())
            with items.each() as (_, weight):
                running.add(weight.bits)
                place.add((running.get() < least).widened())
        return place.get()

    def _shown_as(self, operand: Operand) -> Word:
        word = self.read(operand)
        if not (word.kind & OWNED and isinstance(operand, Register)):
            return word
        shown = self.hold(word._replace(kind=word.kind | FIXED))
        with self.code.when(word.is_in(MUTABLE)):
            self.assign(shown, self.ask(_sealed_outcome, [operand], FIXED))
        return self.read(shown)
