"""The pytest plug-in. Every pytest of the environment loads this, so the engine is imported only where it is needed."""

from __future__ import annotations

import argparse
import os
from collections.abc import Generator

import pytest

from cugate._fixture import Perf

_MEASURES = pytest.StashKey[bool]()


def _run_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1000:
        raise argparse.ArgumentTypeError("use a count from 1 to 1000")
    return int(text)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("cugate", "performance-regression gate").addoption
    add("--cugate", action="store_true", help="Measure the perf tests, and fail those that are slower")
    add("--cugate-record", action="store_true", help="Measure the perf tests, and write the baselines that changed")
    add("--cugate-baselines", metavar="DIR", help="The baselines folder (default: baselines)")
    add("--cugate-reason", metavar="TEXT", default="", help="Why the baselines move; stored with each entry written")
    add("--cugate-runs", metavar="N", type=_run_count, help="Processes for each test that is recorded (default: 10)")
    add("--cugate-new", action="store_true", help="Write only the entries that are missing")
    add("--cugate-add", action="store_true", help="Add the runs to each entry, as from another card")
    add("--cugate-force", action="store_true", help="Write entries that did not change, or that would catch less, too")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, None, None]:
    """It comes before pytest captures output, and before any code of the project runs."""
    options = early_config.known_args_namespace
    plugins = early_config.pluginmanager
    if "CUGATE_INTERNAL_FORKS" in os.environ:
        from cugate._worker import Worker

        plugins.register(Worker(early_config))
        early_config.stash[_MEASURES] = True
    elif os.environ.get("CUGATE_PROFILE", "").lower() in ("1", "true", "on", "yes"):
        from cugate._worker import Runner

        plugins.register(Runner())
        early_config.stash[_MEASURES] = True
    elif options.cugate or options.cugate_record:
        from cugate._gate import Gate

        plugins.register(Gate(early_config), "cugate-gate")
    return (yield)


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    is_asked = config.option.cugate or config.option.cugate_record
    if is_asked and _MEASURES not in config.stash and not config.pluginmanager.has_plugin("cugate-gate"):
        raise pytest.UsageError("cugate was loaded too late to gate: take it out of pytest_plugins, or use -p cugate")


@pytest.fixture
def perf(request: pytest.FixtureRequest) -> Perf:
    """Measures a body under --cugate and --cugate-record, and otherwise calls it once."""
    if request.config.pluginmanager.has_plugin("cugate-gate"):
        pytest.fail("cugate cannot gate this test: name perf among its arguments, or those of one of its fixtures")
    return Perf(request.config.stash.get(_MEASURES, False))
