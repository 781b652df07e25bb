"""The mechanic taken apart by hand into independent waits. A map over its states, pull by pull, is far slower."""

import icepool


def pity(copies, within):
    wait = icepool.Die([90])
    for since in reversed(range(1, 90)):
        hit = 6 + 60 * max(0, since - 73)
        wait = icepool.Die([since, wait], times=[hit, 1000 - hit])
    wait = wait.simplify()
    pulls = copies @ icepool.Die([wait, wait + wait]).simplify()
    return [pulls.mean(), pulls.probability("<=", within)]
