"""What a maintainer does in the admin, and the jobs that follow."""

from datetime import timedelta
from html import unescape

from django.utils import timezone

from arena.pending_tapes.changes import propose_tape
from arena.runs.execution.recorded import run_next
from arena.runs.schedule import schedule_runs
from arena.runs.versions import try_next
from arena.tape.memory import tape_of
from ratings import standings
from ratings.appeals import closing, replays
from ratings.appeals.models import Audit
from seasons.rules import DAY
from tests.support.versions import upload

T0 = 1_600_041_600  # 2020-09-14
HOUR = timedelta(hours=1)
BUYER = """
from zorlek.sdk import Order

class Buyer:
    tick_interval = 3600

    def on_tick(self, state):
        return [Order.buy(next(iter(state.ticks)), SIZE)]
"""


def buyer(size):
    return BUYER.replace("SIZE", str(size))


def days(*trends, market="rain", first_ts=T0):
    """A tape with a day for each trend: the price's move in that day."""
    rows, price = [], 0.5
    for day, trend in enumerate(trends):
        for hour in range(0, 24, 4):
            bid = round(price := price + trend / 6, 4)
            ts = first_ts + day * DAY + hour * 3600
            rows.append({"ts": ts, "market_id": market, "bid": bid, "ask": round(bid + 0.002, 4)})
    return tape_of(rows, last_ts=first_ts + len(trends) * DAY - 1)


def upload_and_run(entry, source, now=None):
    entry.refresh_from_db()
    now = now or timezone.now()
    version = upload(entry, source, now)
    work(entry.season, now)
    entry.refresh_from_db()
    return version


def work(season, now=None):
    """Everything that the clusters would do by `now`."""
    now = now or timezone.now()
    while try_next(now):
        pass
    schedule_runs(now)
    while run_next(now):
        pass
    season.refresh_from_db()
    standings.refresh(season, now)
    closing.review(season, now)
    for pk in Audit.objects.filter(finished_at=None).values_list("pk", flat=True):
        replays.perform(pk, lambda: now)
    closing.review(season, now)


def ranks(season):
    rows = standings.rows(standings.latest(season), "composite")
    return {row.entry.bot.name: row.rank for row in rows}


def said(response):
    return unescape(response.text)


def tool(client, season, action, page="tools", **fields):
    data = {f"{action}-{name}": value for name, value in fields.items()} | {"action": action}
    response = client.post(f"/admin/seasons/season/{season.pk}/{page}/", data, follow=True)
    season.refresh_from_db()
    return said(response)


def confirm(client, season, source=None, **fields):
    pending = propose_tape(season, source, "A tape") if source else season.pending_tape
    address = f"/admin/arena/tape/pending/{pending.pk}/"
    response = client.post(address, {"action": "confirm"} | fields, follow=True)
    season.refresh_from_db()
    return said(response)


def on_entries(client, action, entry, **fields):
    data = {"action": action, "_selected_action": [entry.pk], "confirm": "1"} | fields
    response = client.post("/admin/submissions/entry/", data, follow=True)
    entry.refresh_from_db()
    return said(response)


def change(client, season, **fields):
    url = f"/admin/seasons/season/{season.pk}/change/"
    form = client.get(url).context["adminform"].form
    shown = {field.name: field.value() for field in form if field.value() is not None}
    response = client.post(url, shown | fields)
    season.refresh_from_db()
    return response
