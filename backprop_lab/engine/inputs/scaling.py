"""What happens to a pattern on its way into the network, and to an output on its way out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..matrices import Matrix, read_only


class Extra(NamedTuple):
    """Further inputs, worked out from the two coordinates of the plane."""

    names: tuple[str, ...]
    columns: Callable[[Matrix], Matrix]
    numpy: str  # the same, for an exported script


EXTRAS = {
    "squares": Extra(("x1²", "x2²"), lambda x: x**2, "x**2"),
    "product": Extra(("x1·x2",), lambda x: x[:, :1] * x[:, 1:], "x[:, :1] * x[:, 1:]"),
    "sines": Extra(("sin 3x1", "sin 3x2"), lambda x: np.sin(3 * x), "np.sin(3 * x)"),
}


@dataclass(frozen=True, eq=False)
class Scaling:
    """Add any extra inputs, then take off a mean and divide by a spread, column by column."""

    extras: tuple[str, ...] = ()
    mean: Matrix | float = 0.0
    spread: Matrix | float = 1.0
    target_mean: Matrix | float = 0.0
    target_spread: Matrix | float = 1.0
    off: tuple[int, ...] = ()  # the inputs that are then held at 0

    def inputs(self, patterns: Matrix) -> Matrix:
        columns = [patterns, *(EXTRAS[name].columns(patterns) for name in self.extras)]
        widened: Matrix = np.hstack(columns)
        inputs = (widened - self.mean) / self.spread
        inputs[:, self.off] = 0.0
        return inputs

    def targets(self, targets: Matrix) -> Matrix:
        return (targets - self.target_mean) / self.target_spread

    def outputs(self, outputs: Matrix) -> Matrix:
        return outputs * self.target_spread + self.target_mean

    @property
    def extra_names(self) -> tuple[str, ...]:
        return tuple(name for extra in self.extras for name in EXTRAS[extra].names)

    @property
    def scales_inputs(self) -> bool:
        return isinstance(self.mean, np.ndarray)

    @property
    def scales_targets(self) -> bool:
        return isinstance(self.target_mean, np.ndarray)


UNSCALED = Scaling()


def mean_and_spread(columns: Matrix) -> tuple[Matrix, Matrix]:
    """Columns of 0s and 1s are the right size already; a constant one has no spread to use."""
    binary = ((columns == 0) | (columns == 1)).all(axis=0)
    constant = np.ptp(columns, axis=0) == 0
    mean = np.where(binary, 0.0, columns.mean(axis=0))
    spread = np.where(binary | constant, 1.0, columns.std(axis=0))
    return read_only(mean), read_only(spread)
