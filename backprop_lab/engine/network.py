"""`Network`: a set of weights with its activation functions, which can predict and be scored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import formatting, validation
from .activations import ACTIVATIONS, HIDDEN_ACTIVATIONS, SIGMOID, Activation
from .backprop import forward
from .dataset import Dataset
from .initialization import checked_range, random_weights
from .inputs.encoding import Encoding, Rows, encode_rows, numeric_encoding
from .inputs.scaling import UNSCALED, Scaling
from .keywords import WeightRange
from .matrices import Indices, Layers, Matrix, sum_of_squares
from .scores import classes_of

MOST_WEIGHTS = 10_000_000


class WeightPosition(NamedTuple):
    """Where one weight is in a list of weight matrices. `within` looks up its value."""

    layer: int
    row: int
    column: int

    def within(self, weights: Layers) -> float:
        return float(weights[self.layer][self.row, self.column])


class Network:
    """A layered network. It never changes: training gives a new one.

    `weights[k][i, j]` runs from unit i of layer k to unit j of the next layer. The last row of each
    matrix holds the biases. `activation` and `output` name the activation functions of the hidden
    layers and of the output layer. `patterns` are examples' inputs, before any scaling.
    """

    # No other attributes can be added.
    __slots__ = ("_activation", "_encoding", "_output", "_scaling", "_weights")

    def __init__(
        self,
        weights: Sequence[ArrayLike],
        *,
        activation: str = SIGMOID.name,
        output: str = SIGMOID.name,
        scaling: Scaling = UNSCALED,
        encoding: Encoding | None = None,
    ) -> None:
        self._weights = validation.layers(weights)
        self._activation = validation.choice(activation, "hidden activation", HIDDEN_ACTIVATIONS)
        self._output = validation.choice(output, "output activation", ACTIVATIONS)
        self._scaling, self._encoding = scaling, encoding

    @property
    def weights(self) -> Layers:
        return self._weights

    @property
    def activation(self) -> str:
        return self._activation

    @property
    def output(self) -> str:
        return self._output

    @property
    def scaling(self) -> Scaling:
        """The scaling of the data that the network was trained on."""
        return self._scaling

    @property
    def encoding(self) -> Encoding:
        """How the columns of the training data became the network's inputs and outputs."""
        if self._encoding:
            return self._encoding
        width = self.sizes[0] - len(self.scaling.extra_names)
        inputs, outputs = unit_names([width, self.sizes[-1]])
        return numeric_encoding(tuple(inputs), tuple(outputs), classes=False)

    @property
    def has_encoding(self) -> bool:
        """A network has no encoding until it has been given data to train on."""
        return self._encoding is not None

    @property
    def classes(self) -> list[str] | None:
        """The names of the classes that `classify` numbers, if they have any."""
        return self.encoding.classes

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        *,
        seed: int = 0,
        weight_range: WeightRange = 0.5,
        activation: str = SIGMOID.name,
        output: str = SIGMOID.name,
    ) -> Network:
        """Make a network with random initial weights.

        `sizes` lists the units in each layer, inputs first and without bias units.
        `weight_range` is r for −r to r, or (low, high), or "xavier" or "he".
        """
        weights = random_weights(
            checked_sizes(sizes), validation.whole_number(seed, "seed"), checked_range(weight_range)
        )
        return cls(weights, activation=activation, output=output)

    @classmethod
    def from_moon(
        cls,
        weights: Sequence[ArrayLike],
        *,
        activation: str = SIGMOID.name,
        output: str = SIGMOID.name,
    ) -> Network:
        """Read weights as Todd Moon's program has them: a row for each unit, its bias first."""
        transposed = (validation.matrix(w, "weights").T for w in weights)
        return cls(
            [np.roll(w, -1, axis=0) for w in transposed], activation=activation, output=output
        )

    def to_moon(self) -> list[Matrix]:
        return [np.roll(w, 1, axis=0).T for w in self.weights]

    @property
    def sizes(self) -> list[int]:
        return [len(self.weights[0]) - 1, *(w.shape[1] for w in self.weights)]

    @property
    def activation_functions(self) -> list[Activation]:
        hidden = [ACTIVATIONS[self.activation] for _ in self.weights[:-1]]
        return [*hidden, ACTIVATIONS[self.output]]

    @np.errstate(all="ignore")
    def activations(self, patterns: Rows | Dataset) -> list[Matrix]:
        """Run the forward pass, and return the scaled inputs and every layer's activations."""
        if isinstance(patterns, Dataset):
            patterns = patterns.encoded_as(self.encoding).patterns
        inputs = self.scaling.inputs(encode_rows(patterns, self.encoding))
        return list(forward(self.weights, inputs, self.activation_functions).activations)

    def predict(self, patterns: Rows | Dataset) -> Matrix:
        """Return a row of outputs for each example, in the targets' own units.

        Give rows as the table had them: the network encodes and scales them. The columns of a data
        frame or of dicts are matched by name.
        """
        return self.scaling.outputs(self.activations(patterns)[-1])

    def classify(self, patterns: Rows | Dataset) -> Indices:
        """Return each example's class as a number: the largest output, or a lone one rounded."""
        return classes_of(self.predict(patterns))

    def accuracy(self, data: Dataset) -> float:
        data = self._checked_for_scoring(data)
        labels = data.labels
        if labels is None:
            raise ValueError("Accuracy needs targets that are classes; these are amounts.")
        return float(np.mean(self.classify(data.patterns) == labels))

    def sse(self, data: Dataset) -> float:
        """The sum of squared errors over all the examples, in the units that training uses."""
        data = self._checked_for_scoring(data)
        outputs = self.activations(data.patterns)[-1]
        return float(sum_of_squares(self.scaling.targets(data.targets) - outputs))

    def scaled_examples(self, data: Dataset) -> tuple[Matrix, Matrix]:
        """Return a dataset's inputs and targets under this network's encoding and scaling."""
        data = data.encoded_as(self.encoding)
        return self.scaling.inputs(data.patterns), self.scaling.targets(data.targets)

    def _checked_for_scoring(self, data: Dataset) -> Dataset:
        """Refuse targets of the wrong width, which numpy would silently broadcast."""
        if not isinstance(data, Dataset):
            raise ValueError(
                "A score needs a Dataset, such as Dataset(patterns, targets); "
                f"got {type(data).__name__}."
            )
        data = data.encoded_as(self.encoding)
        outputs, columns = self.sizes[-1], data.targets.shape[1]
        if columns != outputs:
            raise ValueError(
                f"The shapes do not match: the network has {formatting.count(outputs, 'output')}, "
                f"but the targets have {formatting.count(columns, 'column')}."
            )
        return data

    def with_weights(self, weights: Sequence[ArrayLike]) -> Network:
        return Network(
            weights,
            activation=self.activation,
            output=self.output,
            scaling=self.scaling,
            encoding=self._encoding,
        )

    def __repr__(self) -> str:
        hidden = f"{self.activation} hidden units, " if len(self.weights) > 1 else ""
        return f"Network({formatting.dashed(self.sizes)}, {hidden}{self.output} output)"

    def _repr_html_(self) -> str:
        names = unit_names(self.sizes)
        tables = (
            formatting.table(f"w{k + 1}", w, [*names[k], "bias"], names[k + 1])
            for k, w in enumerate(self.weights)
        )
        return formatting.card(repr(self), *tables)


