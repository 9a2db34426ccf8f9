"""How good a network is, said so that it can be trusted: on which patterns, and against what.

When a network's output for a new input deserves a warning.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..engine.dataset import Dataset
from ..engine.formatting import amount, count, percent, printable
from ..engine.inputs.encoding import Field, blocks
from ..engine.matrices import Flags, Matrix
from ..engine.network import Network
from .caching import cached_per_object
from .snapshot import Snapshot

TRAINING, HELD_OUT, WITH_COPIES = "Training", "Held-out", "Held-out (with copies)"
MOST_TARGETS = 3  # that are written out
RARE = 0.25  # a class is rare if it has less than this times an equal share of the examples


class Score(NamedTuple):
    """For classes, the share that is right. For amounts, each target's mean absolute error."""

    part: str
    patterns: int
    network: list[float]
    guessing: list[float]  # always the commonest class in training, or the average amount


@dataclass(frozen=True, repr=False)
class Scores:
    parts: list[Score]  # the headline comes first
    amounts: list[Field] | None  # None for classes
    guess: str  # in words
    note: str
    # For each part and each rare class: how many of its examples were found, and of how many.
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
        return ", ".join(named[:MOST_TARGETS] + ["…"] * (len(named) > MOST_TARGETS))

    def line(self, score: Score) -> str:
        ours, patterns = self.written(score.network), count(score.patterns, "pattern")
        return (
            f"{score.part} {self.measure}: {ours} {'over' if self.amounts else 'of'} {patterns}. "
            f"Always guessing {self.guess} gives {self.written(score.guessing)}."
            f" {self.recall_in_words(score)}"
        ).rstrip()

    def recall_in_words(self, score: Score) -> str:
        return " ".join(
            f"{score.part} recall of the rare class “{name[:30]}”: {percent(found / size)} "
            f"({found:,} of {size:,})."
            for name, (found, size) in self.recall.get(score.part, {}).items()
        )

    def __repr__(self) -> str:
        lines = [*map(self.line, self.parts), self.note]
        return "\n".join(printable(line) for line in lines if line)


@cached_per_object
def unseen_part(data: Dataset) -> Dataset | None:
    """The held-out patterns that have no copy in training. Only they test more than memory."""
    if data.test is None:
        return None
    # Adding 0.0 turns −0.0 into 0.0.
    trained = {pattern.tobytes() for pattern in data.patterns + 0.0}
    is_new = [pattern.tobytes() not in trained for pattern in data.test.patterns + 0.0]
    return data.test.part(np.flatnonzero(is_new)) if any(is_new) else None


def held_out_copies(data: Dataset) -> int:
    return len(data.test or ()) - len(unseen_part(data) or ())


def headline_part(data: Dataset) -> tuple[str, Dataset]:
    unseen = unseen_part(data)
    return (HELD_OUT, unseen) if unseen else (TRAINING, data)


@np.errstate(all="ignore")
def scores_of(network: Network, data: Dataset, *, headline_only: bool = False) -> Scores:
    parts = dict([headline_part(data), (TRAINING, data)])
    note = "Nothing was held out, so this does not show how it does on new patterns."
    if data.test:
        copies = held_out_copies(data)
        note = _note_on_copies(copies, len(data.test))
        if copies:
            parts[WITH_COPIES] = data.test
    if headline_only:
        parts = dict([headline_part(data)])
    labels = data.labels
    if labels is None:
        average = data.targets.mean(axis=0)
        scores = [
            Score(name, len(part), _errors(network.predict(part), part), _errors(average, part))
            for name, part in parts.items()
        ]
        return Scores(scores, data.encoding.outputs, "the average", note)
    commonest = int(np.bincount(labels).argmax())
    scores, recall = [], {}
    for name, part in parts.items():
        truth = np.asarray(part.labels)
        right, guessed = network.classify(part) == truth, truth == commonest
        recall[name] = {
            data.encoding.class_names[k]: (int(right[truth == k].sum()), int((truth == k).sum()))
            for k in rare_classes(data)
            if k in truth
        }
        scores.append(Score(name, len(part), [float(right.mean())], [float(guessed.mean())]))
    return Scores(scores, None, f"“{data.encoding.class_names[commonest][:30]}”", note, recall)


def rare_classes(data: Dataset) -> list[int]:
    """The rarest come first. Accuracy says little of these, since guessing gets the rest right."""
    if data.labels is None:
        return []
    sizes = np.bincount(data.labels, minlength=len(data.encoding.class_names))
    rarest_first: list[int] = np.argsort(sizes, kind="stable").tolist()
    return [k for k in rarest_first if 0 < sizes[k] < RARE * sizes.mean()][:MOST_TARGETS]


@np.errstate(all="ignore")
def never_predicted(network: Network, data: Dataset) -> str:
    """A sentence on a rare class that the network gives for no training example, if any."""
    for k in rare_classes(data):
        if k not in network.classify(data):
            name, size = data.encoding.class_names[k][:30], int(np.sum(data.labels == k))
            return (
                f"The network never predicts “{name}”, which is the class of {size:,} of its "
                f"{len(data):,} training examples."
            )
    return ""


def _errors(answers: Matrix, part: Dataset) -> list[float]:
    errors: list[float] = np.abs(answers - part.targets).mean(axis=0).tolist()
    return errors


def _note_on_copies(copies: int, held_out: int) -> str:
    if copies == held_out:
        return "Every held-out pattern has a copy in training, so none of them is a fair test."
    if copies:
        return f"The held-out score leaves out {count(copies, 'pattern')} with a copy in training."
    return ""


MARGIN = 0.25  # how far beyond its range in training an input may go, as a share of that range


def is_untrained(now: Snapshot) -> bool:
    """Typed weights may be those of a trained network."""
    return not now.state.updates and not now.settings.weights


@cached_per_object
def training_ranges(data: Dataset) -> list[tuple[float, float] | None]:
    """The least and greatest value of each input column; None for a column of categories."""
    fields = data.encoding.inputs
    return [
        None if field.categories else (float(block.min()), float(block.max()))
        for field, block in zip(fields, blocks(fields, data.patterns))
    ]


def range_in_words(ends: tuple[float, float], field: Field) -> str:
    if field.dates:
        return " to ".join(map(field.dates.text, ends))
    return " to ".join(amount(end, field.unit) for end in ends)


def far_out_of_range(patterns: Matrix, data: Dataset) -> Flags:
    """Rows × input columns. Far from its data a network sounds as sure as ever, with no reason."""
    fields = data.encoding.inputs
    is_far = np.zeros((len(patterns), len(fields)), dtype=bool)
    for k, (block, ends) in enumerate(zip(blocks(fields, patterns), training_ranges(data))):
        if ends:
            low, high = ends
            margin = MARGIN * (high - low)
            is_far[:, k] = (block[:, 0] < low - margin) | (block[:, 0] > high + margin)
    return is_far
