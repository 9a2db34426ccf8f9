"""Python for the browser, as a few zip files. Compiling it there would take half a minute."""

import hashlib
import json
import shutil
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..experiment.course import Course
from ..formats import course_file
from . import downloads, pins
from .downloads import find, run

HERE = Path(__file__).parent
OURS, STANDARD_LIBRARY = "backprop_lab", "python_stdlib"
FOR_THE_APP = ("numpy", "widgets", OURS)
# JupyterLite fetches each of these from the web, unless it is told that it has them.
KERNEL_PARTS = ("micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython")
FOR_THE_LESSONS = (*FOR_THE_APP, "kernel", *KERNEL_PARTS)

RECIPE = ("pins.py", "bundles.py", "compile.mjs")  # if one changes, theirs are made again
UNUSED = shutil.ignore_patterns(
    *("__pycache__", "tests", "*_tests.*", "*.pyi", "*.pxd", "*.pyx", "*.c", "*.a", "*.map"),
    *("*.data", "RECORD", "sboms", "licenses", "*x86_64*.so"),  # the licences go together
    *("include", "f2py", "_examples", "_pyinstaller"),  # numpy's, for compiling extensions
    *("EuropeMap.json", "US*Map.json"),  # bqplot's
    *("static", "labextension", "extension.js", "index.js"),  # scripts, which are served apart
)
NOT_FOR_THE_BROWSER = shutil.ignore_patterns("__pycache__", "cli", "notebooks", "server", "site")
MAIL_MODULES = ("imaplib.py", "mailbox.py", "poplib.py", "smtplib.py")  # a browser has no mail


def add_bundles(folder: Path, course: Course | None) -> None:
    """Theirs, ours, and the list from which Pyodide loads them."""
    recipe = b"".join((HERE / name).read_bytes() for name in RECIPE)
    theirs = downloads.cached(f"bundles/{hashlib.sha256(recipe).hexdigest()[:16]}", make_theirs)
    shutil.copytree(theirs, folder, dirs_exist_ok=True)
    make_bundles(folder, partial(gather_ours, course))
    zipfile.ZipFile(folder / "nothing.zip", "w").close()
    (folder / "pyodide-lock.json").write_text(json.dumps(lock_file(folder)), "utf-8")


def make_theirs(folder: Path) -> None:
    make_bundles(folder, gather_theirs)


def gather_theirs(sources: Path) -> None:
    for bundle, packages in pins.BUNDLES.items():
        for name in packages:
            shutil.copytree(
                downloads.wheel(name), sources / bundle, ignore=UNUSED, dirs_exist_ok=True
            )
    kernel = downloads.extension("jupyterlite_pyodide_kernel", "labextensions")
    for name in ("piplite", "pyodide_kernel", "ipykernel"):
        (file,) = kernel.rglob(f"{name}-*.whl")
        shutil.unpack_archive(file, sources / "kernel", "zip")
    library = downloads.npm_package("pyodide") / f"{STANDARD_LIBRARY}.zip"
    shutil.unpack_archive(library, sources / STANDARD_LIBRARY)
    for name in MAIL_MODULES:
        (sources / STANDARD_LIBRARY / name).unlink(missing_ok=True)


def gather_ours(course: Course | None, sources: Path) -> None:
    shutil.copytree(HERE.parent, sources / OURS / OURS, ignore=NOT_FOR_THE_BROWSER)
    # Every visitor downloads this bundle, so the code that builds the site stays out of it.
    site = sources / OURS / OURS / "site"
    shutil.copytree(HERE / "browser", site / "browser", ignore=NOT_FOR_THE_BROWSER)
    shutil.copy(HERE / "__init__.py", site)
    if course:  # browser/imports.py looks for it there
        (site / "browser" / "course.json").write_text(course_file.to_text(course), "utf-8")


def make_bundles(folder: Path, gather: Callable[[Path], None]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        gather(Path(scratch))
        command = [find("node"), HERE / "compile.mjs", downloads.npm_package("pyodide"), scratch]
        run("compile Python for the browser", [str(part) for part in command])
        for bundle in Path(scratch).iterdir():
            pack(bundle, folder / f"{bundle.name}.zip")


def pack(bundle: Path, target: Path) -> None:
    """Only ours keeps its source, which the lessons show. The same files give the same bytes."""
    tag = f"cpython-{pins.PYTHON.replace('.', '')}"
    with zipfile.ZipFile(target, "w") as archive:
        for file in sorted(path for path in bundle.rglob("*") if path.is_file()):
            name = file.relative_to(bundle)
            if bundle.name != OURS and name.suffix == ".py":
                continue
            if bundle.name == OURS and name.suffix == ".pyc":
                name = name.parent / "__pycache__" / f"{name.stem}.{tag}.pyc"
            entry = zipfile.ZipInfo(name.as_posix())
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED, 9)


def lock_file(folder: Path) -> dict[str, object]:
    def entry(name: str, file: str) -> dict[str, object]:
        return {
            "name": name,
            "version": "1",
            "file_name": file,
            "sha256": hashlib.sha256((folder / file).read_bytes()).hexdigest(),
            "install_dir": "site",
            "package_type": "package",
            "depends": [],
            "imports": [],
        }

    packages = {name: entry(name, "nothing.zip") for name in KERNEL_PARTS}  # "kernel" has them
    for name in (*FOR_THE_APP, "kernel"):
        packages[name.replace("_", "-")] = entry(name, f"{name}.zip")
    original = json.loads(
        (downloads.npm_package("pyodide") / "pyodide-lock.json").read_text("utf-8")
    )
    return {"info": original["info"], "packages": packages}
