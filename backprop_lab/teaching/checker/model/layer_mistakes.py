"""Looking for known mistakes that give exactly the learner's updates, in a layered network."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from ....engine.matrices import Matrix
from ...mistakes import known_mistakes as known
from ...mistakes.backprop_stages import Arguments, Kind, LayerValues, Override, Stage
from ...mistakes.known_mistakes import LayerRange, Variant, changes_under, variants_in
from ..mistake_search import Explanation
from .find_weights import values_of
from .gradient_fit import CandidateLoss, common_rate, descent_fit, difference
from .jacobian import LARGE, Measurements
from .layer_recognition import Layering

MOST_WEIGHTS_FOR_PAIRS = 2000
IN_A_GRADIENT = [
    *(each for each in known.MISTAKES if each not in (known.NO_MOMENTUM, known.RETURNS_WEIGHTS)),
    *(known.WRONG_SLOPE, known.INCOMPLETE_SLOPE, known.UNSIGNED_ERROR),
]


def minus_one_last(sending: Matrix, layer: LayerValues) -> Matrix:
    return np.column_stack([sending[:, :-1], -sending[:, -1]])


# A bias input of −1 is no mistake, but it is made in the same way.
SENDING = (Stage.SENDING_UP, Stage.SENDING_FOR_STEP)
THRESHOLDS = known.Mistake("", {"−1": [Override(stage, minus_one_last) for stage in SENDING]})


class FoundMistakes(NamedTuple):
    variants: Explanation
    loss: CandidateLoss
    rate: float


def could_be_meant(variant: Variant, *, is_loss_given: bool) -> bool:
    """A factor may be an array's own rate, and an output's derivative may cancel in a loss."""
    if variant.mistake is known.MISSING_SLOPE and variant.place is LayerRange.OUTPUT:
        return not is_loss_given
    return variant.mistake in (known.FACTOR_TWO, known.MEAN_NOT_SUM)


class Explainer:
    def __init__(self, measured: Measurements, layering: Layering) -> None:
        self.measured, self.layering = measured, layering
        sizes = norm(difference(measured.changes)[:, measured.parts[0].places.ravel()], axis=1)
        self._screening_trial = int(sizes.argmax())
        self._rates: dict[tuple[Explanation, int], float | None] = {}

    def shortest(self, losses: Sequence[CandidateLoss]) -> list[FoundMistakes]:
        size = self.measured.weights.size
        places = list(LayerRange)
        if size > LARGE:  # there is time for less
            places = [LayerRange.HIDDEN, LayerRange.ALL, LayerRange.OUTPUT]
        singles = self._variants(*places)
        found = [each for v, loss in product(singles, losses) for each in self._try((v,), loss)]
        if found or size > MOST_WEIGHTS_FOR_PAIRS:
            return found
        usual = self._variants(LayerRange.ALL, LayerRange.HIDDEN)
        for loss in losses:
            others = list(usual)
            for first in usual:
                if self._rate((first,), loss):  # it explains the output layer's weights
                    others.remove(first)
                    for second in others:
                        if second.mistake is not first.mistake:
                            found += self._try((first, second), loss)
        return found

    def _variants(self, *places: LayerRange) -> list[Variant]:
        """The forward pass has been recognised, so its place for the biases is the right one."""
        return [
            each
            for each in variants_in(*places, of=IN_A_GRADIENT)
            if each.mistake is not known.WRONG_BIAS_ROW or each.form.startswith("backward")
        ]

    def changes(self, variants: Explanation, loss: CandidateLoss, rate: float, t: int) -> Matrix:
        """The changes that these mistakes give in one trial, for both sets of targets."""
        layering, trial, found = self.layering, self.measured.trials[t], []
        if layering.bias_input < 0:  # a mistake may read the thresholds as they are stored
            variants, layering = (
                (Variant(THRESHOLDS, "−1"), *variants),
                layering._replace(bias_input=1),
            )
        matrices, kind = layering.matrices(trial.weights), Kind(layering.units)
        inputs = layering.input_rows(values_of(trial.case.x))
        for gradient in loss.gradient[t]:
            # With these targets, the squared error has the same gradient as this loss.
            targets = layering.output_rows(trial.outputs - gradient.reshape(trial.outputs.shape))
            arguments = Arguments(matrices, inputs, targets, rate, 0, [np.zeros(1)] * len(matrices))
            found.append(
                layering.vector(changes_under(variants, arguments, kind), len(trial.weights))
            )
        return np.array(found)

    def _rate(self, variants: Explanation, loss: CandidateLoss) -> float | None:
        """The rate at which they give the output layer's changes, in one trial, if any does."""
        at_output = tuple(
            v._replace(place=LayerRange.OUTPUT) for v in variants if self._reaches_output(v)
        )
        key = at_output, id(loss)
        if key not in self._rates:
            self._rates[key] = self._measured_rate(at_output, loss)
        return self._rates[key]

    def _reaches_output(self, variant: Variant) -> bool:
        layers = range(len(self.layering.units))
        return layers[-1] in layers[slice(*variant.place.value)]

    def _measured_rate(self, variants: Explanation, loss: CandidateLoss) -> float | None:
        t, places = self._screening_trial, self.measured.parts[0].places.ravel()
        theirs, ours = (
            np.subtract(*each[:, places])
            for each in (self.measured.changes[t], self.changes(variants, loss, 1, t))
        )
        rate = float(theirs @ ours / (ours @ ours))
        return rate if rate > 0 and norm(theirs - rate * ours) < 1e-3 * norm(theirs) else None

    def _try(self, variants: Explanation, loss: CandidateLoss) -> Iterator[FoundMistakes]:
        measured, t = self.measured, self._screening_trial
        rate = self._rate(variants, loss)
        if rate is None:
            return
        theirs = np.subtract(*measured.changes[t])
        if not norm(theirs - np.subtract(*self.changes(variants, loss, rate, t))) < 0.02 * norm(
            theirs
        ):
            return
        ours = np.array(
            [self.changes(variants, loss, rate, t) for t in range(len(measured.trials))]
        )
        fits = []
        for part in measured.parts:
            direction = part.project(ours) / rate
            if not np.isfinite(direction).all():
                return
            if direction.any() or part.changes.any():
                fits.append(descent_fit(measured, part, direction, 0))
        if common_rate(fits):
            yield FoundMistakes(variants, loss, rate)
