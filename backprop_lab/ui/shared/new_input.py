"""One input that the user puts to the network, and the way up that it takes."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...engine.backprop import backpropagate, forward
from ...engine.dataset import Dataset
from ...engine.inputs.encoding import decoded, matrix_from
from ...engine.matrices import Matrix
from ...engine.scores import classes_of
from ...engine.step import Batch, Step
from ...experiment.evaluation import headline_part
from ...experiment.plan import Source, same_source
from ...experiment.snapshot import Focus, Snapshot
from ...explain.explanation import Cell, Explanation
from ...explain.forward_pass import ACTIVATION, LAYER_INPUT, NET, WEIGHT

OF_THE_WAY_UP = {quantity.kind for quantity in (LAYER_INPUT, WEIGHT, NET, ACTIVATION)}


@dataclass(frozen=True, eq=False)
class Entry:
    """What is in the form."""

    source: Source  # the data that it is for
    pattern: Matrix  # one row
    texts: list[str]  # for each of the table's columns
    row: int | None = None  # if it is an example, from the part that gives the headline score
    target: Matrix | None = None  # and then its right answer
    fault: str = ""  # why the texts are no pattern; `pattern` is then the last that was one

    @classmethod
    def of(cls, pattern: Matrix, now: Snapshot) -> Entry:
        columns = decoded(now.data.encoding.inputs, pattern)
        values = [column[0] for column in columns]
        texts = [value if isinstance(value, str) else f"{value:.10g}" for value in values]
        return cls(now.plan.source, pattern, texts)

    @classmethod
    def example(cls, row: int, now: Snapshot) -> Entry:
        _, part = headline_part(now.data)
        row %= len(part)
        return replace(cls.of(part.patterns[[row]], now), row=row, target=part.targets[row])

    def typed(self, texts: list[str], data: Dataset) -> Entry:
        # The form writes a point, whatever the table had.
        encoding = data.encoding._replace(decimal=".")
        if len(texts) != len(encoding.inputs):
            raise ValueError("The problem has changed, and now has other inputs.")
        try:
            pattern = matrix_from([[text] for text in texts], encoding.inputs, encoding)
        except ValueError as error:
            return Entry(self.source, self.pattern, texts, fault=str(error))
        return Entry(self.source, pattern, texts)


def entry_for(now: Snapshot, entered: Entry | None) -> Entry:
    """Until the user enters something for these data, an example from them."""
    if entered and same_source(entered.source, now.plan.source):
        return entered
    return Entry.example(0, now)


@dataclass(frozen=True, eq=False)
class Tryout(Snapshot):
    """The same weights, with this one pattern in place of the next batch."""

    tried: Matrix = field(kw_only=True)

    @classmethod
    def of(cls, now: Snapshot, entry: Entry) -> Tryout:
        return cls(now.timeline, now.state, Focus(selected=now.focus.selected), tried=entry.pattern)

    @cached_property
    @np.errstate(all="ignore")
    def step(self) -> Step:
        """It has no target, so only its way up means anything."""
        weights, method = self.state.weights, self.plan.method
        inputs = self.plan.start.scaling.inputs(self.tried)
        batch = Batch(
            inputs,
            forward(weights, inputs, method.activation_functions).outputs,
            np.empty(0, np.intp),
        )
        return backpropagate(weights, self.state.memories, batch, method).frozen()

    @property
    def selected(self) -> Cell | None:
        cell = super().selected
        return cell if cell and cell.kind in OF_THE_WAY_UP else None

    @cached_property
    def example(self) -> Explanation:
        """The output that gives the answer."""
        outputs = self.step.activations[-1]
        has_winner = self.data.labels is not None and outputs.shape[1] > 1
        unit = int(classes_of(outputs)[0]) if has_winner else 0
        return self.working.explain(ACTIVATION.at(self.working.top, 0, unit))
