"""Adapters for PyTorch, CuPy and Triton. None imports its framework: a test that uses one has done that."""

from __future__ import annotations

import contextlib
import ctypes
import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pytest

NAMES = ("torch", "triton", "cupy")
# The packages whose lines are not the user's.
LIBRARIES = {*sys.stdlib_module_names, *NAMES, "cupyx", "numpy"}


@dataclass
class Usage:
    """Of a pool, in the bytes that were asked for, and above what was in use at the start."""

    peak: int = 0
    kept: int = 0


class Torch:
    def __init__(self, torch: Any) -> None:
        self.cuda = torch.cuda

    def stream(self) -> int:
        return int(self.cuda.current_stream().cuda_stream)

    def new_stream(self) -> object:
        return self.cuda.Stream()

    def using(self, stream: int) -> Any:
        return self.cuda.stream(self.cuda.ExternalStream(stream) if stream else self.cuda.default_stream())

    def wait(self) -> None:
        self.cuda.synchronize()

    def held_bytes(self) -> int:
        return int(self._requested()["current"])

    def _requested(self) -> Any:
        return self.cuda.memory_stats_as_nested_dict()["requested_bytes"]["all"]

    @contextlib.contextmanager
    def usage(self) -> Iterator[Callable[[], Usage]]:
        self.cuda.reset_peak_memory_stats()
        before = self.held_bytes()

        def so_far() -> Usage:
            now = self._requested()
            return Usage(now["peak"] - before, now["current"] - before)

        yield so_far


class CuPy:
    def __init__(self, cupy: Any) -> None:
        self.cuda = cupy.cuda
        self._pool = cupy.get_default_memory_pool()

    def held_bytes(self) -> int:
        return int(self._pool.used_bytes())

    def stream(self) -> int:
        return int(self.cuda.get_current_stream().ptr)

    def new_stream(self) -> object:
        return self.cuda.Stream()

    def using(self, stream: int) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # its successor is only in CuPy 14
            return self.cuda.ExternalStream(stream)

    def wait(self) -> None:
        self.cuda.runtime.deviceSynchronize()

    @contextlib.contextmanager
    def usage(self) -> Iterator[Callable[[], Usage]]:
        used = Usage()

        class Ledger(self.cuda.MemoryHook):  # type: ignore[name-defined, misc]
            name = "cugate"

            def malloc_postprocess(self, mem_size: int, **_: int) -> None:
                used.kept += mem_size
                used.peak = max(used.peak, used.kept)

            def free_postprocess(self, mem_size: int, **_: int) -> None:
                used.kept -= mem_size

        with Ledger():
            yield lambda: used


def has_started_cuda() -> bool:
    try:
        driver = ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD)
    except OSError:
        return False
    return bool(driver.cuDeviceGetCount(ctypes.byref(ctypes.c_int())) == 0)


def warm_caches() -> None:
    """Triton and Inductor each hash their whole installation before they look a kernel up, which takes a second."""
    for module, function in (("triton.runtime.cache", "triton_key"), ("torch._inductor.codecache", "torch_key")):
        with contextlib.suppress(Exception):  # other versions keep them elsewhere
            getattr(sys.modules[module], function)()


def _in_use() -> list[Torch | CuPy]:
    if not has_started_cuda():
        return []
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    found: list[Torch | CuPy] = [Torch(torch)] if torch and torch.cuda.is_initialized() else []
    return found + ([CuPy(cupy)] if cupy else [])


def _handle(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    return int(getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)))


@contextlib.contextmanager
def on_stream(stream: object, needs_own: bool) -> Iterator[None]:
    """Makes the stream that the test gave the current one. A graph cannot be captured on the default stream."""
    frameworks = _in_use()
    if stream is None and needs_own and frameworks and not stream_to_time(None):
        stream = frameworks[0].new_stream()
    with contextlib.ExitStack() as stack:
        for framework in frameworks if stream is not None else ():
            framework.wait()  # for the test's set-up
            stack.callback(framework.wait)
            stack.enter_context(framework.using(_handle(stream)))
        yield


def stream_to_time(given: object) -> int | None:
    """One stream, and not the engine's eight, since pools and cuBLAS keep memory for each."""
    return _handle(given) if given is not None else max((one.stream() for one in _in_use()), default=None)


@contextlib.contextmanager
def pool_usage() -> Iterator[Callable[[], Usage]]:
    """Gives a function that tells what has been asked of all pools so far."""
    with contextlib.ExitStack() as stack:
        pools = [stack.enter_context(framework.usage()) for framework in _in_use()]

        def so_far() -> Usage:
            each = [pool() for pool in pools]
            return Usage(sum(used.peak for used in each), sum(used.kept for used in each))

        yield so_far


