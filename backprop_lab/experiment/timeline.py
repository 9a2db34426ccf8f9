"""One training run from its start to its end, stored so that any point can be seen again.

Training is deterministic, so a Timeline keeps only the curves, the changes that the user made, and
some checkpoints. Any other state is recomputed from the checkpoint before it. A learner can write
an update rule of their own, which may not be deterministic, so a RecordedRule stores its results.
"""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from ..engine.backprop import descend
from ..engine.curves import Curves, Series
from ..engine.matrices import Layers, flattened, shaped_like
from ..engine.network import count_weights
from ..engine.optimizers import Memory
from ..engine.scores import EvaluationSet, loss_per_sse
from ..engine.step import Method, Step
from ..engine.stopping import Outcome, Stops, has_stopped_falling
from ..engine.training_loop import State, first_state, train_from
from .plan import Plan
from .settings.declarations import MOST_EPOCHS

MOST_CHECKPOINTS, CHECKPOINT_BYTES = 4096, 16_000_000
MOST_RECORDED_CHANGES = 32_000_000  # A RecordedRule stores at most this many numbers.
NO_STOPS = Stops()
_run_numbers = count(1)


class Edit(NamedTuple):
    """A value that the user typed for one weight."""

    layer: int
    row: int
    column: int
    value: float


def edited(weights: Layers, edits: Sequence[Edit]) -> Layers:
    copies = [w.copy() for w in weights]
    for layer, row, column, value in edits:
        copies[layer][row, column] = value
    return copies


class Restore(NamedTuple):
    """A state from a saved file, which this computer would not reach as it rounds differently."""

    weights: Layers
    memories: Sequence[Memory]  # what the optimiser remembers for each layer
    strayed: bool  # True if recomputing the run here led to clearly different weights.


class Change(NamedTuple):
    """The learning rate, the momentum and any weights that were set just before an update."""

    eta: float
    alpha: float
    edits: tuple[Edit, ...] = ()
    restore: Restore | None = None

    @property
    def replaces_weights(self) -> bool:
        """If this is true, the curve before the change does not describe the weights after it."""
        return bool(self.edits) or (self.restore is not None and self.restore.strayed)

    def without_restore(self) -> Change:
        """Return only what the user set, which can be compared with `==`."""
        return self._replace(restore=None)

    def applied_to(self, state: State) -> State:
        if self.restore:
            state = state._replace(weights=self.restore.weights, memories=self.restore.memories)
        return state._replace(weights=edited(state.weights, self.edits))


