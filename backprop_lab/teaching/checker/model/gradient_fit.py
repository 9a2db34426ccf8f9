"""Explaining a model's measured changes as steps of gradient descent.

This file lists the losses that the model may be using, fits each array's changes to the gradient of
a loss by least squares, and finds any momentum in the later updates.

The measurements (see jacobian.py) come from several trials. Each trial has its own random weights,
and is updated with two different sets of targets. An "array" is one named group of weights, such as
w1. Its Jacobian holds the derivative of each output with respect to each of those weights. The
factors by which errors are multiplied here (3, 10 and 100) are safety margins, by rule of thumb.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.linalg import lstsq, matrix_rank, norm

from ....engine.activations import sigmoid
from ....engine.formatting import number
from ....engine.matrices import Matrix
from ..learner_code import Function, run
from ..model_state import as_array, of_same_kind, values_of
from ..verdict import CheckStopped, cannot_tell
from .jacobian import MeasuredArray, Measurements, between_targets

TRIAL_AXES = 2  # the axes for the trial and the set of targets come before those of the outputs
MAX_OUTPUTS, LOSS_STEP = 2000, 1e-6  # for finite differences of the learner's own loss
CLEAR_MISMATCH = 0.01  # a relative difference that neither rounding nor an epsilon can explain
MAX_DECAY = 0.5  # weight decay never removes a larger share of a weight in one update
MOMENTUM_TOLERANCE = 1e-3
FIRST_IS_RIGHT = "The first update is right, but"


class Descent(NamedTuple):
    direction: Matrix  # the negative gradient for one array
    error: float  # a bound on the error in measuring that gradient


class CandidateLoss:
    """A loss that the model may be using, known by its gradient with respect to the outputs."""

    def __init__(self, name: str, gradient: Matrix) -> None:
        self.name = name
        self.gradient = gradient.reshape(*gradient.shape[:TRIAL_AXES], -1)

    def descent(self, array: MeasuredArray) -> Descent:
        """Apply the chain rule. `.mT` transposes the matrix of each trial."""
        error = float(norm(self.gradient @ array.jacobian_error.mT))
        return Descent(-self.gradient @ array.jacobian.mT, 3 * error)


def standard_losses(measurements: Measurements) -> Iterator[CandidateLoss]:
    outputs = measurements.outputs[:, None]  # the same outputs go with both sets of targets
    are_probabilities = ((outputs >= 0) & (outputs <= 1)).all()
    for targets in possible_targets(measurements):
        yield CandidateLoss("half the squared error", outputs - targets)
        for axis in _class_axes(targets):
            if _sums_to_one(outputs, axis):
                yield CandidateLoss("the cross-entropy", -targets / outputs)
            elif not are_probabilities:  # predict may leave the softmax to the loss
                softmax = np.exp(outputs - np.logaddexp.reduce(outputs, axis, keepdims=True))
                yield CandidateLoss("the cross-entropy of a softmax", softmax - targets)
        if are_probabilities:
            gradient = (outputs - targets) / (outputs * (1 - outputs))
            yield CandidateLoss("the binary cross-entropy", gradient)
        else:
            yield CandidateLoss("the binary cross-entropy of a sigmoid", sigmoid(outputs) - targets)


def learners_loss(loss: Function, measurements: Measurements) -> CandidateLoss:
    """Measure the gradient of the loss that the learner gave, by finite differences."""
    if measurements.outputs[0].size > MAX_OUTPUTS:
        raise cannot_tell(f"With loss=, give fewer examples: at most {MAX_OUTPUTS:,} outputs.")

    def value(outputs: Matrix, y: object) -> float:
        prediction = of_same_kind(measurements.weights.learner.sample_prediction, outputs)
        answer = as_array(run(loss, prediction, deepcopy(y), on_error="unsure"))
        if answer is None or answer.size != 1 or not np.isfinite(answer).all():
            raise cannot_tell("loss(outputs, y) must return one finite number.")
        return float(answer.item())

    def gradient(outputs: Matrix, y: object) -> Iterator[float]:
        for index in np.ndindex(outputs.shape):
            step = np.zeros_like(outputs)
            step[index] = LOSS_STEP
            yield (value(outputs + step, y) - value(outputs - step, y)) / (2 * LOSS_STEP)

    gradients = [
        [list(gradient(trial.outputs, y)) for y in trial.data.targets]
        for trial in measurements.trials
    ]
    return CandidateLoss("your loss", np.array(gradients))


def possible_targets(measurements: Measurements) -> Iterator[Matrix]:
    """Yield each way to read y as one target for each output. Class labels become one-hot."""
    y = np.array([list(map(values_of, trial.data.targets)) for trial in measurements.trials])
    shape, trial_shape = measurements.outputs.shape[1:], y.shape[:TRIAL_AXES]
    y_shape, outputs_shape = y[0, 0].squeeze().shape, measurements.outputs[0].squeeze().shape
    if y_shape == outputs_shape:
        yield y.reshape(*trial_shape, *shape)
    elif len(y_shape) == 2 and y_shape == outputs_shape[::-1]:  # y is transposed
        yield y.reshape(*trial_shape, *y_shape).mT.reshape(*trial_shape, *shape)
    for axis, classes in enumerate(shape):  # any axis of the outputs may list the classes
        label_shape = shape[:axis] + shape[axis + 1 :]
        are_labels = y[0, 0].size == np.prod(label_shape) and np.isin(y, range(classes)).all()
        if classes > 1 and are_labels:
            one_hot = np.eye(classes)[y.reshape(*trial_shape, *label_shape).astype(np.intp)]
            yield np.moveaxis(one_hot, -1, TRIAL_AXES + axis)


def _sums_to_one(values: Matrix, axis: int | tuple[int, ...]) -> bool:
    return bool((values >= 0).all() and np.allclose(values.sum(axis=axis), 1))


def _class_axes(targets: Matrix) -> list[int]:
    """List the axes that may run over the classes, since the targets sum to 1 along them."""
    axes = range(TRIAL_AXES, targets.ndim)
    return [axis for axis in axes if targets.shape[axis] > 1 and _sums_to_one(targets, axis)]


def stop_if_softmax_mixes_examples(measurements: Measurements) -> None:
    outputs = measurements.outputs[:, None]
    axes = tuple(axis for axis in range(TRIAL_AXES, outputs.ndim) if outputs.shape[axis] > 1)
    class_axes = {axis for y in possible_targets(measurements) for axis in _class_axes(y)}
    if len(axes) != 2 or not class_axes:
        return  # the outputs are not a table of examples and classes
    if any(_sums_to_one(outputs, axis) for axis in class_axes):
        return  # the softmax is right
    if any(_sums_to_one(outputs, axis) for axis in axes) or _sums_to_one(outputs, axes):
        raise CheckStopped(
            "The examples are not independent: the outputs sum to 1 across different examples. "
            "A softmax must divide each example's outputs by that example's own sum."
        )


class DescentFit(NamedTuple):
    """An array's changes, as a multiple of some direction plus weight decay and an L1 penalty."""

    is_exact: bool  # whether the fit explains the changes, apart from errors of measurement
    factor: float  # if the direction is the negative gradient, this is the learning rate
    uncertainty: float  # of the factor
    decay: float  # the share of each weight that one update removes
    has_l1_penalty: bool

    @property
    def has_clear_factor(self) -> bool:
        return self.is_exact and abs(self.factor) > 10 * self.uncertainty

    @property
    def descends(self) -> bool:
        return self.has_clear_factor and self.factor > 0


