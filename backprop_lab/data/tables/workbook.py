"""From a spreadsheet's bytes to rows of text cells."""

import io
import re
import zipfile
from functools import lru_cache
from pathlib import PurePosixPath
from string import ascii_letters, digits
from xml.etree import ElementTree
from xml.parsers import expat

MOST_UNPACKED = 80_000_000  # bytes
PERCENT_FORMATS = ("9", "10")  # the numbers of the built-in formats 0% and 0.00%
LITERAL = re.compile(r'"[^"]*"|\\.')  # in a number's format; a % in one of these scales nothing


class TooLarge(ValueError):
    def __init__(self, height: int, width: int, most_cells: int) -> None:
        super().__init__(
            f"A sheet has entries as far as row {height:,} and column {width:,}, which is too "
            f"large: the limit is {most_cells:,} cells. Is there a stray entry far from the table?"
        )


def read_workbook(
    content: bytes, sheet: str | None, most_cells: int
) -> tuple[list[tuple[int, list[str]]], list[str], set[int] | None]:
    """The rows that are not blank; the visible sheets; and the columns shown as percentages.

    The sheet that was read is listed first. Unless one is named, it is the one with the most in it.
    The percentages are known only for an .xlsx file.
    """
    from python_calamine import SheetVisibleEnum, load_workbook  # the site fetches it only now

    is_zip = content.startswith(b"PK")
    if is_zip and _unpacked_size(content) > MOST_UNPACKED:
        raise ValueError("The workbook is too large: the limit is 80 MB unpacked. Save it as CSV.")
    try:
        percent_columns = _survey(content, most_cells) if is_zip else {}
        workbook = load_workbook(io.BytesIO(content))
        sheets = [
            workbook.get_sheet_by_name(each.name, load_merged_cells=False)
            for each in workbook.sheets_metadata
            if each.visible == SheetVisibleEnum.Visible
        ]
        sheets.sort(key=lambda each: (each.name != sheet, -each.height * each.width))
        last_row, last_column = sheets[0].end or (0, 0)
        if (last_row + 1) * (last_column + 1) > most_cells:
            raise TooLarge(last_row + 1, last_column + 1, most_cells)
        rows = sheets[0].to_python(skip_empty_area=False, preserve_errors=True)
    except TooLarge, KeyboardInterrupt, SystemExit:
        raise
    # Each layer of the reader has errors of its own, and a panic in its Rust is not an Exception.
    except BaseException as error:
        raise ValueError(f"The file is damaged, or is not an Excel workbook ({error}).") from None
    texts = ([_text(cell) for cell in row] for row in rows)
    filled = [(line, row) for line, row in enumerate(texts, 1) if "".join(row).strip()]
    return filled, [each.name for each in sheets], percent_columns.get(sheets[0].name)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(getattr(cell, "value", cell))  # an error, such as #NAME?, has its text there


def _unpacked_size(content: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return sum(part.file_size for part in archive.infolist())
    except zipfile.BadZipFile:
        return 0  # the reader will say that it is damaged


def _survey(content: bytes, most_cells: int) -> dict[str, set[int]]:
    """Check the size of each sheet, and find its columns that are shown as percentages.

    calamine fills in a sheet's whole rectangle, so one far-off cell could use up all memory. A
    sheet's own statement of its size is no guide: it may be absent, and it counts empty cells.
    calamine also tells nothing of how a number is shown.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    styles = _percent_styles(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else set()
    by_file = {}
    for name, part in parts.items():
        if b"sheetData" in part or b"table:table-row" in part:
            survey, parser = SheetSurvey(most_cells, styles), expat.ParserCreate()
            parser.StartElementHandler = survey.meet
            parser.Parse(part, True)
            by_file[PurePosixPath(name).name] = survey.percent_columns
    if not by_file:
        raise ValueError("it has no sheets that can be read; save it as .xlsx or CSV")
    if "xl/workbook.xml" not in parts:
        return {}
    return {sheet: by_file.get(file, set()) for sheet, file in _sheet_files(parts).items()}


def _percent_styles(styles: bytes) -> set[str]:
    """The numbers by which cells refer to the styles that show 0.3 as 30%."""
    root, formats = ElementTree.fromstring(styles), set(PERCENT_FORMATS)
    for custom in root.iterfind("{*}numFmts/{*}numFmt"):
        if "%" in LITERAL.sub("", custom.get("formatCode", "")):
            formats.add(custom.attrib["numFmtId"])
    cell_styles = root.iterfind("{*}cellXfs/{*}xf")
    return {str(k) for k, style in enumerate(cell_styles) if style.get("numFmtId") in formats}


def _sheet_files(parts: dict[str, bytes]) -> dict[str, str]:
    """From each sheet's name to the name of its file inside the workbook."""
    links = ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
    files = {link.attrib["Id"]: PurePosixPath(link.attrib["Target"]).name for link in links}
    found = {}
    for sheet in ElementTree.fromstring(parts["xl/workbook.xml"]).iterfind(".//{*}sheet"):
        link_id = next((value for key, value in sheet.items() if key.endswith("}id")), "")
        found[sheet.attrib["name"]] = files.get(link_id, "")
    return found


class SheetSurvey:
    """Follows a sheet's XML tag by tag, to see how far its entries reach, and their styles."""

    def __init__(self, most_cells: int, percent_styles: set[str]) -> None:
        self.most_cells, self.percent_styles = most_cells, percent_styles
        self.percent_columns: set[int] = set()  # from 0
        self.cell: dict[str, str] = {}  # the attributes of the cell being read
        self.row = self.column = 0  # of the cell being read, from 1
        self.height = self.width = 0

    def meet(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "c" if "r" in attributes:
                self.row = int(attributes["r"].lstrip(ascii_letters))
                self.column = _column_number(attributes["r"].rstrip(digits))
                self.cell = attributes
            case "c":
                self.column += 1
                self.cell = attributes
            case "v" | "is":
                self.fill()
                if self.cell.get("s") in self.percent_styles and self.cell.get("t", "n") == "n":
                    self.percent_columns.add(self.column - 1)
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
            raise TooLarge(self.height, self.width, self.most_cells)


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    """A is 1, Z is 26 and AA is 27. No sheet goes past three letters."""
    number = 0
    for letter in letters[:8].upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
