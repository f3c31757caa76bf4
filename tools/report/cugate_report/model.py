"""The engine's JSON as types. Each field is named as its key; one with a default may be absent."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple, NewType

Verdict = Literal["regressed", "error", "not_comparable", "no_baseline", "inconclusive", "improved", "skipped", "pass"]
AxisValue = str | int | float
Time = NewType("Time", float)  # microseconds, above zero


class Identity(NamedTuple):
    """What a measurement is matched by. Its name is only for people."""

    device: str
    target: str
    test: str
    axes: tuple[tuple[str, AxisValue], ...]
    label: str
    series: str


@dataclass(frozen=True, kw_only=True)
class Named:
    name: str
    test: str
    device: str = ""
    target: str = ""
    axes: dict[str, AxisValue] = field(default_factory=dict)
    label: str = ""
    series: str = ""

    @property
    def identity(self) -> Identity:
        return Identity(self.device, self.target, self.test, tuple(sorted(self.axes.items())), self.label, self.series)


@dataclass(frozen=True, kw_only=True)
class Kernel:
    name: str
    launches: int
    time_us: float
    grid: list[int]
    block: list[int]
    registers: int
    shared_bytes: int
    local_bytes: int


@dataclass(frozen=True, kw_only=True)
class Profile:
    kernels: list[Kernel]
    calls: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Description:
    """What a measurement and its baseline both say about themselves."""

    commit: str = ""
    dirty: bool = False
    setup: dict[str, str] = field(default_factory=dict)
    work: dict[str, float] = field(default_factory=dict)
    software: dict[str, str] = field(default_factory=dict)
    profile: Profile | None = None


@dataclass(frozen=True, kw_only=True)
class Card:
    times_us: list[float]
    card: str = ""
    host_us: float | None = None
    clock_mhz: float | None = None


@dataclass(frozen=True, kw_only=True)
class Baseline(Description):
    cards: list[Card]
    reason: str = ""
    note: str = ""
    date: str = ""


@dataclass(frozen=True, kw_only=True)
class Run:
    id: str
    time_us: Time
    samples_us: list[float]
    card: str = ""
    host_us: float | None = None
    busy: bool = False
    clocks_mhz: list[float] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Comparison:
    reference_us: Time
    now_us: Time
    change_percent: float
    low_percent: float
    high_percent: float
    tolerance_percent: float
    tolerance_source: str = ""
    detectable_percent: float | None = None


@dataclass(frozen=True, kw_only=True)
class Throughput:
    elements_per_s: float | None = None
    bytes_per_s: float | None = None
    flops_per_s: float | None = None
    peak_percent: float | None = None


@dataclass(frozen=True, kw_only=True)
class Assertion:
    advisory: str = ""


@dataclass(frozen=True, kw_only=True)
class Measurement(Named, Description):
    verdict: Verdict
    gating: bool
    fails: bool
    reason: str = ""
    comparison: Comparison | None = None
    differences: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    rerun: str = ""
    accept: str = ""
    file: str = ""
    line: int = 0
    cost_s: float = 0
    limit: str = ""
    assertion: Assertion = Assertion()
    peak_bytes_per_s: float | None = None
    counters: dict[str, float] = field(default_factory=dict)
    time_us: Time | None = None
    throughput: Throughput = Throughput()
    baseline: Baseline | None = None
    runs: list[Run] = field(default_factory=list)

    @property
    def now_us(self) -> float | None:
        """The time that the engine's own messages show."""
        return self.comparison.now_us if self.comparison else self.time_us

    @property
    def baseline_us(self) -> float | None:
        return self.comparison.reference_us if self.comparison and not self.limit else None

    @property
    def is_phase(self) -> bool:
        return bool(self.series) and not self.limit and "percentile" not in self.setup

    @property
    def stands_out(self) -> bool:
        """Whether it fails the gate or has moved."""
        return self.fails or self.verdict in ("regressed", "improved")


@dataclass(frozen=True, kw_only=True)
class Verdicts:
    holds: bool
    results: list[Measurement]
    strict: bool = False
    problems: list[str] = field(default_factory=list)
    baseline_changes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Step:
    commit: str
    date: datetime
    time_us: Time
    change_percent: float | None = None
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class KeptResult:
    source: str
    time_us: Time
    commit: str = ""
    date: datetime | None = None


@dataclass(frozen=True, kw_only=True)
class Series(Named):
    drift_percent: float | None = None
    steps: list[Step] = field(default_factory=list)
    results: list[KeptResult] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class History:
    series: list[Series] = field(default_factory=list)
    since: str = ""
