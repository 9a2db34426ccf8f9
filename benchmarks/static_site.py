"""The static site with an empty cache, from a host that compresses, beside the Voilà app."""

import statistics
import tempfile
import time
from pathlib import Path

from browser import CIRCLE, FRAMES, TRAINING_SECONDS, chromium, driving, visit
from measure import QUICK, report, seconds, sized
from playwright.sync_api import expect
from static_host import static_host

from backprop_lab.cli.site_command import make_site

READY = "document.getElementById('waiting')?.hidden && document.querySelector('.bl-matrix td')"
PAINTED = "performance.getEntriesByName('first-contentful-paint')[0].startTime / 1000"


def first_visit(host):
    """Seconds to the first picture and to being ready; and megabytes by then."""
    host.sent.clear()
    with chromium() as page:
        page.add_init_script("delete Navigator.prototype.serviceWorker")  # it fetches the rest
        page.goto(host.url, wait_until="commit")
        ready = page.wait_for_function(f"{READY} && performance.now()").json_value() / 1000
        return page.evaluate(PAINTED), ready, sum(size for _, size in host.sent) / 1e6


def first_workbench(host):
    """Seconds until lesson 1 has one, if Run All Cells is chosen once the kernel is there."""
    host.sent.clear()
    with chromium() as page:
        began = time.monotonic()
        page.goto(f"{host.url}lessons/lab/index.html?path=01-watch-xor-learn.ipynb")
        page.wait_for_function(
            "/Idle/.test(document.getElementById('jp-main-statusbar')?.innerText)", timeout=0
        )
        driving.menu(page, "Run", "Run All Cells")
        expect(page.locator(".bl [role=status]").first).to_be_attached()
        return time.monotonic() - began, sum(size for _, size in host.sent) / 1e6


def training(url, query):
    with chromium() as page:
        visit(page, f"{url}?goal=none&max_epochs=none&{query}").press("Train")
        page.wait_for_timeout(1000)
        return page.evaluate(FRAMES, TRAINING_SECONDS)


def medians(measure, *arguments):
    rounds = [measure(*arguments) for _ in range(sized(3, quick=1))]
    return [statistics.median(figure) for figure in zip(*rounds)]


def main():
    with tempfile.TemporaryDirectory() as folder:
        built = seconds(lambda: make_site(folder, None, serve=False, port=None, no_browser=True))
        report("Build", built, "s")
        with static_host(Path(folder), compress=True) as host, driving.app_server() as voila:
            painted, ready, megabytes = medians(first_visit, host)
            report("First picture", painted, "s", at_most=1)
            report("Ready to train", ready, "s", at_most=4)
            report("Downloaded by then", megabytes, "MB", at_most=15)
            waited, megabytes = medians(first_workbench, host)
            report(
                "Lesson 1's first workbench", waited, "s", at_most=10, detail=f"{megabytes:.0f} MB"
            )
            speeds = [("XOR", ""), ("XOR at 200 epochs/s", "speed=200")]
            for what, query in sized(speeds, quick=speeds[:1]):
                ours, theirs = (medians(training, each.url, query)[0] for each in (host, voila))
                detail = f"{ours:.1f} frames/s; Voilà {theirs:.1f}"
                report(what, ours / theirs, "× Voilà's frames", at_least=1, detail=detail)
            frames, epochs = training(host.url, CIRCLE)
            report(
                "Circle 2-4-2-1", epochs, "epochs/s", at_least=120, detail=f"{frames:.0f} frames/s"
            )

            if QUICK:  # The rest repeats these measurements on a slower network.
                return
            host.bytes_a_second = 20e6 / 8
            painted, ready, _ = first_visit(host)
            report(
                "Ready to train, at 20 Mbit/s", ready, "s", detail=f"first picture {painted:.2f} s"
            )
            report("Lesson 1's first workbench, at 20 Mbit/s", first_workbench(host)[0], "s")


if __name__ == "__main__":
    main()
