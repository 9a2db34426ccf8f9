"""How far a network's predictions can be trusted.

`scores_of` scores a network on the test set and the training set, beside the baseline of always
making the same guess. `far_out_of_range` finds new inputs that are unlike the training examples.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..engine.dataset import Dataset
from ..engine.formatting import amount, count, percent, printable
from ..engine.inputs.encoding import Field, split_by_field
from ..engine.matrices import Flags, Matrix
from ..engine.network import Network
from .caching import cached_per_object
from .snapshot import Snapshot

# These name the parts of the data. "Copies" are test examples that are in the training set too.
TRAINING, TEST_SET, WITH_COPIES = "Training", "Held-out", "Held-out (with copies)"
MOST_LISTED = 3  # A report names at most this many targets or rare classes.
RARE_SHARE = 0.25  # A class is rare if it is smaller than this share of the average class.
RANGE_MARGIN = 0.25  # An input may go beyond its training range by this share of that range.


class PartScore(NamedTuple):
    """The accuracy on one part of the data or, in regression, each target's mean absolute error."""

    part: str  # the name of the part, such as "Training"
    patterns: int  # the number of examples in the part
    network: list[float]  # the network's score
    guessing: list[float]  # the score of always giving the commonest class, or the mean target


@dataclass(frozen=True, repr=False)
class ScoreReport:
    """A network's scores on each part of the data, and the sentences that report them."""

    parts: list[PartScore]  # The most trustworthy part comes first.
    amounts: list[Field] | None  # the targets in regression, or None in classification
    guess: str  # a description of the baseline's constant guess
    note: str  # a warning about the test set, or empty
    # recall[part][rare class] is the number of examples classified correctly, and the total.
    recall: dict[str, dict[str, tuple[int, int]]] = field(default_factory=dict)

    @property
    def measure(self) -> str:
        return "typical error" if self.amounts else "accuracy"

    def written(self, values: list[float]) -> str:
        if not self.amounts:
            return percent(values[0])
        texts = [amount(value, field.unit, 3) for value, field in zip(values, self.amounts)]
        if len(texts) == 1:
            return texts[0]
        named = [f"{field.name[:20]} {text}" for field, text in zip(self.amounts, texts)]
        if len(named) > MOST_LISTED:
            named[MOST_LISTED:] = ["…"]
        return ", ".join(named)

    def line(self, score: PartScore) -> str:
        result, examples = self.written(score.network), count(score.patterns, "pattern")
        return (
            f"{score.part} {self.measure}: {result} {'over' if self.amounts else 'of'} {examples}. "
            f"Always guessing {self.guess} gives {self.written(score.guessing)}."
            f" {self.recall_in_words(score)}"
        ).rstrip()

    def recall_in_words(self, score: PartScore) -> str:
        return " ".join(
            f"{score.part} recall of the rare class “{name[:30]}”: {percent(found / size)} "
            f"({found:,} of {size:,})."
            for name, (found, size) in self.recall.get(score.part, {}).items()
        )

    def __repr__(self) -> str:
        lines = [*map(self.line, self.parts), self.note]
        return "\n".join(printable(line) for line in lines if line)


@cached_per_object
def unseen_test_set(data: Dataset) -> Dataset | None:
    """Return the test examples that have no copy in the training set, and so are a fair test."""
    if data.test is None:
        return None
    # Adding 0.0 turns −0.0 into 0.0.
    trained = {pattern.tobytes() for pattern in data.patterns + 0.0}
    is_new = [pattern.tobytes() not in trained for pattern in data.test.patterns + 0.0]
    return data.test.part(np.flatnonzero(is_new)) if any(is_new) else None


def count_test_duplicates(data: Dataset) -> int:
    return len(data.test or ()) - len(unseen_test_set(data) or ())


def headline_part(data: Dataset) -> tuple[str, Dataset]:
    """Return the name and the examples of the part that gives the most trustworthy score."""
    unseen = unseen_test_set(data)
    return (TEST_SET, unseen) if unseen else (TRAINING, data)


