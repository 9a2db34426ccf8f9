"""Every panel for every kind of network, without a browser. tests/browser sees them drawn."""

import json
import random

import numpy as np
import pytest
from ipywidgets import Widget
from ipywidgets.widgets.widget import _instances

import backprop_lab as bl
from backprop_lab.data.catalogue import PROBLEMS
from backprop_lab.model import pictures
from backprop_lab.model.scenes import SCENES
from backprop_lab.model.sheet import Cell
from backprop_lab.ui.piece import Piece
from backprop_lab.ui.workbench import PANELS, TABS


@pytest.fixture(scope="module")
def everything():
    lab = bl.Lab()
    yield lab, [lab.show(*PANELS), lab.show(lecture=True)]
    Widget.close_all()


CASES = {name: {"dataset": name} for name in PROBLEMS} | {name: bl.scene(name) for name in SCENES}
CASES |= {
    "one of everything": {"dataset": bl.Dataset([[3.0]], [[3.0]]), "hidden": 1},
    "zeros": {
        "dataset": bl.Dataset([[0, 0]], [[0]]),
        "weight_range": 0,
        "output": "linear",
        "goal": 0,
    },
    "explodes at once": {"dataset": "wave", "eta": 1e99, "activation": "relu", "hidden": (3, 3, 3)},
    "huge weights": {
        "dataset": "hills",
        "weight_range": 1e90,
        "activation": "linear",
        "hidden": (2, 2, 2),
    },
    "a rule": {"dataset": "xor", "rule": bl.mistakes.sign},
}


@pytest.mark.parametrize("case", CASES)
def test_every_panel_draws(everything, case):
    lab, benches = everything
    lab.open(**CASES[case])
    moves = [bool, lambda: lab.advance(40), lambda: lab.select(Cell("change", 0, 0, 0))]
    for move in [
        *moves,
        lambda: lab.go_to(0, 4),
        lambda: lab.study("starts", max_epochs=2, compare=False) if not lab.rule else None,
    ]:
        move()
        for bench in benches:
            bench.draw()
    for piece in (w for w in _instances.values() if isinstance(w, Piece) and w.bench in benches):
        json.dumps(piece.state, allow_nan=False)


def test_frames_and_restarts_make_no_new_widgets():
    bench = (lab := bl.Lab()).show()

    def play(rng):
        for _ in range(30):
            lab.configure(hidden=rng.randrange(6), seed=rng.randrange(9))
            lab.advance(3)
            bench.act(lambda: bench.choose(rng.choice(list(TABS))))
        return len(_instances)

    assert play(random.Random(0)) == play(random.Random(1)) and not bench.notice


def test_only_the_chosen_panels_and_controls_are_built():
    bench = bl.Lab().show("matrices", "error", controls=["eta"])
    assert sorted(type(panel).__name__ for panel in bench.built.values()) == ["Error", "Matrices"]
    assert [s["name"] for s in bench.fixed[1].widget.state["sliders"]] == ["eta"]


def test_a_long_batch_sends_one_page():
    bench = bl.Lab("digits", batch_size=None).show("matrices")
    assert bench.built["1matrices"].widget.state["page"] == {"first": 0, "last": 5, "total": 1348}


def test_a_rule_that_fails_in_mid_run_pauses_and_shows_its_line():
    def rule(weights, patterns, targets, eta, alpha, last):
        assert not last[0].any(), "oops"
        return bl.mistakes.correct(weights, patterns, targets, eta, alpha, last)

    bench = (lab := bl.Lab(rule=rule)).show()
    lab.play(hurry=True)
    bench.act(bench.tick, by_user=False)
    assert not lab.running and "Your rule failed at its line" in bench.strip.widget.state["text"]
    bench.act(lab.reset)
    assert not bench.notice


def test_the_pictures_numbers():
    lab = bl.Lab()
    lab.advance(600)
    w1, w2 = (w.copy() for w in lab.network.weights)
    heights = pictures.error_slice(
        lab.now, [(0, 0, 0), (1, 2, 0)], [np.array([1.0, 2.0]), np.array([3.0])]
    )
    w1[0, 0], w2[2, 0] = 2, 3
    assert heights[0, 1] == pytest.approx(bl.Network([w1, w2]).sse(lab.data))
    line = pictures.dividing_line(lab.network, [(0, 1), (0, 1)])
    assert bl.Network(lab.network.weights[1:]).predict(line) == pytest.approx(0.5)
    assert pictures.confusion(lab.network, lab.data).tolist() == [[2, 0], [0, 2]]
    gradient = lab.step.patterns.T @ lab.step.deltas_hid
    assert pictures.gradient_sizes(lab.history, lab.network.weights)[0] == pytest.approx(
        np.sqrt(np.mean(gradient**2))
    )
