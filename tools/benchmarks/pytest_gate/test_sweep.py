"""100 Triton cases, for cugate and for triton.testing.do_bench. agreement.py says how to run them."""

import json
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


def note_do_bench(rows, width):
    us = 1000 * triton.testing.do_bench(softmax_of(rows, width), return_mode="median")
    with Path("do_bench.jsonl").open("a") as file:
        print(json.dumps({"case": f"[{rows}-{width}]", "us": us}), file=file)


@cases
def test_cugate(perf, rows, width):
    perf.cold(softmax_of(rows, width))


@cases
def test_do_bench(rows, width):
    note_do_bench(rows, width)


# From call to call, do_bench falls into two modes that lie 0.8 us apart, which matters only for the short cases.
@cases
def test_again(rows, width):
    for _ in range(4 if 1 << 23 <= rows * width <= 1 << 24 else 0):
        note_do_bench(rows, width)
