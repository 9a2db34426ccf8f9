"""Finding one or two known mistakes that give exactly the updates of a fully connected network.

Start at `find_layer_mistakes`. The learner's updates were measured in several trials, each with its
own random weights and two sets of targets. Our own backpropagation repeats those updates with each
Variant (one form of a mistake, in some layers), and the changes are compared.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from ....engine.losses import SSE
from ....engine.matrices import Matrix
from ....engine.optimizers import MOMENTUM
from ....engine.step import Method
from ...mistakes.backprop_stages import LayerValues, Override, RuleArguments, Stage, changes_with
from ...mistakes.known_mistakes import (
    COMMON_MISTAKES,
    LayerRange,
    Variant,
    overrides_for,
    variants_of,
)
from ..mistake_search import Explanation
from ..model_state import values_of
from .gradient_fit import CandidateLoss, DescentFit, common_rate, fit_descent
from .jacobian import LARGE_MODEL, MeasuredArray, Measurements, between_targets
from .layer_recognition import LayerLayout, as_rows

MAX_WEIGHTS_FOR_PAIRS = 2000  # in a larger model, only single mistakes are looked for
# These are the relative tolerances of two quick tests: of the output layer, and of all the weights.
OUTPUT_TOLERANCE, SCREENING_TOLERANCE = 1e-3, 0.02
NOT_IN_GRADIENT = ("no-momentum", "returns-weights")
GRADIENT_MISTAKES = [mistake for mistake in COMMON_MISTAKES if mistake not in NOT_IN_GRADIENT]
GRADIENT_MISTAKES += ["wrong-slope", "incomplete-slope", "unsigned-error"]


class FoundMistakes(NamedTuple):
    variants: Explanation
    loss: CandidateLoss
    rate: float  # the learning rate


def find_layer_mistakes(
    measurements: Measurements, layout: LayerLayout, losses: Sequence[CandidateLoss]
) -> list[FoundMistakes]:
    """List the single mistakes that explain the updates, or else the pairs that do."""
    searches = [LayerMistakeSearch(measurements, layout, loss) for loss in losses]
    ranges = list(LayerRange)
    if measurements.weights.size > LARGE_MODEL:
        ranges = [LayerRange.HIDDEN, LayerRange.ALL, LayerRange.OUTPUT]
    found: list[FoundMistakes] = []
    for variant in _variants_in(ranges):
        found += filter(None, (search.try_mistakes((variant,)) for search in searches))
    if not found and measurements.weights.size <= MAX_WEIGHTS_FOR_PAIRS:
        for search in searches:
            found += filter(None, map(search.try_mistakes, search.likely_pairs()))
    return found


def could_be_meant(variant: Variant, *, is_loss_given: bool) -> bool:
    """Say whether the learner may have made this "mistake" on purpose.

    A factor may be an array's own learning rate, and a loss may cancel the output's derivative.
    """
    if variant.mistake == "missing-slope" and variant.layers is LayerRange.OUTPUT:
        return not is_loss_given
    return variant.mistake in ("factor-two", "mean-not-sum")


def _variants_in(ranges: Sequence[LayerRange]) -> list[Variant]:
    """List the mistakes to try. The forward pass was recognised, so its biases are in place."""
    return [
        variant
        for variant in variants_of(GRADIENT_MISTAKES, ranges)
        if variant.mistake != "wrong-bias-row" or variant.form.startswith("backward")
    ]


def _with_bias_input_negated(inputs: Matrix, layer: LayerValues) -> Matrix:
    return np.column_stack([inputs[:, :-1], -inputs[:, -1]])


class LayerMistakeSearch:
    """Tests mistakes under one loss. Quick tests on a single trial rule out most of them."""

    def __init__(
        self, measurements: Measurements, layout: LayerLayout, loss: CandidateLoss
    ) -> None:
        self.measurements, self.layout, self.loss = measurements, layout, loss
        self._arguments = [list(self._rule_arguments(t)) for t in range(len(measurements.trials))]
        self._output_indices = measurements.arrays[0].indices.ravel()
        # The quick tests use the trial in which the output layer's weights change most.
        changes = between_targets(measurements.changes)
        self._quick_trial = int(norm(changes[:, self._output_indices], axis=1).argmax())
        self._quick_changes = changes[self._quick_trial]
        self._known_rates: dict[Explanation, float | None] = {}

    def try_mistakes(self, variants: Explanation) -> FoundMistakes | None:
        rate = self._output_rate(variants)
        if rate is None:
            return None
        first, second = self._changes(variants, rate, self._quick_trial)  # the two sets of targets
        gap = self._quick_changes - (first - second)
        if not norm(gap) < SCREENING_TOLERANCE * norm(self._quick_changes):  # `>=` would miss NaN
            return None
        fits = self._fits(variants, rate, self.measurements.arrays)
        return FoundMistakes(variants, self.loss, rate) if fits and common_rate(fits) else None

    def likely_pairs(self) -> Iterator[Explanation]:
        """Yield the pairs in which one mistake alone explains the output layer's weights."""
        variants = _variants_in([LayerRange.ALL, LayerRange.HIDDEN])
        partners = list(variants)  # a mistake leaves this list once it has been paired
        for first in variants:
            rate = self._output_rate((first,))
            fits = self._fits((first,), rate, self.measurements.arrays[:1]) if rate else []
            if fits and fits[0].is_exact:
                partners.remove(first)
                yield from ((first, other) for other in partners if other.mistake != first.mistake)

    def _output_rate(self, variants: Explanation) -> float | None:
        """Find the learning rate at which these mistakes explain the output layer's weights."""
        layers = range(len(self.layout.functions))
        # Only the mistakes that are made in the output layer matter here.
        at_output = tuple(
            variant._replace(layers=LayerRange.OUTPUT)
            for variant in variants
            if layers[-1] in layers[variant.layers.value]
        )
        if at_output not in self._known_rates:
            actual = self._quick_changes[self._output_indices]
            first, second = self._changes(at_output, rate=1, t=self._quick_trial)
            expected = (first - second)[self._output_indices]
            rate = float(actual @ expected / (expected @ expected))  # by least squares
            is_match = rate > 0 and norm(actual - rate * expected) < OUTPUT_TOLERANCE * norm(actual)
            self._known_rates[at_output] = rate if is_match else None
        return self._known_rates[at_output]

    def _fits(
        self, variants: Explanation, rate: float, arrays: Sequence[MeasuredArray]
    ) -> list[DescentFit]:
        """Fit the arrays to these mistakes' changes in every trial, unless those overflow."""
        changes = np.array([self._changes(variants, rate, t) for t in range(len(self._arguments))])
        fits = []
        for array in arrays:
            direction = array.project(changes) / rate
            if not np.isfinite(direction).all():
                return []
            if direction.any() or array.changes.any():
                fits.append(fit_descent(self.measurements, array, direction, error=0))
        return fits

    def _changes(self, variants: Explanation, rate: float, t: int) -> Matrix:
        """Compute the changes that these mistakes give in trial t, for both sets of targets."""
        overrides = overrides_for(variants, len(self.layout.functions))
        if self.layout.bias_input < 0:  # the learner subtracts thresholds instead of adding biases
            stages = (Stage.FORWARD_INPUT, Stage.STEP_INPUT)
            thresholds = [Override(stage, _with_bias_input_negated) for stage in stages]
            overrides = [thresholds + layer_overrides for layer_overrides in overrides]
        method = Method(self.layout.functions, SSE, MOMENTUM, eta=rate, alpha=0)
        vectors = []
        for arguments in self._arguments[t]:
            changes = changes_with(overrides, arguments._replace(eta=rate), method)
            vectors.append(self.layout.vector(changes, self.measurements.weights.size))
        return np.array(vectors)

    def _rule_arguments(self, t: int) -> Iterator[RuleArguments]:
        """Express trial t in our own layout, once for each set of targets."""
        trial = self.measurements.trials[t]
        weights = self.layout.matrices(trial.weights)
        inputs = as_rows(values_of(trial.data.x), self.layout.input_axis)
        no_momentum = [np.zeros(1)] * len(weights)
        for gradient in self.loss.gradient[t]:
            # With these targets, the squared error has the same gradient as the loss.
            targets = trial.outputs - gradient.reshape(trial.outputs.shape)
            target_rows = as_rows(targets, self.layout.output_axis)
            yield RuleArguments(
                weights, inputs, target_rows, eta=1, alpha=0, last_changes=no_momentum
            )
