"""The options that books differ on: right against PyTorch, and the same wherever they are used."""

import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from runs import opened, sample, saved
from setups import conventions

import backprop_lab as bl

TORCH = sample("torch-mixes")
XOR, IRIS = bl.dataset("xor"), bl.dataset("iris")


@pytest.mark.parametrize("mix", TORCH["mixes"])
def test_a_mix_makes_pytorchs_run(mix):
    net = bl.Network(TORCH["weights"], activation=mix["activation"], output=mix["output"])
    data, expected = bl.Dataset(TORCH["inputs"], TORCH["targets"]), mix["expect"]
    run = bl.train(net, data, goal=None, max_epochs=len(expected["loss"]), **mix["options"])
    np.testing.assert_allclose(run.loss, expected["loss"], rtol=1e-9)
    for ours, theirs in zip(run.network.weights, expected["weights"], strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


@settings(max_examples=25)
@given(
    options=conventions(),
    loss=st.sampled_from(["sse", "cross_entropy"]),
    weight_range=st.sampled_from([0.5, "xavier", "he"]),
    activation=st.sampled_from(["bipolar", "leaky_relu"]),
    batch_size=st.sampled_from([None, 40]),
)
def test_train_sweep_lab_rewind_file_and_link_all_make_one_run(
    options, loss, weight_range, activation, batch_size
):
    options |= {"loss": loss, "batch_size": batch_size, "eta": 0.002, "alpha": 0.6, "seed": 3}
    start = {"weight_range": weight_range, "activation": activation, "output": "softmax"}
    data, limits = IRIS.without("petal width"), {"goal": None, "max_epochs": 6}
    run = bl.train(bl.Network.random([4, 4, 3], seed=3, **start), data, **limits, **options)
    many = bl.sweep([4, 4, 3], data, **limits, **start, **options | {"seed": [1, 3]})
    assert many.sse[0, 0, 1] == run.sse[-1]

    lab = bl.Lab("iris", inputs_off="petal width", goal=None, **start, **options)
    linked = bl.Lab("iris", **bl.app(lab.link().split("?")[1]).viewer.snapshot.settings.keywords)
    lab.advance(5)
    lab.seek(2)
    lab.forward("batch")
    for each in (linked, opened(json.dumps(saved(lab))), lab):
        each.advance(6 - each.epoch)
        assert all(map(np.array_equal, each.network.weights, run.network.weights))
        assert np.array_equal(each.snapshot.timeline.losses(), run.loss)


@pytest.mark.parametrize("optimizer", ["rmsprop", "adam"])
def test_a_maps_cell_is_its_run_though_the_runs_beside_it_have_ended(optimizer):
    lab = bl.Lab(optimizer=optimizer, l1=1e-5, reduction="mean")
    study = lab.study("map", max_epochs=200)
    assert 0.02 < study.solved.mean() < 0.98
    run = int(np.argmax(np.where(study.solved, study.results.epochs, 0)))
    lab.visit(study, run)
    assert (lab.epoch, lab.sse[-1]) == (study.results.epochs[run], study.results.sse[run])


def test_the_terminal_takes_every_option_and_offers_a_fitting_eta():
    words = "--optimizer adam --half no --reduction mean --biases fixed --shuffle no --l1 0.001"
    words += " --batch-size 2 --weight-range he --activation leaky_relu --inputs-off x2"
    words += " --goal none"  # or most of the time would go on diagnosing the run
    command = [sys.executable, "-m", "backprop_lab", "train", "xor", "--max-epochs", "9"]
    printed = subprocess.check_output([*command, *words.split()], text=True)
    result = json.loads(subprocess.check_output([*command, *words.split(), "--json"]))
    net = bl.Network.random([2, 2, 1], weight_range="he", activation="leaky_relu")
    options = {"half": False, "reduction": "mean", "biases": "fixed", "shuffle": False, "l1": 0.001}
    run = bl.train(net, XOR.without("x2"), optimizer="adam", batch_size=2, max_epochs=9, **options)
    assert result["loss_record"] == run.loss.tolist()
    assert "--eta 0.02" in printed and f"SSE now: {run.network.sse(XOR):.6g}" in printed
    assert "Mean SSE + penalty now: " in printed


@pytest.mark.parametrize("batch_size", [None, 10])
def test_accuracy_is_that_of_the_network_after_each_epoch(batch_size):
    net = bl.Network.random([4, 4, 3])
    options = {"eta": 0.02, "batch_size": batch_size, "goal": None}
    run = bl.train(net, IRIS, max_epochs=40, **options)
    for epochs in (1, 2, 7, 40):
        after = bl.train(net, IRIS, max_epochs=epochs, **options).network
        assert run.accuracy[epochs - 1] == after.accuracy(IRIS)
        assert run.test_accuracy[epochs - 1] == after.accuracy(IRIS.test)
    assert len(run.accuracy) == len(run.test_accuracy) == 40 and run.accuracy[-1] > 0.8


def test_the_cross_entropy_of_an_output_that_has_rounded_to_zero_is_still_right():
    net = bl.Network([[[1000, -1000], [0, 0]]], output="softmax")
    assert next(bl.steps(net, bl.Dataset([[1]], [[0, 1]]), loss="cross_entropy")).loss == 2000


def test_amounts_have_no_accuracy():
    run = bl.train(bl.Network.random([1, 2, 1]), bl.Dataset([0, 1], [0.2, 0.7]), max_epochs=3)
    assert run.accuracy.size == run.test_accuracy.size == 0
    assert np.array_equal(run.loss, run.sse / 2)


@pytest.mark.parametrize(("rule", "reaches"), [("xavier", (0.2, 0.3)), ("he", (0.2739, 0.2928))])
def test_xavier_and_he_starts_fill_each_layers_own_range(rule, reaches):
    sizes = [80, 70, 60] if rule == "he" else [100, 50, 17]
    for w, reach in zip(bl.Network.random(sizes, weight_range=rule).weights, reaches):
        assert np.abs(w).max() == pytest.approx(reach, rel=0.01) and not w[-1].any()


def test_an_input_that_is_off_has_no_say_and_the_others_keep_their_weights():
    lab = bl.Lab("circle", extras="squares")
    start = lab.network.weights[0]
    lab.inputs_off = ["x1", "x2"]
    assert np.array_equal(lab.network.weights[0], start)
    lab.advance(500)
    assert lab.outcome == "solved" and not lab.step.gradients[0][:2].any()
    assert np.array_equal(lab.network.predict([0.3, 0.9]), lab.network.predict([-0.3, -0.9]))
    lab.inputs_off = ["x1", "x2²"]
    lab.extras = None
    assert lab.inputs_off == ("x1",)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"reduction": "avg"}, "sum, mean"),
        ({"half": "no"}, "true or false"),
        ({"biases": False}, "learn, fixed, none"),
        ({"optimizer": "sgd"}, "momentum, rmsprop, adam"),
        ({"l1": -1}, "not negative"),
        ({"weight_range": "glorot"}, "xavier or he"),
        ({"inputs_off": "x3"}, "x1, x2"),
        ({"inputs_off": ["x1", "x2"]}, "must stay on"),
        ({"notation": "ng"}, "nielsen"),
        ({"optimizer": "adam", "rule": bl.mistakes.correct}, "A rule of your own"),
    ],
)
def test_a_wrong_option_is_refused_with_the_right_ones(wrong, message):
    with pytest.raises(ValueError, match=message):
        bl.Lab(**wrong)


