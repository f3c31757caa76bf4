"""100 Triton cases, for cugate and for triton.testing.do_bench. agreement.py says how to run them."""

import json
import time
from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl

cases = pytest.mark.parametrize(("rows", "width"), [(512 * n, 2**k) for n in range(1, 26) for k in range(10, 14)])


@triton.jit
def softmax_kernel(x, y, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(x + at).to(tl.float32)
    row = tl.exp(row - tl.max(row))
    tl.store(y + at, row / tl.sum(row))


def softmax_of(rows, width):
    x = torch.randn(rows, width, device="cuda", dtype=torch.float16)
    y = torch.empty_like(x)
    return lambda: softmax_kernel[(rows,)](x, y, WIDTH=width, num_warps=8)


@cases
def test_cugate(perf, rows, width):
    perf.cold(softmax_of(rows, width))


@cases
def test_do_bench(rows, width):
    body, start = softmax_of(rows, width), time.perf_counter()
    us = [1000 * ms for ms in triton.testing.do_bench(body, return_mode="all")]
    with Path("do_bench.jsonl").open("a") as file:
        print(json.dumps({"case": f"[{rows}-{width}]", "us": us, "s": time.perf_counter() - start}), file=file)
