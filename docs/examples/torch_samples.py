"""Times PyTorch and Triton kernels, as a `samples` command for cugate. Each start of it is one run."""

import importlib.util
import json
import os
import uuid
from collections.abc import Callable

import torch  # type: ignore[import-not-found, unused-ignore]

RUN = uuid.uuid4().hex
Body = Callable[[], object]


def matmul() -> Body:
    matrix = torch.randn(4096, 4096, dtype=torch.float16, device="cuda")
    return lambda: matrix @ matrix


def softmax() -> Body:
    matrix = torch.randn(4096, 4096, dtype=torch.float16, device="cuda")
    return lambda: torch.softmax(matrix, dim=1)


def fused_gelu() -> Body:
    """torch.compile makes a Triton kernel of this. For one of your own, return `lambda: kernel[grid](x, y)`."""
    values = torch.randn(1 << 24, device="cuda")
    kernel = torch.compile(lambda x: torch.nn.functional.gelu(x) + 1)
    return lambda: kernel(values)


def measure(name: str, body: Body, samples: int = 100) -> None:
    """What lies between a pair of events is one call. That is also where cugate looks for its kernels."""
    flush = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")
    events = [(torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)) for _ in range(samples)]
    for _ in range(10):  # compiles and warms up
        body()
    for start, stop in events:
        flush.zero_()  # empties L2, and keeps the GPU busy while the body is launched
        start.record()
        body()
        stop.record()
    torch.cuda.synchronize()
    line = {"name": name, "unit": "ms", "samples": [start.elapsed_time(stop) for start, stop in events]}
    # Only a saved file needs these. Where cugate starts the command, it knows them itself.
    gpu = torch.cuda.get_device_properties(torch.cuda.current_device())
    print(json.dumps({**line, "run": RUN, "device": gpu.name, "device_id": str(gpu.uuid)}))


def main() -> None:
    benchmarks = {"Torch.Matmul/cold": matmul, "Torch.Softmax/cold": softmax}
    if importlib.util.find_spec("triton"):
        benchmarks["Triton.Gelu/cold"] = fused_gelu
    # The names that cugate wants, one on each line. Without the variable it wants them all.
    for name in os.environ.get("CUGATE_ONLY", "\n".join(benchmarks)).splitlines():
        torch.manual_seed(0)
        measure(name, benchmarks[name]())


if __name__ == "__main__":
    main()
