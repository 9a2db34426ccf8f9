"""The file that a student hands in, and the marking of a folder of them."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..data.files import read_bytes
from ..model.saving import parse
from .paper import Mark, Paper, tidy_name

FORMAT, VERSION, MOST_BYTES = "backprop-lab worksheet", 1, 50_000


def to_text(paper: Paper, answers: dict[str, str]) -> str:
    """The answers as they were typed. There is no score in it."""
    content = {
        "format": FORMAT,
        "version": VERSION,
        "student": paper.student,
        "sheet": paper.sheet,
        "saved": datetime.now(UTC).isoformat(timespec="seconds"),
        "answers": {q.key: str(answers.get(q.key, ""))[:30] for q in paper.questions},
    }
    return json.dumps(content, indent=1) + "\n"


@dataclass(frozen=True)
class Script:
    """One student's marked answers."""

    file: str
    paper: Paper
    saved: str
    marks: list[Mark]

    @property
    def score(self) -> int:
        return sum(mark.earned for mark in self.marks)


def read_script(path: Path, shown_as: str) -> Script:
    content = parse(read_bytes(path, MOST_BYTES), FORMAT, VERSION, MOST_BYTES)
    kinds = {"student": str, "sheet": str, "answers": dict}
    for name in (name for name, kind in kinds.items() if not isinstance(content.get(name), kind)):
        raise ValueError(f"The file is damaged: it has no {name}.")
    paper = Paper(content["student"], content["sheet"])
    return Script(shown_as, paper, str(content.get("saved", "")), paper.mark(content["answers"]))


@dataclass
class Marking:
    scripts: list[Script] = field(default_factory=list)  # one for each student
    set_aside: list[tuple[str, str]] = field(default_factory=list)  # a file, and why

    def rows(self) -> list[list[Any]]:
        keys = [mark.key for mark in self.scripts[0].marks]
        rows: list[list[Any]] = [["student", "mark", "out_of", "mistakes", "file", *keys]]
        for script in self.scripts:
            slips = " ".join(dict.fromkeys(mark.slip for mark in script.marks if mark.slip))
            earned = (mark.earned for mark in script.marks)
            rows.append(
                [script.paper.student, script.score, len(keys), slips, script.file, *earned]
            )
        return rows

    def tally(self) -> list[tuple[str, int]]:
        """How many students made each mistake."""
        kinds = (
            {
                m.slip or ("other" if m.verdict == "wrong" else m.verdict)
                for m in s.marks
                if not m.earned
            }
            for s in self.scripts
        )
        return Counter(kind for made in kinds for kind in sorted(made)).most_common()


def mark_files(folder: Path, files: list[Path], sheet: str | None = None) -> Marking:
    marking, scripts = Marking(), []
    for path in files:
        name = path.relative_to(folder).as_posix()
        try:
            scripts.append(read_script(path, name))
        except ValueError as error:
            marking.set_aside.append((name, str(error)))
    if not scripts:
        return marking
    sheets = Counter(script.paper.sheet.casefold() for script in scripts)
    wanted = sheets.most_common(1)[0][0] if sheet is None else tidy_name(sheet, "sheet").casefold()
    latest: dict[str, Script] = {}
    for script in sorted(scripts, key=lambda s: (s.saved, -len(s.file)), reverse=True):
        student = script.paper.student
        if script.paper.sheet.casefold() != wanted:
            why = f"It answers worksheet “{script.paper.sheet}”, not “{wanted}”."
        elif (kept := latest.setdefault(student.casefold(), script)) is not script:
            why = (
                f"A duplicate for {student}, scoring {script.score}. "
                f"The latest, {kept.file}, was marked."
            )
        else:
            continue
        marking.set_aside.append((script.file, why))
    marking.scripts = [latest[student] for student in sorted(latest)]
    marking.set_aside.sort()
    return marking
