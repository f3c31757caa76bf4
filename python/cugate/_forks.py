"""Importing PyTorch takes seconds, and a verdict takes many processes. So the pytest that cugate starts stops before it
reads any conftest.py, imports the frameworks, and forks for each worker. All of the project's own code runs afresh."""

from __future__ import annotations

import contextlib
import gc
import importlib
import json
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import IO, Any

from cugate import _engine, _frameworks

SERVER_VARIABLE = "CUGATE_INTERNAL_FORKS"
IMPORTS_VARIABLE = "CUGATE_INTERNAL_IMPORTS"


def imports_text(modules: list[str], variables: dict[str, str]) -> str:
    """With what a conftest.py may have set up for them."""
    return json.dumps([modules, sys.path, variables])


class Copy:
    """Tells the server which modules to import before the next."""

    def __init__(self, notes: IO[bytes]) -> None:
        self._notes = notes
        self._variables = dict(os.environ)

    def note_variables(self) -> None:
        """Before any test has changed them."""
        self._variables = {name: value for name, value in os.environ.items() if self._variables.get(name) != value}

    def note_imports(self) -> None:
        modules = [name for name in list(sys.modules) if name.partition(".")[0] in _frameworks.NAMES]
        self._notes.write(imports_text(sorted(modules), self._variables).encode())


def serve(address: str) -> Copy:
    """Returns in each process that is to be a worker."""
    service = _engine.ForkService(address)
    notes = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    wanted: Any = json.loads(os.environ.pop(IMPORTS_VARIABLE, "[[], [], {}]"))
    _import(*wanted)
    while True:
        variables = service.next_command()
        _import(*wanted)  # only now, since a worker of another server may have been timing
        for name, value in variables.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        # A fork of a process that has started CUDA cannot use it.
        if _frameworks.has_started_cuda() or service.fork_copy():
            return Copy(notes)
        notes.seek(0)
        with contextlib.suppress(ValueError):  # a copy that crashed
            wanted = json.loads(notes.read())
        notes.seek(0)
        notes.truncate()
        # Copies share a hash seed and a memory layout. Where that saves little, runs are better off without.
        service.reply(bool(wanted[0]))


def _import(modules: list[str], path: list[str], variables: dict[str, str]) -> None:
    os.environ.update(variables)
    with _while_importing(path):
        for name in modules:
            with contextlib.suppress(Exception):  # a worker that needs it will say why
                importlib.import_module(name)
        _frameworks.warm_caches()
    gc.freeze()  # or each copy's collector would copy every page


@contextlib.contextmanager
def _while_importing(path: list[str]) -> Iterator[None]:
    own_path, name = sys.path[:], "PYTORCH_NVML_BASED_CUDA_CHECK"  # torch.cuda.is_available() then leaves CUDA alone
    was_set = name in os.environ
    os.environ.setdefault(name, "1")
    sys.path[:] = path
    yield
    sys.path[:] = own_path
    if not was_set:
        del os.environ[name]
