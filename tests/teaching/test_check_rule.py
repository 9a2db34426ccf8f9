"""check and the smaller checks, and the ready-made rules in `bl.mistakes`.

The wrong rules here are made by editing the source of a right one, so they are independent of the
package's own models of the mistakes.
"""

from collections import Counter
from functools import partial
from itertools import islice, permutations

import numpy as np
import pytest

import backprop_lab as bl
from backprop_lab.teaching.checker.sample_networks import sample_networks
from backprop_lab.teaching.mistakes.known_mistakes import (
    COMMON_MISTAKES,
    LayerRange,
    Variant,
    changes_under,
)

STUDENT_RULE = """
def sig(z): return 1 / (1 + np.exp(-z))
def bias(a): return np.c_[a, np.ones(len(a))]
def rule(weights, patterns, targets, eta, alpha, last):
    acts = [patterns]
    for w in weights:
        acts.append(sig(bias(acts[-1]) @ w))
    o = acts[-1]
    e = targets - o
    d = e * o * (1 - o)
    out = []
    for k in reversed(range(len(weights))):
        g = bias(acts[k]).T @ d
        dw = eta * g + alpha * last[k]
        out.insert(0, dw)
        h = acts[k]
        d = d @ weights[k][:-1].T * h * (1 - h)
    return out
"""


def student(*edits):
    """Make the student's rule, with each (old, new) pair of texts replaced in its source."""
    source = STUDENT_RULE
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    names = {"np": np}
    exec(source, names)
    return names["rule"]


EDITS = [
    ("sign", "targets - o", "o - targets"),
    ("sign", "out.insert(0, dw)", "out.insert(0, -dw)"),
    ("sign", "h * (1 - h)", "h * (h - 1)"),
    ("missing-slope", "e * o * (1 - o)", "e"),
    ("missing-slope", " * h * (1 - h)", ""),
    ("slope-of-wrong-argument", "h = acts[k]", "h = sig(acts[k])"),
    ("slope-of-wrong-argument", "e * o * (1 - o)", "e * sig(o) * (1 - sig(o))"),
    ("updated-weights", "weights[k][:-1]", "(weights[k] + dw)[:-1]"),
    ("updated-weights", "weights[k][:-1]", "(weights[k] + eta * g)[:-1]"),
    ("bias-not-learning", "out.insert", "dw[-1] = 0; out.insert"),
    ("bias-not-learning", "dw = eta", "g[-1] *= k > 0; dw = eta"),
    ("wrong-bias-row", "[:-1].T", "[1:].T"),
    ("wrong-bias-row", "np.c_[a, np.ones(len(a))]", "np.c_[np.ones(len(a)), a]"),
    ("error-not-delta", "d = d @ weights[k][:-1].T * h", "e = e @ weights[k][:-1].T; d = e * h"),
    ("error-not-delta", "d = d @", "d = (e if k == len(weights) - 1 else d) @"),
    ("mean-not-sum", "eta * g", "eta * g / len(patterns)"),
    ("mean-not-sum", "e = targets - o", "e = (targets - o) / o.size"),
    ("factor-two", "e = targets - o", "e = 2 * (targets - o)"),
    ("factor-two", "eta * g", "eta * g / 2"),
    ("no-momentum", " + alpha * last[k]", ""),
    ("no-momentum", "alpha * last[k]", "alpha * last[k] * (k == 0)"),
    ("returns-weights", "out.insert(0, dw)", "out.insert(0, weights[k] + dw)"),
    ("shape", "out.insert(0, dw)", "out.append(dw)"),
    ("shape", "out.insert(0, dw)", "out.insert(0, dw[:-1])"),
    ("shape", "return out", "return out[0]"),
    ("changes-its-arguments", "h = acts[k]", "h = acts[k]; last[k] = dw"),
    ("changes-its-arguments", "e = targets - o", "targets -= o; e = targets"),
]


@pytest.mark.parametrize(("name", "old", "new"), EDITS)
def test_a_mistake_is_named(name, old, new):
    verdict = bl.check(student((old, new)))
    assert not verdict and verdict.mistakes == (name,) and "@" not in verdict.message


@pytest.mark.parametrize("pair", [(0, 19), (4, 7), (15, 17), (9, 11), (3, 21)])
def test_two_mistakes_are_both_named(pair):
    verdict = bl.check(student(*(EDITS[k][1:] for k in pair)))
    assert set(verdict.mistakes) == {EDITS[k][0] for k in pair}


