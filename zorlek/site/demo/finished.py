"""The demo's finished tournament: audited, with one appeal upheld and one still open."""

import hashlib
import json
from datetime import datetime, timedelta
from decimal import Decimal

from django.contrib.auth.models import User

from arena.runs.screening import screen_season_runs
from arena.tape.block import TapeSource
from arena.tape.simulator import simulate
from arena.tape_store.attachment import attach_tape
from arena.tape_store.chunks import StoredTape
from ratings.appeals import closing, filing, panels, replays
from ratings.appeals.models import Appeal, Audit, Remedy, Seat
from ratings.appeals.prizes.payouts import set_address
from ratings.appeals.prizes.polygon import checksummed
from seasons.presets import PRESETS
from seasons.rules import HOUR, ONE, Rules
from submissions.checks.zips import zip_files
from submissions.models import Entry, Reason
from submissions.screening import screen_season
from submissions.starters import STARTERS
from zorlek.site.demo.entrants import enter_bot, run_season

DAYS = 32
# Simulated prices stray from their fair value for about an hour, which a short memory can catch.
TUNED: dict[str, float] = {"tick_interval": 1200, "memory": 5400, "dip": 0.005, "stake": 0.06}
# Echo has Dip's settings, so the two really do send the same orders.
BOTS: dict[str, tuple[str, dict[str, float]]] = {
    "Dip": ("dip", TUNED),
    "Echo": ("dip", TUNED),
    "Nimble": ("dip", {"tick_interval": 900, "memory": 3600, "dip": 0.005, "stake": 0.08}),
    "Trend": ("trend", {}),
    "Favourite": ("favourite", {}),
}
ALMANAC = """\
import json
from pathlib import Path

from zorlek.sdk import Order


class Almanac:
    tick_interval = 3600
    weights = json.loads(Path("weights.json").read_text())

    def on_tick(self, state):
        for market_id, tick in state.ticks.items():
            later = self.weights.get(market_id, {}).get(str(state.ts // 3600 + 24))
            held = state.position(market_id)
            if later is not None and later > tick.ask + 0.03 and held.yes < 2000:
                return [Order.buy(market_id, 500)]
            if later is not None and later < tick.bid - 0.03 and held.no < 2000:
                return [Order.buy(market_id, 500, outcome="no")]
"""


def build(now: datetime, maintainer: User) -> None:
    """The window for appeals has ended, so the maintainer's vote makes the results final."""
    season = PRESETS["class"].season(
        now - timedelta(days=23),
        slug="cup",
        name="Prize Cup",
        description="A finished tournament, with staged appeals and make-believe prizes.",
        prize_pool=Decimal(10_000),
        sponsor="nobody: this is a demo",
        seed=0,
        settings=Rules.preset("realistic", {"min_prize_score": 45}).to_json(),
    )
    season.save()
    tape = attach_tape(season, simulate(DAYS, seed=1, pace=120))
    packages = {name: STARTERS[kind].package(**tuning) for name, (kind, tuning) in BOTS.items()}
    packages["Almanac"] = _almanac(StoredTape(tape))
    entries = {
        name: enter_bot(season, name, package, season.window_opens)
        for name, package in packages.items()
    }
    for name, entry in entries.items():
        made_up = checksummed(hashlib.sha256(name.encode()).hexdigest())
        set_address(entry, entry.bot.owner, made_up, season.window_closes)
    run_season(season, season.window_closes)
    screen_season(season, season.closes)
    screen_season_runs(season, season.closes)
    closing.review(season, season.closes)
    _stage_appeals(entries, maintainer, season.closes + timedelta(days=6))


def _almanac(tape: TapeSource) -> bytes:
    """A bot that really cheats: its "weights" are the hidden tape's price in each hour."""
    names = list(tape.markets)
    prices: dict[str, dict[int, float]] = {name: {} for name in names}
    for block in tape.blocks():
        rows = zip(block.ts.tolist(), block.market.tolist(), block.mark.tolist(), strict=True)
        for ts, market, mark in rows:
            prices[names[market]][ts // HOUR] = mark / ONE
    return zip_files({"bot.py": ALMANAC, "weights.json": json.dumps(prices)})


def _stage_appeals(entries: dict[str, Entry], maintainer: User, now: datetime) -> None:
    first, second = (User.objects.create_user(f"demo-verifier-{number}") for number in (1, 2))

    def appeal(against: str, by: str, reason: str, grounds: str) -> Appeal:
        builder = entries[by].bot.owner
        filed = filing.file_appeal(
            entries[against], builder, Remedy.DISQUALIFY, grounds, now, reason=reason
        )
        for place, member in zip(Seat.Place, (first, second, maintainer), strict=True):
            panels.seat(filed, place, member, maintainer, now)
        return filed

    foresight = appeal(
        "Almanac",
        "Trend",
        Reason.PRIVATE_DATA,
        "Its run page shows it buying before one jump after another. Please look at its package.",
    )
    twins = appeal(
        "Echo",
        "Dip",
        Reason.COPYING,
        "Echo has the same journal hash as my bot, so every one of its orders is the same as mine.",
    )
    for pk in Audit.objects.filter(entry__in=entries.values()).values_list("pk", flat=True):
        replays.perform(pk, lambda: now)

    for case, member, uphold, reason in (
        (foresight, first, True, "Nothing in the tape so far explains the timing of its orders."),
        (foresight, second, True, "The replay repeats, so whatever it knew was in its package."),
        (foresight, maintainer, True, "Its weights file is the hidden tape's price in each hour."),
        (twins, first, True, "The same order stream as another entry is copying, by the rules."),
        (twins, second, False, "Both are a starter bot, and anyone may copy those."),
    ):
        panels.cast(case, member, uphold, reason, now + timedelta(hours=3))
