"""nbval runs the students' copies. Here the solutions are run, and the code in the docs."""

import ast
import json
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from ipywidgets import Widget

import backprop_lab as bl
from backprop_lab.cli.lessons_command import copy_lessons
from backprop_lab.formats.lesson_file import NOTEBOOKS, read_solutions, with_solutions

ROOT = Path(__file__).parent.parent
LESSONS = sorted(NOTEBOOKS.glob("0[1-9]*.ipynb"))


def run_cell(source, names):
    *statements, last = ast.parse("".join(source)).body
    exec(compile(ast.Module(statements, []), "cell", "exec"), names)
    return (
        eval(ast.unparse(last), names)
        if isinstance(last, ast.Expr)
        else exec(ast.unparse(last), names)
    )


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_each_blank_fails_and_each_solution_passes(lesson):
    blanks, names, exercises = json.loads(lesson.read_text("utf-8"))["cells"], {}, 0
    with np.printoptions():
        for blank, cell in zip(blanks, with_solutions(lesson)["cells"]):
            if "exercise" in cell["metadata"].get("tags", ()):
                verdict = run_cell(blank["source"], dict(names))
                assert not verdict and not verdict.attempted, cell["id"]
                assert (verdict := run_cell(cell["source"], names)), verdict
                exercises += 1
            elif cell["cell_type"] == "code":
                run_cell(cell["source"], names)
    Widget.close_all()
    assert exercises == len(read_solutions(lesson)) >= 3


def test_the_students_copy_has_no_outputs(tmp_path):
    copy_lessons(tmp_path, solutions=False)
    for lesson in LESSONS:
        ours, theirs = (nbformat.read(path, 4).cells for path in (lesson, tmp_path / lesson.name))
        assert [cell.source for cell in theirs] == [cell.source for cell in ours]
        assert not any(cell.get("outputs") or cell.get("execution_count") for cell in theirs)


def test_lesson_1s_weights_grow_while_the_error_is_flat():
    lab, sizes = bl.Lab(), []
    for _ in range(3):
        lab.advance(100)
        sizes.append(np.abs(lab.step.w1).max())
    assert sizes == sorted(sizes) and sizes[-1] > 2 * sizes[0] and lab.sse[-1] > 0.99


@pytest.mark.parametrize(("target", "output"), [("kind", "softmax"), ("price", "linear")])
def test_lesson_8_takes_a_students_own_file_to_answers_and_leaves_it_as_it_was(
    tmp_path, target, output
):
    rows = [f"{30 * k + k % 7},{'NSE'[k % 3]},{'ab'[k > 40]},{900 * k + 50_000}" for k in range(80)]
    (own := tmp_path / "own.csv").write_text(text := "\n".join(["area,side,kind,price", *rows]))
    names, ours = {}, f"path, target = {own.as_posix()!r}, {target!r}"
    with np.printoptions():
        for cell in json.loads(LESSONS[7].read_text("utf-8"))["cells"]:
            if cell["cell_type"] == "code" and "rows" not in names:
                run_cell(re.sub("^path, .*", ours, "".join(cell["source"])), names)
    lab, test = names["own"], names["test"]
    assert own.read_text() == text and lab.output == output
    misses = np.abs(lab.network.predict(test.patterns) - test.targets)
    assert np.median(misses) < 0.25 * test.targets.std()


def python_in(text):
    return re.findall(r"```python\n(.*?)```", text, flags=re.S)


def test_lesson_9s_pytorch_program_makes_our_run(torch):
    cells = json.loads(LESSONS[8].read_text("utf-8"))["cells"]
    exec(python_in("".join("".join(cell["source"]) for cell in cells))[0], names := {})
    ours = bl.train(bl.Network.random([2, 2, 1]), bl.dataset("xor")).network.weights[0]
    assert names["w1"].detach().numpy() == pytest.approx(ours)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_the_docs_examples_run_and_their_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for example in python_in(text):
        exec(example, names)
    for target in re.findall(r"\]\((?!http|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
