"""Commands with which a teacher makes a course. Those that change it return its text, to keep."""

from collections.abc import Sequence
from dataclasses import replace

from ...engine import validation
from ...experiment.course import (
    HAND_IN,
    MODES,
    PAGES,
    PRACTICE,
    PURPOSES,
    Course,
    Numbers,
    Scene,
    Sheet,
    sheet_of,
    standard_sheet,
)
from ...experiment.plan import same_source
from ...experiment.settings.parsing import read_count
from ...formats import course_file, links
from ...formats.links import address_for_a_class
from ...formats.scene_json import scene_of_run, scene_to_parts, sheet_to_parts, with_part
from ...teaching.worksheets.paper import Paper
from ...teaching.worksheets.printing import printed
from ..share.save_and_share import Link, noted
from ..shared.commands import command
from ..shared.layout import is_trying, numbers_on_show
from ..shared.new_input import entry_for
from ..shared.view_state import Viewer
from .lecture import show_scene


def keep(viewer: Viewer, course: Course) -> str:
    text = course_file.to_text(course)  # first, since it may refuse
    viewer.view = replace(viewer.view, own=course)
    return text


def with_scenes(viewer: Viewer, scenes: Sequence[Scene]) -> str:
    return keep(viewer, replace(viewer.view.own, scenes=tuple(scenes)))


def with_sheets(viewer: Viewer, sheets: Sequence[Sheet]) -> str:
    return keep(viewer, replace(viewer.view.own, sheets=tuple(sheets)))


@command
def recall_course(viewer: Viewer, text: str) -> bool:
    """As the browser has it. If nothing differs, a lecture keeps its place."""
    if text != course_file.to_text(viewer.view.own):
        viewer.view = replace(viewer.view, own=course_file.from_text(text))
    return True


@command
def add_course(viewer: Viewer, text: str) -> str:
    """A file's scenes and worksheets join those that are here."""
    own, new = viewer.view.own, course_file.from_text(text)
    had = [scene_to_parts(scene) for scene in own.scenes]
    scenes = [scene for scene in new.scenes if scene_to_parts(scene) not in had]
    sheets = []
    for sheet in new.sheets:
        namesake = own.sheet_named(sheet.name)
        if namesake is None:
            sheets.append(sheet)
        elif sheet_to_parts(namesake) != sheet_to_parts(sheet):
            raise ValueError(f"You have another worksheet called “{sheet.name}”. Remove it first.")
    return keep(viewer, Course((*own.scenes, *scenes), (*own.sheets, *sheets)))


def own_scene(viewer: Viewer, place: int) -> Scene:
    scenes = viewer.view.own.scenes
    return scenes[validation.whole(place, "scene's place", 0, len(scenes) - 1)]


def own_sheet(viewer: Viewer, name: str) -> Sheet:
    sheet = viewer.view.own.sheet_named(name)
    if sheet is None:
        raise ValueError(f"There is no longer a worksheet called “{name}”.")
    return sheet


def worded(scene: Scene, title: str, prompt: str) -> Scene:
    if not title.strip():
        raise ValueError("Give the scene a title.")
    return with_part(with_part(scene, "title", title), "prompt", prompt)


@command
def save_scene(viewer: Viewer, title: str, prompt: str) -> str:
    now, view = viewer.snapshot, viewer.view
    pictures = view.panels or PAGES[view.page].pictures
    pins = [pin for pin in now.comparisons.pins if same_source(pin.plan.source, now.plan.source)]
    scene = replace(
        scene_of_run(now.timeline, now.state.updates),
        pins=tuple(scene_of_run(pin, pin.end.updates) for pin in pins),
        phase=now.focus.phase,
        view=view.page,
        by=view.by,
        show_all=numbers_on_show(now, view) is Numbers.ALL,
        log_scale=view.log_scale,
        pattern=now.pattern,
        selected=now.selected,
        equation=now.equation_place.phase,
        traces=view.traces,
        hidden_axes=view.hidden_axes,
        pairs=view.pairs,
        reach=view.reach,
        tries=view.tries,
        tried=tuple(entry_for(now, view.entry).texts) if is_trying(now, view) else (),
        studies=tuple(kind for kind in now.studies if kind in pictures),
    )
    return with_scenes(viewer, [*view.own.scenes, worded(scene, title, prompt)])


