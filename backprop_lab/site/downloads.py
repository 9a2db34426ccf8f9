"""Runs pip and npm to download the site's packages, and keeps them unpacked in a cache."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from platformdirs import user_cache_path

from . import pins

MIN_NODE_VERSION = 26
NODE_IS_NEEDED = (
    f"Building the site needs Node.js {MIN_NODE_VERSION} or later, with npm. Install it from "
    "nodejs.org, or with `conda install nodejs`, and run this again. Students need nothing."
)
# Windows limits a path to 259 characters, so this long folder of a wheel is given a short name.
JUPYTER_DATA = re.compile(r"^[^/]+\.data/data/share/jupyter/")
SHORT_JUPYTER_DATA = "j.data"


def run_program(
    purpose: str,
    command: Sequence[str | Path],
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run a command and return its output. If it fails, the error quotes its last lines."""
    result = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **(environment or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode != 0:
        last_lines = [line.strip() for line in result.stdout.splitlines() if line.strip()][-4:]
        raise ValueError(f"Could not {purpose}: {' '.join(last_lines)[-600:]}")
    return result.stdout


def find_program(program: str) -> str:
    path = shutil.which(program)
    if path is None:
        raise ValueError(NODE_IS_NEEDED)
    return path


def check_node() -> None:
    find_program("npm")
    version = run_program("start Node.js", [find_program("node"), "--version"]).strip()
    if int(version.lstrip("v").split(".")[0]) < MIN_NODE_VERSION:
        raise ValueError(f"{NODE_IS_NEEDED} This is {version}.")


def cache_folder() -> Path:
    default = user_cache_path("backprop-lab", appauthor=False)
    return Path(os.environ.get("BACKPROP_LAB_CACHE") or default).resolve()


def cached_folder(name: str, make: Callable[[Path], None]) -> Path:
    """Return a cached folder, calling `make` to fill it the first time. It is never half full."""
    folder = cache_folder() / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            made = Path(scratch, "made")
            made.mkdir()
            make(made)
            if not folder.exists():  # Another build may have made it meanwhile.
                made.rename(folder)
    return folder


def wheel(name: str) -> Path:
    """Return the folder of a pinned Python package, as it is built for the browser."""
    requirement = f"{name}=={pins.WHEELS[name]}"
    platform = pins.OTHER_PLATFORMS.get(name, pins.PLATFORM)

    def download(folder: Path) -> None:
        pip = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--no-deps"]
        target = ["--platform", platform, "--python-version", pins.PYTHON]
        command = [*pip, *target, "--ignore-requires-python", requirement]
        run_program(f"download {requirement}", command, folder)
        (file,) = folder.iterdir()
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                member.filename = JUPYTER_DATA.sub(f"{SHORT_JUPYTER_DATA}/", member.filename)
                archive.extract(member, folder)
        file.unlink()

    return cached_folder(f"pip-{pins.PYTHON}/{name}-{pins.WHEELS[name]}", download)


def npm_package(name: str) -> Path:
    """Return the folder of a pinned npm package. Its ready-built files need no dependencies."""
    requirement = f"{name}@{pins.NPM[name]}"

    def download(folder: Path) -> None:
        command = [find_program("npm"), "pack", "--ignore-scripts", requirement]
        run_program(f"download {requirement}", command, folder)
        (file,) = folder.iterdir()
        with tarfile.open(file) as archive:
            archive.extractall(folder)
        file.unlink()

    return cached_folder(f"npm/{requirement.replace('/', '-')}", download) / "package"


def extension(name: str, kind: str) -> Path:
    """Return the folder of a package's JavaScript. `kind` is "labextensions" or "nbextensions"."""
    return wheel(name) / SHORT_JUPYTER_DATA / kind
