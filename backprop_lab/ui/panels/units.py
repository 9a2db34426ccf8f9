"""Mosaics of small pictures: what each hidden unit responds to, or the patterns themselves."""

from typing import TypedDict

import numpy as np

from ...engine.display import BLUE, VERMILION, count
from ...experiment.measures import sample
from ...experiment.scoring import headline_part
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from .caption import Caption, Picture, key
from .names import shortened
from .patterns import accuracy_note
from .tiles import (
    MOST_TILES,
    PIXELS,
    Tiles,
    TileShape,
    against_largest,
    response_tiles,
    weight_tiles,
)


class MosaicState(TypedDict, total=False):
    names: list[str]
    shape: TileShape
    tiles: bytes
    rows: list[int]  # the example that a click on each tries


def mosaic(caption: Caption, tiles: Tiles, names: list[str]) -> Picture[MosaicState]:
    return Picture(caption, MosaicState(names=names, shape=tiles.shape, tiles=tiles.as_bytes()))


def units(now: Snapshot, view: View) -> Picture[MosaicState]:
    data, title = now.data, "What each hidden unit responds to"
    if not now.settings.layers and not data.image_shape:
        return Picture(Caption(title=title, note="There are no hidden units."), MosaicState())
    if not now.settings.layers:
        title = "What each output unit responds to"
    inputs = data.patterns.shape[1]
    if inputs <= 2:
        layers = [response_tiles(now, level) for level in range(1, now.working.depth)]
        tiles = Tiles(layers[0].kind, np.vstack([each.shades for each in layers])[:MOST_TILES])
        names = [name for layer in now.working.unit_names[1:-1] for name in layer]
        legend = [key("on", BLUE), key("off", VERMILION)] if inputs == 2 else []
        note = "over the input plane" if inputs == 2 else "along the input"
    else:
        tiles, names = weight_tiles(now), now.working.unit_names[1]
        legend = [key("positive weight", BLUE), key("negative", VERMILION)]
        note = "from each pixel" if data.image_shape else f"from x1 (left) to x{inputs}"
    if len(names) > MOST_TILES:
        note += f"; the first {MOST_TILES}"
    summary = f"A picture for each of {len(names)} units."
    caption = Caption(title=title, summary=summary, legend=legend, note=note)
    return mosaic(caption, tiles, names[:MOST_TILES])


def images(now: Snapshot, view: View) -> Picture[MosaicState]:
    """Patterns that are pictures, with the network's reading of each."""
    data = now.data.test or now.data
    title = f"Its answers for {'held-out' if now.data.test else 'some'} patterns"
    if not data.image_shape or not data.classes:
        return Picture(Caption(title=title, note="These patterns are not pictures."), MosaicState())
    rows = sample(len(data), 24)
    patterns = data.patterns[rows]
    answers = now.network.classify(patterns)
    right = answers == np.asarray(data.labels)[rows]
    shades = against_largest(np.where(right[:, None], patterns, -patterns))
    classes = shortened(data.classes, 8)
    names = [classes[answer] for answer in answers]
    for k in np.flatnonzero(~right):
        names[k] += " ✗"
    caption = Caption(
        title=title,
        summary=f"{right.sum()} of these {len(right)} are read rightly.",
        legend=[key("right", BLUE), key("wrong", VERMILION)],
        note=accuracy_note(now),
    )
    return mosaic(caption, Tiles(PIXELS, shades.reshape(-1, *data.image_shape)), names)


def mistakes(now: Snapshot, view: View) -> Picture[MosaicState]:
    """The pictures that it reads wrongly."""
    (part, data), title = headline_part(now.data), "The ones that it gets wrong"
    if not data.image_shape or not data.classes:
        return Picture(Caption(title=title, note="These patterns are not pictures."), MosaicState())
    answers, labels = now.network.classify(data), np.asarray(data.labels)
    wrong = np.flatnonzero(answers != labels)
    note = f"{len(wrong):,} of {count(len(data), f'{part.lower()} pattern')}"
    if not len(wrong):
        return Picture(Caption(title=title, note=note), MosaicState())
    rows = wrong[sample(len(wrong), 20)]
    note += f"; {len(rows)} are shown." if len(rows) < len(wrong) else "."
    classes = shortened(data.classes, 8)
    names = [f"{classes[labels[row]]} as {classes[answers[row]]}" for row in rows]
    shades = -against_largest(data.patterns[rows]).reshape(-1, *data.image_shape)
    found = mosaic(Caption(title=title, note=f"{note} Click one."), Tiles(PIXELS, shades), names)
    found.state["rows"] = rows.tolist()
    return found
