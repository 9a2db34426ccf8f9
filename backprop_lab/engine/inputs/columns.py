"""Parses a column of text cells into numbers, dates and missing values.

Start at `Column.of`. Dates are handled at the end of the file, by `detect_dates` and `Dates`.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..formatting import FRACTION
from ..matrices import Flags, Indices, Matrix

DASHES = ("-", "–", "—")
EXCEL_ERRORS = ("#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#spill!", "#calc!")
MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", ".", *DASHES, *EXCEL_ERRORS}
MISSING_IN_EITHER_CASE = MISSING | {code.upper() for code in MISSING}

# Each decimal mark has a regular expression, in which the other mark may separate thousands.
NUMBER_PATTERNS = {
    decimal: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+)"  # 1200 or 1,200
        rf"(?:\{decimal}\d*)?|\{decimal}\d+)"  # then an optional fraction, or else only .5
        r"(?:[eE][-+]?\d+)?",  # then an optional exponent
        re.ASCII,
    )
    for decimal, thousands in ((".", ","), (",", "."))
}
# The groups are a sign or a bracket, a currency before the digits, the digits, and a unit after.
WITH_UNIT = re.compile(r"([-+(]?)([$€£¥]?) ?([-+]?[\d.,' ]*\d)( ?[%$€£¥]| [^\W\d]{1,3})?\)?")
POINT_CURRENCIES = ("$", "£", "¥")  # $1,200 is never 1.2, even in a table with decimal commas.
DASH_FOR_MINUS = re.compile(r"^[–—](?=[.,]?\d)")
SAMPLE_CELLS = 5000  # Callers give `decimal_mark` about this many cells at most.

# `strptime` applies these formats after the parts of a date have been joined by hyphens.
NUMERIC_FORMATS = ("%Y-%m-%d", "%Y-%m-%d-%H:%M:%S", "%Y-%m-%d-%H:%M", "%Y-%m", "%m-%Y")
MONTH_NAME_FORMATS = ("%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%b-%Y", "%Y-%b", "%b-%y", "%b")
UNAMBIGUOUS_FORMATS = NUMERIC_FORMATS + MONTH_NAME_FORMATS
DAY_OR_MONTH_FIRST = (("%d-%m-%Y", "%m-%d-%Y"), ("%d-%m-%y", "%m-%d-%y"))
DATE_FORMATS = (*UNAMBIGUOUS_FORMATS, *chain(*DAY_OR_MONTH_FIRST))
DAY = timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table. Each cell is a number, a missing value, or else a "word"."""

    name: str
    cells: Sequence[str]
    numbers: Matrix  # A cell that is not a number has NaN here.
    missing: Flags
    unit: str = ""  # The numbers were written with this unit, such as $ or %.
    is_nominal: bool = False  # The file declares that this column holds categories.

    @classmethod
    def of(cls, name: str, cells: Sequence[str], decimal: str) -> Column:
        """Parse text cells, given the decimal mark: "." or ","."""
        numbers = _plain_numbers(cells, decimal)
        if numbers is not None:
            return cls(name, cells, numbers, np.isnan(numbers))
        distinct, indices = _distinct_cells(cells)
        parts = [_split_unit(clean_text(cell)) for cell in distinct]  # Each is (text, unit).
        has_plus = ("+", "") in parts  # Then "-" is a category too, and does not mean missing.
        missing_codes = MISSING.difference(DASHES) if has_plus else MISSING
        missing = np.array([text.lower() in missing_codes for text, _ in parts])
        numbers = np.array([_parse_number(text, unit, decimal) for text, unit in parts])
        # 5 kg and 300 g cannot be compared, so only cells in the commonest unit are numbers.
        units = np.array([unit for _, unit in parts], dtype=object)
        unit_counts = Counter(units[~np.isnan(numbers)])
        unit = max(unit_counts, key=lambda unit: unit_counts[unit], default="")
        numbers[units != unit] = np.nan
        return cls(name, cells, numbers[indices], missing[indices], unit)

    def as_nominal(self) -> Column:
        """Treat the column as declared categories, among which only "?" means missing."""
        missing = np.array([cell == "?" for cell in self.cells])
        return replace(self, missing=missing, is_nominal=True)

    @property
    def word_rows(self) -> Indices:
        return np.flatnonzero(np.isnan(self.numbers) & ~self.missing)

    @property
    def valid_numbers(self) -> Matrix:
        return self.numbers[~np.isnan(self.numbers)]

    @property
    def is_mostly_numbers(self) -> bool:
        return len(self.word_rows) <= int(np.count_nonzero(~self.missing)) / 2

    @cached_property
    def as_categories(self) -> tuple[list[str], Indices]:
        """A category name for each distinct cell, and each row's index into those names."""
        distinct, indices = _distinct_cells(self.cells)
        _, first_rows = np.unique(indices, return_index=True)
        has_unit = self.unit not in ("", FRACTION)
        names = [
            clean_text(cell) if has_unit or np.isnan(number) else f"{number:.15g}"
            for cell, number in zip(distinct, self.numbers[first_rows])
        ]
        return names, indices

    @cached_property
    def parse_date(self) -> Callable[[str, str], datetime | None]:
        """Parsing a date is slow, so the column remembers the result for each text and format."""
        return cache(_parse_date)

    def with_missing(self, codes: Sequence[str], not_missing: Collection[str] = ()) -> Column:
        """Mark the cells that hold one of `codes` as missing, and unmark those in `not_missing`."""
        missing = self.missing
        if not_missing and len(self.word_rows):  # Among numbers alone, NA can only mean missing.
            missing = missing & ~self._rows_holding(list(not_missing))
        if codes:
            missing = missing | self._rows_holding(codes)
        return replace(self, numbers=np.where(missing, np.nan, self.numbers), missing=missing)

    def _rows_holding(self, texts: Sequence[str]) -> Flags:
        """Find the cells that equal one of the texts, either as a number or as text."""
        found = np.isin(self.numbers, Column.of("", texts, decimal=".").numbers)
        wanted = {clean_text(text).lower() for text in texts}
        text_rows = np.flatnonzero(np.isnan(self.numbers)).tolist()
        found[text_rows] = [clean_text(self.cells[row]).lower() in wanted for row in text_rows]
        return found


