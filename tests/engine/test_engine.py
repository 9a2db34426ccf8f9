import subprocess
import sys
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from setups import MIXES, conventions, problems

import backprop_lab as bl
from backprop_lab.engine.curves import thinned

XOR = bl.dataset("xor")
NET = bl.Network.random([2, 2, 1])


def textbook_loss(weights, data, activation, output, loss, options):
    """Written apart from the engine, a unit at a time."""
    curves = {
        "sigmoid": lambda z: 0.5 + 0.5 * np.tanh(z / 2),
        "tanh": np.tanh,
        "bipolar": lambda z: np.tanh(z / 2),
        "relu": lambda z: z * (z > 0),
        "leaky_relu": lambda z: np.where(z > 0, z, z / 100),
        "softplus": lambda z: np.log(1 + np.exp(z)),
        "linear": lambda z: z,
        "softmax": lambda z: np.exp(z) / np.exp(z).sum(),
    }
    total = 0
    for a, t in zip(data.patterns, data.targets):
        for k, w in enumerate(weights, 1):
            net = np.array([np.dot(a, column[:-1]) + column[-1] for column in w.T])
            a = curves[output if k == len(weights) else activation](net)
        if loss == "sse":
            total += ((t - a) ** 2).sum() / (2 if options["half"] else 1)
        else:
            total -= t @ np.log(a) + ((1 - t) @ np.log(1 - a) if output == "sigmoid" else 0)
    if options["reduction"] == "mean":
        total /= len(data)
    for w in weights:
        learning = w if options["biases"] == "learn" else w[:-1]
        total += (options["weight_decay"] / 2 * learning**2 + options["l1"] * abs(learning)).sum()
    return total


@pytest.mark.parametrize(("activation", "output", "loss"), MIXES)
@settings(max_examples=8)
@given(draw=st.data(), options=conventions(), seed=st.integers(0, 99))
def test_changes_follow_the_finite_difference_gradient(
    activation, output, loss, draw, options, seed
):
    sizes, data = draw.draw(problems(output))
    net = bl.Network.random(sizes, seed=seed, activation=activation, output=output)
    step = next(bl.steps(net, data, eta=0.5, alpha=0.9, loss=loss, **options))
    given = data, activation, output, loss, options
    assert step.loss == pytest.approx(textbook_loss(step.weights, *given))
    rng = np.random.default_rng(seed)
    for k, change in enumerate(step.weight_changes):
        direction = rng.normal(size=change.shape)
        if options["biases"] != "learn":
            assert not change[-1].any()
            direction[-1] = 0

        def loss_at(by, k=k, direction=direction):
            weights = [w + by * direction if m == k else w for m, w in enumerate(step.weights)]
            return textbook_loss(weights, *given)

        slope = pytest.approx((loss_at(1e-7) - loss_at(-1e-7)) / 2e-7, rel=1e-5, abs=2e-6)
        assert np.vdot(step.gradients[k], direction) == slope
        if options["optimizer"] == "momentum":
            assert np.vdot(change, direction) / -0.5 == slope


def test_each_epoch_is_a_fresh_and_fair_permutation():
    rows = [int(s.batch.rows[0]) for s in islice(bl.steps(NET, XOR, batch_size=1, seed=3), 9600)]
    orders = Counter(tuple(rows[k : k + 4]) for k in range(0, 9600, 4))
    assert all(sorted(order) == [0, 1, 2, 3] for order in orders)
    assert len(orders) == 24 and min(orders.values()) > 65 and max(orders.values()) < 135


def test_the_seed_decides_the_shuffles():
    curves = [bl.train(NET, XOR, batch_size=1, seed=s, max_epochs=20).sse for s in (1, 1, 2)]
    assert np.array_equal(curves[0], curves[1]) and not np.array_equal(curves[0], curves[2])


def test_an_order_may_repeat_patterns_and_ends_the_run():
    order = [[0, 0, 3], [2]]
    seen = [(s.epoch, s.batch.rows.tolist()) for s in bl.steps(NET, XOR, batch_size=2, order=order)]
    assert seen == [(1, [0, 0]), (1, [3]), (2, [2])]
    assert bl.train(NET, XOR, order=order).epochs == 2


