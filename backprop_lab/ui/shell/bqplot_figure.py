"""This module draws a Chart with bqplot.

A mark is a set of lines, dots or labels, or a bitmap. Each is made once and then updated, because
rebuilding bqplot's marks leaks memory. A trait is an attribute that a widget sends to the browser.
"""

import io
from collections.abc import Mapping
from functools import partial

import bqplot
import numpy as np
import png
from ipywidgets import Image, Widget
from numpy.typing import ArrayLike

from ...engine.matrices import Matrix
from ..shared.chart import LARGEST, USUAL_MARGINS, Axis, Bitmap, Chart, Dots, Labels, Lines, Mark
from ..shared.colours import Pixels
from ..shared.web_widget import Answer

Traits = dict[str, object]
FONT_SIZE, LARGE_FONT_SIZE = 13, 15  # in pixels, as in pictures.css


class Figure:
    """One bqplot figure, which can be redrawn with any Chart."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer  # runs the command that a click asks for
        self._scales = {
            name: bqplot.LinearScale(min=0, max=1, allow_padding=False) for name in "xy"
        }
        style = {"grid_lines": "none", "tick_format": "g"}
        self._axes = {
            "x": bqplot.Axis(scale=self._scales["x"], label_offset="38px", **style),
            "y": bqplot.Axis(scale=self._scales["y"], side="left", **style),
        }
        axes = list(self._axes.values())
        # The figure may be shown before it is first drawn, and bqplot's own margins would not fit.
        self.widget = bqplot.Figure(
            axes=axes, fig_margin=USUAL_MARGINS._asdict(), padding_y=0, display_toolbar=False
        )
        self._marks: dict[str, bqplot.Mark] = {}
        self._images: dict[str, TwoImages] = {}
        self._drawn: dict[str, Mark] = {}  # what each of bqplot's marks last showed
        self._sent: dict[Widget, Traits] = {}  # the values that the browser already has

    def draw(self, chart: Chart, *, large_font: bool) -> None:
        for name, mark in chart.marks.items():
            if mark is not self._drawn.get(name):
                self._draw_mark(name, mark)
        self._draw_axis("x", chart.x)
        self._draw_axis("y", chart.y)
        font_size = LARGE_FONT_SIZE if large_font else FONT_SIZE
        margins = chart.roomy_margins(font_size)
        self._send_changes(self._axes["y"], {"label_offset": f"{margins.left - font_size - 2}px"})
        marks = [self._marks[name] for name in chart.marks]
        self._send_changes(self.widget, {"fig_margin": margins._asdict(), "marks": marks})

    def parts(self) -> list[Widget]:
        """Return all the figure's widgets, including marks that the last chart did not have."""
        images = [image for pair in self._images.values() for image in pair.widgets]
        return [self.widget, *self._marks.values(), *images]

    def _draw_mark(self, name: str, mark: Mark) -> None:
        self._drawn[name] = mark
        kind: type[bqplot.Mark]
        if isinstance(mark, Bitmap):
            if name not in self._images:
                self._images[name] = TwoImages()
            image = self._images[name].showing(mark.pixels)
            kind, traits = bqplot.Image, bitmap_traits(mark, image)
        elif isinstance(mark, Lines):
            kind, traits = bqplot.Lines, lines_traits(mark)
        elif isinstance(mark, Dots):
            kind, traits = bqplot.Scatter, dots_traits(mark)
        else:
            kind, traits = bqplot.Label, labels_traits(mark)
        if name in self._marks:
            self._send_changes(self._marks[name], traits)
            return
        widget = self._marks[name] = kind(scales=self._scales, **traits)
        self._sent[widget] = traits
        if isinstance(mark, Bitmap | Lines) and mark.click:
            widget.on_element_click(partial(self._clicked, name))

    def _clicked(
        self, name: str, widget: object, event: Mapping[str, Mapping[str, object]]
    ) -> None:
        mark, where = self._drawn[name], event["data"]
        if not isinstance(mark, Bitmap | Lines) or not mark.click:
            return
        command, *values = mark.click
        if isinstance(mark, Bitmap):
            values += [where["click_x"], where["click_y"]]
        elif np.ndim(mark.y) == 2:
            values.append(where["index"])
        self._answer(str(command), values)

    def _draw_axis(self, name: str, axis: Axis) -> None:
        # bqplot looks a label up by JavaScript's spelling of the value: "1", never "1.0".
        # Adding 0.0 turns −0.0 into 0.0.
        labels = {
            np.format_float_positional(value + 0.0, trim="-"): text
            for value, text in axis.ticks.items()
        }
        # The labels are sent first and alone, because bqplot redraws moved ticks with the labels
        # that it had when they moved.
        self._send_changes(self._axes[name], {"tick_labels": labels})
        self._send_changes(self._scales[name], {"min": axis.low, "max": axis.high})
        traits: Traits = {
            "tick_values": list(axis.ticks),
            "label": axis.label,
            "visible": bool(axis.ticks),
            "grid_lines": "solid" if axis.grid else "none",
        }
        self._send_changes(self._axes[name], traits)

    def _send_changes(self, widget: Widget, traits: Traits) -> None:
        """Send the traits that have changed, in one message. bqplot would resend every array."""
        sent = self._sent.setdefault(widget, {})
        changed = {
            name: value
            for name, value in traits.items()
            if name not in sent or not is_same(value, sent[name])
        }
        if changed:
            with widget.hold_sync():
                for name, value in changed.items():
                    setattr(widget, name, value)
            sent.update(changed)


