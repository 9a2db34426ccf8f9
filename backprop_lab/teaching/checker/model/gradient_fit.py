"""The losses that a model may be descending, each as its gradient at the outputs.

Comparing the measured updates with a gradient, one array of weights at a time.

Judging the later updates, once a first update has been found to be right.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.linalg import lstsq, matrix_rank, norm

from ....engine.activations import sigmoid
from ....engine.formatting import number
from ....engine.matrices import Matrix
from ..learner_code import Function, run_or_be_unsure
from ..model_state import as_array, of_same_kind
from ..verdict import Rejected, cannot_tell
from .find_weights import values_of
from .jacobian import Measurements, WeightArray

MOST_OUTPUTS, STEP = 2000, 1e-6  # for the finite differences of the learner's own loss
TRIAL_AXES = 2  # the trial and the set of targets come before the axes of the outputs


class CandidateLoss(NamedTuple):
    name: str
    gradient: Matrix  # trials × the two sets of targets × outputs


def loss_of(name: str, gradient: Matrix) -> CandidateLoss:
    return CandidateLoss(name, gradient.reshape(*gradient.shape[:TRIAL_AXES], -1))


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


def standard_losses(measured: Measurements) -> Iterator[CandidateLoss]:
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


def own_loss(loss: Function, measured: Measurements) -> CandidateLoss:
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
    return CandidateLoss("your loss", np.array(found))


CLEAR = 0.01  # a relative difference that neither rounding nor a small constant can explain


class Fit(NamedTuple):
    """An array's changes, as a multiple of some direction plus weight decay."""

    is_exact: bool
    factor: float  # for the negative gradient, this is the learning rate
    uncertainty: float  # of the factor
    decay: float
    has_l1_penalty: bool

    @property
    def is_clear(self) -> bool:
        return self.is_exact and abs(self.factor) > 10 * self.uncertainty


def fitted(
    part: WeightArray, changes: Matrix, direction: Matrix, error: float, *, with_constant: bool
) -> Fit:
    """`error` is that of the direction. A constant stands for the momentum of earlier updates."""
    terms = np.array(np.broadcast_arrays(changes, direction, -part.weights, -part.signs))
    if with_constant:
        terms -= terms.mean(axis=(1, 2), keepdims=True)
    observed, columns = terms[0].ravel(), terms[1:].reshape(3, -1).T
    sizes = norm(columns, axis=0) + 1e-300
    amounts = lstsq(columns / sizes, observed)[0]
    factor, decay, _ = (amounts / sizes).tolist()
    allowed = abs(factor) * error + part.rounding + 1e-12 * float(norm(changes))
    is_exact = bool(norm(observed - columns / sizes @ amounts) <= allowed)
    has_decay, has_l1_penalty = (np.abs(amounts[1:]) > 10 * allowed).tolist()
    if amounts[2] < -10 * allowed or abs(decay) > 0.5:  # that is no penalty
        is_exact = False
    return Fit(is_exact, factor, 3 * allowed / sizes[0], decay if has_decay else 0, has_l1_penalty)


def negative_gradient(part: WeightArray, at_outputs: Matrix) -> tuple[Matrix, float]:
    """The direction of gradient descent, and the error with which it was measured."""
    error = float(norm(at_outputs @ part.jacobian_error.mT))
    return -at_outputs @ part.jacobian.mT, 3 * error


def descent_fit(measured: Measurements, part: WeightArray, direction: Matrix, error: float) -> Fit:
    error += measured.tolerance * float(norm(direction))
    return fitted(part, part.changes, direction, error, with_constant=measured.has_memory)


def common_rate(fits: Sequence[Fit]) -> float | None:
    """The one learning rate of all the arrays. Decay after the step shrinks the step too."""
    best = min(fits, key=lambda fit: fit.uncertainty)
    if not best.is_clear or not all(fit.is_exact for fit in fits):
        return None

    def has_rate(fit: Fit, rate: float) -> bool:
        miss = min(abs(fit.factor - rate), abs(fit.factor - rate * (1 - fit.decay)))
        return miss <= fit.uncertainty + best.uncertainty

    rates = (best.factor, best.factor / (1 - best.decay))
    return next((rate for rate in rates if all(has_rate(fit, rate) for fit in fits)), None)


def difference(values: Matrix) -> Matrix:
    """Between the two sets of targets."""
    return np.subtract(values[:, 0], values[:, 1])


