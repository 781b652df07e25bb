"""The tables of two sides who want opposite things, in a game whose states are all known."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from trueodds.chain import Chain, Outcome
from trueodds.decision import Chooser, Decision, Sides
from trueodds.errors import ModelError, TrueOddsError, abridged
from trueodds.results.aims import Aim, Table, Worth
from trueodds.results.costs import costed_rows
from trueodds.results.numbers import Bounded, ends_of
from trueodds.results.rows import Row
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, Arithmetic
from trueodds.solve.decisions.contest import OPPONENT, YOU, Contest, EndlessPlayError
from trueodds.solve.decisions.evaluation import Evaluation
from trueodds.solve.decisions.guarantees import best_tables
from trueodds.solve.decisions.process import Choices, Process
from trueodds.solve.precision import with_enough_precision

if TYPE_CHECKING:
    from trueodds.solve.decisions.large_contest import LargeContest

#: Asking again exposes a rule that draws or remembers. The first situations bear most of the cost.
_TIMES_ASKED = 40
_HIDDEN = (
    "A side cannot see all that matters, so only bounds are known. Each side's table is sure of one of them, "
    "and its costs are against the other's. To do better, a side may have to choose at random."
)
_NONE_ENDLESS = "Neither side can make the game go on for ever."
_BOTH_END = "Each side's table ends the game, whatever the other does. So play that goes on for ever needs no score."
_FALSE = "Play that goes on for ever counts as False."
_WORST: dict[int | None, str] = {
    YOU: "Play that goes on for ever counts as the worst result for you, so you make sure that the game ends.",
    OPPONENT: "Play that goes on for ever counts as the worst result for the opponent, who makes sure that it ends.",
}


class TotalMattersError(Exception):
    """The ends differ in what they make of the counter, so it has to be state."""


def opposed_table(chain: Chain, aim: Aim, sides: Sides) -> Table:
    worth = Worth(chain, aim.sign)
    if chain.rewards is not None and len({end.scale for end in chain.ends if isinstance(end, Outcome)}) > 1:
        raise TotalMattersError
    return _Duel(chain, aim, sides, worth).table()


class _Duel:
    """Machine code is tried for floats, and plain Python does the rest. Neither is set up until it is needed."""

    def __init__(self, chain: Chain, aim: Aim, sides: Sides, worth: Worth) -> None:
        self._chain, self._aim, self._sides, self._worth = chain, aim, sides, worth
        self._large: LargeContest | None = None
        self._is_for_true = worth.is_chance and chain.yields is None and not aim.is_for_a_rate
        if plan.encloses_natively(chain) and chain.ends and chain.yields is None:
            with suppress(ImportError, OSError, OverflowError):
                from trueodds.solve.decisions.large_contest import LargeContest

                self._large = LargeContest(chain, aim.sign, sides.opponent)
        self._fixed = self._answers() if sides.own or sides.against else {}
        if self._large:
            self._large.fix(self._fixed)

    def table(self) -> Table:
        def solve(arithmetic: Arithmetic) -> Table:
            return (self._enclosed() if arithmetic is DOUBLE else None) or self._solved(arithmetic)

        return with_enough_precision(plan.arithmetics(len(self._chain.targets), self._aim.exact), solve)

    @cached_property
    def _process(self) -> Process:
        chain = self._chain
        return Process(
            replace(chain, ends=[*chain.ends, Outcome(False)]) if self._is_for_true else chain, self._aim.sign
        )

    @cached_property
    def _contest(self) -> Contest:
        owners = [OPPONENT if it.name in self._sides.opponent else YOU for it in self._process.situations]
        return Contest(self._process, owners, self._is_for_true, self._large.policy if self._large else None)

    def _enclosed(self) -> Table | None:
        if not (large := self._large) or not (finishers := large.finishers):
            return None
        from trueodds.results.large_opposed_play import large_table

        notes = [_BOTH_END if len(finishers) == 2 else _WORST[finishers[0]]] * bool(len(large.cyclic))
        return large_table(large, self._chain.decisions, self._worth, notes, partial(self._rows, DOUBLE, None))

    def _solved(self, arithmetic: Arithmetic) -> Table:
        contest, worth = self._contest, self._worth
        if self._process.endless and not contest.always_ends:
            raise ModelError(
                "The two sides can play on without a yield, so there is no long-run mean per yield.",
                fix="Yield something on every turn, or limit the turns between yields.",
            )
        choices, play, optimal, least, most, sees_enough = best_tables(contest, arithmetic, self._fixed)
        scoring = _NONE_ENDLESS if contest.always_ends else _FALSE if self._is_for_true else _WORST[contest.finisher]
        notes, rows = (
            [scoring] * (contest.has_cycles and not self._process.endless),
            partial(self._rows, arithmetic, play, choices),
        )
        table = [(decision, choices[index]) for index, decision in enumerate(self._process.situations)]
        if play and optimal:
            mean = worth.mean(arithmetic, play.value, play.size, partial(_is_sure, play, choices))
            return Table(mean, True, mean, notes, table, rows, sees_enough)
        size = play.size if play else arithmetic.zero
        sure, bound = worth.limit(arithmetic, least, size, OPPONENT), worth.limit(arithmetic, most, size, YOU)
        ends = (*ends_of(sure), *ends_of(bound))
        return Table(Bounded(float(sure), min(ends), max(ends)), False, bound, [_HIDDEN, *notes], table, rows, False)

    def _rows(self, arithmetic: Arithmetic, play: Evaluation | None, choices: Choices) -> list[Row]:
        def evaluated(finer: Arithmetic) -> Evaluation | None:
            with suppress(EndlessPlayError):
                return play if play and finer is arithmetic else self._contest.solve(finer, choices)
            return None

        arithmetics = self._aim.after(arithmetic)
        return costed_rows(self._process, choices, evaluated, arithmetics, self._worth.rounded, self._contest.sides)

    def _answers(self) -> Choices:
        """Those of the sides' own rules. A rule need have none where it never lets play go."""
        if self._large:
            from trueodds.results.large_opposed_play import decisions_at

            situations: Iterable[Decision] = decisions_at(self._chain.decisions, self._large.situations.firsts)
        else:
            situations = self._process.situations
        fixed: Choices = {}
        failures: dict[int | None, TrueOddsError] = {}
        rule_for = cache(self._sides.rule_for)
        for situation, decision in enumerate(situations):
            if (rule := rule_for(decision.name)) is not None:
                try:
                    fixed[situation] = _answer(rule, decision, 1 + _TIMES_ASKED // (1 + len(fixed) // 50))
                except TrueOddsError as error:
                    fixed[situation], failures[situation] = 0, error
        for state in self._process.reached(fixed) if failures else ():
            if failure := failures.get(self._process.situation_of.get(state)):
                raise failure
        return fixed


def _is_sure(play: Evaluation, choices: Choices) -> bool:
    if (process := play.process).endless:
        return bool(play.residues.value * process.sign == 1)
    return all(process.payouts[~to] if to < 0 else to not in process.stalled for to in process.reached(choices))


def _answer(rule: Chooser, decision: Decision, times: int) -> int:
    try:
        answers = {decision.ask(rule) for _ in range(times)}
    except (TrueOddsError, MemoryError):
        raise
    except Exception as error:
        seen = abridged(", ".join(f"{name}={value!r}" for name, value in decision.seen)) or "nothing"
        raise ModelError(
            f"The strategy crashes at {decision.name!r}, seeing {seen}, with {type(error).__name__}: {error}",
            fix="It is called with the decision's name, its options, and a dict of what is seen.",
        ) from None
    if len(answers) > 1:
        raise ModelError(
            f"The strategy answers {decision.name!r} in different ways though it sees the same.",
            fix="Move its draws and its memory into the model, or use `simulate`.",
        )
    return answers.pop()
