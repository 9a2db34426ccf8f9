"""The standard worksheet: marking one paper, and marking a class's files."""

import csv
import json
import math
import os
import shutil
from functools import cached_property
from itertools import combinations
from pathlib import Path

import openpyxl
import pytest

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.experiment.course import standard_sheet
from backprop_lab.teaching.worksheets import paper as papers_module
from backprop_lab.teaching.worksheets.marking import mark
from backprop_lab.teaching.worksheets.submissions import SubmittedFile

ROUNDINGS = {  # how a number is written, and whether the student goes on from what is written
    "four places": ("{:.4f}", True),
    "four places, carried unrounded": ("{:.4f}", False),
    "three figures": ("{:.3g}", True),
    "three figures, carried unrounded": ("{:.3g}", False),
    "six places": ("{:.6f}", True),
}


class Paper(papers_module.Paper):
    """A standard paper, with its given numbers as attributes."""

    def __init__(self, student, sheet="1", mode="hand-in"):
        super().__init__(student, standard_sheet(sheet), mode)
        step = self.working.step
        (self.w1, self.w2), self.eta = step.weights, step.method.eta
        self.pattern, self.target = step.batch.patterns[0].tolist(), step.batch.targets.item()

    @cached_property
    def right_answers(self):
        return by_hand(self)


def read_submission(path):
    file = SubmittedFile(path.name, path.read_bytes())
    return file.mark_against(file.claimed_sheet)


def sigmoid(net):
    return 1 / (1 + math.exp(-net))


def by_hand(paper, rounding="four places", **mistakes):
    """Return the answers of a student with a calculator.

    Each mistake is a function, named by a question's key. It takes the right value and the answers
    so far, and returns what the student writes instead.
    """
    form, from_written = ROUNDINGS[rounding]
    written, so_far, w1, w2 = {}, {}, paper.w1.tolist(), paper.w2.tolist()

    def write(key, value):
        if key in mistakes:
            value = mistakes[key](value, so_far)
        written[key] = form.format(value)
        so_far[key] = float(written[key]) if from_written else value
        return so_far[key]

    x, hidden = {"x1": paper.pattern[0], "x2": paper.pattern[1], "bias": 1}, {}
    for j, h in enumerate(("h1", "h2")):
        net = write(f"net_{h}", sum(v * w1[i][j] for i, v in enumerate(x.values())))
        hidden[h] = write(f"activation_{h}", sigmoid(net))
    hidden["bias"] = 1
    net = write("net_y1", sum(v * w2[i][0] for i, v in enumerate(hidden.values())))
    o = write("activation_y1", sigmoid(net))
    delta = write("delta_y1", write("error_y1", paper.target - o) * o * (1 - o))
    for j, h in enumerate(("h1", "h2")):
        own = write(f"delta_{h}", delta * w2[j][0] * hidden[h] * (1 - hidden[h]))
        for name, value in x.items():
            write(f"change_{name}_{h}", paper.eta * value * own)
    for name, value in hidden.items():
        write(f"change_{name}_y1", paper.eta * value * delta)
    return written


def flipped(value, _):
    return -value


