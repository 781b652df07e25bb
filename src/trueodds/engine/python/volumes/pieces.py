"""Densities of several values at once, as sums of polynomials on polytopes, and their integrals."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby, pairwise

from trueodds.engine.python.paths import current_paths
from trueodds.engine.python.volumes.polytopes import Polytope, Row, facets, polytope_of, row_of, sides, without
from trueodds.engine.python.volumes.splines import Spline, spline_of
from trueodds.program.values import Immutable
from trueodds.quick_classes import dataclass

Powers = tuple[int, ...]
Polynomial = dict[Powers, Fraction]
#: The polytopes may overlap, and there their polynomials add up.
Pieces = dict[Polytope, Polynomial]
#: A coefficient for each variable, and then a constant.
Linear = Sequence[Fraction]

_COST_OF_FRACTIONS = 6


@dataclass(frozen=True)
class Patchwork(Immutable):
    """The density of `size` values."""

    size: int
    pieces: frozenset[tuple[Polytope, frozenset[tuple[Powers, Fraction]]]]

    @property
    def degree(self) -> int:
        return max(sum(powers) for _, terms in self.pieces for powers, _ in terms)


def product(parts: Sequence[Spline | Patchwork], rows: Iterable[Row]) -> Pieces:
    """The density of independent parts, where those inequalities hold."""
    size, before = sum(part.size for part in parts), 0
    start = polytope_of(rows)
    found: Pieces = {} if start is None else {start: {(): Fraction(1)}}
    for part in parts:
        left, right = (0,) * before, (0,) * (size - before - part.size)
        earlier, found, before = found, {}, before + part.size
        for own_rows, own_terms in _pieces_of(part):
            padded = [(*left, *row[:-1], *right, row[-1]) for row in own_rows]
            for polytope, polynomial in earlier.items():
                if (both := polytope_of([*polytope, *padded])) is not None:
                    _add(found, both, {a + b: c * d for a, c in polynomial.items() for b, d in own_terms.items()})
    return found


def _pieces_of(part: Spline | Patchwork) -> list[tuple[Iterable[Row], Polynomial]]:
    if isinstance(part, Patchwork):
        return [(polytope, dict(terms)) for polytope, terms in part.pieces]
    found: list[tuple[Iterable[Row], Polynomial]] = []
    knots = [(knot, list(terms)) for knot, terms in groupby(part.terms, lambda term: term[0])]
    running: Polynomial = {}
    for (knot, terms), (following, _) in pairwise(knots):
        low, high = part.origin + knot * part.unit, part.origin + following * part.unit
        jump: Polynomial = {(degree,): Fraction(each) for _, degree, each in terms}
        running = _sum(running, _substituted(jump, 0, (1 / part.unit, -low / part.unit)))
        found.append(([row_of((1, -low)), row_of((-1, high))], running))
    return found


def _sum(one: Polynomial, other: Polynomial) -> Polynomial:
    current_paths.get().spend(_COST_OF_FRACTIONS * len(other))
    found = dict(one)
    for powers, each in other.items():
        if total := found.pop(powers) + each if powers in found else each:
            found[powers] = total
    return found


def _add(pieces: Pieces, polytope: Polytope, polynomial: Polynomial) -> None:
    if total := _sum(pieces.pop(polytope, {}), polynomial):
        pieces[polytope] = total


def _substituted(polynomial: Polynomial, variable: int, value: Linear) -> Polynomial:
    """By Horner's rule."""
    layers: dict[int, Polynomial] = defaultdict(dict)
    for powers, each in polynomial.items():
        layers[powers[variable]][*powers[:variable], 0, *powers[variable + 1 :]] = each
    slopes = [(place, each) for place, each in enumerate(value[:-1]) if each]
    found: Polynomial = {}
    for power in range(max(layers), -1, -1):
        total = layers[power]
        if value[-1] and found:
            total = _sum(total, {powers: each * value[-1] for powers, each in found.items()})
        for place, slope in slopes if found else ():
            total = _sum(total, {_raised(powers, place): each * slope for powers, each in found.items()})
        found = total
    return found


