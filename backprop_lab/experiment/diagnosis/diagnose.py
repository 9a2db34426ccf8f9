"""Finding the cause of a failing run by a controlled experiment.

1. The run is left to go on. If it recovers, there is nothing to say.
2. If it was changed in mid-run, the control is the same run without those changes.
3. Otherwise the control is its own settings, from several seeds.
4. Changes are tried from the same seeds, the single ones first. One is named as the cause only if
   it clearly beats the control.

When to examine a run, and what is known of it meanwhile.
"""

from collections.abc import Callable, Generator
from typing import NamedTuple, cast

import numpy as np

from ...engine.formatting import count, percent
from ...engine.keywords import LabKeywords
from ...engine.matrices import Flags, are_equal
from ...engine.stopping import Outcome, Stops
from ..default_settings import adjusted, usual_goal
from ..evaluation import never_predicted, unseen_part
from ..findings import AT_ITS_BEST, Diagnosis, Finding, Moment
from ..plan import Plan
from ..run_comparison import changes_by_update
from ..settings.declarations import MOST_EPOCHS, MOST_SEED, SETTINGS
from ..snapshot import Snapshot
from ..studies import Job
from ..timeline import Change
from . import trial_runs
from .remedies import (
    ENOUGH_TO_SPLIT,
    PATIENCE,
    SEVERAL,
    STUCK,
    FailingRun,
    Suspect,
    how_it_went,
    without_a_sign,
)
from .symptoms import DEAD_UNITS, DIVERGED, overfitting, signs_in
from .trial_runs import TrialRuns, epochs_within, errors_of

# An error is clearly lower if it is below this share of another by this margin.
CLEARLY_LOWER, MARGIN = 0.85, 0.03
MOST_UPDATES_IN_ALL = 250_000  # for the changes that are tried
CLEARLY_MORE = 0.5  # of the runs are solved, beyond the control's share
BETTER_THAN_GUESSING = 0.9  # times a blind guess's error
MOST_MOMENTS = 8  # at which changes in mid-run are left out

type Work[Result] = Generator[float, None, Result]  # it yields the share done


class Candidate(NamedTuple):
    suspect: Suspect
    changes: LabKeywords  # only those that differ from the present settings
    plan: Plan


