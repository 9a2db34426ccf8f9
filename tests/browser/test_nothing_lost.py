"""What a user has typed, drawn or trained stays until they replace it."""

import json
import re

import numpy as np
import pytest
from driving import Screen, app_server, bad_network, menu, wait_until_kept
from playwright.sync_api import expect
from test_own_work import fill_in, upload
from test_worksheets import Paper, by_hand, read_submission

import backprop_lab as bl

pytestmark = pytest.mark.slow
START = bl.Lab().step.w1


def test_quick_edits_over_a_slow_network_each_reach_their_own_weight(page, voila):
    with bad_network(voila.url, delay=0.1) as network:
        page.goto(network.url)
        screen = Screen(page)
        screen.cell("w1", 0, 0).click()
        expect(screen.explanation).to_contain_text("Weight x1 → h1")
        screen.cell("w1", 1, 1).click()
        page.keyboard.type("0.75\n", delay=70)
        page.keyboard.type("-1.5")  # Enter has gone on to the next
        screen.cell("w1", 0, 1).click()  # as in a spreadsheet, this ends the edit
        page.keyboard.type("2\n")
        screen.card("network").locator(".bl-bias").last.click()
        page.keyboard.type("3\n")
        expect(screen.cell("w2", 2, 0)).to_have_text("3")
        wanted = [[START[0, 0], 2], [START[1, 0], 0.75], [-1.5, START[2, 1]]]
        assert np.array(screen.numbers("w1")) == pytest.approx(np.array(wanted), abs=0.001)
        page.close()


def test_escape_and_close_cancel_an_edit(screen):
    keyboard = screen.page.keyboard
    for keys in (["Escape"], []):
        screen.cell("w1", 0, 0).click()
        keyboard.type("77")
        for key in keys:
            keyboard.press(key)
            expect(screen.root.get_by_label("Weight", exact=True)).to_have_value(
                re.compile("^0.13")
            )
        screen.press("Close")
        expect(screen.explanation).not_to_contain_text("Weight x1")
    screen.cell("w2", 0, 0).click()
    screen.type("Weight", "5")
    expect(screen.cell("w2", 0, 0)).to_have_text("5")
    assert np.array(screen.numbers("w1")) == pytest.approx(START, abs=0.001)


def test_close_cancels_by_keyboard_too_and_passing_over_it_does_not(screen):
    keyboard, box = screen.page.keyboard, screen.root.get_by_label("Weight", exact=True)

    def type_and_tab(row, text):
        screen.cell("w1", row, 0).click()
        keyboard.type(text)
        keyboard.press("Tab")
        expect(screen.button("Close")).to_be_focused()

    for key in ("Enter", "Space"):
        type_and_tab(0, "55")
        keyboard.press(key)
        expect(box).to_have_count(0)
    type_and_tab(1, "66")
    keyboard.press("Shift+Tab")
    expect(box).to_have_value("66")
    keyboard.press("Enter")
    expect(screen.cell("w1", 1, 0)).to_have_text("66")
    type_and_tab(2, "77")
    for name in ("Plot it over time", "Show its equation"):
        expect(screen.button(name)).to_be_visible()
        keyboard.press("Tab")
        expect(screen.button(name)).to_be_focused()
    keyboard.press("Tab")
    expect(screen.cell("w1", 2, 0)).to_have_text("77")
    assert screen.numbers("w1")[0] == pytest.approx(START[0], abs=0.001)


def solved_and_kept(screen):
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    wait_until_kept(screen.page, "epoch 504")


def test_the_kept_copy_stays_until_its_offer_is_answered(app, page):
    solved_and_kept(app("speed=max"))
    screen = app()
    screen.step_an_epoch()
    wait_until_kept(page, "epoch 1")
    screen = app()
    screen.restore("XOR, epoch 504")
    expect(screen.status).to_contain_text("Epoch 504")
    offer = screen.root.get_by_role("region", name="Your last experiment")
    expect(offer).to_have_text(re.compile("still here: XOR, epoch 1Restore"))
    screen.press("No thanks")
    screen = app()
    expect(offer).to_contain_text("Your last experiment is still here: XOR, epoch 504")


def copies_offered(screen):
    menu = screen.root.get_by_label("Experiment to restore")
    expect(menu).to_be_visible()
    return sorted(text.split(" (")[0] for text in menu.locator("option").all_inner_texts())


