"""Builds the site's lessons with JupyterLite, which is JupyterLab without a server."""

import json
import os
import sys
import tempfile
from pathlib import Path

from ..formats.lesson_file import without_outputs
from . import downloads, pins
from .app_page import render_template
from .bundles import FOR_THE_LESSONS

EXTENSIONS = ("jupyterlite_pyodide_kernel", "jupyterlab_widgets", "anywidget", "bqplot", "bqscales")
KERNEL = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
# The kernel writes these values into each notebook. If ours differed, JupyterLite would save the
# lesson as the student's own copy, and the student would never get the teacher's corrections.
LANGUAGE_INFO = {
    "codemirror_mode": {"name": "python", "version": 3},
    "file_extension": ".py",
    "mimetype": "text/x-python",
    "name": "python",
    "nbconvert_exporter": "python",
    "pygments_lexer": "ipython3",
    "version": "3.8",
}
CONFIG_KEY = "jupyter-config-data"
STARTUP = f"/lib/python{pins.PYTHON}/site-packages/backprop_lab/site/browser/startup.py"


def build_lessons(notebooks: list[Path], target: Path, assets: str) -> None:
    """Build JupyterLite in `target`. `assets` names the folder beside it that holds Python."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch)
        (source / "files").mkdir()
        for notebook in notebooks:
            content = without_outputs(notebook)
            content["metadata"] |= {"kernelspec": KERNEL, "language_info": LANGUAGE_INFO}
            write_json(source / "files" / notebook.name, content)
        write_json(source / "jupyter-lite.json", page_settings(assets))
        write_json(source / "jupyter_lite_config.json", {"LiteBuildConfig": build_settings(target)})
        tools = os.pathsep.join(str(downloads.wheel(name)) for name in ("jupyterlite_core", "doit"))
        # The teacher's own Jupyter settings and extensions must not get into the site.
        folders = {f"JUPYTER_{name}_DIR": str(source / name) for name in ("CONFIG", "DATA")}
        command = [sys.executable, "-m", "jupyterlite_core", "build"]
        environment = {"PYTHONPATH": tools, **folders}
        downloads.run_program("build the lessons", command, source, environment)

    page = target / "lab" / "index.html"
    config = json.loads((target / "jupyter-lite.json").read_text("utf-8"))
    version = config[CONFIG_KEY]["appVersion"]
    head = render_template("lessons.html.j2", assets=assets, version=version)
    # JupyterLite must wait for page/recovery.js before it loads its scripts.
    text = page.read_text("utf-8").replace("await import(", "await recovered; await import(", 1)
    page.write_text(text.replace("<head>", f"<head>{head}", 1), "utf-8")
    # These files are unused, and a host that refuses their types would spoil the offline copy.
    for unused in (*target.rglob("*.whl"), *target.rglob("*.orig")):
        unused.unlink()


def write_json(path: Path, content: object) -> None:
    path.write_text(json.dumps(content, indent=1), "utf-8")


def build_settings(target: Path) -> dict[str, object]:
    folders = [downloads.extension(name, "labextensions") for name in EXTENSIONS]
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
        "pyodideUrl": f"./../{assets}/python/python.js",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {"packages": FOR_THE_LESSONS, "env": {"PYTHONSTARTUP": STARTUP}},
    }
    settings = {
        "appName": "backprop lab",
        "exposeAppInBrowser": True,
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    return {"jupyter-lite-schema-version": 0, CONFIG_KEY: settings}
