"""A bound on the mean square of a game's result, whatever is seen and chosen. It limits what rare play can be worth."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from trueodds.chain import Chain, Outcome
from trueodds.solve import plan
from trueodds.solve.arithmetic import GaveUpError
from trueodds.solve.decisions.evaluation import GainingCycleError
from trueodds.solve.decisions.policy_iteration import Optimiser
from trueodds.solve.decisions.process import Process
from trueodds.solve.outcomes import amount


def mean_square_at_most(chain: Chain) -> Fraction | None:
    """For a whole chain with numbers for outcomes. None if the player can run its counter up without limit.

    Let X add up the sizes of the counter's steps. From any state, at most `ahead` more of it is to come on average.
    Its square is at most twice the sum of each step times all from that step on, which averages `ahead + longest`.
    """
    chain, ends = chain.listed(), [end for end in chain.ends if isinstance(end, Outcome)]
    steps = [abs(Fraction(reward)) for reward in chain.rewards or [0] * len(chain.targets)]
    sizes = Process(replace(chain, rewards=steps, ends=[Outcome(0, 1)] * len(ends)), 1)
    try:
        play = Optimiser(sizes).best(arithmetic := plan.rationals(len(steps), quick=True), {})
    except (GaveUpError, GainingCycleError):
        return None
    if play is None:
        return None
    ahead = Fraction(arithmetic.export(max(play.ahead.values)))
    offset = max(abs(Fraction(amount(end.value))) for end in ends)
    scale = max(abs(Fraction(end.scale)) for end in ends)
    return 2 * offset**2 + 4 * scale**2 * ahead * (ahead + max(steps))
