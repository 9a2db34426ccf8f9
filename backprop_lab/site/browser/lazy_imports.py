"""Downloads some libraries only when they are first imported, and replaces others with stubs."""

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

from ...formats.course_file import HOSTED_COURSE_VARIABLE

COURSE_FILE = Path(__file__).with_name("course.json")  # The build writes it, if given a course.
# Each of these modules comes in the named zip file. site/pins.py lists what the zips contain.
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


class OnRequestFinder:
    """Python asks this finder last, for a module that is not installed."""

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
    """Wait for a download, as an import cannot await. Python's own thread waits, not the page."""
    failure = ValueError(
        "A part of the lab could not be downloaded. Check the connection and try again; "
        "or if the site has been renewed, save your work and reload the page."
    )
    request = XMLHttpRequest.new()
    request.open("GET", pyodide_js.lockfileBaseUrl + file, False)  # False means synchronous.
    request.responseType = "arraybuffer"
    try:
        request.send()
    except JsException:
        raise failure from None
    if request.status != 200:
        raise failure
    return bytes(request.response.to_bytes())


def add_stub_module(name: str, **contents: object) -> None:
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(contents)


def prepare() -> None:
    """Set up the imports and the hosted course. The app and the lessons both call this first."""
    sys.meta_path.append(OnRequestFinder())
    if COURSE_FILE.exists():
        os.environ[HOSTED_COURSE_VARIABLE] = str(COURSE_FILE)
    # bqplot imports pandas only to recognise these types, so empty classes are enough.
    empty_classes = {name: type(name, (), {}) for name in ("DataFrame", "Series", "Timestamp")}
    add_stub_module("pandas", **empty_classes)
    importlib.import_module("bqplot")
    del sys.modules["pandas"]
