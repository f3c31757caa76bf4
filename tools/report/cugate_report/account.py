"""A call's account as a short table: the parts that changed most, under their ranges, with the rest summed."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from . import text
from .digest import grouped
from .model import AccountRow

_MOST_CHANGED = 10
_MOST_LARGEST = 4


class Line(NamedTuple):
    role: Literal["range", "part", "guilty", "rest", "total"]
    title: str
    kind: str
    before_us: float
    now_us: float


def _sum(role: Literal["range", "rest", "total"], title: str, rows: Sequence[AccountRow]) -> Line:
    return Line(role, title, "", sum(row.before_us for row in rows), sum(row.now_us for row in rows))


def _weight(rows: Sequence[AccountRow]) -> tuple[bool, float]:
    return any(row.guilty for row in rows), abs(sum(row.now_us - row.before_us for row in rows))


def account_lines(account: Sequence[AccountRow]) -> list[Line]:
    """The ranges, or without any the parts, add up to the last line."""
    rows = sorted((row for row in account if row.before_us or row.now_us), key=lambda row: _weight([row]), reverse=True)
    largest = sorted(rows, key=lambda row: -row.now_us)[:_MOST_LARGEST]
    shown = set(map(id, rows[:_MOST_CHANGED] + largest))
    ranges = grouped(rows, lambda row: row.range)
    lines: list[Line] = []
    elsewhere: list[AccountRow] = []
    for name, parts in sorted(ranges.items(), key=lambda item: _weight(item[1]), reverse=True):
        rest = [row for row in parts if id(row) not in shown]
        if len(rest) == len(parts):
            elsewhere += parts
            continue
        if list(ranges) != [""]:
            lines.append(_sum("range", name or "outside all ranges", parts))
        lines += [
            Line("guilty" if row.guilty else "part", row.name, row.kind.replace("_", " "), row.before_us, row.now_us)
            for row in parts
            if id(row) in shown or len(rest) == 1
        ]
        if len(rest) > 1:
            lines.append(_sum("rest", text.counted(len(rest), "other part"), rest))
    if elsewhere:
        lines.append(_sum("range", text.counted(len({row.range for row in elsewhere}), "other range"), elsewhere))
    return [*lines, _sum("total", "In all", rows)] if rows else []
