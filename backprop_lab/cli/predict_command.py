"""`backprop-lab predict` writes a saved network's predictions for a table of new rows."""

import sys
from pathlib import Path

from ..data.file_io import read_bytes
from ..data.tables.read_table import MAX_FILE_BYTES
from ..engine.formatting import printable
from ..formats.predictions_file import predict_table, read_new_examples
from ..formats.spreadsheet import check_table_output, write_table
from ..lab import Lab


def predict_in_terminal(run: str, table: str, output: str | None, sheet: str | None) -> None:
    """`run` and `table` are paths. `sheet` names a sheet, if the table is a workbook."""
    if output:
        check_table_output(output, [run, table])
    lab = Lab.load(run)
    content = read_bytes(table, MAX_FILE_BYTES)
    rows = read_new_examples(content, Path(table).name, lab.network.encoding, sheet)
    predictions = predict_table(lab.snapshot, rows)
    if output:
        write_table(output, predictions.rows)
    elif sys.stdout.isatty():  # A terminal must not get a byte-order mark or escape codes.
        lines = predictions.as_csv().lstrip("\ufeff").splitlines()
        print(*map(printable, lines), sep="\n")
    else:
        sys.stdout.buffer.write(predictions.as_csv().encode())
    print(printable(predictions.summary), file=sys.stderr)
