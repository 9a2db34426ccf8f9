"""Commands to save, open, link and export; and for the copy that the browser keeps."""

import time
from dataclasses import replace
from html import escape
from typing import NotRequired, TypedDict

from ...engine.training_loop import State
from ...experiment.course import Numbers
from ...experiment.plan import same_source
from ...experiment.run_comparison import changes_made
from ...experiment.snapshot import Snapshot
from ...experiment.studies import OPENING
from ...experiment.timeline import Timeline
from ...formats import links
from ...formats.course_file import scenes_by_name
from ...formats.export import export_of
from ...formats.json_file import compact
from ...formats.links import address
from ...formats.run_file import ExperimentFile, to_text
from ...formats.run_json import data_to_json
from ...formats.scene_json import BLANK, scene_at_start
from ..shared.commands import command
from ..shared.layout import CONTROLS, CONTROLS_WITH_PANELS, numbers_on_show, pictures_on_show
from ..shared.view_state import View, Viewer

# The browser's copy is sent again and again, so it has fewer checkpoints than a file.
MOST_KEPT_CHECKPOINTS, KEPT_CHECKPOINT_BYTES = 128, 1_000_000


class Link(TypedDict):
    text: NotRequired[str]  # an address, or a snippet that holds one
    note: str


class Copy(TypedDict):
    label: str
    run: str
    data: NotRequired[str]  # empty for a problem of the catalogue
    data_number: int
    restored: str


@command
def receive(viewer: Viewer, at: int, encoded: str) -> bool:
    return viewer.inbox.add(at, encoded)


@command
def refuse(viewer: Viewer, reason: str) -> None:
    """For a file that the page would not even send."""
    raise ValueError(reason)


@command
def save(viewer: Viewer) -> tuple[str, str]:
    return "experiment.json", to_text(viewer.snapshot)


@command
def export(viewer: Viewer, kind: str) -> tuple[str, str]:
    file_name, text = export_of(kind)
    return time.strftime(file_name), text(viewer.snapshot)


@command
def open_file(viewer: Viewer, copy_id: str) -> None:
    """The inbox holds a file, or one of the browser's copies.

    The present run stays until the other is ready. The page then keeps that one under `copy_id`.
    """
    file = ExperimentFile(viewer.inbox.take())

    def take_up(timeline: Timeline, state: State) -> None:
        viewer.experiment.pause()
        viewer.experiment.take_up(timeline, state)
        kept = replace(viewer.view.kept, restored=copy_id)
        viewer.view = replace(viewer.view.for_another_problem(), kept=kept)

    viewer.experiment.pause()
    viewer.experiment.begin(OPENING, file.opening(take_up))


@command
def keep(viewer: Viewer, data_number: int | None) -> Copy | None:
    """The run for the browser to keep; and the data, unless it has those of this number already."""
    now, kept = viewer.snapshot, viewer.view.kept
    source = now.plan.source
    if not same_source(source, kept.plan.source):
        kept = replace(kept, data_number=kept.data_number + 1)
    viewer.view = replace(viewer.view, kept=replace(kept, plan=now.plan, state=now.state))
    if now.settings.rule:
        return None
    most = min(MOST_KEPT_CHECKPOINTS, KEPT_CHECKPOINT_BYTES // now.timeline.state_bytes + 1)
    copy = Copy(
        label=f"{now.data.name}, epoch {now.epoch:,}",
        run=to_text(now, with_data=False, most_checkpoints=most),
        data_number=kept.data_number,
        restored=kept.restored,
    )
    if data_number != kept.data_number:
        copy["data"] = "" if isinstance(source, str) else compact(data_to_json(source))
    return copy


@command
def make_link(viewer: Viewer, page: str | None) -> Link:
    return link_to(viewer.snapshot, viewer.view, page)


@command
def make_snippet(viewer: Viewer, page: str) -> Link:
    """HTML for a frame that holds the panels on show."""
    now, view = viewer.snapshot, viewer.view
    numbers, panels = numbers_on_show(now, view), pictures_on_show(now, view)
    if numbers is not Numbers.NONE:
        panels.append("matrices")
    controls = view.controls if view.panels else CONTROLS_WITH_PANELS
    alone = replace(view, panels=tuple(panels), controls=controls, numbers=numbers)
    found = link_to(now, alone, page)
    if "text" in found:
        height = 480 if numbers is Numbers.NONE else 640
        if view.scene or view.prompt:
            height += 80  # for up to three lines of the prompt
        found["text"] = (
            f'<iframe src="{escape(found["text"])}" title="backprop lab" width="100%" '
            f'height="{height}" style="border:0"></iframe>'
        )
    return found


def link_to(now: Snapshot, view: View, page: str | None) -> Link:
    scene, base = scene_at_start(now.plan), BLANK
    if view.scene:  # its prompt and its picture go with it
        at_start = replace(view.scene, updates=0, changes={}, phase=None)
        scene = replace(at_start, source=scene.source, settings=scene.settings)
        known = scenes_by_name(view.hosted).get(scene.name)
        if known and same_source(known.source, scene.source):
            base = known
    try:
        found = address(links.scene_query(scene, base, **view_query(view)), page)
    except ValueError as error:
        return Link(note=str(error))
    note = "It opens this problem and these settings, at the start of the run."
    if changes_made(now.timeline):
        start = now.plan.settings
        note = (
            f"It opens this run as it began, with η {start.eta:g} and α {start.alpha:g}. "
            "Changes made during a run do not fit in a link: save the file for those, "
            "or press Reset to begin with the present η and α."
        )
    return noted(found, note)


def noted(text: str, note: str) -> Link:
    if "//127.0.0.1" in text or "//localhost" in text:
        note += " Whoever opens it needs backprop-lab running on their own computer."
    return Link(text=text, note=note)


def view_query(view: View) -> dict[str, str]:
    """What a link needs in order to show the same panels and controls."""
    query = {}
    if view.panels:
        query["panels"] = ",".join(view.panels)
    if view.panels or view.controls != CONTROLS:
        query["controls"] = ",".join(view.controls)
    if view.numbers and "matrices" in view.panels:
        query["matrices"] = view.numbers
    if view.lecture:
        query["lecture"] = "yes"
    return query
