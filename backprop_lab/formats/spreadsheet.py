"""CSV in which text stays text."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet would run the one, and mangle the other as a number or a date.
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
LIKE_A_NUMBER = re.compile(r"0\d+$|\d{12,}$|\d+[eE/-]\d+$")


def to_csv(rows: Iterable[Iterable[object]], *, exact: bool = False) -> str:
    """`exact` is for names that another program must match: only a formula is guarded."""

    def guarded(cell: object) -> object:
        if isinstance(cell, str) and (
            FORMULA.match(cell) or (LIKE_A_NUMBER.match(cell) and not exact)
        ):
            return f"'{cell}"
        return cell

    file = io.StringIO()
    csv.writer(file).writerows(map(guarded, row) for row in rows)
    text = file.getvalue()
    if text.isascii():
        return text
    return "\ufeff" + text  # Excel needs this mark to read the rest as UTF-8


def to_workbook(rows: Iterable[Iterable[object]]) -> bytes:
    """Unlike a CSV, it can say that 00123456 is text."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    as_text = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with Workbook(file, as_text) as book:
        sheet = book.add_worksheet()
        for n, row in enumerate(rows):
            sheet.write_row(n, 0, row)
    return file.getvalue()
