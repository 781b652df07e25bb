"""What each instruction does with the sorts that it meets. One that is not listed here opens them."""

from __future__ import annotations

from collections import Counter
from typing import Any

from trueodds.language.passes.bags import action_of
from trueodds.language.passes.symmetry.flows import PAIR, PAIRS, VALUES, Flows, Sort
from trueodds.language.passes.symmetry.known import Known, Source
from trueodds.language.passes.symmetry.searches import Search
from trueodds.program.graph import instructions, registers
from trueodds.program.ir import Block, Branch, Const, Exit, Operand, Register, Step
from trueodds.program.kinds import NUMBER, kind_of_value, within
from trueodds.program.library import ROW_OF, full_name, numpy_name
from trueodds.program.operations import COMPARISONS, IN_PLACE, OPERATIONS
from trueodds.program.values import Method
from trueodds.program.walking import Order

_SIZES = ("len", "choice_size", "not", "truth", "has_item", "look_up", "is_sequence", "expect_interchangeable", bool)
_SET_ALGEBRA = ("sub", "or", "and", "xor", "union", "difference", "intersection", "symmetric_difference")
_SET_CHANGES = ("update", "difference_update", "intersection_update", "symmetric_difference_update")
_CUTS = ("slice", slice)
#: NumPy's functions and methods that read an array in no order, with the built-in that asks as much of its items.
_REDUCTIONS = {"any": any, "all": all, "count_nonzero": any, "sum": sum, "mean": sum}
_REDUCTIONS |= {"min": min, "amin": min, "max": max, "amax": max}
#: These do with an array what they do with a list.
_AS_FOR_LISTS = ("len", "choice_size", "has_item", "look_up", "iterable", "item_at", "getitem", "setitem", "append")
_AS_FOR_LISTS_TOO = (any, all, sum, min, max, set, frozenset, Counter, sorted)
_SET_TESTS = ("issubset", "issuperset", "isdisjoint")


