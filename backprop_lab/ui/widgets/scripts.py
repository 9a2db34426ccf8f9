"""The files in web/, made ready for anywidget."""

import re
from functools import cache
from pathlib import Path

WEB = Path(__file__).parent.parent / "web"
STYLES = (
    "base",
    "controls",
    "layout",
    "pictures",
    "trying",
    "matrices",
    "words",
    "dialogs",
    "course",
    "worksheet",
)

IMPORT = re.compile(r'^import \{([\w\s,]+)\} from "\./(\w+\.js)";', re.MULTILINE)
EXPORT = re.compile(r"^export (?:const|class|function|async function) (\w+)", re.MULTILINE)
COMMENT = re.compile(r"/\*\*[\s\S]*?\*/|^ *//.*\n", re.MULTILINE)


@cache
def web_file(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")


@cache
def modules_of(name: str) -> tuple[str, ...]:
    """The file and all that it needs, each after those that it imports."""
    needed: list[str] = []
    for _, imported in IMPORT.findall(web_file(name)):
        needed += modules_of(imported)
    return tuple(dict.fromkeys([*needed, name]))


@cache
def enclosed(name: str) -> str:
    """A module as a function that returns its exports, and keeps its other names to itself."""
    code = COMMENT.sub("", web_file(name))
    exports = ", ".join(EXPORT.findall(code))
    code = IMPORT.sub(r'const {\1} = modules["\2"];', code)
    code = code.replace("\nexport default ", "\nreturn ").replace("\nexport ", "\n")
    if exports:
        code += f"return {{ {exports} }};"
    return f'modules["{name}"] = (() => {{\n{code}\n}})();'


def code_of(script: str) -> str:
    """anywidget takes one text, from which no file can be imported. So the modules are joined."""
    name = f"{script}.js"
    modules = map(enclosed, modules_of(name))
    return "\n".join(["const modules = {};", *modules, f'export default modules["{name}"];'])


def style_sheet() -> str:
    return "\n".join(web_file(f"styles/{name}.css") for name in STYLES)
