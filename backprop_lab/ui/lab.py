"""An experiment that shows itself as the workbench."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from ..model.laboratory import Laboratory


class Lab(Laboratory):
    """`Lab("xor", hidden=2, eta=1.0, alpha=0.8, seed=0, goal=0.01)`, or `Lab(Dataset(...))`.

    Settings left out are those that suit the problem; docs/api.md lists them all.
    """

    def show(
        self,
        *panels: str,
        controls: Sequence[str] | None = None,
        by: str = "epoch",
        lecture: bool = False,
    ) -> Any:
        """A view with only these panels and controls. `by` is how far Step goes."""
        from .workbench import Workbench  # the widgets load only when something is shown

        if panels and controls is None:
            controls = ["speed", "eta", "alpha", "hidden"]
        return Workbench(self, panels, controls, by, lecture)

    @cached_property
    def _workbench(self) -> Any:
        return self.show()

    def _repr_mimebundle_(self, **keywords: Any) -> Any:
        return self._workbench._repr_mimebundle_(**keywords)
