"""The benchmark's models from the Quantitative Verification Benchmark Set, against the answers that it publishes."""

import runpy
from pathlib import Path

import pytest

from trueodds import odds

MODELS = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "verification_set.py"))


@pytest.mark.parametrize(
    ("name", "published"), [("brp", 4.482058791e-08), ("crowds", 0.1286536954), ("nand", 0.6186822208)]
)
def test_the_published_answer(name, published):
    assert float(odds(MODELS[name]).pmf(True)) == pytest.approx(published, rel=1e-9, abs=0)
