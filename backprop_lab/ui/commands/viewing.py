"""Commands that change only the view."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...engine import checks
from ...engine.network import Place
from ...experiment.focus import MOVES
from ...experiment.pages import OVER_TIME, PAGES, TABS, Numbers, pages_under
from ...experiment.traces import MOST_TRACES, Trace
from ...working.cell import Cell
from ..panels.cards import Card, problem_cards
from ..panels.weight_pair import chosen_pair
from ..viewer import Viewer


def dismiss(viewer: Viewer) -> None:
    viewer.view = replace(viewer.view, notice="")


def dismiss_diagnosis(viewer: Viewer, run: int, name: str) -> None:
    viewer.view = replace(viewer.view, dismissed=(run, name))


def set_step_size(viewer: Viewer, by: str) -> None:
    viewer.view = replace(viewer.view, by=checks.choice(by, "step size", MOVES))


def choose_tab(viewer: Viewer, tab: str) -> None:
    if PAGES[viewer.view.page].tab != checks.choice(tab, "tab", TABS):
        choose_page(viewer, pages_under(tab)[0])


def choose_page(viewer: Viewer, page: str) -> None:
    viewer.view = replace(viewer.view, page=checks.choice(page, "page", PAGES))


def set_show_all(viewer: Viewer, on: bool) -> None:
    viewer.view = replace(viewer.view, numbers=Numbers.ALL if on else Numbers.ONE)


def set_lecture(viewer: Viewer, on: bool) -> None:
    viewer.view = replace(viewer.view, lecture=on, by="guess" if on else "phase")


def set_log_scale(viewer: Viewer, on: bool) -> None:
    viewer.view = replace(viewer.view, log_scale=on)


def choose_unit(viewer: Viewer, shown: list[int], axis: int, unit: str) -> None:
    axes = [checks.whole(each, "unit") for each in shown]
    axes[axis] = checks.whole(int(unit), "unit")
    viewer.view = replace(viewer.view, hidden_axes=(axes[0], axes[1]))


def choose_weight(viewer: Viewer, panel: str, axis: int, text: str) -> None:
    place = Place(*map(int, text.split(",")))
    pair = list(chosen_pair(panel, viewer.snapshot, viewer.view))
    if place == pair[1 - axis]:  # the two must differ, so they swap
        pair.reverse()
    pair[axis] = place
    viewer.view = replace(viewer.view, pairs={**viewer.view.pairs, panel: (pair[0], pair[1])})


def plot(viewer: Viewer, traces: list[tuple[tuple[str, int, int, int], int | None]]) -> None:
    """These numbers, over time."""
    chosen = tuple(Trace(Cell(*address), pattern) for address, pattern in traces)
    viewer.view = replace(viewer.view, traces=chosen[-MOST_TRACES:], page=OVER_TIME)


def catalogue(viewer: Viewer) -> list[Card]:
    return problem_cards()


COMMANDS: Sequence[Callable[..., object]] = [
    *(
        dismiss,
        dismiss_diagnosis,
        set_step_size,
        choose_tab,
        choose_page,
        set_show_all,
        set_lecture,
    ),
    *(set_log_scale, choose_unit, choose_weight, plot, catalogue),
]
