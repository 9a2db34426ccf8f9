"""The controls that drive training: the buttons (`transport`), the status line and the sliders.

The step size is how far the Step button goes. Its smallest is a phase, which is one stage of an
update. "guess" also goes by phases, but hides each result at first.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from ...engine import validation
from ...engine.formatting import percent
from ...engine.stopping import Outcome
from ...experiment.course import Page
from ...experiment.metrics import ACCURACY_METRIC
from ...experiment.settings.declarations import SETTINGS
from ...experiment.snapshot import PHASE_STEP_SIZES, STEP_SIZES, Snapshot
from ..shared.caption import Options
from ..shared.commands import Commands
from ..shared.layout import SLIDERS, matrix_layout_of
from ..shared.view_state import MatrixLayout, View, Viewer

SPEEDS = (1, 3, 10, 50, 200, 1000)  # epochs per second
# Links and files hold the identifier of a step size, so these labels can be reworded freely.
STEP_LABELS = {
    "phase": "by phase",
    "batch": "by batch",
    "epoch": "by epoch",
    "guess": "ask, then show",
}
OUTCOME_LABELS = {
    Outcome.SOLVED: "Solved",
    Outcome.OUT_OF_EPOCHS: "Out of epochs",
    Outcome.STALLED: "Stalled",
    Outcome.DIVERGED: "Diverged",
}

COMMANDS = Commands[Viewer]()


class TransportState(TypedDict):
    running: bool
    by: str  # the chosen step size
    sizes: Options
    speed: str
    speeds: Options | None  # None if the menu is not shown
    new_weights: bool  # whether that button is shown


def transport(snapshot: Snapshot, view: View) -> TransportState:
    sizes = step_sizes(snapshot, view)
    return TransportState(
        running=snapshot.running,
        by=view.step_size if view.step_size in sizes else "epoch",
        sizes=list(sizes.items()),
        speed=snapshot.settings.text("speed"),
        speeds=speeds(snapshot) if "speed" in view.controls else None,
        new_weights="new_weights" in view.controls,
    )


class StatusState(TypedDict):
    text: str
    tone: str  # "good", "bad" or ""
    running: bool


def status(snapshot: Snapshot, view: View) -> StatusState:
    """The status measures the weights that are shown, so it agrees with the other panels."""
    outcome = snapshot.outcome
    if outcome in (Outcome.OUT_OF_EPOCHS, Outcome.STALLED) and snapshot.running:
        outcome = None  # the user has trained past the limit
    parts = [f"Epoch {snapshot.epoch}", f"{snapshot.metric.title} {reading_text(snapshot)}"]
    tone = ""
    if outcome:
        parts.append(OUTCOME_LABELS[outcome])
        tone = {Outcome.SOLVED: "good", Outcome.STALLED: ""}.get(outcome, "bad")
    return StatusState(text=" · ".join(parts), tone=tone, running=snapshot.running)


def reading_text(snapshot: Snapshot) -> str:
    value, decimals = snapshot.metric_value, max(4, snapshot.settings.decimals or 0)
    if snapshot.metric == ACCURACY_METRIC:
        return percent(value)
    if not math.isfinite(value):
        return "too big"
    if 0.001 <= value < 100:
        return f"{value:.{decimals}f}"
    if 100 <= value < 1e5:
        return f"{value:.{decimals - 3}f}"
    return f"{value:.{decimals - 2}e}"


def step_sizes(snapshot: Snapshot, view: View) -> dict[str, str]:
    sizes = dict(STEP_LABELS)
    if snapshot.timeline.per_epoch == 1:
        del sizes["batch"]
    elif snapshot.settings.batch_size == 1:
        sizes["batch"] = "by pattern"
    if not view.lecture and view.step_size != "guess":
        del sizes["guess"]
    return sizes


def speeds(snapshot: Snapshot) -> Options:
    numbers: set[float] = set(SPEEDS)
    if snapshot.settings.speed != "max":
        numbers.add(snapshot.settings.speed)
    options = []
    for n in sorted(numbers):
        unit = "epoch/s" if n == 1 else "epochs/s"
        options.append((SETTINGS["speed"].write(n), f"{n:,g} {unit}"))
    return [*options, ("max", "full speed")]


class SliderState(TypedDict):
    name: str
    label: str
    hint: str
    stops: Sequence[float]  # the values that the slider can take
    at: int  # the index of the nearest stop
    text: str  # the exact value


class SlidersState(TypedDict):
    sliders: list[SliderState]


def sliders(snapshot: Snapshot, view: View) -> SlidersState:
    names = [name for name in SLIDERS if name in view.controls]
    return SlidersState(sliders=[slider(name, snapshot) for name in names])


def slider(name: str, snapshot: Snapshot) -> SliderState:
    setting, layers = SETTINGS[name], snapshot.settings.layers
    label, hint, stops = setting.label, setting.hint, setting.slider
    value = getattr(snapshot.settings, name)
    if name == "hidden":  # the menu sets every hidden layer, and the slider only the first
        label, hint, stops = "Hidden units", "Starts again from the same seed", list(range(33))
        value = layers[0] if layers else 0
    at = min(range(len(stops)), key=lambda k: abs(stops[k] - value))
    text = snapshot.settings.text(name)
    return SliderState(name=name, label=label, hint=hint, stops=stops, at=at, text=text)


@COMMANDS.add
def play(viewer: Viewer) -> None:
    viewer.experiment.play()


@COMMANDS.add
def pause(viewer: Viewer) -> None:
    viewer.experiment.pause()


@COMMANDS.add
def come_into_sight(viewer: Viewer) -> None:
    """The browser sends this when the workbench becomes visible again."""
    viewer.experiment.pause_if_abandoned()


@COMMANDS.add
def reset(viewer: Viewer) -> None:
    viewer.experiment.reset()


@COMMANDS.add
def new_weights(viewer: Viewer) -> None:
    viewer.experiment.new_weights()


@COMMANDS.add
def forward(viewer: Viewer) -> None:
    """Answer the Step button. This is not the network's forward pass."""
    snapshot, step_size = viewer.snapshot, viewer.view.step_size
    phase = snapshot.equation_place.phase
    shows_one_equation = matrix_layout_of(snapshot, viewer.view) is MatrixLayout.ONE
    begins_a_walk = step_size in PHASE_STEP_SIZES and snapshot.focus.phase is None
    if begins_a_walk and shows_one_equation and phase > 0:  # begin at the equation that is shown
        viewer.experiment.go_to(snapshot.state.updates, phase)
    viewer.experiment.forward(step_size)
    turn_to_equations(viewer)


@COMMANDS.add
def back(viewer: Viewer) -> None:
    viewer.experiment.back(viewer.view.step_size)
    turn_to_equations(viewer)


def turn_to_equations(viewer: Viewer) -> None:
    """Turn to the page of equations, if a walk through the update is under way."""
    if viewer.snapshot.focus.phase is not None:
        viewer.view = replace(viewer.view, page=Page.WORK_IT_OUT)


@COMMANDS.add
def slide(viewer: Viewer, name: str, value: float, in_mid_drag: bool) -> None:
    changes: dict[str, object] = {validation.choice(name, "slider", SLIDERS): value}
    if name == "hidden" and value:  # the slider is for the first hidden layer
        changes[name] = (value, *viewer.snapshot.settings.layers[1:])
    viewer.experiment.configure(changes, in_mid_drag=in_mid_drag)


@COMMANDS.add
def set_step_size(viewer: Viewer, size: str) -> None:
    viewer.view = replace(viewer.view, step_size=validation.choice(size, "step size", STEP_SIZES))
