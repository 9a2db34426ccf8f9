"""These commands open a scene or a worksheet, and walk through the scenes of a lecture.

A scene is a saved moment of an experiment, and a lecture presents the scenes of a course in order.
`whose` names the course: "hosted" (the site's) or "own" (the user's). A phase is one stage of an
update. With the step size "guess", each phase's result is hidden at first, for the class to guess.
"""

from dataclasses import replace
from typing import TypedDict

from ...engine import validation
from ...experiment.course import WORKSHEET_MODES, Course, Page, Scene, standard_sheet
from ...experiment.snapshot import PHASE_STEP_SIZES, Snapshot
from ...experiment.studies import OPENING
from ...formats.course_file import scenes_by_name
from ..many_runs.study_charts import begin_study
from ..shared.commands import Commands
from ..shared.view_state import MatrixLayout, View, Viewer
from ..try_it.input_form import try_texts
from ..watch.training_controls import back, forward, turn_to_equations

COMMANDS = Commands[Viewer]()


class Whereabouts(TypedDict):
    """The browser stores this position, so that a reload comes back to the same place."""

    lecture: bool
    scene: tuple[str, int] | None  # in a lecture, the course and the index of the scene in it
    phase: int | None
    guessing: bool  # whether that phase's result is still hidden
    worksheet: tuple[str, str, str] | None  # "practice" or "hand-in", its course, and its name


def whereabouts(snapshot: Snapshot, view: View) -> Whereabouts:
    scene = worksheet = None
    for whose, course in view.courses.items():
        if view.lecture and view.scene in course.scenes:
            scene = whose, course.scenes.index(view.scene)
    if view.worksheet:
        mode, sheet = view.worksheet
        worksheet = mode, "own" if sheet in view.own.sheets else "hosted", sheet.name
    return Whereabouts(
        lecture=view.lecture,
        scene=scene,
        phase=snapshot.focus.phase if scene else None,
        guessing=bool(scene) and snapshot.focus.guessing,
        worksheet=worksheet,
    )


def show_scene(viewer: Viewer, scene: Scene) -> None:
    viewer.experiment.open_scene(scene, then=lambda: apply_scene(viewer, scene))


def apply_scene(viewer: Viewer, scene: Scene) -> None:
    """Show the scene's page and picture options, once its run has been opened."""
    view, experiment, snapshot = viewer.view, viewer.experiment, viewer.snapshot
    step_size, phase = scene.by or view.step_size, scene.phase
    if view.lecture and step_size == "phase":  # a lecture asks for each result before it shows it
        step_size = "guess"
    shows_only_an_equation = scene.view == Page.WORK_IT_OUT and not scene.show_all
    if step_size == "guess" and shows_only_an_equation and not scene.selected:
        phase = scene.equation if phase is None else phase
    view = view.for_another_problem(scene.prompt)
    view = replace(view, scene=scene, page=scene.view, step_size=step_size, pictures=scene.pictures)
    if not view.panels:
        view = replace(view, matrix_layout=MatrixLayout.ALL if scene.show_all else None)
    viewer.view = view
    experiment.show_phase(min(scene.equation, snapshot.last_phase))
    if phase is not None:
        is_asking = step_size == "guess" and not scene.selected
        phase = min(phase, snapshot.last_phase)
        experiment.go_to(snapshot.state.updates, phase, guessing=is_asking)
    if len(scene.tried) == len(snapshot.data.encoding.inputs):  # the scene has a new input to try
        try_texts(viewer, list(scene.tried))
    if scene.selected:
        experiment.select(scene.selected)
    experiment.cancel_studies()  # a study trains many runs; these were the previous scene's
    for kind in scene.studies:
        begin_study(viewer, kind)


@COMMANDS.add
def open_scene(viewer: Viewer, name: str) -> None:
    known = scenes_by_name(viewer.view.hosted)
    show_scene(viewer, known[validation.choice(name, "scene", known)])


