"""What a run is doing now, in a sentence. A diagnosis, if there is one, says more.

The line at the foot of the screen: what is happening, or what is wrong.

Commands that change the experiment.
"""

import time
from dataclasses import replace
from typing import NamedTuple, NotRequired, TypedDict

import numpy as np

from ...engine.formatting import count, number
from ...engine.matrices import Layers, Matrix
from ...engine.network import weight_label
from ...engine.stopping import Outcome
from ...experiment.course import Numbers
from ...experiment.diagnosis.diagnose import known_diagnosis
from ...experiment.diagnosis.symptoms import why_it_is_best
from ...experiment.findings import AT_ITS_BEST, EXAMINING, Diagnosis
from ...experiment.settings.declarations import LOSS, MOST_EPOCHS
from ...experiment.snapshot import BY_PHASE, Snapshot
from ...experiment.studies import OPENING
from ...explain.equations import phases, sentence
from ..shared.caption import Control
from ..shared.commands import command
from ..shared.layout import numbers_on_show
from ..shared.settings_menu import eta_offer
from ..shared.view_state import View, Viewer

FLAT, FAST = 0.02, 0.25  # shares by which the error has changed lately
JUMPY = 0.1  # likewise, from one epoch to the next
MOVING = 0.01  # likewise, for the weights
FEWEST_EPOCHS = 4


class Narration(NamedTuple):
    title: str
    text: str


