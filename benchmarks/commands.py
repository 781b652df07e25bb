"""Times everyday questions as whole commands, and the dice pools together beside icepool.

The tests check these answers. It exits with 1 if a command fails; a missed target is only reported.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from run import HERE, environment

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
_OURS = "from summaries import pools; from trueodds import odds; [list(odds(vars(pools)[n]).items()) for n in {}]"
_THEIRS = "from contenders import icepool_pools as pools; [vars(pools)[n]().probabilities() for n in {}]"


class Time(NamedTuple):
    wall: float
    cpu: float

    def over(self, other: "Time") -> "Time":
        return Time(self.wall / other.wall, self.cpu / other.cpu)


def timed(python: Path, words: list[str], repeats: int) -> Time:
    """The medians for the whole process. CPU time includes that of its workers."""
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(map(str, (TESTS, HERE)))}
    settings.pop("PYTHONDONTWRITEBYTECODE", None)
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            before = _now()
            done = subprocess.run([python, *words], cwd=folder, env=settings, capture_output=True, text=True)
            times.append([after - earlier for earlier, after in zip(before, _now(), strict=True)])
        if done.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    return Time(*map(statistics.median, zip(*times, strict=True)))


def _now() -> Time:
    return Time(time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))


def row(title: str, figure: Time, unit: str, target: float) -> None:
    verdict = "met" if figure.wall <= target else "MISSED"
    print(f"| {title} | {figure.wall:.2f}{unit} | {figure.cpu:.2f}{unit} | {target}{unit}: {verdict} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="the median of this many (3)")
    parser.add_argument("--env", type=Path, default=HERE / ".venv", metavar="FOLDER", help="where to install")
    options = parser.parse_args()
    python, repeats = environment(options.env.absolute()), max(options.repeats, 1)
    listing = "from summaries import puzzles; print(*(each.__name__ for each in puzzles.MEANS))"
    puzzles = subprocess.check_output([python, "-c", listing], cwd=TESTS, text=True).split()
    questions = {name: [f"{TESTS}/summaries/pools.py:{name}"] for name in POOLS}
    questions |= {name: [f"{TESTS}/summaries/puzzles.py:{name}"] for name in puzzles}
    questions["drops rate=1/2 tries=10000"] = ["drops", "rate=1/2", "tries=10000"]
    print("| question | wall clock | CPU | target |\n| --- | --- | --- | --- |")
    for title, words in questions.items():
        row(title, timed(python, ["-m", "trueodds", "odds", *words], repeats), " s", MOST_SECONDS)
    ours, theirs = (timed(python, ["-c", code.format(POOLS)], repeats) for code in (_OURS, _THEIRS))
    row(
        f"all pools, {ours.wall:.1f} s, over icepool's {theirs.wall:.1f} s", ours.over(theirs), "×", MOST_BESIDE_ICEPOOL
    )
    tick = timed(python, ["-c", "for _ in range(10**7): pass"], max(repeats, 3))
    for command, target in GAMES.items():
        row(command, timed(python, ["-m", "trueodds", *command.split()], repeats).over(tick), " ticks", target)


if __name__ == "__main__":
    main()
