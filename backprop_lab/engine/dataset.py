"""`Dataset`: examples with their targets, and ways to split, scale and extend them."""

import copy
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from . import formatting, validation
from .inputs.encoding import (
    Encoding,
    Field,
    decode_for_fields,
    encode_values,
    numeric_encoding,
    position_of_name,
    unit_names_of,
)
from .inputs.scaling import EXTRAS, UNSCALED, Scaling, mean_and_spread
from .keywords import LabKeywords
from .matrices import Indices, Matrix, is_binary, read_only


class Dataset:
    """Examples and their targets, one row each, from arrays, lists or data frames.

    `patterns` and `targets` are the training set, always as given; older books call an example a
    pattern. `inputs` and `desired` are their scaled forms, which the network sees. `test` is the
    test set, if any. A flat list of targets is one column.
    """

    def __init__(
        self,
        patterns: ArrayLike,
        targets: ArrayLike,
        *,
        name: str = "Your data",
        input_names: Sequence[str] | None = None,
        target_names: Sequence[str] | None = None,
        classes: Sequence[str] | None = None,
        test: Dataset | None = None,
        notes: Sequence[str] = (),
        encoding: Encoding | None = None,
    ) -> None:
        self.patterns = validation.matrix(patterns, "patterns")
        self.targets = validation.matrix(targets, "targets")
        if len(self.patterns) != len(self.targets):
            raise ValueError(
                f"The shapes do not match: {len(self.patterns)} rows of patterns but "
                f"{len(self.targets)} rows of targets. Each pattern needs one row in both."
            )
        self.name = str(name)
        self.notes = tuple(map(str, notes))  # sentences about how its file was read
        self.input_names = _names(input_names, patterns, "x", self.patterns)
        self.target_names = _names(classes or target_names, targets, "y", self.targets)
        self.classes = list(self.target_names) if classes else None  # one for each target column
        self._encoding = encoding
        if encoding and _widths(self) != _encoded_widths(encoding):
            raise ValueError("The encoding does not fit the columns of the patterns and targets.")
        if test is not None:
            test = test.encoded_as(self.encoding)
        if test is not None and _widths(test) != _widths(self):
            raise ValueError("The test set must have the same columns as the training set.")
        self.test = test
        self.scaling = UNSCALED
        self.settings: LabKeywords = {}  # training settings that are known to suit these data
        self.image_shape: tuple[int, int] | None = None  # None unless each example is a picture
        self.added = 0  # how many of the last examples came from `with_pattern`

    def __len__(self) -> int:
        return len(self.patterns)

    @property
    def encoding(self) -> Encoding:
        """How the columns of the original table became these examples and targets."""
        if self._encoding:
            return self._encoding
        return numeric_encoding(self.input_names, self.target_names, bool(self.classes))

    @property
    def own_rows(self) -> slice:
        """The rows that `with_pattern` did not add. They alone decide the split and the scaling."""
        return slice(len(self) - self.added)

    @property
    def inputs(self) -> Matrix:
        return self.scaling.inputs(self.patterns)

    @property
    def desired(self) -> Matrix:
        return self.scaling.targets(self.targets)

    @property
    def all_input_names(self) -> tuple[str, ...]:
        """The names of the inputs, followed by those that `with_extras` adds."""
        return (*self.input_names, *self.scaling.extra_names)

    @property
    def inputs_off(self) -> tuple[str, ...]:
        return tuple(self.all_input_names[column] for column in self.scaling.off)

    @property
    def labels(self) -> Indices | None:
        """Each example's class as a number, or None if the task is regression."""
        binary = is_binary(self.targets)
        if self.targets.shape[1] == 1:
            return self.targets[:, 0].astype(np.intp) if binary else None
        one_hot = binary and (self.targets.sum(axis=1) == 1).all()
        if not self.classes and not one_hot:
            return None
        largest: Indices = self.targets.argmax(axis=1)
        return largest

    @property
    def guessing_sse(self) -> float:
        return guessing_sse(self.desired)

    def split(self, held_out: float = 0.25, *, seed: int = 0) -> Dataset:
        """Move a share of the examples, and the same share of each class, to `.test`."""
        held_out = validation.number(held_out, "held_out share", below=1)
        if self.test is not None or self.scaling is not UNSCALED:
            raise ValueError("Split a dataset only once, and before scaling it.")
        n = len(self) - self.added
        order = np.random.default_rng(validation.whole_number(seed, "seed")).permutation(n)
        labels = self.labels
        if labels is not None:
            order = order[np.argsort(labels[order], kind="stable")]
        # Evenly spaced picks from a list sorted by class take the same share of each class. A row
        # is picked whenever the running total of the share passes a whole number.
        running_total = np.arange(n + 1) * held_out + 1e-9  # in case rounding leaves it just short
        picked = np.diff(np.floor(running_total)) > 0
        training = self.part(np.delete(np.arange(len(self)), order[picked]))
        training.test = self.part(np.sort(order[picked])) if picked.any() else None
        return training

    def with_extras(self, *extras: str) -> Dataset:
        """Feed the network the squares, product or sines of the two inputs as well."""
        if extras and self.patterns.shape[1] != 2:
            raise ValueError("Extra inputs need a problem with exactly two inputs.")
        chosen = tuple(validation.choice(extra, "extra input", EXTRAS) for extra in extras)
        return self._with_scaling(Scaling(chosen)).without(*self.inputs_off) if chosen else self

    def scaled(self, *, inputs: bool = True, targets: bool = False) -> Dataset:
        """Standardise the inputs, and the targets if asked, by the training set's statistics."""
        scaling = Scaling(self.scaling.extras) if self.scaling.extras else UNSCALED
        if inputs:
            mean, spread = mean_and_spread(scaling.inputs(self.patterns[self.own_rows]))
            scaling = replace(scaling, mean=mean, spread=spread)
        if targets:
            mean, spread = mean_and_spread(self.targets[self.own_rows])
            scaling = replace(scaling, target_mean=mean, target_spread=spread)
        return self._with_scaling(scaling).without(*self.inputs_off)

    def without(self, *names: str) -> Dataset:
        """Switch these inputs off. The network keeps its shape, and sees a 0 in their place."""
        if not names:
            return self
        known = self.all_input_names
        named = {known.index(validation.choice(name, "input", known)) for name in names}
        off = tuple(sorted(named.union(self.scaling.off)))
        if len(off) == len(known):
            raise ValueError("At least one input must stay on.")
        return self._with_scaling(replace(self.scaling, off=off))

    def unscaled(self) -> Dataset:
        return self._with_scaling(UNSCALED)

    def with_pattern(self, pattern: ArrayLike, target: ArrayLike) -> Dataset:
        """Add one example at the end. It is never held out, and the scaling stays as it is."""
        result = self.copy()
        result.patterns = validation.matrix(np.vstack([self.patterns, pattern]), "patterns")
        result.targets = validation.matrix(np.vstack([self.targets, target]), "targets")
        result.added += 1
        return result

    def encoded_as(self, encoding: Encoding) -> Dataset:
        """Rearrange the columns and categories, by name, to match another dataset's encoding."""
        ours = self.encoding
        names = [field.name for field in ours.inputs]
        if ours == encoding:
            return self
        if all(position_of_name(field.name, names) == -1 for field in encoding.inputs):
            return self  # the two have no name in common
        if len(names) != len(encoding.inputs) and not encoding.named:
            return self  # numbered names such as x1 are no reason to drop a column
        target_places = _places_of_targets(ours.targets, encoding.targets)
        if ours.inputs == encoding.inputs and not target_places:
            return self
        result = self.copy()
        if ours.inputs != encoding.inputs:
            chosen = decode_for_fields(
                ours.inputs, self.patterns, encoding.places(names), encoding.inputs
            )
            result.patterns = encode_values(chosen, encoding.inputs, encoding)
        if target_places:
            chosen = decode_for_fields(ours.targets, self.targets, target_places, encoding.targets)
            result.targets = encode_values(chosen, encoding.targets, encoding)
            result.classes = encoding.classes
            result.target_names = tuple(encoding.classes or unit_names_of(encoding.targets))
        result.input_names = unit_names_of(encoding.inputs)
        result._encoding = encoding if target_places else encoding._replace(targets=ours.targets)
        result.scaling = UNSCALED  # the old scaling was for the old columns
        result.test = self.test.encoded_as(encoding) if self.test else None
        return result

    def copy(self) -> Dataset:
        """Make an independent copy. The matrices are read-only, so they can be shared."""
        result = copy.copy(self)
        result.classes = copy.copy(self.classes)
        result.settings = copy.deepcopy(self.settings)
        if self.test is not None:
            result.test = self.test.copy()
        return result

    def part(self, rows: Indices) -> Dataset:
        """Make a dataset of these rows alone. Their numbers must be in increasing order."""
        part = self.copy()
        part.added = int(np.count_nonzero(rows >= len(self) - self.added))
        part.patterns, part.targets = read_only(self.patterns[rows]), read_only(self.targets[rows])
        return part

    def _with_scaling(self, scaling: Scaling) -> Dataset:
        result = self.copy()
        result.scaling = scaling
        if result.test is not None:
            result.test.scaling = scaling
        return result

    def __repr__(self) -> str:
        inputs, targets = _widths(self)
        parts = [formatting.count(len(self), "pattern"), formatting.count(inputs, "input")]
        parts.append(f"{targets} classes" if self.classes else formatting.count(targets, "target"))
        if self.test:
            parts.append(f"{len(self.test):,} held out")
        heading = f"Dataset({self.name}: {', '.join(parts)})"
        return formatting.printable(" ".join([heading, *self.notes]))

    def _repr_html_(self) -> str:
        return formatting.card(
            repr(self),
            formatting.table("patterns", self.patterns, columns=self.input_names),
            formatting.table("targets", self.targets, columns=self.target_names),
        )


