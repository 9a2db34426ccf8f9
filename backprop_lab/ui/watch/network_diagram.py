"""The network diagram shows the units and weights, with their values for one example.

A level counts layers of units, so level 0 is the input layer, and layer k of the weights feeds
level k + 1. A tile is a small picture of one unit. `snapshot.working` is the next update, worked
out in full, and `snapshot.pattern` is the row of its batch that is shown.
"""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from ...engine.formatting import dashed
from ...engine.matrices import Matrix, flattened
from ...engine.network import WeightPosition
from ...experiment.snapshot import Snapshot
from ...explain.backward_pass import DELTA
from ...explain.equations import phase_of, phases
from ...explain.explanation import Cell, Explanation
from ...explain.forward_pass import ACTIVATION, LAYER_INPUT, NET
from ...explain.worked_update import Quantity
from ..shared.caption import Caption, Control, Picture, abridged, shortened
from ..shared.commands import request_for
from ..shared.layout import (
    current_explanation,
    displayed_snapshot,
    follows_an_equation,
    matrix_layout_of,
    shows_new_input,
)
from ..shared.unit_responses import (
    MOST_TILES,
    PIXELS,
    Tiles,
    TileShape,
    response_tiles,
    scaled_by_largest,
    weight_tiles,
)
from ..shared.view_state import MatrixLayout, View
from ..work_it_out.matrix_panel import show_pattern

MOST_LINKS = 200  # more links than this between two layers would only make a smear


class LayerState(TypedDict):
    size: int
    names: list[str]  # the names of the units that are sent
    own_names: list[str]  # what the data call those units, if anything
    off: list[int]  # the inputs that are switched off
    cell: Cell  # where the first unit's value is in the matrices
    tile: TileShape | None
    is_image: bool  # whether one tile stands for all the layer's units
    has_links: bool  # whether links from the previous layer are drawn
    has_biases: bool  # whether the biases are drawn


class Lit(TypedDict):
    """The unit and the links that are highlighted, for the number that is being explained."""

    unit: tuple[int, int] | None  # its level, and its index in that level
    links: list[WeightPosition]
    flow: str  # "up" in the forward pass and "down" in the backward pass, or empty


class NetworkState(TypedDict):
    layers: list[LayerState]
    # Each unit that is sent has a value, which is NaN until the Step button has reached it.
    values: bytes
    weights: bytes  # row after row for each layer that has links, with the biases last
    tiles: bytes
    lit: Lit | None
    summary: str


def network(snapshot: Snapshot, view: View) -> Picture[NetworkState]:
    snapshot = displayed_snapshot(snapshot, view)
    working = snapshot.working
    is_new_input = shows_new_input(snapshot, view)
    wants_tiles = matrix_layout_of(snapshot, view) is not MatrixLayout.ONE and not is_new_input
    layers, values, weights, all_tiles = [], [], [], []
    for level in range(working.depth + 1):
        quantity, k = quantity_at(level, snapshot, view), max(0, level - 1)
        tiles = tiles_at(level, snapshot, wants_tiles)
        layer = layer_state(level, quantity, tiles, snapshot)
        layers.append(layer)
        row = working.matrix(quantity, k)[snapshot.pattern, : len(layer["names"])]
        is_hidden = snapshot.is_hidden(quantity, k)
        values.append(np.full_like(row, np.nan) if is_hidden else nan_as_infinity(row))
        if layer["has_links"]:
            weights.append(snapshot.state.weights[k])
        if tiles:
            all_tiles.append(tiles.as_bytes())
    # For a new input, nothing is singled out until the user selects a number.
    explanation = snapshot.explanation if is_new_input else current_explanation(snapshot, view)
    state = NetworkState(
        layers=layers,
        values=flattened(values).astype("<f8").tobytes(),
        weights=b"".join(w.astype("<f8").tobytes() for w in weights),
        tiles=b"".join(all_tiles),
        lit=highlight(explanation, snapshot),
        summary=f"A {dashed(snapshot.working.sizes)} network. Its weights are in the matrices.",
    )
    return Picture(caption(snapshot, layers), state)


def nan_as_infinity(values: Matrix) -> Matrix:
    """The script takes NaN to mean "not yet computed", so an overflow must not be sent as NaN."""
    return np.where(np.isnan(values), np.inf, values)


