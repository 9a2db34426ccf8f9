"""Pacing a spell of training: how many updates have fallen due, and where the spell will stop."""

import sys
import time

from ..engine.stopping import Outcome, Stops
from .settings.declarations import MOST_EPOCHS
from .snapshot import Snapshot


def stops_from(snapshot: Snapshot) -> Stops:
    """Training stops at the goal and at the epoch limit, unless it sets out from there."""
    most = snapshot.settings.max_epochs
    limit = min((snapshot.epoch // most + 1) * most, MOST_EPOCHS)
    if snapshot.outcome in (Outcome.SOLVED, Outcome.STALLED):
        return Stops(None, limit)
    return Stops(snapshot.settings.goal, limit, patience=snapshot.timeline.patience)


class Player:
    def __init__(self, stops: Stops, *, hurry: bool = False) -> None:
        self.stops, self.hurry = stops, hurry
        self._owed = 1.0  # updates; the first falls due at once
        self._last_asked = time.monotonic()
        self._has_begun = False

    @property
    def is_abandoned(self) -> bool:
        """It was being watched, and has not been for a while."""
        return self._has_begun and time.monotonic() - self._last_asked > 1.5

    def updates_due(self, snapshot: Snapshot) -> int:
        now, speed = time.monotonic(), snapshot.settings.speed
        # A tab that was hidden for a while carries on, rather than rushing to catch up.
        elapsed = min(now - self._last_asked, 0.5)
        self._last_asked, self._has_begun = now, True
        if self.hurry or speed == "max":
            return sys.maxsize
        due, self._owed = divmod(self._owed + elapsed * speed * snapshot.timeline.per_epoch, 1)
        return int(due)
