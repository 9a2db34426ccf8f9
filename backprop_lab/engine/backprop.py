"""Backpropagation, in matrix notation. Everything in backprop_lab runs on this file.

Rows are patterns and columns are units. `w[i, j]` is the weight from unit i to unit j, and the
last row of `w` holds the bias weights. Lists hold one matrix a layer, input side first.

`m.mT` is the transpose and `m[..., :-1, :]` is all but the last row. Written so, the same lines
also train a whole stack of networks, piled along an extra first axis.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from .matrices import Matrix, sum_of_squares, with_bias
from .step import Batch, Options, Step

ONE = np.array(1.0)  # numpy would otherwise convert Python's 1 afresh each time it met it


def sigmoid(net: Matrix) -> Matrix:
    return ONE / (ONE + np.exp(-net))


def relu(net: Matrix) -> Matrix:
    return np.maximum(net, 0.0)


def softmax(net: Matrix) -> Matrix:
    # Taking the same amount off a whole row changes nothing, and keeps exp from overflowing.
    e = np.exp(net - net.max(axis=-1, keepdims=True))
    return e / e.sum(axis=-1, keepdims=True)


# Each kind of unit turns a net input into an activation a. Its slope can be read off a alone.
ACTIVATE: dict[str, Callable[[Matrix], Matrix]] = {
    "sigmoid": sigmoid,
    "tanh": np.tanh,
    "relu": relu,
    "linear": lambda net: net,
    "softmax": softmax,
}
SLOPE = {
    "sigmoid": lambda a: a * (ONE - a),
    "tanh": lambda a: ONE - a * a,
    "relu": lambda a: np.sign(a),  # 1 where the unit is on, 0 where it is off
    "linear": lambda a: np.ones_like(a),
}


def forward(
    weights: Sequence[Matrix], patterns: Matrix, activation: str, output: str
) -> tuple[list[Matrix], list[Matrix], list[Matrix]]:
    """Send the patterns up through the layers."""
    senders, net_inputs, activations = [], [], [patterns]
    for layer, w in enumerate(weights, start=1):
        sending = with_bias(activations[-1])  # patterns × (units below + 1)
        net = sending @ w  # patterns × units
        senders.append(sending)
        net_inputs.append(net)
        activations.append(ACTIVATE[output if layer == len(weights) else activation](net))
    return senders, net_inputs, activations


def output_deltas(error: Matrix, out: Matrix, output: str, loss: str) -> Matrix:
    """How fast the loss falls as each output unit's net input rises."""
    if loss == "cross_entropy":
        return error  # the slope of the logarithm cancels the slope of the unit
    if output == "softmax":
        # Raising one net input lowers all the other outputs, so their errors count too.
        return out * (error - (error * out).sum(axis=-1, keepdims=True))
    return error * SLOPE[output](out)


def backward(
    weights: Sequence[Matrix], activations: Sequence[Matrix], error: Matrix, options: Options
) -> list[Matrix]:
    """Send the blame down through the same weights: a delta for each pattern and unit."""
    deltas = [output_deltas(error, activations[-1], options.output, options.loss)]
    for layer in range(len(weights) - 1, 0, -1):
        w = weights[layer][..., :-1, :]  # nothing feeds the bias unit, so it takes no blame
        blame = deltas[0] @ w.mT  # patterns × units
        deltas.insert(0, blame * SLOPE[options.activation](activations[layer]))
    return deltas


def weight_change(
    w: Matrix, sending: Matrix, deltas: Matrix, last_change: Matrix, options: Options
) -> Matrix:
    """A step downhill, plus a share of the step before."""
    downhill = sending.mT @ deltas  # the shape of w; the product adds up the patterns
    if options.weight_decay:
        downhill = downhill - options.weight_decay * w
    return options.eta * downhill + options.alpha * last_change


@np.errstate(all="ignore")  # exp may overflow on its way to a perfectly good 0
def backpropagate(
    weights: Sequence[Matrix], last_changes: Sequence[Matrix], batch: Batch, options: Options
) -> Step:
    """Work out one update. Every number comes from the weights as they were before it."""
    senders, net_inputs, activations = forward(
        weights, batch.patterns, options.activation, options.output
    )
    error = batch.targets - activations[-1]
    deltas = backward(weights, activations, error, options)

    changes, new_weights = [], []
    for w, sending, delta, last_change in zip(weights, senders, deltas, last_changes):
        dw = weight_change(w, sending, delta, last_change, options)
        changes.append(dw)
        new_weights.append(w + dw)

    return Step(
        batch,
        options,
        tuple(weights),
        tuple(net_inputs),
        tuple(activations),
        error,
        sum_of_squares(error),
        tuple(deltas),
        tuple(last_changes),
        tuple(changes),
        tuple(new_weights),
    )


def descend(
    weights: Sequence[Matrix],
    last_changes: Sequence[Matrix],
    batches: Iterable[Batch],
    options: Options,
) -> Iterator[Step]:
    """Training is one update after another, each starting where the last one ended."""
    for batch in batches:
        step = backpropagate(weights, last_changes, batch, options)
        if options.rule:  # a learner's own backpropagation takes the place of ours
            step = step.under(options.rule)
        yield step
        weights, last_changes = step.new_weights, step.weight_changes
