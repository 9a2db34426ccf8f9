"""The optimisers, which turn a gradient into a weight change, each with its written formulas.

RMSprop and Adam are PyTorch's, with its defaults. To add an optimiser, write a record like RMSPROP
and list it in OPTIMIZERS.

η (eta) is the learning rate, and α (alpha) is the momentum. A formula may use {gradient}, {alpha},
{epsilon}, {t} (the number of this update, from 1) and {rate}, which is −η. In an explanation that
shows the negative gradient as {gradient}, {rate} is +η instead.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .formulas import Formula
from .matrices import Layers, Matrix

Rate = float | Matrix  # η or α: one number, or one for each of many networks trained at once

EPSILON = 1e-8  # added to a divisor, so that it is never 0
RMSPROP_DECAY = 0.99  # the share of the mean square that each update keeps
ADAM_DECAY = 0.999  # the same for Adam, whose paper calls it β₂


class Memory(NamedTuple):
    """What an optimiser carries from one update to the next, for one layer."""

    change: Matrix
    averages: Layers = ()  # one for each of the optimiser's RunningAverages
    updates: int = 0  # how many have been made; plain momentum does not count them


class RunningAverage(NamedTuple):
    """A number that an optimiser keeps for each weight, and renews in every update."""

    name: str  # the average's variable in formulas, scripts and saved files
    title: str
    note: str  # tells the reader what the average measures
    update: Callable[[Matrix, Matrix, Rate], Matrix]  # from the last value, the gradient and α
    formula: Formula  # may also use {last}
    has_sign: bool = False  # set if the average changes sign when the gradient does


@dataclass(frozen=True)
class Optimizer:
    """An optimiser, with all that is needed to train with it, explain it and export it."""

    name: str  # as a keyword's value
    label: str  # as it is shown
    # Computes the change from the gradient, a Memory (last change, renewed averages), η and α.
    # The function is None for plain momentum, whose rule is equation 4 in backprop.py.
    change: Callable[[Matrix, Memory, Rate, Rate], Matrix] | None
    formula: Formula  # may also use {last_change}, and each average by its name
    sentence: str = ""  # says in words how each weight moves
    note: str = ""  # says why the optimiser moves the weights that way
    averages: tuple[RunningAverage, ...] = ()
    # An adaptive optimiser moves a weight by about η whatever its gradient, so the same η suits
    # most problems. These are its η for full batches and for mini-batches. Others have None.
    usual_etas: tuple[float, float] | None = None

    @property
    def is_plain_momentum(self) -> bool:
        return self.change is None

    @property
    def is_adaptive(self) -> bool:
        return self.usual_etas is not None

    @property
    def averages_use_alpha(self) -> bool:
        """Whether α matters even in a first update, when there is no last change."""
        return any(average.formula.uses("alpha") for average in self.averages)

    def update(self, gradient: Matrix, memory: Memory, eta: Rate, alpha: Rate) -> Memory:
        """Renew the running averages, and then work out the change from them."""
        assert self.change, "backprop.py applies plain momentum itself"
        averages = [
            average.update(last, gradient, alpha)
            for average, last in zip(self.averages, memory.averages)
        ]
        t = memory.updates + 1
        change = self.change(gradient, Memory(memory.change, averages, t), eta, alpha)
        return Memory(change, averages, t)

    def empty_memories(self, weights: Layers) -> list[Memory]:
        return [
            Memory(np.zeros_like(w), [np.zeros_like(w) for _ in self.averages]) for w in weights
        ]


MOMENTUM = Optimizer(
    "momentum",
    label="momentum",
    change=None,
    formula=Formula(
        "{rate} × {gradient} + {alpha} × {last_change}",
        "{rate} * {gradient} + {alpha} * {last_change}",
        "{rate} * {gradient} + {alpha} * {last_change}",
    ),
)

MEAN = RunningAverage(
    "mean",
    title="average",
    note="This average shows which way the gradient has lately pointed. α is the paper's β₁.",
    update=lambda last, gradient, alpha: alpha * last + (1 - alpha) * gradient,
    formula=Formula(
        "{alpha} × {last} + (1 − {alpha}) × {gradient}",
        "{alpha} * {last} + (1 - {alpha}) * {gradient}",
        "{alpha} * {last} + (1 - {alpha}) * {gradient}",
    ),
    has_sign=True,
)


def mean_square(decay: float) -> RunningAverage:
    """The running average of the squared gradient, of which each update keeps the share `decay`."""
    return RunningAverage(
        "square",
        title="mean square",
        note="The root of the mean square is the recent size of the gradient, whatever its sign.",
        update=lambda last, gradient, alpha: decay * last + (1 - decay) * (gradient * gradient),
        formula=Formula(
            f"{decay} × {{last}} + {1 - decay:g} × {{gradient}}²",
            f"{decay} * {{last}} + (1 - {decay}) * {{gradient}} ** 2",
            f"{decay} * {{last}} + (1 - {decay}) * {{gradient}} .^ 2",
        ),
    )


def rmsprop(gradient: Matrix, memory: Memory, eta: Rate, alpha: Rate) -> Matrix:
    """Apply momentum after dividing each gradient by its recent size."""
    (square,) = memory.averages
    normalised: Matrix = gradient / (np.sqrt(square) + EPSILON)
    return alpha * memory.change - eta * normalised


RMSPROP = Optimizer(
    "rmsprop",
    label="RMSprop",
    change=rmsprop,
    formula=Formula(
        "{rate} × {gradient} / (√{square} + {epsilon}) + {alpha} × {last_change}",
        "{rate} * {gradient} / (np.sqrt({square}) + {epsilon}) + {alpha} * {last_change}",
        "{rate} * {gradient} ./ (sqrt({square}) + {epsilon}) + {alpha} * {last_change}",
    ),
    sentence=(
        "Each weight moves by η × its gradient, divided by the gradient's recent size, plus α × "
        "its last change."
    ),
    note="Dividing by the root mean square gives every weight steps of much the same length.",
    averages=(mean_square(RMSPROP_DECAY),),
    usual_etas=(0.005, 0.003),
)


def adam(gradient: Matrix, memory: Memory, eta: Rate, alpha: Rate) -> Matrix:
    """Divide the average gradient by its recent size. α is the Adam paper's β₁."""
    mean, square = memory.averages
    t = memory.updates
    # Both averages began at 0, so after t updates they are too small by these factors.
    corrected_mean = mean / (1 - np.power(alpha, t))
    corrected_square = square / (1 - ADAM_DECAY**t)
    change: Matrix = -eta * corrected_mean / (np.sqrt(corrected_square) + EPSILON)
    return change


ADAM = Optimizer(
    "adam",
    label="Adam",
    change=adam,
    formula=Formula(
        "{rate} × {mean} / (1 − {alpha}^{t}) / (√({square} / (1 − 0.999^{t})) + {epsilon})",
        "{rate} * {mean} / (1 - {alpha}**{t}) / (np.sqrt({square} / (1 - 0.999**{t})) + {epsilon})",
        "{rate} * {mean} / (1 - {alpha}^{t}) ./ (sqrt({square} / (1 - 0.999^{t})) + {epsilon})",
    ),
    sentence="Each weight moves by η × its average gradient, divided by the root mean square.",
    note="Both averages began at 0. The divisors correct for that, with t counting the updates.",
    averages=(MEAN, mean_square(ADAM_DECAY)),
    usual_etas=(0.05, 0.02),
)

OPTIMIZERS = {optimizer.name: optimizer for optimizer in (MOMENTUM, RMSPROP, ADAM)}
