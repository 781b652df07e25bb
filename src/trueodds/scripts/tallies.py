"""Takes the driver's bookkeeping out of a loop's body, so that one pass stands alone.

A tally becomes what one pass adds to it. Progress reports, running averages and records are dropped.
"""

from __future__ import annotations

import ast
import copy
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from trueodds.scripts import known, syntax

_HARMLESS_CALLS = (known.SCALAR - {"input", "randint", "randrange", "random", "uniform", "getrandbits"}) | {
    *("max", "min", "sum", "mean", "std", "sqrt", "sorted", "list", "tuple", "get", "items", "keys", "values"),
    *("time", "perf_counter", "now", "rjust", "ljust"),
}
_SHOWING = {"sleep", "flush", "write", "writerow", "set_description", "set_postfix", "pprint", "clear_output"}
_SHOWERS = {"plt", "pyplot", "pylab", "ax", "logging", "logger", "pbar", "bar", "progress", "progress_bar"}


class Update(NamedTuple):
    """A statement that adds to a variable or attribute without looking at it."""

    holder: ast.expr
    #: None appends `value`, or stores it in this pass's slot.
    operator: ast.operator | None
    value: ast.expr
    key: ast.expr | None = None

    @property
    def name(self) -> str:
        return syntax.last_name(self.holder)

    @property
    def operands(self) -> list[ast.expr]:
        return [self.value, self.key] if self.key else [self.value]


@dataclass
class Standalone:
    body: list[ast.stmt]
    #: Each tally's starting value as text, and what it then stands for.
    tallies: dict[str, tuple[str, str]] = field(default_factory=dict)


def update_of(statement: ast.AST, counters: Collection[str]) -> Update | None:
    """`counters` are the loop's own variables."""
    found = None
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(holder, "append"), [value])) | ast.AugAssign(
            holder, ast.Add(), ast.List([value])
        ):
            found = Update(holder, None, value)
        case ast.Assign([ast.Subscript(holder, ast.Name(slot))], value) if slot in counters:
            found = Update(holder, None, value)
        case ast.AugAssign(place, ast.Add() | ast.Sub() as operator, value):
            found = _adding(place, operator, value)
        case ast.Assign([place], ast.BinOp(old, ast.Add() | ast.Sub() as operator, value)) if not _calls(place):
            olds = [text := ast.unparse(place)]
            if isinstance(place, ast.Subscript):
                olds.append(f"{ast.unparse(place.value)}.get({ast.unparse(place.slice)}, 0)")
            if ast.unparse(old) in olds:
                found = _adding(place, operator, value)
            elif ast.unparse(value) == text and isinstance(operator, ast.Add):
                found = _adding(place, operator, old)
        case ast.If(ast.Compare(key, [ast.In() | ast.NotIn() as test], [holder]), [first], [second]) if not _calls(key):
            again, anew = (first, second) if isinstance(test, ast.In) else (second, first)
            inner = update_of(again, ())
            slot = f"{ast.unparse(holder).removesuffix('.keys()')}[{ast.unparse(key)}]"
            if inner and ast.unparse(anew) == f"{slot} = {ast.unparse(inner.value)}" and slot in ast.unparse(again):
                found = inner
    is_named = found and all(
        isinstance(node, ast.Name | ast.Attribute | ast.expr_context) for node in ast.walk(found.holder)
    )
    return found if is_named else None


def _calls(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Call) for part in ast.walk(node))


def _adding(place: ast.expr, operator: ast.operator, value: ast.expr) -> Update | None:
    if isinstance(value, ast.JoinedStr | ast.List | ast.Tuple) or isinstance(getattr(value, "value", 0), str):
        return None
    if isinstance(place, ast.Subscript):
        return Update(place.value, operator, value, place.slice)
    return Update(place, operator, value)


def _record_of(statement: ast.AST) -> str | None:
    """`best`, of `best = max(best, x)` or `if x > best: best = x`."""
    match statement:
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name("max" | "min"), [_, _] as args)):
            return name if name in map(ast.unparse, args) else None
        case ast.If(ast.Compare(left, [ast.Gt() | ast.Lt() | ast.GtE() | ast.LtE()], [right]), body, []):
            for record, value in ((left, right), (right, left)):
                is_set = f"{ast.unparse(record)} = {ast.unparse(value)}" in map(ast.unparse, body)
                if is_set and isinstance(record, ast.Name) and not isinstance(value, ast.Constant):
                    return record.id
    return None


