"""The scenes that an address can ask for by name: our own, and those of the host."""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast

from ..engine import checks
from ..engine.keywords import LabKeywords
from ..experiment.course import Course, Scene
from ..experiment.plan import Source, checked_source
from .course_file import from_text, read_course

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
    found = our_scenes()[checks.choice(name, "scene", our_scenes())]
    return cast(SceneKeywords, {"dataset": checked_source(found.source), **found.settings})
