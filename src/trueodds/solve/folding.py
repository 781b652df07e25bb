"""The law of a total's remainder, from the chain of the plain total.

The matrix P advances a counter one level. Then level k of any lap of p levels has the chance
start (1 + P^p + P^2p + ...) P^k, which takes a few squarings and no subtraction.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from trueodds.chain import Chain, Outcome
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, GaveUpError
from trueodds.solve.lattice import Lattice
from trueodds.solve.outcomes import Outcomes
from trueodds.solve.squaring import EARLIER, LATEST, LOST_SLOT, Squaring, dense, stochastic
from trueodds.solve.walk import Stepper

#: Underflow on the way cannot have touched a larger chance.
_LEAST_CHANCE = 1e-200
_MOST_DOUBLINGS = 100


def folded(chain: Chain, modulus: int) -> Chain:
    """A chain with no counter, whose last state draws the remainder. Gives up unless every chance fits a double."""
    outcomes, chances = Outcomes(chain := chain.listed(), natively=False), np.zeros(modulus)
    for lattice in outcomes.listed_lattices:
        if not (lattice.stride and plan.can_fold(lattice)):
            raise GaveUpError
        offset, stride = int(lattice.offset) % modulus, int(lattice.stride) % modulus
        period = modulus // math.gcd(stride, modulus)
        chances[(offset + stride * np.arange(period)) % modulus] += _by_level(lattice, period)
    (remainders,) = chances.nonzero()
    scale = 2.0 ** (53 - math.frexp(chances[remainders].min())[1])
    weights = list(map(int, (chances[remainders] * scale).tolist()))
    others = [end for end in range(len(chain.ends)) if end not in outcomes.counted]
    moved = {~end: chain.states for end in outcomes.counted} | {~end: ~place for place, end in enumerate(others)}
    return replace(
        chain,
        row_starts=[*chain.row_starts, len(chain.targets) + len(weights)],
        targets=[*(moved.get(it, it) for it in chain.targets), *range(~len(others), ~(len(others) + len(weights)), -1)],
        weights=[*chain.weights, *weights],
        totals=[*chain.totals, sum(weights)],
        ends=[*(chain.ends[end] for end in others), *map(Outcome, remainders.tolist())],
        rewards=None,
        is_rounded=True,
    )


def _by_level(lattice: Lattice, period: int) -> Any:
    squaring = Squaring(Stepper(lattice, DOUBLE))
    if min(min(row.values()) for row in squaring.rows) < _LEAST_CHANCE:
        raise GaveUpError
    matrix, start = dense(squaring.rows), squaring.start
    chances = _over_all_laps(matrix, start, period, stochastic, np.asarray)
    # The same sums, on what can happen at all, tell underflow from the impossible.
    is_possible = chances.min() > 0 or _over_all_laps(np.sign(matrix), start, period, np.sign, np.sign) > 0
    if (is_possible & (chances < _LEAST_CHANCE)).any():
        raise GaveUpError
    return chances


def _over_all_laps(
    matrix: Any, start: int, period: int, tidy_matrix: Callable[[Any], Any], tidy: Callable[[Any], Any]
) -> Any:
    powers = [matrix]
    while len(powers) < period.bit_length():
        powers.append(tidy_matrix(powers[-1] @ powers[-1]))
    lap = np.eye(len(matrix))
    for power in (power for bit, power in enumerate(powers) if period >> bit & 1):
        lap = tidy_matrix(lap @ power)
    rows = np.eye(len(matrix))[[start]]
    for _ in range(_MOST_DOUBLINGS):
        earlier, rows = rows, tidy(rows + rows @ lap)
        rows[:, [EARLIER, LOST_SLOT]] = 0
        if np.array_equal(rows, earlier):
            break
        lap = tidy_matrix(lap @ lap)
    else:
        raise GaveUpError
    # The low bits of a level go into the columns, and the high bits into the rows.
    columns = matrix[:, [LATEST]]
    for power in powers[: len(powers) // 2]:
        columns = np.hstack([columns, tidy(power @ columns)])
    for power in powers[len(powers) // 2 :]:
        rows = np.vstack([rows, tidy(rows @ power)])
    return (rows @ columns).ravel()[:period]
