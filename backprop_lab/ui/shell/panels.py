"""A panel joins a function that describes one part of the screen to the widgets that show it.

The function is given a Snapshot (the experiment at one instant) and a View (the state of the
display). `PICTURES` lists the pictures by the names that links and `Lab.show` use. `MainArea`
arranges them in the middle of the screen, with the matrices and the explanation.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from ipywidgets import Box, DOMWidget, VBox, Widget

from ...experiment.snapshot import Snapshot
from ..inside import hidden_units
from ..inside.error_surface import ErrorSurfaceChart
from ..inside.hidden_units import hidden_space
from ..inside.over_time import GradientsChart, TracesChart
from ..many_runs import study_charts
from ..shared.caption import Caption
from ..shared.chart import Bitmap, Chart, Lines
from ..shared.layout import matrix_layout_of, visible_pictures
from ..shared.view_state import MatrixLayout, View
from ..shared.web_widget import Channel, WebWidget, WidgetState
from ..try_it.input_form import try_it
from ..try_it.score_panels import confusion, outputs, scores
from ..watch import error_curve
from ..watch.decision_boundary import fitted_curve, surface
from ..watch.network_diagram import network
from ..work_it_out.explanation_panel import explanation
from ..work_it_out.matrix_panel import matrices
from .bqplot_figure import Figure
from .navigation import bar


class Panel(ABC):
    widget: DOMWidget

    def __init__(self) -> None:
        self.drawn: tuple[Snapshot, View] | None = None  # what the panel last finished drawing
        # During training, a panel skips some frames if it is slow to draw or seldom changes.
        self.least_rest = 0.0  # the shortest time between two drawings, in seconds
        self.rest_until = 0.0  # a time from time.monotonic()

    @abstractmethod
    def draw(self, snapshot: Snapshot, view: View) -> bool:
        """Draw the panel, and return False if it needs more frames to finish."""

    def parts(self) -> list[Widget]:
        """Return the widgets that must be closed with the panel."""
        return [self.widget]


class WebPanel(Panel):
    """A panel that one script draws."""

    def __init__(
        self, script: str, describe: Callable[[Snapshot, View], WidgetState], channel: Channel
    ) -> None:
        super().__init__()
        self.describe = describe
        self.widget = self.web = WebWidget(script, channel)

    def draw(self, snapshot: Snapshot, view: View) -> bool:
        self.web.show(self.describe(snapshot, view))
        return True


class PicturePanel(Panel):
    """A panel with a caption, and a picture that a script draws."""

    def __init__(
        self,
        name: str,
        script: str,
        describe: Callable[[Snapshot, View], tuple[Caption, WidgetState]],
        channel: Channel,
    ) -> None:
        super().__init__()
        self.describe = describe
        self.caption, self.picture = WebWidget("caption", channel), WebWidget(script, channel)
        self.widget = card(name, [self.caption, self.picture])

    def draw(self, snapshot: Snapshot, view: View) -> bool:
        caption, picture = self.describe(snapshot, view)
        self.picture.show(picture)
        self.caption.show(caption)
        set_class(self.widget, "bl-blank", not picture)
        return True


class ChartPanel(Panel):
    """A panel with a caption, and a chart that bqplot draws."""

    def __init__(
        self,
        name: str,
        describe: Callable[[Snapshot, View], Chart],
        channel: Channel,
        below: WebPanel | None = None,
    ) -> None:
        super().__init__()
        self.describe, self.below = describe, below
        self.least_rest = 0.04  # a curve grows by only a pixel or two in that time
        self.caption, self.figure = WebWidget("caption", channel), Figure(channel.answer)
        children = [self.caption, self.figure.widget]
        if below:
            children.append(below.widget)
        self.widget = card(name, children)

    def draw(self, snapshot: Snapshot, view: View) -> bool:
        chart = self.describe(snapshot, view)
        if chart.marks:
            self.figure.draw(chart, large_font=view.lecture)
        if self.below:
            self.below.draw(snapshot, view)
        self.caption.show(chart.caption)
        marks = chart.marks.values()
        clickable = any(isinstance(mark, Bitmap | Lines) and mark.click for mark in marks)
        set_class(self.widget, "bl-clickable", clickable)
        set_class(self.widget, "bl-blank", not chart.marks)
        set_class(self.widget, "bl-stale", chart.stale)
        return not chart.unfinished

    def parts(self) -> list[Widget]:
        return [self.widget, *self.figure.parts()]


def card(name: str, children: list[DOMWidget] | list[WebWidget]) -> VBox:
    return VBox(children, _dom_classes=["bl-card", f"bl-card-{name}"])


def set_class(widget: DOMWidget, name: str, on: bool) -> None:
    """Turn one of the widget's CSS classes on or off."""
    if on:
        widget.add_class(name)
    else:
        widget.remove_class(name)