# A student's rule with a line for each idea, so that any line can be spoilt in any layer.
LONGHAND = {
    "forward": [
        "w = weights[k]",
        "net = acts[k] @ w[:-1] + w[-1]",
        "nets.append(net)",
        "acts.append(1 / (1 + np.exp(-net)))",
    ],
    "backward": [
        "w, x, o = weights[k], acts[k], acts[k + 1]",
        "d = e * o * (1 - o)",
        "g, b = x.T @ d, d.sum(axis=0)",
        "grad = np.vstack([g, b])",
        "dw = eta * grad + alpha * last[k]",
        "out[k] = dw",
        "e = d @ w[:-1].T",
    ],
}
BIAS_FIRST_FORWARD = "net = w[0] + acts[k] @ w[1:]"
BIAS_FIRST_GRAD = "grad = np.vstack([b, g])"
BIAS_FIRST_BACKWARD = "e = d @ w[1:].T"
FORMS = {  # each line replaces the one that sets the same name
    ("sign", "gradient"): ["dw = alpha * last[k] - eta * grad"],
    ("sign", "delta"): ["d = e * o * (o - 1)"],
    ("sign", "whole change"): ["dw = -(eta * grad + alpha * last[k])"],
    ("sign", "momentum"): ["dw = eta * grad - alpha * last[k]"],
    ("missing-slope", "delta"): ["d = e"],
    ("slope-of-wrong-argument", "sigmoid twice"): ["d = e * np.exp(-o) / (1 + np.exp(-o)) ** 2"],
    ("slope-of-wrong-argument", "net input"): ["d = e * nets[k] * (1 - nets[k])"],
    ("updated-weights", "with momentum"): ["e = d @ (w + dw)[:-1].T"],
    ("updated-weights", "without momentum"): ["e = d @ (w[:-1] + eta * g).T"],
    ("bias-not-learning", "frozen"): ["out[k] = np.vstack([dw[:-1], np.zeros(len(b))])"],
    ("bias-not-learning", "only momentum"): ["grad = np.vstack([g, np.zeros(len(b))])"],
    ("wrong-bias-row", "backward"): [BIAS_FIRST_BACKWARD],
    ("wrong-bias-row", "backward, from a bias that is first"): [
        "e = d @ np.vstack([w[-1], w[:-2]]).T"
    ],
    ("wrong-bias-row", "throughout"): [BIAS_FIRST_FORWARD, BIAS_FIRST_GRAD, BIAS_FIRST_BACKWARD],
    ("wrong-bias-row", "gradient"): [BIAS_FIRST_GRAD],
    ("wrong-bias-row", "ones first"): [BIAS_FIRST_FORWARD, BIAS_FIRST_GRAD],
    ("wrong-bias-row", "forward"): [BIAS_FIRST_FORWARD],
    ("wrong-bias-row", "forward and backward"): [BIAS_FIRST_FORWARD, BIAS_FIRST_BACKWARD],
    ("error-not-delta", "sent back"): ["e = e @ w[:-1].T"],
    ("mean-not-sum", "examples"): ["g, b = x.T @ d / len(x), d.mean(axis=0)"],
    ("mean-not-sum", "examples and outputs"): ["grad = np.vstack([g, b]) / targets.size"],
    ("mean-not-sum", "bias only"): ["g, b = x.T @ d, d.mean(axis=0)"],
    ("mean-not-sum", "all but bias"): ["g, b = x.T @ d / len(x), d.sum(axis=0)"],
    ("mean-not-sum", "each delta"): ["d = e * o * (1 - o) / len(x)"],
    ("mean-not-sum", "whole change"): ["dw = (eta * grad + alpha * last[k]) / len(x)"],
    ("factor-two", "doubled"): ["grad = 2 * np.vstack([g, b])"],
    ("factor-two", "halved"): ["grad = 0.5 * np.vstack([g, b])"],
    ("factor-two", "each delta"): ["d = 2 * e * o * (1 - o)"],
    ("no-momentum", "dropped"): ["dw = eta * grad"],
    ("returns-weights", "new weights"): ["out[k] = w + dw"],
    ("returns-weights", "old weights"): ["out[k] = w"],
    ("bias-summed-without-axis", "sum"): ["g, b = x.T @ d, np.zeros(d.shape[1]) + d.sum()"],
    ("output-delta-reused", "as its own"): ["d = e * o * (1 - o) if k == top else OUT + 0 * o"],
    ("output-delta-reused", "sent back again"): ["e = (d if k == top else OUT + 0 * d) @ w[:-1].T"],
    ("error-not-through-weights", "delta"): ["e = d.sum(axis=1, keepdims=True) + 0 * x"],
    ("error-not-through-weights", "error"): ["e = e.sum(axis=1, keepdims=True) + 0 * x"],
}
WHERE = {
    LayerRange.ALL: "True",
    LayerRange.OUTPUT: "k == top",
    LayerRange.HIDDEN: "k < top",
    LayerRange.FIRST: "k == 0",
    LayerRange.LAST_HIDDEN: "k == top - 1",
    LayerRange.ALL_BUT_FIRST: "k > 0",
}


