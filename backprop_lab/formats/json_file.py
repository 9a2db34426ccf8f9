"""What all our JSON files have in common."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from ..engine import validation
from ..engine.matrices import Matrix

Json = dict[str, Any]  # whatever is taken from one is checked
# What comes of reading content of the wrong shape.
DAMAGE = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def parse(raw: bytes | str, kind: str, newest: int, most_bytes: int) -> Json:
    """The content of one of our own files, or the reason why it is not one."""
    if len(raw) > most_bytes:
        raise ValueError(f"The file is too large for a {kind}: the limit is {most_bytes:,} bytes.")
    try:
        content = json.loads(raw)
    except (ValueError, RecursionError) as error:
        where = f", at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise ValueError(
            f"The file is damaged, or is not a {kind}: it is not valid JSON{where}."
        ) from None
    if not isinstance(content, dict) or content.get("format") != kind:
        raise ValueError(f"The file is not a {kind}.")
    if validation.whole(content.get("version"), "file's version", 1) > newest:
        raise ValueError(
            f"The file was saved by a newer backprop_lab (format version {content['version']}; "
            f"this one reads up to {newest}). Upgrade to open it."
        )
    return content


def checksum(content: Json) -> int:
    """Over the values and not their spelling, so that another program may lay the file out anew."""
    rest = {key: value for key, value in content.items() if key != "checksum"}
    # Adding 0.0 turns −0.0 into 0.0.
    as_floats = json.loads(json.dumps(rest), parse_int=float, parse_float=lambda t: float(t) + 0.0)
    return zlib.crc32(json.dumps(as_floats, sort_keys=True).encode())


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def packed(numbers: Matrix) -> str:
    """For long runs of numbers: exact, half the size of decimals, and a hundred times as quick."""
    return base64.b64encode(numbers.astype("<f8").tobytes()).decode()


def unpacked(text: str, length: int, name: str) -> Matrix:
    raw = base64.b64decode(text, validate=True)
    if len(raw) != 8 * length:
        raise ValueError(f"Its {name} are not as long as its run.")
    return np.frombuffer(raw, "<f8").astype(float)
