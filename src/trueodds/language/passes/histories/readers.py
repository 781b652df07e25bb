"""The ways to read a history, each with what it needs to keep."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from trueodds.errors import Span
from trueodds.language.passes.histories.groups import History
from trueodds.program import digests
from trueodds.program.calls import CallSite
from trueodds.program.digests import Abridge, Piece, is_plain, partial_match, plain
from trueodds.program.ir import Branch, Const, Exit, Operand, Register, Step
from trueodds.program.kinds import library_callee
from trueodds.quick_classes import dataclass

_LONGEST_PATTERN = 1_000


class Total(NamedTuple):
    """A field to which each piece adds something."""

    #: Takes the heap, the reader's state if it has one, and the piece.
    gain: Callable[..., Any]
    op: str = "digest_count"
    counts_items: bool = False


@dataclass(eq=False)
class Reader:
    """Its fields are its totals, and then its state if it has one."""

    subject: Operand
    #: Rewrites the reader to use these fields, and gives the steps that go before `place`.
    read: Callable[[list[Register]], list[Step]]
    place: Step | Exit
    label: str
    #: The fields for an empty history.
    empty: tuple[Any, ...]
    totals: Sequence[Total] = ()
    #: Takes the heap, the state and a piece, and gives the next state.
    advance: Callable[..., Any] | None = None
    #: Whether another history's state can stand for that history as a piece.
    can_join: bool = True
    #: Its state after any item, if that is always the same.
    after_an_item: Const | None = None

    def grow(
        self, fields: list[Register], old: list[Register], piece: Register, span: Span, is_item: bool = False
    ) -> list[Step]:
        if is_item and self.after_an_item:
            return [Step("copy", (self.after_an_item,), fields[-1], span)]
        given = (old[-1], piece) if self.advance else (piece,)
        steps = []
        for field, before, total in zip(fields, old, self.totals, strict=False):
            if is_item and total.counts_items:
                steps.append(Step("add", (before, Const(1)), field, span))
            else:
                steps.append(Step(total.op, given, gain := Register(), span, total.gain))
                steps.append(Step("add", (before, gain), field, span))
        return steps + ([Step("digest", given, fields[-1], span, self.advance)] if self.advance else [])

    def join(self, fields: list[Register], left: list[Register], right: list[Register], span: Span) -> list[Step]:
        if self.advance:
            return [Step("digest", (left[0], right[0]), fields[0], span, self.advance)]
        return [Step("add", (one, other), field, span) for field, one, other in zip(fields, left, right, strict=True)]


def reader_for(use: Step | Exit, history: History) -> Reader | None:
    action = (library_callee(use) or use.op) if isinstance(use, Step) else "not" if isinstance(use, Branch) else None
    args = use.args[getattr(use, "op", "") == "call" :]
    place = int(action in ("in", str.join))
    if len(args) > 2 or [index for index, each in enumerate(use.args) if each in history.registers] != [
        place + len(use.args) - len(args)
    ]:
        return None
    subject, other = args[place], args[1 - place] if len(args) == 2 else None
    if isinstance(use, Step) and (total := _total(action, other, history.kind)):
        return _summed(use, subject, *total)
    if action == "getitem" and not history.has_joins and (patterns := _compared_with(use, other, history)):
        return _abridged(use, subject, history.kind, partial(partial_match, patterns), can_join=False)
    if history.kind is str and (search := _search(action, other)):
        return _abridged(use, subject, str, search, can_join=False)
    if isinstance(other, Register):
        return None
    abridge = _for_constant(action, other.value, history.kind) if other else _for_whole(action, history.kind)
    reader = abridge and _abridged(use, subject, history.kind, abridge, can_join=True)
    if reader and action in ("not", bool) and not other:
        reader.after_an_item = Const((0,))
    return reader


def _total(action: Any, other: Operand | None, kind: type) -> tuple[str, Any, Total] | None:
    if other is None and action == "len":
        return "len({})", 0, Total(lambda _, piece: len(piece), counts_items=True)
    if other is None and action is sum:
        return "sum({})", 0, Total(lambda _, piece: digests.total(piece), "digest")
    if not isinstance(other, Const) or not is_plain(value := other.value):
        return None
    # A longer text can lie across two pieces.
    if action is vars(kind)["count"] and (kind is not str or (type(value) is str and len(value) == 1)):
        return "a count in {}", 0, Total(lambda _, piece: plain(piece).count(value))
    if action is str.join and type(value) is str and not value:
        return "{}", "", Total(lambda _, piece: "".join(plain(piece)), "digest_text")
    return None


def _summed(use: Step, subject: Operand, label: str, zero: Any, total: Total) -> Reader:
    def read(fields: list[Register]) -> list[Step]:
        use.op, use.args, use.detail = "copy", (fields[0],), None
        return []

    return Reader(subject, read, use, label, (zero,), [total])


def _abridged(use: Step | Exit, subject: Operand, kind: type, abridge: Abridge, *, can_join: bool) -> Reader:
    """The reader stays as it is, errors and all, and is given a short sequence in place of the history."""

    def read(fields: list[Register]) -> list[Step]:
        short = Register() if kind is list else fields[0]
        use.args = tuple(short if each is subject else each for each in use.args)
        return [Step("call", (Const(list), fields[0]), short, use.span, CallSite())] if kind is list else []

    def advance(_: Any, kept: Piece, piece: Piece) -> Piece:
        return abridge(kept + piece)

    return Reader(subject, read, use, "part of {}", ("" if kind is str else (),), (), advance, can_join)


def _for_whole(action: Any, kind: type) -> Abridge | None:
    if action in ("not", bool):
        return lambda items: items and ("." if kind is str else (0,))
    if action in (min, max):
        return partial(digests.extreme, action)
    if action in (set, frozenset):
        return partial(digests.distinct, set())
    if action in (any, all) and kind is not str:
        return lambda items: (action(plain(items)),)
    return None


def _for_constant(action: Any, value: Any, kind: type) -> Abridge | None:
    if action == "in" and kind is not str and is_plain(value):
        return lambda items: (value,) * (value in plain(items))
    if action != "getitem":
        return None
    if type(value) is int:
        kept = slice(value, None) if value < 0 else slice(value + 1)
    elif (
        type(value) is not slice or value.step is not None or {type(value.start), type(value.stop)} - {int, type(None)}
    ):
        return None
    elif (value.start or 0) < 0 and (value.stop is None or value.stop < 0):
        kept = slice(value.start, None)
    elif (value.start or 0) >= 0 and value.stop is not None and value.stop >= 0:
        kept = slice(value.stop)
    else:
        return None
    return lambda items: items[kept]


def _search(action: Any, other: Operand | None) -> Abridge | None:
    value = other.value if isinstance(other, Const) else None
    patterns = value if type(value) is tuple and action != "in" else (value,)
    if not patterns or any(type(each) is not str for each in patterns):
        return None
    if action == "in":
        return lambda text: value if value in text else partial_match(patterns, text)
    if action is str.startswith:
        return lambda text: text[: max(map(len, patterns))]
    return partial(partial_match, patterns) if action is str.endswith else None


def _compared_with(use: Step | Exit, key: Operand | None, history: History) -> tuple[Piece, ...] | None:
    """The patterns, if this takes the last few items only to compare them with constants of that length."""
    part = key.value if isinstance(key, Const) else None
    if type(part) is not slice or type(part.start) is not int or (part.stop, part.step) != (None, None):
        return None
    patterns: list[Any] = []
    for user in (each for each in history.everything if use.target in each.args):
        op = getattr(user, "op", "")
        if op in ("eq", "ne"):
            patterns.append(_literal(user.args[user.args[0] is use.target], history))
        elif op == "in" and isinstance(options := user.args[1], Const) and type(options.value) is tuple:
            patterns += options.value
        else:
            return None
    if any(type(each) is not history.kind for each in patterns):
        return None
    if part.start >= 0 or any(len(each) != -part.start for each in patterns):
        return None
    pieces = tuple(each if history.kind is str else tuple(each) for each in patterns)
    return pieces if is_plain(pieces) else None


def _literal(operand: Operand, history: History) -> Any:
    """Its value, if it is a constant that cannot change, or a list of constants that is built for this one use."""
    if isinstance(operand, Const):
        return operand.value if is_plain(operand.value) else None
    makers = [each for each in history.everything if each.target is operand]
    if len(makers) != 1 or sum(each.args.count(operand) for each in history.everything) != 1:
        return None
    op, args = getattr(makers[0], "op", ""), makers[0].args
    if op == "list" and all(isinstance(each, Const) for each in args):
        return [each.value for each in args if isinstance(each, Const)]
    if (
        op == "mul"
        and isinstance(times := args[1], Const)
        and type(times.value) is int
        and times.value < _LONGEST_PATTERN
    ):
        return (once := _literal(args[0], history)) and once * times.value
    return None
