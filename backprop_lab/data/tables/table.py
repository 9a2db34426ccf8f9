"""Finds the table among a file's rows, skipping any title and footer. Start at `Table.parse`."""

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
from .cells import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Cells, NumberedRows, read_cells
from .column_roles import AmbiguousTable, OpenQuestion

ROW_NAME_HEADINGS = ("", "unnamed: 0", "rownames", "row.names")  # pandas and R write these.
SUMMARY_WORD = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)
ColumnSelector = str | int | Sequence[str | int]


@dataclass(frozen=True, eq=False)
class Table:
    """The parsed columns of a file, before any of them is chosen as an input or a target."""

    name: str
    columns: list[Column]
    lines: list[int]  # Messages quote each row's line number in the file.
    notes: list[str]
    has_header: bool
    decimal: str
    sheets: list[str]  # A workbook's sheets are listed with this one first.
    row_names: list[Column]  # The list has one column or none.
    places: list[int]  # These are the columns' positions in the file, even if some are dropped.
    hides_percentages: bool  # A cell that was read as 0.3 may be shown as 30%.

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
        """Parse a file, and detect whichever of `header`, `decimal` and `sheet` is None."""
        file = read_cells(content, sheet)
        if sheet is not None and file.sheets:
            validation.choice(sheet, "sheet", file.sheets)
        names, body, notes = _find_table(file, header, categories)
        if len(file.sheets) > 1:
            sheet_read, *other_sheets = file.sheets
            notes.insert(0, f"Read the sheet “{sheet_read}”, and not {listed(other_sheets)}.")
        decimal = decimal or _detect_decimal(body, file.delimiter)
        decimal = validation.choice(decimal, "decimal mark", (".", ","))
        cells = np.array([row for _, row in body], dtype=object).T.tolist()
        headings = names or [""] * len(cells)
        places = [k for k, head in enumerate(headings) if head or "".join(cells[k]).strip()]
        row_names, first = [], places[0]
        has_row_name_heading = names and names[first].lower() in ROW_NAME_HEADINGS
        if has_row_name_heading and len(set(cells[first])) == len(body):
            row_names.append(Column.of(headings[first], cells[first], decimal))
            notes.append("The first column holds row names, so it is not used.")
            del places[0]
        columns = []
        for k, place in enumerate(places):
            column = Column.of(headings[place] or f"column {k}", cells[place], decimal)
            if place in (file.nominal_columns or ()):
                column = column.as_nominal()
            elif place in (file.percent_columns or ()) and not column.unit:
                column = replace(column, unit=FRACTION)
            columns.append(column)
        return cls(
            name,
            columns,
            lines=[line for line, _ in body],
            notes=notes,
            has_header=names is not None,
            decimal=decimal,
            sheets=list(file.sheets),
            row_names=row_names,
            places=places,
            hides_percentages=file.percent_columns is None,
        )

    def with_targets(self, other: Table) -> Table:
        """Add the columns of a separate file of targets on the right."""
        if len(self.lines) != len(other.lines):
            raise ValueError(
                f"{self.name} has {count(len(self.lines), 'row')} but {other.name} has "
                f"{len(other.lines):,}. Each pattern needs one row in both."
            )
        added = [replace(old, name=old.name.replace("column", "target")) for old in other.columns]
        return replace(
            self,
            columns=self.columns + added,
            notes=self.notes + other.notes,
            # The offset keeps the second file's places distinct from the first file's.
            places=self.places + [MAX_COLUMNS + place for place in other.places],
        )

    def listing(self) -> str:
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
        if re.fullmatch(r"-?\d{1,9}", text) and -n <= int(text) < n:
            return [int(text) % n]
        raise ValueError(f"There is no column “{text[:40]}”. The columns are {self.listing()}.")

    def _positions_named(self, name: str) -> list[int]:
        """Letter case is ignored only if no column has exactly that name."""
        names = [column.name for column in self.columns]
        if name in names:
            return [k for k, other in enumerate(names) if other == name]
        return [k for k, other in enumerate(names) if other.casefold() == name.casefold()]


