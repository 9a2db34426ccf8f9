"""The buttons, the status and the sliders."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from ...engine import validation
from ...engine.formatting import percent
from ...engine.stopping import Outcome
from ...experiment.course import WORK_IT_OUT, Numbers
from ...experiment.metrics import BY_ACCURACY
from ...experiment.settings.declarations import SETTINGS
from ...experiment.snapshot import BY_PHASE, MOVES, Snapshot
from ..shared.caption import Options
from ..shared.commands import command
from ..shared.layout import SLIDERS, numbers_on_show
from ..shared.view_state import View, Viewer

SPEEDS = (1, 3, 10, 50, 200, 1000)


class TransportState(TypedDict):
    running: bool
    by: str
    sizes: Options
    speed: str
    speeds: Options | None
    new_weights: bool


def transport(now: Snapshot, view: View) -> TransportState:
    sizes = step_sizes(now, view)
    return TransportState(
        running=now.running,
        by=view.by if view.by in sizes else "epoch",
        sizes=list(sizes.items()),
        speed=now.settings.text("speed"),
        speeds=speeds(now) if "speed" in view.controls else None,
        new_weights="new_weights" in view.controls,
    )


class StatusState(TypedDict):
    text: str
    tone: str
    running: bool


def status(now: Snapshot, view: View) -> StatusState:
    """It measures the weights on show, so it agrees with the matrices and the pictures."""
    outcome = now.outcome
    if outcome in (Outcome.OUT_OF_EPOCHS, Outcome.STALLED) and now.running:
        outcome = None  # the user has taken it past the limit
    parts, tone = [f"Epoch {now.epoch}", f"{now.yardstick.title} {reading_text(now)}"], ""
    if outcome:
        parts.append(outcome.capitalize())
        tone = {Outcome.SOLVED: "good", Outcome.STALLED: ""}.get(outcome, "bad")
    return StatusState(text=" · ".join(parts), tone=tone, running=now.running)


def reading_text(now: Snapshot) -> str:
    value, decimals = now.reading, max(4, now.settings.decimals or 0)
    if now.yardstick == BY_ACCURACY:
        return percent(value)
    if not math.isfinite(value):
        return "too big"
    if 0.001 <= value < 100:
        return f"{value:.{decimals}f}"
    if 100 <= value < 1e5:
        return f"{value:.{decimals - 3}f}"
    return f"{value:.{decimals - 2}e}"


def step_sizes(now: Snapshot, view: View) -> dict[str, str]:
    sizes = {"phase": "by phase"}
    if now.timeline.per_epoch > 1:
        sizes["batch"] = "by pattern" if now.settings.batch_size == 1 else "by batch"
    sizes["epoch"] = "by epoch"
    if view.lecture or view.by == "guess":
        sizes["guess"] = "ask, then show"
    return sizes


def speeds(now: Snapshot) -> Options:
    numbers: set[float] = set(SPEEDS)
    if now.settings.speed != "max":
        numbers.add(now.settings.speed)
    options = []
    for n in sorted(numbers):
        unit = "epoch/s" if n == 1 else "epochs/s"
        options.append((SETTINGS["speed"].write(n), f"{n:,g} {unit}"))
    return [*options, ("max", "full speed")]


class SliderState(TypedDict):
    name: str
    label: str
    hint: str
    stops: Sequence[float]
    at: int  # the nearest stop
    text: str  # the exact value


class SlidersState(TypedDict):
    sliders: list[SliderState]


def sliders(now: Snapshot, view: View) -> SlidersState:
    return SlidersState(sliders=[slider(name, now) for name in SLIDERS if name in view.controls])


def slider(name: str, now: Snapshot) -> SliderState:
    setting, layers = SETTINGS[name], now.settings.layers
    label, hint, stops = setting.label, setting.hint, setting.slider
    value = getattr(now.settings, name)
    if name == "hidden":  # the menu has every layer, and the slider only the first
        label, hint, stops = "Hidden units", "Starts again from the same seed", list(range(33))
        value = layers[0] if layers else 0
    at = min(range(len(stops)), key=lambda k: abs(stops[k] - value))
    text = now.settings.text(name)
    return SliderState(name=name, label=label, hint=hint, stops=stops, at=at, text=text)


@command
def play(viewer: Viewer) -> None:
    viewer.experiment.play()


@command
def pause(viewer: Viewer) -> None:
    viewer.experiment.pause()


@command
def come_into_sight(viewer: Viewer) -> None:
    viewer.experiment.pause_if_abandoned()


@command
def reset(viewer: Viewer) -> None:
    viewer.experiment.reset()


@command
def new_weights(viewer: Viewer) -> None:
    viewer.experiment.new_weights()


@command
def forward(viewer: Viewer) -> None:
    now, by = viewer.snapshot, viewer.view.by
    phase = now.equation_place.phase
    is_reading = numbers_on_show(now, viewer.view) is Numbers.ONE and now.focus.phase is None
    if by in BY_PHASE and is_reading and phase > 0:  # the walk sets out from the equation on show
        viewer.experiment.go_to(now.state.updates, phase)
    viewer.experiment.forward(by)
    turn_to_the_walk(viewer)


@command
def back(viewer: Viewer) -> None:
    viewer.experiment.back(viewer.view.by)
    turn_to_the_walk(viewer)


def turn_to_the_walk(viewer: Viewer) -> None:
    if viewer.snapshot.focus.phase is not None:
        viewer.view = replace(viewer.view, page=WORK_IT_OUT)


@command
def slide(viewer: Viewer, name: str, value: float, in_mid_drag: bool) -> None:
    changes: dict[str, object] = {validation.choice(name, "slider", SLIDERS): value}
    if name == "hidden" and value:  # the slider is for the first hidden layer
        changes[name] = (value, *viewer.snapshot.settings.layers[1:])
    viewer.experiment.configure(changes, in_mid_drag=in_mid_drag)


@command
def set_step_size(viewer: Viewer, by: str) -> None:
    viewer.view = replace(viewer.view, by=validation.choice(by, "step size", MOVES))
