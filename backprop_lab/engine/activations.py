"""The activation functions, each with its derivative and its written formulas.

A unit's net input, `net`, is the weighted sum of its inputs.
A Formula writes a function three times: for a reader, for numpy and for MATLAB, whose .* and ./
work on each element. To add a function, write a record like SOFTPLUS and list it in ACTIVATIONS.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .formulas import Formula
from .matrices import Matrix


@dataclass(frozen=True)
class Activation:
    """An activation function, with all that is needed to train, explain and export it."""

    name: str
    activate: Callable[[Matrix], Matrix]  # from the net inputs to the outputs
    derivative: Callable[[Matrix, Matrix], Matrix]  # from the net inputs and the outputs
    formula: Formula  # in terms of {net}
    derivative_formula: Formula  # in terms of {net}, {output} or both
    sentence: str  # completes "Each unit …"
    output_range: tuple[float, float] = (-math.inf, math.inf)
    can_die: bool = False  # below some net input, both the output and the derivative are 0
    is_linear: bool = False
    is_softmax: bool = False  # softmax works on a whole layer, and the others on each unit alone
    # The cross-entropy from net inputs, outputs and targets; None unless outputs are probabilities.
    cross_entropy: Callable[[Matrix, Matrix, Matrix], float] | None = None

    @property
    def saturates(self) -> bool:
        """Whether a unit's curve goes flat at both ends."""
        return all(map(math.isfinite, self.output_range)) and not self.is_softmax


def sigmoid(net: Matrix) -> Matrix:
    return 1.0 / (1.0 + np.exp(-net))


def sigmoid_derivative(output: Matrix) -> Matrix:
    return output * (1.0 - output)


def binary_cross_entropy(net: Matrix, outputs: Matrix, targets: Matrix) -> float:
    """This form uses the net inputs, so that it never takes the logarithm of 0."""
    return float((np.logaddexp(0.0, net) - targets * net).sum())


SIGMOID = Activation(
    "sigmoid",
    activate=sigmoid,
    derivative=lambda net, output: sigmoid_derivative(output),
    formula=Formula("1 / (1 + exp(−{net}))", "1 / (1 + np.exp(-{net}))", "1 ./ (1 + exp(-{net}))"),
    derivative_formula=Formula(
        "{output} × (1 − {output})", "{output} * (1 - {output})", "{output} .* (1 - {output})"
    ),
    sentence="squashes its net input to between 0 and 1 with the sigmoid",
    output_range=(0, 1),
    cross_entropy=binary_cross_entropy,
)

TANH = Activation(
    "tanh",
    activate=np.tanh,
    derivative=lambda net, output: 1.0 - output * output,
    formula=Formula("tanh({net})", "np.tanh({net})", "tanh({net})"),
    derivative_formula=Formula(
        "1 − {output} × {output}", "1 - {output} * {output}", "1 - {output} .* {output}"
    ),
    sentence="squashes its net input to between −1 and 1 with tanh",
    output_range=(-1, 1),
)

BIPOLAR = Activation(
    "bipolar",
    activate=lambda net: 2.0 * sigmoid(net) - 1.0,
    derivative=lambda net, output: (1.0 + output) * (1.0 - output) / 2.0,
    formula=Formula(
        "2 / (1 + exp(−{net})) − 1", "2 / (1 + np.exp(-{net})) - 1", "2 ./ (1 + exp(-{net})) - 1"
    ),
    derivative_formula=Formula(
        "(1 + {output}) × (1 − {output}) / 2",
        "(1 + {output}) * (1 - {output}) / 2",
        "(1 + {output}) .* (1 - {output}) / 2",
    ),
    sentence="squashes its net input to between −1 and 1 with the bipolar sigmoid",
    output_range=(-1, 1),
)

RELU = Activation(
    "relu",
    activate=lambda net: np.maximum(net, 0.0),
    derivative=lambda net, output: np.sign(output),  # 1 where the unit is on, and 0 where it is off
    formula=Formula("max(0, {net})", "np.maximum({net}, 0)", "max({net}, 0)"),
    derivative_formula=Formula("sign({output})", "np.sign({output})", "sign({output})"),
    sentence="passes on its net input if that is positive, and otherwise 0",
    output_range=(0, math.inf),
    can_die=True,
)

