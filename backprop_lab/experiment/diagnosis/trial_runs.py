"""A trial: a few runs of one plan, judged by their networks at the ends of epochs.

Its length is counted in updates, so that every machine reaches the same diagnosis.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...engine.matrices import Layers, Matrix
from ...engine.network import count_weights
from ...engine.network_stack import new_stack, reports
from ...engine.scores import sse_of
from ...engine.stopping import Outcome, Stops
from ...engine.training_loop import Progress, State, quietly, train_from
from ..default_settings import usual_settings
from ..evaluation import headline_part, unseen_part
from ..plan import Plan, starting_weights
from ..settings.declarations import MOST_SEED

FEWEST_UPDATES, MOST_UPDATES = 3000, 70_000  # in one trial
FEWEST_EPOCHS = 5
# Sizes, as the weights times the examples that they meet: in one update, and in a whole trial.
SMALL_UPDATE, LARGEST_TRIAL = 2000, 1.5e9
MOST_MEASURED = 2000  # examples
MOSTLY = 0.7  # of a trial's runs


def update_size(plan: Plan) -> int:
    batch = min(len(plan.data), plan.settings.batch_size or len(plan.data))
    return batch * count_weights(plan.start.sizes)


def runs_for(plan: Plan) -> int:
    if plan.settings.weights:  # every seed would give the same start
        return 1
    return 8 if update_size(plan) <= SMALL_UPDATE else 4


def epochs_within(plan: Plan, updates: int) -> int:
    affordable = LARGEST_TRIAL / (runs_for(plan) * update_size(plan))
    return int(min(updates, affordable) // plan.schedule.per_epoch)


@np.errstate(all="ignore")
def errors_of(plan: Plan, weights: Layers) -> Matrix:
    """On the test set if there is one, as a share of a blind guess's error."""
    _, part = headline_part(plan.data)
    inputs, targets = (each[:: 1 + len(part) // MOST_MEASURED] for each in plan.start.as_seen(part))
    guessing = np.sum((targets - plan.schedule.targets.mean(axis=0)) ** 2) or 1.0
    errors: Matrix = np.atleast_1d(sse_of(weights, inputs, targets, plan.method)) / guessing
    errors[np.isnan(errors)] = np.inf
    return errors


class TrialRuns:
    def __init__(self, plan: Plan, progress: Iterator[Progress], runs: int) -> None:
        self.plan, self._progress = plan, progress
        self.solved_at = np.zeros(runs, dtype=np.int64)  # the epoch, or 0
        self.errors = np.full(runs, np.inf)
        self.epochs, self.last_error = 0, np.inf  # the latter is the first run's, at its end

    @classmethod
    def from_the_start(cls, plan: Plan, goal: float | None, epochs: int) -> TrialRuns:
        """The first run has the plan's own seed, and the others have the seeds after it."""
        settings, runs = plan.settings, runs_for(plan)
        seeds = (settings.seed + np.arange(runs, dtype=np.int64)) % (MOST_SEED + 1)
        starts = [starting_weights(plan.start.sizes, settings.changed(seed=int(s))) for s in seeds]
        weights = [np.stack(layer) for layer in zip(*starts)]
        eta, alpha = np.full(runs, settings.eta), np.full(runs, settings.alpha)
        stack = new_stack(np.arange(runs), weights, eta, alpha, seeds, plan.schedule, plan.method)
        return cls(plan, reports(stack, plan.schedule, plan.method, Stops(goal, epochs)), runs)

    @classmethod
    def going_on(
        cls, plan: Plan, state: State, rates: tuple[float, float], stops: Stops
    ) -> TrialRuns:
        """One run, continued from a state with no further changes."""
        method = replace(plan.method, eta=rates[0], alpha=rates[1])
        return cls(plan, quietly(train_from(state, plan.schedule, method, stops)), 1)

    def train(self) -> Iterator[None]:
        """With a test set, a run is judged where it could best have been stopped.

        That is the best of three measurements in a row, taking the worst of the three, so that one
        lucky epoch does not count. With no test set, it is judged where it ends.
        """
        going, gap, due = np.ones(len(self.errors), dtype=bool), 1.0, 1
        recent: list[Matrix] = []
        has_test_set, trained = unseen_part(self.plan.data) is not None, 0
        for progress in self._progress:
            yield
            if progress.epoch_sse is not None:
                self.epochs, trained = progress.step.epoch, trained + 1
            if trained < due and not progress.outcomes:
                continue
            errors = errors_of(self.plan, progress.state.weights)
            self.last_error = float(errors[0])
            recent, gap = [*recent[-2:], errors], 1.1 * gap
            due = trained + int(gap)
            if has_test_set and len(recent) == 3:
                self.errors[going] = np.minimum(self.errors, np.max(recent, axis=0))[going]
            else:
                self.errors[going] = errors[going]
            for run, outcome in progress.outcomes.items():
                going[run] = False
                if outcome is Outcome.SOLVED:
                    self.solved_at[run], self.errors[run] = self.epochs, errors[run]
                elif outcome is Outcome.DIVERGED:
                    self.errors[run] = np.inf
            if not going.any() or (self.solved_at[0] and np.mean(self.solved_at > 0) > MOSTLY):
                return

    @property
    def error(self) -> float:
        return float(np.median(self.errors))


_usual_updates: dict[str, int] = {}


def learn_usual_length(problem: str) -> Iterator[None]:
    """Measure, once, how many updates a problem of the catalogue takes under its own settings."""
    if problem not in _usual_updates:
        plan = Plan.of(problem, usual_settings(problem))
        trial = TrialRuns.from_the_start(
            plan, plan.settings.goal, epochs_within(plan, MOST_UPDATES)
        )
        for _ in trial.train():
            yield
            if np.mean(trial.solved_at > 0) >= 0.5:
                break
        _usual_updates[problem] = trial.epochs * plan.schedule.per_epoch


def usual_updates(plan: Plan) -> int:
    """0 for the user's own data, of which nothing is known."""
    return _usual_updates[plan.source] if isinstance(plan.source, str) else 0
