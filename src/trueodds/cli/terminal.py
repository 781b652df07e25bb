"""Standard output and standard error, whatever is at their other end."""

from __future__ import annotations

import io
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from trueodds.errors import InputError
from trueodds.present.formats.columns import BAR, HALF_BAR, Heading
from trueodds.present.values import printable

_ASCII_BARS = str.maketrans({BAR: "#", HALF_BAR: " "})
_WIDTH = 80
_WIDEST = 120


def width() -> int:
    """A pipe or file always gets 80 columns, so that its text does not depend on the window."""
    return max(min(shutil.get_terminal_size().columns, _WIDEST), _WIDTH // 2) if sys.stdout.isatty() else _WIDTH


def tell(message: str) -> None:
    """Says something that is no part of the result."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


def write(lines: Iterable[str], *, for_reading: bool) -> None:
    """Text for reading bends to the terminal's code page. Any other format is UTF-8."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if for_reading else "utf-8", errors="backslashreplace")
    if not (BAR + HALF_BAR).encode(sys.stdout.encoding or "utf-8", "ignore").decode(sys.stdout.encoding or "utf-8")[1:]:
        lines = (line if isinstance(line, Heading) else line.translate(_ASCII_BARS).rstrip() for line in lines)
    try:
        if for_reading and sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
            _write_with_bold(lines)
        else:
            sys.stdout.writelines(f"{line}\n" for line in lines)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes again as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"Cannot write the result: {error.strerror}.") from error


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A function of (done, total) that moves a bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(description, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)


def _write_with_bold(lines: Iterable[str]) -> None:
    from rich.console import Console

    console = Console(highlight=False)
    for line in lines:
        if isinstance(line, Heading):
            console.out(line, style="bold")
        else:
            print(line)