LEAKY_RELU = Activation(
    "leaky_relu",
    activate=lambda net: np.maximum(net, 0.01 * net),
    derivative=lambda net, output: np.maximum(np.sign(output), 0.01),
    formula=Formula(
        "max({net}, 0.01 × {net})", "np.maximum({net}, 0.01 * {net})", "max({net}, 0.01 * {net})"
    ),
    derivative_formula=Formula(
        "max(sign({output}), 0.01)",
        "np.maximum(np.sign({output}), 0.01)",
        "max(sign({output}), 0.01)",
    ),
    sentence="passes on its net input if that is positive, and otherwise a hundredth of it",
)

SOFTPLUS = Activation(
    "softplus",
    activate=lambda net: np.logaddexp(0.0, net),  # ln(1 + exp(net)), without overflow
    derivative=lambda net, output: sigmoid(net),
    formula=Formula(
        "ln(1 + exp({net}))", "np.logaddexp(0, {net})", "max({net}, 0) + log1p(exp(-abs({net})))"
    ),
    derivative_formula=SIGMOID.formula,
    sentence="passes its net input through softplus, which is a ReLU with a rounded corner",
    output_range=(0, math.inf),
)

LINEAR = Activation(
    "linear",
    activate=lambda net: net,
    derivative=lambda net, output: np.ones_like(output),
    formula=Formula("{net}", "{net}", "{net}"),
    derivative_formula=Formula("1", "np.ones_like({output})", "ones(size({output}))"),
    sentence="passes on its net input unchanged",
    is_linear=True,
)


def softmax(net: Matrix) -> Matrix:
    # Subtracting the same amount from a whole row changes nothing, and keeps exp from overflowing.
    powers = np.exp(net - net.max(axis=-1, keepdims=True))
    probabilities: Matrix = powers / powers.sum(axis=-1, keepdims=True)
    return probabilities


def softmax_backward(upstream: Matrix, outputs: Matrix) -> Matrix:
    """Turn derivatives with respect to the outputs into ones with respect to the net inputs.

    Raising one net input lowers all the other outputs, so their derivatives count too.
    """
    weighted_mean: Matrix = (upstream * outputs).sum(axis=-1, keepdims=True)
    return outputs * (upstream - weighted_mean)


def categorical_cross_entropy(net: Matrix, outputs: Matrix, targets: Matrix) -> float:
    total = -float(np.vdot(targets, np.log(outputs)))
    if math.isfinite(total):
        return total
    # An output has rounded to 0. The net inputs still give its logarithm, though more slowly.
    return float(np.vdot(targets, np.logaddexp.reduce(net, axis=1, keepdims=True) - net))


SOFTMAX = Activation(
    "softmax",
    activate=softmax,
    derivative=SIGMOID.derivative,  # of each output with respect to its own net input only
    # {other_net} is unit k's net input, m is the largest net input, and {axis} runs over the units.
    formula=Formula(
        "exp({net} − m) / Σ_k exp({other_net} − m)",
        "np.exp({net} - np.logaddexp.reduce({net}, axis={axis}, keepdims=True))",
        "exp({net} - max({net}, [], 2)) ./ sum(exp({net} - max({net}, [], 2)), 2)",
    ),
    derivative_formula=SIGMOID.derivative_formula,
    sentence="takes its share of 1, by softmax: the larger the net input, the larger the share",
    output_range=(0, 1),
    is_softmax=True,
    cross_entropy=categorical_cross_entropy,
)

ACTIVATIONS = {
    f.name: f for f in (SIGMOID, TANH, BIPOLAR, RELU, LEAKY_RELU, SOFTPLUS, LINEAR, SOFTMAX)
}
HIDDEN_ACTIVATIONS = {name: f for name, f in ACTIVATIONS.items() if not f.is_softmax}
