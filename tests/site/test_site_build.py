"""Building the static site, and its Python under Node. tests/browser has it in a browser."""

import importlib
import json
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from runs import run_with_changes

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.formats.lesson_file import NOTEBOOKS, read_solutions
from backprop_lab.site import downloads, pins
from backprop_lab.site.build import replacing_site

TESTS = Path(__file__).parents[1]


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*") if p.is_file()
    }


def build(folder, *names):
    with replacing_site(folder) as site:
        for name in names:
            (site / name).write_text("+".join(names))


def test_a_new_build_replaces_the_old_and_keeps_what_the_user_added(tmp_path):
    build(tmp_path, "index.html", "build-1")
    (tmp_path / "CNAME").write_text("mine")
    build(tmp_path, "index.html", "build-2")
    found = contents(tmp_path)
    assert set(found) == {".backprop-lab-site", "CNAME", "index.html", "build-2"}
    assert (found["CNAME"], found["index.html"]) == ("mine", "index.html+build-2")
    with pytest.raises(ValueError, match="needs the name CNAME"):
        build(tmp_path, "index.html", "CNAME")
    assert contents(tmp_path) == found


def test_a_folder_that_it_did_not_make_is_refused(tmp_path):
    (tmp_path / "index.html").write_text("my course")
    for place in (tmp_path, tmp_path / "index.html"):
        with pytest.raises(ValueError, match="Name a new folder"):
            build(place, "index.html")
    assert contents(tmp_path) == {"index.html": "my course"}


@pytest.mark.parametrize("failing_move", [None, 1, 2, 3, 4])
def test_a_failure_leaves_the_old_site_whole(tmp_path, monkeypatch, failing_move):
    build(tmp_path, "index.html", "build-1")
    before, moves, rename = contents(tmp_path), [], Path.rename

    def unreliable(source, target):
        moves.append(source)
        if len(moves) == failing_move:
            raise OSError("in use")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", unreliable)
    with pytest.raises((OSError, KeyboardInterrupt)), replacing_site(tmp_path) as site:
        for name in ("index.html", "build-2"):
            (site / name).write_text("new")
        if failing_move is None:
            raise KeyboardInterrupt
    assert contents(tmp_path) == before


def test_without_node_it_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["site", str(tmp_path / "site")]) == 2
    assert "needs Node.js 26 or later" in capsys.readouterr().err and not any(tmp_path.iterdir())


