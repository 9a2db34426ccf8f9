"""The two ways to train one network: update by update with `steps`, or to the end with `train`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from . import formatting, validation
from .curves import DetailedCurves
from .dataset import Dataset
from .keywords import Goal, StepsKeywords
from .matrices import Matrix, read_only
from .network import Network
from .step import Step
from .stopping import Outcome, Stops
from .training_loop import Progress, first_state, train_from, without_numpy_warnings
from .training_setup import STOP_KEYWORDS, checked_stops, prepare


def steps(network: Network, data: Dataset, **options: Unpack[StepsKeywords]) -> Iterator[Step]:
    """Yield one read-only Step for each weight update, for as long as you keep asking.

    The steps end if `order` runs out or the run diverges. docs/api.md explains the options:
    eta=1.0, alpha=0.8, optimizer="momentum", batch_size=None, shuffle=True, seed=0, order=None,
    loss="sse", half=True, reduction="sum", biases="learn", weight_decay=0, l1=0 and rule=None.
    """
    validation.names(options, "option of steps", StepsKeywords.__annotations__)
    # This function is not itself a generator, so that a bad option raises an error at once.
    start, schedule, method = prepare(network, data, **options)
    reports = train_from(first_state(start.weights, method), schedule, method, Stops())
    return _until_diverged(reports)


def _until_diverged(reports: Iterator[Progress]) -> Iterator[Step]:
    for progress in without_numpy_warnings(reports):
        if progress.outcomes:  # with an empty Stops(), the only possible outcome is divergence
            return
        yield progress.step.frozen()


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The result of `train`. SSE is the sum of squared errors."""

    outcome: Outcome
    network: Network  # the network with the final weights
    best: Network  # the network that had the lowest training SSE between two epochs
    # Each curve has one number for each epoch. A curve that does not apply is empty.
    sse: Matrix  # the sum of every batch's SSE, measured before that batch's update
    mean_error: Matrix  # the mean length of an example's error vector
    test_sse: Matrix  # the SSE on the test set, after the epoch
    loss: Matrix  # the sum of the batches' losses, or their average if the reduction is "mean"
    accuracy: Matrix  # the accuracy on the training set, after the epoch
    test_accuracy: Matrix  # the accuracy on the test set, after the epoch

    @property
    def epochs(self) -> int:
        return len(self.sse)

    def __repr__(self) -> str:
        last = f", SSE {self.sse[-1]:.4g}" if self.epochs else ""
        return f"Run({self.outcome} after {formatting.count(self.epochs, 'epoch')}{last})"

    def _repr_html_(self) -> str:
        return formatting.card(
            repr(self), formatting.sparkline(self.sse), self.network._repr_html_()
        )


@np.errstate(all="ignore")
def train(
    network: Network,
    data: Dataset,
    *,
    goal: Goal = "auto",
    max_epochs: int = 10_000,
    stall: float | None = None,
    on_epoch: Callable[[int, float], object] | None = None,
    **options: Unpack[StepsKeywords],
) -> Run:
    """Train until an epoch's SSE is at or below `goal`. The options are those of `steps`.

    The goal is 0.01 unless given, or less if the targets hardly vary.
    `stall=1e-6` also stops when the mean error changes by less than that share of itself.
    `on_epoch(epoch, sse)` is called after each epoch.
    """
    known = [*StepsKeywords.__annotations__, *STOP_KEYWORDS, "on_epoch"]
    validation.names(options, "option of train", known)
    start, schedule, method = prepare(network, data, **options)
    stops = checked_stops(goal, max_epochs, stall, schedule.targets)
    curves = DetailedCurves(start, data, schedule, method)
    weights = start.weights
    outcome = Outcome.OUT_OF_EPOCHS  # This outcome stands if a given `order` runs out.
    for progress in train_from(first_state(weights, method), schedule, method, stops):
        step, state, epoch_sse, epoch_loss, outcomes = progress
        ending = outcomes.get(0)  # The loop numbers its networks, and here there is only one.
        if ending is Outcome.DIVERGED:
            outcome = Outcome.DIVERGED
            break
        weights = state.weights
        if epoch_sse is None:  # The epoch has more batches to come.
            curves.batch_errors.append(step.error)
            continue

        curves.end_epoch(step, float(epoch_sse), epoch_loss)
        if on_epoch:
            on_epoch(curves.epochs, float(epoch_sse))
        if ending is not None:
            outcome = ending
            break

    curves.end_run(weights)
    return Run(
        outcome,
        network=start.with_weights(weights),
        best=start.with_weights(curves.best_weights),
        sse=curves.sse.values,
        mean_error=read_only(curves.mean_error.values()),
        test_sse=curves.test_sse.values,
        loss=read_only(curves.losses()),
        accuracy=read_only(np.array(curves.accuracy)),
        test_accuracy=read_only(np.array(curves.test_accuracy)),
    )