def _mentions(nodes: Iterable[ast.AST]) -> set[str]:
    return {syntax.last_name(node) for root in nodes for node in ast.walk(root)} - {""}


class _Separator:
    def __init__(self, counters: Collection[str], shared: Collection[str]) -> None:
        self.counters = counters
        #: Names that turned out to be part of the game.
        self.kept = set(shared)
        #: Names whose values depend on earlier passes.
        self.running: set[str] = set()
        #: Those of them that lose a statement, and so cannot be asked about.
        self.lost: set[str] = set()

    def separate(self, body: list[ast.stmt]) -> list[ast.stmt]:
        updated = {update.name for node in syntax.walk(body) if (update := update_of(node, self.counters))}
        records = {record for node in syntax.walk(body) if (record := _record_of(node))}
        own = self._set_anew(body)
        for node in syntax.walk(body):
            if (update := update_of(node, self.counters)) and own & _mentions([update.holder]):
                self.kept.add(update.name)
        self.kept |= own & {*records, *self.counters}
        while True:
            self.running, self.lost = {*self.counters, *updated, *records} - self.kept, set()
            rest = self._without_reports(copy.deepcopy(body))
            used = set().union(*map(self._uses, rest))
            if not (wrong := (used & (self.running | self.lost)) - self.kept):
                return rest
            self.kept |= wrong

    def _set_anew(self, nodes: Iterable[ast.AST]) -> set[str]:
        """The variables and attributes that the pass sets other than as a tally or a record."""
        names = set()
        for node in nodes:
            if isinstance(getattr(node, "ctx", None), ast.Store):
                names.add(syntax.last_name(node.value if isinstance(node, ast.Subscript) else node))
            if not (update_of(node, self.counters) or _record_of(node)):
                names |= self._set_anew(ast.iter_child_nodes(node))
        return names

    def _uses(self, node: ast.AST) -> set[str]:
        if (update := update_of(node, self.counters)) and update.name in self.running - self.lost:
            return _mentions(update.operands)
        return {syntax.last_name(node)}.union(*map(self._uses, ast.iter_child_nodes(node)))

    def _without_reports(self, block: list[ast.stmt]) -> list[ast.stmt]:
        rest = []
        for statement in block:
            written = self._report(statement)
            is_running = not self._uses(statement).isdisjoint(self.running)
            if (
                written is not None
                and written.isdisjoint(self.kept)
                and (is_running or self._shown_on(statement) is not None)
            ):
                self.lost |= written
                self.running |= written
                continue
            if not isinstance(statement, syntax.Definition):
                for inner in syntax.blocks(statement):
                    inner[:] = self._without_reports(inner) or [ast.copy_location(ast.Pass(), statement)]
            rest.append(statement)
        return rest

    def _is_harmless(self, nodes: Iterable[ast.AST]) -> bool:
        """Whether evaluating them neither draws nor changes anything."""
        inner = [node for root in nodes for node in ast.walk(root)]
        called = {syntax.last_name(node) for node in inner if isinstance(node, ast.Call)}
        return called <= _HARMLESS_CALLS - self.kept and not any(isinstance(node, ast.NamedExpr) for node in inner)

    def _shown_on(self, statement: ast.stmt) -> set[str] | None:
        """The name of the plot, log or progress bar that the statement writes to, if showing is all that it does."""
        match statement:
            case ast.Expr(ast.Call(function, args, keywords)) if self._is_harmless([*args, *keywords]):
                if syntax.last_name(function) in _SHOWING - self.kept:
                    return set()
                if isinstance(function, ast.Attribute) and function.attr not in {"append", *self.kept}:
                    return _SHOWERS & {syntax.last_name(function.value)} or None
        return None

    def _report(self, statement: ast.stmt) -> set[str] | None:
        """The names that the statement writes, if it is of a kind that could be a mere report."""
        if (shower := self._shown_on(statement)) is not None:
            return shower
        if update := update_of(statement, self.counters):
            return {update.name} if update.operator is None and self._is_harmless(update.operands) else None
        match statement:
            case ast.Expr(ast.Call(ast.Name("print")) as call) if self._is_harmless([call]):
                return set()
            case ast.Assign([ast.Name(name)], value) if self._is_harmless([value]):
                return {name}
            case ast.If(test, body, orelse) if self._is_harmless([test]):
                parts = [self._report(part) for part in (*body, *orelse)]
                if self._uses(test) & self.running and None not in parts:
                    return set().union(*filter(None, parts))
        return None


