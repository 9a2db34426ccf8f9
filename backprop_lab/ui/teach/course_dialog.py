"""The dialog in which a teacher makes a course, which is a list of scenes and worksheets.

A Scene is a saved moment of an experiment, and a Sheet says what a worksheet asks. `view.own` is
the course that is being made. A command that changes it returns the text of the course file, for
the browser to store. An argument called `page` is the app's web address.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

from ...engine import validation
from ...engine.formatting import count, dashed
from ...experiment.course import (
    HAND_IN,
    MOST_PATTERNS,
    PRACTICE,
    PURPOSES,
    WORKSHEET_MODES,
    Course,
    Scene,
    Sheet,
    sheet_for_update,
    standard_sheet,
)
from ...experiment.settings.parsing import read_count
from ...experiment.snapshot import Snapshot
from ...experiment.studies import OPENING
from ...formats import course_file, links
from ...formats.links import address_for_a_class, on_binder
from ...formats.scene_json import (
    LONGEST_PROMPT,
    LONGEST_TITLE,
    scene_of_run,
    scene_to_parts,
    sheet_to_parts,
    with_part,
)
from ...teaching.worksheets.paper import Paper
from ...teaching.worksheets.printing import printable_html
from ..share.save_and_share import Link, link_with_note
from ..shared.caption import Options, data_label
from ..shared.commands import Commands
from ..shared.layout import PAGE_LABELS, PAGES, matrix_layout_of, shows_new_input
from ..shared.new_input import current_entry
from ..shared.view_state import MatrixLayout, View, Viewer
from ..watch.error_curve import other_runs
from .lecture import Whereabouts, show_scene, whereabouts

COMMANDS = Commands[Viewer]()


class SceneRow(TypedDict):
    title: str
    prompt: str
    about: str


class SheetRow(TypedDict):
    name: str
    purpose: str  # empty until the teacher has chosen
    modes: tuple[str, ...]  # which of "practice" and "hand-in" are offered to students
    about: str


class CourseState(TypedDict):
    scenes: list[SceneRow]
    sheets: list[SheetRow]
    quantities: Options  # what a worksheet can ask for
    networks: Options  # what a worksheet can be about
    longest_title: int
    longest_prompt: int
    limit: int  # the size of the largest file that can be opened, in bytes
    on_binder: bool  # whether the server is a temporary one, from the Binder service
    fault: str
    place: Whereabouts | None  # None while a scene is being opened


def course_state(snapshot: Snapshot, view: View) -> CourseState:
    changes = "weight changes" if snapshot.working.shows_changes else "gradients"
    quantities = {"net": "net inputs", "activation": "activities", "error": "errors"}
    quantities |= {"delta": "deltas", "change": changes, "new": "new weights"}
    return CourseState(
        scenes=[scene_row(scene) for scene in view.own.scenes],
        sheets=[sheet_row(sheet) for sheet in view.own.sheets],
        quantities=list(quantities.items()),
        networks=network_options(snapshot),
        longest_title=LONGEST_TITLE,
        longest_prompt=LONGEST_PROMPT,
        limit=course_file.MOST_BYTES,
        on_binder=on_binder(),
        fault=view.notice,
        place=None if OPENING in snapshot.jobs else whereabouts(snapshot, view),
    )


def network_options(snapshot: Snapshot) -> Options:
    network, batch_size = f"this {dashed(snapshot.network.sizes)} network", len(snapshot.step.error)
    options = [("pattern", network)]
    if batch_size > 1:
        example = snapshot.working.example_in_words(snapshot.pattern)
        options = [("pattern", f"{network}, for {example}")]
    if 1 < batch_size <= MOST_PATTERNS:
        options.append(("batch", f"{network}, for all {batch_size} patterns"))
    return [*options, ("standard", "the standard 2-2-1 sheet")]


def scene_row(scene: Scene) -> SceneRow:
    epoch = scene.updates // scene.plan.schedule.per_epoch
    about = f"{data_label(scene.plan.data)}, epoch {epoch:,}, {PAGE_LABELS[scene.view]}"
    return SceneRow(title=scene.title, prompt=scene.prompt, about=about)


def sheet_row(sheet: Sheet) -> SheetRow:
    about = ["the standard 2-2-1"]
    if sheet.plan:
        about = [dashed(sheet.plan.start.sizes), count(len(sheet.plan.data), "pattern")]
    is_personal = sheet.personal or sheet.purpose == PRACTICE
    about.append("personal numbers" if is_personal else "the same numbers for all")
    about.append("with formulas" if sheet.formulas else "no formulas")
    return SheetRow(
        name=sheet.name, purpose=sheet.purpose or "", modes=sheet.modes, about=", ".join(about)
    )


def set_course(viewer: Viewer, course: Course) -> str:
    text = course_file.to_text(course)  # this comes first, because it may refuse the course
    viewer.view = replace(viewer.view, own=course)
    return text


def set_scenes(viewer: Viewer, scenes: Sequence[Scene]) -> str:
    return set_course(viewer, replace(viewer.view.own, scenes=tuple(scenes)))


def set_sheets(viewer: Viewer, sheets: Sequence[Sheet]) -> str:
    return set_course(viewer, replace(viewer.view.own, sheets=tuple(sheets)))


@COMMANDS.add
def recall_course(viewer: Viewer, text: str) -> bool:
    """Load the browser's stored course. If nothing differs, a lecture keeps its place."""
    if text != course_file.to_text(viewer.view.own):
        viewer.view = replace(viewer.view, own=course_file.from_text(text))
    return True


