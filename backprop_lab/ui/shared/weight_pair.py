"""Two menus that choose a weight each, for pictures drawn over a plane of two weights."""

from dataclasses import replace

import numpy as np

from ...engine.dataset import Dataset
from ...engine.matrices import with_bias, without_bias
from ...engine.network import Network, WeightPosition, weight_label
from ...experiment.measurements import sample
from ...experiment.snapshot import Snapshot
from .caption import Control
from .commands import command
from .view_state import Pair, View, Viewer

MOST_OFFERED = 40  # from each layer


def offered(now: Snapshot) -> list[WeightPosition]:
    weights = now.state.weights
    # With one input and one output, it takes the bias to make a pair.
    if not now.plan.method.conventions.has_biases and now.network.sizes != [1, 1]:
        weights = [without_bias(w) for w in weights]
    return [
        WeightPosition(k, n % len(w), n // len(w))
        for k, w in enumerate(weights)
        for n in range(0, w.size, 1 + w.size // (MOST_OFFERED + 1))
    ]


def chosen_pair(panel: str, now: Snapshot, view: View) -> Pair:
    """The user's choice, if this network has those weights."""
    places, pair = offered(now), view.pairs.get(panel)
    if pair and all(place in places for place in pair):
        return pair
    network = now.plan.start if panel == "start-map" else now.network
    across, up, *_ = telling_first(places, network, now.data)
    return across, up


def telling_first(
    places: list[WeightPosition], network: Network, data: Dataset
) -> list[WeightPosition]:
    """A weight has no effect if its sender is silent, or if the unit that it feeds is dead."""
    activations = network.activations(data.patterns[sample(len(data), 100)])
    loudness = [np.abs(with_bias(layer)).mean(axis=0) for layer in activations]
    is_heard = [each >= 0.2 * np.median(each[each > 0]) for each in loudness]

    def is_idle(place: WeightPosition) -> bool:
        layer, sender, receiver = place
        return not (is_heard[layer][sender] and loudness[layer + 1][receiver] > 0)

    return sorted(places, key=is_idle)


def pair_controls(panel: str, now: Snapshot, view: View) -> list[Control]:
    def text(place: WeightPosition) -> str:
        return ",".join(map(str, place))

    sizes, pair = now.network.sizes, chosen_pair(panel, now, view)
    options = [(text(place), weight_label(sizes, *place)) for place in offered(now)]
    return [
        Control(
            label=label, request=["choose_weight", panel, k], options=options, value=text(pair[k])
        )
        for k, label in enumerate(["across", "up"])
    ]


@command
def choose_weight(viewer: Viewer, panel: str, axis: int, text: str) -> None:
    place = WeightPosition(*map(int, text.split(",")))
    pair = list(chosen_pair(panel, viewer.snapshot, viewer.view))
    if place == pair[1 - axis]:  # the two must differ, so they swap
        pair.reverse()
    pair[axis] = place
    viewer.view = replace(viewer.view, pairs={**viewer.view.pairs, panel: (pair[0], pair[1])})
