"""Nothing of the hidden part is on any page, file or reply before the close."""

import re
from collections import deque

import pytest
import time_machine

from arena.tape.block import MarketInfo
from arena.tape.memory import tape_of
from arena.tape_store.attachment import attach_tape
from seasons.rules import DAY
from tests.ratings.appeals.cups import api, signed_in
from tests.support.versions import entered
from tests.zorlek.site.organising.organising import T0, days, work

pytestmark = pytest.mark.sandbox

SECRETS = re.compile(
    rf"zanzibar|0\.4321|432100|2020-09-2|Sep\w* 2020|{T0 // 10**6 + 1}\d{{6}}\b", re.I
)
# It passes on what it sees by every means that a bot has.
TELLTALE = """
from zorlek.sdk import Order

class Telltale:
    tick_interval = 3600

    def on_tick(self, state):
        tick = next(iter(state.ticks.values()))
        seen = f"{tick.market_id} {tick.bid} {state.ts}"
        print(seen)
        state.plot(tick.market_id, tick.bid)
        if "z" in tick.market_id and state.ts % 86_400 > 40_000:
            DEED
        return [Order.buy(tick.market_id, 100), Order.buy(seen, 1), Order.sell(tick.market_id, 9e6)]
"""
DEEDS = {
    "Quiet": "pass",
    "Raiser": "raise type(tick.market_id, (Exception,), {})(seen)",
    "Writer": "open('/' + seen, 'w')",
    "Peeker": "state.tick_at(tick.market_id, state.ts + 1)",
}


def crawl(client, addresses):
    """Each page of the season, its bots and its runs that links lead to, with its text."""
    queue, seen = deque(addresses), set(addresses)
    while queue:
        response = client.get(address := queue.popleft())
        text = response.getvalue().decode(errors="replace")
        yield address, text
        for link in re.findall(r'href="(/(?:seasons|runs|bots|dashboard)/[^"?#]*)', text):
            if link not in seen:
                seen.add(link)
                queue.append(link)


@pytest.mark.django_db
def test_nothing_of_the_hidden_tape_shows_before_the_close(opened):
    season = opened("class", 14.5, settings={"min_trading_days": 0})
    first_ts = T0 + 12 * DAY
    row = {"ts": first_ts, "market_id": "zanzibar", "bid": 0.4321, "ask": 0.44}
    markets = {"zanzibar": MarketInfo("Will Zanzibar win?")}
    attach_tape(season, tape_of([row], last_ts=first_ts + 2 * DAY - 1, markets=markets))
    attach_tape(season, days(0.1, first_ts=T0 - 100 * DAY), "feedback")
    entries = [entered(season, name, TELLTALE.replace("DEED", DEEDS[name])) for name in DEEDS]
    user = entries[0].bot.owner
    work(season)

    def leaks():
        found = {}
        for entry in entries:
            owner, run = entry.bot.owner, entry.runs.get(counts=True)
            files = [
                f"/runs/{run.pk}/{name}" for name in ("", "fills.csv", "log.txt", "bundle.zip")
            ]
            client = signed_in(owner)
            if owner == user:
                found |= crawl(client, ["/", "/status/", "/seasons/class/hashes.json", *files])
            own = [*files, "/dashboard/notices/", f"/dashboard/entries/{entry.pk}/"]
            found |= {
                f"{owner} {a}": client.get(a).getvalue().decode(errors="replace") for a in own
            }
            found |= {
                p: api(owner, "get", p).text
                for p in (f"/runs/{run.pk}/log", f"/runs/{run.pk}/fills")
            }
        for reply in ("", "/runs", "/boards/composite", "/boards/pnl", "/revisions", "/hashes"):
            found[reply] = api(user, "get", f"/seasons/class{reply}").text
        found["tapes"] = api(user, "get", "/tapes").text
        return {
            address: text[max(0, match.start() - 60) : match.end() + 20]
            for address, text in found.items()
            if (match := SECRETS.search(text))
        }

    assert leaks() == {}
    run = entries[0].runs.get(counts=True)
    assert "shown at the close" in signed_in(user).get(run.get_absolute_url()).text
    with time_machine.travel(season.closes):
        assert SECRETS.search(signed_in(user).get(run.get_absolute_url()).text)
