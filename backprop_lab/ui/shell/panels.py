"""A panel is a function that describes it, joined to the widgets that show the description.

The middle of the screen: the pictures, the matrices and the explanation.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ipywidgets import Box, DOMWidget, VBox, Widget

from ...experiment.course import Numbers
from ...experiment.snapshot import Snapshot
from ..inside import hidden_units
from ..inside.error_surface import Landscape
from ..inside.hidden_units import hidden_space
from ..inside.over_time import Gradients, Traces
from ..many_runs import study_charts
from ..shared.bqplot_figure import Figure
from ..shared.caption import Caption
from ..shared.chart import Bitmap, Chart, Lines
from ..shared.layout import numbers_on_show, pictures_on_show
from ..shared.view_state import View
from ..shared.web_widget import Channel, WebWidget
from ..try_it.input_form import try_it
from ..try_it.score_panels import confusion, outputs, scores
from ..watch import error_curve
from ..watch.decision_boundary import fitted_curve, surface
from ..watch.network_diagram import network
from ..work_it_out.explanation_panel import explanation
from ..work_it_out.matrix_panel import matrices
from .navigation import bar

State = Mapping[str, object]


class Panel(ABC):
    widget: DOMWidget

    def __init__(self) -> None:
        self.drawn: tuple[Snapshot, View] | None = None  # what it shows, if it is finished
        # While training runs, a panel sits out some frames if it is costly or has little to say.
        self.least_rest = self.rest_until = 0.0

    @abstractmethod
    def draw(self, now: Snapshot, view: View) -> bool:
        """False if it needs more frames to finish."""

    def parts(self) -> list[Widget]:
        """What must be closed with it."""
        return [self.widget]


class WebPanel(Panel):
    def __init__(
        self, script: str, describe: Callable[[Snapshot, View], State], channel: Channel
    ) -> None:
        super().__init__()
        self.describe = describe
        self.widget = self.web = WebWidget(script, channel)

    def draw(self, now: Snapshot, view: View) -> bool:
        self.web.show(self.describe(now, view))
        return True


class PicturePanel(Panel):
    """A caption, and a picture that one of our scripts draws."""

    def __init__(
        self,
        name: str,
        script: str,
        describe: Callable[[Snapshot, View], tuple[Caption, State]],
        channel: Channel,
    ) -> None:
        super().__init__()
        self.describe = describe
        self.caption, self.picture = WebWidget("caption", channel), WebWidget(script, channel)
        self.widget = card(name, [self.caption, self.picture])

    def draw(self, now: Snapshot, view: View) -> bool:
        caption, picture = self.describe(now, view)
        self.picture.show(picture)
        self.caption.show(caption)
        set_class(self.widget, "bl-blank", not picture)
        return True


class ChartPanel(Panel):
    """A caption, and a chart that bqplot draws."""

    def __init__(
        self,
        name: str,
        describe: Callable[[Snapshot, View], Chart],
        channel: Channel,
        below: WebPanel | None = None,
    ) -> None:
        super().__init__()
        self.describe, self.below = describe, below
        self.least_rest = 0.04  # a curve grows by a pixel or two in that time
        self.caption, self.figure = WebWidget("caption", channel), Figure(channel.answer)
        children = [self.caption, self.figure.widget]
        if below:
            children.append(below.widget)
        self.widget = card(name, children)

    def draw(self, now: Snapshot, view: View) -> bool:
        chart = self.describe(now, view)
        if chart.marks:
            self.figure.draw(chart, large_type=view.lecture)
        if self.below:
            self.below.draw(now, view)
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
    "landscape": lambda name, channel: ChartPanel(name, Landscape(), channel),
    "gradients": lambda name, channel: ChartPanel(name, Gradients(), channel),
    "traces": lambda name, channel: ChartPanel(name, Traces(), channel),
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
    pictures: tuple[str, ...]
    numbers: Numbers

    @property
    def explains(self) -> bool:
        return self.numbers is not Numbers.NONE or "network" in self.pictures


class Row(NamedTuple):
    box: Box
    panels: list[Panel]


class MainArea:
    """Each arrangement has pictures of its own, made when it is first seen and then only hidden.

    bqplot is slow to put a chart on the page, and takes 0.3 s to notice a change of size.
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

    def arrange(self, now: Snapshot, view: View) -> list[Panel]:
        """Returns the panels that can now be seen."""
        wanted = Arrangement(tuple(pictures_on_show(now, view)), numbers_on_show(now, view))
        if wanted != self._present:
            self._turn_to(wanted)
        set_class(self.widget, "bl-walking", now.focus.phase is not None)
        panels = [self._bar, *self._rows[wanted].panels]
        if wanted.numbers is not Numbers.NONE:
            panels.append(self.matrices)
        if wanted.explains:
            panels.append(self._explanation)
        return panels

    def _turn_to(self, wanted: Arrangement) -> None:
        self._present = wanted
        with self.widget.hold_sync():
            for numbers in Numbers:
                set_class(self.widget, f"bl-numbers-{numbers}", numbers is wanted.numbers)
            set_class(self.widget, "bl-no-pictures", not wanted.pictures)
            set_class(self.widget, "bl-no-explanation", not wanted.explains)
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
