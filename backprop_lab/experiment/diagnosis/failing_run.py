"""The class FailingRun, which measures a run in order to judge whether it is failing.

A run is failing if its SSE (sum of squared errors) is high and is falling too slowly. The SSE is
compared with a blind guess, which always gives the mean target. The settings are compared with the
usual settings, which the problem opens with. Every threshold here is a rule of thumb.
"""

from functools import cached_property

import numpy as np

from ...data.suggested_settings import suggest
from ...engine.backprop import forward
from ...engine.formatting import amount, count
from ...engine.matrices import Matrix
from ...engine.network import Network
from ...engine.stopping import Outcome
from ..default_settings import equivalent_eta, usual_goal, usual_settings
from ..measurements import sample_rows
from ..plan import unprepared_data
from ..settings.declarations import Settings, settings_with_effect
from ..settings.setting import Effect
from ..snapshot import Snapshot

TREND_EPOCHS = 10  # This many epochs are the fewest that show how the SSE is behaving.
FEWEST_EPOCHS = 30  # A shorter run is not normally judged to be failing.
LONGEST_PLATEAU = 1000  # A healthy run's SSE can stay level for this many updates, or epochs.
LONG_RUN_EPOCHS = 2500  # After this many epochs, an SSE that is not halving falls too slowly.
# These are values of `error_ratio`. For example, 0.95 means that the SSE has fallen by 5%.
HALVING, FALLING_FAST, FALLING, BARELY_FALLING = 0.5, 0.7, 0.95, 0.99

SMALL_DATASET = 64  # A dataset with more examples than this is expected to keep more error.
GOAL_MARGIN = 1.25  # An SSE within this factor of the problem's usual goal is not high.
ENOUGH_TO_SPLIT = 30  # With this many examples, some can be spared for a test set.
# Data show a trend if they have this many examples, and the SSE is under this share of a guess's.
TREND_EXAMPLES, TREND_SHARE = 4, 0.7
SAMPLE_SIZE = 500  # The units are measured on at most this many examples.
FLAT_DERIVATIVE = 0.02  # A unit with a smaller derivative is saturated: it passes back very little.

# These settings are never blamed: the seed, the test set's size, when to stop, and the display.
HARMLESS = {"seed", "held_out"} | settings_with_effect(Effect.LIMIT, Effect.DISPLAY)


class FailingRun:
    """A run that may be failing, with the measurements that several checks need."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.plan = snapshot, snapshot.plan
        self.settings, self.data, self.sse = snapshot.settings, snapshot.data, snapshot.sse
        self.activation_functions = snapshot.network.activation_functions
        self.sample_rows = sample_rows(len(self.data), SAMPLE_SIZE)
        self.sample_note = ""  # Messages add these words if only some examples were measured.
        if len(self.sample_rows) < len(self.data):
            self.sample_note = f" in a sample of {len(self.sample_rows)}"
        self.guessing_sse = self.plan.schedule.guessing_sse  # the SSE of a blind guess
        if not self.guessing_sse and snapshot.epoch:  # All targets are equal, so use the first SSE.
            self.guessing_sse = self.sse[0]

    @cached_property
    def suggested(self) -> list[Settings]:
        """A list of the one set of settings that `bl.suggest` gives, for the user's data only."""
        if self.plan.is_built_in:
            return []
        data = unprepared_data(self.plan.source, self.settings)
        return [Settings().updated(suggest(data))]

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
        """Whether the data may have noise, so that some error should remain after training."""
        data = self.data
        if self.plan.is_built_in:
            return self.settings.noise > self.usual.noise
        inputs_are_binary = all(len(np.unique(column)) <= 2 for column in data.patterns.T)
        if inputs_are_binary and not data.test:  # A truth table is meant to be learnt exactly.
            return False
        if len(data) >= ENOUGH_TO_SPLIT or data.test:
            return True
        # A few examples count as noisy only in regression (no labels), and if they show a trend.
        beats_guessing = self.snapshot.latest_sse < TREND_SHARE * self.guessing_sse
        return data.labels is None and len(data) >= TREND_EXAMPLES and beats_guessing

    @cached_property
    def error_is_high(self) -> bool:
        """Compare the recent SSE with a blind guess's, and with the problem's usual goal."""
        # Large datasets are usually measurements, which leave some error however well they are fit.
        acceptable_share = 0.1 if len(self.data) <= SMALL_DATASET else 0.3
        recent_sse = self.sse[-TREND_EPOCHS:].mean() if len(self.sse) else 0
        if not recent_sse > acceptable_share * self.guessing_sse:
            return False
        goal = usual_goal(self.plan.source, self.settings) or 0.0
        return bool(recent_sse > GOAL_MARGIN * goal)

    @cached_property
    def error_ratio(self) -> float:
        """The median SSE of the last third of the run, divided by that of the middle third."""
        earlier, recent = np.split(self.sse, [len(self.sse) * 2 // 3])
        return float(np.median(recent) / np.median(earlier[-len(recent) :]))

    def is_failing(self, after_epochs: int = FEWEST_EPOCHS, ratio: float = FALLING) -> bool:
        """Whether, after at least `after_epochs`, the SSE is high and `error_ratio` > `ratio`.

        There are two exceptions. A run that early stopping has ended (STALLED) is judged after
        only TREND_EPOCHS. In a long run, the SSE must be halving, whatever `ratio` is.
        """
        stopped_early = self.snapshot.outcome is Outcome.STALLED
        epochs_needed = TREND_EPOCHS if stopped_early else after_epochs
        if len(self.sse) < epochs_needed:
            return False
        highest_ratio = HALVING if len(self.sse) >= LONG_RUN_EPOCHS else ratio
        return self.error_is_high and self.error_ratio > highest_ratio

    @property
    def has_stopped_learning(self) -> bool:
        """Whether the run has outlasted a normal plateau, and is failing or barely improving."""
        # The plateau is counted in updates, since small batches make many updates in few epochs.
        if self.snapshot.state.updates <= LONGEST_PLATEAU or self.snapshot.epoch < FEWEST_EPOCHS:
            return False
        has_goal = self.settings.goal is not None
        return self.is_failing() or (has_goal and self.error_ratio > BARELY_FALLING)

    @property
    def ended_unsolved(self) -> bool:
        """Whether the epoch limit or early stopping ended the run before it reached its goal."""
        has_ended = self.snapshot.outcome in (Outcome.OUT_OF_EPOCHS, Outcome.STALLED)
        return has_ended and self.settings.goal is not None

    @property
    def has_levelled_off(self) -> bool:
        """Whether the SSE is steady to within 10%, no matter whether it is high or low."""
        return self.snapshot.epoch >= TREND_EPOCHS and 0.9 < self.error_ratio < 1.1

    @cached_property
    def activations(self) -> list[Matrix]:
        """Each layer's activations for the sample of examples. The scaled inputs come first."""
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
        layer_outputs = values.activations[1:]  # The first activations are the inputs.
        return function.derivative(values.net_inputs[layer], layer_outputs[layer])


def describe_trend(run: FailingRun) -> str:
    """Say how the SSE changed in the last third of the run."""
    if not len(run.sse):
        return ""
    since = len(run.sse) * 2 // 3
    before, after = (amount(sse, digits=3) for sse in run.sse[[since, -1]])
    epochs = count(len(run.sse) - since, "epoch")
    return f"The SSE went from {before} to {after} in the {epochs} up to {len(run.sse):,}."
