"""Finds the seeds, or the waits from a seed, that give an outcome."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Set
from dataclasses import replace
from functools import partial
from numbers import Number
from typing import Any

from trueodds.consoles import conditions
from trueodds.consoles.checks import steps_range
from trueodds.consoles.console import Console
from trueodds.consoles.scanning import Course, SeedGames, circling, listed, waits, with_ends
from trueodds.consoles.windows import Find, FirstMatches, FollowedWindows, Picker, Search, Stopped, Windows
from trueodds.decision import as_chooser
from trueodds.engine.samplers import Job
from trueodds.errors import InputError
from trueodds.host import Host
from trueodds.language.prelude.alike import as_shown
from trueodds.language.selectors import selector_function
from trueodds.limits import whole_number
from trueodds.model import Model, Question, Selector
from trueodds.request import Request, Seeds
from trueodds.request.conditions import outcomes_meant
from trueodds.request.outline import Outline
from trueodds.request.questions import question_for
from trueodds.request.simulating import generator_for

#: Following each match in Python takes a few seconds at this size.
_MOST_FOLLOWED = 2**22


def seeds(request: Request[Search], verb: Seeds, host: Host) -> Search:
    generator, want, observed = generator_for(request), verb.want, verb.observed
    if generator.varies:
        raise InputError(
            "The steps between draws vary, so no seed is sure of its outcome.",
            fix=f"Search with one number of steps at a time, as in --between-draws {generator.between_draws[0]}.",
        )
    if verb.seed is not None and verb.among is not None:
        raise InputError("--seed tries the waits from one seed, and --among tries many seeds.", fix="Give one of them.")
    gaps = steps_range("The steps between games", verb.between_games)
    if (want is None) == (observed is None):
        raise InputError(
            "Say what to look for: an outcome that you want, or results that you saw, and not both.",
            fix='Give --want "digs == 1", or --observed 3,12,7.',
        )
    if observed is not None:
        question = _fitting(question_for(request.model, None, request.of), observed, gaps)
    elif request.of is not None or gaps != (0, 0):
        raise InputError("--of and --between-games describe observed results.", fix="Leave them out with --want.")
    else:
        question = _wanting(question_for(request.model, None, want))
    verb = replace(verb, per_frame=whole_number("per_frame", verb.per_frame), top=whole_number("top", verb.top))
    return _search(Job(question, as_chooser(request.strategy), request.limits, request.engine), generator, verb, host)


def _search(job: Job, generator: Console, verb: Seeds, host: Host) -> Search:
    course, picker = _plan(generator, verb)
    scan, matches, tried = SeedGames(job, generator, course, host), 0, 0

    def so_far() -> Search:
        finds = [
            Find(scan.seed_of(start), width, *(() if verb.seed is None else (start, start * verb.per_frame)))
            for start, width in picker.picked()
        ]
        if verb.observed is not None and finds:
            finds = with_ends(job, generator, finds, knows_high_bits=verb.seed is not None or verb.among is not None)
        return Search(finds, matches, tried, course.runs, scan.engine)

    try:
        for marks in scan.marks():
            picker.feed(marks)
            matches, tried = matches + marks.count(1), tried + len(marks)
    except KeyboardInterrupt:
        raise Stopped(so_far()) from None
    return so_far()


def _plan(generator: Console, verb: Seeds) -> tuple[Course, Picker]:
    """Observed results pin single states down, and have no use for windows."""
    is_observed = verb.observed is not None
    if verb.seed is not None:
        course = waits(generator, verb.seed, verb.within, verb.per_frame)
        return course, FirstMatches(verb.top) if is_observed else Windows(verb.top, None, verb.earliest)
    wants_windows = not (is_observed or verb.earliest or verb.among is not None)
    if wants_windows and (round_trip := circling(generator, verb.per_frame)):
        return round_trip, Windows(verb.top, round_trip.lap, earliest=False)
    course = listed(generator, verb.among, "search the waits from a known seed with --seed")
    if wants_windows and course.runs <= _MOST_FOLLOWED and generator.can_pass(course.runs * verb.per_frame):
        skip, period = generator.skipper(verb.per_frame), generator.distinct.stop
        return course, FollowedWindows(verb.top, generator.distinct, lambda seed: skip(seed) % period)
    return course, FirstMatches(verb.top)


def _function(selector: Selector | None) -> Callable[[Any], Any]:
    return selector_function(selector) if isinstance(selector, str) else selector or conditions.whole_outcome


def _wanting(question: Question) -> Question:
    if Outline(question.model).endless:
        raise InputError(
            "The game is endless, so a seed has no one outcome to want.",
            fix="Use a model of one round, or give the first rounds' results with --observed.",
        )
    return Question(question.model, conditions.holds(_function(question.of)))


def _fitting(question: Question, observed: Iterable[Any], gaps: tuple[int, int]) -> Question:
    if isinstance(observed, str) or not isinstance(observed, Iterable) or not (results := tuple(observed)):
        raise InputError(f"The observed results are a list of one or more, not {observed!r}.")
    model, results = question.model, tuple(outcomes_meant(question, results))
    select = _function(question.of)
    if not all(isinstance(result, Number) for result in results):
        items = (item for result in results for item in (result if isinstance(result, tuple | Set) else [result]))
        select = as_shown(select, tuple(item for item in items if isinstance(item, str)))
    play = partial(model.function, **model.params)
    if model.calls == "fresh" and len(results) > 1:
        raise InputError("Games in a row do not each start afresh.", fix="Use --repeated, to carry the state along.")
    if gaps[0] != gaps[1] and Outline(model).endless:
        raise InputError(
            "A round of an endless game cannot be taken back, to try it after another number of steps.",
            fix=f"Give one number, as in --between-games {gaps[0]}.",
        )
    if Outline(Model(model.function, model.params, "fresh")).endless:
        return Question(Model(conditions.rounds_fit(play, select, results, gaps[0]), calls="fresh"))
    return Question(Model(conditions.games_fit(play, select, results, *gaps), calls=model.calls and "fresh"))