def clean_text(cell: str) -> str:
    """Collapse white space, and normalise accents and minus signs."""
    if cell.isascii():
        return " ".join(cell.split())
    text = " ".join(normalize("NFC", cell).replace("−", "-").replace("\u200b", "").split())
    return DASH_FOR_MINUS.sub("-", text)


def category_key(text: str) -> str:
    """Give "Male", "male" and "male." one key. A single letter may be a code, so "a" is not "A"."""
    return text if len(text) <= 1 else normalize("NFKC", text).casefold().rstrip(".")


def is_missing(cell: str) -> bool:
    return clean_text(cell).lower() in MISSING


def is_number(cell: str) -> bool:
    digits, _ = _split_unit(clean_text(cell))
    return any(pattern.fullmatch(digits) for pattern in NUMBER_PATTERNS.values())


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def decimal_mark(cells: Iterable[str]) -> tuple[str, str]:
    """Find whether the cells use "." or "," as their decimal mark, and return (mark, "").

    If no cell settles that, return "" and the first number that could be read both ways, or "".
    """
    votes: Counter[str] = Counter()
    unclear_number = ""
    for cell in cells:
        digits, unit = _split_unit(clean_text(cell))
        if unit in POINT_CURRENCIES:
            continue
        marks = [mark for mark, pattern in NUMBER_PATTERNS.items() if pattern.fullmatch(digits)]
        if len(marks) == 1:
            votes[marks[0]] += 1
        elif len(marks) == 2 and re.search("[.,]", digits):
            unclear_number = unclear_number or digits
    if not votes:
        return "", unclear_number
    return ("," if votes[","] > votes["."] else "."), ""


def _split_unit(text: str) -> tuple[str, str]:
    """Split "10%" into "10" and "%". An accountant's "($1,200)" gives "-1,200" and "$"."""
    text = normalize("NFKC", text)  # This turns full-width digits into ASCII.
    match = WITH_UNIT.fullmatch(text)
    if not match:
        return text, ""
    sign, before, digits, after = match.groups("")
    if not before and not after:
        return text, ""
    return sign.replace("(", "-") + digits, before + after.strip()


