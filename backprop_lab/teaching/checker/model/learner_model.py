"""Running a learner's model on their own kind of data, and finding its weights.

LearnerModel calls `predict` and `update`, always on copies. WeightSearch finds which of the model's
numbers are weights. WeightVector then reads and writes all those weights as one flat vector.
PairedTargets and LearnerExamples hold the data. A Path is the series of attributes, keys and
indices that leads to an array or a number inside the model.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import combinations, compress, product
from typing import NamedTuple, cast

import numpy as np

from ....engine.matrices import Indices, Matrix, flattened
from ...mistakes.descriptions import CHANGES_ITS_ARGUMENTS, DESCRIPTIONS, SHAPE
from ..learner_code import Function, copy_of, run
from ..model_state import (
    Path,
    all_numbers,
    array_view,
    as_array,
    name_of,
    numbers_at,
    value_at,
    values_of,
    with_numbers,
    with_values,
)
from ..verdict import CheckStopped, cannot_tell

MAX_UNGROUPED_PATHS = 12  # see group_by_name
MAX_GROUPS = 500
RAW_OUTPUTS = "predict must return the raw outputs, and not classes or rounded values."


class PairedTargets(NamedTuple):
    """Inputs with two sets of targets.

    Subtracting the two updates cancels all that does not depend on the targets, such as weight
    decay and momentum.
    """

    x: object
    targets: tuple[object, object]


def paired_targets(x: object, y: object) -> list[PairedTargets]:
    """Pair the targets with the same ones in another order, so that any labels stay valid."""
    values = values_of(y)
    reordered = [np.roll(values, 1, axis) for axis in range(values.ndim)]
    others = [other for other in reordered if not np.array_equal(other, values)]
    if not others:  # all the targets are equal, so swap 0 with 1, or −1 with 1
        others = [np.where(values < 0, -values, np.abs(values - 1))]
    return [PairedTargets(x, (y, with_values(y, other))) for other in others]


class LearnerExamples(NamedTuple):
    """The learner's x and y, with the axis along which each of them lists the examples."""

    x: object
    y: object
    x_axis: int
    y_axis: int

    @property
    def size(self) -> int:
        return int(values_of(self.x).shape[self.x_axis])

    def select(self, rows: list[int]) -> LearnerExamples:
        return self._replace(x=_take(self.x, rows, self.x_axis), y=_take(self.y, rows, self.y_axis))

    def sample(self, count: int) -> LearnerExamples:
        """Select at most `count` examples, evenly spaced from the first to the last."""
        return self.select(np.linspace(0, self.size - 1, min(count, self.size), dtype=int).tolist())

    def one_by_one(self) -> list[LearnerExamples]:
        return [self.select([row]) for row in range(self.size)]


def possible_examples(x: object, y: object) -> Iterator[LearnerExamples]:
    """Yield each way in which the first or the last axes of x and y could list several examples."""
    x_shape, y_shape = values_of(x).shape, values_of(y).shape
    x_axes, y_axes = (0, -1)[: len(x_shape)], (0, -1)[: len(y_shape)]  # a vector has only axis 0
    for x_axis, y_axis in product(x_axes, y_axes):
        if x_shape[x_axis] == y_shape[y_axis] > 1:
            yield LearnerExamples(x, y, x_axis, y_axis)


def _take(data: object, rows: list[int], axis: int) -> object:
    if hasattr(data, "iloc") and hasattr(data, "take"):  # a pandas data frame
        return data.take(rows, axis=0 if axis == 0 else 1)
    if not isinstance(data, list | tuple):  # an array or a tensor
        return cast(Matrix, data)[(rows,) if axis == 0 else (..., rows)]
    if axis == 0 or values_of(data[0]).ndim == 0:  # the items of this list are the examples
        return [data[row] for row in rows]
    return [_take(part, rows, axis) for part in data]


