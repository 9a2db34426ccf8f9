"""Checks for the small functions that a learner writes on the way to a whole update rule.

Each check compares the function's answer with the right one, and with some likely wrong ones.
`patterns` are the inputs, with a row for each example. "Above" means the next layer, and an
"activity" is an activation. The last row of a weight matrix holds the biases.
"""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from ...engine.activations import sigmoid, sigmoid_derivative
from ...engine.matrices import Layers, Matrix, without_bias
from ...engine.step import Step
from ..mistakes.descriptions import CHANGES_ITS_ARGUMENTS, DESCRIPTIONS, SHAPE
from .learner_code import Function, as_matrix, call_learner, is_unchanged
from .sample_networks import agree, correct_step, sample_networks
from .verdict import CheckStopped, Comparison, Verdict

NamedArguments = Mapping[str, Matrix | float]  # a function's arguments, by name and in order

EXAMPLE_COUNT = 5  # few enough to work out by hand


class WrongAnswer(NamedTuple):
    """An answer that a learner is likely to give, and the hint for it."""

    values: Matrix
    hint: str
    mistakes: tuple[str, ...] = ()  # the names of any known mistakes that lead to it


def mistaken_answer(mistake: str, values: Matrix) -> WrongAnswer:
    return WrongAnswer(values, DESCRIPTIONS[mistake], (mistake,))


def check_sigmoid(function: Function) -> Verdict:
    """Check `sigmoid(net)`, which must work on a whole matrix at once."""
    net = np.array([[-4.0, -1.0, 0.0], [0.5, 2.0, 6.0]])
    likely = [
        mistaken_answer("sigmoid-sign", sigmoid(-net)),
        WrongAnswer(1 + np.exp(-net), "Check your brackets: what is 1 divided by?"),
    ]
    return check_function(function, {"net": net}, "sigmoid", sigmoid(net), likely)


def check_forward(function: Function) -> Verdict:
    """Check `forward(weights, patterns)`, which lists the inputs and each layer's activations."""
    for hidden_layers in (1, 2):
        step = _sample_step(hidden_layers)
        try:
            arguments = deepcopy(step.weights), step.batch.patterns.copy()
            answer = call_learner(function, *arguments, right=step.activations)
            activations = _as_activations(answer, step.activations)
        except CheckStopped as stop:
            return stop.verdict
        for k, (actual, right) in enumerate(zip(activations, step.activations)):
            if not agree(actual, right):
                return _explain_activations(actual, step, k)
    return Verdict("right", "Right: your forward pass matches, with one hidden layer and with two.")


def check_output_deltas(function: Function) -> Verdict:
    """Check `output_deltas(outputs, targets)`, which gives a delta for each example and output."""
    step = _sample_step(hidden_layers=1)
    outputs, right = step.forward.outputs, step.deltas[-1]
    likely = [
        *_wrong_deltas(right, step.error, outputs),
        mistaken_answer("swapped-targets", -step.error * sigmoid_derivative(step.batch.targets)),
    ]
    given = {"outputs": outputs, "targets": step.batch.targets}
    return check_function(function, given, "deltas_out", right, likely)


def check_hidden_deltas(function: Function) -> Verdict:
    """Check `hidden_deltas(hidden, w_above, deltas_above)`. Only `w_above` includes the bias."""
    step = _sample_step(hidden_layers=1)
    hidden, w_above, deltas_above = step.activations[1], step.weights[1], step.deltas[1]
    right = step.deltas[0]
    likely = [
        *_wrong_deltas(right, deltas_above @ without_bias(w_above).T, hidden),
        mistaken_answer(
            "wrong-bias-row", deltas_above @ w_above[1:].T * sigmoid_derivative(hidden)
        ),
    ]
    given = {"hidden": hidden, "w_above": w_above, "deltas_above": deltas_above}
    return check_function(function, given, "deltas_hid", right, likely)


def check_function(
    function: object,
    arguments: NamedArguments,
    name: str,
    right: Matrix,
    likely: Sequence[WrongAnswer] = (),
) -> Verdict:
    """Check any function that returns one matrix, which the verdict calls `name`."""
    copies = deepcopy(list(arguments.values()))
    try:
        actual = as_matrix(
            call_learner(function, *copies, right=right), f"Your {name}", right.shape
        )
    except CheckStopped as stop:
        return stop.verdict
    if not is_unchanged(copies, list(arguments.values())):
        return Verdict("wrong", DESCRIPTIONS[CHANGES_ITS_ARGUMENTS], (CHANGES_ITS_ARGUMENTS,))
    return _compare(name, actual, right, likely, arguments)


def _compare(
    name: str,
    actual: Matrix,
    right: Matrix,
    likely: Sequence[WrongAnswer],
    arguments: NamedArguments,
) -> Verdict:
    if agree(actual, right):
        return Verdict("right", f"Right: your {name} matches.")
    for wrong in likely:
        if agree(actual, wrong.values):
            return Verdict("wrong", wrong.hint, wrong.mistakes)
    message = "Not yet. Here is what it was given: work one number out by hand, and compare."
    shown = [(title, np.atleast_2d(values)) for title, values in arguments.items()]
    return Verdict("wrong", message, compared=Comparison(name, actual, right, shown))


def _sample_step(hidden_layers: int) -> Step:
    """Work out a correct update, with all its numbers, on a few examples."""
    arguments = sample_networks(hidden_layers)[0].arguments
    patterns, targets = arguments.patterns[:EXAMPLE_COUNT], arguments.targets[:EXAMPLE_COUNT]
    return correct_step(arguments._replace(patterns=patterns, targets=targets))


def _as_activations(answer: object, right: Layers) -> list[Matrix]:
    if not isinstance(answer, list | tuple) or len(answer) != len(right):
        wanted = f"{len(right)} matrices for {len(right) - 1} layers of weights"
        raise CheckStopped(
            f"Return a list of {wanted}: the patterns, then each layer's activities.", SHAPE
        )
    return [as_matrix(part, f"activities[{k}]", right[k].shape) for k, part in enumerate(answer)]


def _explain_activations(actual: Matrix, step: Step, k: int) -> Verdict:
    name, right = f"activities[{k}]", step.activations[k]
    if k == 0:  # the first entry is the inputs themselves
        return _compare(name, actual, right, [], {"patterns": right})
    inputs, w = step.activations[k - 1], step.weights[k - 1]
    likely = [
        mistaken_answer("wrong-bias-row", sigmoid(inputs @ w[1:] + w[0])),
        mistaken_answer("forgot-bias", sigmoid(inputs @ without_bias(w))),
        mistaken_answer("no-sigmoid", step.net_inputs[k - 1]),
    ]
    given = {f"activities[{k - 1}]": inputs, f"weights[{k - 1}]": w}
    return _compare(name, actual, right, likely, given)


def _wrong_deltas(right: Matrix, upstream: Matrix, activations: Matrix) -> list[WrongAnswer]:
    return [
        mistaken_answer("sign", -right),
        mistaken_answer("missing-slope", upstream),
        mistaken_answer(
            "slope-of-wrong-argument", upstream * sigmoid_derivative(sigmoid(activations))
        ),
        mistaken_answer("factor-two", 2 * right),
        mistaken_answer("factor-two", right / 2),
        mistaken_answer("mean-not-sum", right / len(activations)),
    ]
