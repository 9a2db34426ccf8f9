"""Commands for the form of a worked example.

The page keeps what is typed, by key, and asks here how to lay it out and whether it will do.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NotRequired, TypedDict

from ...experiment import example
from ...experiment.example import Fault, Shape, Texts
from ...experiment.fitting import usual_settings
from ...experiment.pages import WORK_IT_OUT
from ...experiment.pasting import pasted_at
from ..panels.settings_menu import FieldState, field
from ..viewer import Viewer

# A corrected example keeps these, though the form does not ask for them.
KEPT = {
    *("optimizer", "weight_decay", "l1", "goal", "max_epochs", "patience", "speed"),
    *("seed", "weight_range", "scale", "held_out", "data_seed"),
}
SHAPING = {"biases", "notation"}
LAYERS = FieldState(
    name="layers", label="Layers", hint="Inputs first, as in 3-2-1", value="", options=None
)
PATTERNS = FieldState(name="patterns", label="Patterns", hint="How many", value="", options=None)


class GridState(TypedDict):
    title: str
    rows: list[str]
    columns: list[str]
    keys: list[list[str]]


class Answer(TypedDict):
    fault: str
    key: NotRequired[str]  # of the field or cell at fault
    grids: NotRequired[list[GridState]]
    texts: NotRequired[dict[str, str]]  # to put into the form


class Form(TypedDict):
    shape: list[FieldState]  # those that decide the grids
    settings: list[FieldState]
    empty: dict[str, str]
    present: dict[str, str]  # if the present problem is an example


def example_form(viewer: Viewer) -> Form:
    now = viewer.snapshot
    fields = [field(name, now.settings) for name in example.ASKED]
    return Form(
        shape=[LAYERS, PATTERNS, *(each for each in fields if each["name"] in SHAPING)],
        settings=[each for each in fields if each["name"] not in SHAPING],
        empty=example.empty_form(now.settings.notation),
        present=example.form_of(now.plan) if example.is_an_example(now.plan.source) else {},
    )


def lay_out_example(viewer: Viewer, texts: Texts) -> Answer:
    try:
        grids = Shape.of(texts).grids()
    except Fault as fault:
        return Answer(fault=str(fault), key=fault.key)
    states = [GridState(title=g.title, rows=g.rows, columns=g.columns, keys=g.keys) for g in grids]
    return Answer(fault="", grids=states)


def paste_into_example(viewer: Viewer, texts: Texts, key: str, pasted: str) -> Answer:
    try:
        changes = pasted_at(texts, key, pasted)
    except ValueError as error:
        return Answer(fault=f"Nothing was pasted. {error}", key=key)
    answer = lay_out_example(viewer, {**texts, **changes})  # it may have gained patterns
    answer["texts"] = changes
    return answer


def use_example(viewer: Viewer, texts: Texts) -> Answer:
    now = viewer.snapshot
    try:
        data, given = example.read_example(texts)
        if example.is_an_example(now.plan.source):
            chosen = now.settings.differences(usual_settings(now.plan.source))
            given = now.settings.only(chosen & KEPT) | given
            given["inputs_off"] = [n for n in now.settings.inputs_off if n in data.input_names]
        viewer.experiment.open(data, given)
    except Fault as fault:
        return Answer(fault=str(fault), key=fault.key)
    except ValueError as error:
        return Answer(fault=str(error))
    viewer.experiment.configure({"notation": given["notation"]})  # so that it is remembered
    prompt = "This is your example's first update. Press Step, or click a number."
    viewer.view = replace(viewer.view.for_another_problem(prompt), page=WORK_IT_OUT)
    return Answer(fault="")


COMMANDS: Sequence[Callable[..., object]] = [
    *(example_form, lay_out_example, paste_into_example, use_example),
]
