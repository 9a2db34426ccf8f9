"""The app's page, the files that it loads, and the service worker that keeps the site offline."""

import json
import shutil
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..data.catalogue import dataset
from ..engine.network import Network
from ..engine.training import train
from . import cache
from .bundles import FOR_THE_APP, STANDARD_LIBRARY

PAGE = Path(__file__).parent / "page"
PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm")


def add_scripts(assets: Path) -> None:
    for name in ("start.js", "bridge.js", "worker.js", "offline.js", "lessons.js"):
        shutil.copy(PAGE / name, assets)
    for name in PYODIDE:
        shutil.copy(cache.npm_package("pyodide") / name, assets / "python")
    widgets = assets / "widgets"
    widgets.mkdir()
    shutil.copy(cache.npm_package("requirejs") / "require.js", widgets)
    manager = cache.npm_package("@jupyter-widgets/html-manager") / "dist"
    shutil.copy(manager / "libembed-amd.js", widgets)
    for name in ("anywidget", "bqplot", "bqscales"):
        script = cache.extension(name, "nbextensions") / name / "index.js"
        shutil.copy(script, widgets / f"{name}.js")


def add_page(site: Path, assets: Path) -> None:
    counted = ["pyodide.asm.wasm", *(f"{name}.zip" for name in (STANDARD_LIBRARY, *FOR_THE_APP))]
    settings = {
        "packages": FOR_THE_APP,
        "bytes": sum((assets / "python" / name).stat().st_size for name in counted),
    }
    # Something true to look at, until Python has come.
    run = train(Network.random([2, 2, 1], seed=0), dataset("xor"))
    pages = Environment(loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined)
    page = pages.get_template("index.html.j2")
    text = page.render(assets=assets.name, settings=settings, sse=run.sse.round(3).tolist())
    (site / "index.html").write_text(text, "utf-8")


def add_service_workers(site: Path, assets: Path) -> None:
    """Either may come to serve the lessons, so both do all that JupyterLite's own does."""
    theirs = site / "lessons" / "service-worker.js"
    files = sorted(path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    files.remove("lessons/service-worker.js")
    only_for_lessons = ("lessons/", f"{assets.name}/python/kernel.zip")
    parts = {"app": [file for file in files if not file.startswith(only_for_lessons)]}
    parts["lessons"] = files
    ours = (PAGE / "service-worker.js").read_text("utf-8")
    script = f"{ours}\n{{{theirs.read_text('utf-8')}}}\n"
    for file, root in ((site / "service-worker.js", "./"), (theirs, "../")):
        build = json.dumps({"root": root, "assets": assets.name, "parts": parts})
        file.write_text(f"const BUILD = {build};\n{script}", "utf-8")
