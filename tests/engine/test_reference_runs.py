"""Against runs of the two MATLAB programs in Octave, and of PyTorch's autograd."""

import json
from pathlib import Path

import numpy as np
import pytest

import backprop_lab as bl

TRACES = {
    p.stem: json.loads(p.read_text()) for p in (Path(__file__).parent / "traces").glob("*.json")
}


def arguments(trace):
    net = bl.Network(
        trace["weights"], activation=trace["activation"], output=trace["output_activation"]
    )
    options = {name: trace[name] for name in ("eta", "alpha", "batch_size", "loss", "order")}
    if trace["batch_size"] and not trace["order"]:
        options["order"] = [range(len(trace["inputs"]))] * trace["epochs"]
    options["rule"] = bl.mistakes.moon_as_printed if trace["quirks"] else None
    return net, bl.Dataset(trace["inputs"], trace["targets"]), options


@pytest.mark.parametrize("name", sorted(TRACES))
def test_whole_run(name):
    trace = TRACES[name]
    net, data, options = arguments(trace)
    run = bl.train(net, data, goal=None, max_epochs=trace["epochs"], **options)
    expected, near = trace["expect"], {"rtol": 0, "atol": trace["tolerance"]}
    measured = run.sse if expected["error_measure"] == "sse" else run.mean_error
    np.testing.assert_allclose(measured, expected["error"], **near)
    for ours, theirs in zip(run.network.weights, expected["weights"], strict=True):
        np.testing.assert_allclose(ours, theirs, **near)


@pytest.mark.parametrize(
    "name", sorted(n for n, t in TRACES.items() if "first_step" in t["expect"])
)
def test_raizadas_names(name):
    net, data, options = arguments(TRACES[name])
    steps = bl.steps(net, data, **options)
    first, second = next(steps), next(steps)
    for matrix, theirs in TRACES[name]["expect"]["first_step"].items():
        step = second if matrix in ("w1", "w2") else first
        np.testing.assert_allclose(getattr(step, matrix), theirs, rtol=0, atol=1e-12)
    assert np.array_equal(second.dw1_last, first.dw1)


def test_the_handbook_xor_is_solved_at_epoch_289():
    net, data, options = arguments(TRACES["pdp_xor"])
    run = bl.train(net, data, goal=0.04, **options)
    assert (run.outcome, run.epochs, round(run.sse[-1], 4)) == ("solved", 289, 0.0398)
    lab = bl.Lab("handbook-xor")
    lab.advance(1000)
    assert np.array_equal(lab.sse, run.sse)


def test_mazurs_published_weights():
    lab = bl.Lab("mazur")
    lab.advance(1)
    w1, w2 = (w[:2].T.ravel() for w in lab.network.weights)
    assert w1 == pytest.approx([0.149780716, 0.19956143, 0.24975114, 0.29950229], abs=1e-8)
    assert w2 == pytest.approx([0.35891648, 0.408666186, 0.511301270, 0.561370121], abs=1e-8)
