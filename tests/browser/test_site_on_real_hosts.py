"""The static site on nginx, on plain HTTP, on a bad network, and with a student's work in it."""

import json
import re
import zipfile

import pytest
from driving import FLAGS, LIGHTEST_CHROMIUM, PLAIN_HTTP, Screen, menu, wait_until_kept
from playwright.sync_api import expect
from static_host import static_host, stock_nginx
from test_own_work import TABLE, upload
from test_site import (
    LESSONS,
    SOLVED,
    forgive,
    host,  # noqa: F401
    open_app,
    open_lesson,
    solve,
    wait_until_offline_works,
    without_offline_copy,
)
from test_teaching import save_scene

import backprop_lab as bl
from backprop_lab.formats.course_file import from_text
from backprop_lab.formats.lesson_file import NOTEBOOKS
from backprop_lab.site.jupyterlite import KERNEL

# ruff: noqa: F811
pytestmark = pytest.mark.slow
FAILED = "could not be downloaded"


@pytest.fixture(scope="session")
def browser(browser):
    """These tests train very little, so optimising the WebAssembly would only cost time."""
    flags = [*FLAGS, "--js-flags=--liftoff-only"]
    return browser.browser_type.launch(executable_path=LIGHTEST_CHROMIUM, args=flags)


def with_cells(host, *cells):
    notebook = json.loads((NOTEBOOKS / LESSONS[0]).read_text("utf-8"))
    notebook["metadata"]["kernelspec"] = KERNEL
    code = notebook["cells"][1]
    notebook["cells"] = [{**code, "id": f"c{k}", "source": cell} for k, cell in enumerate(cells)]
    host.instead[f"files/{LESSONS[0]}"] = json.dumps(notebook).encode()


def first_lesson_runs(page, host):
    open_lesson(page, host, LESSONS[0])
    expect(page.locator(".bl [role=status]")).to_contain_text("Epoch 0")
    expect(page.locator("#bl-banner")).to_be_hidden()


def test_the_app_and_the_lessons_run_on_stock_nginx(page, site_folder, need):
    with stock_nginx(need("nginx", "/usr/sbin/nginx"), site_folder) as nginx:
        solve(open_app(page, nginx), SOLVED)
        first_lesson_runs(page, nginx)
        wait_until_offline_works(page)
        page.goto("about:blank")


def test_a_host_need_not_know_webassemblys_type(page, host):
    del host.types[".wasm"]
    solve(open_app(page, host), SOLVED)


@pytest.mark.parametrize(
    ("file", "fault"),
    [
        *((file, "truncated") for file in ("start.js", "bridge.js", "/worker.js", ".asm.js")),
        *((file, "truncated") for file in ("require.js", "bqplot.js", ".wasm", "numpy.zip")),
        ("python_stdlib.zip", "cut"),
    ],
)
def test_the_app_says_that_a_file_is_incomplete_and_recovers(page, host, file, fault):
    host.faults[file] = fault
    page.goto(host.url)
    expect(page.get_by_role("alert")).to_contain_text(FAILED)
    host.faults.clear()
    page.reload()
    expect(page.locator("#waiting")).to_be_hidden()
    Screen(page)
    page.faults.clear()


@pytest.mark.parametrize(
    ("file", "fault"),
    [(".wasm", "cut"), ("python_stdlib.zip", "truncated"), ("bundle.js", "truncated")],
)
def test_a_lesson_says_that_a_file_is_incomplete_and_recovers(page, host, file, fault):
    host.faults[file] = fault
    page.goto(f"{host.url}lessons/lab/index.html?path={LESSONS[0]}")
    expect(page.locator("#bl-banner")).to_contain_text(FAILED)
    host.faults.clear()
    first_lesson_runs(page, host)
    page.faults.clear()


def test_a_failure_covers_no_menu_and_stays_in_its_own_tab(page, host):
    without_offline_copy(host)  # With that copy, the second tab would not need the host.
    first_lesson_runs(page, host)
    host.instead["kernel.zip"] = None
    other = page.context.new_page()
    other.goto(f"{host.url}lessons/lab/index.html?path={LESSONS[1]}")
    expect(other.locator("#bl-banner")).to_contain_text(FAILED)
    with other.expect_download():
        menu(other, "File", "Download")
    shell, banner = (other.locator(name).bounding_box() for name in ("#main", "#bl-banner"))
    assert shell["y"] + shell["height"] <= banner["y"] + 1
    expect(page.locator("#bl-banner")).to_be_hidden()
    page.faults.clear()


def test_an_incomplete_file_is_not_kept_offline(page, host):
    host.faults["tables.zip"] = "truncated"
    screen = open_app(page, host)
    expect(screen.explanation).to_contain_text(f"The offline copy {FAILED}")
    host.faults.clear()
    screen = open_app(page, host)
    expect(screen.explanation).to_contain_text("The offline copy is ready.")
    host.up = False
    screen = open_app(page, host)
    screen.pick("Upload a file")
    upload(screen, table=TABLE.encode())
    expect(screen.root.get_by_label("Use of size")).to_be_visible()
    page.faults.clear()


def test_the_offline_copy_is_used_if_the_host_never_answers(page, host):
    first_lesson_runs(page, host)
    wait_until_offline_works(page)
    host.faults[""] = "silent"
    screen = open_app(page, host)
    expect(screen.explanation).to_contain_text("The offline copy is ready.")
    solve(screen, SOLVED)
    first_lesson_runs(page, host)
    forgive(page, "fetching the script")


