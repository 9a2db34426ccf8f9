"""The teacher's own scenes and worksheets."""

from typing import TypedDict

from ...engine.display import count, dashed
from ...experiment.course import PRACTICE, Scene, Sheet
from ...experiment.job import OPENING
from ...experiment.sheets import MOST_PATTERNS
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from ...formats import course_file
from ...formats.address import on_binder
from ...formats.saved_scene import LONGEST_PROMPT, LONGEST_TITLE
from .caption import Options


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
