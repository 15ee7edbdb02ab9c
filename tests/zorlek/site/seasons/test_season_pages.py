"""Markets, the race, comparisons and link previews, on real runs."""

import html
import io
import re
from datetime import timedelta

import pytest
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from arena.models import Run
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from ratings import standings
from seasons.models import Season
from seasons.rules import DAY, HOUR
from submissions.models import Bot
from tests.arena.runs.support import T0, going_live, play, run_all, trader
from tests.ratings import venues
from tests.support.once import shared
from tests.support.pages import charts_in, text_of
from tests.support.rows import OPENS, make_season
from tests.support.versions import activate, entered
from zorlek.site.markets.listing import feed_stopped_at
from zorlek.site.models import RunChart
from zorlek.site.seasons.race import note_places

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]

NOW = OPENS + timedelta(days=15)
HOLDER = """
from zorlek.sdk import Order

class Holder:
    tick_interval = 3600

    def on_tick(self, state):
        if not state.position("rain").cost and state.ticks["rain"].payout is None:
            return [Order.buy("rain", 1000, outcome="OUTCOME")]
"""


@pytest.fixture(autouse=True)
def clock(time_machine):
    time_machine.move_to(NOW)
    caches["local"].clear()


def weather(extra_markets=0):
    """Two days, in which `rain` resolves YES and `snow` rises by 0.05 in the last day."""
    rows = [
        {"ts": T0, "market_id": "rain", "bid": 0.40, "ask": 0.42},
        {"ts": T0, "market_id": "snow", "bid": 0.10, "ask": 0.12},
        *({"ts": T0, "market_id": f"m{n}", "bid": 0.5, "ask": 0.6} for n in range(extra_markets)),
        {"ts": T0 + HOUR, "market_id": "snow", "bid": 0.20, "ask": 0.22},
        {"ts": T0 + DAY + HOUR, "market_id": "rain", "payout": 1},
        {"ts": T0 + DAY + HOUR, "market_id": "snow", "bid": 0.25, "ask": 0.27},
    ]
    return tape_of(rows, last_ts=T0 + 2 * DAY)


def played(slug="season", extra=0, **fields):
    rules = {"min_trading_days": 0, "unknown_depth": 0}  # its bots buy thousands of shares
    season = make_season(slug, rules=rules, **{"feed": "practice"} | fields)
    attach_tape(season, weather(extra))
    for name, outcome in [
        ("Bull", "yes"),
        ("Bear", "no"),
        *((f"B{n}", "no") for n in range(extra)),
    ]:
        entered(season, name, HOLDER.replace("OUTCOME", outcome))
    return run_and_rank(season)


usual_season = shared(played)


def run_and_rank(season):
    run_all(NOW)
    standings.refresh(season, NOW)
    return season


def chart_in(response):
    return charts_in(response)[0]


def market_url(season, market_id="rain"):
    return f"/seasons/{season.slug}/markets/{season.markets.get(market_id=market_id).pk}/"


def test_a_practice_season_shows_its_markets_and_who_won_in_each(client):
    season = usual_season()
    for path in ("/seasons/season/", "/seasons/season/markets/"):
        listed = text_of(client.get(path))
        assert "snow Unresolved 0.2600 YES +0.0500 rain Resolved YES 1.0000 YES +0.5900" in listed
    assert "rain Resolved YES" in text_of(client.get("/seasons/season/methodology/"))
    while "being added up" in (page := client.get(market_url(season))).text:
        pass
    # 1,000 shares at 0.421 and at 0.601, each with its fee of 2%.
    assert "Bull 1 8.42 +570.58 Bear 1 12.02 \N{MINUS SIGN}613.02" in text_of(page)
    assert chart_in(page)["x"][-1] == T0 + DAY + HOUR

    RunChart.objects.all().delete()
    assert "+570.58" in text_of(client.get(market_url(season)))


def test_a_hidden_tape_is_on_no_page_until_the_close(client, time_machine):
    season = played(feed="recorded")
    root, run = "/seasons/season/", Run.objects.first()
    paths = [root, f"{root}markets/", f"{root}compare/?bot=bull&bot=bear", "/bots/bull/"]
    for path in paths:
        page = client.get(path)
        assert not re.search(r"\b(rain|snow|2027-01-1\d|Highlights)\b", text_of(page)), path
        assert "data-chart" not in page.text, path
    for path in (market_url(season), f"{root}compare/?run={run.pk}", run.get_absolute_url()):
        assert client.get(path).status_code == 404
    time_machine.move_to(season.closes)
    assert "+570.58" in text_of(client.get(market_url(season)))


def test_an_unlisted_season_shows_strangers_no_bot(client):
    season = played(unlisted=True)
    for path in ("/", "/seasons/", "/seasons/season/"):
        assert not re.search(r"Bull|rain\b", text_of(client.get(path)))
    for path in ("/bots/bull/", "/bots/bull/preview.png", "/seasons/season/preview.png"):
        assert client.get(path).status_code == 404
    run = season.entries.first().runs.get().pk
    for spelling in (run, f"{run:030}", f"+{run}", f"%20{run}", f"0_{run}", f"{run}.0"):
        for path in (f"/runs/{spelling}/", f"/api/v1/runs/{spelling}"):
            assert client.get(path).status_code == 404, path
    client.force_login(season.entries.first().bot.owner)
    assert "Bull" in text_of(client.get("/seasons/season/"))


