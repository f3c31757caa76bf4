"""Importing PyTorch takes seconds, and a verdict takes many processes. So the pytest that cugate starts is a server: it
stops before it reads any conftest.py, imports the frameworks, and forks for each worker. All of the project's own code
runs afresh in each.

The server learns what to import from lines of JSON. Each has modules, and the path and the variables that a
conftest.py had set up for them."""

from __future__ import annotations

import contextlib
import fcntl
import gc
import importlib
import itertools
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from typing import IO

from cugate import _engine, _frameworks

SERVER_VARIABLE = "CUGATE_INTERNAL_FORKS"
_IMPORTS_VARIABLE = "CUGATE_INTERNAL_IMPORTS"


def _changed_since(before: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if before.get(name) != value}


class ImportAhead:
    """An import hook for the user's own pytest. It has the server import what that does, at the same time."""

    def __init__(self, start_server: Callable[[dict[str, str]], None]) -> None:
        self._start_server = start_server
        self._pipe: tuple[int, int] | None = None
        self._path: list[str] = []
        self._variables = dict(os.environ)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name.partition(".")[0] not in _frameworks.NAMES or name.count(".") > 2:
            return
        if self._pipe is None:
            self._pipe = os.pipe()
            with contextlib.suppress(OSError):
                fcntl.fcntl(self._pipe[1], fcntl.F_SETPIPE_SZ, 1 << 20)
            os.set_blocking(self._pipe[1], False)
            self._start_server({_IMPORTS_VARIABLE: f"/proc/{os.getpid()}/fd/{self._pipe[0]}"})
        line = json.dumps([[name], sys.path if sys.path != self._path else None, _changed_since(self._variables)])
        with contextlib.suppress(BlockingIOError):  # the first worker then imports it
            os.write(self._pipe[1], f"{line}\n".encode())
            self._path, self._variables = sys.path[:], dict(os.environ)

    def stop(self) -> None:
        sys.meta_path.remove(self)
        if self._pipe is not None:
            with contextlib.suppress(BlockingIOError):  # a fork of ours may hold the pipe open
                os.write(self._pipe[1], b"\n")
            os.close(self._pipe[1])


class Copy:
    """Tells the server which modules to import before the next."""

    def __init__(self, notes: IO[bytes]) -> None:
        self._notes = notes
        self._variables = dict(os.environ)

    def note_variables(self) -> None:
        """Before any test has changed them."""
        self._variables = _changed_since(self._variables)

    def note_imports(self) -> None:
        if modules := sorted(name for name in list(sys.modules) if name.partition(".")[0] in _frameworks.NAMES):
            self._notes.write(json.dumps([modules, sys.path, self._variables]).encode())


def serve(address: str) -> Copy:
    """Returns in each process that is to be a worker."""
    service = _engine.ForkService(address)
    notes = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    if ahead := os.environ.pop(_IMPORTS_VARIABLE, None):
        with open(ahead, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)) as pipe:
            os.set_blocking(pipe.fileno(), True)  # opening would wait for ever if the writer has finished
            _import(itertools.takewhile(bytes.strip, pipe))
    learned: list[bytes] = []
    while True:
        variables = service.next_command()
        _import(learned)  # only now, since a worker of another server may have been timing
        for name, value in variables.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})
        # A fork of a process that has started CUDA cannot use it.
        if _frameworks.has_started_cuda() or service.fork_copy():
            return Copy(notes)
        notes.seek(0)
        learned = notes.readlines()
        notes.seek(0)
        notes.truncate()
        # Copies share a hash seed and a memory layout. Where that saves little, runs are better off without.
        service.reply(bool(learned) or any(name in sys.modules for name in _frameworks.NAMES))


def _import(lines: Iterable[bytes]) -> None:
    own_path = sys.path[:]
    check = "PYTORCH_NVML_BASED_CUDA_CHECK"  # torch.cuda.is_available() then leaves CUDA alone
    was_set = check in os.environ
    os.environ.setdefault(check, "1")
    for line in lines:
        with contextlib.suppress(ValueError):  # cut short
            modules, path, variables = json.loads(line)
            sys.path[:] = path or sys.path
            os.environ.update(variables)
            for name in modules:
                with contextlib.suppress(Exception):  # a worker that needs it will say why
                    importlib.import_module(name)
    _frameworks.warm_caches()
    sys.path[:] = own_path
    if not was_set:
        del os.environ[check]
    gc.freeze()  # or each copy's collector would copy every page
