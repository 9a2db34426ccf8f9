"""Reading a file that a user has named."""

from pathlib import Path


def read_bytes(path: str | Path, most: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise ValueError(f"Could not read {path}: {error.strerror or error}.") from None
    if len(content) > most:
        raise ValueError(f"{Path(path).name} is too large: the limit is {most / 1e6:g} MB.")
    return content