class LearnerModel:
    """The learner's model and its two functions.

    An error in those functions gives "unsure", since the check's random numbers may have caused it.
    """

    def __init__(self, model: object, predict: Function, update: Function, x: object) -> None:
        self._predict, self._update = predict, update
        self.stored_targets: list[Path] = []  # where the model keeps y, if update ignores its own
        self.model, after_predicting = copy_of(model), copy_of(model)
        self.sample_prediction = self._prediction(after_predicting, x)
        # Some models make their weights at the first call. Others cannot be copied after a call.
        with suppress(CheckStopped):
            self.model = copy_of(after_predicting)

    def _prediction(self, model: object, x: object) -> object:
        return run(self._predict, model, deepcopy(x), on_error="unsure")

    def outputs(self, model: object, x: object) -> Matrix:
        prediction = self._prediction(model, x)
        outputs = None if prediction is None else as_array(prediction)
        if outputs is None:
            raise cannot_tell(
                "predict(model, x) must return the network's outputs, and nothing else. "
                f"It returned a {type(prediction).__name__}."
            )
        return outputs

    def update(self, model: object, x: object, y: object, paths: Sequence[Path] = ()) -> object:
        """Return the model after one update, which may work in place or return a new model.

        A returned model is recognised by a change to the numbers at `paths`.
        """
        for path in self.stored_targets:
            model = with_numbers(model, path, values_of(y))
        self._prediction(model, x)  # an update may rely on what the forward pass has stored
        before, copies = numbers_at(model, paths), (deepcopy(x), deepcopy(y))
        answer = run(self._update, model, *copies, on_error="unsure")
        for name, copy, original in zip("xy", copies, (x, y)):
            # Shuffling the examples in place is harmless, so their order does not matter.
            if not _have_same_elements(values_of(copy), values_of(original)):
                message = f"update changes {name}. {DESCRIPTIONS[CHANGES_ITS_ARGUMENTS]}"
                raise CheckStopped(message, CHANGES_ITS_ARGUMENTS)
        # The new model may come in a tuple, together with the loss.
        candidates = [answer, *answer] if isinstance(answer, tuple) else [answer]
        for returned in candidates:
            after = numbers_at(returned, paths)
            if type(returned) is type(model) and any(map(_has_changed, before, after)):
                return returned
        return model


def _have_same_elements(one: Matrix, other: Matrix) -> bool:
    return np.array_equal(one, other) or np.array_equal(np.sort(one, None), np.sort(other, None))


def _has_changed(before: Matrix, after: Matrix) -> bool:
    return after.size > 0 and not np.array_equal(before.ravel(), after.ravel(), equal_nan=True)


def input_scale(x: object) -> float:
    """Return the size of the largest input, or 1 if that is smaller."""
    return max(1.0, float(np.abs(values_of(x)).max()))


class WeightVector:
    """The numbers at some paths in the learner's model, read and written as one flat vector."""

    def __init__(self, learner: LearnerModel, paths: Sequence[Path]) -> None:
        self.learner, self.paths = learner, list(paths)
        self.size = 0
        self.indices: list[Indices] = []  # for each path, its numbers' positions in the vector
        for array in numbers_at(learner.model, paths):
            self.indices.append(self.size + np.arange(array.size).reshape(array.shape))
            self.size += array.size
        self._ends = np.cumsum([np.size(indices) for indices in self.indices])
        views = (array_view(value_at(learner.model, path)) for path in paths)
        types = [str(view.dtype) for view in views if view is not None and view.dtype.kind == "f"]
        # This is the relative rounding error of the least precise type among the weights.
        self.epsilon = max(float(np.finfo(name).eps) for name in [*types, "float64"])

    def random(self, rng: np.random.Generator, scale: float) -> Matrix:
        """Draw weights that are small enough not to saturate the units."""
        arrays = []
        for indices in self.indices:
            longest_side = max(indices.shape, default=1)
            limit = scale * min(1, 2 / np.sqrt(longest_side))  # a rule of thumb
            arrays.append(rng.uniform(-limit, limit, indices.size))
        return self.read(self.model_with(flattened(arrays)))  # a float32 model rounds them

    def model_with(self, vector: Matrix) -> object:
        return self.write(copy_of(self.learner.model), vector)

    def arrays_holding(self, indices: Indices) -> list[int]:
        """List the arrays, by their position in `paths`, that hold these elements of the vector."""
        return sorted(set(np.searchsorted(self._ends, indices, side="right").tolist()))

    def write(self, model: object, vector: Matrix, only_arrays: Sequence[int] = ()) -> object:
        for k in only_arrays or range(len(self.paths)):
            model = with_numbers(model, self.paths[k], vector[self.indices[k]])
        return model

    def read(self, model: object) -> Matrix:
        arrays = numbers_at(model, self.paths)
        for path, array, indices in zip(self.paths, arrays, self.indices):
            if array.size != indices.size:
                message = (
                    f"An update changes the shape of {name_of(path)} from {indices.shape} to "
                    f"{array.shape}. Was its change summed over the examples?"
                )
                if indices.size == 1:  # some code starts a whole vector of biases as a single 0
                    raise cannot_tell(f"{message} If so, give it its full shape from the start.")
                raise CheckStopped(message, SHAPE)
        return flattened(arrays)

    def update(self, model: object, x: object, y: object) -> object:
        return self.learner.update(model, x, y, self.paths)


def group_by_name(paths: Sequence[Path]) -> dict[str, list[Path]]:
    """If there are many paths, group them: w[0][1] and w[0][2] become w[0][…], for example."""
    groups = defaultdict(list)
    for path in paths:
        name = name_of(path)
        if len(paths) > MAX_UNGROUPED_PATHS:
            start, bracket, rest = name.partition("]")
            name = start + bracket + re.sub(r"\[\d+\]", "[…]", rest)
        groups[name].append(path)
    return groups


