"""What the user typed or chose stays, through second thoughts, slips and reloads."""

import json
import subprocess

import pytest
from driving import Screen, bad_network
from playwright.sync_api import expect
from test_teaching import make_sheet, printed_pages, save_scene, teach

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("typo", ["0..5", "1e999"])
def test_a_mistyped_weight_stays_in_its_box_and_an_edit_can_be_undone(app, page, typo):
    screen = app()
    screen.step_an_epoch()
    expect(screen.status).to_contain_text("Epoch 1 ")
    before = screen.numbers("w1")
    screen.cell("w1", 0, 0).click()
    page.keyboard.type(typo)
    page.keyboard.press("Enter")
    page.wait_for_timeout(500)
    box = screen.explanation.get_by_label("Weight", exact=True)
    expect(box).to_have_value(typo)
    expect(box).to_be_focused()
    expect(screen.explanation.get_by_role("alert")).to_be_in_viewport()
    box.fill("−0,5")
    box.press("Enter")
    expect(screen.strip).to_contain_text("to −0.5.")
    assert screen.numbers("w1")[0][0] == -0.5
    screen.press("Undo the edit")
    expect(screen.button("Undo the edit")).to_be_hidden()
    assert screen.numbers("w1") == before


def test_the_typed_table_keeps_its_values_when_its_shape_changes(app):
    screen = app()
    screen.pick("Edit a truth table")

    def cell(row, name):
        return screen.root.get_by_label(f"Row {row}, {name}", exact=True)

    screen.choose("Inputs", "3")
    cell(8, "target y1").fill("7")
    screen.choose("Inputs", "2")
    expect(cell(5, "input x1")).to_be_hidden()
    screen.choose("Inputs", "3")
    expect(cell(8, "target y1")).to_have_value("7")
    cell(1, "input x3").fill("2.5")
    for inputs in ("1", "4"):
        screen.choose("Inputs", inputs)
    expect(cell(1, "input x3")).to_have_value("2.5")
    expect(cell(8, "target y1")).to_have_value("7")
    expect(cell(8, "input x4")).to_have_value("0")


def test_teach_downloads_the_latest_words_and_undoes_every_removal(page, voila):
    with bad_network(voila.url, delay=0.1) as slow:
        page.goto(slow.url)
        screen = Screen(page)
        for title in "ABC":
            save_scene(screen, title, "")
        dialog = teach(screen)
        dialog.get_by_label("The title of scene 1").fill("New title")
        dialog.get_by_label("The prompt of scene 1").fill("New prompt")
        first, *_ = json.loads(screen.download("Download").read_text())["scenes"]
        assert (first["title"], first["prompt"]) == ("New title", "New prompt")
        for left in (2, 1):
            dialog.get_by_role("button", name="Remove").first.click()
            expect(dialog.get_by_role("listitem")).to_have_count(left)
        for left in (2, 3):
            screen.press("Undo the removal")
            expect(dialog.get_by_role("listitem")).to_have_count(left)
        expect(dialog.get_by_label("The title of scene 1")).to_have_value("New title")
        page.goto("about:blank")
        page.faults.clear()


def test_a_reload_keeps_the_place_in_a_lecture_and_in_a_worksheet(app, page):
    screen = app()
    save_scene(screen, "First", "")
    screen.tab("Work it out")
    save_scene(screen, "Second", "")
    make_sheet(teach(screen), "week1").get_by_role("button", name="Try it").click()
    page.get_by_label("Your name or student number").fill("Ada")
    page.keyboard.press("Enter")
    page.get_by_label("net input of h1").fill("0.25")
    page.reload()
    expect(page.get_by_label("net input of h1")).to_have_value("0.25")
    screen.press("Back to the lab")

    teach(screen)
    screen.press("Present these in order")
    screen.press("Next scene")
    expect(screen.strip).to_contain_text("2 of 2: Second")
    for _ in range(4):
        page.keyboard.press("PageDown")
    expect(screen.strip).to_contain_text("Phase 3 of 9: what will it give?")
    for _ in range(2):
        page.reload()
        expect(screen.strip).to_contain_text("2 of 2: Second")
        expect(screen.strip).to_contain_text("Phase 3 of 9: what will it give?")
    page.keyboard.press("PageDown")
    expect(screen.strip).not_to_contain_text("what will it give?")
    expect(app().strip).to_contain_text("Ready")  # a new visit begins afresh


def test_every_page_of_a_long_paper_has_its_title(app, page, need, tmp_path):
    screen = app("dataset=xor&hidden=3")
    dialog = teach(screen)
    dialog.get_by_role("combobox", name="One update of").select_option("batch")
    dialog.get_by_label("errors").uncheck()
    dialog.get_by_label("net inputs").uncheck()
    dialog.get_by_label("new weights").check()
    row = make_sheet(dialog, "final", "exam")
    row.get_by_label("Variants").fill("2")
    assert printed_pages(page, row, "papers")[0] == 4
    paper = page.context.new_page()
    paper.set_content(page.locator(".bl-printing").get_attribute("srcdoc"))
    paper.pdf(path=tmp_path / "papers.pdf", prefer_css_page_size=True)
    text = subprocess.check_output([need("pdftotext"), tmp_path / "papers.pdf", "-"], text=True)
    titles = [sheet.partition("\n")[0] for sheet in text.split("\f")[:-1]]
    assert titles == ["final, variant 1"] * 2 + ["final, variant 2"] * 2


def test_what_was_said_of_a_file_goes_when_the_problem_changes(app, page, tmp_path):
    screen = app()
    screen.tab("Try it")
    (tmp_path / "new.csv").write_text("x1,x2\n0,1\n")
    screen.card("try-it").locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    expect(screen.card("try-it")).to_contain_text(
        "Answered 1 row. The network has not been trained"
    )
    screen.pick("AND")
    expect(screen.card("try-it")).not_to_contain_text("Answered")


def test_messages_are_inside_the_window_on_a_long_page(page, voila):
    page.set_viewport_size({"width": 390, "height": 700})
    with bad_network(voila.url) as network:
        page.goto(network.url)
        screen = Screen(page)
        screen.type("Learning rate η, exact value", "fast")
        expect(screen.strip.get_by_role("alert")).to_be_in_viewport(ratio=0.9)

        screen.press("Guide & scenes")
        screen.press("Practise one update by hand")
        page.get_by_label("Your name or student number").fill("Ada")
        page.keyboard.press("Enter")
        expect(page.get_by_label("net input of h1")).to_be_visible()
        network.cut()
        screen.press("Check my answers")
        expect(page.get_by_text("Python is not answering")).to_be_in_viewport(ratio=1)
        expect(screen.button("Check my answers")).to_be_in_viewport()
        page.goto("about:blank")
        page.faults.clear()  # the page has logged its lost connection
