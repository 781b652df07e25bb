"""Lines that play a single game, whose outcome is their variables at the end."""

from __future__ import annotations

import ast
from collections.abc import Collection, Mapping

from trueodds.model import Model
from trueodds.scripts import syntax
from trueodds.scripts.running.instrumenting import Site
from trueodds.scripts.trials.bodies import Body, closing, leaving_by
from trueodds.scripts.trials.passes import Pass, ending_early
from trueodds.scripts.trials.stage import Stage
from trueodds.scripts.trials.trial import Trial


def game(stage: Stage, start: Site) -> Trial:
    """The rest of a script, or of a function that only prints, from the first statement that draws."""
    name = start.functions[0].node.name if start.functions else ""
    return _of_lines(
        stage, start.onwards, name or "one_run", f"one call of {name}()" if name else "one run of the script"
    )


def first_pass(stage: Stage, start: Site, made: Pass) -> Trial:
    lines = [*start.onwards[: start.onwards.index(made.loop)], *ending_early(made.loop.body, made.loop)]
    what = (
        f"the script from line {start.node.lineno} to the end of the first pass of the loop at line {made.loop.lineno}"
    )
    return _of_lines(stage, lines, "first_pass", what, made.figures)


def _of_lines(stage: Stage, lines: list[ast.stmt], name: str, what: str, totals: Collection[str] = ()) -> Trial:
    """The script has run up to the first line."""
    body, at = Body(stage, lines, lines[0]), lines[0]
    reading = body.read(lambda: leaving_by(["return"], body.lines))
    fields = {it: it for it in reading.outcomes(body.lines, body.reported) if reading.is_chancy(reading.variables[it])}
    opening = [f"{it} = None" for it in fields if not stage.has(it)]
    for place, slot in reading.places.slots.items():
        holders = body.holders(slot) if reading.is_chancy(place) and not place.name else []
        if texts := [text for holder in holders if (text := stage.text_of(holder))]:
            fields |= {holders[0].name: texts[0]} if str(holders[0].name).isidentifier() else {}
            # The passes do more with a list that they see being made.
            opening += [f"{texts[0]} = []"] * (slot.home == [] and len(holders) == 1)

    def model(wanted: Mapping[str, str]) -> Model:
        own = [*(syntax.written(it, at) for it in opening), *body.lines, syntax.written("return", at)]
        return Model(stage.define(name, "", leaving_by([closing(wanted)], own), at), calls="fresh")

    note = f"One trial is {what}, and its outcome is its variables at the end."
    return body.trial(model, fields, [it for it in totals if it in fields], note)
