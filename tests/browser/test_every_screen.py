"""Nothing overflows, and no text is small, clipped or printed over other text."""

import re

import numpy as np
import pytest
from driving import Screen, new_context, wait_until_kept
from looks import faults_on
from playwright.sync_api import expect

from backprop_lab.data.problems.catalogue import PROBLEMS
from backprop_lab.experiment.course import Page
from backprop_lab.formats.course_file import built_in_scenes
from backprop_lab.ui.shared.layout import PAGES

pytestmark = pytest.mark.slow

LAPTOP, PROJECTOR = {"width": 1366, "height": 650}, {"width": 1280, "height": 720}

# Every problem and scene is checked in the view that it opens with. These are checked in all the
# views, because each has a shape that the others lack.
PROBLEM_SHAPES = {
    "and": "no hidden layer",
    "xor": "the smallest hidden layer",
    "encoder-10-5-10": "many inputs and outputs",
    "sine-boundary": "two outputs, and one example per update",
    "han-kamber": "a single example",
    "flower": "many examples, written in columns",
    "spirals": "two hidden layers",
    "three-classes": "softmax in the plane",
    "wave": "regression on one input",
    "hills": "regression on two inputs",
    "iris": "named inputs and classes",
    "digits": "images",
}
SCENE_SHAPES = {
    "by-hand": "one update, phase by phase",
    "encoder": "several outputs",
    "vanishing": "four hidden layers",
    "diverged": "numbers that overflow",
    "unscaled-inputs": "large inputs with long names",
    "overfitting": "a wide layer and a test set",
}


def assert_every_view_looks_right(screen, what, may_scroll=False):
    def look(where):
        assert not faults_on(screen, may_scroll=may_scroll), f"{what}: {where}"

    for page in PAGES:
        screen.turn_to(page)
        look(page)
        if page == Page.WORK_IT_OUT:
            for phase in (
                screen.root.get_by_role("group", name="Phases").get_by_role("button").all()
            ):
                phase.click()
                expect(phase).to_have_attribute("aria-pressed", "true")
                look(phase.inner_text())
            screen.pill("Show all")
            look("Show all")
            screen.press("Show all")


def test_each_shape_is_a_real_problem_or_scene():
    assert (
        PROBLEM_SHAPES.keys() <= PROBLEMS.keys() and SCENE_SHAPES.keys() <= built_in_scenes().keys()
    )


@pytest.mark.parametrize("group", sorted({problem.group for problem in PROBLEMS.values()}))
def test_every_problem_fits_a_laptop(app, page, group):
    page.set_viewport_size(LAPTOP)
    screen = app()
    for name, problem in PROBLEMS.items():
        if problem.group == group:
            screen.pick(re.escape(problem.title))
            screen.train_for_a_moment()
            if name in PROBLEM_SHAPES:
                assert_every_view_looks_right(screen, problem.title)
                screen.tab("Watch")
            else:
                assert not faults_on(screen), problem.title


@pytest.mark.parametrize("group", sorted({scene.group for scene in built_in_scenes().values()}))
def test_every_scene_fits_a_projector(app, page, group):
    page.set_viewport_size(PROJECTOR)
    screen = app("lecture=yes")
    for name, scene in built_in_scenes().items():
        if scene.group == group:
            screen.scene(scene.title)
            expect(screen.strip).to_contain_text(scene.prompt)
            assert not faults_on(screen), scene.title
            screen.train_for_a_moment()
            if name in SCENE_SHAPES:
                assert_every_view_looks_right(screen, scene.title)
            else:
                assert not faults_on(screen), scene.title


@pytest.mark.parametrize(
    ("size", "query"),
    [
        (LAPTOP, "scene=symmetry&hidden=3"),
        (LAPTOP, "dataset=circle&optimizer=adam&notation=nielsen&eta=0.01&extras=squares"),
        (PROJECTOR, "lecture=yes&optimizer=adam&notation=moon&eta=0.05&hidden=3"),
    ],
)
def test_other_networks_and_notations_fit_with_their_studies(app, page, size, query):
    page.set_viewport_size(size)
    screen = app(f"{query}&max_epochs=200")
    screen.train_for_a_moment()
    screen.turn_to("Many starts")
    screen.press("Try 100 starts")
    screen.turn_to("Maps")
    for card in ("map", "start-map"):
        screen.card(card).get_by_role("button", name="Draw the map").click()
        expect(screen.card(card)).to_contain_text("you are here")
    expect(screen.root.get_by_text("Still running").locator("visible=true")).to_have_count(0)
    assert_every_view_looks_right(screen, query)