def mistakes_on(paper):
    """List mistakes as (the question's key, the mistake, the name that marking should give it)."""
    w1, w2 = paper.w1, paper.w2

    def derivative(x):
        return x * (1 - x)

    return [
        ("net_h2", lambda v, a: v - w1[2][1], "forgot-bias"),
        ("net_y1", lambda v, a: v - w2[2][0], "forgot-bias"),
        ("net_h1", lambda v, a: 10 * v, "decimal-point"),
        ("net_y1", lambda v, a: 10 * v, "decimal-point"),
        ("net_h1", lambda v, a: v + 0.37, None),
        ("activation_h1", lambda v, a: a["net_h1"], "no-sigmoid"),
        ("activation_y1", lambda v, a: a["net_y1"], "no-sigmoid"),
        ("activation_h2", lambda v, a: 1 - v, "sigmoid-sign"),
        ("error_y1", flipped, "sign"),
        ("error_y1", lambda v, a: v * v / 2, "squared-error"),
        ("delta_y1", lambda v, a: a["error_y1"], "missing-slope"),
        ("delta_y1", lambda v, a: v / 100, "decimal-point"),
        (
            "delta_y1",
            lambda v, a: a["error_y1"] * derivative(a["net_y1"]),
            "slope-of-wrong-argument",
        ),
        (
            "delta_h1",
            lambda v, a: a["error_y1"] * w2[0][0] * derivative(a["activation_h1"]),
            "error-not-delta",
        ),
        ("delta_h2", lambda v, a: v / w2[1][0], "error-not-through-weights"),
        (
            "delta_h1",
            lambda v, a: a["delta_y1"] * w2[0][0] * derivative(a["net_h1"]),
            "slope-of-wrong-argument",
        ),
        ("change_x2_h1", lambda v, a: v / paper.eta, "missing-rate"),
        ("change_bias_y1", lambda v, a: v + w2[2][0], "returns-weights"),
    ]


STUDENTS = int(os.environ.get("STUDENTS", 100))


@pytest.fixture(scope="module")
def papers():
    return [Paper(1000 + n, "week1") for n in range(STUDENTS)]


def score(paper, answers):
    return sum(each.earned for each in mark(paper, answers))


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_right_work_gets_full_marks_however_it_is_rounded_or_typed(papers, rounding):
    for paper in papers:
        answers = by_hand(paper, rounding)
        typed = {key: text.replace(".", ",").replace("-", "–") for key, text in answers.items()}
        assert [each.verdict for each in mark(paper, typed)] == ["right"] * 19


MISTAKES = range(len(mistakes_on(Paper("Ada"))))


def lost_marks(paper, answers):
    return [each for each in mark(paper, answers) if not each.earned]


def is_near(value, expected, share, margin):
    """This is the test of pytest.approx, which is too slow for so many answers."""
    return abs(float(value) - float(expected)) <= max(share * abs(float(expected)), margin)


def is_much_the_same(one, other):
    return is_near(one, other, share=0.02, margin=0.0002)


def mistakes_giving(paper, key, answers):
    """Name the known mistakes that give this answer, working from their definitions."""
    a = {name: float(text) for name, text in answers.items()}
    right = float(by_hand(paper, "six places")[key])
    found = [("sign", -right), *(("decimal-point", right * 10.0**k) for k in (-2, -1, 1, 2))]
    kind, *sender, unit = key.split("_")
    weights = paper.w2[:, 0] if unit == "y1" else paper.w1[:, int(unit[1]) - 1]
    net, o = a[f"net_{unit}"], a[f"activation_{unit}"]
    if kind == "net":
        found.append(("forgot-bias", right - weights[2]))
    elif kind == "activation":
        found += [("no-sigmoid", net), ("sigmoid-sign", 1 - right)]
    elif kind == "error":
        found += [("squared-error", right**2), ("squared-error", right**2 / 2)]
    elif kind == "delta":
        upstream = right / (o * (1 - o))
        found.append(("missing-slope", upstream))
        found += [("slope-of-wrong-argument", upstream * x * (1 - x)) for x in (net, sigmoid(o))]
        if unit != "y1":
            w, above = paper.w2[int(unit[1]) - 1, 0], a["delta_y1"]
            found.append(("error-not-delta", right / above * a["error_y1"]))
            found.append(("updated-weights", right / w * (w + paper.eta * o * above)))
            found.append(("error-not-through-weights", right / w))
            other = a["activation_h1" if unit == "h2" else "activation_h2"]
            found.append(("wrong-unit", upstream * other * (1 - other)))
    else:
        row = {"x1": 0, "h1": 0, "x2": 1, "h2": 1, "bias": 2}[sender[0]]
        found.append(("missing-rate", right / paper.eta))
        found.append(("missing-activity", paper.eta * a[f"delta_{unit}"]))
        found.append(("returns-weights", weights[row] + right))
    return {name for name, value in found if is_near(value, a[key], share=0.03, margin=0.002)}


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("number", MISTAKES)
def test_one_mistake_costs_one_mark_and_is_named(papers, rounding, number):
    named = 0
    for paper in papers:
        key, mistake, name = mistakes_on(paper)[number]
        answers = by_hand(paper, rounding, **{key: mistake})
        lost = lost_marks(paper, answers)
        if is_much_the_same(answers[key], paper.right_answers[key]):
            # With these numbers, the mistake happens to change next to nothing.
            assert [each.key for each in lost] in ([], [key]), paper.student
            continue
        assert [each.key for each in lost] == [key], paper.student
        if lost[0].mistake == name:
            named += 1
        else:  # only because a known mistake other than this one gives the same number
            assert mistakes_giving(paper, key, answers) - {name}, paper.student
            assert name is None or lost[0].mistake is None, paper.student
    assert named >= 0.8 * len(papers)


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("key", ["net_h1", "net_h2", "net_y1"])
def test_an_unknown_mistake_that_saturates_a_unit_costs_one_mark(papers, rounding, key):
    for paper in papers:
        answers = by_hand(paper, rounding, **{key: lambda v, a: math.copysign(8.26, v)})
        assert [each.key for each in lost_marks(paper, answers)] == [key], paper.student


