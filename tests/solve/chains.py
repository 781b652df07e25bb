"""Chains written by hand, and a dense solver to check them against."""

from fractions import Fraction

from trueodds.chain import Chain, Crash, Outcome
from trueodds.decision import Decision
from trueodds.errors import TooLargeError
from trueodds.program.ranges import ANYTHING, Results
from trueodds.results.distribution import Distribution


class Walk:
    """An Explorer over `moves(state)`: a list of (weight, target[, reward[, yielded]]), or (Decision, targets)."""

    engine = "python"
    results = Results(ANYTHING, ANYTHING, ANYTHING)

    def __init__(self, moves, start=0, limit=100_000, endless=False):
        self.moves, self.limit, self.endless = moves, limit, endless
        self.states, self.ids, self.ends = [start], {start: 0}, {}
        self.starts, self.edges, self.totals, self.decisions = [0], [], [], {}

    def explore(self, states=None):
        while len(self.totals) < min(len(self.states), states or self.limit, self.limit):
            moves = self.moves(self.states[len(self.totals)])
            if isinstance(moves[0], Decision):
                self.decisions[len(self.totals)] = moves[0]
                moves = [(1, target) for target in moves[1]]
            self.edges += [self._edge(*move) for move in moves]
            self.starts.append(len(self.edges))
            self.totals.append(sum(move[0] for move in moves))
        weights, targets, rewards, yields = zip(*self.edges, strict=True)
        frontier = len(self.states) - len(self.totals)
        full = frontier and len(self.totals) >= self.limit
        return Chain(
            list(self.starts),
            targets,
            weights,
            list(self.totals),
            list(self.ends),
            rewards if any(rewards) else None,
            yields if self.endless else None,
            dict(self.decisions),
            frontier,
            TooLargeError("The variable `pot` keeps growing.", fix="Try simulate.") if full else None,
        )

    def variables(self, state):
        state = self.states[state]
        return state._asdict() if hasattr(state, "_asdict") else {"state": state}

    def _edge(self, weight, target, reward=0, yielded=None):
        if isinstance(target, Outcome | Crash):
            index = ~self.ends.setdefault(target, len(self.ends))
        elif (index := self.ids.setdefault(target, len(self.states))) == len(self.states):
            self.states.append(target)
        return weight, index, reward, -1 if yielded is None else self.ends.setdefault(yielded, len(self.ends))


def distribution(moves, exact=None, **options):
    moves = moves if callable(moves) else moves.__getitem__
    return Distribution(lambda _: Walk(moves, **options), exact=exact)


def solve_dense(matrix, known):
    """Gauss-Jordan in fractions."""
    rows = [[*map(Fraction, row), Fraction(value)] for row, value in zip(matrix, known, strict=True)]
    for column in range(len(rows)):
        pivot = next(index for index in range(column, len(rows)) if rows[index][column])
        rows[column], rows[pivot] = rows[pivot], rows[column]
        rows[column] = [entry / rows[column][column] for entry in rows[column]]
        for index, row in enumerate(rows):
            if index != column and row[column]:
                rows[index] = [entry - row[column] * other for entry, other in zip(row, rows[column], strict=True)]
    return [row[-1] for row in rows]


def expected(rows, gain):
    """From each state, the expected sum of gain(state, move) over the moves taken."""
    live = set()
    for _ in rows:
        live |= {state for state in rows for move in rows[state] if move[1] in live or gain(state, move)}
    states = list(live)
    matrix = [[Fraction(state == other) for other in states] for state in states]
    known = [Fraction(0)] * len(states)
    for index, state in enumerate(states):
        for move in rows[state]:
            chance = Fraction(move[0], sum(move[0] for move in rows[state]))
            known[index] += chance * gain(state, move)
            if move[1] in live:
                matrix[index][states.index(move[1])] -= chance
    return dict.fromkeys(rows, Fraction(0)) | dict(zip(states, solve_dense(matrix, known), strict=True))
