"""What `check_layer` says about each input, in the learner's own names."""

from collections.abc import Container, Mapping

import numpy as np

from ...engine.display import number
from ...engine.matrices import Matrix
from ..verdict import Outcome, Table, Verdict
from .differences import CLEAR_DIFFERENCE, Comparison, worst_of
from .layer import Layer

ROWS_SHOWN = 4
Comparisons = Mapping[int, Comparison]  # by the position of the input


def report(
    layer: Layer,
    near: Comparisons,
    far: Comparisons,
    ignores_upstream: Container[int],
    tolerance: float,
) -> Verdict:
    outcomes: set[Outcome] = set()
    lines, tables = [], []
    for position, comparison in near.items():
        name, outcome = layer.names[position], comparison.outcome
        if outcome == "wrong":
            finding = f"is wrong. {pattern_in(comparison, position in ignores_upstream)}".rstrip()
        elif outcome == "unsure":
            finding = (
                "could not be measured exactly enough. Try random inputs of about size 1, and "
                "compute in float64."
            )
        elif far[position].outcome == "wrong":
            # This is no proof: the layer may be written only for inputs like the given ones.
            outcome = "unsure"
            finding = (
                "is right near the inputs that you gave, but not for other values. Check again "
                "with random inputs."
            )
        else:
            finding = "is right."
        outcomes.add(outcome)
        lines.append(f"The gradient for {name} {finding}")
        tables.append(table_of(name, comparison))
    lines += [
        f"backward returned no gradient for {layer.names[position]}, so none was checked."
        for position in layer.float_arrays
        if position not in near
    ]
    outcome = worst_of(outcomes)
    headline = {
        "right": f"Right: backward matches finite differences, to 1 part in {1 / tolerance:,.0f}.",
        "wrong": "Not yet: backward does not match finite differences.",
        "unsure": "I cannot tell whether backward is right.",
    }
    return Verdict(outcome, "\n".join([headline[outcome], *lines]), tables=tables)


def pattern_in(comparison: Comparison, ignores_upstream: bool) -> str:
    """Describe the difference, if one simple pattern explains every number that was compared."""
    gradient, theirs, numerical = comparison.gradient, comparison.theirs, comparison.numerical

    def is_numerical(values: Matrix) -> bool:
        return bool(np.abs(values - numerical).max() < CLEAR_DIFFERENCE * np.abs(numerical).max())

    if not np.isfinite(gradient).all():
        return "It holds NaN or infinity. Look for a division by zero, or a logarithm of zero."
    if not gradient.any():
        return "It is 0 everywhere."
    if ignores_upstream:
        return "It ignores the upstream gradient: it stays the same when dout changes."
    if is_numerical(-theirs):
        return "It has the wrong sign."
    if gradient.ndim > 1 and gradient.shape[-1] == gradient.shape[-2]:
        transposed = np.swapaxes(gradient, -1, -2)
        if is_numerical(transposed.ravel()[comparison.places]):
            return "It is the transpose of the right gradient."
    # A single number is always some multiple of another, so a factor needs several.
    if np.count_nonzero(numerical) > 1:
        factor = float(theirs @ numerical / (numerical @ numerical))
        if is_numerical(theirs / factor):
            return f"It is {number(factor, 4)} times the right gradient."
    return ""


def table_of(name: str, comparison: Comparison) -> Table:
    """List the elements that differ most, or the largest ones if the gradient is right."""
    theirs, numerical = comparison.theirs, comparison.numerical
    interest = np.abs(theirs if comparison.outcome == "right" else theirs - numerical)
    rows = []
    for k in sorted(np.argsort(interest)[-ROWS_SHOWN:]):
        index = np.unravel_index(comparison.places[k], comparison.gradient.shape)
        element = f"{name}[{', '.join(map(str, index))}]" if index else name
        rows.append((element, f"{theirs[k]:.6g}", f"{numerical[k]:.6g}"))
    return Table(("Element", "Your gradient", "Numerical gradient"), rows)
