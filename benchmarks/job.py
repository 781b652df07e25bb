"""Does one job once, and prints its answer: job.py CONTENDER JOB ARGUMENT..."""

import sys
from importlib import import_module

if __name__ == "__main__":
    contender, job, *arguments = sys.argv[1:]
    print(*map(float, getattr(import_module(f"contenders.{contender}"), job)(*map(int, arguments))))
