"""Compiles a model once, and specialises it for each setting of its parameters.

What is kept is the program as it stands before partial evaluation. A number or table that has differed between settings
is left open in it. Each setting puts its own value in and shrinks the program again, so later passes see a constant.
"""

from __future__ import annotations

import threading
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from trueodds.errors import ModelError, TrueOddsError
from trueodds.language.generic import Generic, token
from trueodds.language.lowering.root import lower
from trueodds.language.passes.magnitudes import size_class
from trueodds.language.passes.outer_objects import build_heap
from trueodds.language.pipeline import Build, Options, prepare, shrink_prepared
from trueodds.language.selectors import Expression, bare_field
from trueodds.language.specialising import Setting, Specialiser
from trueodds.model import Question
from trueodds.program.graph import blocks_from, instructions
from trueodds.program.heap import Fingerprint, Heap, reachable
from trueodds.program.ir import Program, Refuse, Register, Return, Step, Yield
from trueodds.program.signals import Assumptions, Refusal, Topic
from trueodds.quick_classes import dataclass
from trueodds.summaries.solved import SolvedLaws

#: Facts about how the code is put together. The others give something up, which another setting may not have to.
_FOR_ALL_SETTINGS: tuple[Topic, ...] = (
    *("callee", "recursive", "special", "boxed", "iterator"),
    *("changing variable", "changing object", "changing line"),
)
_MAY_BE_OPEN = (int, float, Fraction, list, tuple, dict)
_MOST_KEPT = 16
_MOST_FINGERPRINTS = 50


def is_data(value: Any) -> bool:
    """Whether an argument is made of numbers, texts and plain containers, and so brings no code with it."""
    return all(type(part) in (list, tuple, dict, Fraction) for part in reachable([value]).values())


@dataclass
class _Kept:
    key: object
    #: It keeps alive the objects whose ids are in the key.
    question: Question
    #: All that had been learned on the topics that went into it.
    facts: dict[Topic, tuple[Any, ...]]
    #: None where leaving the parameters open has proved to spoil the program.
    build: Build | None

    @cached_property
    def specialiser(self) -> Specialiser:
        assert self.build is not None
        return Specialiser(self.build)


