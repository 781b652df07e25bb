"""The objects that a program treats as constants, and the guard that keeps them so."""

from __future__ import annotations

import gc
from array import array
from collections import defaultdict, deque, namedtuple
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from functools import _lru_cache_wrapper
from operator import is_
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, MethodWrapperType, ModuleType
from typing import Any
from weakref import ProxyTypes, WeakKeyDictionary, ref

from trueodds.fields import attributes
from trueodds.program.caches import SharedCache, answers_of
from trueodds.program.library import (
    is_array,
    is_generator,
    is_library_container,
    is_library_value,
    is_user_code,
    is_written_in_python,
    unbound,
)
from trueodds.program.signals import Deoptimisation, Refusal, refusal
from trueodds.program.values import Composite
from trueodds.program.written import Written

#: These show another object through themselves.
_WRAPPERS = ("mappingproxy", "partial", "memoryview", "managedbuffer")
_COLLECTIONS: tuple[Any, ...] = (list, tuple, set, frozenset, deque)
SCALARS = frozenset({int, bool, str, float, Written, type(None), bytes, complex, range})
#: The last is the type of a NamedTuple's fields.
_HOLDING_NOTHING = SCALARS | {Fraction, type(vars(namedtuple("_Single", "field"))["field"])}
_BOOKKEEPING = ("_value2member_map_", "_unhashable_values_", "_abc_impl")
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
#: How many answers each cache held before any game had asked it.
_FIRST_SIZES: WeakKeyDictionary[Any, int] = WeakKeyDictionary()
#: The heap of the program whose answers it has held since.
_ASKERS: WeakKeyDictionary[Any, ref[Heap]] = WeakKeyDictionary()


def is_instance_of_user_class(thing: Any) -> bool:
    return is_user_code(type(thing)) or type(thing).__name__ == "SimpleNamespace"


def viewed(view: Any) -> dict[Any, Any]:
    """The dict behind `keys()`, `values()` or `items()`. Python offers only a read-only proxy of it."""
    return gc.get_referents(view)[0]  # type: ignore[no-any-return]


def behind_proxy(proxy: Any) -> Any:
    """None if it is gone."""
    with suppress(ReferenceError):
        return proxy.__repr__.__self__
    return None


def contents(thing: Any) -> Iterable[Any]:
    """The values that can be reached from this one in one step."""
    if (kind := type(thing)) is tuple or kind is list:
        return tuple(thing)
    if kind in _HOLDING_NOTHING:
        return ()
    if kind is FunctionType:
        return _members(thing)
    if kind is type:
        return _contents_of_class(thing)
    return (*thing, *thing.values()) if kind is dict else _contents_of_any(thing)


def _contents_of_any(thing: Any) -> Iterator[Any]:
    if type(thing) in ProxyTypes:
        yield behind_proxy(thing)
        return
    if isinstance(thing, dict):
        yield from dict.keys(thing)
        yield from dict.values(thing)
        if isinstance(thing, defaultdict):
            yield thing.default_factory
    elif isinstance(thing, VIEWS):
        yield viewed(thing)
    elif isinstance(thing, Composite):
        yield from thing.parts()
    elif isinstance(thing, MethodType | BuiltinFunctionType | MethodWrapperType):
        yield from unbound(thing)[1]
    elif is_array(thing):
        yield from [thing.base, *(thing.flat if thing.dtype.kind == "O" else ())]
    elif isinstance(thing, staticmethod | classmethod) and type(thing.__func__) is _lru_cache_wrapper:
        yield thing.__func__
    elif type(thing).__name__ in _WRAPPERS:
        yield from gc.get_referents(thing)
    elif issubclass(type(thing), ref):
        yield thing()
    elif isinstance(thing, BaseException):
        yield from (*thing.args, *attributes(thing).values())
    elif type(thing) is slice:
        yield from (thing.start, thing.stop, thing.step)
    elif is_library_container(thing) or (is_written_in_python(type(thing)) and is_library_value(thing)):
        yield from attributes(thing).values()
    for kind in _COLLECTIONS:
        if isinstance(thing, kind):
            yield from kind.__iter__(thing)
    if isinstance(thing, type):
        yield from _contents_of_class(thing)
    elif is_instance_of_user_class(thing):
        yield type(thing)
        yield from (value for name, value in attributes(thing).items() if name != "__objclass__")


