"""A book's example, its conventions and its notation, in the browser."""

import re

import numpy as np
import pytest
from driving import Screen
from playwright.sync_api import expect
from runs import sample

pytestmark = pytest.mark.slow

HAN_KAMBER = sample("worked-examples")["han-kamber"]
TYPED = "1 0 1  1  0.2 −0.3 0.4 0.1 -0.5 0.2 -0.4 0.2  -0.3 -0.2 0.1"


def open_form(screen):
    screen.pick("A worked example")
    dialog = screen.root.get_by_role("dialog", name="A worked example")
    expect(dialog).to_be_visible()
    return dialog, dialog.locator(".bl-grids input")


def paste(box, text):
    box.evaluate(
        """(box, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", text);
          box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        text,
    )


def test_han_and_kambers_example_is_typed_from_nothing_and_read_in_each_notation(screen):
    page, (dialog, boxes) = screen.page, open_form(screen)
    dialog.get_by_label("Layers").fill("3-2-1")
    page.keyboard.press("Tab")
    expect(boxes).to_have_count(15)
    boxes.first.click()
    for k, number in enumerate(TYPED.split()):
        page.keyboard.type(number)
        page.keyboard.press(["Tab", "Enter", "ArrowRight"][k % 3])
    dialog.get_by_label("Learning rate").fill("0.9")
    screen.press("Use this example")
    expect(screen.status).to_have_text("Epoch 0 · ½ SSE 0.1384")

    printed = HAN_KAMBER["expect"]
    hidden, deltas = np.array(printed["activations"][:1]), np.array(printed["deltas"][:1])
    w1 = np.array(printed["new_weights"][0])
    on_screen = {
        "Raizada: patterns in rows": {"hid_act": hidden, "deltas_hid": deltas, "new_w1": w1},
        "Moon: patterns in columns": {
            "Y2": hidden.T,
            "delta1": -deltas.T,
            "new_W1": w1[[3, 0, 1, 2]].T,
        },
        "Nielsen and Ng: z, a, W, b": {
            "a1": hidden.T,
            "delta1": -deltas.T,
            "new_W1": w1[:3].T,
            "new_b1": w1[3:].T,
        },
    }
    screen.show_all()
    for notation, matrices in on_screen.items():
        screen.set_in_menu("Notation", notation)
        expect(screen.matrix(next(iter(matrices)))).to_be_visible()
        for name, figures in matrices.items():
            np.testing.assert_allclose(screen.numbers(name), figures, rtol=0, atol=5.5e-4)

    screen.cell("new_b1", 1, 0).click()
    expect(screen.explanation).to_contain_text("New weight bias → h2")
    expect(screen.explanation).to_contain_text("new_b1 = b1 - eta * db1")
    screen.set_in_menu("Decimals", "9")
    expect(screen.cell("new_b1", 1, 0)).to_have_text(re.compile(r"^0\.1941\d{5}$"))

    screen.pick("XOR")
    _, boxes = open_form(screen)  # it is still there
    expect(boxes.first).to_have_value("1")
    expect(boxes).to_have_count(15)


def test_a_half_typed_example_outlasts_a_change_of_mind_and_a_reload(app):
    screen = app()
    dialog, boxes = open_form(screen)
    paste(boxes.first, "0\t0\n0\t1\n1\t0\n1\t1\n")
    expect(dialog.get_by_label("Patterns", exact=False).first).to_have_value("4")
    paste(dialog.get_by_label("Targets, #1, y1"), "0 1 1 0")
    expect(dialog.get_by_label("Targets, #3, y1")).to_have_value("1")
    dialog.get_by_label("Weights into hidden layer 1, from x2, to h1").fill("0.25")
    screen.page.keyboard.press("ArrowDown")
    screen.page.keyboard.type("-1")
    dialog.get_by_label("Notation", exact=True).select_option("moon")
    expect(dialog.get_by_label("Weights into hidden layer 1, to h1, from x2")).to_have_value("0.25")

    screen.page.reload()
    dialog, _ = open_form(screen := Screen(screen.page))
    expect(dialog.get_by_label("Weights into hidden layer 1, to h1, bias")).to_have_value("-1")
    screen.press("Use this example")
    expect(dialog.get_by_role("alert")).to_contain_text("this cell is empty")
    expect(dialog.get_by_label("Weights into hidden layer 1, to h1, from x1")).to_be_focused()
    screen.press("Start empty")
    expect(dialog.get_by_label("Inputs, #1, x1")).to_have_value("")


def test_the_keys_and_a_typed_weight_follow_the_matrix_as_it_is_written(app):
    screen = app("notation=moon")
    screen.cell("W1", 1, 0).click()
    expect(screen.explanation).to_contain_text("Weight bias → h2")
    screen.matrix("W1").locator("table").press("ArrowRight")
    expect(screen.explanation).to_contain_text("Weight x1 → h2")
    screen.page.keyboard.type("7\n")
    expect(screen.cell("W1", 1, 1)).to_have_text("7")


def test_adam_offers_its_eta_and_the_curve_switches_to_accuracy(app):
    screen = app("dataset=iris&speed=max")
    screen.press("More settings")
    screen.choose("Optimiser", "Adam")
    screen.root.get_by_label("sepal width").uncheck()
    screen.button("Use η = 0.02").first.click()
    expect(screen.root.get_by_role("textbox", name="Learning rate")).to_have_value("0.02")
    screen.press("More settings")
    screen.press("Train")
    expect(screen.status).to_contain_text(re.compile(r"Cross-entropy [\d.]+ · Solved"))
    expect(screen.card("network").locator(".bl-unit.off")).to_contain_text("sepal width")
    screen.choose("Measure by", "Accuracy")
    expect(screen.status).to_contain_text(re.compile(r"Accuracy 9\d\.\d%"))
    blue, orange = screen.colours("error")
    assert blue > 100 and orange > 100
