"""Measuring a learner's updates, and the Jacobian of their outputs, at several random weights.

The Jacobian holds the derivative of each output with respect to each weight. For any loss, the
true gradient is the Jacobian times the loss's gradient at the outputs. So the model is measured
only once, however many losses are tried.

A trial is one set of random weights, which is updated with two different sets of targets. The first
axis of each measured array is the trial. If the values depend on the targets, the second axis is
the set of targets. Measurements covers the whole model, and MeasuredArray one array of its weights.
The limits and tolerances in this file are rules of thumb.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import cycle, islice

import numpy as np
from numpy.linalg import norm

from ....engine.matrices import Indices, Matrix
from ..model_state import values_of
from ..verdict import cannot_tell
from .layer_recognition import Trial, named_arrays, recognise_layers
from .learner_model import RAW_OUTPUTS, PairedTargets, WeightVector

LARGE_MODEL = 20_000  # weights
MANY_OUTPUTS = 60  # counted over all the examples
FEW_TARGETS = 6  # also counted over all the examples
SAMPLE_SIZE, SAMPLE_SIZE_IF_SLOW = 64, 6  # the elements of an array that are measured one by one
STEPS = (1e-7, 3e-3)  # for finite differences; the second is for code that computes in float32
SAME_FORWARD_PASS = (
    "update must use the same forward pass as predict, with no dropout or running statistics."
)


def weight_scale(data: Sequence[PairedTargets]) -> float:
    """Large inputs need small weights, or else the units saturate."""
    root_mean_squares = [float(np.sqrt(np.mean(values_of(pair.x) ** 2))) for pair in data]
    return 1 / max(1.0, *root_mean_squares)


def random_trials(
    weights: WeightVector, data: Sequence[PairedTargets], rng: np.random.Generator
) -> list[Trial]:
    if weights.size > LARGE_MODEL:
        count = 3
    elif values_of(data[0].targets[0]).size <= FEW_TARGETS:
        count = 12  # few examples need more trials to reach every region of an activation function
    else:
        count = 6
    trials, scale = [], weight_scale(data)
    for pair in islice(cycle(data), count):
        vector = weights.random(rng, scale)
        outputs = weights.learner.outputs(weights.model_with(vector), pair.x)
        trials.append(Trial(pair, vector, outputs))
    return trials


class Measurements:
    def __init__(self, weights: WeightVector, data: Sequence[PairedTargets]) -> None:
        self.weights, self.rng = weights, np.random.default_rng(0)
        self._scale = weight_scale(data)
        self.trials = random_trials(weights, data, self.rng)
        self.outputs = np.array([trial.outputs for trial in self.trials])
        (self.changes,) = self._update_series()
        if not np.isfinite(self.outputs).all() or not np.isfinite(self.changes).all():
            raise cannot_tell(
                "With random weights, the model gives NaN or infinity. Look for a division by "
                f"zero or a logarithm of zero. Also, {SAME_FORWARD_PASS}"
            )
        self.layout = recognise_layers(weights, self.trials)  # None unless fully connected
        # A backward pass through updated weights changes the gradient by only about this fraction,
        # so the tolerance must be well below it.
        self.relative_step = float(
            np.abs(self.changes).mean() / np.abs(self.trials[0].weights).mean()
        )
        self.tolerance = float(np.clip(0.003 * self.relative_step, 1e-9, 1e-4))

    @cached_property
    def arrays(self) -> list[MeasuredArray]:
        """The arrays of weights, starting at the output layer if the layers are known."""
        is_slow = self.weights.size > LARGE_MODEL or self.outputs[0].size > MANY_OUTPUTS
        arrays = [
            MeasuredArray(name, indices, SAMPLE_SIZE_IF_SLOW if is_slow else SAMPLE_SIZE, self)
            for name, indices in named_arrays(self.weights, self.layout)
        ]
        return [array for array in arrays if array.has_gradient] or arrays

    def is_update_random(self) -> bool:
        """Repeat each trial with its first set of targets, and see whether the changes differ."""
        repeated = (self._changes_in([(trial, 0)])[0] for trial in self.trials)
        return not all(map(are_close, repeated, self.changes[:, 0]))

    @cached_property
    def later_changes(self) -> Matrix:
        """The changes in two more updates, always as in trial 0, after each trial's own update.

        These differ between trials only if the model remembers something, such as momentum.
        """
        return self._update_series(after=[self.trials[0]] * 2)[1:]

    @cached_property
    def has_memory(self) -> bool:
        next_changes = self.later_changes[0]  # for each trial and each set of targets
        return not are_close(next_changes, next_changes[0, 0])

    def changes_as_second_update(self) -> Matrix:
        """Measure each trial's changes again, after one update as in trial 0."""
        return np.array(self._update_series(before=self.trials[:1])[1])

    def _update_series(self, before: Sequence[Trial] = (), after: Sequence[Trial] = ()) -> Matrix:
        """Make each trial's update between these others. The result's first axis is the update."""
        earlier, later = [(trial, 0) for trial in before], [(trial, 0) for trial in after]
        changes = [
            [self._changes_in([*earlier, (trial, target_set), *later]) for target_set in (0, 1)]
            for trial in self.trials
        ]
        return np.moveaxis(np.array(changes), 2, 0)

    def _changes_in(self, updates: Sequence[tuple[Trial, int]]) -> list[Matrix]:
        """Update one model several times, each time from a trial's weights and a set of targets."""
        first_trial, _ = updates[0]
        model, changes = self.weights.model_with(first_trial.weights), []
        for trial, target_set in updates:
            model = self.weights.write(model, trial.weights)
            model = self.weights.update(model, trial.data.x, trial.data.targets[target_set])
            changes.append(self.weights.read(model) - trial.weights)
        return changes

    def derivatives(
        self, trial: Trial, moves: Sequence[tuple[Indices, Matrix]], step: float
    ) -> Matrix:
        """Measure the outputs' derivatives from the left and from the right, for each move.

        A move is some indices in the weight vector, and the direction in which those weights move.
        """
        weights, vector = self.weights, trial.weights.copy()
        model, derivatives = weights.model_with(vector), []
        for indices, direction in moves:
            arrays, sides = weights.arrays_holding(indices), []
            for signed_step in (-step, step):
                vector[indices] = trial.weights[indices] + signed_step * direction
                moved = weights.learner.outputs(weights.write(model, vector, arrays), trial.data.x)
                sides.append((moved - trial.outputs).ravel() / signed_step)
            derivatives.append(sides)
            vector[indices] = trial.weights[indices]
            weights.write(model, vector, arrays)
        return np.array(derivatives)

    @cached_property
    def step(self) -> float:
        """The smallest step of the weights over which the outputs change smoothly."""
        size = self.weights.size
        move = np.arange(size), self.rng.normal(size=size) / np.sqrt(size)
        for relative_step in STEPS:
            if relative_step <= 1000 * self.weights.epsilon:  # storing it would round it too much
                continue
            step = relative_step * self._scale
            left, right = np.hstack([self.derivatives(t, [move], step)[0] for t in self.trials])
            is_smooth = np.abs(right - left).sum() < 0.01 * np.abs(right).sum()
            if is_smooth:
                return step
        raise cannot_tell(f"The outputs do not change smoothly with the weights. {RAW_OUTPUTS}")


