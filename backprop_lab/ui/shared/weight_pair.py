"""Two menus choose a weight each, for the pictures that are drawn over a plane of two weights."""

from dataclasses import replace

import numpy as np

from ...engine.dataset import Dataset
from ...engine.matrices import with_bias, without_bias
from ...engine.network import Network, WeightPosition, weight_label
from ...experiment.course import Pair
from ...experiment.measurements import sample_rows
from ...experiment.snapshot import Snapshot
from .caption import Control
from .commands import Commands, request_with_choice
from .view_state import View, Viewer

MOST_OFFERED = 40  # weights that a menu lists from each layer
COMMANDS = Commands[Viewer]()


def offered_weights(snapshot: Snapshot) -> list[WeightPosition]:
    """List the weights for the menus. A large layer offers an evenly spaced sample."""
    weights = snapshot.state.weights
    # With one input and one output, the bias is needed to make a pair.
    if not snapshot.plan.method.conventions.has_biases and snapshot.network.sizes != [1, 1]:
        weights = [without_bias(w) for w in weights]
    positions = []
    for layer, w in enumerate(weights):
        stride = 1 + w.size // (MOST_OFFERED + 1)
        for index in range(0, w.size, stride):
            column, row = divmod(index, len(w))
            positions.append(WeightPosition(layer, row, column))
    return positions


def chosen_pair(panel: str, snapshot: Snapshot, view: View) -> Pair:
    """Return the user's choice if this network has those weights, or else a default pair."""
    positions, pair = offered_weights(snapshot), view.pictures.pairs.get(panel)
    if pair and all(position in positions for position in pair):
        return pair
    # The panel "start-map" varies the initial weights, and the others vary the present ones.
    network = snapshot.plan.start if panel == "start-map" else snapshot.network
    across, up, *_ = influential_first(positions, network, snapshot.data)
    return across, up


def influential_first(
    positions: list[WeightPosition], network: Network, data: Dataset
) -> list[WeightPosition]:
    """Put last the weights that do little: from a quiet unit, or into one that is always 0."""
    activations = network.activations(data.patterns[sample_rows(len(data), 100)])
    mean_sizes = [np.abs(with_bias(layer)).mean(axis=0) for layer in activations]
    # As a rule of thumb, a unit is quiet below a fifth of the median activation of its layer.
    is_active = [sizes >= 0.2 * np.median(sizes[sizes > 0]) for sizes in mean_sizes]

    def is_idle(position: WeightPosition) -> bool:
        layer, sender, receiver = position
        return not (is_active[layer][sender] and mean_sizes[layer + 1][receiver] > 0)

    return sorted(positions, key=is_idle)


def pair_controls(panel: str, snapshot: Snapshot, view: View) -> list[Control]:
    def text(position: WeightPosition) -> str:
        return ",".join(map(str, position))

    sizes, pair = snapshot.network.sizes, chosen_pair(panel, snapshot, view)
    offered = offered_weights(snapshot)
    options = [(text(position), weight_label(sizes, *position)) for position in offered]
    controls = []
    for axis, label in enumerate(["across", "up"]):
        request, value = request_with_choice(choose_weight, panel, axis), text(pair[axis])
        controls.append(Control(label=label, request=request, options=options, value=value))
    return controls


@COMMANDS.add
def choose_weight(viewer: Viewer, panel: str, axis: int, text: str) -> None:
    """Put a weight, written as "layer,row,column", on the x axis (0) or the y axis (1)."""
    place = WeightPosition(*map(int, text.split(",")))
    pair = list(chosen_pair(panel, viewer.snapshot, viewer.view))
    if place == pair[1 - axis]:  # the two weights must differ, so they swap
        pair.reverse()
    pair[axis] = place
    pairs = {**viewer.view.pictures.pairs, panel: (pair[0], pair[1])}
    viewer.set_pictures(replace(viewer.view.pictures, pairs=pairs))
