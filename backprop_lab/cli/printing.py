"""`backprop-lab print`."""

import re
from itertools import count
from pathlib import Path

from ..data.files import write_whole
from ..engine.display import printable
from ..formats.link import sheets_given
from ..teaching.printing import printed


def write_papers(sheet: str, variants: int, folder: str) -> None:
    place = Path(folder).expanduser()
    for each in sheets_given(sheet):
        stem = "-".join(re.findall(r"\w+", each.name)) or "worksheet"
        for keys in (False, True):
            text = printed(each, variants, keys=keys)
            place.mkdir(parents=True, exist_ok=True)
            path = unused(place / f"{stem}-{'keys' if keys else 'papers'}.html")
            write_whole(path, text)
            print(printable(f"Wrote {path}."))
    print("Open them in a browser, and print.")


def unused(path: Path) -> Path:
    others = (path.with_stem(f"{path.stem}-{n}") for n in count(2))
    return path if not path.exists() else next(each for each in others if not each.exists())
