"""Which classes are taken for which."""

import numpy as np

from ...experiment import measures
from ...experiment.scoring import HELD_OUT, headline_part
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from .axes import axis
from .caption import Caption
from .chart import Bitmap, Chart, Labels, Mark, blank
from .colours import INK, signed
from .names import shortened
from .patterns import accuracy_note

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
    counts = measures.confusion(now.network, data)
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