def longhand(wrong_lines, where="True"):
    """Make the longhand rule, with wrong lines in each layer k for which `where` is true."""
    instead = {line.split(" = ")[0]: line for line in wrong_lines}

    def loop_body(lines):
        for right in lines:
            wrong = instead.get(right.split(" = ")[0], right)
            yield f"        if {where}: {wrong}"
            yield f"        else: {right}"

    source = [
        "def rule(weights, patterns, targets, eta, alpha, last):",
        "    acts, nets, out, top = [patterns], [], list(weights), len(weights) - 1",
        "    for k in range(top + 1):",
        *loop_body(LONGHAND["forward"]),
        "    e = targets - acts[-1]",
        "    OUT = (e * acts[-1] * (1 - acts[-1])).sum(axis=1, keepdims=True)",
        "    for k in range(top, -1, -1):",
        *loop_body(LONGHAND["backward"]),
        "    return out",
    ]
    names = {"np": np}
    exec("\n".join(source), names)
    return names["rule"]


def assert_same_changes(variants, rule):
    arguments = sample_networks(3)[0].arguments
    for ours, theirs in zip(changes_under(variants, arguments), rule(*arguments), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-9)


def test_every_form_and_place_has_a_students_version():
    assert set(FORMS) == {(name, form) for name, forms in COMMON_MISTAKES.items() for form in forms}
    assert set(WHERE) == set(LayerRange)
    assert bl.check(longhand([]))


@pytest.mark.parametrize("layers", LayerRange, ids=lambda layers: layers.name)
@pytest.mark.parametrize(("name", "form"), FORMS)
def test_every_form_of_every_mistake_gets_its_own_name(name, form, layers):
    lines = FORMS[name, form]
    rule = longhand(lines, WHERE[layers])
    assert_same_changes([Variant(name, form, layers)], rule)
    verdict = bl.check(rule)
    if layers is LayerRange.FIRST and all(line.startswith("e = ") for line in lines):
        assert verdict  # what the first layer sends back is never used
    elif layers is LayerRange.OUTPUT and name == "output-delta-reused":
        assert verdict  # the output layer should use the output delta
    else:
        assert not verdict and verdict.mistakes == (name,)


def test_any_number_of_mistakes_combine_in_any_order():
    forms = [
        ("missing-slope", "delta"),
        ("sign", "delta"),
        ("factor-two", "each delta"),
        ("updated-weights", "with momentum"),
        ("wrong-bias-row", "backward"),
    ]
    rule = longhand(["d = -2 * e", "e = d @ (w + dw)[1:].T"])
    for order in permutations(forms):
        assert_same_changes([Variant(name, form) for name, form in order], rule)


@pytest.mark.parametrize("name", bl.mistakes.ALL)
def test_each_ready_made_rule_makes_the_mistake_that_it_is_called_after(name):
    rule = getattr(bl.mistakes, name.replace("-", "_"))
    assert rule is bl.mistakes.ALL[name] and rule.__name__ == name.replace("-", "_")
    assert bl.check(rule).mistakes == (name,)


def test_the_mysteries_keep_their_numbers_and_their_secret():
    assert [bl.check(bl.mistakes.mystery(n)).mistake for n in range(11)] == [
        "error-not-delta",
        "updated-weights",
        "sign",
        "mean-not-sum",
        "bias-not-learning",
        "missing-slope",
        "factor-two",
        "wrong-bias-row",
        "slope-of-wrong-argument",
        "no-momentum",
        "error-not-delta",
    ]
    assert repr(bl.mistakes.mystery(2)) == "<rule mystery 2>"


@pytest.mark.parametrize(
    "edit",
    [
        ("return out", "return out"),
        ("return out", "return tuple(dw.tolist() for dw in out)"),
        ("return out", "return (dw.astype('float32') for dw in out)"),
        ("bias(acts[k]).T @ d", "np.einsum('pi,pj->ij', bias(acts[k]), d)"),
        ("bias(acts[k]).T @ d", "sum(np.outer(a, b) for a, b in zip(bias(acts[k]), d))"),
    ],
)
def test_right_answers_in_any_style(edit):
    verdict = bl.check(student(edit))
    assert verdict and verdict.mistake is None


