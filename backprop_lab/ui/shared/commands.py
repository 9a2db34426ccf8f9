"""A command is a Python function that the browser can call, by sending a request.

Each feature adds its commands to a table of its own, and the workbench joins the tables. A request
comes from JavaScript, so its values are checked against the command's annotations.

A request names what it acts on, since the state in Python may have changed since the click.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from numbers import Integral, Real
from types import NoneType
from typing import Concatenate, Union, cast, get_args, get_origin, get_type_hints, is_typeddict

from ...engine.formatting import count

Request = Sequence[object]  # a command's name, followed by its arguments
# A command can return only what JSON can carry. The Mapping stands for any TypedDict.
type Reply = str | float | Sequence[Reply] | Mapping[str, object] | None
type Handler[Subject] = Callable[[Subject, Sequence[object]], Reply]

SCALAR_TYPES = (str, bool, NoneType)


class Commands[Subject](dict[str, Handler[Subject]]):
    """A table of commands by name. Each takes the object that it acts on, and then the values."""

    def add[**Arguments, Result: Reply](
        self, command: Callable[Concatenate[Subject, Arguments], Result]
    ) -> Callable[Concatenate[Subject, Arguments], Result]:
        """This decorator lets the browser call a function by the function's name."""

        def handle(subject: Subject, values: Sequence[object]) -> Reply:
            # mypy cannot follow the check that is made as the program runs.
            checked_command = cast(Callable[..., Result], command)
            return checked_command(subject, *checked_arguments(command, values))

        self[command.__name__] = handle
        return command


def request_for[Subject, *Values](
    command: Callable[[Subject, *Values], Reply], *values: *Values
) -> Request:
    """Build the request that a button sends. mypy checks the values against the command."""
    return [command.__name__, *values]


def request_with_choice[Subject, *Values](
    command: Callable[[Subject, *Values, str], Reply], *values: *Values
) -> Request:
    """Build the request that a drop-down sends. The browser adds the chosen option."""
    return [command.__name__, *values]


def request_with_point[Subject, Number: float, *Values](
    command: Callable[[Subject, *Values, Number, Number], Reply], *values: *Values
) -> Request:
    """Build the request that a picture sends. The browser adds the x and y of a click or a move."""
    return [command.__name__, *values]


def checked_arguments(command: Callable[..., Reply], values: Sequence[object]) -> list[object]:
    """Convert the browser's values to the command's arguments, or refuse the request."""
    _subject, *parameters = inspect.signature(command).parameters.values()
    refusal = f"The request {command.__name__} was refused"
    if len(values) != len(parameters):
        raise ValueError(f"{refusal}: it takes {count(len(parameters), 'value')}.")
    arguments = []
    for parameter, value in zip(parameters, values):
        try:
            arguments.append(converted(value, parameter.annotation))
        except ValueError:
            expected = inspect.formatannotation(parameter.annotation)
            raise ValueError(f"{refusal}: {parameter.name} must be {expected}.") from None
    return arguments


def converted(value: object, annotation: object) -> object:
    """Return a JSON value as the annotated type, or raise ValueError if it does not fit."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Union:
        for alternative in parts:
            with suppress(ValueError):
                return converted(value, alternative)
    elif isinstance(value, list | tuple):
        if origin is list:
            return [converted(item, parts[0]) for item in value]
        if origin is tuple:
            return tuple(converted(item, part) for item, part in zip(value, parts, strict=True))
        if hasattr(annotation, "_make"):  # a NamedTuple
            fields = get_type_hints(annotation).values()
            return annotation._make(map(converted, value, fields, strict=True))
    elif isinstance(value, dict):
        if origin in (dict, Mapping):
            return {key: converted(item, parts[1]) for key, item in value.items()}
        if is_typeddict(annotation):
            types = get_type_hints(annotation)
            if value.keys() == types.keys():
                return {key: converted(item, types[key]) for key, item in value.items()}
    if annotation is object or is_scalar_of(value, annotation):
        return value
    raise ValueError("The value does not fit the annotation.")


def is_scalar_of(value: object, annotation: object) -> bool:
    # JavaScript has one type of number, so a float may arrive as an int. A bool is not a number.
    if annotation is int or annotation is float:
        number_type = Integral if annotation is int else Real
        return isinstance(value, number_type) and not isinstance(value, bool)
    return any(annotation is kind and isinstance(value, kind) for kind in SCALAR_TYPES)
