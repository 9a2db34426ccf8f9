"""Learn and teach backpropagation. This file lists the public names.

The algorithm itself is in engine/backprop.py. docs/development.md has a map of the other packages.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .data.problems.catalogue import dataset
from .data.suggested_settings import suggest
from .engine.dataset import Dataset
from .engine.network import Network
from .engine.step import Step
from .engine.stopping import Outcome
from .engine.sweep import Sweep, sweep
from .engine.train import Run, steps, train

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
    from .data.tables.read_table import read_table
    from .formats.course_file import scene
    from .lab import Lab
    from .page import app
    from .teaching.checker.check_functions import (
        check_forward,
        check_hidden_deltas,
        check_output_deltas,
        check_sigmoid,
    )
    from .teaching.checker.check_layer import check_layer
    from .teaching.checker.check_rule import check
    from .teaching.checker.model.check_model import check_model
    from .teaching.exercises.exercise_list import exercise
    from .teaching.mistakes import mistaken_rules as mistakes
    from .ui.teach.worksheet_widget import Worksheet
else:
    _MODULE_OF = {
        "read_table": ".data.tables.read_table",
        "scene": ".formats.course_file",
        "Lab": ".lab",
        "app": ".page",
        "check": ".teaching.checker.check_rule",
        "check_layer": ".teaching.checker.check_layer",
        "check_model": ".teaching.checker.model.check_model",
        "exercise": ".teaching.exercises.exercise_list",
        "check_forward": ".teaching.checker.check_functions",
        "check_hidden_deltas": ".teaching.checker.check_functions",
        "check_output_deltas": ".teaching.checker.check_functions",
        "check_sigmoid": ".teaching.checker.check_functions",
        "Worksheet": ".ui.teach.worksheet_widget",
    }

    def __getattr__(name: str) -> object:
        if name == "mistakes":
            return import_module(".teaching.mistakes.mistaken_rules", __name__)
        if name not in _MODULE_OF:
            raise AttributeError(f"backprop_lab has no {name!r}. It has {', '.join(__all__)}.")
        return getattr(import_module(_MODULE_OF[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
