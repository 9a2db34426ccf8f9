"""Installs from scratch, Binder, JupyterHub, accessibility and Firefox: `make test-hosting`."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import unquote, urlencode

import nbformat
import pytest
from driving import COMMAND, Screen, free_port, menu, new_context, running, write_notebook
from playwright.sync_api import expect
from static_host import static_host
from test_serving import check_leaving

from backprop_lab.ui.shared.layout import PAGES

pytestmark = [pytest.mark.hosting, pytest.mark.timeout(1500)]
ROOT = Path(__file__).parents[2]
NPM = ROOT / ".venv" / "npm" / "node_modules"
HUB_PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), str(NPM / ".bin"), os.environ["PATH"]]
)
uses_fresh = pytest.mark.xdist_group("fresh-environment")  # One worker makes the environment.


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
    # uv links the packages from its cache, which is many times faster than pip's unpacking.
    requirements = repository / "binder/requirements.txt"
    sh(sys.executable, "-m", "uv", "pip", "install", "--python", folder, "-r", requirements)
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


@pytest.fixture(scope="module")
def wheel(tmp_path_factory, repository):
    folder = tmp_path_factory.mktemp("dist")
    sh(sys.executable, "-m", "build", "--installer", "uv", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


@uses_fresh
def test_an_install_from_git_has_the_same_files_as_the_wheel(wheel, repository, tmp_path):
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps"]
    sh(*pip, f"git+file://{repository}", cwd=tmp_path)
    with zipfile.ZipFile(wheel) as built, zipfile.ZipFile(tmp_path / wheel.name) as from_git:
        checksums = [{f.filename: f.CRC for f in each.infolist()} for each in (built, from_git)]
    assert checksums[0] == checksums[1]


@uses_fresh
def test_installed_outside_the_checkout(fresh, wheel, site_folder, page, tmp_path):
    sh(fresh / "pip", "install", "--no-deps", "--force-reinstall", wheel)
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
    sh(fresh / "backprop-lab", "site", tmp_path / "site", cwd=tmp_path)
    assert len(list((tmp_path / "site/lessons/files").iterdir())) == 10
    # A build is named after a hash of its files, so this shows that the two builds are the same.
    assert sorted(os.listdir(tmp_path / "site")) == sorted(os.listdir(site_folder))
    with static_host(tmp_path / "site") as host:
        page.goto(host.url)
        solve(Screen(page))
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
        "environment for python=3.14",
        'install --no-cache-dir -r "binder/requirements.txt"',
        "./binder/postBuild",
    ):
        assert step in recipe


def copy_as_repo2docker_does(source, folder):
    """Unpacks what it would send to Docker, and returns what becomes the image's home folder."""
    from repo2docker.buildpacks import PythonBuildPack

    def unpack(fileobj, **_):
        with tarfile.open(fileobj=fileobj) as context:
            context.extractall(folder, filter="data")
        return []

    with chdir(source):
        pack = PythonBuildPack(base_image="unused")
        pack.platform = "linux/amd64"
        list(pack.build(SimpleNamespace(build=unpack), "unused", 0, {}, [], {}))
    return folder / "src"


def files_with_solutions(folder):
    solution = (ROOT / "notebooks/solutions/03-write-it-yourself.txt").read_bytes()
    line = max(solution.splitlines(), key=len).strip()
    return [path for path in folder.rglob("*") if path.is_file() and line in path.read_bytes()]


@pytest.fixture
def binder_home(fresh, repository, tmp_path):
    """Binder's home folder, built from a checkout that a teacher has worked in."""
    checkout = shutil.copytree(repository, tmp_path / "checkout")
    sh(*COMMAND, "lessons", "--solutions", "--copy-only", cwd=checkout)
    assert len(files_with_solutions(checkout)) >= 2
    home = copy_as_repo2docker_does(checkout, tmp_path / "context")
    assert not files_with_solutions(home) and not (home / ".git").exists()
    path = f"{fresh}{os.pathsep}{os.environ['PATH']}"
    sh(fresh / "pip", "uninstall", "-y", "backprop-lab")
    sh(home / "binder/postBuild", cwd=home, env=os.environ | {"PATH": path})
    return home


