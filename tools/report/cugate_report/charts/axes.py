"""Ranges and ticks that suit the data and fit a phone."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from matplotlib.ticker import MaxNLocator

from .. import text
from ..model import Named
from .chart import Axis

T = TypeVar("T")

_MARGIN = 0.06
_ROUND_NUMBERS = MaxNLocator(nbins=5, steps=[1, 2, 5, 10])
# A sweep whose ends differ by this factor reads better on a logarithmic axis.
_LOGARITHMIC_RATIO = 8


def thinned(ticks: Sequence[T], most: int) -> Sequence[T]:
    return ticks[:: math.ceil(len(ticks) / most) or 1]


def _padded(low: float, high: float) -> tuple[float, float]:
    margin = max((high - low) * _MARGIN, abs(high) * 1e-3, 1e-60) if low or high else 1
    return low - margin, high + margin


def linear_axis(values: Iterable[float], label: str, unit: float = 1, from_zero: bool = False) -> Axis:
    shown = [0, *values] if from_zero else list(values)
    low, high = _padded(min(shown), max(shown))
    low = 0 if from_zero and min(shown) == 0 else low
    ticks = [float(tick) for tick in _ROUND_NUMBERS.tick_values(low / unit, high / unit)]
    return Axis(low, high, [(tick * unit, f"{tick + 0:.6g}") for tick in ticks if low <= tick * unit <= high], label)


def value_axis(values: Sequence[float], of: Named, from_zero: bool = False) -> Axis:
    size, unit = text.scaled_unit(max(map(abs, values)), of.quantity.unit)
    return linear_axis(values, f"{of.noun}, {unit}" if unit else of.noun, size, from_zero)


def spans_magnitudes(values: Sequence[float]) -> bool:
    return min(values) > 1e-30 and max(values) / min(values) >= _LOGARITHMIC_RATIO


def _logarithmic_axis(values: Sequence[float], ticks: Sequence[tuple[float, str]], label: str) -> Axis:
    margin = (max(values) / min(values)) ** _MARGIN
    low, high = min(values) / margin, max(values) * margin
    inside = [tick for tick in ticks if low <= tick[0] <= high]
    return Axis(low, high, thinned(inside, 6), f"{label} (log scale)", math.log)


def wide_value_axis(values: Sequence[float], of: Named) -> Axis:
    """For values that may span magnitudes."""
    if not spans_magnitudes(values):
        return value_axis(values, of, from_zero=True)
    base, between = (16.0, 4) if of.quantity.unit == "B" else (10.0, 3)
    powers = range(math.floor(math.log(min(values), base)), math.ceil(math.log(max(values), base)) + 1)
    ticks = []
    for value in (step * base**power for power in powers for step in ((1, between) if len(powers) < 5 else (1,))):
        size, unit = text.scaled_unit(value, of.quantity.unit)
        ticks.append((value, f"{value / size:g} {unit}".strip()))
    return _logarithmic_axis(values, ticks, of.noun)


def sweep_axis(values: Sequence[float], label: str, name: Callable[[float], str]) -> Axis:
    """With ticks at the values that were measured, as many as have room for their names."""
    axis = _logarithmic_axis(values, [], label) if spans_magnitudes(values) else linear_axis(values, label)
    names = {value: name(value) for value in sorted(set(values))}
    room = 0.03 * (max(map(len, names.values())) + 1)
    ticks: list[tuple[float, str]] = []
    for value, shown in names.items():
        if not ticks or axis.position(value) - axis.position(ticks[-1][0]) >= room:
            ticks.append((value, shown))
    return Axis(axis.low, axis.high, ticks, axis.label, axis.warp)
