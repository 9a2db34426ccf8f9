"""The table reader proposes a role for each column, and the user can overrule it."""

import io
from datetime import date
from unittest.mock import Mock

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backprop_lab as bl
from backprop_lab.cli.main import main
from backprop_lab.engine.inputs import columns

RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=80).round(3)
KIND = ["no"] * 40 + ["yes"] * 40
SOLVED_AT_ONCE = ["--goal", "1000"]  # An unsolved run would be diagnosed, which takes seconds.


def table(header=True, **cells_by_name):
    rows = [list(cells_by_name)] * header + list(zip(*cells_by_name.values()))
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in rows)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("first", range(1, 81)),
        ("first", RNG.permutation(80)),
        ("Sample code number", RNG.integers(10**7, 10**8, 80)),
        ("first", [f"case {k}" for k in range(80)]),
        ("first", [*range(79), "K 77"]),
        ("first", [f"2024-01-{1 + k % 28:02}" for k in range(80)]),
    ],
    ids=["counter", "shuffled", "codes", "labels", "one odd cell", "dates"],
)
def test_a_column_that_only_identifies_the_rows_is_left_out_with_a_note(read, name, cells, header):
    data = read(table(header, **{name: cells}, noise=NOISE, kind=KIND), target=-1)
    assert data.patterns[:, 0].tolist() == NOISE.tolist() and data.patterns.shape[1] == 1
    assert "is left out" in data.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        RNG.integers(100_000, 900_000, 80),
        1000 * RNG.integers(1000, 9000, 80),
        np.exp(RNG.uniform(11, 19, 80)).astype(int),
        RNG.integers(10**6, 10**7, 80),
        RNG.integers(18, 90, 80),
        np.arange(18, 98),
        np.arange(1940, 2020),
    ],
    ids=["incomes", "prices", "populations", "millions", "ages", "different ages", "years"],
)
def test_whole_numbers_that_are_measurements_are_kept(read, cells):
    data = read(table(size=cells, noise=NOISE, kind=KIND), target="kind")
    assert data.patterns[:, 0].tolist() == cells.tolist() and not data.notes


def test_a_counter_is_used_if_it_is_asked_for_or_is_all_there_is(read):
    text = table(x=range(80), noise=NOISE, kind=KIND)
    assert read(text, target="kind", roles={"x": "number"}).input_names == ("x", "noise")
    assert read(text, target="kind", inputs=["noise", "x"]).input_names == ("noise", "x")
    assert read(table(x=range(80), y=NOISE), target="y").input_names == ("x",)


def test_labels_do_not_solve_xor(read):
    data = read("a 0 0 0\nb 0 1 1\nc 1 0 1\nd 1 1 0\n", target=-1)
    assert np.array_equal(data.patterns, bl.dataset("xor").patterns)


def test_a_few_numbers_and_a_word_are_categories(read):
    data = read(table(children=[0, 1, 2, "3+"] * 20, kind=KIND), target="kind")
    assert data.input_names == ("children=0", "children=1", "children=2", "children=3+")
    assert np.array_equal(data.patterns[:4], np.eye(4))


@pytest.mark.parametrize("typo", ["4.o5", "1.2.3", "#NAME?"])
@pytest.mark.parametrize("sizes", [NOISE, [1, 2, 3, 4] * 20], ids=["amounts", "few values"])
def test_a_typo_among_numbers_is_a_gap_and_is_named(read, sizes, typo):
    data = read(table(size=[*sizes[:79], typo], noise=NOISE, kind=KIND), target="kind")
    assert data.patterns.T.tolist() == [list(sizes[:79]), list(NOISE[:79])]
    assert f"“{typo}” in row 81" in data.notes[0]


def test_a_column_of_many_words_among_numbers_is_left_out_with_the_reason(read):
    sizes = [f"about {k}" if k % 4 == 0 else k + 0.5 for k in range(80)]
    data = read(table(size=sizes, noise=NOISE, kind=KIND), target="kind")
    assert data.input_names == ("noise",) and "row 2 has “about 0”" in data.notes[0]


