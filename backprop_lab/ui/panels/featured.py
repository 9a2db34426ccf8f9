"""The number that the matrices, the diagram and the explanation are all about."""

from ...experiment.entry import Tryout, entry_for
from ...experiment.pages import Numbers
from ...experiment.snapshot import Snapshot
from ...experiment.view import View
from ...working.explanation import Explanation
from ..layout import is_trying, numbers_on_show


def on_show(now: Snapshot, view: View) -> Snapshot:
    return Tryout.of(now, entry_for(now, view.entry)) if is_trying(now, view) else now


def follows_an_equation(now: Snapshot, view: View) -> bool:
    numbers = numbers_on_show(now, view)
    return numbers is Numbers.ONE or (numbers is Numbers.ALL and now.focus.phase is not None)


def featured(now: Snapshot, view: View) -> Explanation | None:
    """The chosen one; or failing that, one result of the equation, as an example."""
    if now.explanation is None and (follows_an_equation(now, view) or isinstance(now, Tryout)):
        return now.example
    return now.explanation
