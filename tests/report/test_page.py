"""report.html in a real browser: Chromium and its driver, from PATH."""

import os
import shutil
from pathlib import Path

import pytest
from made_reports import make
from selenium import webdriver
from selenium.webdriver.support.ui import Select, WebDriverWait

from pytest_schedtest.report.folder import read_report
from pytest_schedtest.report.html import render_html
from pytest_schedtest.report.model import Failure
from pytest_schedtest.report.timeline import Event, Timeline

pytestmark = pytest.mark.xdist_group("browser")

REAL = read_report(Path(__file__).with_name("frozen-v1"))
HOSTILE = "</script></pre></title>\"'><img src=x onerror=document.title=1><!--<script> {{7*7}} &amp;"
OFFLINE = ("background-networking", "component-update", "sync", "quic", "gpu", "dev-shm-usage")


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not (program and driver):
        give_up = pytest.fail if os.environ.get("SCHEDTEST_NEEDS_BROWSER") else pytest.skip
        give_up("testing report.html takes a browser; install chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = ["headless", "no-first-run", "window-size=1400,900", "host-resolver-rules=MAP * ~NOTFOUND"]
    for flag in [*flags, *(f"disable-{part}" for part in OFFLINE), *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report alone in a folder. The page may log nothing, so it breaks no rule of its policy."""

    def open_page(report, timelines=None, fragment=""):
        page = tmp_path / "report.html"
        page.write_text(render_html(report, timelines or [None] * len(report.results)), encoding="utf-8")
        browser.get(page.as_uri() + fragment)
        return lambda selector: [
            found for found in browser.find_elements("css selector", selector) if found.is_displayed()
        ]

    yield open_page
    assert browser.get_log("browser") == []


def texts(elements):
    return [element.text for element in elements]


def test_filters(show):
    find = show(REAL.report, REAL.timelines())
    assert texts(find("#matrix thead th")) == ["test", "bundled", "no-gates"]
    assert len(find("#matrix tbody tr")) == 2
    find("input[value=passed]")[0].click()
    assert texts(find("#matrix tbody td")) == ["passed", "failed"]
    Select(find("#target")[0]).select_by_visible_text("bundled")
    assert (texts(find("#matrix th")), find("#matrix td")) == (["test", "bundled"], [])
    find("input[value=passed]")[0].click()
    Select(find("#suite")[0]).select_by_visible_text("bind")
    assert find("#matrix tbody th")[0].text.startswith("bind-retried-after-error")
    assert len(find("#matrix tbody tr")) == 1
    find("#search")[0].send_keys("GATE\n")
    assert find("#matrix tbody tr") == []
    assert find("#count")[0].text.startswith("0 of ")


def test_timeline_of_a_failure(browser, show):
    find = show(REAL.report, REAL.timelines())
    assert find("#summary")
    find("#matrix a.failed")[0].click()
    WebDriverWait(browser, 30).until(lambda _: find(".lane"))
    assert not find("#summary")
    assert texts(find(".lane .name")) == ["steps", "pod p", "other objects", "seconds"]
    refused, failed = find(".track .request.refused")[0], find(".failed-at")[0]
    assert "bind pod p to n1" in refused.get_attribute("title")
    assert find(".track .delivery")[0].location["x"] < refused.location["x"] < failed.location["x"]
    refused.click()
    assert "-> 409" in find(".events .chosen")[0].text
    assert "to run it again" in find("pre")[0].text


def test_a_link_opens_one_result(show):
    index = next(i for i, result in enumerate(REAL.report.results) if result.suite == "bind")
    find = show(REAL.report, REAL.timelines(), f"#result-{index}")
    assert "bind pod p" in find(".track .fault")[0].get_attribute("title")
    assert not find(".failed-at")


def test_rounds_and_gaps_are_shown(show):
    find = show(make({"a": "passed failed passed", "b": "known"}, not_run=["b", "c"]))
    find("input[value=not-run]")[0].click()
    cells = [" ".join(texts(cell.find_elements("css selector", ".badge"))) for cell in find("#matrix td")]
    assert cells == ["failed ×1 passed ×2", "known not run", "not run"]  # noqa: RUF001
    assert "2 tests not run" in find("#partial")[0].text
    assert texts(find("h1 .badge")) == ["failure"]


def test_hostile_text_stays_text(browser, show):
    report = make({HOSTILE: "known"}, suite=HOSTILE, target=HOSTILE, commands=[HOSTILE], cluster=HOSTILE)
    changes = dict.fromkeys(("title", "reason", "note", "evidence"), HOSTILE)
    changes["references"] = ["javascript:alert(1)", f"https://a.test/{HOSTILE}"]
    changes["failure"] = Failure(message=HOSTILE, finding=HOSTILE)
    results = [report.results[0].model_copy(update=changes)]
    report = report.model_copy(update={"results": results, "late_crashes": [HOSTILE]})
    events = [Event(kind=kind, lane=f"pod {HOSTILE}", at=0, text=HOSTILE) for kind in ("step", "request")]
    find = show(report, [Timeline(events=events, failed_at=1)], "#result-0")
    assert browser.title == f"schedtest: failure on {HOSTILE}"
    assert texts(find(".result pre, .result .notice, .events .request td:last-child")) == [HOSTILE] * 3
    assert browser.find_element("css selector", "#crashes + pre").get_property("textContent") == HOSTILE
    assert browser.find_elements("css selector", "img, a[href^=javascript]") == []
    assert len(browser.find_elements("css selector", "script")) == 2
