"""`check_layer`, which compares the backward pass of any layer with finite differences.

The check draws a random upstream gradient `dout`. By the chain rule, `backward` must then return
the gradient of the single number `sum(dout * forward(inputs))`, which finite differences measure.
LearnerLayer calls the learner's code, and LayerCheck makes the comparisons.
"""

import inspect
from collections.abc import Container, Mapping, Sequence
from functools import partial

import numpy as np

from ...engine.formatting import count, number
from ...engine.matrices import Matrix
from ..mistakes.descriptions import SHAPE
from .finite_differences import (
    CLEAR_DIFFERENCE,
    FLOAT32,
    FLOAT64,
    FiniteDifferences,
    GradientComparison,
    NoiseFloor,
    largest_finite,
    typical_size,
    worst_of,
)
from .learner_code import Function, can_take, copy_of, is_blank, run, stop_if_blank
from .model_state import array_view, as_array, of_same_kind
from .verdict import NOT_ATTEMPTED, CheckStopped, Outcome, ReportTable, Verdict, cannot_tell

# The keys of these mappings are the positions of the inputs in the call of `forward`.
type Point = Mapping[int, Matrix]  # values that replace some inputs; {} means the inputs as given
type GradientPositions = Mapping[int, int]  # where an input's gradient is in what backward returns
type Comparisons = Mapping[int, GradientComparison]

# The gradient is compared at two points, which lie this fraction away from the given inputs.
# The near one avoids exact kinks and ties. The far one avoids special values, such as a scale
# of 1, that would hide a mistake.
NEAR, FAR = 0.01, 0.5
# An input's true gradient may be 0, as for a bias before batch normalisation. Its differences
# are then measured against this fraction of the layer's largest gradient.
MIN_GRADIENT_SHARE = 1e-3
# A layer may compute in float32 inside, whatever it returns. The 4 is a rule of thumb.
FLOAT32_ROUNDING = 4 * float(np.finfo(np.float32).eps)
ROWS_SHOWN = 4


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
            return LayerCheck(LearnerLayer(forward, backward, inputs)).verdict()
    except CheckStopped as stop:
        return stop.verdict


class LearnerLayer:
    """Calls a learner's layer in any of the common styles, without changing what they gave."""

    def __init__(self, forward: Function, backward: Function, inputs: Sequence[object]) -> None:
        self._forward, self._backward, self._inputs = forward, backward, inputs
        self.names = _parameter_names(forward, len(inputs))
        self.float_arrays: Point = {
            position: array.astype(float)
            for position, array in enumerate(map(array_view, inputs))
            if array is not None and array.dtype.kind == "f"
        }
        # The backward method of a loss often takes no upstream gradient, which then counts as 1.
        self.takes_upstream = can_take(backward, 1) or not can_take(backward, 0)
        answer = self._call_forward(self._fresh_functions()[0], self._arguments({}))
        self.has_cache = isinstance(answer, tuple) and len(answer) == 2
        self.output_shape = self._output_in(answer).shape
        output = self._without_cache(answer)
        array = array_view(output)
        dtype = np.asarray(output).dtype if array is None else array.dtype
        self.is_low_precision = dtype in (np.float32, np.float16)

    def output(self, point: Point) -> Matrix:
        forward, _ = self._fresh_functions()
        return self._output_in(self._call_forward(forward, self._arguments(point)))

    def gradients(self, point: Point, upstream: Matrix) -> list[object]:
        """Run the forward pass and then the backward pass, and list the values that it returns."""
        forward, backward = self._fresh_functions()
        arguments = self._arguments(point)
        answer = self._call_forward(forward, arguments)
        dout = of_same_kind(self._without_cache(answer), upstream)
        if not self.takes_upstream:
            given = []
        elif self.has_cache and isinstance(answer, tuple):
            given = [dout, answer[1]]
        elif can_take(backward, 1):
            given = [dout]
        else:
            given = [dout, *self._with_fresh_arrays(arguments, point)]
        if not can_take(backward, len(given)):
            rest = ["cache"] if self.has_cache else self.names
            raise cannot_tell(f"The check needs to call backward({', '.join(['dout', *rest])}).")
        returned = run(backward, *given)
        if is_blank(returned):
            raise cannot_tell("backward returned nothing. It must return the gradients.")
        return list(returned) if isinstance(returned, tuple | list) else [returned]

    def _fresh_functions(self) -> tuple[Function, Function]:
        """A layer object is copied, since a call may change its weights or its statistics."""
        functions = self._forward, self._backward
        # The `__self__` of a method is the object to which it belongs.
        forward_owner, backward_owner = (getattr(f, "__self__", f) for f in functions)
        return copy_of(functions) if forward_owner is backward_owner else functions

    def _arguments(self, point: Point) -> list[object]:
        arguments = [
            value if position in self.float_arrays else copy_of(value)
            for position, value in enumerate(self._inputs)
        ]
        return self._with_fresh_arrays(arguments, point)

    def _with_fresh_arrays(self, arguments: Sequence[object], point: Point) -> list[object]:
        """Each call gets its own float64 arrays, since the code may work in place."""
        fresh = list(arguments)
        for position, values in {**self.float_arrays, **point}.items():
            fresh[position] = of_same_kind(self._inputs[position], values)
        return fresh

    def _call_forward(self, forward: Function, arguments: Sequence[object]) -> object:
        answer = run(forward, *arguments, on_error="unsure")  # the inputs may be at fault
        stop_if_blank(answer, "If you have written forward, does it return its output?")
        return answer

    def _without_cache(self, answer: object) -> object:
        return answer[0] if self.has_cache and isinstance(answer, tuple) else answer

    def _output_in(self, answer: object) -> Matrix:
        output = self._without_cache(answer)
        array = None if isinstance(output, tuple) else as_array(output)
        if array is None:
            raise cannot_tell("forward must return one array or number, or a pair (out, cache).")
        return array


