"""Asking a trained network: from Python, the terminal, an exported script and the form."""

import csv
import io
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from viewing import run_frames, sent

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.data.problems.handwriting import strokes_to_image

SAMPLES = Path(__file__).parents[1] / "samples"


def fruit(seed, n=120):
    rng = np.random.default_rng(seed)
    colour, mass = rng.choice(["green", "red", "yellow"], n), rng.uniform(50, 250, n).round(1)
    price = (1000 + 8 * mass + 400 * (colour == "red")).round()
    return pd.DataFrame(
        {
            "id": range(1, n + 1),
            "mass": mass,
            "colour": colour,
            "width": rng.uniform(3, 9, n).round(2),
            "price": [f"${each:,.0f}" for each in price],
            "kind": np.where(colour == "red", "apple", np.where(mass > 150, "melon", "lime")),
        }
    )


def train_on_fruit(target):
    left_out = {"price": "kind", "kind": "price"}[target]
    with TemporaryDirectory() as folder:
        fruit(0).to_csv(path := Path(folder) / "fruit.csv", index=False)
        data = bl.read_table(path, target=target, roles={left_out: "left out"})
    lab = bl.Lab(data, **bl.suggest(data))
    lab.advance(300)
    return lab


shared_lab = cache(train_on_fruit)  # for the tests that do not change the lab


def trained(folder, target):
    """Return the shared lab, after saving it in the folder as run.json."""
    shared_lab(target).save(folder / "run.json")
    return shared_lab(target)


@pytest.fixture
def lab(tmp_path):
    return trained(tmp_path, "kind")


def by_hand(network, frame):
    """Return the network's outputs, encoding the columns without the package's help."""
    colours = [frame.colour == colour for colour in ("green", "red", "yellow")]
    return network.predict(np.column_stack([frame.mass, *colours, frame.width]))


NEW = fruit(1, 30)
FORMS = {
    "frame": NEW,
    "swapped": NEW[["width", "colour", "mass"]],
    "other spellings": NEW.assign(colour=NEW.colour.str.title()).rename(columns=str.upper),
    "dicts": NEW.to_dict("records"),
    "dict of lists": NEW.to_dict("list"),
    "lists": NEW[["mass", "colour", "width"]].to_numpy().tolist(),
    "whole rows": NEW.to_numpy(),
    "text": NEW.astype(str),
}


@pytest.mark.parametrize("form", FORMS)
def test_raw_rows_get_the_right_answer_even_after_saving(lab, tmp_path, form):
    network = bl.Lab.load(tmp_path / "run.json").network
    assert np.array_equal(network.predict(FORMS[form]), by_hand(lab.network, NEW))
    assert np.mean(np.array(network.classes)[network.classify(FORMS[form])] == NEW.kind) > 0.9


def test_one_row_on_its_own(lab):
    for row in (NEW.iloc[0], NEW.iloc[0].to_dict(), list(NEW.iloc[0][["mass", "colour", "width"]])):
        assert lab.network.predict(row) == pytest.approx(by_hand(lab.network, NEW[:1]))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (NEW.drop(columns="mass"), "needs a column “mass”"),
        (NEW.assign(colour="purple"), "“colour” has “purple” in row 0.*“green”, “red” and"),
        ({"mass": "heavy", "colour": "red", "width": 3}, "“mass” has “heavy”, which is not a"),
        ({"mass": "3 kg", "colour": "red", "width": 3}, "“3 kg”, but .* plain numbers"),
        (NEW.assign(width=np.nan), "“width” has no value in row 0"),
        ({"mass": [1, 2], "colour": ["red"], "width": [3]}, "differ in length"),
        ([[1, "red"]], "takes 3 inputs .*“mass”"),
    ],
)
def test_rows_that_do_not_fit_get_a_message_that_names_the_cause(lab, rows, cause):
    with pytest.raises(ValueError, match=cause):
        lab.network.predict(rows)


