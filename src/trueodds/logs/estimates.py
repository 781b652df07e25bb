"""What `fit` and `tune` find."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from trueodds.errors import InputError
from trueodds.logs.verdict import Verdict
from trueodds.quick_classes import dataclass


class NoSettingError(InputError):
    """The search was sound, and found nothing that meets the aim."""


@dataclass(frozen=True)
class Rival:
    params: Mapping[str, Any]
    #: Natural; -inf where these settings call something in the log impossible.
    log_likelihood: float
    #: Its chance of being the true one, if one of the rivals is and none was favoured beforehand.
    share: float
    #: Whether the log is too short to rule it out. The true rival is ruled out by at most 1 log in 20.
    plausible: bool


@dataclass(frozen=True, kw_only=True)
class Fit:
    """What `fit` finds."""

    #: The likeliest values, by name.
    params: Mapping[str, Any]
    #: Where one parameter was searched, its 95% confidence interval.
    interval: tuple[float, float] | None = None
    #: Where rivals were given, the likeliest first.
    rivals: tuple[Rival, ...] = ()
    #: The rivals that could not be ranked, such as one whose game never ends, each with the reason.
    left_out: tuple[tuple[Mapping[str, Any], str], ...] = ()
    #: The check of the log against the likeliest values: the best of several may still be wrong.
    verdict: Verdict
    notes: tuple[str, ...]

    @property
    def value(self) -> Any:
        """The likeliest value, or a tuple of them if the rivals vary several parameters."""
        values = tuple(self.params.values())
        return values[0] if len(values) == 1 else values


@dataclass(frozen=True, kw_only=True)
class Tuning:
    """What `tune` finds."""

    parameter: str
    value: float
    #: "mean", "chance" or "chance per try".
    measure: str
    wanted: float
    #: It differs from `wanted` where the parameter is whole, or the measure moves in steps.
    achieved: float
    #: The field or expression that is measured; None for the whole outcome.
    of: str | None
    #: Where the wanted figure falls between two whole values: the other one, and what it gives.
    runner_up: tuple[float, float] | None
    #: The other values that give `wanted`, or at which the measure steps past it, ascending.
    others: tuple[float, ...]
    #: The lowest and highest value that was tried.
    searched: tuple[float, float]

    @property
    def params(self) -> Mapping[str, float]:
        return {self.parameter: self.value}


class Target(NamedTuple):
    #: The field or expression that is measured; None for the whole outcome.
    of: str | None
    #: As in a `Tuning`.
    measure: str
    wanted: float
    achieved: float


@dataclass(frozen=True, kw_only=True)
class JointTuning:
    """What `tune` finds for several parameters at once."""

    params: Mapping[str, float]
    targets: tuple[Target, ...]
    #: It is false where a whole parameter cannot meet its share of the targets.
    is_met: bool
    #: Other settings that meet them all.
    others: tuple[Mapping[str, float], ...]
