"""Adding an example to the data, and removing it again, by a click on a plot of the inputs."""

import numpy as np

from ..data.problems.catalogue import PROBLEMS
from ..engine.dataset import Dataset
from ..engine.matrices import Matrix
from .plan import Plan, unprepared_data

NAME_SUFFIX = " + points"


def target_choices(data: Dataset) -> list[Matrix]:
    """Return the targets that a new point can have: one for each class, or the two extremes."""
    labels, targets = data.labels, data.targets[data.own_rows]
    has_one_output = targets.shape[1] == 1
    if labels is None:  # In regression, a click can give only one target.
        return [targets.min(axis=0), targets.max(axis=0)] if has_one_output else []
    if has_one_output:
        return [np.zeros(1), np.ones(1)]
    # Each class gets a one-hot row, in the data's own values: some use 0.8 and 0.2, not 1 and 0.
    return list(np.where(np.eye(targets.shape[1]), targets.max(), targets.min()))


def with_point(plan: Plan, pattern: Matrix, target: Matrix) -> Dataset:
    data = unprepared_data(plan.source, plan.settings).with_pattern(pattern, target)
    if isinstance(plan.source, str):  # A built-in problem becomes the user's own data.
        data.name += NAME_SUFFIX
        data.settings = {**PROBLEMS[plan.source].settings, "noise": 0.0}
    return data


def without_last_point(plan: Plan) -> Dataset:
    data = unprepared_data(plan.source, plan.settings)
    rows_kept = len(data) - 1 if data.added else len(data)  # Only an added point is removed.
    return data.part(np.arange(rows_kept))
