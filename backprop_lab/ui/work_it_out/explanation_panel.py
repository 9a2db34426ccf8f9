"""Where the featured number came from."""

from dataclasses import replace
from typing import TypedDict

from ...engine.validation import LARGEST
from ...experiment.course import WORK_IT_OUT, Numbers
from ...experiment.measurements import Trace
from ...experiment.settings.parsing import NUMBER, read_number
from ...experiment.snapshot import Snapshot
from ...explain.explanation import Cell, Explanation, Number
from ...explain.forward_pass import LAYER_INPUT, WEIGHT
from ..shared.caption import Control
from ..shared.commands import Address, command
from ..shared.layout import featured, is_trying, numbers_on_show, on_show
from ..shared.view_state import View, Viewer


class TermState(TypedDict):
    label: str
    value: str
    parts: list[tuple[str, Cell | None]]  # each with where it came from


class Explained(TypedDict):
    cell: Cell
    title: str
    formula: str
    code: str
    note: str
    terms: list[TermState]
    value: str
    weight: str | None  # in full, if it can be edited


class WeightBlock(TypedDict):
    layer: int
    rows: list[int]
    columns: int
    turned: bool


class ExplanationState(TypedDict):
    found: Explained | None
    is_chosen: bool  # or it is only an example
    buttons: list[Control]
    weights: list[WeightBlock]  # as they are written, so that Enter can go on to the next
    live: bool  # a screen reader may read it out
    number: str  # the pattern of a weight that can be read
    largest: float  # of the weights that can be typed


def explanation(now: Snapshot, view: View) -> ExplanationState:
    now = on_show(now, view)
    found, working = featured(now, view), now.working
    return ExplanationState(
        found=explained(found, now) if found else None,
        is_chosen=now.selected is not None,
        buttons=buttons(found.cell, now, view) if found else [],
        weights=[
            WeightBlock(layer=k, rows=list(w.rows), columns=len(w.columns), turned=w.turned)
            for k in range(working.depth)
            for w in working.blocks(WEIGHT, k)
        ],
        live=not now.busy,
        number=NUMBER.pattern,
        largest=LARGEST,
    )


def explained(found: Explanation, now: Snapshot) -> Explained:
    cell = found.cell
    # An example must not give away what the class is being asked. A click does.
    is_asked = now.selected is None and now.is_veiled(now.working.quantities[cell.kind], cell.layer)
    terms = []
    for term in found.terms:
        parts = [
            (term.written(part), part.cell if isinstance(part, Number) else None)
            for part in term.parts
        ]
        terms.append(TermState(label=term.label, value=term.value_text, parts=parts))
    return Explained(
        cell=cell,
        title=found.title,
        formula=found.formula,
        code=found.code,
        note="" if is_asked else found.note,
        terms=[] if is_asked else terms,
        value="" if is_asked else found.value_text,
        weight=f"{found.value:.10g}" if cell.kind == WEIGHT.kind else None,
    )


def buttons(cell: Cell, now: Snapshot, view: View) -> list[Control]:
    offered = [input_switch(now, cell) or plot_button(now, view, cell)]
    if not view.panels and numbers_on_show(now, view) is Numbers.ROW:
        offered.append(Control(label="Show its equation", request=["follow", cell]))
    return [button for button in offered if button]


def input_switch(now: Snapshot, cell: Cell) -> Control | None:
    names = now.data.all_input_names
    if (
        (cell.kind, cell.layer) != (LAYER_INPUT.kind, 0)
        or cell.column >= len(names)
        or len(names) < 2
    ):
        return None
    name = names[cell.column]
    is_off = name in now.settings.inputs_off
    label = "Switch this input on" if is_off else "Switch this input off"
    return Control(label=label, request=["switch_input", name, is_off])


def plot_button(now: Snapshot, view: View, cell: Cell) -> Control | None:
    if is_trying(now, view) or (view.panels and "traces" not in view.panels):
        return None
    trace = Trace.of(cell, now.working)
    others = [each for each in view.traces if each != trace and each.is_in(now.working)]
    return Control(label="Plot it over time", request=["plot", [*others, trace]])


@command
def follow(viewer: Viewer, address: Address) -> None:
    viewer.experiment.follow(Cell(*address))
    if not is_trying(viewer.snapshot, viewer.view):
        viewer.view = replace(viewer.view, page=WORK_IT_OUT)


@command
def set_weight(viewer: Viewer, address: Address, text: str) -> None:
    viewer.experiment.set_weight(Cell(*address), read_number(text))
