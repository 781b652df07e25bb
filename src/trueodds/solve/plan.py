"""Chooses the engine, and the method for each part of a solve. Every threshold is here, with its reason.

A choice depends only on the problem and never on the clock, so that answers repeat. The host has a say in one thing:
how soon exploring moves to machine code, which finds the same states.
Work is counted in nominal microseconds.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Literal, Protocol

from trueodds.chain import Chain
from trueodds.host import Host
from trueodds.solve.arithmetic import DOUBLE, WIDE, Arithmetic
from trueodds.solve.graph import edges_of

# Which engine

#: The Python engine goes through about this many paths while the native one loads, or once loaded, compiles.
PATHS_WHILE_LOADING, PATHS_WHILE_COMPILING = 30_000, 4_000
#: From here on, a model that shows itself to be large does not wait for those.
PATHS_BEFORE_A_GUESS = 1_000
#: Trying summaries compiles the model again, which costs more than this many paths for each instruction.
PATHS_AN_INSTRUCTION = 100
#: The Python engine makes about this many draws in the time that it takes to load the native one and compile.
DRAWS_WORTH_COMPILING = 1_000_000
#: Each level of optimising takes time for every line, and saves some on every draw.
DRAWS_A_LINE_WORTH_OPTIMISING = 4_000, 50_000
#: Code for many games side by side takes about a tenth of a second more to compile.
DRAWS_WORTH_LANES = 100_000_000
FEWEST_NATIVE_RUNS = 50


def paths_in_python(host: Host, explored: int, frontier: int, paths: int, *, is_closing: bool) -> int:
    """How many in all, after these. Machine code starts afresh, so a search near its end goes on."""
    worth = PATHS_WHILE_COMPILING if host.has_llvm_loaded() else PATHS_WHILE_LOADING
    is_near_end = is_closing and paths * (explored + frontier) < 2 * worth * explored
    return 2 * worth if is_near_end else worth


def states_to_come(wanted: int | None, explored: int, frontier: int) -> float:
    """Only a narrow game can be settled by its first states, so a wide one is asked for more."""
    return math.inf if wanted is None else wanted * (4 if 4 * frontier > explored else 1)


def paths_worth_compiling_again(instructions: int) -> int:
    return PATHS_AN_INSTRUCTION * instructions


def may_sample_natively(runs: int) -> bool:
    """Fewer games than this are not worth the trial games that show their length."""
    return runs >= FEWEST_NATIVE_RUNS


def samples_natively(draws: float) -> bool:
    return draws >= DRAWS_WORTH_COMPILING


def optimising_level(draws: float, lines: int) -> int:
    """From 0 to 2, for this much assembly. With no draws, it is not known how many are to come."""
    return sum(not 0 < draws < lines * worth for worth in DRAWS_A_LINE_WORTH_OPTIMISING)


def tries_lanes(draws: float) -> bool:
    return not 0 < draws < DRAWS_WORTH_LANES


# Which arithmetic

#: Fractions would use up their budget on a larger chain before they had an answer.
MOST_EDGES_FOR_QUICK_FRACTIONS = 150_000
#: Python's own fractions finish a smaller chain before FLINT has loaded.
EDGES_WORTH_FLINT = 400
MOST_DIGITS = 10_000
#: With many different totals their common multiple is huge, and fractions in lowest terms are shorter.
MOST_BITS_A_MOVE = 16


def tries_fractions(edges: int, exact: bool | None) -> bool:
    return edges <= MOST_EDGES_FOR_QUICK_FRACTIONS if exact is None else exact


def arithmetics(edges: int, exact: bool | None) -> list[Arithmetic]:
    """Fractions if asked for or quick, then doubles, then decimals with more digits and no underflow."""
    if exact:
        return [rationals(edges, quick=False)]
    return [rationals(edges, quick=True), DOUBLE, WIDE] if tries_fractions(edges, exact) else [DOUBLE, WIDE]


def rationals(edges: int, *, quick: bool) -> Arithmetic:
    """Exact arithmetic for a chain of this size. If `quick`, it gives up after about a second's work."""
    budget, largest_bits = (1e6, 2**17) if quick else (math.inf, 2**23)
    if edges >= EDGES_WORTH_FLINT or not quick:
        try:
            from flint import fmpq
        except ImportError:
            pass
        else:
            return Arithmetic("exact", fmpq, budget, largest_bits, flint=True)
    # Python's own gcd takes quadratic time.
    return Arithmetic("exact", Fraction, budget, 36_000 if quick else 2**20)


