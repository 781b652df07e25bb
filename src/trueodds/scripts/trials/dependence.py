"""What each value of a pass depends on: the places as an earlier pass left them, chance, and unknown values.

A set of sources is a bit mask.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import reduce
from operator import and_, or_

from trueodds.program.graph import flow_forward, instructions, predecessors, reach
from trueodds.program.ir import Block, Branch, Const, Decide, Draw, Exit, Operand, Register, Return, Step
from trueodds.scripts.trials.places import Places
from trueodds.scripts.unknown import Unknown, facts

#: A draw; a value that only shows things, or the clock; and any other unknown value.
CHANCE, SHOWN, UNKNOWN = 1, 2, 4


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


class Dependence:
    def __init__(self, places: Places) -> None:
        self._blocks, self._entry = places.blocks, places.entry
        self._before = predecessors(self._blocks)
        self.ends = [block for block in self._blocks if isinstance(block.exit, Return)]
        self.writes: defaultdict[Register, list[Step]] = defaultdict(list)
        for step in instructions(self._blocks):
            if isinstance(step, Step) and step.target:
                self.writes[step.target].append(step)
        changing = [it for it in (*places.slots, *places.locals.values()) if self.writes[it]]
        #: Each place has a bit for its value, and the next one for which keys it has.
        self.bits = {place: 8 << 2 * number for number, place in enumerate(changing)}
        #: For each instruction: the sources of its arguments, and of the tests that decide whether it runs.
        self.arguments: dict[Step | Exit, list[int]] = {}
        self.control: dict[Step | Exit, int] = {}
        self._varying = {
            *changing,
            places.heap,
            *places.attributes.values(),
            *(it for it, steps in self.writes.items() if steps[1:]),
        }
        self._fixed: dict[Register, int] = {}
        self._leaving: dict[Block, dict[Register, int]] = {}
        self._only_shuffled = {it for it in changing if all(step.op == "shuffle" for step in self.writes[it])}
        self.only_appended = {it for it in changing if all(step.op == "append" for step in self.writes[it])}
        deciders, before = self._deciders(), None
        while before != (before := (sum(map(sum, self.arguments.values())), sum(self.control.values()))):
            for block in self._blocks:
                exits = [it.exit for it in deciders[block] if it.exit in self.control]
                self._through(block, union(self.arguments[it][0] | self.control[it] for it in exits))

    def of(self, each: Step | Exit) -> int:
        return union(self.arguments[each]) | self.control[each]

    def at_the_end(self, register: Register) -> int:
        return union(self._leaving[end].get(register, self._fixed.get(register, 0)) for end in self.ends)

    def _deciders(self) -> defaultdict[Block, list[Block]]:
        """The branches that decide whether each block runs. Ways that end in an error do not count."""
        going = reach(self.ends, self._before.__getitem__)
        blocks = [block for block in self._blocks[::-1] if block in going]
        bit = {block: 1 << number for number, block in enumerate(blocks)}
        after, before = dict.fromkeys(blocks, -1), None
        while before != (before := list(after.values())):
            for block in blocks:
                onward = [after[it] for it in block.exit.to or block.successors if it in going]
                after[block] = bit[block] | (reduce(and_, onward) if onward and block not in self.ends else 0)
        found: defaultdict[Block, list[Block]] = defaultdict(list)
        for branch in (block for block in blocks if isinstance(block.exit, Branch)):
            decided = union(after[it] for it in branch.exit.to if it in going) & ~(after[branch] ^ bit[branch])
            for block in blocks if decided else ():
                found[block] += [branch] * bool(decided & bit[block])
        return found

    def _through(self, block: Block, control: int) -> None:
        held = dict(self.bits) if block is self._entry else {}
        for earlier in self._before[block]:
            for register, mask in self._leaving.get(earlier, {}).items():
                held[register] = held.get(register, 0) | mask
        for each in block.instructions:
            op = getattr(each, "op", "")
            self.arguments[each], self.control[each] = [self._mask(it, held, op) for it in each.args], control
            mask = self.of(each) | CHANCE * (isinstance(each, Draw | Decide) or op == "shuffle")
            if each.target in self._varying:
                held[each.target] = mask | (held.get(each.target, 0) if isinstance(each, Exit) else 0)
            elif each.target:
                self._fixed[each.target] = mask if isinstance(each, Exit) else union(self.arguments[each])
        self._leaving[block] = {register: mask for register, mask in held.items() if mask}

    def _mask(self, operand: Operand, held: dict[Register, int], op: str) -> int:
        if isinstance(operand, Const):
            is_unknown = type(operand.value) is Unknown and not facts(operand.value).lacks_only_order
            return (SHOWN if facts(operand.value).cause.is_quiet else UNKNOWN) if is_unknown else 0
        if op == "length" and operand in self._only_shuffled:
            return 0
        mask, own = held.get(operand, self._fixed.get(operand, 0)), self.bits.get(operand, 0)
        if op == "length" and mask & own and operand in self.only_appended:
            return own << 1 | self.of_growth(operand)
        return mask & ~own | own << 1 if op == "has" and mask & own else mask

    def of_growth(self, place: Register) -> int:
        """What decides how long a list gets that is only appended to."""
        return union(self.control.get(step, 0) for step in self.writes[place])

    def runs(self, steps: Collection[Step]) -> tuple[int, int]:
        """The fewest and the most of these steps that one pass runs. Any number above 1 is as good as another."""
        counts = Counter(block for block in self._blocks for step in block.steps if step in steps)

        def leaving(block: Block, runs: tuple[int, int]) -> tuple[int, int]:
            return min(runs[0] + counts[block], 2), min(runs[1] + counts[block], 2)

        def through(block: Block, runs: tuple[int, int]) -> list[tuple[Block, tuple[int, int]]]:
            return [
                *((to, leaving(block, runs)) for to in block.exit.to),
                *[(block.handler or block, runs)] * bool(block.handler),
            ]

        found = flow_forward(self._entry, (0, 0), through, lambda a, b: (min(a[0], b[0]), max(a[1], b[1])))
        ends = [leaving(end, found[end]) for end in self.ends]
        return min(low for low, _ in ends), max(high for _, high in ends)
