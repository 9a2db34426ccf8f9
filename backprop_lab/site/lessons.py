"""The lessons, in JupyterLite."""

import json
import os
import sys
import tempfile
from pathlib import Path

from ..formats.notebook import not_yet_run
from . import cache, pins
from .bundles import FOR_THE_LESSONS
from .programs import run

EXTENSIONS = ("jupyterlite_pyodide_kernel", "jupyterlab_widgets", "anywidget", "bqplot", "bqscales")
KERNEL = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
CONFIG = "jupyter-config-data"
STARTUP = f"/lib/python{pins.PYTHON}/site-packages/backprop_lab/site/browser/startup.py"


def build_lessons(notebooks: list[Path], target: Path, assets: str) -> None:
    """`assets` is the name of the folder, beside the target, that has Python."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch)
        (source / "files").mkdir()
        for notebook in notebooks:
            content = not_yet_run(notebook)
            content["metadata"]["kernelspec"] = KERNEL
            write_json(source / "files" / notebook.name, content)
        write_json(source / "jupyter-lite.json", page_settings(assets))
        write_json(source / "jupyter_lite_config.json", {"LiteBuildConfig": build_settings(target)})
        tools = os.pathsep.join(str(cache.wheel(name)) for name in ("jupyterlite_core", "doit"))
        # The teacher's own Jupyter settings and extensions must not get into the site.
        folders = {f"JUPYTER_{name}_DIR": str(source / name) for name in ("CONFIG", "DATA")}
        command = [sys.executable, "-m", "jupyterlite_core", "build"]
        run("build the lessons", command, source, {"PYTHONPATH": tools, **folders})

    page = target / "lab" / "index.html"
    version = json.loads((target / "jupyter-lite.json").read_text("utf-8"))[CONFIG]["appVersion"]
    script = f'<script src="../../{assets}/lessons.js" data-lite-version="{version}"></script>'
    head = f'<head><meta charset="utf-8"><link rel="icon" href="data:,">{script}'
    page.write_text(page.read_text("utf-8").replace("<head>", head, 1), "utf-8")


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1), "utf-8")


def build_settings(target: Path) -> dict[str, object]:
    folders = [cache.extension(name, "labextensions") for name in EXTENSIONS]
    return {
        "output_dir": str(target),
        "apps": ["lab"],
        "federated_extensions": [
            str(file.parent) for folder in folders for file in folder.rglob("package.json")
        ],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
    }


def page_settings(assets: str) -> dict[str, object]:
    kernel = {
        "pyodideUrl": f"./../{assets}/python/pyodide.mjs",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {"packages": FOR_THE_LESSONS, "env": {"PYTHONSTARTUP": STARTUP}},
    }
    settings = {
        "appName": "backprop lab",
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    return {"jupyter-lite-schema-version": 0, CONFIG: settings}