def test_a_restored_copy_leaves_the_work_that_it_replaces(app, page):
    solved_and_kept(app("speed=max"))
    app("dataset=and").step_an_epoch()
    wait_until_kept(page, "AND, epoch 1")
    screen = app()
    screen.step_an_epoch()
    wait_until_kept(page, "XOR, epoch 1")
    screen.step_an_epoch()  # too late for the regular copy
    screen.restore("XOR, epoch 504")
    expect(screen.status).to_contain_text("Epoch 504")
    expect(screen.root).to_contain_text("Your last experiment is still here: AND")
    screen.press("Restore it")
    expect(screen.button("Problem AND")).to_be_visible()
    screen.step_an_epoch()
    wait_until_kept(page, "AND, epoch 2")
    expect(screen.button("Restore it")).to_have_count(0)
    screen = app()
    assert copies_offered(screen) == ["AND, epoch 2", "XOR, epoch 2", "XOR, epoch 504"]
    screen.restore("XOR, epoch 2")
    expect(screen.status).to_contain_text("Epoch 2 ")


def test_an_opened_file_leaves_the_work_that_it_replaces_and_a_bad_one_adds_no_copy(app, page):
    def open_file(content):
        screen.press("Save & share")
        upload(screen, saved=content)

    screen = app()
    screen.pick("Edit a truth table")
    screen.root.get_by_label("Row 1, target y1").fill("0.5")
    screen.press("Use these data")
    screen.step_an_epoch()
    screen.press("Save & share")
    saved = screen.download("Save").read_bytes()
    screen.press("Close")
    screen.step_an_epoch()
    open_file(saved[:99])
    expect(screen.strip).to_contain_text("damaged")
    screen.step_an_epoch()
    wait_until_kept(page, "epoch 3")
    open_file(saved)  # its data are those that Python has sent already
    expect(screen.status).to_contain_text("Epoch 1 ")
    wait_until_kept(page, "epoch 1")
    screen = app()
    assert copies_offered(screen) == ["Your table, epoch 1", "Your table, epoch 3"]
    screen.restore("Your table, epoch 1")
    expect(screen.status).to_contain_text("Epoch 1 ")
    assert screen.numbers("desired_out") == [[0.5], [1], [1], [0]]


def test_declining_an_open_tabs_copy_does_not_lose_it(app, page, voila):
    solved_and_kept(app("speed=max"))
    other = page.context.new_page()
    other.goto(voila.url)
    Screen(other).press("No thanks")
    expect(other.get_by_role("button", name="No thanks")).to_have_count(0)
    other.wait_for_timeout(300)
    other.close()
    wait_until_kept(page, "epoch 504")
    app().press("Restore it")
    expect(Screen(page).status).to_contain_text("Epoch 504")


def test_the_largest_upload_is_kept_through_a_reload(app, page):
    rows = np.random.default_rng(0).integers(0, 99, (60_000, 30))
    screen = app()
    screen.pick("Upload a file")
    upload(screen, big="\n".join(",".join(map(str, row)) for row in rows.tolist()).encode())
    screen.choose("Use of column 29", "target")
    screen.press("Use these data")
    expect(screen.button("Problem big")).to_be_visible()
    screen.step_an_epoch()
    wait_until_kept(page, "big, epoch 1")
    status = screen.status.inner_text()
    screen = app()
    screen.press("Restore it")
    expect(screen.status).to_have_text(status)
    screen.press("Save & share")
    data = bl.Lab.load(screen.download("Save")).data
    assert len(data) + len(data.test) == 60_000


def test_work_that_the_browser_will_not_keep_is_asked_about_and_can_be_saved(app, page):
    page.add_init_script("indexedDB.open = () => { throw new DOMException('', 'SecurityError'); }")
    screen = app()
    screen.step_an_epoch()
    expect(page.locator("[data-unkept]")).to_have_count(1)
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    screen.press("Save & share")
    assert bl.Lab.load(screen.download("Save")).epoch == 1
    expect(page.locator("[data-unkept]")).to_have_count(0)


def test_arrow_presses_on_hidden_units_leave_a_way_back(app):
    screen = app()
    screen.press("Train")
    screen.wait_for_epoch(30)
    for hidden in range(3, 9):
        screen.slider("Hidden units").press("ArrowRight")
        expect(screen.card("network")).to_contain_text(f"2-{hidden}-1")
        screen.wait_for_epoch(2)
    screen.pause()
    screen.card("error").get_by_role("button", name="hidden 2").click()
    expect(screen.card("network")).to_contain_text("2-2-1")
    assert screen.epoch >= 30


