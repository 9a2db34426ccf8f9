"""Five plausible wrong answers to every exercise, and what each must be told."""

import numpy as np
import pytest

import backprop_lab as bl
from backprop_lab.teaching.exercises.exercise_list import EXERCISES


def sigmoid(net):
    return 1 / (1 + np.exp(-net))


def with_bias(a):
    return np.column_stack([a, np.ones(len(a))])


def with_one_weight(row, value):
    w1 = np.full((3, 2), 0.5)
    w1[row, 0] = value
    return w1


def layers(layer):
    def forward(weights, patterns):
        found = [patterns]
        for w in weights:
            found.append(layer(found[-1], w))
        return found

    return forward


def check_two_layers(hidden_deltas):
    """Check exercise 9.4's network, with this function for its hidden deltas."""

    def predict(net, x):
        return sigmoid(net["W2"] @ np.tanh(net["W1"] @ x + net["b1"]) + net["b2"])

    def update(net, x, y):
        a1, dz2 = np.tanh(net["W1"] @ x + net["b1"]), predict(net, x) - y
        dz1 = hidden_deltas(net["W2"], dz2, a1)
        for w, b, dz, below in (("W2", "b2", dz2, a1), ("W1", "b1", dz1, x)):
            net[w] -= 0.5 * dz @ below.T / x.shape[1]
            net[b] -= 0.5 * dz.mean(axis=1, keepdims=True)

    shapes = {"W1": (3, 2), "b1": (3, 1), "W2": (1, 3), "b2": (1, 1)}
    xor, net = bl.dataset("xor"), {name: np.ones(shape) for name, shape in shapes.items()}
    return bl.check_model(net, predict, update, xor.patterns.T, xor.targets.T)


H1, H2 = sigmoid(0.1), sigmoid(0.9)  # lesson 2's hidden activations for the inputs 0 and 1
OUT = sigmoid(0.7 * H1 - 0.6 * H2 + 0.2)
DELTA = (1 - OUT) * OUT * (1 - OUT)
DELTA_H2 = -0.6 * DELTA * H2 * (1 - H2)
SHOWS = "what it was given"  # an unrecognised answer is shown beside its inputs

