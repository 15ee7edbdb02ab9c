"""A made-up arena of any size, in a database of its own. Importing this sets Django up."""

# ruff: noqa: E402

import atexit
import os
import shutil
import tempfile
from datetime import UTC, datetime, timedelta

import django
import numpy as np

os.environ["ZORLEK_DATA_DIR"] = tempfile.mkdtemp(prefix="zorlek-benchmark-")
os.environ["DJANGO_SETTINGS_MODULE"] = "zorlek.settings"
for name in ("DATABASE_URL", "ZORLEK_STORE_DIR", "ZORLEK_SITE_URL"):
    os.environ.pop(name, None)
atexit.register(shutil.rmtree, os.environ["ZORLEK_DATA_DIR"], ignore_errors=True)
django.setup()

from django.contrib.auth.models import User
from django.core.management import call_command

from arena.models import Run, Tape, Trade, Valuation
from ratings.scoring.glicko2 import Games
from seasons.models import Season
from seasons.rules import DAY, ONE
from submissions.models import Bot, Entry, Version

STARTS = datetime(2026, 1, 1, tzinfo=UTC)
FIRST_TS = int(STARTS.timestamp())


def games(bots: int, count: int) -> Games:
    """Seeded pairings, in which the more skilled bot usually wins."""
    rng = np.random.default_rng(0)
    skill = rng.normal(0, 1, bots)
    a = rng.integers(bots, size=count)
    b = (a + rng.integers(1, bots, size=count)) % bots
    lead = skill[a] - skill[b] + rng.normal(0, 1, count)
    return Games(a, b, np.select([lead > 0.25, lead < -0.25], [1.0, 0.0], 0.5))


def arena(bots: int, days: int, matches: int, match_days: int) -> Season:
    """Runs of `days` days, and peer trades over the last `match_days`, none of them judged."""
    call_command("migrate", verbosity=0)
    closes = STARTS + timedelta(days=days)
    season = Season.objects.create(
        slug="crowd",
        name="Crowd",
        format="arena",
        simulated=True,
        window_opens=STARTS - timedelta(days=14),
        window_closes=STARTS,
        live_starts=STARTS,
        closes=closes,
        appeals_close=closes,
    )
    entries = _entries(season, bots, days)
    start, span = FIRST_TS + (days - match_days) * DAY, match_days * DAY
    played = zip(*(column.tolist() for column in games(bots, matches)), strict=True)
    Trade.objects.bulk_create(
        Trade(
            season=season,
            source_key=str(number),
            kind="peer",
            ts=start + number * span // matches,
            entry=entries[a],
            counterparty=entries[b],
            gave_value="52.35",
            got_value=f"{51.35 + 2 * score:.2f}",
        )
        for number, (a, b, score) in enumerate(played)
    )
    return season


def _entries(season: Season, count: int, days: int) -> list[Entry]:
    owner, last_ts = User.objects.create(username="crowd"), FIRST_TS + days * DAY - 1
    tape = Tape.objects.create(season=season, first_ts=FIRST_TS, last_ts=last_ts, sealed_ts=last_ts)
    bots = Bot.objects.bulk_create(
        Bot(slug=f"bot-{n}", name=f"Bot {n}", owner=owner, created_at=STARTS) for n in range(count)
    )
    entries = Entry.objects.bulk_create(
        Entry(season=season, bot=bot, created_at=STARTS) for bot in bots
    )
    versions = Version.objects.bulk_create(
        Version(entry=entry, uploaded_by=owner, received_at=STARTS, status="accepted")
        for entry in entries
    )
    returns = np.random.default_rng(1).normal(0.001, 0.01, (count, days))
    closes = (10_000 * ONE * np.cumprod(1 + returns, axis=1)).astype(int).tolist()
    shared = {"tape": tape, "seed": 0, "created_at": STARTS, "reached_ts": last_ts}
    Run.objects.bulk_create(
        Run(
            entry=version.entry,
            version=version,
            counts=True,
            status="finished",
            closes=own,
            trading_days=days,
            **shared,
        )
        for version, own in zip(versions, closes, strict=True)
    )
    Valuation.objects.bulk_create(
        Valuation(entry=entry, ts=FIRST_TS + day * DAY - 1, value=value)
        for entry, own in zip(entries, closes, strict=True)
        for day, value in enumerate([10_000 * ONE, *own])
    )
    return entries
