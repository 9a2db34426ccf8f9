"""Finding the cause of a failing run by trying its cures."""

import math
from collections.abc import Generator, Iterator, Sequence

import numpy as np

from ...engine.display import count, percent
from ...engine.keywords import LabKeywords
from ...engine.matrices import are_equal
from ...engine.stopping import Outcome, Stops
from ..diagnosis import AT_ITS_BEST, Diagnosis
from ..fitting import adjusted, usual_goal, usual_settings
from ..plan import Plan
from ..scoring import unseen_part
from ..snapshot import Snapshot
from .case import PATIENCE, Case
from .guesses import SEVERAL, bad_luck, how_it_went, last_resorts, unusual_settings
from .noise import MOST_PATTERNS, may_be_noisy, noise_in
from .remedies import Remedy, Suspect
from .signs import SMALL_START, signs_in
from .trials import Trial, epoch_cost, error_of, left_alone

# What one trial may cost at each round, and all of them together; in `epoch_cost`'s seconds.
SHORT, MEDIUM, LONG, BUDGET = 0.12, 0.45, 1.2, 4.0
FEWEST_TRIAL_EPOCHS = 20
CLEARLY_BETTER = 0.75  # times the error
MOSTLY = 0.6  # of a trial's runs


class Examination:
    @np.errstate(all="ignore")
    def __init__(self, now: Snapshot) -> None:
        self.now, self.case = now, Case(now)
        self.signs = [] if now.outcome is Outcome.SOLVED else signs_in(self.case)
        self.trials: dict[Trial, tuple[Suspect, Remedy]] = {}
        self.error = math.inf  # that a remedy has to beat

    @property
    def is_too_large(self) -> bool:
        return FEWEST_TRIAL_EPOCHS * epoch_cost(self.now.plan, 2) > LONG

    @property
    def can_try(self) -> bool:
        """A learner's rule is called only for the run itself."""
        return not self.now.settings.rule and not self.is_too_large

    @property
    @np.errstate(all="ignore")
    def is_due(self) -> bool:
        if self.signs or self.now.outcome is Outcome.SOLVED:
            return bool(self.signs)
        if not self.can_try:  # nothing would catch a false alarm
            return self.case.failing(PATIENCE + 1) or (
                self.case.has_run_out and self.case.failing()
            )
        return self.case.has_stopped_learning or self.case.has_run_out

    def work(self) -> Generator[float, None, Diagnosis | None]:
        """Yields the share done, which is 0 for as long as the run may yet turn out well."""
        if not self.can_try:
            why = "the problem is too large" if self.is_too_large else "the rule is your own"
            return self._untried(f"This remedy is untried, since {why}.")
        self.error = error_of(self.now.plan, self.now.state.weights)
        if (yield from self._is_too_early()) or (yield from self._recovers_by_itself()):
            return None
        # With nothing held out, a trial could not tell learning from memorising.
        can_see_noise = not unseen_part(self.now.data) and len(self.now.data) <= MOST_PATTERNS
        if can_see_noise and self._is_at_the_noise():
            return self._at_its_best(
                "No smooth curve does better on a pattern that it has not seen"
            )
        for _ in self._try_remedies():
            yield min(0.99, 0.01 + self._spent() / BUDGET)
        return self._conclusion()

    def _is_too_early(self) -> Generator[float, None, bool]:
        """Some of the catalogue's problems have a long plateau even under their own settings."""
        now, source = self.now, self.now.plan.source
        if self.signs or self.case.has_run_out or not isinstance(source, str):
            return False
        own = usual_settings(source).changed(weights=None)
        trial = Trial(Plan.of(source, own), Stops(own.goal, max(1, now.epoch // 2)))
        for _ in trial.train(LONG):
            yield 0.0
        if np.mean(trial.solved_at > 0) >= 0.5:
            return False
        return trial.is_finished or now.epoch <= 2 * PATIENCE

    def _recovers_by_itself(self) -> Generator[float, None, bool]:
        now, case = self.now, self.case
        last = PATIENCE
        if not (case.failing() or self.signs or case.has_run_out):  # it has only slowed down
            last = max(PATIENCE, 3 * now.epoch)
        if case.has_the_usual_settings:  # so a long plateau is likelier than a fault
            last = max(last, 3 * PATIENCE)
        last = min(last, now.epoch + int(LONG / epoch_cost(now.plan, 1)))
        if last <= now.epoch or now.outcome is Outcome.DIVERGED:
            return False
        rates, stops = (now.settings.eta, now.settings.alpha), Stops(self._goal(now.plan), last)
        state, outcome = now.state, None
        for state, outcome in left_alone(now.plan, now.state, rates, stops):  # noqa: B007
            yield 0.0
        later = error_of(now.plan, state.weights)
        may_outgrow_it = all(sign.name == SMALL_START for sign in self.signs)
        is_on_its_way = may_outgrow_it and not case.has_run_out and later < self.error / 2
        self.error = min(self.error, later)
        return outcome is Outcome.SOLVED or is_on_its_way

    def _goal(self, plan: Plan) -> float | None:
        goal = plan.settings.goal
        return usual_goal(plan.source, plan.settings) if goal is None else goal

    def _has_levelled_off(self) -> bool:
        return self.now.epoch >= 10 and 0.9 < self.case.left < 1.1

    def _is_at_the_noise(self) -> bool:
        error = min(self.error, self.now.latest_sse / self.case.guessing)
        return may_be_noisy(self.case) and error < 1.3 * noise_in(self.now.plan)

    # The trials

    def _suspects(self) -> list[Suspect]:
        """The likeliest first."""
        case = self.case
        return [*self.signs, bad_luck(case), *unusual_settings(case), *last_resorts(case)]

    def _plans(self, suspects: Sequence[Suspect]) -> Iterator[tuple[Suspect, Remedy, Plan]]:
        """Each different run that a remedy can start, other than this one."""
        source, plans = self.now.plan.source, [Plan.of(self.now.plan.source, self.now.settings)]
        for suspect in suspects:
            for remedy in suspect.remedies:
                try:
                    plan = Plan.of(source, adjusted(source, self.now.settings, remedy.changes))
                except ValueError:  # such as an output that cannot reach the targets
                    continue
                if not any(is_same_run(plan, other) for other in plans):
                    plans.append(plan)
                    yield suspect, remedy, plan

    def _try_remedies(self) -> Iterator[None]:
        """Each has a turn, until one works. Then the most promising get longer ones."""
        most_epochs = max(self.now.settings.max_epochs, self.case.usual.max_epochs)
        for suspect, remedy, plan in self._plans(self._suspects()):
            trial = Trial(plan, Stops(self._goal(plan), most_epochs))
            self.trials[trial] = suspect, remedy
            is_likely = len(self.trials) == 1
            yield from trial.train(MEDIUM if is_likely else SHORT)
            if self._share_cured(trial) > MOSTLY:
                return
        for allowance, most in ((MEDIUM, 4), (LONG, 2)):
            for trial in sorted(self.trials, key=self._promise)[:most]:
                if self._spent() < BUDGET:
                    yield from trial.train(allowance)
                if self._share_cured(trial) > MOSTLY:
                    return

    def _spent(self) -> float:
        return sum(trial.spent for trial in self.trials)

    def _cured(self, trial: Trial) -> list[int]:
        """Its runs that reached the goal, and not by memorising: they do no worse when held out."""
        is_cured = trial.solved_at > 0
        if unseen_part(self.now.data):
            has_a_goal = self.now.settings.goal is not None  # if not, only doing better counts
            most = 1.1 * self.error + 0.02 if has_a_goal else CLEARLY_BETTER * self.error
            is_cured &= trial.errors < most
        runs: list[int] = np.flatnonzero(is_cured).tolist()
        return runs

    def _share_cured(self, trial: Trial) -> float:
        return len(self._cured(trial)) / len(trial.seeds)

    def _promise(self, trial: Trial) -> tuple[float, float]:
        """The least is the best."""
        return -self._share_cured(trial), trial.error

    # What is then said

    def _conclusion(self) -> Diagnosis | None:
        best = min(self.trials, key=self._promise)
        cured, runs = self._cured(best), len(best.seeds)
        if cured:
            result = f"{len(cured)} of {runs} trial runs" if runs > 1 else "a trial run"
            return self._cure(best, cured[0], f"{result} solved it.")
        if best.error < CLEARLY_BETTER * self.error:
            kind = "held-out error" if unseen_part(self.now.data) else "error"
            by = f"by {1 - best.error / self.error:.0%}" if self.error < 100 else "far"
            result = f"trial runs cut the {kind} {by}, though not yet to the goal."
            return self._cure(best, int(np.argmax(best.errors <= best.error)), result)
        if self.signs and not best.is_finished and best.epochs < PATIENCE:
            return self._untried("This remedy is untried, since a trial would take too long.")
        tried = count(len(self.trials), "change")
        has_learnt_some = may_be_noisy(self.case) and self.error < 0.8
        if self._is_at_the_noise() or (has_learnt_some and self.now.settings.goal is None):
            return self._at_its_best(f"None of the {tried} tried did clearly better")
        suspect = (
            self.signs[0]
            if self.signs
            else bad_luck(self.case)._replace(evidence=how_it_went(self.case))
        )
        longest = count(max(trial.epochs for trial in self.trials), "epoch")
        message = f"{suspect.evidence} None of the {tried} tried, for up to {longest}, cured it."
        return Diagnosis(suspect.name, suspect.headline, message)

    def _cure(self, trial: Trial, run: int, result: str) -> Diagnosis:
        """The remedy starts that very run, so it ends as the trial did."""
        (name, headline, evidence, _), (words, changes) = self.trials[trial]
        button = f"Start again with {words.partition(' in place of')[0]}"
        if run > 0:
            if "seed" not in changes:
                button += ", from a new seed"
            changes = changes | LabKeywords(seed=int(trial.seeds[run]))
        if trial.solved_at[run] > self.now.settings.max_epochs:
            changes = changes | LabKeywords(max_epochs=self.case.usual.max_epochs)
        has_diverged = self.signs and self.signs[0].name == "diverged"  # whatever the cause
        if has_diverged or (self.signs and headline == SEVERAL):
            name, headline, evidence, _ = self.signs[0]
        return Diagnosis(name, headline, f"{evidence} With {words}, {result}", button, changes)

    def _at_its_best(self, evidence: str) -> Diagnosis | None:
        if self.now.settings.goal is None or not (
            self._has_levelled_off() or self.case.has_run_out
        ):
            return None
        message = (
            f"It leaves {percent(min(self.error, 1))} of a blind guess's error. {evidence}, so the "
            "rest is probably noise, and the goal asks too much."
        )
        return Diagnosis(AT_ITS_BEST, "This is about as good as these data allow", message)

    def _untried(self, caveat: str) -> Diagnosis | None:
        case = self.case
        if self.now.settings.rule:
            caveat += " It may be at fault: bl.check(rule) will say."
        for suspect, remedy, _ in self._plans(
            [*self.signs, *unusual_settings(case), bad_luck(case)]
        ):
            message, button = f"{suspect.evidence} {caveat}", f"Start again with {remedy.words}"
            return Diagnosis(suspect.name, suspect.headline, message, button, remedy.changes)
        return None


def is_same_run(one: Plan, other: Plan) -> bool:
    """Other settings for the start, or another seed, may still give the same weights."""
    different = one.settings.differences(other.settings) - {"weights", "weight_range"}
    if not one.schedule.is_shuffled:
        different.discard("seed")
    if not one.settings.layers:
        different.discard("activation")
    return not different and are_equal(one.start.weights, other.start.weights)
