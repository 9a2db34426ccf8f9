"""What `train` writes down after each epoch, at as little cost as it can."""

from collections.abc import Callable

import numpy as np

from .batches import Schedule
from .dataset import Dataset
from .matrices import Layers, Matrix, Scores
from .network import Network
from .scores import Exam, Score, classes_of, loss_per_sse, score
from .step import Method, Step
from .stopping import mean_length


class Curves:
    def __init__(self, start: Network, data: Dataset, schedule: Schedule, method: Method) -> None:
        self._schedule, self._method = schedule, method
        data = data.encoded_as(start.encoding)
        self._whole_set = schedule.is_whole_set
        self._training = Exam(schedule.inputs, schedule.targets, data.labels)
        self._has_classes = self._training.labels is not None
        self._held_out = Exam(*start.as_seen(data.test), data.test.labels) if data.test else None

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

    def __init__(self, measure: Callable[[Matrix], Scores]) -> None:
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
