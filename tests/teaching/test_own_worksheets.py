"""Worksheets that a teacher makes from an experiment: setting, marking and printing them."""

import csv
import io
import json
import math
import re
import zipfile
from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise, product
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from longhand import sigmoid, worked

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.experiment.course import ASKABLE_QUANTITIES, Course, Sheet, sheet_for_update
from backprop_lab.formats import course_file, links
from backprop_lab.teaching.worksheets.marking import mark
from backprop_lab.teaching.worksheets.paper import Paper
from backprop_lab.teaching.worksheets.paper_text import parts, rules
from backprop_lab.teaching.worksheets.printing import variant
from backprop_lab.teaching.worksheets.submissions import submission_header

CLASSES = bl.Dataset([[0.5, -1.5]], [[0, 1, 0]])
TWO = bl.Dataset([[0.5, -1.5], [2, 1]], [[1], [0]])
NETWORKS = {
    "Han and Kamber": ("han-kamber", {}),
    "Mazur": ("mazur", {"biases": "fixed"}),
    "Hagan": ("hagan", {}),
    "Fausett, as Moon writes": ("bipolar", {"notation": "moon"}),
    "deep, no biases": (CLASSES, {"hidden": (2, 2), "activation": "tanh", "biases": "none"}),
    "softmax": (CLASSES, {"hidden": 2, "activation": "relu", "output": "softmax"}),
    "softplus": (TWO, {"hidden": 2, "activation": "softplus", "output": "softplus"}),
    "leaky ReLU": (TWO, {"hidden": 1, "activation": "leaky_relu"}),
    "cross-entropy": (CLASSES, {"hidden": 0, "output": "softmax", "loss": "cross_entropy"}),
    "a mean, with decay": (TWO, {"hidden": 2, "reduction": "mean", "weight_decay": 0.1}),
    "Adam": ("hagan", {"optimizer": "adam", "alpha": 0.9}),
}


def make_sheet(source="han-kamber", settings=None, name="week1", ask=ASKABLE_QUANTITIES, **choices):
    choices = {"formulas": True, "personal": True, "whole_batch": True} | choices
    return sheet_for_update(bl.Lab(source, **settings or {}).snapshot, name, ask, **choices)


@cache
def sheet_for(network, **choices):
    return make_sheet(*NETWORKS[network], **choices)


def lost_marks(paper, answers):
    return {each.key: each.mistake for each in mark(paper, answers) if not each.earned}


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize("ask", [ASKABLE_QUANTITIES, ("new",), ("activation", "change")])
def test_right_work_gets_full_marks(network, ask):
    for student in range(15):
        paper = Paper(student, sheet_for(network, ask=ask, personal=student > 0))
        assert not lost_marks(paper, worked(paper)), student


@pytest.mark.parametrize("network", NETWORKS)
def test_a_mistake_anywhere_costs_that_one_mark(network):
    sheet = sheet_for(network)
    for student in range(3):
        paper = Paper(student, sheet)
        for question in paper.questions:
            answers = worked(
                paper, **{question.key: lambda value, _: value + math.copysign(0.1234, value)}
            )
            assert list(lost_marks(paper, answers)) == [question.key], (student, question.key)


@pytest.mark.parametrize(
    ("network", "key", "mistake", "name"),
    [
        ("Han and Kamber", "delta_h1", lambda v, a: a["delta_y1"] * 1.0, None),
        ("Hagan", "delta_y1", lambda v, a: v / 2, "factor-two"),
        ("Hagan", "gradient_h1_y1", lambda v, a: a["delta_y1"], "missing-activity"),
        ("Hagan", "new_h1_y1", lambda v, a: v + 0.2 * a["gradient_h1_y1"], "sign"),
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
        (
            "softplus",
            "delta_y1_1",
            lambda v, a: a["error_y1_1"] * sigmoid(a["activation_y1_1"]),
            "slope-of-wrong-argument",
        ),
    ],
)
def test_mistakes_are_named_in_every_convention(network, key, mistake, name):
    papers = [Paper(student, sheet_for(network)) for student in range(10)]
    found = [lost_marks(paper, worked(paper, **{key: mistake})) for paper in papers]
    assert found.count({key: name}) >= 8


@pytest.mark.parametrize("network", NETWORKS)
@pytest.mark.parametrize(("text", "most"), [("0", 0.1), ("1", 0.35), ("1e300", 0.5)])
def test_filling_every_box_alike_earns_little(network, text, most):
    paper = Paper("Ada", sheet_for(network))
    answers = {each.key: text for each in paper.questions}
    assert len(lost_marks(paper, answers)) >= (1 - most) * len(answers)


def one_unit(output, target, bias=-0.2):
    settings = {"weights": [[[0.4], [0.5], [bias]]], "output": output, "eta": 0.5}
    sheet = make_sheet(
        bl.Dataset([[1, 1]], [target]), settings, ask=ASKABLE_QUANTITIES[:-1], personal=False
    )
    return Paper("Ada", sheet)


