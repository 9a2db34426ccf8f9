"""Which panels go where.

The number that the matrices, the diagram and the explanation are all about.
"""

from ...engine.dataset import Dataset
from ...experiment.course import ANSWERS, FORM, PAGES, Numbers
from ...experiment.snapshot import BY_PHASE, Snapshot
from ...explain.explanation import Explanation
from .new_input import Tryout, entry_for
from .view_state import View

SLIDERS = ("eta", "alpha", "hidden")
CONTROLS = ("problem", "new_weights", "speed", *SLIDERS, "settings", "scenes", "files")
CONTROLS_WITH_PANELS = ("speed", *SLIDERS)  # unless others are named


def numbers_on_show(now: Snapshot, view: View) -> Numbers:
    if not view.panels:
        usual = PAGES[view.page].numbers
        return (view.numbers or usual) if usual is Numbers.ONE else usual
    if "matrices" not in view.panels:
        return Numbers.NONE
    if view.numbers in (Numbers.ONE, Numbers.ALL):
        return view.numbers
    if now.focus.phase is not None:
        return Numbers.ONE
    if view.numbers is Numbers.ROW or view.lecture:
        return Numbers.ROW
    return Numbers.ONE if view.by in BY_PHASE else Numbers.ALL


def pictures_on_show(now: Snapshot, view: View) -> list[str]:
    numbers, data = numbers_on_show(now, view), now.data
    if numbers is Numbers.ALL and (not view.panels or now.focus.phase is not None):
        return []  # so that Step, the equations and the explanation are in view together
    if view.panels:
        names = [name for name in view.panels if name != "matrices"]
    else:
        names = list(PAGES[view.page].pictures)
        if "confusion" in names and data.labels is None:
            names.remove("confusion")
        if FORM in names and data.image_shape:
            names[-1] = "mistakes"
    names = list(dict.fromkeys(suited(name, data) for name in names))
    return names[:2] if numbers is Numbers.ONE else names


def is_trying(now: Snapshot, view: View) -> bool:
    """Then the diagram and the explanation are about the form's input, and not the next batch."""
    return FORM in pictures_on_show(now, view) and numbers_on_show(now, view) is Numbers.NONE


def suited(name: str, data: Dataset) -> str:
    """A surface needs two inputs. Other data get the nearest thing that they have."""
    inputs = data.patterns.shape[1]
    if name not in (ANSWERS, "surface"):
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


def on_show(now: Snapshot, view: View) -> Snapshot:
    return Tryout.of(now, entry_for(now, view.entry)) if is_trying(now, view) else now


def follows_an_equation(now: Snapshot, view: View) -> bool:
    numbers = numbers_on_show(now, view)
    return numbers is Numbers.ONE or (numbers is Numbers.ALL and now.focus.phase is not None)


def featured(now: Snapshot, view: View) -> Explanation | None:
    """The chosen one; or failing that, one result of the equation, as an example."""
    if now.explanation is None and (follows_an_equation(now, view) or isinstance(now, Tryout)):
        return now.example
    return now.explanation
