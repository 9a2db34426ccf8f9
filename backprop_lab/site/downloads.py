"""Running pip, npm, Node and JupyterLite for the build.

The makers' packages, downloaded once and kept unpacked.
"""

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


# Windows limits a path to 259 characters, so this long folder of a wheel is given a short name.
JUPYTER_DATA, EXTENSIONS = re.compile(r"^[^/]+\.data/data/share/jupyter/"), "j.data"


def cache_folder() -> Path:
    usual = user_cache_path("backprop-lab", appauthor=False)
    return Path(os.environ.get("BACKPROP_LAB_CACHE") or usual).resolve()


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """A folder that `make` has filled, now or before. One that is there at all is whole."""
    folder = cache_folder() / name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            made = Path(scratch, "made")
            made.mkdir()
            make(made)
            if not folder.exists():  # another build may have been quicker
                made.rename(folder)
    return folder


def wheel(name: str) -> Path:
    wanted = f"{name}=={pins.WHEELS[name]}"
    platform = pins.OTHER_PLATFORMS.get(name, pins.PLATFORM)

    def download(folder: Path) -> None:
        pip = [sys.executable, "-m", "pip", "download", "--disable-pip-version-check", "--no-deps"]
        target = ["--platform", platform, "--python-version", pins.PYTHON]
        run(f"download {wanted}", [*pip, *target, "--ignore-requires-python", wanted], folder)
        (file,) = folder.iterdir()
        with zipfile.ZipFile(file) as archive:
            for member in archive.infolist():
                member.filename = JUPYTER_DATA.sub(f"{EXTENSIONS}/", member.filename)
                archive.extract(member, folder)
        file.unlink()

    return cached(f"pip-{pins.PYTHON}/{name}-{pins.WHEELS[name]}", download)


def npm_package(name: str) -> Path:
    """Without its dependencies: only the maker's ready-made bundles are used."""
    wanted = f"{name}@{pins.NPM[name]}"

    def download(folder: Path) -> None:
        run(f"download {wanted}", [find("npm"), "pack", "--ignore-scripts", wanted], folder)
        (file,) = folder.iterdir()
        with tarfile.open(file) as archive:
            archive.extractall(folder)
        file.unlink()

    return cached(f"npm/{wanted.replace('/', '-')}", download) / "package"


def extension(name: str, kind: str) -> Path:
    """A wheel's folder of "labextensions" or "nbextensions"."""
    return wheel(name) / EXTENSIONS / kind
