"""The scores, each beside what always guessing would get.

Each output against its target. A perfect network puts every dot on the diagonal.

Which classes are taken for which.
"""

from typing import TypedDict

import numpy as np

from ...engine.dataset import Dataset
from ...engine.formatting import count, number
from ...engine.matrices import Matrix
from ...experiment import measurements
from ...experiment.evaluation import HELD_OUT, Score, Scores, headline_part, scores_of
from ...experiment.snapshot import Snapshot
from ..shared.caption import Caption, Picture, key, shortened
from ..shared.chart import Bitmap, Chart, Dots, Labels, Lines, Mark, axis, blank, padded
from ..shared.colours import ACCENT, INK, QUIET, WARN, signed
from ..shared.example_dots import MOST_DOTS, accuracy_note, drawn_rows, parts_of, sample_note
from ..shared.view_state import View


class Bar(TypedDict):
    label: str
    text: str
    length: float  # from 0 to 1


class ScoreState(TypedDict):
    title: str
    size: str
    bars: list[Bar]  # the network's, and then the guess's


class ScoresState(TypedDict):
    parts: list[ScoreState]
    note: str


def scores(now: Snapshot, view: View) -> Picture[ScoresState]:
    found = scores_of(now.network, now.data)
    parts = [
        ScoreState(title=each.part, size=count(each.patterns, "pattern"), bars=bars(each, found))
        for each in found.parts
    ]
    caption = Caption(title="Share right")
    if found.amounts:
        caption = Caption(title="Typical error", note="The mean size of a miss. Less is better.")
    recall = next(filter(None, map(found.recall_in_words, found.parts)), "")
    return Picture(caption, ScoresState(parts=parts, note=f"{recall} {found.note}".strip()))


def bars(score: Score, found: Scores) -> list[Bar]:
    longest = 1.0
    if found.amounts:
        longest = 1.25 * max(float(np.mean(each.guessing)) for each in found.parts) or 1.0

    def bar(label: str, values: list[float]) -> Bar:
        length = np.nan_to_num(np.mean(values) / longest, nan=1).clip(0, 1)
        return Bar(label=label, text=found.written(values), length=round(float(length), 3))

    return [bar("The network", score.network), bar(f"Always {found.guess}", score.guessing)]


def outputs(now: Snapshot, view: View) -> Chart:
    data = now.data
    ends = padded(data.targets, 0.1)
    most = max(1, MOST_DOTS // data.targets.shape[1])
    size = 70 if len(data) <= 16 else 20

    def targets_and_outputs(part: Dataset) -> tuple[Matrix, Matrix]:
        rows = drawn_rows(part, most)
        return part.targets[rows].ravel(), np.nan_to_num(
            now.network.predict(part.patterns[rows])
        ).ravel()

    # A wild output waits at the edge.
    targets, answers = targets_and_outputs(data)
    typical_miss = np.median(np.abs(answers - targets))
    marks: dict[str, Mark] = {
        "diagonal": Lines(ends, ends, [QUIET], 1, "dashed"),
        "training": Dots(targets, np.clip(answers, *ends), [ACCENT], size, opacity=0.7),
    }
    legend = [key("training", ACCENT), key("perfect", QUIET, "dash")]
    if data.test:
        targets, answers = targets_and_outputs(data.test)
        marks["held out"] = Dots(targets, np.clip(answers, *ends), [WARN], size, hollow=True)
        legend.insert(1, key("held out", WARN, "ring"))
    caption = Caption(
        title="Outputs against targets",
        summary=f"Half the outputs drawn are within {number(typical_miss, 2)} of their targets.",
        legend=legend,
        note=sample_note(parts_of(data), most),
    )
    return Chart(caption, marks, axis(*ends, "target"), axis(*ends, "output"))


LETTERS_ACROSS = 21


def abbreviated(names: list[str], most: int) -> list[str] | None:
    """None if they could then not be told apart."""
    if max(map(len, names)) <= max(most, 2):
        return names
    short = [name if len(name) <= most else f"{name[: most - 1]}." for name in names]
    return short if most >= 5 and len(set(short)) == len(names) else None


def confusion(now: Snapshot, view: View) -> Chart:
    (part, data), title = headline_part(now.data), "Confusion matrix"
    if data.labels is None:
        return blank(title, "It needs targets that are classes.")
    counts = measurements.confusion(now.network, data)
    n = len(counts)
    strengths = np.sqrt(counts / np.maximum(1, counts.sum(axis=1, keepdims=True)))
    shades = np.where(np.eye(n, dtype=bool), strengths, -strengths)
    # The first class is at the top.
    marks: dict[str, Mark] = {
        "cells": Bitmap(signed(shades[::-1], 0.5), (0, n), (0, n), blocky=True)
    }
    if n <= 12:
        rows, columns = np.nonzero(counts)
        texts = [str(count) for count in counts[rows, columns]]
        marks["counts"] = Labels(columns + 0.5, n - rows - 0.5, texts, INK)

    names = shortened(data.encoding.class_names, 14)
    across = abbreviated(names, LETTERS_ACROSS // n)
    if across is None:  # side by side they do not fit, so the rows give a key
        across = [str(k + 1) for k in range(n)]
        names = [f"{name} {key}" for name, key in zip(names, across)]
    named = range(0, n, 1 + n // 13)
    x = axis(0, n, "answer", {k + 0.5: across[k] for k in named})
    y = axis(0, n, "true class", {n - k - 0.5: names[k] for k in named})
    title += ", held-out patterns" if part == HELD_OUT else ", training patterns"
    summary = f"{np.trace(counts)} of {len(data)} patterns are put in the right class."
    caption = Caption(title=title, summary=summary, note=accuracy_note(now))
    return Chart(caption, marks, x, y)
