"""Calls at run time: library functions run as they are, and any other callee is reported, to be followed."""

from __future__ import annotations

import copy
import dataclasses
import math
import operator
from abc import ABCMeta
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import _lru_cache_wrapper, lru_cache, partialmethod, singledispatchmethod
from types import FunctionType, MethodDescriptorType, ModuleType, WrapperDescriptorType
from typing import Any, cast

from trueodds.program import library
from trueodds.program.heap import SCALARS, Heap, is_instance_of_user_class, reachable
from trueodds.program.set_order import has_order, refuse_sets_read_by, refuse_sets_within, set_order_refusal
from trueodds.program.signals import Deoptimisation, Refusal, refusal
from trueodds.program.ties import sees_order
from trueodds.program.values import Closure, Method, Undrawn, bound_for, method_for
from trueodds.program.watch import watching
from trueodds.program.written import Written, on_plain_floats, total
from trueodds.quick_classes import dataclass

#: Library functions that the prelude stands in for when they are given a `key`.
KEYED = (sorted, min, max, list.sort)
_MAKING_TEXT = ("__str__", "__repr__", "__format__", "__mod__", "mod", "substitute", "safe_substitute")
#: These take each item of a list for a key and its value.
_TAKING_PAIRS = (dict, dict.update, dict.__ior__, dict.__init__, OrderedDict, OrderedDict.update, defaultdict)
_READING_HOOKS = ("__getattr__", "__getattribute__")


@dataclass(frozen=True)
class CallSite:
    #: Identifies the call in the source, if its callee is known only at run time.
    site: object = None
    #: Names of the last arguments.
    keywords: tuple[str, ...] = ()
    #: Whether the second argument is the object before the dot, which only a `Method` takes.
    dotted: bool = False
    #: Whether the arguments come as one tuple and one dict.
    packed: bool = False


def look_up(thing: Any, name: str) -> Any:
    """`thing.name`, for calling. A method is left unbound, so that the result is the same for every instance."""
    if not isinstance(thing, type) and name not in getattr(thing, "__dict__", ()) and not _has_hook(type(thing), "get"):
        found = class_attribute(type(thing), name)
        if is_method(found):
            return method_for(found)
        if isinstance(found, partialmethod | singledispatchmethod):
            # It gives a new function each time, so its callees could never all be learned.
            raise refusal(f"A {type(found).__name__} cannot be followed.", "Write an ordinary method.")
    found = getattr(thing, name)
    if type(found) is FunctionType and any(f".{hook}.<locals>." in found.__qualname__ for hook in _READING_HOOKS):
        raise refusal(f"{found.__qualname__} is made anew at each look-up.", "Write an ordinary method.")
    return found


def look_up_above(thing: Any, above: type, name: str) -> Any:
    """`super(above, thing).name`, for calling."""
    if not isinstance(thing, type) and is_method(found := class_attribute(type(thing), name, above)):
        return method_for(found)
    return getattr(super(above, thing), name)


def is_method(found: Any) -> bool:
    return isinstance(found, FunctionType | MethodDescriptorType | WrapperDescriptorType) or (
        type(found).__name__ == "cython_function_or_method"
    )


def is_descriptor(found: Any) -> bool:
    return any(hasattr(type(found), hook) for hook in ("__get__", "__set__", "__delete__"))


def class_attribute(kind: type, name: str, above: type | None = None, default: Any = None) -> Any:
    ancestors = kind.__mro__
    for ancestor in ancestors if above is None else ancestors[ancestors.index(above) + 1 :]:
        if name in vars(ancestor):
            return vars(ancestor)[name]
    return default


def special_method(kind: type, name: str) -> Method | None:
    """The user's code behind a special method, or behind a property as "get name" or "set name"."""
    role, _, attribute = name.rpartition(" ")
    found = class_attribute(kind, attribute)
    if role:
        is_plain = isinstance(found, property) and not _has_hook(kind, role)
        is_plain = is_plain and not isinstance(class_attribute(type(found), f"__{role}__"), FunctionType)
        found = getattr(found, f"f{role}") if is_plain else None
    return method_for(found) if isinstance(found, FunctionType) and library.is_user_code(found) else None


def _has_hook(kind: type, role: str) -> bool:
    """Whether Python code comes between its objects and every "get" or "set" of an attribute."""
    return type(kind.__getattribute__ if role == "get" else kind.__setattr__) is FunctionType


