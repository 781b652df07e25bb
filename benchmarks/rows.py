"""What is measured, the right answers, and the targets. An answer is a peer's or a published one, never ours."""

from typing import NamedTuple


class Row(NamedTuple):
    #: The function of this name in each contender's module does the work.
    job: str
    title: str
    arguments: tuple[int, ...]
    answer: tuple[float, ...]
    #: The peer's time over ours must reach this, on the first run too.
    speed: float = 0
    #: And so must its peak memory over ours.
    memory: float = 0
    peer: str = "storm"
    #: Of the answer's size.
    tolerance: float = 1e-9

    @property
    def name(self) -> str:
        return self.title.format(*self.arguments)


_SIMULATION = Row("simulate", "{:,} races, one core", (200_000_000, 1), (0.0354003,), 1.5, peer="c", tolerance=6e-3)

ROWS = {
    "race": Row("race", "race({}, {})", (6, 2000), (1.15823357325e-24,), speed=10, memory=2),
    "collector": Row("collector", "collector({})", (20,), (263.5846667621539,), speed=10, memory=2),
    "streak-race": Row("streak_race", "streak_race({})", (600,), (0.11056866920814692,), speed=5),
    "ruin": Row("ruin", "ruin({})", (50_000,), (1.888230271510432e-76,), speed=1),
    "pig": Row("pig", "pig({}), exact", (200,), (24.78574454867683,), speed=3),
    "exact-race": Row("exact_race", "race({}, {}), exact", (8, 100), (4.143699425034942e-14,)),
    # As the benchmark set publishes them.
    "brp": Row("brp", "brp({}, {})", (64, 5), (4.482058791e-08,)),
    "crowds": Row("crowds", "crowds({}, {})", (6, 15), (0.1286536954,)),
    "nand": Row("nand", "nand({}, {})", (40, 4), (0.6186822208,)),
    "pity": Row("pity", "pity({}), exact table", (7, 650), (654.1219864161252, 0.4887418792486435), 10, peer="icepool"),
    "pig-duel": Row("pig_duel", "Pig for two, to {}", (100,), (0.5305927253,), peer="by_hand"),
    "simulate": _SIMULATION,
    "simulate-2": _SIMULATION._replace(title="{:,} races, two cores", arguments=(200_000_000, 2), speed=0),
}

#: Each has ten times the states of the one before. The answers are from the recurrence, worked out in NumPy.
GROWTH = [
    Row("huge_race", "A race of 400,000 states", (6, 632), (5.175404759457511e-09,)),
    Row("huge_race", "A race of 4 million states", (6, 2000), (1.1582335732512759e-24,)),
    Row("huge_race", "A race of 40 million states", (6, 6325), (1.266618916727044e-73,)),
]
MOST_GROWTH = 13
