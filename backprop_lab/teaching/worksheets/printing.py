"""Papers and their answer keys as a page to print, on A4.

A paper's network as an SVG picture, with every weight written on its link.
"""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from ...engine import validation
from ...experiment.course import Sheet
from ...explain.worked_update import WorkedUpdate
from .paper import PRINTED, Paper
from .paper_text import exact, givens, parts, rules

MOST_VARIANTS = 500


def variant(sheet: Sheet, number: int) -> Paper:
    """Only the first can have the teacher's own weights."""
    return Paper(str(number), replace(sheet, personal=sheet.personal or number > 1), PRINTED)


def printed(sheet: Sheet, variants: int, *, keys: bool) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # it is slow to load

    variants = validation.whole(variants, "number of variants", 1, MOST_VARIANTS)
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


# In pixels: the least size of a unit, a line of text, one character, and the space between labels.
UNIT, LINE, LETTER, GAP = 34, 17, 7.6, 6
STYLE = """
svg { --ink: #1b2329; --ground: #fff; --link: #98a2ab; }
@media screen and (prefers-color-scheme: dark) {
  svg { --ink: #e8ebee; --ground: #111; --link: #6b747d; }
}
line { stroke: var(--link); }
rect { fill: var(--ground); }
.unit { stroke: var(--ink); }
text { fill: var(--ink); font: 13px system-ui, sans-serif; text-anchor: middle;
  dominant-baseline: central; }
"""


def diagram(working: WorkedUpdate) -> str:
    """A unit's bias is written inside it, where no weight's label can reach."""
    sizes, weights = working.sizes, working.step.weights
    widest_label = max(len(signed(x)) for w in weights for x in w[:-1].flat) * LETTER + GAP
    biases = [[f"bias {exact(x)}" for x in w[-1]] for w in weights] if working.has_biases else []
    unit_widths = [float(UNIT)] * len(sizes)
    for layer, texts in enumerate(biases, 1):
        unit_widths[layer] = max(map(len, texts)) * LETTER + GAP
    unit_height = 2 * LINE + GAP if biases else UNIT

    # A link's label stands 1 / (units + 1) of the way along, which spaces a layer's labels evenly.
    down = max(4 * LINE, (LINE + 1) * (max(sizes[1:]) + 1))
    lefts = [float(GAP)]  # the left edge of each layer's units
    for k in range(working.depth):
        span = max(110, (sizes[k + 1] + 1) * (widest_label / 2 + GAP))
        lefts.append(lefts[k] + unit_widths[k] + span)
    width = lefts[-1] + unit_widths[-1] + GAP
    height = (max(sizes) - 1) * down + unit_height + 2 * GAP

    def level(layer: int, unit: int) -> float:
        return float(height / 2 + (unit - (sizes[layer] - 1) / 2) * down)

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:g} {height:g}")
    svg.attrib |= {"width": f"{width:g}", "height": f"{height:g}"}
    SubElement(svg, "style").text = STYLE
    links, labels = SubElement(svg, "g"), SubElement(svg, "g")
    for k, w in enumerate(weights):
        share = 1 / (sizes[k + 1] + 1)
        x1, x2 = lefts[k] + unit_widths[k], lefts[k + 1]
        for i in range(sizes[k]):
            for j in range(sizes[k + 1]):
                y1, y2 = level(k, i), level(k + 1, j)
                add(links, "line", x1=x1, y1=y1, x2=x2, y2=y2)
                label(labels, signed(w[i, j]), x1 + share * (x2 - x1), y1 + share * (y2 - y1))
    for layer, names in enumerate(working.unit_names):
        for unit, name in enumerate(names):
            lines = [name, biases[layer - 1][unit]] if layer and biases else [name]
            x, y = lefts[layer] + unit_widths[layer] / 2, level(layer, unit)
            unit_height_here = unit_height if len(lines) > 1 else UNIT
            box(labels, x, y, unit_widths[layer], unit_height_here, UNIT / 2).set("class", "unit")
            for n, text in enumerate(lines):
                add(labels, "text", x=x, y=y + (n - (len(lines) - 1) / 2) * LINE).text = text
    return tostring(svg, encoding="unicode")


def signed(weight: float) -> str:
    """Without a plus sign, the link that leads up to a label could be read as a minus sign."""
    return f"+{exact(weight)}" if weight > 0 else exact(weight)


def add(parent: Element, tag: str, **numbers: float) -> Element:
    return SubElement(parent, tag, {name: f"{value:.1f}" for name, value in numbers.items()})


def box(parent: Element, x: float, y: float, width: float, height: float, radius: float) -> Element:
    """A rectangle with round corners, centred on (x, y)."""
    left, top = x - width / 2, y - height / 2
    return add(parent, "rect", x=left, y=top, width=width, height=height, rx=radius)


def label(parent: Element, text: str, x: float, y: float) -> None:
    box(parent, x, y, LETTER * len(text) + GAP, LINE - 2, radius=4)
    add(parent, "text", x=x, y=y).text = text


def diagram_address(working: WorkedUpdate) -> str:
    """For the `src` of an image."""
    return f"data:image/svg+xml,{quote(diagram(working))}"
