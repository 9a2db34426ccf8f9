"""Measuring the sum of squared errors (SSE), loss and accuracy of weights, without training."""

from typing import NamedTuple

import numpy as np

from .backprop import forward
from .batches import Schedule
from .matrices import Indices, Layers, Matrix, PerNetwork, sum_of_squares
from .step import Method

BLOCK_SIZE = 256  # Examples are measured this many at a time, which fits the processor's cache.


@np.errstate(all="ignore")
def sse_of(weights: Layers, inputs: Matrix, targets: Matrix, method: Method) -> PerNetwork:
    """Return the SSE of one network, or of each of many whose weights are piled on a first axis."""
    total: PerNetwork = 0.0
    for start in range(0, len(inputs), BLOCK_SIZE):
        rows = slice(start, start + BLOCK_SIZE)
        outputs = forward(weights, inputs[rows], method.activation_functions).outputs
        total = total + sum_of_squares(targets[rows] - outputs)
    return total


class EvaluationSet(NamedTuple):
    """Encoded and scaled examples, and what to measure on them besides the SSE."""

    inputs: Matrix
    targets: Matrix
    labels: Indices | None = None  # Each example's class; without these, accuracy is not measured.
    wants_loss: bool = False


class Score(NamedTuple):
    """The result of `score`. A measurement that the EvaluationSet did not ask for is 0."""

    sse: float
    loss: float  # The loss is summed over the examples, and includes no penalty.
    accuracy: float


@np.errstate(all="ignore")
def score(weights: Layers, examples: EvaluationSet, method: Method) -> Score:
    sse, loss, correct = 0.0, 0.0, 0
    for start in range(0, len(examples.inputs), BLOCK_SIZE):
        rows = slice(start, start + BLOCK_SIZE)
        values = forward(weights, examples.inputs[rows], method.activation_functions)
        targets = examples.targets[rows]
        sse += float(sum_of_squares(targets - values.outputs))
        if examples.wants_loss:
            loss += method.loss.total(
                values.net_inputs[-1], values.outputs, targets, method.activation_functions[-1]
            )
        if examples.labels is not None:
            correct += int(np.count_nonzero(classes_of(values.outputs) == examples.labels[rows]))
    return Score(sse, loss, correct / len(examples.inputs))


def classes_of(outputs: Matrix) -> Indices:
    """Return each example's class: the index of its largest output, or its only output rounded."""
    if outputs.shape[-1] == 1:
        return (outputs[..., 0] > 0.5).astype(np.intp)
    largest: Indices = outputs.argmax(axis=-1)
    return largest


def epoch_loss_at(weights: Layers, total: float, schedule: Schedule, method: Method) -> float:
    """Return an epoch's loss if these weights stayed fixed. `total` is the loss in their Score."""
    penalty = method.conventions.penalty(weights)
    if method.conventions.takes_mean:
        return total / len(schedule.inputs) + penalty
    return total + schedule.per_epoch * penalty  # each update of the epoch adds the penalty


def loss_per_sse(schedule: Schedule, method: Method) -> float | None:
    """Return an epoch's loss divided by its SSE, or None if that ratio is not a constant."""
    multiple, conventions = method.loss.times_sse, method.conventions
    if multiple is None or conventions.has_penalty:
        return None
    if not conventions.takes_mean:
        return multiple
    if schedule.order is not None:  # With the user's own order, epochs may differ in length.
        return None
    return multiple / len(schedule.inputs)
