"""A lesson as it is handed out."""

import json
from pathlib import Path

from .json_file import Json


def not_yet_run(lesson: Path) -> Json:
    """The source keeps its outputs for the tests. A student must meet each one in its turn."""
    notebook: Json = json.loads(lesson.read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook
