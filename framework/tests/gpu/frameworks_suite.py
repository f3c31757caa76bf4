"""The perf tests whose results test_frameworks.py reads."""

import cupy
import torch

MIB = 1 << 20
torch.cuda.init()  # which a tensor would do, and _sleep() does not


def spin():
    torch.cuda._sleep(400_000)


def test_default_stream(perf):
    perf.cold(spin)


def test_current_stream(perf):
    with torch.cuda.stream(torch.cuda.Stream()):
        perf.cold(spin)


def test_given_stream(perf):
    perf.cold(spin, stream=cupy.cuda.Stream(non_blocking=True))


def test_graph(perf):
    perf.hot(spin, method="graph_replay")


def test_escapes(perf):
    other = torch.cuda.Stream()

    def stray():
        with torch.cuda.stream(other):
            spin()

    perf.cold(stray)


def test_torch_memory(perf):
    kept = []
    perf.cold(lambda: kept.append(torch.ones(3 * MIB, dtype=torch.uint8, device="cuda")[:4096].clone()), samples=10)


def test_cupy_memory(perf):
    perf.cold(lambda: cupy.zeros(5 * MIB, dtype=cupy.uint8))


def test_graph_break(perf):
    @torch.compile(backend="eager")
    def in_two(x):
        x = x + 1
        torch._dynamo.graph_break()
        return 2 * x

    x = torch.ones(MIB, device="cuda")
    perf.cold(lambda: in_two(x))


def test_profiler(perf):
    perf.cold(spin)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        spin()
        torch.cuda.synchronize()
    assert any("spin" in event.name for event in profiler.events())


def test_then_no_profiler(perf):
    def step():
        with torch.cuda.nvtx.range("spinning"):
            spin()

    perf.cold(step)
