"""The learner's x and y, in whatever containers and layout their code uses.

Running the learner's model. Everything is done to copies.

Finding the weights: the numbers that affect predict, and that only update changes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import combinations, product
from typing import NamedTuple, cast

import numpy as np

from ....engine.matrices import Indices, Matrix, flattened
from ...mistakes.known_mistakes import CHANGES_ITS_ARGUMENTS, SHAPE
from ..learner_code import Function, copy_of, run_or_be_unsure
from ..model_state import Path, array_in, as_array, at, holdings, name_of, numbers_at, with_numbers
from ..verdict import Rejected, cannot_tell


class ExampleSet(NamedTuple):
    """Inputs with two sets of targets.

    Subtracting the two updates cancels all that does not depend on the targets, such as weight
    decay and momentum.
    """

    x: object
    targets: tuple[object, object]


def values_of(given: object) -> Matrix:
    return np.asarray(as_array(given))


def with_values(given: object, values: Matrix) -> object:
    """A copy in the same kind of container, with the same type of number."""
    if isinstance(given, list | tuple):
        return type(given)(map(with_values, given, values))
    if isinstance(given, int | float | np.generic):
        return type(given)(values.item())
    copy = deepcopy(given)
    if hasattr(copy, "iloc"):  # a data frame, or one of its columns
        copy.iloc[:] = values.astype(np.asarray(copy).dtype)
    elif (array := array_in(copy)) is not None:
        array[...] = values
    return copy


def cases_for(x: object, y: object) -> list[ExampleSet]:
    """The other targets are the given ones in another order, so that labels stay valid."""
    values = values_of(y)
    rolled = [np.roll(values, 1, axis) for axis in range(values.ndim)]
    others = [each for each in rolled if not np.array_equal(each, values)]
    if not others:  # there is only one value
        others = [np.where(values < 0, -values, np.abs(values - 1))]
    return [ExampleSet(x, (y, with_values(y, other))) for other in others]


class Examples(NamedTuple):
    """x and y, with the axis along which each of them lists the examples."""

    x: object
    y: object
    x_axis: int
    y_axis: int

    @property
    def size(self) -> int:
        return int(values_of(self.x).shape[self.x_axis])

    def only(self, rows: Sequence[int]) -> Examples:
        return self._replace(x=taken(self.x, rows, self.x_axis), y=taken(self.y, rows, self.y_axis))

    def spread(self, count: int) -> Examples:
        """At most so many, from the first to the last."""
        return self.only(np.linspace(0, self.size - 1, min(count, self.size), dtype=int).tolist())

    def singles(self) -> list[Examples]:
        return [self.only([row]) for row in range(self.size)]


def possible_layouts(x: object, y: object) -> Iterator[Examples]:
    """Each way in which the shapes of x and y could hold several examples."""
    x_shape, y_shape = values_of(x).shape, values_of(y).shape
    for x_axis, y_axis in product((0, -1)[: len(x_shape)], (0, -1)[: len(y_shape)]):
        if x_shape[x_axis] == y_shape[y_axis] > 1:
            yield Examples(x, y, x_axis, y_axis)


def taken(given: object, rows: Sequence[int], axis: int) -> object:
    if hasattr(given, "iloc") and hasattr(given, "take"):
        return given.take(rows, axis=0 if axis == 0 else 1)
    if not isinstance(given, list | tuple):
        index = (list(rows),) if axis == 0 else (..., list(rows))
        return cast(Matrix, given)[index]  # or a tensor
    if axis == 0 or not values_of(given[0]).ndim:
        return [given[row] for row in rows]
    return [taken(part, rows, axis) for part in given]


class Subject:
    def __init__(self, model: object, predict: Function, update: Function, x: object) -> None:
        self._predict, self._update = predict, update
        self.kept_targets: list[Path] = []  # where the model keeps y, if update ignores its own
        self.model, used = copy_of(model), copy_of(model)
        self.example_answer = self._answer(used, x)
        # Some models make their weights at the first call. Others cannot be copied after one.
        with suppress(Rejected):
            self.model = copy_of(used)

    def _answer(self, model: object, x: object) -> object:
        return run_or_be_unsure(self._predict, model, deepcopy(x))

    def outputs(self, model: object, x: object) -> Matrix:
        answer = self._answer(model, x)
        outputs = None if answer is None else as_array(answer)
        if outputs is None:
            raise cannot_tell(
                "predict(model, x) must return the network's outputs, and nothing else. "
                f"It returned a {type(answer).__name__}."
            )
        return outputs

    def updated(self, model: object, x: object, y: object, paths: Sequence[Path]) -> object:
        """The model after one update, whether that is made in place or returned."""
        for path in self.kept_targets:
            model = with_numbers(model, path, values_of(y))
        self._answer(model, x)  # an update may rely on what the forward pass has stored
        before, given = numbers_at(model, paths), (deepcopy(x), deepcopy(y))
        answer = run_or_be_unsure(self._update, model, *given)
        for name, now, was in zip("xy", given, (x, y)):
            if not holds_the_same(values_of(now), values_of(was)):
                message = f"update changes {name}. {CHANGES_ITS_ARGUMENTS.hint}"
                raise Rejected(message, CHANGES_ITS_ARGUMENTS.name)
        # The new model may come together with the loss.
        for returned in (answer, *(answer if isinstance(answer, tuple) else ())):
            after = numbers_at(returned, paths)
            if type(returned) is type(model) and any(map(is_changed, after, before)):
                return returned
        return model


def holds_the_same(one: Matrix, other: Matrix) -> bool:
    """The order does not matter, since shuffling the examples in place is harmless."""
    return np.array_equal(one, other) or np.array_equal(np.sort(one, None), np.sort(other, None))


def is_changed(now: Matrix, was: Matrix) -> bool:
    return now.size > 0 and not np.array_equal(now.ravel(), was.ravel(), equal_nan=True)


class Weights:
    """Some of the model's numbers, as one vector."""

    def __init__(self, subject: Subject, paths: Sequence[Path]) -> None:
        self.subject, self.paths = subject, list(paths)
        self.like = numbers_at(subject.model, paths)
        self.ends = np.cumsum([each.size for each in self.like])
        self.size = int(self.ends[-1])
        arrays = (array_in(at(subject.model, path)) for path in paths)
        types = [array.dtype for array in arrays if array is not None and array.dtype.kind == "f"]
        self.precision = max(float(np.finfo(str(each)).eps) for each in [*types, "float64"])

    def random(self, rng: np.random.Generator, scale: float) -> Matrix:
        """Weights with nothing special about them, which do not saturate the units."""
        limits = [scale * min(1, 2 / np.sqrt(max([1, *like.shape]))) for like in self.like]
        parts = [rng.uniform(-limit, limit, like.size) for limit, like in zip(limits, self.like)]
        return self.of(self.model_with(flattened(parts)))  # as the model rounds them

    def model_with(self, vector: Matrix) -> object:
        return self.put(copy_of(self.subject.model), vector)

    def arrays_with(self, places: Indices) -> list[int]:
        return sorted(set(np.searchsorted(self.ends, places, side="right").tolist()))

    def put(self, model: object, vector: Matrix, arrays: Sequence[int] = ()) -> object:
        for k in arrays or range(len(self.paths)):
            like, end = self.like[k], self.ends[k]
            values = vector[end - like.size : end].reshape(like.shape)
            model = with_numbers(model, self.paths[k], values)
        return model

    def of(self, model: object) -> Matrix:
        found = numbers_at(model, self.paths)
        for path, now, was in zip(self.paths, found, self.like):
            if now.size != was.size:
                message = (
                    f"An update changes the shape of {name_of(path)} from {was.shape} to "
                    f"{now.shape}. Was its change summed over the examples?"
                )
                if was.size == 1:  # some code starts a whole vector of biases as a single 0
                    raise cannot_tell(f"{message} If so, give it its full shape from the start.")
                raise Rejected(message, SHAPE)
        return flattened(found)

    def updated(self, model: object, x: object, y: object) -> object:
        return self.subject.updated(model, x, y, self.paths)


