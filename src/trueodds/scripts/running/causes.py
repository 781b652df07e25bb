"""Says why a value is unknown: a line has an effect, fails, or needs a library."""

from __future__ import annotations

import ast
import sys
import traceback
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from types import FrameType

from trueodds.errors import Span, TrueOddsError
from trueodds.no_effects import SCRIPT_MODULE, Act, Stopped, current_guard, is_library
from trueodds.scripts import known, syntax
from trueodds.scripts.running.instrumenting import Site
from trueodds.scripts.unknown import ARGUMENTS, Cause

_DISTRIBUTIONS = {"PIL": "pillow", "cv2": "opencv-python", "pylab": "matplotlib", "sklearn": "scikit-learn"}
_DISTRIBUTIONS |= {"yaml": "pyyaml", "bs4": "beautifulsoup4"}


def effect(stopped: Stopped, span: Span) -> Cause:
    """The guard forgets the call, since the run goes on without it."""
    if guard := current_guard():
        guard.stopped.clear()
    what = f"a line that {stopped.act}. Asking about a script has no effects, so that was not done"
    return Cause(what, span, is_quiet=isinstance(stopped.act, Act))


def failure(error: BaseException, site: Site) -> Cause:
    places = [Span(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    span = next((place for place in places[::-1] if not is_library(place.file) and place.text), site.span)
    if isinstance(error, TrueOddsError):
        return Cause(f"a line that fails: {error.cause.rstrip('.')}", error.span or span, error.fix or "")
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return library(error.name, span)
    if isinstance(error, IndexError | ValueError) and "argv" in map(syntax.last_name, ast.walk(site.node)):
        return Cause(ARGUMENTS, span)
    what = "the script exits" if isinstance(error, SystemExit) else f"{type(error).__name__}: {error}".rstrip(".")
    fix = "Run trueodds from the folder that you run the script from." * isinstance(error, FileNotFoundError)
    return Cause(f"a line that fails as the file loads: {what}", span, fix)


def is_installed(package: str) -> bool:
    return package in sys.modules or find_spec(package) is not None


def can_be_cured(cause: Cause) -> bool:
    if isinstance(cause.cure, str):
        return cause.cure not in known.NEVER_IMPORTED and is_installed(cause.cure)
    return cause.cure is not None


def library(package: str, span: Span) -> Cause:
    is_quiet = package in known.SHOWING
    if package in known.NEVER_IMPORTED:
        return Cause(f"{package}, which is not run as a script loads", span, cure=package, is_quiet=is_quiet)
    name = _DISTRIBUTIONS.get(package, package)
    fix = (
        f'Install it with: "{sys.executable}" -m pip install {name}\n'
        f"  (with pipx: pipx inject trueodds {name}; with uv: uv tool install trueodds --with {name}).\n"
        f"  If {package} is a file of yours, put it in the script's folder."
    )
    return Cause(f"{package}, which is not installed beside trueodds", span, fix, package, is_quiet)


def tries_around(frame: FrameType, sites: Sequence[Site]) -> Iterator[Site]:
    """The `try` statements whose handlers stand ready for the line that a frame is at."""
    if str(frame.f_globals.get("__name__")).startswith(SCRIPT_MODULE):
        for site in sites:
            node = site.node
            if isinstance(node, ast.Try) and node.handlers and site.source.path == frame.f_code.co_filename:
                yield from [site] * (node.lineno <= frame.f_lineno < node.handlers[0].lineno)


def may_be_handled(start: FrameType, sites: Sequence[Site]) -> bool:
    """Whether the script, or a library that has called it, may expect an error here."""
    for frame, _ in traceback.walk_stack(start):
        name, is_ours = frame.f_code.co_name, str(frame.f_globals.get("__name__")).startswith("trueodds.scripts")
        is_special = name.startswith("__") and name not in ("__init__", "__post_init__")
        if not is_ours and (is_special or is_library(frame.f_code.co_filename) or any(tries_around(frame, sites))):
            return True
        if name == "<module>" and frame.f_globals.get("__name__") == SCRIPT_MODULE:
            break
    return False
