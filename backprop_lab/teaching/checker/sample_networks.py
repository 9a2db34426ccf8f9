"""The networks on which a learner's code is tried, and what the engine makes of them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...engine.activations import SIGMOID
from ...engine.backprop import backpropagate
from ...engine.formatting import dashed
from ...engine.losses import SSE
from ...engine.matrices import Layers, Matrix
from ...engine.optimizers import MOMENTUM, Memory
from ...engine.step import Batch, Method, Step
from ..mistakes.backprop_stages import Arguments

LATER_HIDDEN_SIZES = [6, 8, 9, 10, 12, 13, 14]
MOST_HIDDEN_LAYERS = 1 + len(LATER_HIDDEN_SIZES)


class SampleNetwork(NamedTuple):
    name: str  # its sizes, as in 2-4-3
    arguments: Arguments
    right: Layers  # the changes


def right_step(arguments: Arguments) -> Step:
    weights, patterns, targets, eta, alpha, last_changes = arguments
    method = Method([SIGMOID for _ in weights], SSE, MOMENTUM, eta, alpha)
    memories = [Memory(change) for change in last_changes]
    batch = Batch(patterns, targets, rows=np.arange(len(patterns)))
    return backpropagate(weights, memories, batch, method)


@cache
def trials(hidden_layers: int) -> tuple[SampleNetwork, SampleNetwork]:
    """No two sizes are alike, so a transpose in the wrong place cannot pass by luck."""
    rng = np.random.default_rng(hidden_layers)
    first_hidden = [4, *LATER_HIDDEN_SIZES][:hidden_layers]
    second_hidden = [3, *LATER_HIDDEN_SIZES][:hidden_layers]
    return (
        _drawn(rng, [2, *first_hidden, 3], rows=11, eta=0.7, alpha=0.6),
        _drawn(rng, [5, *second_hidden, 1], rows=7, eta=1.3, alpha=0.35),
    )


def _drawn(
    rng: np.random.Generator, sizes: list[int], rows: int, eta: float, alpha: float
) -> SampleNetwork:
    shapes = [(below + 1, above) for below, above in zip(sizes, sizes[1:])]
    weights = [rng.uniform(-1.5, 1.5, shape) for shape in shapes]
    last_changes = [rng.uniform(-0.05, 0.05, shape) for shape in shapes]
    patterns = rng.uniform(-1, 2, (rows, sizes[0]))
    targets = rng.uniform(0, 1, (rows, sizes[-1]))
    arguments = Arguments(weights, patterns, targets, eta, alpha, last_changes)
    return SampleNetwork(dashed(sizes), arguments, right_step(arguments).weight_changes)


def agree(theirs: Matrix, right: Matrix) -> bool:
    """Loose enough for single precision, or for slopes found by nudging."""
    return bool(np.abs(theirs - right).max() <= 2e-5 * np.abs(right).max())


def all_agree(theirs: Layers, right: Layers) -> bool:
    return all(map(agree, theirs, right))
