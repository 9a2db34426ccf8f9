"""Commands that change the experiment."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...engine import checks
from ...engine.losses import LOSSES, SSE
from ...engine.units import UNITS
from ...experiment.focus import BY_PHASE
from ...experiment.pages import WORK_IT_OUT, Numbers
from ...experiment.settings import SETTINGS
from ...experiment.studies import COMPARING, Map, Starts, StudyOptions
from ...experiment.text import read_number
from ...working.cell import Cell
from ..layout import SLIDERS, is_trying, numbers_on_show
from ..panels.weight_pair import chosen_pair
from ..viewer import Viewer

Address = tuple[str, int, int, int]  # a Cell, as the page sends it


def play(viewer: Viewer) -> None:
    viewer.experiment.play()


def pause(viewer: Viewer) -> None:
    viewer.experiment.pause()


def come_into_sight(viewer: Viewer) -> None:
    viewer.experiment.pause_if_abandoned()


def reset(viewer: Viewer) -> None:
    viewer.experiment.reset()


def new_weights(viewer: Viewer) -> None:
    viewer.experiment.new_weights()


def forward(viewer: Viewer) -> None:
    now, by = viewer.snapshot, viewer.view.by
    phase = now.equation_place.phase
    is_reading = numbers_on_show(now, viewer.view) is Numbers.ONE and now.focus.phase is None
    if by in BY_PHASE and is_reading and phase > 0:  # the walk sets out from the equation on show
        viewer.experiment.go_to(now.state.updates, phase)
    viewer.experiment.forward(by)
    turn_to_the_walk(viewer)


def back(viewer: Viewer) -> None:
    viewer.experiment.back(viewer.view.by)
    turn_to_the_walk(viewer)


def turn_to_the_walk(viewer: Viewer) -> None:
    if viewer.snapshot.focus.phase is not None:
        viewer.view = replace(viewer.view, page=WORK_IT_OUT)


def choose_phase(viewer: Viewer, phase: int) -> None:
    viewer.experiment.show_phase(phase)
    if numbers_on_show(viewer.snapshot, viewer.view) is Numbers.ALL:
        viewer.view = replace(viewer.view, numbers=Numbers.ONE)


def seek(viewer: Viewer, epoch: int) -> None:
    """The far end of the timeline is the very last update, even in mid-epoch."""
    timeline = viewer.snapshot.timeline
    if epoch >= timeline.epochs:
        viewer.experiment.go_to(timeline.end.updates)
    else:
        viewer.experiment.seek(epoch)


def unveil(viewer: Viewer) -> None:
    viewer.experiment.go_to(viewer.snapshot.state.updates)


def type_setting(viewer: Viewer, name: str, text: str) -> None:
    setting = SETTINGS[checks.choice(name, "setting", SETTINGS)]
    changes = {name: setting.check(setting.read(text))}
    # A loss that the new output cannot have would otherwise lock the two menus against each other.
    loss = LOSSES[viewer.snapshot.settings.loss]
    if name == "output" and not loss.suits(UNITS[changes[name]]):
        changes["loss"] = SSE.name
    viewer.experiment.configure(changes)


def switch_input(viewer: Viewer, name: str, on: bool) -> None:
    off = set(viewer.snapshot.settings.inputs_off)
    viewer.experiment.configure({"inputs_off": list(off - {name} if on else off | {name})})


def slide(viewer: Viewer, name: str, value: float, in_mid_drag: bool) -> None:
    changes: dict[str, object] = {checks.choice(name, "slider", SLIDERS): value}
    if name == "hidden" and value:  # the slider is for the first hidden layer
        changes[name] = (value, *viewer.snapshot.settings.layers[1:])
    viewer.experiment.configure(changes, in_mid_drag=in_mid_drag)


def select(viewer: Viewer, address: Address | None) -> None:
    viewer.experiment.select(Cell(*address) if address else None)


def follow(viewer: Viewer, address: Address) -> None:
    viewer.experiment.follow(Cell(*address))
    if not is_trying(viewer.snapshot, viewer.view):
        viewer.view = replace(viewer.view, page=WORK_IT_OUT)


def show_pattern(viewer: Viewer, row: int) -> None:
    viewer.experiment.show_pattern(row)


def set_weight(viewer: Viewer, address: Address, text: str) -> None:
    viewer.experiment.set_weight(Cell(*address), read_number(text))


def undo_edit(viewer: Viewer) -> None:
    viewer.experiment.undo_edit()


def remedy(
    viewer: Viewer, changes: dict[str, object], back_to: int | None, undo_from: int | None
) -> None:
    """What the button said, even if the run has moved on since."""
    viewer.experiment.remedy(changes, back_to, undo_from)


def pin(viewer: Viewer) -> None:
    viewer.experiment.pin()


def clear(viewer: Viewer) -> None:
    viewer.experiment.clear()


def return_to(viewer: Viewer, number: int) -> None:
    """After a double click, the run is no longer among those kept, and nothing happens."""
    for run in viewer.snapshot.comparisons.runs:
        if run.number == number:
            viewer.experiment.return_to(run)


def open_problem(viewer: Viewer, name: str) -> None:
    viewer.experiment.open(name, {})
    viewer.view = viewer.view.for_another_problem()


def begin_study(viewer: Viewer, kind: str) -> None:
    view = viewer.view
    chosen = chosen_pair("start-map", viewer.snapshot, view)
    options = StudyOptions(compare=False, tries=view.tries, chosen=chosen, reach=view.reach)
    viewer.experiment.study(kind, options)


def compare_sizes(viewer: Viewer) -> None:
    study = viewer.snapshot.studies["starts"]
    if isinstance(study, Starts) and study.finished:
        viewer.experiment.begin(COMPARING, study.comparing())


def set_tries(viewer: Viewer, tries: str) -> None:
    viewer.view = replace(viewer.view, tries=checks.whole(int(tries), "number of tries", 1, 9))
    begin_study(viewer, "map")


def zoom(viewer: Viewer, factor: float) -> None:
    reach = min(max(viewer.view.reach * factor, 10 / 4**7), 40)
    viewer.view = replace(viewer.view, reach=reach)
    begin_study(viewer, "start-map")


def cancel(viewer: Viewer, job: str) -> None:
    viewer.experiment.cancel(job)


def visit_start(viewer: Viewer, run: int | str) -> None:
    viewer.experiment.visit(viewer.snapshot.studies["starts"], int(run))


def visit_map(viewer: Viewer, kind: str, across: float, up: float) -> None:
    study = viewer.snapshot.studies[kind]
    run = study.run_at(across, up) if isinstance(study, Map) else None
    if run is not None:
        viewer.experiment.visit(study, run)


def move_on_map(viewer: Viewer, kind: str, across: int, up: int) -> None:
    """By so many cells from the present run."""
    study = viewer.snapshot.studies[kind]
    run = study.run_beside(viewer.snapshot.plan, across, up) if isinstance(study, Map) else None
    if run is not None:
        viewer.experiment.visit(study, run)


COMMANDS: Sequence[Callable[..., object]] = [
    *(play, pause, come_into_sight, reset, new_weights, forward, back, seek, unveil),
    *(type_setting, switch_input, slide, select, follow, choose_phase),
    *(show_pattern, set_weight, undo_edit, remedy),
    *(pin, clear, return_to, open_problem),
    *(begin_study, compare_sizes, set_tries, zoom, cancel, visit_start, visit_map),
    move_on_map,
]
