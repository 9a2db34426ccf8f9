"""Recognising fully connected layers among a learner's weights.

`recognise_layers` tries each way in which the weights could be cut into layers, with each
activation function, until our forward pass gives the same outputs as the learner's.

The learner's weights are read as one flat vector, and this file arranges indices into that vector.
Our matrices have a row for each sending unit, and a last row for the biases. `named_arrays` groups
the indices under the names that the learner is shown.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import Literal, NamedTuple

import numpy as np

from ....engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS, LINEAR, Activation
from ....engine.backprop import forward
from ....engine.matrices import Indices, Layers, Matrix
from ..model_state import name_of, values_of
from .learner_model import PairedTargets, WeightVector, group_by_name

type Axis = int | None  # the axis that lists the examples, or None if there is only one example
type BiasPosition = Literal["separate", "last", "first"]

AXES = (0, -1, None)
BIAS_POSITIONS: tuple[BiasPosition, ...] = ("separate", "last", "first")
NO_BIAS = -1  # stands for the index of a bias that the model does not have
# These limits keep the search quick.
MAX_LAYERS = 12
MAX_CUTS = 2000  # candidate weight matrices, for each StorageOrder
MAX_LAYOUTS = 500
MAX_MIXED_LAYOUTS, MAX_MIXED_LAYERS = 20, 3  # tried with a different function in each hidden layer
MAX_EXAMPLES = 5  # on which the outputs are compared


class Trial(NamedTuple):
    """One set of random weights, and the outputs that the learner's `predict` gave with them."""

    data: PairedTargets
    weights: Matrix
    outputs: Matrix


class LayerLayout(NamedTuple):
    """How the learner's weights, inputs and outputs correspond to a network of ours."""

    indices: list[Indices]  # for each of our matrices, its elements' positions in the weight vector
    bias_input: float  # 1, or −1 if the biases are thresholds, which are subtracted
    functions: Sequence[Activation] = ()
    input_axis: Axis = 0
    output_axis: Axis = 0
    example_count: int = 0

    def matrices(self, vector: Matrix) -> list[Matrix]:
        padded = np.append(vector, 0.0)  # the index NO_BIAS picks this last element
        return [padded[indices] for indices in self.indices]

    def vector(self, changes: Layers, size: int) -> Matrix:
        """Flatten a change for each layer. A bias that several units share gets their total."""
        padded = np.zeros(size + 1)
        for indices, change in zip(self.indices, changes):
            padded[indices[:-1]] = change[:-1]
            np.add.at(padded, indices[-1], change[-1])
        return padded[:-1]


def as_rows(array: Matrix, axis: Axis) -> Matrix:
    """Reshape inputs or outputs so that they have one row for each example."""
    if axis is None or array.ndim == 0:
        return array.reshape(1, -1)
    return np.moveaxis(array, axis, 0).reshape(array.shape[axis], -1)


def recognise_layers(weights: WeightVector, trials: Sequence[Trial]) -> LayerLayout | None:
    """Find a layout that reproduces the outputs of every trial, if there is one."""
    tried = set()
    for input_axis, output_axis in product(AXES, AXES):
        inputs = [as_rows(values_of(trial.data.x), input_axis) for trial in trials]
        outputs = [as_rows(trial.outputs, output_axis) for trial in trials]
        # Different axes may give the same rows, and those need only one try.
        key = inputs[0].shape, inputs[0].tobytes(), outputs[0].tobytes()
        if len(inputs[0]) != len(outputs[0]) or key in tried:
            continue
        tried.add(key)
        passes = [
            ObservedPass(x[:MAX_EXAMPLES], trial.weights, out[:MAX_EXAMPLES])
            for x, trial, out in zip(inputs, trials, outputs)
        ]
        if layout := _matching_layout(weights, passes):
            return layout._replace(
                input_axis=input_axis, output_axis=output_axis, example_count=len(inputs[0])
            )
    return None


class ObservedPass(NamedTuple):
    """A forward pass of the learner's, with one row for each example."""

    inputs: Matrix
    weights: Matrix
    outputs: Matrix


