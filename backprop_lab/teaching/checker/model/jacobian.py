"""Trying the model with several sets of random weights: its updates, and its Jacobian.

The Jacobian says how each output moves with each weight. For any loss, the true gradient is the
Jacobian times the loss's gradient at the outputs. So the model need be measured only once.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from ....engine.matrices import Indices, Matrix
from ..verdict import cannot_tell
from .find_weights import RAW_OUTPUTS, ExampleSet, Weights, values_of
from .layer_recognition import Sample, named_parts, recognised

LARGE = 20_000  # weights
STEPS = (1e-7, 3e-3)  # of the finite differences; the second is for code that computes in float32
SAME_FORWARD_PASS = (
    "update must use the same forward pass as predict, with no dropout or running statistics."
)


class WeightSample(NamedTuple):
    case: ExampleSet
    weights: Matrix
    outputs: Matrix


class WeightArray:
    """One array of weights. A large one is measured at a sample, and in two random directions.

    In the arrays that it makes, the first axis is the trial. Where there are two sets of targets,
    they are the second axis.
    """

    def __init__(self, name: str, places: Indices, most: int, measured: Measurements) -> None:
        self.name, self.places, self._measured = name, places, measured
        flat, rng = places.ravel(), measured.rng
        self.sample, self._directions = flat, np.empty((0, flat.size))
        if flat.size > most:
            self.sample = rng.choice(flat, most, replace=False)
            self._directions = rng.choice([-1, 1], (2, flat.size)) / np.sqrt(flat.size)
        self.changes = self.project(measured.changes)
        weights = np.array([[trial.weights] for trial in measured.trials])
        self.weights, self.signs = self.project(weights), self.project(np.sign(weights))
        self.rounding = 4 * measured.weights.precision * float(np.linalg.norm(self.weights))
        sides = np.array([self._slopes(trial) for trial in measured.trials])
        # The slopes on the two sides of a point differ by rounding, by curves and at kinks.
        self.jacobian, self.jacobian_error = sides.mean(axis=2), sides[:, :, 1] - sides[:, :, 0]

    @property
    def is_idle(self) -> bool:
        """Its gradient is 0 but for rounding, like that of a bias before batch normalisation."""
        is_noise = np.linalg.norm(self.jacobian) < 3 * np.linalg.norm(self.jacobian_error)
        return bool(is_noise and np.abs(self.changes[:, 0] - self.changes[:, 1]).max() < 1e-13)

    def project(self, vectors: Matrix) -> Matrix:
        along = vectors[..., self.places.ravel()] @ self._directions.T
        return np.concatenate([vectors[..., self.sample], along], axis=-1)

    def _slopes(self, trial: WeightSample) -> list[Matrix]:
        measured = self._measured
        model = measured.weights.model_with(trial.weights)
        moves = [(np.array([place]), np.ones(1)) for place in self.sample]
        moves += [(self.places.ravel(), direction) for direction in self._directions]
        return [measured.slopes(model, trial, *move, measured.step) for move in moves]


class Measurements:
    def __init__(self, weights: Weights, cases: Sequence[ExampleSet]) -> None:
        self.weights, self.rng = weights, np.random.default_rng(0)
        self._scale = 1 / max(1, *(np.sqrt(np.mean(values_of(case.x) ** 2)) for case in cases))
        # With few examples, it takes more trials to reach every region of an activation function.
        count = 12 if values_of(cases[0].targets[0]).size <= 6 else 6
        count = 3 if weights.size > LARGE else count
        self.trials = [self._trial(case) for case in islice(cycle(cases), count)]
        self.outputs = np.array([trial.outputs for trial in self.trials])
        self.changes = self._for_each(before=[], after=[])[0]
        if not np.isfinite(self.outputs).all() or not np.isfinite(self.changes).all():
            raise cannot_tell(
                "With random weights, the model gives NaN or infinity. Look for a division by "
                f"zero or a logarithm of zero. Also, {SAME_FORWARD_PASS}"
            )
        samples = [Sample(values_of(case.x), *rest) for case, *rest in self.trials]
        self.layering = recognised(weights, samples)
        # "Right" must rule out a backward pass through updated weights, whose effect is only about
        # as large as the update is beside the weights.
        self.relative_step = float(
            np.abs(self.changes).mean() / np.abs(self.trials[0].weights).mean()
        )
        self.tolerance = float(np.clip(0.003 * self.relative_step, 1e-9, 1e-4))

    def _trial(self, case: ExampleSet) -> WeightSample:
        vector = self.weights.random(self.rng, self._scale)
        outputs = self.weights.subject.outputs(self.weights.model_with(vector), case.x)
        return WeightSample(case, vector, outputs)

    def _changes_in(self, updates: Sequence[tuple[WeightSample, int]]) -> list[Matrix]:
        """Update one model several times, each time from a trial's weights and targets."""
        model, changes = self.weights.model_with(updates[0][0].weights), []
        for trial, k in updates:
            model = self.weights.put(model, trial.weights)
            model = self.weights.updated(model, trial.case.x, trial.case.targets[k])
            changes.append(self.weights.of(model) - trial.weights)
        return changes

    def _for_each(self, before: Sequence[WeightSample], after: Sequence[WeightSample]) -> Matrix:
        """The changes in a series of updates, of which one is each trial's own in turn."""
        first, last = ([(trial, 0) for trial in each] for each in (before, after))
        found = [
            [self._changes_in([*first, (trial, k), *last]) for k in (0, 1)] for trial in self.trials
        ]
        return np.moveaxis(np.array(found), 2, 0)

    def is_random(self) -> bool:
        again = (self._changes_in([(trial, 0)])[0] for trial in self.trials)
        return not all(map(are_close, again, self.changes[:, 0]))

    @cached_property
    def echoes(self) -> Matrix:
        """Two later updates that are the same but for what each trial's own has left behind."""
        return self._for_each(before=[], after=[self.trials[0]] * 2)[1:]

    def as_second_updates(self) -> Matrix:
        return np.array(self._for_each(before=self.trials[:1], after=[])[1])

    @cached_property
    def has_memory(self) -> bool:
        return not are_close(self.echoes[0], self.echoes[0, 0, 0])

    @cached_property
    def parts(self) -> list[WeightArray]:
        """From the output back to the input, if the layers are known."""
        is_quick = self.weights.size <= LARGE and self.outputs[0].size <= 60
        named = named_parts(self.weights, self.layering)
        parts = [WeightArray(name, places, 64 if is_quick else 6, self) for name, places in named]
        return [part for part in parts if not part.is_idle] or parts

    def slopes(
        self, model: object, trial: WeightSample, places: Indices, direction: Matrix, step: float
    ) -> Matrix:
        """How the outputs move as the weights go in this direction: just before, and just after."""
        weights, vector = self.weights, trial.weights
        arrays, start, sides = weights.arrays_with(places), vector[places], []
        for signed_step in (-step, step):
            vector[places] = start + signed_step * direction
            moved = weights.subject.outputs(weights.put(model, vector, arrays), trial.case.x)
            sides.append((moved - trial.outputs).ravel() / signed_step)
        vector[places] = start
        weights.put(model, vector, arrays)
        return np.array(sides)

    @cached_property
    def step(self) -> float:
        """The smallest step over which the outputs move smoothly."""
        places = np.arange(self.weights.size)
        direction = self.rng.normal(size=len(places)) / np.sqrt(len(places))
        for step in np.multiply(STEPS, self._scale).tolist():
            before, after = np.hstack(
                [
                    self.slopes(self.weights.model_with(t.weights), t, places, direction, step)
                    for t in self.trials
                ]
            )
            is_stored_exactly = step > 1000 * self.weights.precision * self._scale
            if is_stored_exactly and np.abs(after - before).sum() < 0.01 * np.abs(after).sum():
                return float(step)
        raise cannot_tell(f"The outputs do not change smoothly with the weights. {RAW_OUTPUTS}")


def are_close(one: Matrix, other: Matrix) -> bool:
    return bool(np.abs(one - other).max() <= 1e-6 * np.abs(one).max())
