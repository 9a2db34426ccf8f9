"""Backpropagation. Everything in backprop_lab runs on this file.

Training lowers the loss, E = ½ Σ (target − output)², with four equations:

    1. Output deltas    δ = (target − output) * slope
    2. Hidden deltas    δ = (δ_above @ w_above[:-1].T) * slope
    3. Gradient         ∂E/∂w = −sending.T @ δ
    4. Weight change    Δw = −η ∂E/∂w + α Δw_last

The two minus signs cancel, which gives lesson 3's rule: Δw = η sending.T @ δ + α Δw_last.

Rows are patterns and columns are units. `w[i, j]` runs from unit i to unit j, and the last row of
`w` holds the bias weights. A list has one entry for each layer, input side first.

A `batch` holds one update's patterns and targets, and the `method` its settings, such as η.
`memory.change` is a layer's last change. `Forward` and `Step` only store results.
Read `m.mT` as `m.T`: it is a form that also works on many networks at once.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from .conventions import adjusted_gradient
from .matrices import Layers, Matrix, PerNetwork, sum_of_squares, with_bias, without_bias
from .parts import USUAL, Activation, Memory, Rate
from .step import Batch, Forward, Method, Step


def half_sse(outputs: Matrix, targets: Matrix) -> PerNetwork:
    """The loss, E. Another one is in losses.py."""
    return sum_of_squares(targets - outputs) / 2


def sigmoid(net: Matrix) -> Matrix:
    """The usual unit. The other kinds are in units.py."""
    return 1.0 / (1.0 + np.exp(-net))


def sigmoid_slope(activity: Matrix) -> Matrix:
    return activity * (1.0 - activity)


def forward(weights: Layers, patterns: Matrix, units: Sequence[Activation]) -> Forward:
    """Send the patterns up through the layers, and keep what the way down will need."""
    senders, net_inputs, activations = [], [], [patterns]
    for w, unit in zip(weights, units):
        sending = with_bias(activations[-1])  # patterns × (units below + 1)
        net = sending @ w  # patterns × units
        senders.append(sending)
        net_inputs.append(net)
        activations.append(unit.activate(net))  # by default, sigmoid
    return Forward(senders, net_inputs, activations)


def output_deltas(error: Matrix, outputs: Matrix, unit: Activation) -> Matrix:
    """Equation 1: how fast the loss falls as each output unit's net input rises."""
    return error * unit.slope(outputs)  # by default, sigmoid_slope


def hidden_deltas(
    hidden: Matrix, w_above: Matrix, deltas_above: Matrix, unit: Activation
) -> Matrix:
    """Equation 2. Nothing feeds the bias unit, so it takes no blame."""
    blame: Matrix = deltas_above @ without_bias(w_above).mT  # patterns × hidden units
    return blame * unit.slope(hidden)


def gradient_of(sending: Matrix, deltas: Matrix) -> Matrix:
    """Equation 3. It has the shape of w, since the product adds up the patterns."""
    gradient: Matrix = -(sending.mT @ deltas)
    return gradient


def momentum(gradient: Matrix, memory: Memory, eta: Rate, alpha: Rate) -> Memory:
    """Equation 4: a step downhill, plus a share of the step before."""
    return Memory(change=alpha * memory.change - eta * gradient)


def backward(weights: Layers, activations: Layers, error: Matrix, method: Method) -> Layers:
    """Send the blame down, through the same weights that the patterns came up through."""
    # By default, this is output_deltas above.
    deltas = [method.loss.output_deltas(error, activations[-1], method.units[-1])]
    for k in range(len(weights) - 1, 0, -1):  # not down to 0, since inputs need no deltas
        unit = method.units[k - 1]  # the kind that gave activations[k]
        deltas.insert(0, hidden_deltas(activations[k], weights[k], deltas[0], unit))
    return deltas


def backpropagate(
    weights: Layers, memories: Sequence[Memory], batch: Batch, method: Method
) -> Step:
    """Work out one update. No weight moves until every delta is known."""
    up = forward(weights, batch.patterns, method.units)
    error = batch.targets - up.activations[-1]
    deltas = backward(weights, up.activations, error, method)

    gradients, new_memories, new_weights = [], [], []
    for w, sending, delta, memory in zip(weights, up.senders, deltas, memories):
        gradient = gradient_of(sending, delta)
        if method.conventions is not USUAL:  # such as lesson 8's weight decay
            gradient = adjusted_gradient(gradient, w, error.shape[-2], method.conventions)
        # By default, this is momentum above.
        new_memory = method.optimizer.update(gradient, memory, method.eta, method.alpha)
        gradients.append(gradient)
        new_memories.append(new_memory)
        new_weights.append(w + new_memory.change)

    return Step(
        batch, method, weights, memories, up, error, deltas, gradients, new_memories, new_weights
    )


def descend(
    weights: Layers, memories: Sequence[Memory], batches: Iterable[Batch], method: Method
) -> Iterator[Step]:
    """Training is one update after another, each starting where the last one ended."""
    for batch in batches:
        step = backpropagate(weights, memories, batch, method)
        if method.own_rule:  # it calls your rule, whose changes take the place of ours
            step = step.with_changes(method.own_rule(step))
        yield step
        weights, memories = step.new_weights, step.new_memories