@pytest.mark.parametrize(
    ("paper", "answers", "marks"),
    [
        (one_unit("linear", 1), [1.1, 1.1, -0.1, -0.1, -0.05, -0.05, -0.05], 6),
        (one_unit("linear", 0), [0] * 7, 0),
        (one_unit("relu", 0), [-0.7, 0, 0, 0, 0, 0, 0], 6),
        # After an activation of the wrong sign, the derivative may be taken to be 1, 0 or −1.
        (one_unit("relu", 1), [0.7, -0.7, 1.7, 1.7, 0.85, 0.85, 0.85], 6),
        (one_unit("relu", 1), [0.7, -0.7, 1.7, 0, 0, 0, 0], 6),
        (one_unit("relu", 1), [0.7, -0.7, 1.7, -1.7, -0.85, -0.85, -0.85], 6),
        (one_unit("relu", 1, bias=-1.2), [-0.3, 0.3, 0.7, 0, 0, 0, 0], 6),
        # The derivative of softplus comes from the net input, whatever the activation was.
        (one_unit("softplus", 2), [0.7, 1.1032, 0.8968, 0.5992, 0.2996, 0.2996, 0.2996], 7),
        (one_unit("softplus", 2), [0.7, 0.7, 1.3, 0.8686, 0.4343, 0.4343, 0.4343], 6),
        (one_unit("softplus", 2), [0.9, 1.2412, 0.7588, 0.5395, 0.2697, 0.2697, 0.2697], 6),
        # After a wrong net input, the derivative at the right one is a second mistake.
        (one_unit("softplus", 2), [0.9, 1.2412, 0.7588, 0.507, 0.2535, 0.2535, 0.2535], 5),
        # This ReLU is off, so its delta is 0 and nothing else.
        (one_unit("relu", 1, bias=-1.2), [-0.3, 0, 1, 1, 0.5, 0.5, 0.5], 6),
        (one_unit("relu", 1, bias=-1.2), [-0.3, 0, 1, 0.4, 0.2, 0.2, 0.2], 6),
    ],
)
def test_a_single_unit_is_marked_fairly(paper, answers, marks):
    typed = {question.key: str(answer) for question, answer in zip(paper.questions, answers)}
    assert 7 - len(lost_marks(paper, typed)) == marks


@pytest.mark.parametrize("seed", range(40))
def test_one_mistake_costs_at_most_one_mark_on_a_sheet_of_round_numbers(seed):
    rng = np.random.default_rng(seed)
    hidden, output = rng.choice(["relu", "linear", "tanh"], 2).tolist()
    sizes = [2, *[2] * (seed % 3), 1]
    weights = [rng.integers(-4, 5, (m + 1, n)) / 2 for m, n in pairwise(sizes)]
    settings = {"weights": weights, "activation": hidden, "output": output, "eta": 1}
    paper = Paper("Ada", make_sheet(bl.Dataset([[1, 1]], [seed % 2]), settings, personal=False))
    for question, mistake in product(paper.questions, (lambda v, _: -v, lambda v, _: v + 1)):
        answers = worked(paper, **{question.key: mistake})
        if any(float(answers[each.key]) != paper.baseline(each.cell) for each in paper.questions):
            assert set(lost_marks(paper, answers)) <= {question.key}, question.key


def test_a_round_mistake_among_whole_numbers_costs_one_mark():
    weights = [[[1, 2], [1, -1], [0, 1]], [[1], [2], [1]]]
    settings = {"weights": weights, "activation": "relu", "output": "linear", "eta": 0.1}
    paper = Paper("Ada", make_sheet(bl.Dataset([[1, 2]], [3]), settings, personal=False))
    for key, wrong in (("error_y1", -2), ("activation_h2", 0), ("net_y1", 5)):
        assert list(lost_marks(paper, worked(paper, **{key: lambda v, a, x=wrong: x}))) == [key]


def test_small_changes_need_more_decimals_so_that_no_change_earns_nothing():
    sheet = make_sheet("mazur", {"eta": 0.01}, ask=("change", "new"))
    for student in range(10):
        paper = Paper(student, sheet)
        unmoved = {each.key: str(paper.baseline(each.cell)) for each in paper.questions}
        assert len(lost_marks(paper, unmoved)) == 24 and not lost_marks(paper, worked(paper))


def test_without_personal_numbers_it_is_the_books_own_example():
    answers = Paper("Ada", make_sheet(personal=False)).solution()
    assert answers["activation_y1"].endswith("= 0.4739") and answers["new_h1_y1"].endswith("0.2608")


@pytest.mark.parametrize("optimizer", ["momentum", "rmsprop"])
def test_the_solution_shows_no_momentum(optimizer):
    solution = Paper("Ada", make_sheet(settings={"optimizer": optimizer})).solution()
    assert "× 0 =" not in solution["change_h1_y1"]


def test_the_recipe_for_the_numbers_stays():
    weights = Paper("Ada", make_sheet()).working.step.weights
    assert weights[1].ravel().tolist() == [-0.9, 0.4, 0.3]


def test_the_paper_gives_its_conventions_and_its_formulas_only_if_asked():
    paper = Paper("Ada", make_sheet("hagan"))
    assert "The output units are linear. The loss is Σ error². The error is output −" in rules(
        paper
    )
    assert "z_j = Σ_i W_ji a_i + b_j" in parts(paper)[0]["formulas"]
    assert not any(part["formulas"] for part in parts(Paper("Ada", make_sheet(formulas=False))))


