"""Pages of a tape with more markets than fit on one: lists, events, and a run's results."""

from datetime import timedelta

import pytest
from django.core.cache import caches

from arena.models import Run, Tape
from arena.tape.block import MarketInfo
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from seasons.rules import DAY, HOUR
from tests.arena.runs.support import T0, run_all
from tests.support.once import shared
from tests.support.pages import charts_in, text_of
from tests.support.rows import OPENS, make_season
from tests.support.versions import entered
from zorlek.reports.names import split_questions
from zorlek.site import prices
from zorlek.site.models import MarketChart
from zorlek.site.runs import chart_cache

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]

NOW = OPENS + timedelta(days=15)
ROOT = "/seasons/season/markets/"
CITIES = {"oslo": "Oslo", "sao": "São Paulo"}
BUYER = """
from zorlek.sdk import Order

class Buyer:
    tick_interval = 3600

    def on_tick(self, state):
        state.plot("tiny", state.ts * 1e-18)
        new = [m for m, t in state.ticks.items() if t.payout is None and not state.position(m).yes]
        return [Order.buy(name, 200 if name.startswith("oslo") else 100) for name in new]
"""


def daily_weather():
    """Ten days of three brackets in two cities, each open for 36 hours, and one unpaid game."""
    markets = {"game": MarketInfo("Lakers vs. Celtics", ("Lakers", "Celtics"))}
    rows = [{"ts": T0, "market_id": "game", "bid": 0.8, "ask": 0.82}]
    for day in range(10):
        for city, name in CITIES.items():
            for degrees in (20, 21, 22):
                market, opens = f"{city}-{day}-{degrees}", T0 + day * DAY
                question = f"Will {name} reach {degrees}°C on day {day}?"
                markets[market] = MarketInfo(
                    question, ("Yes", "No"), opens + DAY, f"{city}-{day}", True, series=city
                )
                rows += [
                    {"ts": opens, "market_id": market, "bid": 0.39, "ask": 0.41},
                    {"ts": opens + 36 * HOUR, "market_id": market, "payout": int(degrees == 21)},
                ]
    return tape_of(rows, markets=markets)


@shared
def played():
    rules = {"taker_fee": 0, "spread_buffer": 0}
    season = make_season("season", rules=rules, feed="practice")
    attach_tape(season, daily_weather())
    entered(season, "Buyer", BUYER)
    run_all(NOW)
    prices.refresh_prices()
    chart_cache.refresh_charts()
    return Run.objects.get()


@pytest.fixture
def run(time_machine):
    time_machine.move_to(NOW)
    caches["local"].clear()
    return played()


def market_url(run, market_id):
    return f"{ROOT}{run.tape.season.markets.get(market_id=market_id).pk}/"


def test_markets_events_and_series_are_searched_and_paged(run, client):
    first, second = (text_of(client.get(f"{ROOT}?page={page}")) for page in (1, 2))
    assert "61 markets" in first
    assert (first.count("Resolved"), second.count("Resolved")) == (49, 11)
    assert "3 markets found" in text_of(client.get(ROOT, {"q": "SAO paulo 7?"}))
    assert "30 markets found" in text_of(client.get(ROOT, {"series": "oslo"}))
    for query in ("%", "\0_", "oslo paulo"):
        assert "Nothing matches" in text_of(client.get(ROOT, {"q": query, "series": "\0"}))

    events = text_of(client.get(f"{ROOT}events/", {"q": "oslo 22°c 4?"}))
    assert "1 event found" in events
    assert "Will Oslo reach … on day 4? Resolved 3" in events
    assert "1.0000 21°C" in events
    assert "oslo 10 30 0 sao 10 30 0" in text_of(client.get(f"{ROOT}series/"))
    assert "°C" not in client.get("/seasons/season/methodology/").text


def test_an_event_s_markets_share_a_chart_of_its_own_hours(run, client):
    [chart] = charts_in(client.get(f"{market_url(run, 'oslo-4-20')}event/"))
    lines = {line["label"]: (line["values"][0], line["values"][-1]) for line in chart["series"]}
    assert lines == {"20°C": (0.4, 0), "21°C": (0.4, 1), "22°C": (0.4, 0)}
    assert chart["x"][-1] - chart["x"][0] == pytest.approx(36 * HOUR, abs=600)
    assert client.get(f"{market_url(run, 'game')}event/").status_code == 404


