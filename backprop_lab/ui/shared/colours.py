"""The colours of the pictures. Those that begin with `var` follow the light or dark theme."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...engine.formatting import BLUE, VERMILION
from ...engine.matrices import Indices, Matrix

Pixels = NDArray[np.uint8]  # rows (lowest first) × columns × (red, green, blue, opacity)

# These are for text, faint text, the background and emphasis.
INK, QUIET, GROUND, ACCENT = "var(--ink)", "var(--quiet)", "var(--ground)", "var(--accent)"
WARN, GOOD, GREY = "var(--warn)", "var(--good)", "#999999"
# These are Okabe and Ito's colours, which most colour-blind readers can tell apart, and three more.
CLASSES = [VERMILION, BLUE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#B8A800"]
CLASSES += ["#7B52AB", "#8C564B", "#777777"]


def class_colour(k: int) -> str:
    return CLASSES[k % len(CLASSES)]


def channels(colours: Sequence[str]) -> Pixels:
    """Return a row of red, green and blue for each colour, which is written as "#rrggbb"."""
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], dtype=np.uint8)


def blend(colours: Sequence[str], places: Matrix) -> Pixels:
    """Interpolate from the first colour at 0, evenly through the others, to the last at 1."""
    stops = np.linspace(0, 1, len(colours))
    mixed = [np.interp(places, stops, channel) for channel in channels(colours).T]
    return np.column_stack(mixed).astype(np.uint8)


def tinted(colours: Sequence[str], which: Indices, strength: Matrix) -> Pixels:
    """Give each pixel the colour of its index in `which`, and an opacity of its `strength`."""
    opacity = 255 * np.clip(np.nan_to_num(strength), 0, 1)
    return np.dstack([channels(colours)[which % len(colours)], opacity]).astype(np.uint8)
