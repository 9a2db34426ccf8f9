"""A View holds what belongs to one display of an experiment, and not to the experiment itself.

A Viewer pairs a View with its Experiment. It is what a command from the page acts on.
"""

from base64 import b64decode
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto

from ...data.tables.upload import Upload
from ...engine.training_loop import State
from ...experiment.course import Course, Page, PictureOptions, Scene, Sheet
from ...experiment.experiment import Experiment
from ...experiment.plan import Plan, same_source
from ...experiment.settings.declarations import settings_with_effect
from ...experiment.settings.setting import Effect
from ...experiment.snapshot import Snapshot
from ...formats.run_file import MOST_BYTES
from .new_input import FormEntry


class MatrixLayout(StrEnum):
    """How the matrices are laid out. Links hold these identifiers."""

    NONE = auto()
    ROW = auto()  # the main matrices, side by side
    ONE = auto()  # one equation
    ALL = auto()  # every equation


@dataclass(frozen=True, eq=False)
class Autosave:
    """What the browser was last given to store, so that a reload loses nothing."""

    plan: Plan
    state: State
    data_number: int = 0  # rises with each new problem, so that its data are sent only once
    restored: str = ""  # the id that the page gave to the last experiment that it opened


@dataclass(frozen=True, eq=False)
class Remark:
    """A message on how the user's data were read, and which settings were chosen for them."""

    text: str
    plan: Plan

    def is_true_of(self, plan: Plan) -> bool:
        changed = plan.settings.differences(self.plan.settings) - {"speed", "seed"}
        is_same_run = changed <= settings_with_effect(Effect.DISPLAY)
        return is_same_run and same_source(plan.source, self.plan.source)


@dataclass(frozen=True, eq=False)
class View:
    """A View is immutable. Whatever the user does to the display gives a new one."""

    autosave: Autosave
    controls: tuple[str, ...]
    panels: tuple[str, ...] = ()  # empty for the whole workbench, with its tabs
    page: Page = Page.WATCH
    matrix_layout: MatrixLayout | None = None  # set only if the user or the link has chosen one
    lecture: bool = False
    step_size: str = "epoch"  # how far the Step button goes; one of MOVES
    scene: Scene | None = None  # the last scene opened, while its problem is still shown
    prompt: str = ""  # what the learner is asked to try
    remark: Remark | None = None
    notice: str = ""  # why the last request was refused
    dismissed: tuple[int, str] | None = None  # a run's number, and its dismissed diagnosis

    pictures: PictureOptions = field(default_factory=PictureOptions)
    entry: FormEntry | None = None  # the new input that is being tried
    new_target: int | None = None  # the target of a clicked point, or None if a click only tries it
    upload: Upload = field(default_factory=Upload)

    hosted: Course = field(default_factory=Course)  # from the teacher who runs this site or server
    own: Course = field(default_factory=Course)  # made in this page, and stored by the browser
    worksheet: tuple[str, Sheet] | None = None  # the mode and the sheet of an open worksheet

    def for_another_problem(self, prompt: str = "") -> View:
        return replace(self, scene=None, prompt=prompt, new_target=None)

    def prompt_is_true_of(self, snapshot: Snapshot) -> bool:
        """A scene's prompt is about its settings, and a worked example's about its first update."""
        if self.scene is None:
            return snapshot.state.updates == 0
        changed = snapshot.plan.settings.differences(self.scene.plan.settings)
        if self.scene.studies:  # a click on a study loads one of its own runs
            changed -= {"seed", "weights", "eta", "alpha"}
        return changed <= settings_with_effect(Effect.LIMIT, Effect.DISPLAY)

    @property
    def courses(self) -> dict[str, Course]:
        return {"hosted": self.hosted, "own": self.own}

    @property
    def lecture_scenes(self) -> tuple[Scene, ...]:
        """The scenes of the lecture that is being presented, or none outside a lecture."""
        for course in self.courses.values():
            if self.lecture and self.scene in course.scenes:
                return course.scenes
        return ()


class Inbox:
    """The Inbox collects a file that arrives from the browser in parts."""

    def __init__(self) -> None:
        self._content = bytearray()

    def add(self, at: int, encoded: str) -> bool:
        """Add a base64 part, and return False if it is out of order or the file is too large."""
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
    """An experiment, which other viewers may share, together with one view of it."""

    def __init__(self, experiment: Experiment, view: View) -> None:
        self.experiment, self.view = experiment, view
        self.inbox = Inbox()

    @property
    def snapshot(self) -> Snapshot:
        return self.experiment.snapshot

    def set_pictures(self, pictures: PictureOptions) -> None:
        self.view = replace(self.view, pictures=pictures)
