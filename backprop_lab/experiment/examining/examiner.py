"""When to examine a run, and what is known of it meanwhile."""

from collections.abc import Callable

from ..diagnosis import Diagnosis, Finding, Moment
from ..job import Job
from ..snapshot import Snapshot
from .examination import Examination
from .overfitting import overfitting
from .signs import DIVERGED


def known_diagnosis(now: Snapshot) -> Diagnosis | None:
    """What can be said without further trials."""
    found = now.finding.diagnosis if now.finding and now.is_examined else None
    if found and (found.name == DIVERGED or found.undo_from):
        return found
    return proved_overfitting(now) or found


def proved_overfitting(now: Snapshot) -> Diagnosis | None:
    """If the run was changed after its best epoch, that change must be ruled out first."""
    diagnosis = overfitting(now)
    if diagnosis is None or diagnosis.back_to is None or now.is_examined:
        return diagnosis
    best = diagnosis.back_to * now.timeline.per_epoch
    return (
        None if any(best <= at <= now.state.updates for at in now.timeline.changes) else diagnosis
    )


class Examiner:
    def __init__(self) -> None:
        self._under_way: Moment | None = None
        self._last_seen: Moment | None = None

    def is_busy_with(self, now: Snapshot) -> bool:
        return self._under_way is not None and now.moment.goes_on_from(self._under_way)

    def job_for(self, now: Snapshot, report: Callable[[Finding], None]) -> Job | None:
        """None if there is nothing to find out."""
        if now.moment == self._last_seen or now.is_examined or proved_overfitting(now):
            return None
        examination = Examination(now)
        if not examination.is_due and not overfitting(now):
            self._last_seen = now.moment
            return None
        self._under_way = now.moment
        return self._work(examination, report)

    def _work(self, examination: Examination, report: Callable[[Finding], None]) -> Job:
        diagnosis = yield from examination.work()
        report(Finding(examination.now.moment, diagnosis))
