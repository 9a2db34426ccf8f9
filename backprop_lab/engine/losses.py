"""The losses that training can lower."""

from dataclasses import replace

from .backprop import half_sse, output_deltas
from .matrices import Matrix
from .parts import Activation, Loss


def squared_error(net: Matrix, outputs: Matrix, targets: Matrix, unit: Activation) -> float:
    return float(half_sse(outputs, targets))


def squared_error_deltas(error: Matrix, outputs: Matrix, unit: Activation) -> Matrix:
    if unit.shared_deltas:
        return unit.shared_deltas(error, outputs)
    return output_deltas(error, outputs, unit)


SSE = Loss(
    "sse",
    "SSE",
    "½ SSE",
    total=squared_error,
    output_deltas=squared_error_deltas,
    times_sse=0.5,
)

# Without the ½, nothing cancels the 2 that comes of differentiating a square.
WHOLE_SSE = replace(
    SSE,
    title="SSE",
    total=lambda net, outputs, targets, unit: 2 * squared_error(net, outputs, targets, unit),
    output_deltas=lambda error, outputs, unit: 2 * squared_error_deltas(error, outputs, unit),
    times_sse=1.0,
    delta_factor=2,
)


def cross_entropy(net: Matrix, outputs: Matrix, targets: Matrix, unit: Activation) -> float:
    assert unit.cross_entropy, "prepare has checked that the loss suits the unit"
    return unit.cross_entropy(net, outputs, targets)


def cross_entropy_deltas(error: Matrix, outputs: Matrix, unit: Activation) -> Matrix:
    """The slope of the logarithm cancels the slope of the unit."""
    return error


CROSS_ENTROPY = Loss(
    "cross_entropy",
    "cross-entropy",
    "cross-entropy",
    total=cross_entropy,
    output_deltas=cross_entropy_deltas,
    needs_probabilities=True,
    cancels_slope=True,
)

LOSSES = {loss.name: loss for loss in (SSE, CROSS_ENTROPY)}
