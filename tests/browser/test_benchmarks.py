"""Runs every benchmark on tiny sizes, to show that it still works. No timing is asserted."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.benchmark

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
NAMES = runpy.run_path(BENCHMARKS / "run_all.py")["ALL"]


def test_run_all_lists_every_benchmark():
    assert {path.stem for path in BENCHMARKS.glob("*.py")} == {*NAMES, "measure", "run_all"}


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_prints_its_table(name):
    command = [sys.executable, BENCHMARKS / "run_all.py", name]
    done = subprocess.run(command, env=os.environ | {"QUICK": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    _heading, _rule, *figures = (line for line in done.stdout.splitlines() if line.startswith("|"))
    assert figures
