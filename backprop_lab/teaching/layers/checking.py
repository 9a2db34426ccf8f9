"""Is the backward pass of a layer the true gradient of its forward pass?

The check draws a random upstream gradient `dout`. By the chain rule, `backward` must then return
the gradient of the single number `sum(dout * forward(inputs))`, which finite differences measure.
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ...engine.display import count
from ...engine.matrices import Matrix
from ..calling import Function, can_take, is_blank
from ..known_mistakes import SHAPE
from ..models.holdings import as_array
from ..verdict import NOT_ATTEMPTED, Rejected, Verdict, cannot_tell
from .differences import (
    FLOAT32,
    FLOAT64,
    Comparison,
    FiniteDifferences,
    Limits,
    largest_finite,
    typical_size,
)
from .layer import Layer, Point
from .report import report

# The gradient is compared at two points, which lie this fraction away from the given inputs.
# The near one avoids exact kinks and ties. The far one avoids special values, such as a scale
# of 1, that would hide a mistake.
NEAR, FAR = 0.01, 0.5
# An input's true gradient may be 0, as for a bias before batch normalisation. Its differences
# are then measured against this fraction of the layer's largest gradient.
LEAST_SCALE = 1e-3
# A layer may compute in float32 inside, whatever it returns.
FLOAT32_ROUNDING = 4 * float(np.finfo(np.float32).eps)

Owners = Mapping[int, int]  # for an input's position, the position of its gradient in the answer


def check_layer(forward: Function, backward: Function, *inputs: object) -> Verdict:
    """Compare the backward pass of any layer with finite differences.

    If `forward(*inputs)` returns `(out, cache)`, the check calls `backward(dout, cache)`.
    Otherwise it calls `backward(dout)`, or `backward(dout, *inputs)` if that needs more arguments.
    `backward` returns one gradient, or a tuple in the order of the inputs that are float arrays.
    """
    if is_blank(forward) or is_blank(backward):
        return Verdict("unsure", NOT_ATTEMPTED)
    try:
        if not callable(forward) or not callable(backward):
            raise cannot_tell("Give the two functions themselves, without brackets after them.")
        if not can_take(forward, len(inputs)):
            raise cannot_tell(f"forward cannot be called with {count(len(inputs), 'input')}.")
        with np.errstate(all="ignore"):
            return LayerCheck(Layer(forward, backward, inputs)).verdict()
    except Rejected as rejection:
        return rejection.verdict


class LayerCheck:
    def __init__(self, layer: Layer) -> None:
        self.layer, self.rng = layer, np.random.default_rng(0)
        self.precision = FLOAT32 if layer.is_low_precision else FLOAT64
        if not any(values.size for values in layer.float_arrays.values()):
            raise cannot_tell("No input is an array of floats. Use np.array(values, dtype=float).")
        if not (layer.output({}) < np.inf).all():  # −∞ is allowed, since it masks a score
            raise cannot_tell("forward returns NaN or infinity for these inputs.")
        self.is_loss = np.prod(layer.output_shape) == 1
        if not layer.takes_upstream and not self.is_loss:
            raise cannot_tell("backward must take the upstream gradient as its first argument.")
        self.upstream = self._random_upstream()

    def verdict(self) -> Verdict:
        returned = self.layer.gradients({}, self.upstream)
        owners = self._owners(returned)
        verdict = self._verdict_for(owners)
        if verdict.outcome == "wrong" and len(returned) < len(self.layer.float_arrays):
            self._stop_if_meant_for_another_input()
        return verdict

    def _random_upstream(self) -> Matrix:
        shape = self.layer.output_shape
        if not self.layer.takes_upstream:
            return np.ones(shape)
        if self.is_loss:  # 1 or −1 would hide an ignored upstream gradient or a wrong sign
            return self.rng.uniform(1.2, 1.8, shape)
        return self.rng.normal(size=shape)

    def _owners(self, returned: Sequence[object]) -> Owners:
        """Say which gradient belongs to which input. An input whose gradient is None has none."""
        positions = list(self.layer.float_arrays)
        if len(returned) == len(positions):
            owners = {position: k for k, position in enumerate(positions)}
        elif len(returned) == 1 and self.is_loss:  # a loss has no gradient for its targets
            owners = {positions[0]: 0}
        else:
            names = ", ".join(self.layer.names[position] for position in positions)
            raise cannot_tell(
                f"backward returned {count(len(returned), 'value')}, but it must return one "
                f"gradient for each input that is an array of floats, in this order: {names}. "
                "Return None for an input that needs no gradient. An array of integers counts as "
                "labels or indices, and has no place in that order."
            )
        return {position: k for position, k in owners.items() if returned[k] is not None}

    def _stop_if_meant_for_another_input(self) -> None:
        """Some losses take the targets first, so a lone gradient may be for a later input."""
        first, *others = self.layer.float_arrays
        for position in others:
            if self._verdict_for({position: 0}):
                meant, assumed = self.layer.names[position], self.layer.names[first]
                raise cannot_tell(
                    f"backward returned the right gradient for {meant}, and not for {assumed}. If "
                    f"you meant {meant}, return a tuple that has None for each other float array."
                )

    def _verdict_for(self, owners: Owners) -> Verdict:
        try:
            self._gradients({}, owners, self.upstream)
        except Rejected as rejection:
            return rejection.verdict
        try:
            near_point = self._moved(owners, NEAR)
            self._stop_if_flat(near_point)
            near = self._compare(near_point, owners)
            far = self._compare(self._moved(owners, FAR), owners)
            ignores_upstream = self._inputs_that_ignore_upstream(near_point, owners)
        except Rejected as rejection:
            # The check chose these inputs itself, so a failure proves nothing.
            return Verdict("unsure", rejection.verdict.message)
        return report(self.layer, near, far, ignores_upstream, self.precision.tolerance)

    def _moved(self, owners: Owners, fraction: float) -> Point:
        """Values shrink towards 0, so a probability or a variance stays in its range."""
        point = {}
        for position in owners:
            values = self.layer.float_arrays[position]
            shift = fraction * self.rng.uniform(0.2, 1, values.shape)
            in_place_of_zero = shift * typical_size(values)
            point[position] = np.where(values == 0, in_place_of_zero, values * (1 - shift))
        return point

    def _gradients(self, point: Point, owners: Owners, upstream: Matrix) -> Point:
        returned = self.layer.gradients(point, upstream)
        gradients = {}
        for position, k in owners.items():
            name, shape = self.layer.names[position], self.layer.float_arrays[position].shape
            gradient = as_array(returned[k])
            if gradient is None:
                kind = type(returned[k]).__name__
                raise cannot_tell(f"The gradient for {name} must be an array, and not a {kind}.")
            if gradient.shape != shape:
                message = f"The gradient for {name} has shape {gradient.shape}. It must have the "
                message += f"shape of {name}, which is {shape}."
                if gradient.shape == shape[::-1]:
                    message += " That is the shape of its transpose."
                raise Rejected(message, SHAPE)
            gradients[position] = gradient
        return gradients

    def _compare(self, point: Point, owners: Owners) -> dict[int, Comparison]:
        output = self.layer.output(point)
        gradients = self._gradients(point, owners, self.upstream)
        if not np.array_equal(self.layer.output(point), output, equal_nan=True):
            raise cannot_tell(
                "forward gives different outputs for the same inputs. If it draws random numbers, "
                "seed them inside forward. If backward updates the weights, switch that off."
            )

        def rise(position: int, values: Matrix) -> float:
            moved = self.layer.output({**point, position: values})
            # An output that stays at −∞, as a masked score does, has not changed.
            return float(np.sum(self.upstream * (moved - output), where=moved != output))

        limits = Limits(
            least_scale=LEAST_SCALE * max(map(largest_finite, gradients.values())),
            least_rise=FLOAT32_ROUNDING * largest_finite(self.upstream * output),
        )
        return {
            position: FiniteDifferences(
                partial(rise, position), point[position], gradient, self.precision, limits
            ).compare(self.rng)
            for position, gradient in gradients.items()
        }

    def _stop_if_flat(self, point: Point) -> None:
        step = self.precision.steps[0]
        beside = {
            position: values * (1 + step * self.rng.normal(size=values.shape))
            for position, values in point.items()
        }
        if np.array_equal(self.layer.output(beside), self.layer.output(point)):
            raise cannot_tell(
                "A small change to the inputs does not change the output, so there is no gradient "
                "to measure. Try other inputs, and do not round the output."
            )

    def _inputs_that_ignore_upstream(self, point: Point, owners: Owners) -> set[int]:
        if not self.layer.takes_upstream:
            return set()
        first = self._gradients(point, owners, self.upstream)
        second = self._gradients(point, owners, self._random_upstream())
        return {
            position for position in owners if np.array_equal(first[position], second[position])
        }
