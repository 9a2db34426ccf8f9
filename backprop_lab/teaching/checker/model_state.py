"""The numbers that a learner's model holds, wherever it keeps them."""

import re
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from copy import deepcopy
from numbers import Real
from types import FunctionType, MethodType, ModuleType
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ...engine.matrices import Matrix

DEEPEST = 12
NOT_DATA = (type, FunctionType, MethodType, ModuleType, str, bytes, np.random.Generator)


class Attribute(NamedTuple):
    name: str


Path = tuple[object, ...]  # of Attributes, keys and indices


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def array_in(value: object) -> NDArray[np.generic] | None:
    """An array that shares its memory, if it has one. A PyTorch tensor gives one on request."""
    detach = getattr(value, "detach", None)
    if callable(detach) and hasattr(value, "numpy"):
        value = detach().numpy()
    return np.asarray(value) if isinstance(value, np.ndarray) else None


def numbers_in(value: object) -> Matrix | None:
    """A copy, if it is a number, an array of them, or a list or a table of them."""
    array = array_in(value)
    if array is not None:
        return array.astype(float) if array.dtype.kind in "fiu" and array.size else None
    if is_number(value) or is_row(value):
        return np.array(value, dtype=float)
    is_table = isinstance(value, list | tuple) and len(value) > 0 and all(map(is_row, value))
    if is_table and isinstance(value, Sequence) and len(set(map(len, value))) == 1:
        return np.array(value, dtype=float)
    return None


def as_array(value: object) -> Matrix | None:
    """A copy as floats, even of a list of arrays or tensors. None if it is not numbers."""
    array = array_in(value)
    if array is None and isinstance(value, list | tuple):
        parts = [as_array(part) for part in value]
        shapes = {None if part is None else part.shape for part in parts}
        return np.array(parts) if len(shapes) == 1 and None not in shapes else None
    try:
        return np.array(value if array is None else array, dtype=float)
    except TypeError, ValueError:
        return None


def of_same_kind(original: object, values: Matrix) -> object:
    """Copy the values into a PyTorch tensor if the original is one, or else into an array."""
    if hasattr(original, "new_tensor") and hasattr(original, "double"):
        return original.double().new_tensor(values)
    return np.array(values)


def is_row(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(map(is_number, value))


def parts_of(value: object) -> Iterator[tuple[object, object]]:
    if isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        yield from ((Attribute(name), part) for name, part in zip(value._fields, value))
    elif isinstance(value, list | tuple | np.ndarray):
        yield from enumerate(value)
    elif not isinstance(value, NOT_DATA):
        names = [*getattr(value, "__dict__", ()), *getattr(value, "__slots__", ())]
        yield from ((Attribute(name), getattr(value, name, None)) for name in names)


def holdings(model: object) -> dict[Path, Matrix]:
    """An array that goes by two names is listed under the first."""
    found: dict[Path, Matrix] = {}
    seen: set[int] = set()

    def visit(value: object, path: Path) -> None:
        if len(path) > DEEPEST or (id(value) in seen and not is_number(value)):
            return
        seen.add(id(value))
        numbers = numbers_in(value)
        if numbers is not None:
            found[path] = numbers
        elif array_in(value) is None or np.asarray(value).dtype == object:
            for step, part in parts_of(value):
                visit(part, (*path, step))

    visit(model, ())
    return found


def at(model: object, path: Path) -> object:
    """None if it has nothing there."""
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
    """An empty array stands for a path at which there are no numbers."""
    found = (numbers_in(at(model, path)) for path in paths)
    return [np.empty(0) if numbers is None else numbers for numbers in found]


def in_float64(given: object) -> object:
    """A copy in which every array and tensor of floats has full precision."""
    held = [at(given, path) for path in holdings(given)]
    floats = [each for each in held if isinstance(each, np.ndarray) and each.dtype.kind == "f"]
    # deepcopy takes these as copies that it has already made, wherever the originals appear.
    copy = deepcopy(given, {id(each): each.astype(float) for each in floats})
    for path in holdings(copy):
        tensor = at(copy, path)
        if hasattr(tensor, "is_floating_point") and tensor.is_floating_point():
            tensor.data = tensor.data.double()  # type: ignore[attr-defined]
    return copy


def with_numbers(model: object, path: Path, numbers: Matrix) -> object:
    """It is changed in place where it can be, so that other names for its parts stay true."""
    if not path:
        return refilled(model, numbers)
    step = path[0]
    old = at(model, (step,))
    new = with_numbers(old, path[1:], numbers)
    if new is old:
        return model
    if isinstance(model, tuple):
        parts = [new if key == step else part for key, part in parts_of(model)]
        return getattr(model, "_make", tuple)(parts)
    if isinstance(step, Attribute):
        object.__setattr__(model, step.name, new)  # which a frozen dataclass allows too
    else:
        cast(MutableMapping[object, object], model)[step] = new  # or a list
    return model


def refilled(old: object, numbers: Matrix) -> object:
    array = array_in(old)
    if array is not None and array.dtype.kind == "f":
        array[...] = numbers
        return old
    if array is not None:
        return numbers.copy()
    if isinstance(old, list | tuple):
        parts = [refilled(part, row) for part, row in zip(old, numbers)]
        if isinstance(old, tuple):
            return getattr(old, "_make", tuple)(parts)
        old[:] = parts
        return old
    return type(old)(numbers) if isinstance(old, np.floating) else float(numbers)


def name_of(path: Path) -> str:
    """As the learner would write it, after `model.`"""
    steps = [f".{step.name}" if isinstance(step, Attribute) else f"[{step!r}]" for step in path]
    text = "".join(steps)
    text = re.sub(r"\._(?:modules|parameters)\['(\w+)'\]", r".\1", text)  # PyTorch's own drawers
    text = re.sub(r"\.(\d+)", r"[\1]", text)  # the layers of its Sequential
    return text[1:] if text.startswith(".") else f"model{text}"