def _matching_layout(weights: WeightVector, passes: Sequence[ObservedPass]) -> LayerLayout | None:
    def last_net_inputs(
        layout: LayerLayout, hidden: Sequence[Activation], observed: ObservedPass
    ) -> Matrix:
        matrices = layout.matrices(observed.weights)
        for w in matrices:
            w[-1] *= layout.bias_input
        return forward(matrices, observed.inputs, [*hidden, LINEAR]).outputs

    def matches(outputs: Matrix, observed: ObservedPass) -> bool:
        # Allow for rounding. The two numbers are rules of thumb.
        tolerance = max(1e-9, 30 * weights.epsilon) * (1 + np.abs(outputs).max())
        return bool(np.abs(outputs - observed.outputs).max() <= tolerance)

    first, *others = passes
    layouts = _possible_layouts(weights, first.inputs.shape[1], first.outputs.shape[1])
    for count, layout in enumerate(islice(layouts, MAX_LAYOUTS)):
        for hidden in _hidden_functions(len(layout.indices) - 1, may_mix=count < MAX_MIXED_LAYOUTS):
            net = last_net_inputs(layout, hidden, first)
            for output in ACTIVATIONS.values():
                if matches(output.activate(net), first) and all(
                    matches(output.activate(last_net_inputs(layout, hidden, other)), other)
                    for other in others
                ):
                    return layout._replace(functions=[*hidden, output])
    return None


def _hidden_functions(layer_count: int, may_mix: bool) -> Iterable[tuple[Activation, ...]]:
    choices = [(function,) * layer_count for function in HIDDEN_ACTIVATIONS.values()]
    if may_mix and layer_count <= MAX_MIXED_LAYERS:
        choices += product(HIDDEN_ACTIVATIONS.values(), repeat=layer_count)
    return dict.fromkeys(choices)  # this drops the repeats and keeps the order


def _possible_layouts(weights: WeightVector, inputs: int, outputs: int) -> Iterator[LayerLayout]:
    """Yield the layouts that use every weight, with the shallowest networks first."""
    queues = _weight_queues(weights)
    orders = [
        StorageOrder(outputs, is_transposed, biases)
        for is_transposed, biases in product((False, True), BIAS_POSITIONS)
    ]
    for depth, order in product(range(1, MAX_LAYERS + 1), orders):
        for indices in order.cut_into_layers(queues, inputs, depth):
            yield LayerLayout(indices, bias_input=1.0)
            yield LayerLayout(indices, bias_input=-1.0)


class WeightQueue(NamedTuple):
    """The weights of similarly named arrays, such as w1 and w2, to be taken from the front."""

    indices: Indices
    ends: Container[int]  # the positions in the queue at which a layer may end
    taken: int = 0  # how many of the weights are already in a layer


def _weight_queues(weights: WeightVector) -> list[WeightQueue]:
    """Make one queue of all the arrays whose names differ only in their digits."""

    def numbers_in_name(array: tuple[str, Indices]) -> list[int]:
        name, _ = array
        return [int(digits) for digits in re.findall(r"\d+", name)]

    families: dict[str, list[Indices]] = {}
    arrays_with_names = zip(map(name_of, weights.paths), weights.indices)
    for name, indices in sorted(arrays_with_names, key=numbers_in_name):
        families.setdefault(re.sub(r"\d+", "", name), []).append(indices)
    queues = []
    for arrays in families.values():
        ends: Container[int] = set(np.cumsum([array.size for array in arrays]).tolist())
        if len(arrays) == 1:  # one array may hold all the layers
            (array,) = arrays
            is_flat = np.squeeze(array).ndim < 2
            step = 1 if is_flat else array[0].size  # a layer may end anywhere, or after a whole row
            ends = range(step, array.size + 1, step)
        queues.append(WeightQueue(np.concatenate(arrays, axis=None), ends))
    return queues


def _take(
    queues: list[WeightQueue], k: int, count: int
) -> tuple[Indices, list[WeightQueue]] | None:
    """Take weights from queue k, if a layer may end there. Return them and the new queues."""
    queue = queues[k]
    end = queue.taken + count
    if end not in queue.ends:
        return None
    remaining = [*queues[:k], queue._replace(taken=end), *queues[k + 1 :]]
    return queue.indices[queue.taken : end], remaining


