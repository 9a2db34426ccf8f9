"""The runs that the chart shows beside the present run, and the labels that tell them apart.

A pin is a run that the user chose to keep. A ghost is an earlier run, which is kept automatically.
A scene is a saved experiment, and may bring pins of its own. `at` counts a run's weight updates.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..engine.formatting import count
from .plan import same_source
from .settings.declarations import SETTINGS, Declarations, settings_with_effect
from .settings.setting import Effect
from .timeline import Timeline

MOST_GHOSTS, MOST_PINS = 3, 5


@dataclass(frozen=True)
class Comparisons:
    pins: tuple[Timeline, ...] = ()
    ghosts: tuple[Timeline, ...] = ()  # The oldest comes first.
    from_scene: tuple[Timeline, ...] = ()  # the pins that came with a scene
    unwatched: frozenset[int] = frozenset()  # the `number` of each ghost that was hardly seen

    @property
    def runs(self) -> list[Timeline]:
        """The pins and the ghosts, in the order of the legend."""
        return [*self.pins, *reversed(self.ghosts)]

    def with_pin(self, run: Timeline) -> Comparisons:
        if not run.epochs:
            raise ValueError("There is no curve to pin yet: train first.")
        if len(self.pins) >= MOST_PINS:
            raise ValueError(f"The chart holds {MOST_PINS} pinned runs. Clear them to pin more.")
        return replace(self, pins=(*self.pins, run.up_to(run.end)))

    def with_pins_of_scene(self, runs: list[Timeline]) -> Comparisons:
        """Replace the last scene's pins. The user's own pins stay, as ghosts if room is short."""
        user_pins = [pin for pin in self.pins if pin not in self.from_scene]
        others = [pin for pin in user_pins if not any(are_same_run(pin, run) for run in runs)]
        # A run that the user has pinned already is not pinned a second time.
        pins = [next((pin for pin in user_pins if are_same_run(pin, run)), run) for run in runs]
        room = MOST_PINS - len(pins)
        new = tuple(pin for pin in pins if pin not in user_pins)
        kept = replace(self, pins=tuple(dict.fromkeys([*pins, *others[:room]])), from_scene=new)
        for pin in others[room:]:
            kept = kept.with_ghost(pin)
        return kept

    def with_ghost(self, run: Timeline, *, watched: bool = True) -> Comparisons:
        """To make room, drop the shortest ghost that was not watched, or else the oldest ghost."""
        if any(pin.end is run.end for pin in self.pins):  # The run is on the chart already.
            return self
        kept = self
        if len(self.ghosts) == MOST_GHOSTS:
            unwatched = [ghost for ghost in self.ghosts if ghost.number in self.unwatched]
            dropped = min(unwatched, key=lambda ghost: ghost.end.updates, default=self.ghosts[0])
            kept = self.without_ghost(dropped)
        if not watched:
            kept = replace(kept, unwatched=kept.unwatched | {run.number})
        return replace(kept, ghosts=(*kept.ghosts, run))

    def without_ghost(self, run: Timeline) -> Comparisons:
        ghosts = tuple(ghost for ghost in self.ghosts if ghost.number != run.number)
        return replace(self, ghosts=ghosts, unwatched=self.unwatched - {run.number})


def are_same_run(one: Timeline, other: Timeline) -> bool:
    """Two runs are the same if they have the same problem, training settings and curve."""
    differences = one.plan.settings.differences(other.plan.settings)
    stopping_and_display = settings_with_effect(Effect.LIMIT, Effect.DISPLAY)
    return (
        same_source(one.plan.source, other.plan.source)
        and differences <= stopping_and_display
        and np.array_equal(one.sse.values, other.sse.values)
    )


def changes_by_epoch(run: Timeline) -> list[tuple[float, str]]:
    """Return the epoch and a short description of each change that was made during the run."""
    return [(at / run.per_epoch, words) for at, words in changes_by_update(run).items()]


def changes_by_update(run: Timeline) -> dict[int, str]:
    eta, alpha = run.plan.settings.eta, run.plan.settings.alpha
    descriptions = {}
    for at, change in run.changes.items():
        words = []
        if change.eta != eta:
            words.append(Declarations.eta.in_words(change.eta))
        if change.alpha != alpha:
            words.append(Declarations.alpha.in_words(change.alpha))
        if change.edits:
            words.append("edit")
        if change.restore and change.restore.strayed:  # A file's weights replaced recomputed ones.
            words.append("saved weights")
        if words:
            descriptions[at] = ", ".join(words)
        eta, alpha = change.eta, change.alpha
    return descriptions


def describe_setting(run: Timeline, name: str) -> str:
    """Describe one setting. For η and α, the description includes later changes."""
    first = run.plan.settings.in_words(name)
    if SETTINGS[name].effect is not Effect.NEXT_UPDATE:  # Only η and α can change during a run.
        return first
    values, epochs = [getattr(run.plan.settings, name)], [0]
    for at, change in run.changes.items():
        if getattr(change, name) != values[-1]:
            values.append(getattr(change, name))
            epochs.append(at // run.per_epoch)
    # A slider leaves many values on its way, so only the extremes and the last are named.
    lowest, highest, last = values.index(min(values)), values.index(max(values)), len(values) - 1
    named = {lowest, highest, last} - {0}  # The value at index 0 is in `first` already.
    return first + "".join(f" → {values[k]:g} at {epochs[k]:,}" for k in sorted(named))


def describe_last_edit(run: Timeline) -> str:
    epoch = run.epochs_before_last_edit(run.end.updates)
    return "" if epoch is None else f"edit at {epoch:,}"


def legend(runs: list[Timeline]) -> list[str]:
    """Label runs on one problem, naming only the settings and edits in which they differ."""
    affect_training = settings_with_effect(Effect.RESTART, Effect.NEXT_UPDATE)
    names = [name for name in SETTINGS if name in affect_training]
    # Each topic is a list with one description for each run.
    topics = [[describe_setting(run, name) for run in runs] for name in names]
    topics.append([describe_last_edit(run) for run in runs])
    differing = [words for words in topics if len(set(words)) > 1]
    return [", ".join(words[k] for words in differing if words[k]) for k in range(len(runs))]


def unique_labels(labels: list[str], runs: list[Timeline], taken: str = "") -> list[str]:
    """Add the run's length, and then a number, to labels that are equal or already `taken`."""
    times_used = Counter([*labels, taken])
    seen: Counter[str] = Counter()
    distinct = []
    for label, run in zip(labels, runs):
        if times_used[label] > 1:
            label = f"{label}, {count(run.epochs, 'epoch')}"
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return distinct
