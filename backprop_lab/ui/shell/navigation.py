"""The tabs, and the bar under them that has a tab's pages or an update's phases.

Commands that change only the view.
"""

from dataclasses import replace
from typing import TypedDict

from ...engine import validation
from ...experiment.course import PAGES, TABS, Numbers, pages_under
from ...experiment.snapshot import Snapshot
from ...explain.equations import phases, short_title
from ..shared.caption import Control
from ..shared.commands import command
from ..shared.layout import numbers_on_show
from ..shared.settings_menu import FieldState, field
from ..shared.view_state import View, Viewer


class TabsState(TypedDict):
    tabs: list[str]
    chosen: str
    lecture: bool


def tabs(now: Snapshot, view: View) -> TabsState:
    return TabsState(
        tabs=[] if view.panels else TABS,
        chosen=PAGES[view.page].tab,
        lecture=view.lecture,
    )


class BarState(TypedDict, total=False):
    label: str
    pills: list[Control]
    is_numbered: bool
    show_all: Control
    fields: list[FieldState]  # for how the matrices are written


def bar(now: Snapshot, view: View) -> BarState:
    numbers = numbers_on_show(now, view)
    if numbers in (Numbers.ONE, Numbers.ALL):
        return phases_bar(now, view, numbers is Numbers.ALL)
    pages = pages_under(PAGES[view.page].tab)
    if view.panels or len(pages) == 1:
        return BarState()
    pills = [
        Control(label=name, request=["choose_page", name], pressed=name == view.page)
        for name in pages
    ]
    return BarState(label="Pages", pills=pills)


def phases_bar(now: Snapshot, view: View, shows_all: bool) -> BarState:
    present = now.focus.phase if shows_all else now.equation_place.phase
    pills = [
        Control(
            label=short_title(now.working, phase),
            request=["choose_phase", index],
            pressed=index == present,
        )
        for index, phase in enumerate(phases(now.working.depth))
    ]
    state = BarState(label="Phases", pills=pills, is_numbered=True)
    state["show_all"] = Control(
        label="Show all", request=["set_show_all", not shows_all], pressed=shows_all
    )
    if not view.panels and not view.lecture:
        state["fields"] = [field(name, now.settings) for name in ("notation", "decimals")]
    return state


@command
def choose_tab(viewer: Viewer, tab: str) -> None:
    if PAGES[viewer.view.page].tab != validation.choice(tab, "tab", TABS):
        choose_page(viewer, pages_under(tab)[0])


@command
def choose_page(viewer: Viewer, page: str) -> None:
    viewer.view = replace(viewer.view, page=validation.choice(page, "page", PAGES))
