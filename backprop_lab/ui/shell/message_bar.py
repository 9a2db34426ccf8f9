"""The message bar, at the foot of the screen, says what a run is doing or what has gone wrong.

`MessageBar` chooses the lines to show. A diagnosis says why a run is failing, and `narrate`
describes a run that has none. A scene is a saved moment of an experiment, with a prompt that says
what to try, and a lecture is a series of scenes. SSE is the sum of squared errors.
"""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, NotRequired, TypedDict

import numpy as np

from ...engine.formatting import count, number
from ...engine.matrices import Layers, Matrix
from ...engine.network import weight_label
from ...engine.stopping import Outcome
from ...experiment.diagnosis.causes import explain_best_epoch
from ...experiment.diagnosis.diagnose import known_diagnosis
from ...experiment.findings import AS_GOOD_AS_IT_GETS, EXAMINING, Diagnosis
from ...experiment.settings.declarations import LOSS, MOST_EPOCHS
from ...experiment.snapshot import PHASE_STEP_SIZES, Snapshot
from ...experiment.studies import OPENING
from ...explain.equations import phases, sentence
from ..many_runs.study_charts import cancel
from ..shared.caption import Control
from ..shared.commands import Commands, request_for
from ..shared.layout import matrix_layout_of
from ..shared.settings_menu import eta_offer
from ..shared.view_state import MatrixLayout, View, Viewer
from ..teach.lecture import turn_by
from ..work_it_out.matrix_panel import unveil

# These thresholds are rules of thumb.
FLAT, FAST = 0.02, 0.25  # a recent relative fall in the error is flat below FLAT, fast above FAST
JUMP = 0.1  # a relative rise in the error of this size, from one epoch to the next, is a jump
OFTEN = 0.25  # the error is jumping about if this fraction of the recent epochs are jumps
MOVING = 0.01  # the weights are moving if they have recently changed by this fraction
HIGH = 0.4  # an SSE is high above this fraction of the SSE of always predicting the mean target
FEWEST_EPOCHS = 4  # a shorter curve has no trend to describe
READING_SECONDS = 1  # during training, a message stays for this long so that it can be read

Tone = Literal["", "error", "bad", "good", "phase", "prompt"]  # each is a CSS class
COMMANDS = Commands[Viewer]()


class Narration(NamedTuple):
    title: str
    text: str