def test_moons_layout():
    moon = [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9]]]
    net = bl.Network.from_moon(moon)
    assert net.weights[0].tolist() == [[2, 5], [3, 6], [1, 4]]
    assert [w.tolist() for w in net.to_moon()] == moon
    start = np.concatenate(bl.Network.random([9, 9], weight_range=(0, 1)).weights)
    assert 0 <= start.min() < 0.1 and 0.9 < start.max() < 1


def test_moons_stop_is_off_unless_asked_for():
    options = {"alpha": 0, "eta": 0.5, "max_epochs": 300}
    assert bl.train(NET, XOR, **options).outcome == "out of epochs"
    run = bl.train(NET, XOR, stall=1e-6, **options)
    changes = np.abs(np.diff(run.mean_error)) / run.mean_error[1:]
    assert run.outcome == "stalled" and changes[-1] < 1e-6 <= changes[:-1].min()


@pytest.mark.parametrize("batch_size", [None, 1])
def test_best_has_the_least_error_between_epochs(batch_size):
    options = {"eta": 6, "alpha": 0.3, "loss": "cross_entropy", "batch_size": batch_size}
    run = bl.train(NET, XOR, max_epochs=40, **options)
    ends = (s.new_weights for s in bl.steps(NET, XOR, **options) if s.batch.ends_epoch)
    errors = [NET.sse(XOR), *(bl.Network(weights).sse(XOR) for weights in islice(ends, 40))]
    assert run.best.sse(XOR) == min(errors) < run.network.sse(XOR)


@pytest.mark.parametrize("options", [{"eta": 50}, {"eta": 1e90}, {"eta": 9, "weight_decay": 9}])
@pytest.mark.parametrize("batch_size", [None, 3])
def test_divergence_keeps_the_last_finite_weights(options, batch_size, same):
    net = bl.Network.random([2, 3, 1], activation="linear", output="linear")
    run = bl.train(net, XOR, batch_size=batch_size, **options)
    assert run.outcome == "diverged" and np.isfinite(run.sse).all()
    steps = list(bl.steps(net, XOR, batch_size=batch_size, **options))
    assert same(run.network.weights, steps[-1].new_weights)


def test_steps_are_read_only_and_the_callers_arrays_untouched():
    patterns, weights = XOR.patterns.copy(), [w.copy() for w in NET.weights]
    step = next(bl.steps(bl.Network(weights), bl.Dataset(patterns, [0, 1, 1, 0])))
    assert np.array_equal(patterns, XOR.patterns) and np.array_equal(weights[0], NET.weights[0])
    assert patterns.flags.writeable and weights[0].flags.writeable
    for matrix in (step.error, step.dw1, step.weights[0], step.activations[0], step.new_weights[1]):
        with pytest.raises(ValueError, match="read-only"):
            matrix[0, 0] = 1
    with pytest.raises(AttributeError):
        step.sse = 0


def test_flat_targets_are_one_column_and_frames_give_their_names():
    data = bl.Dataset(pd.DataFrame({"a": [0, 1], "b": [1, 1]}), pd.Series([0, 1]))
    assert data.targets.shape == (2, 1) and data.input_names == ("a", "b")
    assert NET.predict([0, 1]).tolist() == NET.predict([[0, 1]]).tolist()


