"""The rows that a venue would write, for seasons whose every figure a test chooses."""

from datetime import timedelta
from fractions import Fraction
from itertools import count

from arena.models import ChatLine, Flow, Run, Tape, Trade, Valuation
from ratings import standings
from seasons.rules import DAY, ONE
from submissions.models import Version
from tests.support.once import shared
from tests.support.rows import OPENS, make_entry, make_season

START = int((OPENS + timedelta(days=21)).timestamp())
DAY_ONE = START // DAY
NOW = OPENS + timedelta(days=60)
KEYS = count()


def chain_season(slug="chain", **fields):
    return make_season(slug, format="chain", **fields)


def start_of(season):
    return int(season.live_starts.timestamp())


def wallets(season, *names):
    entries = [make_entry(season, name, address=f"ADDRESS{next(KEYS)}") for name in names]
    for entry in entries:
        value(entry, -1, 1_000)
    return entries


def value(entry, second, units):
    ts = start_of(entry.season) + second
    Valuation.objects.update_or_create(entry=entry, ts=ts, defaults={"value": round(units * ONE)})


def reach(season, second):
    """Every entry's ledger gets to `second`, with no change in value."""
    for entry in season.entries.all():
        value(entry, second, entry.valuations.latest("ts").value / ONE)


def flow(entry, second, units):
    season = entry.season
    details = {"ts": start_of(season) + second, "kind": "deposit", "value": units * ONE}
    Flow.objects.create(season=season, entry=entry, source_key=str(next(KEYS)), **details)


def trade(entry, other, second=100, gave=100, got=101, **fields):
    """By default `entry` wins."""
    mid = None if got is None else str(Fraction(got) / 50)
    return Trade.objects.create(
        season=entry.season,
        source_key=str(next(KEYS)),
        kind="peer",
        ts=start_of(entry.season) + second,
        entry=entry,
        counterparty=other,
        gave=[{"asset": entry.season.unit, "amount": str(gave), "mid": "1", "source": "cash"}],
        got=[{"asset": "GEM", "amount": "50", "mid": mid, "source": "pool"}],
        gave_value=str(gave),
        got_value="" if got is None else str(got),
        **fields,
    )


def finished_run(season, name, closes, trading_days=None):
    """An entry whose counting run closed each day at these values, in whole units."""
    entry, start = make_entry(season, name), start_of(season)
    last = start + max(len(closes), 1) * DAY - 1
    span = {"first_ts": start, "last_ts": last, "sealed_ts": last}
    tape, _ = Tape.objects.get_or_create(season=season, defaults=span)
    version = Version.objects.create(
        entry=entry,
        sha256="0" * 64,
        uploaded_by=entry.bot.owner,
        received_at=OPENS,
        status="accepted",
    )
    Run.objects.create(
        entry=entry,
        version=version,
        tape=tape,
        counts=True,
        status="finished",
        seed=1,
        created_at=OPENS,
        reached_ts=last,
        closes=[round(close * ONE) for close in closes],
        trading_days=len(closes) if trading_days is None else trading_days,
    )
    Valuation.objects.bulk_create(
        Valuation(entry=entry, ts=start + day * DAY - 1, value=round(close * ONE))
        for day, close in enumerate([10_000, *closes])
    )
    return entry


def growing(rate, days=30):
    return [10_000 * (1 + rate) ** day for day in range(1, days + 1)]


def board(season, name, period="season"):
    """After a refresh, bot name to standing, in the board's order."""
    revision = standings.refresh(season, NOW)
    return {row.entry.bot.name: row for row in standings.rows(revision, name, period)}


@shared
def rated_arena():
    season = make_season("arena", format="arena", rules={"min_peer_trades": 3})
    names = {"Ann": 0.004, "<script>": 0.002, "=1+1": -0.001}
    ann, script, sum_ = (finished_run(season, name, growing(r)) for name, r in names.items())
    new = finished_run(season, "New", growing(0.001), trading_days=13)
    for day in range(3):
        trade(ann, script, day * DAY, message="<b>deal</b>")
        trade(script, sum_, day * DAY)
    trade(new, ann, 29 * DAY, gave=10_000, got="10024.9999")
    ChatLine.objects.create(season=season, entry=new, ts=START, text="<i>hello</i>")
    ChatLine.objects.create(season=season, entry=ann, ts=START, text="rude", hidden=True)
    standings.refresh(season, NOW)
    return season
