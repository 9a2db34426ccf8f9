"""A teacher's scenes and worksheets as one readable file. docs/files.md describes it.

The scenes that an address can ask for by name: our own, and those of the host.
"""

import json
import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast

from ..data.file_io import read_bytes
from ..engine import validation
from ..engine.keywords import LabKeywords
from ..experiment.course import PURPOSES, Course, Scene, Sheet
from ..experiment.plan import Source, checked_source
from .json_file import DAMAGE, Json, parse
from .scene_json import (
    check_scene,
    scene_from_parts,
    scene_to_parts,
    sheet_from_parts,
    sheet_to_parts,
)

FORMAT, VERSION = "backprop-lab course", 2
MOST_BYTES, MOST_ITEMS = 2_000_000, 100  # the browser keeps it, in a store of 5 MB


def to_text(course: Course) -> str:
    """Each part has a line of its own."""

    def laid_out(items: list[Json]) -> str:
        return "[" + ",".join(f"\n  {{\n{lines(item)}\n  }}" for item in items) + "\n ]"

    def lines(parts: Json) -> str:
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


def from_text(raw: bytes | str, *, is_ours: bool = False) -> Course:
    """Our own scenes are tested beforehand, so nobody need wait while they are checked."""
    content = parse(raw, FORMAT, VERSION, MOST_BYTES)
    validation.names(content, "key of a course file", ("format", "version", "scenes", "worksheets"))
    scenes, sheets = [], []
    for n, parts in enumerate(_listed(content, "scenes"), 1):
        try:
            scene, complaints = scene_from_parts(parts)
            if complaints:
                raise ValueError(complaints[0])
            if not is_ours:
                check_scene(scene)
        except ValueError as error:
            raise ValueError(f"Scene {n} of the course cannot be read. {error}") from None
        scenes.append(replace(scene, title=scene.title or f"Scene {n}"))
    for n, parts in enumerate(_listed(content, "worksheets"), 1):
        try:
            sheets.append(_sheet_from_json(parts))
        except DAMAGE as error:
            raise ValueError(f"Worksheet {n} of the course cannot be read. {error}") from None
    if len({sheet.key for sheet in sheets}) < len(sheets):
        raise ValueError("Two of the course's worksheets have the same name.")
    return Course(tuple(scenes), tuple(sheets))


def _sheet_to_json(sheet: Sheet) -> Json:
    """Only the course file has the purpose. A link is for one mode, whatever the purpose."""
    return {"sheet": sheet.name, "purpose": sheet.purpose} | sheet_to_parts(sheet)


def _sheet_from_json(saved: Json) -> Sheet:
    parts = dict(saved)
    purpose = parts.pop("purpose", None)  # version 1 has none
    if purpose is not None:
        purpose = validation.choice(purpose, "purpose", PURPOSES)
    return replace(sheet_from_parts(parts), purpose=purpose)


def _listed(content: Json, key: str) -> list[Json]:
    items = content.get(key, [])
    is_sound = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    if not is_sound or len(items) > MOST_ITEMS:
        raise ValueError(f"A course's {key} are a list of up to {MOST_ITEMS} objects.")
    return list(items)


def read_course(path: str | Path) -> Course:
    return from_text(read_bytes(path, MOST_BYTES))


HOSTED = "BACKPROP_LAB_SCENES"  # the variable that names the file of a site or a server


@cache
def our_scenes() -> dict[str, Scene]:
    """Each way to fail is named after the diagnosis that it earns."""
    course = from_text(Path(__file__).with_name("scenes.json").read_bytes(), is_ours=True)
    return {scene.name: scene for scene in course.scenes}


def hosted_course() -> Course:
    return _named(os.environ[HOSTED]) if HOSTED in os.environ else Course()


@cache
def _named(path: str) -> Course:
    """Each scene gets a name for addresses: its own, or else one made from its title."""
    course = read_course(path).published()
    named: dict[str, Scene] = {}
    for scene in course.scenes:
        name = scene.name or "-".join(re.findall(r"\w+", scene.title.lower())) or "scene"
        while name in named or name in our_scenes():
            name += "-2"
        named[name] = replace(scene, name=name)
    return replace(course, scenes=tuple(named.values()))


def scenes_by_name(hosted: Course) -> dict[str, Scene]:
    return {scene.name: scene for scene in hosted.scenes} | our_scenes()


class SceneKeywords(LabKeywords, total=False):
    dataset: Source


def scene(name: str) -> SceneKeywords:
    """Keywords for a Lab: `Lab(**scene("stuck"))`."""
    found = our_scenes()[validation.choice(name, "scene", our_scenes())]
    return cast(SceneKeywords, {"dataset": checked_source(found.source), **found.settings})
