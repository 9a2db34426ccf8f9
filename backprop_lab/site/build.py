"""Building the site, step by step.

The folder that holds a site. A new build goes in only when it is whole.
"""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tqdm import tqdm

from ..experiment.course import Course
from . import app_page, downloads, pins
from .bundles import add_bundles
from .downloads import check_node
from .jupyterlite import build_lessons
from .licences import licences


def build_site(folder: Path, notebooks: list[Path], course: Course | None = None) -> None:
    check_node()
    with replacing(folder) as site:
        print(f"1/4 Fetching packages, which are kept in {downloads.cache_folder()}", flush=True)
        for name in tqdm([*pins.NPM, *pins.WHEELS], unit=" packages", disable=None, leave=False):
            fetch = downloads.npm_package if name in pins.NPM else downloads.wheel
            fetch(name)

        print("2/4 Compiling Python for the browser", flush=True)
        assets = site / "assets"
        (assets / "python").mkdir(parents=True)
        add_bundles(assets / "python", course)
        app_page.add_scripts(assets)
        # Under a name of their own, one build's files can never be taken for another's.
        sources = [*assets.rglob("*"), *app_page.PAGE.rglob("*"), *notebooks]
        assets = assets.rename(site / f"build-{fingerprint(sources)}")

        print("3/4 Building the lessons", flush=True)
        build_lessons(notebooks, site / "lessons", assets.name)

        print("4/4 Writing the page and the licences", flush=True)
        app_page.add_page(site, assets)
        (site / "licences.txt").write_text(licences(), "utf-8-sig")  # the mark tells a browser
        app_page.add_service_workers(site, assets)
        (site / ".nojekyll").touch()  # or GitHub Pages would leave some files out


def fingerprint(paths: Iterable[Path]) -> str:
    digests = sorted(hashlib.sha256(path.read_bytes()).digest() for path in paths if path.is_file())
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]


MARKER = ".backprop-lab-site"  # it lists what the last build put there
SCRATCH = ".building-"


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yields a place to build in. Whatever else the user keeps in the folder stays."""
    marker, is_new = folder / MARKER, not folder.exists()
    if not is_new and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a new folder, or an empty one.")
    if not is_new and not marker.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} has other files in it. Name a new folder, or an empty one.")
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()
    for left_over in folder.glob(f"{SCRATCH}*"):  # by a build that was killed
        shutil.rmtree(left_over)
    try:
        with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=folder) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            old.mkdir()
            yield new
            swap(folder, new, old)
    except BaseException:
        if not marker.read_text("utf-8"):
            marker.unlink()
            if is_new:
                with suppress(OSError):
                    folder.rmdir()
        raise


def swap(folder: Path, new: Path, old: Path) -> None:
    marker = folder / MARKER
    listed, names = marker.read_text("utf-8").splitlines(), [path.name for path in new.iterdir()]
    ours = [path for path in folder.iterdir() if path.name in listed]
    for name in names:
        if (folder / name).exists() and name not in listed:
            raise ValueError(f"The site needs the name {name}. Move yours out of {folder}.")
    moves = [(path, old / path.name) for path in ours]
    moves += [(new / name, folder / name) for name in names]
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
        marker.write_text("\n".join(sorted(names)), "utf-8")
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
