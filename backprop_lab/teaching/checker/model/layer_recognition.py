"""Recognising a layered network in a learner's numbers, by trying the ways to lay them out."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from ....engine.activations import ACTIVATIONS, HIDDEN_ACTIVATIONS, LINEAR, Activation
from ....engine.backprop import forward
from ....engine.matrices import Indices, Layers, Matrix
from ..model_state import Path, name_of
from .find_weights import Weights, grouped

NONE = -1  # in place of a weight's place in the vector
MOST_LAYERS, MOST_LAYOUTS, MOST_TRIES, ROWS_TRIED = 12, 500, 2000, 5
FIRST, LAST, APART = "first", "last", "apart"  # where a layer's biases are


type Axis = int | None  # None if there is only one example
AXES = (0, -1, None)


def as_rows(array: Matrix, axis: Axis) -> Matrix:
    if axis is None or array.ndim == 0:
        return array.reshape(1, -1)
    return np.moveaxis(array, axis, 0).reshape(array.shape[axis], -1)


class Layering(NamedTuple):
    places: list[Indices]  # for each layer, in our layout: where each weight stands in the vector
    bias_input: float  # 1; or −1, where the biases are thresholds
    units: Sequence[Activation] = ()
    axes: tuple[Axis, Axis] = (0, 0)  # along which the inputs and the outputs list the examples
    examples: int = 0

    def input_rows(self, x: Matrix) -> Matrix:
        return as_rows(x, self.axes[0])

    def output_rows(self, outputs: Matrix) -> Matrix:
        return as_rows(outputs, self.axes[1])

    def matrices(self, numbers: Matrix) -> list[Matrix]:
        padded = np.append(numbers, 0.0)  # for NONE
        matrices = [padded[places] for places in self.places]
        for w in matrices:
            w[-1] *= self.bias_input
        return matrices

    def vector(self, matrices: Layers, size: int) -> Matrix:
        """A bias that several units share gets all their changes."""
        total = np.zeros(size + 1)
        for places, w in zip(self.places, matrices):
            total[places[:-1]] = w[:-1]
            np.add.at(total, places[-1], w[-1])
        return total[:-1]


class WeightGroup(NamedTuple):
    """Numbers that belong together, such as w1, w2, … or each neuron's weights. Some are read."""

    places: Indices
    ends: Container[int]  # where a layer may end
    read: int = 0

    def next(self, count: int) -> tuple[Indices, WeightGroup] | None:
        end = self.read + count
        if end not in self.ends:
            return None
        return self.places[self.read : end], self._replace(read=end)


def runs_in(weights: Weights) -> list[WeightGroup]:
    """Arrays whose names differ only in their numbers make one run."""

    def numbers(path: Path) -> list[int]:
        return [int(digits) for digits in re.findall(r"\d+", name_of(path))]

    families: dict[str, list[Indices]] = {}
    listed = zip(weights.paths, weights.like, weights.ends)
    for path, like, end in sorted(listed, key=lambda each: numbers(each[0])):
        places = np.arange(end - like.size, end).reshape(like.shape)
        families.setdefault(re.sub(r"\d+", "", name_of(path)), []).append(places)
    runs = []
    for arrays in families.values():
        ends: Container[int] = set(np.cumsum([array.size for array in arrays]).tolist())
        if len(arrays) == 1:  # it may hold all the layers, unrolled or stacked
            (array,) = arrays
            step = 1 if np.squeeze(array).ndim < 2 else array[0].size
            ends = range(step, array.size + 1, step)
        runs.append(WeightGroup(np.concatenate([array.ravel() for array in arrays]), ends))
    return runs


class Reading:
    """One way in which code may store its layers."""

    def __init__(self, outputs: int, in_rows: bool, biases: str) -> None:
        self.outputs, self.biases = outputs, biases
        self.in_rows = in_rows  # a row for each receiving unit
        self._tries_left = MOST_TRIES

    def layouts(self, runs: list[WeightGroup], below: int, depth: int) -> Iterator[list[Indices]]:
        """Each way to read all that is left as so many layers, from `below` units up."""
        if depth == 0:
            if all(run.read == len(run.places) for run in runs):
                yield []
            return
        for w, rest in self._next_weights(runs, below, is_last=depth == 1):
            for layer, others in with_biases(w, below, self.biases, rest):
                for above in self.layouts(others, w.shape[1], depth - 1):
                    yield [layer, *above]

    def _next_weights(
        self, runs: list[WeightGroup], below: int, is_last: bool
    ) -> Iterator[tuple[Indices, list[WeightGroup]]]:
        for k, run in enumerate(runs):
            for senders in (below,) if self.biases == APART else (below + 1, below):
                widest = (len(run.places) - run.read) // senders
                for width in [self.outputs] if is_last else range(1, widest + 1):
                    found = run.next(senders * width)
                    if found and self._tries_left:
                        self._tries_left -= 1
                        block, rest = found[0], [*runs[:k], found[1], *runs[k + 1 :]]
                        if self.in_rows:
                            yield block.reshape(width, senders).T, rest
                        else:
                            yield block.reshape(senders, width), rest


