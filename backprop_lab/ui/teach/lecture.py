"""The teacher's own scenes and worksheets.

Commands that open a scene or a worksheet, and that walk through a lecture.
"""

from dataclasses import replace
from typing import TypedDict

from ...engine import validation
from ...engine.formatting import count, dashed
from ...experiment.course import (
    MODES,
    MOST_PATTERNS,
    PRACTICE,
    WORK_IT_OUT,
    Course,
    Numbers,
    Scene,
    Sheet,
    standard_sheet,
)
from ...experiment.snapshot import BY_PHASE, Snapshot
from ...experiment.studies import OPENING
from ...explain.equations import phases
from ...formats import course_file
from ...formats.course_file import scenes_by_name
from ...formats.links import on_binder
from ...formats.scene_json import LONGEST_PROMPT, LONGEST_TITLE
from ..many_runs.study_charts import begin_study
from ..shared.caption import Options
from ..shared.commands import command
from ..shared.view_state import View, Viewer
from ..try_it.input_form import try_texts
from ..watch.training_controls import back, forward, turn_to_the_walk


class SceneRow(TypedDict):
    title: str
    prompt: str
    about: str


class SheetRow(TypedDict):
    name: str
    purpose: str  # empty until the teacher has said
    modes: tuple[str, ...]
    about: str


class Whereabouts(TypedDict):
    """What the page keeps, so that a reload comes back to the same place."""

    lecture: bool
    scene: tuple[str, int] | None  # in the lecture: which course, and the place in it
    phase: int | None
    guessing: bool
    worksheet: tuple[str, str, str] | None  # its mode, its course and its name


class CourseState(TypedDict):
    scenes: list[SceneRow]
    sheets: list[SheetRow]
    quantities: Options  # that a worksheet can ask for
    networks: Options  # that it can be about
    longest_title: int
    longest_prompt: int
    limit: int  # of a file's bytes
    on_binder: bool
    fault: str
    place: Whereabouts | None  # none while a scene is being opened


def course(now: Snapshot, view: View) -> CourseState:
    changes = "weight changes" if now.working.shows_changes else "gradients"
    quantities = {"net": "net inputs", "activation": "activities", "error": "errors"}
    quantities |= {"delta": "deltas", "change": changes, "new": "new weights"}
    return CourseState(
        scenes=[scene_row(scene) for scene in view.own.scenes],
        sheets=[sheet_row(sheet) for sheet in view.own.sheets],
        quantities=list(quantities.items()),
        networks=networks(now),
        longest_title=LONGEST_TITLE,
        longest_prompt=LONGEST_PROMPT,
        limit=course_file.MOST_BYTES,
        on_binder=on_binder(),
        fault=view.notice,
        place=None if OPENING in now.jobs else whereabouts(now, view),
    )


def whereabouts(now: Snapshot, view: View) -> Whereabouts:
    scene = worksheet = None
    for whose, course in view.courses.items():
        if view.lecture and view.scene in course.scenes:
            scene = whose, course.scenes.index(view.scene)
    if view.sitting:
        mode, sheet = view.sitting
        worksheet = mode, "own" if sheet in view.own.sheets else "hosted", sheet.name
    return Whereabouts(
        lecture=view.lecture,
        scene=scene,
        phase=now.focus.phase if scene else None,
        guessing=bool(scene) and now.focus.guessing,
        worksheet=worksheet,
    )


def networks(now: Snapshot) -> Options:
    ours, patterns = f"this {dashed(now.network.sizes)} network", len(now.step.error)
    options = [("pattern", ours)]
    if patterns > 1:
        options = [("pattern", f"{ours}, for {now.working.pattern_in_words(now.pattern)}")]
    if 1 < patterns <= MOST_PATTERNS:
        options.append(("batch", f"{ours}, for all {patterns} patterns"))
    return [*options, ("standard", "the standard 2-2-1 sheet")]


def scene_row(scene: Scene) -> SceneRow:
    epoch = scene.updates // scene.plan.schedule.per_epoch
    about = f"{scene.plan.data.name}, epoch {epoch:,}, {scene.view}"
    return SceneRow(title=scene.title, prompt=scene.prompt, about=about)


def sheet_row(sheet: Sheet) -> SheetRow:
    about = ["the standard 2-2-1"]
    if sheet.plan:
        sizes = dashed(sheet.plan.start.sizes)
        about = [sizes, count(len(sheet.plan.data), "pattern")]
    is_personal = sheet.personal or sheet.purpose == PRACTICE
    about.append("personal numbers" if is_personal else "the same numbers for all")
    about.append("with formulas" if sheet.formulas else "no formulas")
    return SheetRow(
        name=sheet.name, purpose=sheet.purpose or "", modes=sheet.modes, about=", ".join(about)
    )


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


@command
def open_scene(viewer: Viewer, name: str) -> None:
    known = scenes_by_name(viewer.view.hosted)
    show_scene(viewer, known[validation.choice(name, "scene", known)])


@command
def present(viewer: Viewer, whose: str) -> None:
    set_lecture(viewer, True)
    show_scene(viewer, course_of(viewer, whose).scenes[0])


def course_of(viewer: Viewer, whose: str) -> Course:
    courses = viewer.view.courses
    return courses[validation.choice(whose, "course", courses)]


@command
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


@command
def turn_by(viewer: Viewer, places: int) -> None:
    """To another scene of the lecture. At either end, nothing happens."""
    scenes = viewer.view.scenes_in_turn
    if viewer.view.scene in scenes:
        place = scenes.index(viewer.view.scene) + places
        if 0 <= place < len(scenes):
            show_scene(viewer, scenes[place])


def is_walking(viewer: Viewer) -> bool:
    return viewer.view.page == WORK_IT_OUT and viewer.view.by in BY_PHASE


@command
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


@command
def go_back(viewer: Viewer) -> None:
    if not viewer.view.scenes_in_turn or (is_walking(viewer) and viewer.snapshot.focus.phase):
        back(viewer)
    else:
        turn_by(viewer, -1)


@command
def open_worksheet(viewer: Viewer, mode: str, whose: str, name: str) -> None:
    """In this very page, so that it takes no second seat."""
    sheet = course_of(viewer, whose).sheet_named(name) or standard_sheet(name)
    viewer.experiment.pause()
    viewer.view = replace(viewer.view, sitting=(validation.choice(mode, "worksheet", MODES), sheet))


@command
def close_worksheet(viewer: Viewer) -> None:
    viewer.view = replace(viewer.view, sitting=None)


@command
def set_lecture(viewer: Viewer, on: bool) -> None:
    viewer.view = replace(viewer.view, lecture=on, by="guess" if on else "phase")
