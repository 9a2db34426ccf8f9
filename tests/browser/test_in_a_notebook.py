"""Getting on with JupyterLab: its keys, its tabs and its saved notebooks."""

import re
import time

import pytest
from driving import PATIENCE, Screen, menu
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_the_notebooks_shortcuts_work_after_a_click(notebook, page, jupyterlab, request):
    screen = notebook("lab = bl.Lab()\nlab.show('error')", "print('ran', lab.epoch)")
    screen.step_an_epoch()
    expect(screen.status).to_contain_text("Epoch 1 ")
    page.keyboard.press("ArrowRight")
    expect(screen.status).to_contain_text("Epoch 2 ")

    page.keyboard.press("Control+s")
    path, deadline = jupyterlab.folder / f"{request.node.name}.ipynb", time.monotonic() + PATIENCE
    while "ran 0" not in path.read_text():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)

    page.keyboard.press("Shift+Enter")  # it runs the cell, which makes a new Lab
    expect(screen.status).to_contain_text("Epoch 0 ")


def test_enter_applies_what_is_typed(notebook, page):
    screen = notebook("bl.Lab()", "bl.Worksheet()")
    screen.type("Learning rate η, exact value", "0.1")
    expect(screen.slider("Learning rate")).to_have_attribute("aria-valuetext", "0.1")
    screen.press("More settings")
    screen.type("Weight decay", "0.01")
    expect(screen.status).to_contain_text("penalty")
    page.get_by_label("Your name").fill("Ada")
    page.keyboard.press("Enter")
    expect(page.locator(".bl-questions")).to_be_visible()


def test_a_lab_rests_behind_another_tab_and_is_paused_on_coming_back(notebook, page):
    screen = notebook("bl.Lab(goal=None, speed=100)")
    screen.press("Train")
    screen.wait_for_epoch(5)
    menu(page, "File", "New Launcher")
    expect(screen.status).to_be_hidden()
    left_at = int(screen.root.locator(".bl-status").text_content().split()[1])
    page.wait_for_timeout(3000)
    page.get_by_role("tab", name="test_a_lab_rests").click()
    expect(screen.button("Train")).to_be_visible()
    assert screen.epoch < left_at + 50


def test_a_saved_notebook_says_to_run_its_cells(notebook, page):
    notebook("bl.Lab().show('error')")
    note = page.get_by_text("run the cells above")
    expect(note).to_be_hidden()
    page.keyboard.press("Control+s")
    menu(page, "Kernel", "Shut Down Kernel")
    page.wait_for_timeout(1000)
    page.reload()
    expect(page.get_by_text("model not found")).to_be_attached()
    expect(page.get_by_text("model not found")).to_be_hidden()
    expect(note).to_be_visible()
    page.faults.clear()  # JupyterLab logs the missing model
    menu(page, "Run", "Run All Cells")
    Screen(page)
    expect(note).to_be_hidden()


def test_a_chart_that_reaches_the_page_before_its_first_drawing_logs_no_error(notebook):
    screen = notebook(
        "from backprop_lab.ui.shell.bqplot_figure import Figure\n"
        "Figure.draw = lambda *given, **named: None  # as if its message were still on the way\n"
        "bl.Lab('xor')"
    )
    screen.page.add_style_tag(content=".bqplot.figure { max-height: 0 }")  # its least height
    screen.press("Step")
    expect(screen.strip).to_contain_text("Phase 1 of 9")
    expect(screen.card("error").locator(".plotarea_background")).to_have_attribute(
        "height", re.compile(r"^\d")
    )


@pytest.mark.parametrize("keys", ["Shift+Enter", "Control+Enter"])
def test_a_cell_can_be_run_from_a_matrix_or_a_box(notebook, page, keys):
    screen = notebook("bl.Lab()", "1")

    def after_a_key_on_the_bench():
        screen.strip.click()
        page.keyboard.press("Escape")
        screen.cell("w1", 0, 0).click()

    def in_a_weights_box():
        screen.cell("w1", 0, 0).click()
        page.keyboard.type("0.5")

    box = screen.root.get_by_role("textbox", name="Learning rate η, exact value")
    for go_there in (after_a_key_on_the_bench, in_a_weights_box, box.click):
        screen.step_an_epoch()
        expect(screen.status).to_contain_text("Epoch 1 ")
        go_there()
        page.keyboard.press(keys)  # it runs the cell, which makes a new Lab
        expect(screen.status).to_contain_text("Epoch 0 ")


def test_a_lab_that_reaches_the_page_before_its_state_still_gets_its_controls(notebook):
    screen = notebook(
        "import time\n"
        "from backprop_lab.ui.shared.web_widget import WebWidget\n"
        "late = []\n"
        "WebWidget.send_state = lambda widget, key: late.append(widget)\n"
        "display(bl.Lab())\n"
        "del WebWidget.send_state\n"
        "time.sleep(4)\n"
        "for widget in late: widget.send_state('state')"
    )
    expect(screen.slider("Learning rate")).to_be_visible()
    screen.press("Step")
    expect(screen.strip).to_contain_text("Phase 1 of 9")


def test_jupyterlab_starts_with_no_error(jupyterlab):
    """A package.json of type "module" above .venv would break the yarn that JupyterLab runs."""
    assert "[E " not in jupyterlab.log.read_text()
