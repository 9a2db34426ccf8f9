"""Writes the app's page, its scripts, and the service workers that let the site work offline.

Pyodide is Python for the browser. `assets` is the site's folder of scripts and Python packages.
"""

import base64
import hashlib
import json
import shutil
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..data.problems.catalogue import dataset
from ..engine.network import Network
from ..engine.train import train
from . import downloads
from .bundles import FOR_THE_APP, ONLY_FOR_THE_LESSONS

PAGE = Path(__file__).parent / "page"
SCRIPTS = ("start.js", "bridge.js", "worker.js", "offline.js", "own_work.js")


def render_template(template: str, **values: object) -> str:
    pages = Environment(loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined)
    return pages.get_template(template).render(values)


def integrity_hash(file: Path) -> str:
    """Hash a file in the Subresource Integrity format, with which a browser checks downloads."""
    return "sha256-" + base64.b64encode(hashlib.sha256(file.read_bytes()).digest()).decode()


def add_pyodide(folder: Path) -> None:
    """Copy Pyodide, renaming .mjs to .js because many hosts do not know the .mjs type."""
    package = downloads.npm_package("pyodide")
    shutil.copy(package / "pyodide.asm.wasm", folder)
    for name in ("pyodide", "pyodide.asm"):
        code = (package / f"{name}.mjs").read_bytes()
        (folder / f"{name}.js").write_bytes(code.replace(b"pyodide.asm.mjs", b"pyodide.asm.js"))
    large_files = sorted(file for file in folder.iterdir() if file.suffix in (".wasm", ".zip"))
    sizes = json.dumps({file.name: file.stat().st_size for file in large_files})
    loader = (PAGE / "python" / "python.js").read_text("utf-8")
    (folder / "python.js").write_text(f"const SIZES = {sizes};\n{loader}", "utf-8")


def add_scripts(assets: Path) -> None:
    for name in SCRIPTS:
        shutil.copy(PAGE / name, assets)
    shutil.copy(downloads.npm_package("fflate") / "esm" / "browser.js", assets / "fflate.js")
    add_pyodide(assets / "python")
    widgets = assets / "widgets"
    widgets.mkdir()
    shutil.copy(downloads.npm_package("requirejs") / "require.js", widgets)
    manager = downloads.npm_package("@jupyter-widgets/html-manager") / "dist"
    shutil.copy(manager / "libembed-amd.js", widgets)
    for name in ("anywidget", "bqplot", "bqscales"):
        script = downloads.extension(name, "nbextensions") / name / "index.js"
        shutil.copy(script, widgets / f"{name}.js")


def add_page(site: Path, assets: Path) -> None:
    hashes = {
        file.relative_to(assets).as_posix(): integrity_hash(file)
        for file in sorted([*assets.glob("*.js"), *assets.glob("widgets/*.js")])
    }
    # The page shows this real error curve while Python downloads.
    run = train(Network.random([2, 2, 1], seed=0), dataset("xor"))
    text = render_template(
        "app.html.j2",
        assets=assets.name,
        settings={"packages": FOR_THE_APP, "hashes": hashes},
        module_hashes={f"./{assets.name}/{name}": value for name, value in hashes.items()},
        sse=run.sse.round(3).tolist(),
    )
    (site / "index.html").write_text(text, "utf-8")


def add_service_workers(site: Path, assets: Path) -> None:
    """Write the app's worker and the lessons' worker. Either can serve the lessons."""
    lessons_worker = site / "lessons" / "service-worker.js"
    files = sorted(path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    files.remove("lessons/service-worker.js")
    lesson_bundles = [f"{assets.name}/python/{name}.zip" for name in ONLY_FOR_THE_LESSONS]
    only_for_lessons = ("lessons/", *lesson_bundles)
    # Each part lists the files that the browser must keep for it to work offline.
    parts = {"app": [file for file in files if not file.startswith(only_for_lessons)]}
    parts["lessons"] = files
    hashes = {file: integrity_hash(site / file) for file in files}
    our_script = (PAGE / "service-worker.js").read_text("utf-8")
    # The braces give JupyterLite's script its own scope, so that no names clash.
    script = our_script + "\n{" + lessons_worker.read_text("utf-8") + "}\n"
    for file, root in ((site / "service-worker.js", "./"), (lessons_worker, "../")):
        build = json.dumps({"root": root, "assets": assets.name, "hashes": hashes, "parts": parts})
        file.write_text(f"const BUILD = {build};\n{script}", "utf-8")
