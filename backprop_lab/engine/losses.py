"""The losses that training can lower, each with its derivative and its written formula.

SSE is the sum of squared errors. To add a loss, write a record like SSE and list it in LOSSES.
Only the first six fields are needed.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .activations import Activation
from .formulas import Formula
from .matrices import Matrix, sum_of_squares


@dataclass(frozen=True)
class Loss:
    """A loss, with all that is needed to train with it, explain it and export it."""

    name: str
    label: str  # names the kind of loss in a menu
    title: str  # names the exact number, with any factor
    # The sum over a batch, from the last layer's net inputs, outputs, targets and Activation.
    total: Callable[[Matrix, Matrix, Matrix, Activation], float]
    # −∂loss/∂output, from the errors (target − output) and the outputs.
    negative_derivative: Callable[[Matrix, Matrix], Matrix]
    # The same, in terms of {target} and {output}. The exported scripts also have {error}.
    formula: Formula

    error_factor: int | None = None  # set if the negative derivative is this multiple of the error
    times_sse: float | None = None  # set if the loss is this multiple of the SSE
    needs_probabilities: bool = False  # set if the outputs must come from a sigmoid or softmax
    cancels_derivative: bool = False  # set if an output unit's delta is simply its error

    def suits(self, output: Activation) -> bool:
        return output.cross_entropy is not None or not self.needs_probabilities


def half_sse(net: Matrix, outputs: Matrix, targets: Matrix, f: Activation) -> float:
    return float(sum_of_squares(targets - outputs)) / 2


SSE = Loss(
    "sse",
    label="SSE",
    title="½ SSE",
    total=half_sse,
    negative_derivative=lambda error, outputs: error,
    formula=Formula("{target} − {output}", "{error}", "{error}"),
    error_factor=1,
    times_sse=0.5,
)

# Without the ½, nothing cancels the 2 that comes from differentiating a square.
WHOLE_SSE = replace(
    SSE,
    title="SSE",
    total=lambda net, outputs, targets, f: 2 * half_sse(net, outputs, targets, f),
    negative_derivative=lambda error, outputs: 2 * error,
    formula=Formula("2 × ({target} − {output})", "2 * {error}", "2 * {error}"),
    error_factor=2,
    times_sse=1.0,
)


def cross_entropy(net: Matrix, outputs: Matrix, targets: Matrix, f: Activation) -> float:
    assert f.cross_entropy, "training_setup.py has checked that the loss suits the outputs"
    return f.cross_entropy(net, outputs, targets)


# The derivative of the logarithm cancels that of a sigmoid or softmax. So this record gives the
# derivative with respect to the net inputs directly, and it is the error.
CROSS_ENTROPY = Loss(
    "cross_entropy",
    label="cross-entropy",
    title="cross-entropy",
    total=cross_entropy,
    negative_derivative=SSE.negative_derivative,
    formula=SSE.formula,
    error_factor=1,
    needs_probabilities=True,
    cancels_derivative=True,
)

LOSSES = {loss.name: loss for loss in (SSE, CROSS_ENTROPY)}
