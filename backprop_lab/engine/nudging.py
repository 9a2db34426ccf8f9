"""The slope of the loss found without calculus, as a check on backpropagation."""

import numpy as np

from .backprop import forward
from .matrices import Layers, sum_of_squares
from .step import Batch, Options, Step

NUDGE = 1e-5


@np.errstate(all="ignore")
def loss(weights: Layers, batch: Batch, options: Options) -> float:
    """What training descends: half the SSE or the cross-entropy, plus the cost of decay."""
    _, net_inputs, activations = forward(
        weights, batch.patterns, options.activation, options.output
    )
    net, targets = net_inputs[-1], batch.targets
    if options.loss == "sse":
        total = sum_of_squares(targets - activations[-1]) / 2
    elif options.output == "sigmoid":  # from the net inputs, so that no logarithm meets a 0
        total = np.sum(np.logaddexp(0, net) - targets * net)
    else:
        total = np.sum(targets * (np.logaddexp.reduce(net, axis=1, keepdims=True) - net))
    return float(total + options.weight_decay * sum(map(sum_of_squares, weights)) / 2)


def downhill_by_nudging(step: Step, layer: int, row: int, column: int) -> float:
    """How fast the loss falls as one weight rises."""

    def nudged(by: float) -> float:
        weights = tuple(w.copy() for w in step.weights)
        weights[layer][row, column] += by
        return loss(weights, step.batch, step.options)

    return (nudged(-NUDGE) - nudged(NUDGE)) / (2 * NUDGE)
