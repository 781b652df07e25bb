"""What the rules of operations work with: the path at hand, its objects, and the ways in which a step can go wrong."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import field
from fractions import Fraction
from typing import Any

from trueodds.program.heap import VIEWS, Heap, viewed
from trueodds.program.ir import Block
from trueodds.program.loops import Loop
from trueodds.program.signals import Refusal
from trueodds.quick_classes import dataclass
from trueodds.summaries.effort import Declined, OrderMatters
from trueodds.summaries.nodes import Kind, Node, Sort, Urn, Weights, below
from trueodds.summaries.tracing.algebra import Algebra, NewObjects
from trueodds.summaries.tracing.conditions import NEVER, Condition, Conditions
from trueodds.summaries.tracing.objects import (
    KEYED_KINDS,
    Maker,
    Shaper,
    content_of_real,
    is_array_record,
    nodes_to_make,
    within,
)
from trueodds.summaries.tracing.paths import Merger, Path, packed
from trueodds.summaries.tracing.shapes import (
    Content,
    Entry,
    Keyed,
    Listed,
    OneOf,
    Record,
    Ref,
    Row,
    Text,
    View,
    Walked,
    as_row,
    is_leaf,
    is_scalar,
)

_LONGEST_READ, _LONGEST_RANGE = 5_000, 60


class Split(BaseException):
    """The step needs to know the node's value, so the path is to be split by it. Nothing has been changed yet."""

    def __init__(self, node: Node) -> None:
        self.node = node


class Failed(BaseException):
    """The step raises wherever this path is taken."""


class NoRule(BaseException):
    """The rule does not cover these arguments, and has changed nothing."""


def no_rule() -> Any:
    raise NoRule


class Retrace(BaseException):
    """Something has been added to the findings, which the steps so far should have known."""


@dataclass
class Findings:
    #: For each place where a uniform is drawn and stored, the points that it is compared with.
    cuts: defaultdict[Hashable, set[Fraction]] = field(default_factory=lambda: defaultdict(set))
    #: The heads of the loops that have proved to end by chance.
    open_loops: set[Block] = field(default_factory=set)
    #: Those of them that can only be followed round by round, in the hope that they must soon end.
    unrolled: set[Block] = field(default_factory=set)
    #: The heads of the loops whose rounds could not be shown to swap.
    reading_order: set[Block] = field(default_factory=set)
    #: Whether it matters which of the items that tie came first, or which keys of a dict.
    ties_matter: bool = False
    #: Whether a pool whose size is drawn is traced once for each size.
    splits_by_size: bool = True
    #: Whether a shuffle may deal the rest of a deck anew, which needs the order that it had to go unread.
    deals_anew: bool = True