def finer(arithmetic: Arithmetic) -> list[Arithmetic]:
    """What is left to try when the last arithmetic cannot tell two unequal values apart."""
    return [replace(WIDE, digits=4 * arithmetic.digits)] if arithmetic.digits < MOST_DIGITS else []


def common_denominator(totals: Iterable[int]) -> int | None:
    """One for all moves, if whole numbers over its powers are quicker than fractions."""
    base = 1
    for total in set(totals):
        if (base := math.lcm(base, total)).bit_length() > MOST_BITS_A_MOVE:
            return None
    return base


# Python or machine code

#: Plain Python gets through this many edges in about the time that it takes to load LLVM and compile the kernels.
EDGES_WORTH_KERNELS = 150_000
#: Arrays come from the native engine, which has loaded LLVM already.
ARRAY_EDGES_WORTH_KERNELS = 40_000
#: The states of one component. Eliminating is far slower than passing through.
CYCLE_WORTH_KERNELS = 3_000
#: Optimising a kernel takes three times as long as compiling it plainly, and about halves its time.
NUMBERS_WORTH_OPTIMISING = 1_000_000
#: Finding best play takes plain Python about this many times as long as solving a chain once.
PLAY_EFFORT = 5
#: Up to here, the tables in Python can jump to far rows or bin them.
MOST_STATES_FOR_PYTHON_TABLES = 4_000
#: The native table keeps a number for each state at each of the levels within one step.
LONGEST_NATIVE_STEP, MOST_PENDING_NUMBERS = 1_000, 100_000_000
#: The work after which a native table's pace is first judged.
TRIAL_OF_NATIVE_TABLE = 2e5


def solves_natively(chain: Chain, *, best_play: bool = False, longest_cycle: int = 0) -> bool:
    least = ARRAY_EDGES_WORTH_KERNELS if hasattr(chain.targets, "tolist") else EDGES_WORTH_KERNELS
    return len(chain.targets) * (PLAY_EFFORT if best_play else 1) >= least or longest_cycle >= CYCLE_WORTH_KERNELS


def optimises_kernel(numbers: int) -> bool:
    """At once, if its first argument has an array of this many. The results are the same either way."""
    return numbers >= NUMBERS_WORTH_OPTIMISING


def tables_natively(states: int, longest_step: int = 0) -> bool:
    """For a chain that is solved natively, and a counter that moves one way."""
    fits = longest_step <= LONGEST_NATIVE_STEP and (longest_step + 1) * states <= MOST_PENDING_NUMBERS
    return states > MOST_STATES_FOR_PYTHON_TABLES and fits


# The equations of a cycle

#: Multiplications for the cheapest pivot, from which a core's own method is quicker than sparse elimination.
CROWDED = 150
#: Dense elimination takes cubic time and quadratic memory.
LARGEST_DENSE_CORE = 4_000
LARGEST_RATIONAL_CORE = 1_500
#: A game's small cycles come in few shapes, so an inverse is used many times.
LARGEST_INVERSE = 24
#: As CROWDED, in machine code: for dense fronts, and for iteration where those would be too large.
CROWDED_FOR_FRONTS, CROWDED_FOR_ITERATION = 200, 2_000
#: Setting fronts up takes as long as this many sparse multiplications.
WORTH_FRONTS = 200_000
#: About half a minute's multiplications.
MOST_WORK_FOR_FRONTS = 4e11


def work_for_quick_fronts(moves: int) -> float:
    """So many dense multiplications take a second, or as long as it takes to find that iteration is too slow."""
    return max(1e10, 20_000 * moves)


def is_crowded(multiplications: int) -> bool:
    return multiplications > CROWDED


def core_method(states: int, arithmetic: Arithmetic) -> Literal["dense", "iteration", "lifting"] | None:
    """For the states that are left once their rows have filled in. With None, sparse elimination goes on."""
    if arithmetic.kind == "double":
        return "dense" if states <= LARGEST_DENSE_CORE else "iteration"
    return "lifting" if arithmetic.flint and states <= LARGEST_RATIONAL_CORE else None


def inverts(states: int) -> bool:
    """Whether a cycle of best play is solved by its inverse, and not by elimination."""
    return states <= LARGEST_INVERSE


# The table of a counter

