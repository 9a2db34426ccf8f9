"""A run under examination, and whether it is failing at all."""

from functools import cached_property

import numpy as np

from ...data.advice import suggest
from ...engine.matrices import Matrix
from ...engine.network import Network
from ...engine.stopping import Outcome
from ..fitting import usual_goal, usual_settings
from ..measures import sample
from ..plan import whole
from ..rates import fitting_eta
from ..setting import Effect
from ..settings import PREPARATION, Settings, with_effect
from ..snapshot import Snapshot

FLAT = 0.02  # a unit with less slope than this passes back almost nothing
PATIENCE = 1000  # epochs; a healthy run can sit on a plateau for hundreds
FEWEST_EPOCHS = 30
ENOUGH_TO_SPLIT = 30  # examples
HARMLESS = {
    "seed",
    "goal",
    *PREPARATION - {"scale", "scale_targets", "extras"},
    *with_effect(Effect.LIMIT, Effect.DISPLAY),
}


class Case:
    def __init__(self, now: Snapshot) -> None:
        self.now, self.settings, self.data, self.curve = now, now.settings, now.data, now.sse
        self.units = now.network.units
        self.rows = sample(len(self.data), 500)
        self.in_a_sample = ""
        if len(self.rows) < len(self.data):
            self.in_a_sample = f" in a sample of {len(self.rows)}"
        self.guessing = now.plan.schedule.guessing_sse
        if not self.guessing and now.epoch:
            self.guessing = self.curve[0]

    @cached_property
    def usual(self) -> Settings:
        """The problem's own settings. For the user's data, the nearer of our two suggestions."""
        source = self.now.plan.source
        choices = [usual_settings(source)]
        if not isinstance(source, str):
            choices.append(Settings().updated(suggest(whole(source, self.settings))))
        nearest = min(choices, key=lambda each: len(each.differences(self.settings) - HARMLESS))
        return nearest.changed(eta=fitting_eta(self.now.plan, nearest))

    def unusual_in(self, settings: Settings) -> set[str]:
        return settings.differences(self.usual) - HARMLESS

    @cached_property
    def unusual(self) -> set[str]:
        return self.unusual_in(self.settings)

    @cached_property
    def may_be_noisy(self) -> bool:
        """A truth table, or a handful of drawn points, is meant to be learnt exactly."""
        data = self.data
        if isinstance(self.now.plan.source, str):
            return self.settings.noise > self.usual.noise
        if all(len(np.unique(column)) <= 2 for column in data.patterns.T) and not data.test:
            return False
        if len(data) >= ENOUGH_TO_SPLIT or data.test:
            return True
        shows_a_trend = self.now.latest_sse < 0.7 * self.guessing
        return data.labels is None and len(data) >= 4 and shows_a_trend

    @cached_property
    def usual_goal(self) -> float:
        """An error near this is as low as the problem is known to allow."""
        return usual_goal(self.now.plan.source, self.settings) or 0.0

    @cached_property
    def activations(self) -> list[Matrix]:
        return self.now.network.activations(self.data.patterns[self.rows])

    @cached_property
    def is_high(self) -> bool:
        """Measured data leave some error however well they are learnt; a truth table none."""
        share = 0.1 if len(self.data) <= 64 else 0.3
        level = self.curve[-10:].mean() if len(self.curve) else 0
        return bool(level > share * self.guessing and level > 1.25 * self.usual_goal)

    @cached_property
    def left(self) -> float:
        """The share of the error that has outlasted the last third of the run."""
        earlier, recent = np.split(self.curve, [len(self.curve) * 2 // 3])
        return float(np.median(recent) / np.median(earlier[-len(recent) :]))

    def failing(self, epochs: int = FEWEST_EPOCHS, left: float = 0.95) -> bool:
        """The error is high, and has hardly come down."""
        if len(self.curve) < (10 if self.now.outcome is Outcome.STALLED else epochs):
            return False
        if len(self.curve) >= 2500:  # by now, anything short of halving is too slow
            left = 0.5
        return self.is_high and self.left > left

    @property
    def has_stopped_learning(self) -> bool:
        """With no sign of why. A run of small batches makes many updates in few epochs."""
        if self.now.state.updates <= PATIENCE or self.now.epoch < FEWEST_EPOCHS:
            return False
        return self.failing() or (self.settings.goal is not None and self.left > 0.99)

    @property
    def has_run_out(self) -> bool:
        has_ended = self.now.outcome in (Outcome.OUT_OF_EPOCHS, Outcome.STALLED)
        return has_ended and self.settings.goal is not None

    @property
    def has_levelled_off(self) -> bool:
        return self.now.epoch >= 10 and 0.9 < self.left < 1.1

    def flat_share(self, network: Network) -> float:
        """Of the first layer's responses, the share on a flat tail."""
        unit = self.units[0]
        if not unit.squashes:
            return 0.0
        activities = network.activations(self.data.patterns[self.rows])[1]
        return float(np.mean(unit.slope(activities) < FLAT))
