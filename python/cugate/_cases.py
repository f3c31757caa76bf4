"""Which items are perf tests, and what joins each to its baselines."""

from __future__ import annotations

import dataclasses
import enum
import math
import numbers
import os
import re
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

import pytest

AxisValue = int | float | str


@dataclasses.dataclass
class Case:
    item: pytest.Item
    name: str
    test: str
    axes: dict[str, AxisValue]
    unfit: str | None

    @property
    def file(self) -> str:
        return str(self.item.path)

    @property
    def line(self) -> int:
        return (self.item.location[1] or 0) + 1

    @property
    def alone(self) -> str:
        return self.command("")

    def command(self, flags: str) -> str:
        config = self.item.config
        return command_for(config, flags, [_name(self.item, config.invocation_params.dir)])


def command_for(config: pytest.Config, flags: str, tests: list[str] | None = None) -> str:
    """As the user typed it, without what only shapes one run. Given `tests`, those take the place of the selection."""
    words = list(map(str, config.invocation_params.args))[::-1]
    for word in config.getoption("file_or_dir") if tests else ():
        if word in words:
            words.remove(word)
    with_value = r"-n|-r|--junit-?xml|--cugate-(reason|runs)" + ("|-k|-m" if tests else "")
    alone = r"-[qvsx]+|-[nr]\w+|--lf|--cugate(-record|-new|-add|-force)?"
    kept = []
    while words:
        word = words.pop()
        if re.fullmatch(with_value, word):
            del words[-1:]
        elif not re.fullmatch(f"{alone}|({with_value})=.*", word):
            kept.append(word)
    program = "pytest" if is_pytest_script() else f"{Path(sys.executable).name} -m pytest"
    return f"{program} {shlex.join([*flags.split(), *kept, *(tests or [])])}"


def is_pytest_script() -> bool:
    """`python -m pytest` differs, in that it imports from the working directory."""
    return Path(sys.argv[0]).name in ("pytest", "py.test")


def home_of(config: pytest.Config) -> Path:
    """Without a configuration file, pytest's rootdir moves with its arguments."""
    return config.inipath.parent if config.inipath else config.invocation_params.dir


def is_perf_test(item: pytest.Item) -> bool:
    return "perf" in getattr(item, "fixturenames", ())


def cases_among(items: Iterable[pytest.Item]) -> list[Case]:
    cases = [_case(item) for item in items if is_perf_test(item)]
    counts = Counter((case.test, repr(sorted(case.axes.items()))) for case in cases)
    for case in cases:
        if counts[case.test, repr(sorted(case.axes.items()))] > 1:
            case.unfit = "another test has the same module, name and parameters, and would share its baseline"
    return cases


def _name(item: pytest.Item, folder: Path) -> str:
    return f"{os.path.relpath(item.path, folder)}::{item.nodeid.partition('::')[2]}"


def _case(item: pytest.Item) -> Case:
    # By its place in its package, so that it is the same from wherever pytest is started.
    top = item.path.parent
    while (top / "__init__.py").exists() and top != top.parent:
        top = top.parent
    classes = [node.name for node in item.listchain() if isinstance(node, pytest.Class)]
    test = "::".join([str(item.path.relative_to(top)), *classes, getattr(item, "originalname", item.name)])
    case = Case(item, _name(item, home_of(item.config)), test, {}, None)
    callspec = getattr(item, "callspec", None)
    for name, value in callspec.params.items() if callspec else ():
        try:
            case.axes[name] = _axis_value(value)
        except ValueError:
            case.axes[name] = callspec.id  # type: ignore[union-attr]
            if re.search(rf"(^|-)({re.escape(name)}\d|<lambda>)", str(case.axes[name])):
                case.unfit = f"its parameter {name} has no value that can name a baseline; give parametrize ids"
    return case


def _axis_value(value: object) -> AxisValue:
    if not isinstance(value, bool | enum.Enum):
        if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
            return int(value)
        if isinstance(value, float) and math.isfinite(value):
            return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)
    return _text(value).encode(errors="backslashreplace").decode()


def _text(value: object) -> str:
    """Raises ValueError for what may read otherwise in the next process."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, str | numbers.Number):
        return str(value)
    if isinstance(value, tuple | list):
        return f"({', '.join(map(_text, value))})"
    if isinstance(value, set | frozenset):
        return _text(sorted(map(_text, value)))
    if isinstance(value, Mapping):
        return _text({f"{_text(key)}={_text(one)}" for key, one in value.items()})
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return type(value).__name__ + _text({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
    text = str(getattr(value, "__name__", None) or repr(value))
    is_array = not isinstance(value, type) and hasattr(value, "shape") and hasattr(value, "dtype")
    if is_array or re.search(r"0x[0-9a-f]{5}|<lambda>", text):
        raise ValueError(text)
    return " ".join(text.split())
