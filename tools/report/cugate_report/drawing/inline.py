"""matplotlib's SVG, made fit to stand many times in one page and to follow its light or dark colours."""

import io
import re
from collections.abc import Sequence
from functools import cache
from xml.etree import ElementTree

from markupsafe import Markup
from matplotlib.figure import Figure

from ..charts.chart import Axis, Chart, Mark
from ..charts.styles import Style
from .artists import COLOURS, artists, draw

_WIDTH = 400  # in points, which the page shows as about one pixel each
_LONGEST_LINE = 64
_VARIABLES = {colour: f"var(--{tone})" for tone, colour in COLOURS.items()}


def _figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width / 72, height / 72), frameon=False)


def _markup(elements: Sequence[ElementTree.Element]) -> Markup:
    return Markup("".join(ElementTree.tostring(each, encoding="unicode") for each in elements))


def _svg(elements: Sequence[ElementTree.Element], width: float, height: float) -> Markup:
    return Markup('<svg viewBox="0 0 {} {}">{}</svg>').format(width, height, _markup(elements))


class Pictures:
    """The pictures of one page. They share their markers and hatches, which `definitions` gives once all are drawn."""

    def __init__(self) -> None:
        self._shared: dict[str, ElementTree.Element] = {}
        self.key = cache(self._key)

    def _shapes(self, figure: Figure) -> dict[str, list[ElementTree.Element]]:
        """What each artist drew, by its gid."""
        file = io.StringIO()
        figure.savefig(file, format="svg")
        root = ElementTree.fromstring(file.getvalue())
        for element in root.iter():
            element.tag, element.tail = element.tag.rpartition("}")[2], None
            element.text = element.text if element.tag == "text" else None
            element.attrib = {key.rpartition("}")[2]: _compact(value) for key, value in element.items()}
        self._shared |= {each.attrib["id"]: each for each in root.findall(".//defs/*[@id]")}
        return {
            group.get("id", ""): [each for each in group.iter() if _is_shape(each)]
            for group in root.findall("g[@id='figure_1']/g")
        }

    def chart(self, chart: Chart) -> Markup:
        # Fixed margins, since a layout engine would draw everything twice.
        left, right, below = 4 if chart.rows else 62, 12, 36
        height = below + (42 * len(chart.rows) or 164)
        figure = _figure(_WIDTH, height)
        area = left / _WIDTH, below / height, 1 - (left + right) / _WIDTH, 1 - (below + 4) / height
        draw(chart, figure.add_axes(area, facecolor="none", gid="chart"), _LONGEST_LINE)
        return _svg(self._shapes(figure)["chart"], _WIDTH, height)

    def strips(self, strips: Sequence[Sequence[Mark]], x: Axis, y: Axis, width: int, height: int) -> list[Markup]:
        """Small pictures without axes. One figure holds them all, on top of each other, since a figure is costly."""
        figure = _figure(width, height)
        drawn = [[figure.add_artist(each) for mark in marks for each in artists(mark, x, y)] for marks in strips]
        for artist in figure.artists:
            artist.set_gid(str(id(artist)))
        shapes = self._shapes(figure)
        return [_svg([part for each in strip for part in shapes[str(id(each))]], width, height) for strip in drawn]

    def _key(self, kind: str, style: Style) -> Markup:
        """For a legend."""
        line, point = Mark("line", [(0, 0.5), (1, 0.5)], style), Mark("points", [(0.5, 0.5)], style)
        marks = {"boxes": [Mark("boxes", [(0, 0), (1, 1)], style)], "points": [point], "curve": [line, point]}
        return self.strips([marks.get(kind, [line])], Axis(0, 1), Axis(0, 1), 20, 12)[0]

    def definitions(self) -> Markup:
        return _markup(list(self._shared.values()))


def _is_shape(element: ElementTree.Element) -> bool:
    return element.tag in ("path", "use", "text") and "id" not in element.attrib


@cache
def _compact(attribute: str) -> str:
    """Tenths of a pixel, and colours by name."""
    attribute = re.sub(r"(?<=\.\d)\d+", "", " ".join(attribute.split()))
    return re.sub(r"#[0-9a-f]{6}\b", lambda found: _VARIABLES.get(found[0], found[0]), attribute)
