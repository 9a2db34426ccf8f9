"""A panel is a function that describes it, joined to the widgets that show the description."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from ipywidgets import DOMWidget, VBox, Widget

from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from ..panels import error, maps, starts, units
from ..panels.caption import Caption
from ..panels.chart import Bitmap, Chart, Lines
from ..panels.confusion import confusion
from ..panels.fitted_curve import fitted_curve
from ..panels.gradients import Gradients
from ..panels.hidden import hidden_space
from ..panels.landscape import Landscape
from ..panels.network import network
from ..panels.outputs import outputs
from ..panels.scores import scores
from ..panels.surface import surface
from ..panels.traces import Traces
from ..panels.try_it import try_it
from .figure import Figure
from .web import Channel, WebWidget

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
        name, error.ErrorChart(), channel, below=WebPanel("timeline", error.timeline, channel)
    ),
    "units": lambda name, channel: PicturePanel(name, "mosaic", units.units, channel),
    "hidden": lambda name, channel: ChartPanel(name, hidden_space, channel),
    "landscape": lambda name, channel: ChartPanel(name, Landscape(), channel),
    "gradients": lambda name, channel: ChartPanel(name, Gradients(), channel),
    "traces": lambda name, channel: ChartPanel(name, Traces(), channel),
    "outputs": lambda name, channel: ChartPanel(name, outputs, channel),
    "confusion": lambda name, channel: ChartPanel(name, confusion, channel),
    "images": lambda name, channel: PicturePanel(name, "mosaic", units.images, channel),
    "mistakes": lambda name, channel: PicturePanel(name, "mosaic", units.mistakes, channel),
    "try-it": lambda name, channel: PicturePanel(name, "form", try_it, channel),
    "scores": lambda name, channel: PicturePanel(name, "scores", scores, channel),
    "starts": lambda name, channel: ChartPanel(name, starts.curves, channel),
    "histogram": lambda name, channel: ChartPanel(name, starts.histogram, channel),
    "by-hidden": lambda name, channel: ChartPanel(name, starts.by_hidden_units, channel),
    "map": lambda name, channel: ChartPanel(name, maps.rate_map, channel),
    "start-map": lambda name, channel: ChartPanel(name, maps.start_map, channel),
}
PANELS = (*PICTURES, "matrices")
