"""`backprop-lab mark`."""

from pathlib import Path

from ..data.files import write_whole
from ..engine.display import count, printable
from ..formats.link import sheets_given
from ..formats.spreadsheet import LIKE_A_NUMBER, to_csv, to_workbook
from ..teaching.collecting import files_in
from ..teaching.marking import Marking, mark_files


def mark_class(files: str, output: str | None, sheet: str | None) -> None:
    place = Path(files).expanduser()
    if not place.exists():
        raise ValueError(f"There is no folder or zip {files}.")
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

    marks, tally, workbook = files_to_write(place if place.is_dir() else place.parent, output)
    write_whole(marks, to_csv(marking.rows(), exact=True))
    write_whole(tally, to_csv([("mistake", "students"), *marking.tally()]))
    report(marking)
    print(printable(f"Wrote {marks} and {tally}."))
    if any(LIKE_A_NUMBER.match(submission.student) for submission in marking.marked):
        write_whole(workbook, to_workbook(marking.rows()))
        print(printable(f"In a spreadsheet, open {workbook}: it keeps student numbers as typed."))


def report(marking: Marking) -> None:
    scores = [submission.score for submission in marking.marked]
    mean = sum(scores) / len(scores)
    out_of = len(marking.marked[0].marks)
    name = marking.marked[0].paper.sheet.name
    print(f"Marked {count(len(scores), 'student')} on “{name}”: mean {mean:.1f} of {out_of}.")
    for mistake, students in marking.tally():
        print(f"  {mistake}: {count(students, 'student')}")
    for submission in marking.marked:
        for flag in submission.flags:
            print(f"Look at {submission.student} ({submission.file}): {flag}")


def files_to_write(folder: Path, output: str | None) -> tuple[Path, Path, Path]:
    """Earlier ones may hold the teacher's own additions. Only a file that is named is replaced."""
    n = 1
    while True:
        suffix = "" if n == 1 else f"-{n}"
        if output:
            marks = Path(output).expanduser()
            tally = marks.parent / f"{marks.stem}{suffix}-tally.csv"
            workbook = marks.parent / f"{marks.stem}{suffix}.xlsx"
            are_free = workbook != marks or n > 1
        else:
            marks = folder / f"marks{suffix}.csv"
            tally = folder / f"marks{suffix}-tally.csv"
            workbook, are_free = marks.with_suffix(".xlsx"), not marks.exists()
        if are_free and not tally.exists() and not workbook.exists():
            return marks, tally, workbook
        n += 1
