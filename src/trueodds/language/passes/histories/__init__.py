"""Fuses a list or string that grows in a loop without a bound with its readers, so that states never hold it.

Each register that held it gets, for each reader ahead, the few values that this reader needs. Growing updates those,
and liveness, saturation and counters then treat them as any other variables.

Every use must be a known way to grow or to read it. Where a list is changed, each of its other names must be known
to hold that very list, or known not to. Guards see that the items are plain, and that no reader would fail.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from trueodds.language.passes.histories.folds import folds_over
from trueodds.language.passes.histories.groups import Growth, History, candidates
from trueodds.language.passes.histories.readers import Reader, reader_for
from trueodds.language.passes.histories.sharing import other_names
from trueodds.program.digests import piece_of
from trueodds.program.graph import blocks_from
from trueodds.program.ir import Const, Exit, Operand, Program, Register, Step
from trueodds.program.kinds import NUMBER, KindAnalysis, kind_of, within


def fuse_a_history(program: Program) -> bool:
    """Fuses one, if any can be. That may open the way for another."""
    for history in candidates(program):
        readers, fused = folds_over(history, program)
        others = [reader_for(use, history) for use in history.reads if use not in fused]
        readers += [reader for reader in others if reader]
        if None in others or not readers or (history.has_joins and not all(each.can_join for each in readers)):
            continue
        if any(each.instead is list.sort for each in history.growths.values()) and _sees_sorting(
            history, readers, program
        ):
            continue
        if (names := other_names(history, program.entry)) is not None:
            _Rewriter(history, readers, names).rewrite(program)
            return True
    return False


def _sees_sorting(history: History, readers: list[Reader], program: Program) -> bool:
    """Nothing does if the list is only counted, and holds only numbers, which cannot fail to sort."""
    if any(reader.advance or not all(total.counts_items for total in reader.totals) for reader in readers):
        return True
    analysis = KindAnalysis(program.entry)
    added = [
        growth.is_item and within(kind_of(growth.added, kinds), NUMBER)
        for block in blocks_from(program.entry)
        for step, kinds in analysis.walk(block)
        if isinstance(step, Step) and (growth := history.growths.get(step)) and not growth.instead
    ]
    return not all(added) or any(step.op != "list" or step.args for step in history.makers)


class _Rewriter:
    def __init__(self, history: History, readers: list[Reader], names: dict[Step, list[Register]]) -> None:
        self._history, self._names = history, names
        flows = [(step.args[0], step.target) for step in history.copies]
        for step, growth in history.growths.items():
            flows += [(source, each) for source in (growth.subject, growth.added) for each in self._results(step)]
        #: For each reader, its fields in each register whose content can get to it.
        self._fields: dict[Reader, dict[Operand | None, list[Register]]] = {}
        for reader in readers:
            holders: set[Operand | None] = {reader.subject}
            while more := {source for source, to in flows if to in holders and source in history.registers} - holders:
                holders |= more
            name = reader.label.format(history.name or "a list")
            self._fields[reader] = {holder: [Register(name) for _ in reader.empty] for holder in holders}

    def _results(self, step: Step) -> list[Register]:
        """The registers that hold the grown value."""
        growth = self._history.growths[step]
        found = [growth.subject, *self._names[step]] if growth.is_in_place else []
        return list(dict.fromkeys([*found, step.target] if step.target in self._history.registers else found))

    def rewrite(self, program: Program) -> None:
        history = self._history
        new: dict[Step | Exit, list[Step]] = {step: self._copy(step) for step in history.copies}
        new |= {step: self._make(step) for step in history.makers}
        new |= {step: self._grow(step, growth) for step, growth in history.growths.items()}
        before = {reader.place: reader.read(fields[reader.subject]) for reader, fields in self._fields.items()}
        for block in blocks_from(program.entry):
            steps = [each for step in block.steps for each in (*before.get(step, ()), *new.get(step, (step,)))]
            block.steps = steps + before.get(block.exit, [])

    def _copy(self, step: Step) -> list[Step]:
        (source,) = step.args
        return [
            Step("copy", (source if isinstance(source, Const) else fields[source][place],), field, step.span)
            for fields in self._fields.values()
            for place, field in enumerate(fields.get(step.target, ()))
        ]

    def _make(self, step: Step) -> list[Step]:
        made, whole, piece = step.target, Register(), Register()
        if step.op == "list":
            step.op, step.target, steps = "tuple", piece, [step]
        else:
            checked = Step("digest", (whole,), piece, step.span, partial(piece_of, (self._history.kind,)))
            step.target, steps = whole, [step, checked]
        for reader, fields in self._fields.items():
            if made in fields:
                steps += _copies([Const(value) for value in reader.empty], fields[made], step)
                steps += reader.grow(fields[made], fields[made], piece, step.span) if step.args else []
        return steps

    def _grow(self, step: Step, growth: Growth) -> list[Step]:
        kind, piece = self._history.kind, Register()
        is_joined = growth.added in self._history.registers
        steps = []
        if growth.is_item:
            steps = [Step("tuple", (growth.added,), piece, step.span)]
        elif not is_joined and not growth.instead:
            kinds = (list, tuple, str, range) if growth.is_in_place else (kind,)
            steps = [Step("digest", (growth.added,), piece, step.span, partial(piece_of, kinds))]
        for reader, fields in self._fields.items():
            if results := [fields[each] for each in self._results(step) if each in fields]:
                if growth.instead:
                    is_cleared = growth.instead is list.clear
                    kept = [Const(value) for value in reader.empty] if is_cleared else fields[growth.subject]
                    steps += _copies(kept, results[0], step)
                elif is_joined:
                    steps += reader.join(results[0], fields[growth.subject], fields[growth.added], step.span)
                else:
                    steps += reader.grow(results[0], fields[growth.subject], piece, step.span, growth.is_item)
                steps += [copy for other in results[1:] for copy in _copies(results[0], other, step)]
        if step.target and step.target not in self._history.registers:
            steps.append(Step("copy", (Const(None),), step.target, step.span))
        return steps


def _copies(sources: Sequence[Operand], targets: list[Register], at: Step) -> list[Step]:
    return [Step("copy", (source,), target, at.span) for source, target in zip(sources, targets, strict=True)]
