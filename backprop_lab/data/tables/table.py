"""Finds the table among a file's rows, skipping any title and footer. Start at `Table.parse`.

The header is the row of column names, and the body is the rows of data. A "word" is any cell that
is neither a number nor missing. The rules for titles, headers and footers are rules of thumb.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...engine import validation
from ...engine.formatting import FRACTION, count, listed
from ...engine.inputs.columns import (
    SAMPLE_CELLS,
    Column,
    category_key,
    clean_text,
    decimal_mark,
    is_missing,
    is_number,
    is_word,
)
from .cells import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Cells, FileRow, read_cells
from .column_roles import AmbiguousTable, OpenQuestion

# pandas and R write a first column that only names the rows, under one of these headings.
ROW_NAME_HEADINGS = ("", "unnamed: 0", "rownames", "row.names")
SUMMARY_WORD = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)
COMMENT_START = re.compile(r"[#%]( |$)|[#%]{2}")  # "# text" and "%%" match, but "#id" does not.
# The table's width, its header, and a title or footer are each judged from this many rows.
WIDTH_SAMPLE, HEADER_SAMPLE, EDGE_SAMPLE = 500, 50, 30
ColumnSelector = str | int | Sequence[str | int]  # It gives columns by name or by position.


@dataclass(frozen=True, eq=False)
class Table:
    """The parsed columns of a file, before any of them is chosen as an input or a target."""

    name: str
    columns: list[Column]
    lines: list[int]  # Messages quote each row's line number in the file.
    notes: list[str]  # These sentences tell the user what was skipped.
    has_header: bool
    decimal: str  # The decimal mark is "." or ",".
    sheets: list[str]  # A workbook's sheets are listed with this one first.
    row_names: list[Column]  # This holds the column that names the rows, or is empty.
    file_positions: list[int]  # Each of `columns` stood here before any column was dropped.
    percent_format_unknown: bool  # Some workbooks do not tell whether 0.3 is shown as 30%.

    @classmethod
    def parse(
        cls,
        content: bytes,
        name: str,
        header: bool | None = None,
        decimal: str | None = None,
        sheet: str | None = None,
        categories: Collection[str] = (),
    ) -> Table:
        """Parse a file, and detect whichever of `header`, `decimal` and `sheet` is None.

        `categories` are texts that are known to be data, and so never mark a footer.
        """
        file = read_cells(content, sheet)
        if sheet is not None and file.sheets:
            validation.choice(sheet, "sheet", file.sheets)
        names, body, notes = _find_table(file, header, categories)
        if len(file.sheets) > 1:
            sheet_read, *other_sheets = file.sheets
            notes.insert(0, f"Read the sheet “{sheet_read}”, and not {listed(other_sheets)}.")
        decimal = decimal or _detect_decimal(body, file.delimiter)
        decimal = validation.choice(decimal, "decimal mark", (".", ","))
        by_column = np.array([row.cells for row in body], dtype=object).T.tolist()
        headings = names or [""] * len(by_column)
        # A column with no heading and only blank cells is dropped.
        positions = [k for k, text in enumerate(headings) if text or "".join(by_column[k]).strip()]
        row_names, first = [], positions[0]
        has_row_name_heading = names and names[first].lower() in ROW_NAME_HEADINGS
        if has_row_name_heading and len(set(by_column[first])) == len(body):  # No name repeats.
            row_names.append(Column.of(headings[first], by_column[first], decimal))
            notes.append("The first column holds row names, so it is not used.")
            del positions[0]
        columns = []
        for k, position in enumerate(positions):
            column = Column.of(headings[position] or f"column {k}", by_column[position], decimal)
            if position in (file.nominal_columns or ()):  # The file says that it holds categories.
                column = column.as_nominal()
            elif position in (file.percent_columns or ()) and not column.unit:
                column = replace(column, unit=FRACTION)  # The file holds 0.3 and shows 30%.
            columns.append(column)
        return cls(
            name,
            columns,
            lines=[row.line for row in body],
            notes=notes,
            has_header=names is not None,
            decimal=decimal,
            sheets=list(file.sheets),
            row_names=row_names,
            file_positions=positions,
            percent_format_unknown=file.percent_columns is None,
        )

    def with_targets(self, other: Table) -> Table:
        """Add the columns of a separate file of targets on the right."""
        if len(self.lines) != len(other.lines):
            raise ValueError(
                f"{self.name} has {count(len(self.lines), 'row')} but {other.name} has "
                f"{len(other.lines):,}. Each pattern needs one row in both."
            )
        # An unnamed "column 0" becomes "target 0".
        added = [replace(old, name=old.name.replace("column", "target")) for old in other.columns]
        return replace(
            self,
            columns=self.columns + added,
            notes=self.notes + other.notes,
            # The offset keeps the second file's positions distinct from the first file's.
            file_positions=self.file_positions + [MAX_COLUMNS + k for k in other.file_positions],
        )

    def listing(self) -> str:
        """List the columns for a message, shortening long names and a long list."""
        names = [f"{k}: {column.name[:40]}" for k, column in enumerate(self.columns)]
        return ", ".join(names if len(names) <= 40 else [*names[:30], "…", *names[-5:]])

    def find(self, choice: ColumnSelector) -> list[int]:
        """Return the positions of columns that are chosen by name, or by position from 0."""
        if isinstance(choice, Iterable) and not isinstance(choice, str):
            positions = [k for one in choice for k in self.find(one)]
            return list(dict.fromkeys(positions))
        text, n = clean_text(str(choice)), len(self.columns)
        found = self._positions_named(text) if isinstance(choice, str) else []
        if len(found) > 1:
            raise ValueError(f"Columns {found} are all called “{text}”. Choose one by position.")
        if found:
            return found
        is_integer = re.fullmatch(r"-?\d{1,9}", text)
        if is_integer and -n <= int(text) < n:
            return [int(text) % n]  # A negative position counts from the end.
        raise ValueError(f"There is no column “{text[:40]}”. The columns are {self.listing()}.")

    def _positions_named(self, name: str) -> list[int]:
        """Letter case is ignored only if no column has exactly that name."""
        names = [column.name for column in self.columns]
        if name in names:
            return [k for k, other in enumerate(names) if other == name]
        return [k for k, other in enumerate(names) if other.casefold() == name.casefold()]


def _detect_decimal(body: list[FileRow], delimiter: str) -> str:
    """If no cell shows the decimal mark, the delimiter may: semicolons go with decimal commas."""
    n_cells = len(body) * len(body[0].cells)
    stride = 1 + n_cells // SAMPLE_CELLS
    # A number such as "1,200" is unclear, because it can be read with either mark.
    mark, unclear_number = decimal_mark(cell for row in body[::stride] for cell in row.cells)
    if mark:
        return mark
    if not unclear_number or delimiter == ",":
        return "."
    likely_mark = "," if delimiter == ";" else "."
    if likely_mark in unclear_number:
        return likely_mark
    text = f"“{unclear_number}” could be a fraction or a number of thousands."
    raise AmbiguousTable(OpenQuestion(f"{text} Which is the decimal mark?", "decimal", (".", ",")))


def _find_table(
    file: Cells, has_header: bool | None, categories: Collection[str]
) -> tuple[list[str] | None, list[FileRow], list[str]]:
    """Return the header (or None), the rows of data, and notes on what was skipped."""
    if file.nominal_columns is not None:  # The file is in Weka's ARFF format, with no title.
        top, *body = file.rows
        _check_size(len(body), len(top.cells))
        return [clean_text(name) for name in top.cells], body, []
    rows = _without_comments(file.rows)
    if not rows:
        raise ValueError("The file is empty.")
    _refuse_fann(rows)
    # The rows are counted backwards so that, in a tie, a later row's width beats a title's.
    widths = Counter(len(row.cells) for row in reversed(rows[:WIDTH_SAMPLE]))
    width, _ = widths.most_common(1)[0]
    _check_size(len(rows), width)
    start, end = _table_extent(rows, width, categories)
    notes = []
    for skipped, where in ((rows[:start], "above"), (rows[end:], "below")):
        if skipped:
            first_text = clean_text(" ".join(skipped[0].cells))
            notes.append(f"Passed over “{first_text[:40]}”, {where} the table.")
    top, body = rows[start], rows[start + 1 : end]

    if has_header is None:
        padding = [""] * (width - len(top.cells))
        has_header = _is_header(FileRow(top.line, padding + top.cells), body[:HEADER_SAMPLE])
    if has_header:
        body = [row for row in body if row.cells != top.cells]  # The header may be repeated.
    else:
        body.insert(0, top)
    body = [_trim_to_width(row, width) for row in body]
    if not body:
        raise ValueError("The file has a header but no rows of data.")
    if not has_header:
        return None, body, notes
    headings = top.cells
    if len(headings) == width - 1:
        if any(row.cells[-1].strip() for row in body):
            headings = ["", *headings]  # R writes no heading above its row names.
        else:
            headings = [*headings, ""]  # Each row of the body ends with a spare delimiter.
    header = _trim_to_width(FileRow(top.line, headings), width)
    return [clean_text(name) for name in header.cells], body, notes


def _check_size(height: int, width: int) -> None:
    # The 50 extra rows allow for a title, a header and a footer.
    if height > MAX_ROWS + 50 or width > MAX_COLUMNS or height * width > MAX_CELLS:
        raise ValueError(
            f"The table has {height:,} rows and {width:,} columns. The limits are "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )


def _table_extent(rows: list[FileRow], width: int, categories: Collection[str]) -> tuple[int, int]:
    """Return the start and end of the rows that lie between any title and any footer."""
    start, end = 0, len(rows)
    while start < end - 1:
        below = rows[start + 1 : start + EDGE_SAMPLE]
        if not _is_title(rows[start].cells, below, width):
            break
        start += 1
    while end > start + 2:  # Two rows are always left, for a header and one example.
        above = rows[max(start, end - EDGE_SAMPLE) : end - 1]
        if not _is_footer(rows[end - 1].cells, above):
            break
        end -= 1
    # A row such as "average, 3, 4" is data if the table, or `categories`, has that category.
    if end < len(rows):
        cells = {cell for row in rows[start + 1 : end] for cell in row.cells}
        known = {category_key(clean_text(cell)) for cell in cells.union(categories)}
        for k in range(end, len(rows)):
            first_word = next(cell for cell in rows[k].cells if is_word(cell))
            if category_key(clean_text(first_word)) in known:
                end = k + 1
    return start, end


def _count_filled(cells: list[str]) -> int:
    return len([cell for cell in cells if cell.strip()])


def _has_number(cells: list[str]) -> bool:
    return any(map(is_number, cells))


def _without_comments(rows: list[FileRow]) -> list[FileRow]:
    """Drop the comments at the top, except for a header that numpy wrote as "# x y"."""
    n_comments = 0
    while n_comments < len(rows) and COMMENT_START.match(rows[n_comments].cells[0]):
        n_comments += 1
    comments, rest = rows[:n_comments], rows[n_comments:]
    if not comments or not rest:
        return rest
    last_comment, below = comments[-1], rest[0].cells
    first_name, names = last_comment.cells[0].lstrip("#% "), last_comment.cells[1:]
    if first_name or len(names) < len(below):  # Otherwise the # is a spare cell by itself.
        names = [first_name, *names]
    are_words_above_numbers = not _has_number(names) and _has_number(below)
    if len(names) == len(below) and are_words_above_numbers:
        return [FileRow(last_comment.line, names), *rest]
    return rest


def _refuse_fann(rows: list[FileRow]) -> None:
    """Refuse a file of the FANN neural network library, which would be misread as a table."""
    counts = [cell.strip() for cell in rows[0].cells]  # FANN counts examples, inputs and targets.
    widths = [str(_count_filled(row.cells)) for row in rows[1:5]]
    if len(counts) != 3 or not counts[0].isdigit():
        return
    _, inputs, targets = counts
    could_be_a_table = inputs == targets == "3"  # Then every row has three cells.
    if widths == [inputs, targets, inputs, targets] and not could_be_a_table:
        raise ValueError(
            "This is not a table: its first line gives counts, and then inputs and targets stand "
            "on alternate lines, as in a FANN training file. Put each pattern on one row."
        )


def _is_title(cells: list[str], below: list[FileRow], width: int) -> bool:
    """A title has words, and does not have the shape of the rows below it."""
    if not any(map(is_word, cells)):
        return False
    n_filled, next_row = _count_filled(cells), below[0].cells
    header_follows = not _has_number(next_row) and any(_has_number(row.cells) for row in below)
    is_unlike_next = n_filled < _count_filled(next_row) or len(cells) != len(next_row)
    if header_follows and is_unlike_next:
        return True
    # A header may lack one cell, above the row names, so a title must differ by more than that.
    has_blank_corner = len(cells) == width and not cells[0].strip()
    most_filled = max(_count_filled(row.cells) for row in below)
    is_lone_cell = n_filled == 1 and most_filled > (2 if has_blank_corner else 1)
    has_wrong_width = len(cells) < width - 1 or n_filled > width
    return is_lone_cell or has_wrong_width


def _is_footer(cells: list[str], above: list[FileRow]) -> bool:
    """A footer is a lone cell of text or a row such as "Total", unless its text occurs above."""
    words = [clean_text(cell) for cell in cells if is_word(cell)]
    seen = {clean_text(cell) for row in above for cell in row.cells}
    if not words or words[0] in seen:
        return False
    fills_only_first_cell = _count_filled(cells) == 1 and cells[0].strip() != ""
    has_wider_rows_above = any(_count_filled(row.cells) > 1 for row in above)
    is_summary = SUMMARY_WORD.fullmatch(words[0]) is not None
    return is_summary or (fills_only_first_cell and has_wider_rows_above)


def _is_header(top: FileRow, body: list[FileRow]) -> bool:
    """The top row is the header if it has words above the columns of numbers."""
    columns = []
    for k in range(len(top.cells)):
        columns.append([row.cells[k] for row in body if k < len(row.cells)])
    numeric_columns = [k for k, column in enumerate(columns) if _is_mostly_numbers(column)]
    under_a_word = [k for k in numeric_columns if is_word(top.cells[k])]
    top_numbers = [clean_text(top.cells[k]) for k in numeric_columns if is_number(top.cells[k])]
    counts_from_zero = top_numbers == [str(k) for k in range(len(top_numbers))]
    if counts_from_zero and len(top_numbers) > 2:
        return True  # pandas heads unnamed columns 0, 1, 2. A mere 0, 1 could well be data.
    if under_a_word and top_numbers:
        k = under_a_word[0]
        text = f"Row {top.line}, column {k} has “{top.cells[k][:40]}” among numbers."
        question = OpenQuestion(f"{text} Is that row the header?", "header", (True, False))
        raise AmbiguousTable(question)
    if under_a_word or top_numbers:
        return bool(under_a_word)
    # With no numbers to judge by, the row is data if one of its cells recurs in its own column.
    recurring = [cell for cell, column in zip(top.cells, columns) if cell in column]
    return all(is_missing(cell) for cell in recurring)


def _is_mostly_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _trim_to_width(row: FileRow, width: int) -> FileRow:
    """Remove blank cells beyond the table's width. Refuse a row that still has another width."""
    line, cells = row
    if len(cells) == width:
        return row
    if len(cells) < width or _count_filled(cells[width:]):
        raise ValueError(
            f"Row {line} has {len(cells)} cells where the others have {width}: "
            f"“{clean_text(' '.join(cells))[:60]}”. Look for a missing or extra separator."
        )
    return FileRow(line, cells[:width])
