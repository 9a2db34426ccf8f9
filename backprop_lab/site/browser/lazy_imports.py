"""Packages that the site has only on request, or not at all."""

import importlib
import io
import os
import sys
import sysconfig
import zipfile
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

import pyodide_js
from js import XMLHttpRequest
from pyodide.ffi import JsException

from ...formats.course_file import HOSTED

COURSE = Path(__file__).with_name("course.json")  # if the site was built with one
ON_REQUEST = {
    "bs4": "tables",
    "python_calamine": "tables",
    "jinja2": "export",
    "markupsafe": "export",
}
NO_PANDAS = (
    "pandas is not part of this site, which runs Python in your browser. bl.read_table reads "
    "tables without it. To use pandas, install backprop_lab on a computer."
)


class Finder:
    """It is asked last, for what no other finder has."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name == "pandas":
            raise ModuleNotFoundError(NO_PANDAS, name=name)
        if name not in ON_REQUEST:
            return None
        with zipfile.ZipFile(io.BytesIO(download(f"{ON_REQUEST[name]}.zip"))) as bundle:
            bundle.extractall(sysconfig.get_path("purelib"))
        importlib.invalidate_caches()
        return PathFinder.find_spec(name)


def download(file: str) -> bytes:
    """An import cannot await, so this waits. In a worker, that does not freeze the page."""
    failure = ValueError(
        "A part of the lab could not be downloaded. Check the connection and try again; "
        "or if the site has been renewed, save your work and reload the page."
    )
    request = XMLHttpRequest.new()
    request.open("GET", pyodide_js.lockfileBaseUrl + file, False)
    request.responseType = "arraybuffer"
    try:
        request.send()
    except JsException:
        raise failure from None
    if request.status != 200:
        raise failure
    return bytes(request.response.to_bytes())


def stand_in(name: str, **contents: object) -> None:
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(contents)


def prepare() -> None:
    """bqplot imports pandas, but only to recognise its frames. It alone gets a stand-in."""
    sys.meta_path.append(Finder())
    if COURSE.exists():
        os.environ[HOSTED] = str(COURSE)
    stand_in(
        "pandas", **{name: type(name, (), {}) for name in ("DataFrame", "Series", "Timestamp")}
    )
    importlib.import_module("bqplot")
    del sys.modules["pandas"]
