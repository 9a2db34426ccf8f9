"""`backprop-lab lessons` copies the lessons into a folder and opens them in JupyterLab."""

import json
import os
from pathlib import Path

from ..data.file_io import write_atomically
from ..engine.formatting import count
from ..formats.lesson_file import NOTEBOOKS, PACKAGE, with_solutions, without_outputs

FIRST_LESSON = "00-start-here.ipynb"


def open_lessons(
    folder: str | None, solutions: bool, copy_only: bool, port: int | None, no_browser: bool
) -> None:
    default_folder = "backprop-solutions" if solutions else "backprop-lessons"
    destination = Path(folder or default_folder).expanduser().resolve()
    copy_lessons(destination, solutions)
    if copy_only:
        return
    from jupyterlab.labapp import LabApp

    arguments = [
        f"--ServerApp.root_dir={destination}",
        f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}",
        "--ServerApp.ip=127.0.0.1",
        # These settings stop JupyterLab fetching news, because a classroom may have no network.
        f"--LabApp.app_settings_dir={PACKAGE / 'cli' / 'lab_settings'}",
    ]
    if port is not None:
        arguments += [f"--port={port}", "--ServerApp.port_retries=0"]
    if no_browser:
        arguments.append("--no-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # The user is root, as in a container.
        arguments.append("--allow-root")
    LabApp.launch_instance(arguments)  # type: ignore[no-untyped-call]


def copy_lessons(folder: Path, solutions: bool) -> None:
    if solutions and not (NOTEBOOKS / "solutions").is_dir():
        raise ValueError("This is the students' copy of backprop_lab: it has no solutions.")
    folder.mkdir(parents=True, exist_ok=True)
    copied = kept = 0
    for lesson in sorted(NOTEBOOKS.glob("*.ipynb")):
        notebook = with_solutions(lesson) if solutions else without_outputs(lesson)
        text = json.dumps(notebook, indent=1)
        copy = folder / lesson.name
        if copy.exists() and not is_truncated(copy, text):
            kept += 1
        else:
            write_atomically(copy, text)
            copied += 1
    print(f"Copied {count(copied, 'notebook')} to {folder}.")
    if kept:
        print(f"Left {kept} that were there as they are. To get a fresh one, rename yours.")


def is_truncated(copy: Path, text: str) -> bool:
    """Whether the file is only the beginning of the lesson, and so holds no student's work."""
    whole, found = text.rstrip().encode(), copy.read_bytes()
    return len(found) < len(whole) and whole.startswith(found)
