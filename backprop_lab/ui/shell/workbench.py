"""The Workbench is one display of an experiment. It runs the browser's requests, and then redraws.

Each panel is drawn from a Snapshot (the experiment at one instant) and a View (the state of this
display). A Viewer holds the experiment and the View. Start reading at `Workbench.answer`.
"""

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
from ...experiment.snapshot import STEP_SIZES, Snapshot
from ...formats.course_file import hosted_course
from ..inside import hidden_units, over_time
from ..many_runs import study_charts
from ..own_data import data_dialog, worked_example
from ..share import save_and_share
from ..shared import settings_menu, weight_pair
from ..shared.commands import Commands, Reply
from ..shared.layout import CONTROLS, CONTROLS_WITH_PANELS
from ..shared.view_state import Autosave, View, Viewer
from ..shared.web_widget import (
    Channel,
    ClockState,
    LiveBox,
    WebWidget,
    WidgetState,
    close_all,
    widgets_in,
)
from ..teach import course_dialog, lecture
from ..teach.worksheet_widget import Worksheet
from ..try_it import input_form
from ..watch import error_curve, training_controls
from ..work_it_out import explanation_panel, matrix_panel
from . import menus, message_bar, navigation
from .message_bar import MessageBar
from .panels import PANELS, MainArea, WebPanel, set_class

# These are all the commands that act on the experiment or the view.
COMMANDS = {
    **course_dialog.COMMANDS,
    **data_dialog.COMMANDS,
    **error_curve.COMMANDS,
    **explanation_panel.COMMANDS,
    **hidden_units.COMMANDS,
    **input_form.COMMANDS,
    **lecture.COMMANDS,
    **matrix_panel.COMMANDS,
    **menus.COMMANDS,
    **message_bar.COMMANDS,
    **navigation.COMMANDS,
    **over_time.COMMANDS,
    **save_and_share.COMMANDS,
    **settings_menu.COMMANDS,
    **study_charts.COMMANDS,
    **training_controls.COMMANDS,
    **weight_pair.COMMANDS,
    **worked_example.COMMANDS,
}
FRAME_COMMANDS: Commands[Workbench] = Commands()  # these act on the Workbench itself
# The browser makes these requests by itself, without any action by the user.
AUTOMATIC_REQUESTS = ("tick", "ping", "show_again", "keep", "come_into_sight", "recall_course")

SHORTEST_WORK, LONGEST_WORK = 0.018, 0.05  # seconds of training or other work between two frames
SLOW_FRAME = 0.033  # a browser is slow if it takes more seconds than this to paint a frame
DIAGNOSIS_INTERVAL = 0.5  # seconds between two checks on whether a run in training is failing
# These factors are rules of thumb. The last two multiply the time that the browser takes to paint.
REST_PER_DRAWING = 6  # during training, a panel waits this many times as long as it took to draw
WORK_PER_PAINTING, MATRIX_REST_PER_PAINTING = 0.7, 2.5

# Each fixed part of the screen is listed under its script, with the function that describes it and
# the control that must be enabled for it to appear.
FIXED_PARTS: dict[str, tuple[Callable[[Snapshot, View], WidgetState], str | None]] = {
    "picker": (menus.picker, "problem"),
    "tabs": (navigation.tabs, None),
    "status": (training_controls.status, None),
    "scenes": (menus.scenes, "scenes"),
    "course": (course_dialog.course_state, "scenes"),
    "files": (menus.files, None),
    "transport": (training_controls.transport, None),  # the Train, Step and Reset buttons
    "sliders": (training_controls.sliders, None),
    "settings": (settings_menu.settings_menu, "settings"),
}
HEADER = ("picker", "tabs", "status", "scenes", "course", "files")
CONTROL_ROW = ("transport", "sliders", "settings")
# A view of chosen panels has one row in place of HEADER and CONTROL_ROW.
ONLY_ROW = ("picker", *CONTROL_ROW, "status", "scenes", "course", "files", "tabs")


