"""Calling a learner's layer in any of the common styles, without changing what they gave."""

import inspect
from collections.abc import Mapping, Sequence

import numpy as np

from ...engine.matrices import Matrix
from ..calling import Function, can_take, copy_of, is_blank, run, run_or_be_unsure
from ..models.holdings import array_in, as_array, of_same_kind
from ..verdict import NOT_ATTEMPTED, Rejected, cannot_tell

Point = Mapping[int, Matrix]  # values for some of the inputs, by their position in the call


class Layer:
    def __init__(self, forward: Function, backward: Function, inputs: Sequence[object]) -> None:
        self._forward, self._backward, self._inputs = forward, backward, inputs
        self.names = parameter_names(forward, len(inputs))
        self.float_arrays: Point = {
            position: array.astype(float)
            for position, array in enumerate(map(array_in, inputs))
            if array is not None and array.dtype.kind == "f"
        }
        # The backward method of a loss often takes no upstream gradient, which then counts as 1.
        self.takes_upstream = can_take(backward, 1) or not can_take(backward, 0)
        answer = self._answer(self._functions()[0], self._arguments({}))
        self.has_cache = isinstance(answer, tuple) and len(answer) == 2
        self.output_shape = self._output_in(answer).shape
        output = self._without_cache(answer)
        array = array_in(output)
        dtype = np.asarray(output).dtype if array is None else array.dtype
        self.is_low_precision = dtype in (np.float32, np.float16)

    def output(self, point: Point) -> Matrix:
        forward, _ = self._functions()
        return self._output_in(self._answer(forward, self._arguments(point)))

    def gradients(self, point: Point, upstream: Matrix) -> list[object]:
        """Run the forward pass and then the backward pass, and list what that returns."""
        forward, backward = self._functions()
        arguments = self._arguments(point)
        answer = self._answer(forward, arguments)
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

    def _functions(self) -> tuple[Function, Function]:
        """A layer object is copied, since a call may change its weights or its statistics."""
        functions = self._forward, self._backward
        first, second = (getattr(function, "__self__", function) for function in functions)
        return copy_of(functions) if first is second else functions

    def _arguments(self, point: Point) -> list[object]:
        options = [
            value if position in self.float_arrays else copy_of(value)
            for position, value in enumerate(self._inputs)
        ]
        return self._with_fresh_arrays(options, point)

    def _with_fresh_arrays(self, arguments: Sequence[object], point: Point) -> list[object]:
        """Each call gets its own float64 arrays, since the code may work in place."""
        fresh = list(arguments)
        for position, values in {**self.float_arrays, **point}.items():
            fresh[position] = of_same_kind(self._inputs[position], values)
        return fresh

    def _answer(self, forward: Function, arguments: Sequence[object]) -> object:
        answer = run_or_be_unsure(forward, *arguments)
        if is_blank(answer):
            advice = "(If you have written forward, does it return its output?)"
            raise Rejected(f"{NOT_ATTEMPTED} {advice}", outcome="unsure")
        return answer

    def _without_cache(self, answer: object) -> object:
        return answer[0] if self.has_cache and isinstance(answer, tuple) else answer

    def _output_in(self, answer: object) -> Matrix:
        output = self._without_cache(answer)
        array = None if isinstance(output, tuple) else as_array(output)
        if array is None:
            raise cannot_tell("forward must return one array or number, or a pair (out, cache).")
        return array


def parameter_names(function: Function, count: int) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:  # a built-in function may have no signature
        parameters = []
    names = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
    return [names[k] if k < len(names) else f"input {k + 1}" for k in range(count)]