WRONG = {
    "1.1": [(6, "units"), (9, "four weights"), (12, "one short"), (15, "input"), (14, "Count")],
    "1.2": [
        ([-4.3, -4.3, 6.45], "0.104, which is not within 0.1 of 0. All four are on the right side"),
        ([-2, -2, 3], "larger in size"),
        ([10, 10, -15], "must be above 0"),
        ([-10, -10, 5], "must be above 0"),
        ([-10, -10, 25], "pattern 1 1 the output is 0.993"),
    ],
    "1.3": [
        ([10, 10, -5], "pattern 1 1"),
        ([1, -1, -0.5], "larger in size"),
        ([10, -10, 5], "below 0"),
        ([-10, 10, 5], "must be"),
        ([10, -10], "shape"),
    ],
    "2.1": [
        (0.9, "net input"),
        (H1, "for h1"),
        (1 - H2, "inside the exponential"),
        (0.71, "four decimal places"),
        (sigmoid(0.8), "second column"),
    ],
    "2.2": [
        (-DELTA_H2, "sign"),
        (DELTA_H2 * 0.7 / 0.6, "h1's weight"),
        (-0.6 * DELTA * H1 * (1 - H1), "Multiply the delta"),  # it could be the output's slope
        (-0.6 * DELTA * OUT * (1 - OUT), "Multiply the delta"),
        (-0.6 * DELTA, "activation move"),
        (-0.014, "four decimal places"),
    ],
    "2.3": [
        (DELTA_H2, "length of the step"),
        (-0.5 * DELTA_H2, "sign"),
        (0.1 + 0.5 * DELTA_H2, "weight itself"),
        (0.0101, "for h1"),
        (0, "what the bias unit sends"),
    ],
    "2.4": [
        (lambda o, d, eta: o.T @ d, "η"),
        (lambda o, d, eta: -eta * o.T @ d, "wrong sign"),
        (lambda o, d, eta: eta * d.T @ o, "wrong way round"),
        (lambda o, d, eta: eta * o @ d, "shapes (5, 4) and (5, 2). The left one needs to be trans"),
        (lambda o, d, eta: eta + o.T @ d, SHOWS),
    ],
    "3.1": [
        (lambda x: sigmoid(-x), "falls"),
        (lambda x: 1 / 1 + np.exp(-x), "brackets"),
        (lambda x: 1 / (1 + np.e ^ -x), "not ^"),
        (np.tanh, SHOWS),
        (lambda x: 1 / (1 - np.exp(-x - 9)), SHOWS),
    ],
    "3.2": [
        (layers(lambda a, w: with_bias(a) @ w), "weighted sum"),
        (layers(lambda a, w: sigmoid(a @ w[:-1])), "left out"),
        (layers(lambda a, w: sigmoid(a @ w)), "with_bias"),
        (layers(lambda a, w: sigmoid(a @ w[1:] + w[0])), "bias is not where"),
        (layers(lambda a, w: np.tanh(with_bias(a) @ w)), SHOWS),
    ],
    "3.3": [
        (lambda o, t: t - o, "activation move"),
        (lambda o, t: (o - t) * o * (1 - o), "wrong sign"),
        (lambda o, t: (t - o) * sigmoid(o) * (1 - sigmoid(o)), "wrong quantity"),
        (lambda o, t: (o - t) * t * (1 - t), "changed places"),
        (lambda o, t: t - o * o * (1 - o), SHOWS),
    ],
    "3.4": [
        (lambda h, w, d: d @ w[:-1].T, "activation move"),
        (lambda h, w, d: d @ w[1:].T * h * (1 - h), "bias is not where"),
        (lambda h, w, d: d @ w.T * h * (1 - h), "takes no blame"),
        (lambda h, w, d: d @ w[:-1] * h * (1 - h), "columns"),
        (lambda h, w, d: d @ w[:-1].T * h, SHOWS),
    ],
    "3.5": [
        (bl.mistakes.sign, "wrong sign"),
        (bl.mistakes.no_momentum, "if α were 0"),
        (bl.mistakes.updated_weights, "already been updated"),
        (bl.mistakes.returns_weights, "weight itself"),
        (lambda *given: bl.mistakes.correct(*given)[::-1], "reverse order"),
    ],
    "4.1": [(1.9, "second step"), (5, "0.8"), (9, "adds"), (0.1, "divided"), (0.9, "Add up")],
    "4.2": [(0.4, "upside"), (1.6, "η × α"), (5, "no momentum"), (1, "same"), (0.625, "same")],
    "4.3": [
        ([1, 0.8], "after 504 epochs"),
        ([1, 0.95], "after 204 epochs"),
        ([50, 0], "unsolved"),
        ([0.95, 3], "momentum α"),
        ([3], "shape"),
    ],
    "5.1": [
        (with_one_weight(2, 10), "A smaller change"),
        (with_one_weight(2, 100), "A smaller change"),
        (with_one_weight(0, 0.5 + 1e-15), "A larger change"),
        (np.arange(6.0).reshape(3, 2), "just one"),
        (with_one_weight(0, -0.5).T, "wrong way round"),
    ],
    "5.2": [
        (0.9933, "the activity. What"),
        (-20, "not the net input"),
        (0.25, "of 0"),
        (0.007, "four decimal places"),
        (0.5, "First find"),
    ],
    "5.3": [(11, "lesson's own"), (0, "not stuck"), (1, "not stuck"), (-1, "seed"), (2.5, "seed")],
    "6.1": [
        (lambda x, w: with_bias(x) @ w, "weighted sum"),
        (lambda x, w: sigmoid(x @ w[:-1]), "left out"),
        (lambda x, w: sigmoid(x @ w), "with_bias"),
        (lambda x, w: sigmoid(with_bias(x) @ w).T, "wrong way round"),
        (lambda x, w: sigmoid(x @ w[:-1]) + w[-1], SHOWS),
    ],
    "6.2": [(2, "4 patterns"), (3, "8 patterns"), (5, "32"), (8, "256"), (16, "65,536")],
    "6.3": [
        ([1, 1, 1, -1, -1, -1], "not symmetric, but its sum is 0"),
        ([1, 2, 3, -3, -2, -1], "not symmetric, but its sum is 0"),
        ([1, 2, 4, 4, 2, 1], "is symmetric, but"),
        ([1, 2, 4, -1, -2, -4], "symmetric, but"),
        ([1, 2, 4], "shape"),
    ],
    "7.1": [
        (lambda w: w.T, "to the front"),
        (lambda w: np.roll(w, 1, axis=0), "wrong way round"),
        (lambda w: w.T[:, :-1], "should have (2, 4)"),
        (lambda w: w.T[:, ::-1], SHOWS),
        (lambda w: np.roll(w.T, -1, axis=1), SHOWS),
    ],
    "7.2": [
        (0.0625, "0.5 is the activity"),
        (0.25, "one layer"),
        (0.0156, "three layers"),
        (1, "multiplied"),
        (0.00098, "five layers"),
    ],
    "7.3": [
        *((name, "other changes") for name in ("factor-two", "missing-slope", "sign", "shape")),
        ("too small", "Choose from"),
    ],
    "8.1": [
        (lambda a, b: (b - b.mean(0)) / b.std(0), "test set's own"),
        (lambda a, b: (b - a.mean()) / a.std(), "axis"),
        (lambda a, b: b - a.mean(0), "Now divide"),
        (lambda a, b: (b - a.mean(0)) / a.var(0), "variance"),
        (lambda a, b: b - a.mean(0) / a.std(0), SHOWS),
    ],
    "8.2": [
        (np.argmin, "count from 1"),
        (np.min, "least SSE. After which"),
        (lambda sse: np.argmax(sse) + 1, "largest"),
        (lambda sse: np.argmax(np.diff(sse) > 0) + 1, "first rises"),
        (len, "Find where"),
    ],
    "8.3": [(0, "more"), (0.1, "more"), (10, "less"), (1000, "less"), (-1, "weight_decay")],
    "9.1": [
        (lambda w, b, a: w @ a + b, "weighted sum"),
        (lambda w, b, a: sigmoid(w @ a), "left out"),
        (lambda w, b, a: sigmoid(w @ a) + b, "before the sigmoid"),
        (lambda w, b, a: sigmoid(a @ w + b), "as many columns"),
        (lambda w, b, a: sigmoid(w * a + b), "Should this be @"),
    ],
    "9.2": [(4, "the half"), (0.5, "a mean too"), (8, "larger"), (0.25, "grow"), (1, "factor")],
    "9.3": [
        (0.0025, "variance"),
        (20, "smaller"),
        (0.0866, "uniform"),
        (1, "√inputs"),
        (0.5, "√inputs"),
    ],
    "9.4": [
        (lambda w, d, a: w.T @ d, "activation move"),
        (lambda w, d, a: w.T @ d * a * (1 - a), "another activation function"),
        (lambda w, d, a: w.T @ d * (1 - np.tanh(a) ** 2), "wrong quantity"),
        (lambda w, d, a: d * (1 - a**2), "weights to the next layer"),
        (lambda w, d, a: w.T @ d * (1 - a) ** 2, "change to model['W1'] does not follow"),
    ],
}
CHECKS = {
    "3.1": bl.check_sigmoid,
    "3.2": bl.check_forward,
    "3.3": bl.check_output_deltas,
    "3.4": bl.check_hidden_deltas,
    "3.5": bl.check,
    "9.4": check_two_layers,
}


