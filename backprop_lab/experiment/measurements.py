"""The measurements that the charts need and training does not record, such as the error surface.

A slow measurement is a generator. It yields often, so that its work can be spread over many frames.
A Timeline is a whole run, and a State is its weights and optimiser's memory at one point.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..engine.backprop import backpropagate
from ..engine.batches import Schedule
from ..engine.conventions import Conventions
from ..engine.dataset import Dataset
from ..engine.matrices import Indices, Matrix
from ..engine.network import Network, WeightPosition, count_weights
from ..engine.scores import sse_of
from ..engine.step import Batch
from ..engine.training_loop import State
from ..explain.explanation import Cell
from ..explain.notation import NOTATIONS
from ..explain.quantities import work_out
from ..explain.worked_update import WorkedUpdate
from .plan import Plan
from .timeline import Timeline

GRID_SIDES = (5, 9, 17, 33)  # Each grid of an ErrorSlice includes the points of the grid before.
MULTIPLICATIONS_PER_FRAME = 150_000_000
ACTIVATION_COST = 100  # An activation function takes about as long as this many multiplications.
MOST_TRACES = 10
OVERFLOW_HEIGHT = 1e300  # This finite number stands in for an SSE that has overflowed.


@lru_cache(maxsize=16)
def sample_rows(n: int, most: int) -> Indices:
    """Choose at most `most` of n rows. They are always the same, so a chart does not flicker."""
    return np.sort(np.random.default_rng(0).permutation(n)[:most])


def states_along(run: Timeline, end: State, most: int) -> list[State]:
    """Return about `most` evenly spaced states of a run, up to `end`."""
    kept = run.checkpoints[: end.updates // run.checkpoint_gap + 1]
    # The stride is a power of 2, so that a growing run keeps the states that were measured before.
    stride = 1
    while stride <= len(kept) // most:
        stride *= 2
    return [*kept[::stride], end]


def training_blocks(schedule: Schedule, size: int) -> Iterator[Batch]:
    """Yield the whole training set in order, `size` examples at a time."""
    for start in range(0, len(schedule.inputs), size):
        rows = np.arange(start, min(start + size, len(schedule.inputs)))
        yield Batch(schedule.inputs[rows], schedule.targets[rows], rows)


class ErrorSlice:
    """The training SSE, as two weights vary from −reach to reach and the others stay fixed.

    Iterating over `work` measures finer and finer grids. `heights` is the finest complete grid,
    with a column for each value of the first weight and a row for each value of the second.
    """

    def __init__(
        self, plan: Plan, state: State, chosen: tuple[WeightPosition, WeightPosition], reach: float
    ) -> None:
        self.plan, self.state, self.chosen, self.reach = plan, state, chosen, reach
        self.heights = np.empty((0, 0))
        self.work = self._refine()

    @property
    def finished(self) -> bool:
        return len(self.heights) == GRID_SIDES[-1]

    def _refine(self) -> Iterator[None]:
        sizes = self.plan.start.sizes
        point_cost = len(self.plan.data) * (count_weights(sizes) + ACTIVATION_COST * sum(sizes[1:]))
        quick = [side for side in GRID_SIDES if side**2 * point_cost <= MULTIPLICATIONS_PER_FRAME]
        # The first grid is the finest one that can be measured within a frame.
        for side in GRID_SIDES[max(0, len(quick) - 1) :]:
            heights = np.full((side, side), np.nan)
            if len(self.heights):
                heights[::2, ::2] = self.heights  # The coarser grid gives every second point.
            values = np.linspace(-self.reach, self.reach, side)
            for row in range(side):
                missing = np.isnan(heights[row])
                heights[row, missing] = yield from self._measure(values[missing], values[row])
            self.heights = heights

    def _measure(self, across: Matrix, up: float) -> Generator[None, None, Matrix]:
        """Measure one row of the grid at once. `stack[layer][k]` is the weights for point k."""
        stack = [np.repeat(w[None], len(across), axis=0) for w in self.state.weights]
        for (layer, i, j), values in zip(self.chosen, (across, np.full_like(across, up))):
            stack[layer][:, i, j] = values
        total = np.zeros(len(across))
        for block in training_blocks(self.plan.schedule, size=256):
            yield
            with np.errstate(all="ignore"):
                total += sse_of(stack, block.patterns, block.targets, self.plan.method)
        return np.nan_to_num(total, nan=OVERFLOW_HEIGHT, posinf=OVERFLOW_HEIGHT)


def gradient_sizes(run: Timeline, state: State) -> Generator[None, None, list[float]]:
    """Return the root mean square of each layer's gradient on all examples, with no penalty."""
    plan, conventions = run.plan, run.plan.method.conventions
    method = replace(plan.method, conventions=Conventions(biases=conventions.biases))
    divisor = len(plan.data) if conventions.takes_mean else 1
    totals = [np.zeros_like(w) for w in state.weights]
    for block in training_blocks(plan.schedule, size=1024):
        yield
        with np.errstate(all="ignore"):
            step = backpropagate(state.weights, state.memories, block, method)
            totals = [total + gradient for total, gradient in zip(totals, step.gradients)]
    with np.errstate(all="ignore"):
        return [float(np.sqrt(np.mean(total**2))) / divisor for total in totals]


