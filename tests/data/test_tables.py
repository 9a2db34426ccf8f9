"""The table reader accepts files as people save them, and explains the ones it refuses."""

import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

import backprop_lab as bl

FRAME = pd.DataFrame(
    {"Größe": [1.5, 2.25, -3.0, 1200.5], "weight": [10, 20, 30, 45], "Kind": ["b", "a", "b", "né"]}
)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")


def workbook(**options):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        pd.DataFrame([["Read me"]]).to_excel(writer, sheet_name="Notes", index=False, header=False)
        FRAME.to_excel(writer, sheet_name="Data", **options)
    return file.getvalue()


def with_cell(address, value=None):
    """Add a coloured cell to a workbook. With a value, the sheets' declared sizes are removed."""
    book = openpyxl.load_workbook(io.BytesIO(workbook(index=False)))
    book["Data"][address].value = value
    book["Data"][address].fill = openpyxl.styles.PatternFill("solid", fgColor="FFFF00")
    saved, file = io.BytesIO(), io.BytesIO()
    book.save(saved)
    if value is None:
        return saved.getvalue()
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<dimension [^>]*>", b"", old.read(name)))
    return file.getvalue()


def old_workbook():
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Data")
    for r, row in enumerate([FRAME.columns, *FRAME.to_numpy().tolist()]):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    book.save(file)
    return file.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "grouped thousands": GERMAN.replace("1200,5", "1.200,5"),
    "quoted thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "windows": GERMAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "My results\n\n" + CLEAN,
    "title from excel": "My results, 2024;;\n;;\n" + GERMAN,
    "separator line": "sep=;\n" + GERMAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "footer": CLEAN + "Source: our lab\n",
    "totals": CLEAN + "Total,105,\n",
    "pandas index": FRAME.to_csv(),
    "R write.csv": FRAME.set_axis(list("1234")).to_csv(quoting=2),
    "R write.table": FRAME.to_csv(sep=" ", index_label=False, quoting=2),
    "id column": FRAME.to_csv(index_label="Id"),
    "numpy header": "# " + CLEAN,
    "sloppy classes": CLEAN.replace(",né", ", ne\u0301 "),
    "true minus": CLEAN.replace("-", "−"),
    "en dash": CLEAN.replace("-", "–"),
    "xlsx with a coloured corner": with_cell("Z1048576"),
    "xls": old_workbook(),
    "xlsx": workbook(index=False),
    "xlsx further in": workbook(startrow=2, startcol=1),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_files_as_people_save_them(read, way):
    data = read(SAVED_AS[way], target="kind")
    assert data.patterns.tolist() == [[1.5, 10], [2.25, 20], [-3, 30], [1200.5, 45]]
    assert data.input_names == ("Größe", "weight") and data.classes == ["a", "b", "né"]
    assert data.targets.argmax(axis=1).tolist() == [1, 0, 1, 2]


@pytest.mark.parametrize(
    "text", ["1,2,a\n3,4,b\n5,6,a\n", "1 2 a\n3 4 b\n5 6 a", "1,0 2,0 a\n3,0 4,0 b\n5,0 6,0 a"]
)
def test_no_header(read, text):
    assert read(text, target=2).patterns.tolist() == [[1, 2], [3, 4], [5, 6]]


def test_matlabs_two_files(tmp_path):
    (tmp_path / "x").write_text(
        "   5.5000000e+01  -6.9500000e-01\n   4.1000000e+01   8.1500000e+01\n"
    )
    (tmp_path / "y").write_text("   1.0000000e+00\n   0.0000000e+00\n")
    data = bl.read_table(tmp_path / "x", target_file=tmp_path / "y")
    assert data.patterns.tolist() == [[55, -0.695], [41, 81.5]]
    assert data.targets.tolist() == [[1], [0]]


def test_text_inputs_are_one_hot_and_numbers_can_be_classes(read):
    data = read(CLEAN, target="weight", inputs=["KIND"], classes=True)
    assert data.input_names == ("Kind=a", "Kind=b", "Kind=né")
    assert data.patterns[0].tolist() == [0, 1, 0]
    assert data.classes == ["10", "20", "30", "45"]


def test_only_gaps_in_the_chosen_columns_drop_rows_and_a_note_says_so(read):
    text = "a,b,y\n1,NA,0\n2,3,1\n,4,0\n5,6,1\n"
    assert len(read(text, target="y", inputs="a", gaps="drop")) == 3
    assert "Left out 2 of 4 rows" in repr(read(text, target="y", gaps="drop"))


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (CLEAN, {"target": None}, "0: Größe, 1: weight, 2: Kind"),
        (CLEAN, {"target": "size"}, "no column “size”"),
        (CLEAN, {"inputs": [2]}, "both an input and the target"),
        (CLEAN.replace("20,", "twenty,"), {"target": 1}, "Row 3 of .*“weight” has “twenty”"),
        (CLEAN.replace("20,", "inf,"), {"target": 1}, "Row 3.*“inf”"),
        ("a,y\nAl,0\nBo,1\nCy,1\n", {}, "No column is left.*“a” is left out: it labels the rows"),
        (CLEAN, {"roles": {"weight": "numeric"}}, "Choose from: number, categories, left out"),
        ("@attribute a real\n@attribute b real\n@data\n{0 1}\n", {}, "sparse ARFF"),
        ("1,oops,0\n2,3,1\n4,5,0\n", {}, "Row 1, column 1 has “oops”"),
        (CLEAN.replace("20,", "20,7,"), {}, "Row 3 has 4 cells"),
        ("a;y\n1.234;0\n5.678;1\n", {}, "1.234.*decimal"),
        ("3 2 1\n0 0\n1\n0 1\n0\n1 1\n1\n", {}, "alternate lines"),
        ("a,a,y\n1,2,3\n4,5,6\n", {"target": "a"}, "by position"),
        ("a,y\n1,x\n2,x\n", {}, "nothing to learn"),
        ("a,y\n" + "".join(f"{k},c{k}\n" for k in range(60)), {}, "limit .* 50"),
        ("1,2\n" * 200_100, {}, "limits"),
        ("", {}, "empty"),
        ("a,b\n", {}, "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1", {}, "not text"),
        (with_cell("AZ1000000", 1), {}, "as far as row 1,000,000 and column 52"),
        ("1 2" + " " * 100_000 + "x,\n", {}, "no rows|among numbers"),
        (workbook()[:900], {}, "damaged"),
        (old_workbook()[:900], {}, "damaged"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_file_that_cannot_be_read_rightly_names_the_cause(read, content, options, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, **{"target": -1, **options})


@pytest.mark.parametrize("kind", ["classes", "yes or no", "regression"])
def test_a_first_try_learns_however_the_columns_are_sized(kind):
    rng = np.random.default_rng(1)
    x = rng.normal(size=(400, 3))
    score = x[:, 0] - x[:, 1] + 0.5 * x[:, 2] ** 2
    targets = {
        "classes": np.eye(3)[np.digitize(score, [-0.5, 1.5])],
        "yes or no": score > 0,
        "regression": 9e4 * score,
    }
    data = bl.Dataset(x * [1e-3, 1, 1e5] + [0, 2000, 0], targets[kind])
    lab = bl.Lab(data, **bl.suggest(data))
    lab.advance(lab.max_epochs)
    assert lab.network.sse(lab.data.test) < 0.2 * lab.data.test.guessing_sse
