"""Graph analysis and solvers in machine code, for large chains in doubles. This module alone loads no LLVM."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueodds.chain import Chain
from trueodds.solve import plan

if TYPE_CHECKING:
    from trueodds.solve.native.graph import Graph


def large_graph(chain: Chain, *, best_play: bool = False, longest_cycle: int = 0) -> Graph | None:
    """None if the chain is small, or if no machine code can be made here."""
    if not plan.solves_natively(chain, best_play=best_play, longest_cycle=longest_cycle):
        return None
    try:
        from trueodds.solve.kernels.jit import require_machine_code
        from trueodds.solve.native.graph import Graph

        require_machine_code()
        return Graph.of(chain)
    except (ImportError, OSError):
        return None