@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_two_mistakes_cost_two_marks(papers, rounding):
    pairs = list(combinations(MISTAKES, 2))
    for k, paper in enumerate(papers):
        for pair in pairs[k % 20 :: 20]:
            chosen = dict(mistakes_on(paper)[number][:2] for number in pair)
            if len(chosen) == 1:
                continue
            answers = by_hand(paper, rounding, **chosen)
            lost = {each.key for each in lost_marks(paper, answers)}
            assert lost <= set(chosen), (paper.student, pair)
            for key in set(chosen) - lost:
                assert is_undetectable(paper, rounding, chosen, key), (paper.student, pair)


def is_undetectable(paper, rounding, mistakes, key):
    """Say whether a mistake gives the right answer, or is hidden by earlier rounding."""
    answer = by_hand(paper, rounding, **mistakes)[key]
    others = {other: mistake for other, mistake in mistakes.items() if other != key}
    without_it = by_hand(paper, rounding, **others)[key]
    if is_near(answer, without_it, share=0.05, margin=0.01):
        return True
    return is_much_the_same(answer, paper.right_answers[key])


def test_both_hidden_net_inputs_ten_times_too_large_cost_two_marks(papers):
    for paper in papers:
        answers = by_hand(paper, net_h1=lambda v, a: 10 * v, net_h2=lambda v, a: 10 * v)
        assert score(paper, answers) == 17


def test_three_wrong_net_inputs_cost_three_marks_though_the_rest_vanishes():
    paper = Paper("Ada")
    answers = by_hand(
        paper,
        net_h1=lambda v, a: v + 0.37,
        net_h2=lambda v, a: v - paper.w1[2][1],
        net_y1=lambda v, a: 100 * v,
    )
    assert float(answers["delta_h1"]) == 0 and score(paper, answers) == 16


def with_no_arithmetic(paper, net, activation, error=None, delta=0, change=0):
    if error is None:
        error = paper.target - activation
    typed = {"net": net, "activation": activation, "error": error, "delta": delta, "change": change}
    return {question.key: str(typed[question.kind]) for question in paper.questions}


def only_the_end(paper):
    """Leave blanks, then give a delta that could be a misplaced decimal point, and then zeros."""
    zeros = {q.key: "0" for q in paper.questions if q.kind in ("delta", "change")}
    return zeros | {"delta_y1": "0.0005" if paper.target else "-0.0005"}