@command
def reword_scene(viewer: Viewer, place: int, part: str, text: str) -> str:
    old, scenes = own_scene(viewer, place), list(viewer.view.own.scenes)
    if validation.choice(part, "part of a scene", ("title", "prompt")) == "title":
        scenes[place] = worded(old, text, old.prompt)
    else:
        scenes[place] = worded(old, old.title, text)
    if viewer.view.scene is old:
        viewer.view = replace(viewer.view, scene=scenes[place], prompt=scenes[place].prompt)
    return with_scenes(viewer, scenes)


@command
def move_scene(viewer: Viewer, place: int, to: int) -> str:
    scene, scenes = own_scene(viewer, place), list(viewer.view.own.scenes)
    scenes.remove(scene)
    scenes.insert(max(to, 0), scene)
    return with_scenes(viewer, scenes)


@command
def remove_scene(viewer: Viewer, place: int) -> str:
    gone = own_scene(viewer, place)
    return with_scenes(viewer, [scene for scene in viewer.view.own.scenes if scene is not gone])


@command
def open_own_scene(viewer: Viewer, place: int) -> None:
    show_scene(viewer, own_scene(viewer, place))


@command
def link_to_scene(viewer: Viewer, place: int, page: str | None) -> Link:
    try:
        query = links.scene_query(own_scene(viewer, place))
    except ValueError as error:
        return Link(note=str(error))
    return noted(address_for_a_class(query, page), "It opens this scene, with its prompt.")


@command
def save_sheet(
    viewer: Viewer,
    name: str,
    purpose: str,
    ask: list[str],
    formulas: bool,
    personal: bool,
    which: str,
) -> str:
    """`which` is "standard", or this network for its whole "batch" or for one "pattern"."""
    sheet = standard_sheet(name)
    if which != "standard":
        choices = {"formulas": formulas, "personal": personal, "whole_batch": which == "batch"}
        sheet = sheet_of(viewer.snapshot, name, ask, **choices)
    if viewer.view.own.sheet_named(sheet.name):
        raise ValueError(f"You already have a worksheet called “{sheet.name}”.")
    # Each may refuse, and it is better to hear of that now.
    Paper("anyone", sheet)
    links.sheet_query(sheet, max(MODES, key=len))
    return with_sheets(viewer, [*viewer.view.own.sheets, with_purpose(sheet, purpose)])


def with_purpose(sheet: Sheet, purpose: str) -> Sheet:
    if not purpose:
        raise ValueError("Choose what the worksheet is for: practice, homework or an exam.")
    return replace(sheet, purpose=validation.choice(purpose, "purpose", PURPOSES))


@command
def set_purpose(viewer: Viewer, name: str, purpose: str) -> str:
    old, sheets = own_sheet(viewer, name), list(viewer.view.own.sheets)
    sheets[sheets.index(old)] = with_purpose(old, purpose)
    return with_sheets(viewer, sheets)


@command
def remove_sheet(viewer: Viewer, name: str) -> str:
    gone = own_sheet(viewer, name)
    return with_sheets(viewer, [sheet for sheet in viewer.view.own.sheets if sheet is not gone])


@command
def link_to_sheet(viewer: Viewer, name: str, mode: str, page: str | None) -> Link:
    sheet = own_sheet(viewer, name)
    query = links.sheet_query(sheet, validation.choice(mode, "worksheet", sheet.modes))
    notes = {
        HAND_IN: "Students get a file to hand in. To mark those, you will need your course file.",
        PRACTICE: "It gives feedback and a worked solution, for weights that are never marked.",
    }
    return noted(address_for_a_class(query, page), notes[mode])


@command
def print_sheet(viewer: Viewer, name: str, variants: str, keys: bool) -> str:
    wanted = validation.whole(read_count(variants), "number of variants", 1)
    return printed(own_sheet(viewer, name), wanted, keys=keys)
