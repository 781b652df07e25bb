"""Times trueodds beside its peers, as whole processes in an environment of their own, and checks every answer.

It exits with 1 if an answer is wrong or a job fails. A missed target is only reported.
"""

import argparse
import math
import os
import platform
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

from processes import HERE, Environment, Run, median, verdict
from rows import GROWTH, MOST_GROWTH, ROWS, Row

PEERS = {"storm": "Storm", "icepool": "icepool", "c": "C", "by_hand": "NumPy"}


def measured(environment: Environment, contender: str, row: Row) -> Run:
    program = [environment.python, HERE / "job.py", contender, row.job]
    if contender == "c":
        program = [environment.folder / "race"]
        subprocess.run(
            [os.environ.get("CC", "cc"), "-O3", "-march=native", "-o", *program, HERE / "race.c"], check=True
        )
    run = environment.run([*program, *map(str, row.arguments)], path=[HERE.parent / "examples"])
    pairs = zip(map(float, run.printed.splitlines()[-1].split()), row.answer, strict=True)
    if not all(math.isclose(found, right, rel_tol=row.tolerance) for found, right in pairs):
        sys.exit(f"For {row.name}, {contender} answered {run.printed.strip()}, and not {row.answer}.")
    return run


def compared(environment: Environment, row: Row, repeats: int) -> str:
    """The contenders take turns, so that a slow spell falls on both alike."""
    environment.install_anew()
    first = measured(environment, "trueodds", row)
    rounds = [[measured(environment, contender, row) for contender in (row.peer, "trueodds")] for _ in range(repeats)]
    theirs, ours = map(median, zip(*rounds, strict=True))
    is_met = theirs.wall >= row.speed * max(first.wall, ours.wall) and theirs.megabytes >= row.memory * ours.megabytes
    target = f"{row.speed:g}×" + (f", and 1/{row.memory:g} of the memory" if row.memory else "")
    cells = [
        row.name,
        f"{ours.wall:.2f} s, {ours.megabytes:,.0f} MB",
        f"{PEERS[row.peer]} {theirs.wall:.2f} s" + ("" if row.peer == "c" else f", {theirs.megabytes:,.0f} MB"),
        *(f"{theirs.wall / run.wall:.1f}×" for run in (first, ours)),
        f"{target}: {verdict(is_met)}" if row.speed else "",
    ]
    return f"| {' | '.join(cells)} |"


def growth(environment: Environment) -> None:
    runs = [(row, measured(environment, "trueodds", row)) for row in GROWTH]
    for (_, small), (row, large) in pairwise(runs):
        time, memory = large.wall / small.wall, large.megabytes / small.megabytes
        met = verdict(max(time, memory) <= MOST_GROWTH)
        print(
            f"\n{row.name} takes {large.wall:.1f} s and {large.megabytes:,.0f} MB. That is {time:.1f}× the time and "
            f"{memory:.1f}× the memory of a tenth as many ({MOST_GROWTH}×: {met})."
        )


def describe(environment: Environment) -> str:
    code = "import sys; from importlib.metadata import version; print(*(f'{n} {version(n)},' for n in sys.argv[1:]))"
    versions = environment.run([environment.python, "-c", code, "trueodds", "llvmlite", "stormpy", "icepool"]).printed
    return f"{versions.strip()} Python {platform.python_version()}, {os.cpu_count()} {platform.machine()} cores"


def main() -> None:
    names = [*ROWS, "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"by default all: {', '.join(names)}")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="the median of this many (3)")
    parser.add_argument("--env", type=Path, default=HERE / ".venv", metavar="FOLDER", help="where to install")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in names]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(names)}")
    environment = Environment(options.env.absolute())
    print(f"{describe(environment)}\n\n| workload | trueodds | peer | first run | later runs | target |")
    print("| --- " * 6 + "|", flush=True)
    for name in options.rows or names:
        if name == "growth":
            growth(environment)
        else:
            print(compared(environment, ROWS[name], max(options.repeats, 1)), flush=True)


if __name__ == "__main__":
    main()