#: A power series is dense, so longer steps waste it; and they are long enough to be rounded into bins.
LONG_STEP = 64
MOST_STATES_TO_BIN = 4_000
#: Each end that is tabled by itself costs one more walk.
FEW_OFFSETS = 4
#: Multiplications, below which plain Python finishes before NumPy has loaded.
WORTH_NUMPY = 1e6
LARGEST_MATRIX = 2_000
PRODUCTS_A_MICROSECOND = {"exact": 1, "wide": 10, "double": 250}
#: The work after which bins take over; where fractions were asked for, a refusal.
PATIENCE, PATIENCE_FOR_FRACTIONS = 4e5, 10e6
#: A table with no more totals than this is walked to its end, however long that takes.
FEW_TOTALS = 5_000
#: Bins cannot list totals, so a list is given longer.
PATIENCE_FOR_LISTS = 1.5e6
#: Long steps on too many states to bin are given longer, but only if the pace after a trial could get there.
PATIENCE_WITHOUT_BINS, TRIAL = 10e6, 1e6
#: The work on one grid of bins. One total's own chance cannot be binned, and so is given longer.
WORK_FOR_TAILS, WORK_FOR_ONE_TOTAL = 4e5, 4e6
#: The levels of the first and of the finest grid for a transform. Up to `UNROUNDED_LEVELS`, no step is rounded.
FEWEST_LEVELS, UNROUNDED_LEVELS, FINEST_LEVELS = 2**12, 2**17, 2**21
WORK_FOR_A_TRANSFORM = 2.5e6
#: Grids are made finer until a quantile's bounds are this share of it apart.
QUANTILE_WIDTH = 0.005
#: The same for a chance, as a share of its square root: the 95% interval of some two million games.
CHANCE_WIDTH = 0.003
#: With more moves than this, the chance spreads over too many totals to follow the likeliest.
FEW_MOVES_A_STATE = 8
#: So many rows repay the load of NumPy. Making a block's columns takes time in the cube of the matrix's size.
ROWS_WORTH_BLOCKS, LARGEST_MATRIX_FOR_BLOCKS = 10_000, 200


class Steps(Protocol):
    """What the choices need of a `Lattice`."""

    @property
    def chain(self) -> Chain: ...

    @property
    def lengths(self) -> list[int]: ...

    @property
    def delays(self) -> dict[int, int]: ...

    @property
    def most_moves(self) -> int: ...

    @property
    def last_level(self) -> float: ...

    @property
    def has_few_totals(self) -> bool: ...


def is_long(step: int | Fraction) -> bool:
    """The step is measured in the counter's own unit."""
    return step > LONG_STEP


def tables_ends_apart(ends: int, longest_step: Fraction) -> bool:
    """Whether ends that add different amounts get a table each, since one for all would have this step."""
    return ends <= FEW_OFFSETS and is_long(longest_step)


def can_bin(steps: Steps) -> bool:
    """Whether the steps are long enough to be rounded, and the states few enough for a grid."""
    return is_long(steps.lengths[-1]) and steps.chain.states <= MOST_STATES_TO_BIN


def work_for_bins(*, one_total: bool) -> float:
    return WORK_FOR_ONE_TOTAL if one_total else WORK_FOR_TAILS


def is_long_polynomial(terms: int) -> bool:
    """Whether a Fourier transform gives its values sooner than its terms do."""
    return terms > 16


def levels_by_transform(products: int, polynomials: Iterable[int]) -> int:
    """The most that are worth the work, for polynomials with so many terms; 0 if too few to be of use."""
    terms = list(polynomials)
    long = sum(map(is_long_polynomial, terms))
    each = 0.1 + 0.08 * long + 0.003 * (products + sum(count for count in terms if not is_long_polynomial(count)))
    levels = min(WORK_FOR_A_TRANSFORM / each, FINEST_LEVELS, MOST_PENDING_NUMBERS / (8 * long + 1))
    return 2 ** int(math.log2(levels)) if levels >= FEWEST_LEVELS else 0


def levels_for_plays(plays: int) -> int:
    """Each play's rounding may cost a level, and the total may be a quarter of the way up the grid."""
    return min(max(1 << int(4 * plays / QUANTILE_WIDTH).bit_length(), UNROUNDED_LEVELS), 2 * FINEST_LEVELS)


def transform_serves(chance: float, error: float) -> bool:
    """A smaller chance is taken from a coarser grid, whose error is relative."""
    return chance > 200 * error


