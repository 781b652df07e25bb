"""An outcome with bookkeeping in it, taken part by part: the quick parts are solved, and the others are sampled."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Real
from operator import itemgetter
from typing import Any, NamedTuple

from trueodds.analysis.arithmetic import Sampled
from trueodds.analysis.study import Study
from trueodds.decision import as_chooser
from trueodds.errors import TooLargeError, TrueOddsError
from trueodds.fields import is_dict
from trueodds.host import Host
from trueodds.request import Simulate
from trueodds.request.estimating import Estimating
from trueodds.request.explaining import is_quick
from trueodds.request.questions import question_of
from trueodds.request.simulating import glance
from trueodds.results.numbers import Number
from trueodds.results.sample import Sample, field_of

_MOST_PARTS, _MOST_SAMPLED_PARTS = 12, 100
_STATES_FOR_A_BOUND, _NEXT_TO_NOTHING = 5_000, 1e-100
#: A part that is not the first is solved if it takes no more states than this, and no more work.
_QUICK_STATES, _PATHS_FOR_A_STATE = 5_000, 20
_GAMES_TO_LOOK_AT, _GAMES_TO_SAMPLE = 20, 2_000


class SampledPart(NamedTuple):
    of: str
    #: Its mean, or the chance that it is true. None if it is neither a number nor a yes or no.
    figure: Number | None
    is_chance: bool


def parts_of(study: Study, most_places: int = _MOST_PARTS) -> tuple[str, ...]:
    """Expressions for the fields, and for the places of a tuple or a table of counts that always has the same ones."""
    with suppress(TrueOddsError):
        if study.is_drop:
            return ()
        outcomes = list(_glanced(study).counts)
        columns = {name: [_field(it, name) for it in outcomes] for name in study.fields} or {"result": outcomes}
        found = dict(part for name, values in columns.items() for part in _places(name, values, most_places))
        if list(found) != ["result"]:
            # A log has far more states than a number, and must not hold the answer up.
            return tuple(sorted(found, key=lambda part: any(isinstance(it, tuple | Mapping) for it in found[part])))
    return ()


def _glanced(study: Study) -> Sample:
    brief = study.but(limits=replace(study.request.limits, steps=100_000), engine="python")
    return glance(brief.request, _GAMES_TO_LOOK_AT, Host())


def _field(outcome: Any, name: str) -> Any:
    return outcome[name] if isinstance(outcome, Mapping) else getattr(outcome, name, None)


def _places(name: str, values: list[Any], most: int) -> Iterator[tuple[str, list[Any]]]:
    keys = {
        tuple(it) if isinstance(it, Mapping) else tuple(range(len(it))) if type(it) is tuple else () for it in values
    }
    own = keys.pop() if len(keys) == 1 else ()
    has_numbers = any(all(isinstance(it[key], Real) for it in values) for key in own)
    if has_numbers and len(own) <= most and all(type(key) in (int, str) for key in own):
        is_object = isinstance(values[0], Mapping) and not is_dict(values[0])
        for key in own:
            yield f"{name}.{key}" if is_object else f"{name}[{key!r}]", [it[key] for it in values]
    elif _are_histories(values):
        yield from [(f"len({name})", [])] * (len(set(map(len, values))) > 1)
        yield f"{name}[-1]", []
    else:
        yield name, values


def _are_histories(values: list[Any]) -> bool:
    """Long rows of numbers, no two alike, are too many to list. Their lengths and their ends are not."""
    are_rows = all(type(it) is tuple and it and all(isinstance(part, Real) for part in it) for it in values)
    return are_rows and len(set(values)) == _GAMES_TO_LOOK_AT and max(map(len, values)) > _MOST_PARTS


def within_reach(study: Study) -> Study:
    """A game with no last state is explored to the limit before its mean is given as a lower bound.

    Far fewer states give the same bound, where next to nothing is left beyond them.
    """
    nearer = study.but(limits=replace(study.request.limits, states=_STATES_FOR_A_BOUND))
    with suppress(TrueOddsError):
        if study.request.limits.states is None and study.narrowed().distribution.unresolved:
            try:
                (distribution := nearer.narrowed().distribution).mean()
            except TooLargeError as error:
                return nearer if error.bounds and distribution.unresolved < _NEXT_TO_NOTHING else study
    return study


def split(study: Study, parts: tuple[str, ...]) -> tuple[Study, list[SampledPart]]:
    """The study of the parts that can be solved. The first is the main one, and so gets all the usual room."""
    quick = replace(study.request.limits, states=study.request.limits.states or _QUICK_STATES)
    slow: list[str] = []
    for of in parts[1:]:
        # The places of one table are seldom apart in a state.
        is_like_slow = not of.startswith("result[") and any(it.partition("[")[0] == of.partition("[")[0] for it in slow)
        slow += [of] * (is_like_slow or not _is_solved(study.but(of=of, limits=quick)))
    solved = replace(study, parts=tuple(of for of in parts if of not in slow))
    if not slow:
        return solved, []
    sample = study.but(of=f"({', '.join(slow)},)").ask(Simulate(_GAMES_TO_SAMPLE, seed=0))
    return solved, [_sampled(of, sample.of(itemgetter(place))) for place, of in enumerate(slow)]


def part_by_part(study: Study) -> Study:
    """For a simulation: a table of totals is wanted place by place, and not as every way that it can be filled."""
    parts = parts_of(study, _MOST_SAMPLED_PARTS) if study.of is None else ()
    if parts not in ((), study.fields):
        return replace(study, parts=parts)
    # A field by itself is shown with the share of each of its values.
    return study.narrowed() if len(parts) == 1 else study


def timed_samples(studies: Sequence[Study], seconds: float, at_most: float) -> list[Sample]:
    """As many games of each as fit, with more time for long ones.

    Nothing if one fails, or if it leads with a log or a hand that seldom recurs.
    """
    samples = []
    for study in studies:
        by_parts = "{" + ", ".join(f"{it!r}: {it}" for it in study.parts) + "}"
        request = (study.but(of=by_parts) if study.parts else study).request
        estimating = Estimating(question_of(request), as_chooser(request.strategy), request.limits, study.host)
        tries = (estimating.estimate(it / len(studies))[0] for it in (seconds, at_most))
        if (sample := next((it for it in tries if it is not None), None)) is None:
            return []
        first = field_of(sample, study.fields[0]) if study.of is None and study.fields else sample
        if 2 * len(first.counts) > sample.runs and not all(isinstance(it, Real) for it in first.counts):
            return []
        samples.append(sample)
    return samples


def raise_any_crash(study: Study) -> None:
    """A crash that lies deep in a large game is met by playing it, long before exploring would get there."""
    with suppress(TooLargeError):
        _glanced(study)


def _is_solved(study: Study) -> bool:
    try:
        return is_quick(study.request, _PATHS_FOR_A_STATE * (study.request.limits.states or 0), study.host)
    except TooLargeError:
        return False


def _sampled(of: str, sample: Sample) -> SampledPart:
    if all(isinstance(it, bool) for it in sample.counts):
        return SampledPart(of, Sampled(sample.pmf(True), *sample.pmf_interval(True)), is_chance=True)
    is_number = all(isinstance(it, Real) for it in sample.counts)
    return SampledPart(of, Sampled(sample.mean(), *sample.mean_interval()) if is_number else None, is_chance=False)
