"""The records of one weight update: what goes into it, and every number that comes out.

A Method and a Batch go in, and a Step comes out, which includes the Forward pass. Each matrix also
goes by its name in Rajeev Raizada's teaching program, on which this project is based.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import formatting
from .activations import Activation
from .conventions import DEFAULT_CONVENTIONS, Conventions
from .losses import Loss
from .matrices import Indices, Layers, Matrix, read_only, sum_of_squares
from .optimizers import Memory, Optimizer, Rate


@dataclass(frozen=True, slots=True)
class Method:
    """The choices that stay the same in every update of a run."""

    activation_functions: Sequence[Activation]  # one for each layer
    loss: Loss
    optimizer: Optimizer
    eta: Rate  # the learning rate
    alpha: Rate  # the momentum
    conventions: Conventions = DEFAULT_CONVENTIONS  # any mean, penalty or fixed biases
    own_rule: Callable[[Step], Layers] | None = None  # a learner's rule, which replaces ours

    @property
    def loss_title(self) -> str:
        """The name of exactly what is minimised, with any mean or penalty."""
        title = self.loss.title
        if self.conventions.takes_mean:
            title = f"mean {title}"
        if self.conventions.has_penalty:
            title += " + penalty"
        return title


class Batch(NamedTuple):
    """The examples that one update learns from, and the update's place in the run."""

    patterns: Matrix  # the inputs, with a row for each example; these and the targets are scaled
    targets: Matrix
    rows: Indices  # the examples' row numbers in the dataset
    updates_before: int = 0
    epoch: int = 1
    ends_epoch: bool = True
    skips_examples: bool = False  # whether this batch's epoch may leave some examples out
    epoch_length: int = 0  # the number of examples in the epoch; 0 outside a run


class Forward(NamedTuple):
    """The values that the forward pass computes, with an entry for each layer."""

    layer_inputs: Layers  # the previous layer's activations, with the bias column
    net_inputs: Layers
    activations: Layers  # begins with the inputs, and has no bias column

    @property
    def outputs(self) -> Matrix:
        return self.activations[-1]


class Step(NamedTuple):
    """Every number of one update. Raizada's names work too: `step.hid_act`, `step.dw1`."""

    batch: Batch
    method: Method
    weights: Layers  # before the update
    memories: Sequence[Memory]  # each layer's last change, and any running averages
    forward: Forward
    error: Matrix  # target − output
    deltas: Layers
    gradients: Layers  # ∂loss/∂w
    new_memories: Sequence[Memory]
    new_weights: Layers

    @property
    def epoch(self) -> int:
        return self.batch.epoch

    @property
    def net_inputs(self) -> Layers:
        return self.forward.net_inputs

    @property
    def activations(self) -> Layers:
        return self.forward.activations

    @property
    def last_changes(self) -> Layers:
        return tuple(memory.change for memory in self.memories)

    @property
    def weight_changes(self) -> Layers:
        return tuple(memory.change for memory in self.new_memories)

    @property
    def sse(self) -> float:
        return float(sum_of_squares(self.error))

    @property
    @np.errstate(all="ignore")
    def loss(self) -> float:
        """The loss that is being minimised, on this batch."""
        return loss_of(self.weights, self.forward, self.batch.targets, self.method)

    @property
    def matrices(self) -> dict[str, Matrix]:
        """Each matrix under the name that Raizada's program gives it."""
        depth = len(self.weights)
        named = {}
        for k in range(depth):
            units = layer_name(k, depth)
            named[layer_input_name(k, depth)] = self.forward.layer_inputs[k]
            named[f"w{k + 1}"] = self.weights[k]
            named[f"winp_into_{units}"] = self.net_inputs[k]
            named[f"{units}_act"] = self.activations[k + 1]
        named["desired_out"] = self.batch.targets
        named["output_error"] = self.error
        for k in reversed(range(depth)):
            named[f"deltas_{layer_name(k, depth)}"] = self.deltas[k]
        for k in range(depth):
            named[f"dw{k + 1}_last"] = self.last_changes[k]
            named[f"dw{k + 1}"] = self.weight_changes[k]
        return named

    def __getattr__(self, name: str) -> Matrix:
        if name not in self.matrices:
            raise AttributeError(f"A Step has no {name!r}. It has {', '.join(self.matrices)}.")
        return self.matrices[name]

    def with_changes(self, changes: Layers) -> Step:
        return self._replace(
            new_memories=[Memory(change) for change in changes],
            new_weights=[w + change for w, change in zip(self.weights, changes)],
        )

    def frozen(self) -> Step:
        """Make every matrix read-only, for handing to a user. Later steps share these matrices."""
        for memory in (*self.memories, *self.new_memories):
            _read_only_layers([memory.change, *memory.averages])
        _read_only_layers([self.error, self.batch.targets])
        return self._replace(
            weights=_read_only_layers(self.weights),
            memories=tuple(self.memories),
            forward=Forward(*map(_read_only_layers, self.forward)),
            deltas=_read_only_layers(self.deltas),
            gradients=_read_only_layers(self.gradients),
            new_memories=tuple(self.new_memories),
            new_weights=_read_only_layers(self.new_weights),
        )

    def __repr__(self) -> str:
        return f"Step(epoch {self.epoch}, {len(self.error)} patterns, SSE {self.sse:.4g})"

    def _repr_html_(self) -> str:
        tables = [formatting.table(name, matrix) for name, matrix in self.matrices.items()]
        return formatting.card(repr(self), *tables)


def _read_only_layers(matrices: Layers) -> Layers:
    return tuple(map(read_only, matrices))


def loss_of(weights: Layers, forward: Forward, targets: Matrix, method: Method) -> float:
    """The loss of one batch, with any mean or penalty."""
    total = method.loss.total(
        forward.net_inputs[-1], forward.outputs, targets, method.activation_functions[-1]
    )
    if method.conventions is DEFAULT_CONVENTIONS:
        return total
    if method.conventions.takes_mean:
        total /= len(targets)
    if method.conventions.has_penalty:
        total += method.conventions.penalty(weights)
    return total


def layer_name(layer: int, depth: int) -> str:
    """Raizada's name for a layer, counted from 0. Several hidden layers get numbers."""
    if layer == depth - 1:
        return "out"
    if depth == 2:
        return "hid"
    return f"hid{layer + 1}"


def layer_input_name(layer: int, depth: int) -> str:
    """Raizada's name for a layer's input, with its bias column."""
    if layer == 0:
        return "patterns"
    return f"{layer_name(layer - 1, depth)}_with_bias"


# A learner's own backpropagation is called as rule(weights, patterns, targets, eta, alpha,
# last_changes), and returns the weight changes for each layer.
Rule = Callable[[list[Matrix], Matrix, Matrix, float, float, list[Matrix]], Iterable[ArrayLike]]
