"""The least that any command built on the same libraries must take."""

import subprocess
import sys


def start(digs):
    return [subprocess.run([sys.executable, "-c", "import typer, rich.table"]).returncode]
