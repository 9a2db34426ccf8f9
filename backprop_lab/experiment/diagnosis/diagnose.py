"""Finding the cause of a failing run by a controlled experiment.

A trial is a few short training runs, made out of sight. A remedy is a change of settings, and the
control is the trial that a remedy is compared with. A run is cured if it reaches the goal. The
Examiner decides when a run is examined, and `Examination.work` then takes these steps:

1. The run is left to continue. If it recovers, there is nothing to report.
2. If the run was changed part of the way through, the control is the run without that change.
3. Otherwise the control is the run's own settings, from several seeds.
4. Remedies are tried from the same seeds, single changes first. A cause is named only if its
   remedy clearly beats the control.

Every error in this file is relative: 1 is the error of a blind guess, which gives the mean target.
The thresholds are rules of thumb. `at` is a point in a run, counted in weight updates.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from ...engine.formatting import count, percent
from ...engine.keywords import LabKeywords
from ...engine.matrices import Flags, are_equal
from ...engine.stopping import Outcome, Stops
from ..default_settings import apply_changes, usual_goal
from ..evaluation import describe_ignored_class, unseen_test_set
from ..findings import AS_GOOD_AS_IT_GETS, Diagnosis, Finding, Moment
from ..plan import Plan
from ..run_comparison import changes_by_update
from ..settings.declarations import MOST_EPOCHS, MOST_SEED, SETTINGS
from ..snapshot import Snapshot
from ..studies import Job
from ..timeline import Change
from . import trial_runs
from .causes import (
    DEAD_UNITS,
    DIVERGED,
    SEVERAL_SETTINGS,
    Suspect,
    overfitting,
    suspects_without_symptoms,
    symptoms_of,
)
from .failing_run import ENOUGH_TO_SPLIT, LONGEST_PLATEAU, FailingRun, describe_trend
from .trial_runs import TrialRuns, Work, affordable_epochs, relative_errors

STUCK = "stuck"  # This names the diagnosis of a failing run for which no cause has been found.
# An error is clearly lower than another if it is below CLEARLY_LOWER × the other − MARGIN.
CLEARLY_LOWER, MARGIN = 0.85, 0.03
CLEARLY_MORE = 0.5  # A remedy works if it cures this share of the runs more than the control does.
BETTER_THAN_GUESSING = 0.9  # A network with a lower error than this has learnt something.
MOST_UPDATES_IN_ALL = 250_000  # No further remedy is tried once the trials have used this many.
MOST_CHANGES_TRIED = 8  # This many of the user's changes are each left out in a trial.
TEST_SHARE = 0.25  # Trials on noisy data keep this share of the examples as a test set.
JUST_BEGUN = 0.01  # Any share done above 0 tells the page that the run is known to be failing.


def known_diagnosis(snapshot: Snapshot) -> Diagnosis | None:
    """Return the diagnosis that can be given without further trials."""
    found = snapshot.finding.diagnosis if snapshot.finding and snapshot.is_examined else None
    # Divergence, or a change that the user made during the run, outranks overfitting.
    if found and (found.name == DIVERGED or found.undo_from):
        return found
    return proved_overfitting(snapshot) or found


def proved_overfitting(snapshot: Snapshot) -> Diagnosis | None:
    """Report overfitting, unless a change made after the best epoch has yet to be ruled out."""
    diagnosis = overfitting(snapshot)
    if diagnosis is None or diagnosis.back_to is None or snapshot.is_examined:
        return diagnosis
    best = diagnosis.back_to * snapshot.timeline.per_epoch
    was_changed = any(at >= best for at in snapshot.timeline.changes_up_to(snapshot.state.updates))
    return None if was_changed else diagnosis


class Examiner:
    """Decides when a run needs an Examination, and remembers which run is being examined."""

    def __init__(self) -> None:
        self._under_way: Moment | None = None
        self._last_found_healthy: Moment | None = None

    def is_busy_with(self, snapshot: Snapshot) -> bool:
        return self._under_way is not None and snapshot.moment.continues(self._under_way)

    def job_for(self, snapshot: Snapshot, report: Callable[[Finding], None]) -> Job | None:
        """Return a job that ends by calling `report`, or None if there is nothing to find out."""
        if snapshot.moment == self._last_found_healthy or snapshot.is_examined:
            return None
        if proved_overfitting(snapshot):
            return None
        examination = Examination(snapshot)
        if not examination.is_due and not overfitting(snapshot):
            self._last_found_healthy = snapshot.moment
            return None
        self._under_way = snapshot.moment

        def job() -> Job:
            diagnosis = yield from examination.work()
            report(Finding(snapshot.moment, diagnosis, examination.healthy_until))

        return job()


class Candidate(NamedTuple):
    """One remedy of one suspect, ready to be tried."""

    suspect: Suspect
    changes: LabKeywords  # only the values that differ from the present settings
    plan: Plan  # the data, initial network and training method that these changes give

    @property
    def is_last_resort(self) -> bool:
        return self.suspect.name == SEVERAL_SETTINGS


class Examination:
    """One search for the cause of one run's failure."""

    @np.errstate(all="ignore")
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.run = snapshot, FailingRun(snapshot)
        self.symptoms = [] if snapshot.outcome is Outcome.SOLVED else symptoms_of(self.run)
        self.trial_updates = trial_runs.FEWEST_UPDATES
        self.error = np.inf  # This is the run's error, or its error after being left to continue.
        self.healthy_until = 2 * snapshot.epoch  # A healthy run is examined again after this epoch.

    @property
    def can_run_trials(self) -> bool:
        """Trials must be affordable, and must never call an update rule that the user wrote."""
        epochs = affordable_epochs(self.run.plan, self.trial_updates)
        return epochs >= trial_runs.FEWEST_EPOCHS and not self.run.settings.rule

    @property
    @np.errstate(all="ignore")
    def is_due(self) -> bool:
        """Whether the run looks bad enough to be worth examining."""
        run, outcome = self.run, self.snapshot.outcome
        if self.symptoms or outcome is Outcome.SOLVED:
            return bool(self.symptoms)
        if outcome and describe_ignored_class(self.snapshot.network, run.data):
            return True
        if not self.can_run_trials:  # No trial would catch a false alarm, so wait longer.
            return run.is_failing(LONGEST_PLATEAU + 1) or (run.ended_unsolved and run.is_failing())
        return run.has_stopped_learning or run.ended_unsolved

    def work(self) -> Work[Diagnosis | None]:
        """Run the trials. The share done is 0 for as long as the run may yet turn out well."""
        run, state = self.run, self.snapshot.state
        if isinstance(run.plan.source, str) and not run.settings.rule:  # a built-in problem
            self.trial_updates = yield from trial_runs.trial_length(run.plan.source)
        if not self.can_run_trials:
            return self._untried_remedy()
        self.error = float(relative_errors(run.plan, state.weights)[0])
        too_soon = None  # This is the diagnosis if the run only needed more epochs.
        if self.snapshot.outcome is not Outcome.DIVERGED:
            future = yield from self._continue_from(state.updates, share_done=0.0)
            if run.ended_unsolved:
                if self._cured(future)[0] or future.median_error < clearly_below(self.error):
                    too_soon = self._stopped_too_soon(future)
            elif self._recovers(future):
                # Training is deterministic, so the run will reach the goal where the trial did.
                self.healthy_until = max(self.healthy_until, int(future.solved_at[0]))
                return None
            else:
                self.error = min(self.error, future.median_error)
        if too_soon and not run.unusual:
            return too_soon
        found = (yield from self._try_without_changes()) or (yield from self._try_remedies())
        if found and found.remedy:
            return found
        return too_soon or found

    def _cured(self, trial: TrialRuns) -> Flags:
        """Flag the trial's runs that reached the goal, and not by memorising the training set."""
        is_solved = trial.solved_at > 0
        if not unseen_test_set(trial.plan.data):  # Only a test set can reveal memorising.
            return is_solved
        if self.run.may_be_noisy or self.run.settings.goal is None:
            return is_solved & (trial.errors < clearly_below(self.error))
        is_not_clearly_worse = trial.errors < self.error / CLEARLY_LOWER + MARGIN
        return is_solved & is_not_clearly_worse

    # Trials that continue the run

    def _continue_from(self, updates: int, share_done: float) -> Work[TrialRuns]:
        """Train the run as it would go on if nothing were changed after this many updates."""
        timeline, plan = self.snapshot.timeline, self.run.plan
        # Under settings that are known to work, a long plateau is likelier than a fault.
        is_usual = plan.is_built_in and not self.run.unusual and not timeline.changes
        length = 3 * self.trial_updates if is_usual else self.trial_updates
        last_epoch = updates // timeline.per_epoch + affordable_epochs(plan, length)
        state, stops = timeline.state_at(updates), Stops(goal_of(plan), last_epoch)
        trial = TrialRuns.continuing(plan, state, *timeline.rates_at(updates), stops)
        yield from (share_done for _ in trial.train())
        return trial

    def _recovers(self, future: TrialRuns) -> bool:
        error_halves = not self.symptoms and future.median_error < self.error / 2
        is_solved_in_time = 0 < int(future.solved_at[0]) <= self.run.settings.max_epochs
        return error_halves or is_solved_in_time

    def _try_without_changes(self) -> Work[Diagnosis | None]:
        """Find out whether a change that the user made during the run is the cause."""
        timeline = self.snapshot.timeline
        so_far = timeline.changes_up_to(self.snapshot.state.updates)
        # A return to the first rates is never to blame, but the change before it may be.
        back_to_first_rates = Change(timeline.plan.settings.eta, timeline.plan.settings.alpha)
        descriptions = {
            at: description
            for at, description in changes_by_update(timeline).items()
            if at > 0 and at in so_far and so_far[at].without_restore() != back_to_first_rates
        }
        if not descriptions:
            return None
        # A slider leaves many small changes, so only an evenly spaced few are tried.
        stride = math.ceil(len(descriptions) / MOST_CHANGES_TRIED)
        spaced = list(descriptions)[::stride]
        edits = [at for at in descriptions if so_far[at].edits][-MOST_CHANGES_TRIED:]
        controls = {}
        for at in sorted({*spaced, *edits}, reverse=True):
            controls[at] = yield from self._continue_from(at - 1, JUST_BEGUN)
            if self._cured(controls[at])[0]:  # The run was still healthy before this change.
                return self._blame_change(at, descriptions[at], controls[at])
        # Final errors are compared, as a control's best epoch would beat any run that overfitted.
        best = min(controls, key=lambda at: controls[at].final_error)
        if controls[best].final_error < clearly_below(self.error):
            return self._blame_change(best, descriptions[best], controls[best])
        return None

    # Trials from the start

    def _try_remedies(self) -> Work[Diagnosis | None]:
        control = yield from self._trial(self._control_plan, JUST_BEGUN)
        cured = self._cured(control)
        if control.plan.data.test and not self.run.data.test:
            # The run has no test error to compare with, so the control stands in for the run.
            self.error, cured = control.median_error, np.zeros_like(cured)
        # The control's first run has the user's seed, so it repeats the user's run for longer.
        if cured[0] and self.run.ended_unsolved and not self.snapshot.timeline.changes:
            return self._stopped_too_soon(control)
        if cured.mean() >= 0.5:  # The same settings usually work.
            return self._bad_luck(control, cured)
        candidates = self._candidates()
        tried: list[TrialRuns] = []
        improved: list[tuple[Candidate, TrialRuns]] = []
        for candidate in candidates:
            spent = sum(trial.epochs * trial.plan.schedule.per_epoch for trial in tried)
            if (improved and candidate.is_last_resort) or spent > MOST_UPDATES_IN_ALL:
                break
            share_done = (len(tried) + 1) / (len(candidates) + 1)
            trial = yield from self._trial(candidate.plan, share_done)
            tried.append(trial)
            if self._cured(trial).mean() >= cured.mean() + CLEARLY_MORE:
                return self._name_cause(candidate, trial, control)
            error_to_beat = min(control.median_error, self.error, 1)  # 1 is a blind guess's error.
            if trial.median_error < clearly_below(error_to_beat):
                improved.append((candidate, trial))
                # Some data never allow the goal. Undoing all that is unusual is then enough.
                if not self.run.unusual_in(candidate.plan.settings):
                    break
        # The likeliest cause is named, unless another remedy did clearly better still.
        lowest_error = min((trial.median_error for _, trial in improved), default=np.inf)
        for candidate, trial in improved:
            if clearly_below(trial.median_error) <= lowest_error:
                return self._name_cause(candidate, trial, control)
        return self._bad_luck(control, cured) if cured.any() else self._nothing_helped(tried)

    @cached_property
    def _control_plan(self) -> Plan:
        return self._plan_with({})

    def _plan_with(self, changes: LabKeywords) -> Plan:
        source, data = self.run.plan.source, self.run.data
        # Without a test set, memorising the noise would look like a cure.
        if self.run.may_be_noisy and data.test is None and len(data) >= ENOUGH_TO_SPLIT:
            changes = changes | LabKeywords(held_out=TEST_SHARE)
        return Plan.of(source, apply_changes(source, self.run.settings, changes))

    def _candidates(self) -> list[Candidate]:
        """List the remedies that give distinct runs, with the likeliest first."""
        run, candidates, plans = self.run, [], [self._control_plan]
        for suspect in (*self.symptoms, *suspects_without_symptoms(run)):
            for remedy in suspect.remedies:
                try:
                    plan = self._plan_with(remedy)
                except ValueError:  # For example, the new output cannot reach the targets.
                    continue
                changed = plan.settings.differences(run.settings) & remedy.keys()
                may_only_memorise = run.may_be_noisy and not plan.data.test and "hidden" in changed
                if not may_only_memorise and not any(is_same_run(plan, other) for other in plans):
                    plans.append(plan)
                    changes = {name: value for name, value in remedy.items() if name in changed}
                    candidates.append(Candidate(suspect, cast(LabKeywords, changes), plan))

        def rank(candidate: Candidate) -> tuple[bool, bool, bool]:
            """False sorts first, so a return to usual values and then a symptom's remedy lead."""
            sets_unusual_value = run.unusual_in(candidate.plan.settings) & candidate.changes.keys()
            has_no_symptom = candidate.suspect not in self.symptoms
            return candidate.is_last_resort, bool(sets_unusual_value), has_no_symptom

        return sorted(candidates, key=rank)

    def _trial(self, plan: Plan, share_done: float) -> Work[TrialRuns]:
        epoch_limit = max(self.run.settings.max_epochs, self.run.usual.max_epochs)
        epochs = min(affordable_epochs(plan, self.trial_updates), epoch_limit)
        trial = TrialRuns.from_the_start(plan, goal_of(plan), max(epochs, trial_runs.FEWEST_EPOCHS))
        yield from (share_done for _ in trial.train())
        return trial

    # Writing the diagnosis

    def _main_symptom(self, *names: str) -> Suspect | None:
        """Return the first symptom, if it has one of these names."""
        return self.symptoms[0] if self.symptoms and self.symptoms[0].name in names else None

    @property
    def _error_name(self) -> str:
        return "test error" if unseen_test_set(self._control_plan.data) else "error"

    def _describe_gain(self, trial: TrialRuns, baseline: float) -> str:
        gain = min(1 - trial.median_error / baseline, 0.99)  # The text must not round up to 100%.
        return f"{percent(gain)} less {self._error_name}"

    def _describe_ending(self, trial: TrialRuns) -> str:
        if trial.solved_at[0]:
            return f"reached the goal at epoch {trial.solved_at[0]:,}"
        return f"had {self._describe_gain(trial, self.error)}"

    def _stopped_too_soon(self, future: TrialRuns) -> Diagnosis:
        settings, changes = self.run.settings, LabKeywords()
        if future.epochs > settings.max_epochs:
            changes["max_epochs"] = min(future.epochs, MOST_EPOCHS)
        if self.snapshot.timeline.patience:
            changes["patience"] = 5 * settings.patience
        message = f"Left to go on, the run {self._describe_ending(future)}."
        button = f"Start again with {describe_changes(changes)}"
        return Diagnosis("stopped-too-soon", "The run stopped too soon", message, button, changes)

    def _blame_change(self, at: int, description: str, control: TrialRuns) -> Diagnosis:
        epoch = at // self.snapshot.timeline.per_epoch
        name, noun, what = "rate-change", "change", f"the run was set to {description}"
        if self.snapshot.timeline.changes[at].edits:
            name, noun, what = "edit", "edit", "a weight was edited"
        return Diagnosis(
            name,
            f"The {noun} at epoch {epoch:,} is the cause",
            f"At epoch {epoch:,}, {what}. Without that, the run {self._describe_ending(control)}.",
            f"Go back to just before the {noun}",
            back_to=epoch,
            undo_from=at,
        )

    def _bad_luck(self, control: TrialRuns, cured: Flags) -> Diagnosis:
        message = (
            f"{describe_trend(self.run)} Started afresh with the same settings, {cured.sum()} of "
            f"{count(len(cured), 'trial run')} solved it."
        )
        suspect = self._main_symptom(DIVERGED) or Suspect(STUCK, "This run is stuck", message, [])
        return self._with_remedy(suspect, {}, control, message)

    def _name_cause(self, candidate: Candidate, trial: TrialRuns, control: TrialRuns) -> Diagnosis:
        # Divergence and dead units are named as the cause, whichever remedy cured them.
        suspect = self._main_symptom(DIVERGED, DEAD_UNITS) or candidate.suspect
        cured = self._cured(trial)
        if cured.mean() >= CLEARLY_MORE:
            result = (
                f"{cured.sum()} of {count(len(cured), 'trial run')} solved it, against "
                f"{self._cured(control).sum()} of {len(control.errors)} with no change"
            )
        else:
            baseline = min(control.median_error, self.error)
            result = f"the trial runs had {self._describe_gain(trial, baseline)}"
        message = f"{suspect.evidence} With {describe_changes(candidate.changes)}, {result}."
        return self._with_remedy(suspect, candidate.changes, trial, message)

    def _with_remedy(
        self, suspect: Suspect, changes: LabKeywords, trial: TrialRuns, message: str
    ) -> Diagnosis:
        """Make a diagnosis whose remedy has the seed of a good trial run, and so repeats it."""
        cured, settings = self._cured(trial), self.run.settings
        is_good = cured if cured.any() else trial.errors <= 2 * trial.median_error
        first_good = int(np.argmax(is_good))
        if first_good > 0:
            changes = changes | LabKeywords(seed=(settings.seed + first_good) % (MOST_SEED + 1))
        # A trial outlasts the user's epoch limit only if the usual limit is the higher of the two.
        if trial.solved_at[first_good] > settings.max_epochs:
            changes = changes | LabKeywords(max_epochs=self.run.usual.max_epochs)
        button = f"Start again with {describe_changes(changes) or 'these settings'}"
        return Diagnosis(suspect.name, suspect.headline, message.strip(), button, changes)

    def _nothing_helped(self, tried: list[TrialRuns]) -> Diagnosis | None:
        run = self.run
        longest = count(max((trial.epochs for trial in tried), default=0), "epoch")
        result = (
            f"None of the {count(len(tried), 'change')} tried, for up to {longest}, clearly helped."
        )
        if ignored_class := describe_ignored_class(self.snapshot.network, run.data):
            message = f"{ignored_class} Its accuracy comes from the other examples. {result}"
            return Diagnosis("rare-class", "The network ignores a class", message)
        if divergence := self._main_symptom(DIVERGED):
            return Diagnosis(DIVERGED, divergence.headline, f"{divergence.evidence} {result}")
        level = f"The {self._error_name} is {percent(min(self.error, 99))} of a blind guess's."
        if not run.may_be_noisy or self.error > BETTER_THAN_GUESSING:
            headline = "The run is stuck, and the trials found no cause"
            return Diagnosis(STUCK, headline, f"{level} {result}")
        if run.settings.goal is None or not (run.has_levelled_off or run.ended_unsolved):
            return None
        message = f"{level} {result} Other settings, or another kind of model, might do better."
        return Diagnosis(AS_GOOD_AS_IT_GETS, "No change that was tried does better", message)

    def _untried_remedy(self) -> Diagnosis | None:
        candidates = self._candidates()
        if not candidates:
            return None
        suspect, changes, _ = candidates[0]
        if suspect not in self.symptoms:
            suspect = Suspect(STUCK, "The run is stuck", describe_trend(self.run), [])
        why = "the problem is too large."
        if self.run.settings.rule:
            why = "the rule is your own. It may be at fault: bl.check(rule) will say."
        message = f"{suspect.evidence} This remedy is untried, since {why}"
        button = f"Start again with {describe_changes(changes)}"
        return Diagnosis(suspect.name, suspect.headline, message, button, changes)


def clearly_below(error: float) -> float:
    """Return the level under which an error is clearly lower than this one."""
    return CLEARLY_LOWER * error - MARGIN


def goal_of(plan: Plan) -> float | None:
    """A trial needs a goal, so the problem's usual goal stands in if the user has set none."""
    goal = plan.settings.goal
    return usual_goal(plan.source, plan.settings) if goal is None else goal


def is_same_run(one: Plan, other: Plan) -> bool:
    """Compare the initial weights themselves, since different settings can give the same ones."""
    different = one.settings.differences(other.settings) - {"weights", "weight_range"}
    if not one.settings.layers:
        different.discard("activation")
    return not different and are_equal(one.start.weights, other.start.weights)


def describe_changes(changes: LabKeywords) -> str:
    """Name every setting that a remedy changes, by its label on the screen."""
    phrases = []
    for name, value in changes.items():
        if name == "weights":
            phrases.append("random initial weights")
            continue
        setting = SETTINGS[name]
        text = setting.write(setting.check(value))
        label = setting.label[0].lower() + setting.label[1:]
        choice_labels = setting.choices or {}
        phrases.append(f"{label} = {choice_labels.get(text, text)}")
    return ", ".join(phrases)
