from __future__ import annotations

from pathlib import Path

from trueodds.cli import terminal
from trueodds.cli.asking import QUESTION, Asking, asks
from trueodds.cli.verb import among, file, option, verb
from trueodds.present.export import WRITERS, Export, format_for


@verb("export chomp-race -o race.prism", 'export lucky-7 --of "result >= 100" --format drn')
@asks(*QUESTION)
@option("--format", "-f", metavar="FORMAT", shell_complete=among(WRITERS), help="prism or drn.")
@file("--output", "-o", "path", help="Write to a file; one named .drn gets drn.")
def export(asking: Asking, format: str | None, path: Path | None) -> None:
    """Write the model for the model checkers PRISM and Storm.

    The file's opening comments give the properties to ask.
    """
    format, exported = format_for(path, format), Export(asking.single().studies()[0])
    if path:
        exported.save(path, format)
        terminal.tell(f"Wrote {path}.")
    else:
        terminal.write(exported.lines(format), for_reading=False)
    for warning in exported.warnings:
        terminal.tell(f"Note: {warning}")
