"""How a model was understood: its state, its size, and the engine that explores it."""

from __future__ import annotations

from pathlib import Path

from trueodds.analysis.study import Study
from trueodds.errors import Span
from trueodds.present import context
from trueodds.present.answer import Answer, Aside, Block, Column, Table
from trueodds.present.privacy import without_text
from trueodds.present.values import counted, listed, members
from trueodds.request import Explain

_ROLES = Aside("State is what still matters for the rest of a game. A counter is only added to, so it makes no states.")

_REDUCTIONS = {
    "parts": "Parts that share no draw are solved once each.",
    "pools": "Dice or cards whose order is never read are counted face by face.",
    "in order": "Draws are made as they are read, so no list of them is kept.",
    "loops": "An inner loop that ends by chance is solved by itself.",
    "side by side": "Totals without a bound are run side by side.",
    "symmetry": "Items that the code cannot tell apart are counted, not listed.",
    "histories": "Of a list or string that keeps growing, only what is read from it is kept.",
    "wraps": "A counter that wraps is counted as a plain one, and its laps are added up if they can matter.",
    "volumes": "Draws of random() are added or compared, so their chances are worked out as exact volumes.",
}


def explain_answer(study: Study) -> Answer:
    study = study.narrowed()
    request = study.request
    found = study.ask(Explain())
    size = f"{counted(found.states, 'state')} and {counted(found.transitions, 'transition')}"
    sentences = [f"The model has {size}." if found.complete else f"Exploring stopped at {size}, and there are more."]
    if study.of:
        sentences.append(f"That is for {study.of} alone.")
    if found.endless:
        sentences.append("It is an endless game.")
    if found.decisions:
        sentences.append(f"The player decides {listed(found.decisions)}.")
    sentences += [sentence for name, sentence in _REDUCTIONS.items() if name in found.reductions]
    sentences.append(f"The {found.engine} engine explores it: {found.engine_reason.rstrip('.')}.")

    variables = [
        *((name, "state", values) for name, values in found.state.items()),
        *((name, "counter", "") for name in found.counters),
        *((name, "constant", "") for name in found.constants),
    ]
    blocks: list[Block] = [" ".join(sentences)]
    if variables:
        blocks.append(
            Table("variables", [Column("variable"), Column("role"), Column("values seen", key="values")], variables)
        )
    if found.draws:
        draws = dict.fromkeys((_place(span), span.text) for span, _ in found.draws)
        blocks.append(Table("draws", [Column("where"), Column("source")], list(draws), "Draws"))
    if request.origin.skipped:
        skipped = [(_place(span), without_text(span.text)) for span in request.origin.skipped]
        blocks.append(Table("skipped", [Column("where"), Column("source")], skipped, "Not run while loading the file"))
    facts = members(found, "states transitions complete endless engine engine_reason decisions")
    notes = [*([_ROLES] if variables else []), *context.other_fields(study), *context.loading_notes(request)]
    return Answer(context.title(request), blocks, notes, context.naming(request) | {"of": study.of} | facts)


def _place(span: Span) -> str:
    return f"{Path(span.file).name}:{span.line}"
