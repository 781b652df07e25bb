import subprocess
import sys

SWEEP = """
import sys
from trueodds.cli import main
from trueodds.hosts import computer
computer._WORTH_FORKING = 0
main(sys.argv[1:])
"""


def shared(*words):
    return subprocess.run([sys.executable, "-c", SWEEP, "odds", "drop", *words], capture_output=True, text=True)


def test_workers_keep_the_order_of_a_sweep():
    rows = shared("rate=1/2,1/3,1/4,1/5,1/6,1/7", "-f", "csv").stdout.splitlines()[1:]
    assert [row.split(",")[1] for row in rows] == ["2", "3", "4", "5", "6", "7"]


def test_a_workers_error_is_told_with_its_setting():
    done = shared("rate=1/2,1/3,1/4,2,1/5")
    assert done.returncode == 2 and done.stderr.startswith("Error: With rate=2:")


def test_a_long_sweep_goes_in_batches_that_keep_its_order_and_its_errors():
    rates = [f"1/{tries}" for tries in range(2, 203)]
    rows = shared(f"rate={','.join(rates)}", "--no-percentiles", "-f", "csv").stdout.splitlines()[1:]
    assert [row.split(",")[1] for row in rows] == [str(tries) for tries in range(2, 203)]
    done = shared(f"rate={','.join([*rates[:100], '2', *rates[100:]])}", "--no-percentiles")
    assert done.returncode == 2 and done.stderr.startswith("Error: With rate=2:")
