"""A small library of PyTorch, Triton and CuPy code, in which mistakes.py plants its mistakes."""

import cupy
import torch
import triton
import triton.language as tl


@triton.jit
def scale_kernel(x, y, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, 2 * tl.load(x + at, mask=at < n), mask=at < n)


def scale(x):
    y = torch.empty_like(x)
    scale_kernel[(triton.cdiv(x.numel(), 1024),)](x, y, x.numel(), BLOCK=1024)
    return y


@triton.jit
def softplus_kernel(x, y, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + at).to(tl.float32)
    values = tl.log(1 + tl.exp(values))
    tl.store(y + at, values)


def softplus(x):
    y = torch.empty_like(x)
    softplus_kernel[(x.numel() // 1024,)](x, y, BLOCK=1024)
    return y


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (1, 8)], key=["WIDTH"], cache_results=True)
@triton.jit
def rms_norm_kernel(x, y, WIDTH: tl.constexpr):
    at = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    row = tl.load(x + at)
    tl.store(y + at, row * tl.rsqrt(tl.sum(row * row) / WIDTH + 1e-6))


def rms_norm(x):
    y = torch.empty_like(x)
    rms_norm_kernel[(x.shape[0],)](x, y, WIDTH=x.shape[1])
    return y


def decode_step(x, weights):
    """It is bound by its launches."""
    for weight in weights:
        x = torch.relu(x @ weight)
    return x


def clip_norm(gradients):
    for gradient in gradients:
        norm = gradient.norm().clamp(min=1)
        gradient.div_(norm)


def scores(queries, keys):
    keys = keys.transpose(1, 2)
    return queries @ keys


@torch.compile
def gated(x, gate):
    hidden = torch.nn.functional.silu(gate)
    return hidden * x + 1


def mean_loss(logits):
    total = 0
    for chunk in logits.chunk(2):
        total = total + chunk.exp().sum()
    return total


def normalised(values):
    mean = values.mean(axis=1, keepdims=True)
    return cupy.subtract(values, mean)


def train_step(model, x):
    model.zero_grad()
    model(x).square().mean().backward()
