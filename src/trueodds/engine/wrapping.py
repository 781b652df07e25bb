"""Makes the chain of a counter that wraps from that of the plain counter."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace

from trueodds.chain import Chain, Outcome, Wrap, components
from trueodds.solve import plan
from trueodds.solve.arithmetic import GaveUpError

#: A wrap must be e to this power times rarer than anything else, which is below the 57 digits of decimals.
_RARE_ENOUGH = 130
_MOST_WORK = 1_000_000
_ROUNDS_WORTH_TRYING = 20


def wrapped(chain: Chain, modulus: int, *, is_conditioned: bool) -> Chain | None:
    """None if the counter has to be state."""
    rows = chain.listed()
    kept = [end for end in rows.ends if isinstance(end, Outcome) and end.kept]
    offsets = [end.value for end in kept if end.scale]
    if rows.frontier or not offsets or any(end.scale not in (0, 1) for end in kept):
        return None
    amounts = {*(rows.rewards or ()), *offsets}
    if any(each.denominator != 1 for each in amounts):
        return None
    if min(amounts) >= 0 and (plain := _if_wrap_is_rare(chain, kept, modulus)):
        return plain
    # A condition has been put to the plain total.
    if not is_conditioned and plan.folds(rows, modulus):
        with suppress(GaveUpError, ImportError):
            from trueodds.solve.folding import folded

            return folded(rows, modulus)
    return None


def _if_wrap_is_rare(chain: Chain, kept: list[Outcome], modulus: int) -> Chain | None:
    """The plain chain, unless the wrap could show in an answer."""
    rows = chain.listed()
    rewards, offsets = rows.rewards or (), [end.value for end in kept if end.scale]
    room = modulus - max(offsets)
    if (highest := _highest_total(rows)) < math.inf:
        return chain if highest < room else None
    if any(not end.scale and not _is_below(end.value, modulus) for end in kept):
        return None
    # Conditions and variances magnify the chance by no more than this.
    margin = 2 * math.log(modulus) + _rarest_path(rows)
    rarity = _rarity_of_lasting(rows, room // max(rewards) - 1) - margin
    return replace(chain, wrap=Wrap(modulus, rarity), is_rounded=True) if rarity >= _RARE_ENOUGH else None


def _is_below(outcome: object, modulus: int) -> bool:
    return outcome is None or isinstance(outcome, str) or (isinstance(outcome, int) and outcome < modulus - 1)


def _edges(chain: Chain, state: int) -> range:
    return range(chain.row_starts[state], chain.row_starts[state + 1])


def _highest_total(chain: Chain) -> float:
    rewards, ahead = chain.rewards or (), dict[int, int]()
    for component in reversed(components(chain)):
        members, most = set(component), 0
        for edge in (edge for state in component for edge in _edges(chain, state)):
            if chain.targets[edge] in members and rewards[edge]:
                return math.inf
            most = max(int(rewards[edge]) + ahead.get(chain.targets[edge], 0), most)
        ahead |= dict.fromkeys(component, most)
    return ahead[0]


def _rarest_path(chain: Chain) -> float:
    """Whatever can happen does so along a path that meets no state twice, with a chance of e to minus this at least."""
    least = (min(chain.weights[edge] for edge in _edges(chain, state)) for state in range(chain.states))
    return sum(math.log(total) - math.log(weight) for total, weight in zip(chain.totals, least, strict=True))


def _rarity_of_lasting(chain: Chain, moves: int | float) -> float:
    """However it is played, a game takes so many moves with a chance of at most e to minus this."""
    rows = [
        [(chain.targets[edge], chain.weights[edge] / chain.totals[state]) for edge in _edges(chain, state)]
        for state in range(chain.states)
    ]
    ending, rarity, rounds_left = [0.0] * chain.states, 0.0, _ROUNDS_WORTH_TRYING
    for stretch in range(1, 2 + min(_MOST_WORK // len(chain.targets), chain.states + _ROUNDS_WORTH_TRYING)):
        # The least chance to end within this stretch of moves, from each state.
        ending = [
            min(1 if target < 0 else ending[target] for target, _ in row)
            if state in chain.decisions
            else sum(chance if target < 0 else chance * ending[target] for target, chance in row)
            for state, row in enumerate(rows)
        ]
        rarity = max(rarity, -math.log1p(-min(ending) * (1 - 1e-9)) * (min(moves, 2**100) // stretch))
        if not (rounds_left := rounds_left - (rarity > 0)):
            break
    return rarity
