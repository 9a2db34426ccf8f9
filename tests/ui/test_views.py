"""Workbenches, and the requests that the page sends them, without a browser."""

import base64
import gc
import io
import json
import random
import re
import weakref
from unittest.mock import patch

import bqplot
import ipywidgets
import numpy as np
import pytest
from ipywidgets.widgets.widget import _instances
from PIL import Image
from viewing import descendants, inside, run_frames, said, sent, widget_of

import backprop_lab as bl
from backprop_lab.data.problems.catalogue import PROBLEMS
from backprop_lab.experiment.studies import JobState
from backprop_lab.formats.course_file import built_in_scenes
from backprop_lab.ui.many_runs.study_charts import time_left
from backprop_lab.ui.shared.layout import PAGES
from backprop_lab.ui.shared.web_widget import WebWidget
from backprop_lab.ui.shell.bqplot_figure import to_png
from backprop_lab.ui.shell.panels import PANELS


@pytest.fixture(scope="module")
def everything():
    lab = bl.Lab()
    views = [lab.show(*PANELS[:-1]), lab.show(lecture=True), lab.show("network", "matrices")]
    yield lab, views
    for view in views:
        view.close()


def shape_of(keywords):
    """The properties of a run that decide which pictures are drawn, and how."""
    lab = bl.Lab(**keywords)
    data, sizes = lab.data, lab.network.sizes
    kind = data.labels is None, data.image_shape, data.test is None, len(data) == 1
    return kind, min(sizes[0], 3), min(len(sizes), 4), sizes[-1] == 1


RUNS = {name: {"dataset": name} for name in PROBLEMS}
RUNS |= {name: bl.scene(name) for name in built_in_scenes()}
# One run of each shape is enough. The cases after those are about extreme numbers.
CASES = {name: RUNS[name] for name in {shape_of(RUNS[name]): name for name in RUNS}.values()}
CASES |= {name: RUNS[name] for name in ("saturated", "dead-units", "diverged")}
CASES |= {
    "one of everything": {"dataset": bl.Dataset([[3.0]], [[3.0]]), "hidden": 1},
    "zeros": {
        "dataset": bl.Dataset([[0, 0]], [[0]]),
        "weight_range": 0,
        "output": "linear",
        "goal": 0,
    },
    "explodes at once": {"dataset": "wave", "eta": 1e99, "activation": "relu", "hidden": (3, 3, 3)},
    "huge weights": {
        "dataset": "hills",
        "weight_range": 1e90,
        "activation": "linear",
        "hidden": (2, 2, 2),
    },
    "adam, in columns, explodes": {
        "dataset": "wave",
        "optimizer": "adam",
        "notation": "nielsen",
        "eta": 1e99,
        "activation": "leaky_relu",
        "l1": 1,
    },
    "accuracy": {"dataset": "moons", "measure": "accuracy", "biases": "none", "inputs_off": "x1"},
    "a rule": {"dataset": "xor", "rule": bl.mistakes.sign},
}


def as_json(state):
    plain = {key: value for key, value in state.items() if not isinstance(value, bytes)}
    return json.dumps(plain, allow_nan=False)


@pytest.mark.parametrize("case", CASES)
def test_whatever_the_run_the_page_gets_only_what_it_can_draw(everything, case):
    lab, views = everything
    lab.open(**CASES[case])
    moves = [lambda: None, lambda: lab.advance(40 if len(lab.data) < 500 else 2)]
    moves.append(lambda: views[0].answer("select", [["change", 0, 0, 0]]))
    moves.append(lambda: views[0].answer("plot", [[[["delta", 0, 0, 0], 0]]]))
    moves.append(lambda: inside(lab).go_to(0, 4))
    if not lab.rule:
        moves.append(lambda: lab.study("starts", max_epochs=2, compare=False))
    for move in moves:
        move()
        for view in views:
            view.answer("ping", [])
            assert not view.viewer.view.notice
            assert sent(view, "status")["text"].startswith(f"Epoch {lab.epoch} ")
        for widget in (widget for view in views for widget in descendants(view)):
            if isinstance(widget, WebWidget):
                assert not re.search(r"\b(nan|inf)\b", as_json(widget.state))
            elif isinstance(widget, bqplot.Figure):
                for axis in widget.axes:
                    assert -np.inf < axis.scale.min < axis.scale.max < np.inf


