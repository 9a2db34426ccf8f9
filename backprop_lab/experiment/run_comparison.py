"""The runs kept beside the present one: pins, which the user chose, and ghosts, which were left.

Words for what sets runs apart, and for what was changed during one.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ..engine.formatting import count
from .plan import same_source
from .settings.declarations import SETTINGS, Declarations, with_effect
from .settings.setting import Effect
from .timeline import Timeline

MOST_GHOSTS, MOST_PINS = 3, 5


@dataclass(frozen=True)
class Comparisons:
    pins: tuple[Timeline, ...] = ()
    ghosts: tuple[Timeline, ...] = ()  # oldest first
    from_scene: tuple[Timeline, ...] = ()  # those of the pins that came with a scene

    @property
    def runs(self) -> list[Timeline]:
        """In the legend's order."""
        return [*self.pins, *reversed(self.ghosts)]

    def with_pin(self, run: Timeline) -> Comparisons:
        if not run.epochs:
            raise ValueError("There is no curve to pin yet: train first.")
        if len(self.pins) >= MOST_PINS:
            raise ValueError(f"The chart holds {MOST_PINS} pinned runs. Clear them to pin more.")
        return replace(self, pins=(*self.pins, run.up_to(run.end)))

    def with_pins_of_scene(self, runs: list[Timeline]) -> Comparisons:
        """They replace the last scene's. The user's own pins stay, as ghosts if room is short."""
        own = [pin for pin in self.pins if pin not in self.from_scene]
        others = [pin for pin in own if not any(are_alike(pin, run) for run in runs)]
        pins = [next((pin for pin in own if are_alike(pin, run)), run) for run in runs]
        room = MOST_PINS - len(pins)
        new = tuple(pin for pin in pins if pin not in own)
        kept = replace(self, pins=tuple(dict.fromkeys([*pins, *others[:room]])), from_scene=new)
        for pin in others[room:]:
            kept = kept.with_ghost(pin)
        return kept

    def with_ghost(self, run: Timeline) -> Comparisons:
        """To make room, the shortest run that merely went by goes; failing that, the oldest."""
        if any(pin.end is run.end for pin in self.pins):
            return self
        kept = self
        if len(self.ghosts) == MOST_GHOSTS:
            passing = [ghost for ghost in self.ghosts if ghost.passing]
            leaving = min(passing, key=lambda ghost: ghost.end.updates, default=self.ghosts[0])
            kept = self.without_ghost(leaving)
        return replace(kept, ghosts=(*kept.ghosts, run))

    def without_ghost(self, run: Timeline) -> Comparisons:
        return replace(self, ghosts=tuple(ghost for ghost in self.ghosts if ghost is not run))


def are_alike(one: Timeline, other: Timeline) -> bool:
    """Do they have the same problem, the same way of training and the same curve?"""
    differences = one.plan.settings.differences(other.plan.settings)
    return (
        same_source(one.plan.source, other.plan.source)
        and differences <= with_effect(Effect.LIMIT, Effect.DISPLAY)
        and np.array_equal(one.sse.values, other.sse.values)
    )


def changes_made(run: Timeline) -> list[tuple[float, str]]:
    """The epoch of each change made in mid-run, and what it was."""
    return [(at / run.per_epoch, words) for at, words in changes_by_update(run).items()]


def changes_by_update(run: Timeline) -> dict[int, str]:
    eta, alpha = run.plan.settings.eta, run.plan.settings.alpha
    made = {}
    for at, change in run.changes.items():
        words = []
        if change.eta != eta:
            words.append(Declarations.eta.in_words(change.eta))
        if change.alpha != alpha:
            words.append(Declarations.alpha.in_words(change.alpha))
        if change.edits:
            words.append("edit")
        if change.restore and change.restore.strayed:
            words.append("saved weights")
        if words:
            made[at] = ", ".join(words)
        eta, alpha = change.eta, change.alpha
    return made


def history(run: Timeline, name: str) -> str:
    """A setting in words. For η and α that is where they began, and where they were taken."""
    first = run.plan.settings.in_words(name)
    if SETTINGS[name].effect is not Effect.NEXT_UPDATE:
        return first
    values, epochs = [getattr(run.plan.settings, name)], [0]
    for at, change in run.changes.items():
        if getattr(change, name) != values[-1]:
            values.append(getattr(change, name))
            epochs.append(at // run.per_epoch)
    # A slider leaves many values on its way, so only the extremes and the last are named.
    named = {values.index(min(values)), values.index(max(values)), len(values) - 1} - {0}
    return first + "".join(f" → {values[k]:g} at {epochs[k]:,}" for k in sorted(named))


def last_edit(run: Timeline) -> str:
    edited = [at for at, change in run.changes.items() if change.edits]
    if not edited:
        return ""
    return f"edit at {edited[-1] // run.per_epoch:,}"


def legend(runs: list[Timeline]) -> list[str]:
    """For runs on one problem, labels that name only what sets them apart."""
    telling = with_effect(Effect.RESTART, Effect.NEXT_UPDATE)
    names = [name for name in SETTINGS if name in telling]
    topics = [[history(run, name) for run in runs] for name in names]
    topics.append([last_edit(run) for run in runs])
    differing = [words for words in topics if len(set(words)) > 1]
    return [", ".join(words[k] for words in differing if words[k]) for k in range(len(runs))]


def told_apart(labels: list[str], runs: list[Timeline], taken: str = "") -> list[str]:
    """Labels that are alike, or are already `taken`, gain their run's length and then a number."""
    times_used = Counter([*labels, taken])
    seen: Counter[str] = Counter()
    distinct = []
    for label, run in zip(labels, runs):
        if times_used[label] > 1:
            label = f"{label}, {count(run.epochs, 'epoch')}"
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return distinct
