"""Times everyday questions as whole commands, and the dice pools together beside icepool.

The tests check these answers. It exits with 1 if a command fails; a missed target is only reported.
"""

import argparse
import json
from pathlib import Path

from processes import HERE, TICK, Environment, Run, median, verdict

TESTS = HERE.parent / "tests"
POOLS = list(json.loads((TESTS / "summaries/pools.json").read_text()))
MOST_SECONDS, MOST_BESIDE_ICEPOOL = 2, 5
#: Each command, with its target in ticks.
GAMES = {
    "odds fruit-spin rigged=false": 5,
    "odds fruit-machine max_wins=0": 10,
    "best sweet-surprise coins=1..999": 20,
    "report all -o site": 60,
}
#: Each with its target in seconds.
LARGE = {
    "a million rows as CSV": (["table", "dampe", "--up-to", "1000000", "-o", "table.csv"], 5),
    "Pig for two, to 100": (["best", f"{HERE.parent}/examples/pig.py:pig", "--opponent", "theirs"], 10),
    "a walk on a board of 500 by 500": (["odds", f"{HERE}/workloads.py:wander"], 10),
}
_OURS = "from summaries import pools; from trueodds import odds; [list(odds(vars(pools)[n]).items()) for n in {}]"
_THEIRS = "from contenders import icepool_pools as pools; [vars(pools)[n]().probabilities() for n in {}]"


def row(title: str, run: Run, unit: str, target: float, per: Run | None = None) -> None:
    wall, cpu = (run.wall / per.wall, run.cpu / per.cpu) if per else (run.wall, run.cpu)
    print(f"| {title} | {wall:.2f}{unit} | {cpu:.2f}{unit} | {target}{unit}: {verdict(wall <= target)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="the median of this many (3)")
    parser.add_argument("--env", type=Path, default=HERE / ".venv", metavar="FOLDER", help="where to install")
    options = parser.parse_args()
    environment = Environment(options.env.absolute())

    def timed(*words: str) -> Run:
        command = [environment.python, *words]
        return median(environment.run(command, path=[TESTS, HERE]) for _ in range(max(options.repeats, 1)))

    listing = "from summaries import puzzles; print(*(each.__name__ for each in puzzles.MEANS))"
    puzzles = timed("-c", listing).printed.split()
    questions = {name: [f"{TESTS}/summaries/pools.py:{name}"] for name in POOLS}
    questions |= {name: [f"{TESTS}/summaries/puzzles.py:{name}"] for name in puzzles}
    questions["drops rate=1/2 tries=10000"] = ["drops", "rate=1/2", "tries=10000"]
    print("| question | wall clock | CPU | target |\n| --- | --- | --- | --- |")
    for title, words in questions.items():
        row(title, timed("-m", "trueodds", "odds", *words), " s", MOST_SECONDS)
    ours, theirs = (timed("-c", code.format(POOLS)) for code in (_OURS, _THEIRS))
    row(f"all pools, {ours.wall:.1f} s, over icepool's {theirs.wall:.1f} s", ours, "×", MOST_BESIDE_ICEPOOL, theirs)
    tick = median(environment.run([environment.python, *TICK]) for _ in range(7))
    for command, target in GAMES.items():
        row(command, timed("-m", "trueodds", *command.split()), " ticks", target, tick)
    for title, (words, target) in LARGE.items():
        row(title, timed("-m", "trueodds", *words), " s", target)


if __name__ == "__main__":
    main()
