"""When a path is taken: a binary decision diagram over the tests that were branched on, the latest on top.

The two sides of a branch then add up to what held before it, however the branch was nested.
"""

from __future__ import annotations

from trueodds.summaries.choices import choose
from trueodds.summaries.circuit import Circuit
from trueodds.summaries.nodes import Kind, Node, Sort

#: A place in the list of diagrams.
Condition = int
NEVER, ALWAYS = 0, 1


class Conditions:
    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self._tests: dict[Node, int] = {}
        self._tested: list[Node] = []
        #: Each diagram's test, and what holds if that fails and if it passes.
        self._parts: list[tuple[int, Condition, Condition]] = [(-1, NEVER, NEVER), (-1, ALWAYS, ALWAYS)]
        self._places: dict[tuple[int, Condition, Condition], Condition] = {}
        self._chosen: dict[tuple[Condition, Condition, Condition], Condition] = {}
        self._narrowed: dict[tuple[Condition, Condition], Condition] = {}
        self._nodes = [circuit.false, circuit.true]
        self._meanings: dict[Node, Condition] = {}

    def of(self, test: Node) -> Condition:
        if test.is_constant:
            return test.low
        if test.kind is Kind.MAP and test.detail[next(iter(test.detail))]:
            return self.unless(ALWAYS, self.of(self._circuit.negation(test)))
        if test.kind is Kind.MAP and test.base.sort is Sort.BOOL:
            test = test.base
        if test not in self._tests:
            self._tests[test] = len(self._tested)
            self._tested.append(test)
        return self._make(self._tests[test], NEVER, ALWAYS)

    def latest(self, condition: Condition) -> int:
        """How late its latest test was first made."""
        return self._parts[condition][0]

    def both(self, one: Condition, other: Condition) -> Condition:
        return self._choose(one, other, NEVER)

    def either(self, one: Condition, other: Condition) -> Condition:
        return self._choose(one, ALWAYS, other)

    def unless(self, one: Condition, other: Condition) -> Condition:
        return self._choose(other, NEVER, one)

    def within(self, condition: Condition, known: Condition) -> Condition:
        """A simpler one that agrees with it wherever the other holds (Coudert and Madre's "restrict")."""
        if known == ALWAYS or condition in (NEVER, ALWAYS):
            return condition
        if condition == known:
            return ALWAYS
        if (result := self._narrowed.get(key := (condition, known))) is None:
            top = max(self.latest(condition), self.latest(known))
            (no, yes), (known_no, known_yes) = self._sides(condition, top), self._sides(known, top)
            if NEVER in (known_no, known_yes):
                result = self.within(no, known_no) if known_yes == NEVER else self.within(yes, known_yes)
            elif no == yes:
                result = self.within(condition, self.either(known_no, known_yes))
            else:
                result = self._make(top, self.within(no, known_no), self.within(yes, known_yes))
            self._narrowed[key] = result
        return result

    def node(self, condition: Condition) -> Node:
        self._nodes += [None] * (len(self._parts) - len(self._nodes))  # type: ignore[list-item]
        pending = [condition]
        while self._nodes[condition] is None:
            test, no, yes = self._parts[pending[-1]]
            if missing := [side for side in (no, yes) if self._nodes[side] is None]:
                pending += missing
            else:
                made = self._nodes[pending[-1]] = choose(
                    self._circuit, self._tested[test], self._nodes[yes], self._nodes[no]
                )
                self._meanings.setdefault(made, pending.pop())
        return self._nodes[condition]

    def shows(self, condition: Condition, test: Node, result: int) -> bool:
        """Whether the test plainly has that result wherever the condition holds."""
        if test not in self._meanings and test.kind is Kind.MAP:
            test, result = self._circuit.negation(test), 1 - result
        meaning = self._meanings.get(test)
        return meaning is not None and (self.unless if result else self.both)(condition, meaning) == NEVER

    def _sides(self, condition: Condition, test: int) -> tuple[Condition, Condition]:
        top, no, yes = self._parts[condition]
        return (no, yes) if top == test else (condition, condition)

    def _make(self, test: int, no: Condition, yes: Condition) -> Condition:
        if no == yes:
            return no
        if (key := (test, no, yes)) not in self._places:
            self._places[key] = len(self._parts)
            self._parts.append(key)
        return self._places[key]

    def _choose(self, test: Condition, yes: Condition, no: Condition) -> Condition:
        yes, no = ALWAYS if yes == test else yes, NEVER if no == test else no
        if test in (NEVER, ALWAYS) or yes == no:
            return yes if test else no
        if (yes, no) == (ALWAYS, NEVER):
            return test
        if (result := self._chosen.get(key := (test, yes, no))) is None:
            self._circuit.effort.spend(4)
            top = max(map(self.latest, key))
            failing, passing = zip(*(self._sides(each, top) for each in key), strict=True)
            result = self._chosen[key] = self._make(top, self._choose(*failing), self._choose(*passing))
        return result