class MeasuredArray:
    """The measurements for one array of weights.

    A large array is measured at a sample of its elements, and in two random directions that move
    every element. `project` reduces any weight vector to those same coordinates.
    """

    def __init__(
        self, name: str, indices: Indices, sample_size: int, measurements: Measurements
    ) -> None:
        self.name, self.indices = name, indices
        flat, rng, trials = indices.ravel(), measurements.rng, measurements.trials
        self.sample, self._directions = flat, np.empty((0, flat.size))
        if flat.size > sample_size:
            self.sample = rng.choice(flat, sample_size, replace=False)
            self._directions = rng.choice([-1, 1], (2, flat.size)) / np.sqrt(flat.size)

        self.changes = self.project(measurements.changes)
        weights = np.array([[trial.weights] for trial in trials])  # alike for both sets of targets
        self.weights, self.signs = self.project(weights), self.project(np.sign(weights))
        self.rounding_error = 4 * measurements.weights.epsilon * float(norm(self.weights))

        moves = [(np.array([index]), np.ones(1)) for index in self.sample]
        moves += [(flat, direction) for direction in self._directions]
        sides = np.array([measurements.derivatives(t, moves, measurements.step) for t in trials])
        left, right = sides[:, :, 0], sides[:, :, 1]  # trials × coordinates × outputs
        self.jacobian = (left + right) / 2
        self.jacobian_error = right - left  # this comes from rounding, curvature and kinks

    @property
    def has_gradient(self) -> bool:
        """Some arrays have none, such as the biases just before batch normalisation."""
        is_noise = norm(self.jacobian) < 3 * norm(self.jacobian_error)
        ignores_targets = np.abs(between_targets(self.changes)).max() < 1e-13
        return not (is_noise and ignores_targets)

    def project(self, vectors: Matrix) -> Matrix:
        along_directions = vectors[..., self.indices.ravel()] @ self._directions.T
        return np.concatenate([vectors[..., self.sample], along_directions], axis=-1)


def between_targets(values: Matrix) -> Matrix:
    """Subtract each trial's values for the second set of targets from those for the first."""
    return np.subtract(values[:, 0], values[:, 1])


def are_close(one: Matrix, other: Matrix) -> bool:
    return bool(np.abs(one - other).max() <= 1e-6 * np.abs(one).max())