def test_the_rules_define_softplus_and_adams_running_averages():
    assert "All units are softplus: ln(1 + exp(net))." in rules(Paper("Ada", sheet_for("softplus")))
    assert (
        "This is Adam's first update. "
        "Each weight's average starts at 0, and becomes α × its last value + (1 − α) × gradient. "
        "Each weight's mean square starts at 0, and becomes 0.999 × its last value + 0.001 × "
    ) in rules(Paper("Ada", sheet_for("Adam")))


@pytest.mark.parametrize("network", NETWORKS)
def test_a_link_and_a_file_give_the_very_same_paper(network):
    sheet = sheet_for(network, formulas=False, ask=("delta", "new"))
    (from_file,) = course_file.from_text(course_file.to_text(Course(sheets=(sheet,)))).sheets
    query = links.sheet_query(sheet, "hand-in")
    for other in (from_file, bl.app(query).sheet, bl.Worksheet(sheet=f"http://a/?{query}").sheet):
        assert (other.ask, other.formulas) == (sheet.ask, False)
        assert Paper("Ada", other).solution() == Paper("Ada", sheet).solution()


def test_a_link_that_is_cut_short_gives_no_other_paper():
    query = links.sheet_query(make_sheet(), "hand-in")
    for length in range(query.index("&ask=") + 5, len(query), 7):
        assert "cannot be set" in bl.app(query[:length]).viewer.view.notice, length


def test_an_address_with_settings_is_about_that_network():
    assert bl.app("worksheet=practice&hidden=3").sheet.plan.start.sizes == [2, 3, 1]
    assert "too large to work by hand" in bl.app("worksheet=practice&hidden=9").viewer.view.notice


def handed_in(student, sheet, **mistakes):
    paper = Paper(student, sheet)
    answers = worked(paper, **mistakes) if sheet.plan else {}
    return json.dumps(submission_header(paper) | {"answers": answers, "saved": "2027"})


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def course(tmp_path):
    sheets = make_sheet(), make_sheet("hagan", name="week2")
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
    address = f"https://example.org/?{links.sheet_query(sheet, 'hand-in')}"
    for _ in range(2):
        assert main(["print", address, "--variants", "3", "--output", str(tmp_path)]) == 0
    papers, keys = ((tmp_path / f"b-Exam-{n}.html").read_text() for n in ("papers", "keys-2"))
    assert papers.count("<article>") == 3 and "<b>" not in papers
    outputs = re.findall(r"activity of y1</th>\s*<td>.*<b>(.*)</b>", keys)
    assert outputs == [worked(variant(sheet, n))["activation_y1"] for n in (1, 2, 3)]
    assert outputs[0] == "0.4739" and len(set(outputs)) == 3


@pytest.mark.parametrize("mistyped", ["course", "cours.json", "https://example.org/?hidden=3"])
def test_printing_refuses_what_is_no_file_and_no_link(tmp_path, course, monkeypatch, mistyped):
    monkeypatch.chdir(tmp_path)
    assert main(["print", mistyped]) == 2 and not list(tmp_path.glob("*.html"))
    assert main(["print", "--standard", "week1"]) == 0
    assert "change to x2 → h1" in (tmp_path / "week1-papers.html").read_text()


@pytest.mark.parametrize("sizes", [(2, 2, 2), (1, 1), (5, 5, 1), (1, 5, 5), (3, 1, 4, 2)])
def test_no_label_of_the_diagram_covers_another(sizes):
    data = bl.Dataset([[1] * sizes[0]], [[0] * sizes[-1]])
    sheet = make_sheet(data, {"hidden": sizes[1:-1], "seed": 1}, ask=("net",), personal=False)
    address = bl.Worksheet("hand-in", sheet=sheet).answer("paper", ["Ada"])["diagram"]
    svg = ElementTree.fromstring(unquote(address.partition(",")[2]))
    boxes = [
        [float(rect.get(side)) for side in ("x", "y", "width", "height")]
        for rect in svg.findall(".//{*}rect")
    ]
    assert len(boxes) == sum(sizes) + sum(m * n for m, n in pairwise(sizes))
    for (x, y, width, height), (u, v, wide, high) in combinations(boxes, 2):
        assert x + width <= u or u + wide <= x or y + height <= v or v + high <= y


@pytest.mark.parametrize("paper", [one_unit("linear", 1), Paper("Ada", make_sheet(personal=False))])
def test_practice_never_has_the_numbers_of_a_marked_paper(paper):
    def weights(mode, sheet, students):
        worksheet = bl.Worksheet(mode, sheet=sheet)
        return {repr(worksheet.answer("paper", [student])["givens"]) for student in students}

    personal, students = replace(paper.sheet, personal=True), [f"s{n}" for n in range(60)]
    marked = weights("hand-in", personal, students) | weights("hand-in", paper.sheet, ["Ada"])
    assert marked.isdisjoint(weights("practice", paper.sheet, students))