def _detect_decimal(body: NumberedRows, delimiter: str) -> str:
    """If no cell shows the decimal mark, the delimiter may: semicolons go with decimal commas."""
    sample = body[:: 1 + len(body) * len(body[0][1]) // SAMPLE_CELLS]
    mark, ambiguous = decimal_mark(cell for _, row in sample for cell in row)
    if mark:
        return mark
    if not ambiguous or delimiter == "," or ("." in ambiguous and delimiter != ";"):
        return "."
    if "," in ambiguous and delimiter == ";":
        return ","
    text = f"“{ambiguous}” could be a fraction or a number of thousands. Which is the decimal mark?"
    raise AmbiguousTable(OpenQuestion(text, "decimal", (".", ",")))


def _find_table(
    file: Cells, header: bool | None, categories: Collection[str]
) -> tuple[list[str] | None, NumberedRows, list[str]]:
    """Return the header (or None), the rows of data, and notes on what was skipped."""
    if file.nominal_columns is not None:  # An ARFF file declares its columns.
        (_, names), *body = file.rows
        _check_size(len(body), len(names))
        return [clean_text(name) for name in names], body, []
    rows = _without_comments(file.rows)
    if not rows:
        raise ValueError("The file is empty.")
    _refuse_fann(rows)
    widths = Counter(len(row) for _, row in reversed(rows[:500]))
    width, _ = widths.most_common(1)[0]
    _check_size(len(rows), width)
    first, last = _table_extent(rows, width, categories)
    notes = []
    for skipped, where in ((rows[:first], "above"), (rows[last:], "below")):
        if skipped:
            first_text = clean_text(" ".join(skipped[0][1]))
            notes.append(f"Passed over “{first_text[:40]}”, {where} the table.")
    line, head = rows[first]
    body = rows[first + 1 : last]

    if header is None:
        padding = [""] * (width - len(head))
        header = _is_header(line, padding + head, body[:50])
    if header:
        body = [(n, row) for n, row in body if row != head]  # The header may be repeated.
    else:
        body.insert(0, (line, head))
    for k, (n, row) in enumerate(body):
        if len(row) != width:
            body[k] = n, _trim_to_width(n, row, width)
    if not body:
        raise ValueError("The file has a header but no rows of data.")
    if not header:
        return None, body, notes
    # R leaves the header one cell short; so does a delimiter at the end of each data row.
    is_short = len(head) == width - 1
    if is_short and any(row[-1].strip() for _, row in body):
        head = ["", *head]
    elif is_short:
        head = [*head, ""]
    names = [clean_text(name) for name in _trim_to_width(line, head, width)]
    return names, body, notes


def _check_size(height: int, width: int) -> None:
    # The 50 extra rows allow for a title, a header and a footer.
    if height > MAX_ROWS + 50 or width > MAX_COLUMNS or height * width > MAX_CELLS:
        raise ValueError(
            f"The table has {height:,} rows and {width:,} columns. The limits are "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells."
        )


def _table_extent(rows: NumberedRows, width: int, categories: Collection[str]) -> tuple[int, int]:
    """Return the start and end of the rows that lie between any title and any footer."""
    first, last = 0, len(rows)
    while first < last - 1 and _is_title(rows[first][1], rows[first + 1 : first + 30], width):
        first += 1
    while last > first + 2:
        above = rows[max(first, last - 30) : last - 1]
        if not _is_footer(rows[last - 1][1], above):
            break
        last -= 1
    # A row such as "average, 3, 4" is data if the table, or `categories`, has that category.
    if last < len(rows):
        cells = {cell for _, row in rows[first + 1 : last] for cell in row}
        known = {category_key(clean_text(cell)) for cell in (*cells, *categories)}
        for k in range(last, len(rows)):
            if category_key(clean_text(next(filter(is_word, rows[k][1])))) in known:
                last = k + 1
    return first, last


def _count_filled(row: list[str]) -> int:
    return len([cell for cell in row if cell.strip()])


def _has_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _without_comments(rows: NumberedRows) -> NumberedRows:
    """Drop the first lines if they begin with # or %, but keep a header that numpy marked so."""
    n = 0
    while n < len(rows) and re.match(r"[#%]( |$)|[#%]{2}", rows[n][1][0]):
        n += 1
    if 0 < n < len(rows):
        line, (start, *rest) = rows[n - 1]
        name = start.lstrip("#% ")
        below = rows[n][1]
        head = [name, *rest] if name or len(rest) < len(below) else rest
        if len(head) == len(below) and not _has_number(head) and _has_number(below):
            return [(line, head), *rows[n:]]
    return rows[n:]


def _refuse_fann(rows: NumberedRows) -> None:
    """Refuse a training file of the FANN library, which would otherwise be misread as a table."""
    counts = [cell.strip() for cell in rows[0][1]]
    widths = [str(_count_filled(row)) for _, row in rows[1:5]]
    if len(counts) != 3 or not counts[0].isdigit():
        return
    _, inputs, targets = counts
    could_be_a_table = inputs == targets == "3"
    if widths == [inputs, targets, inputs, targets] and not could_be_a_table:
        raise ValueError(
            "This is not a table: its first line gives counts, and then inputs and targets stand "
            "on alternate lines, as in a FANN training file. Put each pattern on one row."
        )


def _is_title(row: list[str], below: NumberedRows, width: int) -> bool:
    """A title has words, and does not have the shape of the rows below it."""
    if not any(map(is_word, row)):
        return False
    most_filled = max(_count_filled(other) for _, other in below)
    next_row = below[0][1]
    header_follows = not _has_number(next_row) and any(_has_number(other) for _, other in below)
    is_unlike_next = _count_filled(row) < _count_filled(next_row) or len(row) != len(next_row)
    if header_follows and is_unlike_next:
        return True
    may_head_row_names = len(row) == width and not row[0].strip()  # Row names have no heading.
    is_lone_cell = _count_filled(row) == 1 and most_filled > (2 if may_head_row_names else 1)
    return is_lone_cell or len(row) < width - 1 or _count_filled(row) > width


def _is_footer(row: list[str], above: NumberedRows) -> bool:
    """A footer is a lone cell of text or a row such as "Total", unless its text occurs above."""
    words = [clean_text(cell) for cell in row if is_word(cell)]
    seen = {clean_text(cell) for _, other in above for cell in other}
    if not words or words[0] in seen:
        return False
    most_filled = max(_count_filled(other) for _, other in above)
    is_lone_cell = _count_filled(row) == 1 and row[0].strip() != "" and most_filled > 1
    return is_lone_cell or SUMMARY_WORD.fullmatch(words[0]) is not None


def _is_header(line: int, head: list[str], body: NumberedRows) -> bool:
    """A row is the header if it has words above the columns of numbers."""
    columns = [[row[k] for _, row in body if k < len(row)] for k in range(len(head))]
    numeric = [(k, cell) for k, cell in enumerate(head) if _is_mostly_numbers(columns[k])]
    words = [(k, cell) for k, cell in numeric if is_word(cell)]
    numbers = [clean_text(cell) for _, cell in numeric if is_number(cell)]
    if len(numbers) > 2 and numbers == [str(k) for k in range(len(numbers))]:
        return True  # pandas numbers the columns that have no names.
    if words and numbers:
        k, word = words[0]
        text = f"Row {line}, column {k} has “{word[:40]}” among numbers. Is that row the header?"
        raise AmbiguousTable(OpenQuestion(text, "header", (True, False)))
    if words or numbers:
        return bool(words)
    # In a table of words alone, a row is the header if none of its words occurs again below.
    return not any(cell in column and not is_missing(cell) for cell, column in zip(head, columns))


def _is_mostly_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _trim_to_width(line: int, row: list[str], width: int) -> list[str]:
    if len(row) < width or "".join(row[width:]).strip():
        raise ValueError(
            f"Row {line} has {len(row)} cells where the others have {width}: "
            f"“{clean_text(' '.join(row))[:60]}”. Look for a missing or extra separator."
        )
    return row[:width]
