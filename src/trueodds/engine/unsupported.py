"""Why a model stays on the Python engine."""

from __future__ import annotations

from trueodds.errors import InputError, Span
from trueodds.host import collecting_seldom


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


def require_compiler() -> None:
    try:
        with collecting_seldom():
            import llvmlite.binding  # noqa: F401
            import numpy  # noqa: F401
    except (ImportError, OSError) as error:
        raise UnsupportedError(f"it needs llvmlite and NumPy, and loading them fails with: {error}") from None
