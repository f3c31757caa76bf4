"""The answer: what the engine decided, counted and put in order of importance."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar, get_args

from .model import Measurement, Verdict
from .reading.inputs import Gate

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

_BY_IMPORTANCE: tuple[Verdict, ...] = get_args(Verdict)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def natural_order(name: str) -> list[str]:
    """Puts n=512 before n=1024."""
    return [part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def _tolerances_moved(measurement: Measurement) -> float:
    numbers = measurement.comparison
    if numbers is None:
        return 0
    moved = numbers.change_percent / max(numbers.tolerance_percent, 1e-7)
    return -moved if measurement.verdict == "improved" else moved


def ranked(measurements: Iterable[Measurement]) -> list[Measurement]:
    """Failures first, then what moved, then what gates; within a verdict, by tolerances moved."""
    return sorted(
        measurements,
        key=lambda each: (
            not each.fails,
            not each.stands_out,
            not each.gating,
            _BY_IMPORTANCE.index(each.verdict),
            -_tolerances_moved(each),
            natural_order(each.name),
            each.device,
        ),
    )


def headline(gate: Gate) -> tuple[str, str]:
    """The gate's state as a keyword, and in words."""
    if not gate.holds:
        return "fails", "The gate fails"
    if not any(each.comparison for each in gate.measurements):
        return "empty", "Nothing was compared"
    return "holds", "The gate holds" if gate.has_gate_verdict else "No measurement fails"


def tally(measurements: list[Measurement]) -> dict[str, int]:
    """As in the engine's summary, an advisory measurement counts under its verdict only if it fails."""
    counts = Counter(each.verdict if each.gating or each.fails else "advisory" for each in measurements)
    return {kind: counts[kind] for kind in (*_BY_IMPORTANCE, "advisory") if counts[kind]}


def culprits(measurements: list[Measurement]) -> list[list[Measurement]]:
    """The tests that fail or moved, each with its measurements that do. Keeps the order given."""
    standing_out = (each for each in measurements if each.stands_out)
    return list(grouped(standing_out, lambda each: (each.device, each.target, each.test)).values())
