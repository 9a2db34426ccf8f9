"""The network diagram, for one pattern of the batch."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ...engine.display import BLUE, VERMILION
from ...engine.network import count_weights
from ...model.phases import phases, ready_at
from ...model.sheet import Cell
from ..piece import Piece
from .chart import Picture

if TYPE_CHECKING:
    from ..bench import Bench


class Network(Picture):
    def __init__(self, bench: "Bench") -> None:
        super().__init__(bench, next=self.next_pattern)
        self.diagram = Piece(bench, "network", select=lambda cell: self.lab.select(Cell(*cell)))
        self.widget.children = [self.caption, self.diagram]

    def row(self) -> int:
        return min(self.lab.pattern, len(self.lab.step.error) - 1)

    def next_pattern(self) -> None:
        self.lab.pattern = (self.row() + 1) % len(self.lab.step.error)

    def layer(self, k: int, most: int) -> dict[str, Any]:
        """Layer 0 is the input. On the way down, units show their deltas."""
        sheet, phase, row = self.lab.sheet, self.lab.phase, self.row()
        kind, layer = ("activation", k - 1) if k else ("sending", 0)
        if k and phase is not None and ready_at("delta", layer, sheet.depth) <= phase:
            kind = "delta"
        known = not self.lab.is_veiled(kind, layer)
        values = np.nan_to_num(sheet.matrix(kind, layer)[row])
        scale = max(np.abs(values).max(), 1e-300 if kind == "delta" else 1)
        units = [
            {"name": name, "cell": Cell(kind, layer, row, j)}
            | {"value": values[j] if known else None, "shade": values[j] / scale * known}
            for j, name in enumerate(sheet.units[k][:most])
        ]
        label = "output" if k == sheet.depth else "hidden" if k else "input"
        return {"label": label, "size": len(sheet.units[k]), "units": units, "showing": kind}

    def moving(self) -> dict[str, Any] | None:
        """Which links the signal or the blame is passing along, and which units it has reached."""
        if self.lab.phase is None:
            return None
        kind, k = phases(self.lab.sheet.depth)[self.lab.phase]
        if k is None:
            return None
        if kind == "delta":
            return {"layer": k + 1, "way": "down", "units": k + 1}
        return {"layer": k if kind != "error" else None, "way": "up", "units": k + 1}

    def draw(self) -> None:
        lab, sizes = self.lab, self.lab.network.sizes
        most = 32 if count_weights(sizes) <= 400 else 12  # more links only make a smear
        shape = "-".join(map(str, sizes))
        self.diagram.state = {
            "layers": [self.layer(k, most) for k in range(len(sizes))],
            "weights": [
                np.vstack([w[:-1][:most], w[-1:]])[:, :most].tolist() for w in lab.step.weights
            ],
            "moving": self.moving(),
            "chosen": lab.selected,
            "summary": f"A {shape} network. Its weights are in the matrices.",
        }
        keys = ((BLUE, "positive weight"), (VERMILION, "negative"))
        self.caption.state = {
            "title": f"Network {shape}",
            "controls": [{"action": "next", "label": "Next pattern"}] * (len(lab.step.error) > 1),
            "legend": [{"colour": c, "label": label, "shape": "line"} for c, label in keys],
            "note": f"given pattern {lab.sheet.pattern_label(self.row())}",
        }
