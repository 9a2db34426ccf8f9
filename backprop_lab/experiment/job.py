"""Long work, done a little in each frame, and how far it has got."""

from collections.abc import Iterator
from typing import NamedTuple

Job = Iterator[float]  # it yields, very often, the share that is done
OPENING = "opening"  # the name of the job that opens a file or a scene
LONGEST_WAIT = 0.5  # seconds between turns; any more, and the page was out of sight


class JobState(NamedTuple):
    done: float = 0.0
    seconds: float = 0.0  # so far, with the drawing between its turns
    last_turn_ended: float | None = None

    def after_a_turn(self, done: float, began: float, ended: float) -> JobState:
        waited = 0.0
        if self.last_turn_ended is not None:
            waited = min(began - self.last_turn_ended, LONGEST_WAIT)
        return JobState(done, self.seconds + waited + ended - began, ended)

    @property
    def seconds_left(self) -> float | None:
        """None until there is enough to go by."""
        if self.seconds < 0.5 or not 0 < self.done < 1:
            return None
        return self.seconds * (1 - self.done) / self.done
