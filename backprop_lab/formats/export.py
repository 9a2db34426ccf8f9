"""Exporting a run: as a numpy or MATLAB script that repeats it, or as CSV tables.

`EXPORTS` lists the choices. Each is written from a `Snapshot`, which is a run at one moment. The
scripts' Jinja templates are in scripts/, and take their formulas from the engine.
"""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..engine import validation
from ..engine.batches import MODULUS, MULTIPLIER
from ..engine.inputs.scaling import EXTRAS
from ..engine.matrices import Matrix
from ..engine.network import unit_names
from ..engine.optimizers import EPSILON, Optimizer
from ..experiment.metrics import metric_for
from ..experiment.settings.declarations import LOSS
from ..experiment.snapshot import Snapshot
from .spreadsheet import to_csv

if TYPE_CHECKING:
    from jinja2 import Environment


def rows_of(matrix: Matrix) -> list[str]:
    """Write each row of a matrix as exact numbers with commas between them."""
    return [", ".join(repr(value).removesuffix(".0") for value in row) for row in matrix.tolist()]


def grouped(code: str) -> str:
    """Put brackets around an expression, unless it is a single name."""
    return code if code.isidentifier() else f"({code})"


def optimizer_variables(optimizer: Optimizer, layer: int, gradient: str) -> dict[str, str]:
    """What the variables of an optimiser's formulas are called in an exported script."""
    names = {
        "gradient": gradient,
        "last_change": f"dw{layer}",
        "rate": "-eta",
        "alpha": "alpha",
        "epsilon": str(EPSILON),
        "t": "(update + 1)",
    }
    for average in optimizer.averages:
        names[average.name] = f"{average.name}{layer}"
    return names


@cache
def templates() -> Environment:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # slow to load

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "scripts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    # Quoted and escaped, a name cannot break out of the comment that it is put in.
    environment.filters["quoted"] = ascii
    environment.filters["rows"] = rows_of
    environment.filters["grouped"] = grouped
    environment.globals["optimizer_variables"] = optimizer_variables
    return environment


def script(template: str, snapshot: Snapshot) -> str:
    """Write a script that trains from the initial weights up to the snapshot."""
    plan, updates = snapshot.plan, snapshot.state.updates  # a plan is what the run started with
    if plan.settings.rule:  # the user wrote the update rule in Python
        raise ValueError("A run under your own rule cannot be exported: the code is yours.")
    changes = snapshot.timeline.changes_up_to(updates)
    script_template = templates().get_template(template)
    return script_template.render(
        method=plan.method,
        data=plan.data,
        schedule=plan.schedule,
        start=plan.start,
        updates=updates,
        changes=changes,  # what the user set in mid-run, by the number of the update
        multiplier=MULTIPLIER,  # with these two, the script shuffles as the engine does
        modulus=MODULUS,
        extras=[EXTRAS[name].numpy for name in plan.start.scaling.extras],
    )


def curve(snapshot: Snapshot) -> str:
    """Write the error after each epoch as CSV."""
    columns = {"epoch": list(range(1, snapshot.epoch + 1)), "sse": snapshot.sse.tolist()}
    if snapshot.data.test:
        columns["held_out_sse"] = snapshot.test_sse.tolist()
    metric = metric_for(snapshot.plan)
    if metric.measure == LOSS:
        columns["loss"] = snapshot.timeline.losses()[: snapshot.epoch].tolist()
    return to_csv([list(columns), *zip(*columns.values())])


def weights(snapshot: Snapshot) -> str:
    """Write the present weights as CSV, with a row for each weight."""
    data, names = snapshot.data, unit_names(snapshot.network.sizes)  # a list for each layer
    names[0], names[-1] = list(data.all_input_names), list(data.target_names)
    bias = ["bias"] if snapshot.plan.method.conventions.has_biases else []
    rows = [
        (f"w{k + 1}", sender, receiver, float(w[i, j]))
        for k, w in enumerate(snapshot.state.weights)
        for i, sender in enumerate([*names[k], *bias])
        for j, receiver in enumerate(names[k + 1])
    ]
    return to_csv([("matrix", "from", "to", "weight"), *rows])


class Export(NamedTuple):
    file_name: str  # a format for strftime
    text: Callable[[Snapshot], str]


EXPORTS = {
    "numpy": Export("backprop_run.py", partial(script, "numpy.py.j2")),
    # A browser would call a second download "backprop_run (1).m", which MATLAB cannot run.
    "matlab": Export("backprop_run_%Y%m%d_%H%M%S.m", partial(script, "matlab.m.j2")),
    "curve": Export("curve.csv", curve),
    "weights": Export("weights.csv", weights),
}


def export_of(kind: str) -> Export:
    return EXPORTS[validation.choice(kind, "export", EXPORTS)]
