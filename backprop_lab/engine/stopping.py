"""Deciding when a run ends and with which outcome. Start at `outcomes_after`.

This works for one network or for a stack, which is many networks that are trained at once. SSE is
the sum of squared errors, and "guessing" means always predicting the mean target.
"""

import math
from collections.abc import Container
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from .batches import Schedule
from .dataset import guessing_sse
from .matrices import Flags, Layers, Matrix, PerNetwork, sum_of_squares
from .scores import sse_of
from .step import Method, Step

USUAL_GOAL = 0.01  # the SSE at which a run stops by default
# A network has learnt the data if its SSE is at most this share of the SSE of guessing.
LEARNT_SHARE = 0.05
CLEAR_FALL = 0.99  # a test error has clearly fallen if it is below this times the best so far


class Outcome(StrEnum):
    SOLVED = "solved"
    OUT_OF_EPOCHS = "out of epochs"
    STALLED = "stalled"
    DIVERGED = "diverged"

    def __repr__(self) -> str:
        return repr(self.value)


Outcomes = dict[int, Outcome]  # by position in the stack; a single network is at 0


@dataclass(frozen=True, slots=True)
class Stops:
    goal: float | None = None  # a run is solved at this SSE; None for no goal
    max_epochs: float = math.inf
    stall: float = 0.0  # see `has_stalled`; 0 turns that rule off
    patience: int = 0  # for `has_stopped_falling`, which experiment/timeline.py calls; 0 is off


class Epoch(NamedTuple):
    """The measurements of an epoch that has just ended."""

    number: int
    sse: PerNetwork  # the sum of each batch's SSE before its update
    weights: Layers  # after the epoch's last update
    skipped_examples: bool
    stalled: bool | Flags = False


def outcomes_after(
    epoch: Epoch, stops: Stops, schedule: Schedule, method: Method, ended: Container[int] = ()
) -> Outcomes:
    """Find the runs that end with this epoch. `ended` holds the positions of earlier endings."""
    outcomes: Outcomes = {}  # each test below overrides the ones before it
    if epoch.number >= stops.max_epochs:
        outcomes = dict.fromkeys(range(np.size(epoch.sse)), Outcome.OUT_OF_EPOCHS)
    if stops.stall:
        outcomes.update(dict.fromkeys(true_positions(epoch.stalled), Outcome.STALLED))
    if stops.goal is not None:
        at_goal = [k for k in true_positions(epoch.sse <= stops.goal) if k not in ended]
        if at_goal:
            solved = confirmed_solved(at_goal, epoch, stops.goal, schedule, method)
            outcomes.update(dict.fromkeys(solved, Outcome.SOLVED))
    return outcomes


def confirmed_solved(
    at_goal: list[int], epoch: Epoch, goal: float, schedule: Schedule, method: Method
) -> list[int]:
    """Keep the runs whose final weights are about as good as the epoch's SSE said.

    The epoch may have skipped the hard examples, or its last update, which comes after the SSE is
    measured, may have overshot.
    """
    allowed = goal
    if not epoch.skipped_examples:  # only an overshoot is possible, so allow a generous margin
        allowed = max(2 * goal, LEARNT_SHARE * schedule.guessing_sse)
    weights = epoch.weights
    if np.ndim(epoch.sse):  # a stack
        weights = [w[at_goal] for w in weights]
    measured = sse_of(weights, schedule.inputs, schedule.targets, method)
    return [at_goal[k] for k in true_positions(measured <= allowed)]


def must_stay_finite(step: Step) -> Layers:
    """The matrices to watch for overflow. Adaptive optimisers square the gradients too."""
    if step.method.optimizer.is_adaptive:
        return [*step.new_weights, *step.gradients]
    return step.new_weights


def diverged_runs(sse: PerNetwork, weights: Layers) -> list[int]:
    """Find the runs whose error, or one of whose weights, is too large to be squared."""
    # This runs after every update, so it is kept to one numpy call a layer.
    if isinstance(sse, float):  # a single network
        for w in weights:
            sse += float(np.vdot(w, w))
        return [] if math.isfinite(sse) else [0]
    # This einsum adds up the squares. With so many, vdot would keep a second processor busy.
    if math.isfinite(sse.sum() + sum(np.einsum("nij,nij->", w, w) for w in weights)):
        return []
    totals = sse + sum(sum_of_squares(w) for w in weights)
    return true_positions(~np.isfinite(totals))


def true_positions(flags: bool | Flags) -> list[int]:
    if flags is False:  # the usual case, which needs no numpy call
        return []
    found: list[int] = np.flatnonzero(flags).tolist()
    return found


def mean_error_length(error: Matrix) -> PerNetwork:
    """The length of each example's error vector, averaged over the examples."""
    if error.shape[-1] == 1:
        lengths = np.abs(error[..., 0])
    else:
        lengths = np.sqrt(np.vecdot(error, error))
    mean: PerNetwork = np.add.reduce(lengths, -1) / error.shape[-2]
    return mean


def has_stalled(error: PerNetwork, last_error: PerNetwork, stall: float) -> Flags:
    """Whether the mean error has changed by less than the share `stall` of itself."""
    stalled: Flags = (np.abs(error - last_error) < stall * error) | (error == 0)
    return stalled


def has_stopped_falling(test_sse: Matrix, patience: int) -> bool:
    """Early stopping: none of the last `patience` epochs clearly beat the best before them."""
    if len(test_sse) <= patience:
        return False
    return bool(test_sse[-patience:].min() >= CLEAR_FALL * test_sse[:-patience].min())


def automatic_goal(targets: Matrix) -> float:
    """Use the usual goal, unless the targets vary so little that guessing would come near it."""
    guessing = guessing_sse(targets)
    if guessing == 0:
        return USUAL_GOAL
    return min(USUAL_GOAL, LEARNT_SHARE * guessing)
