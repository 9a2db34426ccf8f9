"""Converting the parts of a run to and from JSON: its data, settings, changes and states.

Run files and links are both built from these parts. Whatever is read from JSON is checked.

A `Plan` is what a run starts with. Its source is a Dataset, or the name of a built-in problem. A
`Change` is what the user set in mid-run, just before update number `at`. A `Memory` is what the
optimiser keeps for one layer, and a `State` is the weights and memories after some update.
"""

import sys
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from ..data.problems.catalogue import PROBLEMS
from ..engine import validation
from ..engine.dataset import Dataset
from ..engine.inputs.columns import DATE_FORMATS, Dates
from ..engine.inputs.encoding import Encoding, Field, numeric_encoding
from ..engine.matrices import Layers, Matrix, are_equal, flattened, shaped_like
from ..engine.optimizers import Memory
from ..engine.training_loop import State
from ..experiment.plan import Plan, Source, unprepared_data
from ..experiment.settings.declarations import Settings
from ..experiment.timeline import Change, Edit, Restore
from .json_file import Json

EXAMPLE_KEYS = ("patterns", "targets")
LARGEST_WEIGHT = 1e200
LARGEST_WHOLE_NUMBER = 1e15  # A float holds every whole number up to this size exactly.


def data_to_json(data: Dataset) -> Json:
    return {
        "name": data.name,
        "input_names": data.input_names,
        "target_names": data.target_names,
        "classes": data.classes,
        "notes": data.notes,
        "image_shape": data.image_shape,
        "encoding": encoding_to_json(data.encoding),
        "added": data.added,  # the number of examples that were added by hand
        **_examples_to_json(data),
        "test": _examples_to_json(data.test) if data.test else None,
    }


def data_in_brief(data: Dataset) -> Json:
    """Leave out the fields that have default values, to keep links and course files short."""
    saved = data_to_json(data)
    defaults = data_to_json(Dataset(data.patterns[:1], data.targets[:1]))
    if data.encoding == numeric_encoding(data.input_names, data.target_names, bool(data.classes)):
        del saved["encoding"]
    return {
        key: value for key, value in saved.items() if key in EXAMPLE_KEYS or value != defaults[key]
    }


def encoding_to_json(encoding: Encoding) -> Json:
    inputs = [field._asdict() for field in encoding.inputs]
    targets = [field._asdict() for field in encoding.targets]
    return encoding._asdict() | {"inputs": inputs, "targets": targets}


def _encoding_from_json(saved: Json) -> Encoding:
    def field(saved: Json) -> Field:
        fill = None if saved["fill"] is None else validation.number(saved["fill"], "fill", -np.inf)
        dates = None
        if saved.get("dates"):
            date_format, first_date = texts(saved["dates"])
            dates = Dates(
                validation.choice(date_format, "format of dates", DATE_FORMATS),
                datetime.fromisoformat(first_date).replace(tzinfo=None).isoformat(),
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
        decimal=validation.choice(saved["decimal"], "decimal mark", (".", ",")),
        missing=texts(saved["missing"]),
    )


def _examples_to_json(data: Dataset) -> Json:
    return {"patterns": _matrix_to_json(data.patterns), "targets": _matrix_to_json(data.targets)}


def _matrix_to_json(matrix: Matrix) -> object:
    """Whole numbers lose their ".0", which halves the size of one-hot columns."""
    is_whole = (matrix == matrix.round()) & (np.abs(matrix) < LARGEST_WHOLE_NUMBER)
    values = matrix.astype(object)
    values[is_whole] = matrix[is_whole].astype(np.int64)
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
            # Reshaping one example checks that the saved shape fits.
            height, width = data.patterns[0].reshape(saved["image_shape"]).shape
            data.image_shape = height, width
        return data

    data = part(saved, part(saved["test"], None) if saved.get("test") else None)
    data.added = validation.whole_number(
        saved.get("added", 0), "count of added patterns", 0, len(data) - 1
    )
    return data


def layers_to_json(layers: Layers) -> list[object]:
    return [matrix.tolist() for matrix in layers]


def settings_to_json(settings: Settings) -> Json:
    values = {name: value for name, value in settings.values.items() if name != "rule"}
    weights = layers_to_json(settings.weights) if settings.weights else None
    return values | {"hidden": settings.layers, "weights": weights}


