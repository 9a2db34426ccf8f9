"""The changes of settings that might cure a failing run.

A FailingRun holds the measurements of the run that is being examined. A Suspect is a possible cause
together with its remedies. This file has the suspects that only a trial can reveal, and symptoms.py
has those that show in the run itself.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from ...data.suggested_settings import round_to_one_digit, suggest
from ...engine.activations import SIGMOID, TANH
from ...engine.backprop import forward
from ...engine.formatting import amount, count, listed
from ...engine.keywords import LabKeywords, WeightRange
from ...engine.matrices import Matrix
from ...engine.network import Network
from ...engine.stopping import Outcome
from ..default_settings import equivalent_eta, usual_goal, usual_settings
from ..measurements import sample_rows
from ..plan import unprepared_data
from ..settings.declarations import (
    DATA_PREPARATION,
    MOST_UNITS,
    SETTINGS,
    Settings,
    settings_with_effect,
)
from ..settings.setting import Effect
from ..snapshot import Snapshot

STUCK, SEVERAL_SETTINGS = "stuck", "several-settings"  # These are names of diagnoses.
FLAT_DERIVATIVE = 0.02  # A unit whose derivative is less than this passes back almost nothing.
LONGEST_PLATEAU = 1000  # A healthy run can stay on a plateau for hundreds of epochs.
FEWEST_EPOCHS = 30  # A shorter run is not judged to be failing.
LONG_RUN_EPOCHS = 2500  # After this many epochs, an error that is not halving falls too slowly.
ENOUGH_TO_SPLIT = 30  # With this many examples, some can be spared for a test set.
SAMPLE_SIZE = 500  # The units are measured on at most this many examples.

# An unusual value of one of these settings is never blamed for a failure.
HARMLESS = {
    "seed",
    *DATA_PREPARATION - {"scale", "scale_targets", "extras"},
    *settings_with_effect(Effect.LIMIT, Effect.DISPLAY),
}
# The settings of a group go back to their usual values together, since they depend on each other.
SETTING_GROUPS = [
    *(["activation"], ["loss"], ["output"], ["output", "loss"], ["optimizer"], ["reduction"]),
    *(["batch_size"], ["half"], ["scale"], ["scale_targets"], ["extras"], ["hidden"]),
    *(["biases"], ["optimizer", "eta"]),
]
# As a last resort, all of these settings go back to their usual values at once.
TRAINING_SETTINGS = {
    *(name for group in SETTING_GROUPS for name in group),
    *("alpha", "weight_range", "weights", "shuffle", "weight_decay", "l1", "inputs_off"),
}


class FailingRun:
    """A run that may be failing, with the measurements that several checks need."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.plan = snapshot, snapshot.plan
        self.settings, self.data, self.sse = snapshot.settings, snapshot.data, snapshot.sse
        self.activation_functions = snapshot.network.activation_functions
        self.sample_rows = sample_rows(len(self.data), SAMPLE_SIZE)
        self.sample_note = ""
        if len(self.sample_rows) < len(self.data):
            self.sample_note = f" in a sample of {len(self.sample_rows)}"
        self.guessing_sse = self.plan.schedule.guessing_sse
        if not self.guessing_sse and snapshot.epoch:  # All the targets are equal.
            self.guessing_sse = self.sse[0]

    @cached_property
    def suggested(self) -> list[Settings]:
        """What `bl.suggest` gives for the user's own data. It is empty for a catalogue problem."""
        if isinstance(self.plan.source, str):
            return []
        return [Settings().updated(suggest(unprepared_data(self.plan.source, self.settings)))]

    @cached_property
    def usual(self) -> Settings:
        """The problem's usual settings, or the suggested ones if the run's are closer to those."""
        choices = [usual_settings(self.plan.source), *self.suggested]
        closest = min(choices, key=lambda choice: len(choice.differences(self.settings) - HARMLESS))
        return closest.changed(eta=equivalent_eta(self.plan, closest))

    def unusual_in(self, settings: Settings) -> set[str]:
        return settings.differences(self.usual) - HARMLESS

    @cached_property
    def unusual(self) -> set[str]:
        """The names of the run's settings that could be to blame."""
        return self.unusual_in(self.settings)

    @cached_property
    def may_be_noisy(self) -> bool:
        """A truth table, or a handful of drawn points, is meant to be learnt exactly."""
        data = self.data
        if isinstance(self.plan.source, str):
            return self.settings.noise > self.usual.noise
        if all(len(np.unique(column)) <= 2 for column in data.patterns.T) and not data.test:
            return False
        if len(data) >= ENOUGH_TO_SPLIT or data.test:
            return True
        shows_a_trend = self.snapshot.latest_sse < 0.7 * self.guessing_sse
        return data.labels is None and len(data) >= 4 and shows_a_trend

    @cached_property
    def error_is_high(self) -> bool:
        """Compare the recent SSE with a blind guess's, and with the problem's usual goal."""
        # Large datasets are usually measurements, which leave some error however well they are fit.
        acceptable_share = 0.1 if len(self.data) <= 64 else 0.3
        recent_sse = self.sse[-10:].mean() if len(self.sse) else 0
        if not recent_sse > acceptable_share * self.guessing_sse:
            return False
        return bool(recent_sse > 1.25 * (usual_goal(self.plan.source, self.settings) or 0.0))

    @cached_property
    def error_ratio(self) -> float:
        """The SSE in the last third of the run, divided by the SSE in the third before that."""
        earlier, recent = np.split(self.sse, [len(self.sse) * 2 // 3])
        return float(np.median(recent) / np.median(earlier[-len(recent) :]))

    def is_failing(self, after_epochs: int = FEWEST_EPOCHS, ratio: float = 0.95) -> bool:
        """A run is failing if its error is high, and its `error_ratio` is above `ratio`."""
        if len(self.sse) < (10 if self.snapshot.outcome is Outcome.STALLED else after_epochs):
            return False
        if len(self.sse) >= LONG_RUN_EPOCHS:
            ratio = 0.5
        return self.error_is_high and self.error_ratio > ratio

    @property
    def has_stopped_learning(self) -> bool:
        # The plateau is counted in updates, since small batches make many updates in few epochs.
        if self.snapshot.state.updates <= LONGEST_PLATEAU or self.snapshot.epoch < FEWEST_EPOCHS:
            return False
        return self.is_failing() or (self.settings.goal is not None and self.error_ratio > 0.99)

    @property
    def ended_unsolved(self) -> bool:
        has_ended = self.snapshot.outcome in (Outcome.OUT_OF_EPOCHS, Outcome.STALLED)
        return has_ended and self.settings.goal is not None

    @property
    def has_levelled_off(self) -> bool:
        return self.snapshot.epoch >= 10 and 0.9 < self.error_ratio < 1.1

    @cached_property
    def activations(self) -> list[Matrix]:
        """Each layer's activations for the sample of examples. The inputs come first."""
        return self.snapshot.network.activations(self.data.patterns[self.sample_rows])

    @cached_property
    def input_sizes(self) -> Matrix:
        """The mean absolute value of each input."""
        sizes: Matrix = np.abs(self.activations[0]).mean(axis=0)
        return sizes

    def saturated_share(self, network: Network) -> float:
        """Return the share of the first layer's derivatives that are nearly 0."""
        if not self.activation_functions[0].saturates:
            return 0.0
        return float(np.mean(self.derivatives(network, layer=0) < FLAT_DERIVATIVE))

    @np.errstate(all="ignore")
    def derivatives(self, network: Network, layer: int) -> Matrix:
        """Return the derivative of each unit of one layer, for each example of the sample."""
        inputs = network.scaling.inputs(self.data.patterns[self.sample_rows])
        values = forward(network.weights, inputs, self.activation_functions)
        function = self.activation_functions[layer]
        return function.derivative(values.net_inputs[layer], values.activations[1:][layer])


class Suspect(NamedTuple):
    """A possible cause. It is named only if one of its remedies clearly beats the control."""

    name: str
    headline: str
    evidence: str
    remedies: list[LabKeywords]


def suspects_without_symptoms(run: FailingRun) -> Iterator[Suspect]:
    """Yield the causes that do not show in the run itself, so that only a trial can reveal them."""
    settings, usual, trend = run.settings, run.usual, describe_trend(run)
    headline = "The learning rate or the momentum is too small"
    yield Suspect("steps-too-small", headline, trend, longer_steps(run))
    headline = "The learning rate or the momentum is too large"
    yield Suspect("steps-too-large", headline, trend, shorter_steps(run))
    if not settings.shuffle and run.plan.schedule.per_epoch > 1:
        why = "The examples come in the same order in every epoch, so the last ones count most."
        yield Suspect("example-order", "The examples need shuffling", why, [{"shuffle": True}])
    if settings.inputs_off:
        why = f"The network cannot see {listed(settings.inputs_off)}."
        yield Suspect("missing-input", "An input is switched off", why, [{"inputs_off": ()}])
    remedies = [random_start(usual.weight_range), random_start(1)]
    yield Suspect("initial-weights", "The initial weights do not suit it", trend, remedies)
    yield Suspect("too-few-units", "There are too few hidden units", trend, more_units(run))
    if len(settings.layers) > 2 and settings.activation == SIGMOID.name:
        why = "Each layer of sigmoids multiplies the deltas by at most a quarter."
        yield Suspect("vanishing", "The gradients vanish", why, [{"activation": TANH.name}])
    for group in SETTING_GROUPS:
        headline = f"The setting “{SETTINGS[group[0]].label}” does not suit it"
        yield Suspect("unsuitable-setting", headline, trend, [cast(LabKeywords, usual.only(group))])
    remedies = [cast(LabKeywords, good.only(TRAINING_SETTINGS)) for good in (usual, *run.suggested)]
    yield Suspect(SEVERAL_SETTINGS, "Several settings do not suit it", trend, remedies)


def random_start(weight_range: WeightRange) -> LabKeywords:
    return {"weights": None, "weight_range": weight_range}


def shorter_steps(run: FailingRun) -> list[LabKeywords]:
    """Return remedies that lower η or α. None of them raises either."""
    eta, alpha, usual = run.settings.eta, run.settings.alpha, run.usual
    remedies: list[LabKeywords] = []
    if alpha > usual.alpha:
        remedies.append({"alpha": usual.alpha})
    if eta > usual.eta:
        remedies.append({"eta": usual.eta})
    if eta > usual.eta and alpha > usual.alpha:
        remedies.append({"eta": usual.eta, "alpha": usual.alpha})
    return remedies + [LabKeywords(eta=round_to_one_digit(eta / factor)) for factor in (5, 100)]


def longer_steps(run: FailingRun) -> list[LabKeywords]:
    eta, alpha, usual = run.settings.eta, run.settings.alpha, run.usual
    remedies: list[LabKeywords] = []
    if eta < usual.eta:
        remedies.append({"eta": usual.eta})
    if alpha < usual.alpha:
        remedies.append({"alpha": usual.alpha})
    return [*remedies, {"eta": round_to_one_digit(5 * eta) or usual.eta}]


def more_units(run: FailingRun) -> list[LabKeywords]:
    """Try the usual layers if they are larger, and then a first layer three times as wide."""
    remedies: list[LabKeywords] = []
    if sum(run.settings.layers) < sum(run.usual.layers):
        remedies.append({"hidden": run.usual.hidden})
    first, *others = run.settings.layers or (2,)
    wider = min(3 * first, MOST_UNITS)
    return [*remedies, {"hidden": (wider, *others) if others else wider}]


def describe_trend(run: FailingRun) -> str:
    """Say how the SSE changed in the last third of the run."""
    if not len(run.sse):
        return ""
    since = len(run.sse) * 2 // 3
    before, after = (amount(sse, digits=3) for sse in run.sse[[since, -1]])
    epochs = count(len(run.sse) - since, "epoch")
    return f"The SSE went from {before} to {after} in the {epochs} up to {len(run.sse):,}."
