"""How much of the targets is noise, which no network should learn."""

import numpy as np

from ...engine.matrices import Matrix, with_bias
from ..measures import sample
from ..plan import Plan
from .case import Case

MOST_PATTERNS = 250
ENOUGH_TO_TELL = 30  # patterns


def may_be_noisy(case: Case) -> bool:
    """A truth table, or a handful of drawn points, is meant to be learnt exactly."""
    data = case.data
    if all(len(np.unique(column)) <= 2 for column in data.patterns.T) and not data.test:
        return False
    if len(data) >= ENOUGH_TO_TELL or data.test:
        return True
    shows_a_trend = case.now.latest_sse < 0.7 * case.guessing
    return data.labels is None and len(data) >= 4 and shows_a_trend


def noise_in(plan: Plan) -> float:
    """As a share of a blind guess's error: the least that any of several smooth curves leaves,
    when each pattern is answered from all the others (kernel ridge regression).
    """
    rows = sample(len(plan.data), MOST_PATTERNS)
    inputs, targets = plan.data.scaled().inputs[rows], plan.schedule.targets[rows]
    targets = targets - targets.mean(axis=0)
    products = inputs @ inputs.T
    distances = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    distances /= distances.mean() or 1
    lines = with_bias(inputs) @ with_bias(inputs).T
    kernels = [lines, *(np.exp(-distances / width) for width in (0.05, 0.5, 5))]
    return min(left_out_sse(kernel, targets) for kernel in kernels) / (np.sum(targets**2) or 1)


def left_out_sse(kernel: Matrix, targets: Matrix) -> float:
    sizes, directions = np.linalg.eigh(kernel)
    errors = []
    for ridge in (1e-6, 1e-3, 0.1, 1):
        inverse = directions / (sizes.clip(0) + ridge) @ directions.T
        errors.append(float(np.sum((inverse @ targets / inverse.diagonal()[:, None]) ** 2)))
    return min(errors)