def write_formula_page(home):
    """The app's own notebook, and so its template, with a formula in place of the app."""
    notebook = nbformat.read(home / "notebooks/app.ipynb", as_version=4)
    notebook.cells[0].source = "import ipywidgets; ipywidgets.HTMLMath('$x^2$')"
    nbformat.write(notebook, home / "formula.ipynb")


def is_notebooks_own(fault):
    """Notebook 7 throws this even on a blank page: github.com/jupyter/notebook/issues/7862."""
    return "(reading 'schema')" in fault and "/notebook_core." in fault


@uses_fresh
def test_both_binder_links(fresh, binder_home, page):
    home = binder_home
    assert not files_with_solutions(home) and not files_with_solutions(fresh.parent)
    write_formula_page(home)
    path = f"{fresh}{os.pathsep}{os.environ['PATH']}"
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
    with running(command, "is running at", cwd=home, PATH=path, **binder) as server:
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
        page.keyboard.press("Escape")
        check_leaving(page, screen, server)

        page.goto(f"{base}voila/render/formula.ipynb?template=lab")
        expect(page.locator("mjx-container")).to_be_visible()
        assert "$" not in page.locator("#rendered_cells").inner_text()
        assert "execute_result" not in (home / "notebooks/01-watch-xor-learn.ipynb").read_text()

        page.set_viewport_size({"width": 1500, "height": 1800})
        assert page.request.get(f"{base}tree").status == 200
        write_notebook(home / "seven.ipynb", "bl.Lab()")
        page.goto(f"{base}notebooks/seven.ipynb")  # in Notebook 7
        expect(page.locator(".jp-Notebook-ExecutionIndicator")).to_have_attribute(
            "data-status", "idle"
        )
        menu(page, "Run", "Run All Cells")
        solve(screen := Screen(page))
        screen.cell("dw1", 0, 0).click()
        expect(screen.explanation).to_contain_text("Change to x1 → h1")
        page.faults[:] = [fault for fault in page.faults if not is_notebooks_own(fault)]

        page.goto(f"{base}{lessons}?token=SECRET")
        run_start_page(page)
        page.goto("about:blank")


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
    command = [sys.executable, "-m", "jupyterhub", "-f", config]
    with running(command, "is now running", PATH=HUB_PATH) as server:
        hub, pages = f"http://127.0.0.1:{port}", []
        pull = {
            "repo": f"file://{repository}",
            "branch": "main",
            "urlpath": "lab/tree/backprop_lab/notebooks/00-start-here.ipynb",
        }
        for name in ("ada", "bo"):
            pages.append(
                page := new_context(browser, viewport={"width": 1500, "height": 1800}).new_page()
            )
            page.goto(f"{hub}/hub/user-redirect/git-pull?{urlencode(pull)}")
            page.get_by_label("Username").fill(name)
            page.get_by_role("button", name="Sign in").click()
            page.wait_for_url("**/lab/**", timeout=120_000)
            assert (tmp_path / name / "backprop_lab/notebooks/01-watch-xor-learn.ipynb").exists()
        run_start_page(pages[0])
        in_a_notebook = Screen(pages[0])
        in_a_notebook.press("Save & share")
        in_a_notebook.press("Copy link")
        expect(in_a_notebook.root.get_by_label("Link", exact=True)).to_have_value(
            re.compile(f"^{hub}/hub/user-redirect/voila/render/backprop_lab/notebooks/app.ipynb")
        )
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
        pages[1].keyboard.press("Escape")
        check_leaving(pages[1], screen, server)
        for page in pages:
            page.context.close()


