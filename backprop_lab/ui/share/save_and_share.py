"""These commands save, open, export and link to an experiment, and autosave it in the browser.

A file arrives in parts, in `viewer.inbox`. A scene is a saved moment of an experiment, and a link
holds one. An argument called `page` is the app's web address, if the browser gave it.
"""

import time
from dataclasses import replace
from html import escape
from typing import NotRequired, TypedDict

from ...engine.training_loop import State
from ...experiment.plan import same_source
from ...experiment.run_comparison import changes_by_epoch
from ...experiment.snapshot import Snapshot
from ...experiment.studies import OPENING
from ...experiment.timeline import Timeline
from ...formats import links
from ...formats.course_file import scenes_by_name
from ...formats.export import export_of
from ...formats.json_file import compact_json
from ...formats.links import address
from ...formats.run_file import ExperimentFile, to_text
from ...formats.run_json import data_to_json
from ...formats.scene_json import BLANK, scene_at_start
from ..shared.caption import data_label
from ..shared.commands import Commands
from ..shared.layout import CONTROLS, CONTROLS_WITH_PANELS, matrix_layout_of, visible_pictures
from ..shared.view_state import MatrixLayout, View, Viewer

# The autosaved copy is sent again and again, so it has fewer checkpoints than a file.
MOST_KEPT_CHECKPOINTS, KEPT_CHECKPOINT_BYTES = 128, 1_000_000
COMMANDS = Commands[Viewer]()


class Link(TypedDict):
    text: NotRequired[str]  # an address, or a snippet of HTML that holds one
    note: str


class Copy(TypedDict):
    """The autosaved copy of an experiment."""

    label: str
    run: str
    data: NotRequired[str]  # empty for a problem from the catalogue
    data_number: int  # rises with each new problem
    restored: str  # the id under which to store the copy, or "" if no file has been opened


@COMMANDS.add
def receive(viewer: Viewer, at: int, encoded: str) -> bool:
    """Take one part of a file that the browser is sending."""
    return viewer.inbox.add(at, encoded)


@COMMANDS.add
def refuse(viewer: Viewer, reason: str) -> None:
    """Show why the browser would not even send a file."""
    raise ValueError(reason)


@COMMANDS.add
def save(viewer: Viewer) -> tuple[str, str]:
    """Return the name and the text of a file for the browser to download."""
    return "experiment.json", to_text(viewer.snapshot)


@COMMANDS.add
def export(viewer: Viewer, kind: str) -> tuple[str, str]:
    file_name, text = export_of(kind)
    return time.strftime(file_name), text(viewer.snapshot)


@COMMANDS.add
def open_file(viewer: Viewer, copy_id: str) -> None:
    """Open the file or the autosaved copy that is in the inbox.

    The present run stays until the new one is ready. The browser then autosaves it under `copy_id`.
    """
    file = ExperimentFile(viewer.inbox.take())

    def switch_to(timeline: Timeline, state: State) -> None:
        viewer.experiment.pause()
        viewer.experiment.switch_to(timeline, state)
        autosave = replace(viewer.view.autosave, copy_id=copy_id)
        viewer.view = replace(viewer.view.for_another_problem(), autosave=autosave)

    viewer.experiment.pause()
    viewer.experiment.begin(OPENING, file.opening(switch_to))


@COMMANDS.add
def keep(viewer: Viewer, data_number: int | None) -> Copy | None:
    """Return the run to autosave, with its data unless the browser's `data_number` is current."""
    snapshot, autosave = viewer.snapshot, viewer.view.autosave
    source = snapshot.plan.source
    if not same_source(source, autosave.plan.source):
        autosave = replace(autosave, data_number=autosave.data_number + 1)
    autosave = replace(autosave, plan=snapshot.plan, state=snapshot.state)
    viewer.view = replace(viewer.view, autosave=autosave)
    if snapshot.settings.rule:  # the user's own update rule is code, which a file cannot hold
        return None
    most = min(MOST_KEPT_CHECKPOINTS, KEPT_CHECKPOINT_BYTES // snapshot.timeline.state_bytes + 1)
    copy = Copy(
        label=f"{data_label(snapshot.data)}, epoch {snapshot.epoch:,}",
        run=to_text(snapshot, with_data=False, most_checkpoints=most),
        data_number=autosave.data_number,
        restored=autosave.copy_id,
    )
    if data_number != autosave.data_number:
        copy["data"] = "" if isinstance(source, str) else compact_json(data_to_json(source))
    return copy


@COMMANDS.add
def make_link(viewer: Viewer, page: str | None) -> Link:
    return link_to(viewer.snapshot, viewer.view, page)


@COMMANDS.add
def make_snippet(viewer: Viewer, page: str | None) -> Link:
    """Make the HTML for an iframe that shows the visible panels."""
    snapshot, view = viewer.snapshot, viewer.view
    matrix_layout, panels = matrix_layout_of(snapshot, view), visible_pictures(snapshot, view)
    if matrix_layout is not MatrixLayout.NONE:
        panels.append("matrices")
    controls = view.controls if view.panels else CONTROLS_WITH_PANELS
    embedded = replace(view, panels=tuple(panels), controls=controls, matrix_layout=matrix_layout)
    link = link_to(snapshot, embedded, page)
    if "text" in link:
        height = 480 if matrix_layout is MatrixLayout.NONE else 640  # pixels
        if view.scene or view.prompt:
            height += 80  # this is room for three lines of the prompt
        link["text"] = (
            f'<iframe src="{escape(link["text"])}" title="backprop lab" width="100%" '
            f'height="{height}" style="border:0"></iframe>'
        )
    return link


def link_to(snapshot: Snapshot, view: View, page: str | None) -> Link:
    # The link holds only what differs from `base`, a scene that its reader already has.
    scene, base = scene_at_start(snapshot.plan), BLANK
    if view.scene:  # the link also carries the scene's prompt and picture options
        at_start = replace(view.scene, updates=0, changes={}, phase=None)
        scene = replace(at_start, source=scene.source, settings=scene.settings)
        known = scenes_by_name(view.hosted).get(scene.name)
        if known and same_source(known.source, scene.source):
            base = known
    try:
        url = address(links.scene_query(scene, base, **view_query(view)), page)
    except ValueError as error:
        return Link(note=str(error))
    note = "It opens this problem and these settings, at the start of the run."
    if changes_by_epoch(snapshot.timeline):
        start = snapshot.plan.settings
        note = (
            f"It opens this run as it began, with η {start.eta:g} and α {start.alpha:g}. "
            "Changes made during a run do not fit in a link: save the file for those, "
            "or press Reset to begin with the present η and α."
        )
    return link_with_note(url, note)


def link_with_note(text: str, note: str) -> Link:
    """Pair a link with a note, which warns if the link works only on this computer."""
    if "//127.0.0.1" in text or "//localhost" in text:
        note += " Whoever opens it needs backprop-lab running on their own computer."
    return Link(text=text, note=note)


def view_query(view: View) -> dict[str, str]:
    """Return the parameters that make a link show the same panels and controls."""
    query = {}
    if view.panels:
        query["panels"] = ",".join(view.panels)
    if view.panels or view.controls != CONTROLS:
        query["controls"] = ",".join(view.controls)
    if view.matrix_layout and "matrices" in view.panels:
        query["matrices"] = view.matrix_layout
    if view.lecture:
        query["lecture"] = "yes"
    return query