def test_a_live_season_has_a_race_at_once_and_says_when_its_feed_stops(client, time_machine):
    [run] = going_live(trader())
    season, tape = run.entry.season, run.tape
    play(run, T0 + 30)
    time_machine.move_to(T0 + 30)
    Season.objects.update(closes=NOW + timedelta(9999), appeals_close=NOW + timedelta(9999))
    standings.refresh(season, season.live_starts)
    page = client.get("/seasons/season/")
    [line] = chart_in(page)["series"]
    assert (line["values"][0], line["values"][-1]) == (10_000, round(run.equity / 1e6, 2))
    assert 'hx-trigger="every' in page.text
    assert "feed has stopped" not in page.text
    assert "Ada" not in text_of(client.get(market_url(season)))
    assert len(chart_in(client.get(run.get_absolute_url()))["x"]) > 30

    time_machine.move_to(T0 + 100)
    assert feed_stopped_at(tape, NOW) is None
    assert "feed has stopped" in client.get("/seasons/season/").text


def test_visitors_share_a_refresh_and_a_builder_has_their_own(client, django_assert_num_queries):
    def refresh():
        return client.get("/seasons/season/", headers={"HX-Request": "true"}).text

    season = usual_season()
    first = refresh()
    with django_assert_num_queries(0):
        assert refresh() == first
    client.force_login(season.entries.first().bot.owner)
    assert "You are in with" in refresh()


def test_places_are_compared_with_the_end_of_yesterday(client, time_machine):
    season = usual_season()
    note_places()
    assert "since yesterday" not in client.get("/seasons/season/").text
    time_machine.shift(timedelta(days=1))
    bull = season.entries.get(bot__name="Bull")
    activate(bull, HOLDER.replace("OUTCOME", "no").replace("1000", "2000"), NOW)
    run_and_rank(season)
    note_places()
    page = text_of(client.get("/seasons/season/"))
    assert "Bear ▲ Up since yesterday by 1" in page
    assert "Bull ▼ Down since yesterday by 1" in page


def test_two_bots_or_two_versions_are_compared(client):
    season = usual_season()
    page = client.get("/seasons/season/compare/?bot=bull&bot=bear")
    assert [line["values"][-1] for line in chart_in(page)["series"]] == [10_570.58, 9_386.98]
    assert "Composite rank 1 2" in text_of(page)

    bull = season.entries.get(bot__name="Bull")
    activate(bull, HOLDER.replace("OUTCOME", "yes").replace("1000", "2000"), NOW)
    bull.versions.update(note="Secret plan")
    run_and_rank(season)
    client.force_login(bull.bot.owner)
    versions = client.get(f"/dashboard/entries/{bull.pk}/").text
    link = html.unescape(re.search(r'id="compare-versions" href="(.*?)"', versions)[1])
    assert "PnL +570.58 +1,141.16" in text_of(client.get(link))
    old, new = bull.runs.order_by("pk")
    link = f"/seasons/season/compare/?run={new.pk}&run={old.pk}"
    assert "PnL +1,141.16 +570.58" in text_of(client.get(link))
    # The page's own button asks for the same two runs again.
    chosen = re.findall(r'(?s)<select name="(\w+)".*?value="(\w+)" selected', client.get(link).text)
    assert chosen == [("run", str(new.pk)), ("run", str(old.pk))]
    assert "two different bots" in client.get("/seasons/season/compare/?bot=bull&bot=bull").text
    assert "Secret plan" in client.get(link).text
    client.logout()
    assert "Secret plan" not in client.get(link).text
    for query, status in [("", 200), ("bot=bull", 200), ("bot=%00", 404), ("run=²&run=1", 404)]:
        assert client.get(f"/seasons/season/compare/?{query}").status_code == status


def test_a_profile_has_daily_closes_and_a_picture_for_chats(client, settings):
    usual_season()
    Bot.objects.filter(name="Bear").update(name="熊 Łódź " * 5)
    page = client.get("/bots/bull/")
    assert "2027-01-16 10,570.58 +590.00 +5.91% 2027-01-15 9,980.58" in text_of(page)
    for path in ("/bots/bull/", "/bots/bear/", "/seasons/season/"):
        tags = dict(re.findall(r'og:(\w+)" content="(.*?)"', client.get(path).text))
        assert (tags["type"], tags["url"]) == ("website", settings.SITE_URL + path)
        image = tags["image"]
        png = client.get(image.removeprefix(settings.SITE_URL)).content
        assert Image.open(io.BytesIO(png)).size == (1200, 630)


def test_a_chain_season_has_a_race_and_a_comparison(client):
    season = venues.chain_season()
    ada, bo = venues.wallets(season, "Ada", "Bo")
    venues.value(ada, 500, 1_010)
    venues.trade(ada, bo, got=100.1)
    standings.refresh(season, NOW)
    assert chart_in(client.get("/seasons/chain/"))["series"][0]["values"] == [0, 10]
    assert "PnL +10.00 0.00" in text_of(client.get("/seasons/chain/compare/?bot=ada&bot=bo"))
    assert f"/entries/{ada.pk}/bundle.zip" in client.get("/bots/ada/").text
    assert "at 2.002 " in text_of(client.get(season.matches.get().get_absolute_url()))
    assert client.get("/seasons/chain/markets/").status_code == 404


def test_the_number_of_queries_does_not_grow_with_bots_or_markets(client):
    def counts(season):
        root = season.get_absolute_url()
        paths = [root, f"{root}markets/", market_url(season), f"{root}compare/?bot=bull&bot=bear"]
        paths += [f"{root}preview.png", f"/bots/bull/preview.png?season={season.slug}"]
        found = []
        for path in paths:
            while b"being added up" in client.get(path).content:
                pass
            caches["local"].clear()
            with CaptureQueriesContext(connection) as queries:
                assert client.get(path).status_code == 200
            found.append(len(queries))
        return found

    assert counts(played("small")) == counts(played("large", extra=2))
