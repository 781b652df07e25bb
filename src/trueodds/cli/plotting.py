"""The option that also draws an answer. A verb imports `present.charts` only once it is given."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trueodds.cli.terminal import tell
from trueodds.errors import InputError
from trueodds.present.query import Query

if TYPE_CHECKING:
    from trueodds.present.charts import Figure


def _checked(path: Path | None) -> Path | None:
    """Fails before the work is done rather than after."""
    if path and path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"--plot draws PNG or SVG, and {path} is neither.", fix="End the name in .png or .svg.")
    if path and not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    return path


Track = Annotated[
    str | None, typer.Option(metavar="VARIABLE", help="Draw this variable over time in a few games, such as credits.")
]
Plot = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", callback=_checked, help="Also draw it, as a .png or .svg.")
]


def draw(path: Path, queries: Sequence[Query], figures: Sequence[Figure], title: str = "") -> None:
    from trueodds.present.charts import save

    notes = [note for query in queries for note in (*query.terms, *query.narrowed().notes())]
    save(path, title or queries[0].subject.title, figures, list(dict.fromkeys(notes)))
    tell(f"Wrote {path}.")
