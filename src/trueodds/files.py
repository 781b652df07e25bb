"""Writing a file so that a failure leaves the earlier one whole."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from trueodds.errors import InputError

#: What `kill` sends, and a closed terminal. They end Python without running any `finally`.
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def require_writable(path: Path) -> None:
    """For failing before the work is done rather than after."""
    with _explained(path):
        if "\0" in str(path):
            raise OSError(0, "no file can have that name")
        if not path.exists():
            path.parent.stat()
        elif not os.access(path, os.W_OK):
            raise PermissionError(0, "the file is read-only")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only once it is complete."""
    require_writable(path)
    with _explained(path):
        if path.exists() and not path.is_file():
            # A device or pipe cannot be replaced, and a folder fails as it is opened.
            yield path
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".trueodds-{os.urandom(8).hex()}{target.suffix}")
        with _removed_afterwards(draft):
            yield draft
            if target.exists():
                import shutil

                shutil.copymode(target, draft)
            draft.replace(target)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}.", fix="Nothing was changed.") from error


@contextmanager
def _removed_afterwards(draft: Path) -> Iterator[None]:
    writer = os.getpid()

    def end(number: int, frame: FrameType | None) -> None:
        # A forked worker inherits this handler, but the draft is not its own.
        if os.getpid() == writer:
            draft.unlink(missing_ok=True)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    may_handle = threading.current_thread() is threading.main_thread()
    fatal = [number for number in _ENDINGS if may_handle and signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, end)
    try:
        yield
    finally:
        draft.unlink(missing_ok=True)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
