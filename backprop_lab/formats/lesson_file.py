"""A lesson as it is handed out."""

import json
import re
from pathlib import Path

from .json_file import Json

PACKAGE = Path(__file__).parent.parent
# A wheel carries the notebooks inside the package; in a checkout they stand beside it.
NOTEBOOKS = next(
    path for path in (PACKAGE / "notebooks", PACKAGE.parent / "notebooks") if path.is_dir()
)


def solutions_to(lesson: Path) -> dict[str, str]:
    """From a cell's id to the code that belongs there."""
    file = NOTEBOOKS / "solutions" / f"{lesson.stem}.txt"
    _, *parts = re.split(
        r"^# %% (\S+)\n", file.read_text("utf-8") if file.exists() else "", flags=re.M
    )
    return {cell: code.strip() for cell, code in zip(parts[::2], parts[1::2])}


def solved(lesson: Path) -> Json:
    notebook = not_yet_run(lesson)
    solutions = solutions_to(lesson)
    for cell in notebook["cells"]:
        if cell["id"] in solutions:
            cell["source"] = solutions[cell["id"]]
    return notebook


def not_yet_run(lesson: Path) -> Json:
    """The source keeps its outputs for the tests. A student must meet each one in its turn."""
    notebook: Json = json.loads(lesson.read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook
