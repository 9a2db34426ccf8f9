"""The Snapshot, which is all that there is to see of an experiment at one instant.

Every panel is drawn from a snapshot, so all the views of one experiment agree. A Timeline is the
whole run, and its Plan is what the run started with. A phase is one equation of a weight update,
such as one layer's deltas, and a Cell is the address of one number in an update.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..engine.dataset import Dataset
from ..engine.formatting import dashed
from ..engine.matrices import Matrix
from ..engine.network import Network
from ..engine.step import Step
from ..engine.stopping import Epoch, Outcome, Stops, diverged_runs, must_stay_finite, outcomes_after
from ..engine.training_loop import State
from ..explain.equations import (
    FIRST_EQUATION,
    Equation,
    EquationPlace,
    EquationWriter,
    phase_of,
    phases,
    result_of,
)
from ..explain.explanation import Cell, Explanation
from ..explain.notation import NOTATIONS
from ..explain.quantities import work_out
from ..explain.worked_update import Quantity, WorkedUpdate
from .default_settings import equivalent_eta
from .findings import Finding, Moment
from .metrics import Metric, measure_metric, metric_for
from .plan import Plan
from .run_comparison import Comparisons
from .settings.declarations import MOST_EPOCHS, Settings
from .studies import JobState, Study
from .timeline import Timeline

STEP_SIZES = ("guess", "phase", "batch", "epoch")  # These are how far the Step button can go.
PHASE_STEP_SIZES = ("guess", "phase")
RECENT_EPOCHS = 30  # `moment` takes the median SSE of this many epochs, to smooth out noise.


@dataclass(frozen=True)
class Focus:
    """The part of one weight update that the user is looking at."""

    phase: int | None = None  # the phase that has been reached, if the user is stepping by phases
    guessing: bool = False  # True while that phase's result is hidden, for the user to guess.
    selected: Cell | None = None  # the number that is being explained
    pattern: int = 0  # the example that is on show, as a row of the batch
    equation: EquationPlace = FIRST_EQUATION  # the equation for panels that show only one

    def without_phase(self) -> Focus:
        """Stop stepping by phases, so that every number of the update is shown."""
        return replace(self, phase=None, guessing=False)


class TypedWeight(NamedTuple):
    """A weight that the user has typed, with all that is needed to undo it."""

    cell: Cell
    run_before: Timeline
    state_before: State
    state_after: State
    previous: TypedWeight | None  # the weight that was typed just before this one


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A snapshot never changes: whatever happens to the experiment gives a new snapshot.

    That includes its timeline. The one exception is a Study (a set of many runs), whose results are
    filled in as its job runs. The properties are computed when they are first needed.
    """

    timeline: Timeline
    state: State  # the point of the timeline that is on show
    focus: Focus = field(default_factory=Focus)
    running: bool = False
    comparisons: Comparisons = field(default_factory=Comparisons)  # the other runs on the chart
    studies: Mapping[str, Study] = field(default_factory=dict)  # the latest study of each kind
    jobs: Mapping[str, JobState] = field(default_factory=dict)  # the long work that is under way
    eta_chosen_under: Settings | None = None  # the settings before a new optimiser or reduction
    finding: Finding | None = None  # the latest examination's result, perhaps of another run
    typed_weight: TypedWeight | None = None  # the weight that was typed last

    @property
    def busy(self) -> bool:
        return self.running or bool(self.jobs)

    @property
    def plan(self) -> Plan:
        return self.timeline.plan

    @property
    def data(self) -> Dataset:
        return self.plan.data

    @property
    def epoch(self) -> int:
        return self.state.updates // self.timeline.per_epoch

    @property
    def summary(self) -> str:
        return f"{self.data.name}, {dashed(self.plan.start.sizes)}, epoch {self.epoch}"

    @property
    def is_looking_back(self) -> bool:
        return self.state.updates < self.timeline.end.updates

    @property
    def edit_to_undo(self) -> TypedWeight | None:
        """The last weight that was typed, if the run has not moved since."""
        typed = self.typed_weight
        return typed if typed and typed.state_after is self.state else None

    @cached_property
    def settings(self) -> Settings:
        """The settings, with η and α as they are at this point. The plan has their first values."""
        eta, alpha = self.timeline.rates_at(self.state.updates)
        return Settings({**self.plan.settings.values, "eta": eta, "alpha": alpha})

    @property
    def suggested_eta(self) -> float | None:
        """A learning rate that suits a newly chosen optimiser or reduction, if it needs another."""
        if self.eta_chosen_under is None:
            return None
        eta = equivalent_eta(self.plan, self.eta_chosen_under)
        return None if eta == self.settings.eta else eta

    @cached_property
    def network(self) -> Network:
        return self.plan.start.with_weights(self.state.weights)

    @cached_property
    def step(self) -> Step:
        """The update that is about to be made, so every number in it comes from `network`."""
        return self.timeline.step_from(self.state).frozen()

    @cached_property
    def working(self) -> WorkedUpdate:
        """The next update in the chosen notation, with an explanation for each number."""
        settings = self.settings
        return work_out(self.step, self.data, NOTATIONS[settings.notation], settings.decimals)

    @property
    def selected(self) -> Cell | None:
        """The selected cell, unless this update has no such cell."""
        cell = self.focus.selected
        return cell if cell and self.working.holds(cell) else None

    @cached_property
    def explanation(self) -> Explanation | None:
        return self.working.explain(self.selected) if self.selected else None

    @property
    def last_phase(self) -> int:
        return len(phases(len(self.state.weights))) - 1

    @property
    def equation_place(self) -> EquationPlace:
        """The equation in focus, or the first equation if this network has too few phases."""
        place = self.focus.equation
        return place if place.phase <= self.last_phase else FIRST_EQUATION

    @cached_property
    def equation(self) -> Equation:
        return EquationWriter(self.working).at(self.equation_place)

    @cached_property
    def example(self) -> Explanation:
        """The explanation of one number in the result of the equation on show."""
        result = result_of(self.equation)
        if result.quantity.per_example:
            cell = result.cell(0, 0)._replace(row=self.pattern)
        else:
            first_nonzero = int(np.argmax(self.working.values(result) != 0))
            row, column = divmod(first_nonzero, result.shape[1])
            cell = result.cell(row, column)
        return self.working.explain(cell)

    @property
    def pattern(self) -> int:
        """The example that is on show, as a row of the batch."""
        return min(self.focus.pattern, len(self.step.error) - 1)

    def is_hidden(self, quantity: Quantity, layer: int) -> bool:
        """A matrix is hidden until the user has stepped to the phase that computes it."""
        computed_in = phase_of(quantity, layer, self.working.depth)
        if self.focus.phase is None or computed_in is None:
            return False
        if self.focus.guessing and not quantity.is_shown_before_reveal(self.working):
            return computed_in >= self.focus.phase
        return computed_in > self.focus.phase

    @property
    def sse(self) -> Matrix:
        """The SSE of each epoch up to this point. The timeline has any later epochs too."""
        return self.timeline.sse.values[: self.epoch]

    @property
    def test_sse(self) -> Matrix:
        return self.timeline.test_sse.values[: self.epoch]

    @cached_property
    def moment(self) -> Moment:
        so_far = self.timeline.changes_up_to(self.state.updates)
        changes = {at: change.without_restore() for at, change in so_far.items()}
        recent_sse = float(np.median(self.sse[-RECENT_EPOCHS:])) if self.epoch else self.latest_sse
        identity = self.timeline.number, changes, self.settings.goal
        return Moment(identity, self.epoch, recent_sse, self.outcome)

    @property
    def is_examined(self) -> bool:
        return self.finding is not None and self.finding.holds_at(self.moment)

    @cached_property
    def metric(self) -> Metric:
        """The metric that the status line and the curve show."""
        return metric_for(self.plan)

    @cached_property
    def metric_value(self) -> float:
        """The value of that metric for the weights on show."""
        return measure_metric(self.metric, self.plan, self.state.weights)

    @cached_property
    def latest_sse(self) -> float:
        """The last epoch's SSE, or a new measurement if no whole epoch has used these weights."""
        last_epoch_began = (self.epoch - 1) * self.timeline.per_epoch
        were_replaced = any(
            change.replaces_weights and at > last_epoch_began
            for at, change in self.timeline.changes_up_to(self.state.updates).items()
        )
        if self.epoch == 0 or were_replaced:
            return self.network.sse(self.data)
        return float(self.sse[-1])

    @cached_property
    @np.errstate(all="ignore")
    def outcome(self) -> Outcome | None:
        """The outcome that `bl.train` would report at this point, or None if it would go on."""
        schedule, method = self.plan.schedule, self.plan.method
        if self.epoch > 0:
            # A run that is taken past its limit gets as many epochs again.
            max_epochs = self.settings.max_epochs
            limit = min(math.ceil(self.epoch / max_epochs) * max_epochs, MOST_EPOCHS)
            stops = Stops(self.settings.goal, limit, patience=self.timeline.patience)
            last = Epoch(
                self.epoch, self.latest_sse, self.state.weights, schedule.may_skip_examples
            )
            if stops.patience:
                outcome = self.timeline.early_stopping_outcome(self.state.updates, stops)
            else:
                outcome = outcomes_after(last, stops, schedule, method).get(0)  # 0 is this network.
            if outcome:
                return outcome
        if self.timeline.rule and self.timeline.rule.failure:
            return None  # The user's own update rule failed, so there is no next update.
        if diverged_runs(self.state.epoch_sse + self.step.sse, must_stay_finite(self.step)):
            return Outcome.DIVERGED
        return None
