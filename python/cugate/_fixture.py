"""The fixture `perf`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, Protocol, TypedDict, TypeVar

if TYPE_CHECKING:
    from typing_extensions import Unpack

__tracebackhide__ = True

Value = TypeVar("Value")


class Timer(Protocol):
    """A clock of your own. Times from timers with different ids are never compared."""

    def id(self) -> str: ...
    def start(self) -> None: ...
    def stop(self) -> float:
        """The seconds since start()."""


class Options(TypedDict, total=False):
    """Those of a C++ workload and measurement. Times are in seconds, and the tolerance is in percent."""

    reset: Callable[[], object]
    elements: float
    bytes: float
    bytes_read: float
    bytes_written: float
    flops: float
    samples: int
    max_time: float
    percentile: float
    timer: Timer
    method: Literal["events", "graph_replay", "cupti", "wall_clock"]
    flush: Literal["read", "memset"]
    stream: object
    gate_kernel: bool
    hardware_counters: bool
    tolerance: float
    host_limit: tuple[float, float]
    advisory: str
    each_kernel: bool
    each_range: bool
    counter: dict[str, float | tuple[float, Literal["lower_is_better", "higher_is_better"], str]]
    label: str


class _Device:
    """Each method returns what the first call of the body returned."""

    def __init__(self, on_gpu: bool, measures: bool) -> None:
        self._on_gpu = on_gpu
        self._measures = measures

    def cold(self, body: Callable[[], Value], **options: Unpack[Options]) -> Value:
        """Times each call alone, after flushing the cache."""
        return self._run("cold", body, options)

    def hot(self, body: Callable[[], Value], **options: Unpack[Options]) -> Value:
        """Times batches of back-to-back calls."""
        return self._run("hot", body, options)

    def measure(self, body: Callable[[], Value], **options: Unpack[Options]) -> Value:
        """Cold, and hot too unless there is a reset."""
        return self._run("measure", body, options)

    def _run(self, how: str, body: Callable[[], Value], options: Options) -> Value:
        if not callable(body):
            raise TypeError(f"perf.{how} takes a function, as in perf.{how}(lambda: work(x)), and not its result")
        if unknown := sorted(options.keys() - Options.__annotations__.keys()):
            raise TypeError(f"perf.{how} has no option {unknown[0]}; it has {', '.join(Options.__annotations__)}")
        if "bytes" in options and options.keys() & {"bytes_read", "bytes_written"}:
            raise TypeError("bytes is the sum of bytes_read and bytes_written, so give it or them")
        reset = options.get("reset")
        if reset and how in ("hot", "sustained"):
            raise TypeError(f"perf.{how} times calls back to back, which leaves no room for a reset; use cold")
        if self._measures:
            from cugate._measuring import measure

            return measure(how, self._on_gpu, body, options)
        if reset:
            reset()
        return body()


class Perf(_Device):
    """Measures GPU code, and `host` CPU code. The verdict comes when the test has ended."""

    def __init__(self, measures: bool) -> None:
        super().__init__(True, measures)
        self.host = _Device(False, measures)

    def sustained(self, body: Callable[[], Value], **options: Unpack[Options]) -> Value:
        """Like hot, but once the clock has settled under a long load."""
        return self._run("sustained", body, options)
