"""Recording a run's learning curves, which have one number for each epoch.

`Curves` records the sum of squared errors (SSE) and the loss, for `train` and for the app.
`DetailedCurves` adds the measurements that only `train` reports. `Series` stores one curve,
`MeasureInBulk` computes one quickly, and `thinned` shortens one for drawing.
"""

import copy
import math
from collections.abc import Callable
from typing import Self

import numpy as np

from .batches import Schedule
from .dataset import Dataset
from .matrices import Layers, Matrix, PerNetwork, read_only
from .network import Network
from .scores import EvaluationSet, Score, classes_of, loss_per_sse, score
from .step import Method, Step
from .stopping import mean_error_length

NO_NUMBERS = np.empty(0)
DRAWN_INTERVALS = 300  # A long curve is drawn with two points from each of this many intervals.
QUEUED_NUMBERS = 10_000  # A MeasureInBulk measures its queue once that holds this many numbers.
LEAST_SPARE = 64  # A full Series grows by half, plus this arbitrary number of places.


class Curves:
    """The SSE and the loss of each epoch, on the training set and on the test set."""

    def __init__(self, schedule: Schedule, method: Method, test_set: EvaluationSet | None) -> None:
        self._method, self._test_set = method, test_set
        self.sse, self.test_sse = Series(), Series()
        # If the loss is a fixed multiple of the SSE, the two series of losses stay empty.
        self.loss_per_sse = loss_per_sse(schedule, method)
        self.loss, self.test_loss = Series(), Series()

    @property
    def epochs(self) -> int:
        return len(self.sse)

    def losses(self) -> Matrix:
        if self.loss_per_sse is None:
            return self.loss.values
        return self.loss_per_sse * self.sse.values

    def record_epoch(self, sse: float, loss: float, new_weights: Layers) -> Score | None:
        """Add an epoch, and return the new weights' score on the test set, if there is one."""
        self.sse.append(sse)
        if self.loss_per_sse is None:
            self.loss.append(loss)
        if self._test_set is None:
            return None
        test_score = score(new_weights, self._test_set, self._method)
        self.test_sse.append(test_score.sse)
        if self._test_set.wants_loss:
            self.test_loss.append(test_score.loss)
        return test_score

    def _first_epochs(self, epochs: int) -> Self:
        """For subclasses: copy the first `epochs` epochs, as curves that can grow separately."""
        part = copy.copy(self)
        part.sse, part.test_sse = self.sse.first(epochs), self.test_sse.first(epochs)
        part.loss, part.test_loss = self.loss.first(epochs), self.test_loss.first(epochs)
        return part


class DetailedCurves(Curves):
    """Curves that also have the mean error, the accuracies and the best weights."""

    def __init__(self, start: Network, data: Dataset, schedule: Schedule, method: Method) -> None:
        data = data.encoded_as(start.encoding)
        test_set = None
        if data.test:
            test_inputs, test_targets = start.scaled_examples(data.test)
            test_set = EvaluationSet(test_inputs, test_targets, data.test.labels)
        super().__init__(schedule, method, test_set)
        self._training_set = EvaluationSet(schedule.inputs, schedule.targets, data.labels)
        self._has_classes = data.labels is not None
        self._is_full_batch = schedule.is_whole_set

        self.batch_errors: list[Matrix] = []  # The caller adds the errors of an unfinished epoch.
        self.mean_error = MeasureInBulk(mean_error_length)
        self.accuracy: list[float] = []
        self.test_accuracy: list[float] = []
        self._accuracy_before_update = MeasureInBulk(self._accuracy_of)
        self.best_weights = start.weights
        self._best_sse = score(start.weights, self._training_set, method).sse

    def end_epoch(self, last_step: Step, sse: float, loss: float) -> None:
        test_score = self.record_epoch(sse, loss, last_step.new_weights)
        if test_score and self._test_set and self._test_set.labels is not None:
            self.test_accuracy.append(test_score.accuracy)
        if self._is_full_batch:
            # The step has just run its old weights on every example, which saves a forward pass.
            self.mean_error.append(last_step.error)
            if self._has_classes:
                self._accuracy_before_update.append(last_step.forward.activations[-1])
            if sse < self._best_sse:
                self.best_weights, self._best_sse = last_step.weights, sse
        else:
            self.mean_error.append(np.concatenate([*self.batch_errors, last_step.error]))
            self.batch_errors = []
            accuracy = self._score_and_keep_best(last_step.new_weights).accuracy
            if self._has_classes:
                self.accuracy.append(accuracy)

    def end_run(self, weights: Layers) -> None:
        final_accuracy = self._score_and_keep_best(weights).accuracy
        if self._is_full_batch and self._has_classes and self.epochs:
            # The accuracy after one epoch is the accuracy before the next epoch's update.
            before_each_update = self._accuracy_before_update.values().tolist()
            self.accuracy = [*before_each_update[1:], final_accuracy]

    def _score_and_keep_best(self, weights: Layers) -> Score:
        training_score = score(weights, self._training_set, self._method)
        if training_score.sse < self._best_sse:
            self.best_weights, self._best_sse = weights, training_score.sse
        return training_score

    def _accuracy_of(self, outputs: Matrix) -> Matrix:
        accuracy: Matrix = np.mean(classes_of(outputs) == self._training_set.labels, axis=-1)
        return accuracy


