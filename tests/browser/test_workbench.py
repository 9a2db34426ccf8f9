import re

import numpy as np
import pytest
from driving import Screen
from playwright.sync_api import expect

import backprop_lab as bl

ON_SCREEN = {"rel": 0.05, "abs": 1e-9}  # two significant figures at the least


ON_WATCH = ("w1", "w2", "hid_act", "out_act", "deltas_out", "deltas_hid", "dw1", "dw2")


def assert_shows(screen, step, names=None):
    for name in names or step.matrices:
        expect(screen.matrix(name)).to_be_visible()
        shown = np.array(screen.numbers(name))
        assert shown == pytest.approx(step.matrices[name], **ON_SCREEN), name


def test_training_to_the_goal_shows_the_cores_numbers_and_draws_the_charts(screen):
    lab = bl.Lab()
    assert_shows(screen, lab.step, ON_WATCH)
    assert screen.colours("error")[0] < 400  # only the goal line
    screen.choose("Speed", "200 epochs/s")
    screen.press("Train")
    expect(screen.status).to_have_text("Epoch 504 · SSE 0.0099 · Solved")
    expect(screen.button("Train")).to_be_visible()
    lab.advance(504)
    assert_shows(screen, lab.step, ON_WATCH)
    assert screen.colours("error")[0] > 900
    assert min(screen.colours("surface")) > 5000 and min(screen.colours("network")) > 300
    screen.press("Train")
    screen.wait_for_epoch(520)
    screen.press("Reset")
    expect(screen.status).to_have_text("Epoch 0 · SSE 1.0120")


def test_each_slider_acts_in_mid_run(screen):
    screen.press("Train")
    screen.wait_for_epoch(5)
    screen.slider("Learning rate").press("ArrowLeft")
    expect(screen.root.get_by_role("textbox", name="Learning rate")).to_have_value("0.7")
    screen.slider("Momentum").fill("50")
    expect(screen.card("error")).to_contain_text("α 0.5")
    screen.wait_for_epoch(screen.epoch + 5)
    screen.pause()
    screen.show_all()
    expect(screen.matrix("downhill2")).to_be_visible()
    downhill, last, change = (np.array(screen.numbers(n)) for n in ("downhill2", "dw2_last", "dw2"))
    assert change == pytest.approx(
        0.7 * downhill + 0.5 * last, abs=0.08 * np.abs([downhill, last]).max()
    )

    screen.tab("Watch")
    screen.press("Train")
    screen.slider("Hidden units").fill("5")
    expect(screen.card("network")).to_contain_text("2-5-1")
    expect(screen.card("error").get_by_role("button", name=re.compile("hidden 2"))).to_be_visible()
    screen.wait_for_epoch(10)
    screen.pause()
    lab = bl.Lab(hidden=5, eta=0.7, alpha=0.5)
    lab.advance(screen.epoch)
    screen.show_all()
    assert_shows(screen, lab.step)


def test_a_bad_value_gets_a_message_and_changes_nothing(app):
    screen = app()
    screen.step_an_epoch()
    screen.type("Momentum", "1,5")
    expect(screen.strip).to_contain_text("momentum α (alpha) must be a number from 0 up to")
    expect(screen.root.get_by_role("textbox", name="Momentum")).to_have_value("0.8")
    assert screen.epoch == 1


def test_step_walks_through_an_update_with_equation_explanation_and_diagram_in_view(screen):
    screen.page.set_viewport_size({"width": 1366, "height": 650})
    screen.root.evaluate("bench => bench.scrollIntoView()")
    results = "winp_into_hid hid_act winp_into_out out_act output_error deltas_out deltas_hid dw1"
    for phase, result in enumerate([*results.split(), "new_w1"], 1):
        screen.press("Step")
        expect(screen.strip).to_contain_text(f"Phase {phase} of 9")
        lit = screen.root.locator(f'.bl-matrix.lit[data-name="{result}"]')
        for part in (screen.button("Step"), lit, screen.explanation.locator(".bl-sum")):
            expect(part).to_be_in_viewport(ratio=1)
        flows = {1: ("up", 2), 3: ("up", 2), 7: ("down", 1)}
        way, links = flows.get(phase, ("up", 0))
        expect(screen.card("network").locator(f"line.{way}")).to_have_count(links)
    for key in ["ArrowLeft", "PageUp", "PageUp", "PageDown"]:
        screen.page.keyboard.press(key)
    expect(screen.strip).to_contain_text("Phase 7 of 9")
    screen.pill("Show all")
    expect(screen.cell("dw1", 0, 0)).to_have_text("?")


