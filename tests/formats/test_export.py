import csv
import io
import re
import subprocess
import sys

import numpy as np
import pytest
from runs import HOSTILE_NAMES, LABS

import backprop_lab as bl


@pytest.mark.parametrize("name", LABS)
@pytest.mark.parametrize("kind", ["numpy", "matlab"])
def test_an_exported_script_repeats_the_run(name, kind, tmp_path, need):
    lab = LABS[name]()
    if kind == "numpy":
        path, command = tmp_path / "run.py", [sys.executable]
        ending = "print('RESULT', *w1.ravel(), *sse)"
    else:
        path, command = tmp_path / "run_it.m", [need("octave-cli", "octave"), "--norc"]
        ending = "fprintf('RESULT'); fprintf(' %.17g', w1', sse);"
    path.write_text(lab.export(kind) + ending)
    printed = subprocess.run([*command, path], capture_output=True, text=True, check=True).stdout
    numbers = np.array(printed.split("RESULT")[1].split(), dtype=float)
    assert numbers == pytest.approx(
        [*lab.network.weights[0].ravel(), *lab.sse], rel=1e-9, abs=1e-12
    )


def test_csv_exports_are_exact_and_names_stay_text():
    lab = LABS["own"]()
    curve, weights = (
        list(csv.DictReader(io.StringIO(lab.export(kind)))) for kind in ("curve", "weights")
    )
    assert [float(row["held_out_sse"]) for row in curve] == lab.test_sse.tolist()
    assert (
        weights[0]["from"] == "'" + HOSTILE_NAMES[0]
        and float(weights[0]["weight"]) == lab.step.w1[0, 0]
    )


def test_each_matlab_export_has_a_name_that_matlab_can_run():
    name, _ = bl.app("").answer("export", ["matlab"])
    assert re.fullmatch(r"backprop_run_\d{8}_\d{6}\.m", name)
