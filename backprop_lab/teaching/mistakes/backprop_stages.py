"""A correct backpropagation in which the result of any stage can be overridden.

known_mistakes.py makes each mistake by overriding stages. With no overrides, `changes_with` gives
the engine's changes, apart from rounding. Keep the products grouped as a student would type them,
because a run with a mistake can be chaotic, and the lessons quote such runs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ...engine.activations import SIGMOID, Activation
from ...engine.backprop import output_deltas
from ...engine.losses import SSE, Loss
from ...engine.matrices import Matrix, with_bias, without_bias
from ...engine.optimizers import MOMENTUM
from ...engine.step import Method


class RuleArguments(NamedTuple):
    """The arguments of an update rule: a function that returns each layer's weight changes."""

    weights: list[Matrix]  # one matrix for each layer, with the biases in its last row
    patterns: Matrix  # the inputs, with one row for each example
    targets: Matrix
    eta: float  # the learning rate η
    alpha: float  # the momentum α
    last_changes: list[Matrix]  # the changes of the previous update

    def method(
        self, hidden: Activation = SIGMOID, output: Activation = SIGMOID, loss: Loss = SSE
    ) -> Method:
        """Describe the training. The defaults are what a learner's rule must implement."""
        functions = [hidden] * (len(self.weights) - 1) + [output]
        return Method(functions, loss, MOMENTUM, self.eta, self.alpha)


class Stage(Enum):
    """The values that a layer computes, in order."""

    FORWARD_INPUT = auto()  # the layer's inputs and the bias unit, in the forward pass
    DERIVATIVE_ARGUMENT = auto()  # the activation o in the sigmoid's derivative, o (1 − o)
    TIMES_DERIVATIVE = auto()  # the upstream error times the derivative
    DELTA = auto()  # that product, as the later stages use it
    STEP_INPUT = auto()  # the layer's inputs and the bias unit, as the step uses them
    STEP = auto()  # η inputs.T @ δ
    MOMENTUM = auto()  # α Δw_last
    CHANGE = auto()  # the step plus the momentum
    RETURNED = auto()  # what the rule returns for this layer
    SENT_BACK = auto()  # the deltas that are sent back to the previous layer
    BACKWARD_WEIGHTS = auto()  # the weights through which they are sent
    BACKWARD_ROWS = auto()  # those weights without the bias row


class Override(NamedTuple):
    """A function that takes a stage's result, leaves it unaltered, and returns a replacement.

    Several overrides of one stage are applied in turn, so an override that ignores its argument
    hides the earlier ones.
    """

    stage: Stage
    replace: Callable[[Matrix, LayerValues], Matrix]


@dataclass(slots=True)
class LayerValues:
    """One layer's numbers. An override may read any that are computed before its own stage."""

    arguments: RuleArguments
    method: Method
    overrides: Sequence[Override]
    w: Matrix
    last_change: Matrix
    function: Activation
    output_layer: LayerValues | None = None  # None in the output layer itself
    inputs: Matrix = field(init=False)
    net: Matrix = field(init=False)
    activations: Matrix = field(init=False)
    upstream: Matrix = field(init=False)  # the error that reaches the layer's units
    delta: Matrix = field(init=False)
    step: Matrix = field(init=False)
    change: Matrix = field(init=False)
    backward_w: Matrix = field(init=False)  # the result of Stage.BACKWARD_WEIGHTS

    def apply(self, stage: Stage, result: Matrix) -> Matrix:
        for override in self.overrides:
            if override.stage is stage:
                result = override.replace(result, self)
        return result

    def forward(self, inputs: Matrix) -> Matrix:
        self.inputs = with_bias(inputs)
        self.net = self.apply(Stage.FORWARD_INPUT, self.inputs) @ self.w
        self.activations = self.function.activate(self.net)
        return self.activations

    def weight_change(self, upstream: Matrix) -> Matrix:
        self.upstream = upstream
        o = self.apply(Stage.DERIVATIVE_ARGUMENT, self.activations)
        product = self.apply(Stage.TIMES_DERIVATIVE, self._times_derivative(o))
        self.delta = self.apply(Stage.DELTA, product)

        inputs = self.apply(Stage.STEP_INPUT, self.inputs)
        self.step = self.apply(Stage.STEP, self.arguments.eta * inputs.T @ self.delta)
        momentum = self.apply(Stage.MOMENTUM, self.arguments.alpha * self.last_change)
        self.change = self.apply(Stage.CHANGE, self.step + momentum)
        return self.apply(Stage.RETURNED, self.change)

    def _times_derivative(self, o: Matrix) -> Matrix:
        if self.function is SIGMOID and self.method.loss is SSE:  # grouped as a student types it
            return self.upstream * o * (1 - o)
        if self.output_layer is None:
            return output_deltas(self.upstream, self.net, o, self.method)
        return self.upstream * self.function.derivative(self.net, o)

    def backward(self) -> Matrix:
        """Return the error that reaches the previous layer's units."""
        sent = self.apply(Stage.SENT_BACK, self.delta)
        self.backward_w = self.apply(Stage.BACKWARD_WEIGHTS, self.w)
        upstream: Matrix = sent @ self.apply(Stage.BACKWARD_ROWS, without_bias(self.backward_w)).T
        return upstream


@np.errstate(all="ignore")  # a mistake may well overflow
def changes_with(
    overrides: Sequence[Sequence[Override]], arguments: RuleArguments, method: Method
) -> list[Matrix]:
    """Return the change to each layer's weights, given a list of overrides for each layer."""
    per_layer = zip(
        overrides, arguments.weights, arguments.last_changes, method.activation_functions
    )
    layers = [LayerValues(arguments, method, *values) for values in per_layer]
    for hidden_layer in layers[:-1]:
        hidden_layer.output_layer = layers[-1]

    activations = arguments.patterns
    for layer in layers:
        activations = layer.forward(activations)

    changes = [layers[-1].weight_change(arguments.targets - activations)]
    for k in reversed(range(len(layers) - 1)):
        upstream = layers[k + 1].backward()
        changes.insert(0, layers[k].weight_change(upstream))
    return changes
