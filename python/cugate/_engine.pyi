"""The C++ engine, as framework/src/front/python binds it."""

import builtins
from collections.abc import Callable, Mapping
from typing import Literal

from cugate._cases import Case
from cugate._measuring import Facts

class Error(RuntimeError):
    """A measurement that cannot be trusted, or a call that makes no sense."""

class InputError(RuntimeError):
    """Wrong usage, or a file that cannot be read."""

def measure(how: str, on_gpu: bool, body: Callable[[], object], options: dict[str, object], facts: Facts, /) -> None:
    """Takes a run, and leaves it for the end of the test."""

def name_lines_in_python(libraries: set[str], /) -> None:
    """From now on, and never in these packages."""

def note_graph_breaks(lines: dict[tuple[str, str], int], /) -> None:
    """By file and function. What torch.compile launches for such a function is put down to that line."""

def why_no_gpu() -> str | None:
    """Raises Error if there is one that cugate cannot use."""

class Role:
    """A worker, or without a channel a process under a profiler. See front/roles/role.hpp."""

    is_listing: bool
    asked: set[str]
    shuffle_seed: int | None
    def __init__(self, channel: str | None) -> None: ...
    def list(self, cases: builtins.list[Case], /) -> None: ...
    def refuse(self, why: str, /) -> None: ...
    def begin(self, cases: builtins.list[Case], folder: str, /) -> None: ...
    def begin_test(self, name: str, /) -> None: ...
    def end_test(self, failure: str | None, skip: str | None, lacks_gpu: bool, spoils_process: bool) -> None: ...
    def end(self) -> None: ...

class ForkService:
    """See support/fork_server.hpp."""

    def __init__(self, address: str, /) -> None: ...
    def next_command(self) -> dict[str, str | None]: ...
    def fork_copy(self) -> bool: ...
    def reply(self, takes_more: bool, /) -> None: ...

class TestOutcome:
    outcome: Literal["passed", "failed", "skipped"]
    text: str
    seconds: float

class SuiteOutcome:
    tests: dict[str, TestOutcome]
    holds: bool
    summary: str
    log: str

class Suite:
    """The gate over the workers that `command` starts. Its summary goes into `folder`."""

    def __init__(self, command: list[str], folder: str, baselines: str, /) -> None: ...
    def start_ahead(self, variables: Mapping[str, str], /) -> None: ...
    def judge(
        self, chosen: list[Case], every: list[Case], is_covered: Callable[[str], bool], record_new: str, /
    ) -> SuiteOutcome:
        """`is_covered` says of a baseline's name whether its test would be among `every`, if it still existed."""

    def record(
        self, chosen: list[Case], by_name: bool, runs: int | None, reason: str, add: bool, force: bool, new: bool
    ) -> SuiteOutcome: ...
