"""Which random number generators may be taken for ideal: the libraries' own, each with a stream to itself."""

from __future__ import annotations

import copy
import random
import sys
from collections.abc import Iterable
from types import FrameType
from typing import Any

from trueodds.errors import ModelError
from trueodds.program.heap import reachable
from trueodds.program.ir import Const, Exit, Step
from trueodds.program.library import is_user_code
from trueodds.program.signals import refusal

#: Two generators are twins if one is about to give what the other gives within this many bytes.
_LOOK_AHEAD = 1 << 16
_TELLTALE = 16
TWINS = "Two generators were seeded alike, or one is a copy of the other, so their draws are not independent."
SHARE_ONE = "Let the whole model draw from one generator."


def generator_types() -> tuple[type, ...]:
    numpy_random = sys.modules.get("numpy.random")
    return (random.Random, numpy_random.RandomState, numpy_random.Generator) if numpy_random else (random.Random,)


def require_ideal(objects: Iterable[Any], instructions: Iterable[Step | Exit]) -> None:
    """`objects` is all that the program's constants lead to."""
    kinds = generator_types()
    generators = [thing for thing in objects if issubclass(type(thing), kinds)]
    for generator in generators:
        if name := _overridden(generator):
            cause = f"This {type(generator).__name__} overrides {name}(), so its draws may not be ideal."
            fix = "Write the altered draw as a function over `random`. For a game's own generator, define a Console."
            raise _refusal_at_first_use(generator, instructions, cause, fix)
    if (twin := twin_among(generators)) is not None:
        raise _refusal_at_first_use(twin, instructions, TWINS, SHARE_ONE)


def refuse_copying(frame: FrameType) -> None:
    """For each call that library code makes. Copying a generator goes through what pickles it."""
    module = frame.f_globals.get("__name__")
    if module == "numpy.random._pickle" or (module == "random" and frame.f_code.co_name == "__reduce__"):
        raise refusal("A generator is copied here, and the copy would repeat its draws.", SHARE_ONE)


def _overridden(generator: Any) -> str | None:
    """The library's draws call one another, so any one of them can change the rest."""
    own = [kind for kind in type(generator).__mro__ if is_user_code(kind)]
    library = next(kind for kind in type(generator).__mro__ if kind not in own)
    names = [name for holder in (generator, *own) for name in getattr(holder, "__dict__", ())]
    return next((name for name in names if not name.startswith("__") and callable(getattr(library, name, 0))), None)


def twin_among(generators: list[Any]) -> Any:
    # NumPy's generators can take turns at one source.
    by_source = {id(getattr(each, "_bit_generator", each)): each for each in generators}
    seeded = [each for each in by_source.values() if not isinstance(each, random.SystemRandom)]
    streams = [_bytes_ahead(each) for each in seeded] if len(seeded) > 1 else []
    for generator, own in zip(seeded, streams, strict=False):
        if any(other is not own and own[:_TELLTALE] in other for other in streams):
            return generator
    return None


def _bytes_ahead(generator: Any) -> bytes:
    if isinstance(generator, random.Random):
        spare = random.Random(0)
        spare.setstate(random.Random.getstate(generator))
        return spare.randbytes(_LOOK_AHEAD)
    return bytes(sys.modules["numpy.random"].Generator(copy.deepcopy(generator._bit_generator)).bytes(_LOOK_AHEAD))


def _refusal_at_first_use(generator: Any, instructions: Iterable[Step | Exit], cause: str, fix: str) -> ModelError:
    spans = (
        step.span
        for step in instructions
        if id(generator) in reachable(given.value for given in step.args if isinstance(given, Const))
    )
    return ModelError(cause, span=next(spans), fix=fix)