def hub_as_the_chart_sets_it_up(folder, login):
    """The chart's default login, then `hub.config`, then each `hub.extraConfig` by its name."""
    import yaml

    values = yaml.safe_load((ROOT / "docs/hub/values.yaml").read_text())["hub"]
    lines = ['c.JupyterHub.authenticator_class = "dummy"']
    for section, settings in [*values["config"].items(), *login.items()]:
        lines.append(f"c[{section!r}].update({settings!r})")
    lines += [f"exec({code!r})" for _, code in sorted(values["extraConfig"].items())]
    url = f"http://127.0.0.1:{free_port()}"
    lines += [
        f'c.JupyterHub.bind_url = "{url}"',
        f'c.JupyterHub.hub_bind_url = "http://127.0.0.1:{free_port()}"',
        f'c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{free_port()}"',
    ]
    (folder / "config.py").write_text("\n".join(lines))
    return [sys.executable, "-m", "jupyterhub", "-f", folder / "config.py"], url


@pytest.mark.parametrize("name", [None, "dummy", "jupyterhub.auth.DummyAuthenticator", "tmp"])
def test_the_charts_hub_does_not_start_without_a_real_login(name, tmp_path):
    login = {"JupyterHub": {"authenticator_class": name}} if name else {}
    command, _ = hub_as_the_chart_sets_it_up(tmp_path, login)
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)
    assert done.returncode != 0 and "to a real login" in done.stderr


def test_the_charts_hub_starts_with_the_login_in_the_docs(browser, tmp_path):
    import yaml

    example = (ROOT / "docs/hosting.md").read_text().split("```yaml\n")[1].split("```")[0]
    login = yaml.safe_load(example)["hub"]["config"]
    command, url = hub_as_the_chart_sets_it_up(tmp_path, login)
    options = {"cwd": tmp_path, "capture_output": True, "timeout": 120}
    assert b"user_password" in subprocess.run(command, **options).stderr  # as printed, it has none

    login["SharedPasswordAuthenticator"]["user_password"] = "a long class password"
    command, url = hub_as_the_chart_sets_it_up(tmp_path, login)
    with running(command, "is now running", PATH=HUB_PATH), browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{url}/hub/login?next=/hub/home")
        for password, shown in [("a guess", "Invalid"), ("a long class password", "Start My")]:
            page.get_by_label("Username").fill("ada")
            page.get_by_label("Password").fill(password)
            page.get_by_role("button", name="Sign in").click()
            expect(page.locator("body")).to_contain_text(shown)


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
    for button in ("More settings", "Problem XOR", "Guide & scenes", "Teach", "Save & share"):
        screen.press(button)
        audit()
        page.keyboard.press("Escape")
    for name in PAGES:
        screen.turn_to(name)
        audit()
    screen.show_all()
    audit()
    for query in ("dataset=digits", "lecture=yes"):
        app(query)
        audit()
    page.goto(f"{voila.url}?worksheet=practice")
    page.get_by_label("Your name").fill("Ada")
    page.keyboard.press("Enter")
    audit()


@pytest.fixture(params=["voila", "site"])
def app_url(request):
    if request.param == "voila":
        yield request.getfixturevalue("voila").url
        return
    with static_host(request.getfixturevalue("site_folder")) as host:
        yield host.url


def test_the_main_path_in_firefox(app_url, need, tmp_path):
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
        firefox.navigate(f"{app_url}?speed=200")

        def shows(selector, text):
            Wait(firefox, 60).until(
                lambda _: text in firefox.find_element(By.CSS_SELECTOR, selector).text
            )

        shows("[role=status]", "Epoch 0")
        firefox.find_element(By.CSS_SELECTOR, ".bl-train")  # This waits until it is drawn.
        firefox.execute_script("document.querySelector('.bl-train').click()")
        shows("[role=status]", "Epoch 504 · SSE 0.0099 · Solved")
        firefox.find_element(By.CSS_SELECTOR, "[data-name=dw1] tbody td").click()
        shows(".bl-explanation", "Change to x1 → h1")
        lines = firefox.find_elements(By.CSS_SELECTOR, ".bl-card-error path.line")
        assert max(line.rect["width"] for line in lines) > 200
        (tmp_path / "firefox.png").write_bytes(firefox.screenshot(format="binary"))
