from collections.abc import Iterator
from pathlib import Path

import pytest
from selenium.webdriver import Chrome, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from .conftest import Render
from .documents import H200, every_feature, measurement, unmeasured, verdicts

DESKTOP, PHONE = (1280, 720), (360, 640)
SUITE = verdicts(
    measurement("Copy", change=0.5, before_us=9, axes={"n": 512}, cost_s=3, rank=4),
    measurement("Copy", change=-0.5, before_us=20, axes={"n": 1024}, warnings=["throttled"], rank=5),
    measurement("Scan", "improved", -12, 700, cost_s=1, rank=1),
    unmeasured("Absent", "skipped", "no GPU", rank=2),
    measurement("Sort", "regressed", 8.5, rank=0),
    measurement("Sort", change=1, before_us=80, device=H200, label="hot", rank=3),
)
SMALL, LARGE = "Copy/n=512/cold", "Copy/n=1024/cold"
WORST_FIRST = ["Sort/cold", "Scan/cold", "Absent", "Sort/hot", SMALL, LARGE]


def visit(browser: Chrome, report: Path, size: tuple[int, int] = DESKTOP, fragment: str = "") -> None:
    metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get("about:blank")
    browser.get(report.as_uri() + fragment)


def shown(browser: Chrome, selector: str = "#list .name") -> list[str]:
    script = "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())"
    return list(browser.execute_script(script + ".map(e => e.textContent)", selector))


def choose(browser: Chrome, control: str, value: str) -> None:
    Select(browser.find_element(By.NAME, control)).select_by_value(value)


@pytest.fixture
def page(browser: Chrome, render: Render) -> Iterator[Chrome]:
    visit(browser, render(SUITE))
    yield browser
    assert browser.get_log("browser") == []


def test_typing_filters_rows_and_panels_by_every_word(page: Chrome) -> None:
    assert (shown(page), len(shown(page, "#sweeps .card"))) == (WORST_FIRST, 1)
    search = page.find_element(By.NAME, "text")
    search.send_keys("sOrT", Keys.ENTER)
    assert (shown(page), shown(page, "#sweeps")) == (["Sort/cold", "Sort/hot"], [])
    search.send_keys(" h200")
    assert (shown(page), shown(page, "#shown")) == (["Sort/hot"], ["1 of 6"])
    search.send_keys("(")
    assert (shown(page), shown(page, "#shown")) == ([], ["0 of 6"])
    search.send_keys(Keys.BACKSPACE * 10)
    assert shown(page) == WORST_FIRST


def test_verdict_and_device_filters_combine(page: Chrome) -> None:
    for kind, expected in [
        ("moved", ["Sort/cold", "Scan/cold"]),
        ("regressed", ["Sort/cold"]),
        ("warned", [LARGE]),
        ("pass", ["Sort/hot", SMALL, LARGE]),
    ]:
        choose(page, "kind", kind)
        assert shown(page) == expected
    choose(page, "device", H200)
    assert shown(page) == ["Sort/hot"]


def test_each_order_sorts_and_keeps_the_filter(page: Chrome) -> None:
    for order, expected in [
        ("slower", ["Sort/cold", "Sort/hot", SMALL, LARGE, "Scan/cold", "Absent"]),
        ("faster", ["Scan/cold", LARGE, SMALL, "Sort/hot", "Sort/cold", "Absent"]),
        ("name", ["Absent", SMALL, LARGE, "Scan/cold", "Sort/cold", "Sort/hot"]),
        ("time", ["Scan/cold", "Sort/cold", "Sort/hot", LARGE, SMALL, "Absent"]),
        ("cost", [SMALL, "Scan/cold", "Sort/cold", "Absent", "Sort/hot", LARGE]),
        ("rank", WORST_FIRST),
    ]:
        choose(page, "order", order)
        assert shown(page) == expected, order
    choose(page, "kind", "pass")
    choose(page, "order", "faster")
    assert shown(page) == [LARGE, SMALL, "Sort/hot"]


def test_a_culprits_link_opens_its_evidence_through_a_filter_and_in_a_later_report(
    page: Chrome, render: Render
) -> None:
    choose(page, "kind", "pass")
    assert shown(page, "#list figcaption") == []
    page.find_element(By.CSS_SELECTOR, "#culprits a").click()
    assert shown(page, "[open] .name") == ["Sort/cold"]
    assert "Samples in order" in shown(page, "#list figcaption")
    fragment = page.execute_script("return location.hash")
    visit(page, render(verdicts(measurement("Added", "regressed", 9), measurement("Sort"))), fragment=fragment)
    assert shown(page, "[open] .name") == ["Sort/cold"]


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_the_answer_and_the_culprit_are_on_the_first_screen(
    size: tuple[int, int], browser: Chrome, render: Render
) -> None:
    visit(browser, render(SUITE), size)
    culprit = browser.find_element(By.CSS_SELECTOR, "#culprits article")
    assert shown(browser, "h1") == ["The gate fails"]
    assert culprit.text.startswith("Sort/cold\nmoved by 8.5%")
    assert culprit.rect["y"] + culprit.rect["height"] < size[1]


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_a_failure_without_a_rank_is_on_the_first_screen_with_its_cause(
    size: tuple[int, int], browser: Chrome, render: Render
) -> None:
    others = [measurement(f"T{index}", "improved", -9) for index in range(40)]
    why = {"where": ["merge: all of the change"], "causes": [{"kind": "spills", "text": "spills 64 bytes"}]}
    visit(browser, render(verdicts(*others, measurement("Last", "regressed", 9, **why)), None, "--charts", 1), size)
    culprit = browser.find_element(By.CSS_SELECTOR, "#culprits article")
    assert culprit.text.startswith("Last/cold")
    assert "Where\nmerge: all of the change\nCause\nspills 64 bytes" in culprit.text
    assert culprit.rect["y"] + culprit.rect["height"] < size[1]


def test_long_names_do_not_widen_a_phones_page(browser: Chrome, render: Render) -> None:
    visit(browser, render(*every_feature("unbroken" * 30)), PHONE)
    browser.execute_script("for (const row of document.querySelectorAll('details')) row.open = true")
    assert browser.execute_script("return document.documentElement.scrollWidth") <= PHONE[0]


def test_markup_in_a_name_is_shown_and_found_as_text(browser: Chrome, render: Render) -> None:
    name = "</script><script>document.title = 'ran'</script><b>"
    visit(browser, render(verdicts(measurement(name, label=None), measurement("Other"))))
    browser.find_element(By.NAME, "text").send_keys("<b>")
    assert (shown(browser), browser.title) == ([name], "The gate holds · cugate")


def test_without_scripts_every_row_still_opens(browser: Chrome, render: Render) -> None:
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        visit(browser, render(SUITE))
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    browser.find_element(By.TAG_NAME, "summary").click()
    assert (shown(browser), shown(browser, "#controls")) == (WORST_FIRST, [])
    assert "Samples in order" in shown(browser, "#list figcaption")
