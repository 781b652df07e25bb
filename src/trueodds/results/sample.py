"""What a simulation counted."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import field, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any

from trueodds.errors import InputError, ModelError, TooLargeError
from trueodds.fields import fields_of, hashable, is_loot
from trueodds.matching import Among, natural
from trueodds.program.containers import quantity
from trueodds.program.signals import Refusal
from trueodds.program.values import Marker
from trueodds.quick_classes import dataclass
from trueodds.results.intervals import guessed_tails, mean_interval, rate_interval
from trueodds.results.ranking import Ranking, checked_share, is_in_tail
from trueodds.solve.outcomes import is_number

if TYPE_CHECKING:
    from trueodds.results.settling import Settling

#: Stands for an end that fails the conditions, or has no outcome.
LEFT_OUT = Marker.REJECTED


class _Counts(Counter[Any]):
    """A user's object equals the outcome that stands for it, but has another hash."""

    def __missing__(self, outcome: Any) -> int:
        return sum(count for other, count in self.items() if other == outcome)

    def __repr__(self) -> str:
        return repr(Counter(self))


@dataclass(frozen=True)
class Sample:
    """What came up in `runs` games, or that many yields of an `endless` one. The `seed` and `engine` repeat it."""

    #: How often each outcome came up, among the runs that met the conditions.
    counts: Counter[Any]
    runs: int
    seed: int
    engine: str
    endless: bool = False
    #: An endless game's yields are correlated, so its intervals come from how these runs of it differ.
    _batches: tuple[Counter[Any], ...] = field(default=(), repr=False)
    #: Outcomes that are known to be possible, each with how often a sample of this size is expected to hold it.
    _possible: Sequence[tuple[Any, float]] = field(default=(), repr=False, compare=False, kw_only=True)
    #: Whether all outcomes are known, if the model was looked into at all.
    _foreseen: bool | None = field(default=None, repr=False, compare=False, kw_only=True)
    #: What the outcome (under None) and its fields are known to lie between.
    _spans: Mapping[str | None, tuple[float, float]] = field(
        default_factory=dict, repr=False, compare=False, kw_only=True
    )
    #: What an endless game's chain shows, and the yield at each of its ends.
    _settling: Settling | None = field(default=None, repr=False, compare=False, kw_only=True)
    _ends: Sequence[Any] = field(default=(), repr=False, compare=False, kw_only=True)

    def __post_init__(self) -> None:
        def shown(counts: Counter[Any]) -> Counter[Any]:
            return Counter({self._outcomes.shown(hashable(outcome)): count for outcome, count in counts.items()})

        if not all(type(outcome) in (int, bool, float, str) for outcome in self.counts):
            object.__setattr__(self, "counts", _Counts(shown(self.counts)))
            object.__setattr__(self, "_batches", tuple(map(shown, self._batches)))

    @cached_property
    def _outcomes(self) -> Among:
        return Among(map(hashable, self.counts))

    def _times(self, outcome: Any, counts: Counter[Any]) -> int:
        return sum(counts[self._outcomes.shown(meant)] for meant in self._outcomes.meant_by(hashable(outcome)))

    @property
    def kept(self) -> int:
        """How many runs met the conditions."""
        if not (total := self.counts.total()):
            raise ModelError(f"None of the {self.runs:,} runs met the condition.", fix="Simulate more runs.")
        return total

    def of(self, part: Callable[[Any], Any]) -> Sample:
        """The same runs, counted by a function of their outcome."""
        return self._counted_by(lambda outcome: part(natural(outcome)))

    def _counted_by(self, part: Callable[[Any], Any]) -> Sample:
        def recounted(counts: Counter[Any]) -> Counter[Any]:
            parts = Counter[Any]()
            for outcome, count in counts.items():
                parts[hashable(part(outcome))] += count
            return parts

        def if_defined(outcome: Any) -> Any:
            # The function need not take an outcome that never came up.
            with suppress(Exception):
                return LEFT_OUT if outcome is LEFT_OUT else hashable(part(outcome))
            return LEFT_OUT

        return replace(
            self,
            counts=recounted(self.counts),
            _batches=tuple(map(recounted, self._batches)),
            _possible=[(if_defined(outcome), times) for outcome, times in self._possible],
            _ends=list(map(if_defined, self._ends)),
            _spans={},
        )

    def pmf(self, outcome: Any) -> float:
        return self._times(outcome, self.counts) / self.kept

    def mean(self) -> float:
        kept = self.kept
        for outcome in self.counts:
            if not isinstance(outcome, Real):
                raise InputError(
                    f"The outcome {outcome!r} is no number, so there is no mean.", fix="Pick a field with `of`."
                )
        if math.inf in self.counts and -math.inf in self.counts:
            raise ModelError("The outcome can be both inf and -inf, so it has no mean.")
        with _within_floats():
            return math.fsum(outcome * (count / kept) for outcome, count in self.counts.items())

    def std(self) -> float:
        mean, freedom = self.mean(), max(self.kept - 1, 1)
        return math.hypot(*((outcome - mean) * math.sqrt(count / freedom) for outcome, count in self.counts.items()))

    def pmf_interval(self, outcome: Any, confidence: float = 0.95) -> tuple[float, float]:
        """It stays sound for an outcome seen seldom or never."""
        times, *in_runs = (self._times(outcome, counts) for counts in (self.counts, *self._batches))
        return self._share_interval(times, in_runs, lambda end: end == hashable(outcome), confidence)

    def cdf(self, outcome: Any) -> float:
        """The share of this outcome or a lower one. Outcomes of another kind, such as text, are in neither tail."""
        return self._ranking.count(outcome, above=False) / self.kept

    def sf(self, outcome: Any) -> float:
        """The share of higher outcomes."""
        return self._ranking.count(outcome, above=True) / self.kept

    def ppf(self, share: float | Fraction) -> Any:
        """The least outcome that came up whose `cdf` reaches `share`; infinity if there is none."""
        return self._ranking.reaching(checked_share(share) * self.kept)

    def cdf_interval(self, outcome: Any, confidence: float = 0.95) -> tuple[float, float]:
        return self._tail_interval(outcome, confidence, above=False)

    def sf_interval(self, outcome: Any, confidence: float = 0.95) -> tuple[float, float]:
        return self._tail_interval(outcome, confidence, above=True)

    def ppf_interval(self, share: float | Fraction, confidence: float = 0.95) -> tuple[Any, Any]:
        """The outcomes whose `cdf` may be the first to reach `share`. With too few games, an end is the model's own."""
        wanted, values = checked_share(share), self._ranking.in_order()

        def first(end: int) -> int:
            return bisect_left(values, True, key=lambda value: self.cdf_interval(value, confidence)[end] >= wanted)

        lowest, highest = self._span() if is_number(values[0]) else (-math.inf, math.inf)
        could_be_lower = self._share_interval(0, [0] * len(self._batches), lambda _: False, confidence)[1] >= wanted
        low, high = (values[place] if place < len(values) else highest for place in (first(1), first(0)))
        return lowest if could_be_lower else low, high

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self.counts)

    @cached_property
    def _batch_rankings(self) -> list[Ranking]:
        return list(map(Ranking, self._batches))

    def _tail_interval(self, outcome: Any, confidence: float, *, above: bool) -> tuple[float, float]:
        times = self._ranking.count(outcome, above=above)
        in_runs = [ranking.count(outcome, above=above, strictly=False) for ranking in self._batch_rankings]
        return self._share_interval(times, in_runs, lambda end: is_in_tail(end, outcome, above=above), confidence)

    def _share_interval(
        self, times: int, in_runs: list[int], is_hit: Callable[[Any], bool], confidence: float
    ) -> tuple[float, float]:
        level = _level(confidence)
        low, high = rate_interval(times, self.kept, level)
        if self.endless:
            at_ends = [math.nan if end is LEFT_OUT else float(is_hit(end)) for end in self._ends]
            least, most = self._between_runs(list(map(float, in_runs)), at_ends, [], times / self.kept, level)
            low, high = min(low, least), max(high, most)
        low, high = self._widened(times / self.kept, low, high)
        return max(low, 0.0), min(high, 1.0)

    def _widened(self, value: float, low: float, high: float) -> tuple[float, float]:
        """For games that are worth less than their number."""
        return low, high

    def mean_interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """It allows for a large outcome that never came up, if a brief look into the model shows it to be possible."""
        mean, level = self.mean(), _level(confidence)
        if all(isinstance(outcome, bool) for outcome in self.counts):
            return self.pmf_interval(True, confidence)
        (low, high), (lowest, highest) = self._around(mean, level), self._span()
        if low == high and self._foreseen is False:
            # One value shows nothing of how large another would be, as with an item that never dropped.
            low, high = lowest, highest
        return self._widened(mean, max(low, lowest), min(high, highest))

    def _span(self) -> tuple[float, float]:
        """What no outcome lies outside of, and so no mean."""
        ends = list(self._spans.get(None, ()))
        if not ends and self._foreseen:
            known = [*self._ends, *(outcome for outcome, _ in self._possible)]
            ends = [number for number in map(_as_float, known) if not math.isnan(number)]
        numbers = [*(ends or (-math.inf, math.inf)), *map(_as_float, self.counts)]
        return min(numbers), max(numbers)

    def _around(self, mean: float, level: float) -> tuple[float, float]:
        if self.kept == 1:
            return -math.inf, math.inf
        counts = Counter[float]()
        for outcome, count in self.counts.items():
            counts[float(outcome)] += count
        possible = [(_as_float(outcome), times) for outcome, times in self._possible]
        if not self._foreseen:
            possible += guessed_tails(counts, mean, level)
        if not self.endless or math.isinf(mean):
            return mean_interval(counts, possible, level)
        with _within_floats():
            totals = [math.fsum(outcome * count for outcome, count in batch.items()) for batch in self._batches]
        possible += [(min(counts), 1), (max(counts), 1)]
        return self._between_runs(totals, list(map(_as_float, self._ends)), possible, mean, level)

    def _between_runs(
        self, totals: list[float], at_ends: list[float], possible: list[tuple[float, float]], mean: float, level: float
    ) -> tuple[float, float]:
        """The runs are the observations. A `possible` yield, or a rare turn of the game, would change one of them."""
        runs = len(self._batches)
        if runs < 2 or any(map(math.isinf, at_ends)):
            return -math.inf, math.inf
        surprises, bias = [(value - mean, times) for value, times in possible], 0.0
        if self._settling:
            distances = [value - mean for value in at_ends]
            surprises += [(size, times * runs) for size, times in self._settling.surprises(distances)]
            bias = self._settling.bias(distances)
        excess = Counter(total - mean * batch.total() for total, batch in zip(totals, self._batches, strict=True))
        low, high = (mean + end * runs / self.kept for end in mean_interval(excess, surprises, level))
        return low + min(bias, 0), high + max(bias, 0)


