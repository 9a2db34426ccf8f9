"""One view of an experiment: it answers the page's requests, and draws whatever they changed."""

import logging
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

import numpy as np
from ipywidgets import HBox

from ...engine import validation
from ...engine.step import Rule
from ...experiment.course import Sheet
from ...experiment.experiment import Experiment
from ...experiment.settings.declarations import SETTINGS
from ...experiment.snapshot import MOVES, Snapshot
from ...formats.course_file import hosted_course
from ..own_data import worked_example  # noqa: F401
from ..shared.commands import COMMANDS
from ..shared.layout import CONTROLS, CONTROLS_WITH_PANELS
from ..shared.settings_menu import settings_menu
from ..shared.view_state import Kept, View, Viewer
from ..shared.web_widget import Channel, LiveBox, WebWidget, close_all, widgets_in
from ..teach import course_dialog  # noqa: F401
from ..teach.lecture import course, set_lecture
from ..teach.worksheet_widget import Worksheet
from ..watch import training_controls
from . import menus
from .message_bar import Strip
from .navigation import tabs
from .panels import PANELS, MainArea, State, WebPanel, set_class

SHORTEST, LONGEST = 0.018, 0.05  # seconds of work between two frames
SLOW_FRAME = 0.033
BETWEEN_LOOKS = 0.5  # seconds, at a run in training, to see whether it is failing
# Requests that the page makes of its own accord.
UNASKED = ("tick", "ping", "keep", "come_into_sight", "show_again", "recall_course")

# By its script: what describes each fixed part of the screen, and the control that it is, if any.
FIXED: dict[str, tuple[Callable[[Snapshot, View], State], str | None]] = {
    "picker": (menus.picker, "problem"),
    "tabs": (tabs, None),
    "status": (training_controls.status, None),
    "scenes": (menus.scenes, "scenes"),
    "course": (course, "scenes"),
    "files": (menus.files, None),
    "transport": (training_controls.transport, None),
    "sliders": (training_controls.sliders, None),
    "settings": (settings_menu, "settings"),
}
HEADER = ("picker", "tabs", "status", "scenes", "course", "files")
CONTROL_ROW = ("transport", "sliders", "settings")
# With chosen panels, there is only one.
ONLY_ROW = ("picker", *CONTROL_ROW, "status", "scenes", "course", "files", "tabs")


def new_viewer(
    experiment: Experiment,
    panels: Sequence[str],
    controls: Sequence[str] | None,
    by: str | None,
    lecture: bool,
) -> Viewer:
    """With no panels named, the whole screen."""
    if controls is None:
        controls = CONTROLS_WITH_PANELS if panels else CONTROLS
    elif isinstance(controls, str):
        controls = [controls]
    if by is None:
        by = "epoch" if panels else "phase"
    view = View(
        Kept(experiment.snapshot.plan, experiment.snapshot.state),
        controls=tuple(validation.choice(name, "control", CONTROLS) for name in controls),
        panels=tuple(validation.choice(name, "panel", PANELS) for name in dict.fromkeys(panels)),
        by=validation.choice(by, "step size", MOVES),
        hosted=hosted_course(),
    )
    viewer = Viewer(experiment, view)
    if lecture:
        set_lecture(viewer, True)
    return viewer


