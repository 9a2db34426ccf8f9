"""Random starting weights."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from . import validation
from .matrices import Layers

# Low and high; or the name of a rule that gives each layer a range of its own.
Range = tuple[float, float] | str

# From the numbers of units below and above a layer's weights to how far they reach.
RULES: dict[str, Callable[[int, int], float]] = {
    "xavier": lambda below, above: math.sqrt(6 / (below + above)),  # Glorot and Bengio, 2010
    "he": lambda below, above: math.sqrt(6 / below),  # He and others, 2015
}


def checked_range(value: object) -> Range:
    """A number r stands for (−r, r)."""
    if isinstance(value, str) and value in RULES:
        return value
    if isinstance(value, tuple | list):
        ends = [validation.number(end, "weight_range", low=-validation.LARGEST) for end in value]
        if len(ends) == 2 and ends[0] <= ends[1]:
            return ends[0], ends[1]
    elif not isinstance(value, str):
        reach = validation.number(value, "weight_range")
        return -reach, reach
    raise ValueError(
        f"The weight_range must be one number, or low and high, or {' or '.join(RULES)}; "
        f"got {str(value)[:60]}."
    )


def random_weights(sizes: Sequence[int], seed: int, weight_range: Range) -> Layers:
    rng = np.random.default_rng(seed)
    weights = []
    for below, above in zip(sizes, sizes[1:]):
        if isinstance(weight_range, str):
            reach = RULES[weight_range](below, above)
            w = rng.uniform(-reach, reach, (below + 1, above))
            w[-1] = 0.0  # both papers start the biases at zero
        else:
            w = rng.uniform(*weight_range, (below + 1, above))
        weights.append(w)
    return tuple(weights)