def test_scaling_is_fitted_on_the_training_part_and_used_by_predict():
    rng = np.random.default_rng(0)
    x = rng.normal(5000, 300, (80, 1))
    data = bl.Dataset(x, 3 * x + 7).split(0.25).scaled(targets=True)
    assert data.scaling.mean == pytest.approx(data.patterns.mean()) != x.mean()
    run = bl.train(bl.Network.random([1, 1], output="linear"), data, eta=0.005, goal=1e-12)
    assert run.network.predict([[4000]])[0, 0] == pytest.approx(12007)
    assert run.test_sse[-1] == run.network.sse(data.test) and len(run.test_sse) == run.epochs


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (lambda: bl.Dataset([[0], [1]], [0, 1, 1]), "2 rows of patterns but 3"),
        (lambda: bl.Dataset([[0], [np.nan]], [0, 1]), "NaN.*row 1"),
        (lambda: bl.Dataset([[0], [1]], [0, np.inf]), "infinite"),
        (lambda: bl.Dataset([], []), "empty"),
        (lambda: bl.Dataset([[0, 1], [1]], [0, 1]), "differ in length"),
        (lambda: bl.Dataset([["a"]], [0]), "numbers"),
        (lambda: bl.Dataset([[1j]], [0]), "complex"),
        (lambda: bl.Network([np.ones((3, 2)), np.ones((2, 1))]), "w2 needs 3 rows"),
        (lambda: bl.Network(np.ones((3, 2))), "list of matrices"),
        (lambda: bl.Network.random([2]), "sizes"),
        (lambda: bl.Network.random([2, 10**5, 10**5]), "limit"),
        (lambda: bl.Network.random([2, 2, 1], activation="softmax"), "hidden activation"),
        (lambda: bl.steps(bl.Network.random([3, 1]), XOR), "3 inputs"),
        (lambda: bl.steps(bl.Network.random([2, 2]), XOR), "2 outputs"),
        (lambda: bl.steps(NET, XOR, eta=-1), "learning rate"),
        (lambda: bl.steps(NET, XOR, eta=np.nan), "learning rate"),
        (lambda: bl.steps(NET, XOR, alpha=1), "momentum"),
        (lambda: bl.steps(NET, XOR, batch_size=0), "batch_size"),
        (lambda: bl.steps(NET, XOR, order=[[0, 4]]), "from 0 to 3"),
        (lambda: bl.steps(NET, XOR, order=[0, 1]), "for each epoch"),
        (lambda: bl.steps(NET, bl.Dataset([[0, 0]], [2])), "can only reach 0 to 1"),
        (lambda: bl.steps(bl.Network.random([2, 1], output="softmax"), XOR), "add up to 1"),
        (
            lambda: bl.train(bl.Network.random([2, 1], output="tanh"), XOR, loss="cross_entropy"),
            "not tanh",
        ),
        (lambda: bl.train(NET, XOR, max_epochs=0), "max_epochs"),
        (lambda: bl.train(NET, XOR, rule=lambda *_: [np.zeros(2), 0]), "shapes"),
        (lambda: bl.train(XOR, NET), "Network and then a Dataset"),
        (lambda: NET.sse(bl.Dataset(XOR.patterns, np.eye(4))), "1 output, but the targets have 4"),
        (lambda: bl.Network.random([2, 3]).accuracy(XOR), "3 outputs, but the targets have 1"),
        (lambda: NET.sse(XOR.patterns), "needs a Dataset"),
        (lambda: bl.steps(NET, XOR, goal=1), "no option of steps called 'goal'"),
        (lambda: NET.predict([[1, 2, 3]]), "takes 2 inputs"),
    ],
)
def test_bad_input_names_its_cause(bad, cause):
    with pytest.raises(ValueError, match=cause):
        bad()


@given(st.integers(1, 50_000), st.integers(0, 10**6))
def test_thinning_keeps_every_spike(n, where):
    curve = np.ones(n)
    curve[where % n] = 9
    epochs, values = thinned(curve)
    assert len(epochs) <= 604 and epochs[values.argmax()] == where % n + 1 and epochs[-1] == n


def test_results_display_as_html_with_names_as_text():
    data = bl.Dataset([[0, 1]], [1], input_names=["<img src=x>", "b"])
    assert "&lt;img" in data._repr_html_() and "<img" not in data._repr_html_()
    assert "winp_into_hid" in next(bl.steps(NET, XOR))._repr_html_()
    assert "solved after 504 epochs" in bl.train(NET, XOR)._repr_html_()


def test_importing_loads_neither_widgets_nor_pandas():
    code = "import sys, backprop_lab; print({'pandas', 'ipywidgets', 'bqplot'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