def _least_squares(
    array: MeasuredArray, changes: Matrix, direction: Matrix, *, with_constant: bool
) -> tuple[Matrix, Matrix, float]:
    """Fit changes = a × direction − b × weights − c × signs, plus a constant if one is allowed.

    Return the coefficients a, b and c, the norms of what they multiply, and the residual's norm.
    """
    terms = np.array(np.broadcast_arrays(changes, direction, -array.weights, -array.signs))
    if with_constant:
        terms -= terms.mean(axis=(1, 2), keepdims=True)
    observed, columns = terms[0].ravel(), terms[1:].reshape(3, -1).T
    sizes = norm(columns, axis=0) + np.finfo(float).tiny  # this avoids a division by 0
    coefficients = lstsq(columns / sizes, observed)[0] / sizes  # unit columns limit the rounding
    return coefficients, sizes, float(norm(observed - columns @ coefficients))


def fit_descent(
    measurements: Measurements, array: MeasuredArray, direction: Matrix, error: float
) -> DescentFit:
    """Fit an array's changes to a direction that is known to within `error`."""
    # Momentum from the learner's earlier training adds the same constant in every trial.
    coefficients, sizes, residual = _least_squares(
        array, array.changes, direction, with_constant=measurements.has_memory
    )
    factor, decay, _ = coefficients.tolist()
    error += measurements.tolerance * float(norm(direction))
    allowed = abs(factor) * error + array.rounding_error + 1e-12 * float(norm(array.changes))
    _, decay_term, l1_term = (coefficients * sizes).tolist()
    significant = 10 * allowed  # a smaller term counts as 0
    are_penalties_plausible = l1_term >= -significant and abs(decay) <= MAX_DECAY
    return DescentFit(
        is_exact=residual <= allowed and are_penalties_plausible,
        factor=factor,
        uncertainty=3 * allowed / sizes[0],
        decay=decay if abs(decay_term) > significant else 0,
        has_l1_penalty=abs(l1_term) > significant,
    )


