"""When a network's output for a new input deserves a warning."""

import numpy as np

from ..engine.dataset import Dataset
from ..engine.display import amount
from ..engine.encoding import Field, blocks
from ..engine.matrices import Flags, Matrix
from .remembering import remembered
from .snapshot import Snapshot

MARGIN = 0.25  # how far beyond its range in training an input may go, as a share of that range


def is_untrained(now: Snapshot) -> bool:
    """Typed weights may be those of a trained network."""
    return not now.state.updates and not now.settings.weights


@remembered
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
