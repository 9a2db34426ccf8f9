"""Judging the later updates, once a first update has been found to be right."""

from typing import NamedTuple

import numpy as np

from ...engine.display import number
from ...engine.matrices import Matrix
from ..verdict import Rejected, cannot_tell
from .measuring import Measurements, Part

TOLERANCE = 1e-3
FIRST_IS_RIGHT = "The first update is right, but"


class Later(NamedTuple):
    momentum: dict[str, float]  # for each array that has any
    rate_changes: bool


def share_of_first(part: Part, later: Matrix) -> float:
    """How much of a trial's own first update reappears in these later changes."""
    terms = np.array(
        np.broadcast_arrays(part.project(later), part.changes, part.weights, part.signs)
    )
    terms = (terms - terms.mean(axis=(1, 2), keepdims=True)).reshape(4, -1)
    observed, columns = terms[0], terms[1:].T
    amounts = np.linalg.lstsq(columns, observed)[0]
    allowed = 0.1 * TOLERANCE * np.linalg.norm(terms[1]) + part.rounding
    if np.linalg.norm(observed - columns @ amounts) > allowed:
        raise not_plain_momentum(part)
    return float(amounts[0])


def not_plain_momentum(part: Part) -> Rejected:
    return cannot_tell(
        f"{FIRST_IS_RIGHT} later changes to {part.name} depend on earlier ones, and not as plain "
        "momentum does. If you use Nesterov momentum or adapt the learning rate, switch that off. "
        "Otherwise, look for a value that is kept from one update to the next."
    )


def later_updates(measured: Measurements) -> Later:
    second_updates, momentum, rates = measured.as_second_updates(), {}, []
    for part in measured.parts:
        rate = share_of_first(part, second_updates)
        once, twice = (share_of_first(part, echo) for echo in measured.echoes)
        if once > 1 - TOLERANCE / 2:
            raise Rejected(
                f"{FIRST_IS_RIGHT} the second adds the whole of the first change to {part.name} "
                "again. Is its gradient set back to 0 before each update?"
            )
        if abs(twice - once**2) > TOLERANCE or rate < TOLERANCE:
            raise not_plain_momentum(part)
        if once < -TOLERANCE:
            raise Rejected(
                f"{FIRST_IS_RIGHT} the second takes back {number(-once, 3)} of the first change "
                f"to {part.name}. The momentum has the wrong sign.",
                "sign",
            )
        if abs(once - rate) < TOLERANCE / 2:  # as when a gradient piles up under a falling rate
            raise not_plain_momentum(part)
        if once > TOLERANCE:
            momentum[part.name] = once
        rates.append(rate)
    return Later(momentum, not np.allclose(rates, 1, rtol=0, atol=1e-5))