def test_a_bitmap_becomes_a_png_with_its_first_row_lowest():
    pixels = np.random.default_rng(0).integers(0, 256, (3, 5, 4), dtype=np.uint8)
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(to_png(pixels)))), pixels[::-1])


def test_frames_and_restarts_make_no_new_widgets():
    view = (lab := bl.Lab()).show()

    def play(rng):
        for _ in range(3):
            for page in PAGES:
                lab.configure(hidden=rng.randrange(6), seed=rng.randrange(9))
                lab.advance(3)
                view.answer("choose_page", [page])
        return len(_instances)

    assert play(random.Random(0)) == play(random.Random(0)) and not view.viewer.view.notice


def test_a_closed_view_is_freed_with_all_its_widgets():
    lab, before = bl.Lab(), set(_instances)
    view = lab.show()
    for request in (["forward"], ["reset"], *(["choose_page", page] for page in PAGES), ["clear"]):
        view.answer(request[0], request[1:])
    sheet = bl.Worksheet()
    views = [weakref.ref(view), weakref.ref(sheet)]
    view.close(), sheet.close()
    del view, sheet
    gc.collect()
    assert set(_instances) == before and [ref() for ref in views] == [None, None]
    lab.advance(1)


def test_a_closed_panel_lets_go_of_its_lab():
    before, runs = set(_instances), {}
    for panel in PANELS:
        lab = bl.Lab()
        runs[panel] = weakref.ref(lab.snapshot.timeline)
        lab.show(panel).close()
    del lab
    gc.collect()
    assert set(_instances) == before and not [panel for panel, run in runs.items() if run()]


def test_only_the_chosen_panels_and_controls_are_built():
    view = bl.Lab().show("matrices", "error", controls=["eta"])
    classes = {name for widget in descendants(view) for name in widget._dom_classes}
    assert {name for name in classes if name.startswith("bl-card-")} == {"bl-card-error"}
    assert "bl-matrices" in classes and not classes & {"bl-picker", "bl-settings"}
    assert not sent(view, "files")["has_menu"]  # that widget is there only to keep the user's work
    assert [slider["name"] for slider in sent(view, "sliders")["sliders"]] == ["eta"]


def test_two_views_agree_after_next_pattern_but_keep_their_own_controls():
    lab = bl.Lab()
    first, second = lab.show("network"), lab.show("network")
    (button,) = sent(first, "caption")["controls"]
    first.answer(button["request"][0], button["request"][1:])
    first.answer("set_step_size", ["phase"])
    run_frames(second)
    note = "Each square is what a unit answers. Values are for pattern 0 1."
    assert sent(first, "caption")["note"] == sent(second, "caption")["note"] == note
    assert (sent(first, "transport")["by"], sent(second, "transport")["by"]) == ("phase", "epoch")
    assert not sent(first, "clock")["awake"]  # or the two would wake each other for ever


def test_a_request_acts_on_what_it_names_though_the_run_has_moved_on():
    lab = bl.Lab(**bl.scene("symmetry"))
    lab.advance(100)
    view = lab.show("error")
    run_frames(view)
    remedy, *values = json.loads(json.dumps(said(view)["button"]["request"]))
    lab.set_weight("w1", 0, 0, 3)  # the diagnosis is no longer true
    view.answer(remedy, values)
    lab.advance(1000)
    assert lab.outcome == "solved" and lab.weight_range == (-0.5, 0.5)

    ghost = lab.ghosts[0].number
    for _ in range(2):  # a double click
        view.answer("return_to", [ghost])
    assert (lab.epoch, lab.weight_range) == (100, (0.5, 0.5))


def test_a_rule_that_fails_in_mid_run_pauses_and_shows_its_line():
    def rule(weights, patterns, targets, eta, alpha, last):
        assert not last[0].any(), "oops"
        return bl.mistakes.correct(weights, patterns, targets, eta, alpha, last)

    view = (lab := bl.Lab(rule=rule)).show()
    view.answer("play", [])
    run_frames(view)
    assert "Your rule failed at its line" in said(view)["text"]
    assert not lab.running and not sent(view, "transport")["running"]
    view.answer("reset", [])
    assert said(view)["tone"] != "error"


