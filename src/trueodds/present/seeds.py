"""The seeds or waits that a search found."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import islice

from trueodds.analysis.study import Study
from trueodds.consoles.checks import steps_range
from trueodds.consoles.console import Console
from trueodds.consoles.windows import Find, Search
from trueodds.errors import TrueOddsError
from trueodds.limits import Limits
from trueodds.present import context
from trueodds.present.answer import Answer, Block, Cell, Chance, Column, Table
from trueodds.present.consoles import UNCHECKED, console_data, low_bits_note, on_console, steps, which_seeds
from trueodds.present.values import counted, members, shown
from trueodds.request import Seeds
from trueodds.request.simulating import generator_for

_QUICK_STATES = 2_000


def seeds_answer(study: Study, asked: Seeds, search: Search, fps: float | None) -> Answer:
    generator = generator_for(study.request)
    blocks: list[Block] = [_terms(asked, generator), *context.terms(study), _verdict(study, asked, search)]
    if search.finds:
        columns = _columns(generator, fps, search.finds[0])
        rows = [[cell(find) for cell in columns.values()] for find in search.finds]
        blocks.append(Table("seeds", list(columns), rows, _caption(asked, search)))
    data = context.naming(study.request) | console_data(generator)
    data |= members(asked, "want observed seed per_frame")
    data |= members(search, "matches tried engine") | {"complete": search.tried == search.total}
    low_bits = low_bits_note(generator) if asked.seed is None else []
    notes = [*_advice(asked, search), *context.notes(study.but(of=asked.want or study.of)), *low_bits, UNCHECKED]
    return Answer(context.title(study.request), blocks, notes, data)


def doubts(study: Study, asked: Seeds) -> list[str]:
    """Catches a typing slip before a long search. It is no error: a console can do what is ideally impossible."""
    study = study.but(of=asked.want or study.of, console=None, limits=Limits(states=_QUICK_STATES))
    try:
        if study.distribution.endless:
            return []
        if asked.want is not None:
            is_possible = any(value for value, _ in islice(study.distribution.items(), 2))
            return [] if is_possible else [f"With an ideal generator, {asked.want} never holds."]
        never = [shown(value) for value in asked.observed or () if not study.distribution.pmf(value)]
    except TrueOddsError:
        return []
    return [f"With an ideal generator, {study.label} is never {value}." for value in dict.fromkeys(never)]


def _terms(asked: Seeds, generator: Console) -> str:
    sentences = [f"{on_console(generator)}."]
    if asked.observed is not None and len([*asked.observed]) > 1:
        least, most = steps_range("--between-games", asked.between_games)
        gap = steps(least, most) if least == most else f"any of {least:,} to {most:,} steps"
        sentences.append(f"The games follow one another with {gap} between them.")
    if asked.want is not None or asked.seed is not None:
        sentences.append(f"A frame of waiting is {counted(asked.per_frame, 'step')}.")
    return " ".join(sentences)


def _verdict(study: Study, asked: Seeds, search: Search) -> str:
    generator = generator_for(study.request)
    if search.tried < search.total:
        tried = f"Stopped early. Of the {search.tried:,} tried, out of {search.total:,}"
    elif asked.seed is not None:
        tried = f"Of the waits of under {counted(search.total, 'frame')} from {generator.hex(asked.seed)}"
    else:
        tried = f"Of {which_seeds(generator, asked.among, search.total)}"
    many, ending = f"{search.matches:,}" if search.matches else "none", "s" if search.matches <= 1 else ""
    if asked.observed is not None:
        of = "" if study.of is None else f" of {study.label}"
        return f"{tried}, {many} fit{ending} the {counted(len([*asked.observed]), 'observed result')}{of}."
    share = f" ({Chance(Fraction(search.matches, search.tried))})" if search.matches else ""
    return f"{tried}, {many}{share} give{ending} {asked.want}."


def _columns(generator: Console, fps: float | None, first: Find) -> dict[Column, Callable[[Find], Cell]]:
    columns: dict[Column, Callable[[Find], Cell]] = {}
    if first.frames is not None:
        columns[Column("wait, frames", key="frames")] = lambda find: find.frames
        columns[Column("wait, steps", key="steps")] = lambda find: find.steps
        if fps is not None:
            columns[Column("wait, seconds", key="seconds")] = lambda find: round((find.frames or 0) / fps, 3)
    columns[Column("seed")] = lambda find: generator.hex(find.seed)
    if first.width is not None:
        columns[Column("window, frames", key="width")] = lambda find: find.width
    if first.after is not None:
        columns[Column("seed afterwards", key="after")] = lambda find: generator.hex(find.after or 0)
    return columns


def _caption(asked: Seeds, search: Search) -> str:
    if search.finds[0].width is not None:
        return f"The {'earliest' if asked.earliest else 'widest'} windows, each from its first frame"
    if search.matches == len(search.finds):
        return ""
    return f"The {'lowest' if asked.seed is None else 'earliest'} {len(search.finds):,}"


def _advice(asked: Seeds, search: Search) -> list[str]:
    if asked.observed is not None and search.matches > 1:
        return ["More observed results would narrow it down."]
    if asked.observed is not None and not search.matches:
        return ["Check the results, and the steps: --between-games takes a range, such as 0..20."]
    if asked.seed is not None and not search.matches:
        return ["--within tries longer waits."]
    if asked.seed is None and search.finds and search.finds[0].width is None and asked.want and not asked.earliest:
        return [
            "These seeds do not follow one another as the generator steps. For windows, give a --seed to wait from."
        ]
    return []
