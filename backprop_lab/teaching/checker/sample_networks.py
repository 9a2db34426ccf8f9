"""The random networks on which a learner's update rule is tried, with the correct changes.

`agree` and `all_agree` say whether the learner's numbers are close enough to the correct ones.
"""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...engine.backprop import backpropagate
from ...engine.formatting import dashed
from ...engine.matrices import Layers, Matrix
from ...engine.optimizers import Memory
from ...engine.step import Batch, Step
from ..mistakes.backprop_stages import RuleArguments

LATER_HIDDEN_SIZES = [6, 8, 9, 10, 12, 13, 14]  # not 7 or 11, which are the numbers of examples
MAX_HIDDEN_LAYERS = 1 + len(LATER_HIDDEN_SIZES)
TOLERANCE = 2e-5  # loose enough for float32, or for derivatives from finite differences


class SampleNetwork(NamedTuple):
    name: str  # the sizes of the layers, as in 2-4-3
    arguments: RuleArguments
    correct_changes: Layers


@cache
def sample_networks(hidden_layers: int) -> tuple[SampleNetwork, SampleNetwork]:
    """Make two networks whose layers differ in size, so a wrong transpose cannot pass by luck."""
    rng = np.random.default_rng(hidden_layers)
    hidden_a = [4, *LATER_HIDDEN_SIZES][:hidden_layers]
    hidden_b = [3, *LATER_HIDDEN_SIZES][:hidden_layers]
    return (
        _random_network(rng, [2, *hidden_a, 3], examples=11, eta=0.7, alpha=0.6),
        _random_network(rng, [5, *hidden_b, 1], examples=7, eta=1.3, alpha=0.35),
    )


def _random_network(
    rng: np.random.Generator, sizes: list[int], examples: int, eta: float, alpha: float
) -> SampleNetwork:
    shapes = [(inputs + 1, units) for inputs, units in pairwise(sizes)]  # one row is the biases
    weights = [rng.uniform(-1.5, 1.5, shape) for shape in shapes]
    last_changes = [rng.uniform(-0.05, 0.05, shape) for shape in shapes]
    patterns = rng.uniform(-1, 2, (examples, sizes[0]))
    targets = rng.uniform(0, 1, (examples, sizes[-1]))
    arguments = RuleArguments(weights, patterns, targets, eta, alpha, last_changes)
    return SampleNetwork(dashed(sizes), arguments, correct_step(arguments).weight_changes)


def correct_step(arguments: RuleArguments) -> Step:
    memories = [Memory(change) for change in arguments.last_changes]
    batch = Batch(arguments.patterns, arguments.targets, rows=np.arange(len(arguments.patterns)))
    return backpropagate(arguments.weights, memories, batch, arguments.method())


def agree(actual: Matrix, expected: Matrix) -> bool:
    return is_negligible(actual - expected, beside=expected)


def all_agree(actual: Layers, expected: Layers) -> bool:
    return all(map(agree, actual, expected))


def is_negligible(difference: Matrix, beside: Matrix) -> bool:
    """Say whether a difference is tiny beside another matrix. NaN and infinity give False."""
    return bool(np.abs(difference).max() <= TOLERANCE * np.abs(beside).max() < np.inf)
