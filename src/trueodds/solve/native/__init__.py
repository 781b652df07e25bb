"""Graph analysis and solvers in machine code, for large chains in doubles. This module alone loads no Numba."""

from __future__ import annotations

from typing import TYPE_CHECKING

from trueodds.chain import Chain

if TYPE_CHECKING:
    from trueodds.solve.native.graph import Graph

#: Plain Python gets through this many edges in about the time that it takes to load Numba.
_WORTH_LOADING = 200_000
#: Arrays come from the native engine, which starts only on a model that is still growing.
_WORTH_LOADING_FOR_ARRAYS = 20_000


def large_graph(chain: Chain) -> Graph | None:
    """None if the chain is small, or if Numba cannot be loaded."""
    if len(chain.targets) < (_WORTH_LOADING_FOR_ARRAYS if hasattr(chain.targets, "tolist") else _WORTH_LOADING):
        return None
    try:
        from trueodds.solve.native.graph import Graph
    except (ImportError, OSError):
        return None
    return Graph.of(chain)
