"""Where the reader's attention is within one update. Every view of an experiment shares it.

All that there is to see of an experiment at one instant.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..engine.dataset import Dataset
from ..engine.formatting import dashed
from ..engine.matrices import Matrix
from ..engine.network import Network
from ..engine.step import Step
from ..engine.stopping import Epoch, Outcome, Stops, blown_up, must_stay_finite, outcomes_after
from ..engine.training_loop import State
from ..explain.equations import (
    FIRST_EQUATION,
    Board,
    Equation,
    EquationPlace,
    phase_of,
    phases,
    result_of,
)
from ..explain.explanation import Cell, Explanation
from ..explain.notation import NOTATIONS
from ..explain.quantities import work_out
from ..explain.worked_update import Quantity, WorkedUpdate
from .default_settings import fitting_eta
from .findings import Finding, Moment
from .metrics import Metric, metric_for, reading
from .plan import Plan
from .run_comparison import Comparisons
from .settings.declarations import MOST_EPOCHS, Settings
from .studies import JobState, Study
from .timeline import Timeline

MOVES = ("guess", "phase", "batch", "epoch")  # how far Step can go
BY_PHASE = ("guess", "phase")


@dataclass(frozen=True)
class Focus:
    phase: int | None = None  # how far a walk through the update has got
    guessing: bool = False  # that phase's result is still hidden
    selected: Cell | None = None  # the number being explained
    pattern: int = 0  # the row of the batch that is on show
    equation: EquationPlace = FIRST_EQUATION  # where only one is on show

    def veils(self, working: WorkedUpdate, quantity: Quantity, layer: int) -> bool:
        """Has the walk not yet come to this matrix?"""
        known_by = phase_of(quantity, layer, working.depth)
        if self.phase is None or known_by is None:
            return False
        if self.guessing and not quantity.is_given_to_guessers(working):
            return known_by >= self.phase
        return known_by > self.phase


class TypedWeight(NamedTuple):
    """A weight that the user has typed, with all that is needed to undo it."""

    cell: Cell
    run_before: Timeline
    state_before: State
    state_after: State
    earlier: TypedWeight | None  # the one typed just before it


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It never changes: whatever happens to the experiment gives a new one.

    What follows from the fields is worked out when it is first asked for.
    """

    timeline: Timeline
    state: State  # the point of the timeline that is on show
    focus: Focus = field(default_factory=Focus)
    running: bool = False
    comparisons: Comparisons = field(default_factory=Comparisons)
    studies: Mapping[str, Study] = field(default_factory=dict)  # the last of each kind
    jobs: Mapping[str, JobState] = field(default_factory=dict)  # those under way
    eta_was_for: Settings | None = None  # if η was set under another optimiser or reduction
    finding: Finding | None = None  # the last, which may be of another run
    typed_weight: TypedWeight | None = None  # the last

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
        """With η and α as they are at this point. The plan has those of the start."""
        eta, alpha = self.timeline.rates_at(self.state.updates)
        return Settings({**self.plan.settings.values, "eta": eta, "alpha": alpha})

    @property
    def eta_on_offer(self) -> float | None:
        """One that fits a newly chosen optimiser or reduction."""
        if self.eta_was_for is None:
            return None
        eta = fitting_eta(self.plan, self.eta_was_for)
        return None if eta == self.settings.eta else eta

    @cached_property
    def network(self) -> Network:
        return self.plan.start.with_weights(self.state.weights)

    @cached_property
    def step(self) -> Step:
        """The update about to be made, so every number in it comes from `network`."""
        return self.timeline.step_from(self.state).frozen()

    @cached_property
    def working(self) -> WorkedUpdate:
        settings = self.settings
        return work_out(self.step, self.data, NOTATIONS[settings.notation], settings.decimals)

    @property
    def selected(self) -> Cell | None:
        """The chosen cell, if this update has one there."""
        cell = self.focus.selected
        return cell if cell and self.working.holds(cell) else None

    @cached_property
    def explanation(self) -> Explanation | None:
        return self.working.explain(self.selected) if self.selected else None

    @property
    def equation_place(self) -> EquationPlace:
        """The one in focus, if this network has so many phases."""
        place = self.focus.equation
        return place if place.phase < len(phases(len(self.state.weights))) else FIRST_EQUATION

    @cached_property
    def equation(self) -> Equation:
        return Board(self.working).at(self.equation_place)

    @cached_property
    def example(self) -> Explanation:
        """For a number that the equation gives: of the pattern on show, or the first not 0."""
        result = result_of(self.equation)
        if result.quantity.by_pattern:
            cell = result.cell(0, 0)._replace(row=self.pattern)
        else:
            first = int(np.argmax(self.working.values(result) != 0))
            cell = result.cell(*divmod(first, result.shape[1]))
        return self.working.explain(cell)

    @property
    def pattern(self) -> int:
        """The row of the batch that is on show."""
        return min(self.focus.pattern, len(self.step.error) - 1)

    def is_veiled(self, quantity: Quantity, layer: int) -> bool:
        return self.focus.veils(self.working, quantity, layer)

    @property
    def sse(self) -> Matrix:
        """For each epoch up to here. After a look back, the timeline still has them all."""
        return self.timeline.sse.values[: self.epoch]

    @property
    def test_sse(self) -> Matrix:
        return self.timeline.test_sse.values[: self.epoch]

    @cached_property
    def moment(self) -> Moment:
        made = self.timeline.changes.items()
        changes = [(at, *change[:3]) for at, change in made if at <= self.state.updates]
        level = float(np.median(self.sse[-30:])) if self.epoch else self.latest_sse
        run = self.timeline.number, changes, self.settings.goal
        return Moment(run, self.epoch, level, self.outcome)

    @property
    def is_examined(self) -> bool:
        return self.finding is not None and self.finding.holds_at(self.moment)

    @cached_property
    def yardstick(self) -> Metric:
        return metric_for(self.plan)

    @cached_property
    def reading(self) -> float:
        """By the yardstick, for the weights on show."""
        return reading(self.yardstick, self.plan, self.state.weights)

    @cached_property
    def latest_sse(self) -> float:
        """The last epoch's, unless these weights are the start or were put in since it began."""
        last_epoch_began = (self.epoch - 1) * self.timeline.per_epoch
        put_in = any(
            change.breaks_with_the_curve and last_epoch_began < at <= self.state.updates
            for at, change in self.timeline.changes.items()
        )
        if self.epoch == 0 or put_in:
            return self.network.sse(self.data)
        return float(self.sse[-1])

    @cached_property
    @np.errstate(all="ignore")
    def outcome(self) -> Outcome | None:
        """What `train` would say here. It judges an epoch before it tries the next update."""
        schedule, method = self.plan.schedule, self.plan.method
        if self.epoch > 0:
            # A run that is taken past its limit gets as many epochs again.
            most = self.settings.max_epochs
            limit = min(math.ceil(self.epoch / most) * most, MOST_EPOCHS)
            stops = Stops(self.settings.goal, limit, patience=self.timeline.patience)
            last = Epoch(
                self.epoch, self.latest_sse, self.state.weights, schedule.may_skip_patterns
            )
            if stops.patience:
                outcome = self.timeline.early_outcome(self.state.updates, stops)
            else:
                outcome = outcomes_after(last, stops, schedule, method).get(0)
            if outcome:
                return outcome
        if self.timeline.rule and self.timeline.rule.failure:
            return None  # there is no next update to look at
        if blown_up(self.state.epoch_sse + self.step.sse, must_stay_finite(self.step)):
            return Outcome.DIVERGED
        return None
