"""A course file holds a teacher's scenes and worksheets as readable JSON; see docs/files.md.

A scene is an experiment at one moment, with the page that shows it. A `Sheet` is a worksheet. This
module also loads the scenes that a link can ask for by name: the built-in ones in scenes.json, and
those of the hosted course, which the teacher published with this server or site.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ..data.file_io import read_bytes
from ..engine import validation
from ..engine.keywords import LabKeywords
from ..experiment.course import PURPOSES, Course, Scene, Sheet
from ..experiment.plan import Source, checked_source
from .json_file import DAMAGE_ERRORS, Json, parse_file
from .scene_json import (
    UncheckedParts,
    check_scene,
    scene_to_parts,
    sheet_from_parts,
    sheet_to_parts,
    strict_scene_from_parts,
)

FORMAT, VERSION = "backprop-lab course", 2
MOST_BYTES, MOST_ITEMS = 2_000_000, 100  # the browser keeps a course in a store of only 5 MB
HOSTED_COURSE_VARIABLE = "BACKPROP_LAB_SCENES"  # this environment variable holds the file's path


def to_text(course: Course) -> str:
    """Write the course with each key on a line of its own, so that it is easy to edit."""

    def list_text(items: Sequence[Mapping[str, object]]) -> str:
        return "[" + ",".join(f"\n  {{\n{object_lines(item)}\n  }}" for item in items) + "\n ]"

    def object_lines(parts: Mapping[str, object]) -> str:
        pairs = ((name, json.dumps(value, ensure_ascii=False)) for name, value in parts.items())
        return ",\n".join(f'   "{name}": {text}' for name, text in pairs)

    scenes = list_text([scene_to_parts(scene) for scene in course.scenes])
    sheets = list_text([_sheet_to_json(sheet) for sheet in course.sheets])
    text = (
        f'{{\n "format": "{FORMAT}",\n "version": {VERSION},\n'
        f' "scenes": {scenes},\n "worksheets": {sheets}\n}}\n'
    )
    if len(text.encode()) > MOST_BYTES or len(course.scenes + course.sheets) > MOST_ITEMS:
        raise ValueError(
            f"A course holds {MOST_ITEMS} scenes and worksheets, and {MOST_BYTES / 1e6:g} MB. "
            "For large data, save the experiment as a file."
        )
    return text


def from_text(raw: bytes | str, *, is_built_in: bool = False) -> Course:
    """Read a course. Built-in scenes skip the slow checks, which the tests do for them."""
    content = parse_file(raw, FORMAT, VERSION, MOST_BYTES)
    validation.names(content, "key of a course file", ("format", "version", "scenes", "worksheets"))
    scenes, sheets = [], []
    for number, parts in enumerate(_objects_under(content, "scenes"), 1):
        try:
            scene = strict_scene_from_parts(parts)
            if not is_built_in:
                check_scene(scene)
        except ValueError as error:
            raise ValueError(f"Scene {number} of the course cannot be read. {error}") from None
        scenes.append(replace(scene, title=scene.title or f"Scene {number}"))
    for number, parts in enumerate(_objects_under(content, "worksheets"), 1):
        try:
            sheets.append(_sheet_from_json(parts))
        except DAMAGE_ERRORS as error:
            raise ValueError(f"Worksheet {number} of the course cannot be read. {error}") from None
    if len({sheet.key for sheet in sheets}) < len(sheets):
        raise ValueError("Two of the course's worksheets have the same name.")
    return Course(tuple(scenes), tuple(sheets))


def _sheet_to_json(sheet: Sheet) -> Mapping[str, object]:
    """Add the purpose (practice, homework or exam), which a link to the worksheet leaves out."""
    return {"sheet": sheet.name, "purpose": sheet.purpose, **sheet_to_parts(sheet)}


def _sheet_from_json(saved: UncheckedParts) -> Sheet:
    parts = dict(saved)
    purpose = parts.pop("purpose", None)  # version 1 has none
    if purpose is not None:
        purpose = validation.choice(purpose, "purpose", PURPOSES)
    return replace(sheet_from_parts(parts), purpose=purpose)


def _objects_under(content: Json, key: str) -> list[UncheckedParts]:
    items = content.get(key, [])
    is_list_of_objects = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    if not is_list_of_objects or len(items) > MOST_ITEMS:
        raise ValueError(f"A course's {key} are a list of up to {MOST_ITEMS} objects.")
    return list(items)


def read_course(path: str | Path) -> Course:
    return from_text(read_bytes(path, MOST_BYTES))


@cache
def built_in_scenes() -> dict[str, Scene]:
    """Return the built-in scenes by name. A scene of a failure has the name of its diagnosis."""
    course = from_text(Path(__file__).with_name("scenes.json").read_bytes(), is_built_in=True)
    return {scene.name: scene for scene in course.scenes}


def hosted_course() -> Course:
    path = os.environ.get(HOSTED_COURSE_VARIABLE)
    return Course() if path is None else _published_course(path)


@cache
def _published_course(path: str) -> Course:
    """Read the hosted course, and give each scene a name for links, from its title if need be."""
    course = read_course(path).published()
    named: dict[str, Scene] = {}
    for scene in course.scenes:
        name = scene.name or "-".join(re.findall(r"\w+", scene.title.lower())) or "scene"
        while name in named or name in built_in_scenes():
            name += "-2"
        named[name] = replace(scene, name=name)
    return replace(course, scenes=tuple(named.values()))


def scenes_by_name(hosted: Course) -> dict[str, Scene]:
    return {scene.name: scene for scene in hosted.scenes} | built_in_scenes()


class SceneKeywords(LabKeywords, total=False):
    dataset: Source


def scene(name: str) -> SceneKeywords:
    """Return a built-in scene as keywords for a Lab: `Lab(**scene("stuck"))`."""
    built_in = built_in_scenes()[validation.choice(name, "scene", built_in_scenes())]
    return {"dataset": checked_source(built_in.source), **built_in.settings}
