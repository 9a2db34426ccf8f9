"""Own data, files, links and worksheets, in the browser."""

import json
import re

import numpy as np
import pytest
from driving import Screen
from PIL import Image
from playwright.sync_api import expect
from test_worksheets import Paper, by_hand, flipped, read_submission

import backprop_lab as bl

pytestmark = pytest.mark.slow
MARKUP = "<img src=x onerror=alert(1)>"
TABLE = f"{MARKUP};age;size\n" + "".join(
    f"{1000 * k};{k % 7},5;{'big' if k > 50 else '<b>small'}\n" for k in range(100)
)


def upload(screen, **files):
    files = [
        {"name": name, "mimeType": "text/plain", "buffer": content}
        for name, content in files.items()
    ]
    screen.root.locator("input[type=file]").set_input_files(files)


def test_an_upload_is_previewed_and_learnt_even_after_a_refusal(screen):
    screen.pick("Upload a file")
    dialog = screen.root.get_by_role("dialog")
    upload(screen, huge=bytes(12_000_000))
    expect(dialog.get_by_role("alert")).to_contain_text("too large")
    upload(screen, table=(TABLE + "5;;big\n").encode("utf-16"))
    expect(dialog).to_contain_text("101 rows, 3 columns")
    expect(screen.button("Use these data")).to_be_disabled()
    screen.choose("Use of size", "target")
    expect(dialog).to_contain_text("Left out 1 of 101 rows")
    screen.press("Use these data")
    expect(screen.strip).to_contain_text("inputs scaled")
    screen.choose("Speed", "full speed")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    expect(screen.card("surface")).to_contain_text(MARKUP[:12])
    expect(screen.root.locator("img")).to_have_count(0)


def test_two_files_pasting_typing_and_clicking(app):
    screen = app("speed=max")

    def learns(title):
        screen.press("Use these data")
        expect(screen.button(f"Problem {title}")).to_be_visible()
        screen.choose("Speed", "full speed")
        screen.press("Train")
        expect(screen.status).to_contain_text("Solved")

    screen.pick("Upload a file")
    upload(screen, y=b"0\n1\n1\n", x=b" 1e1 5\n 2e1 7\n 3e1 9\n")
    learns("x")
    screen.pick("Paste")
    screen.root.get_by_label("Cells").fill("a\tb\tc\n0\t0\t1\n0\t1\t0\n1\t1\t1")
    screen.choose("Use of c", "target")
    learns("Pasted cells")
    screen.pick("Edit a truth table")
    screen.root.get_by_label("Row 1, target y1").fill("oops")
    screen.press("Use these data")
    expect(screen.root.get_by_role("alert")).to_contain_text("Row 1: “oops” is not a number")
    screen.root.get_by_label("Row 1, target y1").fill("0")
    learns("Your table")
    assert screen.numbers("desired_out") == [[0], [0], [1]]
    screen.pick("Click points")
    for colour, x in (("Orange", 60), ("Blue", 300)):
        screen.press(colour, exact=False)
        for y in (50, 300):
            screen.root.locator(".bl-plane").click(position={"x": x, "y": y})
    learns("Your points")


def test_save_open_and_export(screen):
    screen.choose("Speed", "full speed")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    screen.press("Save & share")
    saved = screen.download("Save")
    assert bl.Lab.load(saved).epoch == 504
    assert screen.download("NumPy script").read_text() == bl.Lab.load(saved).export("numpy")
    picture = np.asarray(Image.open(screen.download("Its answers")).convert("RGB"), dtype=int)
    assert np.mean(picture[..., 2] > picture[..., 0] + 40) > 0.1  # the bitmap is in it
    upload(screen, broken=saved.read_bytes()[:99])
    expect(screen.strip).to_contain_text("damaged")
    assert screen.epoch == 504
    screen.press("Reset")
    screen.press("Save & share")
    upload(screen, good=saved.read_bytes())
    expect(screen.status).to_contain_text("Epoch 504 ")


def test_a_link_restores_the_settings_and_controls_without_the_token(app, page):
    screen = app("token=SECRET&dataset=moons&controls=eta,files")
    screen.type("Learning rate", "0.0123")
    screen.press("Save & share")
    screen.press("Copy link")
    address = screen.root.get_by_label("Link", exact=True).input_value()
    assert "SECRET" not in address
    page.goto(address)
    screen = Screen(page)
    expect(screen.root.get_by_role("textbox", name="Learning rate")).to_have_value("0.0123")
    expect(screen.card("network")).to_contain_text("2-6-1")
    expect(screen.slider("Momentum")).to_have_count(0)


def fill_in(page, paper, answers):
    page.get_by_label("Your name").fill(paper.student)
    page.get_by_role("button", name="Get my numbers").click()
    for question in paper.questions:
        page.get_by_label(question.label, exact=True).fill(answers[question.key].replace(".", ","))


def test_a_practice_worksheet_gives_feedback_and_survives_a_reload(page, voila):
    paper = Paper("Zoë", mode="practice")
    page.goto(f"{voila.url}?worksheet=practice")
    fill_in(page, paper, by_hand(paper, error_y1=flipped))
    page.reload()
    page.get_by_role("button", name="Check my answers").click()
    expect(page.get_by_role("status")).to_have_text("18 of 19 marks")
    expect(page.locator(".bl")).to_contain_text("Something has the wrong sign.")
    page.get_by_role("button", name="Show the worked solution").click()
    expect(page.locator(".bl")).to_contain_text(paper.solution()["delta_h1"])


def test_a_hand_in_worksheet_gives_only_a_file(page, voila):
    paper = Paper("1234", "week 2")
    page.goto(f"{voila.url}?worksheet=hand-in&sheet=week+2")
    fill_in(page, paper, by_hand(paper))
    expect(page.get_by_role("button", name=re.compile("Check|solution"))).to_have_count(0)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert read_submission(download.value.path()).score == 19
    assert set(json.loads(download.value.path().read_text())) == {
        "format",
        "version",
        "student",
        "sheet",
        "saved",
        "answers",
    }
