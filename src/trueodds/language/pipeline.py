"""The passes, in the order in which they run. To add one, add an entry to a list."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import field, replace
from functools import partial

from trueodds.language.passes.bags import sort_bags
from trueodds.language.passes.coarse import fuse_comparisons
from trueodds.language.passes.containers import settle_containers
from trueodds.language.passes.counters import make_counters
from trueodds.language.passes.cut_points import place_cut_points, relax_cut_points
from trueodds.language.passes.dead import drop_dead
from trueodds.language.passes.discards import discard_passed_cards
from trueodds.language.passes.histories import fuse_a_history
from trueodds.language.passes.histories.members import keep_members
from trueodds.language.passes.lazy_draws import leave_shuffles_open, leave_wide_draws_open
from trueodds.language.passes.lengths import LENGTHS, fix_lengths
from trueodds.language.passes.partial_evaluation import evaluate_partially
from trueodds.language.passes.propagate import propagate
from trueodds.language.passes.readers import copy_for_each_reader
from trueodds.language.passes.saturation import saturate_tallies
from trueodds.language.passes.scalar_replacement import replace_with_scalars
from trueodds.language.passes.scans import weigh_scans
from trueodds.language.passes.simplify import simplify
from trueodds.language.passes.slicing import SLICING, SLICING_BY_NUMBER, slice_a_tally
from trueodds.language.passes.symmetry import use_symmetry
from trueodds.language.passes.tidy import tidy
from trueodds.language.passes.wraps import expect_counted, unwrap_counter
from trueodds.program.amounts import ROUNDING
from trueodds.program.digests import MEMBERS
from trueodds.program.graph import blocks_from, instructions, use_counts
from trueodds.program.ir import Block, Const, Decide, Program, Register, Step
from trueodds.program.signals import Assumptions, Deoptimisation
from trueodds.program.walking import Order
from trueodds.quick_classes import dataclass
from trueodds.summaries.effort import WHOLE, Effort
from trueodds.summaries.solved import SolvedLaws

_MOST_ROUNDS = 12


@dataclass
class Build:
    """A program on its way through the passes, and what they may consult."""

    program: Program
    assumptions: Assumptions
    options: Options
    #: How much work summaries may take.
    allowance: float
    #: Whether each call must leave module-level state as it found it.
    is_checked: bool
    #: For each generator that is read in several places, the register that says in which.
    shared_readers: Sequence[Register] = ()
    may_summarise: bool = False
    keeps_order_marks: bool = False
    #: The steps that give module-level variables their first values.
    starts: list[Step] = field(default_factory=list)
    #: If partial evaluation came first: the passes that had changed the program by its end.
    evaluated_after: frozenset[str] | None = None
    #: The steps that wrapped the counter.
    unwrapped: list[Step] = field(default_factory=list)
    laws: SolvedLaws = field(default_factory=SolvedLaws)

    @property
    def entry(self) -> Block:
        return self.program.entry

    def is_on(self, switch: str) -> bool:
        return switch not in self.assumptions["off"]


@dataclass(frozen=True)
class Pass:
    #: The name by which it is switched off, and listed in `Program.fired`. One with no name always runs.
    switch: str | None
    run: Callable[[Build], object]
    when: Callable[[Build], object] = lambda _: True
    #: Whether it leaves the draws as the model makes them, and so serves simulation too.
    keeps_draws: bool = False
    #: Whether `run` says if it did anything. Otherwise the program is compared with what it was.
    reports: bool = False


def prepare(build: Build, shared_readers: Sequence[Register]) -> None:
    """The passes whose work a `CompiledModel` keeps. They must hold for any value of an open parameter."""
    _run(PREPARING, replace(build, shared_readers=shared_readers))


def shrink_evaluated(build: Build) -> None:
    """For a program whose partial evaluation came ahead of its turn."""
    shrink_prepared(build)
    build.evaluated_after = build.program.fired


def finish_generic(build: Build) -> None:
    _run(FOR_ANY_SETTING, build)


def finish(build: Build) -> None:
    if build.allowance and build.is_on("summaries"):
        _consider_summaries(build)
    _run(AS_A_WHOLE if build.may_summarise and WHOLE not in build.assumptions["inlined"] else STATE_BY_STATE, build)


def _run(passes: Iterable[Pass], build: Build) -> None:
    program, wiring = build.program, None
    for each in passes:
        if (each.switch and not build.is_on(each.switch)) or not each.when(build):
            continue
        is_watched = each.switch and each.switch not in program.fired and not each.reports
        before = (wiring or _wiring(program)) if is_watched else None
        report = each.run(build)
        wiring = _wiring(program) if is_watched else None
        if each.switch and (report if each.reports else wiring != before):
            program.fired |= {each.switch}


def _wiring(program: Program) -> list[object]:
    """Enough of a program to tell whether a pass has changed it."""
    parts: list[object] = []
    for block in blocks_from(program.entry):
        for step in block.steps:
            parts += step.op, step.target, *step.args
        exit = block.exit
        parts += block.cut, type(exit), getattr(exit, "lazy", False), exit.target, *exit.args
    return [part for part in parts if type(part) is not Const]


def _outline(program: Program) -> list[str]:
    return [getattr(step, "op", "") for step in instructions(blocks_from(program.entry))]


def _shrink(build: Build) -> None:
    outline = _outline(build.program)
    for _ in range(_MOST_ROUNDS):
        _run(SHRINKING, build)
        earlier, outline = outline, _outline(build.program)
        if outline == earlier:
            break
    tidy(build.entry)


def shrink_prepared(build: Build) -> None:
    # The user's own special methods, and a defaultdict, may notice the order in which a comprehension reads.
    build.keeps_order_marks = not (build.program.heap.runs_user_code or build.program.heap.has_default_dicts)
    _shrink(build)
    build.keeps_order_marks = False


def _fuse_histories(build: Build) -> bool:
    fused = int(build.is_on(MEMBERS) and not build.program.heap.runs_user_code and keep_members(build.program))
    if fused:
        shrink_prepared(build)
    while fuse_a_history(build.program):
        fused += 1
        shrink_prepared(build)
    return bool(fused)


def _slice_tallies(build: Build, switch: str) -> bool:
    sliced = 0
    while slice_a_tally(build.program, switch):
        sliced += 1
        shrink_prepared(build)
    return bool(sliced)


def _fix_lengths(build: Build) -> None:
    if fix_lengths(build.program):
        _shrink(build)


def _weigh_scans(build: Build) -> bool:
    if has_fired := weigh_scans(build.program):
        _shrink(build)
    return has_fired


def _copy_for_readers(build: Build) -> None:
    for reader in build.shared_readers:
        copy_for_each_reader(build.program, reader)


def _find_first_values(build: Build) -> None:
    """A variable whose first value matters must be left as it was found, and that needs a check at each return."""
    if not build.is_on("liveness"):
        drop_dead(build.program, draws_too=False)
    build.starts = [step for block in blocks_from(build.entry) for step in block.steps if step.op == "start"]
    for step in build.starts:
        if build.is_checked and step.detail not in build.assumptions["carried"]:
            raise Deoptimisation("carried", step.detail)


def _release_first_values(build: Build) -> None:
    for step in build.starts:
        step.op, step.detail = "copy", None


def _evaluate_and_shrink(build: Build) -> bool:
    fixed = evaluate_partially(build.program, build.assumptions)
    _shrink(build)
    used = use_counts(blocks_from(build.entry))
    build.program.constants = tuple(dict.fromkeys(each.name for each in fixed if each.name and each not in used))
    return bool(fixed)


def _is_yet_to_be_evaluated(build: Build) -> bool:
    """The shrinking that follows also takes out the marks that were kept for the passes in between."""
    steps = (step for block in blocks_from(build.entry) for step in block.steps)
    return build.program.fired != build.evaluated_after or any(step.detail is Order.CANNOT_MATTER for step in steps)


def _note_rounding(build: Build) -> None:
    build.program.rounds = not build.is_on(ROUNDING)


def _may_count(build: Build) -> bool:
    return build.is_on("counters") and not build.program.endless and not build.program.rounds


def _unwrap_counter(build: Build) -> bool:
    build.unwrapped = unwrap_counter(build.program)
    return bool(build.unwrapped)


def _make_counters(build: Build) -> None:
    make_counters(build.program, averaging=build.options.averaging or build.options.deciding)


# Summaries are imported only here, since most questions never need them.
def _consider_summaries(build: Build) -> None:
    from trueodds.language.passes.summaries import may_be_summarised

    build.may_summarise = may_be_summarised(build.program)


def _summarise_regions(build: Build) -> bool:
    from trueodds.language.passes.summaries import summarise_regions

    # The whole game has had its turn, and a region is meant to be much smaller.
    summarise_regions(build.program, Effort(build.allowance / 2), build.laws, build.assumptions["inlined"])
    return bool(build.program.summaries)


def _summarise_whole(build: Build) -> bool:
    from trueodds.language.passes.summaries import summarise_whole

    if not summarise_whole(build.program, Effort(build.allowance), build.laws):
        raise Deoptimisation("inlined", WHOLE)
    return True


def _summarise_inner_loops(build: Build) -> bool:
    from trueodds.language.passes.inner_loops import summarise_inner_loops

    summarise_inner_loops(build.program, Effort(build.allowance))
    return bool(build.program.summaries)


def _hide_sights(build: Build) -> None:
    for block in blocks_from(build.entry):
        if isinstance(decide := block.exit, Decide):
            sights = dict(zip(decide.seen, decide.args[2:], strict=True))
            decide.seen = tuple(name for name in sights if name not in build.options.unseen)
            decide.args = (*decide.args[:2], *(sights[name] for name in decide.seen))
    _shrink(build)


def _is_exploring(build: Build) -> bool:
    return build.options.exploring


def _has_fused_comparisons(build: Build) -> bool:
    return "coarse" in build.program.fired


_TIDY = Pass(None, lambda b: tidy(b.entry))
_FIND_FIRST_VALUES = Pass(None, _find_first_values)
_SLICING = [
    Pass(switch, partial(_slice_tallies, switch=switch), keeps_draws=True, reports=True)
    for switch in (SLICING, SLICING_BY_NUMBER)
]
_SATURATION = Pass("saturation", lambda b: saturate_tallies(b.entry))
_RELEASE_FIRST_VALUES = Pass(None, _release_first_values)
_PARTIAL_EVALUATION = Pass(
    "partial evaluation", _evaluate_and_shrink, _is_yet_to_be_evaluated, keeps_draws=True, reports=True
)
_COARSE = Pass("coarse", lambda b: fuse_comparisons(b.program), keeps_draws=True)
_CUT_POINTS = Pass(None, lambda b: place_cut_points(b.entry, b.options.deciding), _is_exploring)
_NOTE_ROUNDING = Pass(None, _note_rounding)
_COUNTERS = Pass("counters", _make_counters, _may_count)
_FUSING_DRAWS = (
    Pass(None, _shrink, lambda b: b.program.counters),
    _COARSE,
    Pass("propagate", lambda b: propagate(b.program), _has_fused_comparisons),
    Pass(None, _TIDY.run, _has_fused_comparisons),
    Pass("wide", lambda b: leave_wide_draws_open(b.entry), _is_exploring),
)
_MAKING_STATES = (
    Pass("cards", lambda b: leave_shuffles_open(b.program), _is_exploring),
    _CUT_POINTS,
    Pass("cut points", lambda b: relax_cut_points(b.entry), _is_exploring),
)

#: These run round and round, until the program stays as it is.
SHRINKING = (
    _TIDY,
    Pass(
        "simplify", lambda b: simplify(b.program, b.assumptions["not a number"], b.keeps_order_marks), keeps_draws=True
    ),
    _TIDY,
    Pass("propagate", lambda b: propagate(b.program), keeps_draws=True),
    Pass("liveness", lambda b: drop_dead(b.program, draws_too=b.options.exploring), keeps_draws=True),
    Pass("scalar replacement", lambda b: replace_with_scalars(b.program), keeps_draws=True),
    Pass("containers", lambda b: settle_containers(b.program), keeps_draws=True),
)

PREPARING = (
    Pass("readers", _copy_for_readers, lambda b: b.shared_readers),
    Pass(None, shrink_prepared),
)

#: For a game that is explored, or sampled.
STATE_BY_STATE = (
    Pass(None, _hide_sights, lambda b: b.options.unseen),
    *_SLICING,
    Pass("histories", _fuse_histories, reports=True),
    Pass("bags", lambda b: sort_bags(b.program), lambda b: b.is_on("sorting early")),
    _FIND_FIRST_VALUES,
    Pass("discards", lambda b: discard_passed_cards(b.entry)),
    _SATURATION,
    _RELEASE_FIRST_VALUES,
    _PARTIAL_EVALUATION,
    Pass(None, _fix_lengths, lambda b: b.is_on("symmetry") and b.is_on(LENGTHS)),
    Pass("scans", _weigh_scans, _is_exploring, reports=True),
    Pass("symmetry", lambda b: use_symmetry(b.program, b.assumptions, leaving_regions=b.may_summarise)),
    _NOTE_ROUNDING,
    Pass("wraps", _unwrap_counter, _may_count, reports=True),
    Pass("saturation", _SATURATION.run, lambda b: b.unwrapped),
    _COUNTERS,
    Pass(None, lambda b: expect_counted(b.program, b.unwrapped), lambda b: b.unwrapped),
    *_FUSING_DRAWS,
    Pass("summaries", _summarise_regions, lambda b: b.may_summarise and _is_exploring(b), reports=True),
    *_MAKING_STATES,
)

#: For a generic program. The other passes gain little without constants.
FOR_ANY_SETTING = (
    Pass(None, _shrink),
    _NOTE_ROUNDING,
    _COUNTERS,
    *_FUSING_DRAWS,
    Pass("summaries", _summarise_inner_loops, lambda b: b.allowance, reports=True),
    *_MAKING_STATES,
)

#: For a game that is to be one summary from start to end.
AS_A_WHOLE = (
    *_SLICING,
    _FIND_FIRST_VALUES,
    _SATURATION,
    _RELEASE_FIRST_VALUES,
    _PARTIAL_EVALUATION,
    _COARSE,
    Pass("summaries", _summarise_whole, reports=True),
    _CUT_POINTS,
)

_ALL = (*SHRINKING, *PREPARING, *STATE_BY_STATE, *AS_A_WHOLE)
#: These two are part of lowering.
_WHILE_LOWERING = frozenset({"streaming", "tail calls"})
#: Each can be switched off, which changes the number of states and never the answer.
PASSES = _WHILE_LOWERING | {each.switch for each in _ALL if each.switch}
KEEPING_DRAWS = _WHILE_LOWERING | {each.switch for each in _ALL if each.switch and each.keeps_draws}


@dataclass(frozen=True)
class Options:
    passes: frozenset[str] = PASSES
    #: For exploring, the program gets places for states, and loses the draws that do not matter. Otherwise it
    #: makes the same draws as the model, in the same order.
    exploring: bool = True
    #: Whether decisions are states, rather than settled by a strategy on the spot.
    deciding: bool = False
    narrating: bool = False
    #: Whether only means and variances will be asked for. Best play is judged by its mean.
    averaging: bool = False
    #: What decisions are not to be shown, whatever the model passes to `choose`.
    unseen: frozenset[str] = frozenset()
