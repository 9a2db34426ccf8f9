"""Mistakes as they are made: each in one of its forms, and in some of the layers."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from ..engine.matrices import Matrix
from .known_mistakes import MISTAKES, RARER_MISTAKES, Mistake
from .stages import Arguments, Kind, Override, changes_with


class Place(Enum):
    """The layers in which a mistake is made, as the start and end of a slice of them."""

    ALL = (None, None)
    OUTPUT = (-1, None)
    HIDDEN = (None, -1)
    FIRST = (None, 1)
    LAST_HIDDEN = (-2, -1)
    ALL_BUT_FIRST = (1, None)


class Variant(NamedTuple):
    """One form of a mistake, made in one place."""

    mistake: Mistake
    form: str
    place: Place = Place.ALL


def variants_in(
    *places: Place, of: Sequence[Mistake] = (*MISTAKES, *RARER_MISTAKES)
) -> list[Variant]:
    variants = []
    for mistake in of:
        for form in mistake.forms:
            variants += [Variant(mistake, form, place) for place in places]
    return variants


def changes_under(
    variants: Sequence[Variant], arguments: Arguments, kind: Kind | None = None
) -> list[Matrix]:
    """What a rule gives that makes all these mistakes, and no others."""
    overrides: list[list[Override]] = [[] for _ in arguments.weights]
    for mistake, form, place in variants:
        start, end = place.value
        for of_one_layer in overrides[start:end]:
            of_one_layer.extend(mistake.forms[form])
    return changes_with(overrides, arguments, kind)