def hidden_attribute(name: Any) -> Refusal | None:
    """These lead to what the interpreter keeps behind a value, and a state does not."""
    if name == "bit_generator":
        return refusal("A generator's state is read or set here, so its draws may repeat.", "Only draw from it.")
    if name in ("__cause__", "__context__", "__traceback__", "__suppress_context__"):
        return refusal(f"An exception's `{name}` cannot be followed.", "Keep what you need in a variable.")
    if name in ("__dict__", "__getstate__", "__reduce__", "__reduce_ex__", "__globals__", "__closure__"):
        return refusal(f"`{name}` cannot be followed.", "Use attributes, getattr() and setattr(), or a dict.")
    return None


def is_computed(holder: type, name: str) -> bool:
    """Whether reading that attribute of a class runs the user's code."""
    found, above = class_attribute(holder, name), class_attribute(type(holder), name)
    if library.is_user_code(type(holder)):
        has_fallback = name not in dir(holder) and above is None and hasattr(type(holder), "__getattr__")
        if has_fallback or _has_hook(type(holder), "get") or (is_descriptor(above) and not is_method(above)):
            return name not in vars(type) or above is not vars(type)[name]
    is_wrapped = isinstance(found, classmethod) and isinstance(found.__func__, property)
    return is_wrapped or (library.is_user_code(type(found)) and hasattr(type(found), "__get__"))


def module_attribute(heap: Heap, thing: Any, name: str) -> Any:
    """`thing.name`, where one of the user's modules has become a value. What the game changes is no longer in it."""
    value = getattr(thing, name)
    if isinstance(thing, ModuleType) and library.is_user_code(thing):
        if (id(vars(thing)), name) in heap.stale_variables or not heap.stale_objects.isdisjoint(reachable([value])):
            raise refusal(
                f"{name} changes during the game, and is read through a variable that holds its module.",
                f"Write {thing.__name__}.{name}, or keep it on an instance.",
            )
        heap.pin([value], f"{name} through a variable that holds its module")
    return value


def _is_misread(value: Any, name: str) -> bool:
    """Whether what stands for a nested function or a float may differ from it in that attribute."""
    return name in dir(type(value)) or name in dir(_type_of(value)) if type(value) is Closure else name == "ratio"


def _check_names(heap: Heap, arguments: tuple[Any, ...], gives_value: bool) -> None:
    """For a function that reads attributes by their names."""
    for name in (part for each in arguments if type(each) is str for part in each.split(".")):
        if gives_value and (objection := hidden_attribute(name)) is not None:
            raise objection
        if type(arguments[0]) in (Closure, Written) and name != "__call__" and _is_misread(arguments[0], name):
            raise refusal(f"The `{name}` of a {_type_of(arguments[0]).__name__} cannot be followed.", "Use a variable.")
        if gives_value and isinstance(arguments[0], ModuleType) and hasattr(arguments[0], name):
            module_attribute(heap, arguments[0], name)


def function_attribute(thing: Any, name: str) -> Any:
    """`thing.name`, where a function has such an attribute."""
    if type(thing) is not Closure:
        return getattr(thing, name)
    # A decorator may rename it, and a lambda may stand for a `partial`.
    if name == "__name__" and getattr(thing.code.node, "decorator_list", None) == []:
        return thing.code.name
    raise refusal(f"The `{name}` of a nested function cannot be followed.", "Keep it in a variable.")


def callee_key(callee: Any) -> Any:
    """What a callee has in common with all others that run the same code."""
    if type(callee) is Closure:
        return callee.code
    function, owner = library.unbound(callee)
    if owner:
        return bound_for(function)
    if not isinstance(callee, type) and is_instance_of_user_class(callee) and callable(callee):
        return bound_for(type(callee).__call__)
    return callee


def learn_callee(callee: Any, site: object) -> None:
    if not callable(callee) and type(callee) is not Method:
        raise TypeError(f"{type(callee).__name__!r} object is not callable")
    raise Deoptimisation("callee", (site, callee_key(callee), None))


def receiver_of(callee: Any) -> Any:
    return next(iter(library.unbound(callee)[1]), callee)


