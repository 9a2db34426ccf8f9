"""The ways in which books write the same update. A notation changes only what is shown.

A Notation gives each matrix a Name, and says where the Bias goes. RAIZADA and MOON follow the
teaching programs of Rajeev Raizada and Todd Moon. The engine computes in Raizada's layout, which
has a row for each example. NIELSEN follows Michael Nielsen's book and Andrew Ng's course.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

# The engine's deltas are negative gradients (DOWNHILL). In most books they are gradients (UPHILL).
DOWNHILL, UPHILL = 1, -1


class Bias(Enum):
    """Where the bias weights are written."""

    LAST = auto()
    FIRST = auto()
    APART = auto()  # in a vector of their own


class Name(NamedTuple):
    """What one kind of matrix is called in numpy, and what one of its numbers is in a formula.

    {n} is the layer's number, and {below} and {above} are one less and one more. {units} and
    {senders} are Raizada's names for a layer and its input. {w} is W, or b for biases that are
    written apart. {at} is the subscript.
    """

    code: str
    symbol: str


@dataclass(frozen=True, eq=False)
class Notation:
    """One book's names, layout and signs."""

    name: str
    label: str
    names: Mapping[str, Name]  # by kind of matrix; "sending" is a layer's input, and "slope" is f′
    in_columns: bool = False  # each example is a column, and each row of weights feeds one unit
    bias: Bias = Bias.LAST
    error_sign: int = DOWNHILL  # downhill is target − output, and uphill is output − target
    sign: int = DOWNHILL  # the direction of the deltas and the gradient
    names_changes: bool = True  # False if the book goes from the gradient to the new weights

    def name_of(self, kind: str) -> Name:
        """Look up a kind of matrix. An optimiser's average that is not listed keeps its name."""
        if kind in self.names:
            return self.names[kind]
        return Name(kind + "_{w}{n}", kind.replace("_", " ") + "_{at}")

    @property
    def examples_axis(self) -> int:
        return 1 if self.in_columns else 0

    @property
    def units_axis(self) -> int:
        return 0 if self.in_columns else 1

    def senders(self, units: int, has_biases: bool) -> list[int]:
        """List the units that feed a layer, in written order. The bias unit is number `units`."""
        if not has_biases or self.bias is Bias.APART:
            return list(range(units))
        if self.bias is Bias.FIRST:
            return [units, *range(units)]
        return list(range(units + 1))

    def without_bias(self, weights: str) -> str:
        """Write the numpy that drops the biases from a weight matrix."""
        return f"{weights}[:, 1:]" if self.bias is Bias.FIRST else f"{weights}[:-1]"

    def in_order[Item](self, first: Item, second: Item) -> tuple[Item, Item]:
        """Put two factors or subscripts in this notation's order, given them in Raizada's."""
        if self.in_columns:
            return second, first
        return first, second


RAIZADA = Notation(
    "raizada",
    "Raizada: patterns in rows",
    {
        "sending": Name("{senders}", "o_{at}"),
        "weight": Name("w{n}", "w_{at}"),
        "net": Name("winp_into_{units}", "net_{at}"),
        "activation": Name("{units}_act", "o_{at}"),
        "target": Name("desired_out", "t_{at}"),
        "error": Name("output_error", "e_{at}"),
        "loss_derivative": Name("loss_derivative", "−∂E/∂o_{at}"),
        "slope": Name("slope_{units}", "f′(net_{at})"),
        "delta": Name("deltas_{units}", "δ_{at}"),
        "gradient": Name("downhill{n}", "−∂E/∂w_{at}"),
        "last_mean": Name("mean{n}_last", "m_{at} (last)"),
        "mean": Name("mean{n}", "m_{at}"),
        "last_square": Name("square{n}_last", "s_{at} (last)"),
        "square": Name("square{n}", "s_{at}"),
        "last": Name("dw{n}_last", "Δw_{at} (last)"),
        "true": Name("true_dw{n}", "Δw_{at}"),  # the correct change, beside a learner's own
        "change": Name("dw{n}", "Δw_{at}"),
        "new": Name("new_w{n}", "w_{at}"),
    },
)

MOON = Notation(
    "moon",
    "Moon: patterns in columns",
    {
        "sending": Name("Y{n}_with_bias", "y_{at}"),
        "weight": Name("W{n}", "w_{at}"),
        "net": Name("V{n}", "v_{at}"),
        "activation": Name("Y{above}", "y_{at}"),
        "target": Name("d", "d_{at}"),
        "error": Name("e", "e_{at}"),
        "loss_derivative": Name("dE", "∂E/∂y_{at}"),
        "slope": Name("phip{n}", "φ′(v_{at})"),
        "delta": Name("delta{n}", "δ_{at}"),
        "gradient": Name("gradient{n}", "∂E/∂w_{at}"),
        "last_mean": Name("M{n}_last", "m_{at} (last)"),
        "mean": Name("M{n}", "m_{at}"),
        "last_square": Name("S{n}_last", "s_{at} (last)"),
        "square": Name("S{n}", "s_{at}"),
        "last": Name("deltaW{n}_last", "Δw_{at} (last)"),
        "true": Name("true_deltaW{n}", "Δw_{at}"),
        "change": Name("deltaW{n}", "Δw_{at}"),
        "new": Name("new_W{n}", "w_{at}"),
    },
    in_columns=True,
    bias=Bias.FIRST,
    sign=UPHILL,
)

NIELSEN = Notation(
    "nielsen",
    "Nielsen and Ng: z, a, W, b",
    {
        "sending": Name("a{below}", "a_{at}"),
        "weight": Name("{w}{n}", "{w}_{at}"),
        "net": Name("z{n}", "z_{at}"),
        "activation": Name("a{n}", "a_{at}"),
        "target": Name("y", "y_{at}"),
        "error": Name("error", "e_{at}"),
        "loss_derivative": Name("da{n}", "∂L/∂a_{at}"),
        "slope": Name("slope{n}", "f′(z_{at})"),
        "delta": Name("delta{n}", "δ_{at}"),
        "gradient": Name("d{w}{n}", "∂L/∂{w}_{at}"),
        "last_mean": Name("last_m_{w}{n}", "m_{at} (last)"),
        "mean": Name("m_{w}{n}", "m_{at}"),
        "last_square": Name("last_v_{w}{n}", "v_{at} (last)"),
        "square": Name("v_{w}{n}", "v_{at}"),
        "last": Name("last_change_{w}{n}", "Δ{w}_{at} (last)"),
        "true": Name("true_change_{w}{n}", "Δ{w}_{at}"),
        "change": Name("change_{w}{n}", "Δ{w}_{at}"),
        "new": Name("new_{w}{n}", "{w}_{at}"),
    },
    in_columns=True,
    bias=Bias.APART,
    error_sign=UPHILL,
    sign=UPHILL,
    names_changes=False,
)

NOTATIONS = {notation.name: notation for notation in (RAIZADA, MOON, NIELSEN)}
