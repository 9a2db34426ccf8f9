"""`sweep`: training a network for every combination of learning rate, momentum and seed.

The runs are divided into chunks. Each chunk is trained as a stack, which means that its networks'
matrices are piled into one array. The results come back as a Sweep.
"""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Unpack

import numpy as np
from numpy.typing import NDArray

from . import formatting, validation
from .activations import SIGMOID
from .batches import Schedule, checked_order
from .dataset import Dataset
from .initialization import InitialRange, checked_range
from .keywords import Goal, MethodKeywords, Order, StepsKeywords, WeightRange
from .matrices import Flags, Indices, Integers, Matrix
from .network import Network
from .network_stack import Results, new_stack, stack_size, stacked_initial_weights, train_stack
from .parallel import processors, run_in_parallel
from .step import Method
from .stopping import Outcome, Stops
from .training_setup import STOP_KEYWORDS, checked_stops, prepare

if TYPE_CHECKING:
    import pandas as pd

MOST_RUNS = 1_000_000
MOST_WORKERS = 8  # processes
LARGEST_SEED = 2**63 - 1  # the largest that an int64 can hold
FEWEST_EPOCHS_IN_PARALLEL = 100  # shorter runs end before a new process would be ready


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    """A sweep's results. `epochs`, `solved`, `sse` and `outcome` have axes (eta, alpha, seed)."""

    eta: Matrix
    alpha: Matrix
    seed: Integers
    epochs: Integers  # max_epochs, where a run was not solved
    sse: Matrix  # of the last epoch
    outcome: NDArray[np.str_]

    @property
    def solved(self) -> Flags:
        flags: Flags = self.outcome == Outcome.SOLVED
        return flags

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        eta, alpha, seed = np.meshgrid(self.eta, self.alpha, self.seed, indexing="ij")
        axes = {"eta": eta.ravel(), "alpha": alpha.ravel(), "seed": seed.ravel()}
        return pd.DataFrame(axes).assign(
            epochs=self.epochs.ravel(),
            solved=self.solved.ravel(),
            sse=self.sse.ravel(),
            outcome=self.outcome.ravel(),
        )

    def __repr__(self) -> str:
        solved, n = self.epochs[self.solved], self.epochs.size
        median = f", median {np.median(solved):g} epochs" if len(solved) else ""
        runs, share = formatting.count(n, "run"), formatting.percent(len(solved) / n)
        return f"Sweep({runs}: {share} solved{median})"

    def _repr_html_(self) -> str:
        rows, columns = [f"η {e:g}" for e in self.eta], [f"α {a:g}" for a in self.alpha]
        return formatting.card(
            repr(self),
            formatting.table("% solved", 100 * self.solved.mean(axis=2), rows, columns),
            formatting.table(
                "median epochs, unsolved too", np.median(self.epochs, 2), rows, columns
            ),
        )


def sweep(
    sizes: Sequence[int],
    data: Dataset,
    *,
    eta: float | Iterable[float] = 1.0,
    alpha: float | Iterable[float] = 0.8,
    seed: int | Iterable[int] = 0,
    goal: Goal = "auto",
    max_epochs: int = 10_000,
    stall: float | None = None,
    weight_range: WeightRange = 0.5,
    activation: str = SIGMOID.name,
    output: str = SIGMOID.name,
    order: Order | None = None,
    rule: None = None,
    **options: Unpack[MethodKeywords],
) -> Sweep:
    """Train a network for each eta, alpha and seed, each a number or a list of them.

    Each run is `train(Network.random(sizes, seed=s, ...), data, seed=s, ...)`, bit for bit.
    A sweep takes the options of `train`, except `rule` and `on_epoch`.
    """
    known = [*StepsKeywords.__annotations__, *STOP_KEYWORDS, "weight_range", "activation", "output"]
    validation.names(options, "option of sweep", known)
    if rule is not None:
        raise ValueError("A sweep cannot use a rule of your own. Call train in a loop instead.")
    etas, alphas, seeds = _axes(eta, alpha, seed)
    initial_range = checked_range(weight_range)
    # This network is never trained. It only serves to check the sizes and options.
    prototype = Network.random(sizes, activation=activation, output=output)
    _, schedule, method = prepare(prototype, data, order=order, **options)
    stops = checked_stops(goal, max_epochs, stall, schedule.targets)
    if schedule.order is not None:  # every run needs the order, so a generator is read out first
        given = islice(schedule.order, int(stops.max_epochs))
        listed = [checked_order(rows, len(data)) for rows in given]
        if not listed:
            raise ValueError("The order has no epochs.")
        schedule, stops = replace(schedule, order=listed), replace(stops, max_epochs=len(listed))

    shape = len(etas), len(alphas), len(seeds)

    def job(runs: Indices) -> Callable[[], Results]:
        """Make a function that trains these runs, and that another process can call."""
        i, j, k = np.unravel_index(runs, shape)
        with_rates = replace(method, eta=etas[i], alpha=alphas[j])
        return partial(
            _train_chunk, prototype.sizes, seeds[k], initial_range, schedule, with_rates, stops
        )

    results = Results(math.prod(shape), stops)
    _train_all(results, job, stack_size(prototype.sizes, schedule))
    return Sweep(
        etas,
        alphas,
        seeds,
        epochs=results.epochs.reshape(shape),
        sse=results.sse.reshape(shape),
        outcome=results.outcome.reshape(shape),
    )


