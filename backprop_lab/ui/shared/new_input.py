"""The user can try the network on a new input.

A FormEntry holds what was entered, and a NewInputSnapshot runs the forward pass on it.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...engine.backprop import backpropagate, forward
from ...engine.dataset import Dataset
from ...engine.inputs.encoding import decode_columns, encode_values
from ...engine.matrices import Matrix
from ...engine.scores import classes_of
from ...engine.step import Batch, Step
from ...experiment.evaluation import headline_part
from ...experiment.plan import Source, same_source
from ...experiment.snapshot import Focus, Snapshot
from ...explain.explanation import Cell, Explanation
from ...explain.forward_pass import ACTIVATION, LAYER_INPUT, NET, WEIGHT

FORWARD_KINDS = {quantity.kind for quantity in (LAYER_INPUT, WEIGHT, NET, ACTIVATION)}


@dataclass(frozen=True, eq=False)
class FormEntry:
    """The contents of the form for a new input."""

    source: Source  # the data that the input is for
    pattern: Matrix  # the input before any scaling, as a matrix of one row
    texts: list[str]  # what is typed for each column of the table
    row: int | None = None  # for an example, its row in the test set, or else the training set
    target: Matrix | None = None  # its target, if it is an example
    fault: str = ""  # why the texts cannot be read; `pattern` is then the last valid input

    @classmethod
    def of(cls, pattern: Matrix, snapshot: Snapshot) -> FormEntry:
        columns = decode_columns(snapshot.data.encoding.inputs, pattern)
        values = [column[0] for column in columns]
        texts = [value if isinstance(value, str) else f"{value:.10g}" for value in values]
        return cls(snapshot.plan.source, pattern, texts)

    @classmethod
    def example(cls, row: int, snapshot: Snapshot) -> FormEntry:
        _, part = headline_part(snapshot.data)
        row %= len(part)
        return replace(cls.of(part.patterns[[row]], snapshot), row=row, target=part.targets[row])

    def typed(self, texts: list[str], data: Dataset) -> FormEntry:
        """Return the entry for newly typed texts."""
        # The form uses a decimal point, even if the table had decimal commas.
        encoding = data.encoding._replace(decimal=".")
        if len(texts) != len(encoding.inputs):
            raise ValueError("The problem has changed, and now has other inputs.")
        try:
            pattern = encode_values([[text] for text in texts], encoding.inputs, encoding)
        except ValueError as error:
            return FormEntry(self.source, self.pattern, texts, fault=str(error))
        return FormEntry(self.source, pattern, texts)


def current_entry(snapshot: Snapshot, entered: FormEntry | None) -> FormEntry:
    """Return what the user entered for these data, or else the first example in the data."""
    if entered and same_source(entered.source, snapshot.plan.source):
        return entered
    return FormEntry.example(0, snapshot)


@dataclass(frozen=True, eq=False)
class NewInputSnapshot(Snapshot):
    """A Snapshot with the same weights, in which one new input replaces the next batch."""

    tried: Matrix = field(kw_only=True)  # the new input, before any scaling

    @classmethod
    def of(cls, snapshot: Snapshot, entry: FormEntry) -> NewInputSnapshot:
        focus = Focus(selected=snapshot.focus.selected)
        return cls(snapshot.timeline, snapshot.state, focus, tried=entry.pattern)

    @cached_property
    @np.errstate(all="ignore")
    def step(self) -> Step:
        """The input has no target, so only the forward pass of this step means anything."""
        weights, method = self.state.weights, self.plan.method
        inputs = self.plan.start.scaling.inputs(self.tried)
        outputs = forward(weights, inputs, method.activation_functions).outputs
        batch = Batch(inputs, outputs, np.empty(0, np.intp))  # the outputs stand in for targets
        return backpropagate(weights, self.state.memories, batch, method).frozen()

    @property
    def selected(self) -> Cell | None:
        cell = super().selected
        return cell if cell and cell.kind in FORWARD_KINDS else None

    @cached_property
    def example(self) -> Explanation:
        """Explain the output that decides the prediction."""
        outputs = self.step.activations[-1]
        has_winner = self.data.labels is not None and outputs.shape[1] > 1
        unit = int(classes_of(outputs)[0]) if has_winner else 0
        output_layer = self.working.top
        return self.working.explain(ACTIVATION.at(output_layer, 0, unit))
