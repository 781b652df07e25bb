"""The result of `explain`: a model's state, draws and decisions, and its size."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import field

from trueodds.chain import Chain
from trueodds.errors import Span
from trueodds.quick_classes import dataclass


@dataclass(frozen=True)
class Explanation:
    #: For each variable that is part of the state, how many different values it was seen with.
    state: dict[str, int]
    counters: tuple[str, ...]
    constants: tuple[str, ...]
    draws: list[tuple[Span, str]]
    #: The names of the passes that shrank it, and of the methods that solved its regions.
    reductions: tuple[str, ...]
    decisions: tuple[str, ...]
    engine: str
    engine_reason: str
    states: int
    transitions: int
    #: Whether those are all.
    complete: bool
    endless: bool
    chain: Chain = field(repr=False)
    variables: Callable[[int], Mapping[str, Hashable]] = field(repr=False)