def test_asking_a_number_moves_nothing_and_its_sources_can_be_followed_by_keyboard(screen):
    def places():
        parts = screen.cell("deltas_hid", 1, 0), screen.card("surface"), screen.strip
        return [part.bounding_box() for part in parts]

    before, keyboard = places(), screen.page.keyboard
    screen.cell("deltas_hid", 1, 0).click()
    expect(screen.explanation).to_contain_text("Delta of h1, pattern 0 1")
    expect(screen.explanation).to_contain_text(f"{bl.Lab().step.deltas_hid[1, 0]:.4g}")
    expect(screen.cell("deltas_out", 1, 0)).to_have_class("source")
    assert places() == before

    sources = screen.explanation.locator(".bl-number")
    sources.first.focus()
    for title in ("Delta of y1", "Error of y1", "Target"):
        keyboard.press("Enter")
        expect(screen.explanation).to_contain_text(title)
        expect(screen.explanation if title == "Target" else sources.first).to_be_focused()
    expect(screen.strip).to_contain_text("Phase 5 of 9")

    screen.tab("Watch")
    screen.card("network").locator(".bl-unit").last.click()
    expect(screen.explanation).to_contain_text("Activity of y1")
    screen.matrix("w1").locator("table").focus()
    for key, weight in (("Enter", "x1 → h1"), ("ArrowDown", "x2 → h1")):
        keyboard.press(key)
        expect(screen.explanation).to_contain_text(f"Weight {weight}")


def test_enter_after_a_weight_goes_on_to_the_next(screen):
    screen.cell("w1", 1, 1).click()
    screen.page.keyboard.type("1\n2\n3\n-4\n")
    expect(screen.explanation).to_contain_text("Weight h2 → y1")
    expect(screen.matrix("w2").locator("table")).to_be_focused()
    assert [*np.ravel(screen.numbers("w1"))[3:], screen.numbers("w2")[0][0]] == [1, 2, 3, -4]


def test_a_matrix_that_is_cut_short_leads_on_to_the_rest(app):
    screen = app("dataset=spirals")
    screen.matrix("w1").get_by_role("button", name="More columns").click()
    shown = screen.matrix("w1").locator("th[scope=col]")
    expect(shown.first).not_to_have_text("h1")
    first = int(shown.first.inner_text()[1:]) - 1
    wanted = bl.Lab("spirals").step.w1[:, first : first + shown.count()]
    assert np.array(screen.numbers("w1")) == pytest.approx(wanted, **ON_SCREEN)


def test_rewinding_and_typing_a_weight(screen):
    screen.choose("Speed", "full speed")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    screen.slider("Timeline").fill("350")
    expect(screen.strip).to_contain_text("Looking back at epoch 350 of 504")
    screen.cell("w2", 2, 0).click()
    expect(screen.explanation).to_contain_text("Weight bias → y1")
    screen.page.keyboard.type("-2.5\n")
    expect(screen.cell("w2", 2, 0)).to_have_text("−2.500")
    lab = bl.Lab()
    lab.advance(350)
    lab.set_weight("w2", 2, 0, -2.5)
    assert_shows(screen, lab.step, ON_WATCH)
    screen.card("error").get_by_role("button", name="ghost").click()
    expect(screen.status).to_contain_text("Epoch 504")


def test_the_pictures_of_what_is_learnt(screen):
    screen.choose("Speed", "full speed")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    for tab, cards in (
        ("Hidden units", "units hidden"),
        ("Error surface", "landscape gradients"),
        ("Scores", "outputs confusion"),
    ):
        screen.turn_to(tab)
        for card in cards.split():
            expect(screen.card(card).locator(".axis, canvas").first).to_be_attached()
            assert screen.colours(card)[0] > 60, card


def test_a_diagnosis_and_its_remedy(app):
    screen = app("scene=symmetry&speed=1000")
    screen.press("Train")
    expect(screen.strip).to_contain_text("h1 and h2 have the same weights")
    screen.press("Start again with weight range = 0.5")
    expect(screen.status).to_contain_text("Solved")


def test_a_run_that_blows_up_says_so(app):
    screen = app("scene=diverged")
    screen.press("Train")
    expect(screen.status).to_contain_text("Diverged")
    for tab in ("Hidden units", "Error surface", "Scores", "Work it out", "Watch"):
        screen.turn_to(tab)
    assert not re.search("NaN|nan|Infinity|went wrong", screen.root.inner_text())


def test_big_matrices_are_heat_maps_with_values_on_hover(app):
    screen = app("dataset=digits")
    screen.show_all()
    screen.matrix("w2").locator("canvas").hover(position={"x": 1, "y": 1})
    tip = screen.matrix("w2").locator(".bl-heat-map").get_attribute("data-tip")
    assert float(tip.replace("−", "-").removeprefix("h1, y1:")) == pytest.approx(
        bl.Lab("digits").step.w2[0, 0], **ON_SCREEN
    )
    screen.press("Later patterns")
    expect(screen.root).to_contain_text("Patterns 6–10 of the 32")


def test_axis_labels_follow_the_problem(app):
    screen = app()
    screen.pick("Iris")
    expect(screen.card("confusion").locator(".tick", has_text="versic")).to_have_count(2)
    expect(screen.card("error").locator(".tick").last).to_have_text("1")