def test_a_failed_download_is_named_and_leaves_nothing(tmp_path, monkeypatch, capsys, need):
    need("npm")
    importlib.import_module("backprop_lab.site.build")  # which reads the real pins as it loads
    monkeypatch.setattr(pins, "NPM", {})
    monkeypatch.setenv("BACKPROP_LAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    assert main(["site", str(tmp_path / "site")]) == 2
    assert "Could not download numpy==" in capsys.readouterr().err
    downloads = tmp_path / "cache" / f"pip-{pins.PYTHON}"
    assert not (tmp_path / "site").exists() and not list(downloads.iterdir())


@pytest.mark.slow
def test_the_site_has_the_licences_and_no_solution_or_path_of_this_machine(site_folder):
    licences = (site_folder / "licences.txt").read_text("utf-8")
    sections = re.split(r"\n?={79}\n", licences)[1:]
    texts = {title.split()[0]: text for title, text in zip(sections[::2], sections[1::2])}
    for name in (
        "backprop_lab",
        "Pyodide",
        "CPython",
        "@jupyter-widgets/html-manager",
        *pins.WHEELS,
    ):
        assert len(texts[name]) > 400, name
    assert "CC BY 4.0" in texts["Digits"] and "<copyright holders>" not in licences
    assert (site_folder / "lessons/build/third-party-licenses.json").exists()

    solutions = read_solutions(NOTEBOOKS / "03-write-it-yourself.ipynb").values()
    line = max("\n".join(solutions).splitlines(), key=len).strip()
    folders = [TESTS.parent, Path.home() / ".cache", site_folder]
    private = [line, *(f"{folder}/" for folder in folders)]
    for file in (path for path in site_folder.rglob("*") if path.is_file()):
        parts = [file.read_bytes()]
        if file.suffix == ".zip":
            with zipfile.ZipFile(file) as bundle:
                parts = [bundle.read(name) for name in bundle.namelist()]
        assert not [text for text in private for part in parts if text.encode() in part], file


@pytest.mark.slow
def test_the_caches_paths_are_short_enough_for_windows(site_folder):
    usual = "C:/Users/firstname.lastname.DOMAIN/AppData/Local/backprop-lab/Cache/"
    for name in pins.WHEELS:
        for path in downloads.wheel(name).rglob("*"):
            assert len(usual + path.relative_to(downloads.cache_folder()).as_posix()) <= 259, path


def under_pyodide(site_folder, work, script):
    (work / "script.py").write_text(script)
    python = shutil.copytree(*site_folder.glob("build-*/python"), work / "python")
    (python / "package.json").write_text('{"type": "module"}')
    command = ["node", TESTS / "site" / "under_pyodide.mjs", python, work, work / "script.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.mark.slow
def test_the_engines_traces_hold_under_pyodide(site_folder, tmp_path):
    for name in ("pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments"):
        shutil.copytree(Path(importlib.import_module(name).__file__).parent, tmp_path / name)
    shutil.copy(Path(pytest.__file__).parent.parent / "py.py", tmp_path)
    shutil.copytree(TESTS / "engine" / "traces", tmp_path / "traces")
    shutil.copy(TESTS / "engine" / "test_reference_runs.py", tmp_path)
    arguments = ["test_reference_runs.py", "--capture=sys", "-p", "no:faulthandler", "-q"]
    script = f"import pytest\nassert pytest.main({arguments}) == 0"
    passed = re.search(r"(\d+) passed", under_pyodide(site_folder, tmp_path, script))
    assert int(passed[1]) > len(list((TESTS / "engine" / "traces").glob("*.json")))


CHANCE = """
import json
from itertools import islice
import backprop_lab as bl
from backprop_lab.experiment.course import Sheet
from backprop_lab.formats.links import sheets_from_argument
from backprop_lab.teaching.worksheets.paper_text import given_tables
from backprop_lab.teaching.worksheets.paper import Paper

lab = bl.Lab("digits", seed=2**31 + 5)
paper = Paper("Zoë 00123456", Sheet("week 2"))
(sheet,) = sheets_from_argument("worksheet=practice&hidden=2,2")
steps = bl.steps(lab.network, lab.data, batch_size=7, seed=2**31 + 5)
exact = {
    "start": lab.network.weights[1].tolist(),
    "shuffles": [step.batch.rows.tolist() for step in islice(steps, 400)],
    "split": bl.dataset("iris", seed=3).test.patterns.tolist(),
    "worksheet": [given_tables(paper), paper.solution()],
    "own worksheet": [given_tables(Paper(n, sheet)) for n in range(20)],
    "study": bl.Lab("iris", max_epochs=40).study("starts", compare=False).results.epochs.tolist(),
}
points = bl.dataset("moons", seed=4).patterns.tolist()
"""


@pytest.mark.slow
def test_a_seed_means_the_same_there_and_files_open_both_ways(site_folder, tmp_path):
    ours = run_with_changes("circle")
    ours.save(tmp_path / "native.json")
    there = """
lab = bl.Lab.load("native.json")
opened = lab.network.weights[0].tolist()
lab.advance(3)
lab.save("browser.json")
print(json.dumps([exact, points, opened]))
"""
    exact, points, opened = json.loads(under_pyodide(site_folder, tmp_path, CHANCE + there))
    exec(CHANCE, here := {})
    assert exact == here["exact"] and opened == ours.network.weights[0].tolist()
    np.testing.assert_allclose(points, here["points"], rtol=0, atol=1e-12)
    theirs = bl.Lab.load(tmp_path / "browser.json")
    ours.advance(3)
    np.testing.assert_allclose(theirs.sse, ours.sse, rtol=1e-9)
    theirs.seek(5)
    assert theirs.epoch == 5 and theirs.link() == ours.link()  # it is still the catalogue's circle
