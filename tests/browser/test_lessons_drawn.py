import json
import re

import pytest
from driving import open_notebook
from playwright.sync_api import expect

from backprop_lab.formats.lesson_file import NOTEBOOKS

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("lesson", sorted(path.name for path in NOTEBOOKS.glob("0*.ipynb")))
def test_every_widget_and_formula_is_drawn(lesson, page, jupyterlab):
    page.set_viewport_size({"width": 1280, "height": 14000})  # it draws only what is in view
    open_notebook(page, jupyterlab, lesson)
    assert_all_is_drawn(page, lesson)


def assert_all_is_drawn(page, lesson):
    cells = json.loads((NOTEBOOKS / lesson).read_text("utf-8"))["cells"]
    widgets = sum("[Live in a running notebook" in str(cell.get("outputs")) for cell in cells)
    prose = "".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    formulas = len(re.findall(r"\$\$.+?\$\$|\$.+?\$", prose, flags=re.S))

    expect(page.locator(".bl")).to_have_count(widgets, timeout=90_000)
    expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=90_000)
    for bench in page.locator(".bl").all():
        expect(bench.get_by_role("status").or_(bench.get_by_label("Your name"))).to_be_visible()
        expect(bench.get_by_role("button", name="Pause")).to_have_count(0)
        for chart in bench.locator(".bl-card:not(.bl-blank) .bqplot.figure").all():
            # Before any training, the error chart has only its axes.
            untrained = chart.evaluate("chart => chart.closest('.bl-card-error') !== null")
            drawn = ".tick" if untrained else "path.line, path.dot, image"
            expect(chart.locator(drawn).first).to_be_attached()
            assert chart.bounding_box()["height"] > 120
    expect(page.locator(".jp-MarkdownCell mjx-container")).to_have_count(formulas)
    expect(
        page.locator("mjx-merror, [data-mime-type='application/vnd.jupyter.stderr']")
    ).to_have_count(0)