def _contents_of_class(kind: type) -> list[Any]:
    return [*kind.__bases__, *filter(is_user_code, [type(kind)]), *_members(kind)] if is_user_code(kind) else []


def _members(thing: Any) -> list[Any]:
    return [value for name, value in vars(thing).items() if not name.startswith("__") and name not in _BOOKKEEPING]


def reachable(roots: Iterable[Any], without: Container[int] = ()) -> dict[int, Any]:
    """Everything but scalars that the roots lead to, by id."""
    found: dict[int, Any] = {}
    pending = list(roots)
    while pending:
        thing = pending.pop()
        if type(thing) not in SCALARS and id(thing) not in found and id(thing) not in without:
            found[id(thing)] = thing
            pending.extend(contents(thing))
    return found


def holders(objects: dict[int, Any], held: Iterable[int]) -> set[int]:
    """The ids of the given objects, and of all those among `objects` that lead to one."""
    parents = defaultdict(list)
    for key, thing in objects.items():
        for part in contents(thing):
            parents[id(part)].append(key)
    found = set(held)
    pending = list(found)
    while pending:
        for key in parents[pending.pop()]:
            if key not in found:
                found.add(key)
                pending.append(key)
    return found


def is_shared(thing: Any) -> bool:
    """Whether this is the same object in every game, as a function, class or enum member is."""
    is_dtype = type(thing).__module__ == "numpy.dtypes"
    return isinstance(thing, type | FunctionType | ModuleType | Enum) or is_generator(thing) or is_dtype


