"""Finding the weights: the numbers that affect predict, and that only update changes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from ..calling import copy_of
from ..verdict import Rejected, cannot_tell
from .examples import Case, values_of
from .holdings import Path, array_in, at, holdings, name_of, numbers_at, with_numbers
from .subject import Subject, holds_the_same, is_changed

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

    def __init__(self, subject: Subject, case: Case) -> None:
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