def caption(snapshot: Snapshot, layers: list[LayerState]) -> Caption:
    controls, patterns = [], len(snapshot.step.error)
    if patterns > 1:
        following = (snapshot.pattern + 1) % patterns
        controls.append(Control(label="Next pattern", request=request_for(show_pattern, following)))
    note = f"Values are for {snapshot.working.example_in_words(snapshot.pattern)}."
    if snapshot.running and snapshot.timeline.per_epoch > 1:
        note = "Values are for one pattern."  # it is a different example in each frame
    tile = layers[1]["tile"]
    if tile and tile["kind"] == PIXELS:
        note = "Each square shows a unit's weights."
    elif tile:
        note = f"Each square is what a unit answers. {note}"
    return Caption(title=f"Network {dashed(snapshot.working.sizes)}", controls=controls, note=note)


def quantity_at(level: int, snapshot: Snapshot, view: View) -> Quantity:
    """Units show their activations, or their deltas once the backward pass has reached them."""
    if level == 0:
        return LAYER_INPUT
    phase = snapshot.focus.phase
    if follows_an_equation(snapshot, view):
        phase = snapshot.equation_place.phase
    deltas_from = phase_of(DELTA, level - 1, snapshot.working.depth)
    if phase is not None and deltas_from is not None and phase >= deltas_from:
        return DELTA
    return ACTIVATION


def tiles_at(level: int, snapshot: Snapshot, wanted: bool) -> Tiles | None:
    image_shape = snapshot.data.image_shape
    if image_shape and level == 0:
        pattern = snapshot.step.batch.patterns[snapshot.pattern]
        return Tiles(PIXELS, scaled_by_largest(pattern).reshape(1, *image_shape))
    if wanted and image_shape and level == 1:
        return weight_tiles(snapshot)
    if wanted and snapshot.data.patterns.shape[1] <= 2:
        return response_tiles(snapshot, level)
    return None


def layer_state(
    level: int, quantity: Quantity, tiles: Tiles | None, snapshot: Snapshot
) -> LayerState:
    working, data = snapshot.working, snapshot.data
    names, size = working.unit_names[level], working.sizes[level]
    is_image = level == 0 and data.image_shape is not None
    names_in_data = {0: data.all_input_names, working.depth: data.target_names}  # by level
    own_names = names_in_data.get(level, ())
    if is_image or list(own_names) == names:
        own_names = ()
    shorten = shortened if level > 0 and data.classes else short_column_names
    previous_size = working.sizes[level - 1] if level else 0
    has_links = 0 < previous_size * size <= MOST_LINKS and max(previous_size, size) <= MOST_TILES
    return LayerState(
        size=size,
        names=["input"] if is_image else names[:MOST_TILES],
        own_names=shorten(own_names[:MOST_TILES], 16),
        off=list(data.scaling.off) if level == 0 and not is_image else [],
        cell=quantity.at(max(0, level - 1), snapshot.pattern, 0),
        tile=tiles.shape if tiles else None,
        is_image=is_image,
        has_links=has_links,
        has_biases=has_links and working.has_biases,
    )


def short_column_names(names: Sequence[str], most: int) -> list[str]:
    """Abridge each name, and drop the words that they share only if two would then look alike."""
    short = [abridged(name, most) for name in names]
    return short if len(set(short)) == len(short) else shortened(names, most)


def highlight(explanation: Explanation | None, snapshot: Snapshot) -> Lit | None:
    if explanation is None:
        return None
    quantities, (kind, layer, row, column) = snapshot.working.quantities, explanation.cell
    if not quantities[kind].per_example:  # the number belongs to a weight, so its link is lit
        return Lit(unit=None, links=[WeightPosition(layer, row, column)], flow="")
    weights = [cell for cell in explanation.sources if not quantities[cell.kind].per_example]
    links = [WeightPosition(cell.layer, cell.row, cell.column) for cell in weights]
    flow = ""
    phase = snapshot.focus.phase
    if phase is not None and phases(snapshot.working.depth)[phase] == (kind, layer):
        flow = "up" if kind == NET.kind else "down"
    level = layer if kind == LAYER_INPUT.kind else layer + 1
    return Lit(unit=(level, column), links=links, flow=flow)
