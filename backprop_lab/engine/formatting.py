"""Writing numbers, lists and matrices as text or plain HTML, for messages and notebooks."""

import math
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from .matrices import Matrix

BLUE, VERMILION = "#0072B2", "#D55E00"  # positive and negative
MOST_ROWS, MOST_COLUMNS = 12, 10  # that a table shows
LONGEST_NAME, LONGEST_VALUE = 40, 60  # a message quotes at most this many characters
MOST_BARS = 50  # in a sparkline
BARS = "▁▂▃▄▅▆▇█"
MOST_OPACITY = 90  # of a cell's tint, out of 255
FRACTION = "fraction"  # the unit of a spreadsheet's column that holds 0.3 where it shows 30%
JOINERS = "\u200c\u200d"  # these have no width, but are part of Persian and Indian spelling


def number(value: float, digits: int = 4) -> str:
    """Round a number for reading, and give it a true minus sign."""
    if not math.isfinite(value):
        return "too big"  # for NaN too, since here that only comes from an overflow
    text = f"{value + 0.0:.{digits}g}"  # adding 0.0 turns -0.0 into 0.0
    return text.replace("e-0", "e-").replace("e+0", "e").replace("-", "−")


def amount(value: float, unit: str = "", digits: int = 4) -> str:
    """Write a quantity with its unit as people would, such as $1,234 and not 1.234e3."""
    # From 1,000 up, or wherever `digits` would not reach the decimal point, write a whole number.
    if min(1000, 10**digits) <= abs(value) < 1e12:
        text = f"{value:,.0f}".replace("-", "−")
    else:
        text = number(value, digits)
    if unit in ("$", "£", "¥"):
        return f"−{unit}{text[1:]}" if text.startswith("−") else unit + text
    if unit == FRACTION:
        return text
    return text + unit if unit == "%" else f"{text} {unit}".rstrip()


def dashed(sizes: Iterable[object]) -> str:
    """Write the sizes of layers, as in 2-4-1."""
    return "-".join(map(str, sizes))


def count(n: int, thing: str) -> str:
    """Write a count with its noun, as in “1 epoch” or “2,000 epochs”."""
    return f"{n:,} {thing}{'' if n == 1 else 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """Write names as a quoted list, as in “a”, “b” and “c”."""
    quoted = [f"“{name[:LONGEST_NAME]}”" for name in names[:most]]
    if len(names) > most:
        quoted.append(f"{len(names) - most:,} more")
    if len(quoted) <= 1:
        return "".join(quoted)
    return f"{', '.join(quoted[:-1])} and {quoted[-1]}"


def excerpt(value: object) -> str:
    return str(value)[:LONGEST_VALUE]


def percent(share: float) -> str:
    """Write a share as a percentage. A share below 1 is never rounded up to 100%."""
    if 0.999 < share < 1:
        return "99.9%"
    return f"{share:.1%}"


def printable(text: str) -> str:
    """Replace control codes, which a terminal would obey, and bytes that are not text."""
    return "".join(letter if letter.isprintable() or letter in JOINERS else "?" for letter in text)


def table(title: str, values: Matrix, rows: Sequence[str] = (), columns: Sequence[str] = ()) -> str:
    """Make an HTML table of the top left corner of a matrix, tinted by sign and size."""
    corner = values[:MOST_ROWS, :MOST_COLUMNS]
    largest = np.abs(corner[np.isfinite(corner)]).max(initial=0) or 1.0
    lines = []
    if columns:
        heads = list(columns[:MOST_COLUMNS])
        if rows:
            heads.insert(0, "")
        lines.append("".join(f"<th>{escape(head)}</th>" for head in heads))
    for i, row in enumerate(corner):
        line = f"<th>{escape(rows[i])}</th>" if rows else ""
        for value in row:
            strength = round(MOST_OPACITY * abs(value) / largest) if np.isfinite(value) else 0
            tint = f"{BLUE if value > 0 else VERMILION}{strength:02x}"
            line += f'<td style="background:{tint};padding:2px 8px">{number(value)}</td>'
        lines.append(line)
    shape = "×".join(map(str, values.shape))
    if corner.shape != values.shape:
        shape += f", first {len(corner)}×{corner.shape[1]} shown"
    return (
        '<div style="display:inline-block;vertical-align:top;margin:4px 18px 4px 0">'
        f'<div>{escape(title)} <span style="opacity:.7">{shape}</span></div>'
        f'<table style="margin:0"><tr>{"</tr><tr>".join(lines)}</tr></table></div>'
    )


def card(title: str, *parts: str) -> str:
    # These classes stop a notebook from reading dollar signs in column names as mathematics.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(title)}</b>'
        f"<div>{''.join(parts)}</div></div>"
    )


def sparkline(curve: Matrix) -> str:
    """Draw each epoch's SSE with block characters, so that it shows in any notebook."""
    if not len(curve) or not curve.max():
        return ""
    peaks = [part.max() for part in np.array_split(curve, min(MOST_BARS, len(curve)))]
    bars = "".join(BARS[round(peak / curve.max() * (len(BARS) - 1))] for peak in peaks)
    first, last = number(curve[0]), number(curve[-1])
    return f'<div>SSE {first} <code style="color:{BLUE}">{bars}</code> {last}</div>'
