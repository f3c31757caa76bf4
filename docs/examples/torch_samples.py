"""Times PyTorch or Triton kernels, and prints plain samples for cugate. Each start of it is one run."""

import json
import uuid
from collections.abc import Callable

import torch  # type: ignore[import-not-found, unused-ignore]

RUN = uuid.uuid4().hex


def measure(name: str, body: Callable[[], object], samples: int = 100) -> None:
    gpu = torch.cuda.get_device_properties(torch.cuda.current_device())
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
    line = {"name": f"{name}/cold", "run": RUN, "device": gpu.name, "device_id": str(gpu.uuid), "unit": "ms"}
    print(json.dumps({**line, "samples": [start.elapsed_time(stop) for start, stop in events]}))


if __name__ == "__main__":
    torch.manual_seed(0)
    matrix = torch.randn(4096, 4096, dtype=torch.float16, device="cuda")
    measure("Torch.Matmul", lambda: matrix @ matrix)
    measure("Torch.Softmax", lambda: torch.softmax(matrix, dim=1))
