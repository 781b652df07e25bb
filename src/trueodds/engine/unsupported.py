"""Why a model stays on the Python engine."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from trueodds.errors import InputError, Span
from trueodds.host import collecting_seldom

_HUGE_PAGES = "NUMPY_MADVISE_HUGEPAGE"


class UnsupportedError(InputError):
    """The native engine cannot take this model. It reaches the user only if they insist on that engine."""

    def __init__(self, reason: str, span: Span | None = None) -> None:
        super().__init__(
            f"The native engine cannot take this model: {reason}.", span=span, fix="Use the engine auto or python."
        )
        self.reason = reason

    def __reduce__(self) -> tuple[type, tuple[str, Span | None]]:
        return UnsupportedError, (self.reason, self.span)

    @property
    def explanation(self) -> str:
        return f"{self.reason} ({self.span})" if self.span else self.reason


@contextmanager
def _without_huge_pages() -> Iterator[None]:
    """NumPy reads this as it is imported. A virtual machine is slow to supply huge pages that have lain idle."""
    is_ours = _HUGE_PAGES not in os.environ and "numpy" not in sys.modules
    if is_ours:
        os.environ[_HUGE_PAGES] = "0"
    try:
        yield
    finally:
        if is_ours:
            os.environ.pop(_HUGE_PAGES, None)


def require_compiler() -> None:
    try:
        with collecting_seldom(), _without_huge_pages():
            import llvmlite.binding  # noqa: F401
            import numpy  # noqa: F401
    except (ImportError, OSError) as error:
        raise UnsupportedError(f"it needs llvmlite and NumPy, and loading them fails with: {error}") from None
