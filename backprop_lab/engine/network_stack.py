"""Many networks trained at once, by the same loop that trains one.

numpy multiplies each network's matrices in a stack just as it would alone. So every run here is
the run that `train` makes, bit for bit, even where training is chaotic.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .batches import Schedule, first_draw
from .initialization import Range, random_weights
from .matrices import Flags, Indices, Integers, Layers, Matrix, PerNetwork
from .optimizers import Memory
from .step import Method
from .stopping import Outcome, Stops
from .training_loop import Progress, State, first_state, quietly, train_from

UNFINISHED = ""  # in place of an outcome


class Results:
    """How each of `n` runs ended; and their SSE at the epochs in `watched`, if any."""

    def __init__(self, n: int, stops: Stops, watched: Sequence[int] = ()) -> None:
        self.stops, self.max_epochs = stops, int(stops.max_epochs)
        self.outcome = np.full(n, UNFINISHED, dtype=f"U{max(map(len, Outcome))}")
        self.epochs = np.full(n, self.max_epochs, dtype=np.int64)  # unless it was solved sooner
        self.sse = np.full(n, np.inf)  # of the last whole epoch
        self.watched = {epoch: column for column, epoch in enumerate(watched)}
        self.curves = np.full((n, len(watched)), np.nan)
        self.finished = 0  # runs

    def ended(self, outcome: str) -> Flags:
        flags: Flags = self.outcome == outcome
        return flags

    def only(self, runs: Indices) -> Results:
        """A copy for these runs alone, none of which has ended."""
        part = copy.copy(self)
        part.outcome, part.epochs = self.outcome[runs], self.epochs[runs]
        part.sse, part.curves, part.finished = self.sse[runs], self.curves[runs], 0
        return part

    def fill_in(self, runs: Indices, part: Results) -> None:
        self.outcome[runs], self.epochs[runs] = part.outcome, part.epochs
        self.sse[runs], self.curves[runs] = part.sse, part.curves
        self.finished += part.finished


@dataclass(frozen=True)
class Stack:
    """Each field has an entry for each network."""

    runs: Indices  # their places in the Results
    eta: Matrix
    alpha: Matrix
    first_draw: Integers
    state: State

    def only(self, kept: Flags, state: State) -> Stack:
        """These networks alone, at a later state that lies between two epochs."""
        weights = [w[kept] for w in state.weights]
        memories = [
            Memory(change[kept], [average[kept] for average in averages], updates)
            for change, averages, updates in state.memories
        ]
        mean_error = np.broadcast_to(state.mean_error, kept.shape)[kept]
        state = State(state.updates, weights, memories, mean_error=mean_error)
        return Stack(
            self.runs[kept], self.eta[kept], self.alpha[kept], self.first_draw[kept], state
        )


def stack_size(sizes: Sequence[int], schedule: Schedule) -> int:
    """Enough networks to make each numpy call worth its cost; few enough to stay in the cache."""
    n = len(schedule.inputs)
    widest = max(sizes) + 1
    numbers = max(min(n, schedule.batch_size or n), widest) * widest
    return max(1, min(60_000 // numbers, 1_000_000 // (n * sizes[-1])))


def stacked_starts(sizes: Sequence[int], seeds: Integers, weight_range: Range) -> Layers:
    """For each seed, the weights that `Network.random` gives it."""
    distinct, which = np.unique(seeds, return_inverse=True)
    starts = [random_weights(sizes, int(seed), weight_range) for seed in distinct]
    return [np.stack(layer)[which] for layer in zip(*starts)]


def new_stack(
    runs: Indices,
    weights: Layers,
    eta: Matrix,
    alpha: Matrix,
    seeds: Integers,
    schedule: Schedule,
    method: Method,
) -> Stack:
    first_draws = np.ones(len(seeds), dtype=np.int64)
    if schedule.is_shuffled:
        distinct, which = np.unique(seeds, return_inverse=True)
        first_draws = np.array([first_draw(int(seed)) for seed in distinct], dtype=np.int64)[which]
    state = first_state(method.conventions.initial(weights), method)
    return Stack(runs, eta, alpha, first_draws, state)


def train_stack(
    stack: Stack,
    schedule: Schedule,
    method: Method,
    results: Results,
    should_stop: Callable[[], bool] | None = None,
) -> Iterator[Stack]:
    """Fill in the results, until every run has ended or `should_stop` says so after an epoch.

    It yields after each update, so that the caller can rest. What it yields last is what is left.
    """
    stopping = False
    while len(stack.runs) and not stopping:
        going = np.ones(len(stack.runs), dtype=bool)
        still_going, last_sse = len(going), results.sse[stack.runs]
        for progress in reports(stack, schedule, method, results.stops):
            yield stack
            if progress.epoch_sse is not None and progress.step.epoch in results.watched:
                column = results.watched[progress.step.epoch]
                results.curves[stack.runs[going], column] = np.asarray(progress.epoch_sse)[going]
            if progress.outcomes:
                _record_ends(progress, stack, last_sse, results)
                going[list(progress.outcomes)] = False
                still_going -= len(progress.outcomes)
            if progress.epoch_sse is not None:
                last_sse = np.asarray(progress.epoch_sse)
                stopping = should_stop is not None and should_stop()
                if stopping or still_going < 0.95 * len(going):
                    break  # worth rebuilding the stack without the finished runs
        results.sse[stack.runs[going]] = last_sse[going]
        stack = stack.only(going, progress.state)
    yield stack


def reports(stack: Stack, schedule: Schedule, method: Method, stops: Stops) -> Iterator[Progress]:
    first_draws: int | Integers = stack.first_draw
    if (stack.first_draw == stack.first_draw[0]).all():
        first_draws = int(stack.first_draw[0])  # then all can share each batch
    schedule = replace(schedule, first_draw=first_draws)
    method = replace(method, eta=stack.eta[:, None, None], alpha=stack.alpha[:, None, None])
    return quietly(train_from(stack.state, schedule, method, stops))


def _record_ends(progress: Progress, stack: Stack, last_sse: Matrix, results: Results) -> None:
    for place, outcome in progress.outcomes.items():
        run = stack.runs[place]
        sse: PerNetwork | None = last_sse if outcome is Outcome.DIVERGED else progress.epoch_sse
        results.outcome[run] = outcome
        results.sse[run] = np.asarray(sse)[place]
        if outcome is Outcome.SOLVED:
            results.epochs[run] = progress.step.epoch
    results.finished += len(progress.outcomes)
