"""The short training runs with which a diagnosis tests a possible cause.

A trial is a few runs of one Plan (the data, network and settings), from different seeds. Its length
is counted in updates and not in seconds, so that every computer reaches the same diagnosis. An
error is relative to a blind guess, which gives the mean target. The limits are rules of thumb.
"""

from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from ...engine.matrices import Layers, Matrix
from ...engine.network import count_weights
from ...engine.network_stack import new_stack, stack_progress
from ...engine.scores import sse_of
from ...engine.stopping import Outcome, Stops
from ...engine.training_loop import Progress, State, train_from, without_numpy_warnings
from ..default_settings import usual_settings
from ..evaluation import headline_part, unseen_test_set
from ..plan import Plan, initial_weights_for
from ..settings.declarations import MOST_SEED

FEWEST_UPDATES, MOST_UPDATES = 3000, 70_000  # These limit the length of one trial.
FEWEST_EPOCHS = 5
TIMES_USUAL_LENGTH = 3  # A trial is this many times as long as its problem usually needs.
# A cost is a number of weights multiplied by the number of examples that pass through them.
CHEAP_UPDATE_COST, LARGEST_TRIAL_COST = 2000, 1.5e9
MOST_MEASURED_EXAMPLES = 2000  # An error is measured on at most this many examples.
MOST_RUNS_SOLVED = 0.7  # A trial ends once its first run, and over this share of all, are solved.

_trial_lengths: dict[str, int] = {}  # This caches the result of `trial_length` for each problem.

type Work[Result] = Generator[float, None, Result]  # It yields the share that is done.


class TrialRuns:
    """The runs of one trial. The results are complete once `train` has been run to its end."""

    def __init__(self, plan: Plan, progress: Iterator[Progress], runs: int) -> None:
        self.plan, self._progress = plan, progress
        self.epochs = 0
        self.solved_at = np.zeros(runs, dtype=np.int64)  # the epoch, or 0 for an unsolved run
        self.errors = np.full(runs, np.inf)  # each run's relative error
        self.final_error = np.inf  # the first run's relative error at its last epoch

    @classmethod
    def from_the_start(cls, plan: Plan, goal: float | None, epochs: int) -> TrialRuns:
        """The first run has the plan's own seed, and the others have the seeds after it."""
        settings, runs = plan.settings, runs_per_trial(plan)
        seeds = (settings.seed + np.arange(runs, dtype=np.int64)) % (MOST_SEED + 1)
        starts = [
            initial_weights_for(plan.start.sizes, settings.changed(seed=int(s))) for s in seeds
        ]
        # The runs train together as a stack, in which each array has a first axis for the run.
        weights = [np.stack(layer) for layer in zip(*starts)]
        eta, alpha = np.full(runs, settings.eta), np.full(runs, settings.alpha)
        stack = new_stack(np.arange(runs), weights, eta, alpha, seeds, plan.schedule, plan.method)
        progress = stack_progress(stack, plan.schedule, plan.method, Stops(goal, epochs))
        return cls(plan, progress, runs)

    @classmethod
    def continuing(
        cls, plan: Plan, state: State, eta: float, alpha: float, stops: Stops
    ) -> TrialRuns:
        """Make a trial of one run, which continues from `state` with no further changes."""
        method = replace(plan.method, eta=eta, alpha=alpha)
        progress = train_from(state, plan.schedule, method, stops)
        return cls(plan, without_numpy_warnings(progress), runs=1)

    @property
    def median_error(self) -> float:
        return float(np.median(self.errors))

    def train(self) -> Iterator[None]:
        """Train the runs, yield after each update, and measure the errors ever less often.

        With no test set, a run is judged where it ends. With a test set, it is judged where it
        could best have been stopped. Each such point counts as the worst of three measurements in
        a row, so that one lucky epoch decides nothing.
        """
        has_test_set = unseen_test_set(self.plan.data) is not None
        active = np.ones(len(self.errors), dtype=bool)
        epochs_trained, next_measurement, interval = 0, 1, 1.0
        recent: list[Matrix] = []
        for progress in self._progress:
            yield
            if progress.epoch_sse is not None:  # An epoch has ended.
                self.epochs, epochs_trained = progress.step.epoch, epochs_trained + 1
            if epochs_trained < next_measurement and not progress.outcomes:
                continue
            errors = relative_errors(self.plan, progress.state.weights)
            self.final_error = float(errors[0])
            recent = [*recent[-2:], errors]  # These are the last three measurements.
            interval *= 1.1
            next_measurement = epochs_trained + int(interval)
            if has_test_set and len(recent) == 3:
                self.errors[active] = np.minimum(self.errors, np.max(recent, axis=0))[active]
            else:
                self.errors[active] = errors[active]
            for run, outcome in progress.outcomes.items():
                active[run] = False
                if outcome is Outcome.SOLVED:
                    self.solved_at[run], self.errors[run] = self.epochs, errors[run]
                elif outcome is Outcome.DIVERGED:
                    self.errors[run] = np.inf
            is_settled = self.solved_at[0] and np.mean(self.solved_at > 0) > MOST_RUNS_SOLVED
            if is_settled or not active.any():
                return


@np.errstate(all="ignore")
def relative_errors(plan: Plan, weights: Layers) -> Matrix:
    """Return each network's SSE divided by a blind guess's, on the test set if there is one."""
    _, examples = headline_part(plan.data)
    inputs, targets = plan.start.scaled_examples(examples)
    stride = 1 + len(examples) // MOST_MEASURED_EXAMPLES
    inputs, targets = inputs[::stride], targets[::stride]
    guessing_sse = np.sum((targets - plan.schedule.targets.mean(axis=0)) ** 2) or 1.0
    errors: Matrix = np.atleast_1d(sse_of(weights, inputs, targets, plan.method)) / guessing_sse
    errors[np.isnan(errors)] = np.inf
    return errors


def trial_length(problem: str) -> Work[int]:
    """Return the updates that a trial gets, by training a built-in problem with usual settings."""
    if problem not in _trial_lengths:
        plan = Plan.of(problem, usual_settings(problem))
        epochs = affordable_epochs(plan, MOST_UPDATES)
        trial = TrialRuns.from_the_start(plan, plan.settings.goal, epochs)
        # Each epoch that the usual settings need earns a trial this many updates.
        updates_per_usual_epoch = TIMES_USUAL_LENGTH * plan.schedule.per_epoch
        for _ in trial.train():
            yield 0.0
            half_are_solved = 2 * np.count_nonzero(trial.solved_at) >= len(trial.solved_at)
            if half_are_solved or trial.epochs * updates_per_usual_epoch >= MOST_UPDATES:
                break
        updates = trial.epochs * updates_per_usual_epoch
        _trial_lengths[problem] = min(max(updates, FEWEST_UPDATES), MOST_UPDATES)
    return _trial_lengths[problem]


def affordable_epochs(plan: Plan, updates: int) -> int:
    """Return the epochs in this many updates, or fewer epochs if those would cost too much."""
    affordable_updates = LARGEST_TRIAL_COST / (runs_per_trial(plan) * update_cost(plan))
    return int(min(updates, affordable_updates) // plan.schedule.per_epoch)


def runs_per_trial(plan: Plan) -> int:
    if plan.settings.weights:  # Every seed would give these same initial weights.
        return 1
    return 8 if update_cost(plan) <= CHEAP_UPDATE_COST else 4


def update_cost(plan: Plan) -> int:
    return plan.batch_size * count_weights(plan.start.sizes)