def test_a_setting_can_be_linked_to_a_widget_both_ways():
    lab, rate, size = bl.Lab(), ipywidgets.FloatSlider(), ipywidgets.IntSlider()
    ipywidgets.link((lab, "eta"), (rate, "value"))
    ipywidgets.link((lab, "hidden"), (size, "value"))
    rate.value, size.value = 0.5, 3
    assert lab.eta == 0.5 and lab.network.sizes == [2, 3, 1]
    lab.open("parity")
    assert (rate.value, size.value) == (0.5, 5)


def paste(view, rows):
    text = "\n".join(" ".join(map(str, row)) for row in rows)
    view.answer("receive", [0, base64.b64encode(text.encode()).decode()])
    view.answer("add_file", ["Pasted cells", 0, 1])
    view.answer("set_role", [2, "target"])
    assert view.answer("use_upload", []) == ""


def test_a_corrected_paste_keeps_the_settings_and_another_table_does_not():
    view, rows = (lab := bl.Lab()).show(), [[k, k % 7, 1000 * k] for k in range(40)]
    paste(view, rows)
    lab.eta = 0.0123
    paste(view, [[1, 2, 3], *rows[1:]])
    assert lab.eta == 0.0123 and 3 in [*lab.data.targets, *lab.data.test.targets]
    paste(view, [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]])
    lab.advance(2000)
    assert lab.outcome == "solved" and len(lab.ghosts[-1].plan.source) == 40


def test_correcting_a_typo_brings_back_the_settings_that_it_ruled_out(same):
    def after_typing(*targets):
        view = (lab := bl.Lab(eta=0.5)).show("error")
        lab.set_weight("w1", 0, 0, 0.75)
        for target in targets:
            table = view.answer("typed_table", [])
            table["rows"][0][2] = target
            assert view.answer("use_typed", [table["rows"], 2]) == ""
        return lab

    assert after_typing("11").output == "linear"
    corrected, direct = after_typing("11", "12", "1"), after_typing("1")
    assert not corrected.settings.differences(direct.settings)
    assert same(corrected.step.new_weights, direct.step.new_weights)


def test_a_drawing_corrected_as_a_table_is_still_a_drawing():
    view = (lab := bl.Lab()).show("error")
    view.answer("use_points", [[[0, 0, 0], [1, 1, 1], [1, 0, 1]]])
    lab.hidden = 3
    view.answer("use_typed", [[["-1", "0", "0"], ["1", "1", "1"], ["1", "0", "1"]], 2])
    points = view.answer("drawn_points", [])
    view.answer("use_points", [[*points, [0, 1, 0]]])
    assert lab.data.patterns[:, 0].tolist() == [-1, 1, 1, 0] and lab.hidden == 3


def test_points_keep_the_colours_that_they_were_drawn_in():
    view = bl.Lab().show("error")
    view.answer("use_points", [points := [[0, 0, 1], [1, 1, 2]]])
    assert view.answer("drawn_points", []) == [tuple(point) for point in points]


def test_other_sizes_are_tried_only_on_request_and_a_study_says_how_long_is_left():
    view = (lab := bl.Lab(max_epochs=60)).show("by-hidden")
    view.answer("begin_study", ["starts"])
    run_frames(view)
    study = lab.snapshot.studies["starts"]
    assert study.finished and list(study.by_hidden) == [2]
    view.answer("compare_sizes", [])
    run_frames(view)
    assert [study.by_hidden[size].finished for size in (1, 2, 3, 4, 6, 8)] == [True] * 6

    job = JobState().after_a_turn(0.1, 0, 0.9).after_a_turn(0.2, 1, 2)
    assert time_left(job) == ": up to 10 s more"
    assert job.after_a_turn(0.25, 600, 600.1).seconds_left < 10  # ten minutes out of sight


def replies(view, action, *values):
    """The messages that a request brings, each with the kind of widget that sends it."""
    clock = widget_of(view, "clock")
    messages = []
    with patch.object(ipywidgets.Widget, "_send", lambda *call, **_: messages.append(call)):
        clock._reply(clock, {"id": 1, "action": action, "values": values}, [])
    return [(type(widget), message) for widget, message, *_ in messages]


