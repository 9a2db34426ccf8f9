"""Standardises a network's inputs and targets, and adds extra inputs such as squares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..matrices import Matrix, read_only


class ExtraInputs(NamedTuple):
    """Extra inputs that are computed from a dataset's two inputs, x1 and x2."""

    names: tuple[str, ...]
    columns: Callable[[Matrix], Matrix]
    numpy: str  # An exported script computes `columns` with this expression.


EXTRAS = {
    "squares": ExtraInputs(("x1²", "x2²"), lambda x: x**2, "x**2"),
    "product": ExtraInputs(("x1·x2",), lambda x: x[:, :1] * x[:, 1:], "x[:, :1] * x[:, 1:]"),
    "sines": ExtraInputs(("sin 3x1", "sin 3x2"), lambda x: np.sin(3 * x), "np.sin(3 * x)"),
}


@dataclass(frozen=True, eq=False)
class Scaling:
    """Adds any extra inputs, and then computes (value - mean) / spread for each column."""

    extras: tuple[str, ...] = ()  # These are keys of EXTRAS.
    mean: Matrix | float = 0.0  # This is an array if the inputs are scaled, and otherwise 0.
    spread: Matrix | float = 1.0  # This is the standard deviation.
    target_mean: Matrix | float = 0.0
    target_spread: Matrix | float = 1.0
    off: tuple[int, ...] = ()  # The inputs in these columns are switched off: 0 after scaling.

    def inputs(self, examples: Matrix) -> Matrix:
        columns = [examples, *(EXTRAS[name].columns(examples) for name in self.extras)]
        widened: Matrix = np.hstack(columns)
        inputs = (widened - self.mean) / self.spread
        inputs[:, self.off] = 0.0
        return inputs

    def targets(self, targets: Matrix) -> Matrix:
        return (targets - self.target_mean) / self.target_spread

    def outputs(self, outputs: Matrix) -> Matrix:
        """Convert the network's outputs back to the units of the original targets."""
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
    """A binary column is left unscaled, and a constant column is only centred."""
    binary = ((columns == 0) | (columns == 1)).all(axis=0)
    constant = np.ptp(columns, axis=0) == 0
    mean = np.where(binary, 0.0, columns.mean(axis=0))
    spread = np.where(binary | constant, 1.0, columns.std(axis=0))
    return read_only(mean), read_only(spread)
