"""Gets a body ready for the engine, and learns what only Python can see of it."""

from __future__ import annotations

import contextlib
import gc
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import pytest

from cugate import _engine, _frameworks
from cugate._fixture import Options, Value
from cugate._peak_line import Line, line_that_raises_most

# As triton.testing.do_bench does. Reading leaves no dirty lines, and so gives times that are 3 us shorter on an H200.
FLUSH = "memset"


class NoGpu(pytest.skip.Exception):  # type: ignore[name-defined, misc, unused-ignore]
    """A skip that fails a strict run."""


@dataclass
class Facts:
    file: str
    line: int
    body: Callable[[], object]
    reset: Callable[[], object]
    versions: dict[str, str] = field(default_factory=dict)
    pool_bytes: tuple[int, int] | None = None  # the peak of a call, and what each keeps

    def peak_line(self) -> Line | None:
        """It calls the body again, so the engine asks only to explain a failure."""
        self.reset()
        with _frameworks.pool_usage() as so_far:
            return line_that_raises_most(self.body, lambda: so_far().peak)


def measure(how: str, on_gpu: bool, body: Callable[[], Value], options: Options) -> Value:
    __tracebackhide__ = True
    caller = sys._getframe(3)
    if on_gpu and (why := _engine.why_no_gpu()):
        raise NoGpu(why)
    reset = options.get("reset") or (lambda: None)
    facts = Facts(caller.f_code.co_filename, caller.f_lineno, body, reset)
    given: dict[str, object] = dict(options)
    with contextlib.ExitStack() as stack:
        if on_gpu:
            needs_own = options.get("method") == "graph_replay"
            stack.enter_context(_frameworks.on_stream(options.get("stream"), needs_own))
        reset()
        value = body()  # it compiles and autotunes
        stack.enter_context(_undisturbed())
        if on_gpu:
            facts.versions, facts.pool_bytes = _frameworks.watch(body, reset)
            _engine.note_graph_breaks(_frameworks.graph_breaks(facts.versions))
            given["flush"] = options.get("flush") or FLUSH
            given["stream"] = _frameworks.stream_to_time(options.get("stream"))
        _engine.measure(how, on_gpu, body, given, facts)
    return value


@contextlib.contextmanager
def _undisturbed() -> Iterator[None]:
    """A full collection takes 0.1 s once PyTorch is imported, so the collector is left only the body's own garbage,
    which may hold device memory. Coverage and debuggers slow every line."""
    trace, profile = sys.gettrace(), sys.getprofile()
    sys.settrace(None)
    sys.setprofile(None)
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setprofile(profile)
        sys.settrace(trace)
