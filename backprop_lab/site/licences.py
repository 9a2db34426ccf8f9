"""The licences of all that the site carries, in one file."""

import json
import re
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from . import downloads, pins

LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# These come without the text: what each is, its licence's SPDX name, and where its source is.
WITHOUT_TEXT = [
    (f"Pyodide {pins.NPM['pyodide']}", "MPL-2.0", "github.com/pyodide/pyodide"),
    (f"CPython {pins.PYTHON}, by the Python Software Foundation", "Python-2.0", "python.org"),
    ("Emscripten's runtime", "MIT", "emscripten.org"),
    ("RequireJS", "MIT", "requirejs.org"),
]
HOLDERS = {
    "Emscripten's runtime": "2010-2014 Emscripten authors",
    "RequireJS": "jQuery Foundation and other contributors",
}
DIGITS = """\
"Optical Recognition of Handwritten Digits", by E. Alpaydin and C. Kaynak (1998), from the UCI
Machine Learning Repository. It is licensed under Creative Commons Attribution 4.0 International
(CC BY 4.0), at https://creativecommons.org/licenses/by/4.0/. The site has the 1,797 images of
scikit-learn's copy, and divides their values by 16."""


def licences() -> str:
    return "".join(f"{'=' * 79}\n{title}\n{'=' * 79}\n\n{text}\n\n" for title, text in sections())


def sections() -> Iterator[tuple[str, str]]:
    ours = metadata.distribution("backprop-lab").read_text("licenses/LICENSE")
    yield "backprop_lab", ours or ""
    yield "Digits data", DIGITS
    for title, name, source in WITHOUT_TEXT:
        file = downloads.npm_package("spdx-license-list") / "licenses" / f"{name}.json"
        text = json.loads(file.read_text("utf-8"))["licenseText"]
        text = text.replace("<year> <copyright holders>", HOLDERS.get(title, ""))
        yield title, f"Its source is at {source}.\n\n{text}"
    for name in ("@jupyter-widgets/html-manager", "fflate"):
        yield f"{name} {pins.NPM[name]}", texts_in(downloads.npm_package(name))
    for name, version in pins.WHEELS.items():
        yield (
            f"{name} {version}",
            texts_in(downloads.wheel(name)) or declared_by(downloads.wheel(name)),
        )
    yield "JupyterLite's own parts", "See lessons/build/third-party-licenses.json."


def texts_in(package: Path) -> str:
    texts = []
    for file in sorted(package.rglob("*")):
        if file.is_file() and LICENCE_FILE.search(file.name):
            text = file.read_text("utf-8", errors="replace")
            texts.append(bundled(text) if file.name == "third-party-licenses.json" else text)
    return "\n\n".join(dict.fromkeys(texts))


def bundled(listing: str) -> str:
    """What an extension's JavaScript is made from."""
    return "\n\n".join(
        f"{each['name']} {each['versionInfo']} ({each['licenseId']})\n{each['extractedText']}"
        for each in json.loads(listing)["packages"]
    )


def declared_by(wheel: Path) -> str:
    (folder,) = wheel.glob("*.dist-info")
    fields = metadata.PathDistribution(folder).metadata
    return f"Licence: {fields['License-Expression'] or fields['License']}"
