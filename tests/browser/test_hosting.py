"""Installs from scratch, Binder, JupyterHub, accessibility and Firefox: `make test-hosting`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlencode

import pytest
from driving import Screen, free_port, menu, running
from playwright.sync_api import expect

pytestmark = [pytest.mark.hosting, pytest.mark.timeout(1500)]
ROOT = Path(__file__).parents[2]
NPM = ROOT / ".venv" / "npm" / "node_modules"


def sh(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory, need):
    """The working tree as a git repository of its own."""
    need("git")
    folder = tmp_path_factory.mktemp("source") / "backprop_lab"
    for name in sh("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    sh("git", "init", "-b", "main", cwd=folder)
    sh("git", "add", ".", cwd=folder)
    sh(
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-m",
        "All",
        cwd=folder,
    )
    return folder


@pytest.fixture(scope="module")
def fresh(tmp_path_factory, repository):
    """A new environment with what binder/ pins, and nothing of ours."""
    folder = tmp_path_factory.mktemp("environment")
    sh(sys.executable, "-m", "venv", folder)
    sh(folder / "bin/pip", "install", "-r", repository / "binder/requirements.txt")
    return folder / "bin"


def solve(screen):
    screen.choose("Speed", "full speed")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    assert screen.colours("error")[0] > 500


def run_start_page(page):
    expect(page.locator(".jp-Notebook")).to_contain_text("Backpropagation, number by number")
    expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
    menu(page, "Run", "Run All Cells")
    solve(Screen(page))


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(source, fresh, repository, page, tmp_path):
    sh(sys.executable, "-m", "build", "--outdir", tmp_path, repository)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+file://{repository}"
    sh(fresh / "pip", "install", "--no-deps", "--force-reinstall", package)
    sh(fresh / "pip", "check")  # so binder/ pins every dependency
    with running([fresh / "backprop-lab", "--port", "0", "--no-browser"]) as server:
        page.goto(server.url + "?dataset=iris")
        solve(Screen(page))
        page.goto("about:blank")
    command = [
        fresh / "backprop-lab",
        "lessons",
        "--solutions",
        "--no-browser",
        "--port",
        str(free_port()),
    ]
    with running(command, r"http://127\.0\.0\.1:\d+/\S*token=\w+(?=\n)") as server:
        page.set_viewport_size({"width": 1500, "height": 1800})
        page.goto(server.url)
        run_start_page(page)
        page.goto("about:blank")


def test_what_repo2docker_would_build(repository):
    recipe = sh(
        sys.executable,
        "-m",
        "repo2docker",
        "--no-build",
        "--debug",
        "--user-name",
        "jovyan",
        "--user-id",
        "1000",
        repository,
    )
    for step in (
        "environment for python=3.11",
        'install --no-cache-dir -r "binder/requirements.txt"',
        "./binder/postBuild",
    ):
        assert step in recipe


def test_both_binder_links(fresh, repository, page, tmp_path):
    home = shutil.copytree(repository, tmp_path / "home")
    path = f"{fresh}{os.pathsep}{os.environ['PATH']}"
    sh(fresh / "pip", "uninstall", "-y", "backprop-lab")
    sh(home / "binder/postBuild", cwd=home, env=os.environ | {"PATH": path})
    links = [
        unquote(part.split()[0]) for part in (ROOT / "README.md").read_text().split("?urlpath=")[1:]
    ]
    app, lessons = sorted(links, reverse=True)
    port, prefix = free_port(), "/binder/jupyter/user/someone-lab-x1/"
    command = [
        fresh / "jupyter-lab",
        "--ip=127.0.0.1",
        f"--port={port}",
        "--no-browser",
        "--allow-root",
    ]
    command += [f"--ServerApp.base_url={prefix}", "--IdentityProvider.token=SECRET"]
    binder = {
        "BINDER_LAUNCH_HOST": "https://mybinder.org/",
        "BINDER_REQUEST": "v2/gh/someone/lab/HEAD",
    }
    with running(command, "is running at", cwd=home, PATH=path, **binder):
        base = f"http://127.0.0.1:{port}{prefix}"
        page.goto(f"{base}{app}?dataset=moons&token=SECRET")
        solve(screen := Screen(page))
        screen.press("Save & share")
        screen.press("Copy link")
        link = screen.root.get_by_label("Link", exact=True).input_value()
        assert (
            link.startswith("https://mybinder.org/v2/gh/someone/lab/HEAD?urlpath=")
            and "SECRET" not in link
        )
        assert not page.faults
        page.set_viewport_size({"width": 1500, "height": 1800})
        page.goto(f"{base}{lessons}?token=SECRET")
        run_start_page(page)
        page.goto("about:blank")
    # Voilà's own goodbye to its kernel is refused where it runs as an extension.
    page.faults[:] = [fault for fault in page.faults if "/voila/api/shutdown/" not in fault]


def test_two_students_on_a_jupyterhub(repository, browser, tmp_path):
    port, hub_port, proxy_port = (free_port() for _ in range(3))
    (config := tmp_path / "config.py").write_text(
        (ROOT / "docs/hub/jupyterhub_config.py").read_text()
        + f"""