class MeasureInBulk:
    """Turns each of many matrices into a number.

    The matrices wait in a queue, since numpy measures many small ones about as quickly as one.
    """

    def __init__(self, measure: Callable[[Matrix], PerNetwork]) -> None:
        self._measure = measure
        self._queue: list[Matrix] = []  # All of these matrices have the same shape.
        self._rows = 0  # Each queued matrix has this many rows.
        self._free_places = 0  # The queue has room for this many more matrices.
        self._results: list[Matrix] = [NO_NUMBERS]

    def append(self, matrix: Matrix) -> None:
        if self._free_places == 0 or len(matrix) != self._rows:
            self._measure_queue()
            self._rows, self._free_places = len(matrix), 1 + QUEUED_NUMBERS // matrix.size
        self._queue.append(matrix)
        self._free_places -= 1

    def values(self) -> Matrix:
        self._measure_queue()
        return np.concatenate(self._results)

    def _measure_queue(self) -> None:
        if self._queue:
            self._results.append(np.asarray(self._measure(np.array(self._queue))))
            self._queue = []


class Series:
    """A list of numbers that can only grow, kept in an array that has spare room at its end."""

    def __init__(self, values: Matrix = NO_NUMBERS) -> None:
        self._array = values.copy()
        self._length = len(values)
        self._thinned: dict[int, tuple[Matrix, Matrix]] = {}  # The key is the series' length.

    def __len__(self) -> int:
        return self._length

    @property
    def values(self) -> Matrix:
        return read_only(self._array[: self._length])

    def append(self, value: float) -> None:
        if self._length == len(self._array):
            self._make_room(1)
        self._array[self._length] = value
        self._length += 1

    def extend(self, values: Matrix) -> None:
        if self._length + len(values) > len(self._array):
            self._make_room(len(values))
        self._array[self._length : self._length + len(values)] = values
        self._length += len(values)

    def _make_room(self, needed: int) -> None:
        spare = self._length // 2 + LEAST_SPARE
        self._array = np.concatenate([self._array, np.empty(needed + spare)])

    def first(self, length: int) -> Series:
        """Return a series of at most the first `length` numbers, without copying the numbers.

        The two series share one array, but only one of them keeps the spare room. The other moves
        to a new array before it grows, so neither can overwrite the other's numbers.
        """
        part = copy.copy(self)
        if length < self._length:
            part._array, part._length, part._thinned = self._array[:length], length, {}
        else:
            self._array = self._array[: self._length]
        return part

    def thinned(self) -> tuple[Matrix, Matrix]:
        """Shorten the series for drawing. Every frame draws it, so the result is cached."""
        if self._length not in self._thinned:
            self._thinned = {self._length: thinned(self.values)}
        return self._thinned[self._length]


def thinned(curve: Matrix, intervals: int = DRAWN_INTERVALS) -> tuple[Matrix, Matrix]:
    """Return the epochs and values of each interval's lowest and highest point, so spikes show."""
    length = len(curve)
    if length <= 2 * intervals:
        return np.arange(1.0, length + 1), curve
    size = math.ceil(length / intervals)
    covered = length // size * size  # The whole intervals end here, and a shorter one may follow.
    rows, starts = curve[:covered].reshape(-1, size), np.arange(0, covered, size)
    kept = [np.array([0, length - 1]), starts + rows.argmin(axis=1), starts + rows.argmax(axis=1)]
    if covered < length:
        kept.append(covered + np.array([curve[covered:].argmin(), curve[covered:].argmax()]))
    indices = np.unique(np.concatenate(kept))
    return indices + 1.0, curve[indices]  # Epochs are counted from 1.
