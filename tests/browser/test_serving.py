import asyncio
import re
import socket
import stat
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import pytest
from driving import (
    COMMAND,
    PATIENCE,
    Screen,
    app_server,
    bad_network,
    new_context,
    running,
)
from playwright.sync_api import Error, expect
from student import Student, new_browser
from tornado.httpclient import HTTPClientError

pytestmark = pytest.mark.slow

SERVE = [*COMMAND, "serve", "--host", "127.0.0.1", "--port", "0"]
BAD_LINK = "This link does not open the lab"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such setting")


def fetch(url, **headers):
    try:
        with urlopen(Request(url, headers=headers), timeout=60) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def in_a_loop(coroutine):
    """In a thread of its own, since Playwright may hold this one's event loop."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, coroutine).result()


def without_token(url):
    return urlsplit(url)._replace(query="").geturl()


def room_for(students):
    return running([*SERVE, "--students", str(students)])


def enter(page, url):
    page.goto(url)
    return Screen(page)


def assert_works(screen):
    epoch = screen.epoch
    screen.step_an_epoch()
    expect(screen.status).to_contain_text(f"Epoch {epoch + 1} ")


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def check_leaving(page, screen, server):
    """Every host of the app must pass this."""
    questions = []

    def answer(question):
        questions.append(question.type)
        if len(questions) == 1:
            question.dismiss()  # "Stay on this page"
        else:
            question.accept()

    page.on("dialog", answer)
    assert_works(screen)  # a browser asks only those who have touched the page
    kernels = set(server.kernels())
    page.reload()
    assert_works(screen := Screen(page))
    assert not questions
    wait_until(lambda: len(kernels - set(server.kernels())) == 1)

    kernels = set(server.kernels())
    page.evaluate("document.body.dataset.unkept = ''")
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    assert_works(screen)
    assert set(server.kernels()) == kernels

    page.goto("about:blank")
    assert questions == ["beforeunload", "beforeunload"]
    wait_until(lambda: len(kernels - set(server.kernels())) == 1)
    page.remove_listener("dialog", answer)


def expect_heading(page, text):
    expect(page.get_by_role("heading", name=text)).to_be_visible()


@pytest.fixture
def tabs(browser):
    """One browser's tabs. Unlike `page`, they may be refused or cut off, which Chromium logs."""
    with new_context(browser) as context:
        yield context


def test_the_app_serves_no_files_and_answers_to_no_other_name(tmp_path):
    (tmp_path / "private.png").write_text("PRIVATE")
    with running([*COMMAND, "--port", "0", "--no-browser"], cwd=tmp_path) as server:
        for path in (
            "private.png",
            "voila/files/private.png",
            "voila/files/app.ipynb",
            "api/contents",
            "voila/files/solutions/01-watch-xor-learn.txt",
            "voila/render/00-start-here.ipynb",
        ):
            assert fetch(server.url + path)[0] in (403, 404), path
        assert fetch(server.url, Host="rebound.example")[0] == 403
        assert not server.kernels()


def test_a_class_needs_the_token_runs_no_code_and_fills_the_room(tmp_path):
    with room_for(2) as server:
        assert "token=" in server.url
        assert fetch(without_token(server.url), **new_browser())[0] == 403
        assert not server.kernels()

        async def lesson():
            heavy, light = await asyncio.gather(*(Student().enter(server.url) for _ in range(2)))
            status, page = await asyncio.to_thread(fetch, server.url, **new_browser())
            assert status == 503 and "The room is full" in page

            light.send(
                "execute_request", {"code": f"open(r'{tmp_path}/ran', 'w')", "silent": False}
            )
            await heavy.ask("picker", "open_problem", "digits")
            await heavy.ask("transport", "type_setting", "speed", "max")
            await heavy.ask("transport", "play")
            busy = asyncio.create_task(heavy.watch(1))
            await light.ask("transport", "set_step_size", "epoch")
            await light.ask("transport", "forward")
            await busy
            assert light.state("status")["text"].startswith("Epoch 1 ·")
            assert light.state("picker")["title"] == "XOR" and not (tmp_path / "ran").exists()

        in_a_loop(lesson())