@pytest.mark.parametrize("minus", ["-", "−"])
def test_plus_and_minus_are_classes_while_a_dash_among_numbers_is_a_gap(read, minus):
    data = read(table(x=["-", *NOISE[1:]], y=["+", minus] * 40), target="y")
    assert data.classes == ["+", "-"] and data.labels.tolist() == [1, 0] * 39 + [1]


MONTHS = [date(2023 + k // 12, 1 + k % 12, 1) for k in range(24)]


@pytest.mark.parametrize(
    "date_format",
    ["%Y-%m", "%Y-%m-%d", "%b %Y", "%B %Y", "%b-%y", "%m/%Y", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y"],
)
def test_a_table_of_only_months_and_sales_uses_the_elapsed_time(read, date_format):
    data = read(table(month=[f"{month:{date_format}}" for month in MONTHS], y=NOISE), target="y")
    assert data.patterns.ravel().tolist() == [(month - MONTHS[0]).days for month in MONTHS]
    assert data.notes == ("“month” is used as the days since 2023-01-01.",)
    network = bl.train(
        bl.Network.random([1, 1], output="linear"), data, max_epochs=1, eta=0
    ).network
    for later in (
        f"{date(2025, 2, 1):{date_format}}",
        "2025-02-01",
        np.datetime64("2025-02-01", "ns"),
    ):
        assert network.predict({"month": later}) == network.predict([[762.0]])


def test_each_date_is_parsed_only_once(read, monkeypatch):
    parse = Mock(wraps=columns._parse_date)
    monkeypatch.setattr(columns, "_parse_date", parse)
    read(table(month=MONTHS, y=NOISE), target="y")
    assert parse.call_count == len(MONTHS)


def test_dates_that_could_be_read_in_two_ways_are_refused_with_the_cause(read):
    with pytest.raises(ValueError, match="could have the day or the month first"):
        read(table(day=["02/03/2024", "04/05/2024", "06/07/2024"], y=NOISE), target="y")


ARFF = """% A comment
@RELATION weather % another
@attribute 'wind speed' numeric % in knots
@attribute level {1,2,3}
@attribute region {EU, NA, 'Côte d\\'Ivoire'}
@attribute play {yes,no}
@data
1.5,1,EU,yes % a trailing comment
2.5, 2, NA, no
% 9,1,EU,no
3.5\t3\t'Côte d\\'Ivoire'\tyes
4.5,1,"EU",no%
"""


def test_arff_is_read_as_it_declares_itself(read):
    data = read(ARFF, target="play")
    assert data.classes == ["no", "yes"] and data.labels.tolist() == [1, 0, 1, 0]
    assert data.input_names == (
        *("wind speed", "level=1", "level=2", "level=3"),
        *("region=Côte d'Ivoire", "region=EU", "region=NA"),
    )
    assert data.patterns[1].tolist() == [2.5, 0, 1, 0, 0, 0, 1]
    assert read(ARFF, target="level").classes == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2.5, 2,", "2.5, 4,", "Row 9 has “4”, which the file does not declare"),
        ("2.5, 2,", "2.5,", "Row 9 has 3 values"),
        ("NA, no", "NA, no, {5}", "a weight in braces"),
        ("NA, no", "'NA, no", "Line 9 .* quotation mark"),
        ("numeric", "relational", "Line 3 .* type that cannot be read"),
    ],
)
def test_arff_that_cannot_be_read_is_refused_with_the_cause(read, old, new, cause):
    with pytest.raises(ValueError, match=cause):
        read(ARFF.replace(old, new), target="play")


@pytest.mark.parametrize("grades", [["average"] + ["good"] * 78, ["Average", "good"] * 30])
def test_a_last_row_of_a_category_called_average_is_no_footer(read, grades):
    data = read(table(grade=[*grades, "average"], x=NOISE, y=NOISE), target="y")
    assert len(data) == len(grades) + 1


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,200", "$950", "($30.50)", "-$4"], [1200, 950, -30.5, -4]),
        (["10%", "7.5%", "-2%", "100 %"], [10, 7.5, -2, 100]),
        (["1.200,5 €", "3,25 €", "4 €", "5 €"], [1200.5, 3.25, 4, 5]),
        (["12 kg", "3 kg", "4.5 kg", "3 kg"], [12, 3, 4.5, 3]),
    ],
)
@pytest.mark.parametrize("delimiter", ",\t")
def test_a_unit_throughout_a_column_leaves_numbers(read, cells, numbers, delimiter):
    text = table(x=cells, kind="abab").replace('","', f'"{delimiter}"')
    assert read(text, target="kind").patterns.ravel().tolist() == numbers


