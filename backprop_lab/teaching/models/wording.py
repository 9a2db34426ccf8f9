"""What `check_model` says, in the learner's own names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engine.display import number
from ...engine.losses import SSE
from ...engine.matrices import Indices, Matrix
from ...engine.units import SIGMOID
from ..known_mistakes import Mistake
from ..verdict import Comparison, Verdict, cannot_tell, listed_hints
from .bench import Bench
from .downhill import Cost
from .fitting import Fit, Fitter, Update
from .holdings import holdings, name_of
from .layering import NONE

ON_SEVERAL = "An update for one pattern is right, but one for several is not. "


class Array(NamedTuple):
    name: str
    places: Indices  # in the vector, in the array's own shape if it has one


class Way(NamedTuple):
    """Of training."""

    cost: Cost
    fit: Fit
    is_mean: bool | None  # None if that could not be seen
    patterns: int  # in a batch
    in_turn: bool = False


def arrays_of(bench: Bench) -> list[Array]:
    """From the output down, if that is known: each layer's weights, and then its biases."""
    weights = bench.weights
    own = [
        Array(name_of(path), np.arange(end - like.size, end).reshape(like.shape))
        for path, like, end in zip(weights.paths, weights.like, weights.ends)
    ]
    if bench.layering is None:
        return own[::-1]
    arrays = []
    for layer in reversed(bench.layering.places):
        w, biases = np.sort(layer[:-1].ravel()), np.setdiff1d(layer[-1], NONE)
        arrays.append(part_of(own, w, weights.ends, "the weights in "))
        if len(biases):
            arrays.append(part_of(own, biases, weights.ends, "the biases in "))
    return arrays


def part_of(own: list[Array], places: Indices, ends: Indices, within: str) -> Array:
    owners = [own[int(k)] for k in np.unique(np.searchsorted(ends, places, side="right"))]
    if len(owners) == 1 and owners[0].places.size == len(places):
        return owners[0]
    name = joined([owner.name for owner in owners])
    if sum(owner.places.size for owner in owners) == len(places):
        return Array(name, places)
    if len(owners) == 1 and owners[0].places.ndim == 1 and np.ptp(places) == len(places) - 1:
        start = places[0] - owners[0].places[0]
        return Array(f"{name}[{start}:{start + len(places)}]", places)
    return Array(within + name, places)


def joined(names: list[str]) -> str:
    """neurons[0].bias and neurons[1].bias give neurons[…].bias."""
    if len(names) == 1:
        return names[0]
    parts = [re.split(r"(?<=\[)(\d+)(?=\])", name) for name in names]
    if len({tuple(each[::2]) for each in parts}) > 1:
        return f"{names[0]} to {names[-1]}"
    return "".join(same[0] if len(set(same)) == 1 else "…" for same in zip(*parts))


def likely_biases(bench: Bench) -> Indices:
    """For a network that was not recognised, only their shapes can tell."""
    flat = [each.places for each in arrays_of(bench) if np.squeeze(each.places).ndim < 2]
    return np.concatenate([np.empty(0, np.intp), *(places.ravel() for places in flat)])


def right(bench: Bench, way: Way) -> Verdict:
    loss, eta = loss_and_rate(bench, way)
    words = [f"gradient descent on {loss}", f"rate {eta:.3g}"]
    if way.in_turn:
        words.append(f"an update after each {'pattern' if way.patterns == 1 else 'small batch'}")
    if way.fit.momentum > 1e-3:
        words.append(f"momentum {way.fit.momentum:.3g}")
    if way.fit.decay.size:
        words.append(way.fit.decay.words)
    message = f"Right: {', '.join([*words, *network_in_words(bench, way.cost)])}."
    if bench.constants:
        names = ", ".join(map(name_of, bench.constants[:5]))
        message += f" These affect the outputs but never change: {names}. Should they?"
    return Verdict("right", message)


