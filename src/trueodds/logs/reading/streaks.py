"""Turns a row per try into the streaks that a model of tries to the first hit speaks of."""

from __future__ import annotations

from collections.abc import Iterable

from trueodds.logs.log import Observation, Setting


def streaks(
    tries: Iterable[tuple[Observation | None, int]], *, memoryless: bool
) -> tuple[list[Observation], list[int], list[int]]:
    """The streaks, the row on which each ends, and the rows that could not be placed in one.

    Where the chance depends on the streak so far, an unknown try leaves the position unknown until the next hit.
    """
    found: list[Observation] = []
    ends: list[int] = []
    lost: list[int] = []
    shared: dict[tuple[int, Setting, bool], Observation] = {}
    setting: Setting = ()
    length, last, placed = 0, 0, True

    def close(*, unfinished: bool) -> None:
        nonlocal length
        if length:
            key = (length, setting, unfinished)
            found.append(shared.get(key) or shared.setdefault(key, Observation(*key)))
            ends.append(last)
        length = 0

    for observation, row in tries:
        if observation is None:
            if not memoryless:
                close(unfinished=True)
                placed = False
        elif not placed:
            lost.append(row)
            placed = observation.value
        else:
            if observation.setting != setting:
                close(unfinished=True)
                setting = observation.setting
            length, last = length + 1, row
            if observation.value:
                close(unfinished=False)
    close(unfinished=True)
    return found, ends, lost
