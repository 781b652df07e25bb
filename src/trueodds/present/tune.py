"""The answers to `tune`: for one parameter, for several, and over a sweep."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from trueodds.errors import InputError
from trueodds.logs.estimates import JointTuning, Target, Tuning
from trueodds.present.answer import Answer, Block, Chance, Column, Quantity, Row, Table
from trueodds.present.fit import rounded, search_answer
from trueodds.present.numbers import amount
from trueodds.present.values import listed, members, settings
from trueodds.request import Request

_MOST_OTHERS = 3


def tune_answer(request: Request[Any], tuning: Tuning | JointTuning) -> Answer:
    if isinstance(tuning, JointTuning):
        return _joint_answer(request, tuning)
    kind = Quantity if tuning.measure == "mean" else Chance
    measure = tuning.measure + (f" of {tuning.of}" if tuning.of else "")
    tried = [(tuning.value, tuning.achieved), *filter(None, [tuning.runner_up])]
    rows = [(rounded(value, 12), kind(gives)) for value, gives in tried]
    setting = f"{tuning.parameter}={tuning.value:.12g}"
    if math.isclose(tuning.achieved, tuning.wanted, rel_tol=1e-8, abs_tol=1e-300):
        finding = f"With {setting}, the {measure} is {kind(tuning.wanted)}."
    else:
        scale, sign = (100, "%") if kind is Chance else (1, "")
        sides = listed(
            f"{tuning.parameter}={value:.12g} gives {amount(scale * gives, 7)}{sign}" for value, gives in sorted(tried)
        )
        finding = f"No value makes the {measure} exactly {kind(tuning.wanted)}: {sides}."
    searched = f"from {tuning.searched[0]:.3g} to {tuning.searched[1]:.6g}"
    if tuning.others:
        others = listed(f"{value:.12g}" for value in tuning.others)
        finding += f" It is not the only answer {searched}: see also {others}. --between picks a range."
    else:
        finding += f" No other answer was found {searched}."
    table = Table("tuned", [Column(tuning.parameter, key="value"), Column(tuning.measure, key="achieved")], rows)
    data = members(tuning, "parameter value measure of wanted others searched") | {"achieved": kind(tuning.achieved)}
    return search_answer(request, {tuning.parameter: tuning.value}, [finding, table], [], data)


def _joint_answer(request: Request[Any], tuning: JointTuning) -> Answer:
    gives = listed(f"the {_name(it)} is {_cell(it, it.achieved)}" for it in tuning.targets)
    finding = f"With {_setting(tuning.params)}, {gives}."
    if not tuning.is_met:
        finding = f"No whole value meets every target exactly, so this is the nearest that was found. {finding}"
    elif tuning.others:
        others = "; ".join(_setting(other, 6) for other in tuning.others[:_MOST_OTHERS])
        finding += f" It is not the only answer: see also {others}. --between picks the ranges."
    columns = [Column("target"), Column("wanted"), Column("achieved")]
    rows = [(_name(it), _cell(it, it.wanted), _cell(it, it.achieved)) for it in tuning.targets]
    values = [(name, rounded(value, 10)) for name, value in tuning.params.items()]
    blocks: list[Block] = [
        finding,
        Table("tuned", [Column("parameter"), Column("value")], values),
        Table("targets", columns, rows),
    ]
    data = {"best": tuning.params, "of": None, **members(tuning, "is_met others")}
    return search_answer(request, tuning.params, blocks, [], data)


def tuned_sweep_answer(requests: Sequence[Request[Any]], found: Sequence[Tuning | JointTuning | str]) -> Answer:
    """Text says why a setting has no answer."""
    answered = [each for each in found if not isinstance(each, str)]
    if not answered:
        raise InputError(
            f"With {settings(requests[0].origin.swept)}: {found[0]}", fix="No other setting has an answer."
        )
    first, swept = answered[0], requests[0].origin.swept
    columns = [*map(Column, swept), *map(Column, first.params)]
    columns += [Column(_name(it), key=f"achieved_{number}") for number, it in enumerate(_targets(first), 1)]
    rows: list[Row] = []
    notes: list[str] = []
    for request, each in zip(requests, found, strict=True):
        own = request.origin.swept
        if isinstance(each, str):
            rows.append((*own.values(), *[""] * (len(columns) - len(swept))))
            notes.append(f"With {settings(own)}: {each}")
            continue
        figures = [_cell(it, it.achieved) for it in _targets(each)]
        rows.append((*own.values(), *(rounded(value, 8) for value in each.params.values()), *figures))
        if not all(math.isclose(it.achieved, it.wanted, rel_tol=1e-6, abs_tol=1e-300) for it in _targets(each)):
            notes.append("Where no value meets a target exactly, the nearest is shown.")
        if each.others:
            notes.append(f"With {settings(own)} there are other answers too. Tune it by itself to see them.")
    aims = listed(f"the {_name(it)} is {_cell(it, it.wanted)}" for it in _targets(first))
    table = Table("tuned", columns, rows, f"The {listed(first.params)} at which {aims}", len(swept))
    wanted = [members(it, "of measure wanted") for it in _targets(first)]
    data = {"of": first.of if isinstance(first, Tuning) else None, "targets": wanted}
    return search_answer(requests[found.index(first)], first.params, [table], notes, data)


def _targets(tuning: Tuning | JointTuning) -> Sequence[Target]:
    if isinstance(tuning, JointTuning):
        return tuning.targets
    return [Target(tuning.of, tuning.measure, tuning.wanted, tuning.achieved)]


def _name(target: Target) -> str:
    return target.measure + (f" of {target.of}" if target.of else "")


def _cell(target: Target, value: float) -> Quantity:
    """Digits past a float's own would only show where the search stopped."""
    return (Quantity if target.measure == "mean" else Chance)(value if 0.999 < value <= 1 else rounded(value, 9))


def _setting(params: Mapping[str, float], digits: int = 10) -> str:
    return " ".join(f"{name}={value:.{digits}g}" for name, value in params.items())