@COMMANDS.add
def present(viewer: Viewer, whose: str) -> None:
    set_lecture(viewer, True)
    show_scene(viewer, course_of(viewer, whose).scenes[0])


def course_of(viewer: Viewer, whose: str) -> Course:
    courses = viewer.view.courses
    return courses[validation.choice(whose, "course", courses)]


@COMMANDS.add
def resume(viewer: Viewer, place: Whereabouts) -> None:
    """Go back to where the user was before a reload."""
    if place["lecture"]:
        set_lecture(viewer, True)
    if place["scene"]:
        whose, number = place["scene"]
        scenes = course_of(viewer, whose).scenes
        if number < len(scenes):  # another browser tab may have removed some
            resume_scene(viewer, scenes[number], place["phase"], guessing=place["guessing"])
    if place["worksheet"]:
        open_worksheet(viewer, *place["worksheet"])


def resume_scene(viewer: Viewer, scene: Scene, phase: int | None, *, guessing: bool) -> None:
    def restore_phase() -> None:
        apply_scene(viewer, scene)
        snapshot = viewer.snapshot
        if phase is not None and phase <= snapshot.last_phase:
            viewer.experiment.go_to(snapshot.state.updates, phase, guessing=guessing)
            turn_to_equations(viewer)

    viewer.experiment.open_scene(scene, restore_phase)


@COMMANDS.add
def turn_by(viewer: Viewer, places: int) -> None:
    """Move `places` scenes forward in the lecture, or back if negative. The ends do not wrap."""
    scenes = viewer.view.lecture_scenes
    if viewer.view.scene in scenes:
        place = scenes.index(viewer.view.scene) + places
        if 0 <= place < len(scenes):
            show_scene(viewer, scenes[place])


def is_walking(viewer: Viewer) -> bool:
    """Say whether the Step button walks through an update, phase by phase."""
    return viewer.view.page == Page.WORK_IT_OUT and viewer.view.step_size in PHASE_STEP_SIZES


@COMMANDS.add
def go_on(viewer: Viewer) -> None:
    """Answer a presenter's Next button: play the scene through, and then turn to the next one."""
    snapshot, scene = viewer.snapshot, viewer.view.scene
    if OPENING in snapshot.jobs:  # the scene from the last press is still opening
        return
    if not scene or not viewer.view.lecture_scenes:
        forward(viewer)
    elif is_walking(viewer):
        is_done = snapshot.focus.phase == snapshot.last_phase and not snapshot.focus.guessing
        if is_done:
            turn_by(viewer, 1)
        else:
            forward(viewer)
    elif scene.updates or scene.studies or snapshot.state.updates or snapshot.running:
        turn_by(viewer, 1)  # the scene already shows some training, so there is nothing to play
    else:
        viewer.experiment.play()


@COMMANDS.add
def go_back(viewer: Viewer) -> None:
    has_an_earlier_phase = is_walking(viewer) and viewer.snapshot.focus.phase  # not None or 0
    if has_an_earlier_phase or not viewer.view.lecture_scenes:
        back(viewer)
    else:
        turn_by(viewer, -1)


@COMMANDS.add
def open_worksheet(viewer: Viewer, mode: str, whose: str, name: str) -> None:
    """Open a worksheet here, since a new browser tab would use another of the server's sessions."""
    sheet = course_of(viewer, whose).sheet_named(name) or standard_sheet(name)
    viewer.experiment.pause()
    worksheet = validation.choice(mode, "worksheet", WORKSHEET_MODES), sheet
    viewer.view = replace(viewer.view, worksheet=worksheet)


@COMMANDS.add
def close_worksheet(viewer: Viewer) -> None:
    viewer.view = replace(viewer.view, worksheet=None)


@COMMANDS.add
def set_lecture(viewer: Viewer, on: bool) -> None:
    viewer.view = replace(viewer.view, lecture=on, step_size="guess" if on else "phase")
