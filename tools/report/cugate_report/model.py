"""The engine's JSON as types. Each field is named as its key; one with a default may be absent."""

import re
from datetime import datetime, timezone
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, Field, StrictBool

# What neither UTF-8 nor XML can hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def _printable(value: object) -> object:
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", value) if isinstance(value, str) else value


def _either(time_key: str, other_key: str) -> AliasChoices:
    """A time's key names its unit, and that of any other quantity does not."""
    return AliasChoices(time_key, other_key)


Text = Annotated[str, BeforeValidator(_printable)]
# Beyond anything measurable, and near enough to 1 that no product or quotient in a chart overflows.
Number = Annotated[float, Field(strict=True, allow_inf_nan=False, gt=-1e60, lt=1e60)]
Time = Annotated[Number, Field(ge=1e-60)]
Date = Annotated[datetime, AfterValidator(lambda date: date if date.tzinfo else date.replace(tzinfo=timezone.utc))]
AxisValue = Text | Number
Verdict = Literal["regressed", "error", "not_comparable", "no_baseline", "inconclusive", "improved", "skipped", "pass"]


class Identity(NamedTuple):
    """What a measurement is matched by. Its name is only for people."""

    device: str
    target: str
    test: str
    axes: tuple[tuple[str, AxisValue], ...]
    label: str
    series: str


class Quantity(BaseModel, frozen=True):
    kind: Text
    unit: Text = ""
    better: Literal["lower", "higher"] = "lower"

    @property
    def worse(self) -> int:
        """The sign of a change for the worse."""
        return 1 if self.better == "lower" else -1


TIME = Quantity(kind="time", unit="us")


class Named(BaseModel):
    name: Text
    test: Text
    device: Text = ""
    target: Text = ""
    axes: dict[Text, AxisValue] = {}
    label: Text = ""
    series: Text = ""
    quantity: Quantity = TIME

    @property
    def identity(self) -> Identity:
        # Whole numbers as integers, since a row's anchor is a hash of how this is spelled.
        axes = [(axis, at if isinstance(at, str) or at % 1 else int(at)) for axis, at in sorted(self.axes.items())]
        # A compiled kernel's label is a hash, and its name is just as unique.
        label = self.name.partition("/")[2] if self.test == ".kernels" else self.label
        return Identity(self.device, self.target, self.test, tuple(axes), label, self.series)

    @property
    def is_time(self) -> bool:
        return self.quantity == TIME

    @property
    def noun(self) -> str:
        """What an axis calls the quantity."""
        return "time" if self.is_time else self.series or self.quantity.kind


class Kernel(BaseModel):
    name: Text
    launches: int
    time_us: Number
    grid: list[int]
    block: list[int]
    registers: int
    shared_bytes: int
    local_bytes: int
    range: Text = ""


class ShortKernels(BaseModel):
    """The lighter kernels of a large baseline, as rows. Some end with their classes of instruction."""

    kernels: list[
        tuple[Text, int, Number, list[int], list[int], int, int, int, Text]
        | tuple[Text, int, Number, list[int], list[int], int, int, int, Text, list[object]]
    ]
    range: Text = ""


class Span(NamedTuple):
    """A stretch of one traced call."""

    kind: Text
    range: Text
    name: Text
    lane: int
    start_us: Number
    end_us: Number


class Profile(BaseModel):
    kernels: list[Kernel]
    short_kernels: list[ShortKernels] = []
    calls: dict[Text, Number] = {}
    spans: list[Span] = []

    @property
    def all_kernels(self) -> list[Kernel]:
        short = [
            Kernel.model_validate(dict(zip(Kernel.model_fields, (*row[:8], group.range), strict=True)))
            for group in self.short_kernels
            for row in group.kernels
        ]
        return self.kernels + short


class Description(BaseModel):
    """What a measurement and its baseline both say about themselves."""

    commit: Text = ""
    dirty: StrictBool = False
    setup: dict[Text, Text] = {}
    work: dict[Text, Number] = {}
    software: dict[Text, Text] = {}
    profile: Profile | None = None


class Card(BaseModel):
    values: list[Number] = Field(validation_alias=_either("times_us", "values"))
    card: Text = ""
    host_us: Number | None = None
    clock_mhz: Number | None = None


class Baseline(Description):
    cards: list[Card]
    reason: Text = ""
    note: Text = ""
    date: Text = ""


class Level(BaseModel):
    value: Number = Field(validation_alias=_either("time_us", "value"))
    time_us: Time | None = None  # read again, since only a time must be above zero


