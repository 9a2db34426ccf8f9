"""A Dataset as part of a file."""

from datetime import datetime

import numpy as np

from ..engine import checks
from ..engine.dataset import Dataset
from ..engine.dates import FORMATS, Dates
from ..engine.encoding import Encoding, Field, plain_encoding
from ..engine.matrices import Matrix
from .json_file import Json

ROWS = ("patterns", "targets")


def data_to_json(data: Dataset) -> Json:
    return {
        "name": data.name,
        "input_names": data.input_names,
        "target_names": data.target_names,
        "classes": data.classes,
        "notes": data.notes,
        "image_shape": data.image_shape,
        "encoding": encoding_to_json(data.encoding),
        "added": data.added,
        **_rows_to_json(data),
        "test": _rows_to_json(data.test) if data.test else None,
    }


def data_in_brief(data: Dataset) -> Json:
    """Without what goes without saying, for people to read and for links."""
    saved = data_to_json(data)
    bare = data_to_json(Dataset(data.patterns[:1], data.targets[:1]))
    if data.encoding == plain_encoding(data.input_names, data.target_names, bool(data.classes)):
        del saved["encoding"]
    return {key: value for key, value in saved.items() if key in ROWS or value != bare[key]}


def encoding_to_json(encoding: Encoding) -> Json:
    inputs, targets = ([field._asdict() for field in each] for each in encoding[:2])
    return encoding._asdict() | {"inputs": inputs, "targets": targets}


def _encoding_from_json(saved: Json) -> Encoding:
    def field(saved: Json) -> Field:
        fill = None if saved["fill"] is None else checks.number(saved["fill"], "fill", -np.inf)
        dates = None
        if saved.get("dates"):
            date_format, first = texts(saved["dates"])
            dates = Dates(
                checks.choice(date_format, "format of dates", FORMATS),
                datetime.fromisoformat(first).replace(tzinfo=None).isoformat(),
            )
        name, unit = str(saved["name"]), str(saved["unit"])
        return Field(name, texts(saved["categories"]), fill, unit, dates)

    def texts(values: list[object]) -> tuple[str, ...]:
        return tuple(map(str, values))

    return Encoding(
        inputs=tuple(map(field, saved["inputs"])),
        targets=tuple(map(field, saved["targets"])),
        columns=texts(saved["columns"]),
        named=bool(saved["named"]),
        decimal=checks.choice(saved["decimal"], "decimal mark", (".", ",")),
        missing=texts(saved["missing"]),
    )


def _rows_to_json(data: Dataset) -> Json:
    return {"patterns": _rows(data.patterns), "targets": _rows(data.targets)}


def _rows(matrix: Matrix) -> object:
    """Whole numbers lose their ".0", which halves the size of one-hot columns."""
    whole = (matrix == matrix.round()) & (np.abs(matrix) < 1e15)
    values = matrix.astype(object)
    values[whole] = matrix[whole].astype(np.int64)
    return values.tolist()


def data_from_json(saved: Json) -> Dataset:
    encoding = _encoding_from_json(saved["encoding"]) if saved.get("encoding") else None

    def part(rows: Json, test: Dataset | None) -> Dataset:
        data = Dataset(
            rows["patterns"],
            rows["targets"],
            name=saved.get("name", "Your data"),
            input_names=saved.get("input_names"),
            target_names=saved.get("target_names"),
            classes=saved.get("classes"),
            notes=saved.get("notes", ()),
            test=test,
            encoding=encoding,
        )
        if saved.get("image_shape"):
            high, wide = data.patterns[0].reshape(saved["image_shape"]).shape
            data.image_shape = high, wide
        return data

    data = part(saved, part(saved["test"], None) if saved.get("test") else None)
    data.added = checks.whole(saved.get("added", 0), "count of added patterns", 0, len(data) - 1)
    return data
