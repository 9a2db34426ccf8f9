import pytest
from driving import (
    CHROMIUM,
    FLAGS,
    PATIENCE,
    Screen,
    app_server,
    lab_server,
    open_notebook,
    watch,
    write_notebook,
)
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser(need):
    need(CHROMIUM or "chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser):
    """Any console error, or any request to another machine, fails the test."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    page = context.new_page()
    page.set_default_timeout(1000 * PATIENCE)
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
        page.set_viewport_size({"width": 1500, "height": 1400})
        open_notebook(page, jupyterlab, name)
        return Screen(page)

    return opened


@pytest.fixture(params=["voila", "jupyterlab"])
def screen(request):
    """The default workbench, in each host."""
    if request.param == "voila":
        return request.getfixturevalue("app")()
    return request.getfixturevalue("notebook")("lab = bl.Lab('xor')\nlab")