def with_biases(
    w: Indices, below: int, biases: str, runs: list[WeightGroup]
) -> Iterator[tuple[Indices, list[WeightGroup]]]:
    width = w.shape[1]
    if len(w) > below:
        yield (np.roll(w, -1, axis=0) if biases == FIRST else w), runs
        return
    for k, run in enumerate(runs if biases == APART else ()):
        for count in {width, 1}:  # or one for the whole layer
            found = run.next(count)
            if found:
                row = np.broadcast_to(found[0], width)
                yield np.vstack([w, row]), [*runs[:k], found[1], *runs[k + 1 :]]
    yield np.vstack([w, np.full(width, NONE)]), runs


class Sample(NamedTuple):
    """What the learner's own forward pass gave."""

    x: Matrix
    weights: Matrix
    outputs: Matrix


def recognised(weights: Weights, samples: Sequence[Sample]) -> Layering | None:
    """The layering that gives the same outputs, if there is one."""
    tried = set()
    for axes in product(AXES, AXES):
        rows = [Sample(as_rows(x, axes[0]), w, as_rows(out, axes[1])) for x, w, out in samples]
        x, _, outputs = rows[0]
        key = x.shape, x.tobytes(), outputs.tobytes()
        if len(x) == len(outputs) and key not in tried:
            tried.add(key)
            few = [Sample(x[:ROWS_TRIED], w, out[:ROWS_TRIED]) for x, w, out in rows]
            if layering := _recognised_in_rows(weights, few):
                return layering._replace(axes=axes, examples=len(x))
    return None


def _recognised_in_rows(weights: Weights, samples: Sequence[Sample]) -> Layering | None:
    first = samples[0]
    inputs, outputs, runs = first.x.shape[1], first.outputs.shape[1], runs_in(weights)

    def is_like(ours: Matrix, sample: Sample) -> bool:
        tolerance = max(1e-9, 30 * weights.precision) * (1 + np.abs(ours).max())
        return bool(np.abs(ours - sample.outputs).max() <= tolerance)

    readings = [Reading(outputs, *way) for way in product((False, True), (APART, LAST, FIRST))]
    candidates = (
        Layering(places, bias_input)
        for depth in range(1, MOST_LAYERS + 1)
        for reading in readings
        for places in reading.layouts(runs, inputs, depth)
        for bias_input in (1.0, -1.0)
    )
    for tried, layering in enumerate(islice(candidates, MOST_LAYOUTS)):
        matrices = layering.matrices(first.weights)
        for hidden in hidden_units(len(matrices) - 1, mixed=tried < 20):
            net = forward(matrices, first.x, [*hidden, LINEAR]).outputs
            for output in ACTIVATIONS.values():
                units = [*hidden, output]
                if is_like(output.activate(net), first) and all(
                    is_like(forward(layering.matrices(each.weights), each.x, units).outputs, each)
                    for each in samples[1:]
                ):
                    return layering._replace(units=units)
    return None


def hidden_units(layers: int, mixed: bool) -> Iterable[tuple[Activation, ...]]:
    kinds = [(unit,) * layers for unit in HIDDEN_ACTIVATIONS.values()]
    if mixed and layers <= 3:
        kinds += product(HIDDEN_ACTIVATIONS.values(), repeat=layers)
    return dict.fromkeys(kinds)


def named_parts(weights: Weights, layering: Layering | None) -> list[tuple[str, Indices]]:
    """Each layer's weights and then its biases, from the output back; or else each array."""
    own = [
        np.arange(end - like.size, end).reshape(like.shape)
        for like, end in zip(weights.like, weights.ends)
    ]
    if layering is None:
        places_of = dict(zip(weights.paths, own))
        groups = {
            name: [places_of[p] for p in paths] for name, paths in grouped(weights.paths).items()
        }
        return [
            (name, arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis=None))
            for name, arrays in reversed(groups.items())
        ]
    parts = []
    for number, layer in reversed(list(enumerate(layering.places, 1))):
        for kind, rows in (("weights", layer[:-1]), ("biases", layer[-1])):
            places = np.sort(rows[rows != NONE] if kind == "weights" else np.setdiff1d(rows, NONE))
            owners = weights.arrays_with(places)
            if not owners:
                continue
            name = joined([name_of(weights.paths[k]) for k in owners])
            if sum(own[k].size for k in owners) > len(places):
                name = f"layer {number}'s {kind} in {name}"
            elif len(owners) == 1:
                places = own[owners[0]]
            parts.append((name, places))
    return parts


def joined(names: list[str]) -> str:
    """neurons[0].bias and neurons[1].bias give neurons[…].bias."""
    if len(names) == 1:
        return names[0]
    parts = [re.split(r"(?<=\[)(\d+)(?=\])", name) for name in names]
    if len({tuple(each[::2]) for each in parts}) > 1:
        return f"{names[0]} to {names[-1]}"
    return "".join(same[0] if len(set(same)) == 1 else "…" for same in zip(*parts))