def test_a_port_in_use_is_one_line():
    with app_server() as server:
        again = [*COMMAND, "--no-browser", "--port", str(urlsplit(server.url).port)]
        with running(again, r"Cannot listen|$") as second:
            second.process.wait(60)
            assert second.log.read_text().startswith("backprop-lab: Cannot listen")


# The class's link


def test_the_link_outlasts_a_restart_until_it_is_changed(tabs, tmp_path):
    page, data = tabs.new_page(), {"JUPYTER_DATA_DIR": str(tmp_path)}
    with running(SERVE, **data) as server:
        link = server.url
        enter(page, link)
    shared = without_token(link) + "?dataset=and"  # as the app's Copy link makes it

    with running(SERVE, **data) as server:
        assert server.url == link
        assert_works(enter(page, shared))

    same_port = ["--port", str(urlsplit(link).port)]
    with running([*SERVE, "--new-link", *same_port], **data) as server:
        new_link = server.url
        assert new_link != link
        for old in (shared, link):
            assert page.goto(old).status == 403
            expect_heading(page, BAD_LINK)
        assert not server.kernels()

    with running([*SERVE, *same_port], **data) as server:
        assert server.url == new_link
        assert_works(enter(page, new_link))


@pytest.mark.parametrize("before", [["--token", "first"], ["--no-token"]])
def test_a_named_token_shuts_out_those_who_came_before_it(before, tabs, tmp_path):
    page, data = tabs.new_page(), {"JUPYTER_DATA_DIR": str(tmp_path)}
    with running([*SERVE, *before], **data) as server:
        enter(page, link := server.url)
    with running([*SERVE, "--token", "second"], **data):
        assert page.goto(link).status == 403


def test_a_taken_port_is_told_and_the_link_comes_back_with_it(tmp_path):
    data = {"JUPYTER_DATA_DIR": str(tmp_path)}
    with running(SERVE, **data) as first, running(SERVE, **data) as second:
        assert "the link differs" in second.log.read_text()
    with running(SERVE, **data) as third:
        assert third.url == first.url


@posix_only
def test_the_secret_is_private_and_a_damaged_one_opens_nothing(tmp_path):
    data = {"JUPYTER_DATA_DIR": str(tmp_path)}
    with running(SERVE, **data) as server:
        token = server.url.split("token=")[1]
    (file,) = (path for path in tmp_path.rglob("*") if path.is_file())
    kept = file.read_text()
    assert token in kept and stat.S_IMODE(file.stat().st_mode) == 0o600

    for damaged in ("", "[]", kept.replace(token, "")):
        file.write_text(damaged)
        with running(SERVE, r"Make another link with --new-link", **data):
            pass
    with running([*SERVE, "--new-link"], **data) as server:
        assert fetch(server.url)[0] == 200


@pytest.fixture(scope="module")
def empty_room():
    """For requests that must start no kernel, and print nothing on the teacher's screen."""
    with room_for(1) as server:
        yield server
        assert not server.kernels()
        assert "Traceback" not in server.log.read_text()


@pytest.mark.parametrize("address", ["", "?token=wrong", "?token=", "login?next=%2F", "logout"])
def test_a_bad_link_gets_our_own_page(address, empty_room):
    status, page = fetch(without_token(empty_room.url) + address, **new_browser())
    assert status == 403 and BAD_LINK in page
    assert "jupyter" not in page.lower() and "<form" not in page and "http" not in page


@pytest.mark.parametrize("path", ["/nothing", "/login", "/voila/labextensions/nothing"])
def test_a_missing_page_is_our_own_too(path, empty_room):
    status, page = fetch(urlsplit(empty_room.url)._replace(path=path).geturl())
    assert status == 404 and "There is no such page" in page


