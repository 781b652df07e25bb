"""A total without a bound that is divided, as in `min(4, total // 4)`. It is solved where large results are alike."""

from __future__ import annotations

from collections.abc import Sequence

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.effort import Declined
from trueodds.summaries.nodes import FAR, MIN, Node, Sort, below

_CAPS = (4, 16, 64)


class Quotients:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        #: Each is an unknown until it is asked about, so no inference can take it for something else.
        self._made: dict[Node, tuple[Node, int]] = {}

    def of(self, total: Node, divisor: int) -> Node:
        quotient = self._circuit.unknown(range(total.low // divisor, max(FAR, total.high + 1)))
        self._made[quotient] = total, divisor
        return quotient

    def capped(self, roots: Sequence[Node]) -> Sequence[Node]:
        circuit = self._circuit
        while self._made and (quotient := next(filter(self._made.__contains__, nodes := below(roots)), None)):
            total, divisor = self._made[quotient]
            stopped = circuit.fold(
                MIN, [total, circuit.constant(self._cap(quotient, nodes, roots) * divisor)], Sort.INT
            )
            circuit.effort.expect(stopped.size)
            table = circuit.table({number: number // divisor for number in stopped.values})
            new = circuit.replaced(nodes, {quotient: circuit.map(table, stopped, Sort.INT)})
            roots = [new[root] for root in roots]
        return roots

    def _cap(self, quotient: Node, nodes: list[Node], roots: Sequence[Node]) -> int:
        """A number from which on all that is read of it plainly stays the same."""
        own = {quotient}
        for node in nodes:
            if not own.isdisjoint(node.args) and all(each in own or each.is_constant for each in node.args):
                own.add(node)
        shown = own.intersection([*roots, *(each for node in nodes if node not in own for each in node.args)])
        for cap in (quotient.low + each for each in _CAPS):
            new = self._circuit.replaced(below(shown), {quotient: self._circuit.unknown(range(cap, quotient.high + 1))})
            if all(new[node].is_constant for node in shown):
                return cap
        raise Declined("a total without a bound is divided, and read in full")
