"""A new environment, and whole processes timed in it."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
TICK = ["-c", "for _ in range(10**7): pass"]


class Run(NamedTuple):
    wall: float
    #: With that of its workers.
    cpu: float
    megabytes: float
    printed: str


class Environment:
    """Holds the peers and this checkout, installed as a user would install it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.python = folder, folder / "bin" / "python"
        print(f"Installing into {folder}", file=sys.stderr)
        if not self.python.exists():
            venv.create(folder, with_pip=True)
        self._pip("install", "-r", HERE / "requirements.txt", HERE.parent)
        self._scratch = tempfile.TemporaryDirectory()
        self._pip("wheel", "--no-deps", "--wheel-dir", self._scratch.name, HERE.parent)
        self.install_anew()

    def install_anew(self) -> None:
        """Leaves nothing of an earlier run, in the package or in the home folder."""
        self._pip("install", "--force-reinstall", "--no-deps", *Path(self._scratch.name).glob("*.whl"))
        self._home = tempfile.mkdtemp(dir=self._scratch.name)

    def run(self, words: Sequence[str | Path], path: Iterable[Path] = ()) -> Run:
        settings = {"PATH": os.environ["PATH"], "HOME": self._home, "PYTHONPATH": os.pathsep.join(map(str, path))}
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as out:
            start = time.perf_counter()
            process = subprocess.Popen(words, cwd=folder, env=settings, stdout=out, stderr=out)
            _, status, usage = os.wait4(process.pid, 0)
            wall, process.returncode = time.perf_counter() - start, status
            out.seek(0)
            printed = out.read()
        if status:
            sys.exit(f"{' '.join(map(str, words))} failed:\n{printed}")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Run(wall, usage.ru_utime + usage.ru_stime, megabytes, printed)

    def _pip(self, verb: str, *words: str | Path) -> None:
        done = subprocess.run([self.python, "-m", "pip", verb, "-q", *words], capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)


def median(runs: Iterable[Run]) -> Run:
    walls, cpus, megabytes, printed = zip(*runs, strict=True)
    return Run(statistics.median(walls), statistics.median(cpus), statistics.median(megabytes), printed[0])


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"