def is_same(one: object, other: object) -> bool:
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return one.shape == other.shape and one.tobytes() == other.tobytes()
    return one == other


def clipped(values: ArrayLike) -> Matrix:
    """Limit the coordinates, so that a run that has diverged does not break the drawing."""
    return np.asarray(values, dtype=float).clip(-LARGEST, LARGEST)


def lines_traits(mark: Lines) -> Traits:
    traits: Traits = {
        "x": clipped(mark.x),
        "y": clipped(mark.y),
        "colors": list(mark.colours),
        "stroke_width": mark.width,
        "line_style": mark.style,
        "opacities": [mark.opacity],
    }
    if mark.filled:
        traits |= {"fill": "inside", "fill_colors": list(mark.colours), "fill_opacities": [0.6]}
    return traits


def dots_traits(mark: Dots) -> Traits:
    return {
        "x": clipped(mark.x),
        "y": clipped(mark.y),
        "colors": list(mark.colours),
        "default_size": mark.size,
        "fill": not mark.hollow,
        "stroke": None if mark.hollow else mark.outline,
        "stroke_width": 1 if mark.hollow else mark.outline_width,
        "opacities": [mark.opacity],
        "marker": mark.shape,
    }


def labels_traits(mark: Labels) -> Traits:
    x_offset, y_offset = mark.offset
    return {
        "x": clipped(mark.x),
        "y": clipped(mark.y),
        "text": list(mark.texts),
        "colors": [mark.colour],
        "default_size": FONT_SIZE,
        "font_weight": "normal",
        "align": mark.align,
        "x_offset": x_offset,
        "y_offset": y_offset,
    }


def bitmap_traits(mark: Bitmap, image: Image) -> Traits:
    return {"image": image, "x": clipped(mark.x), "y": clipped(mark.y), "pixelated": mark.blocky}


class TwoImages:
    """bqplot's Image ignores a new value in its widget, so two widgets take turns."""

    def __init__(self) -> None:
        self._pixels: Pixels = np.zeros((1, 1, 4), np.uint8)
        self.widgets = [Image(value=to_png(self._pixels), format="png") for _ in range(2)]

    def showing(self, pixels: Pixels) -> Image:
        if not is_same(pixels, self._pixels):
            self._pixels = pixels
            self.widgets.reverse()
            self.widgets[0].value = to_png(pixels)
        return self.widgets[0]


def to_png(pixels: Pixels) -> bytes:
    height, width, _ = pixels.shape
    file = io.BytesIO()
    writer = png.Writer(width, height, greyscale=False, alpha=True, compression=1)
    writer.write_packed(file, (row.tobytes() for row in pixels[::-1]))
    return file.getvalue()
