"""From a spreadsheet's bytes to rows of text cells."""

import io
import zipfile
from functools import lru_cache
from string import ascii_letters, digits
from xml.parsers import expat

MOST_UNPACKED = 80_000_000  # bytes


class TooLarge(ValueError):
    pass


def read_workbook(
    content: bytes, sheet: str | None, most_cells: int
) -> tuple[list[tuple[int, list[str]]], list[str]]:
    """The rows that are not blank, and the names of the sheets on show, the one read first.

    Unless a sheet is named, that is the one with the most in it.
    """
    from python_calamine import SheetVisibleEnum, load_workbook  # the site fetches it only now

    try:
        _check_size(content, most_cells)
        workbook = load_workbook(io.BytesIO(content))
        sheets = [
            workbook.get_sheet_by_name(each.name, load_merged_cells=False)
            for each in workbook.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible
        ]
        sheets.sort(key=lambda each: (each.name != sheet, -each.height * each.width))
        rows = sheets[0].to_python(skip_empty_area=False)
    except TooLarge:
        raise
    except Exception as error:  # each layer of the reader has errors of its own
        raise ValueError(f"The file is damaged, or is not an .xlsx workbook ({error}).") from None
    texts = ([_text(cell) for cell in row] for row in rows)
    filled = [(line, row) for line, row in enumerate(texts, 1) if "".join(row).strip()]
    return filled, [each.name for each in sheets]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell)


def _check_size(content: bytes, most_cells: int) -> None:
    """The reader fills in a sheet's whole rectangle, so one far-off cell could eat all memory.

    A sheet's own statement of its size is no guide: it may be absent, and it counts empty cells.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED:
            raise TooLarge(
                "The workbook is too large: the limit is 80 MB unpacked. Save it as CSV."
            )
        parts = (archive.read(name) for name in archive.namelist())
        sheets = [part for part in parts if b"sheetData" in part or b"table:table-row" in part]
    if not sheets:
        raise ValueError("it has no sheets that can be read; save it as .xlsx or CSV")
    for sheet in sheets:
        parser = expat.ParserCreate()
        parser.StartElementHandler = Extent(most_cells).meet
        parser.Parse(sheet, True)


class Extent:
    """Follows a sheet's XML tag by tag, to see how far the cells that hold something reach."""

    def __init__(self, most_cells: int) -> None:
        self.most_cells = most_cells
        self.row = self.column = 0  # of the cell being read, from 1
        self.height = self.width = 0

    def meet(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c" if "r" in attributes:
                self.row = int(attributes["r"].lstrip(ascii_letters))
                self.column = _column_number(attributes["r"].rstrip(digits))
            case "c":
                self.column += 1
            case "v" | "is":
                self.fill()
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            # The rest are OpenDocument's tags, which count repeats in place of giving addresses.
            case "table":
                self.row = self.height = self.width = 0
            case "table-row":
                self.row += int(attributes.get("table:number-rows-repeated", 1))
                self.column = 0
            case "table-cell" | "covered-table-cell":
                self.column += int(attributes.get("table:number-columns-repeated", 1))
                if "office:value-type" in attributes:
                    self.fill()

    def fill(self) -> None:
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        if self.height * self.width > self.most_cells:
            raise TooLarge(
                f"A sheet has entries as far as row {self.height:,} and column {self.width:,}, "
                f"which is too large: the limit is {self.most_cells:,} cells. "
                "Is there a stray entry far from the table?"
            )


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    """A is 1, Z is 26 and AA is 27. No sheet goes past three letters."""
    number = 0
    for letter in letters[:8].upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
