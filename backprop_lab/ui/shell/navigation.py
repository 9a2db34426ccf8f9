"""The tabs, and the bar under them, which lists a tab's pages or an update's phases (stages)."""

from dataclasses import replace
from typing import TypedDict

from ...engine import validation
from ...experiment.course import Page
from ...experiment.snapshot import Snapshot
from ...explain.equations import phases, short_title
from ..shared.caption import Control
from ..shared.commands import Commands, request_for
from ..shared.layout import PAGE_LABELS, PAGES, TAB_LABELS, Tab, matrix_layout_of
from ..shared.settings_menu import FieldState, field
from ..shared.view_state import MatrixLayout, View, Viewer
from ..work_it_out.matrix_panel import choose_phase, set_show_all

COMMANDS = Commands[Viewer]()


class TabsState(TypedDict):
    tabs: list[tuple[str, str]]  # the identifier and the label of each tab
    chosen: str  # an identifier
    lecture: bool  # whether the display is set up for presenting to a class


def tabs(snapshot: Snapshot, view: View) -> TabsState:
    return TabsState(
        tabs=[] if view.panels else [(tab, TAB_LABELS[tab]) for tab in Tab],
        chosen=PAGES[view.page].tab,
        lecture=view.lecture,
    )


class BarState(TypedDict, total=False):
    label: str
    pills: list[Control]  # a rounded button for each page or phase
    is_numbered: bool
    show_all: Control
    fields: list[FieldState]  # the settings that decide how the matrices are written


def bar(snapshot: Snapshot, view: View) -> BarState:
    matrix_layout = matrix_layout_of(snapshot, view)
    if matrix_layout in (MatrixLayout.ONE, MatrixLayout.ALL):
        return phases_bar(snapshot, view, matrix_layout is MatrixLayout.ALL)
    pages = pages_under(PAGES[view.page].tab)
    if view.panels or len(pages) == 1:
        return BarState()
    pills = []
    for page in pages:
        request = request_for(choose_page, page)
        pills.append(Control(label=PAGE_LABELS[page], request=request, pressed=page == view.page))
    return BarState(label="Pages", pills=pills)


def phases_bar(snapshot: Snapshot, view: View, shows_all: bool) -> BarState:
    present = snapshot.focus.phase if shows_all else snapshot.equation_place.phase
    pills = []
    for index, phase in enumerate(phases(snapshot.working.depth)):
        label, request = short_title(snapshot.working, phase), request_for(choose_phase, index)
        pills.append(Control(label=label, request=request, pressed=index == present))
    state = BarState(label="Phases", pills=pills, is_numbered=True)
    toggle = request_for(set_show_all, not shows_all)
    state["show_all"] = Control(label="Show all", request=toggle, pressed=shows_all)
    if not view.panels and not view.lecture:
        state["fields"] = [field(name, snapshot.settings) for name in ("notation", "decimals")]
    return state


def pages_under(tab: str) -> list[Page]:
    return [page for page, layout in PAGES.items() if layout.tab == tab]


@COMMANDS.add
def choose_tab(viewer: Viewer, tab: str) -> None:
    if PAGES[viewer.view.page].tab != validation.choice(tab, "tab", list(Tab)):
        choose_page(viewer, pages_under(tab)[0])


@COMMANDS.add
def choose_page(viewer: Viewer, page: str) -> None:
    viewer.view = replace(viewer.view, page=Page(validation.choice(page, "page", PAGES)))
