"""Building the site, step by step."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from ..experiment.course import Course
from . import app, cache, pins
from .bundles import add_bundles
from .folder import replacing
from .lessons import build_lessons
from .licences import licences
from .programs import check_node


def build_site(folder: Path, notebooks: list[Path], course: Course | None = None) -> None:
    check_node()
    with replacing(folder) as site:
        print(f"1/4 Fetching packages, which are kept in {cache.cache_folder()}", flush=True)
        for name in tqdm([*pins.NPM, *pins.WHEELS], unit=" packages", disable=None, leave=False):
            fetch = cache.npm_package if name in pins.NPM else cache.wheel
            fetch(name)

        print("2/4 Compiling Python for the browser", flush=True)
        assets = site / "assets"
        (assets / "python").mkdir(parents=True)
        add_bundles(assets / "python", course)
        app.add_scripts(assets)
        # Under a name of their own, one build's files can never be taken for another's.
        sources = [*assets.rglob("*"), *app.PAGE.rglob("*"), *notebooks]
        assets = assets.rename(site / f"build-{fingerprint(sources)}")

        print("3/4 Building the lessons", flush=True)
        build_lessons(notebooks, site / "lessons", assets.name)

        print("4/4 Writing the page and the licences", flush=True)
        app.add_page(site, assets)
        (site / "licences.txt").write_text(licences(), "utf-8-sig")  # the mark tells a browser
        app.add_service_workers(site, assets)
        (site / ".nojekyll").touch()  # or GitHub Pages would leave some files out


def fingerprint(paths: Iterable[Path]) -> str:
    digests = sorted(hashlib.sha256(path.read_bytes()).digest() for path in paths if path.is_file())
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]
