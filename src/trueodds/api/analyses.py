"""What the verbs work out from the odds. `how` takes `of`, `given`, `repeat`, `strategy`, `exact`, `engine`,
`max_states` and `limits`, as `odds` and `simulate` do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from trueodds.analysis import drop_table as drops
from trueodds.analysis import grid as grids
from trueodds.analysis import luck as lucks
from trueodds.analysis import summary
from trueodds.analysis.lookup_table import LookupTable, lookup_tables
from trueodds.analysis.par_sheet import Returns, is_played_for_a_stake
from trueodds.analysis.study import Study
from trueodds.api.asking import settings_of
from trueodds.crosscheck.sweeps import checked_once, each_checked
from trueodds.errors import InputError
from trueodds.hosts.computer import Computer
from trueodds.present.export import Export
from trueodds.request import Explain, Odds
from trueodds.request.models import ModelLike, Params
from trueodds.request.questions import request_for
from trueodds.results.explanation import Explanation

_HOW = {"of", "given", "repeat", "strategy", "exact", "engine", "max_states", "limits", "goal"}


def luck(model: ModelLike, result: Any, params: Params = None, *, unfinished: bool = False, **how: Any) -> lucks.Luck:
    """How lucky a result is, or a list of several runs. If `unfinished`, the last is a streak still running."""
    if not (results := result if isinstance(result, list) else [result]):
        raise InputError("luck needs your result.", fix="Give one, or a list of several.")
    runs = [*map(lucks.Run, results[:-1]), lucks.Run(results[-1], unfinished)]
    return lucks.luck(_study(model, params, how).narrowed(), runs)


def table(
    model: ModelLike, params: Params = None, *, start: Any = None, up_to: Any = None, step: Any = None, **how: Any
) -> LookupTable:
    """Each value's chance, with those of no more and of more. A table with no end covers 99.9% of games.

    With a `step`, the rows are at its multiples, and each has the chance of the values since the row before.
    """
    return lookup_tables([_study(model, params, how).narrowed()], start, up_to, step)[0]


@checked_once()
def grid(
    model: ModelLike,
    params: Params = None,
    *,
    across: Mapping[str, Iterable[Any]],
    down: Mapping[str, Iterable[Any]] | None = None,
    show: str | None = None,
    start: Any = None,
    up_to: Any = None,
    step: Any = None,
    **how: Any,
) -> grids.Grid:
    """The main figure, or the one to `show`, for each setting `down` and each `across`.

    Without `down`, the rows are those of `table`, and the cells are its cumulative chances.
    """
    columns, rows = settings_of(across), settings_of(down or {})
    if not (columns and rows) or (down and across.keys() & down.keys()):
        raise InputError("A grid needs values across, and others down.", fix='For example: across={"copies": [1, 2]}')
    if down and (start, up_to, step) != (None, None, None):
        raise InputError("start, up_to and step are for the rows of a look-up table.", fix="Leave out `down`.")
    first = _study(model, {**(params or {}), **rows[0], **columns[0]}, how)
    studies = [[first.with_params({**row, **column}) for column in columns] for row in rows]
    if not down:
        return grids.of_tables(studies[0], show, start, up_to, step)
    return grids.Grid([*rows], [*columns], [[grids.figure_of(it.but(), show) for it in row] for row in studies])


@each_checked()
def compare(*sides: ModelLike | tuple[ModelLike, Params], **how: Any) -> summary.Comparison:
    """The headline figures of each side, which is a model or a pair of a model and its parameters."""
    if len(sides) < 2:
        raise InputError("compare needs two sides.", fix='For example: compare("drop", ("drop", {"rate": 1 / 8}))')
    pairs = [side if isinstance(side, tuple) else (side, None) for side in sides]
    return summary.compare([_study(model, params, how) for model, params in pairs])


def par_sheet(model: ModelLike, params: Params = None, **how: Any) -> Returns:
    """What a game that is played for a stake returns, and where that comes from."""
    if not is_played_for_a_stake(study := _study(model, params, how)):
        raise InputError(
            "A par sheet is of one whole play, with the fields stake and won.",
            fix="Return both, or name the win with @about(par_sheet=ParSheet(...)). Leave out `of` and `repeat`.",
        )
    return Returns(study)


def drop_table(model: ModelLike, params: Params = None, **how: Any) -> list[drops.Drop]:
    """For a model that gives a dict of what dropped: each item's chance, quantity and mean, the likeliest first."""
    if (study := _study(model, params, how)).of is not None or not study.fields:
        raise InputError(
            "A drop table is of a whole outcome that names its items.",
            fix='Return a dict or a Counter such as {"coins": 20}, and leave out `of`.',
        )
    return drops.drop_table(study)


def explain(model: ModelLike, params: Params = None, **how: Any) -> Explanation:
    """Which variables are state, how many states there are, and which engine explores them."""
    return _study(model, params, how).ask(Explain())


def export(model: ModelLike, params: Params = None, **how: Any) -> Export:
    """The model for PRISM and Storm. Decisions stay open, unless there is a strategy."""
    return Export(_study(model, params, how))


def _study(model: ModelLike, params: Params, how: dict[str, Any]) -> Study:
    for name in how.keys() - _HOW:
        raise TypeError(f"unexpected keyword argument {name!r}")
    return Study.of_request(request_for(Odds(), model, params, **how), Computer())