def test_a_second_file_is_scored_and_learnt_by_its_names(lab, tmp_path):
    rows = NEW[(NEW.colour != "green") & (NEW.kind != "lime")]
    second = rows[["kind", "width", "colour", "mass"]].replace({"red": "Red", "melon": "Melon"})
    second.to_csv(tmp_path / "second.csv", index=False)
    data = bl.read_table(tmp_path / "second.csv", target="kind")
    answers = np.array(lab.network.classes)[by_hand(lab.network, rows).argmax(axis=1)]
    assert lab.network.accuracy(data) == np.mean(answers == rows.kind) > 0.9
    run = bl.train(lab.network, data, eta=0.001, max_epochs=2, goal=None)
    assert run.accuracy[-1] > 0.9 and run.network.encoding == lab.network.encoding


def test_frames_are_matched_by_name_only_if_the_training_data_had_names():
    frame = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    start, targets = bl.Network.random([2, 1]), [0, 0, 1, 1]
    named = bl.train(start, bl.Dataset(frame, targets)).network
    assert named.classify(frame[["b", "a"]]).tolist() == targets
    assert named.accuracy(bl.Dataset(frame[["b", "a"]], targets)) == 1
    bare = bl.train(start, bl.Dataset(frame.to_numpy(), targets)).network
    assert bare.classify(frame).tolist() == targets
    assert bare.classify(frame.set_axis(["x0", "x1"], axis=1)).tolist() == targets


def test_a_released_file_has_its_categories_again():
    network = bl.Lab.load(SAMPLES / "experiment-v1-table.json").network
    row = {"colour": "RED", "mass": 120}
    assert np.array_equal(network.predict(row), network.predict([120, 0, 1, 0]))


def from_the_terminal(folder, table):
    assert main(["predict", str(folder / "run.json"), str(table), "--output", f"{folder}/a"]) == 0
    return (folder / "a").read_text("utf-8-sig")


@pytest.mark.parametrize("saved_as", [{}, {"sep": ";", "decimal": ","}, {"header": False}])
@pytest.mark.parametrize("target", ["kind", "price"])
def test_a_file_of_new_rows_is_answered(tmp_path, saved_as, target):
    expected = by_hand(trained(tmp_path, target).network, NEW)
    rows = NEW.assign(mass=NEW.mass.mask(NEW.index == 4), colour=NEW.colour.str.upper())
    rows = rows.drop(columns=target)
    if "header" not in saved_as:
        rows = rows.iloc[:, ::-1]
    rows.to_csv(tmp_path / "new.csv", index=False, **saved_as)
    answers = pd.read_csv(io.StringIO(from_the_terminal(tmp_path, tmp_path / "new.csv")))
    assert answers[f"predicted {target}"].isna().tolist() == [k == 4 for k in range(30)]
    outputs = answers.filter(like="output for" if target == "kind" else "predicted").dropna()
    assert outputs.to_numpy() == pytest.approx(np.delete(expected, 4, axis=0))
    if target == "kind":
        assert np.mean(answers["predicted kind"] == NEW.kind) > 0.85


@pytest.mark.parametrize("target", ["kind", "price"])
def test_the_script_answers_for_rows_of_values(target):
    lab = shared_lab(target)
    exec(lab.export("numpy"), script := {"__name__": "run"})
    assert script["predict"](FORMS["lists"]) == pytest.approx(by_hand(lab.network, NEW))


def test_columns_that_the_network_does_not_use_are_copied_as_they_are(lab, tmp_path):
    codes = ["12E3", "1.10", "007", "-2.50", "1,5", "2024-01", "NA"]
    lines = [f'"{code}",100,red,5' for code in codes]
    (new := tmp_path / "new.csv").write_text("\n".join(["code,mass,colour,width", *lines]))
    _, *rows = csv.reader(io.StringIO(from_the_terminal(tmp_path, new)))
    assert [row[0] for row in rows] == codes
    main(["predict", str(tmp_path / "run.json"), str(new), "--output", f"{tmp_path}/a.xlsx"])
    _, *cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [cell.value for cell in cells] == codes