class Heap:
    def __init__(self, tells_tuples_apart: bool = False) -> None:
        #: Whether the model asks `is` of tuples, so that equal ones are no longer one value.
        self.tells_tuples_apart = tells_tuples_apart
        #: By id: the object, and what it means if the model changes it.
        self.constants: dict[int, tuple[Any, Deoptimisation | Refusal]] = {}
        #: Those that were met only while running, each with the parts that it had then.
        self.pinned: dict[int, tuple[Any, Refusal, list[Any]]] = {}
        #: The ids of those that the compiler has read, so that no step shows it any more.
        self.consulted: set[int] = set()
        #: Module-level variables and objects that the program holds in registers, so that the real ones are stale.
        self.stale_variables: set[tuple[int, str]] = set()
        self.stale_objects: set[int] = set()
        #: The names of those variables that belong to a class or a function.
        self.stale_attributes: set[str] = set()
        #: Whether CPython may run any of the user's code directly, and whether that needs watching throughout.
        self.runs_user_code = False
        self.needs_watching = False
        #: Whether any method of the user's reads what the game changes, so that a library must not call it unseen.
        self.methods_read_state = False
        #: Whether one may change an object that no step names, and so no tripwire guards.
        self.methods_change_unnamed = False
        #: For the code behind operators: the variables and attributes whose items it takes in their order.
        self.walked_names: dict[CodeType, frozenset[str]] = {}
        #: Whether making the text of an object may run the user's code, and whether that may change anything or raise.
        self.has_text_methods = False
        self.text_has_effects = False
        self.text_may_fail = False
        #: Whether code that CPython runs directly could tell an unread card, or a stored draw, from the real thing.
        self.sees_unread_cards = False
        self.asks_for_floats = False
        #: The ids of the module-level lists whose appends were dropped, since nothing seemed to read them.
        self.diaries: set[int] = set()
        #: Whether merely looking a key up may add it to a dict.
        self.has_default_dicts = False
        #: Whether an operator may run the user's code, and so give a number of any size.
        self.has_own_arithmetic = False
        #: Whether a value of the kind REAL may be a Fraction.
        self.has_fractions = False
        #: Whether an integer may be NumPy's, which cannot meet one of more than 64 bits.
        self.has_numpy = False
        #: The caches that this program has met.
        self.caches: dict[Any, SharedCache] = {}
        #: The sorts of term that running sums have met.
        self.summands: set[type] = set()

    def copy(self) -> Heap:
        """For another program with the same constants."""
        made = Heap()
        vars(made).update({name: it.copy() if isinstance(it, dict | set) else it for name, it in vars(self).items()})
        made.caches = {}
        made.rewind_caches(self.caches)
        return made

    def has_identity(self, thing: Any) -> bool:
        """Whether it matters which of two equal objects this is."""
        if isinstance(thing, tuple | frozenset):
            return self.tells_tuples_apart
        return not isinstance(thing, (MethodType, BuiltinFunctionType, *VIEWS))

    def about_to_change(self, thing: Any) -> None:
        if id(thing) in self.constants:
            raise self.constants[id(thing)][1]
        if is_array(thing):
            self.about_to_change(thing.base)

    def rewind_caches(self, objects: Iterable[Any]) -> None:
        """An answer that another program left would not be watched for what it reads."""
        for thing in objects:
            if type(thing) is _lru_cache_wrapper and not (thing in _ASKERS and _ASKERS[thing]() is self):
                _ASKERS[thing] = ref(self)
                answers = answers_of(thing)
                size = _FIRST_SIZES.setdefault(thing, len(answers))
                if thing.cache_parameters()["maxsize"] is not None:
                    thing.cache_clear()
                for key in list(answers)[size:]:
                    answers.pop(key, None)
                self.caches[thing] = SharedCache(thing)

    def note_result(self, code: CodeType, result: Any) -> None:
        if type(result) not in SCALARS and any(cache.code is code for cache in self.caches.values()):
            self.pin([result], "an object that a cache holds")

    def check_caches(self) -> None:
        for cache in list(self.caches.values()):
            cache.check_new_answers()

    def pin(self, roots: Iterable[Any], why: str) -> None:
        """Makes constants of objects that cannot become state."""
        objection = refusal(f"The model changes {why}.", "Keep what changes in a variable, or change a copy.")
        for key, thing in reachable(roots).items():
            if self.has_identity(thing) and key not in self.constants:
                self.constants[key] = thing, objection
                self.pinned[key] = thing, objection, outline(thing)


class Fingerprint:
    """Notices a change to a constant that got past the guard, as code that CPython runs directly can make."""

    def __init__(self, heap: Heap) -> None:
        known = (entry for key, entry in heap.constants.items() if key not in heap.pinned)
        self._seen = [(thing, objection, outline(thing)) for thing, objection in known]
        self._pinned = heap.pinned

    def verify(self) -> None:
        for thing, objection, before in (*self._seen, *self._pinned.values()):
            if has_changed(thing, before):
                if isinstance(objection, Deoptimisation) and objection.topic == "changing line":
                    raise objection
                raise refusal(
                    f"A module-level {type(thing).__name__} was changed by code that cannot be followed.",
                    "Create it inside the model, or change it in an ordinary function or method.",
                )


def outline(thing: Any) -> list[Any]:
    if is_array(thing):
        return [thing.tobytes()]
    return [*contents(thing), *([bytes(thing)] if isinstance(thing, bytearray | array) else ())]


def has_changed(thing: Any, before: list[Any]) -> bool:
    """Since it had that outline."""
    now = outline(thing)
    if len(now) == len(before) and all(map(is_, now, before)):
        return False
    return len(now) != len(before) or any(
        old is not new and not (type(old) is bytes and old == new) for old, new in zip(before, now, strict=True)
    )
