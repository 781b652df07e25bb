"""The answers to `fit` and `tune`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from trueodds.api.models import resolve
from trueodds.logs.estimates import Fit, Rival, Tuning
from trueodds.present.answer import Answer, Block, Chance, Column, Quantity, Table
from trueodds.present.check import fields_behind, p_value
from trueodds.present.numbers import Sampled, amount, one_in, percent
from trueodds.present.reading import reading_data, what_was_read
from trueodds.present.subject import Subject
from trueodds.present.values import listed, settings

_MOST_NAMED = 5


def fit_answer(subject: Subject, fit: Fit) -> Answer:
    verdict = fit.verdict
    blocks: list[Block] = [*what_was_read(verdict)]
    data: dict[str, Any] = {"n": verdict.n, "p_value": verdict.p_value, "best": fit.params}
    if fit.interval is None:
        blocks.append(_rivals_table(fit.rivals))
        finding = _ranking(fit.rivals)
    else:
        (name,), (low, high) = fit.params, fit.interval
        estimate = Quantity(Sampled(fit.value, low, high))
        data |= {"parameter": name, "estimate": estimate}
        blocks.append(Table("fit", [Column("parameter"), Column("likeliest")], [(name, estimate)]))
        also = f" ({percent(fit.value)}, {one_in(fit.value)})" if 0 <= low < fit.value < high <= 1 else ""
        interval = f"{amount(low, 4)} to {amount(high, 4)}"
        finding = f"The likeliest {name} is {amount(fit.value, 6)}{also}; its 95% interval is {interval}."
        if math.isinf(fit.value):
            finding = f"No {name} is likeliest: the further out, the better it fits. Its 95% interval is {interval}."
    blocks += [finding, f"The log, checked against that: {p_value(verdict.p_value, 'p-value')}. {verdict.sentence}"]
    subject = _without(subject, fit.params)
    notes = [*fit.notes, *verdict.notes, *_notes(subject, fit.params, verdict.field)]
    return Answer(subject.title, blocks, notes, {**subject.data(), **data, "read": reading_data(verdict)})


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


def _ranking(rivals: tuple[Rival, ...]) -> str:
    best, others = settings(rivals[0].params), [settings(rival.params) for rival in rivals[1:] if rival.plausible]
    if not others:
        return f"The likeliest is {best}, and the log rules out the rest."
    named = [*others[:_MOST_NAMED], *([f"{len(others) - _MOST_NAMED} more"] if len(others) > _MOST_NAMED else [])]
    return f"The likeliest is {best}, but the log does not rule out {listed(named, 'or')}."


def tune_answer(subject: Subject, tuning: Tuning) -> Answer:
    kind = Quantity if tuning.measure == "mean" else Chance
    measure = tuning.measure + (f" of {tuning.field}" if tuning.field else "")
    tried = [(tuning.value, tuning.achieved), *filter(None, [tuning.runner_up])]
    rows = [(value if isinstance(value, int) else float(f"{value:.12g}"), kind(gives)) for value, gives in tried]
    setting = f"{tuning.parameter}={tuning.value:.12g}"
    if math.isclose(tuning.achieved, tuning.wanted, rel_tol=1e-8, abs_tol=1e-300):
        finding = f"With {setting}, the {measure} is {kind(tuning.wanted)}."
    else:
        scale, sign = (100, "%") if kind is Chance else (1, "")
        sides = listed(
            f"{tuning.parameter}={value:.12g} gives {amount(scale * gives, 7)}{sign}" for value, gives in sorted(tried)
        )
        finding = f"No value makes the {measure} exactly {kind(tuning.wanted)}: {sides}."
    table = Table("tuned", [Column(tuning.parameter), Column(tuning.measure)], rows)
    found = {tuning.parameter: tuning.value}
    subject = _without(subject, found)
    data = {
        "parameter": tuning.parameter,
        "value": tuning.value,
        "wanted": tuning.wanted,
        "achieved": kind(tuning.achieved),
    }
    return Answer(subject.title, [table, finding], _notes(subject, found, tuning.field), {**subject.data(), **data})


def _without(subject: Subject, found: Mapping[str, Any]) -> Subject:
    """A value given for what was found is only where the search began."""
    return replace(subject, given={name: value for name, value in subject.given.items() if name not in found})


def _notes(subject: Subject, found: Mapping[str, Any], field: str | None) -> list[str]:
    """What was found is no longer assumed."""
    settled = replace(subject, model=resolve(subject.model, found), given={**subject.given, **found})
    return settled.notes(fields_behind(field))