class StorageOrder:
    """One way in which code may store each layer's weights and biases."""

    def __init__(self, outputs: int, is_transposed: bool, biases: BiasPosition) -> None:
        self.outputs, self.biases = outputs, biases
        self.is_transposed = is_transposed  # if so, there is a row for each receiving unit
        self._cuts_left = MAX_CUTS

    def cut_into_layers(
        self, queues: list[WeightQueue], inputs: int, depth: int
    ) -> Iterator[list[Indices]]:
        """Yield each way to make `depth` layers from all the weights that remain."""
        if depth == 0:
            if all(queue.taken == len(queue.indices) for queue in queues):
                yield []
            return
        for w, after_weights in self._next_weights(queues, inputs, is_output_layer=depth == 1):
            for layer, after_biases in self._with_biases(w, inputs, after_weights):
                for later_layers in self.cut_into_layers(after_biases, w.shape[1], depth - 1):
                    yield [layer, *later_layers]

    def _next_weights(
        self, queues: list[WeightQueue], inputs: int, is_output_layer: bool
    ) -> Iterator[tuple[Indices, list[WeightQueue]]]:
        """Yield each possible matrix for the next layer, and the queues that remain after it."""
        row_counts = [inputs] if self.biases == "separate" else [inputs + 1, inputs]
        for (k, queue), rows in product(enumerate(queues), row_counts):
            widest = (len(queue.indices) - queue.taken) // rows
            for width in [self.outputs] if is_output_layer else range(1, widest + 1):
                if self._cuts_left and (cut := _take(queues, k, rows * width)):
                    self._cuts_left -= 1
                    indices, remaining = cut
                    if self.is_transposed:
                        yield indices.reshape(width, rows).T, remaining
                    else:
                        yield indices.reshape(rows, width), remaining

    def _with_biases(
        self, w: Indices, inputs: int, queues: list[WeightQueue]
    ) -> Iterator[tuple[Indices, list[WeightQueue]]]:
        """Yield each way to give a layer its biases as a last row."""
        width = w.shape[1]
        if len(w) > inputs:  # the matrix already includes them
            yield (np.roll(w, -1, axis=0) if self.biases == "first" else w), queues
            return
        if self.biases == "separate":
            bias_counts = {width, 1}  # the whole layer may share one bias
            for k, count in product(range(len(queues)), bias_counts):
                if cut := _take(queues, k, count):
                    biases, remaining = cut
                    yield np.vstack([w, np.broadcast_to(biases, width)]), remaining
        yield np.vstack([w, np.full(width, NO_BIAS)]), queues


def named_arrays(weights: WeightVector, layout: LayerLayout | None) -> list[tuple[str, Indices]]:
    """Split the weight vector into the arrays that a verdict names, with the last array first.

    If the layers are known, the arrays are each layer's weights and then its biases.
    """
    arrays = []
    if layout is None:
        indices_at = dict(zip(weights.paths, weights.indices))
        for name, paths in reversed(group_by_name(weights.paths).items()):
            parts = [indices_at[path] for path in paths]
            arrays.append((name, parts[0] if len(parts) == 1 else np.concatenate(parts, axis=None)))
        return arrays
    for number, layer in reversed(list(enumerate(layout.indices, 1))):
        for kind, rows in (("weights", layer[:-1]), ("biases", layer[-1])):
            indices = np.setdiff1d(rows, NO_BIAS)
            holders = weights.arrays_holding(indices)
            if not holders:
                continue
            name = _common_name([name_of(weights.paths[k]) for k in holders])
            holders_have_more = sum(weights.indices[k].size for k in holders) > len(indices)
            if holders_have_more:
                name = f"layer {number}'s {kind} in {name}"
            elif len(holders) == 1:
                indices = weights.indices[holders[0]]  # this keeps the learner's own shape
            arrays.append((name, indices))
    return arrays


def _common_name(names: list[str]) -> str:
    """For example, neurons[0].bias and neurons[1].bias give neurons[…].bias."""
    # Splitting at the indices gives text, index, text, index and so on.
    pieces = [re.split(r"(?<=\[)(\d+)(?=\])", name) for name in names]
    names_without_indices = {tuple(name[::2]) for name in pieces}
    if len(names_without_indices) > 1:
        return f"{names[0]} to {names[-1]}"
    return "".join(column[0] if len(set(column)) == 1 else "…" for column in zip(*pieces))