def test_correcting_a_typed_table_keeps_the_weights_and_settings(app):
    screen = app()
    screen.pick("Edit a truth table")
    screen.press("Close")
    screen.pick("AND")
    expect(screen.button("Problem AND")).to_be_visible()
    screen.type("Learning rate", "0.123")
    screen.cell("w1", 0, 0).click()
    screen.page.keyboard.type("0.75\n")
    for row, text, targets in ((1, "1", [1, 0, 0, 1]), (2, "0.5", [1, 0.5, 0, 1])):
        screen.pick("Edit a truth table")
        screen.root.get_by_label(f"Row {row}, target y1").fill(text)
        screen.press("Use these data")
        expect(screen.root.get_by_role("dialog")).to_have_count(0)
        assert np.ravel(screen.numbers("desired_out")).tolist() == targets
        assert screen.numbers("w1")[0] == [0.75]
        expect(screen.root.get_by_role("textbox", name="Learning rate")).to_have_value("0.123")


def test_a_drawing_can_be_added_to_even_after_a_reload(app, page):
    def draw(colour, *places):
        screen.press(colour, exact=False)
        for x, y in places:
            screen.root.locator(".bl-plane").click(position={"x": x, "y": y})

    screen = app()
    screen.pick("Click points")
    draw("Orange", (60, 50), (60, 300))
    draw("Blue", (300, 50), (300, 300))
    screen.press("Use these data")
    expect(screen.root.get_by_role("dialog")).to_have_count(0)
    screen.type("Hidden units", "3")
    expect(screen.card("network")).to_contain_text("2-3-1")
    screen.cell("w2", 0, 0).click()
    page.keyboard.type("0.75\n")
    screen.step_an_epoch()
    wait_until_kept(page, "Your points, epoch 1")
    screen = app()
    screen.press("Restore it")
    expect(screen.button("Problem Your points")).to_be_visible()
    screen.pick("Click points")
    expect(screen.root.locator(".bl-plane circle")).to_have_count(4)
    draw("Blue", (250, 200))
    screen.press("Use these data")
    expect(screen.status).to_contain_text("Epoch 0")
    expect(screen.card("network")).to_contain_text("2-3-1")
    expect(screen.cell("w2", 0, 0)).to_have_text("0.750")
    screen.pick("Click points")
    draw("Green", (200, 20))
    screen.press("Use these data")
    expect(screen.card("network")).to_contain_text("2-3-3")


