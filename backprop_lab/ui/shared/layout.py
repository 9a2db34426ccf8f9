"""The layout decides which panels are visible, and which number they explain.

The workbench has tabs, each tab has pages, and each page has pictures. If `view.panels` names some
panels, only those are shown. A phase is one stage of an update, and `snapshot.focus.phase` is None
unless the user is stepping through them.

The labels can be reworded freely, because links, files and requests hold identifiers.
"""

from enum import StrEnum
from typing import NamedTuple

from ...engine.dataset import Dataset
from ...experiment.course import Page
from ...experiment.snapshot import PHASE_STEP_SIZES, Snapshot
from ...explain.explanation import Explanation
from .new_input import NewInputSnapshot, current_entry
from .view_state import MatrixLayout, View

OUTPUTS_PICTURE = "answers"  # stands for whichever picture of the outputs suits the data
INPUT_FORM = "try-it"


class Tab(StrEnum):
    """A tab groups pages. These are identifiers too, and not labels."""

    WATCH = "Watch"
    WORK_IT_OUT = "Work it out"
    INSIDE = "Inside"
    MANY_RUNS = "Many runs"
    TRY_IT = "Try it"


class PageLayout(NamedTuple):
    tab: Tab
    pictures: tuple[str, ...]
    matrix_layout: MatrixLayout = MatrixLayout.NONE


PAGES = {
    Page.WATCH: PageLayout(Tab.WATCH, ("network", OUTPUTS_PICTURE, "error"), MatrixLayout.ROW),
    Page.WORK_IT_OUT: PageLayout(Tab.WORK_IT_OUT, ("network", "error"), MatrixLayout.ONE),
    Page.HIDDEN_UNITS: PageLayout(Tab.INSIDE, ("units", "hidden", "error")),
    Page.ERROR_SURFACE: PageLayout(Tab.INSIDE, ("landscape", "gradients", "error")),
    Page.OVER_TIME: PageLayout(Tab.INSIDE, ("traces",), MatrixLayout.ROW),
    Page.MANY_STARTS: PageLayout(Tab.MANY_RUNS, ("starts", "histogram", "by-hidden")),
    Page.MAPS: PageLayout(Tab.MANY_RUNS, ("map", "start-map", "error")),
    Page.NEW_INPUT: PageLayout(Tab.TRY_IT, (INPUT_FORM, "network", OUTPUTS_PICTURE)),
    Page.SCORES: PageLayout(Tab.TRY_IT, ("scores", "outputs", "confusion")),
}

SLIDERS = ("eta", "alpha", "hidden")
CONTROLS = ("problem", "new_weights", "speed", *SLIDERS, "settings", "scenes", "files")
CONTROLS_WITH_PANELS = ("speed", *SLIDERS)  # the default for a view of chosen panels

TAB_LABELS = {
    Tab.WATCH: "Watch",
    Tab.WORK_IT_OUT: "Work it out",
    Tab.INSIDE: "Inside",
    Tab.MANY_RUNS: "Many runs",
    Tab.TRY_IT: "Try it",
}
PAGE_LABELS = {
    Page.WATCH: "Watch",
    Page.WORK_IT_OUT: "Work it out",
    Page.HIDDEN_UNITS: "Hidden units",
    Page.ERROR_SURFACE: "Error surface",
    Page.OVER_TIME: "Over time",
    Page.MANY_STARTS: "Many starts",
    Page.MAPS: "Maps",
    Page.NEW_INPUT: "A new input",
    Page.SCORES: "Scores",
}


def matrix_layout_of(snapshot: Snapshot, view: View) -> MatrixLayout:
    """Decide how the matrices are shown, from the open page or the chosen panels."""
    if not view.panels:
        usual = PAGES[view.page].matrix_layout
        user_may_choose = usual is MatrixLayout.ONE  # only that page has a Show all button
        return (view.matrix_layout or usual) if user_may_choose else usual
    if "matrices" not in view.panels:
        return MatrixLayout.NONE
    if view.matrix_layout in (MatrixLayout.ONE, MatrixLayout.ALL):
        return view.matrix_layout
    if snapshot.focus.phase is not None:
        return MatrixLayout.ONE
    if view.matrix_layout is MatrixLayout.ROW or view.lecture:
        return MatrixLayout.ROW
    return MatrixLayout.ONE if view.step_size in PHASE_STEP_SIZES else MatrixLayout.ALL


def visible_pictures(snapshot: Snapshot, view: View) -> list[str]:
    matrix_layout, data = matrix_layout_of(snapshot, view), snapshot.data
    is_stepping = snapshot.focus.phase is not None
    if matrix_layout is MatrixLayout.ALL and (is_stepping or not view.panels):
        return []  # this leaves room to see Step, the equations and the explanation together
    if view.panels:
        names = [name for name in view.panels if name != "matrices"]
    else:
        names = list(PAGES[view.page].pictures)
        if "confusion" in names and data.labels is None:
            names.remove("confusion")
        if INPUT_FORM in names and data.image_shape:
            names[-1] = "mistakes"  # in place of OUTPUTS_PICTURE
    names = list(dict.fromkeys(picture_for(name, data) for name in names))  # without repeats
    return names[:2] if matrix_layout is MatrixLayout.ONE else names


def shows_new_input(snapshot: Snapshot, view: View) -> bool:
    """Say whether the diagram and the explanation are about a new input, not the next batch."""
    has_matrices = matrix_layout_of(snapshot, view) is not MatrixLayout.NONE
    return INPUT_FORM in visible_pictures(snapshot, view) and not has_matrices


def picture_for(name: str, data: Dataset) -> str:
    """A decision boundary needs two inputs. Choose the nearest picture that other data allow."""
    inputs = data.patterns.shape[1]
    if name not in (OUTPUTS_PICTURE, "surface"):
        return name
    if inputs == 1:
        return "fitted-curve"
    if inputs == 2:
        return "surface"
    if data.image_shape:
        return "images"
    if data.labels is None or len(data) == 1:
        return "outputs"
    return "confusion"


def displayed_snapshot(snapshot: Snapshot, view: View) -> Snapshot:
    """Return the snapshot that the diagram and the explanation describe."""
    if shows_new_input(snapshot, view):
        return NewInputSnapshot.of(snapshot, current_entry(snapshot, view.entry))
    return snapshot


def follows_an_equation(snapshot: Snapshot, view: View) -> bool:
    """Say whether one equation is singled out, so that the other panels should illustrate it."""
    matrix_layout = matrix_layout_of(snapshot, view)
    if matrix_layout is MatrixLayout.ALL:
        return snapshot.focus.phase is not None
    return matrix_layout is MatrixLayout.ONE


def current_explanation(snapshot: Snapshot, view: View) -> Explanation | None:
    """Explain the selected number, or else a sample result of the equation that is shown."""
    has_a_sample = follows_an_equation(snapshot, view) or isinstance(snapshot, NewInputSnapshot)
    if snapshot.explanation is None and has_a_sample:
        return snapshot.example  # the sample, and not a training example
    return snapshot.explanation
