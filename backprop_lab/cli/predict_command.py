"""`backprop-lab predict`."""

import sys
from pathlib import Path

from ..data.file_io import read_bytes
from ..data.tables.read_table import MOST_BYTES
from ..engine.formatting import printable
from ..formats.predictions_file import answers_for, new_rows
from ..formats.spreadsheet import check_table_output, write_table
from ..lab import Lab


def predict_in_terminal(run: str, table: str, output: str | None, sheet: str | None) -> None:
    if output:
        check_table_output(output, [run, table])
    lab = Lab.load(run)
    rows = new_rows(read_bytes(table, MOST_BYTES), Path(table).name, lab.network.encoding, sheet)
    answers = answers_for(lab.snapshot, rows)
    if output:
        write_table(output, answers.rows)
    elif sys.stdout.isatty():
        lines = answers.as_csv().lstrip("\ufeff").splitlines()
        print(*map(printable, lines), sep="\n")
    else:
        sys.stdout.buffer.write(answers.as_csv().encode())
    print(printable(answers.summary), file=sys.stderr)
