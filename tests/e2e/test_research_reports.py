"""A sweep at a terminal, and the reports in a browser."""

import json
import os
import pty
import signal
import subprocess
import sys

from playwright.sync_api import expect

from tests.support.browser import accessibility_faults, strict_page
from tests.support.command import zorlek, zorlek_process
from tests.zorlek.cli.backtests import TRADER, result_of
from tests.zorlek.research.bots import RISING, SOURCE, write_files


def stopped_halfway(folder, stop):
    """Its status and output, once every process that shares its stdout has ended."""
    bot, tape = write_files(folder, RISING)
    bot.write_text(SOURCE + "        while self.size > 2:\n            pass\n")
    words = ["sweep", bot, "--tape", tape, "--param", "size=1,2,3,4", "--jobs", "1", "--json"]
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "zorlek", *words, "--rule", "tick_timeout_s=600"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
    ) as command:
        os.close(terminal)
        shown = b""
        while b"2/4" not in shown:
            shown += os.read(screen, 4096)
        stop(command.pid)
        printed, _ = command.communicate(timeout=200)
    os.close(screen)
    return command.returncode, printed


def test_ctrl_c_keeps_the_runs_that_are_done(tmp_path):
    status, printed = stopped_halfway(tmp_path, lambda pid: os.killpg(pid, signal.SIGINT))
    sweep = json.loads(printed)
    assert (status, sweep["interrupted"]) == (130, True)
    assert sorted(run["params"]["size"] for run in sweep["runs"]) == [1, 2]


def test_a_sweep_that_is_killed_leaves_no_worker(tmp_path):
    assert stopped_halfway(tmp_path, lambda pid: os.kill(pid, signal.SIGKILL)) == (-9, b"")


def test_the_reports_draw_with_no_network(browser, tmp_path):
    bot, tape = write_files(tmp_path, RISING)
    bot.write_text(SOURCE.replace('"m/mid"', '"<b>m/mid"'))
    common = (bot, "--tape", tape, "--report")
    no_site = {name: value for name, value in os.environ.items() if "DJANGO" not in name}
    zorlek_process(
        "backtest", *common, tmp_path / "run.html", "--versus", "favourite", check=True, env=no_site
    )
    grid = ("--param", "size=9,999", "--param", "outcome=yes,no")
    zorlek("sweep", *common, tmp_path / "sweep.html", *grid, "--folds", 1, check=True)
    with strict_page(browser) as page:
        page.goto((tmp_path / "run.html").as_uri())
        expect(page.locator("#plots h3")).to_have_text("<b>m")
        expect(page.locator("#plots canvas")).to_have_count(1)
        expect(page.locator("#attribution")).to_contain_text("Spread earned\N{MINUS SIGN}5.50")
        expect(page.get_by_role("heading", name="Beside favourite")).to_be_visible()
        assert accessibility_faults(page) == []
        page.goto((tmp_path / "sweep.html").as_uri())
        expect(page.locator(".heat-map td")).to_have_count(4)
        expect(page.locator(".callout")).to_contain_text("Out of sample it made")
        assert accessibility_faults(page) == []


def test_the_report_draws_its_charts_from_one_file(tmp_path, browser):
    (bot := tmp_path / "trader.py").write_text(TRADER)
    name = "</script><script>alert(1)</script>"
    rows = (f"{ts},{name},,0.4,{0.42 + ts % 7 / 100},," for ts in range(300))
    (tmp_path / "tape.csv").write_text("\n".join(["ts,market_id,mid,bid,ask,last,size", *rows]))
    result_of(bot, "--tape", tmp_path / "tape.csv", "--report", tmp_path / "report.html")

    page, events = browser.new_page(), []
    for event in ("pageerror", "dialog", "request"):
        page.on(event, lambda what: events.append(getattr(what, "url", what)))
    page.goto((tmp_path / "report.html").as_uri())
    assert page.locator(".chart canvas").count() == 4
    assert page.get_by_role("heading", name=name).is_visible()
    assert events == [page.url]
