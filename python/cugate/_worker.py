"""A pytest process that runs bodies: a worker of cugate's supervisor, or one under a profiler."""

from __future__ import annotations

import atexit
import faulthandler
import gc
import os
import random
import signal
import sys
from collections.abc import Generator
from pathlib import Path

import pytest

from cugate import _engine, _forks, _frameworks
from cugate._cases import Case, cases_among
from cugate._measuring import NoGpu

CHANNEL_VARIABLE = "CUGATE_INTERNAL_CHANNEL"

# A worker has the user's arguments, since a conftest.py may add options that matter. These would change which tests
# run, stop for a person, or overwrite the files of the pytest that the user started.
_NEUTRAL_OPTIONS: dict[str, object] = {
    **dict.fromkeys(["xmlpath", "htmlpath", "report_log", "basetemp", "durations", "maxfail", "numprocesses"]),
    **dict.fromkeys(["lf", "failedfirst", "stepwise", "stepwise_skip", "stepwise_reset", "cacheclear"], False),
    **dict.fromkeys(["usepdb", "trace", "looponfail", "distload", "json_report", "forked"], False),
    **{"dist": "no", "tx": [], "reruns": 0, "no_cov": True, "cov_source": [], "continue_on_collection_errors": True},
    **{"verbose": -2, "color": "no", "capture": "sys", "reportchars": "N", "disable_warnings": True},
}


class Runner:
    """Under a profiler, and the base of a worker."""

    def __init__(self, channel: str | None = None) -> None:
        self._role = _engine.Role(channel)
        self._failure: str | None = None
        self._skip: str | None = None
        self._lacks_gpu = False

    def _run(self, cases: list[Case], config: pytest.Config) -> None:
        _engine.name_lines_in_python(_frameworks.LIBRARIES)
        self._role.begin(cases, str(config.invocation_params.dir))
        held_bytes = 0
        for case, following in zip(cases, [*cases[1:], None], strict=False):
            self._failure, self._skip, self._lacks_gpu = None, None, False
            self._role.begin_test(case.name)
            with _frameworks.noting_profilers() as profilers:
                config.hook.pytest_runtest_protocol(item=case.item, nextitem=following and following.item)
            sys.last_type = sys.last_value = sys.last_traceback = sys.last_exc = None  # type: ignore[attr-defined, assignment, unused-ignore]
            self._role.end_test(self._failure, self._skip, self._lacks_gpu, bool(profilers))
            held_bytes = _frameworks.collect_garbage(held_bytes) if following else 0
        self._role.end()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._run(cases_among(session.items), session.config)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        with _frameworks.independent_test():
            return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        self._lacks_gpu |= call.excinfo is not None and call.excinfo.errisinstance(NoGpu)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and self._failure is None:
            self._failure = _cause_of(report)
        elif report.skipped:
            reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "it is expected to fail"
            self._skip = _encodable(reason.removeprefix("Skipped: "))


class Worker(Runner):
    def __init__(self, config: pytest.Config) -> None:
        self._copy = _forks.serve(os.environ.pop(_forks.SERVER_VARIABLE))
        super().__init__(os.environ.pop(CHANNEL_VARIABLE))
        self._collected: list[pytest.Item] = []
        self._collection_errors: list[str] = []
        self._status: int | None = None
        vars(config.known_args_namespace).update(_NEUTRAL_OPTIONS)
        atexit.register(self._exit)

    def _exit(self) -> None:
        """It runs after the project's own handlers. Taking PyTorch apart would cost more than most tests."""
        if self._status is not None and "torch" in sys.modules:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(self._status)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, int, int]:
        vars(config.option).update(_NEUTRAL_OPTIONS)
        self._status = yield
        return self._status

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        # The log then shows where a test crashed, or where it hung when the supervisor ended it.
        faulthandler.enable(1)
        faulthandler.register(signal.SIGTERM, 1, chain=True)
        # They would keep only a worker's failures for --last-failed.
        for name in ("lfplugin", "nfplugin"):
            if session.config.pluginmanager.has_plugin(name):
                session.config.pluginmanager.unregister(name=name)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected.append(item)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._collection_errors.append(f"pytest cannot collect {report.nodeid}: {_cause_of(report)}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._copy.note_variables()
        selected = set(session.items)
        cases = cases_among(dict.fromkeys([*self._collected, *session.items]))
        asked = self._role.asked
        if self._collection_errors and (self._role.is_listing or not asked <= {case.name for case in cases}):
            self._role.refuse(self._collection_errors[0])
        elif self._role.is_listing:
            self._role.list([case for case in cases if case.item in selected])
        else:
            session.testsfailed = 0
            self._run(
                _in_order([case for case in cases if case.name in asked], self._role.shuffle_seed), session.config
            )
        self._copy.note_imports()
        gc.freeze()  # pytest collects five times as it ends
        return True

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        session.config.option.no_summary = not session.testsfailed  # Hypothesis imports itself for one
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK


def _in_order(cases: list[Case], seed: int | None) -> list[Case]:
    """Those of a file, and of a class, stay together, since they may share a costly fixture."""
    if seed is None:
        return cases
    return sorted(cases, key=lambda case: [random.Random(f"{seed} {n.nodeid}").random() for n in case.item.listchain()])


def _cause_of(report: pytest.TestReport | pytest.CollectReport) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is None:
        lines = report.longreprtext.splitlines() or ["?"]
        return _encodable(next((line[1:].strip() for line in lines if line.startswith("E ")), lines[-1]))
    return _encodable(f"{Path(crash.path).name}:{crash.lineno}: {crash.message}")


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