@pytest.mark.parametrize(
    "query",
    ["a" * 1801, "hidden=" + "1," * 20_000, "a=1&" * 10_000, "token=" + "a" * 40_000, "a" * 10**6],
    ids=["just over", "one long value", "many values", "a second token", "a million"],
)
def test_a_long_link_is_refused_before_any_kernel_starts(query, empty_room):
    status, page = fetch(f"{empty_room.url}&{query}", **new_browser())
    assert status == 414 and "This link is too long" in page and "1,800" in page
    assert not empty_room.kernels()


def test_the_token_does_not_count_towards_the_length(page):
    with room_for(1) as server:
        query = "dataset=and&utm_source=".ljust(1800, "a")
        assert_works(enter(page, f"{server.url}&{query}"))
        page.goto("about:blank")


def test_the_theme_in_an_address_is_never_markup(app, page):
    assert_works(app("theme=%22%3E%3Cb%20id=mine%3E"))
    expect(page.locator("#mine")).to_have_count(0)


# Seats


def test_a_link_preview_takes_no_seat(empty_room):
    for _ in range(3):
        status, page = fetch(empty_room.url, Accept="text/html")
        assert status == 200 and "<title>backprop_lab</title>" in page
    fetch(empty_room.url, **new_browser(), **{"Sec-Purpose": "prefetch"})
    assert not empty_room.kernels()


def test_a_browser_that_keeps_no_cookies_is_told(tabs, empty_room):
    tabs.add_init_script("Object.defineProperty(document, 'cookie', { get: () => '', set() {} })")
    page = tabs.new_page()
    page.goto(empty_room.url)
    expect_heading(page, "The lab needs cookies")


def crash(page):
    with page.expect_event("crash"), suppress(Error):
        page.goto("chrome://crash")


def test_a_reload_and_a_crashed_tab_get_their_own_seat_back(tabs):
    with room_for(1) as server:
        page = tabs.new_page()
        enter(page, server.url)
        page.reload()
        assert fetch(server.url, **new_browser())[0] == 503  # nobody slips in meanwhile
        assert_works(Screen(page))

        crash(page)
        assert_works(enter(tabs.new_page(), server.url))
        wait_until(lambda: len(server.kernels()) == 1)


def test_a_dead_tab_whose_connection_looks_open_gives_its_seat_back(tabs):
    with room_for(1) as server:
        # With its event loop stopped, it neither answers nor hangs up: a laptop that was shut.
        loop = asyncio.new_event_loop()
        with ThreadPoolExecutor(1) as pool:
            student = pool.submit(loop.run_until_complete, Student().enter(server.url)).result()
            name, value = student.headers["Cookie"].split("=")
            tabs.add_cookies([{"name": name, "value": value, "url": without_token(server.url)}])
            assert_works(enter(tabs.new_page(), server.url))
            pool.submit(loop.run_until_complete, student.listener).result()  # it was hung up on
        loop.close()


@pytest.mark.parametrize("state", ["connected", "cut off", "cut off and frozen"])
def test_a_live_tab_keeps_its_seat_from_a_second_one(state, tabs):
    with room_for(1) as server, bad_network(server.url) as network:
        first = tabs.new_page()
        if "frozen" in state:  # headless Chromium neither hides nor freezes a tab
            first.add_init_script("Object.defineProperty(document, 'hidden', { value: true })")
            first.add_init_script("BroadcastChannel.prototype.postMessage = () => {}")
        screen = enter(first, network.url)
        assert_works(screen)
        (kernel,) = server.kernels()
        if "cut off" in state:
            # Its next try to connect waits on a timer, which is held back.
            first.evaluate("() => { window.setTimeout = () => 0; }")
            network.cut()
            network.up = True

        second = tabs.new_page()
        second.goto(network.url)
        expect_heading(second, "The room is full")
        assert server.kernels() == [kernel]


