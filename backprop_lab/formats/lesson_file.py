"""Read a lesson's notebook, with its outputs cleared or its solutions filled in."""

import json
import re
from pathlib import Path

from .json_file import Json

PACKAGE = Path(__file__).parent.parent
# An installed package has the notebooks inside it; in the repository they stand beside it.
NOTEBOOKS = next(
    path for path in (PACKAGE / "notebooks", PACKAGE.parent / "notebooks") if path.is_dir()
)


def read_solutions(lesson: Path) -> dict[str, str]:
    """Map each exercise cell's id to its solution, which follows a line `# %% id` in a file."""
    file = NOTEBOOKS / "solutions" / f"{lesson.stem}.txt"
    text = file.read_text("utf-8") if file.exists() else ""
    _, *parts = re.split(r"^# %% (\S+)\n", text, flags=re.MULTILINE)
    cell_ids, solutions = parts[::2], parts[1::2]
    return {cell_id: code.strip() for cell_id, code in zip(cell_ids, solutions)}


def with_solutions(lesson: Path) -> Json:
    notebook = without_outputs(lesson)
    solutions = read_solutions(lesson)
    for cell in notebook["cells"]:
        if cell["id"] in solutions:
            cell["source"] = solutions[cell["id"]]
    return notebook


def without_outputs(lesson: Path) -> Json:
    """Clear the saved outputs, which the tests need but which would give answers away."""
    notebook: Json = json.loads(lesson.read_text("utf-8"))
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook
