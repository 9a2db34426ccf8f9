"""What goes wrong in real rooms."""

import random
import re
import time

import psutil
import pytest
from driving import Screen, app_server, bad_network, menu, wait_until_kept
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def count_ticks(page):
    ticks = []
    page.on(
        "websocket",
        lambda ws: ws.on("framesent", lambda frame: ticks.extend([1] * ('"tick"' in str(frame)))),
    )
    return ticks


def assert_quiet(page, ticks):
    page.wait_for_timeout(700)
    before = len(ticks)
    page.wait_for_timeout(1000)
    assert len(ticks) == before > 0


def test_nothing_is_asked_of_the_kernel_when_paused_or_hidden(app, page):
    ticks = count_ticks(page)
    screen = app("goal=none")
    screen.press("Train")
    screen.wait_for_epoch(5)
    screen.pause()
    assert_quiet(page, ticks)
    screen.press("Train")
    # A hidden tab gets no animation frames. Headless Chromium hides none, so we hold them back.
    page.evaluate(
        "() => "
        "{ window.held = []; window.real = requestAnimationFrame; "
        "window.requestAnimationFrame = (f) => held.push(f); }"
    )
    page.wait_for_timeout(3000)
    assert_quiet(page, ticks)
    hidden_at = screen.epoch
    page.evaluate("() => { window.requestAnimationFrame = real; held.forEach((f) => real(f)); }")
    screen.wait_for_epoch(hidden_at + 1)
    assert screen.epoch < hidden_at + 150  # it goes on from there, and does not catch up


def test_running_the_cell_again_ends_the_old_run(notebook, page):
    ticks = count_ticks(page)
    screen = notebook("bl.Lab(goal=None)")
    screen.press("Train")
    screen.wait_for_epoch(5)
    menu(page, "Run", "Run All Cells")
    expect(screen.status).to_contain_text("Epoch 0 ")
    assert_quiet(page, ticks)


def test_a_cut_connection_is_told_and_training_goes_on_when_it_is_back(page, voila):
    with bad_network(voila.url, delay=0.075) as network:
        page.goto(f"{network.url}?goal=none")
        screen = Screen(page)
        screen.press("Train")
        screen.wait_for_epoch(20)
        network.cut()
        expect(page.get_by_role("alert")).to_contain_text("Python is not answering")
        network.up, cut_at = True, screen.epoch
        expect(page.get_by_role("alert")).to_have_count(0, timeout=70_000)
        screen.wait_for_epoch(cut_at + 20)
        screen.pause()
        page.faults[:] = [
            fault for fault in page.faults if not re.search("WebSocket|net::|fetch", fault)
        ]
        page.close()


def test_a_killed_kernel_is_told_and_the_experiment_comes_back(page):
    with app_server() as server:
        page.goto(f"{server.url}?dataset=moons")
        screen = Screen(page)
        screen.step_an_epoch()
        screen.step_an_epoch()
        wait_until_kept(page, "epoch 2")
        before = screen.status.inner_text()
        server.kernels()[0].kill()
        screen.step_an_epoch()
        expect(page.get_by_role("alert")).to_contain_text("reload the page")
        page.faults.clear()
        page.reload()
        screen = Screen(page)
        screen.press("Restore it")
        expect(screen.status).to_have_text(before)

        deadline = time.monotonic() + 30  # the reloaded tab's old kernel is let go
        while len(server.kernels()) > 1:
            assert time.monotonic() < deadline
            page.wait_for_timeout(200)
        listening = psutil.Process(server.process.pid).net_connections("tcp")
        assert {c.laddr.ip for c in listening if c.status == "LISTEN"} == {"127.0.0.1"}
        page.close()


def test_200_random_changes_during_training(app, page):
    screen, rng = app("goal=none&speed=200"), random.Random(0)
    screen.press("More settings")
    screen.press("Train")

    def press(*names):
        screen.root.get_by_role("button", name=re.compile(f"^({'|'.join(names)})$")).first.click()

    moves = [
        lambda: screen.slider("Learning rate").fill(str(rng.randrange(44))),
        lambda: screen.slider("Momentum").fill(str(rng.randrange(100))),
        lambda: screen.slider("Hidden units").fill(str(rng.randrange(33))),
        lambda: screen.choose(
            "Hidden activation", rng.choice(["sigmoid", "tanh", "relu", "linear"])
        ),
        lambda: screen.choose("Output activation", rng.choice(["sigmoid", "linear", "softmax"])),
        lambda: screen.choose("Loss", rng.choice(["SSE", "cross-entropy"])),
        lambda: screen.type("Batch size", rng.choice(["1", "3", "all", "-1"])),
        lambda: screen.type("Units in each layer", rng.choice(["3,2", "4,4,4", "0"])),
        lambda: screen.turn_to(rng.choice(["Watch", "Hidden units", "Error surface", "Scores"])),
        lambda: press(rng.choice(["New weights", "Step", "Back"])),
        lambda: (
            screen.tab("Watch"),
            screen.button(rng.choice(["Log", "Pin this run"])).dispatch_event("click"),
        ),
        *[lambda: press("Train", "Pause")] * 2,
    ]
    for _ in range(200):
        if not screen.root.locator(".bl-fold").count():  # a click on the pictures closes it
            screen.press("More settings")
        rng.choice(moves)()
        assert "went wrong" not in screen.strip.inner_text()
    screen.pick("XOR")
    screen.choose("Speed", "full speed")
    screen.press("Train")
    expect(screen.status).to_have_text("Epoch 504 · SSE 0.0099 · Solved")
