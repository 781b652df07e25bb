"""Counts what a run of models covered, and says where that falls short."""

from collections import Counter

from random_models.asking import REDUCTIONS
from random_models.judge import REFUSED, RIGHT, TOO_LARGE, WRONG
from random_models.templates import families

#: A harness whose models are refused, or are too large to judge, tests nothing.
MOST_UNJUDGED = 0.05
#: These decline single steps, and no whole model. `cards` takes every shuffle, and reveals what is read as it runs.
_ALWAYS_FIRING = ("simplify", "propagate", "liveness", "cards")


def counts_of(case, verdict):
    """Only a model that was answered rightly counts for a reduction."""
    counts = Counter(["models", verdict.word, *(f"check: {check}" for check in verdict.checks)])
    if verdict.word == RIGHT:
        counts.update(f"fired: {name}" for name in verdict.fired)
        counts.update(f"twist: {name}" for name in set(case.twists))
        for name in families()[case.family].aims:
            counts[f"{'hit' if name in verdict.fired else 'declined'}: {name}"] += 1
    return counts


def families_wanted(counts, least_firings):
    return {
        name
        for name, family in families().items()
        if any(counts[f"fired: {aim}"] < least_firings for aim in family.aims)
    }


def shortfalls(counts, least_firings=1):
    if counts[WRONG]:
        yield f"{counts[WRONG]:,} models are answered wrongly."
    for word in (REFUSED, TOO_LARGE):
        if counts[word] > MOST_UNJUDGED * counts["models"]:
            yield f"{counts[word]:,} of {counts['models']:,} models are {word}."
    for name in REDUCTIONS:
        if counts[f"fired: {name}"] < least_firings:
            yield f"{name} fired on {counts[f'fired: {name}']:,} models, and needs {least_firings:,}."
        if not counts[f"hit: {name}"]:
            yield f"{name} fired on none of the models aimed at it."
        if not counts[f"declined: {name}"] and name not in _ALWAYS_FIRING:
            yield f"{name} declined none of the models aimed at it, so they do not reach its edge."
    if not counts["check: odds, native"]:
        yield "The native engine answered no model."


def table(counts):
    """In Markdown."""
    lines = [", ".join(f"{counts[word]:,} {word}" for word in ("models", RIGHT, WRONG, REFUSED, TOO_LARGE)), ""]
    lines += ["| reduction | fired on | aimed at it, and fired | aimed at it, and declined |", "| --- " * 4 + "|"]
    for name in REDUCTIONS:
        lines.append(_row(name, *(counts[f"{word}: {name}"] for word in ("fired", "hit", "declined"))))
    lines += ["", "| check | Python engine | native engine |", "| --- " * 3 + "|"]
    for check in sorted({key[7:].rpartition(", ")[0] for key in counts if key.startswith("check: ")}):
        lines.append(_row(check, *(counts[f"check: {check}, {engine}"] for engine in ("Python", "native"))))
    return "\n".join(lines)


def _row(name, *numbers):
    return f"| {name} | {' | '.join(f'{number:,}' for number in numbers)} |"