def plan_from_json(content: Json) -> Plan:
    """Read the plan. A setting that the file lacks is newer than the file, and gets its default."""
    settings = Settings().updated(content["settings"] | {"rule": None})
    source: Source
    if content["data"]:
        source = data_from_json(content["data"])
        built_in = None
        if content["problem"] in PROBLEMS:
            built_in = unprepared_data(content["problem"], settings)
        # If the catalogue's problem has changed since the file was saved, the file's data are used.
        if built_in and have_same_examples(built_in, source):
            source = content["problem"]
        else:
            settings = settings.changed(noise=0)  # the saved data have their noise already
    else:
        source = validation.choice(content["problem"], "problem", PROBLEMS)
    plan = Plan.of(source, settings)
    start = layers_from_json(content["start"], plan)
    if are_equal(start, plan.start.weights):
        return plan
    return Plan.of(source, settings.changed(weights=start))


def have_same_examples(one: Dataset, other: Dataset) -> bool:
    """Generated points come from sines and cosines, which computers may round differently."""
    return all(
        a.shape == b.shape and np.allclose(a, b, rtol=0, atol=1e-13)
        for a, b in ((one.patterns, other.patterns), (one.targets, other.targets))
    )


def layers_from_json(saved: object, plan: Plan, largest: float = LARGEST_WEIGHT) -> Layers:
    layers = validation.layers(saved, largest)
    if [matrix.shape for matrix in layers] != [w.shape for w in plan.start.weights]:
        raise ValueError("Its weights do not fit its network.")
    return layers


def memories_to_json(memories: Sequence[Memory], plan: Plan) -> Json:
    """Here "change" is the last change to the weights, which momentum needs."""
    named = {"change": layers_to_json([memory.change for memory in memories])}
    for k, average in enumerate(plan.method.optimizer.averages):
        named[average.name] = layers_to_json([memory.averages[k] for memory in memories])
    return named


def memories_from_json(saved: Json, plan: Plan, updates: int) -> list[Memory]:
    names = ["change", *(average.name for average in plan.method.optimizer.averages)]
    by_layer = zip(*(layers_from_json(saved[name], plan, sys.float_info.max) for name in names))
    return [Memory(change, averages, updates) for change, *averages in by_layer]


def change_to_json(at: int, change: Change, plan: Plan) -> Json:
    saved: Json = {"update": at, "eta": change.eta, "alpha": change.alpha, "edits": change.edits}
    if change.restore:
        saved["restore"] = {
            "weights": layers_to_json(change.restore.weights),
            "memory": memories_to_json(change.restore.memories, plan),
            "strayed": change.restore.strayed,
        }
    return saved


def change_from_json(at: int, saved: Json, plan: Plan) -> Change:
    weights, edits = plan.start.weights, []
    for layer, row, column, value in saved["edits"]:
        k = validation.whole_number(layer, "layer of an edit", 0, len(weights) - 1)
        i = validation.whole_number(row, "row of an edit", 0, weights[k].shape[0] - 1)
        j = validation.whole_number(column, "column of an edit", 0, weights[k].shape[1] - 1)
        edits.append(Edit(k, i, j, validation.number(value, "edited weight", -validation.LARGEST)))
    restore = None
    if "restore" in saved:
        restore = Restore(
            layers_from_json(saved["restore"]["weights"], plan),
            memories_from_json(saved["restore"]["memory"], plan, at),
            bool(saved["restore"]["strayed"]),
        )
    return Change(
        validation.eta(saved["eta"]), validation.alpha(saved["alpha"]), tuple(edits), restore
    )


def state_to_numbers(state: State) -> Matrix:
    return flattened([np.array([state.epoch_sse, state.epoch_loss]), *_matrices(state)])


def state_from_numbers(numbers: Matrix, updates: int, like: State) -> State:
    """Undo `state_to_numbers`. The matrices get the same shapes as those of `like`."""
    sse_and_loss, rest = numbers[:2], numbers[2:]
    if not np.isfinite(numbers).all() or (sse_and_loss < 0).any():
        raise ValueError("One of its states holds something that is not a number.")
    matrices = iter(shaped_like(_matrices(like), rest))
    weights = [next(matrices) for _ in like.weights]
    if any(np.abs(w).max() > LARGEST_WEIGHT for w in weights):
        raise ValueError("One of its states holds a weight that is too large.")
    memories = [
        Memory(next(matrices), [next(matrices) for _ in memory.averages], updates)
        for memory in like.memories
    ]
    return State(updates, weights, memories, *sse_and_loss.tolist())


def _matrices(state: State) -> Layers:
    matrices = list(state.weights)
    for memory in state.memories:
        matrices += [memory.change, *memory.averages]
    return matrices
