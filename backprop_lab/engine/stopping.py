"""The one rule for when a run ends, and how. It serves one network or a stack alike."""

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

FAIR_SHARE = 0.05  # of the SSE of guessing: a network that leaves no more has learnt the data
CLEAR_FALL = 0.99  # times the best test error so far


class Outcome(StrEnum):
    SOLVED = "solved"
    OUT_OF_EPOCHS = "out of epochs"
    STALLED = "stalled"
    DIVERGED = "diverged"

    def __repr__(self) -> str:
        return repr(self.value)


Outcomes = dict[int, Outcome]  # by place in the stack; a network on its own is number 0


@dataclass(frozen=True, slots=True)
class Stops:
    goal: float | None = None
    max_epochs: float = math.inf
    stall: float = 0.0
    patience: int = 0  # epochs; only a Timeline heeds it, since that has the test error


class Epoch(NamedTuple):
    """One that has just ended."""

    number: int
    sse: PerNetwork  # every batch's before its update, added up
    weights: Layers  # after its last update
    skipped_patterns: bool
    stalled: bool | Flags = False


def outcomes_after(
    epoch: Epoch, stops: Stops, schedule: Schedule, method: Method, ended: Container[int] = ()
) -> Outcomes:
    """Solved counts before stalled, and stalled before out of epochs."""
    outcomes: Outcomes = {}
    if epoch.number >= stops.max_epochs:
        outcomes = dict.fromkeys(range(np.size(epoch.sse)), Outcome.OUT_OF_EPOCHS)
    if stops.stall:
        outcomes.update(dict.fromkeys(places(epoch.stalled), Outcome.STALLED))
    if stops.goal is not None:
        at_goal = [k for k in places(epoch.sse <= stops.goal) if k not in ended]
        if at_goal:
            solved = holding_up(at_goal, epoch, stops.goal, schedule, method)
            outcomes.update(dict.fromkeys(solved, Outcome.SOLVED))
    return outcomes


def holding_up(
    at_goal: list[int], epoch: Epoch, goal: float, schedule: Schedule, method: Method
) -> list[int]:
    """Those whose networks are as good as the epoch's SSE said.

    They may not be: the epoch may have missed the hard patterns, or its last update, which comes
    after the measuring, may have overshot.
    """
    allowed = goal
    if not epoch.skipped_patterns:
        allowed = max(2 * goal, FAIR_SHARE * schedule.guessing_sse)
    weights = epoch.weights
    if np.ndim(epoch.sse):
        weights = [w[at_goal] for w in weights]
    measured = sse_of(weights, schedule.inputs, schedule.targets, method)
    return [at_goal[k] for k in places(measured <= allowed)]


def must_stay_finite(step: Step) -> Layers:
    """RMSprop and Adam square the gradients too."""
    if step.method.optimizer.is_adaptive:
        return [*step.new_weights, *step.gradients]
    return step.new_weights


def blown_up(sse: PerNetwork, weights: Layers) -> list[int]:
    """Those whose error, or one of whose weights, is too large to be squared."""
    # This runs after every update, so it is kept to one numpy call a layer.
    if isinstance(sse, float):
        for w in weights:
            sse += float(np.vdot(w, w))
        return [] if math.isfinite(sse) else [0]
    # einsum, since for so many numbers vdot would set a second processor spinning.
    if math.isfinite(sse.sum() + sum(np.einsum("nij,nij->", w, w) for w in weights)):
        return []
    each = sse + sum(sum_of_squares(w) for w in weights)
    return places(~np.isfinite(each))


def places(flags: bool | Flags) -> list[int]:
    """Where in the stack the flags are true."""
    if flags is False:
        return []
    found: list[int] = np.flatnonzero(flags).tolist()
    return found


def mean_length(error: Matrix) -> PerNetwork:
    """Moon's measure: the length of each pattern's error, averaged over the patterns."""
    if error.shape[-1] == 1:
        lengths = np.abs(error[..., 0])
    else:
        lengths = np.sqrt(np.vecdot(error, error))
    mean: PerNetwork = np.add.reduce(lengths, -1) / error.shape[-2]
    return mean


def has_stalled(error: PerNetwork, last_error: PerNetwork, stall: float) -> Flags:
    """Moon's stop: the mean error has changed by less than this share of itself."""
    stalled: Flags = (np.abs(error - last_error) < stall * error) | (error == 0)
    return stalled


def has_stopped_falling(test_sse: Matrix, patience: int) -> bool:
    """Early stopping: none of the last so many epochs has clearly beaten the best before them."""
    if len(test_sse) <= patience:
        return False
    return bool(test_sse[-patience:].min() >= CLEAR_FALL * test_sse[:-patience].min())


def automatic_goal(targets: Matrix) -> float:
    """Raizada's 0.01, unless the targets vary so little that a blind guess would come near it."""
    guessing = guessing_sse(targets)
    if guessing == 0:
        return 0.01
    return min(0.01, FAIR_SHARE * guessing)
