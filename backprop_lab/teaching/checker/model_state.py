"""Reading and writing the numbers inside a learner's objects, wherever they are kept.

The numbers may be in arrays, PyTorch tensors, lists or plain floats, nested in any containers and
attributes. A Path says how to reach one of them from the outside.
"""

import re
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from copy import deepcopy
from numbers import Real
from types import FunctionType, MethodType, ModuleType
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ...engine.matrices import Matrix

MAX_DEPTH = 12  # of the containers and attributes that are searched
NOT_DATA = (type, FunctionType, MethodType, ModuleType, str, bytes, np.random.Generator)


class Attribute(NamedTuple):
    name: str


type Path = tuple[object, ...]  # each step is an Attribute, a key or an index


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_row(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_number, value))


def array_view(value: object) -> NDArray[np.generic] | None:
    """Return an array that shares the memory of an array or a tensor, or None for other values."""
    detach = getattr(value, "detach", None)
    if callable(detach) and hasattr(value, "numpy"):
        value = detach().numpy()
    return np.asarray(value) if isinstance(value, np.ndarray) else None


def _numbers_in(value: object) -> Matrix | None:
    """Copy a number, an array, a list of numbers or a table of them. Return None for the rest."""
    array = array_view(value)
    if array is not None:
        is_numeric = array.dtype.kind in "fiu"  # float, integer or unsigned integer
        return array.astype(float) if is_numeric and array.size else None
    if _is_number(value) or _is_row(value):
        return np.array(value, dtype=float)
    is_table = isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_row, value))
    if is_table and isinstance(value, Sequence) and len({len(row) for row in value}) == 1:
        return np.array(value, dtype=float)
    return None


def as_array(value: object) -> Matrix | None:
    """Copy data as one array of floats, even from a list of tensors. Return None if that fails."""
    array = array_view(value)
    if array is None and isinstance(value, list | tuple):
        parts = [as_array(part) for part in value]
        shapes = {None if part is None else part.shape for part in parts}
        return np.array(parts) if len(shapes) == 1 and None not in shapes else None
    try:
        return np.array(value if array is None else array, dtype=float)
    except TypeError, ValueError:
        return None


def values_of(data: object) -> Matrix:
    """Copy data that is known to be numbers as one array of floats."""
    return np.asarray(as_array(data))


def with_values(data: object, values: Matrix) -> object:
    """Put new values in the same kind of container as `data`, with the same type of number."""
    if isinstance(data, list | tuple):
        return type(data)(map(with_values, data, values))
    if isinstance(data, int | float | np.generic):
        return type(data)(values.item())
    copy = deepcopy(data)
    if hasattr(copy, "iloc"):  # a pandas data frame, or one of its columns
        copy.iloc[:] = values.astype(np.asarray(copy).dtype)
    elif (array := array_view(copy)) is not None:
        array[...] = values
    return copy


def of_same_kind(original: object, values: Matrix) -> object:
    """Copy the values into a PyTorch tensor if the original is one, or else into an array."""
    if hasattr(original, "new_tensor") and hasattr(original, "double"):
        return original.double().new_tensor(values)
    return np.array(values)


def _parts_of(value: object) -> Iterator[tuple[object, object]]:
    """Yield each part of a container or an object, with the step of a Path that leads to it."""
    if isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, tuple) and hasattr(value, "_fields"):  # a named tuple
        yield from ((Attribute(name), part) for name, part in zip(value._fields, value))
    elif isinstance(value, list | tuple | np.ndarray):
        yield from enumerate(value)
    elif not isinstance(value, NOT_DATA):
        names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
        yield from ((Attribute(name), getattr(value, name, None)) for name in names)


