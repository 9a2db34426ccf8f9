"""Trying a remedy: a few runs in one stack. The first is the very run that it would start."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...engine.loop import State, quietly, train_from
from ...engine.matrices import Layers
from ...engine.network import count_weights
from ...engine.scores import sse_of
from ...engine.stack import new_stack, reports
from ...engine.stopping import Outcome, Stops
from ..plan import Plan, starting_weights
from ..scoring import headline_part
from ..settings import MOST_SEED

MOST_RUNS = 8
MOST_MEASURED = 2000  # patterns


def epoch_cost(plan: Plan, runs: int) -> float:
    """In seconds on a usual machine. The real clock would make a diagnosis differ between two."""
    sizes, updates = plan.start.sizes, plan.schedule.per_epoch
    weights, extra = count_weights(sizes), 1.6 if plan.method.optimizer.is_adaptive else 1
    each_run = len(plan.data) * (0.0004 * weights + 0.012 * sum(sizes)) + updates * 0.005 * weights
    return 1e-6 * extra * (updates * (12 + 14 * len(sizes[1:])) + runs * each_run)


def runs_for(plan: Plan) -> int:
    """As many as cost little more than one. A chosen start has only the one run."""
    if plan.settings.weights:
        return 1
    cheap = (n for n in (MOST_RUNS, 4) if epoch_cost(plan, n) < 2.5 * epoch_cost(plan, 1))
    return next(cheap, 2)


@np.errstate(all="ignore")
def error_of(plan: Plan, weights: Layers) -> float:
    """On held-out patterns if there are any, as a share of a blind guess's error."""
    _, part = headline_part(plan.data)
    inputs, targets = (each[:: 1 + len(part) // MOST_MEASURED] for each in plan.start.as_seen(part))
    guessing = np.sum((targets - plan.schedule.targets.mean(axis=0)) ** 2) or 1.0
    error = float(sse_of(weights, inputs, targets, plan.method) / guessing)
    return error if math.isfinite(error) else math.inf


class Trial:
    def __init__(self, plan: Plan, stops: Stops) -> None:
        self.plan = plan
        settings, runs = plan.settings, runs_for(plan)
        self.seeds = (settings.seed + np.arange(runs, dtype=np.int64)) % (MOST_SEED + 1)
        self.solved_at = np.zeros(runs, dtype=np.int64)  # the epoch, or 0
        self.errors = np.full(runs, math.inf)  # at each run's end, or so far
        self.epochs, self.spent = 0, 0.0
        self._going = set(range(runs))

        sizes = plan.start.sizes
        starts = [starting_weights(sizes, settings.changed(seed=int(seed))) for seed in self.seeds]
        weights = [np.stack(layer) for layer in zip(*starts)]
        eta, alpha = np.full(runs, settings.eta), np.full(runs, settings.alpha)
        schedule, method = plan.schedule, plan.method
        stack = new_stack(np.arange(runs), weights, eta, alpha, self.seeds, schedule, method)
        self._reports = reports(stack, schedule, method, stops)

    def train(self, allowance: float) -> Iterator[None]:
        """Until it has cost so much in all."""
        cost = epoch_cost(self.plan, len(self.seeds))
        while self._going and self.spent < allowance:
            progress = next(self._reports)
            yield
            if progress.epoch_sse is not None:
                self.epochs, self.spent = self.epochs + 1, self.spent + cost
            for run in self._going if self.spent >= allowance else progress.outcomes:
                self.errors[run] = error_of(self.plan, [w[run] for w in progress.state.weights])
            for run, outcome in progress.outcomes.items():
                self._going.remove(run)
                if outcome is Outcome.SOLVED:
                    self.solved_at[run] = self.epochs

    @property
    def is_finished(self) -> bool:
        return not self._going

    @property
    def error(self) -> float:
        return float(np.median(self.errors))


def left_alone(
    plan: Plan, state: State, rates: tuple[float, float], stops: Stops
) -> Iterator[tuple[State, Outcome | None]]:
    """The run's own future, update by update."""
    method = replace(plan.method, eta=rates[0], alpha=rates[1])
    for progress in quietly(train_from(state, plan.schedule, method, stops)):
        yield progress.state, progress.outcomes.get(0)
        if progress.outcomes:
            return
