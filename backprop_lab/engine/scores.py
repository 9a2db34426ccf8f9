"""How well a set of weights does on some patterns, with no update."""

from typing import NamedTuple

import numpy as np

from .backprop import forward
from .batches import Schedule
from .matrices import Indices, Layers, Matrix, PerNetwork, sum_of_squares
from .step import Method

BLOCK = 256  # patterns; so many fit the processor's cache


@np.errstate(all="ignore")
def sse_of(weights: Layers, inputs: Matrix, targets: Matrix, method: Method) -> PerNetwork:
    """For one network or a stack."""
    total: PerNetwork = 0.0
    for start in range(0, len(inputs), BLOCK):
        rows = slice(start, start + BLOCK)
        outputs = forward(weights, inputs[rows], method.activation_functions).outputs
        total = total + sum_of_squares(targets[rows] - outputs)
    return total


class EvaluationSet(NamedTuple):
    """Patterns as the network sees them, and what to score it by besides its SSE."""

    inputs: Matrix
    targets: Matrix
    labels: Indices | None = None  # if its accuracy is wanted
    wants_loss: bool = False


class Score(NamedTuple):
    """What was not asked for is 0."""

    sse: float
    loss: float  # summed over the patterns, with no penalty
    accuracy: float


@np.errstate(all="ignore")
def score(weights: Layers, exam: EvaluationSet, method: Method) -> Score:
    sse, loss, right = 0.0, 0.0, 0
    for start in range(0, len(exam.inputs), BLOCK):
        rows = slice(start, start + BLOCK)
        up, targets = (
            forward(weights, exam.inputs[rows], method.activation_functions),
            exam.targets[rows],
        )
        sse += float(sum_of_squares(targets - up.outputs))
        if exam.wants_loss:
            loss += method.loss.total(
                up.net_inputs[-1], up.outputs, targets, method.activation_functions[-1]
            )
        if exam.labels is not None:
            right += int(np.count_nonzero(classes_of(up.outputs) == exam.labels[rows]))
    return Score(sse, loss, right / len(exam.inputs))


def classes_of(outputs: Matrix) -> Indices:
    """Each pattern's class as a number: the largest output, or a lone output rounded."""
    if outputs.shape[-1] == 1:
        return (outputs[..., 0] > 0.5).astype(np.intp)
    largest: Indices = outputs.argmax(axis=-1)
    return largest


def epoch_loss_at(weights: Layers, summed: float, schedule: Schedule, method: Method) -> float:
    """What an epoch's loss would be if these weights stood still. `summed` is their Score's."""
    charge = method.conventions.penalty(weights)
    if method.conventions.takes_mean:
        return summed / len(schedule.inputs) + charge
    return summed + schedule.per_epoch * charge


def loss_per_sse(schedule: Schedule, method: Method) -> float | None:
    """If an epoch's loss is simply a multiple of its SSE, it need not be measured apart."""
    multiple, conventions = method.loss.times_sse, method.conventions
    if multiple is None or conventions.has_penalty:
        return None
    if not conventions.takes_mean:
        return multiple
    if schedule.order is not None:  # its epochs may differ in length
        return None
    return multiple / len(schedule.inputs)
