"""The one training loop, `train_from`, on which `steps`, `train`, `sweep` and the app all run.

The loop trains one network, or many at once if their matrices are piled on an extra first axis. It
starts from a State, and reports its Progress. SSE is the sum of squared errors.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .backprop import descend
from .batches import Schedule
from .matrices import Flags, Layers, PerNetwork, sum_of_squares
from .optimizers import Memory
from .scores import loss_per_sse
from .step import Method, Step, loss_of
from .stopping import (
    Epoch,
    Outcome,
    Outcomes,
    Stops,
    diverged_runs,
    has_stalled,
    mean_error_length,
    must_stay_finite,
    outcomes_after,
)


class State(NamedTuple):
    """Everything that the rest of a run depends on, so that training can resume from here."""

    updates: int  # how many have been made
    weights: Layers
    memories: Sequence[Memory]  # each layer's last change, and any running averages
    epoch_sse: PerNetwork = 0.0  # the total so far in the present epoch
    epoch_loss: float = 0.0  # the same, kept only if the loss does not follow from the SSE
    mean_error: PerNetwork = math.nan  # of the last epoch; NaN unless the run can stop by stalling


def first_state(weights: Layers, method: Method) -> State:
    return State(0, weights, method.optimizer.empty_memories(weights))


class Progress(NamedTuple):
    """What the training loop reports after each update."""

    step: Step
    state: State  # after the step; meaningless for a network that has just diverged
    epoch_sse: PerNetwork | None  # the epoch's total, or None if the step did not end an epoch
    epoch_loss: float  # the epoch's total so far
    outcomes: Outcomes  # for the networks whose runs end with this step


def train_from(
    state: State, schedule: Schedule, method: Method, stops: Stops
) -> Iterator[Progress]:
    """Train from `state`, and yield a report after each update for as long as it is asked.

    The end of each run is reported once. Overflow is an ordinary event here, so the caller should
    turn off numpy's warnings.
    """
    updates, weights, memories, sse, loss, mean_error = state
    is_adaptive = method.optimizer.is_adaptive
    takes_mean = method.conventions.takes_mean
    is_one_network = weights[0].ndim == 2
    keeps_loss = is_one_network and loss_per_sse(schedule, method) is None
    # numpy multiplies by an array faster than by a Python float.
    method = replace(method, eta=np.asarray(method.eta), alpha=np.asarray(method.alpha))
    ended: set[int] = set()  # the positions of the networks whose ends have been reported
    errors = []  # of this epoch's batches, kept only to detect stalling
    for step in descend(weights, memories, schedule.batches(updates), method):
        batch, error, weights = step.batch, step.error, step.new_weights
        updates += 1
        sse = sse + sum_of_squares(error)
        diverged = diverged_runs(sse, must_stay_finite(step) if is_adaptive else weights)
        if keeps_loss:
            share = len(error) / batch.epoch_length if takes_mean else 1
            loss += share * loss_of(step.weights, step.forward, batch.targets, method)
        if stops.stall:
            errors.append(error)

        epoch_sse, epoch_loss = None, loss
        outcomes: Outcomes = {}
        if batch.ends_epoch:
            epoch_sse, sse, loss = sse, 0.0, 0.0
            stalled: bool | Flags = False
            if stops.stall:
                last_error = mean_error
                mean_error = mean_error_length(np.concatenate(errors, axis=-2))
                stalled = batch.epoch > 1 and has_stalled(mean_error, last_error, stops.stall)
                errors = []
            epoch = Epoch(batch.epoch, epoch_sse, weights, batch.skips_examples, stalled)
            outcomes = outcomes_after(epoch, stops, schedule, method, ended)

        if outcomes or diverged:
            outcomes.update(dict.fromkeys(diverged, Outcome.DIVERGED))
            outcomes = {k: outcome for k, outcome in outcomes.items() if k not in ended}
            ended.update(outcomes)
        state = State(updates, weights, step.new_memories, sse, loss, mean_error)
        yield Progress(step, state, epoch_sse, epoch_loss, outcomes)


def without_numpy_warnings[Item](items: Iterator[Item]) -> Iterator[Item]:
    """Turn numpy's warnings off while each item is computed, and on again for the caller."""
    while True:
        with np.errstate(all="ignore"):
            item = next(items, None)
        if item is None:
            return
        yield item
