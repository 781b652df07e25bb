"""Judges one sort: whether swapping two of its names changes nothing but the names, and which names those are."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum
from typing import Any

from trueodds.language.passes.symmetry.flows import VALUES, Sort
from trueodds.language.passes.symmetry.known import MOST_NAMES, Source
from trueodds.language.passes.symmetry.uses import Uses
from trueodds.program.calls import look_up
from trueodds.program.ir import Const, Exit, Step
from trueodds.program.operations import evaluate
from trueodds.program.orbits import Classes, Layout, appearance, is_place, kind_of_name, refined, traits
from trueodds.program.signals import Deoptimisation, Refusal
from trueodds.program.ties import are_alike
from trueodds.program.values import UNBOUND, Method


class ToldApartError(Exception):
    """The code may tell any two names of the sort apart."""


def _roots(sorts: Iterable[Sort]) -> set[Sort]:
    return {sort.root for sort in sorts}


def law_of(source: Source) -> dict[Any, tuple[int, int]]:
    """Each name's first place and whole weight."""
    law: dict[Any, tuple[int, int]] = {}
    for place, name in enumerate(source.names or ()):
        if weight := source.weights[place] if source.weights else 1:
            first, earlier = law.get(name, (place, 0))
            law[name] = first, earlier + weight
    return law