PICTURES: dict[str, Callable[[str, Channel], Panel]] = {
    "network": lambda name, channel: PicturePanel(name, "network", network, channel),
    "surface": lambda name, channel: PicturePanel(name, "surface", surface, channel),
    "fitted-curve": lambda name, channel: ChartPanel(name, fitted_curve, channel),
    "error": lambda name, channel: ChartPanel(
        name,
        error_curve.ErrorChart(),
        channel,
        below=WebPanel("timeline", error_curve.timeline, channel),
    ),
    "units": lambda name, channel: PicturePanel(name, "mosaic", hidden_units.units, channel),
    "hidden": lambda name, channel: ChartPanel(name, hidden_space, channel),
    "landscape": lambda name, channel: ChartPanel(name, ErrorSurfaceChart(), channel),
    "gradients": lambda name, channel: ChartPanel(name, GradientsChart(), channel),
    "traces": lambda name, channel: ChartPanel(name, TracesChart(), channel),
    "outputs": lambda name, channel: ChartPanel(name, outputs, channel),
    "confusion": lambda name, channel: ChartPanel(name, confusion, channel),
    "images": lambda name, channel: PicturePanel(name, "mosaic", hidden_units.images, channel),
    "mistakes": lambda name, channel: PicturePanel(name, "mosaic", hidden_units.mistakes, channel),
    "try-it": lambda name, channel: PicturePanel(name, "form", try_it, channel),
    "scores": lambda name, channel: PicturePanel(name, "scores", scores, channel),
    "starts": lambda name, channel: ChartPanel(name, study_charts.curves, channel),
    "histogram": lambda name, channel: ChartPanel(name, study_charts.histogram, channel),
    "by-hidden": lambda name, channel: ChartPanel(name, study_charts.by_hidden_units, channel),
    "map": lambda name, channel: ChartPanel(name, study_charts.rate_map, channel),
    "start-map": lambda name, channel: ChartPanel(name, study_charts.start_map, channel),
}
PANELS = (*PICTURES, "matrices")


class Arrangement(NamedTuple):
    """The pictures and the layout of the matrices that are visible together."""

    pictures: tuple[str, ...]
    matrix_layout: MatrixLayout

    @property
    def has_explanation(self) -> bool:
        return self.matrix_layout is not MatrixLayout.NONE or "network" in self.pictures


class Row(NamedTuple):
    box: Box  # holds the pictures of one Arrangement
    panels: list[Panel]


class MainArea:
    """Each arrangement has its own pictures, which are made once and afterwards only hidden.

    bqplot is slow to add a chart, and takes 0.3 s to notice a change of size.
    """

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._rows: dict[Arrangement, Row] = {}
        self._present: Arrangement | None = None
        self._holder = Box(_dom_classes=["bl-rows"])
        self._bar = WebPanel("bar", bar, channel)
        self.matrices = WebPanel("matrices", matrices, channel)
        self._explanation = WebPanel("explanation", explanation, channel)
        children = [self._bar.widget, self._holder, self.matrices.widget, self._explanation.widget]
        self.widget = Box(children, _dom_classes=["bl-stage"])

    def arrange(self, snapshot: Snapshot, view: View) -> list[Panel]:
        """Show the arrangement that the view asks for, and return its panels."""
        pictures = tuple(visible_pictures(snapshot, view))
        wanted = Arrangement(pictures, matrix_layout_of(snapshot, view))
        if wanted != self._present:
            self._switch_to(wanted)
        set_class(self.widget, "bl-walking", snapshot.focus.phase is not None)
        panels = [self._bar, *self._rows[wanted].panels]
        if wanted.matrix_layout is not MatrixLayout.NONE:
            panels.append(self.matrices)
        if wanted.has_explanation:
            panels.append(self._explanation)
        return panels

    def _switch_to(self, wanted: Arrangement) -> None:
        self._present = wanted
        with self.widget.hold_sync():
            for matrix_layout in MatrixLayout:
                is_wanted = matrix_layout is wanted.matrix_layout
                set_class(self.widget, f"bl-numbers-{matrix_layout}", is_wanted)
            set_class(self.widget, "bl-no-pictures", not wanted.pictures)
            set_class(self.widget, "bl-no-explanation", not wanted.has_explanation)
        if wanted not in self._rows:
            panels = [PICTURES[name](name, self._channel) for name in wanted.pictures]
            box = Box([panel.widget for panel in panels], _dom_classes=["bl-pictures"])
            self._rows[wanted] = Row(box, panels)
        for arrangement, row in self._rows.items():
            set_class(row.box, "bl-hidden", arrangement != wanted or not row.panels)
        self._holder.children = [row.box for row in self._rows.values()]

    def parts(self) -> list[Widget]:
        panels = [panel for row in self._rows.values() for panel in row.panels]
        return [self.widget, *(part for panel in panels for part in panel.parts())]
