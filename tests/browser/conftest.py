"""The browser, the servers and the pages that the browser tests share."""

import pytest
from driving import (
    FLAGS,
    LIGHTEST_CHROMIUM,
    Screen,
    app_server,
    lab_server,
    menu,
    new_context,
    open_notebook,
    watch,
    write_notebook,
)
from playwright.sync_api import expect, sync_playwright

NOTEBOOK_WINDOW = {"width": 1500, "height": 1400}


@pytest.fixture(scope="session")
def browser(need):
    program = need(LIGHTEST_CHROMIUM or "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def page(browser):
    """Any console error, or any request to another machine, fails the test."""
    context = new_context(browser, viewport={"width": 1366, "height": 768})
    page = context.new_page()
    page.faults = watch(page)
    yield page
    faults = list(page.faults)
    context.close()
    assert not faults


@pytest.fixture(scope="session")
def voila(browser):
    with app_server() as server:
        yield server


@pytest.fixture(scope="session")
def jupyterlab(browser, tmp_path_factory):
    with lab_server(folder := tmp_path_factory.mktemp("lessons")) as server:
        server.folder = folder
        yield server


@pytest.fixture
def app(page, voila):
    def opened(query=""):
        page.goto(f"{voila.url}?{query}")
        return Screen(page)

    return opened


@pytest.fixture
def notebook(page, jupyterlab, request):
    def opened(*cells):
        name = f"{request.node.originalname}.ipynb"
        write_notebook(jupyterlab.folder / name, *cells)
        page.set_viewport_size(NOTEBOOK_WINDOW)
        open_notebook(page, jupyterlab, name)
        return Screen(page)

    return opened


@pytest.fixture(scope="session")
def shared_notebook(browser, jupyterlab):
    """Loading JupyterLab takes longer than most tests do, so these tests share one page."""
    name = "shared.ipynb"
    write_notebook(jupyterlab.folder / name, "lab = bl.Lab('xor')\nlab")
    with new_context(browser, viewport=NOTEBOOK_WINDOW) as context:
        page = context.new_page()
        page.faults = watch(page)
        open_notebook(page, jupyterlab, name, run=False)
        yield page


@pytest.fixture
def screen_in_jupyterlab(shared_notebook):
    """Runs the notebook again, which makes a new Lab and a new workbench."""
    page = shared_notebook
    menu(page, "Run", "Run All Cells")
    yield Screen(page)
    faults = list(page.faults)
    page.faults.clear()
    page.keyboard.press("Escape")
    page.set_viewport_size(NOTEBOOK_WINDOW)
    menu(page, "Edit", "Clear Outputs of All Cells")
    expect(page.locator(".bl")).to_have_count(0)
    page.evaluate("() => { localStorage.clear(); sessionStorage.clear(); }")
    assert not faults


@pytest.fixture(params=["voila", "jupyterlab"])
def screen(request):
    """The default workbench, in each host."""
    if request.param == "voila":
        return request.getfixturevalue("app")()
    return request.getfixturevalue("screen_in_jupyterlab")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Sends the tests that share a notebook to one worker."""
    for item in items:
        if hasattr(item, "callspec") and item.callspec.params.get("screen") == "jupyterlab":
            item.add_marker(pytest.mark.xdist_group("shared-notebook"))
