"""A step as a sheet of labelled matrices, in which every number has an address."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..engine import checks
from ..engine.backprop import SLOPE, weight_change
from ..engine.dataset import Dataset
from ..engine.matrices import Matrix, with_bias
from ..engine.network import unit_names, weight_label
from ..engine.step import Step, name_of

# Kinds of matrix. The first have a row for each pattern; the second have the shape of the weights.
BY_PATTERN = ("sending", "net", "activation", "target", "error", "slope", "delta")
BY_WEIGHT = ("weight", "downhill", "last", "change", "true", "new")


class Cell(NamedTuple):
    kind: str
    layer: int  # that of the weights, from 0
    row: int
    column: int


class Sheet:
    def __init__(self, step: Step, data: Dataset) -> None:
        self.step, self.data, self.options = step, data, step.options
        self.depth = len(step.weights)
        self.sizes = [a.shape[1] for a in step.activations]
        self.units = unit_names(self.sizes)
        self._matrices: dict[tuple[str, int], Matrix] = {}

    def unit_kind(self, layer: int) -> str:
        return self.options.output if layer == self.depth - 1 else self.options.activation

    def has(self, kind: str, layer: int) -> bool:
        top = layer == self.depth - 1
        if kind == "slope" and top:  # cross-entropy cancels it, and softmax has no single slope
            return self.options.loss == "sse" and self.options.output != "softmax"
        if kind == "true":
            return self.options.rule is not None
        return 0 <= layer < self.depth and (top or kind not in ("target", "error"))

    def holds(self, cell: Cell) -> bool:
        if not 0 <= cell.layer < self.depth or not self.has(cell.kind, cell.layer):
            return False
        rows, columns = self.matrix(cell.kind, cell.layer).shape
        return 0 <= cell.row < rows and 0 <= cell.column < columns

    def matrix(self, kind: str, layer: int) -> Matrix:
        if (kind, layer) not in self._matrices:
            with np.errstate(all="ignore"):
                self._matrices[kind, layer] = self._find(kind, layer)
        return self._matrices[kind, layer]

    def _find(self, kind: str, k: int) -> Matrix:
        step = self.step
        match kind:
            case "sending":
                return with_bias(step.activations[k])
            case "slope":
                return SLOPE[self.unit_kind(k)](step.activations[k + 1])
            case "downhill":
                downhill = self.matrix("sending", k).T @ step.deltas[k]
                return downhill - self.options.weight_decay * step.weights[k]
            case "true":
                given = step.weights[k], self.matrix("sending", k), step.deltas[k]
                return weight_change(*given, step.last_changes[k], self.options)
            case "target":
                return step.batch.targets
            case "error":
                return step.error
        return {
            "weight": step.weights,
            "net": step.net_inputs,
            "activation": step.activations[1:],
            "delta": step.deltas,
            "last": step.last_changes,
            "change": step.weight_changes,
            "new": step.new_weights,
        }[kind][k]

    def value(self, cell: Cell) -> float:
        return float(self.matrix(cell.kind, cell.layer)[cell.row, cell.column])

    def name(self, kind: str, layer: int) -> str:
        return name_of(kind, layer, self.depth)

    def title(self, kind: str, layer: int) -> str:
        """The matrix's name in plain words."""
        units = "output" if layer == self.depth - 1 else "hidden"
        return {
            "sending": "hidden + bias" if layer else "inputs + bias",
            "weight": "weights",
            "net": "net input",
            "activation": "output" if units == "output" else "hidden activity",
            "target": "target",
            "error": "error",
            "slope": "slope",
            "delta": f"{units} deltas",
            "downhill": "downhill",
            "last": "last change",
            "change": "your change" if self.options.rule else "change",
            "true": "true change",
            "new": "new weights",
        }[kind]

    @cached_property
    def _is_truth_table(self) -> bool:
        patterns = self.data.patterns
        return bool(
            patterns.shape[1] <= 6 and len(patterns) <= 64 and np.isin(patterns, (0, 1)).all()
        )

    def pattern_label(self, row: int) -> str:
        """For a row of the batch."""
        return self.label_of(self.step.batch.rows[row])

    def label_of(self, number: int) -> str:
        """For a row of the dataset."""
        if self._is_truth_table:
            return " ".join(f"{x:g}" for x in self.data.patterns[number])
        return f"#{number + 1}"

    def row_label(self, kind: str, layer: int, row: int) -> str:
        return self.pattern_label(row) if kind in BY_PATTERN else self.senders(layer)[row]

    def senders(self, layer: int) -> list[str]:
        return [*self.units[layer], "bias"]

    def column_labels(self, kind: str, layer: int) -> list[str]:
        return self.senders(layer) if kind == "sending" else self.units[layer + 1]

    def weight_label(self, layer: int, row: int, column: int) -> str:
        return weight_label(self.sizes, layer, row, column)

    def find(self, name: str, row: Any, column: Any) -> Cell:
        """A cell from a matrix's name, and a row and column by position (from 0) or by label."""
        names = {
            self.name(kind, layer): (kind, layer)
            for layer in range(self.depth)
            for kind in (*BY_PATTERN, *BY_WEIGHT)
            if self.has(kind, layer)
        }
        kind, layer = names[checks.choice(name, "matrix", names)]
        rows = [self.row_label(kind, layer, i) for i in range(len(self.matrix(kind, layer)))]
        columns = self.column_labels(kind, layer)
        return Cell(kind, layer, _index(row, "row", rows), _index(column, "column", columns))


def _index(given: Any, axis: str, labels: list[str]) -> int:
    if isinstance(given, str):
        return labels.index(checks.choice(given, axis, labels))
    return checks.whole(given, axis, 0, len(labels) - 1)