def test_answers_for_a_file_have_the_forms_warnings(lab, tmp_path, capsys):
    (new := tmp_path / "new.csv").write_text("mass,colour,width\n100,red,5\n9000,red,5\n")
    rows = list(csv.DictReader(io.StringIO(from_the_terminal(tmp_path, new))))
    assert [row["warning"] for row in rows] == ["", "far outside the training range: mass"]
    said = capsys.readouterr().err
    assert "In 1 row the answer is only a guess" in said and "not been trained" not in said
    untrained = bl.Lab.load(tmp_path / "run.json")
    untrained.reset()
    untrained.save(tmp_path / "run.json")
    from_the_terminal(tmp_path, new)
    assert "has not been trained yet" in capsys.readouterr().err


def rates(path, percentages):
    """Write a table with a column of percentages, in the format that the path's suffix names."""
    rows = [("rate", "y"), *((n / 100, 2 * n) for n in percentages)]
    if path.suffix == ".csv":
        path.write_text("rate,y\n" + "".join(f"{n}%,{2 * n}\n" for n in percentages))
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        book.active.append(["Read me"])
        sheet = book.create_sheet("Rates")
        for row in rows:
            sheet.append(row)
            sheet.cell(sheet.max_row, 1).number_format = "0.0%"
            sheet.cell(sheet.max_row, 2).number_format = '0"%"'
        book.save(path)
    else:
        book = xlwt.Workbook()
        sheet = book.add_sheet("Rates")
        for r, (rate, _) in enumerate(rows):
            sheet.write(r, 0, rate, xlwt.easyxf(num_format_str="0%"))
        book.save(path)
    return str(path)


@pytest.mark.parametrize("learnt", ["t.csv", "t.xlsx"])
def test_thirty_per_cent_is_the_same_in_a_workbook_as_in_text(tmp_path, learnt):
    table, run = rates(tmp_path / learnt, range(10, 90, 2)), tmp_path / "run.json"
    assert main(["train", table, "--target", "y", "--save", str(run), "--json"]) == 0
    for asked in ("new.csv", "new.xlsx"):
        new = rates(tmp_path / asked, [30, 50])
        answers = pd.read_csv(io.StringIO(from_the_terminal(tmp_path, new)))
        assert answers["predicted y"].tolist() == pytest.approx([60, 100], abs=12)
        data = bl.read_table(new, target="y", classes=False)
        assert bl.Lab.load(run).network.predict(data).ravel() == pytest.approx(
            answers["predicted y"]
        )


def test_an_old_workbook_that_may_show_percentages_is_refused_with_the_cause(tmp_path, capsys):
    table, run = rates(tmp_path / "t.csv", range(10, 90, 2)), str(tmp_path / "run.json")
    main(["train", table, "--target", "y", "--save", run, "--max-epochs", "1"])
    assert main(["predict", run, rates(tmp_path / "new.xls", [30, 50])]) == 2
    assert "Save it as .xlsx or CSV" in capsys.readouterr().err


def test_a_last_row_of_a_known_category_called_average_is_answered(tmp_path):
    (table := tmp_path / "t.csv").write_text("grade,x,y\n" + "average,1,2\ngood,2,3.5\n" * 9)
    main(["train", str(table), "--target", "y", "--save", f"{tmp_path}/run.json", "--max-epochs=1"])
    table.write_text("grade,x\ngood,1\ngood,2\naverage,1\n")
    assert len(from_the_terminal(tmp_path, table).splitlines()) == 4


def test_a_run_on_dates_is_saved_and_asked_with_dates(tmp_path, capsys):
    rows = [f"2023-{month:02},{10 * month}" for month in range(1, 13)]
    (table := tmp_path / "t.csv").write_text("\n".join(["month,sales", *rows]))
    main(["train", str(table), "--target", "sales", "--save", f"{tmp_path}/run.json", "--json"])
    table.write_text("month\n2023-06\n2030-01\n")
    answers = pd.read_csv(io.StringIO(from_the_terminal(tmp_path, table)))
    assert answers["predicted sales"][0] == pytest.approx(60, abs=8)
    assert answers["warning"].notna().tolist() == [False, True]
    form = sent(bl.Lab.load(tmp_path / "run.json").show("try-it"), "form")
    assert form["texts"] == ["2023-01-01"]
    assert form["inputs"][0]["hint"] == "2023-01-01 to 2023-12-01"


