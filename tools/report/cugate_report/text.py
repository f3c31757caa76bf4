"""Numbers and names for people, spelled as the engine spells them, in any locale."""

import math

from .model import AxisValue, Comparison, Identity, Overall, Throughput

Unit = tuple[float, str]


def significant(value: float, digits: int = 4) -> str:
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:.{min(max(digits - 1 - magnitude, 0), 12)}f}"


def number(value: float) -> str:
    return str(int(value)) if value == int(value) else f"{value:.6g}"


def scaled_unit(value: float, unit: str) -> Unit:
    """The multiple of `unit` in which the value reads best. Only microseconds and bytes have any."""
    size = abs(value)
    if unit == "us" and size:
        return (1e6, "s") if size >= 1e6 else (1e3, "ms") if size >= 1e3 else (1, "us") if size >= 0.5 else (1e-3, "ns")
    if unit == "B":
        power = sum(size >= 1024**each for each in range(1, 5))
        return 1024**power, ("B", "KiB", "MiB", "GiB", "TiB")[power]
    return 1, unit


def rate_unit(per_second: float, of: str) -> Unit:
    power = sum(per_second >= 1000**each for each in range(1, 6))
    return 1000**power, f"{['', 'k', 'M', 'G', 'T', 'P'][power]}{of}/s"


def _in_unit(value: float, unit: Unit) -> str:
    return f"{significant(value / unit[0])} {unit[1]}"


def amount(value: float, unit: str) -> str:
    scaled = scaled_unit(value, unit)
    return _in_unit(value, scaled) if unit == "us" or scaled[0] != 1 else f"{number(value)} {unit}".strip()


def duration(us: float) -> str:
    return amount(us, "us")


def growth(us: float) -> str:
    return f"{'+' if us > 0 else ''}{duration(us)}"


def rate(per_second: float, of: str) -> str:
    return _in_unit(per_second, rate_unit(per_second, of))


def rates(throughput: Throughput) -> list[tuple[float, str]]:
    """Those that were declared, with what each counts."""
    declared = (throughput.bytes_per_s, "B"), (throughput.elements_per_s, "elem"), (throughput.flops_per_s, "FLOP")
    return [(value, of) for value, of in declared if value]


def percent(value: float) -> str:
    return number(float(f"{value:.{2 if value < 99.5 else 3}g}")) + "%"


def change(value: float) -> str:
    return f"{value:+.{2 if abs(value) < 1 else 1}f}%"


def interval(numbers: Comparison | Overall) -> str:
    if numbers.low_percent is None or numbers.high_percent is None or numbers.low_percent == numbers.high_percent:
        return ""
    return f"[{change(numbers.low_percent)}, {change(numbers.high_percent)}]"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, longest: int) -> str:
    """On one line, without its middle: names differ at both ends."""
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest // 2]}…{line[-((longest - 1) // 2) :]}"


def commit(name: str) -> str:
    return name[:7] if len(name) >= 40 else name


def axis_value(axis: str, value: AxisValue) -> str:
    if isinstance(value, str):
        return value
    unit = ""
    if "bytes" in axis or "Bytes" in axis:
        for larger in ("KiB", "MiB", "GiB", "TiB"):
            if value == 0 or value % 1024 != 0:
                break
            value, unit = value // 1024, larger
    return number(value) + unit


def variant(identity: Identity) -> str:
    """What tells a measurement from the others of its test."""
    axes = [f"{axis}={axis_value(axis, value)}" for axis, value in identity.axes]
    return ", ".join(filter(None, [*axes, identity.label, identity.series]))
