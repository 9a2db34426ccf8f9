"""Packs compiled Python into the few zip files, called bundles, that the browser downloads.

Pyodide, which is Python for the browser, would take half a minute to compile them. So the app
downloads only bytecode. The lessons, which run in JupyterLite, show this package's source code, so
they download a bundle that has the source too.
"""

import hashlib
import json
import shutil
import tempfile
import zipfile
from pathlib import Path

from ..experiment.course import Course
from ..formats import course_file
from . import downloads, pins

HERE = Path(__file__).parent
PACKAGE, PACKAGE_WITH_SOURCE = "backprop_lab", "backprop_lab_with_source"
STANDARD_LIBRARY = "python_stdlib"
# The "kernel" bundle provides all of these. JupyterLite would fetch any that were not listed.
KERNEL_PARTS = ("micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython")
FOR_THE_APP = ("numpy", "widgets", PACKAGE)
ONLY_FOR_THE_LESSONS = (PACKAGE_WITH_SOURCE, "kernel")
FOR_THE_LESSONS = ("numpy", "widgets", *ONLY_FOR_THE_LESSONS, *KERNEL_PARTS)

# The libraries' bundles are cached until one of these files changes.
RECIPE_FILES = ("pins.py", "bundles.py", "compile.mjs")
UNUSED_LIBRARY_FILES = shutil.ignore_patterns(
    *("__pycache__", "tests", "*_tests.*", "*.pyi", "*.pxd", "*.pyx", "*.c", "*.a", "*.map"),
    *("*.data", "RECORD", "sboms", "licenses", "*x86_64*.so"),  # licences.txt has the licences
    *("include", "f2py", "_examples", "_pyinstaller"),  # numpy's tools for compiling extensions
    *("EuropeMap.json", "US*Map.json"),  # bqplot's maps
    *("static", "labextension", "extension.js", "index.js"),  # scripts are served separately
)
NOT_FOR_THE_BROWSER = shutil.ignore_patterns("__pycache__", "cli", "notebooks", "server", "site")


def add_bundles(folder: Path, course: Course | None) -> None:
    """Write every bundle into the folder, with the lock file that lists them for Pyodide."""
    recipe = hashlib.sha256(b"".join((HERE / name).read_bytes() for name in RECIPE_FILES))
    libraries = downloads.cached_folder(f"bundles/{recipe.hexdigest()[:16]}", add_library_bundles)
    shutil.copytree(libraries, folder, dirs_exist_ok=True)
    add_package_bundles(folder, course)
    zipfile.ZipFile(folder / "nothing.zip", "w").close()  # It stands for each of KERNEL_PARTS.
    (folder / "pyodide-lock.json").write_text(json.dumps(lock_file(folder)), "utf-8")


def add_library_bundles(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sources = Path(scratch)
        for bundle, libraries in pins.BUNDLES.items():
            for wheel in map(downloads.wheel, libraries):
                shutil.copytree(
                    wheel, sources / bundle, ignore=UNUSED_LIBRARY_FILES, dirs_exist_ok=True
                )
        kernel = downloads.extension("jupyterlite_pyodide_kernel", "labextensions")
        for name in ("piplite", "pyodide_kernel", "ipykernel"):
            (file,) = kernel.rglob(f"{name}-*.whl")
            shutil.unpack_archive(file, sources / "kernel", "zip")
        standard_library = downloads.npm_package("pyodide") / f"{STANDARD_LIBRARY}.zip"
        shutil.unpack_archive(standard_library, sources / STANDARD_LIBRARY)
        compile_sources(sources)
        for contents in sources.iterdir():
            pack(contents, folder / f"{contents.name}.zip")


def add_package_bundles(folder: Path, course: Course | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        contents = Path(scratch, PACKAGE)
        shutil.copytree(HERE.parent, contents / PACKAGE, ignore=NOT_FOR_THE_BROWSER)
        # Every visitor downloads the package, so the code that builds the site stays out of it.
        site = contents / PACKAGE / "site"
        shutil.copytree(HERE / "browser", site / "browser", ignore=NOT_FOR_THE_BROWSER)
        shutil.copy(HERE / "__init__.py", site)
        if course:  # browser/lazy_imports.py looks for the course there.
            (site / "browser" / "course.json").write_text(course_file.to_text(course), "utf-8")
        compile_sources(Path(scratch))
        pack(contents, folder / f"{PACKAGE}.zip")
        pack(contents, folder / f"{PACKAGE_WITH_SOURCE}.zip", with_source=True)


def compile_sources(sources: Path) -> None:
    """Write a .pyc file beside each .py file. Each folder in `sources` is one bundle."""
    node, pyodide = downloads.find_program("node"), downloads.npm_package("pyodide")
    command: list[str | Path] = [node, HERE / "compile.mjs", pyodide, sources]
    downloads.run_program("compile Python for the browser", command)


def pack(contents: Path, zip_path: Path, *, with_source: bool = False) -> None:
    """Zip a folder without any dates, so that the same files always give the same bytes."""
    tag = f"cpython-{pins.PYTHON.replace('.', '')}"
    with zipfile.ZipFile(zip_path, "w") as archive:
        for file in sorted(path for path in contents.rglob("*") if path.is_file()):
            name = file.relative_to(contents)
            if name.suffix == ".py" and not with_source:
                continue
            # When a source file exists, Python looks for its bytecode only in __pycache__.
            if name.suffix == ".pyc" and with_source:
                name = name.parent / "__pycache__" / f"{name.stem}.{tag}.pyc"
            entry = zipfile.ZipInfo(name.as_posix())
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=9)


def lock_file(folder: Path) -> dict[str, object]:
    """Describe each bundle as a package that Pyodide can load by name."""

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

    packages = {name: entry(name, "nothing.zip") for name in KERNEL_PARTS}
    for name in (*FOR_THE_APP, *ONLY_FOR_THE_LESSONS):
        packages[name.replace("_", "-")] = entry(name, f"{name}.zip")
    original = (downloads.npm_package("pyodide") / "pyodide-lock.json").read_text("utf-8")
    return {"info": json.loads(original)["info"], "packages": packages}
