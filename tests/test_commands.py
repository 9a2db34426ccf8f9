import json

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
    assert mine.read_text() == "my work" and len(list(tmp_path.glob("0*.ipynb"))) == 9
    assert not (tmp_path / "solutions").exists()