def test_a_market_left_unresolved_by_a_finished_tape_is_no_warning(run, client):
    assert '<span class="badge outcome ">Unresolved<' in client.get(ROOT).content.decode()


def test_a_price_is_named_after_its_outcome(run, client):
    assert "Lakers vs. Celtics Unresolved 0.8100 Lakers" in text_of(client.get(ROOT))
    assert "Lakers price 0.8100" in text_of(client.get(market_url(run, "game")))
    page = client.get(run.get_absolute_url(), {"q": "celtics"})
    assert "game 1 100 Lakers 0.00 \N{MINUS SIGN}1.00" in text_of(page)
    assert charts_in(page)[2]["series"][1]["label"] == "Bought Lakers or sold Celtics"


def test_a_run_leads_with_its_best_and_worst_markets_and_its_series(run, client):
    text = text_of(client.get(run.get_absolute_url())).replace("\N{MINUS SIGN}", "-")
    assert "Best markets PnL Will Oslo reach 21°C on day 0? +118.00" in text
    assert "Worst markets PnL Will Oslo reach 20°C on day 0? -82.00" in text
    assert "sao 30 10 30 0.00 -230.00 oslo 30 10 30 0.00 -460.00" in text
    # 9,100 shares, each bought a cent above the mark.
    assert "Spread earned -91.00" in text
    assert "Drift -600.00" in text
    assert "Buyer 1 0.00 +59.00" in text_of(client.get(market_url(run, "sao-3-21")))


def test_a_short_market_s_fills_are_read_from_the_journal(run, client, monkeypatch):
    address = f"{run.get_absolute_url()}?market=sao-3-21"
    bought = T0 + 3 * DAY + run.tape.season.rules.order_delay_s
    *_, price, position = charts_in(client.get(address))
    assert (price["series"][1]["x"], price["series"][1]["values"]) == ([bought], [0.41])
    assert position["series"][0]["values"][-2:] == [100, 0]
    monkeypatch.setattr(chart_cache, "PAGE_SECONDS", 0)
    assert "too many fills to draw" in client.get(address).text


def test_a_day_has_its_own_pnl_positions_and_plots(run, client):
    client.force_login(run.entry.bot.owner)
    page = client.get(run.get_absolute_url(), {"day": "2027-01-19", "market": "sao-3-21"})
    equity, _, _, position, plot = charts_in(page)
    closes = [close / 1e6 for close in run.closes[3:5]]
    assert [equity["series"][0]["values"][place] for place in (0, -1)] == closes
    assert position["series"][0]["values"][0] == 100
    midnight = (T0 // DAY + 4) * DAY
    assert plot["series"][0]["x"] == list(range(midnight, midnight + DAY, HOUR))
    assert "tiny: between 1.8" in text_of(page)


def test_prices_drawn_a_block_at_a_time_are_the_same(run, time_machine):
    def rows():
        return list(MarketChart.objects.order_by("pk").values("history", "move", "spark"))

    whole, tape = rows(), Tape.objects.get()
    prices.chart_of(tape, NOW).delete()
    for turn in range(11):
        chart = prices.chart_of(tape, NOW + turn * prices.REFRESH_EVERY, seconds=0)
    assert (chart.through_ts, rows()) == (tape.last_ts, whole)


@pytest.mark.parametrize(
    ("questions", "title", "labels"),
    [
        (["Will Ann win the cup?", "Will Bo Li win the cup?"], "Will … win the cup?", "Ann|Bo Li"),
        (["Is it over 5", "Is it over 5 or 6"], "Is it over 5 …", "Is it over 5|or 6"),
        (["Rain?", "Snow?"], "", "Rain?|Snow?"),
        (["", ""], "", "|"),
    ],
)
def test_an_event_is_titled_by_what_its_questions_share(questions, title, labels):
    assert split_questions(questions) == (title, labels.split("|"))