def _distinct_cells(cells: Sequence[str]) -> tuple[list[str], Indices]:
    """Return the distinct cells in order of appearance, and each cell's index among them."""
    index_of: dict[str, int] = {}
    indices = [index_of.setdefault(cell, len(index_of)) for cell in cells]
    return list(index_of), np.array(indices, dtype=np.intp)


def _plain_numbers(cells: Sequence[str], decimal: str) -> Matrix | None:
    """A quick way to parse a column of bare numbers and gaps. Any other column gives None."""
    texts = cells
    if not MISSING_IN_EITHER_CASE.isdisjoint(cells):
        texts = ["nan" if cell in MISSING_IN_EITHER_CASE else cell for cell in cells]
    joined = "\n".join(texts)
    if "_" in joined or (decimal == "," and "." in joined):  # numpy would misread 1_0 and 1.200.
        return None
    if decimal == ",":
        texts = joined.replace(",", ".").split("\n")
    try:
        numbers = np.array(texts, dtype=float).reshape(len(cells))
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _parse_number(text: str, unit: str, decimal: str) -> float:
    if unit in POINT_CURRENCIES:
        decimal = "." if NUMBER_PATTERNS["."].fullmatch(text) else ","
    if not NUMBER_PATTERNS[decimal].fullmatch(text):
        return np.nan
    for thousands_separator in (" ", "'", "," if decimal == "." else "."):
        text = text.replace(thousands_separator, "")
    return float(text.replace(",", "."))


class AmbiguousDates(ValueError):
    """A column's dates could have either the day or the month first."""


class Dates(NamedTuple):
    """How one column's dates are written, and the first date, from which days are counted."""

    format: str
    first: str  # The date is in ISO 8601 format.

    def days(self, column: Column) -> Matrix:
        """Return the days since the first date, with NaN for a cell that is not a date."""
        first = datetime.fromisoformat(self.first)
        texts, indices = _distinct_cells(column.cells)
        days: Matrix = np.full(len(texts), np.nan)
        for k, text in enumerate(texts):
            for date_format in (self.format, *UNAMBIGUOUS_FORMATS):
                if date := column.parse_date(text, date_format):
                    days[k] = (date - first) / DAY
                    break
        return days[indices]

    def text(self, days: float) -> str:
        date = datetime.fromisoformat(self.first) + days * DAY
        return date.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def detect_dates(column: Column) -> Dates | None:
    """Return None unless every cell that is not missing is a date, all in one format."""
    if column.is_mostly_numbers:
        return None
    texts = sorted({column.cells[row] for row in np.flatnonzero(~column.missing).tolist()})
    single_formats = [(date_format,) for date_format in UNAMBIGUOUS_FORMATS]
    for formats in (*single_formats, *DAY_OR_MONTH_FIRST):
        parsed = {  # This holds the dates under each format that fits every text.
            date_format: [date for text in texts if (date := column.parse_date(text, date_format))]
            for date_format in formats
            if all(column.parse_date(text, date_format) for text in texts)
        }
        if parsed:
            chosen = _choose_format(parsed, texts)
            return Dates(chosen, min(parsed[chosen]).isoformat())
    return None


def _choose_format(parsed: dict[str, list[datetime]], texts: Sequence[str]) -> str:
    """A date with full stops has its day first, and a monthly series has the 1st of each month."""
    if len(parsed) == 1 or "." in texts[0]:
        return next(iter(parsed))  # Of two formats, the one with the day first comes first.
    for date_format, dates in parsed.items():
        if all(date.day == 1 for date in dates):
            return date_format
    raise AmbiguousDates(
        f"its dates, such as {texts[-1].strip()}, could have the day or the month first, so they "
        "need to be written as 2024-01-31"
    )


def _parse_date(text: str, date_format: str) -> datetime | None:
    """Join the date's parts by hyphens, cut a month's name to three letters, and try the format."""
    joined = re.sub(r"[\s/.,-]+|(?<=\d)T", "-", text.strip())
    shortened = re.sub(r"(?i)(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)[a-z]+", r"\1", joined)
    try:
        return datetime.strptime(shortened, date_format)
    except ValueError:
        return None
