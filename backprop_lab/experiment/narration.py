"""What a run is doing now, in a sentence. A diagnosis, if there is one, says more."""

from typing import NamedTuple

import numpy as np

from ..engine.display import count, number
from ..engine.matrices import Layers, Matrix
from .settings import LOSS
from .snapshot import Snapshot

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
