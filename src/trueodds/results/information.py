"""The value of information: says where seeing more would do better."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from itertools import islice

from trueodds.chain import Amount
from trueodds.solve.arithmetic import Value
from trueodds.solve.decisions.evaluation import Evaluation
from trueodds.solve.decisions.regrets import Regrets
from trueodds.solve.decisions.search import Found
from trueodds.solve.graph import edges_of

Variables = Callable[[int], Mapping[str, Hashable]]

_MOST_NAMED = 3
_MOST_SITUATIONS = 300
_MOST_TOTALS = 20_000


def information_notes(found: Found, variables: Variables, shown: Callable[[Value], str]) -> list[str]:
    """Names the variables that a player would gain by seeing."""
    play, all_seeing = found.table.play, found.all_seeing
    if all_seeing is not None and not all_seeing.passes(play):
        return []
    if play.process.mixed_scales:
        # Here the all-seeing value is only a bound, so nothing is claimed that one changed choice does not prove.
        sights = [f"{names} at {name!r}" for name, names in _telling_variables(play, variables).items()]
        sights += [f"the running total that the model returns at {name!r}" for name in _swayed_by_total(play)]
        return [f"A player who also saw {sight} could do better." for sight in sights]
    telling = _telling_variables(play, variables) or _telling_variables(all_seeing or play, variables)
    if not found.optimal and not telling:
        return []
    worth = "has no limit" if all_seeing is None else f"is {shown(all_seeing.value)}"
    sights = [f"{names} at {name!r}" for name, names in telling.items()] or ["more of the state"]
    return [
        f"A player who also saw {', or '.join(sights)} could do better: with nothing hidden the mean {worth}. "
        "If the player does know it, pass it to `choose`."
    ]


def _telling_variables(play: Evaluation, variables: Variables) -> dict[str, str]:
    """By decision, the variables whose values would change the choice for the better, the most useful first."""
    process, regrets = play.process, Regrets(play)
    savings: dict[str, dict[str, Value]] = {}
    hidden = [(situation, states) for situation, states in enumerate(process.members) if len(states) > 1]
    examined = 0
    for situation, states in hidden:
        weights = {state: play.visits[state] for state in states if play.visits[state]}
        if len(weights) < 2 or (everything := _saving(regrets, weights, {state: state for state in weights})) <= 0:
            continue
        values = {state: variables(state) for state in weights}
        varying = {
            name: column
            for name in dict.fromkeys(name for each in values.values() for name in each)
            if len(set((column := {state: values[state].get(name) for state in weights}).values())) > 1
        }
        alone = {name: saving for name, column in varying.items() if (saving := _saving(regrets, weights, column)) > 0}
        totals = savings.setdefault(process.situations[situation].name, {})
        for name, saving in (
            alone or {" with ".join(varying) or "which branch of the model it is in": everything}
        ).items():
            totals[name] = totals.get(name, 0) + saving
        if (examined := examined + 1) == _MOST_SITUATIONS:
            break
    return {
        decision: " or ".join(sorted(totals, key=totals.__getitem__, reverse=True)[:_MOST_NAMED])
        for decision, totals in savings.items()
    }


def _saving(regrets: Regrets, weights: dict[int, Value], column: Mapping[int, Hashable]) -> Value:
    """The regret that is avoided by choosing separately for each value in the column."""

    def least(part: dict[int, Value]) -> Value:
        return sum(min(regrets.of(part)))

    parts: dict[Hashable, dict[int, Value]] = {}
    for state, weight in weights.items():
        parts.setdefault(column[state], {})[state] = weight
    together, apart = least(weights), sum(map(least, parts.values()))
    return together - apart if together - apart > regrets.play.ahead.rounding * (abs(together) + abs(apart)) else 0


def _swayed_by_total(play: Evaluation) -> list[str]:
    """The decisions where another option is better at one of the totals that play is likely to bring."""
    process, chain, scale = play.process, play.system.chain, Regrets(play).scale
    swayed = {}
    found: list[tuple[int, Amount]] = [(0, 0)]
    seen = set(found)
    for state, total in islice(found, _MOST_TOTALS):
        if state in play.policy:
            targets = process.options(state)
            for target in filter(play.is_safe, targets):
                taken = targets[play.policy[state]]
                lead = play.ahead.lead(target, taken)
                if lead + scale.lead(target, taken) * play.arithmetic.of(total) > play.ahead.rounding * abs(lead):
                    swayed[chain.decisions[state].name] = True
        for edge in edges_of(chain, state):
            node = chain.targets[edge], total + (chain.rewards[edge] if chain.rewards else 0)
            if node[0] >= 0 and node not in seen:
                seen.add(node)
                found.append(node)
    return list(swayed)
