"""The options that say where and how an answer is written and drawn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trueodds.analysis.study import Study
from trueodds.cli import terminal
from trueodds.cli.verb import among, file, gathered, option, switch
from trueodds.errors import InputError, nearest_names
from trueodds.present import context, formats
from trueodds.present.answer import Answer
from trueodds.present.grid import Style
from trueodds.present.renderer import renderer
from trueodds.present.screen import for_screen
from trueodds.present.values import listed
from trueodds.quick_classes import dataclass

if TYPE_CHECKING:
    from trueodds.present.charts import Figure


@dataclass(frozen=True)
class Output:
    format: str | None
    path: Path | None
    fractions: bool
    only: str | None
    all_rows: bool
    verbose: bool
    plot: Path | None = None

    def __post_init__(self) -> None:
        """Fails before the work is done rather than after."""
        if self.chosen_format not in formats.FORMATS:
            raise InputError(
                f"There is no format {self.format!r}.", fix=nearest_names(str(self.format), formats.FORMATS)
            )

    @property
    def chosen_format(self) -> str:
        return self.format or (formats.format_of(self.path) if self.path else "text")

    def show(self, answer: Answer) -> None:
        format = self.chosen_format
        if self.path or format != "text":
            answer = answer.without_hints()
        if format not in ("text", "json", "csv") and not (self.only or self.verbose):
            answer = answer.without_extras()
        if self.only:
            answer = _with_only(answer, self.only)
        if self.path:
            formats.save(answer, self.path, format, Style(self.fractions))
            terminal.tell(f"Wrote {self.path}.")
        else:
            style = Style(self.fractions, terminal.width(), summarise=not self.all_rows)
            if format == "text":
                answer = for_screen(answer, style, verbose=self.verbose)
            terminal.write(formats.lines(answer, format, style), for_reading=format == "text")
        if format == "csv":
            _tell_what_csv_leaves_out(answer)

    def draw(self, studies: Sequence[Study], figures: Callable[[Any], Sequence[Figure]], title: str = "") -> None:
        """`figures` is given `present.charts`, which is slow to import and so waits for --plot."""
        if self.plot is not None:
            from trueodds.present import charts

            notes = dict.fromkeys(
                note for it in studies for note in (*context.terms(it), *context.notes(it.narrowed()))
            )
            charts.save(self.plot, title or context.title(studies[0].request), figures(charts), list(notes))
            terminal.tell(f"Wrote {self.plot}.")


def _picture_file(flag: str, path: Path) -> Path:
    if path.suffix.lower() not in (".png", ".svg"):
        raise InputError(f"{flag} draws PNG or SVG, and {path} is neither.", fix="End the name in .png or .svg.")
    renderer()
    return path


_OPTIONS = (
    option(
        "--format",
        "-f",
        metavar="FORMAT",
        shell_complete=among(formats.FORMATS),
        help=f"{listed(formats.FORMATS, 'or')}.",
    ),
    file("--output", "-o", "path", help="Write to a file, in the format that its name implies."),
    switch("--fractions", "Give exact numbers as fractions too."),
    option("--only", metavar="TABLE", help="Write just this one of the answer's tables."),
    switch("--all-rows", "Print all of a table of over 1,000 rows."),
    switch("--verbose", "Print every table and note, though they fill more than a screen."),
)
OUTPUT = gathered("output", Output, *_OPTIONS)
_PLOT = file("--plot", read=_picture_file, help="Also draw it, as a .png or .svg.")
OUTPUT_AND_PLOT = gathered("output", Output, *_OPTIONS, _PLOT)
TRACK = option("--track", metavar="VARIABLE", help="Draw this variable over time in a few games, such as credits.")


def _with_only(answer: Answer, name: str) -> Answer:
    tables = {table.name: table for table in answer.tables}
    if name not in tables:
        raise InputError(f"This answer has no table {name!r}.", fix=nearest_names(name, tables))
    return replace(answer, blocks=[replace(tables[name], rank="body")])


def _tell_what_csv_leaves_out(answer: Answer) -> None:
    for note in answer.notes:
        terminal.tell(f"Note: {note}")
    if others := [table.name for table in answer.tables[1:]]:
        terminal.tell(f"Note: CSV holds one table. For another, add --only {listed(others, 'or')}.")
