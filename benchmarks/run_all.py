"""Runs every benchmark, or those named, each in a process of its own. Prints Markdown tables.

With QUICK=1 in the environment, the benchmarks use tiny sizes.
"""

import subprocess
import sys
from pathlib import Path

ALL = [
    "training",
    "sweeps",
    "published",
    "features",
    "diagnoses",
    "tables",
    "opening",
    "browser",
    "classroom",
    "release",
    "static_site",
    "endurance",
]

if __name__ == "__main__":
    for name in sys.argv[1:] or ALL:
        print(f"\n## {name}\n\n| What | Measured | Aim | |\n| --- | --- | --- | --- |", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
