"""Lines that play a single game, whose outcome is their variables at the end."""

from __future__ import annotations

import ast
import copy
from collections.abc import Mapping

from trueodds.model import Model
from trueodds.program.heap import SCALARS
from trueodds.scripts import syntax
from trueodds.scripts.running.instrumenting import Site
from trueodds.scripts.trials.bodies import Body, closing, leaving_by
from trueodds.scripts.trials.passes import Pass, ending_early
from trueodds.scripts.trials.resets import PassCode
from trueodds.scripts.trials.stage import Stage
from trueodds.scripts.trials.trial import Trial


def game(stage: Stage, start: Site) -> Trial:
    """The rest of a script, or of a function that only prints, from the first statement that draws."""
    name = start.functions[0].node.name if start.functions else ""
    return _of_lines(
        stage, start.onwards, name or "one_run", f"one call of {name}()" if name else "one run of the script", {}
    )


def first_pass(stage: Stage, start: Site, made: Pass) -> Trial:
    loop, code, totals = made.loop, PassCode(made.body, made.reading), dict[str, str]()
    code.lines = copy.deepcopy(loop.body)
    for name in made.figures:
        totals[name] = f"_{name}_" if code.keep_single(made.tallies[name], f"_{name}_") else name
    index = {name: made.stage.value(name) for name in made.index}
    code.first += [f"{name} = {stage.constant(it)}" for name, it in index.items() if type(it) in SCALARS]
    opening = [*start.onwards[: start.onwards.index(loop)], *(syntax.written(it, loop) for it in code.first)]
    what = f"the script from line {start.node.lineno} to the end of the first pass of the loop at line {loop.lineno}"
    return _of_lines(stage, [*opening, *ending_early(code.lines, loop)], "first_pass", what, totals)


def _of_lines(stage: Stage, lines: list[ast.stmt], name: str, what: str, totals: Mapping[str, str]) -> Trial:
    """The script has run up to the first line. `totals` has the variables of the fields that are to come first."""
    body, at = Body(stage, lines, lines[0]), lines[0]
    reading = body.read(lambda: leaving_by(["return"], body.lines))
    fields = {it: it for it in reading.outcomes(body.lines, body.reported) if reading.is_chancy(reading.variables[it])}
    opening = [f"{it} = None" for it in fields if not stage.has(it)]
    kept = {name: it for name, it in totals.items() if it in reading.variables or stage.has(it)}
    for place, slot in reading.places.slots.items():
        holders = body.holders(slot) if reading.is_chancy(place) and not place.name else []
        if texts := [text for holder in holders if (text := stage.text_of(holder))]:
            fields |= {holders[0].name: texts[0]} if str(holders[0].name).isidentifier() else {}
            # The passes do more with a list that they see being made.
            opening += [f"{texts[0]} = []"] * (type(slot.home) is list and not slot.home and len(holders) == 1)

    def model(wanted: Mapping[str, str]) -> Model:
        own = [*(syntax.written(it, at) for it in opening), *body.lines, syntax.written("return", at)]
        return Model(stage.define(name, "", leaving_by([closing(wanted)], own), at), calls="fresh")

    note = f"One trial is {what}, and its outcome is its variables at the end."
    return body.trial(model, fields | kept, list(kept), note)
