"""`backprop-lab mark` marks a class's worksheets, and `backprop-lab print` writes the papers.

A sheet is a worksheet, a paper is one student's version of it, and a key is a paper's answers. The
tally counts how many students made each kind of mistake.
"""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..data.file_io import write_atomically
from ..engine.formatting import count, printable
from ..experiment.course import standard_sheet
from ..formats.links import is_sheet_link, read_sheets, sheets_from_argument
from ..formats.spreadsheet import LIKE_A_NUMBER, check_table_output, is_workbook, write_table
from ..teaching.worksheets.class_marking import ClassMarks, mark_files
from ..teaching.worksheets.printing import printable_html
from ..teaching.worksheets.submissions import files_in, files_of_folder


def mark_class(files: str, output: str | None, sheet: str | None) -> None:
    location = Path(files).expanduser()
    if not location.exists():
        raise ValueError(f"There is no folder or zip {files}.")
    folder = location if location.is_dir() else location.parent
    marks, tally, workbook = files_to_write(folder, output)
    check_table_output(marks, [location, sheet, *submissions_in(location)])
    marking = mark_files(files_in(location), sheets_from_argument(sheet) if sheet else [])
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
    print_report(marking)
    print(printable(f"Wrote {marks} and {tally}."))
    # A spreadsheet that opens a CSV file would turn a student number such as 007 into 7.
    has_student_numbers = any(LIKE_A_NUMBER.match(paper.student) for paper in marking.marked)
    if has_student_numbers and not is_workbook(marks):
        write_table(workbook, marking.rows())
        print(printable(f"In a spreadsheet, open {workbook}: it keeps student numbers as typed."))


def submissions_in(location: Path) -> list[Path]:
    """List the students' files. Tables are left out, so --output can replace earlier marks."""
    files = files_of_folder(location)
    return [path for path in files if path.suffix.lower() not in (".csv", ".xlsx")]


def print_report(marking: ClassMarks) -> None:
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
    """Name the marks, the tally and the workbook. Only `output` may replace an earlier file."""
    named = Path(output).expanduser() if output else None
    for stem in numbered_stems(named.stem if named else "marks"):
        marks = named or folder / f"{stem}.csv"
        tally, workbook = marks.parent / f"{stem}-tally.csv", marks.parent / f"{stem}.xlsx"
        must_be_new = [path for path in (marks, tally, workbook) if path != named]
        if not any(path.exists() for path in must_be_new):
            break
    return marks, tally, workbook


def write_papers(source: str | None, standard: str | None, variants: int, folder: str) -> None:
    location = Path(folder).expanduser()
    if location.is_file():
        raise ValueError(f"{folder} is a file, and --output names a folder.")
    if source is None:
        sheets = [standard_sheet(standard)]
    elif is_sheet_link(source) or os.path.exists(os.path.expanduser(source)):
        sheets = list(read_sheets(source))
    else:
        raise ValueError(
            f"There is no file {source}, and that is not a worksheet's link. "
            "To print the standard sheet, use --standard NAME."
        )
    for sheet in sheets:
        stem = "-".join(re.findall(r"\w+", sheet.name)) or "worksheet"
        for keys in (False, True):
            text = printable_html(sheet, variants, keys=keys)
            location.mkdir(parents=True, exist_ok=True)
            stems = numbered_stems(f"{stem}-{'keys' if keys else 'papers'}")
            candidates = (location / f"{numbered}.html" for numbered in stems)
            path = next(path for path in candidates if not path.exists())
            write_atomically(path, text)
            print(printable(f"Wrote {path}."))
    print("Open them in a browser, and print.")


def numbered_stems(stem: str) -> Iterator[str]:
    """Yield "marks", "marks-2", "marks-3" and so on."""
    yield stem
    yield from (f"{stem}-{n}" for n in itertools.count(2))