class Uses:
    """Each list of sorts says which collections something is done to."""

    def __init__(self, blocks: list[Block], known: Known, sources: list[Source], searches: dict[Step, Search]) -> None:
        self.flows, self._known, self._searches = Flows(known), known, searches
        self._blocks, self._sources = blocks, sources
        self._drawing = {each for source in sources for each in (source.draw, *source.steps)}
        self._taking = {source.taking: source for source in sources if source.taking}
        self._slices: set[Sort] = set()
        self._unify()
        for step, source in list(self._taking.items()):
            table = self.flows.of(step.args[-2])
            if step.op == "getitem" and (table.item.kind or table in {each.root for each in self.stored}):
                # It is the place that is drawn, and not what is there.
                source.taking = None
                del self._taking[step]
        self._unify()
        self._slices = {sort.root for sort, value, _ in self.flows.constants.values() if type(value) is slice}
        self._slices |= {self.flows.of(each.target, each) for each in instructions(blocks) if action_of(each) in _CUTS}
        self._go_through(is_last=True)
        self.flows.settle()

    def _unify(self) -> None:
        changes = -1
        while changes != self.flows.changes:
            changes = self.flows.changes
            self._go_through(is_last=False)

    def _go_through(self, is_last: bool) -> None:
        #: Its order is read, or is not the one that the model would have had.
        self.ordered: list[Sort] = []
        self.disordered: list[Sort] = []
        #: It is put together item by item, or items move to other places.
        self.built: list[Sort] = []
        self.shifted: list[Sort] = []
        self.compared: list[Sort] = []
        self.changed: list[tuple[Sort, Any]] = []
        self.stored: list[Sort] = []
        #: A collection, with one that is made from it and keeps its order.
        self.derived: list[tuple[Sort, Sort]] = []
        self.indexed: list[Sort] = []
        #: Compared with another, place by place.
        self.matched: list[Sort] = []
        #: Collections that meet others, or give up their members.
        self.mixed: list[Sort] = []
        #: Reads in no order, which need items whose ties cannot be seen.
        self.gathered: list[tuple[Sort, Step, Operand]] = []
        self.searched: list[tuple[Sort, Search]] = []
        #: Functions of one value, and registers whose place in a loop stands for a name.
        self.looks: list[tuple[Sort, Step | Exit]] = []
        self.walks: list[tuple[Sort, Operand]] = []
        for source in self._sources:
            for end in source.ends:
                self.flows.merge(self.flows.of(source.ends[0]), self.flows.of(end))
            self.flows.of(source.draw.args[0], source.draw).is_open |= source.weights is None
            self.flows.of(source.ends[0]).is_open |= is_last and not (source.has_one_size or source.taking)
        for block in self._blocks:
            for each in block.instructions:
                is_followed = each in self._drawing or self._follow(each)
                # An error that is caught may show a name.
                if is_last and (not is_followed or (block.handler and action_of(each) != "copy")):
                    self._open(each, may_look=not block.handler)
        self.flows.spread_constants()

    def _open(self, each: Step | Exit, may_look: bool) -> None:
        given = set(registers(map(self._known.operand, each.args[self.method(each) is not None :])))
        is_pure = isinstance(each, Branch) or (
            isinstance(each, Step)
            and OPERATIONS[each.op].function is not None
            and (each.op == "call" or each.op in IN_PLACE or not OPERATIONS[each.op].has_effect)
        )
        self.flows.of(each.target, each).is_open = True
        for sort in map(self.flows.of, given):
            if may_look and is_pure and len(given) == 1 and sort.kind is None:
                self.looks.append((sort, each))
            else:
                sort.is_open = True

    def method(self, each: Step | Exit) -> str | None:
        """The name of the method that a step calls on its second argument."""
        if not isinstance(each, Step) or each.op != "call" or each.detail.keywords or each.detail.packed:
            return None
        callee = each.args[0]
        if isinstance(callee, Const):
            function = callee.value.function if type(callee.value) is Method else callee.value
            is_called_on_it = each.detail.dotted == (type(callee.value) is Method)
            is_ours = getattr(function, "__objclass__", None) in (list, set, frozenset, dict)
            return function.__name__ if is_called_on_it and (is_ours or function is Counter.update) else None
        [maker, *others] = self._known.makers[callee] or [each]
        is_lookup = isinstance(maker, Step) and maker.op == "look_up" and maker.args == each.args[1:2]
        return maker.detail if isinstance(maker, Step) and is_lookup and each.detail.dotted and not others else None

    def _follow(self, each: Step | Exit) -> bool:
        flows = self.flows
        if isinstance(each, Branch):
            return flows.of(each.args[0], each).kind is not None
        if not isinstance(each, Step):
            return False
        result = flows.of(each.target, each)
        if each in self._known.first:
            if each.op != "clone":
                flows.merge(result, flows.constant(each, self._known.first[each], is_first=True))
            return True
        if each in self._known.made:
            if each.target and self._known.operand(each.target) is each.target:
                flows.merge(result, flows.constant(each, self._known.made[each]))
            return True
        method = self.method(each)
        action = method or IN_PLACE.get(each.op) or action_of(each)
        operands = each.args[each.op == "call" :]
        if action is sorted and each.detail.keywords and isinstance(operands[-1], Const):
            operands = operands[:-1]
        if action == "in":
            operands = operands[::-1]
        if each.op == "call" and not method and (isinstance(action, str) or each.detail.dotted):
            return False
        args = [flows.of(operand, each) for operand in operands]
        is_fixed = [isinstance(self._known.operand(operand), Const) for operand in operands]
        if each.op in ("copy", "load") or (action in ("eq", "ne") and not any(is_fixed) and not args[0].kind):
            flows.merge(args[0], args[1] if args[1:] else result)
            result.root.is_open |= bool(args[1:])
            return True
        if each.op in ("list", "set"):
            flows.give_kind(result, list if each.op == "list" else set)
            self.built.append(result)
            for arg in args:
                flows.merge(result.member, arg)
            return True
        if not args:
            return False
        if each.op == "call" and full_name(action) == ROW_OF:
            flows.merge(result, args[0])
            flows.make_array(result)
            return True
        if is_fixed[0] or each in self._taking:
            self._take_as_list(operands[0], args[0], action in ("in", "getitem", "item_at", "has_item", "pop"))
        if is_fixed[-1] and args[0].root.kind is set and action in (*_SET_ALGEBRA, *_SET_CHANGES, *_SET_TESTS):
            self._take_as_list(operands[-1], args[-1], method is not None)
        args = [arg.root for arg in args]
        if args[0].kind is None:
            return False
        is_read_by_set = args[0].kind is set and method in (*_SET_ALGEBRA, *_SET_CHANGES, *_SET_TESTS)
        if action == "setitem" and args[0].is_array and args[1].is_array and self._is_number(operands[2]):
            return self._set_each(*args[:2])
        if any(arg.is_array for arg in args[1:]) and not is_read_by_set:
            return False
        on_subject = (
            self._on_array if args[0].is_array or (args[0].kind is list and numpy_name(action)) else self._on_collection
        )
        gives = on_subject(each, action, operands[0], *args)
        if isinstance(gives, Sort):
            flows.merge(result, gives)
        elif gives:
            result.root.is_open = True
        return bool(gives)

    def _take_as_list(self, operand: Operand, sort: Sort, is_wanted: bool) -> None:
        fixed = self._known.operand(operand)
        if is_wanted and (isinstance(fixed, Register) or type(fixed.value) in (tuple, range)):
            self.flows.give_kind(sort, sort.root.kind or list)

    def _is_number(self, operand: Operand) -> bool:
        fixed = self._known.operand(operand)
        return isinstance(fixed, Const) and within(kind_of_value(fixed.value), NUMBER)

    def _set_each(self, held: Sort, places: Sort) -> bool:
        """As in `album[pack] = 1`."""
        self.flows.merge(held.key, places.item)
        self.indexed.append(held)
        self.changed.append((held, "setitem"))
        self.stored.append(held)
        # A mask would show its own places, so neither they nor its items may be names.
        places.key.is_open = True
        held.item.is_open = True
        return True

    def _on_array(self, step: Step, action: Any, operand: Operand, held: Sort, *rest: Sort) -> Sort | bool:
        if not rest and (reduction := _REDUCTIONS.get(action if type(action) is str else numpy_name(action) or "")):
            return self._on_whole(step, reduction, operand, held)
        # What is put into an array takes its type.
        held.item.is_open |= action == "setitem"
        if action in _AS_FOR_LISTS or (action in _AS_FOR_LISTS_TOO and not rest):
            return self._on_collection(step, action, operand, held, *rest)
        has_number = len(rest) == 1 and self._is_number(step.args[step.op != "in"])
        if action == "in" and has_number:
            return self._on_collection(step, action, operand, held, *rest)
        if step.op == "invert" or (step.op in COMPARISONS and has_number):
            held.item.is_open = True
            return held
        return False

    def _on_collection(self, step: Step, action: Any, operand: Operand, held: Sort, *rest: Sort) -> Sort | bool:
        """The sort of the result. True is for a result that holds no name, and False for a use that is not known."""
        flows, kind = self.flows, held.kind
        if action in _SIZES:
            for other in rest:
                other.is_open = True
            return True
        if kind is PAIR:
            place = getattr(step.args[-1], "value", None) if action == "getitem" else None
            if type(place) is int and place in (0, 1):
                return held.item if place else held.key
            return action == "unpack" and step.detail == (2, None) and held
        if kind is PAIRS and action not in ("iterable", "item_at"):
            return False
        if not rest:
            return self._on_whole(step, action, operand, held)
        other = rest[0]
        if other in self._slices:
            return False
        if step in self._taking:
            self._note_change(held, action == "pop" and action)
            self.mixed.append(held)
            self.shifted.append(held)
            return kind is list and held.item
        if action == "item_at":
            other.is_open = True
            self.mixed += [held] if held.member.kind is None else []
            if step in self._searches:
                self.searched.append((held, search := self._searches[step]))
                self.derived += [(held, flows.of(each)) for each in search.filled]
            if step in self._searches or self._is_marked_orderless(operand):
                self.walks.append((held, step.args[1]))
            else:
                self.ordered.append(held)
            return self._view(step, held, PAIR) if kind is PAIRS else held.member
        if action in ("getitem", "get", "setitem", "setdefault") and kind in (list, dict):
            flows.merge(held.key, other)
            self.indexed.append(held)
            for value in rest[1:]:
                flows.merge(held.item, value)
            if action in ("setitem", "setdefault"):
                self.changed.append((held, action))
                self.stored.append(held)
            if action in ("get", "setdefault") and not rest[1:]:
                flows.merge(held.item, flows.constant((step, None), None))
            return action == "setitem" or held.item
        if action in ("delitem", "pop") and kind is dict:
            flows.merge(held.key, other)
            for value in rest[1:]:
                flows.merge(held.item, value)
            self.changed.append((held, action))
            return action == "delitem" or held.item
        if rest[1:]:
            return False
        is_method = step.op in ("call", "append")
        if action in ("in", "count") or (is_method and action in ("add", "discard", "remove", "append")):
            flows.merge(held.member, other)
            self.compared += [held] * (action != "append")
            self._note_change(held, action not in ("in", "count") and action)
            return True
        return self._on_two(step, action, held, other)

    def _on_two(self, step: Step, action: Any, held: Sort, other: Sort) -> Sort | bool:
        flows, kind = self.flows, held.kind
        self.mixed += held, other
        is_changed = step.op in IN_PLACE or action in (*_SET_CHANGES, "extend")
        self.changed += [(held, action)] * is_changed
        if kind is other.kind is not VALUES and (action in ("eq", "ne") or (kind is set and action in COMPARISONS)):
            flows.merge(held, other)
            self.compared.append(held)
            self.matched.append(held)
            return True
        if kind is set and other.kind and action in (*_SET_ALGEBRA, *_SET_CHANGES, *_SET_TESTS):
            flows.merge(held.key, other.member)
            self._gather(other, step, step.args[-1])
            return action not in _SET_ALGEBRA or held
        if kind is other.kind is list and action in ("add", "extend"):
            flows.merge(held, other)
            self.built.append(held)
            return action == "extend" or held
        if kind is dict and other.kind is list and getattr(step.args[0], "value", None) is Counter.update:
            flows.merge(held.key, other.item)
            held.item.is_open = True
            self.derived.append((other, held))
            self._gather(other, step, step.args[-1])
            return True
        return False

    def _on_whole(self, step: Step, action: Any, operand: Operand, held: Sort) -> Sort | bool:
        flows, kind, made = self.flows, held.kind, self.flows.of(step.target, step)
        is_listed_again = action in (list, tuple, "to_tuple") and kind in (list, VALUES)
        if action in ("iterable", "any_order", "copy") or is_listed_again or (action == "keys" and kind is dict):
            self.mixed += [held] * (action != "iterable")
            self.walks += [(held, step.target)] if step.target and action in ("iterable", "any_order") else []
            return held
        if action in ("clear", "keep_sorted"):
            self._note_change(held, action)
            self.disordered += [held] * (action == "keep_sorted")
            return True
        if action == "pop" and kind is list:
            self._note_change(held, action)
            self.ordered.append(held)
            self.mixed.append(held)
            return held.item
        if action in ("values", "items") and kind is dict:
            return self._view(step, held, VALUES if action == "values" else PAIRS)
        if action in (any, all, sum, min, max):
            held.member.is_open = True
            self.gathered += [(held, step, operand)] * (action not in (any, all))
            return True
        if action in (set, frozenset, Counter, sorted, list, tuple) and not (action is Counter and kind is dict):
            flows.give_kind(made, dict if action is Counter else set if action in (set, frozenset) else list)
            flows.merge(made.member, held.member)
            made.item.is_open |= action is Counter
            self.mixed.append(held)
            self._gather(held, step, operand)
            if made.root.kind is list:
                self.disordered.append(made)
                self.shifted.append(made)
            if action is Counter:
                self.derived.append((held, made))
            return made
        return False

    def _view(self, step: Step, held: Sort, kind: str) -> Sort:
        made = self.flows.of(step.target, step)
        self.flows.give_kind(made, kind)
        self.flows.merge(made.key, held.key)
        self.flows.merge(made.item, held.item)
        return made

    def _gather(self, held: Sort, step: Step, operand: Operand) -> None:
        self.compared.append(held)
        self.gathered.append((held, step, operand))

    def _note_change(self, held: Sort, action: Any) -> None:
        if action:
            self.changed.append((held, action))
            (self.built if action in ("append", "keep_sorted") else self.shifted).append(held)

    def _is_marked_orderless(self, walked: Operand) -> bool:
        makers = self._known.makers[walked] if isinstance(walked, Register) else []
        return bool(makers) and all(getattr(maker, "detail", None) is Order.CANNOT_MATTER for maker in makers)
