"""A user's table: its columns, with their names.

Finding the table among a file's rows: past any title, down to any footer, with its header.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...engine import validation
from ...engine.formatting import FRACTION, count, listed
from ...engine.inputs.columns import (
    Column,
    decimal_mark,
    essence,
    is_missing,
    is_number,
    is_word,
    tidy,
)
from .cells import MOST_CELLS, MOST_COLUMNS, MOST_ROWS, Cells, Rows, read_cells
from .column_roles import Doubt, OpenQuestion

ROW_NAME_HEADS = ("", "unnamed: 0", "rownames", "row.names")
Choice = str | int | Sequence[str | int]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: list[Column]
    lines: list[int]  # each row's number in the file
    notes: list[str]
    has_header: bool
    decimal: str
    sheets: list[str]  # of a workbook, with this one first
    row_names: list[Column]  # one column, or none
    places: list[int]  # each column's position in the file, which is the same with any header
    hides_percentages: bool  # the file may show 30% where 0.3 was read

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
        file = read_cells(content, sheet)
        if sheet is not None and file.sheets:
            validation.choice(sheet, "sheet", file.sheets)
        names, body, notes = _names_and_body(file, header, categories)
        if len(file.sheets) > 1:
            notes.insert(
                0, f"Read the sheet “{file.sheets[0]}”, and not {listed(file.sheets[1:])}."
            )
        decimal = decimal or _decimal(body, file.delimiter)
        decimal = validation.choice(decimal, "decimal mark", (".", ","))
        cells = np.array([row for _, row in body], dtype=object).T.tolist()
        heads = names or [""] * len(cells)
        places = [k for k, head in enumerate(heads) if head or "".join(cells[k]).strip()]
        row_names, first = [], places[0]
        if names and heads[first].lower() in ROW_NAME_HEADS and len(set(cells[first])) == len(body):
            row_names.append(Column.of(heads[first], cells[first], decimal))
            notes.append("The first column holds row names, so it is not used.")
            del places[0]
        columns = []
        for k, place in enumerate(places):
            column = Column.of(heads[place] or f"column {k}", cells[place], decimal)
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

    def beside(self, other: Table) -> Table:
        """With the columns of a file of targets added on the right."""
        if len(self.lines) != len(other.lines):
            raise ValueError(
                f"{self.name} has {count(len(self.lines), 'row')} but {other.name} has "
                f"{len(other.lines):,}. Each pattern needs one row in both."
            )
        added = [
            replace(each, name=each.name.replace("column", "target")) for each in other.columns
        ]
        return replace(
            self,
            columns=self.columns + added,
            notes=self.notes + other.notes,
            places=self.places + [MOST_COLUMNS + place for place in other.places],
        )

    def listing(self) -> str:
        names = [f"{k}: {column.name[:40]}" for k, column in enumerate(self.columns)]
        return ", ".join(names if len(names) <= 40 else [*names[:30], "…", *names[-5:]])

    def find(self, choice: Choice) -> list[int]:
        """Columns by name, in any letter case, or by position from 0."""
        if isinstance(choice, Iterable) and not isinstance(choice, str):
            positions = [k for one in choice for k in self.find(one)]
            return list(dict.fromkeys(positions))  # each once, in order
        text, n = tidy(str(choice)), len(self.columns)
        found = self._called(text) if isinstance(choice, str) else []
        if len(found) > 1:
            raise ValueError(f"Columns {found} are all called “{text}”. Choose one by position.")
        if found:
            return found
        if re.fullmatch(r"-?\d{1,9}", text) and -n <= int(text) < n:
            return [int(text) % n]
        raise ValueError(f"There is no column “{text[:40]}”. The columns are {self.listing()}.")

    def _called(self, name: str) -> list[int]:
        """Letter case is ignored only if no column has just that spelling."""
        names = [column.name for column in self.columns]
        if name in names:
            return [k for k, other in enumerate(names) if other == name]
        return [k for k, other in enumerate(names) if other.casefold() == name.casefold()]


def _names_and_body(
    file: Cells, header: bool | None, categories: Collection[str]
) -> tuple[list[str] | None, Rows, list[str]]:
    if file.nominal_columns is None:
        return find_table(file.rows, header, categories)
    (_, names), *body = file.rows  # the file has declared its columns, so nothing is guessed
    check_size(len(body), len(names))
    return [tidy(name) for name in names], body, []


def _decimal(body: Rows, delimiter: str) -> str:
    """If no cell settles it, the delimiter may: semicolons go with decimal commas."""
    sample = body[:: 1 + len(body) * len(body[0][1]) // 5000]
    mark, doubtful = decimal_mark(cell for _, row in sample for cell in row)
    if mark or not doubtful or delimiter == "," or ("." in doubtful and delimiter != ";"):
        return mark or "."
    if "," in doubtful and delimiter == ";":
        return ","
    text = f"“{doubtful}” could be a fraction or a number of thousands. Which is the decimal mark?"
    raise Doubt(OpenQuestion(text, "decimal", (".", ",")))


SUMMARY = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)


def find_table(
    rows: Rows, header: bool | None, categories: Collection[str]
) -> tuple[list[str] | None, Rows, list[str]]:
    """The names (None if there is no header), the body, and notes on what was passed over.

    `categories` are those that the table is already known to have, if any.
    """
    rows = _without_comments(rows)
    if not rows:
        raise ValueError("The file is empty.")
    _refuse_fann(rows)
    widths = Counter(len(row) for _, row in reversed(rows[:500]))
    width, _ = widths.most_common(1)[0]
    check_size(len(rows), width)
    first, last = _extent(rows, width, categories)
    notes = []
    for passed, where in ((rows[:first], "above"), (rows[last:], "below")):
        if passed:
            notes.append(f"Passed over “{tidy(' '.join(passed[0][1]))[:40]}”, {where} the table.")
    line, head = rows[first]
    body = rows[first + 1 : last]

    if header is None:
        padding = [""] * (width - len(head))
        header = _is_header(line, padding + head, body[:50])
    if header:
        body = [each for each in body if each[1] != head]  # it may be repeated further down
    else:
        body.insert(0, (line, head))
    for k, (n, row) in enumerate(body):
        if len(row) != width:
            body[k] = n, _fitted(n, row, width)
    if not body:
        raise ValueError("The file has a header but no rows of data.")
    if not header:
        return None, body, notes
    # R leaves the header one cell short; a delimiter at the end of each data row does so too.
    short = len(head) == width - 1
    if short and any(row[-1].strip() for _, row in body):
        head = ["", *head]
    elif short:
        head = [*head, ""]
    names = [tidy(name) for name in _fitted(line, head, width)]
    return names, body, notes


def check_size(height: int, width: int) -> None:
    if height > MOST_ROWS + 50 or width > MOST_COLUMNS or height * width > MOST_CELLS:
        raise ValueError(
            f"The table has {height:,} rows and {width:,} columns. The limits are "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells."
        )


def _extent(rows: Rows, width: int, categories: Collection[str]) -> tuple[int, int]:
    """The slice of the rows that lies between any title and any footer."""
    first, last = 0, len(rows)
    while first < last - 1 and _is_title(rows[first][1], rows[first + 1 : first + 30], width):
        first += 1
    while last > first + 2:
        above = rows[max(first, last - 30) : last - 1]
        if not _is_footer(rows[last - 1][1], above):
            break
        last -= 1
    # A row such as “average, 3, 4” is no footer if the table has a category of that name.
    if last < len(rows):
        cells = {cell for _, row in rows[first + 1 : last] for cell in row}
        known = {essence(tidy(cell)) for cell in (*cells, *categories)}
        for k in range(last, len(rows)):
            if essence(tidy(next(filter(is_word, rows[k][1])))) in known:
                last = k + 1
    return first, last


def _filled(row: list[str]) -> int:
    return len([cell for cell in row if cell.strip()])


def _has_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _without_comments(rows: Rows) -> Rows:
    """numpy and Octave start their notes with # or %; numpy's header line too."""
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


