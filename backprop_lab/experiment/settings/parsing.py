"""Reading and writing values as people type them, in a box, on a command line or in a link."""

import csv
import io
import math
import re
from collections.abc import Sequence

from ...engine.initialization import InitialRange

WORDS = {"none": None, "all": None, "true": True, "yes": True, "false": False, "no": False}
DASHES = "−–—‐‑‒"  # Word processors and phones type these for a minus sign.
# Each digit can be matched in only one way, so a long text takes no backtracking.
NUMBER = re.compile(rf"[-+{DASHES}]? ?(\d+([.,]\d*)?|[.,]\d+)([eE][-+{DASHES}]?\d+)?")
BETWEEN_ITEMS = r"\s+to\s+|[,;\s]+"


def read_number(text: str) -> float:
    """Accept a decimal point or a decimal comma, and any kind of minus sign."""
    if NUMBER.fullmatch(text.strip()):
        number = float(re.sub(f"[{DASHES}]", "-", text).replace(" ", "").replace(",", "."))
        if math.isfinite(number):
            return number
    raise ValueError(f"“{text[:40]}” is not a number.")


def read_value(text: str) -> object:
    """Read a number or a word. The setting's own check then decides whether the value is valid."""
    word = text.strip().lower()
    try:
        number = read_number(word)
    except ValueError:
        return WORDS.get(word, word)
    if number.is_integer() and abs(number) < 1e15:  # A float holds such integers exactly.
        return int(number)
    return number


def read_count(text: str) -> object:
    """Read a whole number, in which a comma can only be a thousands separator."""
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text.strip()):
        text = text.replace(",", "")
    return read_value(text)


def read_list(text: str, between: str = BETWEEN_ITEMS) -> object:
    """Read a list of values. A list of one value is returned as that value."""
    values = [read_value(part) for part in re.split(between, text.lower().strip().strip("()[] ,"))]
    return values[0] if len(values) == 1 else values


def read_names(text: str) -> object:
    """Read column names, separated by commas. A name that has a comma needs quotation marks."""
    if text.strip().lower() == "none":
        return None
    line = " ".join(text.splitlines())
    names = next(csv.reader([line], skipinitialspace=True), [])
    return [name.strip() for name in names if name.strip()]


def write_names(names: Sequence[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(names)
    return line.getvalue().strip() or "none"


def read_layers(text: str) -> object:
    """Read the sizes of the hidden layers, such as "4,2" or "4-2"."""
    sizes = read_list(text, BETWEEN_ITEMS + r"|(?<=\d)-")  # A dash after a digit separates too.
    return 0 if sizes is None else sizes


def read_range(text: str) -> object:
    text = text.strip()
    # "0,5" could mean 0.5, or the range from 0 to 5. Only "0,1" is taken to be a range.
    if re.fullmatch(r"0,\d+", text) and text != "0,1":
        raise ValueError(f"Write the weight range {text} as 0.{text[2:]}, or as 0 to {text[2:]}.")
    return read_list(text)


def write_value(value: object) -> str:
    """Write a value so that reading the text gives exactly the same value back."""
    if isinstance(value, tuple):
        return ",".join(map(write_value, value)) or "none"
    return str(value).lower().removesuffix(".0")


def write_range(weight_range: InitialRange) -> str:
    if isinstance(weight_range, str):
        return weight_range
    low, high = weight_range
    if low == -high:
        return write_value(high)
    return f"{write_value(low)} to {write_value(high)}"