def test_the_offer_to_restore_covers_nothing(app, page):
    page.set_viewport_size(LAPTOP)
    for name in ("and", "or"):
        app(f"dataset={name}").step_an_epoch()
        wait_until_kept(page, f"{name.upper()}, epoch 1")
    screen = app("dataset=circle")
    expect(screen.button("Restore it")).to_be_visible()
    assert not faults_on(screen)


def test_on_a_phone_the_views_stack_and_a_diagnosis_has_the_whole_width(app, page):
    page.set_viewport_size({"width": 390, "height": 2200})  # bqplot lays out only what is in view
    screen = app("scene=symmetry")
    screen.train_for_a_moment()
    words = screen.strip.locator(".bad p").bounding_box()
    boxes = [screen.card(name).bounding_box() for name in ("network", "surface", "error")]
    assert min(box["width"] for box in [words, *boxes]) > 340
    assert words["y"] + words["height"] <= boxes[0]["y"] < boxes[1]["y"] < boxes[2]["y"]
    screen.press("More settings")
    assert screen.root.evaluate("bench => bench.scrollWidth") <= 390
    screen.press("More settings")
    assert_every_view_looks_right(screen, "a phone", may_scroll=True)


@pytest.mark.parametrize("size", [(820, 1180), (1180, 820)])
def test_on_a_tablet_a_finger_can_hit_a_cell(browser, voila, size):
    viewport = {"width": size[0], "height": size[1]}
    with new_context(browser, viewport=viewport, has_touch=True, is_mobile=True) as tablet:
        page = tablet.new_page()
        page.goto(voila.url)
        screen = Screen(page)
        screen.cell("w2", 1, 0).tap()
        expect(screen.explanation).to_contain_text("Weight h2 → y1")
        targets = screen.root.locator(".bl-matrix tbody td, .bl-transport button").all()
        boxes = [target.bounding_box() for target in targets]
        assert np.min([(box["width"], box["height"]) for box in boxes]) >= 44
        assert not faults_on(screen, may_scroll=True)


def test_the_page_is_compressed(app, page):
    app()
    sent, whole = page.evaluate(
        "['transferSize', 'decodedBodySize'].map((size) =>"
        " performance.getEntriesByType('resource').reduce((sum, each) => sum + each[size], 0))"
    )
    assert 0 < sent < 0.4 * whole


def test_long_names_prices_and_many_classes_fit(app, page):
    page.set_viewport_size(LAPTOP)
    screen, rng = app(), np.random.default_rng(0)
    kinds = [
        f"Greater {colour} woodpecker"
        for colour in ["red", "green", "blue", "grey", "pied", "black"]
    ]
    heads = ["Bill length measured in mm", "Sale price at auction, in dollars", "Kind"]
    rows = [
        f"{k % 6 + rng.normal():.2f}\t{rng.uniform(1e5, 9e5):.0f}\t{kinds[k % 6]}"
        for k in range(90)
    ]
    for target in heads[::-2]:
        screen.pick("Paste")
        screen.root.get_by_label("Cells").fill("\n".join(["\t".join(heads), *rows]))
        # The previous table stays on show until the new one, which has no target yet, is read.
        expect(screen.button("Use these data")).to_be_disabled()
        for head, role in zip(heads, ["number", "number", "categories"]):
            screen.choose(f"Use of {head}", "target" if head == target else role)
        screen.press("Use these data")
        screen.train_for_a_moment()
        assert_every_view_looks_right(screen, target)


def test_the_pager_counts_the_patterns_that_are_on_show(app, page):
    page.set_viewport_size(LAPTOP)
    screen = app("dataset=spirals&notation=moon&decimals=9")
    screen.tab("Work it out")
    for _ in range(2):
        words = screen.root.locator(".bl-pager").inner_text()
        first, last = map(int, re.search(r"(\d+)–(\d+)", words).groups())
        patterns = screen.root.locator(".bl-matrix").last.locator("th[scope=col]")
        assert last - first + 1 == patterns.count() < 5
        screen.press("Later patterns")
        expect(screen.root.locator(".bl-pager")).to_contain_text(f"Patterns {last + 1}–")
