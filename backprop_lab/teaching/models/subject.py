"""The learner's model and its two functions. Everything is done to a copy."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from ...engine.matrices import Matrix, flattened, shaped_like
from ..calling import Function, copy_of, run
from ..known_mistakes import CHANGES_ITS_ARGUMENTS, SHAPE
from ..verdict import Rejected, cannot_tell
from .examples import Examples, as_array, as_rows
from .holdings import Path, array_in, at, holdings, name_of, numbers_in, with_numbers

MOST_ARRAYS = 1000


class Subject:
    def __init__(self, model: object, predict: Function, update: Function) -> None:
        self._predict, self._update = predict, update
        self.model = copy_of(model)

    def outputs(self, model: object, x: object) -> Matrix:
        answer = run(self._predict, model, deepcopy(x))
        outputs = None if answer is None else as_array(answer)
        if outputs is None:
            raise Rejected(
                "predict(model, x) must return the network's outputs, and nothing else. "
                f"It returned a {type(answer).__name__}."
            )
        return outputs

    def updated(self, model: object, x: object, y: object, paths: Sequence[Path]) -> object:
        """The model after one update, whether that is made in place or returned."""
        self.outputs(model, x)  # an update may rely on what the forward pass has left behind
        before, given = numbers_at(model, paths), (deepcopy(x), deepcopy(y))
        answer = run(self._update, model, *given)
        if not all(np.array_equal(as_array(a), as_array(b)) for a, b in zip(given, (x, y))):  # type: ignore[arg-type]
            raise Rejected(f"{CHANGES_ITS_ARGUMENTS.hint} (x or y.)", CHANGES_ITS_ARGUMENTS.name)
        if not all(map(np.array_equal, numbers_at(model, paths), before, strict=False)):
            return model
        # It may come with a loss.
        for returned in (answer, *(answer if isinstance(answer, tuple) else ())):
            if any(
                each.shape == old.shape for each, old in zip(numbers_at(returned, paths), before)
            ):
                return returned
        return model


def numbers_at(model: object, paths: Sequence[Path]) -> list[Matrix]:
    """Empty, where there are none."""
    found = (numbers_in(at(model, path)) for path in paths)
    return [np.empty(0) if numbers is None else numbers for numbers in found]


class Survey:
    """What each of the model's numbers is, found by nudging it.

    That is done with all of them moved, since with weights of 0 a nudge may reach no output.
    """

    def __init__(self, subject: Subject, x: object, y: object) -> None:
        self._subject, self._x, self._rng = subject, x, np.random.default_rng(0)
        subject.outputs(subject.model, x)  # some models make their weights only now
        self.held = holdings(subject.model)
        if len(self.held) > MOST_ARRAYS:
            raise cannot_tell(f"The model has over {MOST_ARRAYS:,} separate numbers and arrays.")
        movable = [path for path in self.held if self._may_be_moved(path)]
        # Of a few tries, that in which the most is felt: a ReLU that is off hides what is below it.
        felt: list[Path] = []
        for positive in (True, False):
            moved = self._moved(movable, positive)
            felt += [path for path in movable if path not in felt and self._is_felt(moved, path)]
            if positive:
                first = moved
        self.felt = [path for path in movable if path in felt]  # by predict
        if not self.felt:
            raise cannot_tell(
                "None of the model's numbers changes what predict returns. Does predict use the "
                "model that it is given, and return the outputs, not a class or a rounded value?"
            )
        subject.outputs(first, x)
        before = numbers_at(first, movable)
        after = numbers_at(subject.updated(first, x, y, self.felt), movable)
        self.changed = [p for p, a, b in zip(movable, after, before) if not np.array_equal(a, b)]

    def _may_be_moved(self, path: Path) -> bool:
        """Whole numbers may be weights that start at 0, or the sizes of the layers."""
        numbers, given = self.held[path], at(self._subject.model, path)
        array = array_in(given)
        if (np.asarray(given) if array is None else array).dtype.kind == "f":
            return True
        try:
            model = with_numbers(copy_of(self._subject.model), path, numbers + 0.25)
            self._subject.outputs(model, self._x)
        except Rejected:
            return False
        return not numbers.all() or self._changes_outputs(model)

    def _changes_outputs(self, model: object) -> bool:
        outputs = self._subject.outputs
        return not np.array_equal(outputs(model, self._x), outputs(self._subject.model, self._x))

    def _moved(self, paths: list[Path], positive: bool) -> object:
        model, size = (
            copy_of(self._subject.model),
            float(np.abs(np.asarray(as_array(self._x))).max()),
        )
        for path in paths:
            shape = self.held[path].shape
            numbers = self._rng.uniform(0.1 if positive else -1, 1, shape) / max([2, *shape])
            model = with_numbers(model, path, numbers / max(1, size))
        return model

    def _is_felt(self, model: object, path: Path) -> bool:
        outputs = self._subject.outputs(model, self._x)
        (was,) = numbers_at(model, [path])
        nudged = with_numbers(model, path, was * self._rng.uniform(1.2, 1.8, was.shape))
        is_felt = not np.array_equal(self._subject.outputs(nudged, self._x), outputs, True)
        with_numbers(nudged, path, was)
        return is_felt


class Weights:
    """The numbers at some paths, as one vector."""

    def __init__(self, subject: Subject, paths: Sequence[Path], at_rest: Sequence[Path]) -> None:
        self.subject, self.paths, self.at_rest = subject, list(paths), at_rest
        self.like = numbers_at(subject.model, paths)
        self.ends = np.cumsum([each.size for each in self.like])
        self.size = int(self.ends[-1])
        arrays = (array_in(at(subject.model, path)) for path in paths)
        types = [array.dtype for array in arrays if array is not None and array.dtype.kind == "f"]
        self.precision = max((float(np.finfo(each.name).eps) for each in types), default=2.3e-16)

    def model_with(self, numbers: Matrix) -> object:
        """With no momentum from earlier updates."""
        model = copy_of(self.subject.model)
        for path, old in zip(self.at_rest, numbers_at(model, self.at_rest)):
            model = with_numbers(model, path, np.zeros_like(old))
        return self.put(model, numbers)

    def put(self, model: object, numbers: Matrix) -> object:
        for path, part in zip(self.paths, shaped_like(self.like, numbers)):
            model = with_numbers(model, path, part)
        return model

    def of(self, model: object) -> Matrix:
        found = numbers_at(model, self.paths)
        for path, now, was in zip(self.paths, found, self.like):
            if now.size != was.size:
                raise Rejected(
                    f"After an update {name_of(path)} has shape {now.shape}, and it had "
                    f"{was.shape}. Was its change added up over the patterns?",
                    SHAPE,
                )
        return flattened(found)

    def outputs(self, model: object, examples: Examples) -> Matrix:
        """A row for each pattern."""
        outputs = self.subject.outputs(model, examples.x)
        return as_rows(outputs, None if len(examples.patterns) == 1 else examples.layout.outputs)

    def updated(self, model: object, examples: Examples) -> object:
        return self.subject.updated(model, examples.x, examples.y, self.paths)
