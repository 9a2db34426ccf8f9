"""check_model, on right networks in many styles and on planted mistakes."""

import copy
import pickle
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from generated_models import (
    ACTIVATIONS,
    LOSSES,
    NOT_PLAIN,
    PLAIN,
    STANDARD,
    build_model,
    random_recipe,
)
from styles import STYLES, model_in_style

import backprop_lab as bl
from backprop_lab.teaching.checker.model_state import all_numbers

BUGS = [(style, *bug) for style in STYLES for bug in STYLES[style].bugs]
TANH_CROSS_ENTROPY = ("missing-slope", "wo")  # under that loss, the derivative cancels


@pytest.fixture
def torch(torch):
    """On tiny tensors, PyTorch's threads spend nearly all their time waiting for each other."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield torch
    torch.set_num_threads(threads)


@pytest.mark.parametrize("style", STYLES)
def test_a_right_network_is_described_and_left_as_it_was(style):
    model, predict, update, x, y = model_in_style(style)
    before = pickle.dumps([list(all_numbers(model).values()), x, y])
    verdict = bl.check_model(model, predict, update, x, y)
    assert verdict and STYLES[style].words in verdict.message
    assert pickle.dumps([list(all_numbers(model).values()), x, y]) == before


@pytest.mark.parametrize("style", STYLES)
def test_it_is_still_right_after_it_has_been_trained(style):
    model, predict, update, x, y = model_in_style(style)
    for _ in range(5):
        predict(model, x)
        returned = update(model, x, y)
        model = returned if isinstance(returned, type(model)) else model
    assert bl.check_model(model, predict, update, x, y)


@pytest.mark.parametrize(("style", "name", "where", "old", "new"), BUGS)
def test_a_bug_is_found_in_the_learners_own_array_and_named(style, name, where, old, new):
    verdict = bl.check_model(*model_in_style(style, (old, new)))
    could_be_meant = name in ("mean-not-sum", "factor-two") or (name, where) == TANH_CROSS_ENTROPY
    assert verdict.outcome == ("unsure" if could_be_meant else "wrong")
    assert verdict.mistakes == ((name,) if name else ())
    if verdict.compared and "set back" not in where:
        assert where in verdict.compared.name and verdict._repr_html_()
    assert where in verdict.message


def test_it_says_which_arrays_are_right_and_how_the_first_wrong_one_differs():
    verdict = bl.check_model(*model_in_style("a class with rows", ("d1 = d2", "d1 = 3 * d2")))
    assert verdict.message == (
        "The changes to W2 and b2 are right. The change to W1 is 3 times the true one. "
        "That is a mistake, unless you chose a separate learning rate for it."
    )
    assert verdict.outcome == "unsure"


def test_two_mistakes_are_both_named():
    edits = ("y - self.o", "self.o - y"), ("d1.sum(axis=0)", "d1.sum()")
    verdict = bl.check_model(*model_in_style("a class with rows", *edits))
    assert set(verdict.mistakes) == {"sign", "bias-summed-without-axis"}


def test_inputs_of_zeros_hide_no_bug():
    model, predict, update, x, y = model_in_style("a class with rows", ("x.T @ d1", "-x.T @ d1"))
    assert not bl.check_model(model, predict, update, 0 * x, y)


@pytest.mark.parametrize("bug", [[], [("return g * self.on", "return g")]])
def test_a_large_network_with_many_examples(bug):
    sizes = ("Dense(5, 8), Relu(), Dense(8, 6)", "Dense(784, 100), Relu(), Dense(100, 6)")
    data = (
        'size=(20, 5)).astype("f4"), np.arange(20)',
        'size=(2000, 784)).astype("f4"), np.arange(2000)',
    )
    verdict = bl.check_model(*model_in_style("layer objects, in float32", sizes, data, *bug))
    assert (verdict.right, verdict.mistake) == ((False, "missing-slope") if bug else (True, None))


def test_what_cannot_be_checked_gets_a_plain_message():
    model, predict, update, x, y = model_in_style("a class with rows")
    locked = copy.deepcopy(model)
    locked.lock = threading.Lock()

    def signs_only(net, x, y):
        before = copy.deepcopy(net)
        update(net, x, y)
        for name in ("W1", "b1", "W2", "b2"):
            old = getattr(before, name)
            setattr(net, name, old + 0.01 * np.sign(getattr(net, name) - old))

    for arguments, words in [
        ((locked, predict, update), "cannot be copied"),
        ((model, lambda m, x: predict(m, x) + np.random.rand(), update), "another answer each"),  # noqa: NPY002
        ((model, lambda m, x: predict(model, x), lambda *_: 0), "use the model that it is given"),
        ((model, lambda m, x: (predict(m, x), {}), update), "returned a tuple"),
        ((model, lambda m, x: predict(m, x).round(), update), "raw outputs"),
        ((model, predict, lambda m, x, y: None), "changed none of the weights"),
        ((model, predict, signs_only), "Adam"),
        ((model, model.forward, update), "predict(model, x), such as lambda"),
        ((model, predict, lambda m, x, y: m.W1 @ m.W1), "stopped at line"),
        ((model, ..., ...), "not attempted"),
    ]:
        verdict = bl.check_model(*arguments, x, y)
        assert verdict.outcome == "unsure" and words in verdict.message and not verdict.mistakes


@pytest.mark.parametrize("clears", [True, False])
def test_pytorch(clears, torch):
    net = torch.nn.Sequential(torch.nn.Linear(3, 5), torch.nn.Tanh(), torch.nn.Linear(5, 2))
    model = net, torch.optim.SGD(net.parameters(), lr=0.2, momentum=0.9 * clears)

    def update(model, x, y):
        if clears:
            model[1].zero_grad()
        torch.nn.functional.cross_entropy(model[0](x), y).backward()
        model[1].step()

    x, y = torch.ones(6, 3), torch.arange(6) % 2
    verdict = bl.check_model(model, lambda model, x: model[0](x), update, x, y)
    words = "or 0.2 if it is averaged. There is momentum of 0.9." if clears else "set back to 0"
    assert verdict.right is clears and words in verdict.message


def softmax_regression(weights, x, y):
    """This model learns an example in one update, which leaves no gradient for the next."""
    x, y = np.asarray(x), np.asarray(y)
    weights[0] += 50 * x.T @ (y - softmax_of(weights, x))


def softmax_of(weights, x):
    net = np.asarray(x) @ weights[0]
    powers = np.exp(net - net.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame])
def test_a_huge_step_is_still_a_right_one_and_the_inputs_may_be_a_frame(wrap):
    x, y = np.random.default_rng(0).random((6, 40)), np.eye(3)[[0, 1, 2, 0, 1, 0]]
    verdict = bl.check_model([np.zeros((40, 3))], softmax_of, softmax_regression, wrap(x), wrap(y))
    assert verdict and "the cross-entropy. The learning rate is 50 if" in verdict.message


def sigmoid(z):
    return 1 / (1 + np.exp(-z))


def one_example(delta, outputs=1, rate=0.5):
    """Make a network of column vectors with separate biases, as in Nielsen's book."""
    rng = np.random.default_rng(0)
    shapes = {"w1": (5, 3), "b1": (5, 1), "w2": (outputs, 5), "b2": (outputs, 1)}
    model = {name: rng.normal(size=shape) for name, shape in shapes.items()}

    def predict(m, x):
        return sigmoid(m["w2"] @ sigmoid(m["w1"] @ x + m["b1"]) + m["b2"])

    def update(m, x, y):
        h, d2 = sigmoid(m["w1"] @ x + m["b1"]), delta(y, predict(m, x))
        d1 = m["w2"].T @ d2 * h * (1 - h)
        changes = {"w1": d1 @ x.T, "b1": d1, "w2": d2 @ h.T, "b2": d2}
        return {name: m[name] + rate * changes[name] for name in m}

    return model, predict, update, rng.normal(size=(3, 1)), np.eye(outputs, 1)


