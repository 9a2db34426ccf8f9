"""A column of text, and the numbers and gaps in it.

Dates in a column of text, as the number of days that have passed since the earliest.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import chain
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..formatting import FRACTION
from ..matrices import Flags, Indices, Matrix

DASHES = ("-", "–", "—")
MISSING = {"", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", ".", *DASHES}
# A spreadsheet's errors
MISSING |= {"#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#spill!", "#calc!"}
USUAL_GAPS = MISSING | {gap.upper() for gap in MISSING}
WITH_A_POINT = ("$", "£", "¥")  # so $1,200 is never 1.2, whatever the other columns have


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{thousands} ']\d{{3}})+)"
    digits = rf"(?:{whole}(?:\{decimal}\d*)?|\{decimal}\d+)"
    return re.compile(rf"[-+]?{digits}(?:[eE][-+]?\d+)?", re.ASCII)


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # by decimal mark
WITH_UNIT = re.compile(r"([-+(]?)([$€£¥]?) ?([-+]?[\d.,' ]*\d)( ?[%$€£¥]| [^\W\d]{1,3})?\)?")
DASH_FOR_MINUS = re.compile(r"^[–—](?=[.,]?\d)")


def conversion(unit: str, wanted: str) -> float:
    """The factor between the two ways to hold a percentage. For any other units it is 1."""
    return {(FRACTION, "%"): 100.0, ("%", FRACTION): 0.01}.get((unit, wanted), 1.0)


def tidy(cell: str) -> str:
    if cell.isascii():
        return " ".join(cell.split())
    text = " ".join(normalize("NFC", cell).replace("−", "-").replace("\u200b", "").split())
    return DASH_FOR_MINUS.sub("-", text)


def essence(text: str) -> str:
    """Male, male and male. are one category. Single letters may be codes, so a is not A."""
    return text if len(text) <= 1 else normalize("NFKC", text).casefold().rstrip(".")


def without_unit(text: str) -> tuple[str, str]:
    """“10%” gives “10” and “%”. An accountant's “($1,200)” gives “-1,200” and “$”."""
    text = normalize("NFKC", text)  # for full-width digits
    match = WITH_UNIT.fullmatch(text)
    if not match or not (match[2] or match[4]):
        return text, ""
    sign, before, digits, after = match.groups("")
    return sign.replace("(", "-") + digits, before + after.strip()


def is_missing(cell: str) -> bool:
    return tidy(cell).lower() in MISSING


def is_number(cell: str) -> bool:
    """Under either decimal mark."""
    digits, _ = without_unit(tidy(cell))
    return any(pattern.fullmatch(digits) for pattern in NUMBER.values())


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def decimal_mark(cells: Iterable[str]) -> tuple[str, str]:
    """The mark, if some cell is a number under only one; or else a cell that could be either."""
    votes, doubtful = Counter[str](), ""
    for digits, unit in (without_unit(tidy(cell)) for cell in cells):
        fits = [mark for mark, pattern in NUMBER.items() if pattern.fullmatch(digits)]
        if len(fits) == 1 and unit not in WITH_A_POINT:
            votes[fits[0]] += 1
        elif len(fits) == 2 and unit not in WITH_A_POINT and re.search("[.,]", digits):
            doubtful = doubtful or digits
    return (max(".,", key=votes.__getitem__), "") if votes else ("", doubtful)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Sequence[str]
    numbers: Matrix  # NaN wherever a cell is not a number
    missing: Flags
    unit: str = ""  # that its numbers carry, such as $ or %
    is_nominal: bool = False  # its file declares that it holds categories

    @classmethod
    def of(cls, name: str, cells: Sequence[str], decimal: str) -> Column:
        numbers = _plain_numbers(cells, decimal)
        if numbers is not None:
            return cls(name, cells, numbers, np.isnan(numbers))
        distinct, which = distinct_cells(cells)
        parts = [without_unit(tidy(cell)) for cell in distinct]
        gaps = MISSING.difference(DASHES) if ("+", "") in parts else MISSING  # then - is a sign
        missing = np.array([text.lower() in gaps for text, _ in parts])
        numbers = np.array([_number(text, unit, decimal) for text, unit in parts])
        # 5 kg and 300 g cannot be compared, so only cells in the commonest unit are numbers.
        units = np.array([unit for _, unit in parts], dtype=object)
        unit = max(counts := Counter(units[~np.isnan(numbers)]), key=counts.__getitem__, default="")
        numbers[units != unit] = np.nan
        return cls(name, cells, numbers[which], missing[which], unit)

    def as_nominal(self) -> Column:
        """Its file has declared every category, so only a question mark is a gap."""
        return replace(
            self, missing=np.array([cell == "?" for cell in self.cells]), is_nominal=True
        )

    @property
    def words(self) -> Indices:
        """Where the cells that are neither numbers nor missing stand."""
        return np.flatnonzero(np.isnan(self.numbers) & ~self.missing)

    @property
    def is_mostly_numbers(self) -> bool:
        return 2 * len(self.words) <= int(np.count_nonzero(~self.missing))

    @cached_property
    def spellings(self) -> tuple[list[str], Indices]:
        """Each different cell as a category would be named, and which of them each cell is."""
        distinct, which = distinct_cells(self.cells)
        _, first = np.unique(which, return_index=True)
        names = [
            tidy(cell) if self.unit not in ("", FRACTION) or np.isnan(number) else f"{number:.15g}"
            for cell, number in zip(distinct, self.numbers[first])
        ]
        return names, which

    def with_missing(self, codes: Sequence[str], but_not: Collection[str] = ()) -> Column:
        """Among numbers alone, NA can only mean missing, whatever it means in other columns."""
        missing = self.missing
        if but_not and len(self.words):
            missing = missing & ~self._holds(list(but_not))
        if codes:
            missing = missing | self._holds(codes)
        return replace(self, numbers=np.where(missing, np.nan, self.numbers), missing=missing)

    def _holds(self, texts: Sequence[str]) -> Flags:
        found = np.isin(self.numbers, Column.of("", texts, ".").numbers)
        wanted = {tidy(text).lower() for text in texts}
        others = np.flatnonzero(np.isnan(self.numbers))
        found[others] = [tidy(self.cells[k]).lower() in wanted for k in others.tolist()]
        return found