@np.errstate(all="ignore")
def scores_of(network: Network, data: Dataset, *, headline_only: bool = False) -> ScoreReport:
    parts = dict([headline_part(data), (TRAINING, data)])
    note = "Nothing was held out, so this does not show how it does on new patterns."
    if data.test:
        copies = count_test_duplicates(data)
        note = _note_on_copies(copies, len(data.test))
        if copies:
            parts[WITH_COPIES] = data.test
    if headline_only:
        parts = dict([headline_part(data)])
    labels, scores = data.labels, []
    if labels is None:  # The task is regression.
        average = data.targets.mean(axis=0)
        for name, part in parts.items():
            errors = _mean_errors(network.predict(part), part)
            scores.append(PartScore(name, len(part), errors, _mean_errors(average, part)))
        return ScoreReport(scores, data.encoding.outputs, "the average", note)
    commonest = int(np.bincount(labels).argmax())
    recall = {}
    for name, part in parts.items():
        truth = np.asarray(part.labels)
        right, guessed = network.classify(part) == truth, truth == commonest
        recall[name] = {
            data.encoding.class_names[k]: (int(right[truth == k].sum()), int((truth == k).sum()))
            for k in rare_classes(data)
            if k in truth
        }
        scores.append(PartScore(name, len(part), [float(right.mean())], [float(guessed.mean())]))
    return ScoreReport(scores, None, f"“{data.encoding.class_names[commonest][:30]}”", note, recall)


def rare_classes(data: Dataset) -> list[int]:
    """List the rare classes, rarest first. A network can ignore them and still be accurate."""
    if data.labels is None:
        return []
    sizes = np.bincount(data.labels, minlength=len(data.encoding.class_names))
    rarest_first: list[int] = np.argsort(sizes, kind="stable").tolist()
    return [k for k in rarest_first if 0 < sizes[k] < RARE_SHARE * sizes.mean()][:MOST_LISTED]


@np.errstate(all="ignore")
def describe_ignored_class(network: Network, data: Dataset) -> str:
    """Describe a rare class that is predicted for no training example, or return empty text."""
    for k in rare_classes(data):
        if k not in network.classify(data):
            name, size = data.encoding.class_names[k][:30], int(np.sum(data.labels == k))
            return (
                f"The network never predicts “{name}”, which is the class of {size:,} of its "
                f"{len(data):,} training examples."
            )
    return ""


def _mean_errors(outputs: Matrix, part: Dataset) -> list[float]:
    errors: list[float] = np.abs(outputs - part.targets).mean(axis=0).tolist()
    return errors


def _note_on_copies(copies: int, test_size: int) -> str:
    if copies == test_size:
        return "Every held-out pattern has a copy in training, so none of them is a fair test."
    if copies:
        return f"The held-out score leaves out {count(copies, 'pattern')} with a copy in training."
    return ""


# Warnings about a prediction for a new input


def is_untrained(snapshot: Snapshot) -> bool:
    """A network with typed weights counts as trained, since they may come from a trained one."""
    return not snapshot.state.updates and not snapshot.settings.weights


@cached_per_object
def training_ranges(data: Dataset) -> list[tuple[float, float] | None]:
    """Return each input column's least and greatest value, or None for a categorical column."""
    fields = data.encoding.inputs  # A Field is one column of the user's table.
    return [
        None if field.categories else (float(block.min()), float(block.max()))
        for field, block in zip(fields, split_by_field(fields, data.patterns))
    ]


def range_in_words(ends: tuple[float, float], field: Field) -> str:
    if field.dates:
        return " to ".join(map(field.dates.text, ends))
    return " to ".join(amount(end, field.unit) for end in ends)


def far_out_of_range(patterns: Matrix, data: Dataset) -> Flags:
    """Flag each input of each row that is far from the training data, where outputs are guesses."""
    fields = data.encoding.inputs
    is_far = np.zeros((len(patterns), len(fields)), dtype=bool)
    for k, (block, ends) in enumerate(zip(split_by_field(fields, patterns), training_ranges(data))):
        if ends:
            low, high = ends
            margin = RANGE_MARGIN * (high - low)
            is_far[:, k] = (block[:, 0] < low - margin) | (block[:, 0] > high + margin)
    return is_far
