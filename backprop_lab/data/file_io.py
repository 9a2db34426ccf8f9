"""Reads and writes files that a user has named, with errors that say what is wrong."""

import os
import secrets
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# If text were saved with one of these suffixes, Excel or Word would call the file damaged.
BINARY_SUFFIXES = (".xlsx", ".xls", ".xlsm", ".xlsb", ".ods", ".zip", ".pdf", ".docx")
NO_FILES = "BACKPROP_LAB_NO_FILES"  # If set, this environment variable says why files cannot work.


def read_bytes(path: str | Path, max_bytes: int) -> bytes:
    try:
        with Path(path).expanduser().open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        message = f"Could not read {path}: {error.strerror or error}. {os.getenv(NO_FILES, '')}"
        raise ValueError(message.strip()) from None
    if len(content) > max_bytes:
        raise ValueError(f"{Path(path).name} is too large: the limit is {max_bytes / 1e6:g} MB.")
    return content


def check_output(path: str | Path, inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse a path that cannot be written, or that is one of the command's inputs."""
    if NO_FILES in os.environ:
        raise ValueError(f"Could not write {path}. {os.environ[NO_FILES]}")
    output = Path(path).expanduser().resolve()
    for given in filter(None, inputs):
        # `samefile` also detects links, and names that differ only in letter case.
        with suppress(OSError):
            if output.samefile(Path(given).expanduser()):
                raise ValueError(f"The output would replace {given}. Choose another name for it.")
    if not output.parent.is_dir():
        raise ValueError(f"Could not write {output}: there is no folder {output.parent}.")
    if output.exists() and not output.is_file():
        raise ValueError(f"Could not write {output}: it is not an ordinary file.")
    if not os.access(output.parent, os.W_OK):
        raise ValueError(f"Could not write {output}: its folder is read-only.")
    # Renaming needs permission only from the folder, so it would replace even a read-only file.
    if output.exists() and _is_read_only(output):
        raise ValueError(f"Could not write {output}: it is read-only.")


def check_name_for_text(path: str | Path) -> None:
    suffix = Path(path).suffix
    if suffix.lower() in BINARY_SUFFIXES:
        raise ValueError(f"Could not write {path}: the output is text, and not a {suffix} file.")


def write_atomically(path: str | Path, content: str | bytes) -> None:
    """Write a draft and then rename it, so that a full disk cannot leave a half-written file."""
    check_output(path)
    if isinstance(content, str):
        check_name_for_text(path)
    path = Path(path).expanduser().resolve()
    draft = path.parent / f".backprop-lab-{secrets.token_hex(4)}.part"
    try:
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


def _is_read_only(path: Path) -> bool:
    writable_by_someone = path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    return not writable_by_someone or not os.access(path, os.W_OK)
