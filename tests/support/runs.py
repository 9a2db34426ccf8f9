"""Runs with some of everything in them, to save, link and export."""

import json
import tempfile
from pathlib import Path

import numpy as np

import backprop_lab as bl
from backprop_lab.formats.json_file import checksum

SAMPLES = Path(__file__).parents[1] / "samples"
NASTY = ['=cmd|"x"', "a\nraise SystemExit(9)\nexit(9) %} \"\"\" '''"]


def meddled(dataset="xor", **settings):
    lab = bl.Lab(dataset, goal=None, **settings)
    lab.advance(4)
    lab.eta /= 2
    lab.advance(2)
    lab.set_weight("w1", 0, 0, -0.75)
    lab.alpha = 0.25
    lab.advance(3)
    lab.forward("batch")
    return lab


def own_data():
    rng = np.random.default_rng(0)
    return bl.Dataset(
        rng.normal(50, 9, (30, 2)), rng.normal(size=30), name=NASTY[1], input_names=NASTY
    )


def resealed(content, **changes):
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
    """As the first release would have saved it."""
    content = saved(lab)
    kept = {key: content[key] for key in sample("experiment-v1") if key in content}
    return kept | {"version": 1, "momentum": content["memory"]["change"]}


def from_another_machine():
    """Here its run is solved. There, chaos led it to quite other weights."""
    lab = bl.Lab()
    lab.advance(600)
    weights = [w.tolist() for w in bl.Network.random([2, 2, 1], seed=5).weights]
    return opened(resealed(version_1_of(lab), weights=weights))


def trained_on(lab):
    lab.advance(3)
    return lab


LABS = {
    "another machine's": lambda: trained_on(from_another_machine()),
    "xor": meddled,
    "circle": lambda: meddled(
        "circle", extras="sines", hidden=(3, 2), weight_decay=0.01, noise=0.2
    ),
    "iris": lambda: meddled("iris", activation="relu"),
    "softmax": lambda: meddled("three-classes", loss="sse", hidden=0),
    "adam": lambda: meddled(
        "iris", optimizer="adam", reduction="mean", shuffle=False, l1=0.01, biases="fixed"
    ),
    "rmsprop": lambda: meddled(
        "three-classes", optimizer="rmsprop", loss="sse", half=False, activation="leaky_relu"
    ),
    "bipolar": lambda: meddled(
        activation="bipolar", half=False, biases="none", weight_range="he", inputs_off="x2"
    ),
    "own": lambda: meddled(own_data(), scale=True, scale_targets=True, held_out=0.2, batch_size=7),
}
