"""Splits a file's bytes into rows of text cells. Start with `read_cells`.

The file may be delimited text such as CSV, a workbook, or ARFF. ARFF is the text format of the Weka
program, and declares each column in an @attribute line.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...engine.inputs.columns import is_number
from .workbook import read_workbook

MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 200_000, 1000, 3_000_000
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # These begin .xlsx and .xls files.
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x19]")
SAMPLE_LINES, SAMPLE_CHARACTERS = 200, 40_000  # The delimiter is judged from this much text.

ARFF_ATTRIBUTE = re.compile(r"(?im)^[ \t]*@attribute\s")
# An ARFF token is a quoted text with backslash escapes, a brace, a comma, a bare word or a comment.
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{},]|[^\s{},%'"][^\s{},%]*|%.*|['"]""")
ARFF_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
ARFF_TYPES = ("numeric", "real", "integer", "string", "date")


class FileRow(NamedTuple):
    line: int  # Messages quote this line number, which counts from 1.
    cells: list[str]


class Cells(NamedTuple):
    """A file's non-blank rows, and whatever else the file says about them."""

    rows: list[FileRow]
    delimiter: str = ","  # A workbook counts as comma-separated, since it has decimal points.
    sheets: Sequence[str] = ()  # The sheet that was read comes first.
    percent_columns: Collection[int] | None = ()  # These show 0.3 as 30%. None means unknown.
    nominal_columns: Collection[int] | None = None  # These hold categories. None means not ARFF.


def read_cells(content: bytes, sheet: str | None) -> Cells:
    from bs4 import UnicodeDammit  # In a browser, this library is downloaded on first use.

    if content.startswith(WORKBOOK_SIGNATURES):
        texts, sheets, percent_columns = read_workbook(content, sheet, MAX_CELLS)
        rows = [FileRow(line, row) for line, row in enumerate(texts, 1) if "".join(row).strip()]
        return Cells(rows, sheets=sheets, percent_columns=percent_columns)
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if CONTROL_CHARACTER.search(text):
        raise ValueError("The file is not text or an Excel workbook. Save it as CSV, in UTF-8.")
    text = text.lstrip("\ufeff").rstrip("\x1a")  # These mark the byte order and the file's end.
    text = re.sub(r"^sep=.\s*?$", "", text, count=1, flags=re.MULTILINE)  # Excel may add this line.
    lines = io.StringIO(text, newline=None).readlines()
    if len(lines) > 3 * MAX_ROWS:  # This rough check leaves room for blank lines.
        raise ValueError(f"The file has too many rows: the limit is {MAX_ROWS:,}.")
    if "@" in text and ARFF_ATTRIBUTE.search(text):
        rows, nominal_columns = _read_arff(lines)
        return Cells(rows, nominal_columns=nominal_columns)
    delimiter = _detect_delimiter([line for line in lines if line.strip()])
    return Cells(_split_lines(lines, delimiter), delimiter)


def _split_lines(lines: list[str], delimiter: str) -> list[FileRow]:
    if delimiter == " ":
        lines = [line.strip().replace("\t", " ") + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return [FileRow(reader.line_num, cells) for cells in reader if "".join(cells).strip()]
    except csv.Error:
        raise ValueError(
            f"Row {reader.line_num} has a very long cell, or a quotation mark was never closed."
        ) from None


def _detect_delimiter(lines: list[str]) -> str:
    """Choose the delimiter that gives the most regular table. A space loses every tie."""
    lines = [line for line in lines if not line.startswith(("#", "%"))] or lines
    lines_that_fit = 1 + SAMPLE_CHARACTERS // len(lines[0]) if lines else 0
    sample = lines[: min(SAMPLE_LINES, lines_that_fit)]
    # A line with a doubled tab may come late, so the sample has a line for each count of tabs.
    sample += {line.count("\t"): line for line in lines}.values()

    def regularity(delimiter: str) -> tuple[float, int]:
        """Count the rows of the commonest width. The width itself breaks a tie."""
        rows = [row.cells for row in _split_lines(sample, delimiter)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or widths.total() < len(rows) / 2:
            return 0, 0  # If every delimiter scores 0, the table has a single column.
        width, _ = widths.most_common(1)[0]
        regular_rows = (row for row in rows if len(row) == width)
        # A row counts half if one of its first cells seems to need splitting further.
        score = sum(0.5 if any(map(_is_unsplit, row[:30])) else 1 for row in regular_rows)
        return score, (0 if delimiter == " " else width)

    return max("\t;,| ", key=regularity)


def _is_unsplit(cell: str) -> bool:
    """Whether a cell holds numbers with another delimiter among them, such as "5;2" or "1,"."""
    parts = re.split(r"[;,|\s]+", cell.strip())
    return len(parts) > 1 and not is_number(cell) and all(map(is_number, filter(None, parts)))


def _read_arff(lines: list[str]) -> tuple[list[FileRow], set[int]]:
    """Return the rows, beginning with a header, and the positions of the columns of categories."""
    names: list[str] = []
    categories: dict[int, set[str]] = {}  # The key is a column's position.
    rows = []
    is_in_data = False
    for line_no, line in enumerate(lines, 1):
        tokens = _arff_tokens(line, line_no)
        if not tokens:
            continue
        if is_in_data:
            rows.append(FileRow(line_no, _arff_row(tokens, line_no, names, categories)))
        elif tokens[0].lower() == "@data":
            is_in_data = True
        elif tokens[0].lower() == "@attribute":  # Its name and its type follow.
            if len(tokens) < 3 or not tokens[2].lower().startswith(("{", *ARFF_TYPES)):
                raise ValueError(
                    f"Line {line_no} of the ARFF file declares a type that cannot be read. "
                    f"The types are {', '.join(ARFF_TYPES)}, and a list of categories in braces."
                )
            if tokens[2] == "{":
                categories[len(names)] = set(_arff_values(tokens[3:]))
            names.append(_unquoted(tokens[1]))
    if not rows:
        raise ValueError("The ARFF file has no rows: they must follow a line that says @data.")
    return [FileRow(1, names), *rows], set(categories)


def _arff_tokens(line: str, line_no: int) -> list[str]:
    tokens = [token for token in TOKEN.findall(line) if not token.startswith("%")]
    if "'" in tokens or '"' in tokens:
        raise ValueError(
            f"Line {line_no} of the ARFF file has a quotation mark that is not closed."
        )
    return tokens


def _arff_row(
    tokens: list[str], line_no: int, names: list[str], categories: dict[int, set[str]]
) -> list[str]:
    if tokens[0] == "{":
        raise ValueError("This is a sparse ARFF file, which cannot be read. Save it as CSV.")
    if "{" in tokens:
        raise ValueError(f"Row {line_no} has a weight in braces, and rows cannot be weighted here.")
    cells = _arff_values(tokens)
    if len(cells) != len(names):
        raise ValueError(
            f"Row {line_no} has {len(cells)} values, but the file declares {len(names)} attributes."
        )
    for k, declared in categories.items():
        if cells[k] != "?" and cells[k] not in declared:  # "?" is a missing value.
            raise ValueError(
                f"Row {line_no} has “{cells[k][:40]}”, which the file does not declare as a "
                f"category of “{names[k][:40]}”."
            )
    return cells


def _arff_values(tokens: list[str]) -> list[str]:
    return [_unquoted(token) for token in tokens if token not in ("{", "}", ",")]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: ARFF_ESCAPES.get(escape[1], escape[1]), token[1:-1])
