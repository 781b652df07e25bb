"""What the prelude is written in. The compiler replaces each call, so none of these ever runs."""

from typing import Any, NoReturn


def draw(kind: str, *args: Any) -> Any:
    """Becomes an `ir.Draw`."""
    raise NotImplementedError


def apply(op: str, *args: Any, detail: Any = None) -> Any:
    """Becomes an `ir.Step`."""
    raise NotImplementedError


def refuse(cause: str, fix: str) -> NoReturn:
    """Becomes an `ir.Refuse`."""
    raise NotImplementedError
