"""The little of Vega-Lite that the charts use. Altair would take longer to load than most questions take to answer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Any

from trueodds.quick_classes import dataclass

Spec = dict[str, Any]

_TYPES = {"Q": "quantitative", "O": "ordinal", "N": "nominal"}


def channel(typed_field: str, **properties: Any) -> Spec:
    """
    >>> channel("size:Q", stack=None)
    {'field': 'size', 'type': 'quantitative', 'stack': None}
    """
    name, _, kind = typed_field.partition(":")
    return {"field": name, **({"type": _TYPES[kind]} if kind else {}), **properties}


def expr(code: str) -> Spec:
    return {"expr": code}


def either(test: str, value: Any, otherwise: Any) -> Spec:
    return {"condition": {"test": test, "value": value}, "value": otherwise}


@dataclass(frozen=True)
class Layer:
    rows: Sequence[Spec]
    look: Spec = field(default_factory=dict)
    encoding: Spec = field(default_factory=dict)
    transforms: Sequence[Spec] = ()

    def mark(self, kind: str, **properties: Any) -> Layer:
        return replace(self, look={"type": kind, **properties})

    def encode(self, **channels: Spec | str) -> Layer:
        added = {name: channel(it) if isinstance(it, str) else it for name, it in channels.items()}
        return replace(self, encoding=self.encoding | added)

    def transform(self, **step: Any) -> Layer:
        return replace(self, transforms=[*self.transforms, step])

    def calculate(self, name: str, code: str) -> Layer:
        return self.transform(calculate=code, **{"as": name})


@dataclass(frozen=True)
class Chart:
    layers: Sequence[Layer]
    height: int
    #: None where it takes the room that it is given.
    width: int | None = None
    params: Mapping[str, Any] = field(default_factory=dict)

    def with_params(self, **params: Any) -> Chart:
        return replace(self, params={**self.params, **params})

    def spec(self, prefix: str = "data") -> Spec:
        """Layers with the same rows share one dataset, whose name starts with `prefix`."""
        tables = {id(layer.rows): layer.rows for layer in self.layers}
        names = {key: f"{prefix}-{number}" for number, key in enumerate(tables)}
        layers = [
            {
                "data": {"name": names[id(it.rows)]},
                "mark": it.look,
                "encoding": it.encoding,
                "transform": [*it.transforms],
            }
            for it in self.layers
        ]
        return {
            "layer": layers,
            "height": self.height,
            **({} if self.width is None else {"width": self.width}),
            "params": [{"name": name, "value": value} for name, value in self.params.items()],
            "datasets": {names[key]: rows for key, rows in tables.items()},
        }