def loss_and_rate(bench: Bench, way: Way) -> tuple[str, float]:
    """A factor in the loss looks just like one in the rate. So the likelier rate is taken: one that
    the model holds, or else the roundest.
    """
    outputs = bench.weights.outputs(bench.weights.subject.model, bench.examples).shape[1]
    is_online = way.in_turn and way.patterns == 1
    kinds = {"" if is_online else "mean " if way.is_mean else "summed ": 1.0}
    if way.is_mean is None:
        kinds = {"": 1.0} if way.patterns == 1 else {"summed ": 1.0, "mean ": way.patterns}
    readings = []
    for kind, size in kinds.items():
        loss, eta = f"{kind}{way.cost.words}", way.fit.eta * size
        halves = [(f"half the {loss}", eta), (f"the {loss}", eta / 2)]
        readings += halves if way.cost.loss is SSE else [(loss, eta)]
    if outputs > 1:
        readings += [
            (f"{loss}, averaged over the outputs", eta * outputs) for loss, eta in readings
        ]
    held = [float(each) for each in holdings(bench.weights.subject.model).values() if not each.ndim]

    def oddness(reading: tuple[str, float]) -> int:
        rate = reading[1]
        if np.isclose(held, rate, rtol=1e-3).any():
            return 0
        return next(
            n for n in (1, 2, 3, 4) if n == 4 or np.isclose(float(f"{rate:.{n}g}"), rate, rtol=1e-3)
        )

    return min(readings, key=oddness)


def network_in_words(bench: Bench, cost: Cost) -> list[str]:
    if bench.layering is None:
        return []
    *hidden, output = bench.layering.units
    kinds = " and ".join(dict.fromkeys(unit.name for unit in hidden))
    words = [f"{kinds or 'no'} hidden units"]
    output = cost.output or output
    if output is not SIGMOID:
        words.append(f"{output.name} outputs")
    *hidden_lack, output_lacks = [layer[-1, 0] == NONE for layer in bench.layering.places]
    if output_lacks and all(hidden_lack):
        words.append("no biases")
    elif output_lacks:
        words.append("no output bias")
    elif any(hidden_lack):
        words.append("no hidden biases" if all(hidden_lack) else "a layer with no biases")
    return words


def on_the_second(later: Fit | None) -> str:
    said = "The first update is right, but the second is not. "
    if later and later.momentum > 0:
        return f"{said}It adds the whole of the first again: are the gradients ever set back to 0? "
    if later:
        return f"{said}It takes back some of the first: which sign has the momentum? "
    return f"{said}Is something kept from the first that should be worked out anew? "


def not_finite(arrays: Sequence[Array], update: Update) -> Verdict:
    name = next(each.name for each in arrays if not np.isfinite(update.change[each.places]).all())
    hint = "Look for a division by zero, or a logarithm."
    return Verdict("wrong", f"After one update, {name} holds NaN or infinity. {hint}")


def wrong(
    arrays: Sequence[Array],
    fitter: Fitter,
    update: Update,
    true: Matrix,
    when: str,
    mistakes: Sequence[Mistake],
) -> Verdict:
    are_right = [fitter.agrees(update, true, places) for places in fitter.arrays]
    if all(are_right):
        raise cannot_tell("Its changes are near the true ones, and rounding may explain the rest.")
    k = are_right.index(False)
    name, places = arrays[k]
    right_ones = [array.name for array, is_right in zip(arrays, are_right) if is_right]
    message = when
    if right_ones:
        message += f"The changes are right for {in_a_list(right_ones)}. "
    checked = fitter.arrays[k]
    how = how_it_differs(update.change[checked], true[checked])
    message += f"From the output down, the first wrong change is that to {name}: {how}."
    if mistakes:
        message += f"\n{listed_hints([mistake.hint for mistake in mistakes])}"
    if len(checked) < places.size:
        places = checked
    theirs, ours = (np.atleast_2d(each[places]) for each in (update.change, true))
    compared = Comparison(f"change to {name}", theirs, ours) if theirs.ndim == 2 else None
    return Verdict("wrong", message, tuple(each.name for each in mistakes if each.name), compared)


def in_a_list(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def how_it_differs(theirs: Matrix, true: Matrix) -> str:
    if not theirs.any():
        return "it is 0"
    factor = float(theirs @ true / (true @ true)) if true.any() else 0.0
    if np.abs(theirs - factor * true).max() > 1e-3 * np.abs(theirs).max():
        return "it does not follow the gradient"
    if np.isclose(factor, -1, rtol=1e-3):
        return "it has the wrong sign, and goes uphill"
    return f"it is {number(factor, 3)} times what it should be"
