"""The commands print what they promise, and never damage a user's files."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import joblib
import numpy as np
import psutil
import pytest
from runs import SAMPLES

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.experiment.experiment import Experiment
from backprop_lab.experiment.findings import Diagnosis


def test_train_reports_as_raizadas_program_does(capsys):
    assert main(["train", "xor"]) == 0
    printed = capsys.readouterr().out
    run = bl.train(bl.Network.random([2, 2, 1]), bl.dataset("xor"))
    assert f" Epoch 50 SSE {run.sse[49]:.5g}\n Epoch 100 SSE" in printed
    assert "Solved after 504 epochs" in printed
    assert f"{run.network.predict([0, 1])[0, 0]:.3f}" in printed


@pytest.mark.parametrize(
    ("flags", "outcome"), [([], "solved"), (["--output", "linear", "--eta", "99"], "diverged")]
)
def test_json_is_strict_json(capsys, flags, outcome):
    main(["train", "xor", "--json", *flags])
    result = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert result["outcome"] == outcome and len(result["sse_record"]) == result["epochs"]


def test_training_on_a_file_says_what_it_chose_and_left_out(tmp_path, capsys):
    rows = [f"{1000 * k};{k % 7},5;{'big' if k > 50 else 'small'}" for k in range(100)]
    (path := tmp_path / "t.csv").write_text("\n".join(["mass;age;size", *rows, "5;;small"]))
    assert main(["train", str(path), "--target", "Size"]) == 0
    printed = capsys.readouterr().out
    assert "Left out 1 of 101" in printed and "inputs scaled" in printed and "softmax" in printed
    # Some test rows lie in the gap between the classes of the training rows, and may go either way.
    assert any(f"Held-out accuracy: {share}.0%" in printed for share in (92, 96, 100))
    assert main(["train", str(path)]) == 2 and "0: mass, 1: age, 2: size" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "xorr"], "no file or problem"),
        (["train", "xor", "--alpha", "2"], "momentum"),
        (["train", "xor", "--header", "yes"], "only a file"),
        (["train", ".", "--target", "0"], "Could not read"),
        (["mark", "nowhere"], "no folder"),
    ],
)
def test_an_error_is_one_line(arguments, cause, capsys):
    assert main(arguments) == 2
    assert cause in (error := capsys.readouterr().err) and error.count("\n") == 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train t.csv --target y --save t.csv", "would replace t.csv"),
        ("train t.csv --target y --save ./class/../link.csv", "would replace t.csv"),
        ("train t.csv --target-file y.csv --save y.csv", "would replace y.csv"),
        ("train xor --save nodir/r.json", "there is no folder"),
        ("train xor --save class", "not an ordinary file"),
        ("train xor --save r.xlsx", "the output is text"),
        ("predict run.json t.csv --output link.csv", "would replace t.csv"),
        ("predict run.json t.csv --output run.json", "would replace run.json"),
        ("predict run.json t.csv --output a.xls", "the output is text"),
        ("mark class.zip --output class.zip", "would replace class.zip"),
        ("mark class --output class/a.json", "would replace class"),
        ("mark class --sheet course.json --output course.json", "would replace course.json"),
        ("mark class --output nodir/m.csv", "there is no folder"),
        ("print course.json --output course.json", "names a folder"),
        ("site . --scenes course.json", "would be published whole"),
    ],
)
def test_a_bad_output_is_refused_before_any_work(tmp_path, monkeypatch, capsys, command, cause):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("x,y\n1,0\n2,1\n")
    Path("y.csv").write_text("z\n0\n1\n")
    os.link("t.csv", "link.csv")
    Path("class").mkdir()
    shutil.copy(SAMPLES / "worksheet-v1.json", "class/a.json")
    shutil.copy(SAMPLES / "course-v1.json", "course.json")
    shutil.make_archive("class", "zip", "class")
    bl.Lab().save("run.json")
    before = files()
    assert main(command.split()) == 2
    printed, error = capsys.readouterr()
    assert cause in error and not printed and files() == before


def test_a_default_run_on_a_small_table_saves_as_a_small_file(tmp_path):
    rng, run = np.random.default_rng(0), tmp_path / "run.json"
    rows = np.column_stack([rng.normal(size=(150, 12)), rng.integers(2, size=150)])
    np.savetxt(tmp_path / "t.csv", rows, "%.3g", ",")
    data = bl.read_table(tmp_path / "t.csv", target=12)
    lab = bl.Lab(data, **bl.suggest(data) | {"goal": None, "patience": 0})
    lab.advance(lab.max_epochs)
    lab.save(run)
    assert run.stat().st_size < 400_000
    opened = bl.Lab.load(run)
    lab.seek(777)
    opened.seek(777)
    assert np.array_equal(opened.network.weights[0], lab.network.weights[0])


def test_lessons_never_replace_a_file(tmp_path):
    (mine := tmp_path / "01-watch-xor-learn.ipynb").write_text("my work")
    assert main(["lessons", str(tmp_path), "--copy-only"]) == 0
    assert mine.read_text() == "my work" and len(list(tmp_path.glob("0*.ipynb"))) == 10
    assert not (tmp_path / "solutions").exists()


def test_a_full_disk_leaves_no_half_notebook_and_an_old_half_is_mended(tmp_path, monkeypatch):
    def no_room(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", no_room)
        assert main(["lessons", str(tmp_path), "--copy-only"]) == 2
    assert not os.listdir(tmp_path)
    main(["lessons", str(tmp_path), "--copy-only"])
    lesson = tmp_path / "02-one-epoch-by-hand.ipynb"
    whole = lesson.read_bytes()
    for length in (0, 4096):
        lesson.write_bytes(whole[:length])
        assert main(["lessons", str(tmp_path), "--copy-only"]) == 0
        assert lesson.read_bytes() == whole


def test_a_files_escape_codes_never_reach_the_terminal(tmp_path, capsys, monkeypatch):
    code = "\x1b]0;title\x1b[2J\x9b"
    # A real diagnosis takes seconds, and only sometimes quotes a column's or a class's name.
    diagnosis = Diagnosis("stuck", headline=code, message=code, remedy=code)
    monkeypatch.setattr(Experiment, "diagnose", lambda _: diagnosis)
    rows = [f"{k},,{code}{k % 2}" for k in range(12)]
    (path := tmp_path / "t.csv").write_text("\n".join([code, f"a{code},b{code},y", *rows]), "utf-8")
    for options in (["--target", "y"], ["--target", "z"], ["--target", "y", "--json"]):
        main(["train", str(path), "--max-epochs", "2", *options])
        printed = "".join(capsys.readouterr())
        assert "title" in printed and printed.replace("\n", "").isprintable()


@pytest.mark.skipif(joblib.cpu_count() < 2, reason="one processor needs no workers")
def test_a_sweeps_workers_end_when_it_is_killed():
    code = "import backprop_lab as bl; bl.sweep([2, 1, 1], bl.dataset('xor'), seed=range(10**5))"
    parent = psutil.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL)

    def running(processes):
        alive = []
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                if process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process)
        return alive

    # A worker that has used a second of processor time has begun to watch its parent.
    while sum(child.cpu_times().user > 1 for child in parent.children()) < 2:
        assert parent.poll() is None, "the sweep ended before its workers were busy"
        time.sleep(0.1)
    workers = parent.children()
    parent.terminate()
    deadline = time.monotonic() + 30
    while running(workers) and time.monotonic() < deadline:
        time.sleep(0.1)
    left = running(workers)
    for worker in left:
        worker.kill()
    assert not left