def test_clearing_the_pad_clears_the_answer():
    view = bl.Lab("digits").show("try-it")
    view.answer("try_strokes", [[[(0, 0), (0, 9)]]])
    assert sent(view, "form")["answer"] != "No answer"
    view.answer("try_strokes", [[]])
    assert sent(view, "form")["answer"] == "No answer"


def test_the_script_scales_and_widens_its_inputs_as_the_network_does():
    lab = bl.Lab("circle", extras=["squares", "sines", "product"], scale=True, inputs_off=["x2"])
    lab.advance(3)
    exec(lab.export("numpy"), script := {"__name__": "run"})
    assert script["predict"]([[0.3, -1.2]]) == pytest.approx(lab.network.predict([0.3, -1.2]))


def test_bad_new_rows_are_refused_by_name_and_nothing_is_replaced(lab, tmp_path, capsys):
    (new := tmp_path / "new.csv").write_text("mass,colour,width\n1,red,2\n1,purple,2\n")
    assert main(["predict", str(tmp_path / "run.json"), str(new)]) == 2
    assert "“colour” has “purple” in row 3" in capsys.readouterr().err
    assert main(["predict", str(tmp_path / "run.json"), str(new), "--output", str(new)]) == 2
    assert "would replace" in capsys.readouterr().err


def test_a_cell_is_never_a_formula_and_a_negative_number_stays_one(lab, tmp_path):
    (new := tmp_path / "new.csv").write_text("note,mass,colour,width\n=1+1,100,red,-2.5\n")
    _, row = csv.reader(io.StringIO(from_the_terminal(tmp_path, new)))
    assert row[:4] == ["'=1+1", "100", "red", "-2.5"]


def test_scores_agree_with_a_count_by_hand(lab):
    held_out, training = lab.scores.parts
    test, commonest = lab.data.test, np.bincount(lab.data.labels).argmax()
    assert held_out == (
        "Held-out",
        30,
        [lab.network.accuracy(test)],
        [np.mean(test.labels == commonest)],
    )
    assert training.part == "Training" and training.patterns == 90

    lab = shared_lab("price")
    test, (held_out, _) = lab.data.test, lab.scores.parts
    error = np.abs(lab.network.predict(test.patterns) - test.targets).mean()
    assert held_out.network == pytest.approx([error]) and error < 100
    assert held_out.guessing == pytest.approx(
        [np.abs(test.targets - lab.data.targets.mean()).mean()]
    )
    assert f"Held-out typical error: ${error:.3g} " in repr(lab.scores)


@pytest.mark.parametrize("new_rows", [0, 40])
def test_copies_of_training_rows_do_not_make_the_headline(new_rows):
    rng = np.random.default_rng(0)
    rows = np.concatenate([np.repeat(np.arange(60), 5), 60 + np.arange(new_rows)])
    data = bl.Dataset(rng.normal(size=(100, 8))[rows], rng.integers(2, size=100)[rows])
    lab = bl.Lab(data, **bl.suggest(data) | {"hidden": 16})
    lab.advance(300)
    headline, *_, with_copies = lab.scores.parts
    assert with_copies.part == "Held-out (with copies)" and with_copies.network[0] > 0.85
    if new_rows:
        assert headline.part == "Held-out" and headline.patterns < 20 and headline.network[0] < 0.8
    else:
        assert headline.part == "Training" and "none of them is a fair test" in repr(lab.scores)