def standalone(body: list[ast.stmt], counters: Collection[str], shared: Collection[str]) -> Standalone:
    """`shared` are the names that helpers use too, which stay as they are."""
    shared = set(shared)
    while True:
        separator = _Separator(counters, shared)
        result = Standalone(separator.separate(body))
        sites: defaultdict[str, list[tuple[list[ast.stmt], ast.stmt, Update]]] = defaultdict(list)
        for block, statement, update in _updates(result.body, counters):
            if update.name in separator.running:
                sites[update.name].append((block, statement, update))
        mixed = {name for name, found in sites.items() if len({_form(update) for _, _, update in found}) > 1}
        if not mixed:
            break
        shared |= mixed
    for name, found in sites.items():
        is_once = _most_runs(result.body, [statement for _, statement, _ in found]) <= 1
        start, meaning, template = _restated(name, [update for _, _, update in found], is_once)
        result.tallies[name] = start, meaning
        for block, statement, update in found:
            text = template.replace("±", "-" if isinstance(update.operator, ast.Sub) else "+")
            block[block.index(statement)] = syntax.written(text, statement, VALUE=update.value, KEY=update.operands[-1])
    return result


def _form(update: Update) -> tuple[str, bool, bool]:
    return ast.unparse(update.holder), update.operator is None, update.key is None


def _updates(block: list[ast.stmt], counters: Collection[str]) -> Iterator[tuple[list[ast.stmt], ast.stmt, Update]]:
    for statement in block:
        if update := update_of(statement, counters):
            yield block, statement, update
        elif not isinstance(statement, syntax.Definition):
            for inner in syntax.blocks(statement):
                yield from _updates(inner, counters)


def _most_runs(block: list[ast.stmt], statements: list[ast.stmt]) -> int:
    """How many of the statements one pass may run. Any number above 1 is as good as another."""
    total = 0
    for statement in block:
        inner = [_most_runs(part, statements) for part in syntax.blocks(statement)]
        if statement in statements:
            total += 1
        elif isinstance(statement, ast.If | ast.Match):
            total += max(inner)
        elif isinstance(statement, syntax.Loop):
            total += sum(inner) * (1 if _leaves_after(statement.body, statements) else 2)
        else:
            total += sum(inner)
    return total


def _leaves_after(block: list[ast.stmt], statements: list[ast.stmt]) -> bool:
    """Whether each of the statements is followed by a break out of the loop with this body."""
    if isinstance(block[-1], ast.Break) and not any(isinstance(node, ast.Continue) for node in syntax.walk(block)):
        return True
    return all(
        all(_leaves_after(part, statements) for part in syntax.blocks(statement))
        if isinstance(statement, ast.If) and statement not in statements
        else not _most_runs([statement], statements)
        for statement in block
    )


def _restated(name: str, updates: list[Update], is_once: bool) -> tuple[str, str, str]:
    """A tally's starting value, its meaning, and the statement that stands for each update."""
    if updates[0].operator is None:
        if is_once:
            return "None", "the entry that the pass adds", f"{name} = VALUE"
        return "[]", "the entries that the pass adds", f"{name}.append(VALUE)"
    if updates[0].key is None:
        return "0", "what the pass adds", f"{name} ±= VALUE"
    keys = [update.key for update in updates]
    if is_once and all(ast.unparse(update.value) == "1" and isinstance(update.operator, ast.Add) for update in updates):
        return "None", "the key that the pass counts", f"{name} = KEY"
    if all(isinstance(key, ast.Constant) for key in keys):
        zeros = {ast.literal_eval(key): 0 for key in keys if key}
        return repr(zeros), "what the pass adds under each key", f"{name}[KEY] ±= VALUE"
    adding = f"{name}[_key] = {name}.get(_key := KEY, 0) ± VALUE"
    return "{}", "what the pass adds under each key", adding
