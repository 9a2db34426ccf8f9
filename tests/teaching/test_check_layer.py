"""check_layer, on right layers and on planted mistakes."""

import threading

import layers
import numpy as np
import pytest

import backprop_lab as bl

NAMES = list(layers.examples(np.random.default_rng(0), 4, 4))


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape)


def spoiled(backward, change):
    """The same backward pass, with its first gradient changed."""

    def wrong(dout, cache):
        found = backward(dout, cache)
        return (change(found[0]), *found[1:]) if isinstance(found, tuple) else change(found)

    return wrong


def with_one_wrong_element(gradient):
    gradient.flat[gradient.size // 3] += np.abs(gradient).max()
    return gradient


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(4))
def test_a_right_layer_is_right_and_a_planted_mistake_is_wrong(name, dtype, seed):
    rng = np.random.default_rng(seed)
    forward, backward, *inputs = layers.examples(rng, 4 + 9 * seed, 4 + 6 * seed)[name]
    is_float = [isinstance(each, np.ndarray) and each.dtype == float for each in inputs]
    inputs = [each.astype(dtype) if cast else each for each, cast in zip(inputs, is_float)]
    verdict = bl.check_layer(forward, backward, *inputs)
    assert verdict and verdict.outcome == "right", verdict
    for change in (np.negative, lambda dx: 1.01 * dx, np.flipud, with_one_wrong_element):
        verdict = bl.check_layer(forward, spoiled(backward, change), *inputs)
        assert not verdict and verdict.outcome == "wrong", (change, verdict)


@pytest.mark.parametrize(
    ("dw", "words"),
    [
        (lambda x, dout: -x.T @ dout, "is wrong. It has the wrong sign."),
        (lambda x, dout: dout.T @ x, "is wrong. It is the transpose"),
        (lambda x, dout: x.T @ dout / 4, "is wrong. It is 0.25 times the right gradient."),
        (lambda x, dout: x.T @ np.ones_like(dout), "is wrong. It ignores the upstream gradient"),
        (lambda x, dout: 0 * x.T @ dout, "is wrong. It is 0 everywhere."),
        (lambda x, dout: np.log(x.T) @ dout, "is wrong. It holds NaN"),
        (lambda x, dout: x.T**3 @ dout, "is wrong.\n"),
        (
            lambda x, dout: x * dout,
            "has shape (4, 3). It must have the shape of w",
        ),
    ],
)
def test_a_simple_pattern_is_named_for_the_input_that_has_it(dw, words):
    def backward(dout, cache):
        return dout @ cache[1].T, dw(cache[0], dout), dout.sum(0)

    verdict = bl.check_layer(layers.affine, backward, normal(4, 3), normal(3, 3), normal(3))
    assert verdict.outcome == "wrong" and f"The gradient for w {words}" in verdict.message
    assert "for x is wrong" not in verdict.message and "for b is wrong" not in verdict.message


def test_the_table_has_their_numbers_beside_the_true_ones():
    verdict = bl.check_layer(lambda a: (3 * a).sum(), lambda: np.array([3.0, 5.0]), np.ones(2))
    assert verdict.tables[0].rows == [("a[0]", "3", "3"), ("a[1]", "5", "3")]
    assert "Numerical gradient" in repr(verdict) and ">a[1]</td>" in verdict._repr_html_()


def test_repeated_indices_in_a_large_table_are_not_missed():
    def overwriting(dout, cache):
        dtable = np.zeros(cache[1])
        dtable[cache[0]] += dout
        return dtable

    indices, table = np.array([*range(50), 7]), normal(1000, 100)
    assert bl.check_layer(layers.embedding, layers.embedding_backward, indices, table)
    verdict = bl.check_layer(layers.embedding, overwriting, indices, table)
    assert verdict.outcome == "wrong" and "table[7, " in repr(verdict)


def test_a_large_layer_is_sampled():
    calls = []

    def forward(x):
        calls.append(1)
        return layers.relu(x)

    assert bl.check_layer(forward, layers.relu_backward, normal(100, 1000).round(1))
    assert len(calls) < 200


class Dense:
    """It has dropout, and its backward pass updates its weights."""

    def __init__(self):
        self.w, self.rng = normal(3, 2).astype(np.float32), np.random.default_rng(1)

    def forward(self, x):
        self.mask = self.rng.random(x.shape) < 0.7
        x *= self.mask
        self.x = x
        return x @ self.w

    def backward(self, dout, rate=0.1):
        dx = dout @ self.w.T * self.mask
        self.w -= rate * self.x.T @ dout
        dout[:] = 0
        return dx


def test_a_layer_object_that_works_in_place_is_right_and_is_left_as_it_was():
    layer, x = Dense(), normal(4, 3)
    assert bl.check_layer(layer.forward, layer.backward, x)
    assert np.array_equal(layer.w, Dense().w) and np.array_equal(x, normal(4, 3))


