"""Learn and teach backpropagation. The algorithm itself is in engine/backprop.py."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .data.advice import suggest
from .data.catalogue import dataset
from .engine.dataset import Dataset
from .engine.network import Network
from .engine.step import Step
from .engine.sweep import Sweep, sweep
from .engine.training import Run, steps, train

if TYPE_CHECKING:
    from .data.table import read_table
    from .model.scenes import scene
    from .teaching import mistakes
    from .teaching.checker import check
    from .teaching.exercises import exercise
    from .teaching.pieces import (
        check_forward,
        check_hidden_deltas,
        check_output_deltas,
        check_sigmoid,
    )
    from .ui.app import app
    from .ui.lab import Lab
    from .ui.worksheet import Worksheet

# These load on first use, so that `import backprop_lab` costs no more than numpy does.
_LATER = {
    "read_table": ".data.table",
    "scene": ".model.scenes",
    "check": ".teaching.checker",
    "check_sigmoid": ".teaching.pieces",
    "check_forward": ".teaching.pieces",
    "check_output_deltas": ".teaching.pieces",
    "check_hidden_deltas": ".teaching.pieces",
    "exercise": ".teaching.exercises",
    "Worksheet": ".ui.worksheet",
    "app": ".ui.app",
    "Lab": ".ui.lab",
}

__all__ = [
    "Dataset",
    "Lab",
    "Network",
    "Run",
    "Step",
    "Sweep",
    "Worksheet",
    "app",
    "check",
    "check_forward",
    "check_hidden_deltas",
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


def __getattr__(name: str) -> Any:
    if name == "mistakes":
        return import_module(".teaching.mistakes", __name__)
    if name not in _LATER:
        raise AttributeError(f"backprop_lab has no {name!r}. It has {', '.join(__all__)}.")
    return getattr(import_module(_LATER[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
