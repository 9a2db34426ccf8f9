"""Commands that open a scene or a worksheet, and that walk through a lecture."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...engine import checks
from ...experiment.course import MODES, Course, Scene
from ...experiment.focus import BY_PHASE
from ...experiment.job import OPENING
from ...experiment.pages import WORK_IT_OUT, Numbers
from ...experiment.sheets import standard_sheet
from ...experiment.view import View
from ...formats.known_scenes import scenes_by_name
from ...working.phases import phases
from ..panels.course import Whereabouts
from ..viewer import Viewer
from .running import back, begin_study, forward, turn_to_the_walk
from .trying import try_texts
from .viewing import set_lecture


def show_scene(viewer: Viewer, scene: Scene) -> None:
    viewer.experiment.open_scene(scene, then=lambda: set_the_stage(viewer, scene))


def set_the_stage(viewer: Viewer, scene: Scene) -> None:
    view, experiment, now = viewer.view, viewer.experiment, viewer.snapshot
    by, phase = scene.by or view.by, scene.phase
    if view.lecture and by == "phase":  # a lecture asks before it shows
        by = "guess"
    if by == "guess" and scene.view == WORK_IT_OUT and not (scene.show_all or scene.selected):
        phase = scene.equation if phase is None else phase
    view = replace(view.for_another_problem(scene.prompt), scene=scene, page=scene.view, by=by)
    if not view.panels:
        view = replace(view, numbers=Numbers.ALL if scene.show_all else None)
    viewer.view = with_pictures_of(scene, view)
    last = len(phases(now.working.depth)) - 1
    experiment.show_phase(min(scene.equation, last))
    if phase is not None:
        is_asking = by == "guess" and not scene.selected
        experiment.go_to(now.state.updates, min(phase, last), guessing=is_asking)
    if len(scene.tried) == len(now.data.encoding.inputs):
        try_texts(viewer, list(scene.tried))
    if scene.selected:
        experiment.select(scene.selected)
    experiment.cancel_studies()  # they were for the scene before
    for kind in scene.studies:
        begin_study(viewer, kind)


def with_pictures_of(scene: Scene, view: View) -> View:
    return replace(
        view,
        log_scale=scene.log_scale,
        traces=scene.traces,
        hidden_axes=scene.hidden_axes,
        pairs=dict(scene.pairs),
        reach=scene.reach,
        tries=scene.tries,
    )


def open_scene(viewer: Viewer, name: str) -> None:
    known = scenes_by_name(viewer.view.hosted)
    show_scene(viewer, known[checks.choice(name, "scene", known)])


def present(viewer: Viewer, whose: str) -> None:
    set_lecture(viewer, True)
    show_scene(viewer, course_of(viewer, whose).scenes[0])


def course_of(viewer: Viewer, whose: str) -> Course:
    courses = viewer.view.courses
    return courses[checks.choice(whose, "course", courses)]


def resume(viewer: Viewer, place: Whereabouts) -> None:
    """Go back to where the page was before it was reloaded."""
    if place["lecture"]:
        set_lecture(viewer, True)
    if place["scene"]:
        whose, number = place["scene"]
        scenes = course_of(viewer, whose).scenes
        if number < len(scenes):  # another tab may have removed some
            resume_scene(viewer, scenes[number], place["phase"], guessing=place["guessing"])
    if place["worksheet"]:
        open_worksheet(viewer, *place["worksheet"])


def resume_scene(viewer: Viewer, scene: Scene, phase: int | None, *, guessing: bool) -> None:
    def then() -> None:
        set_the_stage(viewer, scene)
        now = viewer.snapshot
        if phase is not None and phase < len(phases(now.working.depth)):
            viewer.experiment.go_to(now.state.updates, phase, guessing=guessing)
            turn_to_the_walk(viewer)

    viewer.experiment.open_scene(scene, then)


def turn_by(viewer: Viewer, places: int) -> None:
    """To another scene of the lecture. At either end, nothing happens."""
    scenes = viewer.view.scenes_in_turn
    if viewer.view.scene in scenes:
        place = scenes.index(viewer.view.scene) + places
        if 0 <= place < len(scenes):
            show_scene(viewer, scenes[place])


def is_walking(viewer: Viewer) -> bool:
    return viewer.view.page == WORK_IT_OUT and viewer.view.by in BY_PHASE


def go_on(viewer: Viewer) -> None:
    """A clicker's one button. In a lecture it plays each scene out, and then turns to the next."""
    now, scene = viewer.snapshot, viewer.view.scene
    if OPENING in now.jobs:  # the last press is still being answered
        return
    if not scene or not viewer.view.scenes_in_turn:
        forward(viewer)
    elif is_walking(viewer):
        is_done = now.focus.phase == len(phases(now.working.depth)) - 1 and not now.focus.guessing
        if is_done:
            turn_by(viewer, 1)
        else:
            forward(viewer)
    elif scene.updates or scene.studies or now.state.updates or now.running:
        turn_by(viewer, 1)
    else:
        viewer.experiment.play()


def go_back(viewer: Viewer) -> None:
    if not viewer.view.scenes_in_turn or (is_walking(viewer) and viewer.snapshot.focus.phase):
        back(viewer)
    else:
        turn_by(viewer, -1)


def open_worksheet(viewer: Viewer, mode: str, whose: str, name: str) -> None:
    """In this very page, so that it takes no second seat."""
    sheet = course_of(viewer, whose).sheet_named(name) or standard_sheet(name)
    viewer.experiment.pause()
    viewer.view = replace(viewer.view, sitting=(checks.choice(mode, "worksheet", MODES), sheet))


def close_worksheet(viewer: Viewer) -> None:
    viewer.view = replace(viewer.view, sitting=None)


COMMANDS: Sequence[Callable[..., object]] = [
    *(open_scene, present, resume, turn_by, go_on, go_back, open_worksheet, close_worksheet),
]
