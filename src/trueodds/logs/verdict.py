"""What a log says about a model."""

from __future__ import annotations

from typing import Any

from trueodds.logs.log import Reading, Rows, Setting
from trueodds.quick_classes import dataclass

#: The p-value at or below which a log is said not to fit. Intervals have 1 minus this as their confidence.
LEVEL = 0.05
#: A smaller p-value is given as this, so that 0 always means an impossible outcome.
SMALLEST_P = 1e-300


@dataclass(frozen=True)
class Between:
    """Several numbers, from `low` to `high` inclusive; None is no end."""

    low: float
    high: float | None

    def __str__(self) -> str:
        if self.high is None:
            return f"{self.low:,.10g} or more"
        return f"{self.low:,.10g}" if self.low == self.high else f"{self.low:,.10g} to {self.high:,.10g}"


@dataclass(frozen=True)
class Cell:
    """How often something came up, beside how often it should."""

    #: An outcome, a `Between`, or words.
    outcome: Any
    observed: int
    expected: float
    #: The number of observations in which it could have come up.
    among: int
    #: Whether the gap is more than chance, allowing for the number of cells.
    departs: bool
    setting: Setting = ()


@dataclass(frozen=True)
class Difference:
    """The log's rate or mean with its 95% interval, beside the model's."""

    what: str
    is_rate: bool
    observed: float
    low: float
    high: float
    expected: float

    @property
    def size(self) -> float:
        return self.observed - self.expected


@dataclass(frozen=True)
class Total:
    """The log's hits or sum, and the chance of one at least as far out on the same side."""

    observed: float
    expected: float
    chance: float


@dataclass(frozen=True)
class Needed:
    """How many observations expose, four times in five, a rate or mean that is off by the share `difference`."""

    difference: float
    observations: int
    more: int


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """What `check` finds. As text, it is its `sentence`."""

    n: int
    #: What `n` counts: "runs" or "tries".
    unit: str
    #: In the game's words: "755 kills, 10 hits".
    counted: str
    #: The chance of a log at least this odd, if the model is right.
    p_value: float
    #: One that stays valid whenever and why ever the logging was stopped. It needs more data to find the same fault.
    anytime_p_value: float
    method: str
    cells: tuple[Cell, ...]
    #: None only where every observation is impossible.
    difference: Difference | None
    total: Total | None
    needed: Needed | None
    impossible: tuple[Rows, ...]
    #: Single rows so far out that a log of this length should have none.
    outliers: tuple[Rows, ...]
    #: The field or expression that the log holds; None for the whole outcome.
    of: str | None
    reading: Reading
    notes: tuple[str, ...]

    @property
    def fits(self) -> bool:
        return self.p_value > LEVEL

    @property
    def observed(self) -> dict[Any, int]:
        return {_key(cell): cell.observed for cell in self.cells}

    @property
    def expected(self) -> dict[Any, float]:
        return {_key(cell): cell.expected for cell in self.cells}

    @property
    def sentence(self) -> str:
        if self.impossible:
            first = self.impossible[0]
            return f"The log does not fit: the model calls {first.what} impossible ({first.place})."
        if self.fits:
            often = "most of the time" if self.p_value > 0.55 else f"about 1 time in {1 / self.p_value:.0f}"
            return f"The log fits the model: luck alone gives one at least this odd {often}."
        rarely = f"about 1 time in {float(f'{1 / self.p_value:.2g}'):,.0f}"
        if self.p_value < 1e-12:
            rarely = "less than 1 time in a trillion"
        if self.p_value > 0.001:
            return f"The log casts doubt on the model: luck alone gives one this odd {rarely}."
        return f"The log does not fit the model: luck alone gives one this odd {rarely}."

    def __str__(self) -> str:
        return self.sentence


def _key(cell: Cell) -> Any:
    return (cell.setting, cell.outcome) if cell.setting else cell.outcome
