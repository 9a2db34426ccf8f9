"""The other features, through Python and the terminal, at the usual size and at ten times it."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import torch
from measure import best_times, report, seconds, sized
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import backprop_lab as bl
from backprop_lab.data.tables.upload import Upload, UploadedFile
from backprop_lab.experiment.course import Sheet
from backprop_lab.teaching.worksheets.paper import Paper
from backprop_lab.teaching.worksheets.submissions import submission_header
from backprop_lab.ui.own_data.data_dialog import upload_state

SCIKIT_LEARN = """
from sklearn.neural_network import MLPRegressor
MLPRegressor(hidden_layer_sizes=(2,), activation='logistic', solver="sgd",
    max_iter=504, n_iter_no_change=504).fit(
    [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])"""


def command(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def rewinding(folder):
    for epochs in sized((100_000, 1_000_000), quick=[100]):
        lab, before = bl.Lab(goal=None), psutil.Process().memory_info().rss
        lab.advance(epochs)
        grown = (psutil.Process().memory_info().rss - before) / 1e6
        report(f"Memory for {epochs:,} XOR epochs", grown, "MB", at_most=100)
        worst = max(
            seconds(lab.seek, e) for e in np.random.default_rng(0).integers(epochs, size=40)
        )
        report(f"Seek in {epochs:,} epochs, worst of 40", 1000 * worst, "ms", at_most=100)
        report(f"Save {epochs:,} epochs", 1000 * seconds(lab.save, folder / "run.json"), "ms")
        report(f"Open {epochs:,} epochs", 1000 * seconds(bl.Lab.load, folder / "run.json"), "ms")
    for name in ("xor", "digits"):
        lab = bl.Lab(name)
        report(f"Explain a change, {name}", 1000 * seconds(lab.explain, "dw1"), "ms")
        report(f"Export a script, {name}", 1000 * seconds(lab.export, "numpy"), "ms")


def tables(folder):
    for rows in sized((6_600, 66_000), quick=[60]):
        path = folder / "table.csv"
        pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 10)).round(4)).add_prefix(
            "c"
        ).to_csv(path, index=False)
        ours, theirs = best_times([lambda p: bl.read_table(p, target=-1), pd.read_csv], path)
        size = f"{path.stat().st_size / 1e6:.1f} MB"
        detail = f"ours {ours:.2f} s; pandas is told the layout"
        report(f"read_table, {size}", theirs / ours, "× pandas.read_csv", at_least=2, detail=detail)
        upload = Upload((UploadedFile(path.name, path.read_bytes()),))
        report(f"Preview {size}", seconds(lambda u: upload_state(u.read()), upload), "s", at_most=1)
        report(
            f"Terminal: train on {size}",
            seconds(command, "-m", "backprop_lab", "train", path, "--target", "c9"),
            "s",
        )


def answers(folder):
    frame = pd.read_csv(folder / "table.csv")
    lab = bl.Lab(data := bl.read_table(folder / "table.csv", target="c9"), **bl.suggest(data))
    lab.save(folder / "run.json")
    peer = make_pipeline(
        StandardScaler(), MLPRegressor(hidden_layer_sizes=lab.hidden, activation="tanh", tol=1e9)
    )
    peer.fit(frame.drop(columns="c9")[:500], frame.c9[:500])
    for rows in (1, len(frame)):
        jobs = [lab.network.predict, peer.predict]
        ours, theirs = best_times(jobs, frame.drop(columns="c9")[:rows])
        title, detail = f"predict, a frame of {rows:,}", f"ours {1000 * ours:.2g} ms"
        report(title, theirs / ours, "× scikit-learn", at_least=2, detail=detail)
    files = folder / "run.json", folder / "table.csv"
    took = seconds(command, "-m", "backprop_lab", "predict", *files)
    report(f"Terminal: predict {len(frame):,} rows", took, "s")


def outputs(weights, x):
    return bl.Network(weights).predict(x)


def updated(weights, x, y):
    step = next(bl.steps(bl.Network(weights), bl.Dataset(x, y)))
    return [w.copy() for w in step.new_weights]


def layer_check(rows, columns):
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(rows, columns)), rng.normal(size=(columns, rows))
    tensors = [torch.tensor(each, requires_grad=True) for each in inputs]
    ours, theirs = best_times(
        [
            lambda: bl.check_layer(np.matmul, lambda d, x, w: (d @ w.T, x.T @ d), *inputs),
            lambda: torch.autograd.gradcheck(torch.matmul, tensors, fast_mode=True),
        ]
    )
    title = f"check_layer, two inputs of {rows * columns:,} numbers"
    detail = f"ours {1000 * ours:.2g} ms"
    report(title, theirs / ours, "× gradcheck's fast mode", at_least=2, detail=detail)


def teaching(folder):
    layer_check(4, 3)
    layer_check(*sized((100, 1000), quick=(5, 10)))
    report("check, a known mistake", 1000 * seconds(bl.check, bl.mistakes.sign), "ms")
    unknown = seconds(bl.check, lambda *given: [1.1 * dw for dw in bl.mistakes.correct(*given)])
    report("check, an unknown mistake", 1000 * unknown, "ms")
    for sizes in sized(([2, 4, 1], [784, 100, 10], [784, 800, 800, 10]), quick=[[2, 4, 1]]):
        net, rng = bl.Network.random(sizes), np.random.default_rng(0)
        x, y = rng.random((20, sizes[0])), rng.random((20, sizes[-1]))
        took = seconds(bl.check_model, [w.copy() for w in net.weights], outputs, updated, x, y)
        report(f"check_model, {'-'.join(map(str, sizes))}", took, "s", at_most=2)
    for variants in sized((2, 200), quick=[2]):
        printing = ["print", "worksheet=hand-in&dataset=han-kamber", "--variants", str(variants)]
        took = seconds(command, "-m", "backprop_lab", *printing, "--output", folder)
        report(f"Terminal: print {variants} variants and their keys", took, "s")
    for files in sized((400, 4000), quick=[4]):
        (place := folder / str(files)).mkdir()
        for paper in (Paper(str(n), Sheet("1")) for n in range(files)):
            answers = {question.key: "0.25" for question in paper.questions}
            (place / f"{paper.student}.json").write_text(
                json.dumps(submission_header(paper) | {"answers": answers})
            )
        took = seconds(command, "-m", "backprop_lab", "mark", place)
        report(f"Terminal: mark {files:,} files", took, "s", at_most=5 if files == 400 else None)


def terminal():
    jobs = [
        lambda: command("-m", "backprop_lab", "train", "xor"),
        lambda: command("-c", SCIKIT_LEARN),
    ]
    ours, theirs = best_times(jobs)
    report(
        "Terminal: train xor",
        theirs / ours,
        "× a scikit-learn script",
        at_least=2,
        detail=f"ours {ours:.2f} s",
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (rewinding, tables, answers, teaching):
            part(Path(scratch))
    terminal()
