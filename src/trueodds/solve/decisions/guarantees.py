"""Tables for two sides over what each one sees, and what each table is sure to get.

Your table against its best reply is a lower bound on the game's value, and the opponent's is an upper one. That holds
even for sides that choose at random. Where the two meet, neither side can do better than its table.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from trueodds.solve import plan
from trueodds.solve.arithmetic import Arithmetic, Value
from trueodds.solve.decisions.contest import OPPONENT, YOU, Contest, EndlessPlayError
from trueodds.solve.decisions.evaluation import Evaluation
from trueodds.solve.decisions.policy_iteration import Optimiser
from trueodds.solve.decisions.process import Choices, Process
from trueodds.solve.decisions.search import best_table


class Tables(NamedTuple):
    choices: Choices
    #: One table played against the other. None if that may never end.
    play: Evaluation | None
    optimal: bool
    #: What your table is sure of, and what the opponent's holds you to. None is no limit.
    least: Value | None
    most: Value | None
    #: Whether they are as good as seeing the whole state.
    sees_enough: bool = False


class _Guarantee(NamedTuple):
    table: Choices
    value: Value | None
    #: Equal for equal values, whatever their rounding. None where the value is only a bound.
    key: Value | None
    #: The other side's table that comes closest to it.
    reply: Choices | None


def best_tables(contest: Contest, arithmetic: Arithmetic, fixed: Choices) -> Tables:
    play = contest.solve(arithmetic, fixed)
    choices = _nearest_tables(contest, play)
    if all(choices[situation] == play.policy[state] for state, situation in contest.process.situation_of.items()):
        return Tables(choices, play, True, play.value, play.value, True)

    tried: dict[int, list[_Guarantee]] = {YOU: [], OPPONENT: []}
    waiting = [(side, _part(contest, choices, side)) for side in tried]
    for side, table in waiting:
        if len(tried[side]) < plan.TABLES_TRIED and all(table != each.table for each in tried[side]):
            tried[side].append(found := _guarantee(contest, arithmetic, fixed, side, table))
            if found.key is not None and any(found.key == each.key for each in tried[-side]):
                break
            waiting += [(-side, found.reply)] if found.reply is not None else []
    yours, theirs = (_surest(tried[side], side) for side in (YOU, OPPONENT))
    choices = yours.table | theirs.table
    optimal = yours.key is not None and yours.key == theirs.key
    try:
        return Tables(choices, contest.solve(arithmetic, choices), optimal, yours.value, theirs.value)
    except EndlessPlayError:
        return Tables(choices, None, False, yours.value, theirs.value)


def _surest(tried: list[_Guarantee], side: int) -> _Guarantee:
    return max(reversed(tried), key=lambda each: (0,) if each.value is None else (1, side * each.value))


def _part(contest: Contest, choices: Choices, side: int) -> Choices:
    return {situation: option for situation, option in choices.items() if contest.sides[situation] == side}


def _guarantee(contest: Contest, arithmetic: Arithmetic, fixed: Choices, side: int, table: Choices) -> _Guarantee:
    """The reply sees the whole state where play may go on for ever, and otherwise only what it is shown."""
    process, held = contest.process, fixed | table
    free = [situation for situation in range(len(process.situations)) if situation not in held]
    if not (contest.always_ends and free):
        try:
            play = contest.solve(arithmetic, held)
        except EndlessPlayError:
            return _Guarantee(table, None, None, None)
        return _Guarantee(table, play.value, _key(play, 1), _part(contest, _nearest_tables(contest, play), -side))
    settled = {state: held[situation] for state, situation in process.situation_of.items() if situation in held}
    chain = replace(
        process.following(settled, ()),
        decisions={state: decision for state, decision in process.chain.decisions.items() if state not in settled},
    )
    replying = Process(chain, -side * process.sign, [process.situations[situation] for situation in free])
    found = best_table(Optimiser(replying), arithmetic, plan.BUDGET_FOR_A_REPLY)
    reply = _part(contest, fixed, -side) | {free[place]: option for place, option in found.table.choices.items()}
    value = None if found.bound is None else -side * found.bound
    return _Guarantee(table, value, _key(found.table.play, -side) if found.optimal else None, reply)


def _key(play: Evaluation, sign: int) -> Value:
    return (play if play.arithmetic.exact else play.residues).value * sign


def _nearest_tables(contest: Contest, play: Evaluation) -> Choices:
    """In each situation, the option that loses least where play goes, and then in all its states alike."""
    process, choices = contest.process, {}
    for situation, states in enumerate(process.members):
        taken = [play.policy[state] for state in states]
        if len(set(taken)) == 1:
            choices[situation] = taken[0]
            continue
        side, losses = contest.sides[situation], []
        for option in range(len(process.options(states[0]))):
            pairs = [(process.options(state)[play.policy[state]], process.options(state)[option]) for state in states]
            each = [side * play.ahead.lead(own, other) for own, other in pairs]
            risks = sum(play.is_safe(own) != play.is_safe(other) for own, other in pairs)
            in_play = sum(play.visits[state] * loss for state, loss in zip(states, each, strict=True))
            losses.append((risks, in_play, sum(each), -taken.count(option)))
        choices[situation] = losses.index(min(losses))
    return choices
