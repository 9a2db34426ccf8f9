"""A teacher's scenes: saving them, their file, their links, and a lecture."""

import json
from pathlib import Path

import numpy as np
import pytest
from runs import SAMPLES, own_data, run_with_changes
from viewing import run_frames, sent

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.formats import course_file
from backprop_lab.formats.course_file import HOSTED_COURSE_VARIABLE, built_in_scenes


def link_of(view, *request):
    return view.answer(request[0], [*request[1:], "http://a/"])["text"].partition("?")[2]


def opened(query):
    page = bl.app(query)
    run_frames(page)
    assert not page.viewer.view.notice
    return page


def prompt_line(page):
    line = sent(page, "strip")["lines"][0]
    return line["title"], line["text"]


def own_example():
    lab = bl.Lab(own_data(), notation="nielsen", optimizer="adam", eta=0.01, batch_size=2)
    lab.advance(7)
    lab.seek(5)
    return lab


@pytest.mark.parametrize("make", [run_with_changes, own_example])
def test_a_scene_keeps_what_is_on_screen_in_its_file_and_its_link(make, same):
    lab = make()
    view = lab.show(by="batch")
    view.answer("follow", [["delta", 0, 0, 1]])
    text = view.answer("save_scene", ["<i>Why?", "Look & see: 100% ‘δ’"])
    fresh = bl.app("")
    fresh.answer("add_course", [text])
    fresh.answer("open_own_scene", [0])
    run_frames(fresh)
    for page in (fresh, opened(link_of(view, "link_to_scene", 0))):
        snapshot, shown = page.viewer.snapshot, page.viewer.view
        assert same(snapshot.step.new_weights, lab.step.new_weights) and np.array_equal(
            snapshot.sse, lab.sse
        )
        assert not snapshot.settings.differences(lab.settings) and snapshot.selected == (
            "delta",
            0,
            0,
            1,
        )
        assert (shown.page, shown.step_size) == ("Work it out", "batch")
        assert prompt_line(page) == ("<i>Why?", "Look & see: 100% ‘δ’")


@pytest.mark.parametrize("source", ["xor", bl.Dataset([[0, 1], [1, 1]], [1, 0])])
def test_a_scene_keeps_its_pinned_curves_and_the_next_scene_drops_them(source):
    lab = bl.Lab(source, goal=None)
    view = lab.show()
    view.answer("save_scene", ["Alone", ""])
    for hidden in (2, 3):
        lab.hidden = hidden
        lab.advance(20)
        lab.eta /= 2
        lab.advance(5)
        lab.pin()
    lab.reset()
    fresh = bl.app("")
    fresh.answer("add_course", [view.answer("save_scene", ["Compared", ""])])
    curves = [pin.sse.values.tolist() for pin in lab.pins]
    for page in (fresh, fresh, view):
        page.answer("open_own_scene", [1])
        run_frames(page)
    for page in (fresh, view, opened(link_of(view, "link_to_scene", 1))):
        assert [pin.sse.values.tolist() for pin in page.viewer.snapshot.comparisons.pins] == curves
    fresh.answer("open_own_scene", [0])
    assert not fresh.viewer.snapshot.comparisons.pins


def test_a_released_course_opens_whole_and_its_papers_keep_their_marks(tmp_path, capsys):
    page = bl.app("")
    page.answer("add_course", [(SAMPLES / "course-v1.json").read_text("utf-8")])
    page.answer("open_own_scene", [0])
    assert page.viewer.snapshot.epoch == 3
    assert [sheet["name"] for sheet in sent(page, "course")["sheets"]] == ["week1", "final"]
    (tmp_path / "a.json").write_bytes((SAMPLES / "worksheet-v2.json").read_bytes())
    (course := tmp_path / ".course.json").write_text(page.answer("set_purpose", ["week1", "exam"]))
    for each in (SAMPLES / "course-v1.json", course):
        assert main(["mark", str(tmp_path), "--sheet", str(each)]) == 0
        printed = capsys.readouterr().out
        assert "mean 20.0 of 21" in printed and "Look at" not in printed


def test_a_host_offers_each_worksheet_only_for_its_purpose(tmp_path, monkeypatch):
    sheets = [
        {"sheet": str(purpose), "purpose": purpose, "dataset": "hagan"}
        for purpose in ("practice", "homework", "exam", None)
    ]
    course = {"format": course_file.FORMAT, "version": 2, "worksheets": sheets}
    (tmp_path / "course.json").write_text(json.dumps(course))
    monkeypatch.setenv(HOSTED_COURSE_VARIABLE, str(tmp_path / "course.json"))
    offered = dict(sent(bl.app(""), "scenes")["sheets"])
    assert offered == {"practice": ("practice",), "homework": ("practice", "hand-in")}
    assert bl.app("worksheet=hand-in&sheet=homework").sheet.plan is not None
    assert bl.app("worksheet=practice&sheet=exam").sheet.plan is None


@pytest.mark.parametrize("name", built_in_scenes())
def test_a_link_made_from_one_of_our_scenes_keeps_its_prompt(name):
    page = bl.app(f"scene={name}&panels=network")  # charts are slow to build, and add nothing here
    page.answer("type_setting", ["eta", "0.123"])
    again = bl.app(link_of(page, "make_link"))
    assert prompt_line(again)[1] == built_in_scenes()[name].prompt
    assert not again.viewer.snapshot.settings.differences(page.viewer.snapshot.settings)


def test_by_hand_asks_before_it_shows_in_a_lecture():
    focus = bl.app("scene=by-hand&lecture=yes").viewer.snapshot.focus
    assert (focus.phase, focus.guessing) == (0, True)


