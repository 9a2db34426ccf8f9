"""From a file's bytes to rows of text cells, each row with its number in the file.

Reading Weka's ARFF files, which declare each column's name and type before the rows.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from ...engine.inputs.columns import is_number
from .workbook import read_workbook

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 200_000, 1000, 3_000_000
Rows = list[tuple[int, list[str]]]
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # how .xlsx and .xls files begin


class Cells(NamedTuple):
    rows: Rows  # those that are not blank
    delimiter: str = ","  # the numbers of a workbook are written as in a file with commas
    sheets: Sequence[str] = ()  # of a workbook, with the one that was read first
    percent_columns: Collection[int] | None = ()  # shown as percentages; None if that is not known
    nominal_columns: Collection[int] | None = None  # of categories; None unless declared


def read_cells(content: bytes, sheet: str | None) -> Cells:
    from bs4 import UnicodeDammit  # the static site fetches it only now

    if content.startswith(WORKBOOKS):
        rows, sheets, percent_columns = read_workbook(content, sheet, MOST_CELLS)
        return Cells(rows, sheets=sheets, percent_columns=percent_columns)
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if re.search("[\x00-\x08\x0e-\x19]", text):
        raise ValueError("The file is not text or an Excel workbook. Save it as CSV, in UTF-8.")
    text = text.lstrip("\ufeff").rstrip("\x1a")
    text = re.sub(r"^sep=.\s*?$", "", text, count=1, flags=re.MULTILINE)  # Excel's own first line
    lines = io.StringIO(text, newline=None).readlines()
    if len(lines) > 3 * MOST_ROWS:
        raise ValueError(f"The file has too many rows: the limit is {MOST_ROWS:,}.")
    if is_arff(text):
        rows, nominal_columns = read_arff(lines)
        return Cells(rows, nominal_columns=nominal_columns)
    delimiter = _delimiter([line for line in lines if line.strip()])
    return Cells(_split(lines, delimiter), delimiter)


def _split(lines: list[str], delimiter: str) -> Rows:
    if delimiter == " ":
        lines = [line.strip().replace("\t", " ") + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return [(reader.line_num, row) for row in reader if "".join(row).strip()]
    except csv.Error:
        raise ValueError(
            f"Row {reader.line_num} has a very long cell, or a quotation mark was never closed."
        ) from None


def _delimiter(lines: list[str]) -> str:
    """The one that makes the most regular table. White space has to be better than the others."""
    lines = [line for line in lines if not line.startswith(("#", "%"))] or lines
    odd_ones = {line.count("\t"): line for line in lines}  # such as one with a doubled tab
    sample = [*lines[: 1 + 40_000 // len(lines[0])][:200], *odd_ones.values()] if lines else []

    def merit(delimiter: str) -> tuple[float, int]:
        rows = [row for _, row in _split(sample, delimiter)]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths or widths.total() < len(rows) / 2:
            return 0, 0  # if they all give this, it is a single column
        ((width, _),) = widths.most_common(1)
        even = (row for row in rows if len(row) == width)
        score = sum(0.5 if any(map(_runs_together, islice(row, 30))) else 1 for row in even)
        return score, (0 if delimiter == " " else width)

    return max("\t;,| ", key=merit)


def _runs_together(cell: str) -> bool:
    """Is it numbers that something else parts, such as “5;2” or “1,”?"""
    parts = re.split(r"[;,|\s]+", cell.strip())
    return len(parts) > 1 and not is_number(cell) and all(map(is_number, filter(None, parts)))


ATTRIBUTE = re.compile(r"(?im)^[ \t]*@attribute\s")
# A quoted text, in which a backslash escapes; a brace or comma; a bare word; or a comment.
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{},]|[^\s{},%'"][^\s{},%]*|%.*|['"]""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
TYPES = ("numeric", "real", "integer", "string", "date")


def is_arff(text: str) -> bool:
    return "@" in text and ATTRIBUTE.search(text) is not None


def read_arff(lines: list[str]) -> tuple[list[tuple[int, list[str]]], set[int]]:
    """The rows, beginning with the names; and the positions of the columns of categories."""
    names: list[str] = []
    categories: dict[int, set[str]] = {}
    rows = []
    is_in_data = False
    for number, line in enumerate(lines, 1):
        tokens = _tokens(line, number)
        if not tokens:
            continue
        if is_in_data:
            rows.append((number, _row(tokens, number, names, categories)))
        elif tokens[0].lower() == "@data":
            is_in_data = True
        elif tokens[0].lower() == "@attribute":
            if len(tokens) < 3 or not tokens[2].lower().startswith(("{", *TYPES)):
                raise ValueError(
                    f"Line {number} of the ARFF file declares a type that cannot be read. "
                    f"The types are {', '.join(TYPES)}, and a list of categories in braces."
                )
            if tokens[2] == "{":
                categories[len(names)] = set(_values(tokens[3:]))
            names.append(_unquoted(tokens[1]))
    if not rows:
        raise ValueError("The ARFF file has no rows: they must follow a line that says @data.")
    return [(1, names), *rows], set(categories)


def _tokens(line: str, number: int) -> list[str]:
    tokens = [token for token in TOKEN.findall(line) if not token.startswith("%")]
    if "'" in tokens or '"' in tokens:
        raise ValueError(f"Line {number} of the ARFF file has a quotation mark that is not closed.")
    return tokens


def _row(
    tokens: list[str], number: int, names: list[str], categories: dict[int, set[str]]
) -> list[str]:
    if tokens[0] == "{":
        raise ValueError("This is a sparse ARFF file, which cannot be read. Save it as CSV.")
    if "{" in tokens:
        raise ValueError(f"Row {number} has a weight in braces, and rows cannot be weighted here.")
    cells = _values(tokens)
    if len(cells) != len(names):
        raise ValueError(
            f"Row {number} has {len(cells)} values, but the file declares {len(names)} attributes."
        )
    for k, declared in categories.items():
        if cells[k] != "?" and cells[k] not in declared:
            raise ValueError(
                f"Row {number} has “{cells[k][:40]}”, which the file does not declare as a "
                f"category of “{names[k][:40]}”."
            )
    return cells


def _values(tokens: list[str]) -> list[str]:
    return [_unquoted(token) for token in tokens if token not in ("{", "}", ",")]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])
