"""Puts in the draws by orbit, the renamings and their guards, for the sorts whose names cannot be told apart."""

from __future__ import annotations

import sys
from collections.abc import Hashable
from dataclasses import field

from trueodds.language.passes.bags import action_of, place_of_subject
from trueodds.language.passes.symmetry.classes import Names, law_of
from trueodds.language.passes.symmetry.known import Source
from trueodds.language.passes.symmetry.uses import Uses
from trueodds.program.graph import on_edge, registers
from trueodds.program.ir import Block, Const, Exit, Operand, Register, Step
from trueodds.program.liveness import Liveness
from trueodds.program.loops import loops_in, nested
from trueodds.program.orbits import Classes, Drawing, Layout
from trueodds.quick_classes import dataclass


@dataclass
class _Edits:
    """Steps for the start and the end of a block."""

    first: list[Step] = field(default_factory=list)
    guards: list[Step] = field(default_factory=list)
    renamings: list[Step] = field(default_factory=list)


def _subject(use: Step | Exit) -> Operand:
    return use.args[place_of_subject(use)]


class Rewriter:
    """All sorts are judged on the program as it came, and only then is it changed."""

    def __init__(self, blocks: list[Block], uses: Uses, liveness: Liveness, leaving_regions: bool) -> None:
        self._blocks, self._uses, self._liveness, self._leaving_regions = blocks, uses, liveness, leaving_regions
        self._of, self._known = uses.flows.of, uses.flows.known
        self._loops = list(loops_in(nested(blocks[0])))
        self._edits = {block: _Edits() for block in blocks}
        self._before: dict[Step, Step] = {}
        self._draws: list[tuple[Source, list[Register], Drawing]] = []
        # In the order of the code, so that the program is the same from run to run.
        self._variables = [each for each in self._known.makers if each and self._known.operand(each) is each]

    def plan(self, names: Names, guess: Hashable) -> None:
        changed = {sort.root for sort, _ in self._uses.changed}
        sites = {source: self._holders(names, self._live_at(source)) for source in names.sources}
        kept = {
            source: held for source, held in sites.items() if held and any(self._of(h).within() & changed for h in held)
        }
        if not kept or (self._leaving_regions and not any(self._lasts(*site) for site in kept.items())):
            return
        if names.are_places_built:
            self._sort_places(names, sites, guess)
            return
        for source in names.sources:
            if source.reach and not source.taking:
                self._at_end(source.block, "expect_reach", source.draw.args, source.reach)
        if any(source.names is None and not source.taking for source in names.sources):
            return
        classes = names.classes()
        self._guard(names, guess)
        is_local = self._is_local(names)
        for source, held in kept.items():
            (self._rename_each if is_local else self._rename)(names, classes, source)
            if not is_local and len(held) > 1:
                self._sort_bags(names, classes, source, held)
            met = self._only_collection_met(source) if is_local else []
            self._draw_by_orbit(names, classes, source, met or held, guess)

    def _sort_places(self, names: Names, sites: dict[Source, list[Register] | None], guess: Hashable) -> None:
        """A list that grows has no fixed places. It may be sorted before each draw, if each reaches all of it."""
        sort = names.only_list()
        lists = [each for each in self._variables if self._of(each) is sort]
        remaking = {maker for each in lists for maker in self._known.makers[each]}
        remaking |= {use for each in lists for use in self._known.users[each] if action_of(use) == "keep_sorted"}
        drawn = {each for each in self._variables if self._of(each) is names.sort}
        if any(live & drawn for live in self._live_after(remaking)):
            return
        if all(held and len(held) == 1 and held[0] in lists for held in sites.values()):
            self._guard(names, guess)
            for source, held in sites.items():
                args, how = tuple(held or ()), (Layout("keyed"), Classes([range(sys.maxsize)]))
                self._edits[source.block].renamings.append(Step("rename", args, None, source.draw.span, how))
                self._at_end(source.block, "expect_symmetric", (*args, *source.draw.args), ("whole list", guess))

    def _live_at(self, source: Source) -> set[Register]:
        return self._liveness.within(source.block)[-1] - {source.draw.target}

    def _holders(self, names: Names, live: set[Register]) -> list[Register] | None:
        """The live registers that hold names. None if one does in a form that a swap could not follow."""
        hidden = {each for source in names.sources for each in source.between}
        hidden |= {walk for sort, walk in self._uses.walks if isinstance(walk, Register) and names.is_reordered(sort)}
        held = [each for each in self._variables if each in live and names.layout(self._of(each))]
        has_views = any(isinstance(self._of(each).kind, str) for each in held)
        return None if live & hidden or has_views else held

    def _lasts(self, source: Source, held: list[Register]) -> bool:
        loops = [loop for loop in self._loops if source.block in loop.blocks]
        outermost = max(loops, key=lambda loop: len(loop.blocks), default=None)
        return any(
            (loop is outermost or loop.ends_by_chance) and self._liveness.entering[loop.head].intersection(held)
            for loop in loops
        )

    def _at_end(self, block: Block, op: str, args: tuple[Operand, ...], detail: object) -> None:
        self._edits[block].guards.append(Step(op, args, None, block.exit.span, detail))

    def _guard(self, names: Names, guess: Hashable) -> None:
        for source in names.sources:
            if source.taking:
                table = source.taking.args[-2]
                self._at_end(source.block, "expect_symmetric", (table, *source.draw.args), ("whole list", guess))
        for sort, step, operand in self._uses.gathered:
            # Names need no guard, since equal ones are the same.
            if names.is_reordered(sort) and sort.member is not names.sort:
                self._before[step] = Step("expect_symmetric", (operand,), None, step.span, ("alike", guess))
        for sort, search in self._uses.searched:
            for need, args in dict.fromkeys(search.needs) if names.is_reordered(sort) else ():
                if need != "alike" or sort.member is not names.sort:
                    self._at_end(search.start, "expect_symmetric", args, (need, guess))

    def _is_local(self, names: Names) -> bool:
        """Whether each name meets one inner collection only, so that each of those has a symmetry of its own."""
        layouts = [names.layout(self._of(each)) for each in self._variables]
        if not any(layout and layout.inner and layout.inner.form != "name" for layout in layouts):
            return False
        if any(part.root is names.sort for sort in self._uses.mixed for part in sort.root.parts.values()):
            return False
        drawn = [each for each in self._variables if self._of(each) is names.sort]
        ends = [source.ends for source in names.sources]
        is_only_drawn = all(len(each) == 1 for each in ends) and set(drawn) == {each[0] for each in ends}
        return is_only_drawn and not any(each.taking for each in names.sources) and all(map(self._meets_one, drawn))

    def _meets_one(self, name: Register) -> bool:
        users = self._known.users[name]
        subjects = {_subject(use) for use in users}
        if len(self._known.makers[name]) != 1 or not all(isinstance(each, Register) for each in subjects):
            return False
        if any(self._of(each).kind is None for each in subjects):
            return False
        if len(users) == 1:
            # The one use may be in a loop, and meet another collection each time.
            return not any(name in live for live in self._live_after(set(users)))
        makers = {maker for each in registers(subjects) for maker in self._known.makers[each]}
        if len(subjects) == 1 and not any(name in live for live in self._live_after(makers)):
            return True
        # Or each use looks the collection up afresh, as in `if piece not in have[kind]: have[kind].add(piece)`.
        ways = {(getattr(maker, "op", ""), maker.args) for maker in makers}
        [(op, args), *others] = ways
        if others or op != "getitem" or self._of(args[0], name) in {each.root for each, _ in self._uses.changed}:
            return False
        changing = {maker for each in registers(args) for maker in self._known.makers[each]}
        is_stale = any(live & subjects for live in self._live_after(changing))
        return not is_stale and not any(name in live for live in self._live_after(changing))

    def _only_collection_met(self, source: Source) -> list[Register]:
        """The register that holds it, if that is known before the draw."""
        [name] = source.ends
        subjects = registers({_subject(use) for use in self._known.users[name]})
        makers = {maker for each in subjects for maker in self._known.makers[each]}
        later = {name, source.draw.target, *source.between}
        is_settled = len(subjects) == 1 and not any(live & later for live in self._live_after(makers))
        return subjects if is_settled and self._live_at(source).issuperset(subjects) else []

    def _live_after(self, wanted: set[Step | Exit]) -> list[set[Register]]:
        return [
            live
            for block in self._blocks
            if not wanted.isdisjoint(block.instructions)
            for each, live in zip(block.instructions, self._liveness.within(block)[1:], strict=True)
            if each in wanted
        ]

    def _rename(self, names: Names, classes: Classes, source: Source) -> None:
        """At the innermost loop where one collection holds all the names, or else at the draw."""
        heads = [loop.head for loop in reversed(self._loops) if source.block in loop.blocks]
        places = [(self._liveness.entering[head], self._edits[head].first) for head in heads]
        for live, steps in (*places, (self._live_at(source), self._edits[source.block].renamings)):
            held = self._holders(names, live) or []
            if len(held) == 1 and (layout := names.layout(sort := self._of(held[0]))) and names.is_reordered(sort):
                changes = {action for each, action in self._uses.changed if each.root in sort.within()}
                # A set that only grows or only shrinks keeps its form, as each draw gives an orbit's first name.
                is_needed = len(changes) > (sort.kind is set)
                if is_needed and not any(step.args[0] is held[0] and step.detail[1] is classes for step in steps):
                    steps.append(Step("rename", (held[0],), None, source.draw.span, (layout, classes)))
                return

    def _sort_bags(self, names: Names, classes: Classes, source: Source, held: list[Register]) -> None:
        """Beside another holder a list cannot be renamed, but it can forget the order in which it was filled."""
        filled = {sort.root for sort, action in self._uses.changed if action == "append"}
        for each in held:
            if self._of(each) in filled and names.layout(self._of(each)) == Layout("bag"):
                how = Layout("bag", is_only_sorted=True), classes
                self._edits[source.block].renamings.append(Step("rename", (each,), None, source.draw.span, how))

    def _rename_each(self, names: Names, classes: Classes, source: Source) -> None:
        for loop in reversed(self._loops):
            held = self._holders(names, self._liveness.entering[loop.head])
            if source.block in loop.blocks and held and all(self._of(each) is not names.sort for each in held):
                for each in held:
                    step = Step("rename", (each,), None, source.draw.span, (names.layout(self._of(each)), classes))
                    self._edits[loop.head].first.insert(0, step)
                return

    def _draw_by_orbit(
        self, names: Names, classes: Classes, source: Source, held: list[Register], guess: Hashable
    ) -> None:
        table = registers(source.taking.args[-2:-1]) if source.taking else []
        held, live = list(dict.fromkeys([*table, *held])), self._live_at(source)
        layouts = tuple(self._layout(names, each, live) for each in held)
        if table and layouts[0].form == "row":
            return  # Each of its places can be told from the others.
        law = None if source.taking or classes.vast else law_of(source)
        self._draws.append((source, held, Drawing(classes, layouts, law, guess)))

    def _layout(self, names: Names, holder: Register, live: set[Register]) -> Layout:
        sort = self._of(holder)
        layout = names.layout(sort)
        assert layout
        if layout.form != "keyed" or not sort.item.kind or sort.item.is_open:
            return layout
        is_shared = any(sort.item in self._of(each).within() for each in live.intersection(self._variables) - {holder})
        return layout._replace(owns_values=not is_shared)

    def carry_out(self) -> None:
        for block, edits in self._edits.items():
            steps = [new for step in block.steps for new in (self._before.get(step), step) if new]
            block.steps = [*edits.first, *steps, *edits.renamings, *edits.guards]
        for source, held, drawing in self._draws:
            block, draw, span = source.block, source.draw, source.draw.span
            law, weights, places, chosen = Register(), Register(), Register(), Register()
            block.steps += [
                Step("orbit_law", tuple(held), law, span, drawing),
                Step("getitem", (law, Const(0)), weights, span),
                Step("getitem", (law, Const(1)), places, span),
            ]
            on_edge(block, 0, [Step("getitem", (places, chosen), draw.target, span)])
            draw.kind, draw.args, draw.target = "weighted", (weights,), chosen
