"""Starting the servers and driving Chromium; shared by the browser tests and the benchmarks."""

import asyncio
import io
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import nbformat
import numpy as np
import psutil
from PIL import Image
from playwright.sync_api import expect

from backprop_lab.ui.shared.layout import PAGE_LABELS, PAGES, TAB_LABELS

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
# Chromium's build with no window opens a page with a third less work.
LIGHTEST_CHROMIUM = shutil.which("chromium-headless-shell") or CHROMIUM
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
FLAGS.append("--disable-lcd-text")  # coloured fringes on letters would count as drawing
# Unlike 127.0.0.1, this name for the loopback address is not trusted as HTTPS would be.
PLAIN_HTTP = "course.test"
FLAGS.append(f"--host-resolver-rules=MAP {PLAIN_HTTP} 127.0.0.1")
COMMAND = [sys.executable, "-m", "backprop_lab"]
PATIENCE = float(os.environ.get("PATIENCE", 40))  # seconds to wait for anything on a page
expect.set_options(timeout=1000 * PATIENCE)

# Without a GPU, drawing Jupyter's spinners is a fifth of the work of loading its page.
STOP_SPINNERS = """{
  const sheet = new CSSStyleSheet();
  const notOurs = ":not(.bl *, .bl-run-again)";
  sheet.replaceSync(`${notOurs}, ${notOurs}::before, ${notOurs}::after {
    animation-iteration-count: 1 !important; animation-duration: 0s !important;
  }`);
  document.adoptedStyleSheets.push(sheet);
}"""
# anywidget gives up on a widget that takes 2 s to load, as one may while other tests are running.
WAIT_FOR_SLOW_WIDGETS = """{
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  AbortSignal.timeout = (ms) => timeout(ms === 2000 ? 30_000 : ms);
}"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, process, log, pattern):
        self.process, self.log = psutil.Process(process.pid), log
        deadline = time.monotonic() + 90 + PATIENCE
        while not (found := re.search(pattern, log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        self.url = found[0]

    def kernels(self):
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if {"ipykernel_launcher", "backprop_lab.server.app_kernel"} & set(child.cmdline()):
                    found.append(child)
        return found


@contextmanager
def running(command, pattern=r"http://127\.0\.0\.1:\d+/\S*(?=\n)", cwd=None, **environment):
    """A server of our own, with its own Jupyter settings, stopped afterwards with its kernels."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        log = Path(home, "log")
        folders = {
            f"JUPYTER_{name}_DIR": f"{home}/{name}" for name in ("CONFIG", "DATA", "RUNTIME")
        }
        with log.open("w") as file:
            env = os.environ | folders | environment
            process = subprocess.Popen(command, stdout=file, stderr=file, env=env, cwd=cwd or home)
        try:
            yield Server(process, log, pattern)
        finally:
            children = psutil.Process(process.pid).children(True) if process.poll() is None else []
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            for each in (process, *children):
                with suppress(psutil.Error):
                    each.kill()


def app_server(**environment):
    return running([*COMMAND, "--port", "0", "--no-browser"], **environment)


def lab_server(folder):
    command = [*COMMAND, "lessons", str(folder), "--port", str(free_port()), "--no-browser"]
    return running(command, r"http://127\.0\.0\.1:\d+/\S*token=\w+(?=\n)")


def new_context(browser, **options):
    """A new browser profile, set up for a machine that is running several tests at once."""
    context = browser.new_context(**options)
    context.set_default_timeout(1000 * PATIENCE)
    context.add_init_script(STOP_SPINNERS)
    context.add_init_script(WAIT_FOR_SLOW_WIDGETS)
    return context


def watch(page):
    """Collects what must never happen: console errors, and requests that leave this machine."""
    faults = []

    def on_request(request):
        url = urlsplit(request.url)
        if url.scheme.startswith("http") and url.hostname not in ("127.0.0.1", PLAIN_HTTP):
            faults.append(f"outside request: {request.url}")

    page.on("request", on_request)
    page.on("pageerror", lambda error: faults.append(f"{error} {error.stack}"))
    page.on(
        "console", lambda m: m.type == "error" and faults.append(f"{m.text} {m.location['url']}")
    )
    return faults


def open_notebook(page, server, name, run=True):
    base, token = server.url.split("/lab")[0], server.url.split("token=")[1]
    page.goto(f"{base}/lab/workspaces/w{time.monotonic_ns()}/tree/{name}?token={token}")
    expect(page.locator(".jp-Notebook .jp-Cell").first).to_be_visible()
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    page.keyboard.press("Control+b")  # the file browser makes room
    if run:
        menu(page, "Run", "Run All Cells")


