"""From a file's bytes to rows of text cells, each row with its number in the file."""

import csv
import io
import re
from itertools import islice

from .workbook import read_workbook

MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 200_000, 1000, 3_000_000
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "cp1252"]
Rows = list[tuple[int, list[str]]]

# ++ and *+ never give back what they took, so a long run of spaces is read only once.
SPACED_DECIMAL_COMMAS = re.compile(r"\s*+-?\d++(,\d++)?( ++-?\d++(,\d++)?)+( [^\d,]++)?\s*+")


def read_cells(content: bytes) -> tuple[Rows, str]:
    """The rows that are not blank, and what parted their cells ("xlsx" for a workbook)."""
    from charset_normalizer import from_bytes  # the static site fetches it only now

    if content.startswith(b"PK\x03\x04"):
        return read_workbook(content, MOST_CELLS), "xlsx"
    match = from_bytes(content, cp_isolation=ENCODINGS, threshold=1.0).best()
    if match is None or re.search("[\x00-\x08\x0e-\x19]", str(match)):
        raise ValueError(
            "The file is not text or an .xlsx workbook. Save it as CSV, and try again."
        )
    text = str(match).lstrip("\ufeff").rstrip("\x1a")
    text = re.sub(r"^sep=.\s*?$", "", text, count=1, flags=re.MULTILINE)  # Excel's own first line
    lines = io.StringIO(text, newline=None).readlines()
    if len(lines) > 3 * MOST_ROWS:
        raise ValueError(f"The file has too many rows: the limit is {MOST_ROWS:,}.")
    not_blank = (line for line in lines if line.strip())
    delimiter = _delimiter(list(islice(not_blank, 200)))
    return _split(lines, delimiter), delimiter


def _split(lines: list[str], delimiter: str) -> Rows:
    if delimiter == " ":
        lines = [line.strip().replace("\t", " ") + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, row) for row in reader if "".join(row).strip()]
    except csv.Error:
        raise ValueError(
            f"Row {reader.line_num} has a very long cell, or a quotation mark was never closed."
        ) from None
    return rows


def _delimiter(sample: list[str]) -> str:
    """The first that parts at least half of the lines. The rarer marks are tried first."""
    sample = [line for line in sample if not line.startswith(("#", "%"))] or sample
    spaced = [line for line in sample if SPACED_DECIMAL_COMMAS.fullmatch(line)]
    if len(spaced) > len(sample) / 2:
        return " "
    for delimiter in "\t;,| ":
        rows = _split(sample, delimiter)
        parted = [row for _, row in rows if len(row) > 1]
        if parted and len(parted) >= len(rows) / 2:
            return delimiter
    return "\t"  # a single column
