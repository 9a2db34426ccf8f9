"""Finding the table among a file's rows: past any title, down to any footer, with its header."""

import re
from collections import Counter
from collections.abc import Collection

from ..engine.columns import essence, is_missing, is_number, is_word, tidy
from .cells import MOST_CELLS, MOST_COLUMNS, MOST_ROWS, Rows
from .questions import Doubt, Question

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
        raise Doubt(Question(text, "header", (True, False)))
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
