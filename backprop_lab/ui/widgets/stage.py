"""The middle of the screen: the pictures, the matrices and the explanation."""

from typing import NamedTuple

from ipywidgets import Box, Widget

from ...experiment.pages import Numbers
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from ..layout import numbers_on_show, pictures_on_show
from ..panels.explanation import explanation
from ..panels.matrices import matrices
from ..panels.navigation import bar
from .panel import PICTURES, Panel, WebPanel, set_class
from .web import Channel


class Arrangement(NamedTuple):
    pictures: tuple[str, ...]
    numbers: Numbers

    @property
    def explains(self) -> bool:
        return self.numbers is not Numbers.NONE or "network" in self.pictures


class Row(NamedTuple):
    box: Box
    panels: list[Panel]


class Stage:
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
