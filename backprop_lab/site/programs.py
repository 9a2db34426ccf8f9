"""Running pip, npm, Node and JupyterLite for the build."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

OLDEST_NODE = 26
GET_NODE = (
    f"Building the site needs Node.js {OLDEST_NODE} or later, with npm. Install it from "
    "nodejs.org, or with `conda install nodejs`, and run this again. Students need nothing."
)


def run(
    purpose: str,
    command: Sequence[str | Path],
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> str:
    """Returns what it printed. If it fails, its last lines go into the message."""
    ended = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if ended.returncode != 0:
        last_lines = [line.strip() for line in ended.stdout.splitlines() if line.strip()][-4:]
        raise ValueError(f"Could not {purpose}: {' '.join(last_lines)[-600:]}")
    return ended.stdout


def find(program: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise ValueError(GET_NODE)
    return path


def check_node() -> None:
    find("npm")
    version = run("start Node.js", [find("node"), "--version"]).strip()
    if int(version.lstrip("v").split(".")[0]) < OLDEST_NODE:
        raise ValueError(f"{GET_NODE} This is {version}.")
