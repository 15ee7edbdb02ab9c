from contextlib import ExitStack
from itertools import pairwise

import pytest

from arena.backtest import backtest
from arena.engine.run import Run
from arena.sandbox.inprocess import InProcessBot
from arena.tape.block import Described
from arena.tape.files import open_tape
from arena.tape.simulated_series import simulate_rolling
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from arena.trial import try_package
from ratings import standings
from seasons.rules import ONE, Rules
from submissions.checks.inspection import inspect
from submissions.checks.zips import pack, zip_files
from submissions.starters import DEFAULT, STARTERS
from submissions.starters.bots.dip import Dip
from tests.arena.runs.support import run_all
from tests.support.command import zorlek
from tests.support.rows import make_entry, make_season
from tests.support.versions import activate
from zorlek.testing import make_state

pytestmark = pytest.mark.sandbox

TRADERS = [name for name, starter in STARTERS.items() if not starter.desk]
NEGOTIATORS = [name for name, starter in STARTERS.items() if starter.desk]


def played(name, tape, rules=None):
    with InProcessBot(inspect(STARTERS[name].package())) as bot:
        run = Run(tape, rules or Rules(), 1, bot)
        run.advance(tape.last_ts)
        return run.summary()


@pytest.mark.parametrize("name", STARTERS)
def test_each_starter_passes_its_trial_without_a_warning(name):
    verdict = try_package(STARTERS[name].package())
    assert (verdict.status, list(verdict.warnings)) == ("ok", [])


@pytest.mark.parametrize("name", STARTERS)
def test_each_starter_keeps_within_a_tight_position_limit(name):
    tape = simulate_rolling(3) if name in ("forecaster", "arbitrageur") else simulate(4)
    summary = played(name, tape, Rules.preset("realistic", {"max_position": 120}))
    assert (summary.lost, "position_limit" in summary.rejections) == (0, False)
    assert summary.fills


def test_real_trades_fill_the_maker_only_under_the_realistic_preset(recordings):
    tape = open_tape(recordings / "tapes/hockey-20min.csv")
    assert played("maker", tape, Rules.preset("realistic")).fills > played("maker", tape).fills


@pytest.mark.parametrize("name", TRADERS)
def test_each_book_trader_trades_enough_to_be_ranked_on_the_default_tape(name):
    summary = played(name, open_tape("simulated"))
    assert (summary.status, summary.lost) == ("finished", 0)
    assert summary.trading_days >= Rules().min_trading_days
    assert sum(summary.rejections.values()) < summary.fills / 4
    assert (summary.equity > 10_000 * ONE) == (name in ("forecaster", "arbitrageur"))
    assert summary.equity > 9_000 * ONE or name not in ("dip", "maker")


@pytest.mark.parametrize("name", ["dip", "maker"])
def test_a_resting_order_outlasts_a_long_step(name):
    assert played(name, Described(simulate_rolling(2), {}, step=3_600)).fills


@pytest.mark.parametrize(("ask", "orders"), [(0.99, 1), (None, 0)])
def test_dip_does_not_offer_at_a_missing_ask(ask, orders):
    bot = Dip()
    bot.on_tick(make_state({"rain": (0.5, 0.52)}))
    assert len(bot.on_tick(make_state({"rain": (0.97, ask)}, positions={"rain": 50}))) == orders


def test_the_negotiators_outlive_the_markets_that_they_deal_in():
    tape = simulate_rolling(2)
    with ExitStack() as stack:
        bots = {
            name: stack.enter_context(InProcessBot(inspect(STARTERS[name].package(pause=600))))
            for name in NEGOTIATORS
        }
        done = backtest(tape, Rules.preset("realistic"), 1, bots, lambda ts, progress: None)
    assert [(each.lost, each.fills > 0) for each in done.summaries.values()] == [(0, True)] * 3


@pytest.mark.parametrize("name", STARTERS)
def test_no_starter_loses_a_call_on_real_markets(name, recordings):
    summary = played(name, open_tape(recordings / "tapes/bitcoin-8h.csv"))
    assert (summary.status, summary.lost) == ("finished", 0)
    assert summary.fills or name != DEFAULT


@pytest.mark.parametrize("seed", [1, 2])
def test_a_seeded_arena_rates_the_negotiators_in_the_order_of_their_skill(db, seed):
    season = make_season(format="arena", feed="recorded", seed=seed)
    attach_tape(season, simulate(3, seed=seed))
    for name in sorted(NEGOTIATORS):
        activate(make_entry(season, name), STARTERS[name].files(pause=1800))
    run_all(season.window_closes)
    board = list(standings.ranked(standings.refresh(season, season.closes), "rating"))
    assert [row.entry.bot.name for row in board] == NEGOTIATORS[::-1]
    assert all(high.rating - low.rating > 100 for high, low in pairwise(board))


def test_a_setting_is_replaced_whole_and_an_unknown_one_is_an_error():
    assert "\n    pause = 60  # seconds" in STARTERS["dealer"].files(pause=60)["bot.py"]
    with pytest.raises(ValueError, match="no setting 'pace'"):
        STARTERS["dealer"].files(pace=60)


def test_new_writes_a_starter_and_never_overwrites(tmp_path):
    folder = tmp_path / "my bots" / "one"
    assert zorlek("new", folder).returncode == 0
    extras = {"test_bot.py": STARTERS[DEFAULT].unit_test}
    extras["AGENTS.md"] = (folder / "AGENTS.md").read_text()
    written = zip_files(STARTERS[DEFAULT].files() | extras)
    assert pack(folder) == written
    for arguments in ([folder, "--starter", "maker"], [tmp_path / "two", "--starter", "nobody"]):
        result = zorlek("new", *arguments)
        assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert pack(folder) == written
    assert not (tmp_path / "two").exists()