@pytest.mark.parametrize(("name", "study"), [("luck", "starts"), ("rates", "map")])
def test_a_scene_about_many_runs_begins_them(name, study):
    assert study in bl.app(f"scene={name}&lecture=yes").viewer.snapshot.studies


def three_scenes():
    page = bl.app("")
    page.answer("save_scene", ["Watch it learn", ""])
    page.answer("open_scene", ["by-hand"])
    page.answer("save_scene", ["By hand", "What comes next?"])
    page.answer("open_scene", ["luck"])
    page.answer("save_scene", ["Luck", "Why?"])
    return page, page.answer("move_scene", [1, 0])


def test_a_clicker_plays_each_scene_out_and_turns_to_the_next():
    page, _ = three_scenes()
    page.answer("present", ["own"])
    seen = []
    for _ in range(21):
        snapshot = page.viewer.snapshot
        seen.append((prompt_line(page)[0], snapshot.focus.guessing, snapshot.running))
        page.answer("go_on", [])
    assert seen[:18] == 9 * [("1 of 3: By hand", True, False), ("1 of 3: By hand", False, False)]
    assert [(title[0], running) for title, _, running in seen[18:]] == [
        ("2", False),
        ("2", True),
        ("3", False),
    ]
    page.answer("go_back", [])
    assert prompt_line(page)[0] == "2 of 3: Watch it learn"


def test_a_hosts_scenes_come_first_and_have_addresses(tmp_path, monkeypatch):
    (tmp_path / "course.json").write_text(three_scenes()[1])
    monkeypatch.setenv(HOSTED_COURSE_VARIABLE, str(tmp_path / "course.json"))
    page = bl.app("scene=watch-it-learn&lecture=yes")
    names = [card["name"] for card in sent(page, "scenes")["scenes"]]
    assert names[:4] == ["by-hand-2", "watch-it-learn", "luck-2", "by-hand"]
    assert prompt_line(page)[0] == "2 of 3: Watch it learn"


def test_adding_a_file_loses_nothing_and_doubles_nothing():
    page, text = three_scenes()
    page.answer("remove_scene", [0])
    page.answer("save_scene", ["New", ""])
    page.answer("add_course", [text])
    titles = [row["title"] for row in sent(page, "course")["scenes"]]
    assert titles == ["Watch it learn", "Luck", "New", "By hand"]


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ({"lr": 0.1}, "eta"),
        ({"view": "Wach"}, "Unknown view"),
        ({"title": ["a"]}, "title is text"),
        ({"output": "softmax"}, "Softmax"),
        ({"data": {"patterns": [[1]]}}, "lacks 'targets'"),
        ({"updates": 1e30}, "updates"),
        ({"selected": [1]}, "selected"),
        ({"changes": [{"update": 5}]}, "changes"),
        ({"rule": "os.system"}, "function"),
    ],
)
def test_a_faulty_file_names_the_scene_and_the_cause(scene, cause):
    text = json.dumps({"format": course_file.FORMAT, "version": 1, "scenes": [{}, scene]})
    with pytest.raises(ValueError, match=f"Scene 2 .*{cause}"):
        course_file.from_text(text)


def test_our_own_scenes_are_a_course_like_any_other():
    path = Path(course_file.__file__).with_name("scenes.json")
    again = course_file.from_text(course_file.to_text(course_file.read_course(path)))
    for scene, ours in zip(again.scenes, built_in_scenes().values(), strict=True):
        assert scene.prompt == ours.prompt and not scene.plan.settings.differences(
            ours.plan.settings
        )


def test_a_scene_keeps_each_pictures_own_choices():
    page = bl.app("hidden=3")
    page.answer("choose_phase", [5])
    page.answer("choose_unit", [[0, 1], 1, "2"])
    page.answer("choose_weight", ["start-map", 0, "1,2,0"])
    page.answer("zoom", [0.25])
    page.answer("choose_page", ["A new input"])
    page.answer("try_texts", [["0.3", "0.9"]])
    page.answer("save_scene", ["All", ""])
    again = opened(link_of(page, "link_to_scene", 0))
    ours, theirs = page.viewer.view, again.viewer.view
    assert theirs.pictures == ours.pictures and ours.pictures.pairs
    assert (theirs.pictures.hidden_axes, theirs.pictures.reach) == ((0, 2), 2.5)
    assert theirs.entry.texts == ["0.3", "0.9"] and again.viewer.snapshot.equation_place.phase == 5


def test_a_link_keeps_an_input_switched_off_whatever_its_name():
    data = bl.Dataset([[1, 2]], [1], input_names=["height, cm", 'a "b"'])
    for name in data.input_names:
        query = bl.Lab(data, inputs_off=[name]).link().partition("?")[2]
        assert opened(query).viewer.snapshot.settings.inputs_off == (name,)


def test_a_slow_scene_is_not_restarted_by_the_clicker_and_gives_way_to_another_problem():
    page, _ = three_scenes()
    slow = {"format": course_file.FORMAT, "version": 1, "scenes": [{"updates": 10**6}]}
    page.answer("add_course", [json.dumps(slow)])
    page.answer("set_lecture", [True])
    page.answer("open_own_scene", [2])
    page.answer("reword_scene", [2, "title", "Chance"])
    assert prompt_line(page)[0] == "3 of 4: Chance"
    page.answer("go_on", [])
    job = page.viewer.snapshot.jobs["opening"]
    page.answer("go_on", [])
    assert page.viewer.snapshot.jobs["opening"] is job
    page.answer("open_problem", ["circle"])
    assert "opening" not in page.viewer.snapshot.jobs
