"""What `train` writes down after each epoch, at as little cost as it can.

The two ways to train one network: update by update with `steps`, or to the end with `train`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Unpack

import numpy as np

from . import formatting, validation
from .batches import Schedule
from .dataset import Dataset
from .keywords import Goal, StepsKeywords
from .matrices import Layers, Matrix, PerNetwork, read_only
from .network import Network
from .scores import EvaluationSet, Score, classes_of, loss_per_sse, score
from .step import Method, Step
from .stopping import Outcome, Stops, mean_length
from .training_loop import Progress, first_state, quietly, train_from
from .training_setup import STOP_KEYWORDS, checked_stops, prepare


class Curves:
    def __init__(self, start: Network, data: Dataset, schedule: Schedule, method: Method) -> None:
        self._schedule, self._method = schedule, method
        data = data.encoded_as(start.encoding)
        self._whole_set = schedule.is_whole_set
        self._training = EvaluationSet(schedule.inputs, schedule.targets, data.labels)
        self._has_classes = self._training.labels is not None
        self._held_out = (
            EvaluationSet(*start.as_seen(data.test), data.test.labels) if data.test else None
        )

        self.errors: list[Matrix] = []  # of the epoch under way, batch by batch
        self.sse: list[float] = []
        self.mean_error = Deferred(mean_length)
        self.test_scores: list[Score] = []
        self._losses: list[float] = []
        self._accuracies: list[float] = []
        self._accuracy_before = Deferred(self._share_right)  # from whole-set steps' outputs
        self.best, self._least = start.weights, score(start.weights, self._training, method).sse

    def end_epoch(self, last: Step, sse: float, loss: float) -> None:
        self.sse.append(sse)
        self._losses.append(loss)
        if self._whole_set:  # the step has just measured the weights that it began with
            self.mean_error.append(self.errors.pop())
            if self._has_classes:
                self._accuracy_before.append(last.forward.activations[-1])
            if sse < self._least:
                self.best, self._least = last.weights, sse
        else:
            self.mean_error.append(np.concatenate(self.errors))
            self.errors = []
            self._accuracies.append(self._measure(last.new_weights).accuracy)
        if self._held_out:
            self.test_scores.append(score(last.new_weights, self._held_out, self._method))

    def end_run(self, weights: Layers) -> None:
        last = self._measure(weights)
        if self._whole_set and self.sse:
            self._accuracies = [*self._accuracy_before.values()[1:].tolist(), last.accuracy]

    def loss(self) -> Matrix:
        multiple = loss_per_sse(self._schedule, self._method)
        if multiple is None:
            return np.array(self._losses)
        return np.array(self.sse, dtype=np.float64) * multiple

    def accuracy(self) -> Matrix:
        if not self._has_classes:
            return np.empty(0)
        return np.array(self._accuracies)

    def test_accuracy(self) -> Matrix:
        if self._held_out is None or self._held_out.labels is None:
            return np.empty(0)
        return np.array([each.accuracy for each in self.test_scores])

    def _measure(self, weights: Layers) -> Score:
        measured = score(weights, self._training, self._method)
        if measured.sse < self._least:
            self.best, self._least = weights, measured.sse
        return measured

    def _share_right(self, outputs: Matrix) -> Matrix:
        shares: Matrix = np.mean(classes_of(outputs) == self._training.labels, axis=-1)
        return shares


class Deferred:
    """A number from each of many matrices. One numpy call serves a pile as cheaply as one."""

    def __init__(self, measure: Callable[[Matrix], PerNetwork]) -> None:
        self._measure = measure
        self._pile: list[Matrix] = []  # all of one shape
        self._rows = self._room = 0
        self._measured: list[Matrix] = [np.empty(0)]

    def append(self, matrix: Matrix) -> None:
        if self._room == 0 or len(matrix) != self._rows:
            self._clear_pile()
            self._rows, self._room = len(matrix), 1 + 10_000 // matrix.size
        self._pile.append(matrix)
        self._room -= 1

    def values(self) -> Matrix:
        self._clear_pile()
        return np.concatenate(self._measured)

    def _clear_pile(self) -> None:
        if self._pile:
            self._measured.append(np.asarray(self._measure(np.array(self._pile))))
            self._pile = []


def steps(network: Network, data: Dataset, **options: Unpack[StepsKeywords]) -> Iterator[Step]:
    """One read-only Step for each weight update, for as long as you keep asking.

    It ends if `order` runs out or the run diverges. The options, which docs/api.md explains:
    eta=1.0, alpha=0.8, optimizer="momentum", batch_size=None, shuffle=True, seed=0, order=None,
    loss="sse", half=True, reduction="sum", biases="learn", weight_decay=0, l1=0 and rule=None.
    """
    validation.names(options, "option of steps", StepsKeywords.__annotations__)
    start, schedule, method = prepare(network, data, **options)  # now, not at the first step
    return _until_diverged(
        train_from(first_state(start.weights, method), schedule, method, Stops())
    )


def _until_diverged(reports: Iterator[Progress]) -> Iterator[Step]:
    for progress in quietly(reports):
        if progress.outcomes:
            return
        yield progress.step.frozen()


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A finished training run."""

    outcome: Outcome
    network: Network  # the last weights
    best: Network  # of the weights between epochs, those with the least SSE on the training set
    sse: Matrix  # for each epoch: every batch's SSE before its update, added up
    mean_error: Matrix  # for each epoch: the mean length of a pattern's error, as Moon has it
    test_sse: Matrix  # after each epoch, on the held-out patterns; empty if there are none
    loss: Matrix  # for each epoch: its batches' losses added up, or under "mean" averaged
    accuracy: Matrix  # after each epoch; empty if the targets are not classes
    test_accuracy: Matrix  # likewise, on the held-out patterns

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
    """Train until an epoch's SSE is at or below `goal`. Takes the options of `steps` too.

    The goal is 0.01 unless given, or less if the targets hardly vary.
    `stall=1e-6` adds Moon's stop. `on_epoch(epoch, sse)` is called after each epoch.
    """
    known = [*StepsKeywords.__annotations__, *STOP_KEYWORDS, "on_epoch"]
    validation.names(options, "option of train", known)
    start, schedule, method = prepare(network, data, **options)
    stops = checked_stops(goal, max_epochs, stall, schedule.targets)
    curves = Curves(start, data, schedule, method)
    weights = start.weights
    outcome = Outcome.OUT_OF_EPOCHS  # also if a given order runs out
    for progress in train_from(first_state(weights, method), schedule, method, stops):
        step, state, epoch_sse, epoch_loss, outcomes = progress
        if outcomes and outcomes[0] is Outcome.DIVERGED:
            outcome = Outcome.DIVERGED
            break
        weights = state.weights
        curves.errors.append(step.error)
        if epoch_sse is None:
            continue

        curves.end_epoch(step, float(epoch_sse), epoch_loss)
        if on_epoch:
            on_epoch(len(curves.sse), float(epoch_sse))
        if outcomes:
            outcome = outcomes[0]
            break

    curves.end_run(weights)
    return Run(
        outcome,
        network=start.with_weights(weights),
        best=start.with_weights(curves.best),
        sse=read_only(np.array(curves.sse)),
        mean_error=read_only(curves.mean_error.values()),
        test_sse=read_only(np.array([each.sse for each in curves.test_scores])),
        loss=read_only(curves.loss()),
        accuracy=read_only(curves.accuracy()),
        test_accuracy=read_only(curves.test_accuracy()),
    )
