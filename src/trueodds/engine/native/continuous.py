"""Continuous draws, which give the very floats that `random` does from the same uniform ones."""

from __future__ import annotations

import math
from collections.abc import Callable

from trueodds.engine.native.arithmetic import intrinsic, real_constant
from trueodds.engine.native.assembly import Value

Uniform = Callable[[], Value]


def _above_zero(uniform: Uniform) -> Value:
    drawn = uniform()
    return real_constant(drawn, 1).apply("fsub", drawn)


def _minus_log(number: Value) -> Value:
    return intrinsic("log", number).apply("fmul", real_constant(number, -1))


def _exponential(uniform: Uniform, rate: Value) -> Value:
    return _minus_log(_above_zero(uniform)).apply("fdiv", rate)


def _normal(uniform: Uniform, mean: Value, deviation: Value) -> Value:
    """Kinderman and Monahan's ratio of uniforms."""
    with mean.code.loop() as accepted:
        across, up = uniform().apply("fsub", real_constant(mean, 0.5)), _above_zero(uniform)
        ratio = real_constant(mean, 4 * math.exp(-0.5) / math.sqrt(2)).apply("fmul", across).apply("fdiv", up)
        bound = ratio.apply("fmul", ratio).apply("fdiv", real_constant(mean, 4))
        mean.code.leave_if(bound.apply("fcmp ole", _minus_log(up), "i1"), accepted)
    return mean.apply("fadd", ratio.apply("fmul", deviation))


def _log_normal(uniform: Uniform, mean: Value, deviation: Value) -> Value:
    return intrinsic("exp", _normal(uniform, mean, deviation))


DRAWS: dict[object, Callable[..., Value]] = {
    "expovariate": _exponential,
    "normalvariate": _normal,
    "lognormvariate": _log_normal,
}
