"""`backprop-lab mark`."""

import re
from itertools import count as upwards
from pathlib import Path

from ..engine.display import count
from ..model.export import spreadsheet
from ..model.saving import write_whole
from ..teaching.handing_in import mark_files

OUR_OWN = re.compile(r"marks(-\d+)?(-tally)?\.csv")


def mark_folder(folder: str, output: str | None, sheet: str | None) -> None:
    place = Path(folder).expanduser()
    if not place.is_dir():
        raise ValueError(f"There is no folder {folder}.")
    files = [
        path
        for path in sorted(place.rglob("*"))
        if path.is_file() and not path.name.startswith(".") and not OUR_OWN.fullmatch(path.name)
    ]
    marking = mark_files(place, files, sheet)
    if marking.set_aside:
        print(f"Not marked ({count(len(marking.set_aside), 'file')}):")
        for name, why in marking.set_aside:
            print("".join(c if c.isprintable() else "?" for c in f"  {name}: {why}"))
    if not marking.scripts:
        raise ValueError(f"There is no worksheet to mark in {folder}.")

    # An earlier marks.csv may hold the teacher's own additions.
    fresh = (place / f"marks{f'-{n}' * (n > 1)}.csv" for n in upwards(1))
    marks = Path(output) if output else next(path for path in fresh if not path.exists())
    tally = marks.with_name(f"{marks.stem}-tally.csv")
    write_whole(marks, spreadsheet(marking.rows()))
    write_whole(tally, spreadsheet([("mistake", "students"), *marking.tally()]))

    scores = [script.score for script in marking.scripts]
    out_of = len(marking.scripts[0].marks)
    print(
        f"Marked {count(len(scores), 'student')}: mean {sum(scores) / len(scores):.1f} of {out_of}."
    )
    for mistake, students in marking.tally():
        print(f"  {mistake}: {count(students, 'student')}")
    print(f"Wrote {marks} and {tally}.")
