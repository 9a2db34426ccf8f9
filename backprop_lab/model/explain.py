"""Where each number of a step came from. There is one function for each kind of matrix."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..engine.display import number
from ..engine.nudging import NUDGE, downhill_by_nudging
from .explanation import Explanation, Number, Part, Term, long_sum, product
from .sheet import BY_PATTERN, Cell, Sheet

Fields = dict[str, Any]  # of an Explanation


@np.errstate(all="ignore")
def explain(sheet: Sheet, cell: Cell) -> Explanation:
    kind, k, row, column = cell
    if kind in BY_PATTERN:
        where = f"{sheet.column_labels(kind, k)[column]}, pattern {sheet.pattern_label(row)}"
    else:
        where = sheet.weight_label(k, row, column)
    title, explainer = KINDS[kind]
    fields = explainer(sheet, cell)
    named = (part for term in fields["terms"] for part in term.parts if isinstance(part, Number))
    fields.setdefault("sources", [part.cell for part in named if part.cell])
    fields["code"] = fields["code"] and f"{sheet.name(kind, k)} = {fields['code']}"
    return Explanation(cell, f"{title} {where}", sheet.value(cell), **fields)


def at(sheet: Sheet, kind: str, layer: int, row: int, column: int) -> Number:
    cell = Cell(kind, layer, row, column)
    return Number(sheet.value(cell), cell)


def beside(sheet: Sheet, cell: Cell, kind: str) -> Number:
    """The number at the same place in another matrix."""
    return at(sheet, kind, *cell[1:])


def given(sheet: Sheet, cell: Cell, formula: str, note: str) -> Fields:
    terms = [product("given", Number(sheet.value(cell)))]
    return {"formula": formula, "code": "", "terms": terms, "note": note}


def sending(sheet: Sheet, cell: Cell) -> Fields:
    _, k, p, i = cell
    if i == len(sheet.units[k]):
        note = "The bias unit is always 1, so its weight shifts the net input for every pattern."
        return given(sheet, cell, "o_pi = 1", note)
    if k:
        terms = [product("copied", at(sheet, "activation", k - 1, p, i))]
        code = f"with_bias({sheet.name('activation', k - 1)})"
        return {"formula": "o_pi", "code": code, "terms": terms, "note": "Sent on up, unchanged."}
    data = sheet.data
    note = f"An input: {(*data.input_names, *data.scaling.extra_names)[i]}, from the data."
    if np.ndim(data.scaling.mean):
        mean, spread = (number(np.ravel(v)[i]) for v in (data.scaling.mean, data.scaling.spread))
        note += f" It is scaled: less {mean}, divided by {spread}."
    return given(sheet, cell, "o_pi", note)


def net(sheet: Sheet, cell: Cell) -> Fields:
    _, k, p, j = cell
    sizes = sheet.matrix("sending", k)[p] * sheet.matrix("weight", k)[:, j]
    pairs = [(Cell("sending", k, p, i), Cell("weight", k, i, j)) for i in range(len(sizes))]

    def term(i: int) -> Term:
        return product(f"from {sheet.senders(k)[i]}", *(at(sheet, *c) for c in pairs[i]))

    return {
        "formula": "net_pj = Σ_i o_pi w_ij",
        "code": f"{sheet.name('sending', k)} @ {sheet.name('weight', k)}",
        "terms": long_sum(sizes, term, "unit"),
        "sources": [c for pair in pairs for c in pair],
    }


def activation(sheet: Sheet, cell: Cell) -> Fields:
    unit, name = sheet.unit_kind(cell.layer), sheet.name("net", cell.layer)
    x = beside(sheet, cell, "net")
    parts: list[Part]
    if unit == "softmax":
        row = sheet.matrix("net", cell.layer)[cell.row]
        top, total = Number(row.max()), Number(np.exp(row - row.max()).sum())
        parts = ["exp(", x, " − ", top, ") / ", total]
        return {
            "formula": "o_pj = exp(net_pj − m) / Σ_k exp(net_pk − m)",
            "code": f"softmax({name})",
            "terms": [Term(unit, parts, np.exp(x.value - top.value) / total.value)],
            "sources": [Cell("net", cell.layer, cell.row, j) for j in range(len(row))],
            "note": "m is the row's largest net input; taking it off keeps exp from overflowing.",
        }
    before, after, code, value = {
        "sigmoid": ("1 / (1 + exp(−", "))", "1 / (1 + np.exp(-{}))", 1 / (1 + np.exp(-x.value))),
        "tanh": ("tanh(", ")", "np.tanh({})", np.tanh(x.value)),
        "relu": ("max(0, ", ")", "np.maximum({}, 0)", max(0.0, x.value)),
        "linear": ("", "", "{}", x.value),
    }[unit]
    terms = [Term(unit, [before, x, after], value)]
    return {"formula": f"o_pj = {before}net_pj{after}", "code": code.format(name), "terms": terms}


def target(sheet: Sheet, cell: Cell) -> Fields:
    note = f"What the data say {sheet.data.target_names[cell.column]} should be"
    scaled = np.ndim(sheet.data.scaling.target_mean)
    return given(sheet, cell, "t_pj", note + (", after scaling." if scaled else "."))


def error(sheet: Sheet, cell: Cell) -> Fields:
    t, o = beside(sheet, cell, "target"), beside(sheet, cell, "activation")
    return {
        "formula": "e_pj = t_pj − o_pj",
        "code": "desired_out - out_act",
        "terms": [Term("target − output", [t, " − ", o], t.value - o.value)],
        "note": f"The squares of all these errors add up to an SSE of {number(sheet.step.sse)}.",
    }


def slope(sheet: Sheet, cell: Cell) -> Fields:
    unit, o = sheet.unit_kind(cell.layer), beside(sheet, cell, "activation")
    ways: dict[str, tuple[str, str, list[Part], float]] = {
        "sigmoid": (
            "o_pj (1 − o_pj)",
            "{0} * (1 - {0})",
            [o, " × (1 − ", o, ")"],
            o[0] * (1 - o[0]),
        ),
        "tanh": ("1 − o_pj ²", "1 - {0}**2", ["1 − ", o, " × ", o], 1 - o[0] * o[0]),
        "relu": ("1 if o_pj > 0, else 0", "np.sign({0})", ["sign(", o, ")"], float(o[0] > 0)),
        "linear": ("1", "np.ones_like({0})", [Number(1.0)], 1.0),
    }
    formula, code, parts, value = ways[unit]
    return {
        "formula": f"f′(net_pj) = {formula}",
        "code": code.format(sheet.name("activation", cell.layer)),
        "terms": [Term(f"slope of {unit}", parts, value)],
        "note": "How much the unit's activity moves when its net input does.",
    }


def delta(sheet: Sheet, cell: Cell) -> Fields:
    if cell.layer < sheet.depth - 1:
        return hidden_delta(sheet, cell)
    e = beside(sheet, cell, "error")
    if sheet.options.loss == "cross_entropy":
        note = "The slope of cross-entropy's logarithm cancels the slope of the unit."
        terms = [product("error", e)]
        return {
            "formula": "δ_pj = t_pj − o_pj",
            "code": "output_error",
            "terms": terms,
            "note": note,
        }
    if sheet.options.output == "softmax":
        return softmax_delta(sheet, cell)
    return {
        "formula": "δ_pj = (t_pj − o_pj) f′(net_pj)",
        "code": "output_error * slope_out",
        "terms": [product("error × slope", e, beside(sheet, cell, "slope"))],
    }


def softmax_delta(sheet: Sheet, cell: Cell) -> Fields:
    _, k, p, _ = cell
    o, e = beside(sheet, cell, "activation"), beside(sheet, cell, "error")
    sizes = -o.value * sheet.matrix("error", k)[p] * sheet.matrix("activation", k)[p]
    pairs = [(Cell("error", k, p, m), Cell("activation", k, p, m)) for m in range(len(sizes))]

    def term(m: int) -> Term:
        through = (at(sheet, *c) for c in pairs[m])
        return product(f"through {sheet.units[-1][m]}", Number(-o.value, o.cell), *through)

    return {
        "formula": "δ_pj = o_pj e_pj − Σ_k o_pj e_pk o_pk",
        "code": "out_act * (output_error - (output_error * out_act).sum(1, keepdims=True))",
        "terms": [product("its own error", o, e), *long_sum(sizes, term, "output")],
        "sources": [c for pair in pairs for c in pair],
    }


def hidden_delta(sheet: Sheet, cell: Cell) -> Fields:
    _, k, p, j = cell
    own = beside(sheet, cell, "slope")
    sizes = sheet.matrix("delta", k + 1)[p] * sheet.matrix("weight", k + 1)[j] * own.value
    pairs = [(Cell("delta", k + 1, p, m), Cell("weight", k + 1, j, m)) for m in range(len(sizes))]

    def term(m: int) -> Term:
        label = f"delta of {sheet.units[k + 2][m]} × weight × slope"
        return product(label, *(at(sheet, *c) for c in pairs[m]), own)

    above, w = sheet.name("delta", k + 1), sheet.name("weight", k + 1)
    return {
        "formula": "δ_pj = Σ_k δ_pk w_jk f′(net_pj)",
        "code": f"({above} @ {w}[:-1].T) * {sheet.name('slope', k)}",
        "terms": long_sum(sizes, term, "unit"),
        "sources": [own.cell, *(c for pair in pairs for c in pair)],
    }


def gradient(sheet: Sheet, cell: Cell, *eta: Number) -> Fields:
    """Each pattern's pull on one weight; times η, if that is given."""
    _, k, i, j = cell
    scale = eta[0].value if eta else 1.0
    sizes = scale * sheet.matrix("sending", k)[:, i] * sheet.matrix("delta", k)[:, j]

    def term(p: int) -> Term:
        factors = at(sheet, "sending", k, p, i), at(sheet, "delta", k, p, j)
        return product(f"pattern {sheet.pattern_label(p)}", *eta, *factors)

    terms, formula = long_sum(sizes, term, "pattern"), "Σ_p o_pi δ_pj"
    code = f"{sheet.name('sending', k)}.T @ {sheet.name('delta', k)}"
    sources = [Cell("sending", k, -1, i), Cell("delta", k, -1, j)]  # row −1: the whole column
    if decay := sheet.options.weight_decay:
        terms.append(product("decay", *eta, Number(-decay), beside(sheet, cell, "weight")))
        formula, code = f"({formula} − λ w_ij)", f"({code} - decay * {sheet.name('weight', k)})"
        sources.append(cell._replace(kind="weight"))
    nudged = downhill_by_nudging(sheet.step, k, i, j)
    ours = sheet.value(cell._replace(kind="downhill"))
    note = (
        f"Downhill slope: {number(ours)} by backprop, {number(nudged)} by nudging it ±{NUDGE:.5f}."
    )
    if abs(ours - nudged) > 1e-3 * abs(ours):
        note += " Nudging is rough where the slope is tiny or has a corner."
    fields = {"formula": formula, "code": code, "terms": terms, "sources": sources}
    return fields | {"nudged": nudged, "note": note}


