"""Dates in a column of text, as the number of days that have passed since the earliest."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import chain
from typing import NamedTuple

import numpy as np

from .columns import Column, distinct_cells
from .matrices import Matrix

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