NO_ARITHMETIC = {
    "saturated": lambda paper: with_no_arithmetic(paper, 10, 1),
    "saturated, no error": lambda paper: with_no_arithmetic(paper, 10, 1, error=0),
    "off": lambda paper: with_no_arithmetic(paper, -10, 0),
    "far off": lambda paper: with_no_arithmetic(paper, -1000, 0),
    "not round": lambda paper: with_no_arithmetic(paper, 12.345, 1),
    "nearly saturated": lambda paper: with_no_arithmetic(paper, 7.77, 0.9996, change=0.0001),
    "in the middle": lambda paper: with_no_arithmetic(paper, 0, 0.5),
    "small deltas": lambda paper: with_no_arithmetic(paper, 10, 1, delta=0.001, change=0.0005),
    "only the end": only_the_end,
}


@pytest.mark.parametrize("way", NO_ARITHMETIC)
def test_a_paper_with_no_arithmetic_earns_nothing_for_its_zeros(papers, way):
    for paper in papers:
        marks = mark(paper, NO_ARITHMETIC[way](paper))
        assert not any(each.earned and each.size == 0 for each in marks)
        assert sum(each.earned for each in marks) <= 5


def test_zeros_earn_nothing_though_each_looks_like_a_known_mistake():
    paper = Paper("1279", "week1")
    assert paper.pattern @ paper.w1[:2] == pytest.approx([0, 0])  # as if the bias were forgotten
    assert score(paper, {question.key: "0" for question in paper.questions}) == 0


def test_an_honest_sigmoid_of_a_wrong_net_input_keeps_its_mark():
    answers = {"net_h1": "2.34", "activation_h1": "0.9121"}
    assert score(Paper("Ada"), answers) == 1


@pytest.mark.parametrize("text", ["0", "0.0000", "0.0002", "-0.0002", "0.0005", "1", "0.5"])
def test_filling_every_box_alike_earns_next_to_nothing(papers, text):
    scores = [score(paper, {q.key: text for q in paper.questions}) for paper in papers]
    assert max(scores) <= 3 and sum(scores) / len(scores) < 1


@pytest.mark.parametrize("text", ["", "1e999", "1e300", "nan", "__import__('os')", None, [1]])
def test_nonsense_earns_next_to_nothing(text):
    paper = Paper("Ada")
    assert score(paper, {q.key: text for q in paper.questions}) <= 2


def test_a_mistake_that_makes_the_rest_zero_costs_one_mark(papers):
    for paper in papers:
        assert score(paper, by_hand(paper, error_y1=lambda v, a: 0)) == 18


def test_the_recipe_for_the_numbers_stays():
    paper = Paper("Ada")
    assert paper.w1.tolist() == [[0.2, -0.8], [0.8, -0.4], [-0.4, 0.7]]
    assert paper.w2.tolist() == [[-0.6], [-0.8], [0.9]]
    assert (paper.pattern, paper.target, paper.eta) == ([2.0, -1.5], 0.0, 3.0)


def test_the_numbers_are_personal_and_practice_has_its_own():
    assert Paper(" ada  LOVELACE").w1.tolist() == Paper("Ada Lovelace").w1.tolist()
    others = Paper("Ada"), Paper("Bo"), Paper("Ada", "2"), Paper("Ada", mode="practice")
    assert len({paper.w1.tobytes() for paper in others}) == 4


def test_hand_in_mode_cannot_ask_for_feedback():
    for mode, answered in (("practice", True), ("hand-in", False)):
        worksheet = bl.Worksheet(mode)
        assert (worksheet.answer("feedback", ["Ada", {}]) is not None) == answered
        assert (worksheet.answer("solution", ["Ada"]) is not None) == answered


def test_the_sample_of_version_1_keeps_its_mark():
    submission = read_submission(Path(__file__).parents[1] / "samples" / "worksheet-v1.json")
    assert submission.score == 18
    assert [each.mistake for each in submission.marks if each.mistake] == ["sign"]


