"""The report as one HTML file that needs no other. All markup is in the templates, which escape every value."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FunctionLoader, StrictUndefined

from .. import __version__, digest, tables, text
from ..charts import styles
from ..charts.changes import change_axis, change_marks
from ..charts.chart import Axis, Chart, Panel, row_middle
from ..charts.measurement import measurement_panel, runs_chart
from ..contents import Contents
from ..model import Measurement
from ..progress import tracked
from . import svg


@dataclass(frozen=True)
class _Entry:
    """One row of the list."""

    measurement: Measurement
    change: Chart
    evidence: Panel


def _asset(name: str) -> str:
    return (files("cugate_report") / "templates" / name).read_text(encoding="utf-8")


def _template(name: str) -> str:
    # Indentation is for whoever reads the templates; a thousand copies of it are megabytes.
    return re.sub(r"(?m)(?<=>)\n *(?=[<{])|(?<=%})\n *|^ +", "", _asset(name))


def _anchors(measurements: list[Measurement]) -> dict[int, str]:
    """By id(). They follow from identity, so that a link to a measurement also works in tomorrow's report."""
    seen: Counter[str] = Counter()
    anchors = {}
    for each in measurements:
        name = "m" + hashlib.sha256(ascii(tuple(each.identity)).encode()).hexdigest()[:8]
        seen[name] += 1
        anchors[id(each)] = name if seen[name] == 1 else f"{name}-{seen[name]}"
    return anchors


def _entries(measurements: list[Measurement], axis: Axis) -> Iterator[_Entry]:
    one_row = Axis(row_middle(0) + 0.3, row_middle(0) - 0.26)
    for each in tracked(measurements, "drawing measurements"):
        yield _Entry(each, Chart("", axis, one_row, change_marks(each, axis)), measurement_panel(each))


def write_page(contents: Contents, path: Path) -> None:
    templates = Environment(loader=FunctionLoader(_template), autoescape=True, undefined=StrictUndefined)
    templates.globals.update(text=text, tables=tables, styles=styles, svg=svg, runs_chart=runs_chart)
    measurements = contents.measurements
    anchors = _anchors(measurements)
    axis = change_axis(measurements)
    script = _asset("page.js")
    page = templates.get_template("page.html").render(
        contents=contents,
        gate=contents.gate,
        headline=digest.headline(contents.gate),
        tally=digest.tally(measurements),
        culprits=digest.culprits(measurements),
        devices=sorted({each.device for each in measurements if each.device}),
        names_repeat=len({each.name for each in measurements}) < len(measurements),
        commits=sorted({text.commit(each.commit) for each in measurements if each.commit}),
        anchor=lambda measurement: anchors[id(measurement)],
        change_axis=axis,
        entries=_entries(measurements, axis),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
