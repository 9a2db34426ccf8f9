"""The losses that a model may be descending, each as its gradient at the outputs."""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from ...engine.backprop import sigmoid
from ...engine.matrices import Matrix
from ..calling import Function, run_or_be_unsure
from ..verdict import Rejected, cannot_tell
from .examples import values_of
from .holdings import as_array, of_same_kind
from .measuring import Measurements

MOST_OUTPUTS, STEP = 2000, 1e-6  # for the finite differences of the learner's own loss
TRIAL_AXES = 2  # the trial and the set of targets come before the axes of the outputs


class Loss(NamedTuple):
    name: str
    gradient: Matrix  # trials × the two sets of targets × outputs


def loss_of(name: str, gradient: Matrix) -> Loss:
    return Loss(name, gradient.reshape(*gradient.shape[:TRIAL_AXES], -1))


def possible_targets(measured: Measurements) -> Iterator[Matrix]:
    """A target for each output. Class labels are one-hot encoded, along each axis that fits."""
    y = np.array([list(map(values_of, trial.case.targets)) for trial in measured.trials])
    shape, trials = measured.outputs.shape[1:], y.shape[:TRIAL_AXES]
    y_shape, outputs_shape = y[0, 0].squeeze().shape, measured.outputs[0].squeeze().shape
    if y_shape == outputs_shape:
        yield y.reshape(*trials, *shape)
    elif len(y_shape) == 2 and y_shape == outputs_shape[::-1]:
        yield y.reshape(*trials, *y_shape).mT.reshape(*trials, *shape)
    for axis, classes in enumerate(shape):
        others = shape[:axis] + shape[axis + 1 :]
        if classes > 1 and y[0, 0].size == np.prod(others) and np.isin(y, range(classes)).all():
            one_hot = np.eye(classes)[y.reshape(*trials, *others).astype(np.intp)]
            yield np.moveaxis(one_hot, -1, TRIAL_AXES + axis)


def sums_to_one(values: Matrix, axis: int | tuple[int, ...]) -> bool:
    return bool((values >= 0).all() and np.allclose(values.sum(axis=axis), 1))


def class_axes(targets: Matrix) -> list[int]:
    axes = range(TRIAL_AXES, targets.ndim)
    return [axis for axis in axes if targets.shape[axis] > 1 and sums_to_one(targets, axis)]


def standard_losses(measured: Measurements) -> Iterator[Loss]:
    outputs = measured.outputs[:, None]
    are_probabilities = ((outputs >= 0) & (outputs <= 1)).all()
    for targets in possible_targets(measured):
        yield loss_of("half the squared error", outputs - targets)
        for axis in class_axes(targets):
            if sums_to_one(outputs, axis):
                yield loss_of("the cross-entropy", -targets / outputs)
            elif not are_probabilities:  # predict may leave the softmax to the loss
                softmax = np.exp(outputs - np.logaddexp.reduce(outputs, axis, keepdims=True))
                yield loss_of("the cross-entropy of a softmax", softmax - targets)
        if are_probabilities:
            gradient = (outputs - targets) / (outputs * (1 - outputs))
            yield loss_of("the binary cross-entropy", gradient)
        else:
            yield loss_of("the binary cross-entropy of a sigmoid", sigmoid(outputs) - targets)


def check_softmax(measured: Measurements) -> None:
    outputs = measured.outputs[:, None]
    axes = [axis for axis in range(TRIAL_AXES, outputs.ndim) if outputs.shape[axis] > 1]
    of_classes = {axis for targets in possible_targets(measured) for axis in class_axes(targets)}
    if len(axes) != 2 or not of_classes or any(sums_to_one(outputs, a) for a in of_classes):
        return
    if any(sums_to_one(outputs, axis) for axis in axes) or sums_to_one(outputs, tuple(axes)):
        raise Rejected(
            "The examples are not independent: the outputs sum to 1 across different examples. "
            "A softmax must divide each example's outputs by that example's own sum."
        )


def own_loss(loss: Function, measured: Measurements) -> Loss:
    if measured.outputs[0].size > MOST_OUTPUTS:
        raise cannot_tell(f"With loss=, give fewer examples: at most {MOST_OUTPUTS:,} outputs.")

    def value(outputs: Matrix, y: object) -> float:
        given = of_same_kind(measured.weights.subject.example_answer, outputs)
        answer = as_array(run_or_be_unsure(loss, given, deepcopy(y)))
        if answer is None or answer.size != 1 or not np.isfinite(answer).all():
            raise cannot_tell("loss(outputs, y) must return one finite number.")
        return float(answer.item())

    def gradient(outputs: Matrix, y: object) -> list[float]:
        steps = (
            STEP * np.eye(1, outputs.size, k).reshape(outputs.shape) for k in range(outputs.size)
        )
        return [(value(outputs + h, y) - value(outputs - h, y)) / (2 * STEP) for h in steps]

    found = [[gradient(trial.outputs, y) for y in trial.case.targets] for trial in measured.trials]
    return Loss("your loss", np.array(found))
