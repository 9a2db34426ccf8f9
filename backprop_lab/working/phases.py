"""One update, taken apart into the moves that a teacher would make at the board."""

from functools import cache

from .backward import DELTA, ERROR
from .forward import ACTIVATION, NET
from .update import CHANGE, NEW_WEIGHT
from .working import Phase, Quantity, Working


@cache
def phases(depth: int) -> tuple[Phase, ...]:
    order = []
    for k in range(depth):
        order += [Phase(NET.kind, k), Phase(ACTIVATION.kind, k)]
    order.append(Phase(ERROR.kind, depth - 1))
    for k in reversed(range(depth)):
        order.append(Phase(DELTA.kind, k))
    return (*order, Phase(CHANGE.kind, None), Phase(NEW_WEIGHT.kind, None))


def phase_of(quantity: Quantity, layer: int, depth: int) -> int | None:
    """The number of the phase by which a matrix is known; None if it is there from the start."""
    phase = quantity.phase(layer)
    return None if phase is None else phases(depth).index(phase)


def sentence(working: Working, phase: Phase) -> str:
    quantity = working.quantities[phase.kind]
    assert quantity.sentence, "every quantity that has a phase has a sentence"
    return quantity.sentence(working, phase.layer or 0)


def short_title(working: Working, phase: Phase) -> str:
    """A word or two."""
    at_the_top = phase.layer == working.top
    titles = {
        NET.kind: "Net input",
        ACTIVATION.kind: "Output" if at_the_top else "Hidden",
        ERROR.kind: "Error",
        DELTA.kind: "Output deltas" if at_the_top else "Hidden deltas",
        CHANGE.kind: "Changes" if working.shows_changes else "Gradients",
        NEW_WEIGHT.kind: "Update",
    }
    return titles[phase.kind]
