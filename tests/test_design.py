"""What the shape of the code promises: types that catch misuse, and each thing declared once."""

import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from backprop_lab.engine.keywords import LabKeywords
from backprop_lab.experiment.settings.declarations import SETTINGS

ROOT = Path(__file__).parent.parent
RIGHT_USE = """\
import backprop_lab as bl
xor, net = bl.dataset("xor"), bl.Network.random([2, 2, 1])
lab = bl.Lab(xor, **bl.suggest(xor))
lab = bl.Lab(**bl.scene("stuck"))
lab.eta, lab.hidden, lab.speed = lab.eta / 2, [4, 2], "max"
lab.show("error", controls=["eta"]).close()
print(bl.train(net, xor, rule=bl.mistakes.sign).sse[-1], next(bl.steps(net, xor)).dw1.shape)
print(bl.sweep([2, 2, 1], xor, eta=[1, 2], seed=range(3), batch_size=2).solved.mean())
"""
MISUSE = [
    "lab.no_such_method()",
    'lab.advance("ten")',
    "lab.learning_rate = 0.1",
    'lab.eta = "fast"',
    "lab.epoch = 3",
    "lab.eta.upper()",
    'lab.configure(alpha="high")',
    "lab.network.predicts([0, 1])",
    'bl.Lab("xor", etta=1)',
    "bl.train(net, xor, lr=0.1)",
    "bl.train(xor, net)",
    "bl.train(net, xor).loss_curve",
    "bl.sweep([2, 2, 1], xor, seed=[0.5])",
    "bl.no_such_name",
]


def test_mypy_takes_right_use_and_refuses_each_misuse(tmp_path):
    (program := tmp_path / "program.py").write_text(RIGHT_USE + "\n".join(MISUSE))
    command = [sys.executable, "-m", "mypy", program]
    report = subprocess.run(command, capture_output=True, text=True, cwd=ROOT).stdout
    lines = program.read_text().splitlines()
    refused = {
        lines[int(line.split("program.py:")[1].split(":")[0]) - 1]
        for line in report.splitlines()
        if "program.py:" in line and ": error:" in line
    }
    assert refused == set(MISUSE), report


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {canonicalize_name(Requirement(each).name) for each in project["dependencies"]}
    code = "".join(path.read_text("utf-8") for path in ROOT.glob("backprop_lab/**/*.py"))
    imported = set(re.findall(r"(?m)^ *(?:import (\w+)[\w. ]*$|from (\w+)\S* import)", code))
    distributions = packages_distributions()
    for name in {"".join(names) for names in imported} - {"backprop_lab"}:
        providers = set(map(canonicalize_name, distributions.get(name, [])))
        assert not providers or providers & declared, name


def test_each_setting_has_its_type_among_the_keywords():
    assert SETTINGS.keys() == LabKeywords.__annotations__.keys()


@pytest.mark.parametrize("name", SETTINGS)
def test_a_settings_text_reads_back_as_its_value(name):
    setting = SETTINGS[name]
    assert setting.check(setting.read(setting.write(setting.initial))) == setting.initial
    for text in setting.choices or ():
        assert setting.write(setting.check(setting.read(text))) == text


# bqplot imports pandas, but only for dates and frames. Three empty classes stand in for it.
WITHOUT_WHAT_A_BROWSER_LACKS = """
import subprocess, sys, threading, types
sys.modules["pandas"] = pandas = types.ModuleType("pandas")
for name in ("DataFrame", "Series", "Timestamp"):
    setattr(pandas, name, type(name, (), {}))
for name in ("PIL", "joblib", "psutil"):
    sys.modules[name] = None
def refuse(*_, **__):
    raise SystemExit("a thread or a process was started")
threading.Thread.start = subprocess.Popen.__init__ = refuse

import backprop_lab as bl
for path in sys.argv[1:]:
    data = bl.read_table(path, target="kind")
    lab = bl.Lab(data, **bl.suggest(data))
    lab.advance(2)
    lab.study("starts", max_epochs=2)
    view = lab.show("surface", "confusion", "starts", "matrices")
    print(data.classes, repr(view.viewer.view.notice))
"""


def test_the_workbench_and_the_table_reader_need_nothing_that_a_browser_lacks(tmp_path):
    import pandas as pd

    table = pd.DataFrame({"size": [1, 2, None, 4], "colour": list("rgrg"), "kind": list("abab")})
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_excel(tmp_path / "t.xlsx", index=False)
    command = [sys.executable, "-c", WITHOUT_WHAT_A_BROWSER_LACKS, *sorted(tmp_path.iterdir())]
    assert subprocess.check_output(command, text=True) == "['a', 'b'] ''\n" * 2
