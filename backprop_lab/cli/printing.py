"""`backprop-lab print`."""

import os
import re
from itertools import count
from pathlib import Path

from ..data.files import write_whole
from ..engine.display import printable
from ..experiment.sheets import standard_sheet
from ..formats.link import is_sheet_link, sheets_in
from ..teaching.printing import printed


def write_papers(source: str | None, standard: str | None, variants: int, folder: str) -> None:
    place = Path(folder).expanduser()
    if place.is_file():
        raise ValueError(f"{folder} is a file, and --output names a folder.")
    if (
        source is not None
        and not is_sheet_link(source)
        and not os.path.exists(os.path.expanduser(source))
    ):
        raise ValueError(
            f"There is no file {source}, and that is not a worksheet's link. "
            "To print the standard sheet, use --standard NAME."
        )
    for each in [standard_sheet(standard)] if source is None else sheets_in(source):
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