class Run(Level):
    id: Text
    samples: list[Number] = Field(validation_alias=_either("samples_us", "samples"))
    card: Text = ""
    host_us: Number | None = None
    busy: StrictBool = False
    clocks_mhz: list[Number] = []


class Comparison(BaseModel):
    """Against a reference of zero there are no percentages."""

    reference: Number = Field(validation_alias=_either("reference_us", "reference"))
    now: Number = Field(validation_alias=_either("now_us", "now"))
    change_percent: Number | None = None
    low_percent: Number | None = None
    high_percent: Number | None = None
    tolerance_percent: Number | None = None
    tolerance_source: Text = ""


class JudgedQuantity(BaseModel):
    kind: Text
    verdict: Verdict
    gating: StrictBool
    name: Text = ""
    unit: Text = ""
    comparison: Comparison | None = None


class EditedLines(BaseModel):
    file: Text
    line: int
    last_line: int


class Cause(BaseModel):
    text: Text
    kernel: Text = ""
    file: Text = ""
    line: int = 0


class AccountRow(BaseModel):
    kind: Text
    name: Text
    before_us: Number
    now_us: Number
    range: Text = ""
    guilty: StrictBool = False


class ClassRow(BaseModel):
    title: Text
    before: Text
    now: Text


class Throughput(BaseModel):
    elements_per_s: Number | None = None
    bytes_per_s: Number | None = None
    flops_per_s: Number | None = None
    peak_percent: Number | None = None


class Assertion(BaseModel):
    advisory: Text = ""


class Measurement(Named, Description):
    verdict: Verdict
    gating: StrictBool
    fails: StrictBool
    rank: int | None = None
    reason: Text = ""
    comparison: Comparison | None = None
    quantities: list[JudgedQuantity] = []
    where: list[Text] = []
    causes: list[Cause] = []
    edited: list[EditedLines] = []
    account: list[AccountRow] = []
    guilty_spans: list[Span] = []
    trace: Text = ""
    classes: list[ClassRow] = []
    differences: list[Text] = []
    notes: list[Text] = []
    warnings: list[Text] = []
    rerun: Text = ""
    accept: Text = ""
    file: Text = ""
    line: int = 0
    cost_s: Number = 0
    limit: Text = ""
    assertion: Assertion = Assertion()
    peak_bytes_per_s: Number | None = None
    counters: dict[Text, Number] = {}
    time_us: Time | None = None
    value: Number | None = None
    throughput: Throughput = Throughput()
    baseline: Baseline | None = None
    runs: list[Run] = []

    @property
    def now(self) -> float | None:
        """The value that the engine's own messages show."""
        return self.comparison.now if self.comparison else self.time_us or self.value

    @property
    def before(self) -> float | None:
        return self.comparison.reference if self.comparison and not self.limit else None

    @property
    def change_percent(self) -> float | None:
        return self.comparison.change_percent if self.comparison else None

    @property
    def is_phase(self) -> bool:
        return self.is_time and bool(self.series) and not self.limit and "percentile" not in self.setup

    @property
    def stands_out(self) -> bool:
        """Whether it fails the gate or has moved."""
        return self.fails or self.verdict in ("regressed", "improved")


class Overall(BaseModel):
    change_percent: Number
    low_percent: Number
    high_percent: Number
    measurements: int
    slower: int
    too_noisy: int = 0
    card_percent: Number | None = None


class Verdicts(BaseModel):
    holds: StrictBool
    results: list[Measurement]
    strict: StrictBool = False
    problems: list[Text] = []
    baseline_changes: list[Text] = []
    overall: Overall | None = None


class Step(Level):
    commit: Text
    date: Date
    change_percent: Number | None = None
    reason: Text = ""


class KeptResult(Level):
    date: Date | None = None


class ChangePoint(BaseModel):
    commit: Text
    before: Number = Field(validation_alias=_either("reference_us", "reference"))
    after: Number = Field(validation_alias=_either("now_us", "now"))
    first_result: int
    group: int
    date: Date | None = None
    change_percent: Number | None = None


class ChangeGroup(BaseModel):
    device: Text
    commit: Text
    good: Text
    bad: Text
    series: list[int]
    date: Date | None = None
    commits: int | None = None
    differences: list[Text] = []
    bisect: Text = ""


class Series(Named):
    drift_percent: Number | None = None
    steps: list[Step] = []
    results: list[KeptResult] = []
    change_points: list[ChangePoint] = []


class History(BaseModel):
    series: list[Series] = []
    change_groups: list[ChangeGroup] = []
    since: Text = ""