def is_clearly_wrong(part: WeightArray, at_outputs: Matrix) -> bool:
    """Do its changes differ from this gradient's in a way that no deliberate choice explains?

    `at_outputs` is the loss's gradient times the learning rate, as a difference between the two
    sets of targets, so no regulariser is in it. Another rate would give a multiple of the true
    change. Clipping of any kind would give a change d with d·d ≤ d·true.
    """
    known = np.isfinite(at_outputs).all(axis=1)
    theirs = difference(part.changes)[known]
    true = -np.matvec(part.jacobian, at_outputs)[known]
    factor = np.vdot(theirs, true) / np.vdot(true, true)
    if factor > 0 and norm(theirs - factor * true) < CLEAR * norm(theirs):
        return False
    error = norm(part.jacobian_error, axis=(1, 2)) * norm(at_outputs, axis=1) + part.rounding
    size = np.maximum(norm(theirs, axis=1), norm(true, axis=1))
    excess = np.vecdot(theirs, theirs - true)
    return bool(np.sum(excess > size * (CLEAR * size + 10 * error[known])) >= 2)


def miss(columns: Matrix, change: Matrix) -> float:
    """The share of the change that no combination of the columns can give."""
    return float(norm(change - columns @ lstsq(columns, change)[0]) / norm(change))


def follows_some_loss(measured: Measurements, parts: Sequence[WeightArray]) -> bool:
    """Whatever the loss, its gradient is a combination of the Jacobian's columns.

    That is evidence only if the columns of another trial would not do just as well.
    """
    jacobian = np.concatenate([part.jacobian for part in parts], axis=1)
    changes = np.hstack([difference(part.changes) for part in parts])
    errors = np.concatenate([part.jacobian_error for part in parts], axis=1)
    tolerance = measured.tolerance + 3 * norm(errors) / norm(jacobian)
    trials = [t for t, change in enumerate(changes) if norm(change) > 1e-6 * norm(changes)]
    if any(miss(jacobian[t], changes[t]) > tolerance for t in trials):
        return False
    telling = [t for t in trials if miss(jacobian[t - 1], changes[t]) > 100 * tolerance]
    return len(telling) >= 2


def implied_gradient(measured: Measurements, anchor: WeightArray) -> Matrix:
    """The gradient at the outputs that this array's changes imply, or NaN if they leave it open."""
    whole = np.concatenate([part.jacobian for part in measured.parts], axis=1)
    found = np.full((len(whole), whole.shape[2]), np.nan)
    for t, change in enumerate(difference(anchor.changes)):
        gradient, _, rank, _ = lstsq(anchor.jacobian[t], -change, rcond=1e-4)
        if rank == matrix_rank(whole[t], rtol=1e-6):
            found[t] = gradient
    return found


TOLERANCE = 1e-3
FIRST_IS_RIGHT = "The first update is right, but"


class Later(NamedTuple):
    momentum: dict[str, float]  # for each array that has any
    rate_changes: bool


def share_of_first(part: WeightArray, later: Matrix) -> float:
    """How much of a trial's own first update reappears in these later changes."""
    terms = np.array(
        np.broadcast_arrays(part.project(later), part.changes, part.weights, part.signs)
    )
    terms = (terms - terms.mean(axis=(1, 2), keepdims=True)).reshape(4, -1)
    observed, columns = terms[0], terms[1:].T
    amounts = np.linalg.lstsq(columns, observed)[0]
    allowed = 0.1 * TOLERANCE * np.linalg.norm(terms[1]) + part.rounding
    if np.linalg.norm(observed - columns @ amounts) > allowed:
        raise not_plain_momentum(part)
    return float(amounts[0])


def not_plain_momentum(part: WeightArray) -> Rejected:
    return cannot_tell(
        f"{FIRST_IS_RIGHT} later changes to {part.name} depend on earlier ones, and not as plain "
        "momentum does. If you use Nesterov momentum or adapt the learning rate, switch that off. "
        "Otherwise, look for a value that is kept from one update to the next."
    )


def later_updates(measured: Measurements) -> Later:
    second_updates, momentum, rates = measured.as_second_updates(), {}, []
    for part in measured.parts:
        rate = share_of_first(part, second_updates)
        once, twice = (share_of_first(part, echo) for echo in measured.echoes)
        if once > 1 - TOLERANCE / 2:
            raise Rejected(
                f"{FIRST_IS_RIGHT} the second adds the whole of the first change to {part.name} "
                "again. Is its gradient set back to 0 before each update?"
            )
        if abs(twice - once**2) > TOLERANCE or rate < TOLERANCE:
            raise not_plain_momentum(part)
        if once < -TOLERANCE:
            raise Rejected(
                f"{FIRST_IS_RIGHT} the second takes back {number(-once, 3)} of the first change "
                f"to {part.name}. The momentum has the wrong sign.",
                "sign",
            )
        if abs(once - rate) < TOLERANCE / 2:  # as when a gradient piles up under a falling rate
            raise not_plain_momentum(part)
        if once > TOLERANCE:
            momentum[part.name] = once
        rates.append(rate)
    return Later(momentum, not np.allclose(rates, 1, rtol=0, atol=1e-5))
