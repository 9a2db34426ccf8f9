"""Each output against its target. A perfect network puts every dot on the diagonal."""

import numpy as np

from ...engine.dataset import Dataset
from ...engine.display import number
from ...engine.matrices import Matrix
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from .axes import axis, padded
from .caption import Caption, key
from .chart import Chart, Dots, Lines, Mark
from .colours import ACCENT, QUIET, WARN
from .patterns import MOST_DOTS, drawn_rows, parts_of, sample_note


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
