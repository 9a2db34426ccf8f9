import copy
import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from styles import STYLES, written

import backprop_lab as bl
from backprop_lab.teaching.models.holdings import holdings

BUGS = [(style, *bug) for style in STYLES for bug in STYLES[style].bugs]


@pytest.mark.parametrize("style", STYLES)
def test_a_right_network_is_described_and_left_as_it_was(style):
    model, predict, update, x, y = written(style)
    before = pickle.dumps([list(holdings(model).values()), x, y])
    verdict = bl.check_model(model, predict, update, x, y)
    assert verdict and verdict.message == f"Right: gradient descent on {STYLES[style].words}"
    assert pickle.dumps([list(holdings(model).values()), x, y]) == before


@pytest.mark.parametrize("style", STYLES)
def test_it_is_still_right_after_it_has_been_trained(style):
    model, predict, update, x, y = written(style)
    for _ in range(5):
        predict(model, x)
        returned = update(model, x, y)
        model = returned if isinstance(returned, type(model)) else model
    assert bl.check_model(model, predict, update, x, y)


@pytest.mark.parametrize(("style", "name", "where", "old", "new"), BUGS)
def test_a_bug_is_found_in_the_learners_own_array_and_named(style, name, where, old, new):
    verdict = bl.check_model(*written(style, (old, new)))
    assert not verdict and verdict.mistakes == ((name,) if name else ())
    if verdict.compared and "set back" not in where:
        assert where in verdict.compared.name and verdict._repr_html_()
    assert where in verdict.message


def test_it_says_which_arrays_are_right_and_how_the_first_wrong_one_differs():
    verdict = bl.check_model(*written("a class with rows", ("d1 = d2", "d1 = 3 * d2")))
    assert verdict.message == (
        "The changes are right for W2 and b2. From the output down, the first wrong change is "
        "that to W1: it is 3 times what it should be."
    )


def test_two_mistakes_are_both_named():
    edits = ("y - self.o", "self.o - y"), ("d1.sum(axis=0)", "d1.sum()")
    verdict = bl.check_model(*written("a class with rows", *edits))
    assert set(verdict.mistakes) == {"sign", "bias-summed-without-axis"}


def test_patterns_of_zeros_hide_no_bug():
    model, predict, update, x, y = written("a class with rows", ("x.T @ d1", "-x.T @ d1"))
    assert not bl.check_model(model, predict, update, 0 * x, y)


@pytest.mark.parametrize("bug", [[], [("return g * self.on", "return g")]])
def test_a_large_network_with_many_patterns(bug):
    sizes = ("Dense(5, 8), Relu(), Dense(8, 6)", "Dense(784, 100), Relu(), Dense(100, 6)")
    data = (
        'size=(20, 5)).astype("f4"), np.arange(20)',
        'size=(2000, 784)).astype("f4"), np.arange(2000)',
    )
    verdict = bl.check_model(*written("layer objects, in float32", sizes, data, *bug))
    assert (verdict.right, verdict.mistake) == ((False, "missing-slope") if bug else (True, None))


def test_what_cannot_be_checked_gets_a_plain_message():
    model, predict, update, x, y = written("a class with rows")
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
        ((model, lambda m, x: predict(model, x), update), "use the model that it is given"),
        ((model, lambda m, x: (predict(m, x), {}), update), "returned a tuple"),
        ((model, lambda m, x: predict(m, x).round(), update), "a rounded value"),
        ((model, predict, lambda m, x, y: None), "changed none of the weights"),
        ((model, predict, signs_only), "Adam"),
        ((model, model.forward, update), "predict(model, x), such as lambda"),
        ((model, predict, lambda m, x, y: m.W1 @ m.W1), "stopped at line"),
        ((model, ..., ...), "not attempted"),
    ]:
        verdict = bl.check_model(*arguments, x, y)
        assert not verdict and words in verdict.message and not verdict.mistakes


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
    words = "mean cross-entropy, rate 0.2, momentum 0.9, tanh" if clears else "set back to 0"
    assert verdict.right is clears and words in verdict.message


def softmax_regression(weights, x, y):
    """It learns a pattern in one update, which leaves no gradient for the next."""
    x, y = np.asarray(x), np.asarray(y)
    weights[0] += 50 * x.T @ (y - softmax_of(weights, x))


def softmax_of(weights, x):
    net = np.asarray(x) @ weights[0]
    powers = np.exp(net - net.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("wrap", [np.array, pd.DataFrame])
def test_a_huge_step_is_still_a_right_one_and_the_patterns_may_be_a_frame(wrap):
    x, y = np.random.default_rng(0).random((6, 40)), np.eye(3)[[0, 1, 2, 0, 1, 0]]
    verdict = bl.check_model([np.zeros((40, 3))], softmax_of, softmax_regression, wrap(x), wrap(y))
    assert verdict.message.startswith("Right: gradient descent on summed cross-entropy, rate 50")