class Machine:
    def __init__(self, algebra: Algebra, heap: Heap, assigned: Collection[Any] | None, findings: Findings) -> None:
        self.findings = findings
        self.algebra, self.circuit, self.heap = algebra, algebra.circuit, heap
        self.conditions = Conditions(self.circuit)
        self._assigned = assigned
        self.path = Path(NEVER, {}, {})
        #: Those that are going round, from the outermost in.
        self.loops: list[Loop] = []
        #: When a step raises. The summary stands only if none of these can happen.
        self.failures: dict[Condition, None] = {}
        #: The tests for a round being thrown away. Only the falls of the draws that pass none of them count.
        self.thrown_away: list[Node] = []
        #: The cards of each urn, first to last, and the item for each of its numbers.
        self.decks: dict[Urn, tuple[list[Node], Sequence[Entry]]] = {}
        #: The empty list or set that was made for the step at hand alone, so that another would do as well.
        self.blank: Ref | None = None
        #: For each result of `index`: what the list held before and after that read it, and the item that was found.
        self.searches: dict[Node, tuple[Listed, Listed, Any]] = {}
        #: The serial at which a round began that is to stand for many. Older draws are shared by them all.
        self.round_began = -1
        self._contents: dict[int, tuple[Any, Listed | Keyed]] = {}

    def law(self, roots: Sequence[Node]) -> Weights:
        return self.algebra.law(roots)

    def law_of_kept(self, roots: Sequence[Node]) -> Weights:
        """Given that no round is thrown away."""
        if not self.thrown_away:
            return self.law(roots)
        law = self.law([self.algebra.either(*self.thrown_away), *roots])
        if not (kept := {row[1:]: weight for row, weight in law.items() if not row[0]}):
            raise Declined("a loop never ends")
        return kept

    @contextmanager
    def one_round_for_all(self) -> Iterator[int]:
        """Gives a serial that only the round's own nodes come after."""
        outer, self.round_began = self.round_began, self.circuit.unknown(range(2)).serial
        try:
            yield self.round_began
        finally:
            self.round_began = outer

    def is_fresh(self, node: Node, since: int) -> bool:
        """Whether it is independent of all the nodes up to that serial."""
        draws = [each for each in below([node]) if each.kind is Kind.DRAW]
        firsts = (self.decks[it.detail][0][0] if it.detail in self.decks else it for it in draws)
        return all(first.detail is not None and first.serial > since for first in firsts)

    def numbers_of(self, node: Node) -> list[int]:
        """Just those that it can have on this path. Tracing cases that cannot happen would breed more."""
        return sorted(
            number for is_taken, number in self.law([self.conditions.node(self.path.condition), node]) if is_taken
        )

    def shaper(self) -> Shaper:
        return Shaper(self.algebra, self.path.store, self._assigned)

    def new(self, content: Content) -> Ref:
        self.path.store[ref := Ref()] = content
        return ref

    def change(self, target: Any, content: Content) -> None:
        if type(target) is not Ref:
            self.heap.about_to_change(target)
            raise Declined("something is changed that was taken to stay as it is")
        self.path.store[target] = content

    def fail_if(self, test: Node) -> None:
        if test is not self.circuit.false:
            failing = self.conditions.both(self.path.condition, self.conditions.of(test))
            if failing == self.path.condition:
                raise Failed
            self.failures[failing] = None

    def rules_out(self, test: Node) -> bool:
        """Whether the branches taken so far show that it fails."""
        return self.conditions.both(self.path.condition, self.conditions.of(test)) == NEVER

    def known(self, value: Any) -> Any:
        """The leaf that it is on this path, which is split if need be."""
        if not is_leaf(value):
            node = self.algebra.node(packed(self.algebra, value))
            numbers = set(self.circuit.column(node, list(self.path.cases.get(node.base, ())))) or node.values[:2]
            if len(numbers) > 1:
                raise Split(node)
            return self.algebra.leaves.value(next(iter(numbers)), node.sort)
        return value

    def choose(self, test: Node, yes: Any, no: Any) -> Any:
        return (yes if test.low else no) if test.is_constant else Merger(self.algebra, test).value(yes, no)

    def chosen(self, value: Any) -> Any:
        """The object that a `OneOf` is on this path, and any other value as it is."""
        return self.pick(value.selector, value.objects) if type(value) is OneOf else value

    def pick(self, selector: Node, branches: dict[int, Any], may_wait: bool = False) -> Any:
        """Objects cannot be mixed, so a choice among them splits the path. That may wait, if a register takes it."""
        values = list(branches.values())
        if may_wait and len(values) > 1 and all(type(each) is Ref for each in values):
            return OneOf(selector, branches)
        if all(map(is_scalar, values)):
            return self.algebra.pick(selector, branches)
        rows = list(map(as_row, values))
        if all(type(row) is Row for row in rows) and len({(row.kind, len(row.items)) for row in rows}) == 1:
            columns = zip(*(row.items for row in rows), strict=True)
            return Row(tuple(self.pick(selector, dict(zip(branches, it, strict=True))) for it in columns), rows[0].kind)
        if all(is_scalar(each) or type(each) is Text for each in values):
            return self.algebra.pick(selector, {number: packed(self.algebra, it) for number, it in branches.items()})
        face = self.known(selector)
        if (number := self.algebra.leaves.number(face) if selector.sort is Sort.OTHER else face) not in branches:
            raise Failed
        return branches[number]

    def row(self, items: Sequence[Any], kind: type = tuple) -> Any:
        return tuple.__new__(kind, items) if all(map(is_leaf, items)) else Row(tuple(items), kind)

    def content(self, value: Any) -> Content:
        """What any collection holds. A tuple or a string is read as a list."""
        if type(value) is Ref:
            return self.path.store[value]
        if type(value) is Walked:
            if value.is_unreadable:
                raise OrderMatters
            self._require_unchanged(value)
        if id(value) not in self._contents and (content := self._lasting_content(value)) is not None:
            self._contents[id(value)] = value, content
        if id(value) in self._contents:
            return self._contents[id(value)][1]
        if type(value) in VIEWS:
            value = View(viewed(value), ("keys", "values", "items")[VIEWS.index(type(value))])
        if type(value) is View and isinstance(keyed := self.content(value.owner), Keyed):
            return self.viewed(keyed, value.part)
        raise NoRule

    def _lasting_content(self, value: Any) -> Listed | Keyed | None:
        if type(value) is Walked:
            return Listed(value.entries)
        if type(value) is Row and (value.kind is tuple or _is_plain_record(value.kind)):
            return Listed(tuple([Entry(self.circuit.true, item) for item in value.items]))
        if type(value) in (list, tuple, str, range, frozenset, *KEYED_KINDS) and len(value) <= _LONGEST_READ:
            return content_of_real(self.algebra, value, lambda item: item)
        if type(value) is Text:
            return Listed(tuple(entry for piece in value.pieces for entry in self._sequence(piece)))
        faces = self.algebra.faces(value).values() if type(value) is Node else ()
        kinds = {type(face) for face in faces}
        if kinds in ({tuple}, {str}) or (kinds == {range} and not any(face[_LONGEST_RANGE:] for face in faces)):
            return Listed(self._sequence(value))
        return None

    def _require_unchanged(self, walked: Walked) -> None:
        for column in walked.columns:
            self._require_unchanged(column)
        before, now = walked.content, self.path.store.get(walked.source)  # type: ignore[arg-type]
        if now is not before:
            keys = [
                [(key, it.times) for key, it in each.entries.items()] for each in (before, now) if type(each) is Keyed
            ]
            if not (walked.reads_keys and len(keys) == 2 and keys[0] == keys[1]):
                raise Declined("a collection is changed while a loop reads it")

    def example(self, value: Any) -> Any:
        """An object of the value's class."""
        if type(value) is Ref:
            kind: Any = getattr(content := self.content(value), "kind", list)
            return kind(0) if is_array_record(content) else kind.__new__(kind)
        if type(value) is View:
            return getattr({}, value.part)()
        if type(value) is Row:
            return tuple.__new__(value.kind)
        if type(value) is Text:
            return ""
        if type(value) is Node and value.sort is not Sort.OTHER:
            return self.algebra.leaves.value(0, value.sort)
        if not is_leaf(value):
            raise NoRule
        return value

    def viewed(self, keyed: Keyed, part: str = "keys") -> Listed:
        def item(key: Any, entry: Entry) -> Any:
            return key if part == "keys" else entry.item if part == "values" else self.row([key, entry.item])

        entries = tuple([Entry(it.times, item(key, it)) for key, it in keyed.entries.items()])
        places = tuple(keyed.places[key] for key in keyed.entries) if keyed.places else None
        return Listed(entries, keyed.is_ordered, places=places, is_filled=keyed.is_filled)

    def list_within(self, value: Any) -> Any:
        """That of a deque, and any other value as it is."""
        content = self.path.store[value] if type(value) is Ref else None
        return content.attributes["items"] if isinstance(content, Record) and content.kind is deque else value

    def listed(self, value: Any) -> Listed:
        """What a loop over it would meet."""
        if not isinstance(content := self.content(self.list_within(value)), Listed | Keyed):
            raise NoRule
        return self.viewed(content) if isinstance(content, Keyed) else content

    def _sequence(self, scalar: Any) -> tuple[Entry, ...]:
        """The items of one of several tuples, strings or ranges."""
        total, node = self.algebra.total, self.algebra.node
        faces = list(self.algebra.faces(scalar).values())
        entries = []
        for place in range(max(map(len, faces))):
            filler = next(face[place] for face in faces if place < len(face))
            entries.append(Entry(node(total(_reaches, scalar, place)), total(_item_or, scalar, place, filler)))
        return tuple(entries)

    def run(self, name: Hashable, function: Callable[..., Any], args: Sequence[Any], is_changing: bool = False) -> Any:
        """Calls the real function: once if the arguments are known, and otherwise for each way that they can be."""
        if all(map(is_leaf, args)):
            return self._run_once(function, args, {}, is_changing=False)
        store, call = self.path.store, function
        nodes = [each for each in args if type(each) is Node]
        if not all(map(is_scalar, args)):
            nodes, name = nodes_to_make(args, store), object()
            # Merely reading a defaultdict can change it.
            is_changing |= any(getattr(each, "factory", None) for each in within(args, store) if type(each) is Keyed)

            def call(*values: Any) -> Any:
                return function(*map(self._maker(dict(zip(nodes, values, strict=True))).value, args))

        if nodes and not is_changing:
            with suppress(NewObjects):
                known = self.conditions.node(self.path.condition) if len(nodes) > 1 else None
                result, fails = self.algebra.apply(name, call, args if call is function else nodes, known)
                self.fail_if(fails)
                return result
        return self._run_once(function, args, {node: self.known(node) for node in nodes}, is_changing)

    def _maker(self, known: dict[Node, Any]) -> Maker:
        return Maker(self.path.store, lambda node: known[node] if node in known else self.algebra.scalar(node))

    def _run_once(
        self, function: Callable[..., Any], args: Sequence[Any], known: dict[Node, Any], is_changing: bool
    ) -> Any:
        maker = self._maker(known)
        given = list(map(maker.value, args))
        arrays = {ref: held for ref in maker.made if isinstance(held := self.path.store[ref], Record)}
        arrays = {ref: held for ref, held in arrays.items() if is_array_record(held)}
        if is_changing and any(held.attributes["is_shared"] is not False for held in arrays.values()):
            raise Declined("an array is changed while another shows its items")
        try:
            result = function(*given)
        except (Exception, Refusal):
            raise Failed from None
        shaper = self.shaper()
        shaper.refs = {id(thing): ref for ref, thing in maker.made.items()}
        for ref, thing in maker.made.items() if is_changing else ():
            self.path.store[ref] = shaper.content(thing)
        # What came back may be, or hold, a view of it.
        for ref in arrays if result is not None else ():
            if isinstance(held := self.path.store[ref], Record):
                self.path.store[ref] = Record(held.kind, held.attributes | {"is_shared": True})
        return shaper.value(result)


def _is_plain_record(kind: type) -> bool:
    """Whether it is a NamedTuple that is read as any tuple is."""
    special = ("__iter__", "__len__", "__getitem__", "__contains__", "__eq__", "__bool__", "__add__", "__mul__")
    return hasattr(kind, "_fields") and all(getattr(kind, name, None) is getattr(tuple, name, None) for name in special)


def _reaches(items: Any, place: int) -> bool:
    return place < len(items)


def _item_or(items: Any, place: int, filler: Any) -> Any:
    return items[place] if place < len(items) else filler
