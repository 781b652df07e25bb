"""What stands for a value that loading does not work out: a draw, an answer to a prompt, the result of an effect."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import field, replace
from typing import Any, NamedTuple, NoReturn

from trueodds.errors import ModelError, Span
from trueodds.program.signals import Refusal
from trueodds.quick_classes import dataclass

DRAW, PROMPT, CLOCK, ORDER = "a draw", "a prompt", "the clock", "the order of a set"
HASH = "a hash, which differs from run to run"
ARGUMENTS = "the script's command line"
SORT_IT = "Put sorted(...) around the set, or write it as a list."


@dataclass(eq=False)
class Cause:
    #: Finishes "X depends on ...".
    what: str
    span: Span
    fix: str = ""
    #: What a further run could allow, so that the value is known: a library's name, or a long loop.
    cure: Hashable | None = None
    #: Whether calls on it only show or record things, as those on a plot or a log do.
    is_quiet: bool = False
    #: The variables that the script has read it through, in order.
    names: dict[str, None] = field(default_factory=dict)
    #: The values that the script tries, if it tries several.
    values: Sequence[Any] = ()


@dataclass(eq=False)
class Uses:
    """What the script goes on to do with the totals of one loop."""

    #: How many passes the loop has, if that is known.
    count: int | None = None
    #: The totals that are divided by the number of passes, or by another total.
    averaged: dict[str, None] = field(default_factory=dict)
    #: For each such division, the totals that it is by.
    divisors: set[frozenset[str]] = field(default_factory=set)
    is_tested: bool = False
    is_summed: bool = False
    is_divided: bool = False
    #: Whether one is divided by a total of something else, or divides one; and whether one is held against a value.
    is_ratio: bool = False
    is_compared: bool = False
    is_read: bool = False


class Total(NamedTuple):
    uses: Uses
    name: str


@dataclass(frozen=True)
class Facts:
    cause: Cause
    #: The variable, attribute or key that holds it.
    name: str = ""
    #: A value of its type, or the object that it stands for.
    like: Any = None
    #: Whether `like` has its very items, in another order.
    lacks_only_order: bool = False
    #: The objects that it may be, or be a part of.
    may_be: tuple[Any, ...] = ()
    #: Whether it may be a function, which the compiler has to be able to look up.
    is_callee: bool = False
    #: The loops' totals that it is worked out from.
    totals: tuple[Total, ...] = ()


class UnknownError(ModelError):
    """The trial needs an unknown value."""

    facts: Facts


class Skip(Refusal):
    """Ends a statement that needs an unknown value. In a trial it is a refusal."""

    def __init__(self, about: Facts) -> None:
        self.facts, cause = about, about.cause
        error = UnknownError(
            f"{about.name or 'The model'} depends on {cause.what}.",
            span=cause.span,
            fix=cause.fix or "Give the value as NAME=value.",
        )
        error.facts = about
        super().__init__(error)


class Unknown:
    """Whatever is worked out from it is unknown too. To ask for its value is a `Skip`."""

    def __init__(self, about: Facts) -> None:
        vars(self)["__facts__"] = about

    def __getattr__(self, name: str) -> Unknown:
        if name.startswith("__"):
            raise AttributeError(name)
        return derived(self, is_callee=True)

    def __hash__(self) -> int:
        return id(self) if facts(self).is_callee and facts(self).cause.is_quiet else self._use()

    def _combine(self, *others: Any) -> Any:
        return derived(self, *others)

    def _test(self, other: Any) -> Any:
        if callable(other) and type(other) is not Unknown:
            return NotImplemented
        for total in facts(result := derived(self, other)).totals:
            # A test for zero only guards a division.
            total.uses.is_tested |= type(other) is not int or other != 0
        return result

    def _compare(self, other: Any) -> Any:
        for total in facts(self).totals if type(other) is not Unknown or not facts(other).totals else ():
            total.uses.is_compared = True
        return self._test(other)

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **keywords: Any) -> Any:
        if "out" in keywords:
            self._use()
        return self._compare(None) if ufunc.__name__.startswith(("less", "greater", "equal")) else derived(*args)

    def __sub__(self, other: Any) -> Any:
        return derived(self, _taken_away(other))

    def __rsub__(self, other: Any) -> Any:
        return derived(_taken_away(self), other)

    def __truediv__(self, divisor: Any) -> Any:
        below = facts(divisor).totals if type(divisor) is Unknown else ()
        for uses, _ in (*facts(self).totals, *below) if facts(self).totals and below else ():
            uses.is_ratio = True
        for uses, name in facts(self).totals:
            by = [it.name for it in facts(divisor).totals if it.uses is uses] if type(divisor) is Unknown else []
            uses.is_divided = True
            if by or uses.count is None or _is_about(divisor, uses.count):
                uses.averaged[name.lstrip("-")] = None
                uses.divisors.add(frozenset(by))
        return derived(self, divisor)

    def _change(self, *args: Any, **keywords: Any) -> Any:
        return derived(self) if facts(self).cause.is_quiet else self._use()

    def _use(self, *args: Any) -> NoReturn:
        raise Skip(facts(self))

    def __exit__(self, *exception: object) -> None:
        pass

    __enter__ = __getitem__ = __neg__ = __abs__ = __round__ = _combine
    __add__ = __mul__ = __mod__ = __and__ = __or__ = __rpow__ = _combine
    __radd__ = __rmul__ = __rfloordiv__ = __rmod__ = __rand__ = __ror__ = _combine
    __floordiv__ = __rtruediv__ = __truediv__
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _compare
    __pow__ = _test
    __call__ = __setattr__ = __setitem__ = __delitem__ = _change
    __bool__ = __iter__ = __len__ = __contains__ = __index__ = __float__ = _use
    __str__ = __repr__ = __format__ = __bytes__ = __fspath__ = __mro_entries__ = __invert__ = __xor__ = _use

    def __reduce__(self) -> tuple[Any, ...]:
        about = facts(self)
        return Unknown, (Facts(replace(about.cause, cure=None), about.name, is_callee=about.is_callee),)


def _taken_away(value: Any) -> Any:
    """To divide by `runs - busts` is not to average over the busts, so such a total gets a minus before its name."""
    if type(value) is not Unknown:
        return value
    totals = tuple(Total(uses, name and f"-{name.lstrip('-')}") for uses, name in facts(value).totals)
    return Unknown(replace(facts(value), totals=totals))


def _is_about(divisor: Any, count: int) -> bool:
    """Many a script divides by 1,000 after `range(1, 1000)`. A running average divides by 1 and 2 as it starts."""
    return isinstance(divisor, int | float) and divisor > 2 and abs(divisor - count) <= 1


def facts(unknown: Unknown) -> Facts:
    about: Facts = vars(unknown)["__facts__"]
    return about


def example_of(value: Any) -> Any:
    """The value, or what an unknown one is like."""
    return facts(value).like if type(value) is Unknown else value


def derived(*values: Any, **changes: Any) -> Unknown:
    """What is worked out from these, of which one at least is unknown."""
    known = [facts(value) for value in values if type(value) is Unknown]
    # A setting that can be given is more to the point than the draw that it is used with.
    first = min(known, key=lambda about: about.cause.what == DRAW or about.cause.is_quiet)
    totals = tuple(dict.fromkeys(total for about in known for total in about.totals))
    like = next((about.like for about in known if type(about.like) in (int, float, str)), None)
    return Unknown(replace(Facts(first.cause, first.name, like, may_be=first.may_be, totals=totals), **changes))


class Sink:
    """A file that is open for writing, and keeps nothing."""

    def __init__(self, name: Any, unknown: Unknown) -> None:
        self.name = name
        self.tell = self.seek = self.truncate = self.fileno = unknown

    def write(self, data: Any) -> int:
        return len(data)

    def writelines(self, lines: Iterable[Any]) -> None:
        list(lines)

    def flush(self, *exception: object) -> None:
        pass

    close = __exit__ = flush

    def __enter__(self) -> Sink:
        return self
