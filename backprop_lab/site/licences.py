"""Collects the licences of everything on the site into one text."""

import json
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from . import downloads, pins

LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# These projects ship no licence file. Each has a title, its licence's standard id and a home page.
WITHOUT_TEXT = [
    (f"Pyodide {pins.NPM['pyodide']}", "MPL-2.0", "github.com/pyodide/pyodide"),
    (f"CPython {pins.PYTHON}, by the Python Software Foundation", "Python-2.0", "python.org"),
    ("Emscripten's runtime", "MIT", "emscripten.org"),
    ("RequireJS", "MIT", "requirejs.org"),
]
COPYRIGHT_HOLDERS = {
    "Emscripten's runtime": "2010-2014 Emscripten authors",
    "RequireJS": "jQuery Foundation and other contributors",
}
DIGITS_NOTICE = """\
"Optical Recognition of Handwritten Digits", by E. Alpaydin and C. Kaynak (1998), from the UCI
Machine Learning Repository. It is licensed under Creative Commons Attribution 4.0 International
(CC BY 4.0), at https://creativecommons.org/licenses/by/4.0/. The site has the 1,797 images of
scikit-learn's copy, and divides their values by 16."""


def licences_text() -> str:
    return "".join(f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text}\n\n" for title, text in sections())


def sections() -> Iterator[tuple[str, str]]:
    """Yield the title and the text of each licence."""
    our_licence = metadata.distribution("backprop-lab").read_text("licenses/LICENSE")
    yield "backprop_lab", our_licence or ""
    yield "Digits data", DIGITS_NOTICE
    for title, spdx_name, source in WITHOUT_TEXT:
        file = downloads.npm_package("spdx-license-list") / "licenses" / f"{spdx_name}.json"
        text = json.loads(file.read_text("utf-8"))["licenseText"]
        text = text.replace("<year> <copyright holders>", COPYRIGHT_HOLDERS.get(title, ""))
        yield title, f"Its source is at {source}.\n\n{text}"
    for name in ("@jupyter-widgets/html-manager", "fflate"):
        yield f"{name} {pins.NPM[name]}", licence_files_text(downloads.npm_package(name))
    for name, version in pins.WHEELS.items():
        wheel = downloads.wheel(name)
        yield f"{name} {version}", licence_files_text(wheel) or declared_licence(wheel)
    yield "JupyterLite's own parts", "See lessons/build/third-party-licenses.json."


def licence_files_text(package: Path) -> str:
    texts = []
    for file in sorted(package.rglob("*")):
        if file.is_file() and LICENCE_FILE.search(file.name):
            text = file.read_text("utf-8", errors="replace")
            is_json_list = file.name == "third-party-licenses.json"
            texts.append(third_party_text(text) if is_json_list else text)
    return "\n\n".join(dict.fromkeys(texts))


def third_party_text(listing: str) -> str:
    """Format the JSON list of the libraries that an extension's JavaScript contains."""
    return "\n\n".join(
        f"{entry['name']} {entry['versionInfo']} ({entry['licenseId']})\n{entry['extractedText']}"
        for entry in json.loads(listing)["packages"]
    )


def declared_licence(wheel: Path) -> str:
    (folder,) = wheel.glob("*.dist-info")
    fields = metadata.PathDistribution(folder).metadata
    return f"Licence: {fields['License-Expression'] or fields['License']}"
