"""Reading Weka's ARFF files, which declare each column's name and type before the rows."""

import re

ATTRIBUTE = re.compile(r"(?im)^[ \t]*@attribute\s")
# A quoted text, in which a backslash escapes; a brace or comma; a bare word; or a comment.
TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{},]|[^\s{},%'"][^\s{},%]*|%.*|['"]""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
TYPES = ("numeric", "real", "integer", "string", "date")


def is_arff(text: str) -> bool:
    return "@" in text and ATTRIBUTE.search(text) is not None


def read_arff(lines: list[str]) -> tuple[list[tuple[int, list[str]]], set[int]]:
    """The rows, beginning with the names; and the positions of the columns of categories."""
    names: list[str] = []
    categories: dict[int, set[str]] = {}
    rows = []
    is_in_data = False
    for number, line in enumerate(lines, 1):
        tokens = _tokens(line, number)
        if not tokens:
            continue
        if is_in_data:
            rows.append((number, _row(tokens, number, names, categories)))
        elif tokens[0].lower() == "@data":
            is_in_data = True
        elif tokens[0].lower() == "@attribute":
            if len(tokens) < 3 or not tokens[2].lower().startswith(("{", *TYPES)):
                raise ValueError(
                    f"Line {number} of the ARFF file declares a type that cannot be read. "
                    f"The types are {', '.join(TYPES)}, and a list of categories in braces."
                )
            if tokens[2] == "{":
                categories[len(names)] = set(_values(tokens[3:]))
            names.append(_unquoted(tokens[1]))
    if not rows:
        raise ValueError("The ARFF file has no rows: they must follow a line that says @data.")
    return [(1, names), *rows], set(categories)


def _tokens(line: str, number: int) -> list[str]:
    tokens = [token for token in TOKEN.findall(line) if not token.startswith("%")]
    if "'" in tokens or '"' in tokens:
        raise ValueError(f"Line {number} of the ARFF file has a quotation mark that is not closed.")
    return tokens


def _row(
    tokens: list[str], number: int, names: list[str], categories: dict[int, set[str]]
) -> list[str]:
    if tokens[0] == "{":
        raise ValueError("This is a sparse ARFF file, which cannot be read. Save it as CSV.")
    if "{" in tokens:
        raise ValueError(f"Row {number} has a weight in braces, and rows cannot be weighted here.")
    cells = _values(tokens)
    if len(cells) != len(names):
        raise ValueError(
            f"Row {number} has {len(cells)} values, but the file declares {len(names)} attributes."
        )
    for k, declared in categories.items():
        if cells[k] != "?" and cells[k] not in declared:
            raise ValueError(
                f"Row {number} has “{cells[k][:40]}”, which the file does not declare as a "
                f"category of “{names[k][:40]}”."
            )
    return cells


def _values(tokens: list[str]) -> list[str]:
    return [_unquoted(token) for token in tokens if token not in ("{", "}", ",")]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), token[1:-1])
