"""A book's worked example, as it is typed into one form: every number is used as it stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..data.advice import plain
from ..data.books import BY_HAND
from ..data.catalogue import BOOKS, PROBLEMS
from ..engine import checks
from ..engine.dataset import Dataset
from ..engine.display import dashed
from ..engine.matrices import Layers, Matrix
from ..engine.network import unit_names
from ..engine.parts import Conventions
from ..working.notation import NOTATIONS, Bias
from .plan import Plan, Source, whole
from .settings import SETTINGS, Settings
from .text import read_count, read_layers, read_number, write_value

NAME = "Your example"
MOST_PATTERNS, MOST_LAYERS, MOST_UNITS = 64, 5, 12
# Those that books differ on.
ASKED = (
    *("eta", "alpha", "activation", "output", "biases"),
    *("loss", "half", "reduction", "batch_size", "notation"),
)
Texts = Mapping[str, str]


def transposed(block: list[list[str]]) -> list[list[str]]:
    return [list(column) for column in zip(*block)]


class Grid(NamedTuple):
    """One matrix of the form. A cell's key names its place in the network, whatever the layout."""

    title: str
    rows: list[str]
    columns: list[str]
    keys: list[list[str]]
    patterns_along: str = ""  # "rows" or "columns"; empty for weights

    def turned(self) -> Grid:
        along = "columns" if self.patterns_along else ""
        return Grid(self.title, self.columns, self.rows, transposed(self.keys), along)


class Fault(ValueError):
    """It names the field or the cell to go to."""

    def __init__(self, message: str, key: str) -> None:
        super().__init__(message)
        self.key = key


def key_of(matrix: str, row: int | str, column: int) -> str:
    return f"{matrix}:{row}:{column}"


def weight_key(layer: int, row: int, column: int, senders: int) -> str:
    """A bias keeps its key when the layer below it grows."""
    return key_of(f"w{layer}", "bias" if row == senders else row, column)


@dataclass(frozen=True)
class Shape:
    sizes: list[int]
    patterns: int
    notation: str
    has_biases: bool

    @classmethod
    def of(cls, texts: Texts) -> Shape:
        sizes = read_layers(texts["layers"])
        if not isinstance(sizes, list) or not 2 <= len(sizes) <= MOST_LAYERS:
            wanted = f"from 2 to {MOST_LAYERS} layers, inputs first, as in 3-2-1"
            raise Fault(f"Give the number of units in each of {wanted}.", "layers")
        try:
            counts = [checks.whole(n, "number of units in a layer", 1, MOST_UNITS) for n in sizes]
        except ValueError as error:
            raise Fault(str(error), "layers") from None
        try:
            n = checks.whole(read_count(texts["patterns"]), "number of patterns", 1, MOST_PATTERNS)
        except ValueError as error:
            raise Fault(str(error), "patterns") from None
        notation = checks.choice(texts["notation"], "notation", NOTATIONS)
        return cls(counts, n, notation, Conventions(biases=texts["biases"]).has_biases)

    def grids(self) -> list[Grid]:
        """Laid out as the notation has them, which is how the book will print them."""
        names = unit_names(self.sizes)
        grids = [
            self._by_pattern("Inputs", "x", names[0]),
            self._by_pattern("Targets", "t", names[-1]),
        ]
        notation = NOTATIONS[self.notation]
        for k, senders in enumerate(self.sizes[:-1]):
            into = "the output" if k == len(self.sizes) - 2 else f"hidden layer {k + 1}"
            order = notation.senders(senders, self.has_biases)
            grids.append(self._weights(f"Weights into {into}", k, order))
            if self.has_biases and notation.bias is Bias.APART:
                grids.append(self._weights(f"Biases of {into}", k, [senders]))
        if notation.in_columns:
            return [grid.turned() for grid in grids]
        return grids

    def _by_pattern(self, title: str, matrix: str, units: list[str]) -> Grid:
        keys = [[key_of(matrix, p, j) for j in range(len(units))] for p in range(self.patterns)]
        return Grid(title, [f"#{p + 1}" for p in range(self.patterns)], units, keys, "rows")

    def _weights(self, title: str, k: int, order: Sequence[int]) -> Grid:
        below, above = unit_names(self.sizes)[k : k + 2]
        keys = [[weight_key(k, i, j, len(below)) for j in range(len(above))] for i in order]
        senders = [f"from {name}" for name in below] + ["bias"]
        return Grid(title, [senders[i] for i in order], [f"to {name}" for name in above], keys)