@pytest.fixture
def hand_in(tmp_path):
    def handing_in(file, student, sheet="1", extra=None, **mistakes):
        content = {"format": "backprop-lab worksheet", "version": 1, "saved": "2026"}
        content |= {"student": student, "sheet": sheet}
        content["answers"] = by_hand(Paper(student, sheet), **mistakes)
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(json.dumps(content | (extra or {})))

    return handing_in


def marked_rows(folder):
    assert main(["mark", str(folder)]) == 0
    return list(csv.DictReader((folder / "marks.csv").read_text("utf-8-sig").splitlines()))


def marked(folder):
    rows = marked_rows(folder)
    by_student = {row["student"]: row for row in rows}
    assert len(by_student) == len(rows)
    return by_student


def corrected(name, saved="2027"):
    return {"corrected_name": name, "saved": saved}


BLACKBOARD = "Week 1_{}_attempt_2027-01-0{}-10-30-00"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Cy_101_assignsubmission_file_/first.json", "Cy_101_assignsubmission_file_/final.json"),
        (BLACKBOARD.format("cy1", 3) + "_a.json", BLACKBOARD.format("cy1", 4) + "_a.json"),
    ],
)
def test_only_the_latest_of_one_students_attempts_is_marked(
    tmp_path, hand_in, capsys, earlier, later
):
    hand_in(earlier, "Cy Smith")
    hand_in(later, "cy smith", extra={"saved": "2027"}, error_y1=flipped)
    (row,) = marked_rows(tmp_path)
    assert (row["file"], row["mark"], row["flag"]) == (later, "18", "")
    assert "earlier attempt by Cy Smith, and scores 19" in capsys.readouterr().out


TWO_SENDERS = [
    ("Cy_101_assignsubmission_file_/a.json", "Cy_102_assignsubmission_file_/a.json"),
    ("smithcy_101_7_a.json", "smithcy_102_8_a.json"),
    (BLACKBOARD.format("cy1", 3) + "_a.json", BLACKBOARD.format("cy2", 4) + "_a.json"),
    ("a.json", "a (1).json"),
    ("class/a.json", "class/b.json"),
]


@pytest.mark.parametrize(("one", "other"), TWO_SENDERS)
def test_two_students_of_one_name_each_get_a_row_and_a_flag(tmp_path, hand_in, one, other):
    hand_in("class/c.json", "Ada")
    hand_in(one, "Cy Smith")
    hand_in(other, "Cy Smith", extra={"saved": "2027"}, error_y1=flipped)
    rows = {row["file"]: (row["mark"], row["flag"]) for row in marked_rows(tmp_path)}
    assert rows == {
        "class/c.json": ("19", ""),
        one: ("19", f"Another paper has this name, and was saved later: {other}."),
        other: ("18", f"Another paper has this name: {one}."),
    }


@pytest.mark.parametrize(("one", "other"), TWO_SENDERS[:4])
def test_a_file_that_two_students_hand_in_gets_two_rows_and_flags(tmp_path, hand_in, one, other):
    hand_in(one, "Cy Smith")
    hand_in(other, "Cy Smith")
    flags = {row["file"]: row["flag"] for row in marked_rows(tmp_path)}
    said = "The same file was also handed in as {}."
    assert flags == {one: said.format(other), other: said.format(one)}


def test_a_corrected_name_is_not_guessed_to_be_the_same_students(tmp_path, hand_in):
    hand_in("a.json", "Cy Smyth")
    hand_in("b.json", "Cy Smyth", extra=corrected("Cy Smith"))
    rows = marked(tmp_path)
    assert rows["Cy Smyth"]["mark"] == rows["Cy Smith"]["mark"] == "19"
    assert "Uses the numbers for Cy Smyth" in rows["Cy Smith"]["flag"]


