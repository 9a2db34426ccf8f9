"""The app in headless Chromium, on loopback. Latencies run from the event to the painted frame."""

import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from measure import QUICK, report, sized
from playwright.sync_api import expect, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))
import driving
from driving import Screen

CIRCLE = "dataset=circle&hidden=4,2&activation=tanh&batch_size=10&eta=0.03&alpha=0&speed=max"
WINDOW = {"width": 1366, "height": 768}
TRAINING_SECONDS = sized(4, quick=0.5)
CLICKS = sized(7, quick=1)

# Animation frames in which the status differs from the frame before: frames really painted.
FRAMES = """async (seconds) => {
  const status = document.querySelector('.bl [role=status]');
  const epoch = () => Number(status.textContent.split(' ')[1]);
  const began = performance.now(), first = epoch();
  let frames = 0, last = status.textContent;
  // A busy machine may paint nothing in a quick run, so the first frame is given a minute.
  while (performance.now() - began < 1000 * (frames ? seconds : 60)) {
    await new Promise(requestAnimationFrame);
    frames += status.textContent !== last;
    last = status.textContent;
  }
  const elapsed = (performance.now() - began) / 1000;
  return [frames / elapsed, (epoch() - first) / elapsed];
}"""
LATENCY = """async ([act, done]) => {
  const $ = (selector) => document.querySelector(selector), began = performance.now();
  const press = (name) =>
    [...document.querySelectorAll('.bl button')].find((b) => b.textContent === name).click();
  const slide = (name, value) => {
    const slider = $(`input[type=range][aria-label^="${name}"]`);
    slider.value = value;
    slider.dispatchEvent(new Event('input'));
  };
  eval(act);
  do {
    await new Promise(requestAnimationFrame);
    if (performance.now() - began > 180_000) throw new Error(`This never became true: ${done}`);
  } while (!eval(done));
  await new Promise(setTimeout);
  return performance.now() - began;
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        program = sized(driving.CHROMIUM, quick=driving.LIGHTEST_CHROMIUM)
        browser = playwright.chromium.launch(executable_path=program, args=driving.FLAGS)
        if QUICK:  # A quick run shares the machine with the tests.
            yield driving.new_context(browser, viewport=WINDOW).new_page()
        else:
            yield browser.new_context(viewport=WINDOW).new_page()


def settle(page):
    """Gives the server time to stop the previous page's kernel."""
    page.wait_for_timeout(sized(2500, quick=0))


def visit(page, url):
    page.goto(url)
    screen = Screen(page)
    settle(page)
    return screen


def time_to_first_paint(page, url):
    page.goto("about:blank")
    settle(page)
    page.goto(url, wait_until="commit")
    parts = [".bl-matrix td", ".bl-card-surface :is(image, canvas)", ".bl-card-error .tick"]
    drawn = " && ".join(f"document.querySelector('{part}')" for part in parts)
    return page.wait_for_function(f"({drawn}) && performance.now()").json_value() / 1000


def first_paint(page, url):
    times = [time_to_first_paint(page, url) for _ in range(sized(4, quick=2))]
    report("First paint, empty cache", times[0], "s", at_most=3)
    report("First paint, later visits", statistics.median(times[1:]), "s", at_most=3)


def frame_rate(page, url, what, query, least_frames=None, least_epochs=None):
    screen = visit(page, f"{url}?goal=none&max_epochs=none&{query}")
    screen.press("Train")
    page.wait_for_timeout(700)
    frames, epochs = page.evaluate(FRAMES, TRAINING_SECONDS)
    detail = "" if least_epochs else f"{epochs:,.0f} epochs/s"
    report(what, frames, "frames/s", at_least=least_frames, detail=detail)
    if least_epochs:
        report(what, epochs, "epochs/s", at_least=least_epochs)
    return screen


def latencies(page, what, most):
    def timed(act, done):
        page.wait_for_timeout(250)
        return page.evaluate(LATENCY, [act, done])

    times = {"Slider to paint": [], "Pause": [], "Click to explanation": []}
    for k in range(CLICKS):
        shown = f"$('input[type=text][aria-label^=Momentum]').value === '0.{71 + k}'"
        times["Slider to paint"].append(timed(f"slide('Momentum', {71 + k})", shown))
        click = "$('[data-name=deltas_out] tbody td').click()"
        times["Click to explanation"].append(timed(click, "$('.bl-sum')"))
        timed("press('Close')", "!$('.bl-sum')")
        times["Pause"].append(timed("press('Pause')", "$('.bl-train').textContent === 'Train'"))
        timed("press('Train')", "$('.bl-train').textContent === 'Pause'")
    for (name, values), limit in zip(times.items(), most):
        detail = f"worst of {CLICKS}: {max(values):.0f} ms"
        report(f"{name}, {what}", statistics.median(values), "ms", at_most=limit, detail=detail)


