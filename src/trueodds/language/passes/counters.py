"""Takes variables that are only added to and returned out of the state, as rewards on transitions.

Working back from each return, a *form* says which multiples of which registers make up the result. The program is
then rewritten so that, at every place, the rewards so far add up to the value of the form there. Past the last loop
the sum is `scale * rewards + offset`, with both in registers, which lets exits differ: `return 2 * n`, `return 0`.

Every use of a counter must be such a sum, of plain numbers. Rewards never round, so a step that would round a float is
no part of one, and `Amounts` checks the terms as they come. Only a result's last division may round.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from dataclasses import field
from fractions import Fraction
from typing import NamedTuple

from trueodds.errors import Span
from trueodds.language.passes.freak_errors import must_be_run
from trueodds.program.amounts import NO_SUM, Amounts, whole_if_possible
from trueodds.program.graph import blocks_from, blocks_in_cycles, on_edge, predecessors, reach, registers, use_counts
from trueodds.program.ir import Block, Const, Exit, Operand, Program, Register, Return, Step
from trueodds.program.kinds import NUMBER, REAL, KindAnalysis, kind_of, within
from trueodds.program.liveness import Liveness
from trueodds.program.values import UNBOUND
from trueodds.program.written import ratio_of
from trueodds.quick_classes import dataclass

Terms = list[tuple[Fraction, Operand]]

_ONE = Fraction(1)
_MOST_VISITS = 25


class _Form(NamedTuple):
    factors: dict[Register, Fraction]
    #: Whether the result is one register's very value, which then need not be a number.
    is_bare: bool = False


class _Gain(NamedTuple):
    """The sum gains `factor * value`. With no factor, the result is `value` whatever the sum."""

    value: Operand
    factor: Fraction | None
    span: Span


@dataclass
class _Plan:
    """How one block is rewritten."""

    entering: _Form | None = None
    body: list[Step | _Gain] = field(default_factory=list)
    #: For each way out: what the sum is multiplied by, and what it then gains.
    edges: list[tuple[Fraction, list[_Gain]]] = field(default_factory=list)
    leaving: _Form | None = None
    #: The forms at the places where an exception can be raised.
    exposed: list[_Form | None] = field(default_factory=list)
    counted: list[Register] = field(default_factory=list)


class _ConflictError(Exception):
    """These registers have to be state at the end of that block, or everywhere."""

    def __init__(self, block: Block | None, needed: set[Register]) -> None:
        self.block, self.needed = block, needed


def make_counters(program: Program, averaging: bool) -> None:
    """With `averaging`, only the result's mean and variance will be asked for, and those do not see rounding."""
    counting = _Counting(program, averaging)
    program.rounds = counting.leaves_rounding
    while True:
        try:
            plans = counting.plans()
            break
        except _ConflictError as conflict:
            known = counting.needed[conflict.block.exit if conflict.block else None]
            if conflict.needed <= known:
                return
            known |= conflict.needed
    counted = [register for block in counting.blocks if block in counting.cyclic for register in plans[block].counted]
    if counted:
        kept = {step for plan in plans.values() for step in plan.body if isinstance(step, Step)}
        absorbed = [step for step in counting.linear if step not in kept]
        has_fractions = any(type(getattr(each, "value", 0)) is Fraction for step in absorbed for each in step.args)
        has_floats = any(map(_brings_floats, absorbed))
        program.amounts = Amounts(averaging=averaging, has_floats=has_floats, has_fractions=has_fractions)
        _Rewriter(counting.early(plans), program.amounts).rewrite(program, plans)
        program.counters = tuple(dict.fromkeys(register.name or "a running total" for register in counted))


def _terms(step: Step, given: list[int]) -> Terms | None:
    if step.op == "copy":
        return [(_ONE, step.args[0])]
    if not given or not all(within(kind, NUMBER) for kind in given):
        return None
    if step.op in ("add", "sub"):
        return [(_ONE, step.args[0]), (_ONE if step.op == "add" else -_ONE, step.args[1])]
    if step.op == "neg":
        return [(-_ONE, step.args[0])]
    for place in {"mul": (0, 1), "truediv": (1,)}.get(step.op, ()):
        if isinstance(fixed := step.args[place], Const) and abs(fixed.value) < math.inf:
            factor = Fraction(*ratio_of(fixed.value))
            if factor or step.op == "mul":
                return [(factor if step.op == "mul" else 1 / factor, step.args[1 - place])]
    return None


def _brings_floats(step: Step | Exit) -> bool:
    op = getattr(step, "op", "")
    return op == "truediv" or (op == "mul" and any(isinstance(getattr(each, "value", 0), float) for each in step.args))


def _may_round(step: Step, terms: Terms, is_result: bool) -> bool:
    """Whether it scales by something that a float does not hold exactly."""
    if not _brings_floats(step):
        return False
    factor = terms[0][0]
    fixed = next(each.value for each in step.args[::-1] if isinstance(each, Const))
    if (fixed and not 2**-53 <= abs(fixed) <= 2**53) or Fraction(fixed) != Fraction(*ratio_of(fixed)):
        return True
    return factor.denominator.bit_count() > 1 and not (is_result and step.op == "truediv")


