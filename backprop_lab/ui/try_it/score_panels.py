"""These panels score the network: against a baseline, against each target, and by class.

The baseline, called `guessing`, ignores the inputs and always gives the same prediction. A part is
the training set or the test set.
"""

from typing import TypedDict

import numpy as np

from ...engine.dataset import Dataset
from ...engine.formatting import BLUE, VERMILION, count, number
from ...engine.matrices import Matrix
from ...experiment import measurements
from ...experiment.evaluation import TEST_SET, PartScore, ScoreReport, headline_part, scores_of
from ...experiment.snapshot import Snapshot
from ..shared.caption import Caption, Picture, key, shortened
from ..shared.chart import Bitmap, Chart, Dots, Labels, Lines, Mark, axis, blank, padded
from ..shared.colours import ACCENT, INK, QUIET, WARN, tinted
from ..shared.example_dots import (
    FEW_EXAMPLES,
    MOST_DOTS,
    accuracy_note,
    drawn_rows,
    sample_note,
    training_and_test,
)
from ..shared.view_state import View

LETTERS_ACROSS = 21  # the characters that fit under the confusion matrix
MOST_CLASSES = 12  # with more classes, the counts are left out and only some classes are named


class Bar(TypedDict):
    label: str
    text: str
    length: float  # from 0 to 1


class ScoreState(TypedDict):
    title: str
    size: str
    bars: list[Bar]  # the network's score, and then the score of always guessing


class ScoresState(TypedDict):
    parts: list[ScoreState]
    note: str


def scores(snapshot: Snapshot, view: View) -> Picture[ScoresState]:
    all_scores = scores_of(snapshot.network, snapshot.data)
    parts = []
    for score in all_scores.parts:
        size = count(score.patterns, "pattern")
        parts.append(ScoreState(title=score.part, size=size, bars=bars(score, all_scores)))
    caption = Caption(title="Share right")
    if all_scores.amounts:  # the targets are quantities, and not classes
        caption = Caption(title="Typical error", note="The mean size of a miss. Less is better.")
    recalls = (all_scores.recall_in_words(part) for part in all_scores.parts)
    recall = next((text for text in recalls if text), "")  # how well rare classes are found
    return Picture(caption, ScoresState(parts=parts, note=f"{recall} {all_scores.note}".strip()))


def bars(score: PartScore, all_scores: ScoreReport) -> list[Bar]:
    longest = 1.0
    if all_scores.amounts:
        baseline = max(float(np.mean(part.guessing)) for part in all_scores.parts)
        longest = 1.25 * baseline or 1.0  # this leaves room for a network that does worse

    def bar(label: str, values: list[float]) -> Bar:
        length = np.nan_to_num(np.mean(values) / longest, nan=1).clip(0, 1)
        return Bar(label=label, text=all_scores.written(values), length=round(float(length), 3))

    return [bar("The network", score.network), bar(f"Always {all_scores.guess}", score.guessing)]


def outputs(snapshot: Snapshot, view: View) -> Chart:
    """Plot each output against its target. A perfect network puts every dot on the diagonal."""
    data = snapshot.data
    ends = padded(data.targets, 0.1)
    most = max(1, MOST_DOTS // data.targets.shape[1])
    size = 70 if len(data) <= FEW_EXAMPLES else 20

    def targets_and_outputs(part: Dataset) -> tuple[Matrix, Matrix]:
        rows = drawn_rows(part, most)
        predictions = np.nan_to_num(snapshot.network.predict(part.patterns[rows]))
        return part.targets[rows].ravel(), predictions.ravel()

    # An output beyond the axes is drawn at their edge.
    targets, predictions = targets_and_outputs(data)
    typical_miss = np.median(np.abs(predictions - targets))
    marks: dict[str, Mark] = {
        "diagonal": Lines(ends, ends, [QUIET], 1, "dashed"),
        "training": Dots(targets, np.clip(predictions, *ends), [ACCENT], size, opacity=0.7),
    }
    legend = [key("training", ACCENT), key("perfect", QUIET, "dash")]
    if data.test:
        targets, predictions = targets_and_outputs(data.test)
        marks["held out"] = Dots(targets, np.clip(predictions, *ends), [WARN], size, hollow=True)
        legend.insert(1, key("held out", WARN, "ring"))
    caption = Caption(
        title="Outputs against targets",
        summary=f"Half the outputs drawn are within {number(typical_miss, 2)} of their targets.",
        legend=legend,
        note=sample_note(training_and_test(data), most),
    )
    return Chart(caption, marks, axis(*ends, "target"), axis(*ends, "output"))


def abbreviated(names: list[str], most: int) -> list[str] | None:
    """Shorten the names, or return None if they could then not be told apart."""
    if max(map(len, names)) <= max(most, 2):
        return names
    short = [name if len(name) <= most else f"{name[: most - 1]}." for name in names]
    return short if most >= 5 and len(set(short)) == len(names) else None


def confusion(snapshot: Snapshot, view: View) -> Chart:
    part, data = headline_part(snapshot.data)  # the test set, or else the training set
    title = "Confusion matrix"
    if data.labels is None:
        return blank(title, "It needs targets that are classes.")
    counts = measurements.confusion(snapshot.network, data)
    n = len(counts)
    strengths = np.sqrt(counts / np.maximum(1, counts.sum(axis=1, keepdims=True)))
    # Correct predictions, on the diagonal, are blue. The first class is the top row.
    is_correct = np.eye(n, dtype=np.intp)
    pixels = tinted([VERMILION, BLUE], is_correct[::-1], 0.5 * strengths[::-1])
    marks: dict[str, Mark] = {"cells": Bitmap(pixels, (0, n), (0, n), blocky=True)}
    if n <= MOST_CLASSES:
        rows, columns = np.nonzero(counts)
        texts = [str(count) for count in counts[rows, columns]]
        marks["counts"] = Labels(columns + 0.5, n - rows - 0.5, texts, INK)

    names = shortened(data.encoding.class_names, 14)
    across = abbreviated(names, LETTERS_ACROSS // n)
    if across is None:  # the names do not fit side by side, so the classes are numbered
        across = [str(k + 1) for k in range(n)]
        names = [f"{name} {key}" for name, key in zip(names, across)]
    named = range(0, n, 1 + n // (MOST_CLASSES + 1))
    x = axis(0, n, "answer", {k + 0.5: across[k] for k in named})
    y = axis(0, n, "true class", {n - k - 0.5: names[k] for k in named})
    title += ", held-out patterns" if part == TEST_SET else ", training patterns"
    summary = f"{np.trace(counts)} of {len(data)} patterns are put in the right class."
    caption = Caption(title=title, summary=summary, note=accuracy_note(snapshot))
    return Chart(caption, marks, x, y)
