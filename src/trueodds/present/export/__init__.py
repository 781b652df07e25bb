"""A model's explored chain as a file for a probabilistic model checker."""

from __future__ import annotations

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from trueodds.analysis.best_play import objective
from trueodds.analysis.markov import markov_model
from trueodds.analysis.study import Study
from trueodds.errors import InputError, nearest_names
from trueodds.files import replacing
from trueodds.present import context
from trueodds.present.export.listing import drn_lines, prism_lines
from trueodds.present.export.properties import listing_of

WRITERS = {"prism": prism_lines, "drn": drn_lines}


class Export:
    def __init__(self, study: Study) -> None:
        study = objective(study)
        self._listing = listing = listing_of(markov_model(study))
        exported = f"Exported by trueodds. The outcome is: {study.label}."
        self._about = [context.title(study.request), exported, *context.terms(study), *context.notes(study)]
        #: "dtmc", "mdp" or "ma"; and where a model checker's result is not the answer that trueodds gives.
        self.kind, self.states, self.warnings = listing.kind, listing.model.size, listing.warnings
        self.properties = {name: text for name, (text, _) in listing.properties.items()}

    def lines(self, format: str = "prism") -> Iterator[str]:
        write = WRITERS[format_for(None, format)]
        yield from self._listing.header(self._about)
        yield from write(self._listing)

    def save(self, path: str | PathLike[str], format: str | None = None) -> None:
        with replacing(Path(path)) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
            stream.writelines(f"{line}\n" for line in self.lines(format_for(Path(path), format)))


def format_for(path: Path | None, format: str | None) -> str:
    format = format or ("drn" if path and path.suffix.lower() == ".drn" else "prism")
    if format not in WRITERS:
        raise InputError(f"A model cannot be exported as {format!r}.", fix=nearest_names(format, WRITERS))
    return format
