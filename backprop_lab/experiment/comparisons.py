"""The runs kept beside the present one: pins, which the user chose, and ghosts, which were left."""

from dataclasses import dataclass, replace

import numpy as np

from .plan import same_source
from .setting import Effect
from .settings import with_effect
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