@pytest.mark.parametrize("number", [*EXERCISES, *CHECKS])
@pytest.mark.parametrize("k", range(5))
def test_a_hint_is_true_of_the_answer_given(number, k):
    answer, hint = WRONG[number][k]
    if number in CHECKS:
        verdict = CHECKS[number](answer)
    else:
        verdict = bl.exercise(number, answer, pattern=[0, 1])
    assert not verdict and hint in verdict.message


@pytest.mark.parametrize("number", EXERCISES)
@pytest.mark.parametrize(
    "answer", [-7.5, "words", [1, 1], [1, 1, 1], [1] * 6, lambda *a: a[0], np.nan]
)
def test_any_other_wrong_answer_gets_a_verdict_and_never_a_traceback(number, answer):
    verdict = bl.exercise(number, answer)
    assert not verdict and len(verdict.message) > 8


def test_fair_variations_are_accepted():
    assert bl.exercise("8.2", lambda sse: np.where(sse == sse.min())[0] + 1)
    assert bl.exercise("7.3", "Mean_not sum")
    assert bl.exercise("8.1", lambda a, b: (b - a.mean(0)) / a.std(0, ddof=1))


def test_the_released_lesson_2_keeps_its_answers():
    assert bl.exercise("2.1", 0.4256) and bl.exercise("2.2", -0.0147)


def test_what_is_to_be_worked_by_hand_shows_its_inputs():
    verdict = bl.check_output_deltas(lambda o, t: t * o)
    tables = dict(verdict.compared.tables())
    o, t = tables["outputs"], tables["targets"]
    assert tables["The right deltas_out"] == pytest.approx((t - o) * o * (1 - o))
    assert "targets" in verdict._repr_html_() and "targets:" in repr(verdict)


def test_every_bright_cell_of_the_map_is_accepted_whichever_start_it_loads():
    lab = bl.Lab()
    study = lab.study("map", tries=5, max_epochs=99)
    bright = [run for run in study.shown().ravel() if study.solved[run]]
    for run in bright[::10]:
        lab.visit(study, run)
        assert bl.exercise("4.3", [lab.eta, lab.alpha])
    assert len(bright) > 100


@pytest.mark.parametrize("decay", [0.2, 0.5, 3])
def test_a_right_answer_to_8_3_gets_no_diagnosis(decay):
    noisy = {"noise": 0.6, "held_out": 0.88, "hidden": 24, "batch_size": None, "goal": None}
    lab = bl.Lab("moons", eta=0.01, loss="cross_entropy", weight_decay=decay, **noisy)
    lab.advance(3000)
    assert bl.exercise("8.3", decay) and lab.diagnosis is None


@pytest.mark.parametrize(
    ("number", "function", "words"),
    [
        ("2.4", lambda o, d, eta: eta * o @ d, "left one needs to be transposed"),
        ("2.4", lambda o, d, eta: eta * d @ o, "shapes (5, 2) and (5, 4)."),
        ("9.1", lambda w, b, a: sigmoid(a @ w + b), "wrong order"),
        ("9.1", lambda w, b, a: sigmoid(w.T @ a + b), "left one needs to be transposed"),
        ("3.4", lambda h, w, d: d @ w[:-1] * h * (1 - h), "right one needs to be transposed"),
        ("3.4", lambda h, w, d: d @ w.T * h * (1 - h), "column for the bias"),
        ("3.4", lambda h, w, d: h @ w, "The two arrays have shapes"),
    ],
)
def test_an_error_about_shapes_gets_only_advice_that_is_proved(number, function, words):
    check = bl.check_hidden_deltas if number == "3.4" else lambda f: bl.exercise(number, f)
    message = check(function).message
    assert words in message and "stopped at line" in message and "with_bias" not in message
