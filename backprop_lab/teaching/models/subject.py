"""Running the learner's model. Everything is done to copies."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy

import numpy as np

from ...engine.matrices import Indices, Matrix, flattened
from ..calling import Function, copy_of, run_or_be_unsure
from ..known_mistakes import CHANGES_ITS_ARGUMENTS, SHAPE
from ..verdict import Rejected, cannot_tell
from .examples import values_of
from .holdings import Path, array_in, as_array, at, name_of, numbers_at, with_numbers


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
