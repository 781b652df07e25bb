"""Runs ordinary Python on a console's generator, with no compiler involved."""

from __future__ import annotations

import gc
import pickle
import random
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import BuiltinFunctionType, CellType, FunctionType, MethodType
from typing import Any, NoReturn
from unittest.mock import patch

from trueodds.consoles.console import Console
from trueodds.consoles.draws import Machine, draws
from trueodds.errors import InputError, ModelError
from trueodds.language.prelude import draws as prelude
from trueodds.program.ideal import generator_types
from trueodds.program.operations import OPERATIONS
from trueodds.wiring import burner

#: The methods of `random.Random` that the prelude defines.
_METHODS = [
    name for name in vars(prelude) if not name.startswith("_") and name != "seed" and hasattr(random.Random, name)
]


class Running:
    """A console's generator, as the code in a `with seeded(...)` block has left it."""

    def __init__(self, generator: Console, registers: dict[str, int]) -> None:
        self._generator, self._registers = generator, registers

    @property
    def seed(self) -> int:
        """The seed that would go on from here. Setting it is much quicker than a new `with` block."""
        return self._registers["state"] ^ self._generator.scramble

    @seed.setter
    def seed(self, seed: int) -> None:
        self._registers.update(state=self._generator.state_of(seed), steps=0)

    @property
    def steps(self) -> int:
        """How many steps it has taken since it was seeded."""
        return self._registers["steps"]


def plain_draws(generator: Console, seed: int) -> tuple[Running, dict[str, Any], Callable[[int], None]]:
    """The generator at that seed, the methods of `random.Random` (and `randbelow`) that draw from it, and `burn`."""
    registers = {"state": generator.state_of(seed), "steps": 0}
    own_draws = draws(generator, Machine(registers.__getitem__, registers.__setitem__, _refuse, secrets.randbelow))
    methods = _prelude_over(own_draws)
    return Running(generator, registers), {name: methods[name] for name in (*_METHODS, "randbelow")}, own_draws["burn"]


@contextmanager
def running(generator: Console, seed: int) -> Iterator[Running]:
    if generator.varies:
        raise InputError(
            "The steps between draws vary, so a seed has no one outcome to replay.", fix="Give one number of steps."
        )
    state, methods, burn = plain_draws(generator, seed)
    generators, method_types = generator_types(), (MethodType, BuiltinFunctionType)
    found = [each for each in gc.get_objects() if type(each) in generators or type(each) in method_types]
    ideal = [(each, pickle.dumps(each)) for each in found if type(each) in generators]
    # `from random import randrange` holds a method that was bound before any patch.
    bound = [each for each in found if type(each) in method_types and _is_draw(each)]
    with ExitStack() as undo:
        for name in _METHODS:
            undo.enter_context(patch.object(random.Random, name, methods[name]))
        for name in ("random", "getrandbits"):
            undo.enter_context(patch.object(random.SystemRandom, name, methods[name]))
        undo.enter_context(patch.object(secrets, "randbelow", methods["randbelow"]))
        _replace_everywhere(bound, lambda method: _redirected(method, methods[_name_of(method)], undo), undo)
        undo.callback(burner.reset, burner.set(burn))
        yield state
    if any(pickle.dumps(each) != before for each, before in ideal):
        _refuse(
            "Something drew from Python's or NumPy's generator, where it could not be redirected to the console's.",
            "Call random's functions by name, not through a default argument or a tuple, and do not seed it. "
            "For NumPy's draws, use simulate(..., console=).",
        )


def _refuse(cause: str, fix: str) -> NoReturn:
    raise ModelError(cause, fix=fix)


def _prelude_over(console_draws: dict[str, Callable[..., Any]]) -> dict[str, Any]:
    """The compiler's own definitions of `randint`, `sample` and the rest, with working intrinsics."""

    def apply(op: str, *args: Any, detail: Any = None) -> Any:
        function = OPERATIONS[op].function
        assert function is not None
        # The one operation that wants the heap, "deck", only checks its list.
        return args[0] if op == "deck" else function(*args, *([] if detail is None else [detail]))

    namespace = dict(vars(prelude))
    for name, function in vars(prelude).items():
        if isinstance(function, FunctionType) and function.__module__ == prelude.__name__:
            namespace[name] = FunctionType(function.__code__, namespace, name, function.__defaults__)
            namespace[name].__kwdefaults__ = function.__kwdefaults__
    namespace.update(draw=lambda kind, *args: console_draws[kind](*args), apply=apply, refuse=_refuse)
    return namespace


def _name_of(method: Any) -> str:
    return str(getattr(method, "__name__", ""))


def _is_draw(method: Any) -> bool:
    return issubclass(type(method.__self__), random.Random) and _name_of(method) in _METHODS


def _redirected(method: Any, to: Callable[..., Any], undo: ExitStack) -> Any:
    """A module that is imported inside the block keeps this, so afterwards it must lead to the method again."""
    stand_in: Any = partial(to, None)
    undo.callback(stand_in.__setstate__, (method, (), {}, None))
    return stand_in


def _replace_everywhere(old: list[Any], new: Callable[[Any], Any], undo: ExitStack) -> None:
    ids = set(map(id, old))
    for holder in gc.get_referrers(*old):
        if type(holder) is dict:
            for key in [key for key, value in holder.items() if id(value) in ids]:
                undo.callback(holder.__setitem__, key, holder[key])
                holder[key] = new(holder[key])
        elif type(holder) is CellType:
            undo.callback(setattr, holder, "cell_contents", holder.cell_contents)
            holder.cell_contents = new(holder.cell_contents)