def _refuse_fann(rows: Rows) -> None:
    counts = [cell.strip() for cell in rows[0][1]]
    widths = [str(_filled(row)) for _, row in rows[1:5]]
    if len(counts) != 3 or not counts[0].isdigit():
        return
    _, inputs, targets = counts
    could_be_a_table = inputs == targets == "3"
    if widths == [inputs, targets, inputs, targets] and not could_be_a_table:
        raise ValueError(
            "This is not a table: its first line gives counts, and then inputs and targets stand "
            "on alternate lines, as in a FANN training file. Put each pattern on one row."
        )


def _is_title(row: list[str], below: Rows, width: int) -> bool:
    if not any(map(is_word, row)):
        return False
    full = max(_filled(other) for _, other in below)
    under = below[0][1]
    header_follows = not _has_number(under) and any(_has_number(other) for _, other in below)
    if header_follows and (_filled(row) < _filled(under) or len(row) != len(under)):
        return True
    under_row_names = len(row) == width and not row[0].strip()  # a header has no name for them
    lone = _filled(row) == 1 and full > (2 if under_row_names else 1)
    return lone or len(row) < width - 1 or _filled(row) > width


def _is_footer(row: list[str], above: Rows) -> bool:
    words = [tidy(cell) for cell in row if is_word(cell)]
    seen = {tidy(cell) for _, other in above for cell in other}
    if not words or words[0] in seen:
        return False
    full = max(_filled(other) for _, other in above)
    lone = _filled(row) == 1 and row[0].strip() != "" and full > 1
    return lone or SUMMARY.fullmatch(words[0]) is not None


def _is_header(line: int, head: list[str], body: Rows) -> bool:
    columns = [[row[k] for _, row in body if k < len(row)] for k in range(len(head))]
    numeric = [(k, cell) for k, cell in enumerate(head) if _is_mostly_numbers(columns[k])]
    words = [(k, cell) for k, cell in numeric if is_word(cell)]
    numbers = [tidy(cell) for _, cell in numeric if is_number(cell)]
    if len(numbers) > 2 and numbers == [str(k) for k in range(len(numbers))]:
        return True  # pandas numbers the columns that have no names
    if words and numbers:
        k, word = words[0]
        text = f"Row {line}, column {k} has “{word[:40]}” among numbers. Is that row the header?"
        raise Doubt(OpenQuestion(text, "header", (True, False)))
    if words or numbers:
        return bool(words)
    # With only words to go by, a header is a row whose words do not come again.
    return not any(cell in column and not is_missing(cell) for cell, column in zip(head, columns))


def _is_mostly_numbers(cells: list[str]) -> bool:
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _fitted(line: int, row: list[str], width: int) -> list[str]:
    if len(row) < width or "".join(row[width:]).strip():
        raise ValueError(
            f"Row {line} has {len(row)} cells where the others have {width}: "
            f"“{tidy(' '.join(row))[:60]}”. Look for a missing or extra separator."
        )
    return row[:width]
