"""Reads one sheet of an Excel or OpenDocument workbook into rows of text cells."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePosixPath
from string import ascii_letters, digits
from xml.etree import ElementTree
from xml.parsers import expat

MAX_UNPACKED_BYTES = 80_000_000
PERCENT_FORMATS = ("9", "10")  # These are the ids of Excel's formats 0% and 0.00%.
QUOTED_TEXT = re.compile(r'"[^"]*"|\\.')  # In a number format, a quoted % is only text.


class SheetTooLarge(ValueError):
    def __init__(self, height: int, width: int, max_cells: int) -> None:
        super().__init__(
            f"A sheet has entries as far as row {height:,} and column {width:,}, which is too "
            f"large: the limit is {max_cells:,} cells. Is there a stray entry far from the table?"
        )


def read_workbook(
    content: bytes, sheet: str | None, max_cells: int
) -> tuple[Iterator[list[str]], list[str], set[int] | None]:
    """Return a sheet's rows, the visible sheets' names, and the columns shown as percentages.

    The named sheet is read, or else the largest, and it is listed first.
    The percentage columns are None unless the file is .xlsx.
    """
    # The calamine library reads the cells. In a browser, it is downloaded on first use.
    from python_calamine import SheetVisibleEnum, load_workbook

    is_zip = content.startswith(b"PK")  # .xlsx and .ods files are zips of XML files.
    if is_zip and _unpacked_size(content) > MAX_UNPACKED_BYTES:
        raise ValueError("The workbook is too large: the limit is 80 MB unpacked. Save it as CSV.")
    try:
        percent_columns = _scan_sheets(content, max_cells) if is_zip else {}
        workbook = load_workbook(io.BytesIO(content))
        sheets = [
            workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
            for metadata in workbook.sheets_metadata
            if metadata.visible == SheetVisibleEnum.Visible
        ]
        sheets.sort(key=lambda other: (other.name != sheet, -other.height * other.width))
        last_row, last_column = sheets[0].end or (0, 0)
        if (last_row + 1) * (last_column + 1) > max_cells:
            raise SheetTooLarge(last_row + 1, last_column + 1, max_cells)
        rows = sheets[0].to_python(skip_empty_area=False, preserve_errors=True)
    except SheetTooLarge, KeyboardInterrupt, SystemExit:
        raise
    # calamine raises many kinds of error, and a panic in its Rust code is not even an Exception.
    except BaseException as error:
        raise ValueError(f"The file is damaged, or is not an Excel workbook ({error}).") from None
    texts = ([_text(cell) for cell in row] for row in rows)
    return texts, [other.name for other in sheets], percent_columns.get(sheets[0].name)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(getattr(cell, "value", cell))  # An error such as #NAME? has its text in `value`.


def _unpacked_size(content: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(part.file_size for part in archive.infolist())
    except zipfile.BadZipFile:
        return 0  # `read_workbook` will report that the file is damaged.


def _scan_sheets(content: bytes, max_cells: int) -> dict[str, set[int]]:
    """Check the size of each sheet, and find its columns that are shown as percentages.

    calamine allocates a sheet's whole rectangle, so one distant cell could use up all memory. The
    size that a sheet declares cannot be trusted: it may be absent, and it counts empty cells.
    calamine also does not report how a number is formatted.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    styles = _percent_styles(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else set()
    by_file = {}
    for name, part in parts.items():
        if b"sheetData" in part or b"table:table-row" in part:  # The file is a sheet.
            scanner, parser = SheetScanner(max_cells, styles), expat.ParserCreate()
            parser.StartElementHandler = scanner.on_tag
            parser.Parse(part, True)
            by_file[PurePosixPath(name).name] = scanner.percent_columns
    if not by_file:
        raise ValueError("it has no sheets that can be read; save it as .xlsx or CSV")
    if "xl/workbook.xml" not in parts:  # The workbook is not .xlsx.
        return {}
    return {sheet: by_file.get(file, set()) for sheet, file in _sheet_files(parts).items()}


def _percent_styles(styles: bytes) -> set[str]:
    """Return the ids of the cell styles that show 0.3 as 30%."""
    root, formats = ElementTree.fromstring(styles), set(PERCENT_FORMATS)
    for custom in root.iterfind("{*}numFmts/{*}numFmt"):
        if "%" in QUOTED_TEXT.sub("", custom.get("formatCode", "")):
            formats.add(custom.attrib["numFmtId"])
    cell_styles = root.iterfind("{*}cellXfs/{*}xf")
    return {str(k) for k, style in enumerate(cell_styles) if style.get("numFmtId") in formats}


def _sheet_files(parts: dict[str, bytes]) -> dict[str, str]:
    """Map each sheet's name to the name of its file inside the workbook."""
    links = ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
    files = {link.attrib["Id"]: PurePosixPath(link.attrib["Target"]).name for link in links}
    found = {}
    for sheet in ElementTree.fromstring(parts["xl/workbook.xml"]).iterfind(".//{*}sheet"):
        link_id = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        found[sheet.attrib["name"]] = files.get(link_id, "")
    return found


class SheetScanner:
    """Reads a sheet's XML tag by tag, to measure its size and find its percentage columns."""

    def __init__(self, max_cells: int, percent_styles: set[str]) -> None:
        self.max_cells, self.percent_styles = max_cells, percent_styles
        self.percent_columns: set[int] = set()  # These count from 0.
        self.cell: dict[str, str] = {}  # This holds the current cell's attributes.
        self.row = self.column = 0  # The current cell's position counts from 1.
        self.height = self.width = 0

    def on_tag(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            # In Excel's XML, "c" is a cell, "r" its address, and "v" or "is" its value.
            case "c" if "r" in attributes:
                self.row = int(attributes["r"].lstrip(ascii_letters))
                self.column = _column_number(attributes["r"].rstrip(digits))
                self.cell = attributes
            case "c":
                self.column += 1
                self.cell = attributes
            case "v" | "is":
                self.record_entry()
                style, is_number = self.cell.get("s"), self.cell.get("t", "n") == "n"
                if is_number and style in self.percent_styles:
                    self.percent_columns.add(self.column - 1)
            case "row":
                self.row, self.column = int(attributes.get("r", self.row + 1)), 0
            # The rest are OpenDocument's tags, which count repeats instead of giving addresses.
            case "table":
                self.row = self.height = self.width = 0
            case "table-row":
                self.row += int(attributes.get("table:number-rows-repeated", 1))
                self.column = 0
            case "table-cell" | "covered-table-cell":
                self.column += int(attributes.get("table:number-columns-repeated", 1))
                if "office:value-type" in attributes:
                    self.record_entry()

    def record_entry(self) -> None:
        self.height, self.width = max(self.height, self.row), max(self.width, self.column)
        if self.height * self.width > self.max_cells:
            raise SheetTooLarge(self.height, self.width, self.max_cells)


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    """A is 1, Z is 26 and AA is 27. A real sheet needs three letters, so a long text is cut."""
    number = 0
    for letter in letters[:8].upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
