"""A measurement's kernels and environment beside its baseline's."""

from collections.abc import Callable
from statistics import median
from typing import NamedTuple

from . import text
from .digest import grouped
from .model import Card, Description, Kernel, Measurement


class Cell(NamedTuple):
    now: str
    before: str | None = None  # only where it differs


class KernelRow(NamedTuple):
    name: str
    status: str
    time: str
    cells: list[Cell]
    range: str


MOST_KERNELS = 20
KERNEL_COLUMNS: dict[str, Callable[[Kernel], str]] = {
    "Launches": lambda kernel: str(kernel.launches),
    "Grid": lambda kernel: "x".join(map(str, [*kernel.grid, 1, 1][:3])),
    "Block": lambda kernel: "x".join(map(str, [*kernel.block, 1, 1][:3])),
    "Registers": lambda kernel: str(kernel.registers),
    "Shared B": lambda kernel: str(kernel.shared_bytes),
    "Local B": lambda kernel: str(kernel.local_bytes),
}


def _cell(before: str, now: str) -> Cell:
    return Cell(now, before if before != now else None)


def _kernels(described: Description | None, by_range: bool) -> dict[tuple[str, str, int], Kernel]:
    """By range and name, and by place among those that share both."""
    all_kernels = described.profile.all_kernels if described and described.profile else []
    named = grouped(all_kernels, lambda each: (each.range if by_range else "", each.name))
    return {(*name, index): each for name, kernels in named.items() for index, each in enumerate(kernels)}


def kernel_rows(measurement: Measurement) -> list[KernelRow]:
    """Empty if this run took no profile: the baseline's alone would read as today's."""
    if measurement.profile is None:
        return []
    sides = measurement.baseline, measurement
    by_range = all(any(each.range for each in _kernels(side, True).values()) for side in sides)
    before, now = (_kernels(side, by_range) for side in sides)
    comparable = measurement.baseline is not None and measurement.baseline.profile is not None
    rows = []
    listed = list((before | now).items())
    if len(listed) > MOST_KERNELS:
        times = [{key: each.time_us for key, each in side.items()} for side in (before, now)]
        listed.sort(key=lambda item: -abs(times[1].get(item[0], 0) - times[0].get(item[0], 0)))
    for key, kernel in listed:
        status = "no longer launched" if key not in now else "new" if comparable and key not in before else ""
        time = " → ".join(text.duration(side[key].time_us) for side in (before, now) if key in side)
        cells = [_cell(read(before.get(key, kernel)), read(kernel)) for read in KERNEL_COLUMNS.values()]
        rows.append(KernelRow(kernel.name, status, time, cells, kernel.range))
    return rows


def _facts(described: Description, with_calls: bool) -> dict[str, str]:
    calls = described.profile.calls if with_calls and described.profile else {}
    amounts = {key: text.number(value) for key, value in (described.work | calls).items()}
    return described.setup | amounts | described.software


def environment(measurement: Measurement) -> dict[str, Cell]:
    """Setup, declared work, CUDA calls and software, with what differs from the baseline first."""
    now = _facts(measurement, with_calls=True)
    baseline = measurement.baseline
    if baseline is None or not measurement.runs:
        return {key: Cell(value) for key, value in now.items()}
    before = _facts(baseline, with_calls=measurement.profile is not None)
    if baseline.profile is None:  # calls that were never counted have not changed
        before |= {key: now[key] for key in now.keys() - _facts(measurement, with_calls=False).keys()}
    cells = {key: _cell(before.get(key, "none"), now.get(key, "none")) for key in now | before}
    return dict(sorted(cells.items(), key=lambda item: item[1].before is None))


def host_time(measurement: Measurement) -> str:
    """How long the call keeps the CPU: the medians of the baseline's cards and of this run's processes."""
    cards: list[Card] = measurement.baseline.cards if measurement.baseline else []
    before = [card.host_us for card in cards if card.host_us is not None]
    now = [run.host_us for run in measurement.runs if run.host_us is not None]
    return " → ".join(text.duration(median(side)) for side in (before, now) if side) if now else ""
