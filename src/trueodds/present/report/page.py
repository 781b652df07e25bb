"""Puts a page together, and writes it as one file that needs no other."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from trueodds.analysis.arithmetic import meant
from trueodds.analysis.study import Study
from trueodds.errors import InputError
from trueodds.files import replacing
from trueodds.model import Model
from trueodds.present import context
from trueodds.present.best import best_answer
from trueodds.present.charts.figure import Figure
from trueodds.present.charts.picture import theme
from trueodds.present.charts.strategy import strategy_figures
from trueodds.present.charts.sweep import odds_figures
from trueodds.present.games import description
from trueodds.present.grid import Kinds
from trueodds.present.renderer import renderer
from trueodds.present.report.parts import Part, answer_parts, figure_parts
from trueodds.present.report.settings import AIM, Setting, aim_of
from trueodds.present.report.source import source_files
from trueodds.present.sweep import sweep_answer
from trueodds.present.values import printable, settings, shown
from trueodds.request.models import parameters
from trueodds.results.strategy import size_of


class Page:
    """All that the templates lay out."""

    def __init__(
        self, studies: Sequence[Study], found: Sequence[Setting], *, with_source: bool, remarks: Sequence[str] = ()
    ) -> None:
        request, title = studies[0].request, context.title(studies[0].request)
        bare = title.replace(context.model_name(request), _bare(request.origin.name), 1)
        self.title = printable(title if request.about.title else bare)
        swept = [{name: printable(shown(value)) for name, value in study.swept.items()} for study in studies]
        #: Each swept parameter's options. Settings go by their places among those, joined with commas.
        self.selectors = {name: list(dict.fromkeys(setting[name] for setting in swept)) for name in swept[0]}
        keys = [",".join(str(self.selectors[name].index(option)) for name, option in it.items()) for it in swept]
        self.settings = dict(zip(keys, found, strict=True))
        defaults = {name: meant(value) for name, value in parameters(Model(request.model.function)).items()}
        at_default = [sum(defaults.get(name) == meant(value) for name, value in it.swept.items()) for it in studies]
        opening = studies[place := at_default.index(max(at_default))]
        self.opening, self.opening_name = keys[place], printable(settings(opening.swept))
        # The table of parameters gives their defaults, and the title what was changed.
        described = description(replace(request.named(notes=()), model=Model(request.model.function)))
        about = answer_parts(described, Kinds())
        self.rules = [part for part in about if part.kind != "table"]
        self.provenance = [*(part for part in about if part.kind == "table"), *_notes(described.notes)]
        self.sweep, self.strategy = _sweep(studies, found), [*_strategy(studies, found), *_notes(remarks)]
        self.is_directed = not self.strategy or aim_of(studies[0]).is_directed
        self.sources = source_files(opening.request.model.function) if with_source else []


def write_page(path: Path, content: Page, *, index: str = "", vega: str = "") -> None:
    """`index` is the address of a list of pages to link to, and `vega` the `chart_script`, if that is at hand."""
    assets = files(__package__) / "templates"
    code = {name: (assets / f"{name}.js").read_text(encoding="utf-8") for name in ("luck", "page")}
    code["vega"] = vega or chart_script()
    _write(path, "page.html", page=content, index=index, code=code, themes={"light": theme(), "dark": theme(dark=True)})


def write_index(path: Path, pages: Mapping[str, Page]) -> None:
    """`pages` go by their addresses."""
    _write(path, "index.html", pages=pages)


def is_page(path: Path) -> bool:
    """Whether the file was written here, and so can be written again."""
    try:
        return b"<footer>Worked out by trueodds " in path.read_bytes()
    except OSError:
        return False


@cache
def chart_script() -> str:
    """The library that draws the charts, as one script."""
    return str(renderer().javascript_bundle("window.vegaEmbed = vegaEmbed;"))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(str(__package__)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


def _write(path: Path, template: str, **context: Any) -> None:
    text = _templates().get_template(template).render(version=version("trueodds"), **context)
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def _bare(spec: str) -> str:
    """A file's name without its folder."""
    return spec.replace("\\", "/").rpartition("/")[2]


def _sweep(studies: Sequence[Study], found: Sequence[Setting]) -> list[Part]:
    results = [setting.measures for setting in found]
    if len(studies) == 1 or not all(result.figures for result in results):
        return []
    studies = [study.narrowed() for study in studies]
    answer, kinds = sweep_answer(studies, results), Kinds()
    table = answer_parts(answer, kinds, context.terms(studies[0])) + _notes(kinds.notes(replace(answer, notes=())))
    return [*_drawn(lambda: odds_figures(studies, results)), *table]


def _strategy(studies: Sequence[Study], found: Sequence[Setting]) -> list[Part]:
    solved = [setting.best for setting in found if setting.best]
    if not any(size_of(it.strategy) for it in solved):
        return []
    if len(goals := dict.fromkeys(study.request.goal for study in studies)) > 1:
        ways = [[it for it in zip(studies, found, strict=True) if it[0].request.goal == goal] for goal in goals]
        return [
            part for way in ways for part in _strategy([_apart_from_aim(it) for it, _ in way], [it for _, it in way])
        ]
    aims = [aim_of(study) for study in studies]
    answer = best_answer(aims, solved).without_hints()
    opening, *tables = answer_parts(answer, Kinds())
    said = {note for setting in found for note in setting.notes} | {note for aim in aims for note in context.notes(aim)}
    maps = _drawn(lambda: strategy_figures(aims, [it.strategy for it in solved])) if answer.tables else []
    return [opening, *maps, *tables, *_notes([note for note in answer.notes if note not in said])]


def _apart_from_aim(study: Study) -> Study:
    return replace(
        study, request=study.request.named(swept={name: it for name, it in study.swept.items() if name != AIM})
    )


def _drawn(figures: Callable[[], Sequence[Figure]]) -> list[Part]:
    """A table stands beside these charts, and serves alone where they would be too crowded."""
    try:
        return figure_parts(figures())
    except InputError as error:
        return _notes([f"There is no chart here: {error.cause}"])


def _notes(notes: Sequence[str]) -> list[Part]:
    return [Part("note", printable(note)) for note in notes]