def menu(page, *path):
    page.get_by_role("menuitem", name=path[0], exact=True).click()
    for item in path[1:]:
        page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def write_notebook(path, *cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(cell) for cell in ("import backprop_lab as bl", *cells)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


KEPT = """async () => {
  const result = (request) => new Promise((done) => {
    request.onsuccess = () => done(request.result);
  });
  const labels = [];
  for (const { name } of await indexedDB.databases()) {
    const storage = await result(indexedDB.open(name));
    const copies = await result(storage.transaction("runs").objectStore("runs").getAll());
    labels.push(...copies.map((copy) => copy.label));
    storage.close();
  }
  return labels;
}"""


def wait_until_kept(page, ending):
    """Until the browser holds a copy whose label ends so."""
    deadline = time.monotonic() + PATIENCE
    while not any(label.endswith(ending) for label in page.evaluate(KEPT)):
        assert time.monotonic() < deadline, page.evaluate(KEPT)
        page.wait_for_timeout(100)


class Screen:
    """One workbench, as a user sees it."""

    def __init__(self, page, number=0):
        self.page, self.root = page, page.locator(".bl").nth(number)
        self.status = self.root.get_by_role("status")
        self.strip = self.root.locator(".bl-strip")
        self.explanation = self.root.get_by_role("region", name="Explanation")
        expect(self.status).to_contain_text("Epoch")

    def button(self, name, exact=True):
        return self.root.get_by_role("button", name=name, exact=exact)

    def press(self, name, exact=True):
        self.button(name, exact).click()

    def step_an_epoch(self):
        self.choose("Size of a move", "by epoch")
        self.press("Step")

    def restore(self, label):
        menu = self.root.get_by_label("Experiment to restore")
        menu.select_option(menu.locator("option", has_text=f"{label} (").get_attribute("value"))
        self.press("Restore it")

    def pause(self):
        self.press("Pause")
        expect(self.button("Train")).to_be_visible()

    def choose(self, label, option):
        self.root.get_by_label(label, exact=True).select_option(label=option)

    def set_in_menu(self, label, option):
        self.press("More settings")
        self.root.locator(".bl-fold").get_by_label(label, exact=True).select_option(label=option)
        self.press("More settings")

    def tab(self, name):
        tab = self.root.get_by_role("tab", name=name)
        tab.click()
        expect(tab).to_have_attribute("aria-selected", "true")

    def pill(self, name):
        pill = self.root.locator(".bl-bar").get_by_role("button", name=name)
        if pill.get_attribute("aria-pressed") != "true":
            pill.click()
        expect(pill).to_have_attribute("aria-pressed", "true")

    def turn_to(self, page):
        tab = TAB_LABELS[PAGES[page].tab]
        self.tab(tab)
        if PAGE_LABELS[page] != tab:
            self.pill(PAGE_LABELS[page])

    def show_all(self):
        self.tab("Work it out")
        self.pill("Show all")

    def scene(self, title):
        self.press("Guide & scenes")
        self.root.get_by_role("dialog").get_by_text(title, exact=True).click()

    def train_for_a_moment(self):
        self.choose("Speed", "full speed")
        self.press("Train")
        expect(self.status).not_to_have_text(re.compile("^Epoch 0 [^D]*$"))
        self.page.wait_for_timeout(400)
        # The run may end by itself, and then the same button would start it again.
        self.root.evaluate("bench => bench.querySelector('.bl-train:has([d^=\"M2 1h\"])')?.click()")
        expect(self.button("Train")).to_be_visible()

    def slider(self, name):
        return self.root.get_by_role("slider", name=name)

    def type(self, name, text):
        box = self.root.get_by_role("textbox", name=name)
        box.fill(text)
        box.press("Enter")

    @property
    def epoch(self):
        return int(re.search(r"Epoch (\d+)", self.status.inner_text())[1])

    def wait_for_epoch(self, least):
        deadline = time.monotonic() + 60
        while self.epoch < least:
            assert time.monotonic() < deadline, self.status.inner_text()
            self.page.wait_for_timeout(30)

    def matrix(self, name):
        return self.root.locator(f'[data-name="{name}"]').first

    def cell(self, name, row, column):
        return self.matrix(name).locator("tbody tr").nth(row).locator("td").nth(column)

    def numbers(self, name):
        rows = self.matrix(name).locator("tbody tr").all()
        return [
            [float(t.replace("−", "-")) for t in r.locator("td").all_inner_texts()] for r in rows
        ]

    def card(self, name):
        return self.root.locator(f":not(.bl-hidden) > .bl-card-{name}")

    def pick(self, problem):
        self.press("Problem", exact=False)
        self.root.get_by_role("dialog").get_by_role(
            "button", name=re.compile(f"^{problem}")
        ).click()

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()

    def colours(self, card):
        """How many blue and how many orange pixels a picture really has."""
        self.page.wait_for_timeout(300)
        image = (
            self.card(card)
            .locator(".bqplot.figure, .bl-network, .bl-surface, .bl-mosaic")
            .screenshot()
        )
        red, _, blue = np.asarray(Image.open(io.BytesIO(image)).convert("RGB"), dtype=int).T
        return int(np.sum(blue > red + 40)), int(np.sum(red > blue + 40))


@contextmanager
def bad_network(url, delay=0.0):
    """A relay on loopback in front of our own server, which can lag or be cut."""
    target, relay = urlsplit(url).port, SimpleNamespace(up=True, writers=set())
    loop = asyncio.new_event_loop()

    async def carry(reader, writer):
        parcels = asyncio.Queue()

        async def deliver():
            while parcel := await parcels.get():
                await asyncio.sleep(parcel[0] - loop.time())
                if not writer.is_closing():
                    writer.write(parcel[1])
            writer.close()

        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                parcels.put_nowait((loop.time() + delay, data))
        parcels.put_nowait(None)
        await delivering

    async def accept(reader, writer):
        if not relay.up:
            return writer.close()
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", target)
        relay.writers |= {writer, far_writer}
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    def cut():
        relay.up = False
        loop.call_soon_threadsafe(lambda: [writer.transport.abort() for writer in relay.writers])

    threading.Thread(target=loop.run_forever, daemon=True).start()
    server = asyncio.run_coroutine_threadsafe(
        asyncio.start_server(accept, "127.0.0.1", 0), loop
    ).result()
    relay.url, relay.cut = url.replace(str(target), str(server.sockets[0].getsockname()[1])), cut
    try:
        yield relay
    finally:
        cut()
        time.sleep(0.1 + delay)
        loop.call_soon_threadsafe(server.close)
        loop.call_soon_threadsafe(loop.stop)