def test_over_plain_http_a_save_fails_and_the_page_says_why(page, host):
    with_cells(
        host,
        "import backprop_lab as bl\n"
        "for attempt in (bl.Lab().save, bl.read_table, lambda name: open(name, 'w')):\n"
        "    try: attempt('mine.csv')\n"
        "    except (ValueError, OSError) as error: print(error)",
    )
    host.url = host.url.replace("127.0.0.1", PLAIN_HTTP)
    open_lesson(page, host, LESSONS[0])
    expect(page.locator("#bl-banner")).to_contain_text("not on HTTPS")
    output = page.locator(".jp-OutputArea-output")
    expect(output).to_contain_text(re.compile(r"not write.*HTTPS.*\n.*not read.*HTTPS.*\n.*denied"))
    solve(open_app(page, host), SOLVED)
    forgive(page, "Cross-Origin|randomUUID")


STORED_FILES = """async () => {
  const { contents } = window.jupyterapp.serviceManager;
  return (await contents.defaultDrive.storage).keys();
}"""


def test_opening_a_lesson_does_not_make_it_the_students_own(page, host):
    open_lesson(page, host, LESSONS[1], run=False)
    page.wait_for_timeout(1500)
    assert not page.evaluate("window.jupyterapp.shell.currentWidget.context.model.dirty")
    assert page.evaluate(STORED_FILES) == []


def test_a_reopened_lesson_says_to_run_its_cells(page, host):
    without_offline_copy(host)
    first_lesson_runs(page, host)
    page.keyboard.press("Control+s")
    page.wait_for_timeout(1000)
    open_lesson(page, host, LESSONS[0], run=False)
    page.locator(".jp-Notebook .jp-Cell").last.scroll_into_view_if_needed()
    expect(page.get_by_text("run the cells above")).to_be_visible()
    expect(page.get_by_text("Loading widget")).to_be_hidden()
    page.faults.clear()  # JupyterLab may log the missing model
    menu(page, "Run", "Run All Cells")
    Screen(page)
    expect(page.get_by_text("run the cells above")).to_be_hidden()


def test_on_a_phone_a_lesson_has_the_whole_width(page, host):
    without_offline_copy(host)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{host.url}lessons/lab/index.html?path={LESSONS[1]}")
    expect(page.locator(".jp-Notebook .jp-Cell").first).to_be_visible()
    expect(page.locator(".jp-DirListing")).to_be_hidden()
    assert page.locator(".jp-Notebook").bounding_box()["width"] > 300


def test_one_button_downloads_all_the_work_of_the_app_and_the_lessons(page, host, tmp_path):
    page.add_init_script("StorageManager.prototype.persist = async () => (window.asked = true)")
    screen = open_app(page, host)
    screen.pick("Upload a file")
    upload(screen, table=TABLE.encode())
    screen.choose("Use of size", "target")
    screen.press("Use these data")
    screen.step_an_epoch()
    save_scene(screen, "Mine", "")
    screen.press("Guide & scenes")
    screen.press("Practise one update by hand")
    page.get_by_label("Your name or student number").fill("Ada")
    page.keyboard.press("Enter")
    page.get_by_label("net input of h1").fill("0.25")
    screen.press("Back to the lab")
    screen.press("Save & share")
    from_the_app = zipfile.ZipFile(screen.download("Download all my work")).namelist()
    assert page.evaluate("window.asked")

    open_lesson(page, host, LESSONS[0], run=False)
    page.locator(".jp-CodeCell .cm-content").first.click()
    page.keyboard.type("# not saved yet")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download all my work").click()
    with zipfile.ZipFile(download.value.path()) as work:
        assert set(work.namelist()) == {*from_the_app, f"lessons/{LESSONS[0]}"}
        work.extractall(tmp_path)
    assert "# not saved yet" in (tmp_path / "lessons" / LESSONS[0]).read_text()
    (experiment,) = (tmp_path / "experiments").iterdir()
    lab = bl.Lab.load(experiment)
    assert (lab.epoch, lab.data.name) == (1, "table")
    assert from_text((tmp_path / "course.json").read_bytes()).scenes[0].title == "Mine"
    assert (tmp_path / "answers" / "practice-1-ada.txt").read_text() == "net_h1: 0.25\n"


def test_a_scenes_snippet_shows_its_prompt_and_offers_work_back(page, host):
    screen = open_app(page, host, "scene=vanishing")
    screen.press("Save & share")
    screen.press("Copy snippet")
    snippet = screen.root.get_by_label("Snippet").input_value()
    with static_host(host.folder) as course:  # another origin
        text = f"<link rel=icon href=data:,><div style='width: 900px'>{snippet}</div>"
        course.instead["course.html"] = text.encode()
        page.goto(f"{course.url}course.html")
        inner = Screen(page.frames[1])
        expect(inner.strip.locator(".prompt")).to_be_in_viewport(ratio=1)
        inner.step_an_epoch()
        wait_until_kept(page.frames[1], "epoch 1")
        page.reload()
        inner = Screen(page.frames[1])
        inner.press("Restore it")
        expect(inner.status).to_contain_text("Epoch 1 ")
