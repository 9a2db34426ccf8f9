import csv
import json
import math
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.teaching.handing_in import read_script, to_text
from backprop_lab.teaching.paper import Paper


def by_hand(paper, **slips):
    """A student with a calculator, who writes four decimals and goes on from what is written."""
    a = {}

    def write(key, value):
        a[key] = round(slips.get(key, lambda v: v)(value), 4)
        return a[key]

    x, hidden = {"x1": paper.pattern[0], "x2": paper.pattern[1], "bias": 1}, {}
    for j, h in enumerate(("h1", "h2")):
        net = write(f"net_{h}", sum(v * paper.w1[i][j] for i, v in enumerate(x.values())))
        hidden[h] = write(f"activation_{h}", 1 / (1 + math.exp(-net)))
    hidden["bias"] = 1
    net = write("net_y1", sum(v * paper.w2[i][0] for i, v in enumerate(hidden.values())))
    o = write("activation_y1", 1 / (1 + math.exp(-net)))
    delta = write("delta_y1", write("error_y1", paper.target - o) * o * (1 - o))
    for j, h in enumerate(("h1", "h2")):
        own = write(f"delta_{h}", delta * paper.w2[j][0] * hidden[h] * (1 - hidden[h]))
        for name, value in x.items():
            write(f"change_{name}_{h}", paper.eta * value * own)
    for name, value in hidden.items():
        write(f"change_{name}_y1", paper.eta * value * delta)
    return {key: f"{value:.4f}" for key, value in a.items()}


@given(st.integers(0, 10**8), st.sampled_from(".,"))
def test_calculator_answers_get_full_marks(student, mark):
    paper = Paper(student)
    answers = {key: text.replace(".", mark) for key, text in by_hand(paper).items()}
    assert [m.verdict for m in paper.mark(answers)] == ["right"] * 19


@given(st.integers(0, 10**8))
def test_one_slip_costs_one_mark_and_is_named(student):
    paper = Paper(student)
    slips = {
        "net_h1": (lambda v: v - paper.w1[2][0], "forgot-bias"),
        "error_y1": (lambda v: -v, "sign"),
        "delta_y1": (lambda _: float(by_hand(paper)["error_y1"]), "missing-slope"),
        "change_bias_y1": (lambda v: v + paper.w2[2][0], "returns-weights"),
    }
    for key, (slip, name) in slips.items():
        lost = [m for m in paper.mark(by_hand(paper, **{key: slip})) if not m.earned]
        assert [m.key for m in lost] == [key] and lost[0].slip in (name, None)


def test_slips_are_nearly_always_told_apart():
    papers = [Paper(n) for n in range(50)]
    named = [paper.mark(by_hand(paper, error_y1=lambda v: -v))[6].slip for paper in papers]
    assert named.count("sign") >= 48


@pytest.mark.parametrize("text", ["0", "", "1e999", "nan", "__import__('os')", "1", None, [1]])
def test_filling_every_box_alike_earns_next_to_nothing(text):
    paper = Paper("Ada")
    assert sum(m.earned for m in paper.mark({q.key: text for q in paper.questions})) <= 2


def test_the_numbers_are_personal_and_practice_has_its_own():
    assert Paper(" ada  LOVELACE").w1.tolist() == Paper("Ada Lovelace").w1.tolist()
    others = Paper("Ada"), Paper("Bo"), Paper("Ada", "2"), Paper("Ada", mode="practice")
    assert len({paper.w1.tobytes() for paper in others}) == 4


def test_hand_in_mode_cannot_ask_for_feedback():
    assert set(bl.Worksheet("hand-in").page.actions) == {"paper", "hand_in"}


def test_the_sample_of_version_1_keeps_its_mark():
    script = read_script(Path(__file__).parent / "samples" / "worksheet-v1.json", "")
    assert script.score == 18 and [m.slip for m in script.marks if m.slip] == ["sign"]


def test_marking_a_folder(tmp_path, capsys):
    def hand_in(file, student, sheet="1", extra=None, **slips):
        paper = Paper(student, sheet)
        content = json.loads(to_text(paper, by_hand(paper, **slips))) | (extra or {})
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(json.dumps(content))

    hand_in("a.json", "Zoë")
    hand_in("lms/b.json", "=HYPERLINK(1)", extra={"mark": 19, "score": 19}, error_y1=lambda v: -v)
    hand_in("old.json", "zoë", extra={"saved": "2001"}, net_h1=lambda v: 5)
    hand_in("c.json", "007", extra={"answers": {}})
    hand_in("other.json", "Bo", sheet="2")
    hand_in("newer.json", "Cy", extra={"version": 2})
    hand_in("broken.json", "Di", extra={"answers": 4})
    shutil.copy(__file__, tmp_path / "code.py")
    (tmp_path / "marks.csv").write_text("my notes")

    assert main(["mark", str(tmp_path)]) == 0
    rows = csv.DictReader((tmp_path / "marks-2.csv").read_text("utf-8-sig").splitlines())
    assert {r["student"]: r["mark"] for r in rows} == {
        "'007": "0",
        "'=HYPERLINK(1)": "18",
        "Zoë": "19",
    }
    assert "sign,1" in (tmp_path / "marks-2-tally.csv").read_text()
    assert (tmp_path / "marks.csv").read_text() == "my notes"
    printed = capsys.readouterr().out
    for line in (
        "old.json: A duplicate",
        "other.json: It answers",
        "newer.json: The file was saved by a newer",
        "broken.json: The file is damaged",
        "code.py: The file is damaged, or is not",
    ):
        assert line in printed
