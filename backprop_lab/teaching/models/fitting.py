"""Comparing the measured updates with a gradient, one array of weights at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.linalg import lstsq, matrix_rank, norm

from ...engine.matrices import Matrix
from .measuring import Measurements, Part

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
    part: Part, changes: Matrix, direction: Matrix, error: float, *, with_constant: bool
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


def negative_gradient(part: Part, at_outputs: Matrix) -> tuple[Matrix, float]:
    """The direction of gradient descent, and the error with which it was measured."""
    error = float(norm(at_outputs @ part.jacobian_error.mT))
    return -at_outputs @ part.jacobian.mT, 3 * error


def descent_fit(measured: Measurements, part: Part, direction: Matrix, error: float) -> Fit:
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


def is_clearly_wrong(part: Part, at_outputs: Matrix) -> bool:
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


def follows_some_loss(measured: Measurements, parts: Sequence[Part]) -> bool:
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


def implied_gradient(measured: Measurements, anchor: Part) -> Matrix:
    """The gradient at the outputs that this array's changes imply, or NaN if they leave it open."""
    whole = np.concatenate([part.jacobian for part in measured.parts], axis=1)
    found = np.full((len(whole), whole.shape[2]), np.nan)
    for t, change in enumerate(difference(anchor.changes)):
        gradient, _, rank, _ = lstsq(anchor.jacobian[t], -change, rcond=1e-4)
        if rank == matrix_rank(whole[t], rtol=1e-6):
            found[t] = gradient
    return found