def test_a_hundred_starts_and_a_click_on_the_map(app):
    screen = app()
    screen.turn_to("Many starts")
    screen.press("Try 100 starts")
    expect(screen.card("starts")).to_contain_text("89% solved (95% interval 81% to 94%)")
    screen.card("starts").locator("path.line").nth(11).dispatch_event("click")
    expect(screen.status).to_have_text(re.compile(r"Epoch 10000 · SSE 0.50\d+ · Out of epochs"))
    for seed in ("12", "11"):
        screen.root.get_by_label("Seed", exact=True).select_option(seed)
        expect(screen.status).to_contain_text("Solved" if seed == "12" else "Out of epochs")
    assert min(screen.colours("starts")) > 100 and screen.colours("histogram")[0] > 1000

    screen.turn_to("Maps")
    card = screen.card("map")
    card.get_by_role("button", name="Draw the map").click()
    card.get_by_role("button", name="Cancel").click()
    expect(card).to_contain_text("Cancelled")
    card.get_by_role("button", name="Draw the map").click()
    expect(card.get_by_role("button", name="Cancel")).to_be_visible()
    expect(card.get_by_role("button", name="Draw the map")).to_be_visible()
    study = bl.Lab(seed=11).study("map")
    run = next(
        k for k in np.flatnonzero(study.solved) if study.column[k] > 50 and study.row[k] > 20
    )
    box = card.locator("image").bounding_box()
    across, up = (study.column[run] + 0.5) / 64, (study.row[run] + 0.5) / 64
    screen.page.mouse.click(box["x"] + across * box["width"], box["y"] + (1 - up) * box["height"])
    expect(screen.status).to_have_text(
        re.compile(f"Epoch {study.results.epochs[run]} · .* · Solved")
    )

    card.get_by_role("application").press("ArrowDown")
    momentum = screen.root.get_by_role("textbox", name="Momentum")
    expect(momentum).to_have_value(f"{study.alpha[run - 64]:g}")

    starts = screen.card("start-map")
    starts.get_by_role("button", name="Draw the map").click()
    starts.get_by_role("button", name="Zoom in").click()
    expect(starts.locator(".tick", has_text="−10")).to_have_count(0)


def test_a_learners_rule_is_set_against_the_true_one(notebook):
    screen = notebook("bl.Lab(rule=bl.mistakes.factor_two).show('matrices', controls=[])")
    expect(screen.root).to_contain_text("differs")
    assert np.array(screen.numbers("dw2")) == pytest.approx(
        2 * np.array(screen.numbers("true_dw2")), **ON_SCREEN
    )
    expect(screen.root.get_by_role("slider")).to_have_count(0)


def test_two_views_of_one_lab_and_a_second_lab(notebook, page):
    first = notebook(
        "lab = bl.Lab()\nlab.show('error')",
        "lab.show('network')",
        "bl.Lab('and').show('error')",
        "lab.advance(7)",
    )
    second, other = Screen(page, 1), Screen(page, 2)
    expect(first.status).to_contain_text("Epoch 7 ")
    first.press("Train")
    second.wait_for_epoch(20)
    second.pause()
    expect(first.status).to_have_text(second.status.inner_text())
    assert other.epoch == 0
    other.press("Step")
    page.keyboard.press("PageDown")
    expect(other.status).to_contain_text("Epoch 2 ")
    expect(first.status).to_have_text(second.status.inner_text())


def test_lecture_mode_hides_each_result_until_the_next_click(app, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    screen = app("lecture=yes")
    for phase in range(9):
        page.keyboard.press("PageDown")
        expect(screen.strip).to_contain_text(f"Phase {phase + 1} of 9: what will it give?")
        expect(screen.root.locator(".bl-matrix.lit tbody td").first).to_have_text("?")
        expect(screen.explanation.locator(".bl-sum")).to_have_text("What will it be?")
        page.keyboard.press("PageDown")
        expect(screen.root.locator(".bl-matrix.lit tbody td").first).to_have_text(re.compile(r"\d"))
        assert screen.root.bounding_box()["height"] <= 720, phase
    screen.turn_to("Hidden units")
    expect(screen.card("hidden")).to_be_visible()
    screen.press("Leave lecture mode")
    expect(screen.button("Save & share")).to_be_visible()


def test_ticks_that_appear_later_have_their_labels(app):
    screen = app("speed=max")
    screen.press("Train")
    expect(screen.status).to_contain_text("Solved")
    screen.press("Log")
    screen.turn_to("Maps")
    screen.button("Draw the map").first.click()
    for card, ticks in (
        ("error", "0 200 400 600 0.001 0.01 0.1 1 10"),
        ("map", "0.1 1 10 0 0.2 0.4 0.6 0.8 1"),
    ):
        screen.page.wait_for_timeout(500)
        expect(screen.card(card).locator(".tick")).to_have_text(ticks.split())
