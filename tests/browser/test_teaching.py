"""A teacher makes a course from a book's example, with no Python, and marks a class's work."""

import csv
import re
import zipfile

from driving import COMMAND, Screen, running
from longhand import worked
from looks import faults_on
from playwright.sync_api import expect

from backprop_lab.cli.main import main
from backprop_lab.formats.course_file import read_course
from backprop_lab.teaching.worksheets.paper import Paper


def teach(screen):
    screen.press("Teach")
    return screen.root.get_by_role("dialog", name="Your course")


def save_scene(screen, title, prompt):
    dialog = teach(screen)
    dialog.get_by_label("Title", exact=True).fill(title)
    dialog.get_by_label("Prompt: what to do").fill(prompt)
    screen.press("Save as a scene")
    expect(dialog.get_by_label("Title", exact=True)).to_have_value("")
    dialog.get_by_role("button", name="Close").click()


def make_sheet(dialog, name, purpose="homework"):
    dialog.get_by_label("Name").fill(name)
    dialog.get_by_role("combobox", name="It is for").select_option(purpose)
    dialog.get_by_role("button", name="Make a worksheet from this").click()
    row = dialog.get_by_role("listitem", name=f"worksheet {name}")
    expect(row).to_be_visible()
    return row


def printed_pages(page, row, what):
    row.get_by_role("button", name=f"Print {what}").click()
    frame = page.frame_locator(".bl-printing")
    expect(frame.locator("h1").last).to_have_text(re.compile("key$" if what == "keys" else r"\d$"))
    paper = page.context.new_page()
    paper.set_content(page.locator(".bl-printing").get_attribute("srcdoc"))
    pages = len(re.findall(rb"/Type /Page\b", paper.pdf(prefer_css_page_size=True)))
    text = paper.locator("body").inner_text()
    paper.close()
    return pages, text


def sit(page, student, sheet, **slips):
    page.get_by_label("Your name or student number").fill(student)
    page.get_by_role("button", name="Get my numbers").click()
    paper = Paper(student, sheet)
    answers = worked(paper, **slips)
    for question in paper.questions:
        page.get_by_label(question.label, exact=True).fill(answers[question.key])


def hand_in(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    return download.value.path()


def test_from_a_books_example_to_a_marked_class(app, page, tmp_path):
    screen = app("dataset=han-kamber")
    save_scene(screen, "The network", "What will it answer?")
    screen.tab("Work it out")
    save_scene(screen, "<b>One update", "Say each number first.")
    screen.tab("Watch")
    for _ in range(3):
        screen.step_an_epoch()
    save_scene(screen, "Three epochs on", "Is it closer?")

    dialog = teach(screen)
    screen.press("Move scene 2 up")
    expect(dialog.get_by_label("The title of scene 1")).to_have_value("<b>One update")
    make_sheet(dialog, "week1").get_by_role("button", name="Copy hand-in link").click()
    address = dialog.get_by_label("Link").input_value()
    dialog.get_by_label("the formulas").uncheck()
    dialog.get_by_label("new weights").check()
    exam = make_sheet(dialog, "exam", "exam")
    expect(exam.get_by_role("button", name="Copy")).to_have_count(0)
    exam.get_by_label("Variants").fill("2")
    pages, text = printed_pages(page, exam, "papers")
    assert pages == 2 and "exam, variant 2" in text and "exp(" not in text
    pages, text = printed_pages(page, exam, "keys")
    assert pages == 2 and "new weight h1 → y1" in text

    page.reload()
    screen = Screen(page)
    dialog = teach(screen)
    dialog.get_by_role("listitem", name="scene 3").get_by_role("button", name="Remove").click()
    screen.press("Undo the removal")
    expect(dialog.get_by_role("listitem", name="scene 3")).to_be_visible()
    course = tmp_path / "course.json"
    course.write_bytes(screen.download("Download").read_bytes())
    page.set_viewport_size({"width": 1280, "height": 720})
    screen.press("Present these in order")
    expect(screen.strip).to_contain_text("1 of 3: <b>One update")
    expect(screen.strip).to_contain_text("Phase 1 of 9: what will it give?")
    for _ in range(18):
        page.keyboard.press("PageDown")
    expect(screen.strip).to_contain_text("2 of 3: The network")
    page.keyboard.press("PageDown")
    screen.wait_for_epoch(4)
    page.keyboard.press("PageDown")
    expect(screen.strip).to_contain_text("3 of 3: Three epochs on. Is it closer?")
    assert screen.epoch == 3 and not faults_on(screen)

    sheet = read_course(course).sheet_named("week1")
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        for student, slips in (("00123456", {}), ("Zoë", {"error_y1": lambda v, _: -v})):
            page.goto(address)
            sit(page, student, sheet, **slips)
            archive.write(hand_in(page), f"{student}_assignsubmission_file_/work.json")
    assert main(["mark", str(tmp_path / "class.zip"), "--sheet", str(course)]) == 0
    rows = csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines())
    marks = [(row["student"], row["mark"], row["mistakes"], row["flag"]) for row in rows]
    assert marks == [("00123456", "21", "", ""), ("Zoë", "20", "sign", "")]


def test_a_full_room_serves_the_teachers_course_and_practice_takes_no_seat(page, tmp_path):
    course = tmp_path / "course.json"
    course.write_text(
        """{"format": "backprop-lab course", "version": 2,
        "scenes": [{"title": "Ours", "dataset": "circle"}],
        "worksheets": [{"sheet": "week1", "purpose": "homework", "dataset": "hagan",
        "ask": ["net", "activation"]}, {"sheet": "final", "purpose": "exam"}]}"""
    )
    serve = [*COMMAND, "serve", "--host", "127.0.0.1", "--port", "0", "--students", "1"]
    with running([*serve, "--scenes", str(course)], r"http\S*worksheet=hand-in\S*(?=\n)") as server:
        page.goto(server.url.partition("&")[0])
        screen = Screen(page)
        screen.press("Guide & scenes")
        expect(screen.root.locator(".bl-choices button").first).to_have_text("Ours")
        expect(screen.button("final", exact=False)).to_have_count(0)
        printed = server.log.read_text()
        assert "Not published: the exam “final”" in printed and "sheet=final" not in printed
        screen.press("Practise week1")
        page.get_by_label("Your name or student number").fill("Ada")
        page.keyboard.press("Enter")
        expect(page.get_by_label("net input of h1")).to_be_visible()
        screen.press("Back to the lab")
        make_sheet(teach(screen), "quiz").get_by_role("button", name="Copy practice link").click()
        assert server.url.partition("&")[0] in screen.root.get_by_label("Link").input_value()

        page.goto("about:blank")
        page.wait_for_timeout(500)
        page.goto(server.url)
        sit(page, "Ada", read_course(course).sheets[0])
        page.get_by_label("net input of h1").fill("0.5.1")
        page.get_by_role("button", name="Download the file").click()
        expect(page.get_by_text("? not a number")).to_be_visible()
        expect(page.get_by_role("status")).to_contain_text("Not saved yet")
        assert '"0.5.1"' in hand_in(page).read_text()


def test_a_course_is_made_in_a_notebook_too(notebook, page):
    screen = notebook("bl.Lab('hagan')")
    save_scene(screen, "Hagan", "")
    make_sheet(teach(screen), "week1").get_by_role("button", name="Try it").click()
    page.get_by_label("Your name or student number").fill("Ada")
    page.keyboard.press("Enter")
    screen.press("Show the worked solution")
    expect(screen.root.locator(".bl-question small")).to_have_count(17)