class Timeline(Curves):
    """A run. A point in it is given as `updates`, the number of weight updates made so far.

    Each State that a timeline returns includes the Change made at that point, if there is one.
    `extend` and `change` alter the timeline. A timeline that a Snapshot holds must never be
    altered, so call them on a `copy`, which is cheap because it shares the curves.
    """

    def __init__(self, plan: Plan, changes: Mapping[int, Change] | None = None) -> None:
        test_set = None
        if plan.data.test:
            # The loss needs measuring only if it is not a fixed multiple of the SSE.
            wants_loss = loss_per_sse(plan.schedule, plan.method) is None
            test_set = EvaluationSet(
                *plan.start.scaled_examples(plan.data.test), wants_loss=wants_loss
            )
        super().__init__(plan.schedule, plan.method, test_set)

        self.number = next(_run_numbers)  # The number identifies the run as it grows.
        self.plan = plan  # the data, the initial network and the settings
        self.changes = dict(sorted((changes or {}).items()))  # The key is the point in the run.
        self.end = first_state(plan.start.weights, plan.method)
        if 0 in self.changes:
            self.end = self.changes[0].applied_to(self.end)
        self.checkpoints = [self.end]
        self.checkpoint_gap = 1  # the number of updates between two checkpoints
        self.remark = ""  # This message tells the user if a file could not be opened exactly.

        n_weights = count_weights(plan.start.sizes)
        # A State has each weight's value, last change and optimiser's averages, at 8 bytes each.
        self.state_bytes = 8 * n_weights * (2 + len(plan.method.optimizer.averages))
        self.rule = RecordedRule(plan.method.own_rule, n_weights) if plan.method.own_rule else None
        self._call_rule_ahead()

    # Reading the run

    @property
    def per_epoch(self) -> int:
        """The number of updates in an epoch."""
        return self.plan.schedule.per_epoch

    @property
    def patience(self) -> int:
        """The patience of early stopping, which is 0 (off) if there is no test set."""
        return self.plan.settings.patience if self._test_set else 0

    def changes_up_to(self, updates: int) -> dict[int, Change]:
        return {at: change for at, change in self.changes.items() if at <= updates}

    def rates_at(self, updates: int) -> tuple[float, float]:
        """Return the learning rate and the momentum that are in force at this point."""
        for at, change in reversed(self.changes.items()):
            if at <= updates:
                return change.eta, change.alpha
        return self.plan.settings.eta, self.plan.settings.alpha

    def epochs_before_last_edit(self, updates: int) -> int | None:
        edits = [at for at, change in self.changes_up_to(updates).items() if change.edits]
        return edits[-1] // self.per_epoch if edits else None

    def early_stopping_outcome(self, updates: int, stops: Stops) -> Outcome | None:
        """Under early stopping, the goal does not end a run, but decides whether it was solved."""
        epoch = updates // self.per_epoch
        changed_at = [at for at in self.changes_up_to(updates) if not self._only_fixes_rounding(at)]
        last_changed = max(changed_at, default=0) // self.per_epoch
        has_stalled = has_stopped_falling(self.test_sse.values[last_changed:epoch], stops.patience)
        if not has_stalled and epoch < stops.max_epochs:
            return None
        if stops.goal is not None and self.sse.values[epoch - 1] <= stops.goal:
            return Outcome.SOLVED
        return Outcome.STALLED if has_stalled else Outcome.OUT_OF_EPOCHS

    def _only_fixes_rounding(self, at: int) -> bool:
        """Whether this change only puts in a saved file's version of the same state."""
        change = self.changes[at]
        if change.restore is None or change.replaces_weights:
            return False
        return (change.eta, change.alpha) == self.rates_at(at - 1)

    def method_at(self, updates: int) -> Method:
        eta, alpha = self.rates_at(updates)
        return replace(self.plan.method, eta=eta, alpha=alpha, own_rule=self.rule)

    @np.errstate(all="ignore")
    def step_from(self, state: State) -> Step:
        """Compute the update that follows `state`."""
        batches = self.plan.schedule.batches(state.updates)
        return next(descend(state.weights, state.memories, batches, self.method_at(state.updates)))

    def state_at(self, updates: int) -> State:
        if updates == self.end.updates:
            return self.end
        state, _ = self._train(self.checkpoints[updates // self.checkpoint_gap], updates)
        return state

    # Copying the run

    def copy(self) -> Timeline:
        """Return the same run, with the same number, as a timeline that may be altered."""
        twin = self._first_epochs(self.epochs)
        twin.changes, twin.checkpoints = dict(self.changes), list(self.checkpoints)
        if self.rule:
            twin.rule = self.rule.up_to(self.rule.updates + 1)  # The + 1 keeps a failed call.
        return twin

    def with_plan(self, plan: Plan) -> Timeline:
        """The new plan may differ only in settings that change no number, such as the goal."""
        twin = self.copy()
        twin.plan = plan
        return twin

    def up_to(self, state: State) -> Timeline:
        """Return a separate run, with a new number, that ends at `state`."""
        part = self._first_epochs(state.updates // self.per_epoch)
        part.number, part.end = next(_run_numbers), state
        part.changes = self.changes_up_to(state.updates)
        part.checkpoints = self.checkpoints[: state.updates // self.checkpoint_gap + 1]
        if self.rule:  # The rule's results stay valid up to the first change that is left out.
            left_out = (at for at in self.changes if at > state.updates)
            part.rule = self.rule.up_to(min(left_out, default=self.end.updates + 1))
        return part

    # Altering the run

    def extend(
        self, until: int, stops: Stops = NO_STOPS, deadline: float = math.inf
    ) -> Outcome | None:
        """Train up to the point `until`, unless the deadline or an outcome comes first."""
        until = min(until, MOST_EPOCHS * self.per_epoch)
        if until <= self.end.updates:
            return None
        if self.rule:
            self.rule.failure = None  # To train again is to give a failed rule another try.
        _, outcome = self._train(self.end, until, stops, deadline)
        self._call_rule_ahead()
        return outcome

    def change(self, change: Change) -> None:
        """Make a change at the end of the run."""
        updates = self.end.updates
        earlier = self.changes.get(updates)
        if earlier and not change.restore:
            change = change._replace(edits=earlier.edits + change.edits, restore=earlier.restore)
        self.changes[updates] = change
        self.end = change.applied_to(self.end)
        if self.checkpoints[-1].updates == updates:
            self.checkpoints[-1] = self.end
        if self.rule:
            self.rule = self.rule.up_to(updates)
            self._call_rule_ahead()

    def _call_rule_ahead(self) -> None:
        """Record the next update, so the rule is called equally often whether or not one looks."""
        if self.rule:
            self.step_from(self.end)

    @np.errstate(all="ignore")
    def _train(
        self, state: State, until: int, stops: Stops = NO_STOPS, deadline: float = math.inf
    ) -> tuple[State, Outcome | None]:
        """Train from `state`. Only the updates beyond the end of the run are recorded."""
        if state.updates == until:
            return state, None
        loop_stops = NO_STOPS if stops.patience else stops  # Early stopping is decided here.
        # The training loop is started again wherever a change was made.
        change_points = [at for at in self.changes if state.updates < at < until]
        for section_end in [*change_points, until]:
            loop = train_from(state, self.plan.schedule, self.method_at(state.updates), loop_stops)
            for _, trained, epoch_sse, epoch_loss, outcomes in loop:
                outcome = outcomes.get(0)  # A single network has the key 0.
                if outcome is Outcome.DIVERGED:
                    return state, outcome
                state = trained
                if state.updates in self.changes:
                    state = self.changes[state.updates].applied_to(state)
                if state.updates > self.end.updates:
                    if epoch_sse is not None:
                        self.record_epoch(float(epoch_sse), epoch_loss, trained.weights)
                    self._record_state(state)
                if stops.patience and epoch_sse is not None:
                    outcome = self.early_stopping_outcome(state.updates, stops)
                if outcome or time.monotonic() > deadline:
                    return state, outcome
                if state.updates == section_end:
                    break
        return state, None

    def _record_state(self, state: State) -> None:
        self.end = state
        if state.updates % self.checkpoint_gap == 0:
            self.checkpoints.append(state)
            if len(self.checkpoints) > min(MOST_CHECKPOINTS, CHECKPOINT_BYTES // self.state_bytes):
                self.checkpoints = self.checkpoints[::2]
                self.checkpoint_gap *= 2


class RecordedRule:
    """A learner's rule, which is called once for each update and is replayed after that.

    The rule may count its calls, keep its own momentum or use random numbers. If looking at an
    update called the rule again, then looking would change the run.
    """

    def __init__(self, rule: Callable[[Step], Layers], n_weights: int) -> None:
        self._rule, self._n_weights = rule, n_weights
        self._weight_changes = Series()  # The changes of each update follow one another.
        self.failure: Exception | None = None  # the error from the rule's last call, if any

    @property
    def updates(self) -> int:
        """The number of updates that have been recorded."""
        return len(self._weight_changes) // self._n_weights

    def __call__(self, step: Step) -> Layers:
        if step.batch.updates_before == self.updates:
            self._weight_changes.extend(flattened(self._call_rule(step)))
        start = step.batch.updates_before * self._n_weights
        return shaped_like(step.weights, self._weight_changes.values[start:])

    def _call_rule(self, step: Step) -> Layers:
        if self.failure:
            raise self.failure
        try:
            if len(self._weight_changes) > MOST_RECORDED_CHANGES:
                raise ValueError(
                    f"A run under your own rule remembers at most {MOST_RECORDED_CHANGES:,} "
                    "weight changes. Use bl.train for a longer one."
                )
            return self._rule(step)
        except Exception as error:
            self.failure = error
            raise

    def up_to(self, updates: int) -> RecordedRule:
        """Return a copy that remembers only the first `updates` calls, a failed call included."""
        part = RecordedRule(self._rule, self._n_weights)
        part._weight_changes = self._weight_changes.first(updates * self._n_weights)
        if updates > self.updates:
            part.failure = self.failure
        return part
