"""Which code is the user's, and which library functions are known to be pure."""

from __future__ import annotations

import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from enum import Enum, EnumType
from functools import cache
from random import Random
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any

_PURE_BUILTINS = """abs all any ascii bin bool bytearray bytes callable chr complex dict divmod float format frozenset
    getattr hasattr hex int isinstance issubclass len list max min oct ord pow range repr round set slice sorted str
    sum tuple type object""".split()  # noqa: SIM905
_PURE_MODULES = {
    *("math", "cmath", "fractions", "decimal", "statistics", "bisect", "heapq", "operator", "string", "textwrap"),
    *("trueodds.errors", "trueodds.rationals", "trueodds.typed", "trueodds.scripts.unknown"),
    "trueodds.program.wording",
    *(f"trueodds.program.{name}_arguments" for name in ("draw", "iteration", "narration", "numpy")),
    *("collections", "copy", "enum", "re", "struct", "numpy", "scipy.special", "types", "dataclasses", "array"),
}
_PURE_TYPES = {
    *(int, bool, float, complex, str, bytes, bytearray, tuple, list, dict, set, frozenset, range, slice),
    *(deque, defaultdict, OrderedDict, Counter, object, BaseException, Exception),
}
#: Names in the pure modules that draw, call back, reach outside or give an iterator.
_IMPURE_NAMES = {
    *("samples", "kde_random", "call", "methodcaller", "getcontext", "setcontext", "localcontext", "FunctionType"),
    *("load", "loadtxt", "genfromtxt", "fromfile", "save", "savez", "savetxt", "tofile", "memmap", "empty"),
    *("empty_like", "put", "copyto", "place", "putmask", "fill_diagonal", "at", "namedtuple", "make_dataclass"),
    *("dataclass", "elements", "savez_compressed", "dump", "open_memmap"),
}
#: These change their first argument.
CHANGERS = {
    *("append", "extend", "insert", "remove", "pop", "clear", "sort", "reverse", "popitem", "setdefault", "update"),
    *("add", "discard", "difference_update", "intersection_update", "symmetric_difference_update", "subtract"),
    *("appendleft", "extendleft", "popleft", "rotate", "move_to_end", "fill", "resize", "partition"),
    *("heappush", "heappop", "heapify", "heapreplace", "heappushpop", "insort_left", "insort_right"),
    *("setitem", "delitem", "iadd", "isub", "imul", "ior", "iand", "ixor", "iconcat"),
    *("itruediv", "ifloordiv", "imod", "ipow", "ilshift", "irshift", "imatmul", "__isub__", "__iand__", "__ixor__"),
    *("put_along_axis", "itemset", "byteswap", "setfield", "fromlist", "frombytes"),
    *("__init__", "__setitem__", "__delitem__", "__setattr__", "__delattr__", "__iadd__", "__imul__", "__ior__"),
}
_PRIVATE_READERS = {"_replace", "_asdict", "_make"}
#: These give the same result whatever the order of a set among their arguments.
_ORDER_BLIND = {"len", "sorted", "min", "max", "sum", "any", "all", "set", "frozenset", "bool", "isinstance", "type"}
_ORDER_BLIND |= {"fsum", "prod", "copy", "deepcopy", "append", "insert", "get", "setdefault", "replace", "_replace"}

_LIVE_PACKAGES = {"logging", "threading", "multiprocessing", "concurrent", "asyncio", "tkinter", "turtle", "unittest"}
NUMPY_SCALARS = ("numpy.int64", "numpy.float64", "numpy.str_", "numpy.bool", "numpy.bool_")
#: The function with which the prelude makes an array of its draws.
ROW_OF = "trueodds.program.numpy_arguments.row_of"
_GENERATOR_TYPES = {"random.Random", "random.SystemRandom", "numpy.random.RandomState", "numpy.random.Generator"}


@cache
def is_user_module(name: str | None, file: str | None = None) -> bool:
    """Whether code in that module is followed rather than trusted or refused."""
    package = (name or "").partition(".")[0]
    if package == "trueodds":
        return (name or "").startswith(("trueodds.games", "trueodds.consoles", "trueodds.language.prelude"))
    if package in ("numpy", "scipy", "numba", "pandas", "matplotlib") or (name or "").startswith("namedtuple_"):
        return False
    if package not in sys.stdlib_module_names:
        return True
    # A user's own file may be named like a module of the standard library.
    library = random.__file__.removesuffix("random.py")
    return file is not None and not file.startswith((library, "<frozen"))


def is_user_code(thing: Any) -> bool:
    if isinstance(thing, FunctionType):
        return is_user_module(thing.__globals__.get("__name__"), thing.__globals__.get("__file__"))
    if isinstance(thing, ModuleType):
        return is_user_module(thing.__name__, getattr(thing, "__file__", None))
    if not isinstance(thing, type) or not is_written_in_python(thing):
        return False
    module = sys.modules.get(thing.__module__)
    listed = getattr(module, thing.__name__, None) is thing
    return is_user_module(thing.__module__) or (not listed and _has_user_code(thing))


def is_written_in_python(kind: type) -> bool:
    immutable, made_at_run_time = 1 << 8, 1 << 9
    is_cythons = not isinstance(kind.__module__, str) or kind.__module__.startswith("_cython")
    return kind.__flags__ & (immutable | made_at_run_time) == made_at_run_time and not is_cythons


def _has_user_code(kind: type) -> bool:
    return hasattr(kind, "_fields") or any(
        isinstance(member, FunctionType) and is_user_code(member) for member in vars(kind).values()
    )


def is_made_by_dataclass(function: FunctionType) -> bool:
    return function.__code__.co_qualname.startswith("__create_fn__")


