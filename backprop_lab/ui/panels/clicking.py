"""What a click on the surface does: it tries that point, or adds it to the data."""

from ...engine.dataset import Dataset
from ...engine.display import amount
from ...experiment.adding import targets_on_offer
from ...experiment.remembering import remembered
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from .caption import Control
from .chart import Request
from .names import shortened


@remembered
def names_on_offer(data: Dataset) -> list[str]:
    """For the targets that a new point can have."""
    if data.patterns.shape[1] != 2:
        return []
    if data.labels is None:
        return [amount(target[0], digits=2) for target in targets_on_offer(data)]
    return shortened(data.encoding.class_names, 10)


def adding(now: Snapshot, view: View) -> int | None:
    """The user's choice, if these data have it."""
    if view.adding is not None and view.adding < len(names_on_offer(now.data)):
        return view.adding
    return None


def click_request(now: Snapshot, view: View) -> Request:
    choice = adding(now, view)
    return ("try_point",) if choice is None else ("add_point", choice)


def click_controls(now: Snapshot, view: View) -> list[Control]:
    names, choice = names_on_offer(now.data), adding(now, view)
    options = [("", "tries it"), *((str(k), f"adds {name}") for k, name in enumerate(names))]
    value = "" if choice is None else str(choice)
    controls = []
    if names:
        controls.append(
            Control(label="A click", request=["set_click"], options=options, value=value)
        )
    if now.data.added:
        controls.append(Control(label="Undo", request=["undo_point"]))
    return controls