def _parameter_names(function: Function, count: int) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # a built-in function may have no signature
        parameters = []
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    return [names[k] if k < len(names) else f"input {k + 1}" for k in range(count)]


class LayerCheck:
    def __init__(self, layer: LearnerLayer) -> None:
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
        gradient_at = self._locate_gradients(returned)
        verdict = self._verdict_for(gradient_at)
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

    def _locate_gradients(self, returned: Sequence[object]) -> GradientPositions:
        """Find the position of each float input's gradient in `returned`, unless it is None."""
        positions = list(self.layer.float_arrays)
        if len(returned) == len(positions):
            gradient_at = {position: k for k, position in enumerate(positions)}
        elif len(returned) == 1 and self.is_loss:  # a loss has no gradient for its targets
            gradient_at = {positions[0]: 0}
        else:
            names = ", ".join(self.layer.names[position] for position in positions)
            raise cannot_tell(
                f"backward returned {count(len(returned), 'value')}, but it must return one "
                f"gradient for each input that is an array of floats, in this order: {names}. "
                "Return None for an input that needs no gradient. An array of integers counts as "
                "labels or indices, and has no place in that order."
            )
        return {position: k for position, k in gradient_at.items() if returned[k] is not None}

    def _stop_if_meant_for_another_input(self) -> None:
        """Some losses take the targets first, so a lone gradient may be for a later input."""
        first, *others = self.layer.float_arrays
        for position in others:
            if self._verdict_for({position: 0}).right:
                meant, assumed = self.layer.names[position], self.layer.names[first]
                raise cannot_tell(
                    f"backward returned the right gradient for {meant}, and not for {assumed}. If "
                    f"you meant {meant}, return a tuple that has None for each other float array."
                )

    def _verdict_for(self, gradient_at: GradientPositions) -> Verdict:
        try:  # a failure on the learner's own inputs, such as a wrong shape, is proof
            self._gradients({}, gradient_at, self.upstream)
        except CheckStopped as stop:
            return stop.verdict
        try:
            near_point = self._random_point(gradient_at, NEAR)
            self._stop_if_flat(near_point)
            near = self._compare(near_point, gradient_at)
            far = self._compare(self._random_point(gradient_at, FAR), gradient_at)
            ignores_upstream = self._inputs_that_ignore_upstream(near_point, gradient_at)
        except CheckStopped as stop:
            # The check chose these inputs itself, so a failure proves nothing.
            return Verdict("unsure", stop.verdict.message)
        return _report(self.layer, near, far, ignores_upstream, self.precision.tolerance)

    def _random_point(self, gradient_at: GradientPositions, fraction: float) -> Point:
        """Shrink the inputs at random, so that a probability or a variance stays in its range."""
        point = {}
        for position in gradient_at:
            values = self.layer.float_arrays[position]
            shift = fraction * self.rng.uniform(0.2, 1, values.shape)  # so every element moves
            in_place_of_zero = shift * typical_size(values)
            point[position] = np.where(values == 0, in_place_of_zero, values * (1 - shift))
        return point

    def _gradients(self, point: Point, gradient_at: GradientPositions, upstream: Matrix) -> Point:
        returned = self.layer.gradients(point, upstream)
        gradients = {}
        for position, k in gradient_at.items():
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
                raise CheckStopped(message, SHAPE)
            gradients[position] = gradient
        return gradients

    def _compare(
        self, point: Point, gradient_at: GradientPositions
    ) -> dict[int, GradientComparison]:
        output = self.layer.output(point)
        gradients = self._gradients(point, gradient_at, self.upstream)
        if not np.array_equal(self.layer.output(point), output, equal_nan=True):
            raise cannot_tell(
                "forward gives different outputs for the same inputs. If it draws random numbers, "
                "seed them inside forward. If backward updates the weights, switch that off."
            )

        def loss_change(position: int, values: Matrix) -> float:
            moved = self.layer.output({**point, position: values})
            # An output that stays at −∞, as a masked score does, has not changed.
            return float(np.sum(self.upstream * (moved - output), where=moved != output))

        floor = NoiseFloor(
            gradient=MIN_GRADIENT_SHARE * max(map(largest_finite, gradients.values())),
            loss_change=FLOAT32_ROUNDING * largest_finite(self.upstream * output),
        )
        return {
            position: FiniteDifferences(
                partial(loss_change, position), point[position], gradient, self.precision, floor
            ).compare(self.rng)
            for position, gradient in gradients.items()
        }

    def _stop_if_flat(self, point: Point) -> None:
        step = self.precision.steps[0]
        nearby = {
            position: values * (1 + step * self.rng.normal(size=values.shape))
            for position, values in point.items()
        }
        if np.array_equal(self.layer.output(nearby), self.layer.output(point)):
            raise cannot_tell(
                "A small change to the inputs does not change the output, so there is no gradient "
                "to measure. Try other inputs, and do not round the output."
            )

    def _inputs_that_ignore_upstream(
        self, point: Point, gradient_at: GradientPositions
    ) -> set[int]:
        if not self.layer.takes_upstream:
            return set()
        first = self._gradients(point, gradient_at, self.upstream)
        second = self._gradients(point, gradient_at, self._random_upstream())
        return {
            position
            for position in gradient_at
            if np.array_equal(first[position], second[position])
        }


