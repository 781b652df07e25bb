"""Random games as ordinary models, and their values by trying every table. Nothing here is shared with trueodds."""

import math
import os
from fractions import Fraction
from itertools import product
from random import Random, randrange

from trueodds import choose

MODELS = int(os.environ.get("TRUEODDS_MODELS", 0))


def game(nodes, has_fields=False):
    """A node is (who, sight, moves), where who is None for chance. A move is (next, gold, time); below 0 it ends."""
    place = gold = time = 0
    while place >= 0:
        who, sight, moves = nodes[place]
        move = moves[randrange(len(moves)) if who is None else choose(who, range(len(moves)), sight=sight)]
        place = move[0]
        gold += move[1]
        time += move[2]
    return {"gold": gold + PRIZES[~place], "time": time + 1} if has_fields else gold + PRIZES[~place]


def race(nodes):
    """The same with no counter. Only the first end is a win."""
    place = 0
    while place >= 0:
        who, sight, moves = nodes[place]
        place = moves[randrange(len(moves)) if who is None else choose(who, range(len(moves)), sight=sight)][0]
    return place == -1


def sitting(nodes):
    """An endless game, which yields at every move, and starts again after an end."""
    place = 0
    while True:
        who, sight, moves = nodes[place]
        move = moves[randrange(len(moves)) if who is None else choose(who, range(len(moves)), sight=sight)]
        place = max(move[0], 0)
        yield move[1]


PRIZES = (5, -3, 1)


def some_nodes(seed, *, players=("mine", "theirs"), hidden=False, golds=(0,), leaky=False):
    """If `leaky`, every cycle goes through a draw that can end the game."""
    dice = Random(seed)
    count, nodes = dice.randint(4, 8), []
    owners = [dice.choice([None, *players, *players][: 1 + len(players) * dice.randint(1, 2)]) for _ in range(count)]
    owners[: len(players) + 1] = None, *players
    for place, who in enumerate(owners):
        onward = [it for it in range(count) if not leaky or who is None or it > place or owners[it] is None]
        width = 2 if hidden and who else dice.randint(2, 3)
        targets = [dice.choice(onward) if dice.random() < 0.7 else -dice.randint(1, 3) for _ in range(width)]
        targets += [*range(1, len(players) + 1)] * (place == 0) + [-dice.randint(1, 3)] * (leaky and who is None)
        moves = tuple((target, dice.choice(golds), dice.randint(0, 4)) for target in targets)
        nodes.append((who, dice.randrange(2) if hidden else place, moves))
    return tuple(nodes)


def tables(nodes, who):
    sights = {sight: len(moves) for owner, sight, moves in nodes if owner == who}
    return [
        dict(zip([(who, it) for it in sights], each, strict=True)) for each in product(*map(range, sights.values()))
    ]


def table_of(strategy, nodes, who):
    found = {(row.name, row.seen["sight"]): row.choice for row in strategy.rows}
    return {key: found.get(key, 0) for key in tables(nodes, who)[0]}


def mean(nodes, table, worth):
    """The mean sum of `worth(move)` over the moves made by play that can still end, and whether all play does."""
    rows = [moves if who is None else [moves[table[who, sight]]] for who, sight, moves in nodes]
    live, reached = set(), {0}
    for _ in nodes:
        live |= {place for place, row in enumerate(rows) if any(move[0] < 0 or move[0] in live for move in row)}
        reached |= {move[0] for place in reached for move in rows[place] if move[0] >= 0}
    size = len(nodes)
    matrix = [[Fraction(row == column) for column in range(size + 1)] for row in range(size)]
    for place in live:
        for move in rows[place]:
            matrix[place][size] += Fraction(worth(move), len(rows[place]))
            if move[0] in live:
                matrix[place][move[0]] -= Fraction(1, len(rows[place]))
    return first_unknown(matrix), reached <= live


def first_unknown(matrix):
    for pivot in range(size := len(matrix)):
        matrix[pivot] = [entry / matrix[pivot][pivot] for entry in matrix[pivot]]
        for other in range(size):
            if other != pivot and (factor := matrix[other][pivot]):
                matrix[other] = [one - factor * two for one, two in zip(matrix[other], matrix[pivot], strict=True)]
    return matrix[0][size]


def chance_to_win(nodes, table):
    return mean(nodes, table, lambda move: int(move[0] == -1))[0]


def gold(nodes, table, endless=math.nan):
    value, ends = mean(nodes, table, lambda move: move[1] + (PRIZES[~move[0]] if move[0] < 0 else 0))
    return value if ends else endless


def long_run(nodes, table):
    """The mean of the last yield, where each move is the last with a tiny chance."""
    rows = [moves if who is None else [moves[table[who, sight]]] for who, sight, moves in nodes]
    stop, size = Fraction(1, 10**40), len(nodes)
    matrix = [[Fraction(row == column) for column in range(size + 1)] for row in range(size)]
    for place, row in enumerate(rows):
        for move in row:
            matrix[place][size] += stop * move[1] / len(row)
            matrix[place][max(move[0], 0)] -= (1 - stop) / len(row)
    return first_unknown(matrix).limit_denominator(10**12)


def gold_per_time(nodes, table):
    return gold(nodes, table) / (mean(nodes, table, lambda move: move[2])[0] + 1)


def floor_and_ceiling(nodes, score):
    """The most that a table of yours is sure of, and the least that one of theirs holds you to."""
    grid = [[score(mine | theirs) for theirs in tables(nodes, "theirs")] for mine in tables(nodes, "mine")]
    return max(map(min, grid)), min(map(max, zip(*grid, strict=True)))
