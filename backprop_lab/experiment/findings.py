"""What is said of a run that is failing. The package `examining` finds it out."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..engine.keywords import LabKeywords
from ..engine.stopping import Outcome

EXAMINING = "examining"  # the name of the job
AT_ITS_BEST = "as-good-as-it-gets"


@dataclass(frozen=True)
class Diagnosis:
    name: str
    headline: str
    message: str
    remedy: str = ""  # what `lab.remedy()` will do: change settings and start again, or look back
    changes: LabKeywords = field(default_factory=LabKeywords)
    back_to: int | None = None  # an epoch
    undo_from: int | None = None  # the changes made after so many updates are taken back


class Moment(NamedTuple):
    """A point of one run."""

    run: tuple[object, ...]  # its Timeline's number, its changes so far, and its goal
    epoch: int
    sse: float  # lately
    outcome: Outcome | None

    def goes_on_from(self, earlier: Moment) -> bool:
        """Is it the same run, later, and neither solved nor blown up since?"""
        has_ended = self.outcome in (Outcome.SOLVED, Outcome.DIVERGED)
        if has_ended and self.outcome is not earlier.outcome:
            return False
        return self.run == earlier.run and self.epoch >= earlier.epoch


class Finding(NamedTuple):
    """The result of examining a run, which is kept for as long as it stays true."""

    moment: Moment
    diagnosis: Diagnosis | None

    def holds_at(self, now: Moment) -> bool:
        then = self.moment
        if not now.goes_on_from(then):
            return False
        if self.diagnosis is None:  # a run that was well is looked at again in due course
            return now.epoch <= 2 * then.epoch and now.outcome is then.outcome
        return not now.sse < then.sse / 2
