"""Keeps a user's code from writing, deleting, renaming, starting a program or connecting.

Python announces each of these to audit hooks (PEP 578), however the call is spelled. This guards against accidents:
compiled libraries announce nothing, nor does a write to a file that is open already.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import field
from enum import StrEnum
from functools import cache
from types import FrameType
from typing import Any, NoReturn

from trueodds.errors import ModelError, Span
from trueodds.quick_classes import dataclass

#: The start of the name of every module made from a script.
SCRIPT_MODULE = "__script__"


class Act(StrEnum):
    WRITE = "writes a file"
    FOLDER = "makes a folder"
    REMOVE = "deletes or renames a file"
    SETTING = "changes a file's details or a setting"
    PROGRAM = "starts or stops a program"
    THREAD = "starts a thread"
    CONNECT = "connects to something"
    DATABASE = "opens a database"
    LATER = "leaves code to be run later"


#: Each audit event, with the places of the arguments that name what it changes.
_EVENTS: dict[str, tuple[Act, tuple[int, ...]]] = {
    event: (act, places)
    for act, places, events in [
        (Act.WRITE, (0,), "open os.truncate shutil.make_archive"),
        (Act.WRITE, (1,), "os.link os.symlink shutil.copyfile shutil.copytree shutil.unpack_archive"),
        (Act.WRITE, (1,), "_winapi.CopyFile2 _winapi.CreateJunction"),
        (Act.FOLDER, (0,), "os.mkdir"),
        (Act.REMOVE, (0,), "os.remove os.rmdir shutil.rmtree"),
        (Act.REMOVE, (0, 1), "os.rename shutil.move"),
        (Act.SETTING, (0,), "os.chflags os.chmod os.chown os.utime os.setxattr os.removexattr"),
        (Act.SETTING, (), "winreg.CreateKey winreg.DeleteKey winreg.DeleteValue winreg.SaveKey winreg.SetValue"),
        (Act.PROGRAM, (), "subprocess.Popen os.system os.exec os.spawn os.posix_spawn os.fork os.forkpty"),
        (Act.PROGRAM, (), "os.startfile os.kill os.killpg _posixsubprocess.fork_exec _winapi.CreateProcess"),
        # Python 3.11 does not announce this.
        (Act.THREAD, (), "_thread.start_new_thread _thread.start_joinable_thread"),
        (Act.CONNECT, (), "socket.connect socket.bind socket.sendto socket.sendmsg webbrowser.open syslog.syslog"),
        (Act.CONNECT, (), "socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr socket.getnameinfo"),
        (Act.DATABASE, (0,), "sqlite3.connect"),
    ]
    for event in events.split()
}
_WATCHED = frozenset({*_EVENTS, "os.listdir", "os.scandir"})
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_MOST_TRIES = 100
_LIBRARIES = (os.path.join(os.path.dirname(threading.__file__), ""), "<frozen", os.path.dirname(__file__) + os.sep)
#: What these do for themselves is no doing of the user's: they keep caches, and work in threads.
_TRUSTED = (
    *("importlib._bootstrap", "_frozen_importlib"),
    *("trueodds.solve", "trueodds.engine", "trueodds.host", "trueodds.scripts.effects.stand_ins"),
)
#: These are guarded wherever and whenever they run: a script's code, and ours that calls libraries for a model.
_ALWAYS_GUARDED = (SCRIPT_MODULE, "trueodds.program")


class Stopped(BaseException):
    """Ends a call before it has its effect. It passes through the user's `except Exception`."""

    def __init__(self, act: str, paths: tuple[Any, ...] = (), arguments: tuple[Any, ...] = ()) -> None:
        self.act, self.paths, self.arguments = act, paths, arguments
        self.frames = users_frames()

    def refusal(self) -> ModelError:
        spans = (Span(frame.f_code.co_filename, line) for frame, line, _ in self.frames)
        return ModelError(
            f"This line {self.act}, which asking about a model never does.",
            span=next((span for span in spans if span.text), None),
            fix="Move it to a part of the script that the model does not need.",
        )


@dataclass
class Guard:
    #: Is given the event and the name, when a file or a folder is about to be read.
    on_read: Callable[[str, Any], None] | None = None
    #: What was stopped, even if the user's code caught that.
    stopped: list[Stopped] = field(default_factory=list)


class _ThisThread(threading.local):
    guard: Guard | None = None


_thread = _ThisThread()


@contextmanager
def no_effects(on_read: Callable[[str, Any], None] | None = None) -> Iterator[Guard]:
    """Stops each effect that this thread attempts, and then raises a ModelError with the line of the first."""
    install()
    outer, guard = _thread.guard, Guard(on_read)
    _thread.guard = guard
    try:
        yield guard
    except (Stopped, Exception, SystemExit):
        if not guard.stopped:
            raise
    finally:
        _thread.guard = outer
        if len(guard.stopped) > _MOST_TRIES:
            sys.settrace(None)
    if guard.stopped:
        raise guard.stopped[0].refusal() from None


@cache
def install() -> None:
    """Python cannot remove an audit hook, so it is added only once it is needed."""

    # It is called for every `id()`, so it does next to nothing for other events.
    def hook(event: str, arguments: tuple[Any, ...], watched: frozenset[str] = _WATCHED) -> None:
        if event in watched:
            _judge(event, arguments)

    sys.addaudithook(hook)


def current_guard() -> Guard | None:
    return _thread.guard


def stop(act: str, paths: tuple[Any, ...] = (), arguments: tuple[Any, ...] = ()) -> NoReturn:
    stopped = Stopped(act, paths, arguments)
    if _thread.guard is None:
        raise stopped.refusal()
    _thread.guard.stopped.append(stopped)
    if len(_thread.guard.stopped) > _MOST_TRIES and stopped.frames:
        _break_out(stopped)
    raise stopped


def _break_out(stopped: Stopped) -> None:
    """Ends a loop that tries again for ever under a bare `except`, by raising from within that handler."""

    def trace(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            raise stopped
        return trace

    sys.settrace(lambda *_: None)
    for frame, _, _ in stopped.frames:
        frame.f_trace = trace


def is_library(path: str) -> bool:
    return path.startswith(_LIBRARIES) or "-packages" in path


def users_frames() -> list[tuple[FrameType, int, int]]:
    """The running frames that are not a library's, innermost first, each with its line and its instruction."""
    return [(one, one.f_lineno, one.f_lasti) for one in _stack() if not is_library(one.f_code.co_filename)]


def _stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def _judge(event: str, arguments: tuple[Any, ...]) -> None:
    guard = _thread.guard
    if event not in _EVENTS or (event == "open" and not arguments[2] & _WRITING):
        if guard and guard.on_read and is_users_doing():
            guard.on_read(event, arguments[0])
    elif not (event == "open" and arguments[0] == os.devnull) and is_users_doing():
        act, places = _EVENTS[event]
        stop(act, tuple(arguments[place] for place in places), arguments)


def is_users_doing() -> bool:
    """Whether what is running is to be guarded."""
    guard = _thread.guard
    for frame in _stack():
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(_TRUSTED):
            return False
        if module.startswith(_ALWAYS_GUARDED) or (guard and not is_library(frame.f_code.co_filename)):
            return True
    return guard is not None
