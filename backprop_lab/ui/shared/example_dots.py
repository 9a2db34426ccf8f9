"""Patterns as dots, coloured by their targets, and words about them."""

import numpy as np

from ...engine.dataset import Dataset
from ...engine.formatting import BLUE, VERMILION, amount, percent
from ...engine.matrices import Indices
from ...experiment.evaluation import unseen_part
from ...experiment.measurements import sample
from ...experiment.snapshot import Snapshot
from .caption import Key, abridged, key, shortened
from .colours import blend, class_colour

MOST_DOTS = 300


def parts_of(data: Dataset) -> list[Dataset]:
    """The training part, and the held-out part if there is one."""
    return [data, data.test] if data.test else [data]


def drawn_rows(part: Dataset, most: int = MOST_DOTS) -> Indices:
    """A sample, and every point that was added by hand."""
    own = len(part) - part.added
    return np.concatenate([sample(own, most), np.arange(own, len(part))])


def middle_and_reach(data: Dataset) -> tuple[float, float]:
    """Of the first column of targets."""
    low, high = float(data.targets[:, 0].min()), float(data.targets[:, 0].max())
    if low == high:  # a lone value gives no range, so take the one from 0 to 1, or to it
        low, high = min(low, 0), max(high, 1)
    return (high + low) / 2, (high - low) / 2


def dot_colours(data: Dataset, rows: Indices) -> list[str]:
    labels = data.labels
    if labels is not None:
        return [class_colour(k) for k in labels[rows].tolist()]
    middle, reach = middle_and_reach(data)
    places = 0.5 + (data.targets[rows, 0] - middle) / (2 * reach)
    return ["#" + colour.tobytes().hex() for colour in blend([VERMILION, "#bbbbbb", BLUE], places)]


def dot_legend(data: Dataset) -> list[Key]:
    if data.labels is None:
        middle, reach = middle_and_reach(data)
        ends = middle - reach, middle + reach
        names = [f"{abridged(data.target_names[0], 20)} = {amount(end, digits=2)}" for end in ends]
    elif data.targets.shape[1] == 1:
        names = ["target 0", "target 1"]
    else:
        names = shortened(data.encoding.class_names, 16)
    return [key(name, class_colour(k)) for k, name in enumerate(names[:10])]


def accuracy_note(now: Snapshot) -> str:
    if now.data.labels is None:
        return ""
    training, unseen = now.network.accuracy(now.data), unseen_part(now.data)
    if unseen:
        return (
            f"right: {percent(now.network.accuracy(unseen))} held out, {percent(training)} training"
        )
    right = f"{round(training * len(now.data)):,} of {len(now.data):,} right"
    if now.data.test:
        return f"{right} in training; the held-out ones are all copies"
    return right if len(now.data) <= 16 else f"{right} in training; none held out"


def sample_note(parts: list[Dataset], most: int = MOST_DOTS) -> str:
    """Says so, if there are more patterns than dots."""
    drawn, total = sum(min(len(part), most + part.added) for part in parts), sum(map(len, parts))
    return f"{drawn:,} of {total:,} patterns drawn" if drawn < total else ""
