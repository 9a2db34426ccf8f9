"""`app` builds the app's page: the workbench (the main screen) or a worksheet.

The query in the page's address, such as `?dataset=xor&eta=0.5`, says which. It can also ask for a
scene, which is an experiment saved at one moment.
"""

import os
from collections.abc import Collection
from dataclasses import replace
from threading import RLock

from .engine import validation
from .experiment.experiment import Experiment
from .experiment.settings.declarations import SETTINGS
from .formats import links
from .formats.course_file import hosted_course
from .ui.shared.layout import CONTROLS
from .ui.shared.view_state import Autosave, MatrixLayout
from .ui.shell.panels import PANELS
from .ui.shell.workbench import Workbench, new_viewer
from .ui.teach.lecture import show_scene
from .ui.teach.worksheet_widget import Worksheet

MOST_COMPLAINTS = 3
LAYOUTS = [str(layout) for layout in MatrixLayout if layout is not MatrixLayout.NONE]


def app(query: str | None = None) -> Workbench | Worksheet:
    """Build the page. A faulty part of the address is ignored, and the page says so."""
    if query is None:
        query = os.environ.get("QUERY_STRING", "")
    complaints: list[str] = []
    try:
        given = links.read_query(query)
    except ValueError as error:
        given, complaints = {}, [str(error)]
    if "worksheet" in given:
        try:
            sheet = links.sheet_from_query(given, hosted_course())
            return Worksheet(given["worksheet"] or "practice", sheet=sheet)
        except ValueError as error:
            given, complaints = {}, [f"The worksheet cannot be set. {error}"]

    lecture = given.pop("lecture", "no").lower() not in ("no", "false", "0")
    panels = _read_names(given.pop("panels", None), "panel", PANELS, complaints)
    controls = _read_names(given.pop("controls", None), "control", CONTROLS, complaints)
    layout_names = given.pop("matrices", None)
    matrix_layout = _read_names(layout_names, "layout of the matrices", LAYOUTS, complaints)
    scene, scene_complaints = links.scene_from_query(given, hosted_course())
    complaints += scene_complaints
    # If only one equation is shown at a time, the Step button goes to the next equation.
    step_size = "phase" if matrix_layout == [MatrixLayout.ONE] else None
    viewer = new_viewer(Experiment(scene.plan), panels or (), controls, step_size, lecture)
    if matrix_layout and panels:  # `viewer.view` holds the state of the screen.
        viewer.view = replace(viewer.view, matrix_layout=MatrixLayout(matrix_layout[0]))
    asks_for_a_scene = given.keys() - SETTINGS.keys() - {"dataset", "data"}
    if asks_for_a_scene:
        show_scene(viewer, scene)
        # The address itself brings this scene back, so the browser need not autosave it.
        autosave = Autosave(viewer.snapshot.plan, viewer.snapshot.state)
        viewer.view = replace(viewer.view, autosave=autosave)
    if complaints:
        notice = "Part of the address was ignored. " + " ".join(complaints[:MOST_COMPLAINTS])
        viewer.view = replace(viewer.view, notice=notice)
    return Workbench(viewer, RLock())


def _read_names(
    text: str | None, kind: str, known: Collection[str], complaints: list[str]
) -> list[str] | None:
    """Read a list of names separated by commas. If one is unknown, add a complaint instead."""
    if text is None:
        return None
    try:
        return [validation.choice(name.strip(), kind, known) for name in text.split(",") if name]
    except ValueError as error:
        complaints.append(str(error))
        return None
