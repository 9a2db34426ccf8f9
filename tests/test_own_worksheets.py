"""Worksheets that a teacher makes from an experiment: setting, marking and printing them."""

import csv
import io
import json
import math
import re
import zipfile
from dataclasses import replace

import openpyxl
import pytest
from longhand import worked

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.experiment.course import ASKABLE, Course, Sheet
from backprop_lab.experiment.sheets import sheet_of
from backprop_lab.formats import course_file, link
from backprop_lab.teaching.handing_in import heading
from backprop_lab.teaching.marks import mark
from backprop_lab.teaching.paper import Paper
from backprop_lab.teaching.printing import variant
from backprop_lab.teaching.setting_out import parts, rules

CLASSES = bl.Dataset([[0.5, -1.5]], [[0, 1, 0]])
TWO = bl.Dataset([[0.5, -1.5], [2, 1]], [[1], [0]])
NETWORKS = {
    "Han and Kamber": ("han-kamber", {}),
    "Mazur": ("mazur", {"biases": "fixed"}),
    "Hagan": ("hagan", {}),
    "Fausett, as Moon writes": ("bipolar", {"notation": "moon"}),
    "deep, no biases": (CLASSES, {"hidden": (2, 2), "activation": "tanh", "biases": "none"}),
    "softmax": (CLASSES, {"hidden": 2, "activation": "relu", "output": "softmax"}),
    "cross-entropy": (CLASSES, {"hidden": 0, "output": "softmax", "loss": "cross_entropy"}),
    "a mean, with decay": (TWO, {"hidden": 2, "reduction": "mean", "weight_decay": 0.1}),
    "Adam": ("hagan", {"optimizer": "adam", "alpha": 0.9}),
}


def made(source="han-kamber", settings=None, name="week1", ask=ASKABLE, **choices):
    choices = {"formulas": True, "personal": True, "whole_batch": True} | choices
    return sheet_of(bl.Lab(source, **settings or {}).snapshot, name, ask, **choices)


def lost(paper, answers):
    return {each.key: each.mistake for each in mark(paper, answers) if not each.earned}


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("ask", [ASKABLE, ("new",), ("activation", "change")])
def test_right_work_gets_full_marks(network, ask):
    for student in range(15):
        paper = Paper(student, made(*NETWORKS[network], ask=ask, personal=student > 0))
        assert not lost(paper, worked(paper)), student


@pytest.mark.parametrize("network", NETWORKS)
def test_a_slip_anywhere_costs_that_one_mark(network):
    sheet = made(*NETWORKS[network])
    for student in range(3):
        paper = Paper(student, sheet)
        for question in paper.questions:
            answers = worked(
                paper, **{question.key: lambda value, _: value + math.copysign(0.1234, value)}
            )
            assert list(lost(paper, answers)) == [question.key], (student, question.key)


@pytest.mark.parametrize(
    ("network", "key", "slip", "name"),
    [
        ("Han and Kamber", "delta_h1", lambda v, a: a["delta_y1"] * 1.0, None),
        ("Hagan", "delta_y1", lambda v, a: v / 2, "factor-two"),
        ("Hagan", "gradient_h1_y1", lambda v, a: a["delta_y1"], "missing-activity"),
        ("Hagan", "new_h1_y1", lambda v, a: v + 0.2 * a["gradient_h1_y1"], "uphill"),
        ("Hagan", "new_h1_y1", lambda v, a: v + 0.1 * a["gradient_h1_y1"], "unchanged"),
        ("Fausett, as Moon writes", "delta_y1", lambda v, a: -v, "sign"),
        ("Fausett, as Moon writes", "delta_y1", lambda v, a: -a["error_y1"], "missing-slope"),
        ("a mean, with decay", "new_bias_y1", lambda v, a: a["change_bias_y1"], "returns-change"),
        (
            "cross-entropy",
            "delta_y2",
            lambda v, a: v * a["activation_y2"] * (1 - a["activation_y2"]),
            "extra-slope",
        ),
        (
            "deep, no biases",
            "delta_h3",
            lambda v, a: v * a["activation_h3"] / (1 + a["activation_h3"]),
            "wrong-slope",
        ),
    ],
)
def test_slips_are_named_in_every_convention(network, key, slip, name):
    papers = [Paper(student, made(*NETWORKS[network])) for student in range(10)]
    found = [lost(paper, worked(paper, **{key: slip})) for paper in papers]
    assert found.count({key: name}) >= 8


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("text", ["0", "1", "1e300"])
def test_filling_every_box_alike_earns_little(network, text):
    paper = Paper("Ada", made(*NETWORKS[network]))
    assert len(lost(paper, {each.key: text for each in paper.questions})) >= 0.7 * len(
        paper.questions
    )


def test_a_round_slip_among_whole_numbers_costs_one_mark():
    weights = [[[1, 2], [1, -1], [0, 1]], [[1], [2], [1]]]
    settings = {"weights": weights, "activation": "relu", "output": "linear", "eta": 0.1}
    paper = Paper("Ada", made(bl.Dataset([[1, 2]], [3]), settings, personal=False))
    for key, wrong in (("error_y1", -2), ("activation_h2", 0), ("net_y1", 5)):
        assert list(lost(paper, worked(paper, **{key: lambda v, a, x=wrong: x}))) == [key]


