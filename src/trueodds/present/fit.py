"""The answer to `fit`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from trueodds.logs.estimates import Fit, Rival
from trueodds.present import context
from trueodds.present.answer import Answer, Block, Chance, Column, Quantity, Table
from trueodds.present.check import estimate_data, fields_behind, p_value, reading_data, what_was_read
from trueodds.present.numbers import amount, one_in, percent
from trueodds.present.values import listed, members, settings
from trueodds.request import Request
from trueodds.request.models import resolve

_MOST_NAMED = 5


def fit_answer(request: Request[Any], fit: Fit) -> Answer:
    verdict = fit.verdict
    blocks: list[Block] = [*what_was_read(verdict)]
    data: dict[str, Any] = members(verdict, "n unit of p_value") | {"best": fit.params}
    notes = [*fit.notes]
    if fit.interval is None:
        blocks.append(_rivals_table(fit.rivals))
        finding = _ranking(fit)
        data["left_out"] = [{"params": params, "reason": reason} for params, reason in fit.left_out]
    else:
        (name,), (low, high) = fit.params, fit.interval
        data |= {"parameter": name, "estimate": estimate_data(fit.value, low, high)}
        columns = [Column("parameter"), Column("likeliest"), Column("95% from", key="low"), Column("to", key="high")]
        blocks.append(Table("fit", columns, [(name, *(rounded(value, 6) for value in (fit.value, low, high)))]))
        notes.append("The value and its interval are estimates from the log.")
        also = f" ({percent(fit.value)}, {one_in(fit.value)})" if 0 <= low < fit.value < high <= 1 else ""
        interval = f"{amount(low, 4)} to {amount(high, 4)}"
        finding = f"The likeliest {name} is {amount(fit.value, 6)}{also}; its 95% interval is {interval}."
        if math.isinf(fit.value):
            finding = f"No {name} is likeliest: the further out, the better it fits. Its 95% interval is {interval}."
    blocks = [
        finding,
        *blocks,
        f"The log, checked against that: {p_value(verdict.p_value, 'p-value')}. {verdict.sentence}",
    ]
    return search_answer(
        request, fit.params, blocks, [*notes, *verdict.notes], data | {"reading": reading_data(verdict)}
    )


def _rivals_table(rivals: Iterable[Rival]) -> Table:
    columns = [
        Column("setting"),
        Column("share", bar=True),
        Column("log likelihood", key="log_likelihood"),
        Column("standing"),
    ]
    rows = [
        (settings(rival.params), "", "", "impossible")
        if rival.log_likelihood == -math.inf
        else (
            settings(rival.params),
            Chance(rival.share) if rival.share else "",
            Quantity(rival.log_likelihood),
            "plausible" if rival.plausible else "ruled out",
        )
        for rival in rivals
    ]
    return Table("rivals", columns, rows, "Each one's share of belief, if one of them is right and all started level")


def _ranking(fit: Fit) -> str:
    others = [settings(rival.params) for rival in fit.rivals[1:] if rival.plausible]
    if others:
        rest = f", but the log does not rule out {_few(others, 'or')}"
    else:
        rest = f", and the log rules out the rest{' of the table' * bool(fit.left_out)}" * (len(fit.rivals) > 1)
    by_reason: dict[str, list[str]] = {}
    for params, reason in fit.left_out:
        by_reason.setdefault(reason, []).append(settings(params))
    left_out = [f"Not ranked: {_few(names, 'and')}. {reason}" for reason, names in by_reason.items()]
    more = ["Others were not ranked either: --format json lists all."] * (len(left_out) > _MOST_NAMED)
    return " ".join([f"The likeliest is {settings(fit.params)}{rest}.", *left_out[:_MOST_NAMED], *more])


def _few(names: list[str], joint: str) -> str:
    more = [f"{len(names) - _MOST_NAMED:,} more"] if len(names) > _MOST_NAMED else []
    return listed([*names[:_MOST_NAMED], *more], joint)


def rounded(value: float, digits: int) -> float:
    return value if isinstance(value, int) else float(f"{value:.{digits}g}")


def search_answer(
    request: Request[Any], found: Mapping[str, Any], blocks: list[Block], notes: list[str], data: dict[str, Any]
) -> Answer:
    """A value given for what was `found` is only where the search began, and that parameter is no longer assumed."""
    typed = {name: value for name, value in request.origin.typed.items() if name not in found}
    asked, settled = request.named(typed=typed), request.named(typed={**typed, **found})
    notes += context.warnings(replace(settled, model=resolve(request.model, found)), fields_behind(data["of"]))
    return Answer(context.title(asked), blocks, notes, context.naming(asked) | data)