def new_viewer(
    experiment: Experiment,
    panels: Sequence[str],
    controls: Sequence[str] | None,
    by: str | None,
    is_lecture: bool,
) -> Viewer:
    """Make a view of the named panels, or of every tab if none is named. `by` is the step size."""
    if controls is None:
        controls = CONTROLS_WITH_PANELS if panels else CONTROLS
    elif isinstance(controls, str):
        controls = [controls]
    if by is None:
        by = "epoch" if panels else "phase"
    view = View(
        Autosave(experiment.snapshot.plan, experiment.snapshot.state),
        controls=tuple(validation.choice(name, "control", CONTROLS) for name in controls),
        panels=tuple(validation.choice(name, "panel", PANELS) for name in dict.fromkeys(panels)),
        step_size=validation.choice(by, "step size", STEP_SIZES),
        hosted=hosted_course(),
    )
    viewer = Viewer(experiment, view)
    if is_lecture:
        lecture.set_lecture(viewer, True)
    return viewer


class Workbench(LiveBox):
    """JupyterLab may answer a request on another thread while a cell runs, so a lock is needed."""

    def __init__(self, viewer: Viewer, lock: AbstractContextManager[object]) -> None:
        super().__init__(_dom_classes=["bl", "bl-workbench"])
        self.viewer, self._lock = viewer, lock
        self._answering, self._next_diagnosis = False, 0.0
        self._worksheets: dict[tuple[str, Sheet], Worksheet] = {}  # by their mode and sheet
        self._drawing_seconds = 0.0  # how long Python took over the last frame
        self._painting_seconds = 0.0  # how long the browser took over the last frame

        channel, view = Channel(self.answer, lock), viewer.view
        self._clock, self._main_area = WebWidget("clock", channel), MainArea(channel)
        self._fixed = {
            script: WebPanel(script, describe, channel)
            for script, (describe, control) in FIXED_PARTS.items()
            if control is None or control in view.controls
        }
        self._fixed["strip"] = WebPanel("strip", MessageBar(), channel)
        for script, panel in self._fixed.items():
            if script != "status":
                panel.least_rest = 0.3  # seconds; training seldom changes these parts
        if view.panels:
            rows = [self._row(ONLY_ROW, "bl-controls")]
        else:
            rows = [self._row(HEADER, "bl-header"), self._row(CONTROL_ROW, "bl-controls")]
        set_class(self, "bl-chosen-panels", bool(view.panels))
        self.children = [self._clock, *rows, self._main_area.widget, self._fixed["strip"].widget]
        viewer.experiment.listeners.append(self._wake)
        self.answer("ping", [])

    def _row(self, scripts: Sequence[str], name: str) -> HBox:
        widgets = [self._fixed[script].widget for script in scripts if script in self._fixed]
        return HBox(widgets, _dom_classes=[name])

    def answer(self, action: str, values: Sequence[object]) -> Reply:
        """Run the command that the browser asks for, redraw, and return the command's result."""
        with self._lock:
            by_user = action not in AUTOMATIC_REQUESTS
            if by_user and self.viewer.view.notice:
                self.viewer.view = replace(self.viewer.view, notice="")
            self._answering = True
            try:
                result = self._guarded(lambda: self._run(action, values), may_refuse=by_user)
                self._guarded(self._examine, may_refuse=False)
                all_drawn = self._guarded(lambda: self._draw(everything=by_user), may_refuse=False)
                if all_drawn is None:  # the drawing failed, so at least show the reason
                    self._guarded(self._draw_notice, may_refuse=False)
            finally:
                self._answering = False
            self._clock.show(ClockState(awake=self.viewer.snapshot.busy or all_drawn is False))
            return result

    def _run(self, action: str, values: Sequence[object]) -> Reply:
        if action in FRAME_COMMANDS:
            return FRAME_COMMANDS[action](self, values)
        return COMMANDS[validation.choice(action, "request", COMMANDS)](self.viewer, values)

    def _examine(self) -> None:
        """Look for the cause if the run is failing. During training, look only at intervals."""
        if not self.viewer.snapshot.running or time.monotonic() > self._next_diagnosis:
            self._next_diagnosis = time.monotonic() + DIAGNOSIS_INTERVAL
            self.viewer.experiment.examine()

    @FRAME_COMMANDS.add
    def ping(self) -> None:
        """Do nothing. Like every request, this one is followed by a redraw."""

    @FRAME_COMMANDS.add
    def tick(self, painting_seconds: float) -> float:
        """Do one frame's work, and return the seconds that it takes, which pace the browser."""
        began, self._painting_seconds = time.monotonic(), painting_seconds
        seconds = LONGEST_WORK
        if self.viewer.snapshot.running:
            # While a slow browser paints one frame, there is time for more work on the next.
            seconds = min(max(SHORTEST_WORK, WORK_PER_PAINTING * painting_seconds), LONGEST_WORK)
        self.viewer.experiment.tick(seconds)
        return time.monotonic() - began + self._drawing_seconds

    @FRAME_COMMANDS.add
    def show_again(self) -> None:
        """Send every widget's whole state, in case the browser has lost a message."""
        for widget in widgets_in([self, *self._main_area.parts()]):
            if isinstance(widget, WebWidget):
                widget.show_again()

    def _wake(self) -> None:
        """Ask the browser for a frame. A view that nobody has open is never drawn again."""
        if not self._answering:
            self._clock.show(ClockState(awake=True))

    @np.errstate(all="ignore")  # a run that is about to overflow is still drawn
    def _draw(self, *, everything: bool) -> bool:
        """Draw the panels that are out of date, and return True if none is left to draw."""
        began, snapshot, view = time.monotonic(), self.viewer.snapshot, self.viewer.view
        set_class(self, "bl-lecture", view.lecture)
        self._show_worksheet(view.worksheet)
        panels = [*self._main_area.arrange(snapshot, view), *self._fixed.values()]
        for panel in panels:
            resting = snapshot.busy and not everything and time.monotonic() < panel.rest_until
            if panel.drawn == (snapshot, view) or resting:
                continue
            start = time.monotonic()
            panel.drawn = (snapshot, view) if panel.draw(snapshot, view) else None
            rest = max(panel.least_rest, REST_PER_DRAWING * (time.monotonic() - start))
            if panel is self._main_area.matrices and self._painting_seconds > SLOW_FRAME:
                # The matrices are the slowest panel to paint.
                rest = max(rest, MATRIX_REST_PER_PAINTING * self._painting_seconds)
            panel.rest_until = start + rest
        self._drawing_seconds = time.monotonic() - began
        return all(panel.drawn == (snapshot, view) for panel in panels)

    def _show_worksheet(self, wanted: tuple[str, Sheet] | None) -> None:
        """A closed worksheet is only hidden, since it may still be answering the browser."""
        if wanted and wanted not in self._worksheets:
            mode, sheet = wanted
            leave = partial(self.answer, "close_worksheet", [])
            self._worksheets[wanted] = Worksheet(mode, sheet=sheet, on_leaving=leave)
            self.children = [*self.children, self._worksheets[wanted]]
        set_class(self, "bl-at-a-worksheet", wanted is not None)
        for shown, worksheet in self._worksheets.items():
            set_class(worksheet, "bl-put-away", shown != wanted)

    def _draw_notice(self) -> None:
        for panel in (self._fixed["strip"], self._fixed["transport"]):
            panel.drawn = None
            panel.draw(self.viewer.snapshot, self.viewer.view)

    def _guarded[Result](self, work: Callable[[], Result], *, may_refuse: bool) -> Result | None:
        """Do the work. If it raises, show the error in the message bar and return None.

        Training pauses too, unless `may_refuse` is set and the error only refuses a bad value.
        """
        try:
            return work()
        except Exception as error:
            line = line_in_rule(error, self.viewer.snapshot.settings.rule)
            is_refusal = isinstance(error, ValueError) and line is None
            notice = str(error)
            if not is_refusal:
                place = "Something went wrong in the workbench"
                if line is not None:
                    place = f"Your rule failed at its line {line}"
                notice = f"{place}: {type(error).__name__}: {error}"
                logging.getLogger(__name__).info("The workbench caught this:", exc_info=error)
            if not (is_refusal and may_refuse):
                self.viewer.experiment.pause()
            self.viewer.view = replace(self.viewer.view, notice=notice)
            return None

    def close(self) -> None:
        """Stop listening to the experiment, and close every widget inside."""
        if self.comm is not None:  # a closed widget has no connection
            with self._lock:
                self.viewer.experiment.listeners.remove(self._wake)
                close_all([*self.children, self.layout, *self._main_area.parts()])
        super().close()

    def __setattr__(self, name: str, value: object) -> None:
        if name in SETTINGS:
            raise AttributeError(f"This is only a view. Set {name} on the Lab that it shows.")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        shown = ", ".join(self.viewer.view.panels) or "the workbench"
        return f"[Live in a running notebook: {shown}, for Lab({self.viewer.snapshot.summary})]"


def line_in_rule(error: Exception, rule: Rule | None) -> int | None:
    """Return the line at which the learner's own update rule raised the error, if it did."""
    code = getattr(rule, "__code__", None)
    lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code is code]
    return lines[-1] if lines else None
