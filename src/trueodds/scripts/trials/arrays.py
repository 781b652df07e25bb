"""A script that draws all its trials at once, as NumPy arrays. One trial does the same steps with a single row."""

from __future__ import annotations

import ast
import copy
import operator
from collections.abc import Iterator
from typing import Any

from trueodds.errors import ModelError
from trueodds.model import Model
from trueodds.scripts import syntax
from trueodds.scripts.running.plan import Activity
from trueodds.scripts.running.rows import TRIALS, Rows, arrays_in
from trueodds.scripts.running.script import Script
from trueodds.scripts.running.tape import Figure, Step, Tape
from trueodds.scripts.trials.bodies import closing
from trueodds.scripts.trials.stage import Stage
from trueodds.scripts.trials.trial import Found, Trial

_MOST_FIGURES = 12


def of_arrays(script: Script) -> Iterator[Found]:
    """A trial for each group of arrays that meet, if the script averages something of theirs."""
    most = script.plan.most_settings
    for run in script.surveys(tape=Tape):
        groups = [steps for steps in _groups(run.steps.tape.steps) if any(map(_is_averaged, steps))]
        for steps in groups[:most]:
            draws = (run.steps.tape.draws.get(id(it.gives.samples)) for it in steps if type(it.gives) is Rows)
            site, view = next(filter(None, draws))
            trial = _one_row(Stage(run), steps, site.node)
            trial.notes += [f"These are the first {most} settings of the script."] * bool(groups[most:])
            yield Found(Activity(site, view=view, draws_itself=True), trial)


def refusal(script: Script) -> ModelError | None:
    """For a script whose arrays gave no trial, and that is too long to be taken as one game."""
    tape = script.surveys(tape=Tape)[0].steps.tape
    if not tape.draws or tape.lost_at is None:
        return None
    cause = "The script draws its trials as arrays, and from this line on their rows cannot be followed one by one."
    fix = "Write one trial as a function that returns its outcome, with single draws or a small `size`."
    return ModelError(cause, span=tape.lost_at, fix=fix)


def _is_averaged(step: Step) -> bool:
    return isinstance(step.gives, Figure) and step.gives.is_averaged


def _groups(steps: list[Step]) -> list[list[Step]]:
    leaders: dict[int, int] = {}

    def leader(array: Rows) -> int:
        key = id(array.samples)
        while leaders.setdefault(key, key) != key:
            key = leaders[key]
        return key

    arrays = [arrays_in(it.args, it.keywords, [it.gives]) for it in steps]
    for first, *others in arrays:
        leaders |= {leader(it): leader(first) for it in others}
    groups: dict[int, list[Step]] = {}
    for step, (first, *_) in zip(steps, arrays, strict=True):
        groups.setdefault(leader(first), []).append(step)
    return list(groups.values())


def _one_row(stage: Stage, steps: list[Step], at: Any) -> Trial:
    names: dict[int, str] = {}
    #: The arrays that are figures already, with no change since.
    shown: set[str] = set()

    def text(value: Any) -> str:
        if type(value) is Rows:
            return names.setdefault(id(value.samples), f"_{len(names)}")
        if type(value) in (tuple, list) and (arrays_in(value) or any(it is TRIALS for it in value)):
            return "({},)".format(", ".join(map(text, value)))
        return "1" if value is TRIALS else stage.constant(value)

    lines, fields = list[str](), dict[str, str]()
    note = f"One trial is one row of the arrays that are drawn from line {at.lineno} on."
    for callee, args, keywords, gives in steps:
        first, *given = [*map(text, args), *(f"{name}={text(it)}" for name, it in keywords.items())]
        if not isinstance(gives, Figure):
            call = _written(stage, callee, first, given)
            if any(it is gives for it in arrays_in(args, keywords)):
                lines.append(call)
                shown.clear()
            else:
                lines.append(f"{text(gives)} = {call}")
        elif gives.is_averaged and first not in shown and len(fields) < _MOST_FIGURES:
            shown.add(first)
            name, entry = _named(gives, [it.gives for it in steps if isinstance(it.gives, Figure)])
            name = syntax.unused(name, fields)
            fields[name], note = f"_{name}_", note + f" {name} is {entry}." * (entry != name)
            lines.append(f"_{name}_ = {_entry(args[0], first)}")
    start = syntax.written("pass", at)
    model = Model(stage.define("one_row", "", [syntax.written(it, at) for it in (*lines, closing(fields))], start))
    return Trial(stage, model, model, str(at.lineno), [note])


def _entry(rows: Rows, name: str) -> str:
    if rows.mask is not None:
        return f"len({name}) > 0" if rows.mask.ndim == 1 else f"len({name})"
    return f"{name}.item()" if rows.ndim == 1 else f"tuple({name}.ravel().tolist())"


def _written(stage: Stage, callee: Any, first: str, given: list[str]) -> str:
    if type(callee) is str:
        return f"{first}.{callee}({', '.join(given)})"
    if callee in (operator.getitem, operator.setitem):
        return " = ".join([f"{first}[{given[0]}]", *given[1:]])
    return f"{stage.constant(callee)}({', '.join([first, *given])})"


def _named(figure: Figure, figures: list[Figure]) -> tuple[str, str]:
    """A figure goes by the variable that gets it, or else by what it sums up. One of a series has its values too."""
    call, series = figure.site.node, [it.view for it in figures if it.site is figure.site]
    values = {key: ast.Constant(it) for key, it in figure.view.items() if any(view.get(key) != it for view in series)}
    entry = syntax.filled(copy.deepcopy(next(iter(call.args), getattr(call.func, "value", call))), values)
    for node in ast.walk(figure.site.source.tree) if type(entry) is not ast.Name and not series[1:] else ():
        match node:
            case ast.Assign([ast.Name(name)], value) if value is call and not figure.is_sum:
                return name, syntax.quoted(entry)
            case ast.Assign([ast.Name(name)], ast.BinOp(value, ast.Div(), ast.Name() | ast.Call(ast.Name("len")))):
                if value is call and figure.is_sum and not figure.uses.is_ratio:
                    return name, syntax.quoted(entry)
    return syntax.name_for(entry), syntax.quoted(entry)
