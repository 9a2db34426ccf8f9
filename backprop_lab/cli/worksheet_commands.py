"""`backprop-lab mark`.

`backprop-lab print`.
"""

import itertools
import os
import re
from pathlib import Path

from ..data.file_io import write_whole
from ..engine.formatting import count, printable
from ..experiment.course import standard_sheet
from ..formats.links import is_sheet_link, sheets_given, sheets_in
from ..formats.spreadsheet import LIKE_A_NUMBER, check_table_output, is_workbook, write_table
from ..teaching.worksheets.class_marking import Marking, mark_files
from ..teaching.worksheets.printing import printed
from ..teaching.worksheets.submissions import files_in, files_of_folder


def mark_class(files: str, output: str | None, sheet: str | None) -> None:
    place = Path(files).expanduser()
    if not place.exists():
        raise ValueError(f"There is no folder or zip {files}.")
    marks, tally, workbook = files_to_write(place if place.is_dir() else place.parent, output)
    check_table_output(marks, [place, sheet, *submissions_in(place)])
    marking = mark_files(files_in(place), sheets_given(sheet) if sheet else [])
    if marking.set_aside:
        print(f"Not marked ({count(len(marking.set_aside), 'file')}):")
        for name, why in marking.set_aside:
            print(printable(f"  {name}: {why}"))
    if not marking.marked:
        raise ValueError(
            f"There is no paper to mark in {files}. For a worksheet that you made, name your "
            "course file or the worksheet's link: --sheet course.json"
        )

    write_table(marks, marking.rows())
    write_table(tally, [("mistake", "students"), *marking.tally()])
    report(marking)
    print(printable(f"Wrote {marks} and {tally}."))
    has_student_numbers = any(LIKE_A_NUMBER.match(each.student) for each in marking.marked)
    if has_student_numbers and not is_workbook(marks):
        write_table(workbook, marking.rows())
        print(printable(f"In a spreadsheet, open {workbook}: it keeps student numbers as typed."))


def submissions_in(place: Path) -> list[Path]:
    """A table in the folder is no worksheet, so --output may name that of an earlier marking."""
    return [path for path in files_of_folder(place) if path.suffix.lower() not in (".csv", ".xlsx")]


def report(marking: Marking) -> None:
    scores = [submission.score for submission in marking.marked]
    mean = sum(scores) / len(scores)
    out_of = len(marking.marked[0].marks)
    name = marking.marked[0].paper.sheet.name
    print(f"Marked {count(len(scores), 'paper')} on “{name}”: mean {mean:.1f} of {out_of}.")
    for mistake, students in marking.tally():
        print(f"  {mistake}: {count(students, 'student')}")
    for submission in marking.marked:
        for flag in submission.flags:
            print(printable(f"Look at {submission.student} ({submission.file}): {flag}"))


def files_to_write(folder: Path, output: str | None) -> tuple[Path, Path, Path]:
    """Earlier ones may hold the teacher's own additions. Only a file that is named is replaced."""
    named = Path(output).expanduser() if output else None
    first_choice = named or folder / "marks.csv"
    n = 1
    while True:
        stem = first_choice.stem if n == 1 else f"{first_choice.stem}-{n}"
        marks = named or folder / f"{stem}.csv"
        tally, workbook = marks.parent / f"{stem}-tally.csv", marks.parent / f"{stem}.xlsx"
        if not any(path.exists() for path in {marks, tally, workbook} - {named}):
            return marks, tally, workbook
        n += 1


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
    others = (path.with_stem(f"{path.stem}-{n}") for n in itertools.count(2))
    return path if not path.exists() else next(each for each in others if not each.exists())