def _report(
    layer: LearnerLayer,
    near: Comparisons,
    far: Comparisons,
    ignores_upstream: Container[int],
    tolerance: float,
) -> Verdict:
    outcomes: set[Outcome] = set()
    lines, tables = [], []
    for position, comparison in near.items():
        name, outcome = layer.names[position], comparison.outcome
        if outcome == "wrong":
            difference = _describe_difference(comparison, position in ignores_upstream)
            finding = f"is wrong. {difference}".rstrip()
        elif outcome == "unsure":
            finding = (
                "could not be measured exactly enough. Try random inputs of about size 1, and "
                "compute in float64."
            )
        elif far[position].outcome == "wrong":
            # This is no proof: the layer may be written only for inputs like the given ones.
            outcome = "unsure"
            finding = (
                "is right near the inputs that you gave, but not for other values. Check again "
                "with random inputs."
            )
        else:
            finding = "is right."
        outcomes.add(outcome)
        lines.append(f"The gradient for {name} {finding}")
        tables.append(_table_of(name, comparison))
    lines += [
        f"backward returned no gradient for {layer.names[position]}, so none was checked."
        for position in layer.float_arrays
        if position not in near
    ]
    outcome = worst_of(outcomes)
    headline = {
        "right": f"Right: backward matches finite differences, to 1 part in {1 / tolerance:,.0f}.",
        "wrong": "Not yet: backward does not match finite differences.",
        "unsure": "I cannot tell whether backward is right.",
    }
    return Verdict(outcome, "\n".join([headline[outcome], *lines]), tables=tables)


def _describe_difference(comparison: GradientComparison, ignores_upstream: bool) -> str:
    """Describe the difference, if one simple rule explains every number that was compared."""
    gradient, claimed, numerical = comparison.gradient, comparison.claimed, comparison.numerical

    def matches_numerical(values: Matrix) -> bool:
        return bool(np.abs(values - numerical).max() < CLEAR_DIFFERENCE * np.abs(numerical).max())

    if not np.isfinite(gradient).all():
        return "It holds NaN or infinity. Look for a division by zero, or a logarithm of zero."
    if not gradient.any():
        return "It is 0 everywhere."
    if ignores_upstream:
        return "It ignores the upstream gradient: it stays the same when dout changes."
    if matches_numerical(-claimed):
        return "It has the wrong sign."
    if gradient.ndim > 1 and gradient.shape[-1] == gradient.shape[-2]:
        transposed = np.swapaxes(gradient, -1, -2)
        if matches_numerical(transposed.ravel()[comparison.indices]):
            return "It is the transpose of the right gradient."
    # A single number is always some multiple of another, so a factor needs several.
    if np.count_nonzero(numerical) > 1:
        factor = float(claimed @ numerical / (numerical @ numerical))  # by least squares
        if matches_numerical(claimed / factor):
            return f"It is {number(factor, 4)} times the right gradient."
    return ""


def _table_of(name: str, comparison: GradientComparison) -> ReportTable:
    """List the elements that differ most, or the largest ones if the gradient is right."""
    claimed, numerical = comparison.claimed, comparison.numerical
    importance = np.abs(claimed if comparison.outcome == "right" else claimed - numerical)
    rows = []
    most_important = np.argsort(importance)[-ROWS_SHOWN:]
    for k in sorted(most_important):
        index = np.unravel_index(comparison.indices[k], comparison.gradient.shape)
        element = f"{name}[{', '.join(map(str, index))}]" if index else name
        rows.append((element, f"{claimed[k]:.6g}", f"{numerical[k]:.6g}"))
    return ReportTable(("Element", "Your gradient", "Numerical gradient"), rows)
