"""Times the benchmarks, and prints each figure as one row of a Markdown table."""

import os
import time

# A quick run only shows that a benchmark still works. Its figures mean nothing.
QUICK = bool(os.environ.get("QUICK"))


def sized(full, *, quick):
    return quick if QUICK else full


def seconds(job, *arguments):
    start = time.perf_counter()
    job(*arguments)
    return time.perf_counter() - start


def best_times(jobs, *arguments, rounds=3):
    """The jobs take turns, so that a busy spell on the machine slows them all alike."""
    times = [[seconds(job, *arguments) for job in jobs] for _ in range(sized(rounds, quick=1))]
    return [min(column) for column in zip(*times)]


def report(what, value, unit, *, at_least=None, at_most=None, detail=""):
    target = ""
    if at_least is not None:
        target = f"≥ {at_least:g}" + ("" if value >= at_least else ": **missed**")
    if at_most is not None:
        target = f"≤ {at_most:g}" + ("" if value <= at_most else ": **missed**")
    shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"| {what} | {shown} {unit} | {target} | {detail} |", flush=True)
