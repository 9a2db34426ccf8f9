"""Judging a function that gives one matrix, against the right one and the likely wrong ones.

Checks for the pieces of a rule: the functions that a learner writes on the way to it.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from ...engine.activations import sigmoid, sigmoid_derivative
from ...engine.matrices import Layers, Matrix, without_bias
from ...engine.step import Step
from ..mistakes.descriptions import DESCRIPTIONS
from ..mistakes.known_mistakes import CHANGES_ITS_ARGUMENTS, SHAPE
from .learner_code import as_matrix, call, is_unchanged
from .sample_networks import agree, right_step, trials
from .verdict import Comparison, Rejected, Verdict

Given = Mapping[str, Matrix | float]  # by name, and in order


class WrongAnswer(NamedTuple):
    values: Matrix
    hint: str
    mistakes: tuple[str, ...] = ()  # their names, if they have any


def due_to(mistake: str, values: Matrix) -> WrongAnswer:
    return WrongAnswer(values, DESCRIPTIONS[mistake], (mistake,))


def try_function(
    function: object,
    arguments: Given,
    name: str,
    right: Matrix,
    likely: Sequence[WrongAnswer] = (),
) -> Verdict:
    given = deepcopy(list(arguments.values()))
    try:
        theirs = as_matrix(call(function, *given, right=right), f"Your {name}", right.shape)
    except Rejected as rejection:
        return rejection.verdict
    if not is_unchanged(given, list(arguments.values())):
        return Verdict("wrong", CHANGES_ITS_ARGUMENTS.hint, (CHANGES_ITS_ARGUMENTS.name,))
    return compare(name, theirs, right, likely, arguments)


def compare(
    name: str, theirs: Matrix, right: Matrix, likely: Sequence[WrongAnswer], given: Given
) -> Verdict:
    if agree(theirs, right):
        return Verdict("right", f"Right: your {name} matches.")
    for wrong in likely:
        if agree(theirs, wrong.values):
            return Verdict("wrong", wrong.hint, wrong.mistakes)
    message = "Not yet. Here is what it was given: work one number out by hand, and compare."
    shown = [(title, np.atleast_2d(values)) for title, values in given.items()]
    return Verdict("wrong", message, compared=Comparison(name, theirs, right, shown))


ROWS = 5  # few enough to work out by hand


def _example(hidden_layers: int) -> Step:
    arguments = trials(hidden_layers)[0].arguments
    patterns, targets = arguments.patterns[:ROWS], arguments.targets[:ROWS]
    return right_step(arguments._replace(patterns=patterns, targets=targets))


def check_sigmoid(function: Callable[..., object]) -> Verdict:
    """`sigmoid(net)`, for a whole matrix at once."""
    net = np.array([[-4.0, -1.0, 0.0], [0.5, 2.0, 6.0]])
    likely = [
        due_to("sigmoid-sign", sigmoid(-net)),
        WrongAnswer(1 + np.exp(-net), "Check your brackets: what is 1 divided by?"),
    ]
    return try_function(function, {"net": net}, "sigmoid", sigmoid(net), likely)


def check_forward(function: Callable[..., object]) -> Verdict:
    """`forward(weights, patterns)` gives a list: the patterns, then each layer's activities."""
    for hidden_layers in (1, 2):
        step = _example(hidden_layers)
        try:
            given_to_it = deepcopy(step.weights), step.batch.patterns.copy()
            answer = call(function, *given_to_it, right=step.activations)
            activities = _as_activities(answer, step.activations)
        except Rejected as rejection:
            return rejection.verdict
        for k, (theirs, right) in enumerate(zip(activities, step.activations)):
            if not agree(theirs, right):
                given = {"patterns": right}
                if k > 0:
                    below = step.activations[k - 1]
                    given = {
                        f"activities[{k - 1}]": below,
                        f"weights[{k - 1}]": step.weights[k - 1],
                    }
                return compare(f"activities[{k}]", theirs, right, _wrong_activities(step, k), given)
    return Verdict("right", "Right: your forward pass matches, with one hidden layer and with two.")


def _as_activities(answer: object, right: Layers) -> list[Matrix]:
    if not isinstance(answer, list | tuple) or len(answer) != len(right):
        wanted = f"{len(right)} matrices for {len(right) - 1} layers of weights"
        raise Rejected(
            f"Return a list of {wanted}: the patterns, then each layer's activities.", SHAPE
        )
    return [as_matrix(each, f"activities[{k}]", right[k].shape) for k, each in enumerate(answer)]


def _wrong_activities(step: Step, k: int) -> list[WrongAnswer]:
    if k == 0:  # the patterns themselves
        return []
    below, w = step.activations[k - 1], step.weights[k - 1]
    return [
        due_to("wrong-bias-row", sigmoid(below @ w[1:] + w[0])),
        due_to("forgot-bias", sigmoid(below @ without_bias(w))),
        due_to("no-sigmoid", step.net_inputs[k - 1]),
    ]


def check_output_deltas(function: Callable[..., object]) -> Verdict:
    """`output_deltas(outputs, targets)`: a delta for each pattern and output unit."""
    step = _example(hidden_layers=1)
    outputs, right = step.forward.outputs, step.deltas[-1]
    swapped = -step.error * sigmoid_derivative(step.batch.targets)
    likely = [
        *_wrong_deltas(right, step.error, outputs),
        due_to("swapped-targets", swapped),
    ]
    given = {"outputs": outputs, "targets": step.batch.targets}
    return try_function(function, given, "deltas_out", right, likely)


def check_hidden_deltas(function: Callable[..., object]) -> Verdict:
    """`hidden_deltas(hidden, w_above, deltas_above)`. Only `w_above` includes the bias."""
    step = _example(hidden_layers=1)
    hidden, w_above, deltas_above = step.activations[1], step.weights[1], step.deltas[1]
    right = step.deltas[0]
    likely = [
        *_wrong_deltas(right, deltas_above @ without_bias(w_above).T, hidden),
        due_to("wrong-bias-row", deltas_above @ w_above[1:].T * sigmoid_derivative(hidden)),
    ]
    given = {"hidden": hidden, "w_above": w_above, "deltas_above": deltas_above}
    return try_function(function, given, "deltas_hid", right, likely)


def _wrong_deltas(right: Matrix, blame: Matrix, activity: Matrix) -> list[WrongAnswer]:
    return [
        due_to("sign", -right),
        due_to("missing-slope", blame),
        due_to("slope-of-wrong-argument", blame * sigmoid_derivative(sigmoid(activity))),
        due_to("factor-two", 2 * right),
        due_to("factor-two", right / 2),
        due_to("mean-not-sum", right / len(activity)),
    ]