def test_the_terminal_gives_the_diagnosis_with_a_remedy_that_can_be_typed(capsys, tmp_path):
    main(["train", "xor", "--hidden", "0", "--max-epochs", "200"])
    out = capsys.readouterr().out
    assert "This needs a hidden layer" in out and "Nothing was held out" in out
    remedy = next(line for line in out.splitlines() if "--hidden" in line).split(": ")[-1]
    main(["train", "xor", *remedy.split(), "--json", "--save", str(tmp_path / "run.json")])
    assert json.loads(capsys.readouterr().out)["outcome"] == "solved"
    assert bl.Lab.load(tmp_path / "run.json").outcome == "solved"


def test_the_form_answers_in_the_targets_units_and_explains_that_input():
    lab = train_on_fruit("price")
    view, next_step = lab.show("try-it", "network"), lab.step.sse
    view.answer("try_texts", [["200", "red", "5,5"]])
    row = {"mass": 200, "colour": "red", "width": 5.5}
    price = lab.network.predict(row).item()
    assert sent(view, "form")["answer"] == f"price = ${price:,.0f}" and abs(price - 3000) < 150
    view.answer("select", [["activation", 0, 0, 2]])
    found = sent(view, "explanation")["found"]
    assert found["title"] == "Activity of h3, this input"
    assert found["value"].replace("−", "-") == f"{lab.network.activations(row)[1][0, 2]:.4g}"
    assert lab.step.sse == next_step

    view.answer("try_texts", [["2000", "red", "5"]])
    assert sent(view, "form")["remark"].startswith("A guess: in training, mass ran only from")
    view.answer("try_texts", [["", "red", "5"]])
    assert sent(view, "form")["answer"] == "No answer"


@pytest.mark.parametrize("settings", [{}, {"scale": True}])
def test_an_added_point_is_learnt_from_the_same_weights_split_and_scaling(tmp_path, settings):
    lab = bl.Lab("blobs", hidden=6, eta=0.02, **settings)
    lab.advance(30)
    before, test, view = lab.network, lab.data.test.patterns, lab.show()
    view.answer("try_point", [0.98, 0.02])
    point = [float(text) for text in sent(view, "form")["texts"]]
    other = 1 - before.classify(point).item()
    view.answer("add_point", [other, 0.98, 0.02])
    assert lab.data.patterns[-1].tolist() == point and np.array_equal(lab.data.test.patterns, test)
    assert np.array_equal(lab.network.predict(test), before.predict(test))

    lab.configure(goal=0.05, speed="max")
    lab.play()
    run_frames(view)
    assert lab.network.classify(point) == other
    lab.save(tmp_path / "run.json")
    opened = bl.Lab.load(tmp_path / "run.json")
    assert np.array_equal(opened.network.predict(test), lab.network.predict(test))
    assert np.array_equal(opened.data.test.patterns, test)
    view.answer("undo_point", [])
    assert len(lab.data) == 250 and np.array_equal(lab.data.test.patterns, test)


TURN = np.linspace(0, 2 * np.pi, 30)
STROKES = {
    0: [np.column_stack([0.6 * np.sin(TURN), np.cos(TURN)])],
    1: [[(0, 0), (0, 1)]],
    2: [[(0, 2), (2, 0), (5, 0), (6, 3), (1, 10), (7, 10)]],
    7: [[(0, 0), (6, 0), (2, 10)], [(1, 5), (7, 5)]],
}


def test_a_digit_is_read_wherever_and_however_large_it_is_drawn():
    lab = bl.Lab("digits")
    lab.advance(30)
    for digit, strokes in STROKES.items():
        image = strokes_to_image(strokes)
        moved = strokes_to_image([3.7 * np.array(stroke) + (40, 11) for stroke in strokes])
        assert lab.network.classify(image) == digit and np.abs(image - moved).mean() < 0.02
        assert image.sum() == pytest.approx(lab.data.patterns.sum(axis=1).mean(), rel=0.1)

    view = lab.show("mistakes")
    wrong = np.flatnonzero(lab.network.classify(lab.data.test) != lab.data.test.labels)
    assert sent(view, "mosaic")["rows"] == wrong.tolist()