@pytest.mark.parametrize("outputs", [1, 2])
def test_one_example_as_column_vectors_is_right(outputs):
    verdict = bl.check_model(*one_example(lambda y, o: (y - o) * o * (1 - o), outputs))
    assert verdict and "The learning rate is 0.5." in verdict.message


@pytest.mark.parametrize(
    ("delta", "name"),
    [
        (lambda y, o: (y - o) * sigmoid(o) * (1 - sigmoid(o)), "slope-of-wrong-argument"),
        (lambda y, o: (y - o) * (1 - o), "incomplete-slope"),
        (lambda y, o: abs(y - o) * o * (1 - o), "unsigned-error"),
    ],
)
def test_a_wrong_output_delta_is_found_from_one_example_and_one_output(delta, name):
    verdict = bl.check_model(*one_example(delta))
    assert (verdict.outcome, verdict.mistake) == ("wrong", name)
    assert "output delta" in verdict.message


ROWS, LAYERS = "a class with rows", "layer objects, in float32"
ONE_HOT = "g[range(len(g)), labels] -= 1", "g -= np.eye(labels.max() + 1)[labels]"
FIRST_LINE = "err = y - self.o"
LAST_LINE = "self.b1 += self.lr * d1.sum(axis=0)"


@pytest.mark.parametrize(
    ("style", "edit", "outcome", "words"),
    [
        (LAYERS, ONE_HOT, "right", "0.1 if it is averaged"),
        (ROWS, (LAST_LINE, LAST_LINE + "; self.W1 *= 0.99"), "right", "weight decay on W1."),
        (ROWS, (LAST_LINE, LAST_LINE + "; self.W1 *= 1.01"), "wrong", "check its sign"),
        (ROWS, (LAST_LINE, LAST_LINE + "; self.lr *= 0.99"), "right", "That rate changes"),
        (ROWS, (FIRST_LINE, FIRST_LINE + "; self.lr = 0.3"), "right", "rate is 0.3 if"),
        (ROWS, ("return self.o", "return self.o.round(2)"), "unsure", "raw outputs"),
        (ROWS, ("return self.o", "return self.o > 0.5"), "unsure", "raw outputs"),
    ],
)
def test_ordinary_variations(style, edit, outcome, words):
    verdict = bl.check_model(*model_in_style(style, edit))
    assert verdict.outcome == outcome and words in verdict.message, verdict


