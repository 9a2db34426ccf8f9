"""The true way downhill, for a learner's own network: minus the gradient of the summed loss."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, Protocol

import numpy as np

from ...engine.backprop import sigmoid
from ...engine.losses import CROSS_ENTROPY, SSE
from ...engine.matrices import Indices, Matrix
from ...engine.parts import Loss, Unit
from ...engine.units import LINEAR, SIGMOID, SOFTMAX, softmax
from ..known_mistakes import (
    MISTAKES,
    NO_MOMENTUM,
    RETURNS_WEIGHTS,
    WRONG_BIAS_ROW,
    WRONG_SLOPE,
    Mistake,
)
from ..stages import Arguments, Kind, Layer, Override, Stage
from ..variants import Place, Variant, changes_under, variants_in
from .examples import Examples
from .layering import NONE, Layering
from .subject import Weights

MOST_NUDGED = 300


def minus_one_last(sending: Matrix, layer: Layer) -> Matrix:
    return np.column_stack([sending[:, :-1], -sending[:, -1]])


# It is no mistake, but is made in the same way.
SENDING = (Stage.SENDING_UP, Stage.SENDING_FOR_STEP)
THRESHOLDS = Mistake("", "", {"−1": [Override(stage, minus_one_last) for stage in SENDING]})


class Cost(NamedTuple):
    """A loss, as it follows from what predict returns."""

    words: str
    loss: Loss
    returned: Unit | None  # the kind of output that it needs, if any
    output: Unit | None  # the kind that it then works on, if that is another
    blame: Callable[[Matrix, Matrix], Matrix]  # −∂loss/∂outputs, from the outputs and the targets


COSTS = [
    Cost("squared error", SSE, None, None, lambda o, t: t - o),
    Cost("cross-entropy", CROSS_ENTROPY, SIGMOID, None, lambda o, t: (t - o) / (o * (1 - o))),
    Cost("cross-entropy", CROSS_ENTROPY, SOFTMAX, None, lambda o, t: t / o),
    # predict may leave the last squashing to the loss, as is usual in PyTorch.
    Cost("cross-entropy", CROSS_ENTROPY, LINEAR, SOFTMAX, lambda o, t: t - softmax(o)),
    Cost("cross-entropy", CROSS_ENTROPY, LINEAR, SIGMOID, lambda o, t: t - sigmoid(o)),
]


class Ground(Protocol):
    costs: list[Cost]
    checked: Indices  # the places in the vector for which the way down is known
    anchor: Indices  # those that the rate is worked out from: no mistake below can reach them
    biases: Indices

    def step(
        self, numbers: Matrix, examples: Examples, cost: Cost, eta: float, made: Sequence[Variant]
    ) -> Matrix:
        """η times the way downhill; or what comes of making these mistakes."""

    def mistakes(self) -> Iterator[tuple[Variant, ...]]:
        """The sets of them that are worth trying, the smaller first."""


class Nudging:
    """For any network at all, from its own forward pass. A large one is sampled."""

    def __init__(self, weights: Weights, biases: Indices) -> None:
        self._weights, self.costs, self.biases = weights, COSTS, biases
        rng, each = np.random.default_rng(0), max(1, MOST_NUDGED // len(weights.like))
        arrays = np.split(np.arange(weights.size), weights.ends[:-1])
        self.checked = self.anchor = np.concatenate([rng.permutation(a)[:each] for a in arrays])
        self._known: dict[bytes, tuple[Matrix, Matrix]] = {}

    def step(
        self, numbers: Matrix, examples: Examples, cost: Cost, eta: float, made: Sequence[Variant]
    ) -> Matrix:
        key = numbers.tobytes() + examples.patterns.tobytes()
        if key not in self._known:
            self._known[key] = self._slopes(numbers, examples)
        outputs, slopes = self._known[key]
        result = np.zeros(len(numbers))
        blame = cost.blame(outputs, examples.targets(outputs.shape[1]))
        result[self.checked] = eta * np.sum(slopes * blame, axis=(1, 2))
        return result

    def _slopes(self, numbers: Matrix, examples: Examples) -> tuple[Matrix, Matrix]:
        """The outputs; and how each moves with each weight that is checked."""
        weights, nudge = self._weights, self._weights.precision ** (1 / 3)
        model = weights.model_with(numbers)

        def outputs(place: int, by: float) -> Matrix:
            moved = numbers.copy()
            moved[place] += by
            return weights.outputs(weights.put(model, moved), examples)

        slopes = [
            (outputs(k, nudge) - outputs(k, -nudge)) / (2 * nudge) for k in self.checked.tolist()
        ]
        return outputs(0, 0), np.array(slopes)

    def mistakes(self) -> Iterator[tuple[Variant, ...]]:
        yield ()


class Backpropagating:
    """For a network whose forward pass has been found to be just like one of ours."""

    def __init__(self, layering: Layering, size: int) -> None:
        self.layering, self._size = layering, size
        self.costs = [cost for cost in COSTS if cost.returned in (None, layering.units[-1])]
        self.checked, self.anchor = np.arange(size), layering.places[-1][:-1].ravel()
        self.biases = np.setdiff1d(np.concatenate([each[-1] for each in layering.places]), NONE)

    def step(
        self, numbers: Matrix, examples: Examples, cost: Cost, eta: float, made: Sequence[Variant]
    ) -> Matrix:
        *hidden, output = self.layering.units
        as_stored = self.layering._replace(bias_input=1.0)
        matrices = as_stored.matrices(numbers)
        if self.layering.bias_input < 0:
            made = [Variant(THRESHOLDS, "−1"), *made]
        targets, last = examples.targets(matrices[-1].shape[1]), [np.zeros(1) for _ in matrices]
        arguments = Arguments(matrices, examples.patterns, targets, eta, 0.0, last)
        changes = changes_under(made, arguments, Kind([*hidden, cost.output or output], cost.loss))
        return as_stored.vector(changes, self._size)

    def mistakes(self) -> Iterator[tuple[Variant, ...]]:
        """The larger the network, the fewer there is time for."""
        known = [each for each in MISTAKES if each not in (NO_MOMENTUM, RETURNS_WEIGHTS)]

        def possible(*places: Place) -> list[Variant]:
            variants = variants_in(*places, of=[*known, WRONG_SLOPE])
            # Wherever its forward pass has the biases is the right place.
            return [
                v
                for v in variants
                if v.mistake is not WRONG_BIAS_ROW or v.form.startswith("backward")
            ]

        yield ()
        places = tuple(Place) if self._size < 20_000 else (Place.ALL, Place.HIDDEN)
        yield from ((variant,) for variant in possible(*places))
        if self._size < 2000:
            for one, other in combinations(possible(Place.ALL, Place.HIDDEN), 2):
                if one.mistake is not other.mistake:
                    yield one, other