def is_an_example(source: Source) -> bool:
    if isinstance(source, Dataset):
        return source.name == NAME
    return PROBLEMS[source].group == BOOKS


def empty_form(notation: str) -> dict[str, str]:
    settings = Settings().changed(eta=0.5, alpha=0, notation=notation)
    return {"layers": "2-2-1", "patterns": "1"} | {name: settings.text(name) for name in ASKED}


def form_of(plan: Plan) -> dict[str, str]:
    """An example as it was typed, before any scaling or split. Empty if it is too large."""
    data, settings = whole(plan.source, plan.settings), plan.settings
    sizes = [len(data.input_names), *settings.layers, len(data.target_names)]
    if len(data) > MOST_PATTERNS or len(sizes) > MOST_LAYERS or max(sizes) > MOST_UNITS:
        return {}
    texts = {"layers": dashed(sizes), "patterns": str(len(data))}
    texts |= {name: settings.text(name) for name in ASKED}
    for name, matrix in (("x", data.patterns), ("t", data.targets)):
        for (p, j), value in np.ndenumerate(matrix):
            texts[key_of(name, p, j)] = write_value(float(value))
    if settings.weights is None or settings.extras:  # the form has no place for extra inputs
        return texts
    for k, w in enumerate(settings.weights):
        for (i, j), value in np.ndenumerate(w):
            texts[weight_key(k, i, j, sizes[k])] = write_value(float(value))
    return texts


def read_example(texts: Texts) -> tuple[Dataset, dict[str, object]]:
    """The data, and the settings to open them with. With no weight typed, the start is random."""
    shape = Shape.of(texts)
    given: dict[str, object] = {"hidden": shape.sizes[1:-1], "shuffle": False}
    for name in ASKED:
        try:
            given[name] = SETTINGS[name].check(SETTINGS[name].read(texts[name]))
        except ValueError as error:
            raise Fault(str(error), name) from None

    inputs, targets, *weight_grids = shape.grids()
    numbers = _numbers_in([inputs, targets], texts)
    data = Dataset(
        _matrix(numbers, "x", shape.patterns, shape.sizes[0]),
        _matrix(numbers, "t", shape.patterns, shape.sizes[-1]),
        name=NAME,
    )
    data.settings = {**plain(data), **BY_HAND}
    keys = [key for grid in weight_grids for row in grid.keys for key in row]
    if any(texts.get(key, "").strip() for key in keys):
        given["weights"] = _weights(_numbers_in(weight_grids, texts), shape.sizes)
    return data, given


def _numbers_in(grids: list[Grid], texts: Texts) -> dict[str, float]:
    numbers = {}
    for grid in grids:
        for row, keys in zip(grid.rows, grid.keys):
            for column, key in zip(grid.columns, keys):
                place, text = f"{grid.title}, {row}, {column}", texts.get(key, "").strip()
                if not text:
                    raise Fault(f"{place}: this cell is empty.", key)
                try:
                    numbers[key] = checks.number(read_number(text), "cell", -checks.LARGEST)
                except ValueError as error:
                    raise Fault(f"{place}: {error}", key) from None
    return numbers


def _matrix(numbers: Mapping[str, float], name: str, rows: int, columns: int) -> Matrix:
    return np.array([[numbers[key_of(name, p, j)] for j in range(columns)] for p in range(rows)])


def _weights(numbers: Mapping[str, float], sizes: list[int]) -> Layers:
    """Where there are no biases, the form has no cells for them."""
    weights = []
    for k, (below, above) in enumerate(zip(sizes, sizes[1:])):
        w = np.zeros((below + 1, above))
        for i, j in np.ndindex(below + 1, above):
            w[i, j] = numbers.get(weight_key(k, i, j, below), 0.0)
        weights.append(w)
    return weights