def narrate(snapshot: Snapshot) -> Narration:
    """Describe the recent trend of the error curve."""
    edited_at = snapshot.timeline.epochs_before_last_edit(snapshot.state.updates)
    curve = displayed_curve(snapshot)[edited_at or 0 :]
    if edited_at is not None and len(curve) < FEWEST_EPOCHS:
        text = f"The SSE is {number(snapshot.network.sse(snapshot.data))}."
        if edited_at:
            text += f" Before the edit, it was {number(snapshot.sse[edited_at - 1])}."
        return Narration("After the edit", text)
    if len(curve) < FEWEST_EPOCHS:
        return Narration("Starting", "Each update moves every weight a little, against its error.")
    # Look at the last tenth of the curve: at least 10 epochs, but no more than half of it.
    epochs = min(max(10, len(curve) // 10), len(curve) // 2)
    recent, quarter = curve[-epochs - 1 :], 1 + epochs // 4
    # With small batches the curve is noisy, so medians are compared.
    before, latest = float(np.median(recent[:quarter])), float(np.median(recent[-quarter:]))
    fall = 1 - latest / before if before else 0.0
    lately = f"in the last {count(epochs, 'epoch')}"
    is_high = snapshot.latest_sse > HIGH * snapshot.data.guessing_sse

    jumps = np.diff(recent) > JUMP * recent[:-1]
    if fall < FAST and np.mean(jumps) >= OFTEN:
        text = f"The error has often gone up, as well as down, {lately}."
        if snapshot.timeline.per_epoch > 1:
            text += " With small batches, some of that is normal."
        return Narration("Jumping about", text)
    if fall < -FLAT:
        text = f"The error has risen {lately}. A smaller η or α makes smaller moves."
        return Narration("Going uphill", text)
    if fall < FLAT and is_high:
        text = f"The error is hardly moving{plateau_detail(snapshot, epochs)}"
        return Narration("On a plateau", text)
    if fall < FLAT:
        return Narration("Levelling off", f"The error has hardly moved {lately}.")
    fallen = f"The error has fallen by about {min(fall, 0.99):.0%} {lately}."
    if gets_all_right(snapshot):
        text = "Every training pattern is on the right side; the answers are growing surer."
        return Narration("Fine-tuning", f"{text} {fallen}")
    if is_high and was_flat(curve[: -epochs - 1], epochs):
        return Narration("Off the plateau", f"{fallen} Larger weights pass back larger deltas.")
    return Narration("Falling fast" if fall > FAST else "Falling", fallen)


def displayed_curve(snapshot: Snapshot) -> Matrix:
    """Return the curve that the chart shows, up to a constant factor."""
    loss_is_a_multiple_of_sse = snapshot.timeline.loss_per_sse is not None
    if snapshot.metric.measure == LOSS and not loss_is_a_multiple_of_sse:
        return snapshot.timeline.loss.values[: snapshot.epoch]
    return snapshot.sse


def was_flat(curve: Matrix, epochs: int) -> bool:
    """Say whether the error hardly fell in the middle third of a curve far longer than `epochs`."""
    if len(curve) < 4 * epochs:
        return False
    return bool(curve[len(curve) * 2 // 3] > (1 - FLAT) * curve[len(curve) // 3])


def gets_all_right(snapshot: Snapshot) -> bool:
    return snapshot.data.labels is not None and snapshot.network.accuracy(snapshot.data) == 1


def plateau_detail(snapshot: Snapshot, epochs: int) -> str:
    """Finish the sentence about a plateau, by saying what the weights are doing."""
    run = snapshot.timeline
    earlier_updates = snapshot.state.updates - epochs * run.per_epoch
    earlier = run.checkpoints[earlier_updates // run.checkpoint_gap]
    earlier_norms, norms = (weight_norms(state.weights) for state in (earlier, snapshot.state))
    names = [name for layer in snapshot.working.unit_names[1:] for name in layer]
    unit = int(np.argmax(norms - earlier_norms))
    is_growing = norms[unit] > (1 + MOVING) * earlier_norms[unit]
    if not is_growing:
        moves = [new - old for new, old in zip(snapshot.state.weights, earlier.weights)]
        if weight_norms(moves).max() > MOVING * earlier_norms.max():
            return ", but the weights are still shifting."
        return ", and so are the weights: the patterns pull them different ways, or not at all."
    growth = f"from {number(earlier_norms[unit], 3)} to {number(norms[unit], 3)}"
    since = f"since epoch {earlier.updates // run.per_epoch:,}"
    return f", but the weights into {names[unit]} are growing: {growth} in size {since}."


def weight_norms(weights: Layers) -> Matrix:
    """Return the Euclidean norm of the weights into each unit, including its bias."""
    return np.concatenate([np.linalg.norm(w, axis=0) for w in weights])


class Line(TypedDict):
    tone: Tone
    title: str
    text: str
    button: NotRequired[Control]
    dismiss: NotRequired[Control]


class StripState(TypedDict):
    lines: list[Line]
    live: bool  # whether a screen reader should read out each change


def message_line(title: str, text: str, tone: Tone = "", button: Control | None = None) -> Line:
    line = Line(tone=tone, title=title, text=text)
    if button:
        line["button"] = button
    return line


class MessageBar:
    """The bar remembers its last message, so that the text does not flicker during training."""

    def __init__(self) -> None:
        self._diagnosis: Diagnosis | None = None
        self._narration = Narration("", "")
        self._run_number, self._hold_until = 0, 0.0

    def __call__(self, snapshot: Snapshot, view: View) -> StripState:
        self._refresh(snapshot)
        candidates = self._trouble(snapshot, view), phase_line(snapshot, view), edit_line(snapshot)
        lines = [line for line in candidates if line]
        if not lines and (not view.panels or "matrices" in view.panels):
            lines.append(progress(snapshot, view, self._narration))
        prompt = view.prompt if view.prompt_applies_to(snapshot) else ""
        # A lecture keeps its title and its Next button even when the prompt no longer applies.
        has_title = view.scene is not None and bool(view.scene.title)
        keeps_title = has_title and (not view.prompt or bool(view.lecture_scenes))
        if prompt or keeps_title:
            lines.insert(0, prompt_line(view, prompt))
        if view.remark and view.remark.applies_to(snapshot.plan):
            lines.insert(0, message_line("Your data", view.remark.text, "prompt"))
        return StripState(lines=lines, live=not snapshot.busy)

    def _refresh(self, snapshot: Snapshot) -> None:
        is_same_training = snapshot.running and snapshot.timeline.number == self._run_number
        if not is_same_training or time.monotonic() > self._hold_until:
            self._diagnosis, self._narration = known_diagnosis(snapshot), narrate(snapshot)
            self._run_number = snapshot.timeline.number
            self._hold_until = time.monotonic() + READING_SECONDS

    def _trouble(self, snapshot: Snapshot, view: View) -> Line | None:
        if view.notice:
            button = Control(label="Dismiss", request=request_for(dismiss))
            return message_line("That did not work", view.notice, "error", button)
        if OPENING in snapshot.jobs:
            text = "The run is worked out again, so that you can rewind it."
            button = Control(label="Cancel", request=request_for(cancel, OPENING))
            return message_line(f"Opening… {snapshot.jobs[OPENING].done:.0%}", text, button=button)
        diagnosis = self._diagnosis
        if diagnosis and view.dismissed != (snapshot.timeline.number, diagnosis.name):
            return diagnosis_line(diagnosis, snapshot)
        examining = snapshot.jobs.get(EXAMINING)  # its `done` is the fraction that is complete
        if examining is not None and examining.done and not snapshot.running:
            text = "Some changes are being tried, a few runs of each."
            return message_line("Looking for the cause…", text)
        offer = eta_offer(snapshot)
        if offer and not snapshot.running and snapshot.state.updates == 0:
            title = "This needs another learning rate"
            return message_line(title, offer["text"], button=offer["button"])
        return None


def prompt_line(view: View, prompt: str) -> Line:
    scene, lecture = view.scene, view.lecture_scenes
    if scene is None or not scene.title:
        return message_line("Try this", prompt, "prompt")
    if not lecture:
        return message_line(scene.title, prompt, "prompt")
    position = lecture.index(scene) + 1
    next_button = None
    if position < len(lecture):
        next_button = Control(label="Next scene", request=request_for(turn_by, 1))
    title = f"{position} of {len(lecture)}: {scene.title}"
    return message_line(title, prompt, "prompt", next_button)


def diagnosis_line(diagnosis: Diagnosis, snapshot: Snapshot) -> Line:
    tone: Tone = "" if diagnosis.name == AS_GOOD_AS_IT_GETS else "bad"
    line = message_line(diagnosis.headline, diagnosis.message, tone)
    if diagnosis.remedy:
        request = request_for(remedy, diagnosis.changes, diagnosis.back_to, diagnosis.undo_from)
        line["button"] = Control(label=diagnosis.remedy, request=request)
    request = request_for(dismiss_diagnosis, snapshot.timeline.number, diagnosis.name)
    line["dismiss"] = Control(label="Dismiss", request=request)
    return line


def edit_line(snapshot: Snapshot) -> Line | None:
    typed = snapshot.edit_to_undo
    if typed is None or snapshot.running:
        return None
    _, layer, row, column = typed.cell
    name = weight_label(snapshot.network.sizes, layer, row, column)
    old, new = (state.weights[layer][row, column] for state in (typed.state_before, snapshot.state))
    text = f"You changed the weight {name} from {number(old)} to {number(new)}."
    undo = Control(label="Undo the edit", request=request_for(undo_edit))
    return message_line("Edited", text, button=undo)


def phase_line(snapshot: Snapshot, view: View) -> Line | None:
    """Describe the phase (the stage of one update) that is shown, if there is one."""
    has_an_equation = matrix_layout_of(snapshot, view) is MatrixLayout.ONE
    phase = snapshot.equation_place.phase if has_an_equation else snapshot.focus.phase
    if phase is None:
        return None
    order = phases(snapshot.working.depth)
    title = f"Phase {phase + 1} of {len(order)}"
    # While the user is guessing, the result of the phase is hidden.
    if snapshot.focus.guessing and phase == snapshot.focus.phase:
        title += ": what will it give?"
    button = None
    if not has_an_equation:
        button = Control(label="Show all numbers", request=request_for(unveil))
    return message_line(title, sentence(snapshot.working, order[phase]), "phase", button)


def progress(snapshot: Snapshot, view: View, narration: Narration) -> Line:
    if snapshot.running:
        return message_line(*narration)
    if snapshot.is_looking_back:
        why = explain_best_epoch(snapshot)
        if why:
            return message_line("This was the best network", why, "good")
        text = "Nothing is lost. If you train on from here, the rest stays as a grey ghost."
        title = f"Looking back at epoch {snapshot.epoch:,} of {snapshot.timeline.epochs:,}"
        return message_line(title, text)
    if snapshot.timeline.remark:
        return message_line("About this file", snapshot.timeline.remark)
    if snapshot.outcome is Outcome.SOLVED:
        sse, goal = number(snapshot.latest_sse), snapshot.settings.goal
        text = f"The last epoch's SSE was {sse}; the goal is {goal:g}."
        text += " Drag the timeline to see how, or Train to go on."
        return message_line("Solved", text, "good")
    if snapshot.epoch == MOST_EPOCHS:
        return message_line("That is as long as a run can be", "Press Reset to start again.")
    if snapshot.outcome is Outcome.STALLED:
        epochs = count(snapshot.settings.patience, "epoch")
        text = f"The test error has not clearly fallen in the last {epochs}. Press Train to go on."
        return message_line("Stopped early", text)
    if snapshot.outcome:
        return message_line("Stopped at the epoch limit", f"{narration.text} Press Train to go on.")
    if snapshot.state.updates:
        return message_line(*narration)
    text = "Train shows the network learning."
    if view.step_size in PHASE_STEP_SIZES:
        text += " Step follows one update, move by move."
    if "scenes" in view.controls and not view.prompt:
        text += " New here? Open Guide & scenes."
    return message_line("Ready", text)


@COMMANDS.add
def undo_edit(viewer: Viewer) -> None:
    viewer.experiment.undo_edit()


@COMMANDS.add
def remedy(
    viewer: Viewer, changes: Mapping[str, object], back_to: int | None, undo_from: int | None
) -> None:
    """Apply a diagnosis's remedy as its button offered it. Diagnosis explains the arguments."""
    viewer.experiment.remedy(changes, back_to, undo_from)


@COMMANDS.add
def dismiss(viewer: Viewer) -> None:
    viewer.view = replace(viewer.view, notice="")


@COMMANDS.add
def dismiss_diagnosis(viewer: Viewer, run: int, name: str) -> None:
    viewer.view = replace(viewer.view, dismissed=(run, name))
