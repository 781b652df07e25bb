"""Refuses a condition that compares the outcome with something that it can never be, which would pass for 0%."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from enum import Enum
from fractions import Fraction
from typing import Any
from weakref import WeakKeyDictionary

from trueodds.chain import Outcome
from trueodds.engine.python.explorer import PythonExplorer
from trueodds.engine.python.runner import PythonSampler
from trueodds.errors import InputError, TrueOddsError, abridged
from trueodds.fields import class_of, fields_of, hashable, original, untagged
from trueodds.language.comparisons import Comparison, comparisons_in
from trueodds.language.compiler import SAMPLING, Compiler, Options
from trueodds.language.mentions import Mentions
from trueodds.limits import Limits
from trueodds.model import Model, Question, Selector
from trueodds.request.names import bound
from trueodds.request.outline import in_turn
from trueodds.typed import ANYTHING, Typed, folded, matching, read, spelling
from trueodds.typed.possible import Evidence, is_inexact

_GAMES = (1, 10, 100)
_STATES = (100, 1_000, 10_000)
_MOST_WORK = 20_000
_MOST_SETTINGS = 16
_MOST_NAMED = 8
_LIMITS = Limits(steps=100_000, states=200_000)

#: What a function's outcome can be under one setting is no slip under another, so a search checks once.
_passed: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()


def refuse_impossible(models: Sequence[Model], selectors: Iterable[Selector | None]) -> None:
    """`models` are the settings of a sweep, or the sides of a comparison. One that allows the value is enough."""
    for text in selectors:
        if not isinstance(text, str) or all(str(text) in _passed_by(model) for model in models):
            continue
        some = [*models[:-1][:: len(models) // _MOST_SETTINGS + 1], models[-1]]
        given = [value for model in models for value in model.params.values() if isinstance(value, str)]
        for comparison in [] if str(text) in getattr(text, "keys", ()) else comparisons_in(str(text)):
            if comparison.part in dict(getattr(bound(some[0], text), "values", ())):
                continue
            doubts = []
            for model in some:
                if (doubt := _doubt(model, comparison, given if len(some) < len(models) else ())) is None:
                    break
                doubts.append(doubt)
            else:
                raise _refusal(comparison, replace(doubts[0], seen=[it for each in doubts for it in each.seen]))
        for model in models:
            _passed_by(model).add(str(text))


def outcomes_meant(question: Question, results: Sequence[Any]) -> list[Any]:
    """Results that a person saw, as `alike.each_named` gives them: a list as a tuple, and a member by its name."""
    label = question.of if isinstance(question.of, str) else "result"
    plain = [read(label, result, ANYTHING) for result in results]
    for seen, _ in _values_of(question.model, question.of):
        found = [matching(result, seen) for result in results]
        if all(each or _are_numbers(value, *seen) for each, value in zip(found, plain, strict=True)):
            break
    meant = [_by_name(each[0] if len(each) == 1 else value) for each, value in zip(found, plain, strict=True)]
    for value in dict.fromkeys(hashable(value) for each, value in zip(found, meant, strict=True) if not each):
        comparison = Comparison(label, "is", value, "", (None if label == "result" else label,))
        is_in_doubt = not callable(question.of) and not _are_numbers(value, *seen)
        if is_in_doubt and (doubt := _doubt(question.model, comparison)):
            raise _refusal(comparison, doubt)
    return meant


def _are_numbers(*values: Any) -> bool:
    return all(type(value) in (int, float, Fraction) for value in values)


def _by_name(value: Any) -> Any:
    value = untagged(value)
    if isinstance(value, list | tuple):
        return tuple(spelling(item) if isinstance(item, Enum) else item for item in map(untagged, value))
    return spelling(value) if isinstance(value, Enum) else value


def _passed_by(model: Model) -> set[str]:
    try:
        return _passed.setdefault(original(model.function), set())
    except TypeError:
        return set()


def _doubt(model: Model, comparison: Comparison, also: Sequence[str] = ()) -> Evidence | None:
    """The evidence against the comparison, unless it is possible or the model cannot be looked into."""
    try:
        for seen, is_complete in _values_of(model, comparison.selector):  # noqa: B007
            values = [item for each in seen for item in each] if comparison.clauses else seen
            if any(value is not None for value in values) and _allows(Evidence(values, True, ()), comparison):
                return None
    except TrueOddsError:
        # The question itself will meet the error again, and say more about it.
        return None
    mentioned = [*Mentions(model).reaching(comparison.origins), *also]
    evidence = Evidence(values, is_complete, mentioned, is_whole=comparison.part.isidentifier())
    are_plain = all(value is None or type(value) in (str, bool) or _are_numbers(value) for value in values)
    is_possible = _allows(evidence, comparison) or (not are_plain and _is_ever_met(model, comparison.test))
    return None if is_possible else evidence


def _is_ever_met(model: Model, test: str | None) -> bool:
    """An array, or a class with an `__eq__` of its own, may equal what is of another type."""
    with suppress(TrueOddsError):
        return test is not None and any(any(results) for seen, _ in _values_of(model, test) for results in seen)
    return False


def _allows(evidence: Evidence, comparison: Comparison) -> bool:
    test = {"is": evidence.may_be, "holds": evidence.may_hold, "has the key": evidence.may_have_key}
    return test[comparison.relation](comparison.value)


def _values_of(model: Model, selector: Selector | None) -> Iterator[tuple[list[Any], bool]]:
    """Ever more of the values that the selector can have under any play, and whether they are all."""
    question, seen = Question(model, bound(model, selector)), dict[Any, None]()
    sampler = PythonSampler(Compiler(question, SAMPLING), in_turn(), _LIMITS)
    with suppress(TrueOddsError):
        for stream, games in enumerate(_GAMES):
            seen |= dict.fromkeys(sampler.sample(0, stream, [games])[0])
            yield list(seen), False
    explorer = PythonExplorer(Compiler(question, Options(deciding=True)), None, _LIMITS)
    for states in _STATES:
        try:
            chain = explorer.explore(states)
        except TrueOddsError:
            # A model that can only be sampled.
            if not seen:
                raise
            return
        seen |= dict.fromkeys(end.value for end in chain.ends if isinstance(end, Outcome))
        yield list(seen), not chain.frontier
        if not chain.frontier or chain.limit or explorer.work > _MOST_WORK:
            return


def _refusal(comparison: Comparison, evidence: Evidence) -> InputError:
    part, wanted = abridged(comparison.part), comparison.value
    is_text = any(isinstance(value, str) for value in evidence.seen)
    values = evidence.seen if comparison.relation == "is" or is_text else evidence.items.seen or evidence.seen
    verb = {"is": "is never", "holds": "never holds", "has the key": "never has the key"}[comparison.relation]
    cause = f"{part} {verb} {_written(wanted)}."
    if comparison.relation == "has the key" and any(isinstance(value, Enum) for value in values):
        return InputError(cause, fix=f"Its keys are members of an enum. Write dict({part}).get({wanted!r}, 0).")
    fields = fields_of(values[0]) if values and comparison.relation == "is" else {}
    if is_inexact(wanted) and Fraction in map(type, values):
        return InputError(cause, fix=f"It is an exact fraction, and that is a float. Write float({part}).")
    if fields and (class_of(values[0]) or not isinstance(wanted, Mapping)) and not isinstance(values[0], type(wanted)):
        return InputError(cause, fix=f"Compare one of its fields: {', '.join(fields)}.")
    return InputError(cause, fix=_choices(wanted, values, evidence.mentioned))


def _choices(wanted: Any, values: Sequence[Any], mentioned: Sequence[Any]) -> str:
    typed = Typed(spelling(wanted))
    if values and _are_numbers(*values):
        return "It is a number." + f" Did you mean {typed}?" * typed.text.lstrip("-").replace(".", "", 1).isdigit()
    words = [value for value in mentioned if isinstance(value, str | Enum)]
    if all(value is None for value in values):
        values = [*values, *words]
    names = sorted({_written(value) for value in values}, key=lambda name: (len(name), name))
    spelled = {folded(name): name for name in (*map(_written, words), *names) if name != _written(wanted)}
    close = get_close_matches(folded(_written(wanted)), spelled, n=1, cutoff=0.7)
    nearest = [*map(_written, matching(typed, values)), *(spelled[name] for name in close)]
    hints = [f"Did you mean {nearest[0]}?"] if nearest else []
    return " ".join([*hints, f"It has values such as {', '.join(names[:_MOST_NAMED])}."] if names else hints)


def _written(value: Any) -> str:
    """As an expression would have it."""
    value = untagged(value)
    if isinstance(value, tuple):
        return abridged(f"({', '.join(map(_written, value))}{',' * (len(value) == 1)})")
    return "..." if value is ... else abridged(repr(spelling(value) if isinstance(value, Enum) else value))
