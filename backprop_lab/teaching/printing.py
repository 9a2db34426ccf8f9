"""Papers and their answer keys as a page to print, on A4."""

import re
from dataclasses import replace
from pathlib import Path

from ..engine import checks
from ..experiment.course import Sheet
from .diagram import diagram_address
from .paper import PRINTED, Paper
from .setting_out import givens, parts, rules

MOST_VARIANTS = 500


def variant(sheet: Sheet, number: int) -> Paper:
    """Only the first can have the teacher's own weights."""
    return Paper(str(number), replace(sheet, personal=sheet.personal or number > 1), PRINTED)


def printed(sheet: Sheet, variants: int, *, keys: bool) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # it is slow to load

    variants = checks.whole(variants, "number of variants", 1, MOST_VARIANTS)
    pages = []
    for number in range(1, variants + 1):
        paper = variant(sheet, number)
        page = {"rules": rules(paper), "diagram": diagram_address(paper.working)}
        solution = paper.solution() if keys else {}
        pages.append({**page, "givens": givens(paper), "parts": parts(paper), "solution": solution})
    files = FileSystemLoader(Path(__file__).parent)
    templates = Environment(loader=files, autoescape=True, undefined=StrictUndefined)
    templates.filters["at_subscripts"] = re.compile(r"_(\w+)").split
    return templates.get_template("printed.html.j2").render(name=sheet.name, pages=pages, keys=keys)