@pytest.mark.parametrize(
    ("edit", "first"),
    [
        (("eta * g", "1.01 * eta * g"), "dw2"),
        (("h * (1 - h)", "h * (1 + h)"), "dw1"),
        (("eta * g", "g * np.nan"), "dw2"),
        (("eta * g", "(1 + alpha) * eta * g"), "dw2"),
        (("out.insert(0, dw)", "out.insert(0, 0 * dw)"), "dw2"),
    ],
)
def test_an_unknown_mistake_gets_no_guess_but_the_first_matrix_that_differs(edit, first):
    verdict = bl.check(student(edit))
    assert not verdict and verdict.mistake is None and verdict.compared[0] == first
    assert f"The right {first}" in verdict._repr_html_()


def test_a_rule_for_one_hidden_layer():
    unpacks = ("acts = [patterns]", "acts = [patterns]; w1, w2 = weights")
    assert bl.check(student(unpacks), hidden_layers=1)
    verdict = bl.check(student(unpacks))
    assert not verdict and "hidden_layers=1" in verdict.message
    assert bl.check(student(unpacks, EDITS[7][1:])).mistake == "updated-weights"


def test_an_exception_points_at_the_learners_line():
    def rule(weights, patterns, targets, eta, alpha, last_changes):
        return [np.dot(patterns, weights[0])]

    verdict = bl.check(rule)
    assert not verdict and verdict.mistake is None
    assert (
        "return [np.dot(patterns, weights[0])]" in verdict.message
        and "ValueError" in verdict.message
    )


def untouched(*_):
    raise NotImplementedError


@pytest.mark.parametrize(
    "blank", [untouched, lambda *_: None, lambda *_: ..., lambda *_: [..., ...]]
)
@pytest.mark.parametrize(
    "check",
    ["check", "check_sigmoid", "check_forward", "check_output_deltas", "check_hidden_deltas"],
)
def test_not_attempted(check, blank):
    verdict = getattr(bl, check)(blank)
    assert not verdict and "not attempted yet" in verdict.message and verdict.mistake is None


def test_the_smaller_checks():
    def sig(z):
        return 1 / (1 + np.exp(-z))

    def forward(weights, patterns, rows=(slice(-1), -1)):
        acts = [patterns]
        for w in weights:
            acts.append(sig(acts[-1] @ w[rows[0]] + w[rows[1]]))
        return acts

    assert bl.check_sigmoid(sig) and bl.check_sigmoid(lambda z: sig(-z)).mistake == "sigmoid-sign"
    assert bl.check_forward(forward)
    assert bl.check_forward(partial(forward, rows=(slice(1, None), 0))).mistake == "wrong-bias-row"
    assert bl.check_output_deltas(lambda o, t: (t - o) * o * (1 - o))
    assert bl.check_output_deltas(lambda o, t: t - o).mistake == "missing-slope"
    assert bl.check_hidden_deltas(lambda h, w, d: d @ w[:-1].T * h * (1 - h))
    assert bl.check_hidden_deltas(lambda h, w, d: d @ w.T).mistake == "shape"


def test_training_with_a_rule():
    net, xor = bl.Network.random([2, 2, 1]), bl.dataset("xor")
    assert bl.train(net, xor, rule=student()).sse == pytest.approx(bl.train(net, xor).sse)
    assert bl.train(net, xor, rule=bl.mistakes.changes_its_arguments).epochs == 504
    lab = bl.Lab(rule=bl.mistakes.factor_two)
    assert lab.step.dw1 == pytest.approx(2 * bl.Lab().step.dw1)


def test_moons_draws_favour_the_first_examples():
    steps = bl.steps(
        bl.Network.random([2, 2, 1]),
        bl.dataset("xor"),
        batch_size=1,
        rule=bl.mistakes.moon_as_printed,
    )
    seen = Counter(int(step.batch.rows[0]) for step in islice(steps, 8000))
    assert [seen[k] / 2000 for k in range(4)] == pytest.approx([2.08, 1.08, 0.58, 0.25], abs=0.06)


def test_an_epoch_that_missed_the_hard_example_is_not_called_solved():
    xor, options = bl.dataset("xor"), {"eta": 0.5, "alpha": 0.9, "batch_size": 1, "seed": 8}
    options["rule"] = bl.mistakes.moon_selection
    run = bl.train(
        bl.Network.random([2, 2, 1], seed=8, weight_range=(0, 1)), xor, max_epochs=100, **options
    )
    lab = bl.Lab(weight_range=(0, 1), **options)
    lab.advance(100)
    assert (
        run.sse.min() < 0.01 < run.network.sse(xor) and run.outcome != "solved" and lab.epoch == 100
    )