def distinct_cells(cells: Sequence[str]) -> tuple[list[str], Indices]:
    """In the order in which they first come, and which of them each cell is."""
    places: dict[str, int] = {}
    which = [places.setdefault(cell, len(places)) for cell in cells]
    return list(places), np.array(which, dtype=np.intp)


def _plain_numbers(cells: Sequence[str], decimal: str) -> Matrix | None:
    """Most columns hold only these and gaps, and for those this is ten times as quick."""
    plain = cells
    if not USUAL_GAPS.isdisjoint(cells):
        plain = ["nan" if cell in USUAL_GAPS else cell for cell in cells]
    joined = "\n".join(plain)
    if "_" in joined or (decimal == "," and "." in joined):
        return None
    if decimal == ",":
        plain = joined.replace(",", ".").split("\n")
    try:
        numbers = np.array(plain, dtype=float).reshape(len(cells))
    except ValueError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _number(text: str, unit: str, decimal: str) -> float:
    if unit in WITH_A_POINT:
        decimal = "." if NUMBER["."].fullmatch(text) else ","
    if not NUMBER[decimal].fullmatch(text):
        return np.nan
    for mark in (" ", "'", "," if decimal == "." else "."):
        text = text.replace(mark, "")
    return float(text.replace(",", "."))


# These are for `strptime`, once the parts of a date have been joined by hyphens.
CLEAR_FORMATS = (
    *("%Y-%m-%d", "%Y-%m-%d-%H:%M:%S", "%Y-%m-%d-%H:%M", "%Y-%m", "%m-%Y"),
    *("%d-%b-%Y", "%d-%b-%y", "%b-%d-%Y", "%b-%Y", "%Y-%b", "%b-%y", "%b"),
)
DAY_OR_MONTH_FIRST = (("%d-%m-%Y", "%m-%d-%Y"), ("%d-%m-%y", "%m-%d-%y"))
FORMATS = (*CLEAR_FORMATS, *chain(*DAY_OR_MONTH_FIRST))
DAY = timedelta(days=1)


class AmbiguousDates(ValueError):
    pass


class Dates(NamedTuple):
    """How one column's dates are written, and the date from which their days are counted."""

    format: str
    first: str  # as in ISO 8601

    def days(self, column: Column) -> Matrix:
        """NaN for a cell that is not a date."""
        first = datetime.fromisoformat(self.first)
        texts, which = distinct_cells(column.cells)
        dates = [_read(text, (self.format, *CLEAR_FORMATS)) for text in texts]
        return np.array([(date - first) / DAY if date else np.nan for date in dates])[which]

    def text(self, days: float) -> str:
        date = datetime.fromisoformat(self.first) + days * DAY
        return date.isoformat(" ", "seconds").removesuffix(" 00:00:00")


def dates_in(column: Column) -> Dates | None:
    """None unless every cell that is not missing is a date, and all are written in one way."""
    if column.is_mostly_numbers:
        return None
    texts = sorted({column.cells[row] for row in np.flatnonzero(~column.missing).tolist()})
    for formats in (*((each,) for each in CLEAR_FORMATS), *DAY_OR_MONTH_FIRST):
        readings = {each: dates for each in formats if (dates := _read_all(texts, each))}
        if readings:
            chosen = _format_among(readings, texts)
            return Dates(chosen, min(readings[chosen]).isoformat())
    return None


def _format_among(readings: dict[str, list[datetime]], texts: Sequence[str]) -> str:
    """A date with full stops has its day first, and a series of months has the 1st of each."""
    if len(readings) == 1 or "." in texts[0]:
        return next(iter(readings))
    for each, dates in readings.items():
        if all(date.day == 1 for date in dates):
            return each
    raise AmbiguousDates(
        f"its dates, such as {texts[-1].strip()}, could have the day or the month first, so they "
        "need to be written as 2024-01-31"
    )


def _read_all(texts: Sequence[str], date_format: str) -> list[datetime]:
    """An empty list, unless all of them fit the format."""
    dates = []
    for text in texts:
        date = _read(text, [date_format])
        if date is None:
            return []
        dates.append(date)
    return dates


def _read(text: str, formats: Sequence[str]) -> datetime | None:
    joined = re.sub(r"[\s/.,-]+|(?<=\d)T", "-", text.strip())
    shortened = re.sub(r"(?i)(jan|feb|mar|apr|jun|jul|aug|sep|oct|nov|dec)[a-z]+", r"\1", joined)
    for each in formats:
        with suppress(ValueError):
            return datetime.strptime(shortened, each)
    return None