class _Counting:
    def __init__(self, program: Program, averaging: bool) -> None:
        self._entry = entry = program.entry
        self.blocks = blocks_from(entry)
        self.cyclic = blocks_in_cycles(entry)
        self._before = predecessors(self.blocks)
        self.needed: dict[Exit | None, set[Register]] = defaultdict(set)
        analysis = KindAnalysis(entry)
        linear: dict[Step, Terms] = {}
        self._adds_floats = False
        for block in self.blocks:
            for step, kinds in analysis.walk(block):
                given = [kind_of(argument, kinds) for argument in step.args]
                terms = _terms(step, given) if isinstance(step, Step) else None
                if isinstance(step, Step) and terms and not must_be_run(step, given, block, program.heap):
                    linear[step] = terms
                    self._adds_floats |= step.op != "copy" and any(kind & REAL for kind in given)
        uses = use_counts(self.blocks)
        results = {block.exit.args[0] for block in self.blocks if isinstance(block.exit, Return)}
        self.linear: dict[Step | Exit, Terms] = {
            step: terms
            for step, terms in linear.items()
            if averaging or not _may_round(step, terms, step.target in results and uses[step.target] == 1)
        }
        self.leaves_rounding = len(self.linear) < len(linear)

    def _reads(self, instruction: Step | Exit, wanted: bool) -> list[Register]:
        """The reads that make a register state: all but those that only add up to the result."""
        is_free = isinstance(instruction, Return) or (instruction in self.linear and not wanted)
        here = self.needed.get(instruction, ()) if isinstance(instruction, Exit) else ()
        return [*([] if is_free else registers(instruction.args)), *here, *self.needed[None]]

    def plans(self) -> dict[Block, _Plan]:
        liveness = Liveness(self._entry, self._reads)
        plans = {block: _Plan() for block in self.blocks}
        changed, visits = set(self.blocks), Counter[Block]()
        while changed:
            for block in reversed(self.blocks):
                if block in changed:
                    changed.remove(block)
                    old, plans[block] = plans[block].entering, self._plan(block, plans, liveness.within(block))
                    if (new := plans[block].entering) != old:
                        changed.update(self._before[block])
                        visits[block] += 1
                        if visits[block] > _MOST_VISITS:
                            raise _ConflictError(None, _differing(old, new))
        self._check(plans)
        return plans

    def early(self, plans: dict[Block, _Plan]) -> set[Block]:
        """The blocks from which a loop that counts can still be reached."""
        counting = [b for b in self.cyclic if plans[b].counted or ((form := plans[b].entering) and form.factors)]
        return reach(counting, self._before.__getitem__)

    def _check(self, plans: dict[Block, _Plan]) -> None:
        early = self.early(plans)
        for block, plan in plans.items():
            for successor, (scale, _) in zip(block.exit.to, plan.edges, strict=True):
                if scale != 1 and successor in early and plan.leaving:
                    raise _ConflictError(block, set(plan.leaving.factors))
            caught = plans[block.handler].entering if block.handler else None
            for form in plan.exposed if caught else ():
                if differing := _differing(form, caught):
                    raise _ConflictError(None, differing)

    def _plan(self, block: Block, plans: dict[Block, _Plan], state: list[set[Register]]) -> _Plan:
        plan, exit = _Plan(), block.exit
        kept = {*state[-2], exit.target}
        ways = [_without(plans[to].entering, kept, exit.span) for to in exit.to]
        if len(ways) > 1 and (copies := _copies_at_end(block, kept)):
            ways = [(_in_terms_of(copies, form), gains) for form, gains in ways]
        # The way that stays in a loop sets the scale, so that the loop needs none.
        ranked = sorted(
            zip(ways, exit.to, strict=True),
            key=lambda way: (not (way[0][0] and way[0][0].factors), way[1] not in self.cyclic),
        )
        forms = [form for (form, _), _ in ranked if form is not None]
        form = _Form(forms[0].factors, all(each.is_bare for each in forms)) if forms else None
        plan.edges = [(_scale(form, each, block), gains) for each, gains in ways]
        if isinstance(exit, Return) and isinstance(result := exit.args[0], Register):
            form, plan.body = _without(_Form({result: _ONE}, is_bare=True), state[-2], exit.span)  # type: ignore[assignment]
        elif form is None and block.handler is not None:
            form = plans[block.handler].entering
        if form and block.handler and (caught := plans[block.handler].entering):
            form = form._replace(is_bare=form.is_bare and caught.is_bare)
        plan.leaving = form
        plan.exposed = [] if exit.to or isinstance(exit, Return) else [form]
        for position in reversed(range(len(block.steps))):
            form = self._step_back(block.steps[position], form, state[position], state[position + 1], plan)
        plan.entering = form
        plan.body.reverse()
        return plan

    def _step_back(
        self, step: Step, form: _Form | None, before: set[Register], after: set[Register], plan: _Plan
    ) -> _Form | None:
        is_absorbed = step in self.linear and step.target not in after
        if is_absorbed and form is not None and step.target in form.factors:
            factors = dict(form.factors)
            factor = factors.pop(step.target)
            form = _Form(factors, form.is_bare and step.op == "copy")
            plan.counted += [step.target] if step.op in ("add", "sub") else []
            for multiple, operand in self.linear[step]:
                if isinstance(operand, Register):
                    factors[operand] = factors.get(operand, 0) + factor * multiple
                elif form.is_bare:
                    plan.body.append(_Gain(operand, None, step.span))
                    return None
                elif operand.value is not UNBOUND:
                    plan.body.append(_Gain(operand, factor * multiple, step.span))
            # A term that cancels can still round the others, so `Amounts` has to see its value.
            if self._adds_floats and (unseen := {each for each in factors if not factors[each]} - before):
                raise _ConflictError(None, unseen)
        form, gains = _without(form, before if is_absorbed else {*before, step.target}, step.span)
        plan.body += gains
        if not is_absorbed:
            plan.body.append(step)
            plan.exposed.append(form)
        return form