def test_a_tab_that_said_goodbye_but_stayed_is_counted():
    with room_for(1) as server:

        async def lesson():
            student = await Student().enter(server.url)
            await student.say_goodbye()
            status, _ = await asyncio.to_thread(fetch, server.url, **new_browser())
            assert status == 503
            await student.ask("transport", "set_step_size", "epoch")
            await student.ask("transport", "forward")
            assert student.state("status")["text"].startswith("Epoch 1 ·")

        in_a_loop(lesson())


def test_a_tab_closed_while_it_loads_gives_up_its_seat():
    with room_for(1) as server:
        with urlopen(Request(server.url, headers=new_browser()), timeout=60):
            assert server.kernels()
        wait_until(lambda: not server.kernels())
        wait_until(lambda: fetch(server.url, **new_browser())[0] == 200)


# The real wait is 75 seconds, which tests/server checks with a clock of its own.
SERVE_WITH_A_SHORT_WAIT = """
from backprop_lab.cli.main import main
from backprop_lab.server import seats
seats.RECONNECT_SECONDS = 8
main("serve --host 127.0.0.1 --port 0 --students 2".split())
"""


def test_a_lost_connection_keeps_its_seat_from_others_but_not_for_ever():
    with running([sys.executable, "-c", SERVE_WITH_A_SHORT_WAIT]) as server:

        async def lesson():
            reader, lost = await asyncio.gather(*(Student().enter(server.url) for _ in range(2)))
            lost.leave()
            await lost.listener
            status, _ = await asyncio.to_thread(fetch, server.url, **new_browser())
            assert status == 503
            await asyncio.to_thread(wait_until, lambda: len(server.kernels()) == 1)
            await reader.ask("transport", "set_step_size", "epoch")
            await reader.ask("transport", "forward")

        in_a_loop(lesson())


def with_open_files(ulimit_options, students):
    script = f'ulimit {ulimit_options} && exec "$@"'
    command = ["sh", "-c", script, "sh", *SERVE, "--students", str(students)]
    return running(command, r"http://\S+(?=\n[^$]*The room holds)")


async def fill(server, seats):
    """Each student also holds the six connections with which a browser loads the page."""
    address = ("127.0.0.1", urlsplit(server.url).port)
    with ExitStack() as connections:

        async def sit():
            student = await Student().enter(server.url)
            for _ in range(5):
                connections.enter_context(socket.create_connection(address))
            return student

        students = await asyncio.gather(*(sit() for _ in range(seats)))
        with pytest.raises(HTTPClientError, match="503"):
            await Student().enter(server.url)
        for student in students:
            await student.ask("transport", "set_step_size", "epoch")
            await student.ask("transport", "forward")
    assert "Too many open files" not in server.log.read_text()


@posix_only
def test_a_low_limit_on_open_files_is_raised():
    with with_open_files("-Sn 64", students=5) as server:
        assert "The room holds 5 students" in server.log.read_text()
        in_a_loop(fill(server, 5))


@posix_only
def test_where_the_limit_cannot_be_raised_the_room_says_what_it_holds():
    with with_open_files("-n 256", students=50) as server:
        printed = server.log.read_text()
        seats = int(re.search(r"The room holds (\d+) students", printed)[1])
        assert "too few open files for 50" in printed and seats >= 10
        in_a_loop(fill(server, seats))


# Leaving the page


def test_the_question_comes_only_with_unkept_work_and_staying_is_safe(page):
    with app_server() as server:
        check_leaving(page, enter(page, server.url), server)


def test_a_page_from_the_back_forward_cache_is_not_left_dead(app, page):
    """The events are sent by hand, since a driven Chromium has that cache turned off."""
    there_and_back = """() => {
      for (const type of ["pagehide", "pageshow"])
        dispatchEvent(new PageTransitionEvent(type, { persisted: true }));
    }"""
    app()
    with page.expect_navigation():
        page.evaluate(there_and_back)
    assert_works(Screen(page))

    page.evaluate("document.body.dataset.unkept = ''")
    page.evaluate(there_and_back)
    expect(page.get_by_role("alert")).to_contain_text("The lab stopped when you left this page")
