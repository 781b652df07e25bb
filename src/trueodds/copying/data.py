"""Copies containers and objects, without calling their constructors and without recursion."""

from __future__ import annotations

import copy
import functools
import operator
import random
import re
import sys
import threading
import weakref
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from types import (
    BuiltinFunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    SimpleNamespace,
    UnionType,
)
from typing import Any

from trueodds.errors import ModelError
from trueodds.fields import Fields, Tagged, attributes
from trueodds.program.heap import SCALARS, VIEWS, behind_proxy, viewed
from trueodds.program.library import is_array, is_library_container, is_library_value, is_user_code, type_name
from trueodds.program.snapshot import moved_key

#: Library classes whose objects hold the user's data. Files, loggers and the like are not copied.
_HOLDERS = {
    *("builtins.list", "builtins.dict", "builtins.set", "builtins.tuple", "builtins.frozenset", "builtins.bytearray"),
    *("collections.OrderedDict", "collections.defaultdict", "collections.deque", "collections.Counter"),
    *("types.SimpleNamespace", "optparse.Values", "string.Template"),
    *("argparse.Namespace", "dataclasses.Field", "enum.property", "types.DynamicClassAttribute"),
    *("builtins.property", "builtins.staticmethod", "builtins.classmethod"),
    *("functools.cached_property", "functools.partialmethod", "typing.NewType"),
}
_UNCHANGING = (int, float, complex, str, bytes)
_FILLED = (object, SimpleNamespace, list, dict, set, bytearray, OrderedDict, defaultdict, deque)
_MADE_FROM_SCALARS = {"decimal.Decimal", *(f"datetime.{name}" for name in ("date", "time", "datetime", "timedelta"))}
_COPYING = threading.RLock()


def native_base(kind: type) -> Any:
    """The class, not written in Python, that makes this one's objects."""
    return next(
        base for base in kind.__mro__ if base in _FILLED or getattr(vars(base).get("__new__"), "__self__", None) is base
    )


def can_copy_objects_of(kind: type) -> bool:
    native = native_base(kind)
    is_plain = native in (tuple, frozenset, property, staticmethod, classmethod, *_UNCHANGING, *_FILLED)
    return (
        is_plain
        or type_name(native) in (*_MADE_FROM_SCALARS, "array.array", "numpy.ndarray")
        or issubclass(kind, BaseException | random.Random)
    )


def _owner_of(array: Any) -> Any:
    """What an array was made over, if anything."""
    return array.base.obj if type(array.base) is memoryview else array.base