def downhill(sheet: Sheet, cell: Cell) -> Fields:
    fields = gradient(sheet, cell)
    return fields | {"formula": f"−∂E/∂w_ij = {fields['formula']}"}


def true_change(sheet: Sheet, cell: Cell) -> Fields:
    fields = gradient(sheet, cell, Number(sheet.options.eta))
    pull = sum(term.value for term in fields["terms"])
    momentum = product("momentum", Number(sheet.options.alpha), beside(sheet, cell, "last"))
    return fields | {
        "formula": f"Δw_ij = η {fields['formula']} + α Δw_ij (last)",
        "code": f"eta * {fields['code']} + alpha * {sheet.name('last', cell.layer)}",
        "terms": [*fields["terms"], momentum],
        "sources": [*fields["sources"], *(cell._replace(kind=k) for k in ("downhill", "last"))],
        "note": f"Gradient term {number(pull)}, momentum term {number(momentum.value)}. "
        + fields["note"],
    }


def change(sheet: Sheet, cell: Cell) -> Fields:
    if not sheet.options.rule:
        return true_change(sheet, cell)
    true = beside(sheet, cell, "true")
    gap = Number(sheet.value(cell) - true.value)
    return {
        "formula": "Δw_ij",
        "code": f"rule(...)[{cell.layer}]",
        "terms": [product("the true change", true), product("your rule differs by", gap)],
    }