def handed_in(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    return download.value.path()


def begin(page, url, name):
    page.goto(url)
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Get my numbers").click()


def test_two_tabs_and_two_spellings_share_one_set_of_answers(page, voila):
    newer = page.context.new_page()
    begin(page, f"{voila.url}?worksheet=hand-in&sheet=week1", "Ada")
    page.get_by_label("net input of h1").fill("9")
    begin(newer, f"{voila.url}?worksheet=hand-in&sheet=Week1", "ada")
    newer.get_by_label("net input of h1").fill("1")
    newer.get_by_label("net input of h2").fill("2")
    expect(page.get_by_label("net input of h1")).to_have_value("1")
    page.get_by_label("net input of y1").fill("3")
    for tab in (page, newer):
        expect(tab.get_by_label("net input of y1")).to_have_value("3")
        answers = json.loads(handed_in(tab).read_text())["answers"]
        assert [answers[f"net_{unit}"] for unit in ("h1", "h2", "y1")] == ["1", "2", "3"]


def test_a_misspelt_name_can_be_corrected_with_nothing_lost(page, voila):
    address, paper = f"{voila.url}?worksheet=hand-in", Paper("Ada Lovelase")
    page.goto(address)
    fill_in(page, paper, by_hand(paper))
    page.get_by_label("Your name").fill("Ada Lovelace")
    page.get_by_role("button", name="Download").click()
    page.get_by_role("button", name="correct my name").click()
    for come_back in (lambda: None, page.reload, lambda: begin(page, address, "ada lovelace")):
        come_back()
        script = read_submission(handed_in(page))
        assert (script.student.title(), script.score) == ("Ada Lovelace", 19)


def correct_name(page, name):
    page.get_by_label("Your name").fill(name)
    page.get_by_role("button", name="Get my numbers").click()
    page.get_by_role("button", name="correct my name").click()


def names_and_first_answer(page):
    content = json.loads(handed_in(page).read_text())
    return content["student"], content.get("corrected_name"), content["answers"]["net_h1"]


@pytest.mark.parametrize(
    ("choice", "wanted"),
    [
        ("Go back to the earlier 2 answers", ("Ada Lovelace", None, "1")),
        ("Replace them for good with the 1 answer below", ("Ada Lovelase", "Ada Lovelace", "9")),
    ],
)
def test_a_name_that_has_answers_already_offers_them(page, voila, choice, wanted):
    address = f"{voila.url}?worksheet=hand-in"
    begin(page, address, "Ada Lovelace")
    page.get_by_label("net input of h1").fill("1")
    page.get_by_label("net input of h2").fill("2")
    begin(page, address, "Ada Lovelase")
    page.get_by_label("net input of h1").fill("9")
    correct_name(page, "Ada Lovelace")
    expect(page.get_by_role("alert")).to_contain_text("Ada Lovelace already has 2 answers")
    page.get_by_role("button", name=choice).click()
    expect(page.locator(".bl")).to_contain_text("These numbers are for Ada Lovelace.")
    assert names_and_first_answer(page) == wanted
    begin(page, address, "Ada Lovelace")
    assert names_and_first_answer(page) == wanted


@pytest.mark.parametrize("earlier", ["", "7"])
def test_a_classmates_name_given_by_mistake_is_left_as_it_was(page, voila, earlier):
    address, box = f"{voila.url}?worksheet=hand-in", page.get_by_label("net input of h1")
    if earlier:
        begin(page, address, "1012")
        box.fill(earlier)
    begin(page, address, "1012")
    box.fill("1")
    page.reload()
    expect(box).to_have_value("1")
    correct_name(page, "1021")
    begin(page, address, "1012")
    assert names_and_first_answer(page) == ("1012", None, earlier)
    box.fill("2")
    begin(page, address, "1021")
    assert names_and_first_answer(page) == ("1012", "1021", "1")


def test_answers_kept_by_the_first_release_are_found_and_can_be_cleared(page, voila):
    address = f"{voila.url}?worksheet=hand-in&sheet=Week1"
    begin(page, address, "Bo")
    key = "backprop-lab:worksheet:hand-in:Week1:jo strauss"
    page.evaluate("""(key) => localStorage.setItem(key, '{"net_h1": "0.25"}')""", key)
    begin(page, address, "Jo Strauß")
    page.get_by_label("net input of h2").fill("2")
    page.reload()
    assert names_and_first_answer(page) == ("Jo Strauß", None, "0.25")
    page.get_by_role("button", name="Clear my answers").click()
    page.get_by_role("button", name="Clear them for good").click()
    assert not page.evaluate("Object.keys(localStorage).filter((key) => /:jo /.test(key))")


def test_each_worksheet_of_a_notebook_gets_its_own_name_back(notebook, page):
    notebook("bl.Lab().show('error')", *["bl.Worksheet()"] * 3, "bl.Worksheet('hand-in')")
    sheets, names = page.locator(".bl-worksheet"), ["Ada", "", "Bo", "Cy"]
    page.set_viewport_size({"width": 1500, "height": 5000})
    for number, name in enumerate(names):
        if name:
            sheets.nth(number).get_by_label("Your name").fill(name)
            sheets.nth(number).get_by_role("button", name="Get my numbers").click()
            expect(sheets.nth(number)).to_contain_text(f"These numbers are for {name}.")
    with page.expect_response(
        lambda response: response.request.method == "PUT" and "/contents/" in response.url
    ):
        menu(page, "File", "Save Notebook")
    page.reload()
    for number, name in enumerate(names):
        expect(sheets.nth(number).get_by_label("Your name")).to_have_value(name)


def test_the_next_student_at_a_shared_computer_starts_afresh(page, voila):
    address = f"{voila.url}?worksheet=hand-in"
    begin(page, address, "Ada")
    page.get_by_label("net input of h1").fill("1")
    page.get_by_label("Your name").fill("Bo")
    page.get_by_role("button", name="Get my numbers").click()
    page.get_by_role("button", name="someone else").click()
    expect(page.get_by_label("net input of h1")).to_have_value("")
    page.goto("about:blank")
    page.goto(address)
    expect(page.get_by_label("Your name")).to_have_value("")
    begin(page, address + "&sheet=1", "Ada")
    expect(page.get_by_label("net input of h1")).to_have_value("1")
    page.get_by_role("button", name="Clear my answers").click()
    page.get_by_role("button", name="Clear them for good").click()
    expect(page.get_by_label("Your name")).to_have_value("")
    assert not page.evaluate("Object.keys(localStorage).filter((key) => /:ada/.test(key))")


def test_a_worksheet_can_be_downloaded_after_its_kernel_has_gone(page):
    with app_server() as server:
        paper = Paper("Zoë")
        page.goto(f"{server.url}?worksheet=hand-in")
        fill_in(page, paper, by_hand(paper) | {"change_bias_h2": "oops"})
    page.get_by_role("button", name="Download the file").click()
    expect(page.get_by_role("status")).to_contain_text("1 answer cannot be read")
    assert read_submission(handed_in(page)).score == 18
    expect(page.get_by_role("status")).to_contain_text("Blank or not a number: 1 answer.")
    page.close()
    page.faults.clear()  # its attempts to reconnect
