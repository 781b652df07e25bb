"""What all charts share.

A user's text goes only into data, `literal` and `names_by_index`: Vega would read it as code in a field's name or
a tooltip's heading. A mark's tooltip is the text in its `tip`.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

from trueodds.analysis.study import Study
from trueodds.errors import InputError
from trueodds.present.charts.vega_lite import Chart, Layer, Spec, channel
from trueodds.present.numbers import one_in, percent
from trueodds.present.values import printable
from trueodds.quick_classes import dataclass
from trueodds.results.numbers import Number

WIDTH = 640
HEIGHT = 280
PERCENT = ".6~p"
PLAIN = ",.12~g"
#: With more lines than this, dashes no longer tell them apart.
MOST_LINES = 8
#: Vega's parser takes these for names even in quotes, and then draws nothing.
_TAKEN_FOR_NAMES = re.compile(
    r"if|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIs\w+|__\w+__"
)
_DASHES = [[1, 0], [7, 3], [2, 3], [9, 3, 2, 3], [14, 4], [4, 7], [9, 3, 2, 3, 2, 3], [1, 6]]


@dataclass(frozen=True)
class Figure:
    caption: str
    chart: Chart
    #: How to read it.
    remark: str = ""


def marks(rows: Iterable[dict[str, Any]]) -> Layer:
    return Layer([{key: _plain(value) for key, value in row.items()} for row in rows])


def layered(*layers: Layer, height: int = HEIGHT, width: int | None = None) -> Chart:
    return Chart(layers, height, width)


def literal(text: str) -> str:
    """A user's text for a title or label. A space, which is not drawn, keeps Vega from reading it as a name."""
    return printable(text) + " " * bool(_TAKEN_FOR_NAMES.fullmatch(text))


def names_by_index(names: Iterable[str]) -> str:
    """A label expression for an axis or legend whose values are places in `names`, which then need not differ."""
    return f"{json.dumps([literal(name) for name in names])}[datum.value]"


def across(field: str, title: str, values: Iterable[Any], **scale: Any) -> Spec:
    """The axis along the bottom. If all `values` are whole, so are its ticks."""
    step = {"tickMinStep": 1} if all(value == int(value) for value in values) else {}
    axis = {"title": literal(title), "grid": False, "format": PLAIN, **step}
    return channel(f"{field}:Q", axis=axis, scale={"nice": False, "zero": False, **scale})


def line_styles(names: Sequence[str]) -> dict[str, Any]:
    """Encodings that tell lines apart by their `series`, with colour and without."""
    if len(names) > MOST_LINES:
        raise InputError(f"{len(names)} lines are too many for one chart.", fix=f"Sweep over at most {MOST_LINES}.")
    if len(names) == 1:
        return {}
    legend = {"title": None, "labelExpr": names_by_index(names), "symbolType": "stroke", "symbolSize": 900}
    return {
        "stroke": channel("series:N", legend=legend),
        "strokeDash": channel("series:N", legend=legend, scale={"range": _DASHES}),
    }


def label_of(study: Study) -> str:
    """What is measured, in a player's words."""
    label = study.request.about.label_of(study.one_play.label)
    return f"total {label}" if study.request.repeat > 1 else label


def a_value_of(study: Study) -> str:
    """Words to follow "each": result, number of digs, or value of score."""
    label = label_of(study)
    return label if label == "result" else f"{'number' if study.unit and study.unit in label else 'value'} of {label}"


def chance_text(chance: Number) -> str:
    odds = one_in(chance)
    return f"{percent(chance)} ({odds})" if odds.startswith("1 in") else percent(chance)


def coordinate(number: Any) -> float:
    try:
        place = float(number)
    except OverflowError:
        place = math.inf
    if not math.isfinite(place):
        raise InputError("A value is infinite, or too large to draw.", fix="Scale it or leave it out with --of.")
    return place


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    return value if isinstance(value, bool) else coordinate(value)