MOST_LISTED, MOST_GROUPS = 12, 500
RAW_OUTPUTS = "predict must return the raw outputs, and not classes or rounded values."


def grouped(paths: Sequence[Path]) -> dict[str, list[Path]]:
    """Of many numbers, those whose names differ only after the first index go together."""
    groups = defaultdict(list)
    for path in paths:
        name = name_of(path)
        if len(paths) > MOST_LISTED:
            start, bracket, rest = name.partition("]")
            name = start + bracket + re.sub(r"\[\d+\]", "[…]", rest)
        groups[name].append(path)
    return groups


class Survey:
    """It works on a copy with random numbers, since a weight of 0 would hide other weights."""

    def __init__(self, subject: Subject, case: ExampleSet) -> None:
        self._subject, self._x, self._y = subject, case.x, case.targets[0]
        self._rng, self.held = np.random.default_rng(0), holdings(subject.model)
        groups = list(grouped(list(self.held)).values())
        if len(groups) > MOST_GROUPS:
            raise cannot_tell(f"The model has over {MOST_GROUPS} separate numbers and arrays.")
        if not self._is_repeatable(copy_of(subject.model)):
            raise cannot_tell(
                "predict gives another answer each time, so it has no single gradient. "
                "Switch off any dropout or noise, and do not let it change the weights."
            )
        groups = [group for group in groups if self._may_be_random(group)]
        paths = [path for group in groups for path in group]
        felt: set[Path] = set()
        updated: set[Path] = set()
        overwritten: set[Path] = set()
        # Positive weights keep ReLUs on for positive inputs, and mixed ones for other inputs.
        for lowest in (0.1, -1, -1):
            model = self._with_random(paths, lowest)
            before = numbers_at(model, paths)
            subject.outputs(model, self._x)
            predicted = numbers_at(model, paths)
            for group in groups:
                if group[0] not in felt and self._is_felt(model, group):
                    felt.update(group)
            after = numbers_at(subject.updated(model, self._x, self._y, paths), paths)
            for path, first, second, third in zip(paths, before, predicted, after):
                if is_changed(second, first):
                    overwritten.add(path)
                if is_changed(third, second):
                    updated.add(path)

        used = [path for path in paths if path in felt - overwritten]
        self.learning = [path for path in used if path in updated]
        x = values_of(case.x)  # which some models keep a copy of
        self.frozen = [p for p in used if p not in updated and not np.array_equal(self.held[p], x)]
        self._check(used)

    def _check(self, used: list[Path]) -> None:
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
        matrices = [path for path in used if self.held[path].ndim > 1 and self.held[path].std()]
        for one, other in combinations(matrices, 2):
            first, second = self.held[one], self.held[other]
            if first.shape == second.T.shape and holds_the_same(first, second):
                raise cannot_tell(
                    f"{name_of(one)} and {name_of(other)} hold the same numbers. If they are tied, "
                    "keep one array. If they are not, give them different numbers."
                )

    def _is_repeatable(self, model: object) -> bool:
        first, second = (self._subject.outputs(model, self._x) for _ in range(2))
        return np.array_equal(first, second, equal_nan=True)

    def _may_be_random(self, group: list[Path]) -> bool:
        """A lone number or an integer may be a weight, but also a size or a rate of dropout."""
        array = array_in(at(self._subject.model, group[0]))
        if array is not None and array.dtype.kind == "f":
            return True
        try:
            model = self._with_random(group, 0.1)
            is_repeatable = self._is_repeatable(model)
            self._subject.updated(model, self._x, self._y, [])
        except Rejected:
            return False
        return is_repeatable

    def _with_random(self, paths: Iterable[Path], lowest: float) -> object:
        model = copy_of(self._subject.model)
        largest_input = max(1, np.abs(values_of(self._x)).max())
        for path in paths:
            shape = self.held[path].shape
            # A lone number stays positive, since it may be a rate or an epsilon.
            values = self._rng.uniform(lowest if shape else 0.1, 1, shape)
            values /= max([2, *shape]) * largest_input
            model = with_numbers(model, path, values)
        return model

    def _is_felt(self, model: object, group: list[Path]) -> bool:
        outputs, old = self._subject.outputs(model, self._x), numbers_at(model, group)
        for path, values in zip(group, old):
            model = with_numbers(model, path, values * self._rng.uniform(1.2, 1.8, values.shape))
        moved = self._subject.outputs(model, self._x)
        for path, values in zip(group, old):
            model = with_numbers(model, path, values)
        return not np.allclose(moved, outputs, rtol=1e-12, atol=1e-14, equal_nan=True)
