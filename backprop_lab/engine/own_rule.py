"""Training with a learner's own backpropagation in place of ours."""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from .matrices import Layers, Matrix
from .step import Step

# rule(weights, patterns, targets, eta, alpha, last_changes) gives one weight change a layer.
Rule = Callable[[list[Matrix], Matrix, Matrix, float, float, list[Matrix]], Iterable[ArrayLike]]


def changes_by(rule: Rule, step: Step) -> Layers:
    """The rule gets copies, so that it can do no harm."""
    answer = rule(
        [w.copy() for w in step.weights],
        step.batch.patterns.copy(),
        step.batch.targets.copy(),
        float(step.method.eta),
        float(step.method.alpha),
        [change.copy() for change in step.last_changes],
    )
    wanted = [w.shape for w in step.weights]
    try:
        changes = [np.array(change, dtype=float, order="C") for change in answer]
    except TypeError, ValueError:
        raise ValueError(
            f"The rule must return a list of weight changes of shapes {wanted}, "
            f"but it returned {str(answer)[:60]}."
        ) from None
    shapes = [change.shape for change in changes]
    if shapes != wanted:
        raise ValueError(f"The rule must return changes of shapes {wanted}, not {shapes[:9]}.")
    return changes