def _without(
    form: _Form | None, state: set[Register] | set[Register | None], span: Span
) -> tuple[_Form | None, list[_Gain]]:
    """Registers that are state anyway leave the form, and are added to the sum instead."""
    if form is None:
        return None, []
    leaving = [register for register in form.factors if register in state]
    if form.is_bare and leaving:
        return None, [_Gain(leaving[0], None, span)]
    factors = {register: factor for register, factor in form.factors.items() if factor and register not in state}
    return _Form(factors, form.is_bare), [_Gain(register, form.factors[register], span) for register in leaving]


def _copies_at_end(block: Block, state: set[Register | None]) -> dict[Operand, Register]:
    """`a, n = b, n + 1` leaves a counter with two names, and each way out of the block may use another."""
    copies: dict[Operand, Register] = {}
    for step in block.steps:
        copies = {source: copy for source, copy in copies.items() if step.target not in (source, copy)}
        if step.op == "copy" and step.target and state.isdisjoint((step.target, *step.args)):
            copies[step.args[0]] = step.target
    return copies


def _in_terms_of(copies: dict[Operand, Register], form: _Form | None) -> _Form | None:
    if form is None:
        return None
    factors = {copies.get(register, register): factor for register, factor in form.factors.items()}
    return form._replace(factors=factors) if len(factors) == len(form.factors) else form


def _scale(form: _Form | None, wanted: _Form | None, block: Block) -> Fraction:
    if form is None or wanted is None or form.factors == wanted.factors:
        return _ONE
    shared = next((register for register in wanted.factors if register in form.factors), None)
    scale = wanted.factors[shared] / form.factors[shared] if shared else Fraction(0)
    scaled = _Form({register: factor * scale for register, factor in form.factors.items() if scale})
    if differing := _differing(scaled, wanted):
        raise _ConflictError(block, differing)
    return scale


def _differing(left: _Form | None, right: _Form | None) -> set[Register]:
    one, other = left.factors if left else {}, right.factors if right else {}
    return {register for register in one.keys() | other.keys() if one.get(register) != other.get(register)}


class _Rewriter:
    def __init__(self, early: set[Block], amounts: Amounts) -> None:
        self._early, self._amounts = early, amounts
        self._scale, self._offset = Register(), Register()

    def rewrite(self, program: Program, plans: dict[Block, _Plan]) -> None:
        drops_total = any(scale == 0 for plan in plans.values() for scale, _ in plan.edges)
        for block, plan in plans.items():
            exit = block.exit
            block.steps = [
                new for item in plan.body for new in ([item] if isinstance(item, Step) else self._gain(item, block))
            ]
            if isinstance(exit, Return) and isinstance(exit.args[0], Register):
                exit.args = self._offset, self._scale
                block.steps += [Step("result", exit.args, self._offset, exit.span, self._amounts)] * drops_total
            for position, (scale, gains) in enumerate(plan.edges):
                scaled = (self._scale, self._offset) if scale != 1 else ()
                steps = [Step("rescale", (each, Const(scale)), each, exit.span) for each in scaled]
                if steps := steps + [step for gain in gains for step in self._gain(gain, exit.to[position])]:
                    on_edge(block, position, steps)
        span = program.entry.exit.span
        start = [Step("copy", (Const(1),), self._scale, span), Step("copy", (Const(0),), self._offset, span)]
        program.entry.steps[:0] = start

    def _gain(self, gain: _Gain, block: Block) -> list[Step]:
        value, factor, span = gain
        if factor is None:
            return [Step("copy", (Const(NO_SUM),), self._scale, span), Step("copy", (value,), self._offset, span)]
        amount = Register()
        steps = [Step("amount", (value, Const(whole_if_possible(factor))), amount, span, self._amounts)]
        if block in self._early:
            return [*steps, Step("reward", (amount,), None, span)]
        return [*steps, Step("add", (self._offset, amount), self._offset, span)]
