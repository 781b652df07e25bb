"""The drop table of a model whose outcome is a dict of what dropped."""

from __future__ import annotations

from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import total
from trueodds.analysis.study import Study
from trueodds.analysis.summary import Figure, moments
from trueodds.analysis.tails import extremes, just_below, upper_tail
from trueodds.results.numbers import Number


class Drop(NamedTuple):
    item: str
    #: The chance of any of it.
    chance: Number
    #: The least and the most of it, when there is any. They are infinite with no limit, and None if not known.
    least: Any
    most: Any
    #: Over all games, with those that gave none. It is None if not known, and NaN if some games never end.
    mean: Number | None


def chance_of_any(study: Study) -> Number:
    """From the tails, so that a rare item's chance keeps its digits."""
    distribution = study.distribution
    is_sure = not (distribution.never or distribution.unresolved or distribution.pmf(0))
    return total([upper_tail(study, 0), distribution.cdf(just_below(0))], certain=is_sure)


def drop_of(study: Study, item: str) -> tuple[Drop, list[Figure]] | None:
    """With its mean and spread. None for an item that cannot drop."""
    one = study.about(item)
    distribution = one.distribution
    least, most = extremes(one)
    if least == most == 0:
        return None
    if least == 0 or (least is None and not distribution.cdf(just_below(0))):
        least = next((value for value, _ in distribution.items(start=-just_below(0))), None)
    figures = moments(one)
    mean = figures[0].value if figures[0].name == "mean" else None
    least, most = (int(it) if type(it) is bool else it for it in (least, most))
    return Drop(item, chance_of_any(one), least, most, mean), figures


def drop_table(study: Study) -> list[Drop]:
    """The likeliest first. A field that is no number is no item."""
    found = (drop_of(study, item) for item in study.fields if study.about(item).distribution.numeric)
    return likeliest_first([each[0] for each in found if each])


def likeliest_first(drops: list[Drop]) -> list[Drop]:
    return sorted(drops, key=lambda drop: drop.chance, reverse=True)