def checked_sizes(sizes: Sequence[int]) -> list[int]:
    if np.ndim(sizes) != 1 or len(sizes) < 2:
        raise ValueError(
            f"The sizes must list the inputs, any hidden layers and the outputs: {sizes}"
        )
    counts = [validation.whole_number(n, "size of a layer", low=1) for n in sizes]
    total = count_weights(counts)
    if total > MOST_WEIGHTS:
        raise ValueError(f"That network has {total:,} weights; the limit is {MOST_WEIGHTS:,}.")
    return counts


def count_weights(sizes: Sequence[int]) -> int:
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in zip(sizes, sizes[1:]))


def unit_names(sizes: Sequence[int]) -> list[list[str]]:
    """Name each layer's units: x1, x2, then h1, h2 through all the hidden layers, then y1."""
    names = [[f"x{i + 1}" for i in range(sizes[0])]]
    earlier_hidden = 0
    for size in sizes[1:-1]:
        names.append([f"h{earlier_hidden + i + 1}" for i in range(size)])
        earlier_hidden += size
    return [*names, [f"y{i + 1}" for i in range(sizes[-1])]]


def weight_label(sizes: Sequence[int], layer: int, row: int, column: int) -> str:
    names = unit_names(sizes)
    senders = [*names[layer], "bias"]
    return f"{senders[row]} → {names[layer + 1][column]}"
