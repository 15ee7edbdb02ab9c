import json
import random

import pyarrow.compute as pc
import pytest

from arena.tape.files import write_tape
from arena.tape.simulator import simulate
from tests.support.command import zorlek
from tests.support.tapes import rows_of
from tests.zorlek.research.bots import RISING, START, write_files
from zorlek.research import InputError, Rejected, backtest, read_tape
from zorlek.research.backtests.fills import HORIZONS
from zorlek.sdk import Order


@pytest.fixture
def files(tmp_path):
    return write_files(tmp_path, RISING)


@pytest.mark.sandbox
def test_a_result_has_the_figures_of_the_command_and_its_tables(files):
    bot, tape = files
    result = backtest(bot, tape, {"size": 100}, preset="realistic", stop="2026-01-04")
    options = ("--param", "size=100", "--preset", "realistic", "--to", "2026-01-04", "--json")
    printed = json.loads(zorlek("backtest", bot, "--tape", tape, *options).stdout)
    assert json.loads(json.dumps(result.to_json())) | {"replay_seconds": 0} == printed | {
        "replay_seconds": 0
    }
    assert (result.params, result.preset, len(result.closes)) == ({"size": 100}, "realistic", 3)
    [fill] = result.fills.to_pandas().itertuples()
    assert (fill.ts, fill.price, fill.mid, fill.key) == (START + 1, 0.211, 0.2, "=first")
    assert result.curve["equity"].to_pylist()[::72] == [10_000, result.equity]
    assert result.plots.to_pylist()[-1] == {"ts": START + 66 * 3600, "name": "m/mid", "value": 0.24}
    assert result.log.startswith("[2026-01-01 00:00:00] cash 10000.0\n")


def test_a_class_starts_afresh_each_time_and_is_left_as_it_was(files):
    class Counter:
        tick_interval = 86_400
        size = 1
        seen = []

        def on_tick(self, state):
            self.seen.append(state.ts)
            return [Order.buy("m", Counter.size * len(self.seen))]

    first, second = (backtest(Counter, files[1], {"size": 2}) for _ in range(2))
    assert first.journal_hash == second.journal_hash
    assert first.fills["size"].to_pylist()[:2] == [2, 4]
    assert (Counter.size, Counter.seen) == (1, [])
    with pytest.raises(InputError, match="not an instance"):
        backtest(Counter(), files[1])


def test_a_package_that_fails_the_checks_raises(tmp_path, files):
    files[0].write_text("class Bot:\n    def on_tick(self, state)")
    with pytest.raises(Rejected, match="syntax error"):
        backtest(*files)


class Reader:
    tick_interval = 86_400

    def on_tick(self, state):
        print(len([market for market in state.markets.values() if market.question]))
        return [Order.buy(name, 5) for name in state.ticks]


def test_a_table_or_a_frame_is_a_tape_with_its_questions():
    table = read_tape("sample", stop="2026-09-28 09:30")
    direct, frame = backtest(Reader, table), backtest(Reader, table.to_pandas())
    assert direct.fills == backtest(Reader, "sample", stop="2026-09-28 09:30").fills == frame.fills
    assert direct.log == frame.log
    assert not direct.log.endswith("] 0\n")
    one = table.filter(pc.field("market_id") == table["market_id"][0])
    assert backtest(Reader, one).log.endswith("] 1\n")


def test_pnl_is_split_as_the_marks_around_each_fill_say(tmp_path):
    class Restless:
        tick_interval = 1_700

        def on_tick(self, state):
            tick = random.choice(list(state.ticks.values()))
            trade = random.choice([Order.buy, Order.buy, Order.sell])
            limit = random.choice([None, tick.mid, 1 - tick.mid])
            return [trade(tick.market_id, 9, limit, outcome=random.choice(["yes", "no"]))]

    write_tape(tape := simulate(1.5, 3, pace=60), tmp_path / "tape.parquet")
    result, rows = backtest(Restless, tmp_path / "tape.parquet"), rows_of(tape)

    def gain(fill, since, ts):
        mark = next(r.mid for r in rows[::-1] if r.market_id == fill["market_id"] and r.ts <= ts)
        mark = mark if fill["outcome"] == "yes" else 1 - mark
        return (mark - fill[since]) * fill["size"] * (1 if fill["side"] == "buy" else -1)

    fills, split = result.fills.to_pylist(), result.attribution
    assert split.spread == pytest.approx(sum(gain(f, "price", f["ts"]) for f in fills))
    assert split.drift == pytest.approx(sum(gain(f, "mid", tape.last_ts) for f in fills))
    assert split.spread - split.fees + split.drift == pytest.approx(result.equity - 10_000)
    assert [markout.role for markout in split.markouts] == ["maker", "taker"]
    for markout in split.markouts:
        for name, seconds in HORIZONS.items():
            own = [
                f for f in fills if f["role"] == markout.role and f["ts"] + seconds <= tape.last_ts
            ]
            moved = sum(gain(f, "mid", f["ts"] + seconds) for f in own)
            assert markout.moves[name] == pytest.approx(moved / sum(f["size"] for f in own))


def test_a_bot_that_never_starts_still_draws_itself(files):
    class Broken:
        def __init__(self):
            raise ValueError("<b>")

        def on_tick(self, state):
            pass

    result = backtest(Broken, files[1])
    assert (result.status, len(result.fills), len(result.plots)) == ("disqualified", 0, 0)
    assert "ValueError: &lt;b&gt;" in result._repr_html_()


def test_versus_tells_a_steady_lead_from_one_lucky_day(tmp_path):
    def compared(cents, **span):
        bot, tape = write_files(tmp_path, cents)
        yes, idle = (backtest(bot, tape, {"size": n}, in_process=True, **span) for n in (999, 1))
        return idle.versus(yes)

    steady, lucky = compared(RISING), compared([*range(50, 30, -1), 95])
    assert (steady["difference"] < 0, steady["keeps_sign"]) == (True, 1)
    assert lucky["keeps_sign"] < 0.9
    assert lucky["verdict"].endswith("may well be luck.")
    assert compared(RISING, stop="2026-01-05")["keeps_sign"] is None
