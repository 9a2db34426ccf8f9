"""Measuring a network for its pictures. Long measurements yield often, so that they can rest.

Following chosen numbers of the working through a run.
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

SIDES = (5, 9, 17, 33)  # of an error slice; each grid holds the points of the one before
ONE_FRAME = 150_000_000  # multiplications


@lru_cache(maxsize=16)
def sample(n: int, most: int) -> Indices:
    """Always the same few of n rows, so that a picture costs no more however many there are."""
    return np.sort(np.random.default_rng(0).permutation(n)[:most])


def trail(run: Timeline, end: State, most: int) -> list[State]:
    """States along a run, up to `end`. The stride is a power of 2, so they stay put as it grows."""
    kept = run.checkpoints[: end.updates // run.gap + 1]
    stride = 2 ** (len(kept) // most).bit_length()
    return [*kept[::stride], end]


def blocks(schedule: Schedule, size: int) -> Iterator[Batch]:
    """The whole training set, a little at a time."""
    for start in range(0, len(schedule.inputs), size):
        rows = np.arange(start, min(start + size, len(schedule.inputs)))
        yield Batch(schedule.inputs[rows], schedule.targets[rows], rows)


class ErrorSlice:
    """The SSE over every pattern, as two weights move from −reach to reach and the rest stay put.

    A large problem gets a coarse grid first. `heights` (up × across) is the finest that is whole.
    """

    def __init__(
        self, plan: Plan, state: State, chosen: tuple[WeightPosition, WeightPosition], reach: float
    ) -> None:
        self.plan, self.state, self.chosen, self.reach = plan, state, chosen, reach
        self.heights = np.empty((0, 0))
        self.work = self._refine()

    @property
    def finished(self) -> bool:
        return len(self.heights) == SIDES[-1]

    def _refine(self) -> Iterator[None]:
        sizes = self.plan.start.sizes
        # A unit's curve costs about as much as a hundred multiplications.
        cost_of_a_point = len(self.plan.data) * (count_weights(sizes) + 100 * sum(sizes[1:]))
        quick = [side for side in SIDES if side**2 * cost_of_a_point <= ONE_FRAME]
        for side in SIDES[max(0, len(quick) - 1) :]:
            heights = np.full((side, side), np.nan)
            if len(self.heights):
                heights[::2, ::2] = self.heights
            values = np.linspace(-self.reach, self.reach, side)
            for row in range(side):
                missing = np.isnan(heights[row])
                heights[row, missing] = yield from self._measure(values[missing], values[row])
            self.heights = heights

    def _measure(self, across: Matrix, up: float) -> Generator[None, None, Matrix]:
        stack = [np.repeat(w[None], len(across), axis=0) for w in self.state.weights]
        for (layer, i, j), values in zip(self.chosen, (across, np.full_like(across, up))):
            stack[layer][:, i, j] = values
        total = np.zeros(len(across))
        for block in blocks(self.plan.schedule, 256):
            yield
            with np.errstate(all="ignore"):
                total += sse_of(stack, block.patterns, block.targets, self.plan.method)
        return np.nan_to_num(total, nan=1e300, posinf=1e300)


def gradient_sizes(run: Timeline, state: State) -> Generator[None, None, list[float]]:
    """The root mean square of each layer's gradient, over every pattern and with no penalty."""
    plan, conventions = run.plan, run.plan.method.conventions
    method = replace(plan.method, conventions=Conventions(biases=conventions.biases))
    divisor = len(plan.data) if conventions.takes_mean else 1
    totals = [np.zeros_like(w) for w in state.weights]
    for block in blocks(plan.schedule, 1024):
        yield
        with np.errstate(all="ignore"):
            step = backpropagate(state.weights, state.memories, block, method)
            totals = [total + gradient for total, gradient in zip(totals, step.gradients)]
    with np.errstate(all="ignore"):
        return [float(np.sqrt(np.mean(total**2))) / divisor for total in totals]


class Accuracies(NamedTuple):
    training: float
    held_out: float  # 0 if there is no such set


def accuracies(run: Timeline, state: State) -> Generator[None, None, Accuracies]:
    yield
    plan = run.plan
    network, test = plan.start.with_weights(state.weights), plan.data.test
    has_classes = test is not None and test.labels is not None
    return Accuracies(
        network.accuracy(plan.data), network.accuracy(test) if test and has_classes else 0.0
    )


def confusion(network: Network, data: Dataset) -> Indices:
    """Counts with a row for each true class and a column for each answer."""
    n = max(2, data.targets.shape[1])
    pairs = np.asarray(data.labels) * n + network.classify(data.patterns)
    return np.bincount(pairs, minlength=n * n).reshape(n, n)


MOST_TRACES = 10


class Trace(NamedTuple):
    """Batches come and go, so a pattern is known by its place in the training set."""

    cell: Cell  # for one pattern's number, its row is 0
    pattern: int | None

    @classmethod
    def of(cls, cell: Cell, working: WorkedUpdate) -> Trace:
        if not working.quantities[cell.kind].by_pattern:
            return cls(cell, None)
        return cls(cell._replace(row=0), int(working.step.batch.rows[cell.row]))

    def is_in(self, working: WorkedUpdate) -> bool:
        return working.holds(self.cell) and (self.pattern or 0) < len(working.data)


@np.errstate(all="ignore")
def working_for(run: Timeline, state: State, pattern: int | None) -> WorkedUpdate:
    """That of the next update; or of an update on one pattern alone."""
    plan = run.plan
    if pattern is None:
        step = run.step_from(state)
    else:
        rows = np.array([pattern])
        batch = Batch(plan.schedule.inputs[rows], plan.schedule.targets[rows], rows)
        step = backpropagate(state.weights, state.memories, batch, plan.method)
    return work_out(step, plan.data, NOTATIONS[plan.settings.notation])


def values_at(
    traces: Sequence[Trace], run: Timeline, state: State
) -> Generator[None, None, list[float]]:
    yield
    patterns = {trace.pattern for trace in traces}
    workings = {pattern: working_for(run, state, pattern) for pattern in patterns}
    return [workings[trace.pattern].value(trace.cell) for trace in traces]


def alongside(trace: Trace, working: WorkedUpdate) -> list[Trace]:
    """Those that belong with it: all of a unit's weights, or all of a layer for one pattern."""
    cell = trace.cell
    if trace.pattern is None:
        cells = [cell._replace(row=i) for i in range(working.sizes[cell.layer] + 1)]
    else:
        cells = [cell._replace(column=j) for j in range(max(working.sizes) + 1)]
    return [Trace(each, trace.pattern) for each in cells if working.holds(each)]
