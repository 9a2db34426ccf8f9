"""`read_table`: from a file to a Dataset."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ..engine import checks
from ..engine.dataset import Dataset
from ..engine.display import printable
from .coding import GAPS, Coding
from .files import read_bytes
from .questions import Spelling, in_python
from .roles import CATEGORIES, NUMBER, ROLES
from .table import Choice, Table

MOST_BYTES = 25_000_000
Codes = str | float | Sequence[str | float]


def read_table(
    path: str | Path,
    *,
    target: Choice | None = None,
    inputs: Choice | None = None,
    roles: Mapping[str, str] | Mapping[int, str] | None = None,
    classes: bool | None = None,
    target_file: str | Path | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    missing: Codes = (),
    not_missing: Codes = (),
    gaps: str = GAPS[0],
    spelt: Spelling = in_python,
) -> Dataset:
    """A Dataset, unscaled, from a CSV, TSV, whitespace, ARFF or Excel file. See its `.notes`.

    Columns go by name or by position from 0. `roles={"deck": "categories"}` overrules what is
    proposed for a column: "number", "categories" or "left out". docs/data.md has the rest.
    """

    def parsed(file: str | Path) -> Table:
        content = read_bytes(file, MOST_BYTES)
        return Table.parse(content, printable(Path(file).name), header, decimal, sheet)

    table = parsed(path)
    targets = []
    if target_file is not None:
        first_target, table = len(table.columns), table.beside(parsed(target_file))
        targets = list(range(first_target, len(table.columns)))
    if target is not None:
        targets = table.find(target)
    chosen = {}
    if classes is not None:  # text can only be classes
        numeric = [k for k in targets if table.columns[k].is_mostly_numbers]
        chosen = dict.fromkeys(numeric, CATEGORIES if classes else NUMBER)
    for column, role in (roles or {}).items():
        chosen |= dict.fromkeys(table.find(column), checks.choice(role, "role", ROLES))
    wanted = None if inputs is None else table.find(inputs)
    gaps = checks.choice(gaps, "way with gaps", GAPS)
    coding = Coding(table, targets, wanted, chosen, texts(missing), texts(not_missing), gaps)
    data = coding.dataset()
    data.notes += tuple(each.asked(spelt) for each in coding.questions() if coding.is_open(each))
    return data


def texts(codes: Codes) -> list[str]:
    return [str(code) for code in ([codes] if isinstance(codes, str | int | float) else codes)]