def narrate(now: Snapshot) -> Narration:
    edited_at = now.timeline.epochs_before_last_edit(now.state.updates)
    curve = curve_on_show(now)[edited_at or 0 :]
    if edited_at is not None and len(curve) < FEWEST_EPOCHS:
        was = f" Before the edit, it was {number(now.sse[edited_at - 1])}." if edited_at else ""
        return Narration("After the edit", f"The SSE is {number(now.network.sse(now.data))}.{was}")
    if len(curve) < FEWEST_EPOCHS:
        return Narration("Starting", "Each update moves every weight a little, against its error.")
    epochs = min(max(10, len(curve) // 10), len(curve) // 2)
    # Medians, since with small batches no two epochs are alike.
    before = float(np.median(curve[-epochs - 1 :][: 1 + epochs // 4]))
    latest = float(np.median(curve[-1 - epochs // 4 :]))
    fall = 1 - latest / before if before else 0.0
    lately = f"in the last {count(epochs, 'epoch')}"
    is_high = now.latest_sse > 0.4 * now.data.guessing_sse

    recent = curve[-epochs - 1 :]
    if fall < FAST and np.mean(np.diff(recent) > JUMPY * recent[:-1]) >= 0.25:
        text = f"The error has often gone up, as well as down, {lately}."
        if now.timeline.per_epoch > 1:
            text += " With small batches, some of that is normal."
        return Narration("Jumping about", text)
    if fall < -FLAT:
        text = f"The error has risen {lately}. A smaller η or α makes smaller moves."
        return Narration("Going uphill", text)
    if fall < FLAT and is_high:
        return Narration("On a plateau", f"The error is hardly moving{under_it(now, epochs)}")
    if fall < FLAT:
        return Narration("Levelling off", f"The error has hardly moved {lately}.")
    fallen = f"The error has fallen by about {min(fall, 0.99):.0%} {lately}."
    if gets_all_right(now):
        text = "Every training pattern is on the right side; the answers are growing surer."
        return Narration("Fine-tuning", f"{text} {fallen}")
    if is_high and was_flat(curve[: -epochs - 1], epochs):
        return Narration("Off the plateau", f"{fallen} Larger weights pass back larger deltas.")
    return Narration("Falling fast" if fall > FAST else "Falling", fallen)


def curve_on_show(now: Snapshot) -> Matrix:
    """Or a multiple of it."""
    if now.yardstick.measure == LOSS and now.timeline.loss_per_sse is None:
        return now.timeline.loss.values[: now.epoch]
    return now.sse


def was_flat(curve: Matrix, epochs: int) -> bool:
    """For a long while, and until not long ago."""
    if len(curve) < 4 * epochs:
        return False
    return bool(curve[len(curve) * 2 // 3] > (1 - FLAT) * curve[len(curve) // 3])


def gets_all_right(now: Snapshot) -> bool:
    return now.data.labels is not None and now.network.accuracy(now.data) == 1


def under_it(now: Snapshot, epochs: int) -> str:
    """The end of a sentence: which unit's weights are growing fastest, if any are."""
    run = now.timeline
    earlier = run.checkpoints[(now.state.updates - epochs * run.per_epoch) // run.gap]
    then, present = (unit_sizes(state.weights) for state in (earlier, now.state))
    names = [name for layer in now.working.unit_names[1:] for name in layer]
    unit = int(np.argmax(present - then))
    if not present[unit] > (1 + MOVING) * then[unit]:
        moves = [ours - theirs for ours, theirs in zip(now.state.weights, earlier.weights)]
        if unit_sizes(moves).max() > MOVING * then.max():
            return ", but the weights are still shifting."
        return ", and so are the weights: the patterns pull them different ways, or not at all."
    growth = f"from {number(then[unit], 3)} to {number(present[unit], 3)}"
    since = f"since epoch {earlier.updates // run.per_epoch:,}"
    return f", but the weights into {names[unit]} are growing: {growth} in size {since}."


def unit_sizes(weights: Layers) -> Matrix:
    """The length of each unit's weights, its bias among them."""
    return np.concatenate([np.linalg.norm(w, axis=0) for w in weights])


class Line(TypedDict):
    tone: str  # error, bad, good, phase or prompt; or empty
    title: str
    text: str
    button: NotRequired[Control]
    dismiss: NotRequired[Control]


class StripState(TypedDict):
    lines: list[Line]
    live: bool  # a screen reader may read it out


def say(title: str, text: str, tone: str = "", button: Control | None = None) -> Line:
    line = Line(tone=tone, title=title, text=text)
    if button:
        line["button"] = button
    return line


class Strip:
    """It remembers what it said of the run: in training, a second's calm keeps that readable."""

    def __init__(self) -> None:
        self._diagnosis: Diagnosis | None = None
        self._narration = Narration("", "")
        self._run, self._calm_until = 0, 0.0

    def __call__(self, now: Snapshot, view: View) -> StripState:
        self._look_at(now)
        candidates = self._trouble(now, view), phase_line(now, view), edit_line(now)
        lines = [line for line in candidates if line]
        if not lines and (not view.panels or "matrices" in view.panels):
            lines.append(progress(now, view, self._narration))
        prompt = view.prompt if view.prompt_is_true_of(now) else ""
        # A lecture keeps its title and its way to the next scene.
        if prompt or (view.scene and view.scene.title and (not view.prompt or view.scenes_in_turn)):
            lines.insert(0, prompt_line(view, prompt))
        if view.remark and view.remark.is_true_of(now.plan):
            lines.insert(0, say("Your data", view.remark.text, "prompt"))
        return StripState(lines=lines, live=not now.busy)

    def _look_at(self, now: Snapshot) -> None:
        calm = now.running and now.timeline.number == self._run
        if not calm or time.monotonic() > self._calm_until:
            self._diagnosis, self._narration = known_diagnosis(now), narrate(now)
            self._run, self._calm_until = now.timeline.number, time.monotonic() + 1

    def _trouble(self, now: Snapshot, view: View) -> Line | None:
        if view.notice:
            dismiss = Control(label="Dismiss", request=["dismiss"])
            return say("That did not work", view.notice, "error", dismiss)
        if OPENING in now.jobs:
            text = "The run is worked out again, so that you can rewind it."
            cancel = Control(label="Cancel", request=["cancel", OPENING])
            return say(f"Opening… {now.jobs[OPENING].done:.0%}", text, button=cancel)
        diagnosis = self._diagnosis
        if diagnosis and view.dismissed != (now.timeline.number, diagnosis.name):
            return diagnosis_line(diagnosis, now)
        if EXAMINING in now.jobs and now.jobs[EXAMINING].done and not now.running:
            return say(
                "Looking for the cause…", "Some changes are being tried, a few runs of each."
            )
        offer = eta_offer(now)
        if offer and not now.running and now.state.updates == 0:
            return say("This needs another learning rate", offer["text"], button=offer["button"])
        return None


def prompt_line(view: View, prompt: str) -> Line:
    scene, in_turn = view.scene, view.scenes_in_turn
    if scene is None or not scene.title:
        return say("Try this", prompt, "prompt")
    if not in_turn:
        return say(scene.title, prompt, "prompt")
    place = in_turn.index(scene) + 1
    onward = Control(label="Next scene", request=["turn_by", 1]) if place < len(in_turn) else None
    return say(f"{place} of {len(in_turn)}: {scene.title}", prompt, "prompt", onward)


def diagnosis_line(diagnosis: Diagnosis, now: Snapshot) -> Line:
    tone = "" if diagnosis.name == AT_ITS_BEST else "bad"
    line = say(diagnosis.headline, diagnosis.message, tone)
    if diagnosis.remedy:
        request = ["remedy", diagnosis.changes, diagnosis.back_to, diagnosis.undo_from]
        line["button"] = Control(label=diagnosis.remedy, request=request)
    request = ["dismiss_diagnosis", now.timeline.number, diagnosis.name]
    line["dismiss"] = Control(label="Dismiss", request=request)
    return line


def edit_line(now: Snapshot) -> Line | None:
    typed = now.edit_to_undo
    if typed is None or now.running:
        return None
    _, layer, row, column = typed.cell
    name = weight_label(now.network.sizes, layer, row, column)
    old, new = (state.weights[layer][row, column] for state in (typed.state_before, now.state))
    text = f"You changed the weight {name} from {number(old)} to {number(new)}."
    return say("Edited", text, button=Control(label="Undo the edit", request=["undo_edit"]))


def phase_line(now: Snapshot, view: View) -> Line | None:
    has_an_equation = numbers_on_show(now, view) is Numbers.ONE
    phase = now.equation_place.phase if has_an_equation else now.focus.phase
    if phase is None:
        return None
    order = phases(now.working.depth)
    title = f"Phase {phase + 1} of {len(order)}"
    if now.focus.guessing and phase == now.focus.phase:
        title += ": what will it give?"
    unveil = None
    if not has_an_equation:
        unveil = Control(label="Show all numbers", request=["unveil"])
    return say(title, sentence(now.working, order[phase]), "phase", unveil)


def progress(now: Snapshot, view: View, narration: Narration) -> Line:
    if now.running:
        return say(*narration)
    if now.is_looking_back:
        why = why_it_is_best(now)
        if why:
            return say("This was the best network", why, "good")
        text = "Nothing is lost. If you train on from here, the rest stays as a grey ghost."
        return say(f"Looking back at epoch {now.epoch:,} of {now.timeline.epochs:,}", text)
    if now.timeline.remark:
        return say("About this file", now.timeline.remark)
    if now.outcome is Outcome.SOLVED:
        text = (
            f"The last epoch's SSE was {number(now.latest_sse)}; the goal is {now.settings.goal:g}."
        )
        return say("Solved", f"{text} Drag the timeline to see how, or Train to go on.", "good")
    if now.epoch == MOST_EPOCHS:
        return say("That is as long as a run can be", "Press Reset to start again.")
    if now.outcome is Outcome.STALLED:
        epochs = count(now.settings.patience, "epoch")
        text = f"The test error has not clearly fallen in the last {epochs}. Press Train to go on."
        return say("Stopped early", text)
    if now.outcome:
        return say("Stopped at the epoch limit", f"{narration.text} Press Train to go on.")
    if now.state.updates:
        return say(*narration)
    text = "Train shows the network learning."
    if view.by in BY_PHASE:
        text += " Step follows one update, move by move."
    if "scenes" in view.controls and not view.prompt:
        text += " New here? Open Guide & scenes."
    return say("Ready", text)


@command
def undo_edit(viewer: Viewer) -> None:
    viewer.experiment.undo_edit()


@command
def remedy(
    viewer: Viewer, changes: dict[str, object], back_to: int | None, undo_from: int | None
) -> None:
    """What the button said, even if the run has moved on since."""
    viewer.experiment.remedy(changes, back_to, undo_from)


@command
def dismiss(viewer: Viewer) -> None:
    viewer.view = replace(viewer.view, notice="")


@command
def dismiss_diagnosis(viewer: Viewer, run: int, name: str) -> None:
    viewer.view = replace(viewer.view, dismissed=(run, name))
