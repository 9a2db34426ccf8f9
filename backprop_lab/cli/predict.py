"""`backprop-lab predict`."""

import sys
from pathlib import Path

from ..data.files import read_bytes, write_whole
from ..data.reading import MOST_BYTES
from ..engine.display import printable
from ..formats.answers import answers_for, new_rows
from ..lab import Lab


def predict_in_terminal(run: str, table: str, output: str | None, sheet: str | None) -> None:
    if output and Path(output).expanduser().resolve() in {
        Path(given).expanduser().resolve() for given in (run, table)
    }:
        raise ValueError(f"The answers would replace {output}. Give --output another name.")
    lab = Lab.load(run)
    rows = new_rows(read_bytes(table, MOST_BYTES), Path(table).name, lab.network.encoding, sheet)
    answers = answers_for(lab.network, rows, has_classes=lab.data.labels is not None)
    if output:
        write_whole(output, answers.csv)
    elif sys.stdout.isatty():
        print(*map(printable, answers.csv.lstrip("\ufeff").splitlines()), sep="\n")
    else:
        sys.stdout.buffer.write(answers.csv.encode())
    print(printable(" ".join([*rows.notes, answers.summary])), file=sys.stderr)
