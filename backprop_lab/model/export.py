"""The run as a script that repeats it, and as tables for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from ..engine.batches import MODULUS, MULTIPLIER
from .moment import Moment

# A spreadsheet would run the first of these as a formula, and mangle the rest as numbers or dates.
NOT_PLAIN_TEXT = re.compile(r"\s*[=+\-@]|[\t\r]|0\d+$|\d{12,}$|\d+[eE/-]\d+$")

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "scripts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
# Quoted and escaped, a name cannot break out of the comment that it is put in.
TEMPLATES.filters["quoted"] = ascii
TEMPLATES.filters["rows"] = lambda m: [
    ", ".join(repr(v).removesuffix(".0") for v in r) for r in m.tolist()
]


def script(now: Moment, template: str) -> str:
    if now.settings.rule:
        raise ValueError("A run under your own rule cannot be exported: the code is yours.")
    return TEMPLATES.get_template(template).render(
        s=now.setup.settings,
        data=now.data,
        schedule=now.setup.schedule,
        start=now.setup.start,
        updates=now.state.done,
        changes={done: c for done, c in now.history.changes.items() if done <= now.state.done},
        multiplier=MULTIPLIER,
        modulus=MODULUS,
    )


def spreadsheet(rows: Iterable[Iterable[Any]]) -> str:
    """CSV in which text stays text."""

    def guarded(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and NOT_PLAIN_TEXT.match(cell) else cell

    text = io.StringIO()
    csv.writer(text).writerows(map(guarded, row) for row in rows)
    # Excel needs this mark to read anything beyond ASCII as UTF-8.
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()


def curve(now: Moment) -> str:
    columns = {"epoch": range(1, now.epoch + 1), "sse": now.sse.tolist()}
    if now.data.test:
        columns["held_out_sse"] = now.test_sse.tolist()
    return spreadsheet([columns, *zip(*columns.values())])


def weights(now: Moment) -> str:
    data, units = now.data, list(now.sheet.units)
    units[0], units[-1] = [*data.input_names, *data.scaling.extra_names], list(data.target_names)
    rows = [
        (f"w{k + 1}", sender, receiver, float(w[i, j]))
        for k, w in enumerate(now.state.weights)
        for i, sender in enumerate([*units[k], "bias"])
        for j, receiver in enumerate(units[k + 1])
    ]
    return spreadsheet([("matrix", "from", "to", "weight"), *rows])


EXPORTS = {  # the file's usual name, and its text
    "numpy": ("backprop_run.py", lambda now: script(now, "numpy.py.j2")),
    "matlab": ("backprop_run.m", lambda now: script(now, "matlab.m.j2")),
    "curve": ("curve.csv", curve),
    "weights": ("weights.csv", weights),
}
