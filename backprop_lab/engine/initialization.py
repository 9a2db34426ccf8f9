"""Drawing a network's random initial weights."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from . import formatting, validation
from .matrices import Layers

# The lowest and highest weight, or the name of a scheme that gives each layer its own range.
InitialRange = tuple[float, float] | str

# Each scheme gives the largest weight, from a layer's numbers of inputs and outputs.
SCHEMES: dict[str, Callable[[int, int], float]] = {
    "xavier": lambda fan_in, fan_out: math.sqrt(6 / (fan_in + fan_out)),  # Glorot and Bengio, 2010
    "he": lambda fan_in, fan_out: math.sqrt(6 / fan_in),  # He and others, 2015
}


def checked_range(value: object) -> InitialRange:
    """Check a user's `weight_range`. A single number r stands for the range from −r to r."""
    if isinstance(value, str) and value in SCHEMES:
        return value
    if isinstance(value, tuple | list):
        ends = [validation.number(end, "weight_range", low=-validation.LARGEST) for end in value]
        if len(ends) == 2 and ends[0] <= ends[1]:
            return ends[0], ends[1]
    elif not isinstance(value, str):
        limit = validation.number(value, "weight_range")
        return -limit, limit
    raise ValueError(
        f"The weight_range must be one number, or low and high, or {' or '.join(SCHEMES)}; "
        f"got {formatting.excerpt(value)}."
    )


def random_weights(sizes: Sequence[int], seed: int, weight_range: InitialRange) -> Layers:
    """Draw each layer's weights from a uniform distribution. The last row holds the biases."""
    rng = np.random.default_rng(seed)
    weights = []
    for fan_in, fan_out in zip(sizes, sizes[1:]):
        if isinstance(weight_range, str):
            limit = SCHEMES[weight_range](fan_in, fan_out)
            w = rng.uniform(-limit, limit, (fan_in + 1, fan_out))
            w[-1] = 0.0  # both schemes start the biases at zero
        else:
            w = rng.uniform(*weight_range, (fan_in + 1, fan_out))
        weights.append(w)
    return tuple(weights)
