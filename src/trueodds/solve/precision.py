"""Raises the precision: tries a question in one arithmetic after another, until one is quick and accurate enough."""

from __future__ import annotations

import decimal
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

from trueodds.errors import TooLargeError
from trueodds.host import collection_paused
from trueodds.solve import plan
from trueodds.solve.arithmetic import DOUBLE, WIDE_CONTEXT, Arithmetic, CloseCallError, GaveUpError

Answer = TypeVar("Answer")


def with_enough_precision(arithmetics: Iterable[Arithmetic], question: Callable[[Arithmetic], Answer]) -> Answer:
    untried = deque(arithmetics)
    while untried:
        arithmetic = untried.popleft()
        try:
            with decimal.localcontext(WIDE_CONTEXT, prec=arithmetic.digits), collection_paused():
                return question(arithmetic)
        except CloseCallError:
            untried = untried or deque(plan.finer(arithmetic))
        except (GaveUpError, decimal.Underflow):
            pass
        except MemoryError:
            raise TooLargeError(
                "Solving ran out of memory.", fix="Ask about a smaller model, or use `simulate`."
            ) from None
        except (OverflowError, ImportError):
            # Only doubles overflow, and only their kernels need NumPy.
            if arithmetic is not DOUBLE:
                raise
    if arithmetic.exact:
        raise TooLargeError("The exact answer is too large to work out.", fix="Ask for floats instead: exact=False.")
    raise TooLargeError(
        "The equations for this answer are too large to solve accurately.",
        fix="Ask about a nearer outcome or a smaller model, or estimate it with `simulate`.",
    )
