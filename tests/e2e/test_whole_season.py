"""Short seasons on the real processes: web, clusters, recorder, hosts and PostgreSQL."""

import itertools
import os
import signal
import threading
import time
from datetime import timedelta
from pathlib import Path

import pytest
from django.db import connection
from django.utils import timezone

from arena.models import Run, Tape
from arena.runs.journals import journal_of
from ratings import standings
from ratings.appeals.models import Audit
from seasons.models import Phase, Season
from submissions.models import Flag, Version
from tests.arena.runs.support import (
    assert_rows_match_journal,
    clean_journal,
    entered,
    send,
    sly,
    subjects,
    trader,
)
from tests.support.deployment import children, deployed, descendants, is_running
from tests.support.polymarket import Polymarket
from tests.support.rows import make_entry, make_season
from tests.support.waiting import wait_for
from zorlek.site.jobs import dispatch
from zorlek.site.jobs.cluster import clusters

QUICK = {
    "ZORLEK_FEED_SEAL_SECONDS": "1",
    "ZORLEK_FEED_LEASE_SECONDS": "3",
    "ZORLEK_RUN_LEASE_S": "4",
}
EVERY_CALL = sly("return [Order.buy('rain', 1 + self.calls % 9)]", after=0)


@pytest.fixture
def venue():
    """A market whose price never rests."""
    done = threading.Event()

    def move():
        for step in itertools.count():
            if done.wait(0.25):
                return
            bid = 40 + step % 9
            venue.quote("rain", bid / 100, (bid + 2) / 100)

    with Polymarket() as venue:
        venue.add("rain", bid=0.40, ask=0.42)
        mover = threading.Thread(target=move)
        mover.start()
        yield venue
        done.set()
        mover.join()


def bring_forward(season, **seconds_from_now):
    now = timezone.now().replace(microsecond=0)
    dates = {name: now + timedelta(seconds=count) for name, count in seconds_from_now.items()}
    Season.objects.filter(pk=season.pk).update(**dates)
    season.refresh_from_db()


def test_three_bots_go_through_every_phase(on_postgres, venue, tmp_path):
    season = make_season(opens=timezone.now(), rules={"min_trading_days": 0})
    sources = {
        "Ada": trader(3),
        "Bo": EVERY_CALL,
        "Cy": sly("state.tick_at('rain', state.ts + 1)", after=0),
    }
    ada, bo, cy = entries = [make_entry(season, name) for name in sources]
    with deployed(
        tmp_path / "data", DATABASE_URL=on_postgres, **QUICK, **venue.environment
    ) as site:
        for entry, source in zip(entries, sources.values(), strict=True):
            dispatch.version_received(send(entry, source, timezone.now()))
        accepted = Version.objects.filter(status="accepted")
        wait_for(lambda: accepted.count() == 3, "the trials")
        assert season.phase(timezone.now()) == Phase.WINDOW

        bring_forward(season, window_closes=6, live_starts=20, closes=34, appeals_close=36)
        site.wait_for(cy.runs.filter(status="disqualified").exists, "Cy to fail the shakedown")
        mended = send(cy, trader(9), season.live_starts - timedelta(seconds=1))
        site.wait_for(lambda: getattr(standings.latest(season), "locked_at", None), "the close")
        audited = Audit.objects.exclude(finished_at=None)
        site.wait_for(lambda: audited.count() == 3, "the audits")
        site.wait_for(ada.awards.exists, "the season to be final")

        assert all(cluster.alive for cluster in clusters(timezone.now()))
        board = site.get(f"/seasons/{season.slug}/composite/").text
        assert all(f"/bots/{entry.bot.slug}/" in board for entry in entries)
        assert "Traceback" not in site.output

    assert season.phase(timezone.now()) == Phase.FINAL
    assert "Cy failed the shakedown of Season" in subjects(cy)
    assert cy.runs.get(counts=True).version == mended
    assert bo.runs.get(counts=True).fills > 0
    assert not Flag.objects.filter(kind="non_determinism").exists()
    assert len(standings.ranked(standings.latest(season), "composite")) == 3
    for run in Run.objects.filter(counts=True):
        assert (run.status, run.seed, run.lost) == ("finished", season.seed, 0)
        assert b"".join(journal_of(run)) == clean_journal(run)
        assert_rows_match_journal(run)


def point(link, target):
    """Swap a symbolic link in one step."""
    fresh = link.with_name("fresh")
    fresh.symlink_to(target)
    fresh.replace(link)


def holder(run):
    """The process id of the host that holds it, if one does."""
    return int(Run.objects.get(pk=run.pk).lease_owner.rpartition(":")[2] or 0)


def test_no_crash_of_ours_costs_a_bot_anything(on_postgres, postgres, venue, tmp_path, settings):
    disk, journal_disk = Path(settings.MEDIA_ROOT), tmp_path / "journals"
    for folder in (disk, journal_disk):
        folder.mkdir()
    point(disk / "journals", journal_disk)
    season = make_season(opens=timezone.now() - timedelta(days=1))
    for name, source in {"Ada": trader(3), "Bo": trader(20), "Cy": EVERY_CALL}.items():
        entered(season, name, source)
    bring_forward(season, window_closes=0, live_starts=0, closes=7200, appeals_close=7200)
    runs = Run.objects.order_by("pk")

    def all_bots_are_called_again():
        since = time.time()
        wait_for(lambda: runs.filter(reached_ts__gt=since).count() == 3, "the runs to pass now")
        calls = runs.last().calls
        wait_for(lambda: runs.last().calls > calls, "another call")

    environment = {"DATABASE_URL": on_postgres, **QUICK, **venue.environment}
    with deployed(tmp_path / "data", "--hosts", "2", **environment) as site:
        site.wait_for(lambda: runs.filter(calls__gt=0).count() == 3, "the season to go live")
        watched = runs.last()

        site.kill("recorder")
        all_bots_are_called_again()

        victim = wait_for(lambda: holder(watched), "a host")
        sandboxes = descendants(victim)
        site.kill({pid: name for name, pid in site.pids().items()}[victim])
        all_bots_are_called_again()
        assert sandboxes
        assert not any(map(is_running, sandboxes))

        # A host that only seems dead comes back believing that the run is still its own.
        frozen = wait_for(lambda: holder(watched), "a host")
        os.kill(frozen, signal.SIGSTOP)
        try:
            wait_for(lambda: holder(watched) not in (0, frozen), "the other host to take over")
        finally:
            os.kill(frozen, signal.SIGCONT)
        all_bots_are_called_again()

        site.kill("short", pid=children(site.pids()["short"])[0])

        postgres.kill()
        connection.close()
        postgres.start()
        all_bots_are_called_again()

        point(disk / "journals", os.devnull)
        wait_for(runs.filter(failure__contains="could not write").exists, "a journal write to fail")
        point(disk / "journals", journal_disk)
        all_bots_are_called_again()
        wait_for(lambda: not runs.exclude(failure="").exists(), "the failure to clear")

        now = timezone.now()
        site.wait_for(lambda: standings.latest(season).computed_at > now, "fresh standings")

    assert watched.attempt + 2 <= runs.last().attempt
    assert Tape.objects.get().sealed_ts >= runs.last().reached_ts
    assert not Flag.objects.filter(kind="non_determinism").exists()
    for run in runs:
        assert (run.status, run.lost) == ("running", 0)
        assert b"".join(journal_of(run)) == clean_journal(run)
        assert_rows_match_journal(run)
