"""A paper's network as an SVG picture, with every weight written on its link."""

from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, tostring

from ..working.working import Working
from .setting_out import exact

RADIUS, LINE, LETTER = 17, 17, 7.6  # in pixels: a unit, a line of text, and one character
STYLE = """
svg { --ink: #1b2329; --ground: #fff; --link: #98a2ab; }
@media screen and (prefers-color-scheme: dark) {
  svg { --ink: #e8ebee; --ground: #111; --link: #6b747d; }
}
line { stroke: var(--link); }
circle { fill: var(--ground); stroke: var(--ink); }
rect { fill: var(--ground); }
text { fill: var(--ink); font: 13px system-ui, sans-serif; text-anchor: middle;
  dominant-baseline: central; }
"""


def diagram(working: Working) -> str:
    sizes, weights = working.sizes, working.step.weights
    widest = max(len(exact(x)) for w in weights for x in w.flat) * LETTER
    most = max(sizes[1:])
    # A link's label stands 1 / (units + 1) of the way along, which spaces a layer's labels evenly.
    down = max(4 * LINE, (LINE + 1) * (most + 1))
    across = max(170, (most + 1) * (widest / 2 + 8) + 2 * RADIUS)
    margin = widest / 2 + 22
    width, height = (len(sizes) - 1) * across + 2 * margin, (max(sizes) - 1) * down + 4 * RADIUS

    def place(layer: int, unit: int) -> tuple[float, float]:
        top = RADIUS + 2 + down * (max(sizes) - sizes[layer]) / 2
        return margin + layer * across, top + unit * down

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width:g} {height:g}")
    svg.attrib |= {"width": f"{width:g}", "height": f"{height:g}"}
    SubElement(svg, "style").text = STYLE
    links, labels = SubElement(svg, "g"), SubElement(svg, "g")
    for k, w in enumerate(weights):
        share = 1 / (sizes[k + 1] + 1)
        for i in range(sizes[k]):
            for j in range(sizes[k + 1]):
                (x1, y1), (x2, y2) = place(k, i), place(k + 1, j)
                x1, x2 = x1 + RADIUS, x2 - RADIUS
                add(links, "line", x1=x1, y1=y1, x2=x2, y2=y2)
                label(labels, exact(w[i, j]), x1 + share * (x2 - x1), y1 + share * (y2 - y1))
    for layer, names in enumerate(working.unit_names):
        for unit, name in enumerate(names):
            x, y = place(layer, unit)
            add(labels, "circle", cx=x, cy=y, r=RADIUS)
            add(labels, "text", x=x, y=y).text = name
            if layer and working.has_biases:
                bias = exact(weights[layer - 1][-1, unit])
                label(labels, f"bias {bias}", x, y + RADIUS + 11)
    return tostring(svg, encoding="unicode")


def add(parent: Element, tag: str, **numbers: float) -> Element:
    return SubElement(parent, tag, {name: f"{value:.1f}" for name, value in numbers.items()})


def label(parent: Element, text: str, x: float, y: float) -> None:
    width = LETTER * len(text)
    add(parent, "rect", x=x - width / 2, y=y - LINE / 2 + 1, width=width, height=LINE - 2, rx=4)
    add(parent, "text", x=x, y=y).text = text


def diagram_address(working: Working) -> str:
    """For the `src` of an image."""
    return f"data:image/svg+xml,{quote(diagram(working))}"
