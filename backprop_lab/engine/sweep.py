"""Every combination of learning rate, momentum and seed."""

import math
import os
from collections.abc import Callable, Iterable, Sequence, Sized
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from itertools import islice
from threading import Event
from typing import Any

import numpy as np

from . import checks, display
from .batches import checked_order, shuffle_state
from .dataset import Dataset
from .matrices import Layers, Matrix
from .network import Network, random_weights
from .stack import OUTCOMES, Results, stack_size, train_stack
from .training import checked_stops, prepare

MOST_RUNS = 1_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """`epochs`, `solved`, `sse` and `outcome` have the axes (eta, alpha, seed)."""

    eta: Matrix
    alpha: Matrix
    seed: np.ndarray
    epochs: np.ndarray  # max_epochs, where a run was not solved
    sse: Matrix  # of the last epoch
    outcome: np.ndarray

    @property
    def solved(self) -> np.ndarray:
        return self.outcome == "solved"

    def to_frame(self) -> Any:
        """A pandas data frame with a row for each run."""
        import pandas as pd

        axes = {"eta": self.eta, "alpha": self.alpha, "seed": self.seed}
        columns = {
            name: getattr(self, name).ravel() for name in ("epochs", "solved", "sse", "outcome")
        }
        index = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
        return pd.DataFrame(columns, index=index).reset_index()

    def __repr__(self) -> str:
        solved, n = self.epochs[self.solved], self.epochs.size
        median = f", median {np.median(solved):g} epochs" if len(solved) else ""
        return f"Sweep({display.count(n, 'run')}: {len(solved) / n:.1%} solved{median})"

    def _repr_html_(self) -> str:
        rows, columns = [f"η {e:g}" for e in self.eta], [f"α {a:g}" for a in self.alpha]
        return display.card(
            repr(self),
            display.table("% solved", 100 * self.solved.mean(axis=2), rows, columns),
            display.table("median epochs, unsolved too", np.median(self.epochs, 2), rows, columns),
        )


def stacked_starts(sizes: Sequence[int], seeds: np.ndarray, ends: tuple[float, float]) -> Layers:
    """For each seed, the weights that `Network.random` gives it."""
    distinct, which = np.unique(seeds, return_inverse=True)
    starts = [random_weights(sizes, int(seed), ends) for seed in distinct]
    return tuple(np.stack(layer)[which] for layer in zip(*starts))


def shuffle_states(seeds: np.ndarray) -> np.ndarray:
    distinct, which = np.unique(seeds, return_inverse=True)
    return np.array([shuffle_state(int(seed)) for seed in distinct])[which]


def sweep(
    sizes: Sequence[int],
    data: Dataset,
    *,
    eta: Any = 1.0,
    alpha: Any = 0.8,
    seed: Any = 0,
    goal: float | None = 0.01,
    max_epochs: int = 10_000,
    stall: float | None = None,
    weight_range: float | tuple[float, float] = 0.5,
    activation: str = "sigmoid",
    output: str = "sigmoid",
    **options: Any,
) -> Sweep:
    """Train a network for each eta, alpha and seed, each a number or a list of them.

    Each run is `train(Network.random(sizes, seed=s, ...), data, seed=s, ...)`, bit for bit.
    It takes the options of `train`, except `rule`.
    """
    if options.get("rule") is not None:
        raise ValueError("A sweep cannot use a rule of your own. Call train in a loop instead.")
    etas, alphas, seeds = _axes(eta, alpha, seed)
    ends = checks.weight_range(weight_range)
    model = Network.random(sizes, activation=activation, output=output)
    _, schedule, checked = prepare(model, data, **options)
    goal, max_epochs, stall = checked_stops(goal, max_epochs, stall)
    if schedule.order is not None:
        order = [checked_order(rows, len(data)) for rows in islice(schedule.order, max_epochs)]
        schedule, max_epochs = replace(schedule, order=order), len(order)

    shape = len(etas), len(alphas), len(seeds)
    results, stop = Results(math.prod(shape), goal, max_epochs, stall), Event()

    def work(runs: np.ndarray) -> None:
        i, j, k = np.unravel_index(runs, shape)
        weights = stacked_starts(model.sizes, seeds[k], ends)
        states = shuffle_states(seeds[k]) if schedule.per_epoch > 1 else np.ones(len(k), int)
        each = replace(schedule, state=states), checked._replace(eta=etas[i], alpha=alphas[j])
        for _ in train_stack(results, runs, weights, *each):
            if stop.is_set():
                return

    _share_out(work, results, stack_size(model.sizes, schedule), stop)
    found = results.epochs, results.sse, OUTCOMES[results.outcome]
    return Sweep(etas, alphas, seeds, *(values.reshape(shape) for values in found))


def _share_out(
    work: Callable[[np.ndarray], None], results: Results, size: int, stop: Event
) -> None:
    """Work through the runs in chunks. numpy lets go of Python's lock, so threads help."""
    from tqdm import tqdm

    n = len(results.outcome)
    threads = min(os.cpu_count() or 1, 4, 1 + 4 * n // size)
    chunks = min(n, threads * math.ceil(n / size / threads))
    bar = tqdm(total=n, unit=" runs", delay=2, leave=False)
    with bar, ThreadPoolExecutor(threads) as pool:
        try:
            # Dealt out like cards, so that no chunk gets all the slow runs.
            waiting = {pool.submit(work, np.arange(k, n, chunks)) for k in range(chunks)}
            while waiting:
                finished, waiting = wait(waiting, timeout=0.2)
                for job in finished:
                    job.result()
                bar.update(np.count_nonzero(results.outcome) - bar.n)
        finally:  # also on Ctrl+C
            stop.set()
            pool.shutdown(cancel_futures=True)


def _axes(*given: Any) -> list[np.ndarray]:
    lists = []
    for values in given:
        if (
            not isinstance(values, Iterable)
            or isinstance(values, str)
            or getattr(values, "ndim", 1) == 0
        ):
            values = [np.asarray(values).item()]
        lists.append(values if isinstance(values, Sized) else list(islice(values, MOST_RUNS + 1)))
    if not 0 < (n := math.prod(map(len, lists))) <= MOST_RUNS:
        raise ValueError(
            f"Those lists of eta, alpha and seed make {n:,} runs; a sweep takes 1 to {MOST_RUNS:,}."
            + " One of them is empty." * (n == 0)
        )
    tests = checks.eta, checks.alpha, lambda s: checks.whole(s, "seed", 0, 2**63 - 1)
    return [np.array([test(v) for v in values]) for test, values in zip(tests, lists)]  # type: ignore[attr-defined]
