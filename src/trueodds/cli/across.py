"""The options that lay a sweep out as a grid."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from trueodds.cli.verb import gathered, option
from trueodds.errors import InputError, nearest_names
from trueodds.present.across import as_grid
from trueodds.present.answer import Answer
from trueodds.quick_classes import dataclass
from trueodds.request import Request


@dataclass(frozen=True)
class Layout:
    across: str | None
    show: str | None

    def __post_init__(self) -> None:
        if self.show is not None and self.across is None:
            raise InputError("--show picks the cells of a grid.", fix="Add --across with a swept parameter.")

    def check(self, requests: Sequence[Request[Any]]) -> None:
        """Fails before the work is done rather than after."""
        swept = requests[0].origin.swept
        if self.across is not None and self.across not in swept:
            raise InputError(
                f"--across needs a swept parameter, and {self.across} has no list of values.",
                fix=nearest_names(self.across, swept) if swept else f"Give it several, as in {self.across}=1,2,3.",
            )

    def applied(self, answer: Answer, main: str | None = None) -> Answer:
        """`main` names the main column, where that is not the first."""
        return answer if self.across is None else as_grid(answer, self.across, self.show or main)


LAYOUT = gathered(
    "layout",
    Layout,
    option("--across", metavar="NAME", help="Give each value of this swept parameter a column."),
    option("--show", metavar="COLUMN", help="What the cells then hold, if not the main figure."),
)
