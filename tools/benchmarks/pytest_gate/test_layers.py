import cupy
import layers
import pytest
import torch

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a GPU")


def randn(*shape, dtype=torch.float32):
    return torch.randn(shape, device="cuda", dtype=dtype)


def test_scale(perf):
    x = randn(1 << 24)
    assert torch.equal(perf.cold(lambda: layers.scale(x), bytes=2 * x.nbytes), 2 * x)


def test_softplus(perf):
    x = randn(1 << 24, dtype=torch.float16)
    perf.cold(lambda: layers.softplus(x), bytes=2 * x.nbytes)


def test_rms_norm(perf):
    x = randn(1024, 16384)
    perf.cold(lambda: layers.rms_norm(x), bytes=2 * x.nbytes)


def test_decode_step(perf):
    x, weights = randn(8, 256), [randn(256, 256) / 16 for _ in range(12)]
    perf.cold(lambda: layers.decode_step(x, weights))


def test_clip_norm(perf):
    gradients = [randn(1 << 23) for _ in range(8)]
    perf.cold(lambda: layers.clip_norm(gradients))


def test_scores(perf):
    queries, keys = (randn(32, 1024, 256, dtype=torch.float16) for _ in range(2))
    perf.cold(lambda: layers.scores(queries, keys))


def test_gated(perf):
    x, gate = randn(1 << 24), randn(1 << 24)
    perf.cold(lambda: layers.gated(x, gate))


def test_mean_loss(perf):
    logits = randn(4096, 16384)
    perf.cold(lambda: layers.mean_loss(logits))


def test_normalised(perf):
    values = cupy.ones((4096, 4096), dtype=cupy.float32)
    perf.cold(lambda: layers.normalised(values))


def test_train_step(perf):
    model = torch.nn.Sequential(torch.nn.Linear(1024, 2048), torch.nn.GELU(), torch.nn.Linear(2048, 1024)).cuda()
    x = randn(1024, 1024)
    perf.cold(lambda: layers.train_step(model, x))