def common_rate(fits: Sequence[DescentFit]) -> float | None:
    """Find the one learning rate that all these fits share, if there is one."""
    best = min(fits, key=lambda fit: fit.uncertainty)
    if not best.has_clear_factor or not all(fit.is_exact for fit in fits):
        return None

    def has_rate(fit: DescentFit, rate: float) -> bool:
        # If weight decay is applied after the step, it shrinks the step too.
        gap = min(abs(fit.factor - rate), abs(fit.factor - rate * (1 - fit.decay)))
        return gap <= fit.uncertainty + best.uncertainty

    rates = (best.factor, best.factor / (1 - best.decay))  # for decay before the step, and after
    return next((rate for rate in rates if all(has_rate(fit, rate) for fit in fits)), None)


def is_clearly_wrong(array: MeasuredArray, output_gradient: Matrix) -> bool:
    """Say whether an array's changes differ from the true ones in a way that cannot be meant.

    `output_gradient` is the loss's gradient at the outputs, times the learning rate. It is a
    difference between the two sets of targets, so that any penalty on the weights cancels.
    """
    known = np.isfinite(output_gradient).all(axis=1)  # the trials in which that gradient is known
    actual = between_targets(array.changes)[known]
    true = -np.matvec(array.jacobian, output_gradient)[known]
    # A learning rate of the array's own would give a positive multiple of the true change.
    factor = np.vdot(actual, true) / np.vdot(true, true)
    if factor > 0 and norm(actual - factor * true) < CLEAR_MISMATCH * norm(actual):
        return False
    # Clipping only shrinks the elements of a change, which makes this excess 0 or less.
    excess = np.vecdot(actual, actual - true)
    size = np.maximum(norm(actual, axis=1), norm(true, axis=1))
    error = norm(array.jacobian_error, axis=(1, 2)) * norm(output_gradient, axis=1)
    allowed = size * (CLEAR_MISMATCH * size + 10 * (error[known] + array.rounding_error))
    return bool(np.sum(excess > allowed) >= 2)  # a kink can spoil one trial


def unexplained_share(columns: Matrix, change: Matrix) -> float:
    """Return the share of a change that no combination of the columns can give."""
    return float(norm(change - columns @ lstsq(columns, change)[0]) / norm(change))