@pytest.mark.parametrize(
    ("edit", "hint"),
    [
        (("bias(acts[k]).T", "bias(acts[k])"), "as many columns"),
        (("np.exp(-z)", "np.e ^ -z"), "not ^"),
    ],
)
def test_an_error_gets_a_hint_but_no_name(edit, hint):
    verdict = bl.check(student(edit))
    assert not verdict and verdict.mistake is None and hint in verdict.message


@pytest.mark.parametrize("seed", range(25))
def test_any_number_of_mistakes_are_named_together(seed):
    rng = np.random.default_rng(seed)
    lines = {
        "sign": ("e = targets - o", "e = o - targets"),
        "missing-slope": (" * h * (1 - h)", ""),
        "updated-weights": ("d @ weights[k]", "d @ (weights[k] + dw)"),
        "wrong-bias-row": ("[:-1].T", "[1:].T"),
        "bias-not-learning": ("dw = ", "g[-1] = 0; dw = "),
        "mean-not-sum": ("eta * g", "eta * g / len(patterns)"),
        "factor-two": ("g = bias", "g = 2 * bias"),
        "no-momentum": (" + alpha * last[k]", ""),
        "returns-weights": ("insert(0, dw)", "insert(0, weights[k] + dw)"),
    }
    names = rng.choice(list(lines), 3 + seed % 7, replace=False)
    assert set(bl.check(student(*map(lines.get, names))).mistakes) == set(names)


@pytest.mark.parametrize(
    ("edit", "hint", "names"),
    [
        (("eta * g", "g"), "learning rate η", ("missing-rate",)),
        (("eta * g", "(1 - alpha) * eta * g"), "what η multiplies", ("misplaced-rate",)),
        (
            ("g + alpha * last[k]", "(g + alpha * last[k])"),
            "what η multiplies",
            ("misplaced-rate",),
        ),
        (("h * (1 - h)", "h"), "product of two factors", ("incomplete-slope",)),
        (("alpha * last[k]", "last[k]"), "where is α", ("missing-alpha",)),
        (("eta * g + alpha * last[k]", "g"), "learning rate η", ("no-momentum", "missing-rate")),
        (
            ("e * o * (1 - o)", "-e * targets * (1 - targets)"),
            "changed places",
            ("swapped-targets",),
        ),
        (("e * o * (1 - o)", "e * o"), "product of two factors", ("incomplete-slope",)),
        (("e * o * (1 - o)", "e * o * o"), "Your forward pass is right", ()),
        (("np.exp(-z)", "np.exp(-2 * z)"), "Check the forward pass", ()),
        (("weights[k][:-1]", "weights[k]"), "should the backward pass leave out", ()),
        (("bias(acts[k]).T", "acts[k].T"), "The two arrays have shapes", ()),
        (("bias(acts[-1]) @", "acts[-1] @"), "needs with_bias", ()),
        (("weights[k][:-1].T", "weights[k][:-1]"), "right one needs to be transposed", ()),
        (("eta, alpha, last)", "eta)"), "alpha, last_changes), which returns", ()),
        (("eta, alpha, last)", "eta)"), "check_model", ()),
    ],
)
def test_a_hint_points_at_the_line_that_is_wrong(edit, hint, names):
    verdict = bl.check(student(edit))
    assert not verdict and hint in verdict.message and verdict.mistakes == names
    assert "Check the forward" not in verdict.message or "forward" in hint


TANH = [
    ("sig(bias(acts[-1]) @ w)", "np.tanh(bias(acts[-1]) @ w)"),
    ("o * (1 - o)", "(1 - o**2)"),
    ("h * (1 - h)", "(1 - h**2)"),
]


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([("e * o * (1 - o)", "e")], "cross-entropy"),
        (TANH, "tanh hidden units, tanh outputs"),
        ([*TANH, ("eta * g", "eta * g / len(e)")], "tanh outputs, the mean over the patterns"),
    ],
)
def test_a_right_rule_in_another_convention_is_told_so(edits, words):
    verdict = bl.check(student(*edits))
    assert not verdict and "right in another convention" in verdict.message
    assert words in verdict.message and "check_model" in verdict.message


def test_a_broken_tanh_rule_is_not_called_right():
    message = bl.check(student(*TANH[::2])).message
    assert "right in another" not in message and "Your forward pass has tanh" in message