class DataCopier:
    """Call it with an object. What objects share, their copies share, also from one call to the next."""

    def __init__(self) -> None:
        #: By the id of the original, and by that of the copy.
        self.copies: dict[int, Any] = {}
        self.originals: dict[int, Any] = {}
        self._filling: deque[Callable[[], object]] = deque()
        #: A key may need all its parts for its hash, so keys go in last. So does a pickled state.
        self._hashing: list[Callable[[], object]] = []

    def __call__(self, thing: Any) -> Any:
        with _COPYING:
            made = self.copy(thing)
            self._finish()
            return made

    def copy(self, thing: Any) -> Any:
        """The copy, which may be empty until the call ends."""
        kind = type(thing)
        if kind in SCALARS or (kind is tuple and SCALARS.issuperset(map(type, thing))):
            return thing
        if id(thing) not in self.copies:
            is_flat = kind in (list, set, dict) and SCALARS.issuperset(map(type, thing))
            is_flat = is_flat and (kind is not dict or SCALARS.issuperset(map(type, thing.values())))
            made = thing.copy() if is_flat else self.make(thing)
            if id(thing) not in self.copies:
                self.note(thing, made)
        return self.copies[id(thing)]

    def note(self, thing: Any, made: Any) -> None:
        self.copies[id(thing)] = made
        # An original must outlive its id's use here, even if several have one stand-in.
        self.originals[id(made) if id(made) not in self.originals else -id(thing)] = thing

    def later(self, fill: Callable[..., object], *args: Any) -> None:
        self._filling.append(functools.partial(fill, *args))

    def _finish(self) -> None:
        while self._filling:
            self._filling.popleft()()
        waiting, self._hashing = self._hashing, []
        failed = []
        for insert in waiting:
            try:
                insert()
            except LookupError:
                # A hash can look something up in a table that is itself waiting.
                failed.append(insert)
        for insert in failed:
            insert()

    def _each(self, things: Iterable[Any]) -> list[Any]:
        items = list(things)
        return items if SCALARS.issuperset(map(type, items)) else list(map(self.copy, items))

    def make(self, thing: Any) -> Any:
        kind = type(thing)
        if is_array(thing):
            return self._array(thing)
        is_known = type_name(kind) in _HOLDERS or is_library_container(thing) or self.is_holder(kind)
        if is_known or is_user_code(kind) or (kind.__module__ == "builtins" and issubclass(kind, BaseException)):
            return self._object(thing)
        if issubclass(kind, weakref.ref) or kind in weakref.ProxyTypes:
            return self._weak(thing)
        if kind is threading.local:
            self.later(self._fill, vars(thing), vars(made := SimpleNamespace()), dict)
            return made
        if kind is memoryview:
            return self._memory(thing)
        if kind is MethodType:
            owner = self.copy(thing.__self__)
            function = self.copy(thing.__func__)
            return thing if owner is thing.__self__ and function is thing.__func__ else MethodType(function, owner)
        if kind is BuiltinFunctionType and not isinstance(thing.__self__, ModuleType):
            owner = self.copy(thing.__self__)
            return thing if owner is thing.__self__ else getattr(owner, thing.__name__)
        if kind is functools.partial:
            keywords = dict(zip(thing.keywords, self._each(thing.keywords.values()), strict=True))
            return kind(self.copy(thing.func), *self._each(thing.args), **keywords)
        if kind is MappingProxyType:
            return kind(self.copy(viewed(thing)))
        if issubclass(kind, VIEWS):
            part = kind.__name__.partition("_")[2]
            return getattr(dict if kind in VIEWS else OrderedDict, part)(self.copy(viewed(thing)))
        if kind is re.Match and is_user_code(type(thing.string)):
            raise ModelError("A match in text of your own class cannot be copied.", fix="Keep its groups instead.")
        if kind is super:
            return super(self.copy(thing.__thisclass__), self.copy(thing.__self__))
        if type_name(kind) == "numpy.flatiter":
            return self.copy(thing.base).flat
        if kind is UnionType or type_name(kind) == "typing._UnionGenericAlias":
            return functools.reduce(operator.or_, self._each(thing.__args__))
        if kind is Fields or isinstance(thing, Tagged):
            build, parts = thing.__reduce__()[:2]
            parts = self._each(parts)
            self._finish()
            return build(*parts)
        is_table = type_name(kind) in ("array.array", "numpy.void", "numpy.record") or type_name(kind).startswith(
            "pandas."
        )
        return copy.copy(thing) if is_table else self._by_its_recipe(thing) if is_library_value(thing) else thing

    def _by_its_recipe(self, thing: Any) -> Any:
        """Builds it as unpickling would, unless it holds nothing that needs copying."""
        try:
            recipe = thing.__reduce_ex__(4)
        except Exception:
            return thing
        if isinstance(recipe, str) or any(recipe[3:]):
            return thing
        build, parts, state = recipe[0], recipe[1], recipe[2] if recipe[2:] else None
        copied = self._each(parts)
        if not state and all(map(operator.is_, copied, parts)):
            return thing
        if any(type(part) in (list, dict, set) for part in parts):
            self._finish()
        try:
            made = build(*copied)
        except Exception:
            # Not every class can follow its own recipe.
            return thing
        if state and hasattr(made, "__setstate__"):
            self._hashing.append(functools.partial(made.__setstate__, self.copy(state)))
        elif state:
            self.later(self._set_attributes, thing, made)
        return made

    def is_holder(self, kind: type) -> bool:
        """Our own descriptions of a question hold the user's functions. Results never change."""
        return kind.__module__.startswith(("trueodds.model", "trueodds.decision", "trueodds.api", "trueodds.typed"))

    def _object(self, thing: Any) -> Any:
        kind = self.copy(type(thing))
        native = native_base(kind)
        if native in (tuple, frozenset):
            items = self._each(native.__iter__(thing))
            if kind is native and all(map(operator.is_, items, thing)):
                return thing
            if native is frozenset:
                self._finish()
            made = native.__new__(kind, items)
        elif native in _UNCHANGING:
            made = native.__new__(kind, *native.__getnewargs__(thing))
        elif issubclass(native, BaseException):
            made = native.__new__(kind, *thing.args)
            self.later(self._set_arguments, thing, made)
        elif native is property:
            made = native.__new__(kind)
            property.__init__(made, self.copy(thing.fget), self.copy(thing.fset), self.copy(thing.fdel), thing.__doc__)
        elif native in (staticmethod, classmethod):
            made = native.__new__(kind)
            native.__init__(made, self.copy(thing.__func__))
        elif type_name(native) in _MADE_FROM_SCALARS:
            made = native.__new__(kind, *native.__reduce__(thing)[1])
        elif type_name(native) == "array.array":
            made = native.__new__(kind, thing.typecode, native.tobytes(thing))
        elif native in _FILLED:
            made = native.__new__(kind)
            self.later(self._fill, thing, made, native)
        elif isinstance(thing, random.Random) and kind is not type(thing):
            made = native.__new__(kind)
            native.setstate(made, native.getstate(thing))
        else:
            return thing
        if kind is not native or issubclass(kind, SimpleNamespace | BaseException):
            self.later(self._set_attributes, thing, made)
        return made

    def _fill(self, thing: Any, made: Any, native: Any) -> None:
        if error := moved_key(thing):
            raise error
        if issubclass(native, dict):
            pairs = list(native.items(thing))
            keys, values = self._each(key for key, _ in pairs), self._each(value for _, value in pairs)
            if native is defaultdict:
                made.default_factory = self.copy(thing.default_factory)
            self._insert(keys, lambda: [native.__setitem__(made, *pair) for pair in zip(keys, values, strict=True)])
        elif native is set:
            members = self._each(set.__iter__(thing))
            self._insert(members, lambda: set.update(made, members))
        elif native is deque:
            deque.__init__(made, self._each(deque.__iter__(thing)), thing.maxlen)
        elif native in (list, bytearray):
            native.extend(made, self._each(native.__iter__(thing)))

    def _insert(self, keys: list[Any], insert: Callable[[], object]) -> None:
        if SCALARS.issuperset(map(type, keys)):
            insert()
        else:
            self._hashing.append(insert)

    def _set_arguments(self, error: BaseException, made: BaseException) -> None:
        made.args = self.copy(error.args)

    def _set_attributes(self, thing: Any, made: Any) -> None:
        own = getattr(thing, "__dict__", {})
        if own is thing:
            object.__setattr__(made, "__dict__", made)
            return
        for name, value in attributes(thing).items():
            if name in own:
                vars(made)[name] = self.copy(value)
            else:
                object.__setattr__(made, name, self.copy(value))

    def _weak(self, thing: Any) -> Any:
        """The copier keeps alive what it leads to."""
        is_proxy = type(thing) in weakref.ProxyTypes
        if (held := behind_proxy(thing) if is_proxy else thing()) is None:
            return thing
        made = self.copy(held)
        return (
            weakref.proxy(made)
            if is_proxy
            else weakref.WeakMethod(made)
            if type(made) is MethodType
            else weakref.ref(made)
        )

    def _memory(self, view: Any) -> Any:
        if (whole := self.copy(view.obj)) is view.obj:
            return view
        self._finish()
        if view.nbytes != memoryview(whole).nbytes or not view.c_contiguous:
            raise ModelError("A slice of a memoryview cannot be copied.", fix="Index the whole of it, with an offset.")
        made = memoryview(whole).cast("B").cast(view.format, view.shape)
        return made.toreadonly() if view.readonly else made

    def _array(self, array: Any) -> Any:
        """A view stays a view, since a change to the whole shows in it."""
        whole = array.base
        is_plain_view = is_array(array, or_subclass=False) and is_array(whole, or_subclass=False)
        if is_plain_view and (whole.flags.forc or whole.flags.owndata) and not whole.dtype.hasobject:
            offset, memory = array.ctypes.data - whole.ctypes.data, self.copy(whole).ravel("K")
            made = type(array)(array.shape, array.dtype, memory, offset, array.strides)
        elif is_array(array, or_subclass=False) and type(owner := _owner_of(array)) is bytearray:
            memory = self.copy(owner)
            self._finish()
            offset = array.ctypes.data - sys.modules["numpy"].frombuffer(owner, "B").ctypes.data
            made = type(array)(array.shape, array.dtype, memory, offset, array.strides)
        else:
            made = self._whole_array(array)
        made.flags.writeable &= array.flags.writeable
        return made

    def _whole_array(self, array: Any) -> Any:
        made = array.copy("K")
        if is_user_code(type(array)):
            made = made.view(self.copy(type(array)))
            self.later(self._set_attributes, array, made)
        if array.dtype.kind == "O":
            for place, item in enumerate(array.flat):
                made.flat[place] = self.copy(item)
        return made
