"""What belongs to one view of an experiment, and not to the experiment itself.

What a command from the page acts on.
"""

from base64 import b64decode
from dataclasses import dataclass, field, replace

from ...data.tables.upload import Upload
from ...engine.network import WeightPosition
from ...engine.training_loop import State
from ...experiment.course import WATCH, Course, Numbers, Scene, Sheet
from ...experiment.experiment import Experiment
from ...experiment.measurements import Trace
from ...experiment.plan import Plan, same_source
from ...experiment.settings.declarations import with_effect
from ...experiment.settings.setting import Effect
from ...experiment.snapshot import Snapshot
from ...formats.run_file import MOST_BYTES
from .new_input import Entry

Pair = tuple[WeightPosition, WeightPosition]  # the weights across and up


@dataclass(frozen=True, eq=False)
class Kept:
    """What the browser was last given to keep against a reload."""

    plan: Plan
    state: State
    data_number: int = 0  # rises with each new problem, so that its data are sent only once
    restored: str = ""  # the id that the page gave to the experiment last opened


@dataclass(frozen=True, eq=False)
class Remark:
    """How the user's data were read, and which settings were chosen for them."""

    text: str
    plan: Plan

    def is_true_of(self, plan: Plan) -> bool:
        changed = plan.settings.differences(self.plan.settings) - {"speed", "seed"}
        is_same_run = changed <= with_effect(Effect.DISPLAY)
        return is_same_run and same_source(plan.source, self.plan.source)


@dataclass(frozen=True, eq=False)
class View:
    """It never changes: whatever the user does to the view gives a new one."""

    kept: Kept
    controls: tuple[str, ...]
    panels: tuple[str, ...] = ()  # none stands for the whole workbench, with its tabs
    page: str = WATCH
    numbers: Numbers | None = None  # if the user or the link has said
    lecture: bool = False
    by: str = "epoch"  # how far Step goes
    scene: Scene | None = None  # that was opened last, while its problem is still on show
    prompt: str = ""  # what the learner is asked to try
    remark: Remark | None = None
    notice: str = ""  # why the last request was refused
    dismissed: tuple[int, str] | None = None  # a run's number, and the name of its diagnosis

    # The pictures' own controls
    log_scale: bool = False
    hidden_axes: tuple[int, int] | None = None  # units of the last hidden layer, if chosen
    pairs: dict[str, Pair] = field(default_factory=dict)  # by the name of the panel
    traces: tuple[Trace, ...] = ()
    tries: int = 1  # in each cell of the η–α map
    reach: float = 10.0  # of the map of starts
    entry: Entry | None = None  # the input being tried
    adding: int | None = None  # which target a click on the surface adds; or it tries the point

    upload: Upload = field(default_factory=Upload)

    hosted: Course = field(default_factory=Course)  # by the teacher who runs this site or server
    own: Course = field(default_factory=Course)  # made here, and kept by the browser
    sitting: tuple[str, Sheet] | None = None  # a mode and a worksheet, in place of the workbench

    def for_another_problem(self, prompt: str = "") -> View:
        return replace(self, scene=None, prompt=prompt, adding=None)

    def prompt_is_true_of(self, now: Snapshot) -> bool:
        """A scene's prompt is about its own settings, and an example's about its first update."""
        if self.scene is None:
            return now.state.updates == 0
        changed = now.plan.settings.differences(self.scene.plan.settings)
        if self.scene.studies:  # a click on a study loads one of its own runs
            changed -= {"seed", "weights", "eta", "alpha"}
        return changed <= with_effect(Effect.LIMIT, Effect.DISPLAY)

    @property
    def courses(self) -> dict[str, Course]:
        return {"hosted": self.hosted, "own": self.own}

    @property
    def scenes_in_turn(self) -> tuple[Scene, ...]:
        """Those of the teacher's lecture, if one of them is on show in lecture mode."""
        for course in self.courses.values():
            if self.lecture and self.scene in course.scenes:
                return course.scenes
        return ()


class Inbox:
    """A file arriving from the browser in parts."""

    def __init__(self) -> None:
        self._content = bytearray()

    def add(self, at: int, encoded: str) -> bool:
        if at == 0:
            self._content.clear()
        if at != len(self._content) or at + len(encoded) * 3 // 4 > MOST_BYTES + 3:
            return False
        self._content += b64decode(encoded)
        return True

    def take(self) -> bytes:
        content, self._content = bytes(self._content), bytearray()
        return content


class Viewer:
    """An experiment, which other viewers may share, and one view of it."""

    def __init__(self, experiment: Experiment, view: View) -> None:
        self.experiment, self.view = experiment, view
        self.inbox = Inbox()

    @property
    def snapshot(self) -> Snapshot:
        return self.experiment.snapshot