def test_a_course_systems_own_files_are_passed_over_in_silence(tmp_path, hand_in, capsys):
    hand_in("a.json", "Ada")
    for name in (BLACKBOARD.format("ada", 3) + ".txt", "submission_metadata.yml", "index.html"):
        (tmp_path / name).write_text("Name: Ada")
    assert len(marked_rows(tmp_path)) == 1 and "Not marked" not in capsys.readouterr().out


def test_a_paper_whose_marks_are_mostly_for_zeros_is_flagged(tmp_path, hand_in):
    answers = with_no_arithmetic(Paper("Bo"), 30, 1) | {"net_h1": "31", "net_h2": "32"}
    hand_in("a.json", "Bo", extra={"answers": answers})
    assert "marks for zeros that follow from a mistake" in marked(tmp_path)["Bo"]["flag"]


@pytest.mark.parametrize("pasted", ["{}", "\u200f{}\u200e"])
def test_a_persian_name_keeps_its_non_joiner(tmp_path, hand_in, capsys, pasted):
    name = "علی\u200cرضا"
    hand_in("a.json", name, extra={"student": pasted.format(name)})
    assert marked(tmp_path)[name]["mark"] == "19"
    assert bl.Worksheet().answer("paper", [pasted.format(name)])["student"] == name


@pytest.mark.parametrize("name", ["Cy;=1+1;", "Cy; @SUM(1)", 'Cy;"=1+1', "{=1+1}", "-1+1"])
def test_a_name_starts_no_formula_whatever_the_separator(tmp_path, hand_in, name):
    hand_in("a.json", name)
    assert main(["mark", str(tmp_path)]) == 0
    lines = (tmp_path / "marks.csv").read_text().splitlines()
    for separator in ",;":
        cells = [cell for row in csv.reader(lines, delimiter=separator) for cell in row]
        assert not any(cell.lstrip(' "').startswith(tuple("=+-@")) for cell in cells)
    assert main(["mark", str(tmp_path), "--output", str(tmp_path / "m.xlsx")]) == 0
    sheet = openpyxl.load_workbook(tmp_path / "m.xlsx").active
    assert (sheet["A2"].value, sheet["A2"].data_type, sheet["B2"].value) == (name, "s", 19)


@pytest.mark.parametrize(
    ("owner", "borrower"),
    [
        ("Cy Smith", "Ed Jones"),
        ("Cy Smith", "Cy Smithson"),
        ("Cy Smith", "Cy Smith Jr"),
        ("Maria Garcia", "Mario Garcia"),
        ("Wei Chen", "Wei Chan"),
        ("Daniel", "Daniela"),
        ("20260117", "20260118"),
        ("Student 20260117", "Student 20260118"),
    ],
)
def test_borrowing_numbers_does_not_displace_their_owner(tmp_path, hand_in, owner, borrower):
    hand_in("a.json", owner)
    hand_in("b.json", owner, extra=corrected(borrower))
    rows = marked(tmp_path)
    assert {name: row["mark"] for name, row in rows.items()} == {owner: "19", borrower: "19"}
    assert rows[borrower]["flag"] == f"Uses the numbers for {owner}, as another paper does."


def test_taking_a_classmates_name_does_not_displace_them(tmp_path, hand_in):
    hand_in("a.json", "Cy Smith")
    hand_in("b.json", "Ed Jones", extra=corrected("Cy Smith"), error_y1=flipped)
    rows = marked_rows(tmp_path)
    assert [(row["file"], row["mark"]) for row in rows] == [("a.json", "19"), ("b.json", "18")]
    assert all("Another paper has this name" in row["flag"] for row in rows)


