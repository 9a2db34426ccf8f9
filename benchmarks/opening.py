"""Train for ten minutes at full speed, and then time saving, opening and rewinding the run."""

import tempfile
import time
from pathlib import Path

from measure import report, seconds, sized

import backprop_lab as bl

SECONDS = sized(600, quick=0.01)


def save_and_open(problem, path):
    lab = bl.Lab(problem, goal=None, max_epochs=None)
    deadline, before = time.monotonic() + SECONDS, -1
    while time.monotonic() < deadline and lab.epoch > before:  # XOR reaches the most epochs sooner
        before = lab.epoch
        lab.advance(sized(500, quick=6))
    report(f"Save {problem}", seconds(lab.save, path), "s", detail=f"{lab.epoch:,} epochs")
    size = f"{path.stat().st_size / 1e6:.0f} MB"
    report(f"Open {problem}", seconds(bl.Lab.load, path), "s", at_most=1, detail=size)
    report(f"Rewind {problem}", seconds(bl.Lab.load(path).seek, lab.epoch // 3), "s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("xor", "digits"):
            save_and_open(name, Path(scratch) / "run.json")
