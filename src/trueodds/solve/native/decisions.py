"""A large chain's decisions as columns, so that none need be an object until it is looked at."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, repeat
from typing import Any, NamedTuple

import numpy as np

from trueodds.decision import Decision
from trueodds.solve.decisions.process import knowledge
from trueodds.solve.kernels import Array


class Column(NamedTuple):
    """Row i holds `values[codes[i]]`."""

    values: list[Any]
    codes: Array

    def at(self, row: int) -> Any:
        return self.values[self.codes[row]]

    def among(self, numbers: dict[Any, int]) -> Array:
        """Its codes in a numbering that other columns share."""
        shared: Array = np.array([numbers.setdefault(value, len(numbers)) for value in self.values])[self.codes]
        return shared


class Site(NamedTuple):
    """The states that stand at one call of `choose`, ascending."""

    states: Array
    names: Column
    options: Column
    seen: dict[str, Column]

    def at(self, row: int) -> Decision:
        seen = tuple((name, column.at(row)) for name, column in self.seen.items())
        return Decision(self.names.at(row), self.options.at(row), seen)

    def all(self) -> Iterator[Decision]:
        def each(values: list[Any], codes: Array) -> Iterator[Any]:
            return map(values.__getitem__, codes.tolist())

        sights = [each(list(zip(repeat(name), values)), codes) for name, (values, codes) in self.seen.items()]
        return map(
            Decision, each(*self.names), each(*self.options), zip(*sights, strict=True) if sights else repeat(())
        )


class PackedDecisions(Mapping[int, Decision]):
    def __init__(self, sites: Sequence[Site]) -> None:
        self.sites = sites

    @cached_property
    def _unpacked(self) -> dict[int, Decision]:
        return {state: it for site in self.sites for state, it in zip(site.states.tolist(), site.all(), strict=True)}

    def __len__(self) -> int:
        return sum(len(site.states) for site in self.sites)

    def __iter__(self) -> Iterator[int]:
        return iter(self._unpacked)

    def __getitem__(self, state: int) -> Decision:
        if "_unpacked" in vars(self):
            return self._unpacked[state]
        for site in self.sites:
            if (row := int(site.states.searchsorted(state))) < len(site.states) and site.states[row] == state:
                return site.at(row)
        raise KeyError(state)


class Situations(NamedTuple):
    """What the players can tell apart, numbered as in a `Process`."""

    #: The deciding states, and the situation of each.
    states: Array
    of_states: Array
    #: By situation: its first state, and its decision's name.
    firsts: Array
    names: Column

    @classmethod
    def among(cls, decisions: Mapping[int, Decision]) -> Situations:
        names: dict[str, int] = {}
        if isinstance(decisions, PackedDecisions) and decisions:
            alike = defaultdict(list)
            for site in decisions.sites:
                alike[frozenset(site.seen)].append(site)
            sites = [site for group in alike.values() for site in group]
            states = np.concatenate([site.states for site in sites])
            named = np.concatenate([site.names.among(names) for site in sites])
            keys = np.concatenate([_keys(group) * len(alike) + place for place, group in enumerate(alike.values())])
        else:
            known: dict[Hashable, int] = defaultdict(count().__next__)
            states = np.fromiter(decisions, np.int64)
            named = np.array([names.setdefault(it.name, len(names)) for it in decisions.values()], np.int64)
            keys = np.array([known[knowledge(it)] for it in decisions.values()], np.int64)
        order = states.argsort(kind="stable")
        _, firsts, keys = np.unique(keys[order], return_index=True, return_inverse=True)
        rows = order[np.sort(firsts)]
        return cls(states[order], firsts.argsort().argsort()[keys], states[rows], Column(list(names), named[rows]))


def _keys(sites: Sequence[Site]) -> Array:
    """Equal for decisions that look the same. All these sites see the same variables."""
    columns = [[site.names for site in sites], [site.options for site in sites]]
    columns += [[site.seen[name] for site in sites] for name in sites[0].seen]
    keys = np.zeros(sum(len(site.states) for site in sites), np.int64)
    for parts in columns:
        numbers: dict[Any, int] = {}
        codes = np.concatenate([part.among(numbers) for part in parts])
        keys = keys * len(numbers) + codes
        if keys.max() >= 2**31:
            keys = np.unique(keys, return_inverse=True)[1]
    return keys
