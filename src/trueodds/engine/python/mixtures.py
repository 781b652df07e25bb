"""Merges the states of one transition that differ only in the density of a sum, into one with the mixed density.

So `hp -= randint(1, 6) * uniform(0.85, 1)` makes one state a turn, and not one for each set of dice so far.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction
from typing import Any

from trueodds.engine.python.joint import Joint, Variable
from trueodds.engine.python.uniform import Uniform, with_uniforms
from trueodds.engine.python.volumes.splines import FLAT, Spline, mixture
from trueodds.program.heap import Heap
from trueodds.program.snapshot import Key, freeze, thaw

#: A state with its independent sums left blank, and their densities.
_Parted = tuple[Key, tuple[Spline, ...]]


def mixed(parent: Key, weights: dict[Key, int], heap: Heap) -> dict[Key, int]:
    """Only sums that have just gained a draw are mixed. Any other could take new shares for ever round a loop."""
    degrees = Counter(spline.degree for spline in _parted(parent, heap)[1])
    keys, states = dict[_Parted, Key](), dict[_Parted, int]()
    for key, weight in weights.items():
        keys[parted := _parted(key, heap)] = key
        states[parted] = states.get(parted, 0) + weight
    for place in range(max(len(splines) for _, splines in states)):
        states = _mixed_at(place, states, degrees)
    found = Counter[Key]()
    for parted, weight in states.items():
        found[keys.get(parted) or _whole(*parted, heap)] += weight
    return found


def _mixed_at(place: int, states: dict[_Parted, int], parents_degrees: Counter[int]) -> dict[_Parted, int]:
    found, alike = Counter[_Parted](), defaultdict[_Parted, dict[Spline, int]](dict)
    for (blank, splines), weight in states.items():
        if place < len(splines) and splines[place].degree in Counter(it.degree for it in splines) - parents_degrees:
            alike[blank, splines[:place] + splines[place + 1 :]][splines[place]] = weight
        else:
            found[blank, splines] += weight
    for (blank, others), parts in alike.items():
        found[blank, (*others[:place], mixture(parts), *others[place:])] += sum(parts.values())
    return found


def _parted(key: Key, heap: Heap) -> _Parted:
    splines, values = [], thaw(key)
    for each in _independent(values, heap):
        ((variable, factor),) = each.terms
        own = variable.joint.densities[0] if variable.joint else variable.density
        assert isinstance(own, Spline)
        splines.append(replace(scaled := own.scaled(factor), origin=scaled.origin + each.shift))
        each.terms, each.shift = ((Variable(), Fraction(1)),), Fraction(0)
    return freeze(values, heap), tuple(splines)


def _whole(blank: Key, splines: tuple[Spline, ...], heap: Heap) -> Key:
    for each, spline in zip(_independent(values := thaw(blank), heap), splines, strict=True):
        each.terms, each.shift = ((variable := Variable(), spline.unit),), spline.origin
        if spline.terms != FLAT.terms:
            Joint([variable], (replace(FLAT, terms=spline.terms),))
    return freeze(values, heap)


def _independent(values: list[Any], heap: Heap) -> list[Uniform]:
    """Those that share no draw with another, and are not tied to one."""
    uniforms = with_uniforms(values, heap)[1]
    uses = Counter(variable for each in uniforms for variable, _ in each.terms)

    def is_free(variable: Variable) -> bool:
        return uses[variable] == 1 and (variable.joint is None or len(variable.joint.variables) == 1)

    return [each for each in uniforms if len(each.terms) == 1 and is_free(each.terms[0][0])]
