from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, Any

from trueodds.analysis.study import Study, samples_of
from trueodds.cli.asking import EXACT, NO_RANGE, PER, QUESTION, SEED, Asking, asks
from trueodds.cli.output import TRACK
from trueodds.cli.terminal import tell
from trueodds.cli.verb import count, file, gathered, option, switch, verb
from trueodds.crosscheck.sweeps import checked_once
from trueodds.errors import InputError, ModelError, TooLargeError, TrueOddsError
from trueodds.games import BUILT_INS, PAGES
from trueodds.present.renderer import renderer
from trueodds.present.sweep import for_each
from trueodds.quick_classes import dataclass
from trueodds.request import Simulate
from trueodds.typed.values import parse_number

if TYPE_CHECKING:
    from trueodds.present.report.page import Page

_MOST_SETTINGS = 100
_STATES_AT_FIRST = 100_000
_INDEX = "index.html"


@dataclass(frozen=True)
class PageOptions:
    up_to: Any = None
    runs: int | None = None
    seed: int | None = None
    track: str | None = None
    no_best: bool = False
    no_source: bool = False
    no_range: bool = False


@verb(
    "report dampe method=reset,intended -o dampe.html",
    "report fruit-session --always guess=collect --runs 2000 --track credits -o sitting.html",
    "report all -o site",
)
@asks(*QUESTION, PER, EXACT)
@file("--output", "-o", "path", required=True, help="The page, or for `all` a folder.")
@gathered("options", PageOptions)
@option("--up-to", read=parse_number, metavar="VALUE", help="The look-up table's last value.")
@count("--runs", "-n", help="Simulate N games, for a model too large to solve.")
@SEED
@TRACK
@switch("--no-best", "Leave out the best strategy, if you give one of your own.")
@switch("--no-source", "Leave out the model's files.")
@NO_RANGE
def report(asking: Asking, path: Path, options: PageOptions) -> None:
    """One page to publish.

    It is a single HTML file that works offline. A sweep becomes selectors. With `all` for MODEL, the pages of all
    built-in games and an index are written to a folder.
    """
    if options.runs is None and (options.track or options.seed is not None):
        raise InputError("--track and --seed are for a simulated page.", fix="Add --runs 10000.")
    if options.runs is not None and options.up_to is not None:
        raise InputError("A simulated page has no look-up table.", fix="Leave out --up-to or --runs.")
    if asking.per is not None and (options.runs is not None or options.up_to is not None):
        raise InputError("A rate is one exact number.", fix="Leave out --runs and --up-to.")
    renderer()
    if asking.spec == "all":
        asked: tuple[object, ...] = (
            asking.words,
            asking.fresh,
            asking.repeated,
            asking.of,
            asking.given,
            asking.repeat > 1,
            asking.always,
        )
        asked += (asking.per, asking.goal, asking.opponent, asking.against)
        if any(asked) or asking.strategy_file or options.runs or options.up_to is not None or options.no_best:
            raise InputError("`report all` asks each game its own question.", fix="Name one game to ask another.")
        return _write_site(path, replace(asking, best=False), options)
    if path.suffix.lower() not in (".html", ".htm") or path.is_dir():
        raise InputError(f"A report is an HTML file, and {path} is not named like one.", fix="Try -o page.html.")
    from trueodds.present.report.page import write_page

    # A page finds best play by itself, and for what it is about, unless it is told what to follow.
    is_played = options.runs is not None or options.no_best or (asking.best and asking.of is not None)
    write_page(path, _page(asking.studies(played=is_played), options))
    tell(f"Wrote {path}.")


def _write_site(folder: Path, asking: Asking, options: PageOptions) -> None:
    from trueodds.present.report.assets import chart_script
    from trueodds.present.report.page import is_page, write_index, write_page

    for path in (folder / name for name in (_INDEX, *(f"{name}.html" for name in BUILT_INS))):
        if path.exists() and not is_page(path):
            raise InputError(f"{path} is no page of trueodds's, and would be replaced.", fix="Give -o a new folder.")
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    asked = {}
    for name in BUILT_INS:
        own = dict(PAGES.get(name, {}))
        studies = replace(asking, spec=name, words=own.pop("words", ()), always=own.pop("always", ())).studies()
        asked[name] = studies, replace(options, **own)

    def work_out(name: str) -> Page:
        tell(f"Working out {name}.")
        return _page(*asked[name])

    # Workers start after two pages, and should then get the longest first.
    *order, first, second = sorted(asked, key=lambda name: (-len(asked[name][0]), not asked[name][1].runs))
    order = [first, second, *order]
    jobs: list[Callable[[], Any]] = [*(partial(work_out, name) for name in order), chart_script]
    *found, vega = studies[0].host.map_on_processes(call, jobs, whole_questions=True)
    pages = {f"{name}.html": found[order.index(name)] for name in BUILT_INS}
    # Only now, so that a game that fails leaves an earlier site whole.
    for address, page in pages.items():
        write_page(folder / address, page, index=_INDEX, vega=vega)
    write_index(folder / _INDEX, pages)
    tell(f"Wrote {len(pages)} pages and {folder / _INDEX}.")


@checked_once()
def _page(studies: Sequence[Study], options: PageOptions) -> Page:
    from trueodds.present.report.page import Page
    from trueodds.present.report.settings import both_ways, simulated_setting, solved_setting

    if len(studies) > _MOST_SETTINGS:
        raise InputError(
            f"A page holds up to {_MOST_SETTINGS} settings, and this sweep has {len(studies):,}.",
            fix="Sweep in larger steps, as in n=0..1000:50.",
        )
    if options.runs is not None:
        samples = samples_of(studies, Simulate(options.runs, seed=options.seed))
        found = list(map(partial(simulated_setting, track=options.track), studies, samples))
        return Page(studies, found, with_source=not options.no_source)
    solved = partial(
        solved_setting,
        among=len(studies),
        up_to=options.up_to,
        with_ranges=not options.no_range,
        with_best=not options.no_best,
    )
    ways, limits = [list(studies)] if options.no_best else both_ways(studies), studies[0].request.limits
    shown: list[Study] = []
    found, failures = [], dict[str | None, TrueOddsError]()
    # One way may be settled by a few states of a game that has no end of them, and the other by none.
    for states in dict.fromkeys((limits.states or (_STATES_AT_FIRST if len(ways) > 1 else None), limits.states)):
        failures.clear()
        for way in ways:
            try:
                found += for_each([study.but(limits=replace(limits, states=states)) for study in way], solved)
                shown += way
            except (ModelError, TooLargeError) as error:
                failures[way[0].request.goal] = error
        if found or not any(isinstance(error, TooLargeError) for error in failures.values()):
            break
    if not found:
        if isinstance(first := next(iter(failures.values())), TooLargeError):
            first.fix = f"{first.fix or ''} For a page of simulated figures, add --runs 10000.".strip()
        raise first
    remarks = [f"Playing for the {way} has no answer. {error.cause.splitlines()[0]}" for way, error in failures.items()]
    return Page(shown, found, with_source=not options.no_source, remarks=remarks)