class Accuracies(NamedTuple):
    training: float
    held_out: float  # the accuracy on the test set, or 0 if there is no test set


def accuracies(run: Timeline, state: State) -> Generator[None, None, Accuracies]:
    yield
    plan = run.plan
    network, test = plan.start.with_weights(state.weights), plan.data.test
    test_accuracy = network.accuracy(test) if test and test.labels is not None else 0.0
    return Accuracies(network.accuracy(plan.data), test_accuracy)


def confusion(network: Network, data: Dataset) -> Indices:
    """Return the confusion matrix, whose rows are true classes and columns are predictions."""
    n = max(2, data.targets.shape[1])  # One output stands for two classes.
    # Each pair of a true class and a prediction gets one number, so that pairs can be counted.
    pairs = np.asarray(data.labels) * n + network.classify(data.patterns)
    return np.bincount(pairs, minlength=n * n).reshape(n, n)


# Following chosen numbers through a run


class Trace(NamedTuple):
    """One number of the update, such as a weight or an activation, that is plotted over time."""

    cell: Cell  # the number's matrix, row and column; the row is 0 if it belongs to one example
    pattern: int | None  # that example's row in the training set, or None if there is no example

    @classmethod
    def of(cls, cell: Cell, working: WorkedUpdate) -> Trace:
        if not working.quantities[cell.kind].per_example:
            return cls(cell, None)
        return cls(cell._replace(row=0), int(working.step.batch.rows[cell.row]))

    def is_in(self, working: WorkedUpdate) -> bool:
        return working.holds(self.cell) and (self.pattern or 0) < len(working.data)


@np.errstate(all="ignore")
def worked_update_at(run: Timeline, state: State, pattern: int | None) -> WorkedUpdate:
    """Work out the next update or, if `pattern` is given, an update on that example alone."""
    plan = run.plan
    if pattern is None:
        step = run.step_from(state)
    else:
        rows = np.array([pattern])
        batch = Batch(plan.schedule.inputs[rows], plan.schedule.targets[rows], rows)
        step = backpropagate(state.weights, state.memories, batch, plan.method)
    return work_out(step, plan.data, NOTATIONS[plan.settings.notation])


def trace_values(
    traces: Sequence[Trace], run: Timeline, state: State
) -> Generator[None, None, list[float]]:
    yield
    patterns = {trace.pattern for trace in traces}
    workings = {pattern: worked_update_at(run, state, pattern) for pattern in patterns}
    return [workings[trace.pattern].value(trace.cell) for trace in traces]


def related_traces(trace: Trace, working: WorkedUpdate) -> list[Trace]:
    """Return traces for all the weights of the same unit, or all the units of the same layer."""
    cell = trace.cell  # Each `+ 1` below makes room for the bias.
    if trace.pattern is None:
        cells = [cell._replace(row=i) for i in range(working.sizes[cell.layer] + 1)]
    else:
        cells = [cell._replace(column=j) for j in range(max(working.sizes) + 1)]
    return [Trace(other, trace.pattern) for other in cells if working.holds(other)]