def finer_levels(levels: int, width: float, wanted: float) -> int | None:
    """The grid to try after one that left bounds this far apart, if any. They close in step with its unit."""
    if width <= wanted or levels >= FINEST_LEVELS:
        return None
    return min(levels << math.ceil(math.log2(min(width / wanted, 64) if wanted else 64)), FINEST_LEVELS)


def tries_likeliest_totals(chain: Chain) -> bool:
    return len(chain.targets) <= FEW_MOVES_A_STATE * chain.states


def uses_series(steps: Steps, arithmetic: Arithmetic) -> bool:
    """A power series pays where long runs of states collapse into one product."""
    if not arithmetic.flint or is_long(steps.lengths[-1]):
        return False
    chain = steps.chain
    onward = ({chain.targets[edge] for edge in edges_of(chain, state)} - {state} for state in range(chain.states))
    return sum(target >= 0 for targets in onward for target in targets) <= 2.5 * chain.states


def uses_vectors(steps: Steps, arithmetic: Arithmetic, level: int) -> bool:
    """For a walk as far as this level. Vectors take one product for each length of step."""
    edges = len(steps.chain.targets)
    if arithmetic.kind != "double" or level * (edges + 8) <= WORTH_NUMPY:
        return False
    return not can_bin(steps) or 100 * len(steps.lengths) < edges


def is_long_table(chain: Chain, rows: int) -> bool:
    return rows >= ROWS_WORTH_BLOCKS and chain.states <= LARGEST_MATRIX_FOR_BLOCKS


def can_table_in_blocks(steps: Steps) -> bool:
    return sum(steps.delays.values()) <= LARGEST_MATRIX_FOR_BLOCKS


def far_row_method(
    steps: Steps, arithmetic: Arithmetic, level: int, reached: int
) -> Literal["squaring", "walking", "decimals"]:
    """The quickest way to a row past those that have been walked. Decimals spare a small matrix the load of NumPy."""
    size, edges = sum(steps.delays.values()) + 3, len(steps.chain.targets)
    jumping, walking = size**3 * level.bit_length(), (level - reached) * (edges + 8)
    if arithmetic.kind == "double":
        if jumping < WORTH_NUMPY:
            return "decimals"
        jumping, walking = jumping // 40, (level - reached) * (edges + 20_000)
    if can_bin(steps):
        walking = min(walking, int(_patience(steps, arithmetic)) * PRODUCTS_A_MICROSECOND[arithmetic.kind])
    return "squaring" if size <= LARGEST_MATRIX and jumping < walking else "walking"


def walks_on(steps: Steps, arithmetic: Arithmetic, level: int, reached: float, spent: float, *, listing: bool) -> bool:
    """For long steps. How many totals lie on the way shows only by walking, but each length of step makes one."""
    patience = PATIENCE_FOR_LISTS if listing else _patience(steps, arithmetic)
    products = (16 + bisect_right(steps.lengths, level)) * steps.most_moves
    hopeless = steps.last_level == math.inf and products > 2 * patience
    too_slow = not can_bin(steps) and spent > TRIAL and level / (reached + 2) > patience / spent
    return not (hopeless or too_slow or spent > patience) or (arithmetic.budget == math.inf and steps.has_few_totals)


def _patience(steps: Steps, arithmetic: Arithmetic) -> float:
    if not can_bin(steps):
        return PATIENCE_WITHOUT_BINS
    return PATIENCE if arithmetic.budget < math.inf else PATIENCE_FOR_FRACTIONS


# What is solved in place of the game

#: The roundings of a total of floats are followed no further than this, unless nothing else can answer.
STATES_WORTH_ROUNDING = 12_000
#: A yes or a no about a total is explored this far before the total's own table takes its place.
STATES_FOR_A_THRESHOLD = 120_000
#: Or this many, where floats are asked for and the table needs no bins.
STATES_FOR_A_THRESHOLD_IN_FLOATS = 1_500
#: The total of many plays is worked out from one play's table if it spans more levels than the first of these, and
#: can be made in more ways than the second.
WIDE_TOTAL, MANY_WAYS = 20_000, 300_000
#: Each of its values is listed if they are this few, and their weights take no more bits in all.
MOST_VALUES_LISTED, MOST_BITS_LISTED = 100_000, 1.5e8
#: Failing that, its chain has a move for each value in each play. With more, only the tails are given.
MOST_MOVES_OF_A_TOTAL = 50_000
#: So few strategies are quicker to try than the game of beliefs is to build.
FEW_STRATEGIES = 8
#: With fewer states than this a counter that wraps is quick as state, where fractions may be had.
STATES_WORTH_FOLDING = 20_000
#: Folding lists every remainder, and squares a dense matrix.
MOST_REMAINDERS, LARGEST_FOLDED_MATRIX = 2**20, 1_000


