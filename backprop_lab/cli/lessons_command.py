"""`backprop-lab lessons`."""

import json
import os
from pathlib import Path

from ..data.file_io import write_whole
from ..engine.formatting import count
from ..formats.lesson_file import NOTEBOOKS, PACKAGE, not_yet_run, solved

START = "00-start-here.ipynb"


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
