"""Helpers that all the JSON file formats share: versions, checksums and packed numbers."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from ..engine import validation
from ..engine.matrices import Matrix

Json = dict[str, Any]  # a reader must check every value that it takes out
# Reading JSON with the wrong structure raises one of these errors.
DAMAGE_ERRORS = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


def parse_file(raw: bytes | str, kind: str, newest_version: int, most_bytes: int) -> Json:
    """Return a file's content. A wrong size, format or version raises a ValueError."""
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
    if validation.whole_number(content.get("version"), "file's version", 1) > newest_version:
        raise ValueError(
            f"The file was saved by a newer backprop_lab (format version {content['version']}; "
            f"this one reads up to {newest_version}). Upgrade to open it."
        )
    return content


def checksum(content: Json) -> int:
    """Compute a checksum of the values only, so that another program may reformat the file."""
    rest = {key: value for key, value in content.items() if key != "checksum"}
    # Every number becomes a float, so that 1 equals 1.0. Adding 0.0 turns −0.0 into 0.0.
    as_floats = json.loads(json.dumps(rest), parse_int=float, parse_float=lambda t: float(t) + 0.0)
    return zlib.crc32(json.dumps(as_floats, sort_keys=True).encode())


def compact_json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def pack_floats(numbers: Matrix) -> str:
    """Encode numbers in base 64, which is exact, and smaller and faster than decimal text."""
    return base64.b64encode(numbers.astype("<f8").tobytes()).decode()


def unpack_floats(text: str, length: int, name: str) -> Matrix:
    """Decode `length` packed numbers. `name` says what they are, for the error message."""
    raw = base64.b64decode(text, validate=True)
    if len(raw) != 8 * length:  # "<f8" is a little-endian float of 8 bytes
        raise ValueError(f"Its {name} are not as long as its run.")
    return np.frombuffer(raw, "<f8").astype(float)
