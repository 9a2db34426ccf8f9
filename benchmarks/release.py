"""This checkout's screen beside that of the last release, in turns, on the same machine."""

import compileall
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import CIRCLE, CLICKS, FRAMES, LATENCY, chromium, driving, time_to_first_paint, visit
from measure import QUICK, report, sized

RELEASE = "b128862"
ROUNDS = sized(3, quick=1)
SECONDS = sized(3, quick=0.5)
HERE = Path(__file__).parents[1]

# For each figure: its unit, and whether more is better.
FIGURES = {
    "XOR at 50 epochs/s": ("frames/s", True),
    "XOR at 200 epochs/s": ("frames/s", True),
    "XOR, browser slowed twofold": ("frames/s", True),
    "Circle 2-4-2-1, frames": ("frames/s", True),
    "Circle 2-4-2-1, training": ("epochs/s", True),
    "Digits, slider": ("ms", False),
    "Digits, click": ("ms", False),
    "First paint, empty cache": ("s", False),
    "First load": ("MB", False),
    "Frames for each of 40": ("frames/s", True),
}
LOADED = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0) / 1e6"


def training(page, url, query):
    visit(page, f"{url}?goal=none&max_epochs=none&{query}").press("Train")
    page.wait_for_timeout(700)
    return page.evaluate(FRAMES, SECONDS)


def latency(page, act, done):
    page.wait_for_timeout(250)
    return page.evaluate(LATENCY, [act, done])


def in_the_browser(url):
    with chromium() as page:
        yield "First paint, empty cache", time_to_first_paint(page, url)
        yield "First load", page.evaluate(LOADED)
        yield "XOR at 50 epochs/s", training(page, url, "")[0]
        yield "XOR at 200 epochs/s", training(page, url, "speed=200")[0]
        tools = page.context.new_cdp_session(page)
        tools.send("Emulation.setCPUThrottlingRate", {"rate": 2})
        yield "XOR, browser slowed twofold", page.evaluate(FRAMES, SECONDS)[0]
        tools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
        frames, epochs = training(page, url, CIRCLE)
        yield "Circle 2-4-2-1, frames", frames
        yield "Circle 2-4-2-1, training", epochs
        training(page, url, "dataset=digits&speed=max")
        for stop in range(71, 71 + CLICKS):
            shown = f"$('input[type=text][aria-label^=Momentum]').value === '0.{stop}'"
            yield "Digits, slider", latency(page, f"slide('Momentum', {stop})", shown)
            click = "$('[data-name=deltas_out] :is(tbody td, canvas)').click()"
            yield "Digits, click", latency(page, click, "$('.bl-sum')")
            latency(page, "press('Close')", "!$('.bl-sum')")
        page.goto("about:blank")


def in_a_classroom(tree):
    """Each version's own benchmark, since its students speak as its page does."""
    command = [sys.executable, "-u", tree / "benchmarks" / "classroom.py"]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    printed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return float(re.search(r"Frames for each of 40 \| ([\d.]+)", printed.stdout)[1])


def compare(name, ours, theirs):
    unit, more_is_better = FIGURES[name]
    ratio = ours / theirs if more_is_better else theirs / ours
    report(name, ratio, "× as good", detail=f"{ours:,.4g} {unit}; the release {theirs:,.4g}")


def unpack_release(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=HERE)
    subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)
    return Path(folder)


def main():
    with tempfile.TemporaryDirectory() as folder:
        # A quick run measures this checkout once, and compares it with itself.
        release = HERE if QUICK else unpack_release(folder)
        found = {HERE: {}, release: {}}
        for tree in found:  # as pip would have done
            compileall.compile_dir(tree / "backprop_lab", quiet=1)
        for _ in range(ROUNDS):
            for tree, figures in found.items():
                with driving.app_server(PYTHONPATH=str(tree)) as server:
                    for name, value in in_the_browser(server.url):
                        figures.setdefault(name, []).append(value)
        for tree, figures in found.items():
            figures["Frames for each of 40"] = [in_a_classroom(tree)]
        for name in FIGURES:
            compare(name, *(statistics.median(found[tree][name]) for tree in (HERE, release)))


if __name__ == "__main__":
    main()