class Examination:
    @np.errstate(all="ignore")
    def __init__(self, now: Snapshot) -> None:
        self.now, self.case = now, FailingRun(now)
        self.signs = [] if now.outcome is Outcome.SOLVED else signs_in(self.case)
        self.updates = trial_runs.FEWEST_UPDATES  # in each trial
        self.error = np.inf  # of the run itself, now or if it is left to go on

    @property
    def can_try(self) -> bool:
        """A learner's rule is called only for the run itself."""
        is_affordable = epochs_within(self.now.plan, self.updates) >= trial_runs.FEWEST_EPOCHS
        return is_affordable and not self.now.settings.rule

    @property
    @np.errstate(all="ignore")
    def is_due(self) -> bool:
        case, outcome = self.case, self.now.outcome
        if self.signs or outcome is Outcome.SOLVED:
            return bool(self.signs)
        if outcome and never_predicted(self.now.network, self.now.data):
            return True
        if not self.can_try:  # nothing would catch a false alarm
            return case.failing(PATIENCE + 1) or (case.has_run_out and case.failing())
        return case.has_stopped_learning or case.has_run_out

    def work(self) -> Work[Diagnosis | None]:
        """The share done is 0 for as long as the run may yet turn out well."""
        now = self.now
        if isinstance(now.plan.source, str) and not now.settings.rule:
            yield from (0.0 for _ in trial_runs.learn_usual_length(now.plan.source))
            usual = trial_runs.usual_updates(now.plan)
            self.updates = int(
                np.clip(3 * usual, trial_runs.FEWEST_UPDATES, trial_runs.MOST_UPDATES)
            )
        if not self.can_try:
            return self._untried()
        self.error = float(errors_of(now.plan, now.state.weights)[0])
        too_soon = None
        if now.outcome is not Outcome.DIVERGED:
            future = yield from self._going_on(now.state.updates, 0.0)
            if self.case.has_run_out:
                too_soon = self._stopped_too_soon(future) if self._beats_the_run(future) else None
            elif self._is_recovering(future):
                return None
            else:
                self.error = min(self.error, future.error)
        if too_soon and not self.case.unusual:
            return too_soon
        found = (yield from self._change_in_mid_run()) or (yield from self._experiment())
        return found if found and found.remedy else too_soon or found

    def _goal(self, plan: Plan) -> float | None:
        goal = plan.settings.goal
        return usual_goal(plan.source, plan.settings) if goal is None else goal

    def _going_on(self, updates: int, share: float) -> Work[TrialRuns]:
        """The run as it would go on, if nothing were changed after so many updates."""
        run = self.now.timeline
        # Under settings that are known to work, a long plateau is likelier than a fault.
        is_usual = isinstance(run.plan.source, str) and not self.case.unusual and not run.changes
        allowed = 3 * self.updates if is_usual else self.updates
        last = updates // run.per_epoch + epochs_within(run.plan, allowed)
        stops = Stops(self._goal(run.plan), last)
        trial = TrialRuns.going_on(run.plan, run.state_at(updates), run.rates_at(updates), stops)
        yield from (share for _ in trial.train())
        return trial

    def _is_recovering(self, future: TrialRuns) -> bool:
        is_on_its_way = not self.signs and future.error < self.error / 2
        return is_on_its_way or 0 < int(future.solved_at[0]) <= self.now.settings.max_epochs

    def _beats_the_run(self, trial: TrialRuns) -> bool:
        return bool(self._cured(trial)[0]) or trial.error < clearly_below(self.error)

    def _how_it_ended(self, trial: TrialRuns) -> str:
        if trial.solved_at[0]:
            return f"reached the goal at epoch {trial.solved_at[0]:,}"
        return f"had {self._lower_by(trial.error, self.error)}"

    def _stopped_too_soon(self, future: TrialRuns) -> Diagnosis:
        settings, changes = self.now.settings, LabKeywords()
        if future.epochs > settings.max_epochs:
            changes["max_epochs"] = min(future.epochs, MOST_EPOCHS)
        if self.now.timeline.patience:
            changes["patience"] = 5 * settings.patience
        message = f"Left to go on, the run {self._how_it_ended(future)}."
        button = f"Start again with {in_words(changes)}"
        return Diagnosis("stopped-too-soon", "The run stopped too soon", message, button, changes)

    def _change_in_mid_run(self) -> Work[Diagnosis | None]:
        run = self.now.timeline
        # A return to the run's own rates ends a spell, and it is the spell that is the suspect.
        return_to_start = Change(run.plan.settings.eta, run.plan.settings.alpha)
        made = {
            at: words
            for at, words in changes_by_update(run).items()
            if 0 < at <= self.now.state.updates and run.changes[at][:3] != return_to_start[:3]
        }
        # A slider leaves many small changes, and only some of those moments are tried.
        moments = list(made)[:: 1 + (len(made) - 1) // MOST_MOMENTS] if made else []
        edits = [at for at in made if run.changes[at].edits][-MOST_MOMENTS:]
        controls = {}
        for at in sorted({*moments, *edits}, reverse=True):
            controls[at] = control = yield from self._going_on(at - 1, 0.01)
            if self._cured(control)[0]:  # so the run was still well at that moment
                return self._blame(at, made[at], control)
        # A control's best epoch would beat a run that has merely overfitted, so its end counts.
        best = min(controls, key=lambda at: controls[at].last_error, default=None)
        if best is not None and controls[best].last_error < clearly_below(self.error):
            return self._blame(best, made[best], controls[best])
        return None

    def _blame(self, at: int, settings: str, control: TrialRuns) -> Diagnosis:
        epoch = at // self.now.timeline.per_epoch
        name, noun, what = "rate-change", "change", f"the run was set to {settings}"
        if self.now.timeline.changes[at].edits:
            name, noun, what = "edit", "edit", "a weight was edited"
        return Diagnosis(
            name,
            f"The {noun} at epoch {epoch:,} is the cause",
            f"At epoch {epoch:,}, {what}. Without that, the run {self._how_it_ended(control)}.",
            f"Go back to just before the {noun}",
            back_to=epoch,
            undo_from=at,
        )

    # Trials from the start

    def _plan_with(self, changes: LabKeywords) -> Plan:
        source, data = self.now.plan.source, self.now.data
        # Without a test set, memorising the noise would look like a cure.
        if self.case.may_be_noisy and data.test is None and len(data) >= ENOUGH_TO_SPLIT:
            changes = changes | LabKeywords(held_out=0.25)
        return Plan.of(source, adjusted(source, self.now.settings, changes))

    def _candidates(self) -> list[Candidate]:
        """First the changes that undo an unusual setting, and then those that a sign suggests."""
        case, found, plans = self.case, [], [self._plan_with({})]
        for suspect in (*self.signs, *without_a_sign(case)):
            for remedy in suspect.remedies:
                try:
                    plan = self._plan_with(remedy)
                except ValueError:  # such as an output that cannot reach the targets
                    continue
                changed = plan.settings.differences(case.settings) & remedy.keys()
                may_only_memorise = case.may_be_noisy and not plan.data.test and "hidden" in changed
                if not may_only_memorise and not any(is_same_run(plan, each) for each in plans):
                    plans.append(plan)
                    changes = {name: value for name, value in remedy.items() if name in changed}
                    found.append(Candidate(suspect, cast(LabKeywords, changes), plan))

        def rank(candidate: Candidate) -> tuple[bool, bool, bool]:
            undoes = not case.unusual_in(candidate.plan.settings) & candidate.changes.keys()
            return is_bundle(candidate), not undoes, candidate.suspect not in self.signs

        return sorted(found, key=rank)

    def _trial(self, plan: Plan, share: float) -> Work[TrialRuns]:
        epochs = min(
            epochs_within(plan, self.updates),
            max(self.now.settings.max_epochs, self.case.usual.max_epochs),
        )
        trial = TrialRuns.from_the_start(
            plan, self._goal(plan), max(epochs, trial_runs.FEWEST_EPOCHS)
        )
        yield from (share for _ in trial.train())
        return trial

    def _cured(self, trial: TrialRuns) -> Flags:
        """Its runs that reached the goal, and not by memorising the training set."""
        is_cured = trial.solved_at > 0
        if not unseen_part(trial.plan.data):
            return is_cured
        if self.case.may_be_noisy or self.now.settings.goal is None:
            return is_cured & (trial.errors < clearly_below(self.error))
        return is_cured & (trial.errors < self.error / CLEARLY_LOWER + MARGIN)

    def _experiment(self) -> Work[Diagnosis | None]:
        control = yield from self._trial(self._plan_with({}), 0.01)
        cured = self._cured(control)
        if control.plan.data.test and not self.now.data.test:  # it then stands in for the run
            self.error, cured = control.error, np.zeros_like(cured)
        usually_cured = cured.mean()
        if cured[0] and self.case.has_run_out and not self.now.timeline.changes:
            return self._stopped_too_soon(control)
        if usually_cured >= 0.5:
            return self._bad_luck(control)
        candidates = self._candidates()
        tried: list[TrialRuns] = []
        better: list[tuple[Candidate, TrialRuns]] = []
        for candidate in candidates:
            spent = sum(each.epochs * each.plan.schedule.per_epoch for each in tried)
            if (better and is_bundle(candidate)) or spent > MOST_UPDATES_IN_ALL:
                break
            trial = yield from self._trial(candidate.plan, (len(tried) + 1) / (len(candidates) + 1))
            tried.append(trial)
            if self._cured(trial).mean() >= usually_cured + CLEARLY_MORE:
                return self._cause(candidate, trial, control)
            if trial.error < clearly_below(min(control.error, self.error, 1)):
                better.append((candidate, trial))
                # Some data never allow the goal. Undoing all that is unusual is then enough.
                if not self.case.unusual_in(candidate.plan.settings):
                    break
        # The likeliest is named, unless another is clearly better still.
        for candidate, trial in better:
            if clearly_below(trial.error) <= min(each.error for _, each in better):
                return self._cause(candidate, trial, control)
        return self._bad_luck(control) if usually_cured else self._nothing_helped(tried)

    # What is then said

    def _lower_by(self, error: float, than: float) -> str:
        kind = "test error" if unseen_part(self._plan_with({}).data) else "error"
        return f"{percent(min(1 - error / than, 0.99))} less {kind}"

    def _bad_luck(self, control: TrialRuns) -> Diagnosis:
        cured = self._cured(control)
        message = (
            f"{how_it_went(self.case)} Started afresh with the same settings, {cured.sum()} of "
            f"{count(len(cured), 'trial run')} solved it."
        )
        suspect = Suspect(STUCK, "This run is stuck", message, [])
        if self.signs and self.signs[0].name == DIVERGED:
            suspect = self.signs[0]
        return self._with_remedy(suspect, {}, control, message)

    def _cause(self, candidate: Candidate, trial: TrialRuns, control: TrialRuns) -> Diagnosis:
        cured, suspect = self._cured(trial), candidate.suspect
        if self.signs and self.signs[0].name in (DIVERGED, DEAD_UNITS):  # whatever cures them
            suspect = self.signs[0]
        result = f"the trial runs had {self._lower_by(trial.error, min(control.error, self.error))}"
        if cured.mean() >= CLEARLY_MORE:
            result = (
                f"{cured.sum()} of {count(len(cured), 'trial run')} solved it, against "
                f"{self._cured(control).sum()} of {len(control.errors)} with no change"
            )
        message = f"{suspect.evidence} With {in_words(candidate.changes)}, {result}."
        return self._with_remedy(suspect, candidate.changes, trial, message)

    def _with_remedy(
        self, suspect: Suspect, changes: LabKeywords, trial: TrialRuns, message: str
    ) -> Diagnosis:
        """The remedy starts one of the trial's good runs, so it ends as that run did."""
        cured, settings = self._cured(trial), self.now.settings
        run = int(np.argmax(cured if cured.any() else trial.errors <= 2 * trial.error))
        if run > 0:
            changes = changes | LabKeywords(seed=(settings.seed + run) % (MOST_SEED + 1))
        if trial.solved_at[run] > settings.max_epochs:
            changes = changes | LabKeywords(max_epochs=self.case.usual.max_epochs)
        button = f"Start again with {in_words(changes) or 'these settings'}"
        return Diagnosis(suspect.name, suspect.headline, message.strip(), button, changes)

    def _nothing_helped(self, tried: list[TrialRuns]) -> Diagnosis | None:
        now, case = self.now, self.case
        longest = count(max((trial.epochs for trial in tried), default=0), "epoch")
        result = (
            f"None of the {count(len(tried), 'change')} tried, for up to {longest}, clearly helped."
        )
        missed = never_predicted(now.network, now.data)
        if missed:
            message = f"{missed} Its accuracy comes from the other examples. {result}"
            return Diagnosis("rare-class", "The network ignores a class", message)
        if self.signs and self.signs[0].name == DIVERGED:
            return Diagnosis(DIVERGED, self.signs[0].headline, f"{self.signs[0].evidence} {result}")
        kind = "test error" if tried and unseen_part(tried[0].plan.data) else "error"
        level = f"The {kind} is {percent(min(self.error, 99))} of a blind guess's."
        if not case.may_be_noisy or self.error > BETTER_THAN_GUESSING:
            headline = "The run is stuck, and the trials found no cause"
            return Diagnosis(STUCK, headline, f"{level} {result}")
        if now.settings.goal is None or not (case.has_levelled_off or case.has_run_out):
            return None
        message = f"{level} {result} Other settings, or another kind of model, might do better."
        return Diagnosis(AT_ITS_BEST, "No change that was tried does better", message)

    def _untried(self) -> Diagnosis | None:
        why = "the problem is too large."
        if self.now.settings.rule:
            why = "the rule is your own. It may be at fault: bl.check(rule) will say."
        for suspect, changes, _ in self._candidates()[:1]:
            if suspect not in self.signs:
                suspect = Suspect(STUCK, "The run is stuck", how_it_went(self.case), [])
            message = f"{suspect.evidence} This remedy is untried, since {why}"
            button = f"Start again with {in_words(changes)}"
            return Diagnosis(suspect.name, suspect.headline, message, button, changes)
        return None


def clearly_below(error: float) -> float:
    return CLEARLY_LOWER * error - MARGIN


def is_bundle(candidate: Candidate) -> bool:
    """A sign's remedy may need two settings, such as scaling both inputs and targets."""
    return candidate.suspect.name == SEVERAL


def in_words(changes: LabKeywords) -> str:
    """Every setting that a remedy changes, under its label on the screen."""
    words = []
    for name, value in changes.items():
        if name == "weights":
            words.append("random initial weights")
            continue
        setting = SETTINGS[name]
        text = setting.write(setting.check(value))
        label = setting.label[0].lower() + setting.label[1:]
        words.append(f"{label} = {(setting.choices or {}).get(text, text)}")
    return ", ".join(words)


def is_same_run(one: Plan, other: Plan) -> bool:
    """Other settings for the start may still give the same weights."""
    different = one.settings.differences(other.settings) - {"weights", "weight_range"}
    if not one.settings.layers:
        different.discard("activation")
    return not different and are_equal(one.start.weights, other.start.weights)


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
