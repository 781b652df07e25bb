"""A host such as a browser's, which has no threads, no processes and no psutil."""

import subprocess
import sys
from random import randint

import pytest
from studies import request

from trueodds.request import Host, Simulate, ask

IN_A_BROWSER = """
import sys, threading
from fractions import Fraction
sys.modules["psutil"] = sys.modules["llvmlite"] = threading.Thread.start = None
from trueodds.request import Best, Host, Odds, Request, Simulate, ask, resolve

request = Request(Odds(), resolve("drop", {"rate": Fraction(1, 4)}))
print(ask(request, Host()).mean(), ask(request.to(Simulate(runs=30_000, seed=1)), Host()).runs)
print(ask(Request(Best(), resolve("lucky-7")), Host()).optimal)
"""


def test_the_bare_host_answers():
    done = subprocess.run([sys.executable, "-c", IN_A_BROWSER], capture_output=True, text=True)
    assert done.stdout.split() == ["4", "30000", "True"], done.stderr


class Impatient(Host):
    def __init__(self):
        self.heard = []

    def advanced(self, done, total):
        self.explored((done, total))

    def explored(self, states):
        self.heard.append(states)
        raise KeyboardInterrupt


def test_a_host_can_cancel_a_simulation():
    with pytest.raises(KeyboardInterrupt):
        ask(request("drop", engine="python").to(Simulate(runs=10**9)), host := Impatient())
    assert host.heard == [(10_000, 10**9)]


def test_a_host_can_cancel_exploring_long_after_the_question():
    def wander():
        x = y = 0
        while abs(x) + abs(y) < 10**6:
            x, y = x + randint(-1, 1), y + randint(-1, 1)
        return x > 0

    distribution = ask(request(wander, engine="python"), host := Impatient())
    with pytest.raises(KeyboardInterrupt):
        distribution.pmf(True)
    assert host.heard[0] > 1
