from datetime import timedelta

import pytest
import time_machine
from django.core.cache import caches
from django.db import connection
from django.test.utils import CaptureQueriesContext

from arena.models import ChatLine, Run, Trade
from ratings import standings
from tests.submissions.checks.bots import BOT
from tests.support.rows import make_entry, make_season
from tests.support.versions import activate
from tests.zorlek.site.api.calling import read, signed

pytestmark = pytest.mark.sandbox


def test_a_stranger_can_follow_a_season_from_its_board_to_each_match(client, arena):
    with time_machine.travel(arena.closes):
        season = read(client, "/seasons/arena")
        assert (season["phase"], season["seed"]) == ("closed", str(arena.seed))
        best, worst = read(client, "/seasons/arena/boards/rating")["items"]
        assert (best["bot"], best["rank"], worst["name"]) == ("ada", 1, "<script>")
        division = read(client, f"/seasons/arena/boards/rating?division={best['division']}")
        assert division["items"] == [best]

        [run] = read(client, "/seasons/arena/runs?bot=ada")["items"]
        stored = Run.objects.get(pk=run["id"])
        assert run == read(client, f"/runs/{stored.pk}")
        assert (run["equity"], run["journal_hash"]) == (stored.equity, stored.journal_hash)
        assert read(client, f"/runs/{stored.pk}/fills")["items"][-1]["price"] == 421_000

        matches = read(client, "/seasons/arena/matches?bot=ada&opponent=script")["items"]
        assert len(matches) == best["wins"] + best["draws"] + best["losses"] > 0
        assert matches[0] == read(client, f"/matches/{matches[0]['id']}")
        assert read(client, "/bots/ada")["entries"][0]["team"] == ["ada-builder"]
        assert read(client, "/tapes?season=arena")["items"][0]["markets"][0]["market_id"] == "rain"


def test_a_hidden_tape_its_seed_and_what_would_show_them_wait_for_the_close(client, arena):
    run = Run.objects.get(entry__bot__slug="ada")
    owner, rival = (signed(entry.bot.owner) for entry in arena.entries.order_by("pk"))
    log = f"/api/v1/runs/{run.pk}/log"
    with time_machine.travel(arena.closes - timedelta(minutes=1)):
        assert read(client, "/seasons/arena")["seed"] is None
        [tape] = read(client, "/tapes")["items"]
        shown = {name for name, value in tape.items() if value}
        assert shown == {"season", "stage", "hidden", "sha256"}
        assert client.get(f"/api/v1/runs/{run.pk}/fills").status_code == 403
        assert client.get(log, headers=owner).status_code == 403
    with time_machine.travel(arena.closes):
        statuses = [client.get(log, headers=who).status_code for who in (owner, rival, None)]
        assert statuses == [200, 403, 401]


def test_what_a_maintainer_hid_stays_hidden(client, arena):
    assert read(client, "/seasons/arena/chat")["count"] > 0
    assert read(client, "/seasons/arena/matches")["items"][0]["message"] == "Yours?"
    ChatLine.objects.update(hidden=True)
    Trade.objects.update(message_hidden=True)
    assert read(client, "/seasons/arena/chat")["count"] == 0
    assert read(client, "/seasons/arena/matches")["items"][0]["message"] == ""


def test_pages_lead_through_a_list_with_as_many_queries_for_any_size(client, db):
    season = make_season()
    for number in range(7):
        entry = make_entry(season, f"Bot {number}")
        activate(entry, BOT)
        entry.valuations.create(ts=int(season.live_starts.timestamp()), value=number)
    standings.refresh(season, season.live_starts)
    page, seen = {"next": "/api/v1/bots?q=bot&limit=3"}, []
    while page["next"]:
        page = client.get(page["next"]).json()
        seen += [bot["slug"] for bot in page["items"]]
    assert seen == [f"bot-{number}" for number in range(7)]

    def queries(path):
        caches["local"].clear()
        with CaptureQueriesContext(connection) as captured:
            assert read(client, path)["count"] == 7
        return sum("requestcount" not in query["sql"] for query in captured)

    for path in ("/bots", "/seasons/season/entries", "/seasons/season/boards/pnl"):
        assert queries(f"{path}?limit=1") == queries(f"{path}?limit=7")


def test_every_failure_is_json_with_a_sentence(client, db):
    make_season()
    for path, status, words in (
        ("/seasons/nowhere", 404, "no season 'nowhere'"),
        ("/seasons/", 404, "last slash"),
        ("/seasons/season/boards/rating", 404, "no Rating board"),
        ("/seasons/season/boards/pnl?revision=3", 404, "no revision 3"),
        ("/seasons?limit=0", 422, "limit: "),
        ("/bots?q=%00", 422, "q: "),
        (f"/runs/{2**70}", 422, "run_id: "),
        ("/me", 401, "token"),
    ):
        response = client.get(f"/api/v1{path}")
        assert (response.status_code, words in response.json()["detail"]) == (status, True), path
    assert read(client, "/seasons/season/boards/pnl") == {"items": [], "count": 0, "next": None}


def test_the_rate_limit_ignores_a_forged_address_and_lifts_in_a_minute(client, arena, settings):
    settings.API_REQUESTS_PER_MINUTE = 3
    with time_machine.travel(arena.closes, tick=False) as clock:
        forged = ({"X-Forwarded-For": f"192.0.2.{number}"} for number in range(4))
        responses = [client.get("/api/v1/seasons", headers=headers) for headers in forged]
        assert [response.status_code for response in responses] == [200, 200, 200, 429]
        read(client, "/me", signed(arena.entries.first().bot.owner))
        clock.shift(int(responses[-1]["Retry-After"]))
        read(client, "/seasons")
