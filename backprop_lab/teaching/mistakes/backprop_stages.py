"""A right backpropagation, whose every stage can be overridden.

A mistake is an override of a stage: see known_mistakes.py. With no overrides, the changes are the
engine's, but for the last bit. The products are grouped as a student would type them, and must
stay so: a run under a mistake can be chaotic, and the lessons quote such runs.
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


class Arguments(NamedTuple):
    """What a rule is given."""

    weights: list[Matrix]
    patterns: Matrix
    targets: Matrix
    eta: float
    alpha: float
    last_changes: list[Matrix]


class Kind(NamedTuple):
    """Of network. A rule's is sigmoid throughout, with SSE."""

    units: Sequence[Activation]
    loss: Loss = SSE


class Stage(Enum):
    """In the order in which a layer goes through them."""

    SENDING_UP = auto()  # the activities below and the bias unit, as the forward pass uses them
    SLOPE_ARGUMENT = auto()  # the o of o (1 − o)
    THROUGH_SLOPE = auto()  # the blame times the slope
    DELTA = auto()  # that product, as the later stages use it
    SENDING_FOR_STEP = auto()  # the activities below and the bias unit, as the step uses them
    STEP = auto()  # η sending.T @ δ
    MOMENTUM = auto()  # α Δw_last
    CHANGE = auto()  # the step plus the momentum
    RETURNED = auto()  # what the rule gives back for this layer
    SENT_DOWN = auto()  # what travels to the layer below
    WEIGHTS_DOWN = auto()  # the weights that it travels through
    ROWS_DOWN = auto()  # those weights, less the bias row


class Override(NamedTuple):
    """Overrides of one stage are applied in turn, each to what the one before gave.

    So that they combine in any order, one that ignores what it is given needs a stage to itself.
    """

    stage: Stage
    instead: Callable[
        [Matrix, LayerValues], Matrix
    ]  # from the stage's result; it must not alter that


@dataclass(slots=True)
class LayerValues:
    """One layer's numbers. An override may use any that come before its own stage."""

    arguments: Arguments
    overrides: Sequence[Override]
    w: Matrix
    last_change: Matrix
    unit: Activation
    loss: Loss
    above: LayerValues | None = None
    below: Matrix = field(init=False)
    net: Matrix = field(init=False)
    activity: Matrix = field(init=False)
    blame: Matrix = field(init=False)
    delta: Matrix = field(init=False)
    step: Matrix = field(init=False)
    change: Matrix = field(init=False)
    w_down: Matrix = field(init=False)

    def at(self, stage: Stage, result: Matrix) -> Matrix:
        for override in self.overrides:
            if override.stage is stage:
                result = override.instead(result, self)
        return result

    def forward(self, below: Matrix) -> Matrix:
        self.below = below
        self.net = self.at(Stage.SENDING_UP, with_bias(below)) @ self.w
        self.activity = self.unit.activate(self.net)
        return self.activity

    def learn(self, blame: Matrix) -> Matrix:
        """From the blame that reaches the layer's units to the change in its weights."""
        self.blame = blame
        o = self.at(Stage.SLOPE_ARGUMENT, self.activity)
        through_slope = self.at(Stage.THROUGH_SLOPE, self.through_slope(o))
        self.delta = self.at(Stage.DELTA, through_slope)

        sending = self.at(Stage.SENDING_FOR_STEP, with_bias(self.below))
        self.step = self.at(Stage.STEP, self.arguments.eta * sending.T @ self.delta)
        momentum = self.at(Stage.MOMENTUM, self.arguments.alpha * self.last_change)
        self.change = self.at(Stage.CHANGE, self.step + momentum)
        return self.at(Stage.RETURNED, self.change)

    def through_slope(self, o: Matrix) -> Matrix:
        if self.unit is SIGMOID and self.loss is SSE:
            return self.blame * o * (1 - o)
        method = Method([self.unit], self.loss, MOMENTUM, self.arguments.eta, self.arguments.alpha)
        return output_deltas(self.blame, self.net, o, method)

    @property
    def top(self) -> LayerValues:
        return self.above.top if self.above else self

    def blame_below(self) -> Matrix:
        sent = self.at(Stage.SENT_DOWN, self.delta)
        self.w_down = self.at(Stage.WEIGHTS_DOWN, self.w)
        blame: Matrix = sent @ self.at(Stage.ROWS_DOWN, without_bias(self.w_down)).T
        return blame


@np.errstate(all="ignore")  # a mistake may well overflow
def changes_with(
    overrides: Sequence[Sequence[Override]], arguments: Arguments, kind: Kind | None = None
) -> list[Matrix]:
    """The change to each layer, given a list of overrides for each layer."""
    units, loss = kind or Kind([SIGMOID for _ in overrides])
    layers: list[LayerValues] = []
    activity = arguments.patterns
    for own, w, last, unit in zip(overrides, arguments.weights, arguments.last_changes, units):
        layer = LayerValues(arguments, own, w, last, unit, SSE)  # whose deltas are blame × slope
        activity = layer.forward(activity)
        if layers:
            layers[-1].above = layer
        layers.append(layer)
    layers[-1].loss = loss

    changes = [layers[-1].learn(arguments.targets - activity)]
    for k in range(len(layers) - 1, 0, -1):
        changes.insert(0, layers[k - 1].learn(layers[k].blame_below()))
    return changes