def weight(sheet: Sheet, cell: Cell) -> Fields:
    return given(sheet, cell, "w_ij", "A weight is its starting value plus every change since.")


def last(sheet: Sheet, cell: Cell) -> Fields:
    return given(
        sheet, cell, "Δw_ij (last)", "The change made by the update before; 0 at the start."
    )


def new(sheet: Sheet, cell: Cell) -> Fields:
    kinds = {"weight": "weight", "change": "its change"}
    return {
        "formula": "w_ij ← w_ij + Δw_ij",
        "code": " + ".join(sheet.name(kind, cell.layer) for kind in kinds),
        "terms": [product(label, beside(sheet, cell, kind)) for kind, label in kinds.items()],
    }


KINDS: dict[str, tuple[str, Callable[[Sheet, Cell], Fields]]] = {
    "sending": ("Activity of", sending),
    "weight": ("Weight", weight),
    "net": ("Net input of", net),
    "activation": ("Activity of", activation),
    "target": ("Target of", target),
    "error": ("Error of", error),
    "slope": ("Slope of", slope),
    "delta": ("Delta of", delta),
    "downhill": ("Downhill slope for", downhill),
    "last": ("Last change to", last),
    "change": ("Change to", change),
    "true": ("True change to", true_change),
    "new": ("New weight", new),
}
