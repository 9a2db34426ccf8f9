"""Learn and teach backpropagation. The algorithm itself is in engine/backprop.py."""

from importlib import import_module
from typing import TYPE_CHECKING

from .data.advice import suggest
from .data.catalogue import dataset
from .engine.dataset import Dataset
from .engine.network import Network
from .engine.step import Step
from .engine.stopping import Outcome
from .engine.sweep import Sweep, sweep
from .engine.training import Run, steps, train

__all__ = [
    "Dataset",
    "Lab",
    "Network",
    "Outcome",
    "Run",
    "Step",
    "Sweep",
    "Worksheet",
    "app",
    "check",
    "check_forward",
    "check_hidden_deltas",
    "check_layer",
    "check_model",
    "check_output_deltas",
    "check_sigmoid",
    "dataset",
    "exercise",
    "mistakes",
    "read_table",
    "scene",
    "steps",
    "suggest",
    "sweep",
    "train",
]

# The rest load on first use, so that `import backprop_lab` costs no more than numpy does.
# Editors and mypy read the first branch, and Python runs the second.
if TYPE_CHECKING:
    from .data.reading import read_table
    from .formats.known_scenes import scene
    from .lab import Lab
    from .page import app
    from .teaching import mistakes
    from .teaching.checker import check
    from .teaching.exercises import exercise
    from .teaching.layers.checking import check_layer
    from .teaching.models.checking import check_model
    from .teaching.pieces import (
        check_forward,
        check_hidden_deltas,
        check_output_deltas,
        check_sigmoid,
    )
    from .ui.widgets.worksheet import Worksheet
else:
    _MODULE_OF = {
        "read_table": ".data.reading",
        "scene": ".formats.known_scenes",
        "Lab": ".lab",
        "app": ".page",
        "check": ".teaching.checker",
        "check_layer": ".teaching.layers.checking",
        "check_model": ".teaching.models.checking",
        "exercise": ".teaching.exercises",
        "check_forward": ".teaching.pieces",
        "check_hidden_deltas": ".teaching.pieces",
        "check_output_deltas": ".teaching.pieces",
        "check_sigmoid": ".teaching.pieces",
        "Worksheet": ".ui.widgets.worksheet",
    }

    def __getattr__(name: str) -> object:
        if name == "mistakes":
            return import_module(".teaching.mistakes", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"backprop_lab has no {name!r}. It has {', '.join(__all__)}.")
        return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
