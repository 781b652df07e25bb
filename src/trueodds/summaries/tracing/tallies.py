"""`counts[day] += 1` over many keys. Each count stays one node over the keys so far, as in a `Counter` of them."""

from collections.abc import Mapping
from typing import Any

from trueodds.summaries.nodes import MIN, Kind, Monoid, Node, Sort
from trueodds.summaries.tracing.algebra import Algebra, is_whole

_FEWEST_KEYS = 41


def counted(algebra: Algebra, key: Node, olds: Mapping[int, Any], new: Any) -> dict[int, Node] | None:
    """The count for each number of the key, if the new value is one more than the old. None is for any other store."""
    if key.size < _FEWEST_KEYS or not all(map(is_whole, (new, *olds.values()))):
        return None
    circuit, new, counts = algebra.circuit, algebra.node(new), {at: algebra.node(it) for at, it in olds.items()}
    if (keys := _keys_behind(counts, algebra.node(0))) is None:
        return None
    cap, old = new.detail.cap if new.kind is Kind.FOLD else None, circuit.pick(key, counts)

    def capped(count: Node) -> Node:
        return count if cap is None or count.high <= cap else circuit.fold(MIN, [count, algebra.node(cap)], Sort.INT)

    if new is not (algebra.add(old, 1) if cap is None else circuit.update(Monoid("add", cap), old, algebra.node(1))):
        return None
    if keys and any(count is not capped(count.base) for count in counts.values()):
        return None
    return {number: capped(circuit.matches(number, (*keys, key))) for number in counts}


def arrived(algebra: Algebra, key: Node, tests: Mapping[int, Node]) -> dict[int, Node] | None:
    """The tests of whether each number is there, once the key is. None unless they were all about the same keys."""
    if key.size < _FEWEST_KEYS or (keys := _keys_behind(tests, algebra.circuit.false)) is None:
        return None
    if keys and any(test is not algebra.less(0, test.base) for test in tests.values()):
        return None
    if key in keys:
        return dict(tests)
    return {number: algebra.less(0, algebra.circuit.matches(number, (*keys, key))) for number in tests}


def _keys_behind(nodes: Mapping[int, Node], empty: Node) -> tuple[Node, ...] | None:
    """The keys among which each node looks for its number."""
    if all(node is empty for node in nodes.values()):
        return ()
    keys = next(iter(nodes.values())).base.args
    are_alike = all(
        (it.base.kind, it.base.detail, it.base.args) == (Kind.MATCHES, at, keys) for at, it in nodes.items()
    )
    return keys if are_alike else None
