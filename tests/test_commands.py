import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import joblib
import psutil
import pytest

import backprop_lab as bl
from backprop_lab.cli.main import main


def test_train_reports_as_raizadas_program_does(capsys):
    assert main(["train", "xor"]) == 0
    printed = capsys.readouterr().out
    run = bl.train(bl.Network.random([2, 2, 1]), bl.dataset("xor"))
    assert f" Epoch 50 SSE {run.sse[49]:.5g}\n Epoch 100 SSE" in printed
    assert (
        "Solved after 504 epochs" in printed
        and f"{run.network.predict([0, 1])[0, 0]:.3f}" in printed
    )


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
    assert "Held-out accuracy: 100.0%" in printed or "Held-out accuracy: 96.0%" in printed
    assert main(["train", str(path)]) == 2 and "0: mass, 1: age, 2: size" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "xorr"], "no file or problem"),
        (["train", "xor", "--alpha", "2"], "momentum"),
        (["train", ".", "--target", "0"], "Could not read"),
        (["mark", "nowhere"], "no folder"),
    ],
)
def test_a_fault_is_one_line(arguments, cause, capsys):
    assert main(arguments) == 2
    assert cause in (error := capsys.readouterr().err) and error.count("\n") == 1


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


def test_a_files_escape_codes_never_reach_the_terminal(tmp_path, capsys):
    code = "\x1b]0;title\x1b[2J\x9b"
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

    while sum(child.cpu_times().user > 1 for child in parent.children()) < 2:
        time.sleep(0.1)
    workers = parent.children()
    parent.terminate()
    patience = time.monotonic() + 30
    while running(workers) and time.monotonic() < patience:
        time.sleep(0.1)
    left = running(workers)
    for worker in left:
        worker.kill()
    assert not left