def all_numbers(model: object) -> dict[Path, Matrix]:
    """Copy all the numbers in a model. An array with two names is listed under the first."""
    found: dict[Path, Matrix] = {}
    seen: set[int] = set()

    def visit(value: object, path: Path) -> None:
        # Two separate weights may be the same float object, so a number is never a repeat.
        is_repeat = id(value) in seen and not _is_number(value)
        if len(path) > MAX_DEPTH or is_repeat:
            return
        seen.add(id(value))
        numbers = _numbers_in(value)
        if numbers is not None:
            found[path] = numbers
        elif array_view(value) is None or np.asarray(value).dtype == object:
            for step, part in _parts_of(value):
                visit(part, (*path, step))

    visit(model, ())
    return found


def value_at(model: object, path: Path) -> object:
    """Return the value at the end of a path, or None if there is nothing there."""
    for step in path:
        if isinstance(step, Attribute):
            model = getattr(model, step.name, None)
        elif isinstance(model, Mapping):
            model = model.get(step)
        elif isinstance(model, list | tuple | np.ndarray) and isinstance(step, int):
            model = model[step] if step < len(model) else None
        else:
            return None
    return model


def numbers_at(model: object, paths: Sequence[Path]) -> list[Matrix]:
    """Copy the numbers at each path. A path with no numbers gives an empty array."""
    found = (_numbers_in(value_at(model, path)) for path in paths)
    return [np.empty(0) if numbers is None else numbers for numbers in found]


def in_float64(original: object) -> object:
    """Make a copy in which every array and tensor of floats has full precision."""
    values = [value_at(original, path) for path in all_numbers(original)]
    floats = [v for v in values if isinstance(v, np.ndarray) and v.dtype.kind == "f"]
    # The second argument tells deepcopy to use these float64 arrays as the copies of the originals.
    copy = deepcopy(original, {id(array): array.astype(float) for array in floats})
    for path in all_numbers(copy):
        tensor = value_at(copy, path)
        if hasattr(tensor, "is_floating_point") and tensor.is_floating_point():
            tensor.data = tensor.data.double()  # type: ignore[attr-defined]
    return copy


def with_numbers(model: object, path: Path, numbers: Matrix) -> object:
    """Write numbers at a path, and return the model.

    Only tuples are rebuilt. Everything else is changed in place, so other names for it stay valid.
    """
    if not path:
        return _refill(model, numbers)
    step = path[0]
    old = value_at(model, (step,))
    new = with_numbers(old, path[1:], numbers)
    if new is old:
        return model
    if isinstance(model, tuple):
        parts = [new if key == step else part for key, part in _parts_of(model)]
        return getattr(model, "_make", tuple)(parts)  # `_make` builds a named tuple
    if isinstance(step, Attribute):
        object.__setattr__(model, step.name, new)  # this works on a frozen dataclass too
    else:
        cast(MutableMapping[object, object], model)[step] = new  # a list works alike
    return model


def _refill(old: object, numbers: Matrix) -> object:
    """Write the numbers into `old` and return it, or return a replacement if that is impossible."""
    array = array_view(old)
    if array is not None and array.dtype.kind == "f":
        array[...] = numbers
        return old
    if array is not None:  # an array of integers cannot hold the numbers
        return numbers.copy()
    if isinstance(old, list | tuple):
        parts = [_refill(part, row) for part, row in zip(old, numbers)]
        if isinstance(old, tuple):
            return getattr(old, "_make", tuple)(parts)
        old[:] = parts
        return old
    return type(old)(numbers) if isinstance(old, np.floating) else float(numbers)


def name_of(path: Path) -> str:
    """Spell a path as the learner would, leaving out a leading `model.`"""
    steps = [f".{step.name}" if isinstance(step, Attribute) else f"[{step!r}]" for step in path]
    text = "".join(steps)
    # PyTorch stores `net[0].weight` as `net._modules['0']._parameters['weight']`.
    text = re.sub(r"\._(?:modules|parameters)\['(\w+)'\]", r".\1", text)
    text = re.sub(r"\.(\d+)", r"[\1]", text)
    return text[1:] if text.startswith(".") else f"model{text}"
