"""NumPy's functions that call the model's own."""

from typing import Any

from trueodds.language.intrinsics import refuse
from trueodds.program.numpy_arguments import calls_of, result_type, shaped


def vectorize(pyfunc: Any, otypes: Any = None) -> Any:
    return lambda *args: vectorized(pyfunc, otypes, *args)


def vectorized(function: Any, otypes: Any, /, *args: Any) -> Any:
    """Without `otypes`, NumPy makes one call more, and gives every result the type of that one."""
    shape, first, rows = calls_of(args)
    if otypes is not None and len(otypes) != 1:
        refuse("A function made by numpy.vectorize gives several results.", "Write a loop.")
    dtype = result_type(function(*first)) if otypes is None else otypes[0]
    return shaped([function(*row) for row in rows], dtype, shape)
