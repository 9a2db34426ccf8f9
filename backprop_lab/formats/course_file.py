"""A course file holds a teacher's scenes and worksheets as readable JSON; see docs/files.md.

This module also loads the scenes that an address can ask for by name: the built-in ones in
scenes.json, and those of the host.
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
HOSTED_COURSE_VARIABLE = (
    "BACKPROP_LAB_SCENES"  # this environment variable names the host's course file
)


def to_text(course: Course) -> str:
    """Write the course with each part on a line of its own, so that it is easy to edit."""

    def laid_out(items: Sequence[Mapping[str, object]]) -> str:
        return "[" + ",".join(f"\n  {{\n{lines(item)}\n  }}" for item in items) + "\n ]"

    def lines(parts: Mapping[str, object]) -> str:
        pairs = ((name, json.dumps(value, ensure_ascii=False)) for name, value in parts.items())
        return ",\n".join(f'   "{name}": {text}' for name, text in pairs)

    scenes = laid_out([scene_to_parts(scene) for scene in course.scenes])
    sheets = laid_out([_sheet_to_json(sheet) for sheet in course.sheets])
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
    """Read a course. Built-in scenes skip the slow checks, because the tests have made them."""
    content = parse_file(raw, FORMAT, VERSION, MOST_BYTES)
    validation.names(content, "key of a course file", ("format", "version", "scenes", "worksheets"))
    scenes, sheets = [], []
    for number, parts in enumerate(_listed(content, "scenes"), 1):
        try:
            scene = strict_scene_from_parts(parts)
            if not is_built_in:
                check_scene(scene)
        except ValueError as error:
            raise ValueError(f"Scene {number} of the course cannot be read. {error}") from None
        scenes.append(replace(scene, title=scene.title or f"Scene {number}"))
    for number, parts in enumerate(_listed(content, "worksheets"), 1):
        try:
            sheets.append(_sheet_from_json(parts))
        except DAMAGE_ERRORS as error:
            raise ValueError(f"Worksheet {number} of the course cannot be read. {error}") from None
    if len({sheet.key for sheet in sheets}) < len(sheets):
        raise ValueError("Two of the course's worksheets have the same name.")
    return Course(tuple(scenes), tuple(sheets))


def _sheet_to_json(sheet: Sheet) -> Mapping[str, object]:
    """Only a course file has the purpose. A link is for one mode, whatever the purpose."""
    return {"sheet": sheet.name, "purpose": sheet.purpose, **sheet_to_parts(sheet)}


def _sheet_from_json(saved: UncheckedParts) -> Sheet:
    parts = dict(saved)
    purpose = parts.pop("purpose", None)  # version 1 has none
    if purpose is not None:
        purpose = validation.choice(purpose, "purpose", PURPOSES)
    return replace(sheet_from_parts(parts), purpose=purpose)


def _listed(content: Json, key: str) -> list[UncheckedParts]:
    items = content.get(key, [])
    is_sound = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    if not is_sound or len(items) > MOST_ITEMS:
        raise ValueError(f"A course's {key} are a list of up to {MOST_ITEMS} objects.")
    return list(items)


def read_course(path: str | Path) -> Course:
    return from_text(read_bytes(path, MOST_BYTES))


@cache
def built_in_scenes() -> dict[str, Scene]:
    """Return the built-in scenes by name. A way to fail is named after its diagnosis."""
    course = from_text(Path(__file__).with_name("scenes.json").read_bytes(), is_built_in=True)
    return {scene.name: scene for scene in course.scenes}


def hosted_course() -> Course:
    return (
        _published_course(os.environ[HOSTED_COURSE_VARIABLE])
        if HOSTED_COURSE_VARIABLE in os.environ
        else Course()
    )


@cache
def _published_course(path: str) -> Course:
    """Read a host's course, and give each scene a name for addresses, from its title if need be."""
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
