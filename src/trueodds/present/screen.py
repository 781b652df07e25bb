"""Cuts an answer down to a screen. Whatever changes the meaning of a number stays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from trueodds.present.answer import Answer, Aside, Assumed
from trueodds.present.formats import text
from trueodds.present.grid import Style
from trueodds.present.values import counted, listed

_LINES = 24
#: The note on the kinds of number comes on top of these.
_MOST_NOTES = 2


def for_screen(answer: Answer, style: Style, *, verbose: bool) -> Answer:
    blocks = list(answer.blocks)
    for table in (table for table in answer.tables if table.rank == "headline"):
        blocks.remove(table)
        blocks.insert(answer.blocks.index(answer.tables[0]), table)
    if verbose:
        return replace(answer, blocks=blocks)
    blocks = [block for block in blocks if getattr(block, "rank", "") != "extra"]
    notes, details = _few(answer.notes), [table for table in answer.tables if table.rank == "detail"]
    while True:
        counts = {"table": len(answer.blocks) - len(blocks), "note": sum(note not in notes for note in answer.notes)}
        more = [counted(count, noun) for noun, count in counts.items() if count]
        brief = replace(answer, blocks=blocks, notes=notes, footer=f"--verbose adds {listed(more)}." if more else "")
        asides = [note for note in notes if isinstance(note, Aside)]
        # The rows of a look-up table are worked out as they are read, and no screen is meant to hold them.
        is_listed = all(isinstance(table.rows, Sequence) for table in answer.tables)
        if not (is_listed and (details or asides)) or len(list(islice(text.lines(brief, style), _LINES + 1))) <= _LINES:
            return brief
        if details:
            blocks.remove(details.pop())
        else:
            notes.remove(asides[-1])


def _few(notes: Sequence[str]) -> list[str]:
    """Assumptions share one note, and asides get what room is left."""
    assumed = [note for note in notes if isinstance(note, Assumed)]
    if len(assumed) > 1:
        together = f"Assumed, not known: {listed(dict.fromkeys(note.setting for note in assumed))}."
        notes = [together if note is assumed[0] else note for note in notes if note not in assumed[1:]]
    asides = [note for note in notes if isinstance(note, Aside)]
    room = max(_MOST_NOTES - (len(notes) - len(asides)), 0)
    return [note for note in notes if note not in asides[room:]]
