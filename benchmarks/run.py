"""Times trueodds beside Storm, icepool and hand-written C, in an environment of its own, and checks every answer.

It exits with 1 if an answer is wrong or a job fails. A missed target is only reported.
"""

import argparse
import json
import math
import os
import platform
import statistics
import subprocess
import sys
import venv
from pathlib import Path

from rows import MOST_GROWTH, ROWS

HERE = Path(__file__).resolve().parent
PEERS = {"storm": "Storm", "icepool": "icepool", "c": "C", "imports": "its imports"}
#: Their work is done by another process, whose memory is not measured.
OUTSIDE = ("c", "imports")


class FailedError(Exception):
    pass


def environment(folder):
    """The Python of an environment that holds the peers and this checkout."""
    python, ready = folder / "bin" / "python", folder / "installed.txt"
    wanted = (HERE / "requirements.txt").read_text() + (HERE.parent / "pyproject.toml").read_text()
    if not ready.exists() or ready.read_text() != wanted:
        print(f"Installing into {folder}", file=sys.stderr)
        if not python.exists():
            venv.create(folder, with_pip=True)
        install = [python, "-m", "pip", "install", "-q", "-r", HERE / "requirements.txt", "-e", HERE.parent]
        if subprocess.run(install).returncode:
            sys.exit("The peers could not be installed; pip's message is above.")
        ready.write_text(wanted)
    return python


def measured(python, contender, row, size):
    command = [python, HERE / "measure.py", contender, row.job, *map(str, size.arguments)]
    # Idle BLAS threads spin, which would count as CPU time. And an installed package has its bytecode.
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
    done = subprocess.run(command, capture_output=True, text=True, env=settings)
    if done.returncode:
        raise FailedError(f"{contender} failed:\n{done.stderr or done.stdout}")
    figures = json.loads(done.stdout.splitlines()[-1])
    pairs = zip(figures["answer"], size.answer, strict=True)
    if not all(math.isclose(found, right, rel_tol=row.tolerance) for found, right in pairs):
        raise FailedError(f"{contender} answered {figures['answer']}, and not {list(size.answer)}")
    return figures[row.clock], figures["megabytes"]


def medians(python, row, entries, repeats):
    """The time and memory of each (contender, size). They take turns, so that a slow spell falls on all alike."""
    rounds = [[measured(python, contender, row, size) for contender, size in entries] for _ in range(repeats)]
    return [tuple(map(statistics.median, zip(*figures, strict=True))) for figures in zip(*rounds, strict=True)]


def verdict(ratio, target, judged):
    return f"{ratio:.2f}× ({target:.2g}×: {'met' if ratio >= target else 'MISSED'})" if judged else f"{ratio:.2f}×"


def line(row, size, ours, theirs, judged):
    outside = row.peer in OUTSIDE
    cells = [
        row.title.format(*size.arguments) + (", wall clock" if row.clock == "wall" else ""),
        f"{ours[0]:.2f} s" + ("" if row.job == "start" else f", {ours[1]:,.0f} MB"),
        f"{PEERS[row.peer]} {theirs[0]:.2f} s" + ("" if outside else f", {theirs[1]:,.0f} MB"),
        verdict(theirs[0] / ours[0], row.speed, judged),
        "" if outside else verdict(theirs[1] / ours[1], row.memory, judged and row.memory),
    ]
    return f"| {' | '.join(cells)} |"


def growth(large, small):
    times, memory = (big / little for big, little in zip(large, small, strict=True))
    met = "met" if max(times, memory) <= MOST_GROWTH else "MISSED"
    return f"Ten times the race's states: {times:.1f}× the time, {memory:.1f}× the memory ({MOST_GROWTH}×: {met})."


def describe(python):
    code = "import sys; from importlib.metadata import version; print(*(f'{n} {version(n)},' for n in sys.argv[1:]))"
    versions = subprocess.check_output([python, "-c", code, "trueodds", "llvmlite", "stormpy", "icepool"], text=True)
    return f"{versions.strip()} Python {platform.python_version()}, {os.cpu_count()} {platform.machine()} cores"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"by default all: {', '.join(ROWS)}")
    parser.add_argument("--small", action="store_true", help="small sizes, to which the targets do not apply")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="the median of this many (3)")
    parser.add_argument("--env", type=Path, default=HERE / ".venv", metavar="FOLDER", help="where to install")
    options = parser.parse_args()
    if unknown := [name for name in options.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    python, notes, failed = environment(options.env.absolute()), [], False
    print(f"{describe(python)}\n\n| workload | trueodds | peer | speed (target) | memory saved (target) |")
    print("| --- " * 5 + "|", flush=True)
    for name in options.rows or ROWS:
        row = ROWS[name]
        size = row.small if options.small else row.full
        scaling = [("trueodds", row.small)] if name == "race" and not options.small else []
        try:
            ours, theirs, *tenth = medians(
                python, row, [("trueodds", size), (row.peer, size), *scaling], options.repeats
            )
        except FailedError as failure:
            failed = True
            notes.append(f"{name}: {failure}")
            continue
        print(line(row, size, ours, theirs, judged=not options.small), flush=True)
        notes += [growth(ours, small) for small in tenth]
    print("", *notes, sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
