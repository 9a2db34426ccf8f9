"""A View holds what belongs to one display of an experiment, such as the page that is open.

A command from the browser acts on a Viewer, which is not a person. It is an object that holds an
Experiment, one View of it, and an Inbox, which collects a file that arrives in parts. Autosave and
Remark belong to a View. A Plan is a problem with its settings, and a Scene is a saved moment of an
experiment.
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

    NONE = auto()  # no matrices
    ROW = auto()  # the main matrices, side by side
    ONE = auto()  # one equation
    ALL = auto()  # every equation


@dataclass(frozen=True, eq=False)
class Autosave:
    """What the browser was last given to store, so that a reload loses nothing."""

    plan: Plan
    state: State  # the weights, and how far training had got
    data_number: int = 0  # rises with each new problem, so that its data are sent only once
    copy_id: str = ""  # the browser autosaves the last opened file under this id; "" if none yet


@dataclass(frozen=True, eq=False)
class Remark:
    """A message on how the user's data were read, and which settings were chosen for them."""

    text: str
    plan: Plan  # as it was when the message was written

    def applies_to(self, plan: Plan) -> bool:
        """Say whether the data and the chosen settings are still the ones that `plan` uses."""
        changed = plan.settings.differences(self.plan.settings)
        may_differ = settings_with_effect(Effect.DISPLAY) | {"speed", "seed"}
        return changed <= may_differ and same_source(plan.source, self.plan.source)


@dataclass(frozen=True, eq=False)
class View:
    """A View is immutable. Whatever the user does to the display gives a new one."""

    autosave: Autosave
    controls: tuple[str, ...]  # the names of the sliders and menus to show; see layout.CONTROLS
    panels: tuple[str, ...] = ()  # the only panels to show, or empty for every tab
    page: Page = Page.WATCH  # each tab of the workbench has one or more pages
    matrix_layout: MatrixLayout | None = None  # set only if the user or the link has chosen one
    lecture: bool = False  # whether the display is set up for presenting to a class
    step_size: str = "epoch"  # how far the Step button goes; one of STEP_SIZES
    scene: Scene | None = None  # the last scene opened, while its problem is still shown
    prompt: str = ""  # what the learner is asked to try
    remark: Remark | None = None
    notice: str = ""  # why the last request was refused
    dismissed: tuple[int, str] | None = None  # a run's number, and its dismissed diagnosis

    pictures: PictureOptions = field(default_factory=PictureOptions)
    entry: FormEntry | None = None  # the contents of the form for trying a new input
    # A click on the decision boundary adds a point with the target of this index, if there is one.
    new_target: int | None = None
    upload: Upload = field(default_factory=Upload)  # the table in the dialog for own data

    # A Course is a list of scenes and worksheets.
    hosted: Course = field(default_factory=Course)  # from the teacher who runs this site or server
    own: Course = field(default_factory=Course)  # made by this user, and stored by the browser
    worksheet: tuple[str, Sheet] | None = None  # the open one, with "practice" or "hand-in"

    def for_another_problem(self, prompt: str = "") -> View:
        return replace(self, scene=None, prompt=prompt, new_target=None)

    def prompt_applies_to(self, snapshot: Snapshot) -> bool:
        """Say whether the prompt still applies, or the user has moved on from what it describes."""
        if self.scene is None:  # the prompt is then about the first update of a worked example
            return snapshot.state.updates == 0
        changed = snapshot.plan.settings.differences(self.scene.plan.settings)
        # A study trains many runs that vary these settings, and the user may click to load one.
        if self.scene.studies:
            changed -= {"seed", "weights", "eta", "alpha"}
        # Settings that affect only the length, speed or display of a run may differ too.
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
    def __init__(self) -> None:
        self._content = bytearray()

    def add(self, at: int, encoded: str) -> bool:
        """Add a base64 part at byte `at`. Return False if it is out of order or goes too far."""
        if at == 0:
            self._content.clear()
        # Four base64 characters hold 3 bytes. Padding can make this count up to 3 too high.
        end = at + len(encoded) * 3 // 4
        if at != len(self._content) or end > MOST_BYTES + 3:
            return False
        self._content += b64decode(encoded)
        return True

    def take(self) -> bytes:
        content, self._content = bytes(self._content), bytearray()
        return content


class Viewer:
    """An experiment and one View of it. Several Viewers may share the same experiment."""

    def __init__(self, experiment: Experiment, view: View) -> None:
        self.experiment, self.view = experiment, view
        self.inbox = Inbox()

    @property
    def snapshot(self) -> Snapshot:
        return self.experiment.snapshot

    def set_pictures(self, pictures: PictureOptions) -> None:
        self.view = replace(self.view, pictures=pictures)
