"""The static site, on a host that only hands out files."""

import html
import io
import json
import re
import shutil
import zipfile
from itertools import takewhile

import openpyxl
import pytest
from driving import COMMAND, Screen, menu, running, wait_until_kept
from looks import faults_on
from playwright.sync_api import expect
from static_host import static_host
from test_lessons_drawn import assert_all_is_drawn
from test_own_work import TABLE, fill_in, upload
from test_teaching import make_sheet, printed_pages, teach
from test_worksheets import Paper, by_hand, read_submission

import backprop_lab as bl
from backprop_lab.formats.lesson_file import NOTEBOOKS, read_solutions, with_solutions
from backprop_lab.site.build import build_site
from backprop_lab.site.jupyterlite import KERNEL

pytestmark = pytest.mark.slow
LESSONS = sorted(path.name for path in NOTEBOOKS.glob("0*.ipynb"))
SOLVED = "Epoch 504 · SSE 0.0099 · Solved"


@pytest.fixture
def host(site_folder):
    with static_host(site_folder) as serving:
        yield serving


def without_offline_copy(host):
    """Stops the page from downloading the whole site, for a test that is not about that copy."""
    host.instead["offline.js"] = b"export function keepOffline() {}"


def open_app(page, host, query=""):
    page.goto(f"{host.url}?{query}")
    expect(page.locator("#waiting")).to_be_hidden()
    return Screen(page)


def solve(screen, status="Solved"):
    screen.choose("Speed", "full speed")
    screen.press("Train")
    expect(screen.status).to_contain_text(status)


def open_lesson(page, host, name, run=True):
    page.goto(f"{host.url}lessons/lab/index.html?path={name}")
    expect(page.locator(".jp-Notebook:visible .jp-Cell").first).to_be_visible()
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    if run:
        menu(page, "Run", "Run All Cells")


def wait_until_offline_works(page):
    expect(page.locator("body")).to_have_attribute("data-offline", "ready", timeout=120_000)


def forgive(page, pattern):
    page.faults[:] = [fault for fault in page.faults if not re.search(pattern, fault)]