def is_generator(thing: Any) -> bool:
    """Whether this is one of the random number generators that count as ideal."""
    return type_name(type(thing)) in _GENERATOR_TYPES


def is_array(thing: Any, or_subclass: bool = True) -> bool:
    """Whether it is NumPy's, which is not loaded for the sake of asking."""
    array = getattr(sys.modules.get("numpy"), "ndarray", ())
    return issubclass(type(thing), array) if or_subclass else type(thing) is array


def numpy_name(function: Any) -> str | None:
    """That of one of NumPy's own functions, or of a method of its arrays."""
    numpy, name = sys.modules.get("numpy"), getattr(function, "__name__", None)
    if numpy is None or type(name) is not str:
        return None
    return name if function is vars(numpy).get(name) or function is vars(numpy.ndarray).get(name) else None


def is_about_numpy_draws(function: Any) -> bool:
    """The prelude asks these what a draw can give. They neither change nor keep what they are given."""
    return getattr(function, "__module__", None) == "trueodds.program.numpy_arguments"


def is_library_container(thing: Any) -> bool:
    """Whether it is one of the standard library's that keep their items in attributes, and stand for no file."""
    kind = type(thing)
    if not is_written_in_python(kind) or kind.__module__.partition(".")[0] not in sys.stdlib_module_names:
        return False
    return hasattr(kind, "__contains__") and not hasattr(kind, "close") and not issubclass(kind, Enum | type)


def is_library_value(thing: Any) -> bool:
    """Whether it is the standard library's or NumPy's, and stands for no resource, generator or marker."""
    kind = type(thing)
    package = str(kind.__module__).partition(".")[0]
    if package in _LIVE_PACKAGES or not (package in sys.stdlib_module_names or package == "numpy"):
        return False
    if issubclass(kind, Enum | type | ModuleType | Random) or type_name(kind).startswith(
        ("numpy.random", "numpy.dtypes")
    ):
        return False
    if any(hasattr(kind, name) for name in ("close", "__del__", "__exit__", "__next__")):
        return False
    return not (is_written_in_python(kind) and any(it is thing for it in vars(sys.modules[package]).values()))


def type_name(kind: type) -> str:
    module = "numpy.random" if kind.__module__.startswith("numpy.random") else kind.__module__
    return f"{module}.{kind.__name__}"


def unbound(callee: Any) -> tuple[Any, tuple[Any, ...]]:
    """The function behind a bound method, and the object that it is bound to, if any."""
    if isinstance(callee, MethodType):
        return callee.__func__, (callee.__self__,)
    if isinstance(callee, BuiltinFunctionType) or type(callee).__name__ == "method-wrapper":
        owner = callee.__self__
        if owner is not None and not isinstance(owner, ModuleType | type):
            return getattr(type(owner), callee.__name__), (owner,)
    return callee, ()


def is_vectorized(function: Any) -> bool:
    """Whether NumPy has wrapped a Python function, and so hides what that reads."""
    kind = type(function).__name__
    return kind == "vectorize" or (kind == "ufunc" and function.__name__.endswith("(vectorized)"))


def is_pure(function: Any) -> bool:
    """Whether calling this unbound library function depends on nothing but its arguments."""
    name = getattr(function, "__name__", type(function).__name__)
    if name in _IMPURE_NAMES or is_vectorized(function) or type(function).__hash__ is None:
        return False
    if isinstance(function, EnumType):
        return True
    if is_user_code(function):
        return False
    if isinstance(function, type) and issubclass(function, BaseException):
        return True
    owner = getattr(function, "__objclass__", None) or getattr(function, "__self__", None)
    if isinstance(owner, type):
        is_view = owner.__name__.endswith(("_keys", "_values", "_items", "mappingproxy"))
        return owner in _PURE_TYPES or is_view or issubclass(owner, BaseException) or _in_pure_module(owner.__module__)
    module = getattr(function, "__module__", None) or type(function).__module__
    return name in _PURE_BUILTINS if module == "builtins" else _in_pure_module(module)


def _in_pure_module(module: str) -> bool:
    if module.startswith("numpy.random"):
        return False
    parts = module.lstrip("_").split(".")
    return parts[0] in _PURE_MODULES or ".".join(parts[:2]) in _PURE_MODULES or module in _PURE_MODULES


def changes_first_argument(function: Any) -> bool:
    name = getattr(function, "__name__", "")
    is_arithmetic = type(function).__name__ == "ufunc" or (name == "add" and not hasattr(function, "__objclass__"))
    is_private = name.startswith("_") and not name.endswith("__") and name not in _PRIVATE_READERS
    is_on_heap = getattr(function, "__module__", "") in ("heapq", "_heapq") and name not in ("nlargest", "nsmallest")
    return (name in CHANGERS and not is_arithmetic) or is_private or is_on_heap


def calls_only_special_methods(function: Any) -> bool:
    """Others may call any method of the objects that they are given, as `dict` calls `keys`."""
    name, owner = getattr(function, "__name__", ""), getattr(function, "__objclass__", None)
    if owner is not None:
        return owner in (list, tuple, set, frozenset, deque, dict) and not name.startswith(("update", "copy", "__"))
    module = str(getattr(function, "__module__", "")).lstrip("_")
    return function is not dict and module.partition(".")[0] in ("builtins", "math", "heapq", "bisect", "trueodds")


def ignores_set_order(function: Any) -> bool:
    name = getattr(function, "__name__", "")
    return name in _ORDER_BLIND or (getattr(function, "__objclass__", None) in (set, frozenset) and name != "pop")


def full_name(function: Any) -> str:
    name = getattr(function, "__qualname__", None) or type(function).__name__
    module = getattr(function, "__module__", None)
    return name if module in (None, "builtins") else f"{module}.{name}"