def test_dollars_keep_their_point_among_decimal_commas(read):
    data = read("cost;size;k\n$2,772;1,5;a\n$1,100;２;b\n", target="k")
    assert data.patterns.tolist() == [[2772, 1.5], [1100, 2]]


def test_numbers_in_different_units_are_not_compared(read):
    mass = [f"{k} kg" for k in range(20, 99)] + ["300 g"]
    data = read(table(mass=mass, noise=NOISE, kind=KIND), target="kind")
    assert data.patterns[:, 0].tolist() == list(range(20, 99)) and "“300 g”" in data.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "1.5 2\t3 a\n4\t5 6\tb\n7 8 9 a\n",
        "1.5\t2\t3\ta\n4\t5\t\t6\tb\n7\t8\t9\ta\n",
        "1.5\t2\t3\ta\n4\t5\t6\tb\n" + "7\t8\t9\ta\n" * 300 + "7\t\t8\t9\ta\n",
        '1.5   2   3\t"a car"\n4     5   6\t"big b car"\n7   8   9\t"a car"\n',
        "1.5,2,3,notes;videos\n4,5,6,quiz;videos\n7,8,9,notes;videos\n",
        "@relation r\n% note\n@attribute 'x 1' real\n@attribute y real\n@ATTRIBUTE z numeric\n"
        "@attribute k {a,'b, c'}\n@data\n1.5,2,3,a\n4, 5, 6, 'b, c'\n7,8,9,a\n",
    ],
    ids=["mixed", "doubled tab", "late doubled tab", "quoted name", "semicolons inside", "arff"],
)
def test_cells_are_split_where_a_person_would_split_them(read, text):
    data = read(text, target=-1)
    assert data.patterns[:3].tolist() == [[1.5, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert data.labels[:3].tolist() == [0, 1, 0]
    assert "@" not in text or data.input_names == ("x 1", "y", "z")


def test_tabs_keep_their_empty_cells_and_their_spaces(read):
    data = read("Route 66\t1\ta\nRoute 66\t\tb\nRoute 7\t2\tb\nRoute 7\t3\ta\n" * 2, target=-1)
    assert data.input_names == ("column 0=Route 66", "column 0=Route 7", "column 1")


@pytest.mark.parametrize(
    ("text", "encoding", "classes"),
    [
        ("Długość;Waga;Klasa\n1,5;2;a\n2,5;3;b\n", "cp1250", ["a", "b"]),
        ("x;y;k\n1,5;2;Ö\n2,5;3;Å\n", "cp1252", ["Å", "Ö"]),
        ("長さ;重さ;種類\n1,5;2;猫\n2,5;3;犬\n", "utf-8", ["犬", "猫"]),
    ],
)
def test_other_languages(read, text, encoding, classes):
    data = read(text.encode(encoding), target=-1)
    assert data.patterns.tolist() == [[1.5, 2], [2.5, 3]] and data.classes == classes


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=4), st.integers(0, 99))
def test_no_more_than_a_quarter_of_the_rows_or_of_a_class_are_lost(tmp_path_factory, shares, seed):
    rng, path = np.random.default_rng(seed), tmp_path_factory.mktemp("gaps") / "t.csv"
    with_gaps = {f"c{k}": np.where(rng.random(80) < p, "?", NOISE) for k, p in enumerate(shares)}
    path.write_text(table(noise=NOISE, **with_gaps, kind=KIND))
    data = bl.read_table(path, target="kind")
    assert data.targets.sum(axis=0).min() >= 30
    for name, cells in with_gaps.items():
        assert name in data.input_names or f"“{name}” is left out" in repr(data)
        assert "?" not in cells or data.notes