def test_a_whole_training_loop_is_asked_for_a_single_update():
    model, predict, update, x, y = model_in_style(ROWS)

    def train(model, x, y):
        for _ in range(100):
            predict(model, x)
            update(model, x, y)

    verdict = bl.check_model(model, predict, train, x, y)
    assert verdict.outcome == "unsure" and "a single update" in verdict.message


@pytest.mark.parametrize("axis", [None, 0])
def test_a_softmax_across_the_examples_is_wrong(axis):
    def predict(w, x):
        return np.exp(x @ w) / np.exp(x @ w).sum(axis=axis)

    def update(w, x, y):
        return w + 0.1 * x.T @ (y - predict(w, x))

    x, y = np.random.default_rng(0).normal(size=(5, 4)), np.eye(3)[[0, 1, 2, 0, 1]]
    verdict = bl.check_model(np.zeros((4, 3)), predict, update, x, y)
    assert verdict.outcome == "wrong" and "examples are not independent" in verdict.message


def plain(**changes):
    """Make the recipe of a small, correct network, with some settings changed."""
    usual = {"sizes": [3, 5, 2], "examples": 4, "activation": "tanh", "loss": "squared"}
    others = {"optimiser": "", "bug": "", "gives_loss": False, "rate": 0.1}
    return replace(random_recipe(0), **usual | others | changes)


