"""The explanation panel shows how one number was computed, and lets a weight be edited.

A Cell is the address of a number: its kind, layer, row and column. `snapshot.working` is the next
update, worked out in full. If the user has selected no number, the panel may choose a sample.
"""

from dataclasses import replace
from typing import TypedDict

from ...engine.validation import LARGEST
from ...experiment.course import Page
from ...experiment.measurements import MOST_TRACES, Trace
from ...experiment.settings.parsing import NUMBER, read_number
from ...experiment.snapshot import Snapshot
from ...explain.explanation import Cell, Explanation, Number
from ...explain.forward_pass import LAYER_INPUT, WEIGHT
from ..shared.caption import Control
from ..shared.commands import Commands, request_for
from ..shared.layout import (
    current_explanation,
    displayed_snapshot,
    matrix_layout_of,
    shows_new_input,
)
from ..shared.settings_menu import switch_input
from ..shared.view_state import MatrixLayout, View, Viewer

COMMANDS = Commands[Viewer]()


class TermState(TypedDict):
    label: str
    value: str
    parts: list[tuple[str, Cell | None]]  # each factor, with the cell that it came from


class Explained(TypedDict):
    cell: Cell
    title: str
    formula: str
    code: str
    note: str
    terms: list[TermState]
    value: str
    weight: str | None  # the exact value, if the number is a weight that can be edited


class WeightBlock(TypedDict):
    layer: int
    rows: list[int]
    columns: int  # how many
    turned: bool  # whether the matrix is written transposed


class ExplanationState(TypedDict):
    found: Explained | None  # None if there is no number to explain
    is_chosen: bool  # False if the number is only a sample that the panel chose
    buttons: list[Control]
    weights: list[WeightBlock]  # in their written order, so that Enter can go on to the next
    live: bool  # whether a screen reader should read out each change
    number: str  # a regular expression that matches a readable number
    largest: float  # the largest weight that can be typed


def explanation(snapshot: Snapshot, view: View) -> ExplanationState:
    snapshot = displayed_snapshot(snapshot, view)
    current, working = current_explanation(snapshot, view), snapshot.working
    return ExplanationState(
        found=explained(current, snapshot) if current else None,
        is_chosen=snapshot.selected is not None,
        buttons=buttons(current.cell, snapshot, view) if current else [],
        weights=[
            WeightBlock(layer=k, rows=list(w.rows), columns=len(w.columns), turned=w.turned)
            for k in range(working.depth)
            for w in working.blocks(WEIGHT, k)
        ],
        live=not snapshot.busy,
        number=NUMBER.pattern,
        largest=LARGEST,
    )


def explained(explanation: Explanation, snapshot: Snapshot) -> Explained:
    cell = explanation.cell
    # A sample must not give away a number that is still hidden, but a click may.
    quantity = snapshot.working.quantities[cell.kind]
    is_hidden = snapshot.selected is None and snapshot.is_hidden(quantity, cell.layer)
    terms = []
    for term in explanation.terms:
        parts = [
            (term.written(part), part.cell if isinstance(part, Number) else None)
            for part in term.parts
        ]
        terms.append(TermState(label=term.label, value=term.value_text, parts=parts))
    return Explained(
        cell=cell,
        title=explanation.title,
        formula=explanation.formula,
        code=explanation.code,
        note="" if is_hidden else explanation.note,
        terms=[] if is_hidden else terms,
        value="" if is_hidden else explanation.value_text,
        weight=f"{explanation.value:.10g}" if cell.kind == WEIGHT.kind else None,
    )


def buttons(cell: Cell, snapshot: Snapshot, view: View) -> list[Control]:
    offered = [input_switch(snapshot, cell) or plot_button(snapshot, view, cell)]
    if not view.panels and matrix_layout_of(snapshot, view) is MatrixLayout.ROW:
        offered.append(Control(label="Show its equation", request=request_for(follow, cell)))
    return [button for button in offered if button]


def input_switch(snapshot: Snapshot, cell: Cell) -> Control | None:
    names = snapshot.data.all_input_names
    is_input = (cell.kind, cell.layer) == (LAYER_INPUT.kind, 0) and cell.column < len(names)
    if not is_input or len(names) < 2:
        return None
    name = names[cell.column]
    is_off = name in snapshot.settings.inputs_off
    label = "Switch this input on" if is_off else "Switch this input off"
    return Control(label=label, request=request_for(switch_input, name, is_off))


def plot_button(snapshot: Snapshot, view: View, cell: Cell) -> Control | None:
    if shows_new_input(snapshot, view) or (view.panels and "traces" not in view.panels):
        return None
    trace = Trace.of(cell, snapshot.working)
    plotted = view.pictures.traces
    others = [other for other in plotted if other != trace and other.is_in(snapshot.working)]
    return Control(label="Plot it over time", request=request_for(plot, [*others, trace]))


@COMMANDS.add
def plot(viewer: Viewer, traces: list[Trace]) -> None:
    """Turn to the page that plots these numbers over time."""
    pictures = replace(viewer.view.pictures, traces=tuple(traces[-MOST_TRACES:]))
    viewer.view = replace(viewer.view, pictures=pictures, page=Page.OVER_TIME)


@COMMANDS.add
def follow(viewer: Viewer, cell: Cell) -> None:
    """Select a number, and turn to the equation that gives it."""
    viewer.experiment.follow(cell)
    if not shows_new_input(viewer.snapshot, viewer.view):
        viewer.view = replace(viewer.view, page=Page.WORK_IT_OUT)


@COMMANDS.add
def set_weight(viewer: Viewer, cell: Cell, text: str) -> None:
    viewer.experiment.set_weight(cell, read_number(text))
