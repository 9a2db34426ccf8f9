"""Following chosen numbers of the working through a run."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from ..engine.backprop import backpropagate
from ..engine.loop import State
from ..engine.step import Batch
from ..working.cell import Cell
from ..working.notation import NOTATIONS
from ..working.quantities import set_out
from ..working.working import Working
from .timeline import Timeline

MOST_TRACES = 10


class Trace(NamedTuple):
    """Batches come and go, so a pattern is known by its place in the training set."""

    cell: Cell  # for one pattern's number, its row is 0
    pattern: int | None

    @classmethod
    def of(cls, cell: Cell, working: Working) -> Trace:
        if not working.quantities[cell.kind].by_pattern:
            return cls(cell, None)
        return cls(cell._replace(row=0), int(working.step.batch.rows[cell.row]))

    def is_in(self, working: Working) -> bool:
        return working.holds(self.cell) and (self.pattern or 0) < len(working.data)


@np.errstate(all="ignore")
def working_for(run: Timeline, state: State, pattern: int | None) -> Working:
    """That of the next update; or of an update on one pattern alone."""
    plan = run.plan
    if pattern is None:
        step = run.step_from(state)
    else:
        rows = np.array([pattern])
        batch = Batch(plan.schedule.inputs[rows], plan.schedule.targets[rows], rows)
        step = backpropagate(state.weights, state.memories, batch, plan.method)
    return set_out(step, plan.data, NOTATIONS[plan.settings.notation])


def values_at(
    traces: Sequence[Trace], run: Timeline, state: State
) -> Generator[None, None, list[float]]:
    yield
    patterns = {trace.pattern for trace in traces}
    workings = {pattern: working_for(run, state, pattern) for pattern in patterns}
    return [workings[trace.pattern].value(trace.cell) for trace in traces]


def alongside(trace: Trace, working: Working) -> list[Trace]:
    """Those that belong with it: all of a unit's weights, or all of a layer for one pattern."""
    cell = trace.cell
    if trace.pattern is None:
        cells = [cell._replace(row=i) for i in range(working.sizes[cell.layer] + 1)]
    else:
        cells = [cell._replace(column=j) for j in range(max(working.sizes) + 1)]
    return [Trace(each, trace.pattern) for each in cells if working.holds(each)]