@pytest.mark.parametrize("examples", [4, 30])
@pytest.mark.parametrize("loss", ["hinge", "absolute", "huber", "weighted", "smoothed"])
def test_another_loss_is_consistent_and_is_right_once_it_is_given(loss, examples):
    verdict = bl.check_model(**build_model(plain(loss=loss, examples=examples)))
    assert verdict.outcome == "unsure" and "backward pass is consistent" in verdict.message
    verdict = bl.check_model(**build_model(plain(loss=loss, examples=examples, gives_loss=True)))
    assert verdict and "The learning rate is 0.1." in verdict.message


def test_an_update_for_another_loss_than_the_given_one_is_wrong():
    given = build_model(plain(loss="huber")) | {"loss": lambda o, y: ((o - y) ** 2).sum()}
    verdict = bl.check_model(**given)
    assert verdict.outcome == "wrong" and "not that of your loss" in verdict.message


def test_momentum_on_the_weights_alone_is_described():
    verdict = bl.check_model(**build_model(plain(optimiser="momentum", container="object")))
    assert verdict and "momentum of 0.9 on weights[1] and weights[0]." in verdict.message


@pytest.mark.parametrize("optimiser", NOT_PLAIN)
def test_what_is_not_plain_gradient_descent_is_unsure_and_is_given_no_rate(optimiser):
    verdict = bl.check_model(**build_model(plain(optimiser=optimiser)))
    assert verdict.outcome == "unsure" and "rate is" not in verdict.message


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_updated_weights_are_found_at_a_small_rate(dtype):
    verdict = bl.check_model(**build_model(plain(bug="updated weights", rate=0.001, dtype=dtype)))
    assert (verdict.outcome, verdict.mistake) == ("wrong", "updated-weights")


@pytest.mark.parametrize("predicts_as_in_training", [True, False])
def test_batch_norm_is_never_called_wrong(torch, predicts_as_in_training):
    nn = torch.nn
    torch.manual_seed(0)
    net = nn.Sequential(nn.Linear(3, 5), nn.BatchNorm1d(5), nn.ReLU(), nn.Linear(5, 2))
    model = net, torch.optim.SGD(net.parameters(), lr=0.2)

    def update(model, x, y):
        model[1].zero_grad()
        nn.functional.mse_loss(model[0].train()(x), y).backward()
        model[1].step()

    x, y = torch.randn(6, 3), torch.randn(6, 2)
    verdict = bl.check_model(
        model, lambda m, x: m[0].train(predicts_as_in_training)(x), update, x, y
    )
    assert verdict.outcome == ("right" if predicts_as_in_training else "unsure"), verdict


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_the_generated_models_follow_their_own_loss(loss, activation):
    """The generator is the judge of the next test, so it is checked against finite differences."""
    given = build_model(
        plain(loss=loss, activation=activation, gives_loss=True, container="dict", dtype=float)
    )
    model, x, y = given["model"], given["x"], given["y"]
    updated = copy.deepcopy(model)
    given["update"](updated, x, y)

    def loss_at(shift):
        moved = copy.deepcopy(model)
        moved["weights"][0][1, 2] += shift
        return given["loss"](given["predict"](moved, x), y)

    change = updated["weights"][0][1, 2] - model["weights"][0][1, 2]
    assert change == pytest.approx(-0.1 * (loss_at(1e-6) - loss_at(-1e-6)) / 2e-6, abs=1e-8)


@pytest.mark.slow
def test_no_generated_model_gets_a_false_verdict_and_most_get_a_definite_one():
    are_definite = []
    for recipe in map(random_recipe, range(400)):
        verdict = bl.check_model(**build_model(recipe))
        assert verdict.outcome != ("right" if recipe.bug else "wrong"), (recipe, verdict)
        if recipe.optimiser in PLAIN and (recipe.gives_loss or recipe.loss in STANDARD):
            are_definite.append(verdict.outcome != "unsure")
    assert np.mean(are_definite) >= 0.9
