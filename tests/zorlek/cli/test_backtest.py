import csv
import json
from decimal import Decimal

import pytest

from arena.tape.files import write_tape
from arena.tape.simulator import simulate
from tests.support.command import zorlek
from tests.zorlek.cli.backtests import TRADER, result_of
from zorlek.lib.release import VERSION

pytestmark = pytest.mark.sandbox


@pytest.fixture
def bot(tmp_path):
    (tmp_path / "trader.py").write_text(TRADER)
    return tmp_path / "trader.py"


@pytest.fixture(scope="module")
def tape(tmp_path_factory):
    path = tmp_path_factory.mktemp("tape") / "tape.parquet"
    write_tape(simulate(0.05, 3), path)
    return path


def test_the_files_agree_with_the_result(bot, tape, tmp_path):
    fills, log, bundle = (tmp_path / name for name in ("fills.csv", "bot.log", "run.zip"))
    files = ("--fills", fills, "--log", log, "--bundle", bundle)
    result = result_of(bot, "--tape", tape, "--rule", "starting_cash=5000", "--seed", 3, *files)

    rows = list(csv.DictReader(fills.read_text().splitlines()))
    assert ",".join(rows[0]) == "ts,market_id,side,outcome,size,price,fee,role,key,mid"
    assert len(rows) == result["fills"]
    assert float(sum(Decimal(row["fee"]) for row in rows)) == result["fees"]
    assert result["closes"] == [result["equity"]]
    assert 4000 < result["equity"] < 5100
    assert log.read_text().count("second") == result["calls"]
    assert zorlek("verify", bundle, "--bot", bot).returncode == 0
    assert result["journal_hash"] != result_of(bot, "--tape", tape)["journal_hash"]


def test_the_summary_shows_the_parts_and_says_that_the_default_tape_is_simulated(tmp_path):
    (tmp_path / "idle.py").write_text(
        "class Idle:\n tick_interval = 3600\n def on_tick(s, _): pass"
    )
    shown = zorlek("backtest", tmp_path / "idle.py").stdout
    for text in ("simulated markets", "Risk-adjusted return", "Win rate", "40.00 / 100"):
        assert text in shown


def test_a_crashing_bot_gets_its_file_line_and_traceback(tape, tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n  def on_tick(self, state):\n    return 1 / 0\n")
    result = result_of(tmp_path, "--tape", tape, status=1)
    assert (result["status"], result["reason"]) == ("disqualified", "runtime_failure")
    assert (result["score"], result["score_parts"]) == (None, None)
    assert "ZeroDivisionError at bot.py, line 3" in result["problems"][0]
    assert "division by zero" in zorlek("backtest", tmp_path, "--tape", tape).stdout


def test_a_disqualified_runs_report_and_bundle_have_no_score(tape, tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n  def on_tick(self, state):\n    return 1 / 0\n")
    report, bundle = tmp_path / "report.html", tmp_path / "run.zip"
    options = ("--tape", tape, "--report", report, "--bundle", bundle, "--versus", "dip")
    assert "Side by side" in zorlek("backtest", tmp_path / "bot.py", *options).stdout
    assert "a stopped run has no score" in report.read_text()
    assert "Risk-adjusted return" not in report.read_text()
    verified = json.loads(zorlek("verify", bundle, "--json").stdout)
    assert (verified["verified"], verified["score"], verified["release"]) == (True, None, VERSION)


def test_a_bad_zip_is_rejected_with_a_sentence(tmp_path):
    (tmp_path / "bot.zip").write_bytes(b"not a zip")
    result = result_of(tmp_path / "bot.zip", status=1)
    assert (result["status"], result["reason"], result["calls"]) == (
        "rejected",
        "invalid_package",
        None,
    )
    assert "zip" in result["problems"][0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--tape", "bad.csv"], "line 2"),
        (["--tape", "missing.csv"], "missing.csv"),
        (["--rule", "taker_fee"], "NAME=VALUE"),
        (["--rule", "fee=1"], "no rule 'fee'"),
        (["--tape", "bad.csv", "--fills", "bad.csv"], "named twice"),
        (["--report", "nowhere/report.html"], "Cannot write"),
        (["bad.csv"], "--tape"),
        (["--against", "nobody"], "nobody"),
    ],
)
def test_bad_usage_is_one_plain_line_and_loses_nothing(bot, tmp_path, arguments, cause):
    text = "ts,market_id,mid,bid,ask,last,size\n1,m,,0.4,45,,\n"
    (tmp_path / "bad.csv").write_text(text)
    done = zorlek("backtest", bot, *arguments, "--json", cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert cause in done.stderr
    document = json.loads(done.stdout)
    assert (document["status"], cause in document["problems"][0]) == ("error", True)
    assert (tmp_path / "bad.csv").read_text() == text


@pytest.mark.parametrize(
    "command",
    [
        "backtest mine.py --tape sample --against trader.py --log trader.py",
        "backtest mine.py --tape sample --against dip trader.py --fills trader.py",
        "check trader.py --log trader.py",
        "check trader.py --save-tape trader.py",
        "check . --log trader.py",
        "sweep . --tape sample --param size=1,2 --report trader.py",
    ],
)
def test_an_output_never_overwrites_a_bot(bot, tmp_path, command):
    (tmp_path / "mine.py").write_text(TRADER)
    done = zorlek(*command.split(), cwd=tmp_path)
    assert (done.returncode, "named twice" in done.stderr, bot.read_text()) == (2, True, TRADER)


def test_a_bot_practises_against_others_at_a_local_desk(tmp_path):
    write_tape(simulate(1), tmp_path / "day.parquet")
    zorlek("new", tmp_path / "dealer", "--starter", "dealer")
    rivals = ("--tape", tmp_path / "day.parquet", "--against", "tourist", tmp_path / "dealer")
    result = result_of(tmp_path / "dealer", *rivals, "--bundle", tmp_path / "run.zip")
    dealer, tourist, twin = result["desk"]

    assert (dealer["bot"], tourist["bot"], twin["bot"]) == ("dealer", "tourist", "dealer-2")
    assert dealer["wins"] > dealer["losses"]
    assert sum(bot["wins"] - bot["losses"] for bot in result["desk"]) == 0
    assert result_of(tmp_path / "dealer", *rivals, "--in-process")["desk"] == result["desk"]
    assert zorlek("verify", tmp_path / "run.zip", "--bot", tmp_path / "dealer").returncode == 0
