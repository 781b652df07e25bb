"""Loads a model from a user's file."""

from __future__ import annotations

import runpy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from trueodds.errors import InputError, Span, nearest_names
from trueodds.model import Model
from trueodds.scripts.spec import parse


@dataclass(frozen=True)
class Loaded:
    model: Model
    notes: list[str]
    skipped: list[Span]


def load(
    spec: str, params: Mapping[str, Any] | None = None, calls: Literal["fresh", "repeated"] | None = None
) -> Loaded:
    path, target = parse(spec)
    names = runpy.run_path(path)
    if target not in names:
        raise InputError(f"{path} has no function {target!r}.", fix=nearest_names(target, names))
    return Loaded(Model(names[target], dict(params or {}), calls), [], [])
