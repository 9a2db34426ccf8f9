"""Chooses the part of a teacher's course file that the `serve` and `site` commands publish.

A course holds scenes (saved moments of experiments) and sheets (worksheets).
"""

from ..engine.formatting import printable
from ..experiment.course import Course
from ..formats.course_file import read_course


def course_to_publish(path: str) -> Course:
    """Return the part that students may see, and print what is and is not published."""
    course = read_course(path)
    published = course.published()
    lines = [f"Published from {path}:"]
    lines += [f"  the scene “{scene.title}”" for scene in published.scenes]
    lines += [f"  the worksheet “{sheet.name}”, as {sheet.purpose}" for sheet in published.sheets]
    if len(lines) == 1:
        lines.append("  nothing")
    for sheet in course.sheets:
        if sheet.purpose is None:
            lines.append(
                f"Not published: the worksheet “{sheet.name}”, because the file does not say what "
                'it is for. Choose that under Teach, or give it "purpose": "homework" in the file.'
            )
        elif not sheet.modes:  # An exam cannot be done on the screen.
            lines.append(f"Not published: the {sheet.purpose} “{sheet.name}”.")
    print(*map(printable, lines), sep="\n", flush=True)
    return published