def watch(body: Callable[[], object], reset: Callable[[], object]) -> tuple[dict[str, str], tuple[int, int] | None]:
    """Calls the body twice. Returns the versions and the autotuners' choices, and a call's peak and kept bytes."""
    frameworks = _in_use()
    versions = {name: str(sys.modules[name].__version__) for name in NAMES if name in sys.modules}

    def prepare() -> None:
        for step in (reset, gc.collect):
            step()
            for framework in frameworks:
                framework.wait()

    calls: list[Usage] = []
    prepare()
    for _ in range(2):
        with _noting_autotuners(versions), pool_usage() as so_far:
            body()
            prepare()  # the reset may be what frees a call's result
            calls.append(so_far())
    if not frameworks:
        return versions, None
    return versions, (min(used.peak for used in calls), max(0, min(used.kept for used in calls)))


@contextlib.contextmanager
def _after_each_call(module: str, owner: str, method: str, note: Callable[[Any], None]) -> Iterator[None]:
    found: Any = getattr(sys.modules.get(module), owner, None)
    original: Any = getattr(found, method) if found else None

    def call_and_note(self: object, *arguments: object, **keywords: object) -> object:
        value = original(self, *arguments, **keywords)
        note(self)
        return value

    with pytest.MonkeyPatch.context() as patch:
        if found:
            patch.setattr(found, method, call_and_note)
        yield


def _noting_autotuners(choices: dict[str, str]) -> contextlib.AbstractContextManager[None]:
    """Triton's autotuner chooses afresh in each process."""

    def note(autotuner: Any) -> None:
        config = autotuner.best_config
        settings = {**config.kwargs, "num_warps": config.num_warps, "num_stages": config.num_stages}
        kernel = getattr(autotuner, "base_fn", autotuner.fn).__name__
        choices[f"autotuner's choice for {kernel}"] = " ".join(f"{name}={one}" for name, one in settings.items())

    return _after_each_call("triton.runtime.autotuner", "Autotuner", "run", note)


def graph_breaks(versions: dict[str, str]) -> dict[tuple[str, str], int]:
    """By file and function, the first line at which torch.compile ended a graph in this test. Notes how many did."""
    dynamo = sys.modules.get("torch._dynamo.utils")
    if dynamo is None or not dynamo.counters:
        return {}
    stacks = [reason.user_stack for reason in getattr(dynamo, "graph_break_reasons", ()) if reason.user_stack]
    versions["graph breaks"] = str(len({(stack[-1].filename, stack[-1].lineno) for stack in stacks}))
    return {(frame.filename, frame.name): frame.lineno or 0 for stack in reversed(stacks) for frame in stack}


@contextlib.contextmanager
def noting_profilers() -> Iterator[list[object]]:
    """PyTorch's profiler keeps CUPTI for good, which shuts ours out and slows each launch."""
    made: list[object] = []
    with _after_each_call("torch.autograd.profiler", "profile", "__init__", made.append):
        yield made


@contextlib.contextmanager
def independent_test() -> Iterator[None]:
    """A test must run the same kernels whichever ran before it. torch.compile makes a shape dynamic once it has seen
    two, and runs eagerly after eight; and a test may leave a precision set."""
    torch = sys.modules.get("torch")
    if "torch._dynamo" in sys.modules and sys.modules["torch._dynamo"].utils.counters:
        sys.modules["torch._dynamo"].reset()
        sys.modules["torch._dynamo"].utils.counters.clear()
    before = _flags_of(torch) if hasattr(torch, "backends") else {}
    try:
        yield
    finally:
        now = _flags_of(torch) if before else {}
        for (owner, name), value in before.items():
            if now.get((owner, name)) != value:
                setattr(owner, name, value)


def collect_garbage(held_before: int) -> int:
    """Frees the tensors that a test left in cycles or in a traceback. Returns the bytes that are still held."""
    if sum(framework.held_bytes() for framework in _in_use()) > held_before:
        gc.collect()
    return sum(framework.held_bytes() for framework in _in_use())


def _flags_of(torch: Any) -> dict[tuple[object, str], object]:
    matmul, cudnn = torch.backends.cuda.matmul, torch.backends.cudnn
    flags = {}
    for owner, name in ((matmul, "allow_tf32"), (cudnn, "allow_tf32"), (cudnn, "benchmark"), (cudnn, "deterministic")):
        with contextlib.suppress(RuntimeError):  # PyTorch refuses to say once fp32_precision was set
            flags[owner, name] = getattr(owner, name)
    return flags