@COMMANDS.add
def add_course(viewer: Viewer, text: str) -> str:
    """Add a file's scenes and worksheets to the teacher's own course."""
    own, new = viewer.view.own, course_file.from_text(text)
    known = [scene_to_parts(scene) for scene in own.scenes]
    scenes = [scene for scene in new.scenes if scene_to_parts(scene) not in known]
    sheets = []
    for sheet in new.sheets:
        existing = own.sheet_named(sheet.name)
        if existing is None:
            sheets.append(sheet)
        elif sheet_to_parts(existing) != sheet_to_parts(sheet):
            raise ValueError(f"You have another worksheet called “{sheet.name}”. Remove it first.")
    return set_course(viewer, Course((*own.scenes, *scenes), (*own.sheets, *sheets)))


def own_scene(viewer: Viewer, index: int) -> Scene:
    scenes = viewer.view.own.scenes
    return scenes[validation.whole_number(index, "scene's place", 0, len(scenes) - 1)]


def own_sheet(viewer: Viewer, name: str) -> Sheet:
    sheet = viewer.view.own.sheet_named(name)
    if sheet is None:
        raise ValueError(f"There is no longer a worksheet called “{name}”.")
    return sheet


def with_wording(scene: Scene, title: str, prompt: str) -> Scene:
    if not title.strip():
        raise ValueError("Give the scene a title.")
    return with_part(with_part(scene, "title", title), "prompt", prompt)


@COMMANDS.add
def save_scene(viewer: Viewer, title: str, prompt: str) -> str:
    snapshot, view = viewer.snapshot, viewer.view
    pictures = view.panels or PAGES[view.page].pictures
    tried = current_entry(snapshot, view.entry).texts if shows_new_input(snapshot, view) else []
    pins = [run for run in other_runs(snapshot) if run in snapshot.comparisons.pins]
    scene = replace(
        scene_of_run(snapshot.timeline, snapshot.state.updates),
        pins=tuple(scene_of_run(pin, pin.end.updates) for pin in pins),
        phase=snapshot.focus.phase,
        view=view.page,
        by=view.step_size,
        show_all=matrix_layout_of(snapshot, view) is MatrixLayout.ALL,
        pattern=snapshot.pattern,
        selected=snapshot.selected,
        equation=snapshot.equation_place.phase,
        pictures=view.pictures,
        tried=tuple(tried),
        studies=tuple(kind for kind in snapshot.studies if kind in pictures),
    )
    return set_scenes(viewer, [*view.own.scenes, with_wording(scene, title, prompt)])


