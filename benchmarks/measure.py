"""Does one job once, in a process of its own, and prints what it took: measure.py CONTENDER JOB ARGUMENT..."""

import json
import resource
import sys
import time
from importlib import import_module


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def main(name, job, *arguments):
    contender = import_module(f"contenders.{name}")
    if hasattr(contender, "prepare"):
        contender.prepare(job)
    cpu, wall = cpu_seconds(), time.perf_counter()
    answer = getattr(contender, job)(*map(int, arguments))
    cpu, wall = cpu_seconds() - cpu, time.perf_counter() - wall
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps({"answer": list(map(float, answer)), "cpu": cpu, "wall": wall, "megabytes": megabytes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
