"""This module chooses which examples are drawn as dots, their colours, and the notes on them."""

import numpy as np

from ...engine.dataset import Dataset
from ...engine.formatting import BLUE, VERMILION, amount, percent
from ...engine.matrices import Indices
from ...experiment.evaluation import unseen_test_set
from ...experiment.measurements import sample_rows
from ...experiment.snapshot import Snapshot
from .caption import Key, abridged, key, shortened
from .colours import CLASSES, blend, class_colour

MOST_DOTS = 300
FEW_EXAMPLES = 16  # a rule of thumb: up to this many examples can be looked at one by one


def training_and_test(data: Dataset) -> list[Dataset]:
    """Return the training set, and the test set if there is one."""
    return [data, data.test] if data.test else [data]


def drawn_rows(part: Dataset, most: int = MOST_DOTS) -> Indices:
    """Return a sample of the rows, and every row that the user added by clicking."""
    original = len(part) - part.added
    return np.concatenate([sample_rows(original, most), np.arange(original, len(part))])


def target_range(data: Dataset) -> tuple[float, float]:
    """Return the midpoint of the first column of targets, and half of its range."""
    low, high = float(data.targets[:, 0].min()), float(data.targets[:, 0].max())
    if low == high:  # a single value has no range, so use 0 to 1, stretched to include the value
        low, high = min(low, 0), max(high, 1)
    return (high + low) / 2, (high - low) / 2


def dot_colours(data: Dataset, rows: Indices) -> list[str]:
    """Colour each example by its class, or in regression, from red to blue by its target."""
    labels = data.labels
    if labels is not None:
        return [class_colour(k) for k in labels[rows].tolist()]
    middle, half_range = target_range(data)
    places = 0.5 + (data.targets[rows, 0] - middle) / (2 * half_range)
    rgb_rows = blend([VERMILION, "#bbbbbb", BLUE], places)
    return ["#" + rgb.tobytes().hex() for rgb in rgb_rows]


def dot_legend(data: Dataset) -> list[Key]:
    if data.labels is None:
        middle, half_range = target_range(data)
        ends = middle - half_range, middle + half_range
        names = [f"{abridged(data.target_names[0], 20)} = {amount(end, digits=2)}" for end in ends]
    elif data.targets.shape[1] == 1:
        names = ["target 0", "target 1"]
    else:
        names = shortened(data.encoding.class_names, 16)
    return [key(name, class_colour(k)) for k, name in enumerate(names[: len(CLASSES)])]


def accuracy_note(snapshot: Snapshot) -> str:
    """Give the accuracy in words. Test examples that copy a training example do not count."""
    if snapshot.data.labels is None:
        return ""
    training, unseen = snapshot.network.accuracy(snapshot.data), unseen_test_set(snapshot.data)
    if unseen:
        test = snapshot.network.accuracy(unseen)
        return f"right: {percent(test)} held out, {percent(training)} training"
    right = f"{round(training * len(snapshot.data)):,} of {len(snapshot.data):,} right"
    if snapshot.data.test:
        return f"{right} in training; the held-out ones are all copies"
    return right if len(snapshot.data) <= FEW_EXAMPLES else f"{right} in training; none held out"


def sample_note(parts: list[Dataset], most: int = MOST_DOTS) -> str:
    """Say how many examples are drawn, if some are left out."""
    drawn = sum(min(len(part), most + part.added) for part in parts)
    total = sum(len(part) for part in parts)
    return f"{drawn:,} of {total:,} patterns drawn" if drawn < total else ""
