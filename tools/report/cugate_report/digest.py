"""The answer: what the engine decided, counted and grouped."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar, get_args

from .model import ChangeGroup, ChangePoint, History, Measurement, Series, Verdict
from .reading.inputs import Gate

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def natural_order(name: str) -> list[str]:
    """Puts n=512 before n=1024."""
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def flagged_first(measurements: list[Measurement]) -> list[Measurement]:
    """For where there is room for only a few: what fails, what moved, then the rest, each in the order given."""
    return sorted(measurements, key=lambda each: (not each.fails, not each.stands_out))


def headline(gate: Gate) -> tuple[str, str]:
    """The gate's state as a keyword, and in words."""
    if not gate.holds:
        return "fails", "The gate fails"
    if not gate.measurements and not gate.has_gate_verdict:
        return "skipped", "History"
    if not any(each.comparison for each in gate.measurements):
        return "empty", "Nothing was compared"
    return "holds", "The gate holds" if gate.has_gate_verdict else "No measurement fails"


def tally(measurements: list[Measurement]) -> dict[str, int]:
    """As in the engine's summary, an advisory measurement counts under its verdict only if it fails."""
    counts = Counter(each.verdict if each.gating or each.fails else "advisory" for each in measurements)
    return {kind: counts[kind] for kind in (*get_args(Verdict), "advisory") if counts[kind]}


def culprits(measurements: list[Measurement]) -> list[list[Measurement]]:
    """The tests that fail or moved, each with its measurements that do."""
    standing_out = (each for each in flagged_first(measurements) if each.stands_out)
    return list(grouped(standing_out, lambda each: (each.device, each.target, each.test)).values())


def stepped_together(history: History) -> list[tuple[ChangeGroup, list[tuple[Series, ChangePoint]]]]:
    """Each group with its members, the newest first."""
    points = {
        (each.group, index): (series, each)
        for index, series in enumerate(history.series)
        for each in series.change_points
    }
    return [
        (group, [points[number, index] for index in group.series if (number, index) in points])
        for number, group in reversed(list(enumerate(history.change_groups)))
    ]