def _train_chunk(
    sizes: list[int],
    seeds: Integers,
    weight_range: InitialRange,
    schedule: Schedule,
    method: Method,
    stops: Stops,
) -> Results:
    """Train one stack to the end. Here `method` has an η and an α for each seed."""
    weights = stacked_initial_weights(sizes, seeds, weight_range)
    results = Results(len(seeds), stops)
    eta, alpha = np.asarray(method.eta), np.asarray(method.alpha)
    stack = new_stack(np.arange(len(seeds)), weights, eta, alpha, seeds, schedule, method)
    for _ in train_stack(stack, schedule, method, results):
        pass
    return results


def _train_all(
    results: Results, job: Callable[[Indices], Callable[[], Results]], chunk_size: int
) -> None:
    """Train all the runs in chunks of at most `chunk_size`, in parallel if that is worthwhile."""
    from tqdm import tqdm

    n = len(results.outcome)
    workers = 1
    if results.max_epochs >= FEWEST_EPOCHS_IN_PARALLEL:
        # As a rule of thumb, each extra process needs a third of a chunk to be worth starting.
        workers = min(MOST_WORKERS, n, 1 + 3 * n // chunk_size)
    if workers > 1:
        workers = min(workers, processors())
    chunks_per_worker = math.ceil(n / chunk_size / workers)
    count = min(n, workers * chunks_per_worker)
    # The runs are dealt out like cards, so that no chunk gets all the slow runs.
    chunks = [np.arange(k, n, count) for k in range(count)]
    # A notebook shows stderr in red, as if something had gone wrong.
    stream = sys.stdout if "IPython" in sys.modules else sys.stderr
    with tqdm(total=n, unit=" runs", delay=2, leave=False, file=stream) as bar:
        for part, runs in zip(run_in_parallel(map(job, chunks), workers), chunks):
            results.fill_in(runs, part)
            bar.update(len(runs))


def _axes(
    eta: float | Iterable[float], alpha: float | Iterable[float], seed: int | Iterable[int]
) -> tuple[Matrix, Matrix, Integers]:
    etas, alphas, seeds = _listed(eta), _listed(alpha), _listed(seed)
    n = len(etas) * len(alphas) * len(seeds)
    if n == 0:
        raise ValueError("One of the lists of eta, alpha and seed is empty.")
    if n > MOST_RUNS:
        raise ValueError(
            f"Those lists of eta, alpha and seed make more runs than the limit of {MOST_RUNS:,}."
        )
    return (
        np.array([validation.eta(value) for value in etas]),
        np.array([validation.alpha(value) for value in alphas]),
        np.array([validation.whole_number(s, "seed", high=LARGEST_SEED) for s in seeds], np.int64),
    )


def _listed(values: object) -> list[object]:
    """Turn one value or many into a list. A generator may be endless, so there is a limit."""
    if isinstance(values, np.ndarray) and values.ndim == 0:
        return [values.item()]
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values]
    return list(islice(values, MOST_RUNS + 1))
