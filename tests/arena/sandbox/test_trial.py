import json

import pytest

from arena.tape.files import open_tape
from arena.tape.hashes import tape_hash
from arena.tape.trial import trial_tape
from arena.trial import try_package
from submissions.checks.zips import zip_files
from submissions.starters import STARTERS
from tests.arena.sandbox.playing import printed, source_of
from tests.support.command import zorlek

TOP = "import os, random, time\nfrom zorlek.sdk import Order"


def verdict_of(body, top=TOP):
    return try_package(zip_files({"bot.py": source_of(body, top)}))


def test_seeded_chance_and_the_tapes_clock_pass():
    verdict = verdict_of(
        "return [Order.buy('trial-steady', random.randint(1, 3) + time.time() % 2)]"
    )
    assert (verdict.status, verdict.reason, verdict.problems) == ("ok", None, [])
    assert verdict.warnings == []


@pytest.mark.parametrize("size", ["random.Random().random()", "time.perf_counter() % 1"])
def test_a_bot_that_does_not_repeat_is_disqualified(size):
    verdict = verdict_of(f"return [Order.buy('trial-steady', 1 + {size})]")
    assert (verdict.status, verdict.reason) == ("disqualified", "non_determinism")
    assert "state.rng" in verdict.problems[0]


def test_a_bot_called_once_a_minute_meets_every_awkward_moment():
    source = source_of("""
        for t in state.ticks.values():
            print("paid" if t.payout else "no bid" * (t.bid == 0) + "no ask" * (t.ask == 1))
        print("markets", len(state.ticks), "at", state.end_ts - state.ts)
    """)
    log = printed(try_package(zip_files({"bot.py": f"{source}    tick_interval = 60"})))
    assert {"paid", "no bid", "no ask", "markets 3 at 36000", "markets 6 at 0"} < {*log.split("\n")}
    assert f"at {360 * 60}\n" not in log  # the outage


def test_lost_calls_warn_with_their_line():
    verdict = verdict_of("assert state.ts % 3")
    assert verdict.status == "ok"
    assert verdict.warnings[0].startswith("The bot lost 176 of the trial's 526 calls.")
    assert verdict.warnings[1] == "The bot raised AssertionError at bot.py, line 5."
    assert "assert state.ts % 3" in verdict.log


@pytest.mark.parametrize(("body", "top"), [("assert not state.ts % 3", ""), ("pass", "1 / 0")])
def test_losing_over_half_or_never_starting_rejects(body, top):
    verdict = verdict_of(body, top)
    assert (verdict.status, verdict.reason) == ("rejected", "runtime_failure")
    assert "at bot.py, line" in verdict.problems[0]


def test_orders_that_can_never_work_warn():
    [warning] = verdict_of("return [Order.buy('elsewhere', 1)]").warnings
    assert "rejected as unknown_market" in warning


def test_a_breakout_that_the_source_hides_is_found_by_the_run():
    verdict = verdict_of("getattr(os, 'krof'[::-1])()")
    assert (verdict.status, verdict.reason) == ("disqualified", "sandbox_breakout")


def test_check_accepts_a_file_and_writes_its_log_and_the_trials_tape(tmp_path):
    (tmp_path / "mine.py").write_text(source_of("print('hello')"))
    done = zorlek("check", "mine.py", "--log", "log", "--save-tape", "t.parquet", cwd=tmp_path)
    assert (done.returncode, done.stdout[:9], done.stderr) == (0, "Accepted.", "")
    assert (tmp_path / "log").read_text().count("] hello\n") == 526
    assert tape_hash(open_tape(tmp_path / "t.parquet")) == tape_hash(trial_tape())


def test_check_answers_a_bad_zip_with_one_json_document(tmp_path):
    (tmp_path / "bot.zip").write_text("not a zip")
    done = zorlek("check", tmp_path / "bot.zip", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["status"], answer["reason"]) == (
        1,
        "rejected",
        "invalid_package",
    )
    assert len(answer["problems"]) == 1


def test_check_shows_a_bots_words_as_plain_text(tmp_path):
    (tmp_path / "bot.py").write_text(source_of("raise ValueError('[red]\\x1b[2J:smile:')"))
    done = zorlek("check", tmp_path / "bot.py")
    assert done.returncode == 1
    assert "ValueError: [red]?[2J:smile:" in done.stdout


def test_check_of_a_missing_file_is_one_line(tmp_path):
    done = zorlek("check", tmp_path / "absent.zip", "--json")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert json.loads(done.stdout)["status"] == "error"


@pytest.mark.parametrize(
    ("starter", "right", "typo"),
    [("dip", "Order.sell(", "Order.sel("), ("trend", "state.free_cash", "state.freecash")],
)
def test_a_slow_bots_typo_in_its_trading_code_is_found_and_quoted(starter, right, typo):
    verdict = try_package(zip_files({"bot.py": STARTERS[starter].source.replace(right, typo)}))
    assert verdict.unreliable or verdict.status == "rejected"
    said = " ".join(verdict.problems + verdict.warnings)
    assert f"has no attribute '{typo.strip('(').partition('.')[2]}'" in said
    assert verdict.entry.startswith(f"{starter.title()} (bot.py, line ")


def test_the_trial_knows_what_a_season_knows_of_each_market():
    verdict = verdict_of("""
        for market in state.markets.values():
            assert market.end_ts - state.ts >= 0 and market.question and market.tick_size > 0
    """)
    assert (verdict.status, verdict.warnings) == ("ok", [])


def test_a_very_slow_bots_trial_is_cut_short(monkeypatch):
    monkeypatch.setattr("arena.trial.SLOW_BOT_SECONDS", 0)
    source = source_of("print('called')") + "    tick_interval = 300"
    verdict = try_package(zip_files({"bot.py": source}))
    assert (verdict.status, printed(verdict)) == ("ok", "called\n" * 3)


def test_bars_and_plots_come_through_a_checkpoint():
    verdict = verdict_of("""
        bars = self.bars = state.bars("trial-steady", 20, 5)
        self.state = state
        state.plot("bars", len(bars))
        return [Order.buy("trial-steady", 1, bar.low) for bar in bars[:1]]
    """)
    assert (verdict.status, verdict.warnings) == ("ok", [])
