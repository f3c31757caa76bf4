import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from selenium import webdriver

from cugate_report.cli import main

from .documents import Json, saved

Render = Callable[..., Path]


@pytest.fixture
def render(tmp_path: Path) -> Render:
    """Runs the command on verdicts, and gives the report's path."""

    def run(verdicts: Json, history: Json | None = None, *options: object) -> Path:
        report = tmp_path / "report.html"
        arguments = [saved(verdicts, tmp_path / "verdicts.json"), "-o", report, *options]
        if history is not None:
            arguments += ["--history", saved(history, tmp_path / "history.json")]
        assert main([str(each) for each in arguments]) == 0
        return report

    return run


@pytest.fixture(scope="session")
def browser() -> Iterator[webdriver.Chrome]:
    # Given its driver, Selenium downloads nothing.
    driver = shutil.which("chromedriver")
    if driver is None:
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("the browser tests need Chromium and its driver: apt-get install chromium chromium-driver")
    options = webdriver.ChromeOptions()
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"):
        options.add_argument(flag)
    with webdriver.Chrome(options=options, service=webdriver.ChromeService(driver)) as chrome:
        yield chrome