def test_gaps_that_would_take_a_whole_class_are_filled_unless_rows_are_to_be_dropped(read):
    kind, size = ["no"] * 70 + ["yes"] * 10, [*NOISE[:70], *[""] * 10]
    text = table(size=size, colour=["red", "blue"] * 35 + [""] * 10, kind=kind)
    data = read(text, target="kind")
    assert data.patterns[-1].tolist() == [np.median(NOISE[:70]), 0, 0, 1]
    assert "Filled the gaps in “size” and “colour”" in data.notes[0]
    with pytest.raises(ValueError, match="nothing to learn"):
        read(text, target="kind", gaps="drop")


def test_a_likely_code_for_missing_is_pointed_out_and_can_be_declared(read):
    text = table(heat=[-200.0 if k % 8 == 0 else k / 2 for k in range(80)], kind=KIND)
    assert "has -200 in 10 rows" in read(text, target="kind").notes[0]
    data = read(text, target="kind", missing=-200)
    assert len(data) == 70 and data.patterns.min() > 0 and "code" not in repr(data)


def test_two_values_are_classes_and_a_few_are_asked_about(read, tmp_path, capsys):
    two, three = (table(x=NOISE, y=values * 40) for values in ([2, 4], [1, 2, 3]))
    assert read(two, target="y").classes == ["2", "4"]
    assert read(two, target="y", classes=False).targets[:2].tolist() == [[2], [4]]
    assert "Are they classes? Say so with classes=True" in read(three, target="y").notes[0]
    assert not read(three, target="y", classes=False).notes
    main(["train", str(tmp_path / "table"), "--target", "y", *SOLVED_AT_ONCE])
    assert "Say so with --classes" in capsys.readouterr().out


def test_a_class_called_na_can_be_kept_while_na_among_numbers_is_still_a_gap(read):
    text = table(x=["NA", *NOISE[1:]], region=["EU", "NA", "APAC", "EU"] * 20)
    assert "not_missing=['NA']" in repr(read(text, target="region"))
    data = read(text, target="region", not_missing="NA")
    assert data.classes == ["APAC", "EU", "NA"] and len(data) == 79


def test_the_terminal_changes_roles_and_speaks_of_its_own_options(tmp_path, capsys):
    (path := tmp_path / "t.csv").write_text(table(n=range(80), a=NOISE, b=[1, 2] * 40, k=KIND))
    roles = ["--numbers", "n", "--leave-out", "a", "--categories", "b"]
    main(["train", str(path), "--target", "k", *roles, *SOLVED_AT_ONCE, "--json"])
    assert '"input_names": ["n", "b=1", "b=2"]' in capsys.readouterr().out
    path.write_text("1,oops,0\n2,3,1\n4,5,0\n")
    assert main(["train", str(path), "--target", "2"]) == 2
    assert "--header yes or --header no" in capsys.readouterr().err


def test_a_sheet_is_named_and_can_be_chosen_but_a_hidden_one_is_never_read(read):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in (("Small", 3), ("Large", 5), ("Secret", 9)):
        sheet = book.create_sheet(name)
        for k in range(rows):
            sheet.append([k + 0.5, k % 2])
    book["Secret"].sheet_state = "hidden"
    book.save(file := io.BytesIO())
    data = read(file.getvalue(), target=1)
    assert len(data) == 5 and data.notes == ("Read the sheet “Large”, and not “Small”.",)
    assert len(read(file.getvalue(), target=1, sheet="Small")) == 3
    with pytest.raises(ValueError, match=r"Choose from: Large, Small\.$"):
        read(file.getvalue(), target=1, sheet="Secret")


def test_a_column_with_no_room_for_its_categories_does_not_stop_the_table(read):
    rows = (f"{k % 97 / 7},c{k % 45},{k % 2}\n" for k in range(70_000))
    data = read("x,city,y\n" + "".join(rows), target="y")
    assert data.input_names == ("x",) and "no room for its 45 categories" in data.notes[0]
