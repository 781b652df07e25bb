"""What is known of uniform draws: an interval for one by itself, and a joint density for those that have met."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

from trueodds.engine.python.paths import current_paths
from trueodds.engine.python.volumes.densities import Parts, chance, marginal
from trueodds.engine.python.volumes.polytopes import Row, opposite, row_of
from trueodds.engine.python.volumes.splines import FLAT, Spline
from trueodds.program.values import Composite

_ZERO, _ONE = Fraction(0), Fraction(1)
_COST_OF_A_VARIABLE = 8


class Variable(Composite):
    """One draw, or what is left of several. All its copies and multiples share it."""

    __slots__ = ("high", "joint", "low")

    def __init__(self) -> None:
        #: It is uniform between these, until it has a joint.
        self.low, self.high = _ZERO, _ONE
        self.joint: Joint | None = None

    @property
    def density(self) -> Spline:
        """Until it has a joint."""
        return Spline(self.low, self.high - self.low, FLAT.terms)

    def is_below(self, point: Fraction) -> bool:
        if point <= self.low or point >= self.high:
            return point >= self.high
        if current_paths.get().flip(*((point - self.low) / (self.high - self.low)).as_integer_ratio()):
            self.high = point
            return True
        self.low = point
        return False


#: Variables with their factors, of which none is 0.
Terms = tuple[tuple[Variable, Fraction], ...]


class Joint(Composite):
    """Independent densities for its variables, in order, and the inequalities that have been seen to hold since."""

    __slots__ = ("densities", "given", "variables")

    def __init__(self, variables: Sequence[Variable], densities: Parts, given: tuple[Row, ...] = ()) -> None:
        self.variables, self.densities, self.given = tuple(variables), densities, given
        for variable in variables:
            variable.joint = self

    def form(self, terms: Terms) -> list[Fraction]:
        factors = dict(terms)
        return [factors.get(variable, _ZERO) for variable in self.variables]


def joined(variables: Iterable[Variable]) -> Joint:
    joints = list(dict.fromkeys(each.joint or Joint([each], (each.density,)) for each in variables))
    if len(joints) == 1:
        return joints[0]
    members = [variable for joint in joints for variable in joint.variables]
    given: list[Row] = []
    before = 0
    for joint in joints:
        after = len(members) - before - len(joint.variables)
        given += [(*[0] * before, *row[:-1], *[0] * after, row[-1]) for row in joint.given]
        before += len(joint.variables)
    return Joint(members, tuple(density for joint in joints for density in joint.densities), tuple(given))


def is_below(terms: Terms, point: Fraction) -> bool:
    """Splits the path on whether the sum is below the point."""
    variable, factor = terms[0]
    if len(terms) == 1 and variable.joint is None:
        return variable.is_below(point / factor) == (factor > 0)
    paths, joint = current_paths.get(), joined(variable for variable, _ in terms)
    paths.spend(_COST_OF_A_VARIABLE * len(joint.variables))
    above = row_of([*joint.form(terms), -point])
    share = chance(joint.densities, joint.given, above)
    is_above = paths.flip(*share.as_integer_ratio())
    if 0 < share < 1:
        new = above if is_above else opposite(above)
        # It implies any earlier inequality in the same direction.
        joint.given = (*(row for row in joint.given if _direction(row) != _direction(new)), new)
    return is_above is False


def _direction(row: Row) -> list[int]:
    common = math.gcd(*row[:-1])
    return [each // common for each in row[:-1]]


def restated(joint: Joint, sums: Sequence[Terms]) -> list[tuple[Terms, Fraction]]:
    """Those sums, each with a shift, over as few new variables as hold them.

    The result depends on the sums' joint density, and not on the draws that led to it.
    """
    basis, coordinates = _basis([joint.form(terms) for terms in sums])
    density = marginal(joint.densities, joint.given, tuple((*form, 0) for form in basis))
    paths = current_paths.get()
    paths.most_draws = max(paths.most_draws, density.degree + 1)
    variables, unit, origin = [Variable() for _ in basis], _ONE, _ZERO
    if isinstance(density, Spline):
        unit, origin, density = density.unit, density.origin, Spline(_ZERO, _ONE, density.terms)
    if density != FLAT:
        Joint(variables, (density,))
    return [
        (tuple((variables[place], each * unit) for place, each in found.items() if each), found.get(0, _ZERO) * origin)
        for found in coordinates
    ]


def _basis(forms: list[list[Fraction]]) -> tuple[list[list[Fraction]], list[dict[int, Fraction]]]:
    """The forms that are independent of those before them, and each form in terms of these."""
    basis: list[list[Fraction]] = []
    coordinates = []
    echelon: list[tuple[int, list[Fraction], dict[int, Fraction]]] = []
    for form in forms:
        rest, found = form, dict[int, Fraction]()
        for pivot, row, made_of in echelon:
            if factor := rest[pivot] / row[pivot]:
                rest = [own - factor * other for own, other in zip(rest, row, strict=True)]
                found |= {place: found.get(place, _ZERO) + factor * each for place, each in made_of.items()}
        if any(rest):
            pivot = next(place for place, each in enumerate(rest) if each)
            echelon.append((pivot, rest, {**{place: -each for place, each in found.items()}, len(basis): _ONE}))
            found = {len(basis): _ONE}
            basis.append(form)
        coordinates.append(dict(sorted(found.items())))
    return basis, coordinates
