"""Backpropagation. Everything in backprop_lab runs on this file.

Training lowers the loss, E = ½ Σ (target − output)², with four equations. In them, f′ is the
derivative of a unit's activation function, η (eta) is the learning rate and α (alpha) the momentum.

    1. Output deltas    δ = (target − output) * f′
    2. Hidden deltas    δ = (δ_next @ w_next[:-1].T) * f′
    3. Gradient         ∂E/∂w = −layer_input.T @ δ
    4. Weight change    Δw = −η ∂E/∂w + α Δw_last

The two minus signs cancel, which gives lesson 3's rule: Δw = η layer_input.T @ δ + α Δw_last.

Rows are examples and columns are units. `w[i, j]` runs from unit i to unit j, and the last row of
`w` holds the biases. A list has one entry for each layer, and the output layer's is last.
A `method` holds the user's choices: the activation functions, the loss, the optimiser, η and α.
Read `m.mT` as `m.T`: it is a transpose that also works on many networks at once.
"""

from collections.abc import Iterable, Iterator, Sequence

from .activations import Activation, softmax_backward
from .matrices import Layers, Matrix, with_bias, without_bias
from .optimizers import Memory
from .step import Batch, Forward, Method, Step


def forward(weights: Layers, inputs: Matrix, functions: Sequence[Activation]) -> Forward:
    """The forward pass. It keeps every value that the backward pass will need."""
    layer_inputs, net_inputs, activations = [], [], [inputs]
    for w, f in zip(weights, functions):
        layer_input = with_bias(activations[-1])  # examples × (units of the previous layer + 1)
        net = layer_input @ w  # examples × units
        layer_inputs.append(layer_input)
        net_inputs.append(net)
        activations.append(f.activate(net))
    return Forward(layer_inputs, net_inputs, activations)


def output_deltas(error: Matrix, net: Matrix, outputs: Matrix, method: Method) -> Matrix:
    """Equation 1: how fast the loss falls as each output unit's net input rises."""
    loss, f = method.loss, method.activation_functions[-1]
    if loss.cancels_derivative:  # cross-entropy's derivative cancels the f′ of a sigmoid or softmax
        return error
    # The upstream value is −∂E/∂output. For E = ½ Σ error², that is simply the error.
    upstream = loss.negative_derivative(error, outputs)
    if f.is_softmax:  # each output then depends on every net input
        return softmax_backward(upstream, outputs)
    return upstream * f.derivative(net, outputs)


def hidden_deltas(next_deltas: Matrix, next_w: Matrix, derivative: Matrix) -> Matrix:
    """Equation 2. No weight leads into the bias unit, so it needs no delta."""
    upstream: Matrix = next_deltas @ without_bias(next_w).mT  # examples × hidden units
    return upstream * derivative


def weight_gradient(layer_input: Matrix, deltas: Matrix) -> Matrix:
    """Equation 3. The product adds up the examples, so the gradient has the shape of w."""
    gradient: Matrix = -(layer_input.mT @ deltas)
    return gradient


def weight_change(gradient: Matrix, memory: Memory, method: Method) -> Memory:
    """Equation 4. `memory.change` is Δw_last, and the Memory that is returned holds the new Δw."""
    if not method.optimizer.is_plain_momentum:  # RMSprop and Adam have equations of their own
        return method.optimizer.update(gradient, memory, method.eta, method.alpha)
    return Memory(change=method.alpha * memory.change - method.eta * gradient)


def backward(weights: Layers, forward_pass: Forward, error: Matrix, method: Method) -> Layers:
    """The backward pass. It finds each layer's deltas from those of the next layer."""
    net_inputs, activations = forward_pass.net_inputs, forward_pass.activations
    deltas = [output_deltas(error, net_inputs[-1], activations[-1], method)]
    for k in reversed(range(len(weights) - 1)):
        f = method.activation_functions[k]
        # The list of activations begins with the inputs, so layer k's are at k + 1.
        derivative = f.derivative(net_inputs[k], activations[k + 1])
        deltas.insert(0, hidden_deltas(deltas[0], weights[k + 1], derivative))
    return deltas


def backpropagate(
    weights: Layers, memories: Sequence[Memory], batch: Batch, method: Method
) -> Step:
    """Work out one whole update on a batch. No weight moves until every delta is known."""
    inputs, targets = batch.patterns, batch.targets  # older books call an example a pattern
    forward_pass = forward(weights, inputs, method.activation_functions)
    error = targets - forward_pass.activations[-1]  # examples × output units
    deltas = backward(weights, forward_pass, error, method)

    examples = error.shape[-2]  # the number of rows
    gradients, new_memories, new_weights = [], [], []
    for w, layer_input, delta, memory in zip(weights, forward_pass.layer_inputs, deltas, memories):
        gradient = weight_gradient(layer_input, delta)
        # Optional: average over the examples, add weight decay or fix the biases.
        gradient = method.conventions.adjust(gradient, w, examples)
        new_memory = weight_change(gradient, memory, method)
        gradients.append(gradient)
        new_memories.append(new_memory)
        new_weights.append(w + new_memory.change)

    # A Step only stores these numbers, so that the workbench can show them.
    return Step(
        batch,
        method,
        weights,
        memories,
        forward_pass,
        error,
        deltas,
        gradients,
        new_memories,
        new_weights,
    )


def descend(
    weights: Layers, memories: Sequence[Memory], batches: Iterable[Batch], method: Method
) -> Iterator[Step]:
    """Gradient descent is one update after another, each starting where the last one ended."""
    for batch in batches:
        step = backpropagate(weights, memories, batch, method)
        if method.own_rule:  # a function of yours that gives each layer's Δw, as in lesson 3
            step = step.with_changes(method.own_rule(step))
        yield step
        weights, memories = step.new_weights, step.new_memories
