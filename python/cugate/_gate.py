"""The pytest that the user starts with --cugate or --cugate-record. It runs the ordinary tests, has workers run the
perf tests, and reports those as its own."""

from __future__ import annotations

import contextlib
import gc
import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Literal

import pytest

from cugate import _engine, _forks
from cugate._cases import Case, cases_among, command_for, home_of, is_perf_test, is_pytest_script


class Gate:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._home = home_of(config)
        options = config.known_args_namespace
        given = options.cugate_baselines
        baselines = config.invocation_params.dir / given if given else self._home / "baselines"
        if given and not options.cugate_record and not baselines.is_dir():
            raise pytest.UsageError(f"--cugate-baselines: {given} is not a folder")
        program = [sys.argv[0]] if is_pytest_script() else ["-m", "pytest"]
        flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
        with _as_usage_error():
            command = [sys.executable, *flags, *program, *map(str, config.invocation_params.args)]
            self._suite = _engine.Suite(command, str(self._home), str(baselines))
        self._collected: list[pytest.Item] = []
        self._whole_files: set[Path] = set()
        self._done: _engine.SuiteOutcome | None = None
        is_spared = options.collectonly or "PYTEST_XDIST_WORKER" in os.environ
        self._ahead = None if is_spared else _forks.ImportAhead(self._suite.start_ahead)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._collected.append(item)

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.File) and not self._has_node_ids() and not self._config.getoption("lf", False):
            self._whole_files.add(collector.path.resolve())

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if hasattr(self._config, "workerinput"):  # of xdist
            items[:] = [item for item in items if not is_perf_test(item)]

    def _has_node_ids(self) -> bool:
        return any("::" in argument for argument in self._config.args)

    def _is_covered(self, name: str) -> bool:
        file = self._home / name.partition("::")[0]
        return file.resolve() in self._whole_files or not file.exists()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        config = session.config
        if hasattr(config, "workerinput"):
            return (yield)
        if xdist := config.pluginmanager.getplugin("dsession"):
            # Its workers leave the perf tests to us, and must be gone before anything is timed.
            answer = yield
            xdist.nodemanager.teardown_nodes()
            if not session.testsfailed or session.testscollected:
                session.perform_collect()
                self._run(session, session.items)
            return answer
        if not config.option.collectonly and (not session.testsfailed or config.option.continue_on_collection_errors):
            # First, since the ordinary tests will leave this process holding GPU memory.
            self._run(session, session.items)
            stops = session.shouldfail or session.shouldstop
            session.items = [] if stops else [item for item in session.items if not is_perf_test(item)]
            if not session.items:
                gc.freeze()  # pytest collects five times as it ends, which with PyTorch takes half a second
            config.option.continue_on_collection_errors = True  # pytest would take our failures for those
        return (yield)

    def _run(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        if self._ahead:
            self._ahead.stop()
            self._ahead = None
        options = self._config.option
        selected = set(items)
        every = cases_among(dict.fromkeys([*self._collected, *items]))
        chosen = [case for case in every if case.item in selected]
        with _as_usage_error(), _interruptible():
            if not options.cugate_record:
                record_new = command_for(self._config, "--cugate-record --cugate-new")
                done = self._suite.judge(chosen, every, self._is_covered, record_new)
            else:
                by_name = bool(options.keyword) or self._has_node_ids()
                write = (options.cugate_reason, options.cugate_add, options.cugate_force, options.cugate_new)
                done = self._suite.record(chosen, by_name, options.cugate_runs, *write)
        del self._suite
        self._done, outcomes = done, done.tests
        for case in chosen:
            told = outcomes[case.name]
            self._report(case.item.nodeid, case.item.location, told.outcome, told.text, told.seconds, case)
        if not done.holds and all(told.outcome != "failed" for told in outcomes.values()):
            session.testscollected += 1
            self._report("cugate::summary", ("cugate", 0, "summary"), "failed", done.summary or "nothing was measured")

    def _report(
        self,
        nodeid: str,
        location: tuple[str, int | None, str],
        outcome: Literal["passed", "failed", "skipped"],
        text: str,
        seconds: float = 0,
        case: Case | None = None,
    ) -> None:
        hook = self._config.hook
        keywords: dict[str, Literal[1]] = dict.fromkeys(case.item.keywords if case else (), 1)
        why = {"passed": None, "failed": text, "skipped": case and (case.file, case.line, text)}[outcome]
        output = [("Captured stdout call", text + "\n")] if outcome == "passed" and text else []
        hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
        for report in (
            pytest.TestReport(nodeid, location, keywords, "passed", None, "setup"),
            pytest.TestReport(nodeid, location, keywords, outcome, why, "call", output, seconds),  # type: ignore[arg-type]
            pytest.TestReport(nodeid, location, keywords, "passed", None, "teardown", output),
        ):
            hook.pytest_runtest_logreport(report=report)
        hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._done is None:
            return
        if self._done.log and (not self._done.holds or self._config.option.capture == "no"):
            terminalreporter.section("output of cugate's workers")
            terminalreporter.write(re.sub(r".*File .*/(_pytest|pluggy|cugate)/.*\n", "", self._done.log))
        terminalreporter.section("cugate")
        terminalreporter.write(self._done.summary)


@contextlib.contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except _engine.InputError as error:
        raise pytest.UsageError(f"cugate: {error}") from None


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """Python's handler would run only once the engine returns. The engine's ends the workers and keeps what is done."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