def follows_some_loss(measurements: Measurements, arrays: Sequence[MeasuredArray]) -> bool:
    """Say whether the changes combine the Jacobian's columns, as any loss's gradient does."""
    jacobian = np.concatenate([array.jacobian for array in arrays], axis=1)
    errors = np.concatenate([array.jacobian_error for array in arrays], axis=1)
    changes = np.hstack([between_targets(array.changes) for array in arrays])
    tolerance = measurements.tolerance + 3 * norm(errors) / norm(jacobian)
    # Leave out the trials in which almost nothing changes.
    trials = [t for t, change in enumerate(changes) if norm(change) > 1e-6 * norm(changes)]
    if any(unexplained_share(jacobian[t], changes[t]) > tolerance for t in trials):
        return False
    # A trial is evidence only if the Jacobian of another trial would not fit just as well.
    evidence = [unexplained_share(jacobian[t - 1], changes[t]) > 100 * tolerance for t in trials]
    return bool(sum(evidence) >= 2)


def implied_output_gradient(measurements: Measurements, array: MeasuredArray) -> Matrix:
    """Work back from an array's changes to the gradient at the outputs, or NaN if undetermined."""
    jacobian = np.concatenate([other.jacobian for other in measurements.arrays], axis=1)
    gradients = np.full((len(jacobian), jacobian.shape[2]), np.nan)
    for t, change in enumerate(between_targets(array.changes)):
        gradient, _, rank, _ = lstsq(array.jacobian[t], -change, rcond=1e-4)
        if rank == matrix_rank(jacobian[t], rtol=1e-6):  # the array shows as much as all of them
            gradients[t] = gradient
    return gradients


class LaterUpdates(NamedTuple):
    momentum: dict[str, float]  # α by the array's name, for each array that has momentum
    does_rate_change: bool


def check_later_updates(measurements: Measurements) -> LaterUpdates:
    """Find any momentum after a correct first update. Stop if later updates are not correct."""
    second_changes = measurements.changes_as_second_update()
    momentum, rate_ratios = {}, []
    for array in measurements.arrays:
        # This is the learning rate of the second update, divided by that of the first.
        rate_ratio = _share_of_first_change(array, second_changes)
        # Momentum α repeats α of a change in the next update, and α² of it in the one after that.
        alpha, alpha_squared = (
            _share_of_first_change(array, changes) for changes in measurements.later_changes
        )
        if alpha > 1 - MOMENTUM_TOLERANCE / 2:
            raise CheckStopped(
                f"{FIRST_IS_RIGHT} the second adds the whole of the first change to {array.name} "
                "again. Is its gradient set back to 0 before each update?"
            )
        if abs(alpha_squared - alpha**2) > MOMENTUM_TOLERANCE or rate_ratio < MOMENTUM_TOLERANCE:
            raise _not_plain_momentum(array)
        if alpha < -MOMENTUM_TOLERANCE:
            raise CheckStopped(
                f"{FIRST_IS_RIGHT} the second takes back {number(-alpha, 3)} of the first change "
                f"to {array.name}. The momentum has the wrong sign.",
                "sign",
            )
        # A gradient that is never reset gives this equality when the learning rate falls.
        if abs(alpha - rate_ratio) < MOMENTUM_TOLERANCE / 2:
            raise _not_plain_momentum(array)
        if alpha > MOMENTUM_TOLERANCE:
            momentum[array.name] = alpha
        rate_ratios.append(rate_ratio)
    return LaterUpdates(momentum, not np.allclose(rate_ratios, 1, rtol=0, atol=1e-5))


def _share_of_first_change(array: MeasuredArray, later_changes: Matrix) -> float:
    """Find how much of each trial's first change reappears in these later changes."""
    coefficients, sizes, residual = _least_squares(
        array, array.project(later_changes), array.changes, with_constant=True
    )
    if residual > 0.1 * MOMENTUM_TOLERANCE * sizes[0] + array.rounding_error:
        raise _not_plain_momentum(array)
    return float(coefficients[0])


def _not_plain_momentum(array: MeasuredArray) -> CheckStopped:
    return cannot_tell(
        f"{FIRST_IS_RIGHT} later changes to {array.name} depend on earlier ones, and not as plain "
        "momentum does. If you use Nesterov momentum or adapt the learning rate, switch that off. "
        "Otherwise, look for a value that is kept from one update to the next."
    )
