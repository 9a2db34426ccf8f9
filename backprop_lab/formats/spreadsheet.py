"""Write a table as CSV or as an Excel workbook, so that no text is taken for a formula."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from ..data.file_io import check_name_for_text, check_output, write_atomically

Rows = Iterable[Iterable[object]]

# A spreadsheet may be set to split at semicolons or tabs. It then ignores our quotation marks, so
# a formula can also begin in the middle of a cell.
FORMULA_START = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[ "]*[=+\-@])""")
# A number with a sign, or a sign alone, looks like the start of a formula but is harmless.
SIGNED_NUMBER = re.compile(r"[-+]([\d.,]+([eE][-+]?\d+)?%?)?")
# A spreadsheet would drop the leading zeros or last digits of such text, or read it as a date.
LIKE_A_NUMBER = re.compile(r"0\d+$|\d{12,}$|\d+[eE/-]\d+$")
BYTE_ORDER_MARK = "\ufeff"  # Excel needs this at the start, to read a file as UTF-8


def to_csv(rows: Rows, *, exact: bool = False) -> str:
    """Put an apostrophe before each formula and, unless `exact`, before text like 007 or 3/4."""

    def escape(cell: object) -> object:
        if not isinstance(cell, str) or SIGNED_NUMBER.fullmatch(cell):
            return cell
        if not exact and LIKE_A_NUMBER.match(cell):
            return f"'{cell}"
        if cell.lstrip().startswith(("=", "+", "-", "@")):  # after white space of any kind
            cell = f"'{cell}"
        return FORMULA_START.sub("'", cell)

    file = io.StringIO()
    csv.writer(file).writerows(map(escape, row) for row in rows)
    text = file.getvalue()
    return text if text.isascii() else BYTE_ORDER_MARK + text


def to_workbook(rows: Rows) -> bytes:
    """Unlike a CSV file, a workbook can say that 00123456 is text."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                # The library's own `write` would take some texts for formulas or links.
                if not isinstance(cell, str):
                    sheet.write_number(r, c, cell)
                elif cell:
                    sheet.write_string(r, c, cell)
    return file.getvalue()


def is_workbook(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".xlsx"


def check_table_output(path: str | Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuse a path that would replace an input file, or whose name does not suit a table."""
    check_output(path, inputs)
    if not is_workbook(path):
        check_name_for_text(path)


def write_table(path: str | Path, rows: Rows) -> None:
    """Write a workbook if the name ends in .xlsx, and otherwise CSV."""
    write_atomically(path, to_workbook(rows) if is_workbook(path) else to_csv(rows, exact=True))