@pytest.mark.parametrize("problem", ["xor", "parity", "moons", "iris", "wave"])
@pytest.mark.parametrize(
    "change", [{"optimizer": "adam"}, {"optimizer": "rmsprop"}, {"reduction": "mean"}]
)
def test_the_eta_on_offer_reaches_the_goal(problem, change):
    lab = bl.Lab(problem)
    before = lab.eta
    lab.configure(**change)
    assert lab.eta == before  # one control changes one thing
    lab.eta = lab.snapshot.suggested_eta or before
    lab.advance(3000)
    assert lab.outcome == "solved" and lab.snapshot.suggested_eta is None


def test_the_offer_follows_the_user_there_and_back():
    lab = bl.Lab(eta=0.5)
    lab.reduction = "mean"
    lab.reset()
    assert lab.snapshot.suggested_eta == 2
    lab.reduction = "sum"
    assert lab.snapshot.suggested_eta is None
    lab.configure(optimizer="adam", eta=0.05)
    lab.optimizer = "momentum"
    assert lab.snapshot.suggested_eta == 1
    lab.open("parity")
    assert lab.snapshot.suggested_eta is None


@pytest.mark.parametrize("handicap", [{"inputs_off": "x1"}, {"biases": "none"}, {"l1": 0.1}])
def test_a_run_that_an_option_holds_back_is_told_so_and_the_remedy_solves_it(handicap):
    lab = bl.Lab("and", **handicap)
    lab.advance(1500)
    assert lab.diagnosis.changes.keys() >= handicap.keys()
    lab.remedy()
    lab.advance(1500)
    assert lab.outcome == "solved"


@pytest.mark.parametrize("optimizer", ["rmsprop", "adam"])
@pytest.mark.parametrize(("reach", "outcome"), [(1e25, None), (1e40, "diverged")])
def test_a_gradient_too_large_to_square_ends_the_run_and_its_file_opens(optimizer, reach, outcome):
    lab = bl.Lab(
        "hills", optimizer=optimizer, activation="linear", hidden=(2, 2), weight_range=reach
    )
    lab.advance(3)
    assert lab.outcome == outcome == opened(json.dumps(saved(lab))).outcome


@pytest.mark.parametrize(
    ("criterion", "output", "options", "divisor"),
    [
        ("MSELoss", "linear", {"half": False}, 3),
        ("BCELoss", "sigmoid", {"loss": "cross_entropy"}, 3),
        ("BCEWithLogitsLoss", "sigmoid", {"loss": "cross_entropy"}, 3),
        ("CrossEntropyLoss", "softmax", {"loss": "cross_entropy"}, 1),
    ],
)
def test_the_mean_relates_to_pytorchs_as_the_manual_says(
    torch, criterion, output, options, divisor
):
    rng = np.random.default_rng(0)
    data = bl.Dataset(rng.normal(size=(5, 2)), np.eye(3)[[0, 1, 2, 0, 1]])
    network = bl.Network.random([2, 3], output=output)
    step = next(bl.steps(network, data, eta=0.6 / divisor, reduction="mean", **options))
    w = torch.tensor(network.weights[0], requires_grad=True)
    net = torch.tensor(data.patterns) @ w[:-1] + w[-1]
    outputs = net.sigmoid() if criterion == "BCELoss" else net
    getattr(torch.nn, criterion)()(outputs, torch.tensor(data.targets)).backward()
    assert step.dw1 == pytest.approx(-0.6 * w.grad.numpy())
