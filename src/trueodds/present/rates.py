"""What it pays per hour: a rate with its two means, and the warning that goes with a ratio's own mean."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import replace

from trueodds.analysis.rates import Quotient, quotient_in, rate_beside
from trueodds.analysis.study import Study
from trueodds.present import context
from trueodds.present.answer import Answer, Aside, Block, Cell, Column, Quantity, Table, Term
from trueodds.results.numbers import Rated

RATE_NOTE = Aside("A rate is one mean over the other. It is what you get in the long run, playing again and again.")


def rate_figures(study: Study, rated: Rated | None = None) -> dict[str, Cell]:
    one = study.narrowed()
    names = Term(one.quantity, "rate"), Term(f"mean {one.label}", "mean_of"), Term(f"mean {one.per}", "mean_per")
    return dict(zip(names, map(Quantity, rated or study.rated), strict=True))


def rate_answer(study: Study) -> Answer:
    figures = rate_figures(study)
    table = Table("rate", list(map(Column, figures)), [list(figures.values())], rank="headline")
    return context.answer(
        [study.narrowed()], [*context.terms(study), table], [RATE_NOTE], rate=Quantity(study.rated.rate)
    )


def sampled_rate_answer(studies: Sequence[Study], rates: Sequence[Rated], runs: int, seed: int) -> Answer:
    first, figures = studies[0], list(map(rate_figures, studies, rates))
    rows = [(*study.swept.values(), *row.values()) for study, row in zip(studies, figures, strict=True)]
    table = Table("rate", list(map(Column, (*first.swept, *figures[0]))), rows, keys=len(first.swept) or 1)
    played = f"{runs:,} {'rounds of the endless game' if first.outline.endless else 'games'}"
    opening = f"Simulated {played}{' for each setting' * (len(studies) > 1)}, with seed {seed}."
    blocks: list[Block] = [opening, *context.terms(first), table]
    return context.answer([it.narrowed() for it in studies], blocks, [RATE_NOTE], runs=runs, seed=seed)


def rate_figure(study: Study, quotient: Quotient) -> dict[str, Cell]:
    """To stand beside the figures of a ratio."""
    rate = rate_beside(study, quotient)
    return {} if rate is None else {Term("rate"): Quantity(rate)}


def quotient_note(quotient: Quotient, rate: Cell = None) -> str:
    flags = f"--of {shlex.quote(quotient.of)} --per {shlex.quote(quotient.per)}"
    return (
        f"This is each game's own ratio, and its mean is not the rate. The rate is the mean of {quotient.of} "
        f"over the mean of {quotient.per}{f', which is {rate}' if rate else ''}. For that, ask with {flags}."
    )


def with_rate_beside(study: Study, answer: Answer) -> Answer:
    if not (quotient := quotient_in(study)):
        return answer
    beside = rate_figure(study, quotient)
    blocks = [quotient_note(quotient, beside.get("rate")), *answer.blocks]
    return replace(answer, blocks=blocks, data={**answer.data, **beside})
