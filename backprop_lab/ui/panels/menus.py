"""The menus of problems, of scenes and of files."""

from typing import TypedDict

from ...engine.dataset import Dataset
from ...experiment.plan import same_source
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from ...formats import experiment_file
from ...formats.address import on_binder
from ...formats.known_scenes import scenes_by_name
from .cards import Card
from .preview import UploadState, upload_state

TEACHERS = "From your teacher"


class PickerState(TypedDict):
    has_brand: bool  # the product's name stands before it
    title: str
    name: str | None
    upload: UploadState


def picker(now: Snapshot, view: View) -> PickerState:
    source = now.plan.source
    return PickerState(
        has_brand=not view.panels,
        title=now.data.name,
        name=source if isinstance(source, str) else None,
        upload=upload_state(view.upload),
    )


class ScenesState(TypedDict):
    scenes: list[Card]
    has_a_lecture: bool  # the first of them are the teacher's
    sheets: list[tuple[str, tuple[str, ...]]]  # the teacher's: each one's name, and its modes


def scenes(now: Snapshot, view: View) -> ScenesState:
    cards = [
        Card(name=name, group=scene.group or TEACHERS, title=scene.title, sentence=scene.prompt)
        for name, scene in scenes_by_name(view.hosted).items()
    ]
    sheets = [(sheet.name, sheet.modes) for sheet in view.hosted.sheets]
    return ScenesState(scenes=cards, has_a_lecture=bool(view.hosted.scenes), sheets=sheets)


class FilesState(TypedDict):
    has_menu: bool  # or it only keeps the experiment, and offers it back
    limit: int
    on_binder: bool
    running: bool
    fresh: bool  # there is something that the browser has not been given to keep
    fresh_data: bool  # and it is the user's own data


def files(now: Snapshot, view: View) -> FilesState:
    source, kept = now.plan.source, view.kept
    return FilesState(
        has_menu="files" in view.controls,
        limit=experiment_file.MOST_BYTES,
        on_binder=on_binder(),
        running=now.running,
        fresh=now.state is not kept.state or now.plan is not kept.plan,
        fresh_data=isinstance(source, Dataset) and not same_source(source, kept.plan.source),
    )
