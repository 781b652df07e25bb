"""Pig for two by value iteration in NumPy, for the first player's chance.

It follows Neller and Presser in solving the pairs of scores by their sum, from the highest down, since holding only
raises that sum. All pairs with one sum are iterated together, until nothing moves by more than 1e-12.
"""

import numpy as np


def pig_duel(goal):
    # The chance of winning for the player whose turn is about to start, by their score and the other's.
    starting = np.zeros((goal, goal))
    for both in range(2 * goal - 2, -1, -1):
        mine = np.arange(max(both - goal + 1, 0), min(both, goal - 1) + 1)
        theirs, longest = both - mine, goal - mine[0]
        banked = mine + np.arange(longest)[:, None]
        # Holding at the goal wins, and a turn starts with a roll.
        holding = np.where(banked >= goal, 1.0, 1 - starting[theirs, np.minimum(banked, goal - 1)])
        holding[0] = 0
        wins = np.ones((longest + 6, len(mine)))
        opening, change = np.full(len(mine), 0.5), 1.0
        while change > 1e-12:
            bust = 1 - opening[::-1]
            for turn in range(longest - 1, -1, -1):
                np.maximum((wins[turn + 2 : turn + 7].sum(axis=0) + bust) / 6, holding[turn], out=wins[turn])
            opening, change = wins[0].copy(), np.abs(wins[0] - opening).max()
        starting[mine, theirs] = opening
    return [starting[0, 0]]
