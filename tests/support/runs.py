"""Runs that use many features at once, for the tests that save, link and export them."""

import json
import tempfile
from itertools import count
from pathlib import Path

import numpy as np

import backprop_lab as bl
from backprop_lab.formats.json_file import checksum

SAMPLES = Path(__file__).parents[1] / "samples"
# These names would run as code in a spreadsheet or a script that did not escape them.
HOSTILE_NAMES = ['=cmd|"x"', "a\nraise SystemExit(9)\nexit(9) %} \"\"\" '''"]


def run_with_changes(dataset="xor", **settings):
    """Return a short run in which η, α and one weight were changed on the way."""
    lab = bl.Lab(dataset, goal=None, **settings)
    lab.advance(4)
    lab.eta /= 2
    lab.advance(2)
    lab.set_weight("w1", 0, 0, -0.75)
    lab.alpha = 0.25
    lab.advance(3)
    lab.forward("batch")
    return lab


def fading_rule():
    """The rule's steps shrink with every call, so one call too many would show."""
    calls = count(1)

    def rule(weights, patterns, targets, eta, alpha, last):
        return bl.mistakes.correct(weights, patterns, targets, eta / next(calls), alpha, last)

    return rule


def own_data():
    rng = np.random.default_rng(0)
    return bl.Dataset(
        rng.normal(50, 9, (30, 2)),
        rng.normal(size=30),
        name=HOSTILE_NAMES[1],
        input_names=HOSTILE_NAMES,
    )


def with_checksum(content, **changes):
    """Return the text of a changed file, with a checksum that matches again."""
    content = content | changes
    return json.dumps(content | {"checksum": checksum(content)})


def sample(name):
    return json.loads((SAMPLES / f"{name}.json").read_text("utf-8"))


def opened(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.json")
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return bl.Lab.load(path)


def saved(lab):
    with tempfile.TemporaryDirectory() as folder:
        lab.save(Path(folder, "run.json"))
        return json.loads(Path(folder, "run.json").read_text("utf-8"))


def version_1_of(lab):
    """Return the content that a file of version 1 would have for this run."""
    content = saved(lab)
    kept = {key: content[key] for key in sample("experiment-v1") if key in content}
    return kept | {"version": 1, "momentum": content["memory"]["change"]}


def from_another_machine():
    """Open a file whose run is solved when it is replayed, but whose saved weights are not."""
    lab = bl.Lab()
    lab.advance(600)
    weights = [w.tolist() for w in bl.Network.random([2, 2, 1], seed=5).weights]
    return opened(with_checksum(version_1_of(lab), weights=weights))


def trained_on(lab):
    lab.advance(3)
    return lab


LABS = {
    "another machine's": lambda: trained_on(from_another_machine()),
    "xor": run_with_changes,
    "circle": lambda: run_with_changes(
        "circle", extras="sines", hidden=(3, 2), weight_decay=0.01, noise=0.2
    ),
    "iris": lambda: run_with_changes("iris", activation="relu"),
    "softmax": lambda: run_with_changes("three-classes", loss="sse", hidden=0),
    "adam": lambda: run_with_changes(
        "iris", optimizer="adam", reduction="mean", shuffle=False, l1=0.01, biases="fixed"
    ),
    "rmsprop": lambda: run_with_changes(
        "three-classes", optimizer="rmsprop", loss="sse", half=False, activation="leaky_relu"
    ),
    "bipolar": lambda: run_with_changes(
        activation="bipolar", half=False, biases="none", weight_range="he", inputs_off="x2"
    ),
    "own": lambda: run_with_changes(
        own_data(), scale=True, scale_targets=True, held_out=0.2, batch_size=7
    ),
}