def test_another_students_answers_or_numbers_are_flagged(tmp_path, hand_in, capsys):
    for n in range(30):
        hand_in(f"{n}.json", f"s{n}", error_y1=flipped)
    hand_in("mistake.json", "Ada", net_h1=lambda v, a: v + 1)
    hand_in("copy.json", "Bo", extra={"answers": by_hand(Paper("s7"), "three figures")})
    hand_in("copy2.json", "Cy", extra={"answers": by_hand(Paper("Ada"), net_h1=lambda v, a: v + 1)})
    hand_in("typo.json", "Dii", extra={"corrected_name": "Di"})
    hand_in("borrowed.json", "s9", extra={"corrected_name": "Ed"})
    for name in ("Flo", "Gus"):
        hand_in(f"{name}.json", name, extra={"answers": dict.fromkeys(by_hand(Paper(name)), "0")})
    rows = marked(tmp_path)
    assert {name: row["flag"] for name, row in rows.items() if row["flag"]} == {
        "Bo": "Holds answers for s7, worth 19 there.",
        "Cy": "Holds answers for Ada, worth 18 there.",
        "Di": "The name was corrected from Dii.",
        "Ed": "Uses the numbers for s9, as another paper does.",
    }
    assert rows["Di"]["mark"] == "19" and "Look at Bo (copy.json)" in capsys.readouterr().out


def test_no_one_file_stops_the_marking(tmp_path, hand_in):
    try:
        hand_in(os.fsdecode(b"Zo\xeb.json"), "Zoë")
    except OSError, UnicodeError:
        pytest.skip("this file system takes only Unicode names")
    hand_in("long.json", "Bo", extra={"answers": {"net_h1": "1" * 45_000 + "x"}})
    rows = marked(tmp_path)
    assert (rows["Zoë"]["mark"], rows["Zoë"]["file"], rows["Bo"]["mark"]) == ("19", "Zo?.json", "0")


@pytest.mark.parametrize(("output", "tally"), [(None, "marks-tally.csv"), ("a.csv", "a-tally.csv")])
def test_marking_replaces_no_tally(tmp_path, hand_in, output, tally):
    hand_in("a.json", "Ada", error_y1=flipped)
    (tmp_path / tally).write_text("my notes")
    options = ["--output", str(tmp_path / output)] if output else []
    assert main(["mark", str(tmp_path), *options]) == 0
    assert (tmp_path / tally).read_text() == "my notes"
    assert "sign,1" in (tmp_path / tally.replace("-tally", "-2-tally")).read_text()


def test_marking_a_folder(tmp_path, hand_in, capsys):
    hand_in("zoe/a.json", "Zoë")
    hand_in("lms/b.json", "=HYPERLINK(1)", extra={"mark": 19, "score": 19}, error_y1=flipped)
    hand_in("zoe/old.json", "zoë", extra={"saved": "2001"}, net_h1=lambda v, a: 5)
    hand_in("c.json", "007", extra={"answers": {}})
    hand_in("other.json", "Bo", sheet="2")
    hand_in("newer.json", "Cy", extra={"version": 3})
    hand_in("broken.json", "Di", extra={"answers": 4})
    shutil.copy(__file__, tmp_path / "code.py")
    (tmp_path / "marks.csv").write_text("my notes")

    assert main(["mark", str(tmp_path)]) == 0
    rows = csv.DictReader((tmp_path / "marks-2.csv").read_text("utf-8-sig").splitlines())
    assert {r["student"]: r["mark"] for r in rows} == {
        "007": "0",
        "'=HYPERLINK(1)": "18",
        "Zoë": "19",
    }
    assert "sign,1" in (tmp_path / "marks-2-tally.csv").read_text()
    assert (tmp_path / "marks.csv").read_text() == "my notes"
    printed = capsys.readouterr().out
    for line in (
        "old.json: It is an earlier attempt",
        "other.json: Bo answers the standard worksheet “2”",
        "and scores 19 of 19 there",
        "newer.json: The file was saved by a newer",
        "broken.json: The file is damaged",
        "code.py: The file is damaged, or is not",
    ):
        assert line in printed
