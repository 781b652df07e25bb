"""What is measured, the right answers, and the targets."""

from typing import NamedTuple


class Size(NamedTuple):
    """The answers are the peers' own, never ours."""

    arguments: tuple[int, ...]
    answer: tuple[float, ...]


class Row(NamedTuple):
    #: The function of this name in each contender's module does the work.
    job: str
    title: str
    full: Size
    small: Size
    peer: str
    #: The peer's time over ours must reach this.
    speed: float
    #: And so must its peak memory over ours.
    memory: float = 0
    #: Of the answer's size.
    tolerance: float = 1e-9
    #: Rows on several cores, or of whole processes, mean nothing in CPU time.
    clock: str = "cpu"


_RACE = (0.0354003,)

ROWS = {
    "race": Row(
        "race",
        "race({}, {}), floats",
        Size((6, 2000), (1.15823357325e-24,)),
        Size((6, 632), (5.175404759457262e-09,)),
        "storm",
        speed=5,
        memory=2,
    ),
    "collector": Row(
        "collector",
        "collector({}), floats",
        Size((20,), (263.5846667621539,)),
        Size((12,), (97.87195830971255,)),
        "storm",
        speed=5,
        memory=2,
    ),
    "ruin": Row(
        "ruin",
        "ruin({}), floats",
        Size((50_000,), (1.888230271510432e-76,)),
        Size((5_000,), (2.6406712166851836e-08,)),
        "storm",
        1,
    ),
    "pig": Row(
        "pig", "pig({}), exact", Size((200,), (24.78574454867683,)), Size((50,), (6.4325791034346285,)), "storm", 2
    ),
    "exact-race": Row(
        "exact_race",
        "race({}, {}), exact",
        Size((8, 100), (4.143699425034942e-14,)),
        Size((8, 30), (2.2280294432022806e-05,)),
        "storm",
        1,
    ),
    "pity": Row(
        "pity",
        "pity({}), exact table",
        Size((7, 650), (654.1219864161252, 0.4887418792486435)),
        Size((2, 200), (186.8919961188929, 0.578769808686812)),
        "icepool",
        speed=10,
    ),
    "simulate": Row(
        "simulate", "{:,} races, 1 core", Size((200_000_000, 1), _RACE), Size((20_000_000, 1), _RACE), "c", 1, 0, 6e-3
    ),
    "simulate-2": Row(
        "simulate",
        "{:,} races, 2 cores",
        Size((200_000_000, 2), _RACE),
        Size((20_000_000, 2), _RACE),
        "c",
        speed=1.8,
        tolerance=6e-3,
        clock="wall",
    ),
    # Its answer is the exit status.
    "start": Row("start", "trueodds luck dampe {}", Size((61,), (0,)), Size((61,), (0,)), "imports", speed=1 / 3),
}

#: Ten times the states may cost this many times the time and memory. The race's small size has a tenth of the states.
MOST_GROWTH = 13