class WeightSearch:
    """Finds the numbers that affect the outputs, and that `predict` does not itself overwrite.

    Those that `update` changes are listed in `learning`, and the others in `frozen`. The search
    fills a copy of the model with random numbers, since a weight of 0 would hide other weights.
    """

    def __init__(self, learner: LearnerModel, x: object, y: object) -> None:
        self._learner, self._x, self._y = learner, x, y
        self._rng = np.random.default_rng(0)
        self.numbers = all_numbers(learner.model)
        groups = list(group_by_name(list(self.numbers)).values())
        if len(groups) > MAX_GROUPS:
            raise cannot_tell(f"The model has over {MAX_GROUPS} separate numbers and arrays.")
        if not self._is_repeatable(copy_of(learner.model)):
            raise cannot_tell(
                "predict gives another answer each time, so it has no single gradient. "
                "Switch off any dropout or noise, and do not let it change the weights."
            )
        used, updated = self._used_and_updated(list(filter(self._can_be_random, groups)))
        self.learning = [path for path in used if path in updated]
        self.frozen = [
            path
            for path in used
            # Some models keep a copy of the inputs, which is not a weight.
            if path not in updated and not np.array_equal(self.numbers[path], values_of(x))
        ]
        self._stop_if_unusable(used)

    def _used_and_updated(self, groups: list[list[Path]]) -> tuple[list[Path], set[Path]]:
        paths = [path for group in groups for path in group]
        influential: set[Path] = set()  # these affect the outputs
        overwritten: set[Path] = set()  # predict changes these, as it does stored activations
        updated: set[Path] = set()
        # Positive weights keep ReLUs on for positive inputs, and mixed ones for other inputs.
        for lowest in (0.1, -1, -1):  # one positive draw, and two mixed ones
            model = self._random_model(paths, lowest)
            at_first = numbers_at(model, paths)
            self._learner.outputs(model, self._x)
            after_predict = numbers_at(model, paths)
            for group in groups:
                if group[0] not in influential and self._affects_outputs(model, group):
                    influential.update(group)
            after_update = numbers_at(self._learner.update(model, self._x, self._y, paths), paths)
            overwritten.update(compress(paths, map(_has_changed, at_first, after_predict)))
            updated.update(compress(paths, map(_has_changed, after_predict, after_update)))
        return [path for path in paths if path in influential and path not in overwritten], updated

    def _stop_if_unusable(self, used: list[Path]) -> None:
        if not used:
            raise cannot_tell(
                "None of the model's numbers changes what predict returns. It must use the model "
                f"that it is given. Also, {RAW_OUTPUTS}"
            )
        if not self.learning:
            raise cannot_tell(
                "update(model, x, y) changed none of the weights. It must change those of the "
                "model that it is given, or return a new model."
            )
        # A matrix that is stored a second time as its transpose would be randomised separately.
        matrices = [p for p in used if self.numbers[p].ndim > 1 and self.numbers[p].std() > 0]
        for one, other in combinations(matrices, 2):
            first, second = self.numbers[one], self.numbers[other]
            if first.shape == second.T.shape and _have_same_elements(first, second):
                raise cannot_tell(
                    f"{name_of(one)} and {name_of(other)} hold the same numbers. If they are tied, "
                    "keep one array. If they are not, give them different numbers."
                )

    def _is_repeatable(self, model: object) -> bool:
        first, second = (self._learner.outputs(model, self._x) for _ in range(2))
        return np.array_equal(first, second, equal_nan=True)

    def _can_be_random(self, group: list[Path]) -> bool:
        """A single number or an integer may be a weight, but also a size or a rate of dropout."""
        array = array_view(value_at(self._learner.model, group[0]))
        if array is not None and array.dtype.kind == "f":
            return True
        try:
            model = self._random_model(group, lowest=0.1)
            is_repeatable = self._is_repeatable(model)
            self._learner.update(model, self._x, self._y)
        except CheckStopped:
            return False
        return is_repeatable

    def _random_model(self, paths: Iterable[Path], lowest: float) -> object:
        model, scale = copy_of(self._learner.model), input_scale(self._x)
        for path in paths:
            shape = self.numbers[path].shape
            # A single number stays positive, since it may be a learning rate or an epsilon.
            values = self._rng.uniform(lowest if shape else 0.1, 1, shape)
            # Dividing by the longest side keeps a weighted sum small.
            model = with_numbers(model, path, values / (max([2, *shape]) * scale))
        return model

    def _affects_outputs(self, model: object, group: list[Path]) -> bool:
        """Enlarge these numbers, see whether the outputs change, and put the numbers back."""
        outputs, originals = self._learner.outputs(model, self._x), numbers_at(model, group)
        for path, values in zip(group, originals):
            model = with_numbers(model, path, values * self._rng.uniform(1.2, 1.8, values.shape))
        new_outputs = self._learner.outputs(model, self._x)
        for path, values in zip(group, originals):
            model = with_numbers(model, path, values)
        return not np.allclose(new_outputs, outputs, rtol=1e-12, atol=1e-14, equal_nan=True)
