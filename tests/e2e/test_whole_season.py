"""A short season on the real processes: web, clusters, recorder, hosts and PostgreSQL."""

from datetime import timedelta

import pytest
from django.utils import timezone

from arena.models import Run
from arena.runs.journals import journal_of
from ratings import standings
from ratings.appeals.models import Audit
from seasons.models import Phase
from submissions.models import Flag, Version
from tests.arena.runs.support import assert_rows_match_journal, clean_journal, sly, subjects, trader
from tests.support.chaos import EVERY_CALL, QUICK, bring_forward, restless_venue
from tests.support.deployment import deployed
from tests.support.rows import make_entry, make_season
from tests.support.versions import upload
from tests.support.waiting import wait_for
from zorlek.site.jobs import dispatch
from zorlek.site.operations.clusters import clusters


@pytest.fixture
def venue():
    with restless_venue() as venue:
        yield venue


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
            dispatch.version_received(upload(entry, source, timezone.now()))
        accepted = Version.objects.filter(status="accepted")
        wait_for(lambda: accepted.count() == 3, "the trials")
        assert season.phase(timezone.now()) == Phase.WINDOW

        bring_forward(season, window_closes=6, live_starts=20, closes=34, appeals_close=36)
        site.wait_for(cy.runs.filter(status="disqualified").exists, "Cy to fail the shakedown")
        cy.refresh_from_db()
        mended = upload(cy, trader(9), season.live_starts - timedelta(seconds=1))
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
