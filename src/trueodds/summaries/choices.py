"""Merges the two sides of a branch, in a form that does not depend on how the branch was spelled.

`if hit: total += 3` becomes a term of a sum, and `if die > best: best = die` a maximum. Inference can then see that
the order of the dice makes no difference. Each rule is an identity, so a wrong guess at the form costs only time.
"""

from __future__ import annotations

from trueodds.summaries.circuit import Circuit
from trueodds.summaries.nodes import ADD, MAX, MIN, Kind, Monoid, Node, Sort, below

#: How many updates of one variable are looked through, within one branch.
_MOST_UPDATES = 8
_MOST_FACES = 26


def choose(circuit: Circuit, test: Node, yes: Node, no: Node) -> Node:
    """Both sides have one sort."""
    if yes is no or test.is_constant:
        return yes if test.low else no
    if test.base.kind is Kind.FORMULA and test.base.detail == "==":
        yes, no = where(test, yes), where(circuit.negation(test), no)
    bases = {each.base for each in (test, yes, no) if not each.is_constant}
    if yes.sort is not Sort.OTHER and (len(bases) > 1 or any(each.kind is Kind.FOLD for each in (yes, no))):
        merged = _extreme(circuit, test, yes, no) or _logical(circuit, test, yes, no)
        merged = merged or _taking_one(circuit, test, yes, no) or _taking_one(circuit, circuit.negation(test), no, yes)
        merged = merged or _updated(circuit, test, yes, no) or _shifted(circuit, test, yes, no)
        if merged:
            return merged
    return circuit.pick(test, {0: no, 1: yes})


def where(test: Node, node: Node) -> Node:
    """Where a die equals a target, the target serves for it, and the die need not be kept."""
    if test.kind is not Kind.FORMULA or test.detail != "==" or node not in test.args:
        return node
    target = test.args[test.args[0] is node]
    return target if target.sort is node.sort and target.serial > node.serial and target.base.args else node


def _extreme(circuit: Circuit, test: Node, yes: Node, no: Node) -> Node | None:
    less = test.base
    if less.kind is not Kind.FORMULA or less.detail != "<" or set(less.args) != {yes, no}:
        return None
    if test is not less and test.detail[0]:
        yes, no = no, yes
    return circuit.fold(MIN if yes is less.args[0] else MAX, [yes, no], yes.sort)


def _logical(circuit: Circuit, test: Node, yes: Node, no: Node) -> Node | None:
    if yes.sort is not Sort.BOOL:
        return None
    # As in `a and b`, whose value is that of `a` where that is false.
    yes, no = circuit.true if yes is test else yes, circuit.false if no is test else no
    if no.is_constant:
        test, yes, no = circuit.negation(test), no, yes
    if not yes.is_constant:
        return None
    return circuit.fold(MAX, [test, no], Sort.BOOL) if yes.low else _both(circuit, circuit.negation(test), no)


def _both(circuit: Circuit, one: Node, other: Node) -> Node:
    return circuit.fold(MIN, [one, other], Sort.BOOL)


def _ancestry(node: Node, monoid: Monoid) -> dict[Node, list[Node]]:
    """What the node may be an update of, each with the terms that were folded in since."""
    found: dict[Node, list[Node]] = {node: []}
    pending = [node]
    for inner in pending:
        if inner.kind is Kind.FOLD and inner.detail == monoid and len(inner.args) == 2 and len(found) < _MOST_UPDATES:
            for kept, term in (inner.args, inner.args[::-1]):
                found.setdefault(kept, [*found[inner], term])
                pending.append(kept)
    return found


def _updated(circuit: Circuit, test: Node, yes: Node, no: Node) -> Node | None:
    for monoid in dict.fromkeys(each.detail for each in (yes, no) if each.kind is Kind.FOLD):
        ours, theirs = _ancestry(yes, monoid), _ancestry(no, monoid)
        common = next((node for node in ours if node in theirs and node.sort is yes.sort), None)
        if common is None:
            continue
        idle = circuit.constant({MAX: common.low, MIN: common.high}.get(monoid, 0), yes.sort)
        more, other = (circuit.fold(monoid, [*terms[common], idle], yes.sort) for terms in (ours, theirs))
        if other is idle and (simpler := _needless_test(circuit, monoid, common, test, more)):
            return simpler
        if more is idle and (simpler := _needless_test(circuit, monoid, common, circuit.negation(test), other)):
            return simpler
        return circuit.fold(monoid, [common, choose(circuit, test, more, other)], yes.sort)
    return None


def _needless_test(circuit: Circuit, monoid: Monoid, old: Node, test: Node, term: Node) -> Node | None:
    """For `if die not in seen: seen.add(die)`, whose test changes nothing."""
    if monoid is not MAX or old.sort is not Sort.BOOL or term.kind is not Kind.MAP:
        return None
    faces = [number for number, result in term.detail.items() if result]
    if len(faces) <= _MOST_FACES and all(
        given(circuit, test, term.base, it, old) is circuit.negation(old) for it in faces
    ):
        return circuit.fold(MAX, [old, term], Sort.BOOL)
    return None


def _taking_one(circuit: Circuit, test: Node, yes: Node, no: Node) -> Node | None:
    """For `if die in pool: pool.remove(die)`: a count that stops at 0 needs no test."""
    lessened, old = circuit.before_clamping(yes), circuit.before_clamping(no)
    if lessened is yes or lessened.detail != ADD or len(lessened.args) != 2 or old not in lessened.args or no.low < 0:
        return None
    term = lessened.args[lessened.args[0] is old]
    if term.high > 0 or (face := sole_face(term)) is None:
        return None
    return yes if given(circuit, test, term.base, face, no) is circuit.formula("<", circuit.constant(0), no) else None


def sole_face(term: Node) -> int | None:
    """The one number of its base for which it is not 0."""
    if term.kind is not Kind.MAP or term.size != 2:
        return None
    faces = [number for number, result in term.detail.items() if result]
    return faces[0] if len(faces) == 1 else None


def given(circuit: Circuit, node: Node, base: Node, number: int, *older: Node) -> Node:
    """A node that equals this one wherever the base has that number. Only its latest few steps are looked into."""
    steps = {node: 0}

    def is_open(inner: Node) -> bool:
        if inner is base or inner in older or inner.serial < base.serial or steps[inner] >= 4:
            return False
        is_picking = inner.kind is Kind.PICK and inner.args[0].base is base
        for argument in inner.args:
            steps.setdefault(argument, 4 if is_picking and argument.base is not base else steps[inner] + 1)
        return True

    nodes = [each for each in below([node], is_open) if each is base or all(part in steps for part in each.args)]
    return circuit.replaced(nodes, {base: circuit.constant(number, base.sort)}).get(node, node)


def _shifted(circuit: Circuit, test: Node, yes: Node, no: Node) -> Node | None:
    """An update of a table became a table itself, so the two differ by a constant."""
    if yes.sort is not Sort.INT or yes.is_constant or no.is_constant:
        return None
    gap = circuit.fused("difference", int.__sub__, [yes, no], Sort.INT)
    if gap is None or not gap.is_constant:
        return None
    if gap.low < 0:
        return circuit.fold(ADD, [yes, choose(circuit, test, circuit.constant(0), _minus(circuit, gap))], Sort.INT)
    return circuit.fold(ADD, [no, choose(circuit, test, gap, circuit.constant(0))], Sort.INT)


def _minus(circuit: Circuit, node: Node) -> Node:
    return circuit.formula("*", node, circuit.constant(-1))
