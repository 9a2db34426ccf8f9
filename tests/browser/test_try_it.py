"""From a table to an answer, in the browser."""

import re

import pandas as pd
from looks import faults_on
from playwright.sync_api import expect
from test_predictions import fruit


def choose_file(within, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    within.locator("input[type=file]").set_input_files(file)


def answer_on(screen):
    return screen.root.get_by_role("group", name="Answer")


def test_a_table_is_learnt_and_then_asked_by_form_and_by_file(screen):
    screen.pick("Upload a file")
    dialog = screen.root.get_by_role("dialog")
    choose_file(dialog, "doubt.csv", "1,oops,0\n2,3,1\n4,5,0\n")
    expect(dialog.get_by_role("alert")).to_contain_text("with the Header menu")
    table = fruit(0)
    table.loc[::12, "width"] = -200
    choose_file(dialog, "fruit.csv", table.to_csv(index=False))
    expect(dialog).to_contain_text("it identifies the rows")
    screen.choose("Use of kind", "target")
    screen.choose("Use of price", "left out")
    dialog.get_by_label("Is that a code").check()
    expect(dialog).to_contain_text("110 patterns, 5 inputs, 3 classes")
    screen.press("Use these data")
    screen.choose("Speed", "full speed")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")

    screen.tab("Try it")
    form = screen.card("try-it")
    screen.choose("colour", "green")
    for mass, kind in (("230", "melon"), ("60", "lime")):
        form.get_by_label("mass").fill("")
        form.get_by_label("mass").press_sequentially(mass)
        expect(answer_on(screen)).to_contain_text(re.compile(rf"{kind}, 9\d"))
    expect(form.get_by_label("mass")).to_have_value("60")
    screen.card("network").locator(".bl-unit").first.click()
    expect(screen.explanation).to_contain_text("Activity of x1, this input")
    form.get_by_label("mass").fill("heavy")
    expect(answer_on(screen)).to_contain_text("“mass” has “heavy”, which is not a number")

    choose_file(form, "new.csv", "mass,colour\n1,red\n")
    expect(form.get_by_role("alert")).to_contain_text("needs a column “width”")
    with screen.page.expect_download() as download:
        choose_file(form, "new.csv", "width,colour,mass\n5,Red,99\n5,green,240\n")
    assert download.value.suggested_filename == "new-answers.csv"
    assert list(pd.read_csv(download.value.path())["predicted kind"]) == ["apple", "melon"]
    screen.pill("Scores")
    expect(screen.card("scores")).to_contain_text(re.compile("Held-out.*Always “.*Training"))


def test_a_refused_file_leaves_nothing_to_be_used(app):
    screen = app()
    screen.pick("Upload a file")
    dialog = screen.root.get_by_role("dialog")
    choose_file(dialog, "fruit.csv", fruit(0).to_csv(index=False))
    screen.choose("Use of kind", "target")
    expect(screen.button("Use these data")).to_be_enabled()
    choose_file(dialog, "huge.csv", "1,2\n" * 2_000_000)
    expect(dialog.get_by_role("alert")).to_contain_text("too large")
    expect(screen.button("Use these data")).to_be_disabled()
    expect(dialog).not_to_contain_text("fruit.csv")


def click_on_the_surface(screen, across, up):
    square = screen.card("surface").locator(".bl-square")
    side = square.bounding_box()["width"]
    square.click(position={"x": across * side, "y": (1 - up) * side})


def test_a_click_tries_a_point_or_adds_one_that_is_then_learnt(app, page):
    page.set_viewport_size({"width": 1366, "height": 650})
    screen = app("hidden=6&speed=max")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    click_on_the_surface(screen, 1 / 6, 0.95)
    expect(answer_on(screen)).to_contain_text("y1 = 1")
    assert abs(float(screen.root.get_by_label("x1", exact=True).input_value())) < 0.03
    screen.card("surface").get_by_label("A click").select_option(label="adds 0")
    expect(screen.button("Add it as 0")).to_be_visible()
    click_on_the_surface(screen, 0.05, 0.45)
    expect(screen.button("Problem XOR + points")).to_be_visible()
    expect(screen.card("surface")).to_contain_text("5 of 5 right")
    expect(screen.status).to_contain_text("Solved")
    expect(answer_on(screen)).to_contain_text("y1 = 0")
    assert not faults_on(screen)
    screen.press("Undo")
    expect(screen.card("surface")).to_contain_text("of 4 right")


def test_a_digit_is_drawn_cleared_and_drawn_again(app, page):
    screen = app("dataset=digits&speed=max")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    screen.tab("Try it")
    for digit, stroke in (("7", [(20, 20), (70, 20), (35, 100)]), ("1", [(90, 10), (90, 50)])):
        box = screen.root.locator(".bl-pad svg").bounding_box()
        (x, y), *rest = [(box["x"] + x, box["y"] + y) for x, y in stroke]
        page.mouse.move(x, y)
        page.mouse.down()
        for x, y in rest:
            page.mouse.move(x, y, steps=6)
        page.mouse.up()
        expect(answer_on(screen)).to_contain_text(re.compile(f"^{digit}, "))
        screen.card("try-it").get_by_role("button", name="Clear").click()
    mistake = screen.card("mistakes").get_by_role("button").first
    truth, answer = mistake.inner_text().strip().split(" as ")
    mistake.click()
    expect(answer_on(screen)).to_contain_text(re.compile(f"^{answer}, .*the data say {truth}"))
