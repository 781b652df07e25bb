"""A deque, held as a record of a list and its greatest length."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from trueodds.summaries.tracing import lists
from trueodds.summaries.tracing.machine import Machine, NoRule
from trueodds.summaries.tracing.shapes import Listed, Record, Ref


def _parts(machine: Machine, queue: Any) -> tuple[Ref, int | None]:
    if type(queue) is not Ref or not isinstance(record := machine.content(queue), Record):
        raise NoRule
    return record.attributes["items"], machine.known(record.attributes["maxlen"])


def _new(machine: Machine, items: Any, /) -> Ref:
    return machine.new(Record(deque, {"items": machine.new(lists.joined(machine.listed(items))), "maxlen": None}))


def _append(machine: Machine, queue: Any, item: Any, /, is_left: bool = False) -> None:
    (items, longest), step = _parts(machine, queue), -1 if is_left else 1
    held = [*lists.solid(machine, items)[::step], item]
    kept = held if longest is None else held[max(len(held) - longest, 0) :]
    machine.change(items, lists.of_items(machine, kept[::step]))


RULES: dict[Any, Callable[..., Any]] = {
    deque: _new,
    deque.append: lambda machine, queue, item, /: _append(machine, queue, item),
    deque.appendleft: lambda machine, queue, item, /: _append(machine, queue, item, is_left=True),
    deque.pop: lambda machine, queue, /: lists.pop(machine, _parts(machine, queue)[0]),
    deque.popleft: lambda machine, queue, /: lists.pop(machine, _parts(machine, queue)[0], 0),
    deque.clear: lambda machine, queue, /: machine.change(_parts(machine, queue)[0], Listed(())),
}
