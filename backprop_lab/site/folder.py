"""The folder that holds a site. A new build goes in only when it is whole."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MARKER = ".backprop-lab-site"  # it lists what the last build put there
SCRATCH = ".building-"


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yields a place to build in. Whatever else the user keeps in the folder stays."""
    marker, is_new = folder / MARKER, not folder.exists()
    if not is_new and not folder.is_dir():
        raise ValueError(f"{folder} is a file. Name a new folder, or an empty one.")
    if not is_new and not marker.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} has other files in it. Name a new folder, or an empty one.")
    folder.mkdir(parents=True, exist_ok=True)
    marker.touch()
    for left_over in folder.glob(f"{SCRATCH}*"):  # by a build that was killed
        shutil.rmtree(left_over)
    try:
        with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=folder) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            old.mkdir()
            yield new
            swap(folder, new, old)
    except BaseException:
        if not marker.read_text("utf-8"):
            marker.unlink()
            if is_new:
                with suppress(OSError):
                    folder.rmdir()
        raise


def swap(folder: Path, new: Path, old: Path) -> None:
    marker = folder / MARKER
    listed, names = marker.read_text("utf-8").splitlines(), [path.name for path in new.iterdir()]
    ours = [path for path in folder.iterdir() if path.name in listed]
    for name in names:
        if (folder / name).exists() and name not in listed:
            raise ValueError(f"The site needs the name {name}. Move yours out of {folder}.")
    moves = [(path, old / path.name) for path in ours]
    moves += [(new / name, folder / name) for name in names]
    done = []
    try:
        for source, target in moves:
            source.rename(target)
            done.append((source, target))
        marker.write_text("\n".join(sorted(names)), "utf-8")
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
