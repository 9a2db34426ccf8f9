"""Reading and writing a file that a user has named."""

import os
import secrets
import stat
from contextlib import suppress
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


def write_whole(path: str | Path, content: str | bytes) -> None:
    """The file is either wholly new or wholly as it was, even if the disk fills or the power goes.

    The content goes to a draft, which then takes the file's place.
    """
    path = Path(path).expanduser().resolve()
    draft = path.parent / f".backprop-lab-{secrets.token_hex(4)}.part"
    try:
        if path.exists():
            _check_replaceable(path)
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        os.replace(draft, path)
    except OSError as error:
        raise ValueError(f"Could not write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _check_replaceable(path: Path) -> None:
    """Renaming needs leave only from the folder, so it would replace anything at all."""
    if not path.is_file():
        raise OSError("it is not an ordinary file")
    writable_by_someone = path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    if not writable_by_someone or not os.access(path, os.W_OK):
        raise OSError("it is read-only")