c.JupyterHub.authenticator_class, c.JupyterHub.spawner_class = "dummy", "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{tmp_path}/{{username}}"
c.Spawner.args = [*c.Spawner.args, "--allow-root"]
c.JupyterHub.bind_url, c.JupyterHub.hub_bind_url = "http://127.0.0.1:{port}", "http://127.0.0.1:{hub_port}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
"""
    )
    path = os.pathsep.join(
        [str(Path(sys.executable).parent), str(NPM / ".bin"), os.environ["PATH"]]
    )
    with running([sys.executable, "-m", "jupyterhub", "-f", config], "is now running", PATH=path):
        hub, pages = f"http://127.0.0.1:{port}", []
        pull = {
            "repo": f"file://{repository}",
            "branch": "main",
            "urlpath": "lab/tree/backprop_lab/notebooks/00-start-here.ipynb",
        }
        for name in ("ada", "bo"):
            pages.append(
                page := browser.new_context(viewport={"width": 1500, "height": 1800}).new_page()
            )
            page.goto(f"{hub}/hub/user-redirect/git-pull?{urlencode(pull)}")
            page.get_by_label("Username").fill(name)
            page.get_by_role("button", name="Sign in").click()
            page.wait_for_url("**/lab/**", timeout=120_000)
            assert (tmp_path / name / "backprop_lab/notebooks/01-watch-xor-learn.ipynb").exists()
        run_start_page(pages[0])
        pages[1].goto(
            f"{hub}/hub/user-redirect/voila/render/backprop_lab/notebooks/app.ipynb?dataset=and"
        )
        solve(screen := Screen(pages[1]))
        screen.press("Save & share")
        screen.press("Copy link")
        link = screen.root.get_by_label("Link", exact=True).input_value()
        assert link.startswith(
            f"{hub}/hub/user-redirect/voila/render/backprop_lab/notebooks/app.ipynb?dataset=and"
        )
        assert pages[1].request.get(f"{hub}/user/ada/api/contents").status == 403
        for page in pages:
            page.context.close()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious(scheme, app, page, voila):
    def audit():
        page.wait_for_timeout(400)
        page.evaluate((NPM / "axe-core/axe.min.js").read_text())
        found = page.evaluate("axe.run('.bl')")["violations"]
        serious = [
            (v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"])
            for v in found
            if v["impact"] in ("serious", "critical")
        ]
        assert not serious, json.dumps(serious, indent=1)

    page.emulate_media(color_scheme=scheme)
    solve(screen := app())
    screen.cell("dw1", 0, 0).click()
    for button in ("More settings", "Problem XOR", "Guide & scenes", "Save & share"):
        screen.press(button)
        audit()
        page.keyboard.press("Escape")
    for tab in ("Hidden units", "Error surface", "Outputs", "Many starts", "Maps"):
        screen.tab(tab)
        audit()
    for query in ("dataset=digits", "lecture=yes"):
        app(query)
        audit()
    page.goto(f"{voila.url}?worksheet=practice")
    page.get_by_label("Your name").fill("Ada")
    page.keyboard.press("Enter")
    audit()


def test_the_main_path_in_firefox(voila, need, tmp_path):
    """Playwright drives only its own build of Firefox, so this uses Mozilla's Marionette."""
    from marionette_driver import By, Wait
    from marionette_driver.marionette import Marionette

    port = free_port()
    (tmp_path / "user.js").write_text(f'user_pref("marionette.port", {port});')
    command = [need("firefox-esr", "firefox"), "--headless", "--marionette", "--profile", tmp_path]
    with running(command, "Listening on port", HOME=str(tmp_path)):
        firefox = Marionette("127.0.0.1", port=port)
        firefox.start_session()
        firefox.set_window_rect(width=1366, height=860)
        firefox.timeout.implicit = 60
        firefox.navigate(f"{voila.url}?speed=200")

        def shows(selector, text):
            Wait(firefox, 60).until(
                lambda _: text in firefox.find_element(By.CSS_SELECTOR, selector).text
            )

        firefox.find_element(By.CSS_SELECTOR, ".bl-train").click()
        shows("[role=status]", "Epoch 504 · SSE 0.0100 · Solved")
        firefox.find_element(By.CSS_SELECTOR, "[data-name=dw1] tbody td").click()
        shows(".bl-strip", "momentum term")
        lines = firefox.find_elements(By.CSS_SELECTOR, ".bl-card-error path.line")
        assert max(line.rect["width"] for line in lines) > 200
        (tmp_path / "firefox.png").write_bytes(firefox.screenshot(format="binary"))