class CompiledModel:
    """For questions whose functions and objects are one set of private copies."""

    def __init__(self) -> None:
        self.laws = SolvedLaws()
        #: How many first tries at a summary have failed in a row.
        self.failed_summaries = 0
        self._kept: list[_Kept] = []
        self._facts: dict[tuple[Topic, Any], None] = {}
        self._first_params: Mapping[str, Any] | None = None
        #: The last program that was finished for one setting alone, and what it was for.
        self._latest: dict[object, Program] = {}
        self._varied: set[str] = set()
        #: Those of the programs that were made with no parameter left open.
        self._obstacles: set[Hashable] = set()
        self._fingerprints: list[Fingerprint] = []
        self._fingerprinted: set[int] = set()
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledModel, ()

    def emptied(self) -> CompiledModel:
        """One that knows nothing of other settings, but still watches the constants."""
        made = CompiledModel()
        made._fingerprints = list(self._fingerprints)
        return made

    def lend(self, assumptions: Assumptions) -> bool:
        """Adds what other settings have taught, and tells whether any of it is new."""
        return sum(assumptions.add(*fact) for fact in self._facts.copy()) > 0

    def remember(self, question: Question, build: Build) -> None:
        assumptions, program = build.assumptions, build.program
        self._latest = dict([*self._latest.items()][-_MOST_KEPT:])
        self._latest[_apart_from_params(question), build.options] = program
        if not _may_meet_stale_values(program.heap):
            self._facts |= {(topic, fact): None for topic in _FOR_ALL_SETTINGS for fact in assumptions[topic]}

    def may_serve_another(self, copies: Fingerprint) -> bool:
        """From now on all the `copies` are watched, and not only those that a program has read."""
        with suppress(Refusal):
            for fingerprint in (copies, *self._fingerprints):
                fingerprint.verify()
            self._fingerprints += [] if copies in self._fingerprints else [copies]
            return len(self._fingerprints) < _MOST_FINGERPRINTS
        return False

    def _require_intact(self) -> None:
        """Code that CPython runs directly could change a constant under one question, and spoil it for the rest."""
        try:
            for fingerprint in self._fingerprints:
                fingerprint.verify()
        except Refusal as refusal:
            raise refusal.error from None

    def prepared(self, question: Question, options: Options, assumptions: Assumptions, allowance: float) -> Build:
        """A program of the caller's own, ready for the passes that follow `pipeline.prepare`."""
        wanted = _Wanted(question, options, assumptions, allowance)
        with self._lock:
            self._require_intact()
            names = self._varied_in(question)
            # A condition that is a function is copied anew for each setting, so no other could use its open program.
            if not names or _apart_from_params(question) not in [_apart_from_params(it.question) for it in self._kept]:
                return self._direct(wanted)
            kept = self._find(wanted, names) or self._keep(wanted, names, self._opened(wanted, names))
            if (build := kept.build and kept.specialiser.specialised(wanted.setting(names))) is None:
                return self._direct(wanted)
            if (obstacles := _obstacles_in(build.program)) <= self._obstacles:
                return build
            build = self._direct(wanted)
            if not obstacles <= self._obstacles:
                kept.build = None
            return build

    def generic(self, question: Question, options: Options, assumptions: Assumptions) -> Generic | None:
        """A finished program that has this setting's values put in, once enough settings have come to pay for one."""
        wanted = _Wanted(question, options, assumptions, 0)
        with self._lock:
            if not (names := self._varied_in(question)) or not (kept := self._find(wanted, names)) or not kept.build:
                return None
            self._require_intact()
            latest = self._latest.get((_apart_from_params(question), options))
            return kept.specialiser.generic(wanted.setting(names), latest)

    def _varied_in(self, question: Question) -> frozenset[str]:
        """Switches and names are never left open, since they tend to choose what code there is."""
        given = {name: it for name, it in question.model.params.items() if type(it) in _MAY_BE_OPEN}
        first = self._first_params = question.model.params if self._first_params is None else self._first_params
        self._varied |= {name for name, it in given.items() if token(first.get(name)) != token(it)}
        return frozenset(name for name in self._varied & given.keys() if is_data(given[name]))

    def _direct(self, wanted: _Wanted) -> Build:
        if (kept := self._find(wanted, frozenset())) is None:
            kept = self._keep(wanted, frozenset(), self._made(wanted, frozenset()))
        assert kept.build is not None
        self._obstacles |= _obstacles_in(kept.build.program)
        return wanted.setting(frozenset()).copied(kept.build)

    def _opened(self, wanted: _Wanted, names: frozenset[str]) -> Build | None:
        # What is refused may lie in a branch that this setting does not take.
        with suppress(TrueOddsError):
            build = self._made(wanted, names)
            return None if _may_meet_stale_values(build.program.heap) else build
        return None

    def _made(self, wanted: _Wanted, names: frozenset[str]) -> Build:
        assumptions = wanted.assumptions
        assumptions.consulted.clear()
        if build := self._from_the_whole(wanted, names):
            return build
        lowered = lower(wanted.question, assumptions, wanted.options.narrating, names)
        if names and lowered.may_return_or_yield:
            raise ModelError("Whether the game ends depends on the setting.")
        heap = build_heap(lowered, assumptions)
        self._fingerprint(heap)
        program = Program(lowered.entry, heap, lowered.endless, fired=lowered.fired)
        build = Build(program, assumptions, wanted.options, wanted.allowance, bool(lowered.checks))
        prepare(build, lowered.shared_readers)
        return build

    def _from_the_whole(self, wanted: _Wanted, names: frozenset[str]) -> Build | None:
        """The program for one field, from that for the whole outcome if it is at hand."""
        question = wanted.question
        if question.repeat > 1 or not (field := bare_field(question.of)):
            return None
        if not (kept := self._find(replace(wanted, question=replace(question, of=None)), names)) or not kept.build:
            return None
        build = wanted.setting(frozenset()).copied(kept.build)
        for block in blocks_from(build.entry):
            if isinstance(exit := block.exit, Return | Yield) and exit.kept:
                block.steps.append(Step(field.op, exit.args[:1], part := Register(), field.span, field.name))
                exit.args = part, *exit.args[1:]
        shrink_prepared(build)
        return build

    def _fingerprint(self, heap: Heap) -> None:
        new = Heap()
        new.constants = {key: entry for key, entry in heap.constants.items() if key not in self._fingerprinted}
        if new.constants:
            self._fingerprinted.update(new.constants)
            self._fingerprints.append(Fingerprint(new))

    def _find(self, wanted: _Wanted, names: frozenset[str]) -> _Kept | None:
        key = wanted.key(names)
        for kept in self._kept:
            if kept.key == key and all(
                tuple(wanted.assumptions[topic]) == facts for topic, facts in kept.facts.items()
            ):
                self._kept = [kept, *(other for other in self._kept if other is not kept)]
                return kept
        return None

    def _keep(self, wanted: _Wanted, names: frozenset[str], build: Build | None) -> _Kept:
        facts = {topic: tuple(wanted.assumptions[topic]) for topic in tuple(wanted.assumptions.consulted)}
        self._kept = [_Kept(wanted.key(names), wanted.question, facts, build), *self._kept[: _MOST_KEPT - 1]]
        return self._kept[0]


@dataclass(frozen=True)
class _Wanted:
    question: Question
    options: Options
    assumptions: Assumptions
    allowance: float

    def key(self, names: frozenset[str]) -> object:
        model = self.question.model
        params = [(name, _sort_of(it) if name in names else token(it)) for name, it in model.params.items()]
        return params, _apart_from_params(self.question), self.options, bool(self.allowance)

    def setting(self, names: frozenset[str]) -> Setting:
        return Setting({name: self.question.model.params[name] for name in names}, self.assumptions, self.allowance)


def _apart_from_params(question: Question) -> object:
    model = question.model
    parts = model.function, model.calls, question.of, question.repeat, question.console, *question.given
    return tuple(part if isinstance(part, Expression) else token(part) for part in parts)


def _sort_of(value: Any) -> object:
    """All that the passes may take from a sample of an open parameter."""
    return type(value), size_class(value), any(type(part) is Fraction for part in reachable([value]).values())


def _may_meet_stale_values(heap: Heap) -> bool:
    """Code that CPython runs directly is refused if it reads state, so nothing may be taken for state needlessly."""
    return heap.runs_user_code and bool(heap.stale_objects or heap.stale_variables)


def _obstacles_in(program: Program) -> set[Hashable]:
    """Where a program may be refused, or give up a reduction. An open parameter must add none."""
    found: set[Hashable] = {name for name, value in vars(program.heap).items() if value is True}
    for each in instructions(blocks_from(program.entry)):
        if isinstance(each, Refuse):
            found.add((each.span, each.error.cause))
        elif isinstance(each, Step) and (each.op in ("closure", "learn_callee") or each.op.startswith("expect_")):
            found.add((each.span, each.op))
    return found
