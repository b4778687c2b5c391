"""The net as an SVG picture: a box per node, one above the other, so that no arrow crosses a name."""

import unicodedata
from graphlib import TopologicalSorter
from xml.etree.ElementTree import Element, SubElement, tostring

from .net import RESULT, Node, blanket

MARGIN, ROW, BOX_HEIGHT, LETTER, HEAD = 16, 38, 28, 8, 9  # pixels
LONGEST_NAME = 64  # in widths of a Latin letter
BLUE, GREY, INK = "#1d5fa8", "#7a828c", "#1b1f24"
LEGEND = (
    "Blue arrows touch the result. Grey ones join columns.",
    "A thicker arrow carries more information.",
    "Shaded columns are the result's Markov blanket.",
)


def to_svg(nodes: list[Node]) -> str:
    rows = {member: row for row, member in enumerate(_top_down(nodes))}
    labels = [_label(node.name) for node in nodes]
    box = LETTER * max(map(_width, labels)) + 2 * MARGIN
    arrows = [(parent, child) for child, node in enumerate(nodes) for parent in node.parents]
    bulges = {(parent, child): 20 + 18 * (rows[child] - rows[parent]) ** 0.75 for parent, child in arrows}
    left = MARGIN + HEAD + max((bulges[arrow] for arrow in arrows if RESULT in arrow), default=0)
    right = MARGIN + HEAD + max((bulges[arrow] for arrow in arrows if RESULT not in arrow), default=0)
    width = round(max(left + box + right, 2 * MARGIN + LETTER * max(map(len, LEGEND))))
    height = 2 * MARGIN + ROW * len(nodes) + 18 * len(LEGEND)

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}", role="img")
    svg.attrib |= {"width": str(width), "height": str(height), "font-family": "monospace", "font-size": "13"}
    _add(svg, "title").text = "Bayesian network"
    _add(svg, "rect", width=width, height=height, fill="white")
    heaviest = max([1e-9, *(bits for node in nodes for bits in node.arrow_bits)])
    shaded = blanket(nodes)
    for child, node in enumerate(nodes):
        top = MARGIN + ROW * rows[child]
        group = _add(svg, "g")
        _add(group, "title").text = _printable(node.name)
        fill, ink = (BLUE, "white") if child == RESULT else ("#dceafa" if child in shaded else "white", INK)
        _add(group, "rect", x=left, y=top, width=box, height=BOX_HEIGHT, rx=6, fill=fill, stroke=GREY)
        _add(group, "text", x=left + MARGIN, y=top + 18, fill=ink).text = labels[child]
        for parent, bits in zip(node.parents, node.arrow_bits, strict=True):
            edge, way, colour = (left, -1, BLUE) if RESULT in (parent, child) else (left + box, 1, GREY)
            start, end = MARGIN + ROW * rows[parent] + BOX_HEIGHT - 7, top + 9
            neck, far = edge + way * HEAD, edge + way * (HEAD + bulges[parent, child] * 4 / 3)
            curve = f"M{edge:.1f},{start} C{far:.1f},{start} {far:.1f},{end} {neck:.1f},{end}"
            arrow = _add(svg, "g")
            _add(arrow, "title").text = f"{labels[parent]} → {labels[child]}: {bits:.3g} bits"
            _add(arrow, "path", d=curve, fill="none", stroke=colour, stroke_width=1 + 2.5 * max(bits, 0) / heaviest)
            _add(arrow, "path", d=f"M{edge:.1f},{end} L{neck:.1f},{end - 5} v10 z", fill=colour)
    for line, text in enumerate(LEGEND):
        _add(svg, "text", x=MARGIN, y=MARGIN + ROW * len(nodes) + 18 * line + 14, fill="#555c66").text = text
    return tostring(svg, encoding="unicode") + "\n"


def _top_down(nodes: list[Node]) -> list[int]:
    """Each node after its parents, and as soon after them as can be, which keeps the arrows short."""
    sorter = TopologicalSorter({child: node.parents for child, node in enumerate(nodes)})
    sorter.prepare()
    order: list[int] = []
    ready: list[int] = []
    while sorter.is_active():
        ready += sorted(sorter.get_ready(), reverse=True)
        order.append(ready.pop())
        sorter.done(order[-1])
    return order


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    texts = {
        key.replace("_", "-"): value if isinstance(value, str) else f"{value:g}" for key, value in attributes.items()
    }
    return SubElement(parent, tag, texts)


def _printable(name: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(letter if letter.isprintable() else " " for letter in name)


def _label(name: str) -> str:
    """A long name loses its middle, since its end names the measure."""
    label, kept = _printable(name), LONGEST_NAME // 2
    while _width(label) > LONGEST_NAME:
        kept -= 1
        label = _printable(f"{name[:kept]}…{name[-kept:]}")
    return label


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
