"""What books add to the plain gradient: a mean over the batch, regularisation, or fixed biases."""

from dataclasses import dataclass

import numpy as np

from .matrices import Layers, Matrix, read_only, without_bias

REDUCTIONS = ("sum", "mean")
BIASES = ("learn", "fixed", "none")


@dataclass(frozen=True, slots=True)
class Conventions:
    """The choices in which books differ. The defaults leave the plain gradient unchanged."""

    reduction: str = "sum"  # how the losses of a batch's examples are combined
    biases: str = "learn"
    weight_decay: float = 0.0  # the strength of the L2 penalty
    l1: float = 0.0  # the strength of the L1 penalty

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

    def adjust(self, gradient: Matrix, w: Matrix, examples: int) -> Matrix:
        """Turn the gradient of the loss summed over a batch into the gradient that is descended."""
        if self is DEFAULT_CONVENTIONS:  # this runs in every update, so the common case is first
            return gradient
        if self.takes_mean:
            gradient = gradient / examples
        if self.weight_decay:
            gradient = gradient + self.weight_decay * w
        if self.l1:
            gradient = gradient + self.l1 * np.sign(w)
        if not self.biases_learn:
            gradient = with_zero_bias(gradient)
        return gradient

    def penalty(self, weights: Layers) -> float:
        """Add up ½ weight_decay w² + l1 |w| over all the weights that learn."""
        total = 0.0
        for w in weights:
            learning = w if self.biases_learn else without_bias(w)
            if self.weight_decay:
                total += self.weight_decay * float(np.vdot(learning, learning)) / 2
            if self.l1:
                total += self.l1 * float(np.abs(learning).sum())
        return total

    def initial(self, weights: Layers) -> Layers:
        """The weights that training starts from. Having no biases means having them fixed at 0."""
        if self.has_biases:
            return weights
        return tuple(read_only(with_zero_bias(w)) for w in weights)


DEFAULT_CONVENTIONS = Conventions()


def with_zero_bias(w: Matrix) -> Matrix:
    result = w.copy()
    result[..., -1, :] = 0.0  # the last row holds the biases
    return result
