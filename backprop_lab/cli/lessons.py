"""`backprop-lab lessons`."""

import json
import os
import re
from pathlib import Path

from ..data.files import write_whole
from ..engine.display import count
from ..formats.json_file import Json
from ..formats.notebook import not_yet_run

PACKAGE = Path(__file__).parent.parent
# A wheel carries the notebooks inside the package; in a checkout they stand beside it.
NOTEBOOKS = next(
    path for path in (PACKAGE / "notebooks", PACKAGE.parent / "notebooks") if path.is_dir()
)
START = "00-start-here.ipynb"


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


def copy_lessons(folder: Path, solutions: bool) -> None:
    if solutions and not (NOTEBOOKS / "solutions").is_dir():
        raise ValueError("This is the students' copy of backprop_lab: it has no solutions.")
    folder.mkdir(parents=True, exist_ok=True)
    copied = kept = 0
    for lesson in sorted(NOTEBOOKS.glob("*.ipynb")):
        text = json.dumps(solved(lesson) if solutions else not_yet_run(lesson), indent=1)
        copy = folder / lesson.name
        if copy.exists() and not is_cut_short(copy, text):
            kept += 1
        else:
            write_whole(copy, text)
            copied += 1
    print(f"Copied {count(copied, 'notebook')} to {folder}.")
    if kept:
        print(f"Left {kept} that were there as they are. To get a fresh one, rename yours.")


def is_cut_short(copy: Path, text: str) -> bool:
    """Only the first part of our own text, so that there is no work of the student's in it."""
    whole, there = text.rstrip().encode(), copy.read_bytes()
    return len(there) < len(whole) and whole.startswith(there)


def open_lessons(
    folder: str | None,
    solutions: bool,
    copy_only: bool,
    port: int | None = None,
    no_browser: bool = False,
) -> None:
    place = (
        Path(folder or ("backprop-solutions" if solutions else "backprop-lessons"))
        .expanduser()
        .resolve()
    )
    copy_lessons(place, solutions)
    if copy_only:
        return
    from jupyterlab.labapp import LabApp

    arguments = [
        f"--ServerApp.root_dir={place}",
        f"--LabApp.default_url=/lab/tree/{START}",
        "--ServerApp.ip=127.0.0.1",
        # Neither news nor updates are fetched: a classroom may have no network.
        f"--LabApp.app_settings_dir={PACKAGE / 'cli' / 'lab_settings'}",
    ]
    if port is not None:
        arguments += [f"--port={port}", "--ServerApp.port_retries=0"]
    if no_browser:
        arguments.append("--no-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        arguments.append("--allow-root")
    LabApp.launch_instance(arguments)  # type: ignore[no-untyped-call]