def _raised(powers: Powers, variable: int) -> Powers:
    return (*powers[:variable], powers[variable] + 1, *powers[variable + 1 :])


def changed(pieces: Pieces, variable: int, value: Linear) -> Pieces:
    """A change of variables, up to a factor: the old variable is `value` in terms of the new ones."""
    return {
        frozenset(row_of(rewritten(row, variable, value)) for row in polytope): _substituted(terms, variable, value)
        for polytope, terms in pieces.items()
    }


def rewritten(row: Sequence[Fraction | int], variable: int, value: Linear) -> list[Fraction]:
    return [(0 if place == variable else each) + row[variable] * value[place] for place, each in enumerate(row)]


def integrated(pieces: Pieces, variables: Iterable[int]) -> Pieces:
    """Takes first the variable that the fewest inequalities mention."""
    left = list(variables)
    while left:
        left.sort(key=lambda variable: -sum(row[variable] != 0 for polytope in pieces for row in polytope))
        pieces = _integrated_once(pieces, left.pop())
    return pieces


def _integrated_once(pieces: Pieces, variable: int) -> Pieces:
    found: Pieces = {}
    for polytope, polynomial in pieces.items():
        lower, upper, rest = sides(polytope, variable)
        integral = {_raised(powers, variable): each / (powers[variable] + 1) for powers, each in polynomial.items()}
        at: dict[Row, Polynomial] = {}
        # One piece for each pair of bounds, where those two are the tightest.
        for low in lower:
            above = [without(variable, other, low) for other in lower if other is not low]
            for high in upper:
                below = [without(variable, other, high) for other in upper if other is not high]
                if (region := polytope_of([*above, *below, without(variable, high, low), *rest])) is None:
                    continue
                for bound in {low, high} - at.keys():
                    value = [Fraction(-each * (place != variable), bound[variable]) for place, each in enumerate(bound)]
                    at[bound] = _substituted(integral, variable, value)
                _add(found, region, _sum(at[high], {powers: -each for powers, each in at[low].items()}))
    return found


def mass(pieces: Pieces, variables: Iterable[int]) -> Fraction:
    return sum((each for terms in integrated(pieces, variables).values() for each in terms.values()), Fraction(0))


def density_of(pieces: Pieces, variables: Sequence[int]) -> Spline | Patchwork:
    """The pieces must depend on those variables alone."""
    if len(variables) == 1:
        return _as_spline(pieces, variables[0])
    tidy: Pieces = {}
    places = range(len(variables))
    for polytope, terms in pieces.items():
        rows = frozenset((*(row[each] for each in variables), row[-1]) for row in polytope)
        if (shape := facets(rows, places)) is not None:
            _add(tidy, shape, {tuple(powers[each] for each in variables): it for powers, it in terms.items()})
    total = mass(tidy, places)
    scaled = ((shape, frozenset((powers, it / total) for powers, it in terms.items())) for shape, terms in tidy.items())
    return Patchwork(len(variables), frozenset(scaled))


def _as_spline(pieces: Pieces, variable: int) -> Spline:
    jumps: list[tuple[Fraction, int, Fraction]] = []
    for polytope, terms in pieces.items():
        alone: Polynomial = {(powers[variable],): each for powers, each in terms.items()}
        (low,), (high,), _ = sides(polytope, variable)
        for bound, sign in ((low, 1), (high, -1)):
            knot = Fraction(-bound[-1], bound[variable])
            jumps += [(knot, k, sign * each) for (k,), each in _substituted(alone, 0, (Fraction(1), knot)).items()]
    grid = math.lcm(*(knot.denominator for knot, _, _ in jumps))
    whole = row_of([each / grid**degree for _, degree, each in jumps])
    terms_on_grid = ((int(knot * grid), degree, each) for (knot, degree, _), each in zip(jumps, whole, strict=True))
    return spline_of(Fraction(0), Fraction(1, grid), terms_on_grid)
