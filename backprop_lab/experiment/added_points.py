"""Adding an example to a problem's data, and removing it again, when the user clicks the plane."""

import numpy as np

from ..data.problems.catalogue import PROBLEMS
from ..engine.dataset import Dataset
from ..engine.matrices import Matrix
from .plan import Plan, unprepared_data

NAME_SUFFIX = " + points"


def target_choices(data: Dataset) -> list[Matrix]:
    """Return the targets that a new point can have: one for each class, or the two extremes."""
    labels, targets = data.labels, data.targets[data.own_rows]
    if targets.shape[1] == 1 and labels is None:
        return [targets.min(axis=0), targets.max(axis=0)]
    if labels is None:
        return []
    if targets.shape[1] == 1:
        return [np.zeros(1), np.ones(1)]
    # The data's own values are used, since Moon marks classes with 0.8 and 0.2, not 1 and 0.
    return list(np.where(np.eye(targets.shape[1]), targets.max(), targets.min()))


def with_point(plan: Plan, pattern: Matrix, target: Matrix) -> Dataset:
    data = unprepared_data(plan.source, plan.settings).with_pattern(pattern, target)
    if isinstance(plan.source, str):
        data.name += NAME_SUFFIX
        data.settings = {**PROBLEMS[plan.source].settings, "noise": 0.0}
    return data


def without_last_point(plan: Plan) -> Dataset:
    data = unprepared_data(plan.source, plan.settings)
    return data.part(np.arange(len(data) - min(1, data.added)))
