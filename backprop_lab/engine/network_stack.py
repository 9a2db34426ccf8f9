"""Training many networks at once, by the same loop that trains one.

A stack piles the networks' matrices along an extra first axis. numpy multiplies each of them just
as it would alone. So every run here is the run that `train` makes, bit for bit, even where training
is chaotic. Start at `train_stack`, which trains a Stack and fills in the Results.
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .batches import Schedule, first_draw
from .initialization import InitialRange, random_weights
from .matrices import Flags, Indices, Integers, Layers, Matrix, PerNetwork
from .optimizers import Memory
from .step import Method
from .stopping import Outcome, Stops
from .training_loop import Progress, State, first_state, train_from, without_numpy_warnings

UNFINISHED = ""  # in place of an outcome
NUMBERS_IN_CACHE = 60_000  # the size of a stack's largest matrix that was quickest when measured
MOST_OUTPUTS = 1_000_000  # output values in one epoch of a stack, which may all be held at once
REBUILD_BELOW = 0.95  # a stack drops its finished runs when the share still going is below this


class Results:
    """How each of `n` runs ended, and each run's SSE at the epochs listed in `watched`."""

    def __init__(self, n: int, stops: Stops, watched: Sequence[int] = ()) -> None:
        self.stops, self.max_epochs = stops, int(stops.max_epochs)
        longest = max(map(len, Outcome))  # numpy's strings have a fixed width
        self.outcome = np.full(n, UNFINISHED, dtype=f"U{longest}")
        self.epochs = np.full(n, self.max_epochs, dtype=np.int64)  # lowered for a solved run
        self.sse = np.full(n, np.inf)  # of the last whole epoch
        self.watched = {epoch: column for column, epoch in enumerate(watched)}
        self.curves = np.full((n, len(watched)), np.nan)  # a column for each watched epoch
        self.finished = 0  # the number of runs that have ended

    def ended(self, outcome: str) -> Flags:
        flags: Flags = self.outcome == outcome
        return flags

    def only(self, runs: Indices) -> Results:
        """Make a copy that holds only these runs, none of which may have ended."""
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
    """Networks that are being trained together. Each field has an entry for each network."""

    runs: Indices  # the position of each network's run in the Results
    eta: Matrix
    alpha: Matrix
    first_draw: Integers  # the random number from which each network's shuffles start
    state: State  # the weights, and all else that is needed to resume

    def only(self, kept: Flags, state: State) -> Stack:
        """Keep only some of the networks, and move on to `state`, which must be between epochs."""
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
    """Choose enough networks to make a numpy call worth its cost, but few enough for the cache."""
    n = len(schedule.inputs)
    batch_size = min(n, schedule.batch_size or n)
    widest = max(sizes) + 1  # with the bias unit
    largest_matrix = max(batch_size, widest) * widest  # of activations or of weights
    outputs_per_epoch = n * sizes[-1]
    return max(1, min(NUMBERS_IN_CACHE // largest_matrix, MOST_OUTPUTS // outputs_per_epoch))


def stacked_initial_weights(
    sizes: Sequence[int], seeds: Integers, weight_range: InitialRange
) -> Layers:
    """Stack the initial weights that `Network.random` gives for each seed."""
    distinct, which = np.unique(seeds, return_inverse=True)
    networks = [random_weights(sizes, int(seed), weight_range) for seed in distinct]
    return [np.stack(layer)[which] for layer in zip(*networks)]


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

    This generator yields after each update, so that the caller can do other work. The last stack
    that it yields holds the runs that have not ended.
    """
    stopping = False
    while len(stack.runs) and not stopping:
        going = np.ones(len(stack.runs), dtype=bool)
        still_going, last_sse = len(going), results.sse[stack.runs]
        for progress in stack_progress(stack, schedule, method, results.stops):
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
                if stopping or still_going < REBUILD_BELOW * len(going):
                    break
        results.sse[stack.runs[going]] = last_sse[going]
        stack = stack.only(going, progress.state)
    yield stack


def stack_progress(
    stack: Stack, schedule: Schedule, method: Method, stops: Stops
) -> Iterator[Progress]:
    """Run the training loop on a stack, with each network's own η, α and shuffles."""
    first_draws: int | Integers = stack.first_draw
    if (stack.first_draw == stack.first_draw[0]).all():
        first_draws = int(stack.first_draw[0])  # so that all the networks share each batch
    schedule = replace(schedule, first_draw=first_draws)
    method = replace(method, eta=stack.eta[:, None, None], alpha=stack.alpha[:, None, None])
    return without_numpy_warnings(train_from(stack.state, schedule, method, stops))


def _record_ends(progress: Progress, stack: Stack, last_sse: Matrix, results: Results) -> None:
    """A run that has diverged is given the SSE of its last whole epoch, which is `last_sse`."""
    for place, outcome in progress.outcomes.items():
        run = stack.runs[place]
        sse: PerNetwork | None = last_sse if outcome is Outcome.DIVERGED else progress.epoch_sse
        results.outcome[run] = outcome
        results.sse[run] = np.asarray(sse)[place]
        if outcome is Outcome.SOLVED:
            results.epochs[run] = progress.step.epoch
    results.finished += len(progress.outcomes)
