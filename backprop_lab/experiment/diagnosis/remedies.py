"""A run under examination, and whether it is failing at all.

The possible causes of a failing run, each with the changes that would cure it.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from ...data.suggested_settings import rounded, suggest
from ...engine.activations import SIGMOID, TANH
from ...engine.backprop import forward
from ...engine.formatting import amount, count, listed
from ...engine.keywords import LabKeywords
from ...engine.matrices import Matrix
from ...engine.network import Network
from ...engine.stopping import Outcome
from ..default_settings import fitting_eta, usual_goal, usual_settings
from ..measurements import sample
from ..plan import whole
from ..settings.declarations import MOST_UNITS, PREPARATION, SETTINGS, Settings, with_effect
from ..settings.setting import Effect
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


class FailingRun:
    def __init__(self, now: Snapshot) -> None:
        self.now, self.settings, self.data, self.curve = now, now.settings, now.data, now.sse
        self.units = now.network.activation_functions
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
        if not unit.saturates:
            return 0.0
        return float(np.mean(self.derivatives(network, layer=0) < FLAT))

    @np.errstate(all="ignore")
    def derivatives(self, network: Network, layer: int) -> Matrix:
        """The derivative of each unit of one layer, for each example of the sample."""
        inputs = network.scaling.inputs(self.data.patterns[self.rows])
        values = forward(network.weights, inputs, self.units)
        return self.units[layer].derivative(values.net_inputs[layer], values.activations[1:][layer])


STUCK, SEVERAL = "stuck", "several-settings"
# Each group goes back to the problem's own values together, since its members depend on each other.
GROUPS = [
    *(["activation"], ["loss"], ["output"], ["output", "loss"], ["optimizer"], ["reduction"]),
    *(["batch_size"], ["half"], ["scale"], ["scale_targets"], ["extras"], ["hidden"]),
    *(["biases"], ["optimizer", "eta"]),
]
THE_NETWORK_AND_ITS_LEARNING = {
    *(name for group in GROUPS for name in group),
    *("alpha", "weight_range", "weights", "shuffle", "weight_decay", "l1", "inputs_off"),
}


class Suspect(NamedTuple):
    """A possible cause. It is named only if one of its remedies clearly beats the control."""

    name: str
    headline: str
    evidence: str
    remedies: list[LabKeywords]


def with_start(reach: float) -> LabKeywords:
    return {"weights": None, "weight_range": reach}


def with_usual_start(case: FailingRun) -> LabKeywords:
    return {"weights": None, "weight_range": case.usual.weight_range}


def shorter_steps(case: FailingRun) -> list[LabKeywords]:
    """None of them raises η or α."""
    eta, alpha, usual = case.settings.eta, case.settings.alpha, case.usual
    found: list[LabKeywords] = []
    if alpha > usual.alpha:
        found.append({"alpha": usual.alpha})
    if eta > usual.eta:
        found.append({"eta": usual.eta})
    if eta > usual.eta and alpha > usual.alpha:
        found.append({"eta": usual.eta, "alpha": usual.alpha})
    return found + [LabKeywords(eta=rounded(eta / factor)) for factor in (5, 100)]


def longer_steps(case: FailingRun) -> list[LabKeywords]:
    eta, alpha, usual = case.settings.eta, case.settings.alpha, case.usual
    found: list[LabKeywords] = []
    if eta < usual.eta:
        found.append({"eta": usual.eta})
    if alpha < usual.alpha:
        found.append({"alpha": usual.alpha})
    return [*found, {"eta": rounded(5 * eta) or usual.eta}]


def how_it_went(case: FailingRun) -> str:
    since = len(case.curve) * 2 // 3
    if not len(case.curve):
        return ""
    before, after = (amount(sse, digits=3) for sse in case.curve[[since, -1]])
    epochs = count(len(case.curve) - since, "epoch")
    return f"The SSE went from {before} to {after} in the {epochs} up to {len(case.curve):,}."


def without_a_sign(case: FailingRun) -> Iterator[Suspect]:
    """Causes that leave no sign of their own, so that only a trial can show them."""
    settings, usual, went = case.settings, case.usual, how_it_went(case)
    yield Suspect(
        "steps-too-small",
        "The learning rate or the momentum is too small",
        went,
        longer_steps(case),
    )
    yield Suspect(
        "steps-too-large",
        "The learning rate or the momentum is too large",
        went,
        shorter_steps(case),
    )
    if not settings.shuffle and case.now.timeline.per_epoch > 1:
        why = "The examples come in the same order in every epoch, so the last ones count most."
        yield Suspect("example-order", "The examples need shuffling", why, [{"shuffle": True}])
    if settings.inputs_off:
        why = f"The network cannot see {listed(settings.inputs_off)}."
        yield Suspect("missing-input", "An input is switched off", why, [{"inputs_off": ()}])
    starts = [with_usual_start(case), with_start(1)]
    yield Suspect("initial-weights", "The initial weights do not suit it", went, starts)
    first, *others = settings.layers or (2,)
    wider = min(3 * first, MOST_UNITS)
    sizes = [usual.hidden] if sum(settings.layers) < sum(usual.layers) else []
    larger = [LabKeywords(hidden=size) for size in (*sizes, (wider, *others) if others else wider)]
    yield Suspect("too-few-units", "There are too few hidden units", went, larger)
    if len(settings.layers) > 2 and settings.activation == SIGMOID.name:
        why = "Each layer of sigmoids multiplies the deltas by at most a quarter."
        yield Suspect("vanishing", "The gradients vanish", why, [{"activation": TANH.name}])
    for group in GROUPS:
        headline = f"The setting “{SETTINGS[group[0]].label}” does not suit it"
        yield Suspect("unsuitable-setting", headline, went, [cast(LabKeywords, usual.only(group))])

    suited, source = [usual], case.now.plan.source
    if not isinstance(source, str):
        suited.append(Settings().updated(suggest(whole(source, settings))))
    bundles = [cast(LabKeywords, each.only(THE_NETWORK_AND_ITS_LEARNING)) for each in suited]
    yield Suspect(SEVERAL, "Several settings do not suit it", went, bundles)