def test_small_changes_need_more_decimals_so_that_no_change_earns_nothing():
    for student in range(10):
        paper = Paper(student, made("mazur", {"eta": 0.01}, ask=("change", "new")))
        unmoved = {each.key: str(paper.start_of(each.cell)) for each in paper.questions}
        assert len(lost(paper, unmoved)) == 24 and not lost(paper, worked(paper))


def test_without_personal_numbers_it_is_the_books_own_example():
    answers = Paper("Ada", made(personal=False)).solution()
    assert answers["activation_y1"].endswith("= 0.4739") and answers["new_h1_y1"].endswith("0.2608")


def test_the_recipe_for_the_numbers_stays():
    weights = Paper("Ada", made()).working.step.weights
    assert weights[1].ravel().tolist() == [-0.9, 0.4, 0.3]


def test_the_paper_gives_its_conventions_and_its_formulas_only_if_asked():
    paper = Paper("Ada", made("hagan"))
    assert "The output units are linear. The loss is Σ error². The error is output −" in rules(
        paper
    )
    assert "z_j = Σ_i W_ji a_i + b_j" in parts(paper)[0]["formulas"]
    assert not any(part["formulas"] for part in parts(Paper("Ada", made(formulas=False))))


@pytest.mark.parametrize("network", NETWORKS)
def test_a_link_and_a_file_give_the_very_same_paper(network):
    sheet = made(*NETWORKS[network], formulas=False, ask=("delta", "new"))
    (from_file,) = course_file.from_text(course_file.to_text(Course(sheets=(sheet,)))).sheets
    query = link.sheet_query(sheet, "hand-in")
    for other in (from_file, bl.app(query).sheet, bl.Worksheet(sheet=f"http://a/?{query}").sheet):
        assert (other.ask, other.formulas) == (sheet.ask, False)
        assert Paper("Ada", other).solution() == Paper("Ada", sheet).solution()


def test_a_link_that_is_cut_short_gives_no_other_paper():
    query = link.sheet_query(made(), "hand-in")
    for length in range(query.index("&ask=") + 5, len(query), 7):
        assert "cannot be set" in bl.app(query[:length]).viewer.view.notice, length


def test_an_address_with_settings_is_about_that_network():
    assert bl.app("worksheet=practice&hidden=3").sheet.plan.start.sizes == [2, 3, 1]
    assert "too large to work by hand" in bl.app("worksheet=practice&hidden=9").viewer.view.notice


def handed_in(student, sheet, **slips):
    paper = Paper(student, sheet)
    answers = worked(paper, **slips) if sheet.plan else {}
    return json.dumps(heading(paper) | {"answers": answers, "saved": "2027"})


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def course(tmp_path):
    sheets = made(), made("hagan", name="week2")
    (tmp_path / "course.json").write_text(course_file.to_text(Course(sheets=sheets)))
    return sheets


def test_a_course_systems_zip_is_marked_against_the_teachers_definition(tmp_path, course, capsys):
    week1, week2 = course
    files = {
        "Ada_101_assignsubmission_file_/worksheet.json": handed_in("00123456", week1),
        "bo_102_sheet.zip": zipped({"a.json": handed_in("Bo", week1, error_y1=lambda v, a: -v)}),
        "easier.json": handed_in("Cy", replace(week1, ask=("net",))),
        "next.json": handed_in("Di", week2),
        "standard.json": handed_in("Ed", Sheet("week1")),
        "../../huge.json": " " * 10**7,
        "__MACOSX/._a.json": "x",
    }
    (tmp_path / "class.zip").write_bytes(zipped(files))
    command = ["mark", str(tmp_path / "class.zip")]
    assert main(command) == 2 and "--sheet course.json" in capsys.readouterr().err
    assert main([*command, "--sheet", str(tmp_path / "course.json")]) == 0

    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text("utf-8-sig").splitlines()))
    assert {row["student"]: row["mark"] for row in rows} == {
        "00123456": "32",
        "Bo": "31",
        "Cy": "3",
    }
    assert "differs from yours, and scores 3 of 3 there" in rows[2]["flag"]
    assert openpyxl.load_workbook(tmp_path / "marks.xlsx").active["A2"].value == "00123456"
    printed = capsys.readouterr().out
    assert "Di answers worksheet “week2”, not worksheet “week1”, and scores 24 of 24" in printed
    assert (
        "Ed answers the standard worksheet" in printed and "huge.json: It is too large" in printed
    )


def test_printing_gives_each_variant_its_own_numbers_and_key(tmp_path, course):
    sheet = replace(course[0], name="<b>Exam", personal=False)
    address = f"https://example.org/?{link.sheet_query(sheet, 'hand-in')}"
    for _ in range(2):
        assert main(["print", address, "--variants", "3", "--output", str(tmp_path)]) == 0
    papers, keys = ((tmp_path / f"b-Exam-{n}.html").read_text() for n in ("papers", "keys-2"))
    assert papers.count("<article>") == 3 and "<b>" not in papers
    outputs = re.findall(r"activity of y1</th>\s*<td>.*<b>(.*)</b>", keys)
    assert outputs == [worked(variant(sheet, n))["activation_y1"] for n in (1, 2, 3)]
    assert outputs[0] == "0.4739" and len(set(outputs)) == 3
