"""Answers and figures as plain text and data, which the templates escape and lay out."""

from __future__ import annotations

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import field
from typing import Any

from trueodds.analysis.study import Study
from trueodds.present.answer import Answer, Block, Table, Verbatim
from trueodds.present.charts import Figure
from trueodds.present.components.tables import table_data
from trueodds.present.grid import Kinds
from trueodds.present.report.wording import capitalised, table_in_words
from trueodds.present.values import printable
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Part:
    """A paragraph, a note, lines that keep their layout, a table or a chart."""

    kind: str
    text: str = ""
    #: What table.js or chart.js takes.
    data: dict[str, Any] = field(default_factory=dict)

    @property
    def exports(self) -> str:
        """Packed, since a long table's four texts would make up most of a page's file."""
        exports = json.dumps({name: self.data[name] for name in ("name", "texts")})
        return b64encode(zlib.compress(exports.encode(), 3)).decode()


@dataclass(frozen=True)
class Publisher:
    """Makes the parts of one study. Whatever a reader copies or saves of them goes with this title and these words."""

    study: Study
    title: str
    terms: Sequence[str]
    notes: Sequence[str]
    kinds: Kinds = field(default_factory=Kinds)

    def blocks(self, blocks: Iterable[Block]) -> list[Part]:
        return [self._table(block) if isinstance(block, Table) else prose_part(block) for block in blocks]

    def figures(self, figures: Iterable[Figure]) -> list[Part]:
        around = {"title": self.title, "notes": [*self.terms, *self.notes]}
        return [
            Part(
                "chart",
                data=around
                | {
                    "caption": capitalised(printable(figure.caption)),
                    "remark": printable(figure.remark),
                    "spec": figure.chart.spec(),
                },
            )
            for figure in figures
        ]

    def _table(self, table: Table) -> Part:
        data = table_data(table_in_words(table, self.study), Answer(self.title, self.terms, self.notes), self.kinds)
        return Part("table", data=data)


def prose_part(block: Block) -> Part:
    if isinstance(block, Verbatim):
        return Part("verbatim", "\n".join(block.lines))
    return Part("paragraph", printable(str(block)))


def note_parts(notes: Iterable[str]) -> list[Part]:
    return [Part("note", printable(note)) for note in notes]
