"""Ends the command without a traceback after Ctrl-C, wherever that strikes."""

from __future__ import annotations

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

INTERRUPTED = 130


@contextmanager
def quiet_on_ctrl_c() -> Iterator[None]:
    """Goes round the whole process. An interrupted library may raise another error in Ctrl-C's place, or none."""
    heard: list[int] = []
    report = sys.unraisablehook

    def hear(number: int, frame: Any) -> None:
        heard.append(number)
        raise KeyboardInterrupt

    def unraisable(event: Any) -> None:
        if isinstance(event.exc_value, KeyboardInterrupt):
            # Python drops an error in a destructor or a callback. A moment later it is past that.
            # A real signal would be lost, if the timer inherits the deafness in which workers are started.
            again = threading.Timer(0.05, _thread.interrupt_main)
            again.daemon = True
            again.start()
        elif not heard:
            report(event)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, hear)
    sys.unraisablehook = unraisable
    try:
        yield
    except BaseException:
        if heard:
            # While Python shuts down, a second press ends it at once.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            sys.exit(INTERRUPTED)
        raise