def workbook():
    """A table that is learnt in about 100 epochs. With the boundary at 20, it takes 6,000."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [("width", "kind"), *((k, "wide" if k > 30 else "thin") for k in range(40))]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def test_the_app_trains_explains_studies_and_recovers_with_15_mb(page, site_folder):
    with static_host(site_folder, compress=True) as host:
        page.set_viewport_size({"width": 1366, "height": 650})
        screen = open_app(page, host)
        # The offline copy begins once the app is ready, so nobody waits for what follows it.
        first_load = dict(takewhile(lambda sent: sent[0] != "service-worker.js", host.sent))
        assert 10e6 < sum(first_load.values()) < 15e6
        expect(screen.root).to_contain_text("Your work is kept only in this browser")
        solve(screen, SOLVED)
        assert screen.colours("error")[0] > 500 and min(screen.colours("surface")) > 5000
        screen.cell("deltas_hid", 1, 0).click()
        screen.press("Show its equation")
        expect(screen.explanation).to_contain_text("deltas_hid = (deltas_out @ w2[:-1].T)")
        assert not faults_on(screen)
        screen.turn_to("Many starts")
        screen.press("Try 100 starts")
        expect(screen.card("starts")).to_contain_text("89% solved")
        screen.turn_to("Maps")
        screen.button("Draw the map").first.click()
        expect(screen.card("map")).to_contain_text("you are here")
        expect(screen.card("map").locator(".bl-unseen")).to_have_text(re.compile("^[1-9].* solved"))
        assert screen.colours("map")[0] > 100
        wait_until_kept(page, "epoch 504")
        screen = open_app(page, host)
        screen.press("Restore it")
        expect(screen.status).to_have_text(SOLVED)


def test_tables_files_scripts_and_links(page, host, tmp_path):
    page.add_init_script("delete Navigator.prototype.serviceWorker")  # it would fetch everything
    screen = open_app(page, host)
    assert not [name for name, _ in host.sent if re.search("tables|export|kernel", name)]
    screen.pick("Upload a file")
    host.instead["tables.zip"] = None
    upload(screen, table=TABLE.encode())
    expect(screen.root.get_by_role("alert")).to_contain_text("could not be downloaded")
    forgive(page, "tables.zip")
    host.instead.clear()
    for content, target in ((TABLE.encode("utf-16"), "size"), (workbook(), "kind")):
        upload(screen, table=content)
        screen.choose(f"Use of {target}", "target")
        screen.press("Use these data")
        expect(screen.status).to_contain_text("Epoch 0")
        solve(screen)
        screen.pick("Upload a file")
    screen.press("Close")

    screen.press("Save & share")
    saved = bl.Lab.load(screen.download("Save"))
    assert saved.outcome == "solved" and saved.data.classes == ["thin", "wide"]
    exec(screen.download("NumPy script").read_text(), script := {})
    assert script["w1"] == pytest.approx(saved.network.weights[0])
    native = bl.Lab("circle")
    native.advance(20)
    native.save(tmp_path / "native.json")
    upload(screen, native=(tmp_path / "native.json").read_bytes())
    expect(screen.status).to_contain_text(f"Epoch 20 · SSE {native.network.sse(native.data):.4f}")
    screen.press("Save & share")
    screen.press("Copy link")
    expect(screen.root.get_by_label("Link", exact=True)).to_have_value(native.link(host.url))


def test_a_worksheet_and_a_lecture(page, host):
    paper = Paper("Zoë", "week 2")
    page.goto(f"{host.url}?worksheet=hand-in&sheet=week+2")
    fill_in(page, paper, by_hand(paper))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert read_submission(download.value.path()).score == 19
    screen = open_app(page, host, "scene=by-hand&lecture=yes")
    expect(screen.strip).to_contain_text("Phase 1 of 9: what will it give?")


def test_a_site_built_with_a_course_is_previewed_presents_it_and_prints(page, need, tmp_path):
    need("npm")
    (tmp_path / "course.json").write_text(
        """{"format": "backprop-lab course", "version": 2,
        "scenes": [{"title": "Later", "updates": 400}], "worksheets": [{"sheet": "of-no-purpose"},
        {"sheet": "week1", "purpose": "homework"}, {"sheet": "final", "purpose": "exam"}]}"""
    )
    command = [*COMMAND, "site", "site", "--scenes", "course.json", "--serve", "--no-browser"]
    with running(command, cwd=tmp_path) as host:
        assert {each.laddr.ip for each in host.process.net_connections()} == {"127.0.0.1"}
        (bundle,) = (tmp_path / "site").glob("build-*/python/backprop_lab.zip")
        hosted = zipfile.ZipFile(bundle).read("backprop_lab/site/browser/course.json")
        assert [sheet["sheet"] for sheet in json.loads(hosted)["worksheets"]] == ["week1"]
        assert "execute_result" not in (tmp_path / "site/lessons/files" / LESSONS[1]).read_text()
        screen = open_app(page, host, "dataset=hagan")
        row = make_sheet(dialog := teach(screen), "exam")
        row.get_by_label("Variants").fill("2")
        assert printed_pages(page, row, "papers")[0] == 2
        row.get_by_role("button", name="Copy practice link").click()
        assert (
            dialog.get_by_label("Link").input_value().startswith(f"{host.url}?worksheet=practice")
        )
        screen.press("Close")
        screen.press("Guide & scenes")
        expect(screen.button("week1, to hand in")).to_be_visible()
        screen.press("Present the lecture")
        expect(screen.strip).to_contain_text("1 of 1: Later")
        assert screen.epoch == 400
        page.goto("about:blank")


FORBID_STORAGE = """
for (const [owner, name] of [[window, "localStorage"], [window, "sessionStorage"],
    [window, "indexedDB"], [window, "caches"], [navigator, "serviceWorker"]]) {
  Object.defineProperty(owner, name, { get() { throw new DOMException("No", "SecurityError"); } });
}"""


def test_the_snippet_shows_those_panels_on_a_course_page_with_storage_forbidden(page, host):
    page.add_init_script(FORBID_STORAGE)
    screen = open_app(page, host, "eta=0.7")
    screen.press("Save & share")
    screen.press("Copy snippet")
    snippet = screen.root.get_by_label("Snippet").input_value()
    assert "panels=network,surface,error,matrices" in html.unescape(snippet)
    with static_host(host.folder) as course:  # another origin
        course.instead["course.html"] = f"<link rel=icon href=data:,>{snippet}".encode()
        page.goto(f"{course.url}course.html")
        inner = Screen(page.frames[1])
        expect(inner.root.get_by_role("textbox", name="Learning rate")).to_have_value("0.7")
        solve(inner)
        expect(inner.root.locator(".bl-sheet-row")).to_be_visible()
        assert not faults_on(inner)


@pytest.mark.parametrize(
    "file",
    ["start.js", "worker.js", "pyodide.js", ".asm.js", ".wasm", "numpy.zip", "bqplot.js"],
)
def test_a_failed_download_gets_a_plain_message(page, host, file):
    host.instead[file] = None
    page.goto(host.url)
    expect(page.get_by_role("alert")).to_contain_text("could not be downloaded")
    page.close()
    page.faults.clear()


def test_an_old_browser_gets_a_plain_message(page, host):
    page.add_init_script("CSS.supports = () => false")
    page.goto(host.url)
    expect(page.get_by_role("alert")).to_contain_text("too old")
    page.goto(f"{host.url}lessons/lab/index.html")
    expect(page.locator("#bl-banner")).to_contain_text("need a browser from")


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_runs_and_its_solutions_pass(page, host, name):
    notebook = with_solutions(NOTEBOOKS / name)
    notebook["metadata"]["kernelspec"] = KERNEL
    host.instead[f"files/{name}"] = json.dumps(notebook).encode()
    without_offline_copy(host)
    page.set_viewport_size({"width": 1280, "height": 14000})
    open_lesson(page, host, name)
    assert_all_is_drawn(page, name)
    exercises = [
        k for k, c in enumerate(notebook["cells"]) if c["id"] in read_solutions(NOTEBOOKS / name)
    ]
    for k in exercises:
        expect(page.locator(".jp-Cell").nth(k).locator(".jp-OutputArea")).to_contain_text("✓")


def test_in_a_lesson_the_workbench_is_live_and_pandas_is_honestly_missing(page, host):
    cells = [
        "import numpy as np, backprop_lab as bl\nnp.set_printoptions(precision=2)",
        "open('mine.csv', 'w').write('a,b\\n1,2\\n3,5')\n"
        "print(np.array([1 / 3]), bl.Lab().link(), bl.read_table('mine.csv', target='b'))",
        "bl.Lab(**bl.scene('symmetry'))",
        "import pandas",
    ]
    notebook = json.loads((NOTEBOOKS / LESSONS[0]).read_text("utf-8"))
    notebook["metadata"]["kernelspec"] = KERNEL
    notebook["cells"] = [
        {**notebook["cells"][1], "id": f"c{k}", "source": cell} for k, cell in enumerate(cells)
    ]
    host.instead[f"files/{LESSONS[0]}"] = json.dumps(notebook).encode()
    page.set_viewport_size({"width": 1500, "height": 2000})
    open_lesson(page, host, LESSONS[0])
    for text in (f"[0.33] {host.url}?dataset=xor", "2 patterns", "pandas is not part of this site"):
        expect(page.locator(".jp-Notebook")).to_contain_text(text)
    expect(page.locator(".jp-DirListing")).to_contain_text("mine.csv")
    screen = Screen(page)
    expect(screen.cell("w1", 0, 0)).to_have_text("0.500")
    screen.press("Train")
    screen.press("Start again with weight range = 0.5")
    screen.choose("Speed", "full speed")
    expect(screen.status).to_have_text(SOLVED)
    assert screen.colours("error")[0] > 500
    expect(page.get_by_role("link", name="Open the app")).to_have_attribute("href", host.url)
    forgive(page, "site-packages")  # JupyterLab looks for the files that a traceback names


def test_after_one_visit_the_app_works_offline(page, host):
    open_app(page, host)
    wait_until_offline_works(page)
    host.up = False
    screen = open_app(page, host, "dataset=and")
    screen.pick("Upload a file")
    upload(screen, table=workbook())
    screen.choose("Use of kind", "target")
    screen.press("Use these data")
    expect(screen.button("Problem table")).to_be_visible()
    solve(screen)
    forgive(page, "fetching the script")  # the browser's own look for a newer service worker


def test_a_new_build_takes_over_online_and_offline_and_keeps_the_students_work(
    page, site_folder, tmp_path
):
    folder = shutil.copytree(site_folder, tmp_path / "site")
    with static_host(folder) as host:
        screen = open_app(page, host)
        solve(screen)
        wait_until_kept(page, "epoch 504")
        with page.context.expect_page() as opened:
            screen.root.get_by_role("link", name="Lessons").click()
        lesson = opened.value
        lesson.locator(".jp-CodeCell .cm-content").first.click()
        lesson.keyboard.press("Control+End")
        lesson.keyboard.type("  # my own note")
        lesson.keyboard.press("Control+s")
        wait_until_offline_works(lesson)
        lesson.close()

        notebooks = [shutil.copy(NOTEBOOKS / name, tmp_path / name) for name in LESSONS]
        notebooks[1].write_text(notebooks[1].read_text().replace("# 1. ", "# Revised 1. "))
        build_site(folder, notebooks)
        (build,) = (path.name for path in folder.glob("build-*"))
        assert not (site_folder / build).exists()
        screen.press("Save & share")  # the tab that was open all along
        assert "import numpy" in screen.download("NumPy script").read_text()

        for host.up in (True, False):
            screen = open_app(page, host)
            expect(page.locator("body")).to_have_attribute("data-site", build)
            expect(screen.root).to_contain_text("still here: XOR, epoch 504")
            open_lesson(page, host, LESSONS[1])
            expect(page.locator(".jp-Notebook:visible")).to_contain_text("Revised 1.")
            expect(page.locator(".jp-Notebook:visible .bl [role=status]").first).to_contain_text(
                "Epoch"
            )
            wait_until_offline_works(page)
            open_lesson(page, host, LESSONS[0], run=False)
            expect(page.locator(".jp-Notebook:visible")).to_contain_text("# my own note")
        forgive(page, "fetching the script")