def call_shape(positional: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[int, tuple[str, ...]]:
    return len(positional), tuple(keywords)


def arguments_of(callee: Any, given: tuple[Any, ...], site: CallSite) -> tuple[Any, tuple[Any, ...], dict[str, Any]]:
    """The unbound function, and all its arguments."""
    if type(callee) is Method:
        function, first = callee.function, given[:1]
    else:
        function, first = library.unbound(callee)
    given = given[site.dotted :]
    if site.packed:
        return function, (*first, *given[0]), given[1]
    if site.keywords:
        count = len(site.keywords)
        return function, first + given[:-count], dict(zip(site.keywords, given[-count:], strict=True))
    return function, first + given, {}


def changed_by(positional: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """What a function that changes its first argument may change. It may come by name: `insort(a=hand, x=3)`."""
    return positional[:1] or tuple(keywords.values())


def call(heap: Heap, callee: Any, *rest: Any) -> Any:
    given, site = rest[:-1], rest[-1]
    function, positional, keywords = arguments_of(callee, given, site)
    if not callable(function):
        raise TypeError(f"{type(function).__name__!r} object is not callable")
    rule = _rule_for(function)
    if rule is None or (site.site is not None and keywords.get("key") is not None and function in KEYED):
        raise Deoptimisation(
            "callee", (site.site, callee_key(callee), call_shape(*given[-2:]) if site.packed else None)
        )
    for target in changed_by(positional, keywords) if rule.changes else ():
        heap.about_to_change(target)
    if "out" in keywords:
        heap.about_to_change(keywords["out"])
    if rule.reads_names:
        _check_names(heap, positional[:2] if function in (getattr, hasattr) else positional, function is not hasattr)
    watched = rule.runs_user_code or ("key" in keywords and not library.is_pure(keywords["key"]))
    # A default is only handed back.
    looked_at = (value for name, value in keywords.items() if name != "default" or function not in (min, max))
    for value in (*positional, *looked_at) if keywords else positional:
        if type(value) not in SCALARS:
            watched |= rule.may_call_methods and (heap.methods_read_state or bool(heap.diaries))
            if rule.may_call_methods and heap.methods_change_unnamed and not watched:
                watched = any(map(is_instance_of_user_class, reachable([value]).values()))
            watched |= _check_argument(
                value, function, rule, "key" in keywords, len(positional) == 1 or function is sum
            )
    if not watched:
        try:
            return rule.run(*positional, **keywords)
        except TypeError:
            # It may take a real float, as Fraction does. Asking for the value gives the refusal.
            for value in (*positional, *keywords.values()):
                if isinstance(value, Undrawn) and value.poses_as is float:
                    float(cast(Any, value))
            raise
    if isinstance(function, _lru_cache_wrapper):
        return _ask_cache(heap, function, positional, keywords)
    with watching(heap):
        return rule.run(*positional, **keywords)


def _ask_cache(heap: Heap, function: Any, positional: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    _refuse_stale_keys(heap, [*positional, *keywords.values()])
    heap.rewind_caches([function, *heap.caches])
    with watching(heap):
        result = function(*positional, **keywords)
    heap.pin([result], "an object that a cache holds")
    return result


def _refuse_stale_keys(heap: Heap, arguments: list[Any]) -> None:
    for key, thing in reachable(arguments).items():
        settings = getattr(thing, "__dataclass_params__", None)
        is_value = isinstance(thing, tuple | Enum) or (settings is not None and settings.frozen and settings.eq)
        if not is_value and is_instance_of_user_class(thing) and key not in heap.constants:
            raise refusal(
                f"A cache is asked about a {type(thing).__name__} that can change, so its answer may be an old one.",
                "Take the cache off, or pass it the values that it needs.",
            )


@dataclass(frozen=True)
class _Rule:
    run: Any
    changes: bool
    ignores_order: bool
    makes_text: bool
    runs_user_code: bool
    may_call_methods: bool
    reads_names: bool


def _type_of(value: Any) -> type:
    return value.poses_as if isinstance(value, Undrawn | Closure) else float if type(value) is Written else type(value)


def is_instance(value: Any, kinds: Any) -> bool:
    return issubclass(value.poses_as, kinds) if isinstance(value, Undrawn | Closure) else isinstance(value, kinds)


def matches_class(value: Any, kinds: Any, by_descent: bool = False) -> bool:
    """For a `case`, or for an `except`, which goes by descent whatever a metaclass says."""
    if not by_descent:
        return is_instance(value, kinds)
    listed = kinds if isinstance(kinds, tuple) else [kinds]
    if not all(isinstance(kind, type) and issubclass(kind, BaseException) for kind in listed):
        raise TypeError("catching classes that do not inherit from BaseException is not allowed")
    return any(type.__instancecheck__(kind, value) for kind in listed)


def goes_by_class(kinds: Any) -> bool:
    """Whether `isinstance` asks only for a value's class. A protocol or a metaclass may look at the value itself."""
    if isinstance(kinds, tuple):
        return all(map(goes_by_class, kinds))
    return getattr(type(kinds), "__instancecheck__", None) in (type.__instancecheck__, ABCMeta.__instancecheck__)


def _to_float(value: Any = 0.0) -> Any:
    return value if type(value) is Written or isinstance(value, Undrawn) else float(value)


_STAND_INS: dict[Any, Any] = {
    sum: total,
    type: _type_of,
    isinstance: is_instance,
    float: _to_float,
    Counter.total: lambda counter: total(counter.values()),
    **{function: on_plain_floats(function) for function in (vars(math).get("sumprod"),) if function},
}
#: These of `statistics`, which is slow to import, hand their floats to `sumprod`.
_ADDING_PRODUCTS = ("fmean", "covariance", "correlation", "linear_regression")
_FUNCTION_TYPES = frozenset({type, type(len), FunctionType, MethodDescriptorType})
_CALLING_BACK = (
    getattr,
    hasattr,
    dataclasses.replace,
    dataclasses.asdict,
    dataclasses.astuple,
    copy.copy,
    copy.deepcopy,
)


def is_library_function(function: Any) -> bool:
    return callable(function) and _rule_for(function) is not None


def direct_function(function: Any) -> Any:
    """What to run for a library function whose arguments, being scalars, need no checking."""
    rule = _rule_for(function) if callable(function) else None
    return None if rule is None or rule.runs_user_code or rule.reads_names else rule.run


def _rule_for(function: Any) -> _Rule | None:
    is_users = type(function) is Closure or (
        type(function) not in _FUNCTION_TYPES and is_instance_of_user_class(function)
    )
    return None if is_users or type(function).__hash__ is None else _rule(function)


@lru_cache(maxsize=1024)
def _rule(function: Any) -> _Rule | None:
    is_pure = library.is_pure(function)
    is_cached = isinstance(function, _lru_cache_wrapper) and not is_pure
    name = getattr(function, "__name__", "")
    if not is_cached and not is_pure:
        return None
    adds_products = name in _ADDING_PRODUCTS and not is_cached
    return _Rule(
        run=on_plain_floats(function) if adds_products else _STAND_INS.get(function, function),
        changes=library.changes_first_argument(function) and not is_cached,
        ignores_order=library.ignores_set_order(function),
        makes_text=function in (str, repr, format, ascii, str.format, str.format_map) or name in _MAKING_TEXT,
        runs_user_code=is_cached or function in _CALLING_BACK or isinstance(function, operator.attrgetter),
        may_call_methods=not library.calls_only_special_methods(function),
        reads_names=function in (getattr, hasattr, operator.attrgetter) or name == "__getattribute__",
    )


def _check_argument(value: Any, function: Any, rule: _Rule, keyed: bool, is_alone: bool) -> bool:
    """Refuses what the library would misread, and tells whether it may run the user's code."""
    if isinstance(value, set | frozenset):
        if len(value) > 1 and (keyed or not rule.ignores_order or (is_alone and sees_order(function, value))):
            raise set_order_refusal()
    elif isinstance(value, Iterator):
        raise iterator_refusal(value)
    elif rule.makes_text:
        refuse_sets_within(value)
        return True
    elif function in _TAKING_PAIRS and type(value) in (list, tuple) and any(map(has_order, value)):
        raise set_order_refusal()
    elif callable(value) and not isinstance(value, type) and not rule.changes:
        if isinstance(value, operator.attrgetter):
            return True
        if library.is_user_code(target := library.unbound(value)[0]) or is_instance_of_user_class(value):
            return True
        if type(value) is not Closure and not library.is_pure(target):
            raise refusal(
                f"{library.full_name(target)} is handed to {library.full_name(function)}, where it cannot be followed.",
                "Call it from a loop or a comprehension of your own.",
            )
    elif not rule.ignores_order:
        refuse_sets_read_by(value, "__iter__")
    return False


def iterator_refusal(iterator: Any) -> Refusal:
    return refusal(
        f"This uses an iterator ({type(iterator).__name__}) that cannot be copied into a state.",
        "Make a list of it, or create it inside the model.",
    )
