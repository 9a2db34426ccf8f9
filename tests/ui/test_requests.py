"""Requests from the page are checked, and the labels on screen are not identifiers."""

import base64
import json
import re
from pathlib import Path

import pytest
from viewing import run_frames, sent

import backprop_lab as bl
from backprop_lab import ui
from backprop_lab.experiment.course import DRAWN_DATA, Page
from backprop_lab.experiment.measurements import Trace
from backprop_lab.explain.explanation import Cell
from backprop_lab.ui.shared.caption import DATA_LABELS
from backprop_lab.ui.shared.commands import converted
from backprop_lab.ui.shared.layout import PAGE_LABELS, TAB_LABELS, Tab
from backprop_lab.ui.shell import menus, workbench
from backprop_lab.ui.teach import worksheet_widget
from backprop_lab.ui.watch.training_controls import OUTCOME_LABELS, STEP_LABELS

RELEASED_PAGES = [
    *("Watch", "Work it out", "Hidden units", "Error surface", "Over time"),
    *("Many starts", "Maps", "A new input", "Scores"),
]


@pytest.fixture(scope="module")
def view():
    view = bl.Lab().show("network")
    yield view
    view.close()


@pytest.mark.parametrize(
    ("action", "values", "reason"),
    [
        ("play", [1], "it takes 0 values"),
        ("seek", [], "it takes 1 value"),
        ("seek", ["3"], "epoch must be int"),
        ("seek", [2.5], "epoch must be int"),
        ("seek", [True], "epoch must be int"),
        ("tick", [None], "painting_seconds must be float"),
        ("set_lecture", ["no"], "on must be bool"),
        ("try_texts", ["01"], "texts must be list[str]"),
        ("select", [["weight", 0, 0]], "cell must be"),
        ("use_points", [[[0, 0, 1, 1]]], "points must be"),
        ("use_example", [{"layers": 2}], "texts must be"),
        ("resume", [{"lecture": True}], "place must be"),
    ],
)
def test_a_request_that_does_not_fit_its_command_is_refused(view, action, values, reason):
    snapshot = view.viewer.snapshot
    assert view.answer(action, values) is None
    assert view.viewer.view.notice.startswith(f"The request {action} was refused: {reason}")
    assert view.viewer.snapshot.state is snapshot.state and not view.viewer.view.lecture


def test_json_lists_become_the_named_tuples_that_a_command_asks_for():
    (trace,) = converted([[["delta", 0, 1, 2], None]], list[Trace])
    assert type(trace) is Trace and type(trace.cell) is Cell and trace.cell.column == 2


def test_every_command_is_in_a_table_and_no_name_is_in_two():
    code = "".join(path.read_text("utf-8") for path in Path(ui.__file__).parent.glob("*/*.py"))
    declared = re.findall(r"COMMANDS\.add\s+def (\w+)", code)
    tables = workbench.COMMANDS | workbench.FRAME_COMMANDS
    tables |= worksheet_widget.COMMANDS | worksheet_widget.PRACTICE_COMMANDS
    assert sorted(declared) == sorted(tables)


def test_each_kind_of_question_about_a_table_can_be_answered():
    view = bl.Lab().show("network", controls=["problem"])
    rows = "".join(f"{k if k > 3 else -999},{k % 3 + 1}\n" for k in range(30))
    view.answer("receive", [0, base64.b64encode(f"a,y\n{rows}".encode()).decode()])
    view.answer("add_file", ["t.csv", 0, 1])
    view.answer("set_role", [1, "target"])

    def questions():
        return sent(view, "picker")["upload"]["preview"]["questions"]

    for question in questions():
        action, *values = json.loads(json.dumps(question["request"]))
        view.answer(action, [*values, True])
    assert [question["yes"] for question in questions()] == [True, True]


def links_and_course_of_every_page():
    page, links = bl.Lab().show(), []
    page.answer("use_points", [[[0, 0, 0], [1, 1, 1]]])
    page.answer("set_step_size", ["guess"])
    for index, name in enumerate(RELEASED_PAGES):
        page.answer("choose_page", [name])
        course = page.answer("save_scene", [f"Scene {index}", ""])
        links.append(page.answer("link_to_scene", [index, "http://a/"])["text"])
    return links, course


def test_rewording_every_label_changes_no_link_or_file(monkeypatch):
    links, course = links_and_course_of_every_page()
    for labels in (PAGE_LABELS, TAB_LABELS, STEP_LABELS, OUTCOME_LABELS, DATA_LABELS):
        for identifier, label in labels.items():
            monkeypatch.setitem(labels, identifier, label.upper())
    monkeypatch.setattr(menus, "TEACHERS_GROUP", "Reworded")
    assert links_and_course_of_every_page() == (links, course)
    assert [scene["view"] for scene in json.loads(course)["scenes"][1:]] == RELEASED_PAGES[1:]
    assert "view=Many+starts&by=guess" in links[5] and list(Page) == RELEASED_PAGES

    page = bl.app(links[5].partition("?")[2])
    run_frames(page)
    tabs = sent(page, "tabs")
    assert dict(tabs["tabs"])[tabs["chosen"]] == "MANY RUNS"
    assert [pill["label"] for pill in sent(page, "bar")["pills"] if pill["pressed"]] == [
        "MANY STARTS"
    ]
    assert sent(page, "picker")["title"] == "YOUR POINTS" and page.answer("drawn_points", [])
    page.answer("add_course", [course])
    assert sent(page, "course")["scenes"][1]["about"] == "YOUR POINTS, epoch 0, WORK IT OUT"
    page.answer("open_own_scene", [8])
    assert (page.viewer.view.page, page.viewer.snapshot.data.name) == (Page.SCORES, DRAWN_DATA)
    page.answer("choose_tab", [Tab.INSIDE])
    assert page.viewer.view.page is Page.HIDDEN_UNITS