class Workbench(LiveBox):
    """JupyterLab hands requests to another thread, which may run while a cell does: so, a lock."""

    def __init__(self, viewer: Viewer, lock: AbstractContextManager[object]) -> None:
        super().__init__(_dom_classes=["bl", "bl-workbench"])
        self.viewer, self._lock = viewer, lock
        self._answering, self._next_look = False, 0.0
        self._worksheets: dict[tuple[str, Sheet], Worksheet] = {}
        self._drawing = self._painting = 0.0  # seconds for the last frame, here and in the browser

        channel, view = Channel(self.answer, lock), viewer.view
        self._clock, self._stage = WebWidget("clock", channel), MainArea(channel)
        self._fixed = {
            script: WebPanel(script, describe, channel)
            for script, (describe, control) in FIXED.items()
            if control is None or control in view.controls
        }
        self._fixed["strip"] = WebPanel("strip", Strip(), channel)
        for script, panel in self._fixed.items():
            if script != "status":
                panel.least_rest = 0.3  # it is the user who changes these, and not the training
        if view.panels:
            rows = [self._row(ONLY_ROW, "bl-controls")]
        else:
            rows = [self._row(HEADER, "bl-header"), self._row(CONTROL_ROW, "bl-controls")]
        set_class(self, "bl-chosen-panels", bool(view.panels))
        self.children = [self._clock, *rows, self._stage.widget, self._fixed["strip"].widget]
        viewer.experiment.listeners.append(self._wake)
        self.answer("ping", [])

    def _row(self, scripts: Sequence[str], name: str) -> HBox:
        widgets = [self._fixed[script].widget for script in scripts if script in self._fixed]
        return HBox(widgets, _dom_classes=[name])

    def answer(self, action: str, values: Sequence[object]) -> object:
        """Do what the page asks, and then draw."""
        with self._lock:
            by_user = action not in UNASKED
            if by_user and self.viewer.view.notice:
                self.viewer.view = replace(self.viewer.view, notice="")
            self._answering = True
            try:
                result = self._guarded(lambda: self._obey(action, values), may_refuse=by_user)
                self._guarded(self._examine, may_refuse=False)
                finished = self._guarded(lambda: self._draw(everything=by_user), may_refuse=False)
                if finished is None:  # the drawing failed, so at least say why
                    self._guarded(self._draw_notice, may_refuse=False)
            finally:
                self._answering = False
            self._clock.show({"awake": self.viewer.snapshot.busy or finished is False})
            return result

    def _obey(self, action: str, values: Sequence[object]) -> object:
        if action == "ping":
            return None
        if action == "show_again":
            self._show_again()
            return None
        if action == "tick":
            return self._tick(*(validation.number(value, "time to paint") for value in values))
        return COMMANDS[validation.choice(action, "request", COMMANDS)](self.viewer, *values)

    def _examine(self) -> None:
        if not self.viewer.snapshot.running or time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + BETWEEN_LOOKS
            self.viewer.experiment.examine()

    def _tick(self, painting: float = 0.0) -> float:
        """Returns the time that a frame takes here, by which the browser paces itself."""
        began, self._painting = time.monotonic(), painting
        seconds = LONGEST
        if self.viewer.snapshot.running:
            # While a slow browser paints one frame, there is time for more work on the next.
            seconds = min(max(SHORTEST, 0.7 * painting), LONGEST)
        self.viewer.experiment.tick(seconds)
        return time.monotonic() - began + self._drawing

    def _show_again(self) -> None:
        """Only changes are sent, so a page that has lost a message would stay wrong."""
        for widget in widgets_in([self, *self._stage.parts()]):
            if isinstance(widget, WebWidget):
                widget.show_again()

    def _wake(self) -> None:
        """Ask the browser for a frame. A view that nobody has open is never drawn again."""
        if not self._answering:
            self._clock.show({"awake": True})

    @np.errstate(all="ignore")  # a run may be on its way to overflowing, and is still drawn
    def _draw(self, *, everything: bool) -> bool:
        """True if nothing is left to draw."""
        began, now, view = time.monotonic(), self.viewer.snapshot, self.viewer.view
        set_class(self, "bl-lecture", view.lecture)
        self._put_out_worksheet(view.sitting)
        panels = [*self._stage.arrange(now, view), *self._fixed.values()]
        for panel in panels:
            resting = now.busy and not everything and time.monotonic() < panel.rest_until
            if panel.drawn == (now, view) or resting:
                continue
            start = time.monotonic()
            panel.drawn = (now, view) if panel.draw(now, view) else None
            rest = max(panel.least_rest, 6 * (time.monotonic() - start))
            if panel is self._stage.matrices and self._painting > SLOW_FRAME:
                rest = max(rest, 2.5 * self._painting)
            panel.rest_until = start + rest
        self._drawing = time.monotonic() - began
        return all(panel.drawn == (now, view) for panel in panels)

    def _put_out_worksheet(self, sitting: tuple[str, Sheet] | None) -> None:
        """One that has been left is only hidden, since it may still be answering the page."""
        if sitting and sitting not in self._worksheets:
            mode, sheet = sitting
            leave = partial(self.answer, "close_worksheet", [])
            self._worksheets[sitting] = Worksheet(mode, sheet=sheet, on_leaving=leave)
            self.children = [*self.children, self._worksheets[sitting]]
        set_class(self, "bl-at-a-worksheet", sitting is not None)
        for each, worksheet in self._worksheets.items():
            set_class(worksheet, "bl-put-away", each != sitting)

    def _draw_notice(self) -> None:
        for panel in (self._fixed["strip"], self._fixed["transport"]):
            panel.drawn = None
            panel.draw(self.viewer.snapshot, self.viewer.view)

    def _guarded(self, work: Callable[[], object], *, may_refuse: bool) -> object:
        """An exception here would vanish into a log, so it is shown in the strip.

        A ValueError for something that the user asked is an ordinary refusal, and training goes on.
        """
        try:
            return work()
        except Exception as error:
            line = line_in_rule(error, self.viewer.snapshot.settings.rule)
            refusal = isinstance(error, ValueError) and line is None
            notice = str(error)
            if not refusal:
                place = "Something went wrong in the workbench"
                if line is not None:
                    place = f"Your rule failed at its line {line}"
                notice = f"{place}: {type(error).__name__}: {error}"
                logging.getLogger(__name__).info("The workbench caught this:", exc_info=error)
            if not (refusal and may_refuse):
                self.viewer.experiment.pause()
            self.viewer.view = replace(self.viewer.view, notice=notice)
            return None

    def close(self) -> None:
        """Let go of the experiment, and of every widget inside."""
        if self.comm is not None:
            with self._lock:
                self.viewer.experiment.listeners.remove(self._wake)
                close_all([*self.children, self.layout, *self._stage.parts()])
        super().close()

    def __setattr__(self, name: str, value: object) -> None:
        if name in SETTINGS:
            raise AttributeError(f"This is only a view. Set {name} on the Lab that it shows.")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        shown = ", ".join(self.viewer.view.panels) or "the workbench"
        return f"[Live in a running notebook: {shown}, for Lab({self.viewer.snapshot.summary})]"


def line_in_rule(error: Exception, rule: Rule | None) -> int | None:
    """Where a learner's own function raised, if it did."""
    code = getattr(rule, "__code__", None)
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code is code]
    return lines[-1] if lines else None
