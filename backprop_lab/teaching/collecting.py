"""Finding a class's files: in a folder, or in the zip that a course system gives.

Nothing is unpacked onto the disk, and no more is read of a file than a worksheet can hold.
"""

import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple, NoReturn
from zipfile import BadZipFile, ZipFile, ZipInfo

from ..data.files import read_bytes

BLACKBOARD_ATTEMPT = r"_attempt_\d{4}(?:-\d\d){5}"  # it follows the task's and the student's names
CLUTTER = (
    r"marks(-\d+)?(-tally)?\.(csv|xlsx)",  # our own
    rf".*{BLACKBOARD_ATTEMPT}\.txt",  # Blackboard's receipts
    r"(submission_)?metadata\.(yml|csv)",  # Gradescope's
    r"index\.html",  # Brightspace's
    r"\..*|Thumbs\.db|desktop\.ini",  # the operating system's
)
MOST_FILES = 20_000  # in one zip
LARGEST_INNER_ZIP = 5_000_000  # bytes; a student may have zipped their own file
ZIP_FAULTS = (BadZipFile, OSError, RuntimeError, EOFError, ValueError, zlib.error, lzma.LZMAError)


class Found(NamedTuple):
    name: str
    read: Callable[[int], bytes]  # given the most that it may hold; it may raise a ValueError


def is_clutter(name: str) -> bool:
    path = PurePosixPath(name)
    return "__MACOSX" in path.parts or bool(re.fullmatch("|".join(CLUTTER), path.name))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def files_of_folder(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.is_file()]


def files_in(place: Path) -> Iterator[Found]:
    """Each is to be read before the next is asked for."""
    if not place.is_dir():
        yield from members_of(place, "", may_hold_zips=True)
        return
    for path in files_of_folder(place):
        name = path.relative_to(place).as_posix()
        if is_clutter(name):
            continue
        if is_zip(name):
            yield from members_of(path, f"{name}/", may_hold_zips=True)
        else:
            yield Found(name, partial(read_bytes, path))


def members_of(file: Path | io.BytesIO, prefix: str, *, may_hold_zips: bool) -> Iterator[Found]:
    try:
        archive = ZipFile(file)
    except ZIP_FAULTS:
        yield Found(prefix.rstrip("/") or str(file), partial(refuse, "It is not a sound zip file."))
        return
    with archive:
        if len(archive.infolist()) > MOST_FILES:
            raise ValueError(f"A zip may hold {MOST_FILES:,} files, and this one holds more.")
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if member.is_dir() or is_clutter(member.filename):
                continue
            found = Found(prefix + member.filename, partial(read_member, archive, member))
            if may_hold_zips and is_zip(found.name):
                yield from members_of_inner(found)
            else:
                yield found


def members_of_inner(found: Found) -> Iterator[Found]:
    try:
        content = found.read(LARGEST_INNER_ZIP)
        yield from members_of(io.BytesIO(content), f"{found.name}/", may_hold_zips=False)
    except ValueError as error:
        yield Found(found.name, partial(refuse, str(error)))


def read_member(archive: ZipFile, member: ZipInfo, most: int) -> bytes:
    if member.file_size > most:
        raise ValueError(f"It is too large: the limit is {most / 1e6:g} MB.")
    try:
        with archive.open(member) as file:
            return file.read(most)
    except ZIP_FAULTS:
        raise ValueError("It cannot be unpacked: it is damaged, or has a password.") from None


def refuse(why: str, most: int) -> NoReturn:
    raise ValueError(why)
