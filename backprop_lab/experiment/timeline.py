"""A growing list of numbers.

A learner's rule, asked once for each update.

Their function may count its calls, keep its own momentum or use random numbers. Looking at an
update, or going back over it, must not ask again, or the looking would change the run.

One run from its start to its end, remembered in little memory.

Training is deterministic, so it is enough to keep the error curves, what the user changed and
when, and some checkpoints. Any other state is worked out again from the checkpoint before it.
"""

import copy
import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from ..engine.backprop import descend
from ..engine.matrices import Layers, Matrix, flattened, read_only, shaped_like
from ..engine.network import count_weights
from ..engine.optimizers import Memory
from ..engine.scores import EvaluationSet, loss_per_sse, score
from ..engine.step import Method, Step
from ..engine.stopping import Outcome, Stops, has_stopped_falling
from ..engine.training_loop import State, first_state, train_from
from .plan import Plan
from .settings.declarations import MOST_EPOCHS

NO_NUMBERS = np.empty(0)


class Series:
    """It takes 8 bytes a number, and numpy can read it without a copy."""

    def __init__(self, values: Matrix = NO_NUMBERS) -> None:
        self._room = values.copy()
        self._length = len(values)
        self._thinned = 0, thinned(NO_NUMBERS)

    def __len__(self) -> int:
        return self._length

    @property
    def values(self) -> Matrix:
        return read_only(self._room[: self._length])

    def append(self, value: float) -> None:
        if self._length == len(self._room):
            self._make_room(1)
        self._room[self._length] = value
        self._length += 1

    def extend(self, values: Matrix) -> None:
        if self._length + len(values) > len(self._room):
            self._make_room(len(values))
        self._room[self._length : self._length + len(values)] = values
        self._length += len(values)

    def _make_room(self, needed: int) -> None:
        self._room = np.concatenate([self._room, np.empty(self._length // 2 + needed + 64)])

    def thinned(self) -> tuple[Matrix, Matrix]:
        """Remembered, since the curve of a run that has been left is drawn on every frame."""
        if self._thinned[0] != self._length:
            self._thinned = self._length, thinned(self.values)
        return self._thinned[1]


def thinned(curve: Matrix, stretches: int = 300) -> tuple[Matrix, Matrix]:
    """Epochs and values of the lowest and highest point in each stretch, so spikes survive."""
    n = len(curve)
    if n <= 2 * stretches:
        return np.arange(1.0, n + 1), curve
    size = -(-n // stretches)
    whole = n // size * size
    blocks, starts = curve[:whole].reshape(-1, size), np.arange(0, whole, size)
    keep = [np.array([0, n - 1]), starts + blocks.argmin(axis=1), starts + blocks.argmax(axis=1)]
    if whole < n:
        keep.append(whole + np.array([curve[whole:].argmin(), curve[whole:].argmax()]))
    index = np.unique(np.concatenate(keep))
    return index + 1.0, curve[index]


MOST_NUMBERS = 32_000_000


class RecordedRule:
    def __init__(self, ask: Callable[[Step], Layers], size: int) -> None:
        self.ask, self.size = ask, size  # the number of weights
        self.answers = Series()  # the changes of each update, one after another
        self.failure: Exception | None = None  # what it raised when last asked

    def __call__(self, step: Step) -> Layers:
        start = step.batch.updates_before * self.size
        if start == len(self.answers):
            self.answers.extend(flattened(self._new_answer(step)))
        return shaped_like(step.weights, self.answers.values[start : start + self.size])

    def _new_answer(self, step: Step) -> Layers:
        if self.failure:
            raise self.failure
        try:
            if len(self.answers) > MOST_NUMBERS:
                raise ValueError(
                    f"A run under your own rule remembers at most {MOST_NUMBERS:,} weight changes. "
                    "Use bl.train for a longer one."
                )
            return self.ask(step)
        except Exception as error:
            self.failure = error
            raise

    def up_to(self, updates: int) -> RecordedRule:
        """A copy that knows only the first so many answers."""
        part = RecordedRule(self.ask, self.size)
        part.answers = Series(self.answers.values[: updates * self.size])
        return part


MOST_CHECKPOINTS, CHECKPOINT_BYTES = 4096, 16_000_000
NO_STOPS = Stops()
_numbers = count(1)


class Edit(NamedTuple):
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
    """A saved file's own numbers, where this machine's rounding would lead to others."""

    weights: Layers
    memories: Sequence[Memory]
    strayed: bool  # the curve that leads here was worked out on this machine, and ends elsewhere


class Change(NamedTuple):
    """What was set just before an update."""

    eta: float
    alpha: float
    edits: tuple[Edit, ...] = ()
    restore: Restore | None = None

    @property
    def breaks_with_the_curve(self) -> bool:
        """The epochs before it say nothing of the weights after it."""
        return bool(self.edits) or (self.restore is not None and self.restore.strayed)

    def applied(self, state: State) -> State:
        if self.restore:
            state = state._replace(weights=self.restore.weights, memories=self.restore.memories)
        return state._replace(weights=edited(state.weights, self.edits))


class Timeline:
    """Every State that it gives has had the change made at that point, if there is one."""

    def __init__(self, plan: Plan, changes: Mapping[int, Change] | None = None) -> None:
        self.number = next(_numbers)  # by which the page can name it
        self.plan = plan
        self.changes = dict(sorted((changes or {}).items()))  # by the updates made before each
        self.end = first_state(plan.start.weights, plan.method)
        if 0 in self.changes:
            self.end = self.changes[0].applied(self.end)
        self.checkpoints, self.gap = [self.end], 1  # one after every `gap` updates
        self.sse, self.test_sse = Series(), Series()
        self.loss_per_sse = loss_per_sse(plan.schedule, plan.method)
        self.loss, self.test_loss = Series(), Series()  # kept only if there is no such multiple
        self.passing = False  # it began by itself, while the user was on the way to another run
        self.remark = ""  # about how it was opened

        size = count_weights(plan.start.sizes)
        self.state_bytes = 8 * size * (2 + len(plan.method.optimizer.averages))
        self._held_out: EvaluationSet | None = None
        if plan.data.test:
            wants_loss = self.loss_per_sse is None
            self._held_out = EvaluationSet(
                *plan.start.as_seen(plan.data.test), wants_loss=wants_loss
            )
        self.rule = RecordedRule(plan.method.own_rule, size) if plan.method.own_rule else None
        self._ask_rule_ahead()

    @property
    def per_epoch(self) -> int:
        """Updates in an epoch."""
        return self.plan.schedule.per_epoch

    @property
    def epochs(self) -> int:
        return len(self.sse)

    def losses(self) -> Matrix:
        """For each epoch, as `train` gives them."""
        if self.loss_per_sse is None:
            return self.loss.values
        return self.loss_per_sse * self.sse.values

    def rates_at(self, updates: int) -> tuple[float, float]:
        """η and α for the update that follows so many."""
        change = self.changes.get(updates)
        if change is None:
            earlier = (change for at, change in reversed(self.changes.items()) if at < updates)
            change = next(earlier, Change(self.plan.settings.eta, self.plan.settings.alpha))
        return change.eta, change.alpha

    def epochs_before_last_edit(self, updates: int) -> int | None:
        edits = [at for at, change in self.changes.items() if change.edits and at <= updates]
        return edits[-1] // self.per_epoch if edits else None

    @property
    def patience(self) -> int:
        """Early stopping needs a test set."""
        return self.plan.settings.patience if self._held_out else 0

    def early_outcome(self, updates: int, stops: Stops) -> Outcome | None:
        """Under early stopping the goal does not end a run, but says whether it was solved."""
        epoch, changed = updates // self.per_epoch, [at for at in self.changes if at <= updates]
        since_last_change = self.test_sse.values[max(changed, default=0) // self.per_epoch : epoch]
        is_level = has_stopped_falling(since_last_change, stops.patience)
        if not is_level and epoch < stops.max_epochs:
            return None
        if stops.goal is not None and self.sse.values[epoch - 1] <= stops.goal:
            return Outcome.SOLVED
        return Outcome.STALLED if is_level else Outcome.OUT_OF_EPOCHS

    def method_at(self, updates: int) -> Method:
        eta, alpha = self.rates_at(updates)
        return replace(self.plan.method, eta=eta, alpha=alpha, own_rule=self.rule)

    @np.errstate(all="ignore")
    def step_from(self, state: State) -> Step:
        """The update that comes next."""
        batches = self.plan.schedule.batches(state.updates)
        return next(descend(state.weights, state.memories, batches, self.method_at(state.updates)))

    def state_at(self, updates: int) -> State:
        if updates == self.end.updates:
            return self.end
        state, _ = self._walk(self.checkpoints[updates // self.gap], updates)
        return state

    def extend(
        self, until: int, stops: Stops = NO_STOPS, deadline: float = math.inf
    ) -> Outcome | None:
        """Train on to `until` updates, unless the deadline or an outcome comes first."""
        until = min(until, MOST_EPOCHS * self.per_epoch)
        if until <= self.end.updates:
            return None
        if self.rule:
            self.rule.failure = None  # the user asks for another try
        _, outcome = self._walk(self.end, until, stops, deadline)
        self._ask_rule_ahead()
        return outcome

    def change(self, change: Change) -> None:
        """Make a change at the end of the run."""
        updates = self.end.updates
        earlier = self.changes.get(updates)
        if earlier and not change.restore:
            change = change._replace(edits=earlier.edits + change.edits, restore=earlier.restore)
        self.changes[updates] = change
        self.end = change.applied(self.end)
        if self.checkpoints[-1].updates == updates:
            self.checkpoints[-1] = self.end
        if self.rule:
            self.rule = self.rule.up_to(updates)
            self._ask_rule_ahead()

    def up_to(self, state: State) -> Timeline:
        """A copy that ends at `state`."""
        part = copy.copy(self)
        part.number, part.end = next(_numbers), state
        part.changes = {at: change for at, change in self.changes.items() if at <= state.updates}
        part.checkpoints = self.checkpoints[: state.updates // self.gap + 1]
        epochs = state.updates // self.per_epoch
        part.sse = Series(self.sse.values[:epochs])
        part.test_sse = Series(self.test_sse.values[:epochs])
        part.loss = Series(self.loss.values[:epochs])
        part.test_loss = Series(self.test_loss.values[:epochs])
        if self.rule:  # its answers hold until the course would next have been changed
            later = (at for at in self.changes if at > state.updates)
            part.rule = self.rule.up_to(min(later, default=self.end.updates + 1))
        return part

    def _ask_rule_ahead(self) -> None:
        """For the next update, now. Then it is asked whether or not anyone looks."""
        if self.rule:
            self.step_from(self.end)

    @np.errstate(all="ignore")
    def _walk(
        self, state: State, until: int, stops: Stops = NO_STOPS, deadline: float = math.inf
    ) -> tuple[State, Outcome | None]:
        """Follow the training loop, starting it afresh wherever a change was made."""
        if state.updates == until:
            return state, None
        for stop in [*(at for at in self.changes if state.updates < at < until), until]:
            method = self.method_at(state.updates)
            for _, after, epoch_sse, epoch_loss, outcomes in train_from(
                state, self.plan.schedule, method, NO_STOPS if stops.patience else stops
            ):
                outcome = outcomes.get(0)
                if outcome is Outcome.DIVERGED:
                    return state, outcome
                state = after
                if state.updates in self.changes:
                    state = self.changes[state.updates].applied(state)
                if state.updates > self.end.updates:
                    if epoch_sse is not None:
                        self._record_epoch(float(epoch_sse), epoch_loss, after.weights)
                    self._record_state(state)
                if stops.patience and epoch_sse is not None:
                    outcome = self.early_outcome(state.updates, stops)
                if outcome or time.monotonic() > deadline:
                    return state, outcome
                if state.updates == stop:
                    break
        return state, None

    def _record_epoch(self, sse: float, loss: float, learnt: Layers) -> None:
        self.sse.append(sse)
        if self.loss_per_sse is None:
            self.loss.append(loss)
        if self._held_out:
            held_out = score(learnt, self._held_out, self.plan.method)
            self.test_sse.append(held_out.sse)
            if self._held_out.wants_loss:
                self.test_loss.append(held_out.loss)

    def _record_state(self, state: State) -> None:
        self.end = state
        if state.updates % self.gap == 0:
            self.checkpoints.append(state)
            if len(self.checkpoints) > min(MOST_CHECKPOINTS, CHECKPOINT_BYTES // self.state_bytes):
                self.checkpoints, self.gap = self.checkpoints[::2], 2 * self.gap
