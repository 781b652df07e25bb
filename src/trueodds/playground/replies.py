"""An answer as the plain data that the page shows. It is made of the report page's own parts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field
from typing import Any

from trueodds.analysis.study import Study
from trueodds.errors import InputError
from trueodds.playground.wording import in_page_words
from trueodds.present import context
from trueodds.present.answer import Answer
from trueodds.present.charts.figure import Figure
from trueodds.present.report import wording
from trueodds.present.report.advice import Advice
from trueodds.present.report.cards import Card
from trueodds.present.report.grounds import grounds_of
from trueodds.present.report.parts import Part, Publisher, note_parts
from trueodds.present.report.settings import own_blocks, page_title, warnings_of
from trueodds.present.values import printable
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Reply:
    #: What the figures are about, with the strategies that are followed.
    studies: Sequence[Study]
    parts: Sequence[Part]
    notes: Sequence[str] = ()
    cards: Sequence[Card] = ()
    advice: Sequence[Advice] = ()
    #: One sentence that answers the question, and whether it is "good" or "bad" news.
    verdict: str = ""
    tone: str = ""
    #: Whether `parts` say for themselves what is played for.
    has_own_terms: bool = field(default=False, kw_only=True)

    def data(self) -> dict[str, Any]:
        first, grounds = self.studies[0], [grounds_of(it) for it in self.studies]
        setups = {it.setup for it in grounds}
        return {
            "setup": setups.pop() if len(setups) == 1 else "",
            "verdict": printable(self.verdict),
            "tone": self.tone,
            "cards": [card._asdict() for card in self.cards],
            "advice": [{"heading": it.heading, "lines": [line._asdict() for line in it.lines]} for it in self.advice],
            "terms": [] if self.has_own_terms else wording.terms(first),
            "warnings": _once(text for it in grounds for text in (*it.caveats, it.guessed) if text),
            "parts": [_part(part) for part in self.parts],
            "notes": _once([*(f"{what} is a guess. {why}" for it in grounds for what, why in it.guesses), *self.notes]),
        }


def published(
    studies: Sequence[Study], answer: Answer, figures: Callable[[], Sequence[Figure]] = tuple, **members: Any
) -> Reply:
    """The figures stand above the answer's blocks. Where they would be too crowded, the tables serve alone."""
    first, grounds = studies[0], [grounds_of(it) for it in studies]
    shared = [said for said in grounds[0].said if all(said in it.said for it in grounds)]
    warnings = _once(note for pair in zip(studies, grounds, strict=True) for note in warnings_of(*pair))
    publisher = Publisher(first, page_title(first), [*shared, *wording.terms(first)], warnings)
    try:
        charts = publisher.figures(figures())
    except InputError as error:
        charts = note_parts([f"There is no chart here: {error.cause}"])
    blocks = publisher.blocks(it for it in own_blocks(answer, first) if it != members.get("verdict"))
    # The controls show the parameters, and the guesses have a place of their own.
    elsewhere = set(context.notes(*studies)) - {note for it in studies for note in context.loading_notes(it.request)}
    notes = [note for note in publisher.kinds.notes(answer.without_hints()) if note not in elsewhere]
    return Reply(studies, [*charts, *blocks], notes, **members)


def _part(part: Part) -> dict[str, Any]:
    text = in_page_words(part.text) if part.kind in ("paragraph", "note") else part.text
    return {"kind": part.kind, "text": text, "data": part.data}


def _once(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(in_page_words, texts)))