def folds(chain: Chain, modulus: int) -> bool:
    """For the chain of the plain counter."""
    return not chain.decisions and modulus <= MOST_REMAINDERS and chain.states * modulus >= STATES_WORTH_FOLDING


def can_fold(steps: Steps) -> bool:
    return sum(steps.delays.values()) <= LARGEST_FOLDED_MATRIX


def states_of_a_total(explored: int) -> int:
    """The most for its table to answer a yes or a no that has taken so many: far fewer, and few enough to bin."""
    return min(explored // 4 + 1, MOST_STATES_TO_BIN)


def totals_one_play(values: int, levels: int, plays: int) -> bool:
    """For a play with so many values, from level 0 to this one. Sums of few or close values are quick as they are."""
    is_large = values > LONG_STEP or plays > MOST_STATES_TO_BIN
    ways = math.comb(values + plays - 1, min(values - 1, plays, 20))
    return is_large and is_long(levels) and plays * levels > WIDE_TOTAL and ways > MANY_WAYS


def lists_totals(levels: int, bits: int) -> bool:
    return levels * (bits + 100) <= MOST_BITS_LISTED


def follows_rounding(chain: Chain) -> bool:
    return chain.states < STATES_WORTH_ROUNDING


def bounds_by_beliefs(strategies: int) -> bool:
    return strategies > FEW_STRATEGIES


# Against an opponent

#: Where a side cannot see all that matters: the tables tried for each side, and the edges solved for each reply.
TABLES_TRIED, BUDGET_FOR_A_REPLY = 6, 100_000
#: With fewer edges than this, a round in fractions costs no more than one in doubles.
EDGES_WORTH_A_START_IN_DOUBLES = 200
GUESSING_PASSES = 12
#: Plain Python finds both sides' play for this many edges in about the time that it takes to load NumPy and LLVM.
EDGES_WORTH_CONTEST_KERNELS = 10_000


def encloses_natively(chain: Chain) -> bool:
    return len(chain.targets) >= EDGES_WORTH_CONTEST_KERNELS


def work_for_enclosing(edges: int) -> float:
    """In edges followed. Past it, solving the equations directly is quicker, even in Python."""
    return 2_000 * edges + 1e6


def starts_contest_in_doubles(chain: Chain) -> bool:
    return len(chain.targets) >= EDGES_WORTH_A_START_IN_DOUBLES


def guessing_passes(states: int) -> int:
    """Over a component of this size, for a policy to start from."""
    return GUESSING_PASSES if states > 1 else 1


# Best play where the states do not close

#: A game that closes within the first of these is solved whole. Within the second, it is unless its bounds are equal.
STATES_BEFORE_BOUNDS = (5_000, 40_000)
#: Bounds are tried on so many of the first states.
STATES_FOR_BOUNDS = (500, 2_000, 8_000, 32_000)
#: Bounds meet where the frontier is many moves away. The states for each one of the frontier's show how many.
DEPTH_WORTH_BOUNDS = 60
#: A frontier that stays as wide still rises and falls by a few states.
FRONTIER_RIPPLE = 20
#: Many bounds are tried, so the search over what a player sees gets only this many edges for each.
BUDGET_FOR_A_BOUND = 20_000


def is_deep(chain: Chain) -> bool:
    """A frontier that has shrunk since half the states were explored may be about to close."""
    if chain.states < DEPTH_WORTH_BOUNDS * chain.frontier:
        return False
    half = chain.states // 2
    earlier = max(chain.targets[: chain.row_starts[half]], default=0) + 1 - half
    return chain.frontier + FRONTIER_RIPPLE >= earlier


def has_no_cap_in_sight(chain: Chain, reached: Fraction | float, largest_cap: float) -> bool:
    """A game with a cap would have closed after so many moves, even with several states to each round."""
    return reached > largest_cap and chain.states // chain.frontier > 20 * largest_cap
