"""Reads a list of commands as JSON, runs them with little memory to spare, and prints what each said.

One that starts with "python" is an expression instead, over `trueodds` and `models`.
"""

import json
import resource
import sys

import psutil
from cli.running import run
from limits import models

import trueodds

SPARE_BYTES = 80_000_000


def said(words):
    if words[0] != "python":
        ran = run(words[0], f"{models.__file__}:{words[1]}", *words[2:])
        return ran.status, ran.err + ran.out
    try:
        return 0, str(eval(words[1], {"trueodds": trueodds, "models": models}))
    except trueodds.TooLargeError as error:
        return 2, str(error)


if __name__ == "__main__":
    # Libraries and threads take their share of the address space first.
    for verb in ("odds", "export", "simulate"):
        said([verb, "coin", "--engine=native", *(["--runs=10", "--workers=1"] if verb == "simulate" else [])])
    hard = resource.getrlimit(resource.RLIMIT_AS)[1]
    answers = []
    for words in json.load(sys.stdin):
        # A command that tests our own limit must not race with the system's.
        spare = SPARE_BYTES * (10 if "--max-memory=1" in words else 1)
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + spare, hard))
        answers.append(said(words))
    json.dump(answers, sys.stdout)
