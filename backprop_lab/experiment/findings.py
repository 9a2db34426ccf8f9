"""The result of examining a run: a Diagnosis, and the Finding that says how long it stays true.

The package `diagnosis` makes these records. They are defined here because a Snapshot holds them.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..engine.keywords import LabKeywords
from ..engine.stopping import Outcome

EXAMINING = "examining"  # This is the name of the job that examines a run.
AS_GOOD_AS_IT_GETS = "as-good-as-it-gets"  # This names the one diagnosis that is not a fault.


@dataclass(frozen=True)
class Diagnosis:
    """Why a run is failing, and what `lab.remedy()` will do about it."""

    name: str  # an identifier, such as "dead-units"
    headline: str
    message: str
    remedy: str = ""  # the label of the remedy's button, or empty if there is no remedy
    changes: LabKeywords = field(default_factory=LabKeywords)  # the settings to start again with
    back_to: int | None = None  # the epoch to go back to, instead of starting again
    undo_from: int | None = None  # the update from which the user's changes are to be undone


class Moment(NamedTuple):
    """A summary of one point of one run, which shows whether a Finding still applies."""

    run: tuple[object, ...]  # the run's number, the changes made so far, and the goal
    epoch: int
    recent_sse: float
    outcome: Outcome | None  # how the run ended, or None if it has not ended

    def continues(self, earlier: Moment) -> bool:
        """Whether this is later in the same run, which has not been solved or diverged since."""
        has_ended = self.outcome in (Outcome.SOLVED, Outcome.DIVERGED)
        if has_ended and self.outcome is not earlier.outcome:
            return False
        return self.run == earlier.run and self.epoch >= earlier.epoch


class Finding(NamedTuple):
    """What an examination found at one moment. A healthy run has no diagnosis."""

    moment: Moment
    diagnosis: Diagnosis | None
    healthy_until: int  # If there is no diagnosis, the finding holds until this epoch.

    def holds_at(self, later: Moment) -> bool:
        """A diagnosis holds until the SSE has halved, and a healthy result until it expires."""
        examined = self.moment
        if not later.continues(examined):
            return False
        if self.diagnosis is None:
            return later.epoch <= self.healthy_until and later.outcome is examined.outcome
        has_halved = later.recent_sse < examined.recent_sse / 2
        return not has_halved
