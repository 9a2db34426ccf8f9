"""The network diagram, for one pattern of the batch. Level 0 is the input."""

from typing import TypedDict

import numpy as np

from ...engine.formatting import dashed
from ...engine.matrices import Matrix, flattened
from ...engine.network import WeightPosition
from ...experiment.course import Numbers
from ...experiment.snapshot import Snapshot
from ...explain.backward_pass import DELTA
from ...explain.equations import phase_of, phases
from ...explain.explanation import Cell, Explanation
from ...explain.forward_pass import ACTIVATION, LAYER_INPUT, NET
from ...explain.worked_update import Quantity
from ..shared.caption import Caption, Control, Picture, short_column_names, shortened
from ..shared.layout import featured, follows_an_equation, is_trying, numbers_on_show, on_show
from ..shared.unit_responses import (
    MOST_TILES,
    PIXELS,
    Tiles,
    TileShape,
    against_largest,
    response_tiles,
    weight_tiles,
)
from ..shared.view_state import View

MOST_LINKS = 200  # between two layers; more only make a smear


class LayerState(TypedDict):
    size: int
    names: list[str]  # of the units that are sent
    own_names: list[str]  # what the data call them, if anything
    off: list[int]
    cell: Cell  # of the first unit's value
    tile: TileShape | None
    is_image: bool  # then one tile stands for all its units
    has_links: bool  # from the layer before
    has_biases: bool  # that are sent


class Lit(TypedDict):
    """What the featured number is about, and what it comes from."""

    unit: tuple[int, int] | None  # its level, and its place there
    links: list[WeightPosition]
    flow: str  # up or down, in a walk through the update


class NetworkState(TypedDict):
    layers: list[LayerState]
    values: bytes  # of each unit that is sent; NaN until the walk has come to it
    weights: bytes  # for each layer that has links, row after row, with the biases last
    tiles: bytes
    lit: Lit | None
    summary: str


def network(now: Snapshot, view: View) -> Picture[NetworkState]:
    now = on_show(now, view)
    working = now.working
    wants_tiles = numbers_on_show(now, view) is not Numbers.ONE and not is_trying(now, view)
    layers, values, weights, all_tiles = [], [], [], []
    for level in range(working.depth + 1):
        quantity, k = shown_at(level, now, view), max(0, level - 1)
        tiles = tiles_at(level, now, wants_tiles)
        layer = layer_state(level, quantity, tiles, now)
        layers.append(layer)
        row = working.matrix(quantity, k)[now.pattern, : len(layer["names"])]
        values.append(np.full_like(row, np.nan) if now.is_veiled(quantity, k) else finite(row))
        if layer["has_links"]:
            weights.append(now.state.weights[k])
        if tiles:
            all_tiles.append(tiles.as_bytes())
    # A tryout's whole way up is lit, until one number of it is chosen.
    found = now.explanation if is_trying(now, view) else featured(now, view)
    state = NetworkState(
        layers=layers,
        values=flattened(values).astype("<f8").tobytes(),
        weights=b"".join(w.astype("<f8").tobytes() for w in weights),
        tiles=b"".join(all_tiles),
        lit=lit_for(found, now),
        summary=f"A {shape(now)} network. Its weights are in the matrices.",
    )
    return Picture(caption(now, layers), state)


def finite(values: Matrix) -> Matrix:
    return np.where(np.isnan(values), np.inf, values)


def shape(now: Snapshot) -> str:
    return dashed(now.working.sizes)


def caption(now: Snapshot, layers: list[LayerState]) -> Caption:
    controls, patterns = [], len(now.step.error)
    if patterns > 1:
        following = (now.pattern + 1) % patterns
        controls.append(Control(label="Next pattern", request=["show_pattern", following]))
    note = f"Values are for {now.working.pattern_in_words(now.pattern)}."
    if now.running and now.timeline.per_epoch > 1:
        note = "Values are for one pattern."  # which is another in each frame
    tile = layers[1]["tile"]
    if tile and tile["kind"] == PIXELS:
        note = "Each square shows a unit's weights."
    elif tile:
        note = f"Each square is what a unit answers. {note}"
    return Caption(title=f"Network {shape(now)}", controls=controls, note=note)


def shown_at(level: int, now: Snapshot, view: View) -> Quantity:
    """On the way down, units show their deltas."""
    if level == 0:
        return LAYER_INPUT
    phase = now.equation_place.phase if follows_an_equation(now, view) else now.focus.phase
    deltas_from = phase_of(DELTA, level - 1, now.working.depth)
    if phase is not None and deltas_from is not None and phase >= deltas_from:
        return DELTA
    return ACTIVATION


def tiles_at(level: int, now: Snapshot, wanted: bool) -> Tiles | None:
    image_shape = now.data.image_shape
    if image_shape and level == 0:
        pattern = now.step.batch.patterns[now.pattern]
        return Tiles(PIXELS, against_largest(pattern).reshape(1, *image_shape))
    if wanted and image_shape and level == 1:
        return weight_tiles(now)
    if wanted and now.data.patterns.shape[1] <= 2:
        return response_tiles(now, level)
    return None


def layer_state(level: int, quantity: Quantity, tiles: Tiles | None, now: Snapshot) -> LayerState:
    working, data = now.working, now.data
    names, size = working.unit_names[level], working.sizes[level]
    is_image = level == 0 and data.image_shape is not None
    own_names = {0: data.all_input_names, working.depth: data.target_names}.get(level, ())
    if is_image or list(own_names) == names:
        own_names = ()
    shorten = shortened if level > 0 and data.classes else short_column_names
    below = working.sizes[level - 1] if level else 0
    has_links = 0 < below * size <= MOST_LINKS and max(below, size) <= MOST_TILES
    return LayerState(
        size=size,
        names=["input"] if is_image else names[:MOST_TILES],
        own_names=shorten(own_names[:MOST_TILES], 16),
        off=list(data.scaling.off) if level == 0 and not is_image else [],
        cell=quantity.at(max(0, level - 1), now.pattern, 0),
        tile=tiles.shape if tiles else None,
        is_image=is_image,
        has_links=has_links,
        has_biases=has_links and working.has_biases,
    )


def lit_for(found: Explanation | None, now: Snapshot) -> Lit | None:
    if found is None:
        return None
    quantities, (kind, layer, row, column) = now.working.quantities, found.cell
    if not quantities[kind].by_pattern:
        return Lit(unit=None, links=[WeightPosition(layer, row, column)], flow="")
    links = [
        WeightPosition(*cell[1:]) for cell in found.sources if not quantities[cell.kind].by_pattern
    ]
    flow = ""
    if now.focus.phase is not None and phases(now.working.depth)[now.focus.phase] == (kind, layer):
        flow = "up" if kind == NET.kind else "down"
    level = layer if kind == LAYER_INPUT.kind else layer + 1
    return Lit(unit=(level, column), links=links, flow=flow)
