"""Builds the site in a scratch folder, and moves it into place only when it is complete."""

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
from .jupyterlite import build_lessons
from .licences import licences_text

MARKER = ".backprop-lab-site"  # This file lists what the last build put in the site's folder.
SCRATCH_PREFIX = ".building-"


def build_site(folder: Path, notebooks: list[Path], course: Course | None = None) -> None:
    downloads.check_node()
    with replacing_site(folder) as site:
        print(f"1/4 Fetching packages, which are kept in {downloads.cache_folder()}", flush=True)
        for name in tqdm([*pins.NPM, *pins.WHEELS], unit=" packages", disable=None, leave=False):
            fetch = downloads.npm_package if name in pins.NPM else downloads.wheel
            fetch(name)

        print("2/4 Compiling Python for the browser", flush=True)
        assets = site / "assets"
        (assets / "python").mkdir(parents=True)
        add_bundles(assets / "python", course)
        app_page.add_scripts(assets)
        # The folder is named by its contents, so a browser cannot mix the files of two builds.
        sources = [*assets.rglob("*"), *app_page.PAGE.rglob("*"), *notebooks]
        assets = assets.rename(site / f"build-{fingerprint(sources)}")

        print("3/4 Building the lessons", flush=True)
        build_lessons(notebooks, site / "lessons", assets.name)

        print("4/4 Writing the page and the licences", flush=True)
        app_page.add_page(site, assets)
        # A byte-order mark tells the browser that the text is UTF-8.
        (site / "licences.txt").write_text(licences_text(), "utf-8-sig")
        app_page.add_service_workers(site, assets)
        (site / ".nojekyll").touch()  # Without it, GitHub Pages leaves some files out.


def fingerprint(paths: Iterable[Path]) -> str:
    """Return a short hash of the files' contents, whatever their order."""
    digests = sorted(hashlib.sha256(path.read_bytes()).digest() for path in paths if path.is_file())
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]


@contextmanager
def replacing_site(folder: Path) -> Iterator[Path]:
    """Yield an empty folder whose contents then replace the last build. Other files stay."""
    marker, is_new = folder / MARKER, not folder.exists()
    if not is_new and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a new folder, or an empty one.")
    if not is_new and not marker.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} has other files in it. Name a new folder, or an empty one.")
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()
    for left_over in folder.glob(f"{SCRATCH_PREFIX}*"):  # A build that was killed leaves one.
        shutil.rmtree(left_over)
    try:
        with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=folder) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            old.mkdir()
            yield new
            swap_builds(folder, new, old)
    except BaseException:
        if not marker.read_text("utf-8"):  # No build has ever succeeded here.
            marker.unlink()
            if is_new:
                with suppress(OSError):
                    folder.rmdir()
        raise


def swap_builds(folder: Path, new: Path, old: Path) -> None:
    """Move the last build to `old` and the new build in. A failure undoes every move."""
    marker = folder / MARKER
    old_names = marker.read_text("utf-8").splitlines()
    new_names = [path.name for path in new.iterdir()]
    for name in new_names:
        if (folder / name).exists() and name not in old_names:
            raise ValueError(f"The site needs the name {name}. Move yours out of {folder}.")
    moves = [(path, old / path.name) for path in folder.iterdir() if path.name in old_names]
    moves += [(new / name, folder / name) for name in new_names]
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
        marker.write_text("\n".join(sorted(new_names)), "utf-8")
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
