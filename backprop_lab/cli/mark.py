"""`backprop-lab mark`."""

from pathlib import Path

from ..engine.display import count, printable
from ..formats.link import sheets_given
from ..formats.spreadsheet import LIKE_A_NUMBER, check_table_output, is_workbook, write_table
from ..teaching.collecting import files_in, files_of_folder
from ..teaching.marking import Marking, mark_files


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