class Names:
    def __init__(self, sort: Sort, sources: list[Source], uses: Uses) -> None:
        self.sort, self.sources, self._uses, self._heap = sort, sources, uses, uses.flows.known.heap
        if sort.is_open or sort.kind:
            raise ToldApartError
        self._ordered, self._disordered = _roots(uses.ordered), _roots(uses.disordered)
        self._shifted, self._compared, self._matched = map(_roots, (uses.shifted, uses.compared, uses.matched))
        self._indexed = _roots(uses.indexed)
        self._layouts: dict[Sort, Layout | None] = {sort: Layout("name")}
        for each in uses.flows.everything():
            self.layout(each)
        if any(self.is_reordered(held) and not self.is_reordered(made) for held, made in uses.derived):
            raise ToldApartError

        keyed = [each for each, layout in self._layouts.items() if layout and layout.form == "keyed"]
        #: Whether the names are the places of a list that is put together as the game goes.
        self.are_places_built = any(each.kind in (list, VALUES) for each in _roots(uses.built).intersection(keyed))

    def only_list(self) -> Sort:
        """The one sort of list whose places these are, if they are nothing else."""
        [held, *others] = (each for each, layout in self._layouts.items() if layout and each is not self.sort)
        is_told = any(sort.root is self.sort for sort, _ in (*self._uses.looks, *self._uses.flows.leaves))
        is_plain = not any(source.steps or source.taking or source.weights for source in self.sources)
        if others or is_told or not is_plain or held.kind is not list or held in self._matched:
            raise ToldApartError
        return held

    def layout(self, sort: Sort) -> Layout | None:
        """None if it holds no name."""
        sort = sort.root
        if sort not in self._layouts:
            self._layouts[sort] = self._layout(sort) if self.sort in sort.within() else None
        return self._layouts[sort]

    def _layout(self, sort: Sort) -> Layout:
        if sort.is_open or sort.kind is None or any(sort in part.within() for part in sort.parts.values()):
            raise ToldApartError
        key, item = self.layout(sort.key), self.layout(sort.item)
        if key:
            is_moved = sort.kind in (list, VALUES) and sort in self._shifted
            if item or key.form != "name" or sort in self._ordered or is_moved:
                raise ToldApartError
            return Layout("bag" if sort.kind is set else "keyed")
        assert item
        if isinstance(sort.item.kind, str):
            raise ToldApartError  # A view is kept.
        if item.form != "name" and (sort in self._compared or sort in self._disordered):
            raise ToldApartError
        is_ordered = sort in self._ordered or sort in self._matched or sort in self._indexed
        if is_ordered and sort in self._disordered:
            raise ToldApartError
        return Layout("bag") if sort.kind is list and item.form == "name" and not is_ordered else Layout("row", item)

    def is_reordered(self, sort: Sort) -> bool:
        """Whether a swap may change the order in which it gives its items."""
        layout = self.layout(sort)
        return layout is not None and layout.form in ("bag", "keyed")

    def classes(self) -> Classes:
        flows = self._uses.flows
        laws = [source for source in self.sources if not source.taking]
        given = [value for sort, value in flows.leaves if sort is self.sort and value is not UNBOUND]
        looks = [look for sort, look in self._uses.looks if sort.root is self.sort]
        if any(len(source.names or ()) > MOST_NAMES for source in laws):
            vast = laws[0].names
            if given or looks or any(source.names != vast or source.weights for source in laws):
                raise ToldApartError
            self._require_plain([vast[0]] if type(vast) is range and vast.step > 0 else [[]])
            return Classes([vast or ()])
        names = self._require_plain([*(name for source in laws for name in source.names or ()), *given])
        groups = [frozenset(names)]
        for source in laws:
            weights = {name: weight for name, (_, weight) in law_of(source).items()}
            groups = refined(groups, traits(weights, Layout("keyed"), self._heap))
        for sort, value, is_first in flows.constants.values():
            if not is_first and value is not UNBOUND and (layout := self.layout(sort)):
                groups = refined(groups, traits(value, layout, self._heap))
        groups = refined(groups, ({value} for sort, value in flows.defaults if sort.root is self.sort))
        if self._are_ranked() and not are_alike(names):
            raise ToldApartError
        for look in looks:
            groups = refined(groups, self._told_apart_by(look, names))
        if all(len(group) < 2 for group in groups):
            raise ToldApartError
        place = {name: name if type(name) is int else 0 for name in names}
        rank = {name: (place[name], position) for position, name in enumerate(names)}
        return Classes([sorted(group, key=rank.__getitem__) for group in groups])

    def _are_ranked(self) -> bool:
        """Whether names are sorted, which fails for some pairs of unlike ones."""
        sorting = (sort for sort, step, _ in self._uses.gathered if getattr(step.args[0], "value", None) is sorted)
        return any(sort.member is self.sort for sort in sorting)

    def _require_plain(self, values: list[Any]) -> list[Any]:
        """The different names. Equal ones must be the same, and no two may stand for one place in a list."""
        kinds: dict[Any, Hashable] = {}
        for value in values:
            if (kind := kind_of_name(value, self._heap)) is None or kinds.setdefault(value, kind) != kind:
                raise ToldApartError
        has_places = any(
            layout and layout.form == "keyed" and sort.kind is list for sort, layout in self._layouts.items()
        )
        if has_places and not all(map(is_place, kinds)):
            raise ToldApartError
        return list(kinds)

    def _told_apart_by(self, look: Step | Exit, names: list[Any]) -> Iterator[set[Any]]:
        if self._heap.runs_user_code and not all(type(name) in (int, str) for name in names):
            raise ToldApartError
        results = defaultdict(set)
        for name in names:
            try:
                result = self._evaluate(look, name)
                results[result if type(result) is Method else appearance(result, self._heap)].add(name)
            except (Refusal, Deoptimisation, ToldApartError):
                raise ToldApartError from None
            except Exception:
                results[None].add(name)
        return iter(results.values())

    def _evaluate(self, look: Step | Exit, name: Any) -> Any:
        if not isinstance(look, Step):
            return bool(name)
        known = self._uses.flows.known
        operands = [known.operand(each) for each in look.args]
        values = [each.value if isinstance(each, Const) else name for each in operands]
        fixed = [each.value for each in operands if isinstance(each, Const)]
        if look.op == "is" and not any(each is None or isinstance(each, Enum | type) for each in fixed):
            raise ToldApartError
        if self._heap.runs_user_code and not all(type(each) in (int, str, type(None)) for each in fixed):
            raise ToldApartError
        if not isinstance(operands[0], Const) and (method := self._uses.method(look)):
            values[0] = look_up(values[1], method)
        return evaluate(look, values, self._heap)
