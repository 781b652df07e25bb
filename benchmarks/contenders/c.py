"""Hand-written C, always on one core."""

import os
import subprocess
import sys
from pathlib import Path

_PROGRAM = Path(sys.prefix) / "race"


def prepare(job):
    source = Path(__file__).parents[1] / "race.c"
    subprocess.run([os.environ.get("CC", "cc"), "-O3", "-march=native", "-o", _PROGRAM, source], check=True)


def simulate(runs, workers):
    return [float(subprocess.run([_PROGRAM, str(runs)], capture_output=True, check=True).stdout)]
