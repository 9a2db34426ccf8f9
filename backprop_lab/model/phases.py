"""One update, taken apart into the moves that a teacher would make at the board."""

from typing import NamedTuple

from .sheet import Sheet


class Phase(NamedTuple):
    kind: str  # of the matrix that it works out
    layer: int | None  # None for all layers at once


def phases(depth: int) -> list[Phase]:
    up = [Phase(kind, k) for k in range(depth) for kind in ("net", "activation")]
    down = [Phase("delta", k) for k in reversed(range(depth))]
    return [*up, Phase("error", depth - 1), *down, Phase("change", None), Phase("new", None)]


def ready_at(kind: str, layer: int, depth: int) -> float:
    """The phase that works out this matrix; −1 for those that are there from the start."""
    order = phases(depth)
    match kind:
        case "net" | "activation" | "error":
            return order.index(Phase(kind, layer))
        case "sending" if layer:
            return order.index(Phase("activation", layer - 1))
        case "delta":
            return order.index(Phase("delta", layer))
        case "slope":  # half a phase early: it is given, when the deltas are to be guessed
            return order.index(Phase("delta", layer)) - 0.5
        case "downhill":
            return len(order) - 2.5
        case "change" | "true":
            return len(order) - 2
        case "new":
            return len(order) - 1
    return -1


SQUASHING = {
    "sigmoid": "squashes its net input to between 0 and 1 with the sigmoid",
    "tanh": "squashes its net input to between −1 and 1 with tanh",
    "relu": "passes on its net input if that is positive, and otherwise 0",
    "linear": "passes on its net input unchanged",
    "softmax": "takes its share of 1, by softmax: the larger the net input, the larger the share",
}


def sentence(sheet: Sheet, phase: Phase) -> str:
    layer = phase.layer or 0
    top = layer == sheet.depth - 1
    unit = "output unit" if top else "hidden unit"
    if sheet.depth > 2 and not top:
        unit = f"unit of hidden layer {layer + 1}"
    match phase.kind:
        case "net":
            return f"Each {unit} multiplies what it receives by its weights and adds it all up."
        case "activation":
            return f"Each {unit} {SQUASHING[sheet.unit_kind(layer)]}."
        case "error":
            return "The error is the target minus the output: how far off, and which way."
        case "delta" if not top:
            return (
                f"Each {unit} collects the deltas above it, back through the same weights, "
                "and multiplies by its own slope: that is its share of the blame."
            )
        case "delta" if sheet.options.loss == "cross_entropy":
            return "Under cross-entropy, an output unit's delta (its blame) is simply its error."
        case "delta":
            return (
                "Each output unit's delta (its blame) is its error, scaled by how much the "
                "output would move if the net input did."
            )
        case "change":
            return (
                "Each weight's change is η × the activity going in × the delta coming back, "
                "added over the patterns, plus α × its last change."
            )
    return "Every weight has its change added to it, all at once, and the next update can begin."