def guessing_sse(targets: Matrix) -> float:
    """The sum of squared errors of "guessing": ignoring the inputs and predicting the mean."""
    if not np.ptp(targets, axis=0).any():
        return 0.0  # rounding gives equal numbers a variance that is not quite 0
    return float(targets.var(axis=0).sum() * len(targets))


def _places_of_targets(given: Sequence[Field], wanted: Sequence[Field]) -> list[int]:
    """Find where each wanted target stands among the given ones.

    The list is empty if the targets should stay as they are, because they match already or have no
    names to match by.
    """
    if given == wanted:
        return []
    if len(given) == len(wanted) == 1:
        classes_differ = wanted[0].categories and given[0].categories != wanted[0].categories
        return [0] if classes_differ else []
    places = [position_of_name(field.name, [other.name for other in given]) for field in wanted]
    return places if len(given) == len(wanted) and -1 not in places else []


def _encoded_widths(encoding: Encoding) -> tuple[int, int]:
    return len(unit_names_of(encoding.inputs)), len(unit_names_of(encoding.targets))


def _widths(data: Dataset) -> tuple[int, int]:
    return data.patterns.shape[1], data.targets.shape[1]


def _names(
    given: Sequence[str] | None, source: object, letter: str, values: Matrix
) -> tuple[str, ...]:
    """The names of a matrix's columns: those given, a data frame's own, or x1, x2 and so on."""
    width = values.shape[1]
    if given is None:
        numbered = [f"{letter}{k + 1}" for k in range(width)]
        given = list(getattr(source, "columns", numbered))  # a data frame has names of its own
    if len(given) != width:
        raise ValueError(f"There are {len(given)} names for {formatting.count(width, 'column')}.")
    return tuple(map(str, given))
