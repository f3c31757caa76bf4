"""Stands in for PyTorch, whose import the workers of a pytest suite share. It logs each."""

import os
from pathlib import Path
from types import SimpleNamespace


class Flags:
    allow_tf32 = benchmark = deterministic = False


cuda = SimpleNamespace(is_initialized=lambda: False)
backends = SimpleNamespace(cuda=SimpleNamespace(matmul=Flags()), cudnn=Flags())

with Path(os.environ["PROCESS_LOG"] + ".imports").open("a") as log:
    print(os.getpid(), file=log)
