"""The report as one HTML file that needs no other. All markup is in the templates, which escape every value."""

import base64
import hashlib
import re
from collections import Counter
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FunctionLoader, StrictUndefined

from .. import __version__, digest, tables, text, timeline
from ..account import account_lines
from ..charts import styles
from ..charts.changes import change_axis, change_marks
from ..charts.chart import Axis, row_middle
from ..charts.measurement import measurement_panel, runs_chart
from ..contents import Contents
from ..model import Measurement
from ..progress import tracked
from .artists import settings
from .inline import Pictures

_ONE_ROW = Axis(row_middle(0) + 0.3, row_middle(0) - 0.26)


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


def write_page(contents: Contents, path: Path, most_charted: int) -> None:
    """matplotlib is slow, so only `most_charted` measurements get their charts, and as many cards of each kind."""
    measurements = contents.measurements
    chartable = [id(each) for each in contents.most_important if each.runs]
    charted = set(chartable[:most_charted])
    anchors = _anchors(measurements)
    axis = change_axis(measurements)
    script = _asset("page.js")
    pictures = Pictures()
    templates = Environment(loader=FunctionLoader(_template), autoescape=True, undefined=StrictUndefined)
    templates.globals.update(text=text, tables=tables, styles=styles, pictures=pictures)
    templates.globals.update(runs_chart=runs_chart, measurement_panel=measurement_panel)
    templates.globals.update(account_lines=account_lines, timeline=timeline)
    with settings(font_size=11):
        strips = pictures.strips([change_marks(each, axis) for each in measurements], axis, _ONE_ROW, 320, 20)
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
            is_charted=lambda measurement: id(measurement) in charted,
            most_charted=most_charted,
            chartable=len(chartable),
            change_axis=axis,
            rows=zip(tracked(measurements, "drawing measurements"), strips, strict=True),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            version=__version__,
        )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