def idle(page, what, kernel):
    page.wait_for_timeout(1000)
    report(f"Kernel CPU {what}", kernel.cpu_percent(sized(2, quick=0.1)), "%", at_most=1)


def own_table(page, url, megabytes):
    rows = np.random.default_rng(0).normal(size=(int(megabytes * 1e6 / 76), 10))
    text = "\n".join(",".join(f"{v:.4f}" for v in row) for row in rows)
    screen = visit(page, url)
    screen.pick("Upload")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.csv")).write_text(text)
        screen.root.locator("input[type=file]").wait_for(state="attached")
        began = time.monotonic()
        screen.root.locator("input[type=file]").set_input_files(path)
        page.wait_for_function("document.querySelector('.bl-sheet')")
    report(f"Preview of a {megabytes:g} MB table", time.monotonic() - began, "s", at_most=2)


def digits_and_map(page, url):
    visit(page, f"{url}?dataset=digits")
    accurate = r"Number(/([\d.]+)% held/.exec($('.bl-card-images').textContent)[1]) >= 95"
    report(
        "Digits to 95% held out",
        page.evaluate(LATENCY, ["press('Train')", accurate]) / 1000,
        "s",
        at_most=5,
    )
    visit(page, url).turn_to("Maps")
    # The caption's summary counts the solved runs, and is sent after the picture.
    drawn = "/^[1-9]/.test($('.bl-card-map .bl-unseen').textContent)"
    first = page.evaluate(LATENCY, ["press('Draw the map')", drawn])
    rest = page.evaluate(LATENCY, ["", "!$('.bl-card-map').textContent.includes('Cancel')"])
    report("η–α map: first picture", first / 1000, "s", at_most=0.5)
    report("η–α map: all 4,096 runs", (first + rest) / 1000, "s", at_most=3)


def hundred_starts(page, url, problem):
    visit(page, f"{url}?dataset={problem}").turn_to("Many starts")
    drawn = "$('.bl-card-starts path.line')?.getBBox().width > 0"
    first = page.evaluate(LATENCY, ["press('Try 100 starts')", drawn]) / 1000
    rest = page.evaluate(LATENCY, ["", "/95% interval/.test($('.bl-card-starts').textContent)"])
    detail = f"first picture {first:.2f} s"
    report(f"100 starts, {problem}", first + rest / 1000, "s", detail=detail)


def in_jupyterlab(page):
    with tempfile.TemporaryDirectory() as folder, driving.lab_server(folder) as server:
        driving.write_notebook(Path(folder, "speed.ipynb"), "bl.Lab(goal=None)")
        driving.open_notebook(page, server, "speed.ipynb")
        (screen := Screen(page)).press("Train")
        frames, _ = page.evaluate(FRAMES, TRAINING_SECONDS)
        report("XOR in JupyterLab", frames, "frames/s", at_least=30)
        driving.menu(page, "Run", "Run All Cells")
        expect(screen.status).to_contain_text("Epoch 0 ")
        idle(page, "after the cell is run again", kernel := server.kernels()[0])
        screen.press("Train")
        page.goto("about:blank")
        idle(page, "after the tab closes", kernel)


def main():
    with chromium() as page:
        with driving.app_server() as server:
            url = server.url
            first_paint(page, url)
            screen = frame_rate(page, url, "XOR, usual speed", "", 30)
            latencies(page, "XOR", (100, 150, 150))
            screen.pause()
            idle(page, "when paused", kernel := server.kernels()[-1])
            report("Kernel memory", kernel.memory_info().rss / 1e6, "MB", at_most=150)
            if not QUICK:
                frame_rate(page, url, "XOR, full speed", "speed=max", 20)
                frame_rate(page, url, "XOR, 20 hidden units", "hidden=20", 20)
            frame_rate(page, url, "Circle 2-4-2-1, full speed", CIRCLE, 15, 300)
            frame_rate(page, url, "Digits, full speed", "dataset=digits&speed=max")
            latencies(page, "digits at full speed", (None, None, None))
            with driving.bad_network(url, delay=0.075) as slow:
                frame_rate(page, slow.url, "XOR over a 150 ms round trip", "", 15)
                page.goto("about:blank")
            for megabytes in sized((0.5, 5), quick=[0.01]):
                own_table(page, url, megabytes)
            digits_and_map(page, url)
            for problem in sized(("sine-boundary", "digits"), quick=["and"]):
                hundred_starts(page, url, problem)
            page.goto("about:blank")
        in_jupyterlab(page)


if __name__ == "__main__":
    main()
