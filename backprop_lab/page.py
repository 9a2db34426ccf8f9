"""The app's page: the workbench or a worksheet, as its address asks."""

import os
from collections.abc import Collection
from dataclasses import replace
from threading import RLock

from .engine import validation
from .experiment.course import Numbers
from .experiment.experiment import Experiment
from .experiment.settings.declarations import SETTINGS
from .formats import links
from .formats.course_file import hosted_course
from .ui.shared.layout import CONTROLS
from .ui.shared.view_state import Kept
from .ui.shell.panels import PANELS
from .ui.shell.workbench import Workbench, new_viewer
from .ui.teach.lecture import show_scene
from .ui.teach.worksheet_widget import Worksheet

LAYOUTS = [str(layout) for layout in Numbers if layout is not Numbers.NONE]


def app(query: str | None = None) -> Workbench | Worksheet:
    """A part of the address that makes no sense is ignored, and the page says so."""
    if query is None:
        query = os.environ.get("QUERY_STRING", "")
    complaints: list[str] = []
    try:
        given = links.read_query(query)
    except ValueError as error:
        given, complaints = {}, [str(error)]
    if "worksheet" in given:
        try:
            sheet = links.sheet_from(given, hosted_course())
            return Worksheet(given["worksheet"] or "practice", sheet=sheet)
        except ValueError as error:
            given, complaints = {}, [f"The worksheet cannot be set. {error}"]

    lecture = given.pop("lecture", "no").lower() not in ("no", "false", "0")
    panels = _listed(given.pop("panels", None), "panel", PANELS, complaints)
    controls = _listed(given.pop("controls", None), "control", CONTROLS, complaints)
    numbers = _listed(given.pop("matrices", None), "layout of the matrices", LAYOUTS, complaints)
    scene, about_the_scene = links.scene_from(given, hosted_course())
    complaints += about_the_scene
    by = "phase" if numbers == [Numbers.ONE] else None
    viewer = new_viewer(Experiment(scene.plan), panels or (), controls, by, lecture)
    if numbers and panels:
        viewer.view = replace(viewer.view, numbers=Numbers(numbers[0]))
    if given.keys() - SETTINGS.keys() - {"dataset", "data"}:  # it says more than where to start
        show_scene(viewer, scene)
        # The address itself brings this back, so the browser need not keep it.
        viewer.view = replace(viewer.view, kept=Kept(viewer.snapshot.plan, viewer.snapshot.state))
    if complaints:
        notice = "Part of the address was ignored. " + " ".join(complaints[:3])
        viewer.view = replace(viewer.view, notice=notice)
    return Workbench(viewer, RLock())


def _listed(
    text: str | None, kind: str, known: Collection[str], complaints: list[str]
) -> list[str] | None:
    if text is None:
        return None
    try:
        return [validation.choice(name.strip(), kind, known) for name in text.split(",") if name]
    except ValueError as error:
        complaints.append(str(error))
        return None