def test_a_frame_is_one_message_and_the_curve_and_has_only_what_changed_and_is_seen():
    view = (lab := bl.Lab()).show()
    view.answer("choose_page", ["Hidden units"])
    view.answer("choose_page", ["Watch"])
    for _ in range(2):
        lab.advance(5)
        *curves, (_, reply) = replies(view, "ping")
    assert {kind for kind, _ in curves} <= {bqplot.Lines, bqplot.Scatter} and len(curves) == 2
    changed = {
        _instances[update["widget"]]._dom_classes[0]: {*update["values"], *update["buffers"]}
        for update in reply["content"]["updates"]
    }
    assert changed["bl-matrices"] == {"numbers"} and changed["bl-status"] == {"text"}
    assert changed["bl-network"] == {"values", "weights", "tiles"} and "bl-mosaic" not in changed
    assert replies(view, "ping")[0][1]["content"]["updates"] == []
    again = replies(view, "show_again")[0][1]["content"]["updates"]
    assert any("bands" in update["values"] for update in again)


def test_step_leads_to_the_equation_and_a_click_explains_a_number_where_it_stands():
    view = (lab := bl.Lab()).show()

    def equation():
        return lab.snapshot.equation[-1].name

    view.answer("select", [["delta", 0, 1, 0]])
    assert sent(view, "tabs")["chosen"] == "Watch"
    view.answer("follow", [["delta", 0, 1, 0]])
    assert (sent(view, "tabs")["chosen"], equation()) == ("Work it out", "deltas_hid")
    view.answer("select", [["delta", 1, 1, 0]])
    assert equation() == "deltas_hid"
    view.answer("follow", [["delta", 1, 1, 0]])
    assert equation() == "deltas_out"
    view.answer("forward", [])  # on from there
    assert (equation(), lab.snapshot.focus.phase) == ("deltas_hid", 6)
    view.answer("choose_tab", ["Watch"])
    view.answer("forward", [])
    assert (sent(view, "tabs")["chosen"], equation(), lab.epoch) == ("Work it out", "dw1", 0)


def test_a_chosen_number_hides_neither_a_diagnosis_nor_a_prompt():
    view = (lab := bl.Lab()).show()
    view.answer("open_scene", ["symmetry"])
    lab.advance(100)
    run_frames(view)
    for how in ("select", "follow"):
        view.answer(how, [["weight", 0, 0, 0]])
        prompt, diagnosis = sent(view, "strip")["lines"][:2]
        assert prompt["text"] == built_in_scenes()["symmetry"].prompt
        assert diagnosis["text"] == lab.diagnosis.message
        assert sent(view, "explanation")["found"]["title"] == "Weight x1 → h1"


def test_the_arrow_keys_move_over_a_map_cell_by_cell():
    view = (lab := bl.Lab()).show("map")
    study = lab.study("map", max_epochs=5)
    lab.visit(study, 64 * 10 + 62)
    for move in ([1, 0], [1, 0], [0, -1]):  # the second is at the edge
        view.answer("move_on_map", ["map", *move])
    assert (lab.eta, lab.alpha) == (study.eta[64 * 9 + 63], study.alpha[64 * 9 + 63])


def test_what_was_chosen_to_fit_is_said_only_while_it_is_true():
    view = (lab := bl.Lab()).show()
    paste(view, [[k, k % 7, 1000 * k] for k in range(40)])
    for change, is_said in (({"speed": 200}, True), ({"hidden": (5, 4)}, False)):
        lab.configure(**change)
        run_frames(view)
        assert ("Chosen to fit" in str(sent(view, "strip")["lines"])) == is_said


@pytest.mark.parametrize("first", ["", "name"], ids=["row names", "no row names"])
def test_the_target_and_roles_stay_when_the_table_is_read_in_another_way(first):
    rows = "".join(f"r{k},{k % 3},{k}.5,{k % 2}\n" for k in range(9))
    view = bl.app("")
    view.answer("receive", [0, base64.b64encode(f"{first},a,b,y\n{rows}".encode()).decode()])
    view.answer("add_file", ["t.csv", 0, 1])

    def columns():
        return sent(view, "picker")["upload"]["preview"]["columns"]

    view.answer("set_role", [len(columns()) - 1, "target"])
    view.answer("set_role", [len(columns()) - 3, "categories"])
    for request in (["set_header", "no"], ["set_decimal", "."], ["set_header", "yes"]):
        view.answer(request[0], request[1:])
        assert [columns()[k]["use"] for k in (-3, -1)] == ["categories", "target"]
    assert view.answer("use_upload", []) == ""
    assert view.viewer.snapshot.data.input_names == ("a=0", "a=1", "a=2", "b")