@COMMANDS.add
def reword_scene(viewer: Viewer, index: int, part: str, text: str) -> str:
    old, scenes = own_scene(viewer, index), list(viewer.view.own.scenes)
    if validation.choice(part, "part of a scene", ("title", "prompt")) == "title":
        scenes[index] = with_wording(old, text, old.prompt)
    else:
        scenes[index] = with_wording(old, old.title, text)
    if viewer.view.scene is old:
        viewer.view = replace(viewer.view, scene=scenes[index], prompt=scenes[index].prompt)
    return set_scenes(viewer, scenes)


@COMMANDS.add
def move_scene(viewer: Viewer, index: int, to: int) -> str:
    scene, scenes = own_scene(viewer, index), list(viewer.view.own.scenes)
    scenes.remove(scene)
    scenes.insert(max(to, 0), scene)
    return set_scenes(viewer, scenes)


@COMMANDS.add
def remove_scene(viewer: Viewer, index: int) -> str:
    removed = own_scene(viewer, index)
    return set_scenes(viewer, [scene for scene in viewer.view.own.scenes if scene is not removed])


@COMMANDS.add
def open_own_scene(viewer: Viewer, index: int) -> None:
    show_scene(viewer, own_scene(viewer, index))


@COMMANDS.add
def link_to_scene(viewer: Viewer, index: int, page: str | None) -> Link:
    try:
        query = links.scene_query(own_scene(viewer, index))
    except ValueError as error:
        return Link(note=str(error))
    return link_with_note(address_for_a_class(query, page), "It opens this scene, with its prompt.")


@COMMANDS.add
def save_sheet(
    viewer: Viewer,
    name: str,
    purpose: str,
    ask: list[str],
    formulas: bool,
    personal: bool,
    which: str,
) -> str:
    """Add a worksheet that asks for the quantities in `ask`.

    `which` is "standard", or for this network, "batch" or "pattern" (one example). If `personal` is
    set, each student gets different weights.
    """
    sheet = standard_sheet(name)
    if which != "standard":
        choices = {"formulas": formulas, "personal": personal, "whole_batch": which == "batch"}
        sheet = sheet_for_update(viewer.snapshot, name, ask, **choices)
    if viewer.view.own.sheet_named(sheet.name):
        raise ValueError(f"You already have a worksheet called “{sheet.name}”.")
    # Making a paper or a link may fail, and the teacher should learn of that before saving.
    Paper("anyone", sheet)
    links.sheet_query(sheet, max(WORKSHEET_MODES, key=len))  # the longest link
    return set_sheets(viewer, [*viewer.view.own.sheets, with_purpose(sheet, purpose)])


def with_purpose(sheet: Sheet, purpose: str) -> Sheet:
    if not purpose:
        raise ValueError("Choose what the worksheet is for: practice, homework or an exam.")
    return replace(sheet, purpose=validation.choice(purpose, "purpose", PURPOSES))


@COMMANDS.add
def set_purpose(viewer: Viewer, name: str, purpose: str) -> str:
    old, sheets = own_sheet(viewer, name), list(viewer.view.own.sheets)
    sheets[sheets.index(old)] = with_purpose(old, purpose)
    return set_sheets(viewer, sheets)


@COMMANDS.add
def remove_sheet(viewer: Viewer, name: str) -> str:
    removed = own_sheet(viewer, name)
    return set_sheets(viewer, [sheet for sheet in viewer.view.own.sheets if sheet is not removed])


@COMMANDS.add
def link_to_sheet(viewer: Viewer, name: str, mode: str, page: str | None) -> Link:
    sheet = own_sheet(viewer, name)
    query = links.sheet_query(sheet, validation.choice(mode, "worksheet", sheet.modes))
    notes = {
        HAND_IN: "Students get a file to hand in. To mark those, you will need your course file.",
        PRACTICE: "It gives feedback and a worked solution, for weights that are never marked.",
    }
    return link_with_note(address_for_a_class(query, page), notes[mode])


@COMMANDS.add
def print_sheet(viewer: Viewer, name: str, variants: str, keys: bool) -> str:
    """Return the HTML of that many variants of a worksheet, or with `keys`, their answer keys."""
    wanted = validation.whole_number(read_count(variants), "number of variants", 1)
    return printable_html(own_sheet(viewer, name), wanted, keys=keys)
