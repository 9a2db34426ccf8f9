"""Lay out worksheets and their answer keys as an HTML page to print on A4: see `printable_html`.

A sheet says what is asked, and a paper is one variant of it, with its own numbers. Each paper
includes an SVG diagram of its network, which the worksheet on the screen also shows.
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
from .paper_text import given_tables, parts, rules, unrounded

MOST_VARIANTS = 500

# These sizes are in pixels.
UNIT_SIZE, GAP, SHORTEST_LINK = 34, 6, 110
LINE_HEIGHT, LETTER_WIDTH = 17, 7.6  # estimates for the font in STYLE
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


def variant(sheet: Sheet, number: int) -> Paper:
    """Make one numbered variant of a sheet. Only variant 1 can keep the teacher's weights."""
    return Paper(str(number), replace(sheet, personal=sheet.personal or number > 1), PRINTED)


def printable_html(sheet: Sheet, variants: int, *, keys: bool) -> str:
    """Return the HTML of that many variants: their answer keys if `keys`, or else their papers."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # slow to import

    variants = validation.whole_number(variants, "number of variants", 1, MOST_VARIANTS)
    pages = []
    for number in range(1, variants + 1):
        paper = variant(sheet, number)
        page = {"rules": rules(paper), "diagram": diagram_url(paper.working)}
        solution = paper.solution() if keys else {}
        pages.append(
            {**page, "givens": given_tables(paper), "parts": parts(paper), "solution": solution}
        )
    files = FileSystemLoader(Path(__file__).parent)
    templates = Environment(loader=files, autoescape=True, undefined=StrictUndefined)
    templates.filters["split_at_subscripts"] = re.compile(r"_(\w+)").split
    return templates.get_template("printed.html.j2").render(name=sheet.name, pages=pages, keys=keys)


def diagram(working: WorkedUpdate) -> str:
    """Draw the network as SVG, with each weight on its link and each bias inside its unit."""
    sizes, weights = working.sizes, working.step.weights
    weight_labels = [signed(x) for w in weights for x in w[:-1].flat]  # the last row is the biases
    widest_label = max(map(len, weight_labels)) * LETTER_WIDTH + GAP
    biases = []
    if working.has_biases:
        biases = [[f"bias {unrounded(x)}" for x in w[-1]] for w in weights]
    unit_widths = [float(UNIT_SIZE)] * len(sizes)
    for layer, texts in enumerate(biases, 1):
        unit_widths[layer] = max(map(len, texts)) * LETTER_WIDTH + GAP
    unit_height = 2 * LINE_HEIGHT + GAP if biases else UNIT_SIZE

    # The rows and the layers are far enough apart to leave room for the labels of the links.
    row_spacing = max(4 * LINE_HEIGHT, (LINE_HEIGHT + 1) * (max(sizes[1:]) + 1))
    lefts = [float(GAP)]  # the left edge of each layer's units
    for k in range(working.depth):
        span = max(SHORTEST_LINK, (sizes[k + 1] + 1) * (widest_label / 2 + GAP))
        lefts.append(lefts[k] + unit_widths[k] + span)
    width = lefts[-1] + unit_widths[-1] + GAP
    height = (max(sizes) - 1) * row_spacing + unit_height + 2 * GAP

    def centre_y(layer: int, unit: int) -> float:
        return float(height / 2 + (unit - (sizes[layer] - 1) / 2) * row_spacing)

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:g} {height:g}")
    svg.attrib |= {"width": f"{width:g}", "height": f"{height:g}"}
    SubElement(svg, "style").text = STYLE
    links, labels = SubElement(svg, "g"), SubElement(svg, "g")
    for k, w in enumerate(weights):
        share = 1 / (sizes[k + 1] + 1)  # labels this far along the links are evenly spaced
        x1, x2 = lefts[k] + unit_widths[k], lefts[k + 1]
        for i in range(sizes[k]):
            for j in range(sizes[k + 1]):
                y1, y2 = centre_y(k, i), centre_y(k + 1, j)
                add_element(links, "line", x1=x1, y1=y1, x2=x2, y2=y2)
                add_label(labels, signed(w[i, j]), x1 + share * (x2 - x1), y1 + share * (y2 - y1))
    for layer, names in enumerate(working.unit_names):
        for unit, name in enumerate(names):
            lines = [name, biases[layer - 1][unit]] if layer > 0 and biases else [name]
            x, y = lefts[layer] + unit_widths[layer] / 2, centre_y(layer, unit)
            box_height = unit_height if len(lines) > 1 else UNIT_SIZE
            outline = add_box(labels, x, y, unit_widths[layer], box_height, UNIT_SIZE / 2)
            outline.set("class", "unit")
            for n, text in enumerate(lines):
                offset = (n - (len(lines) - 1) / 2) * LINE_HEIGHT
                add_element(labels, "text", x=x, y=y + offset).text = text
    return tostring(svg, encoding="unicode")


def signed(weight: float) -> str:
    """Always write a sign, since the link beside a label could be read as a minus sign."""
    return f"+{unrounded(weight)}" if weight > 0 else unrounded(weight)


def add_element(parent: Element, tag: str, **numbers: float) -> Element:
    return SubElement(parent, tag, {name: f"{value:.1f}" for name, value in numbers.items()})


def add_box(parent: Element, x: float, y: float, width: float, height: float, rx: float) -> Element:
    """Add a rectangle that is centred on (x, y), with corners of radius `rx`."""
    left, top = x - width / 2, y - height / 2
    return add_element(parent, "rect", x=left, y=top, width=width, height=height, rx=rx)


def add_label(parent: Element, text: str, x: float, y: float) -> None:
    add_box(parent, x, y, LETTER_WIDTH * len(text) + GAP, LINE_HEIGHT - 2, rx=4)
    add_element(parent, "text", x=x, y=y).text = text


def diagram_url(working: WorkedUpdate) -> str:
    return f"data:image/svg+xml,{quote(diagram(working))}"
