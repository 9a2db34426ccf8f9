"""The numbers behind the pictures of what a network has learnt."""

from functools import lru_cache

import numpy as np

from ..engine.backprop import backpropagate, forward
from ..engine.dataset import Dataset
from ..engine.matrices import Layers, Matrix, sum_of_squares, with_bias
from ..engine.network import Network, count_weights
from ..engine.step import Batch
from .history import History, State
from .moment import Moment

Weight = tuple[int, int, int]  # layer, row, column


@lru_cache(maxsize=16)
def _sample(n: int, most: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(n)[:most])


def sample(data: Dataset, most: int) -> np.ndarray:
    """Always the same few rows, so that a picture costs no more however many patterns there are."""
    return _sample(len(data), most)


def padded(values: Matrix, margin: float = 0.06) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    pad = margin * (high - low) or 0.5 * max(1.0, abs(high))
    return low - pad, high + pad


@lru_cache(maxsize=4)
def plane(data: Dataset) -> list[tuple[float, float]]:
    """The range of each input, with a margin."""
    patterns = np.vstack([part.patterns for part in (data, data.test) if part])
    return [padded(column, 0.25 if len(data) <= 16 else 0.06) for column in patterns.T]


def centres(ends: tuple[float, float], n: int) -> Matrix:
    low, high = ends
    return low + (np.arange(n) + 0.5) * (high - low) / n


def grid(data: Dataset, n: int) -> Matrix:
    """Patterns that cover one or two inputs; the first input changes fastest."""
    axes = np.meshgrid(*(centres(ends, n) for ends in plane(data)))
    return np.column_stack([axis.ravel() for axis in axes])


def centred(values: Matrix, unit: str) -> Matrix:
    """Activities from −1 to 1, for colouring. A sigmoid's middle is a half."""
    if unit in ("sigmoid", "softmax"):
        return 2 * values - 1
    return values if unit == "tanh" else values / (np.abs(values).max() or 1.0)


def dividing_line(network: Network, ends: list[tuple[float, float]]) -> Matrix | None:
    """Two points on the line in hidden space where the only output unit's net input is 0."""
    if network.sizes[-2:] != [2, 1] or network.output not in ("sigmoid", "tanh"):
        return None
    *normal, bias = network.weights[-1][:, 0]
    if not (length := np.hypot(*normal)):
        return None
    across, middle = np.array(normal) / length, np.mean(ends, axis=1)
    foot = middle - (middle @ across + bias / length) * across
    return foot + np.outer([-1, 1], [-across[1], across[0]]) * np.ptp(ends, axis=1).sum()


def trail(now: Moment, most: int) -> list[State]:
    """States along the run so far. The stride is a power of 2, so they stay put as it grows."""
    kept = now.history.checkpoints[: now.state.done // now.history.gap + 1]
    return [*kept[:: 2 ** (len(kept) // most).bit_length()], now.state]


def affordable(now: Moment, networks: int) -> np.ndarray:
    """As many patterns as that many networks can be shown in a few hundredths of a second."""
    cost = count_weights(now.network.sizes) + 20 * sum(now.network.sizes)
    return sample(now.data, max(8, 50_000_000 // (networks * cost)))


@np.errstate(all="ignore")
def error_slice(now: Moment, chosen: list[Weight], axes: list[Matrix]) -> Matrix:
    """The SSE as two weights move over a grid while the others stay as they are now."""
    across, up = axes
    rows, schedule = affordable(now, len(across) * len(up)), now.setup.schedule
    inputs, targets = schedule.inputs[rows], schedule.targets[rows]
    lines = []
    for height in up:
        stack = [np.repeat(w[None], len(across), axis=0) for w in now.state.weights]
        for (layer, i, j), values in zip(chosen, (across, height)):
            stack[layer][:, i, j] = values
        out = forward(stack, inputs, now.settings.activation, now.settings.output)[2][-1]
        lines.append(sum_of_squares(targets - out))
    return np.array(lines) * len(now.data) / len(inputs)


def gradient_sizes(history: History, weights: Layers) -> list[float]:
    """The root mean square of each layer's gradient, over up to 256 patterns."""
    schedule, rows = history.setup.schedule, sample(history.setup.data, 256)
    batch = Batch(0, np.arange(0), schedule.inputs[rows], schedule.targets[rows], True)
    step = backpropagate(weights, weights, batch, history.setup.options)
    with np.errstate(all="ignore"):
        gradients = (with_bias(a).T @ delta for a, delta in zip(step.activations, step.deltas))
        return [float(np.sqrt(np.mean(gradient**2))) for gradient in gradients]


def confusion(network: Network, data: Dataset) -> np.ndarray:
    """Counts with a row for each true class and a column for each answer."""
    n = max(2, data.targets.shape[1])
    pairs = np.asarray(data.labels) * n + network.classify(data.patterns)
    return np.bincount(pairs, minlength=n * n).reshape(n, n)


def class_names(data: Dataset) -> list[str]:
    return list(data.target_names) if data.targets.shape[1] > 1 else ["0", "1"]