def common_fields(sample: Sample) -> list[str]:
    """The fields that every outcome has. A dict that lacks one has none of it."""
    each = [fields_of(outcome) for outcome in sample.counts]
    if all(map(is_loot, sample.counts)):
        return list(dict.fromkeys(chain.from_iterable(each)))
    return [name for name in next(iter(each), ()) if all(name in fields for fields in each)]


def field_of(sample: Sample, name: str) -> Sample:
    def of_it(outcome: Any) -> Any:
        try:
            return quantity(outcome, name)
        except Refusal as refusal:
            raise refusal.error from None

    part = sample._counted_by(of_it)
    return replace(part, _spans={None: sample._spans[name]}) if name in sample._spans else part


def may_be_unsettled(sample: Sample) -> bool:
    """Whether an endless game could still remember its start, in a way that the intervals do not allow for."""
    return sample.endless and sample._foreseen is False


@contextmanager
def _within_floats() -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise TooLargeError(
            "The outcomes are too large to average in floats.", fix="Ask about a smaller figure with `of` (--of)."
        ) from None


def _level(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise InputError(f"A confidence lies between 0 and 1, and {confidence!r} does not.", fix="For 95%, give 0.95.")
    return 1 - confidence


def _as_float(outcome: Any) -> float:
    """NaN for what is no number."""
    try:
        return float(outcome) if isinstance(outcome, Real) else math.nan
    except OverflowError:
        return math.inf if outcome > 0 else -math.inf
