"""What there is to know about a kind of unit, a loss, an optimiser or a book's conventions.

The kinds themselves are in units.py, losses.py and optimizers.py.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .matrices import Layers, Matrix

Rate = float | Matrix  # η or α: one number, or in a stack one for each network


class Spelling(NamedTuple):
    """A formula in each form that a reader meets. {0} stands for its argument.

    Where units share a total, {others} is unit k's argument, and {units} the axis they lie along.
    """

    calculator: str
    numpy: str
    matlab: str


@dataclass(frozen=True)
class Activation:
    name: str
    activate: Callable[[Matrix], Matrix]  # from the net input to the activity
    slope: Callable[[Matrix], Matrix]  # from the activity alone
    formula: Spelling
    slope_formula: Spelling
    sentence: str  # it follows "Each unit"
    reach: tuple[float, float] = (-math.inf, math.inf)
    can_die: bool = False  # below some net input, both its activity and its slope are 0
    is_linear: bool = False
    # For units whose activities are probabilities: from the net inputs, activities and targets.
    cross_entropy: Callable[[Matrix, Matrix, Matrix], float] | None = None
    # For a layer whose units share out a total: from their errors and activities to their deltas.
    shared_deltas: Callable[[Matrix, Matrix], Matrix] | None = None

    @property
    def is_shared(self) -> bool:
        return self.shared_deltas is not None

    @property
    def squashes(self) -> bool:
        """Does each unit's own curve go flat at both ends?"""
        return all(map(math.isfinite, self.reach)) and not self.is_shared


@dataclass(frozen=True)
class Loss:
    name: str
    label: str  # of the kind, in a menu
    title: str  # of the very number
    total: Callable[
        [Matrix, Matrix, Matrix, Activation], float
    ]  # from net inputs, outputs and targets
    output_deltas: Callable[[Matrix, Matrix, Activation], Matrix]  # from the errors and the outputs
    times_sse: float | None = None  # if it is a multiple of the SSE
    delta_factor: int = 1  # what differentiating it brings down
    needs_probabilities: bool = False
    cancels_slope: bool = False  # an output's delta is simply its error

    def suits(self, output: Activation) -> bool:
        return output.cross_entropy is not None or not self.needs_probabilities


class Memory(NamedTuple):
    """What an optimiser carries from one update to the next, for one layer."""

    change: Matrix
    averages: Layers = ()
    updates: int = 0  # made so far; only Adam keeps count


@dataclass(frozen=True)
class Optimizer:
    name: str
    label: str
    update: Callable[[Matrix, Memory, Rate, Rate], Memory]  # from the gradient, memory, η and α
    averages: tuple[str, ...] = ()  # their names
    square_keeps: float = 0.0  # the share of the mean square that outlasts an update

    @property
    def is_adaptive(self) -> bool:
        """It sizes each weight's steps for itself, so η means something else."""
        return bool(self.averages)


@dataclass(frozen=True, slots=True)
class Conventions:
    """How books differ over the gradient. conventions.py applies them."""

    reduction: str = "sum"
    biases: str = "learn"
    weight_decay: float = 0.0
    l1: float = 0.0

    @property
    def takes_mean(self) -> bool:
        return self.reduction == "mean"

    @property
    def biases_learn(self) -> bool:
        return self.biases == "learn"

    @property
    def has_biases(self) -> bool:
        return self.biases != "none"

    @property
    def has_penalty(self) -> bool:
        return self.weight_decay > 0 or self.l1 > 0


USUAL = Conventions()  # Raizada's
