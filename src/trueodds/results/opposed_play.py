"""The tables of two sides who want opposite things, in a game whose states are all known."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from trueodds.chain import Chain, Outcome
from trueodds.decision import Chooser, Decision, Sides
from trueodds.errors import InputError, ModelError, TrueOddsError, abridged
from trueodds.results.aims import Aim, Table, Worth
from trueodds.results.costs import costed_rows
from trueodds.results.numbers import Bounded, ends_of
from trueodds.results.rows import Row
from trueodds.solve import plan
from trueodds.solve.arithmetic import Arithmetic
from trueodds.solve.decisions.contest import OPPONENT, YOU, Contest, EndlessPlayError
from trueodds.solve.decisions.evaluation import Evaluation
from trueodds.solve.decisions.guarantees import best_tables
from trueodds.solve.decisions.process import Choices, Process
from trueodds.solve.precision import with_enough_precision

#: Asking again exposes a rule that draws or remembers. The first situations bear most of the cost.
_TIMES_ASKED = 40
_HIDDEN = (
    "A side cannot see all that matters, so only bounds are known. Each side's table is sure of one of them, "
    "and its costs are against the other's. To do better, a side may have to choose at random."
)


class TotalMattersError(Exception):
    """The ends differ in what they make of the counter, so it has to be state."""


def opposed_table(chain: Chain, aim: Aim, sides: Sides) -> Table:
    worth = Worth(chain, aim.sign)
    if chain.yields is not None:
        raise InputError(
            "An opponent needs a game that ends, and this one is endless.",
            fix="Return the score after a number of rounds, or once one side is far enough ahead.",
        )
    process = Process(replace(chain, ends=[*chain.ends, Outcome(False)]) if worth.is_chance else chain, aim.sign)
    if process.mixed_scales:
        raise TotalMattersError
    owners = [OPPONENT if decision.name in sides.opponent else YOU for decision in process.situations]
    fixed, contest = _fixed(process, sides), Contest(process, owners, worth.is_chance)

    def solve(arithmetic: Arithmetic) -> Table:
        choices, play, optimal, least, most, sees_enough = best_tables(contest, arithmetic, fixed)

        def evaluated(finer: Arithmetic) -> Evaluation | None:
            with suppress(EndlessPlayError):
                return play if finer is arithmetic else contest.solve(finer, choices)
            return None

        def rows() -> list[Row]:
            return costed_rows(process, choices, evaluated, aim.after(arithmetic), worth.rounded, owners)

        notes = [endless_play_note(contest.finisher, worth.is_chance, contest.always_ends)] * contest.has_cycles
        table = [(decision, choices[index]) for index, decision in enumerate(process.situations)]
        if play and optimal:
            mean = worth.mean(arithmetic, play.value, play.size, lambda: _is_sure(play, choices))
            return Table(mean, True, mean, notes, table, rows, sees_enough)
        size = play.size if play else arithmetic.zero
        sure, bound = worth.limit(arithmetic, least, size, OPPONENT), worth.limit(arithmetic, most, size, YOU)
        ends = (*ends_of(sure), *ends_of(bound))
        return Table(Bounded(float(sure), min(ends), max(ends)), False, bound, [_HIDDEN, *notes], table, rows, False)

    return with_enough_precision(plan.arithmetics(len(chain.targets), aim.exact), solve)


def endless_play_note(finisher: int | None, is_chance: bool, always_ends: bool) -> str:
    if always_ends:
        return "Neither side can make the game go on for ever."
    if is_chance:
        return "Play that goes on for ever counts as False."
    who = "you, so you make" if finisher == YOU else "the opponent, who therefore makes"
    return f"Play that goes on for ever counts as the worst result for {who} sure that the game ends."


def _is_sure(play: Evaluation, choices: Choices) -> bool:
    process = play.process
    return all(process.payouts[~to] if to < 0 else to not in process.stalled for to in process.reached(choices))


def _fixed(process: Process, sides: Sides) -> Choices:
    """A rule need have no answer where it never lets play go."""
    fixed: Choices = {}
    failures: dict[int | None, TrueOddsError] = {}
    for situation, decision in enumerate(process.situations):
        if (rule := sides.rule_for(decision.name)) is not None:
            try:
                fixed[situation] = _answer(rule, decision, max(_TIMES_ASKED - len(fixed), 2))
            except TrueOddsError as error:
                fixed[situation], failures[situation] = 0, error
    for state in process.reached(fixed) if failures else ():
        if failure := failures.get(process.situation_of.get(state)):
            raise failure
    return fixed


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