def test_backward_may_take_the_inputs_again():
    def forward(x, slope):
        x[x < 0] *= slope
        return x

    assert bl.check_layer(forward, lambda d, x, slope: d * np.where(x < 0, slope, 1), normal(9), -2)
    assert bl.check_layer(np.tanh, lambda d, x: d / np.cosh(x) ** 2, normal(9))


def test_pytorchs_own_gradients_are_right(torch):
    def forward(x, w):
        x.requires_grad_(), w.requires_grad_()
        out = torch.nn.functional.conv2d(x, w).relu()
        return out, (out, x, w)

    def backward(dout, cache):
        return torch.autograd.grad(cache[0], cache[1:], dout)

    x, w = (torch.tensor(each).float() for each in (normal(2, 3, 6, 6), normal(4, 3, 3, 3)))
    assert bl.check_layer(forward, backward, x, w)


@pytest.mark.parametrize("result_type", [np.float32, np.float64])
@pytest.mark.parametrize("size", [1e-3, 1, 30, 1e4])
@pytest.mark.parametrize("name", NAMES)
def test_rounding_inside_a_right_layer_never_makes_it_wrong(name, size, result_type):
    forward, backward, *inputs = layers.examples(np.random.default_rng(0), 6, 8)[name]

    def rounding(*given):
        is_float = [getattr(each, "dtype", None) == np.float64 for each in given]
        out, cache = forward(*(np.float32(size * a) if f else a for a, f in zip(given, is_float)))
        return out.astype(result_type) / size, cache

    assert bl.check_layer(rounding, backward, *inputs).outcome != "wrong"


def test_a_true_gradient_of_zero_is_right():
    def backward(dout, p):
        dx = layers.softmax_backward(dout, p)
        return dx, dx.sum(1, keepdims=True)

    assert bl.check_layer(lambda x, b: layers.softmax(x + b), backward, normal(4, 3), normal(4, 1))


def test_a_scale_of_one_does_not_hide_a_missing_factor():
    def backward(dout, cache):
        return layers.batch_norm_backward(dout, (cache[0], 1, cache[2]))

    inputs = normal(5, 3), np.ones(3), np.zeros(3), {"running_mean": 0.0}
    assert bl.check_layer(layers.batch_norm, backward, *inputs).outcome == "wrong"
    assert inputs[3] == {"running_mean": 0.0}


def squared_error(first, second):
    return ((first - second) ** 2).sum()


def test_a_loss_needs_no_gradient_for_its_targets():
    verdict = bl.check_layer(squared_error, lambda d, a, b: 2 * d * (a - b), normal(5), np.ones(5))
    assert verdict and "no gradient for second" in verdict.message
    verdict = bl.check_layer(squared_error, lambda d, a, b: 2 * (a - b), normal(5), np.ones(5))
    assert verdict.outcome == "wrong" and "ignores the upstream" in verdict.message


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ((..., ..., normal(3)), "not attempted"),
        ((lambda x: None, layers.relu_backward, normal(3)), "not attempted"),
        ((normal(3), layers.relu_backward, normal(3)), "without brackets"),
        ((layers.affine, layers.affine_backward, normal(3)), "called with 1 input"),
        ((layers.relu, layers.relu_backward, np.array([1, 2])), "array of floats"),
        ((layers.relu, lambda dout: dout, normal(3)), "backward(dout, cache)"),
        ((layers.relu, lambda dout, x: None, normal(3)), "returned nothing"),
        ((layers.relu, lambda dout, x: {"x": dout}, normal(3)), "not a dict"),
        ((layers.relu, lambda dout, x: (dout, dout), normal(3)), "returned 2 values"),
        ((layers.relu, layers.relu_backward, -np.ones(3)), "no gradient to measure"),
        ((layers.relu, layers.relu_backward, np.full(3, np.nan)), "NaN or infinity"),
        ((np.log, lambda d, x: d / x, -np.ones(3)), "NaN or infinity"),
        ((lambda x: (x, x, x), lambda d: d, normal(3)), "a pair (out, cache)"),
        ((lambda x: x @ x, lambda d: d, normal(2, 3)), "stopped at line"),
        ((lambda x: x * np.random.default_rng().random(), lambda d: d, normal(3)), "seed them"),
        ((lambda x, lock: x, lambda d: d, normal(3), threading.Lock()), "cannot be copied"),
        ((lambda x: np.minimum(x, 0.7), lambda d: 0 * d, np.ones(3)), "no gradient to measure"),
        ((lambda x: abs(x - 0.9), lambda d: d, np.ones(9)), "but not for other values"),
        ((squared_error, lambda d, a, b: 2 * d * (b - a), np.ones(5), normal(5)), "meant second"),
    ],
)
def test_what_cannot_be_judged_is_unsure_and_says_why(given, words):
    verdict = bl.check_layer(*given)
    assert not verdict and verdict.outcome == "unsure" and words in verdict.message, verdict


def test_every_kind_of_check_has_an_outcome():
    assert bl.check(bl.mistakes.correct).outcome == "right"
    assert bl.check(bl.mistakes.sign).outcome == "wrong"
    assert bl.check(...).outcome == "unsure"
    assert bl.check_sigmoid(lambda x: None).outcome == "unsure"
