from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.storage import default_storage
from hypothesis import given
from hypothesis import strategies as st

from arena import chat
from arena.models import Valuation
from arena.runs import progress
from arena.runs.journals import compact_journals, journal_of
from arena.runs.valuations import surplus, thin_valuations
from seasons.rules import DAY, HOUR
from submissions import conduct
from tests.arena.runs.support import (
    T0,
    advance,
    clean_journal,
    going_live,
    play,
    sitting_of,
    trader,
)
from tests.support.postgres import at_once
from tests.support.rows import make_entry, make_season
from zorlek.lib.errors import Refused


def at(ts):
    return datetime.fromtimestamp(ts, UTC)


@pytest.mark.sandbox
def test_compaction_changes_no_byte_under_a_reader_a_writer_or_a_twin(db):
    run, twin = going_live(trader(), trader())
    play(twin, T0 + 20)
    with sitting_of(run) as group:
        for ts in range(T0 + 20, T0 + 200, 20):
            advance(group, ts)
        run.refresh_from_db()
        before, reader = b"".join(journal_of(run)), journal_of(run)
        first_line = next(reader)

        compact_journals(at(T0 + HOUR - 1))
        assert run.segments.count() == 9
        compact_journals(at(T0 + HOUR))
        compact_journals(at(T0 + HOUR))
        assert run.segments.get().journal_hash == run.journal_hash
        assert first_line + b"".join(reader) == before
        advance(group, T0 + 250)

    folders = default_storage.listdir(f"journals/{run.pk}")[0]
    assert sum(len(default_storage.listdir(f"journals/{run.pk}/{f}")[1]) for f in folders) == 2
    assert b"".join(journal_of(play(run))) == b"".join(journal_of(play(twin))) == clean_journal(run)


@given(st.sets(st.integers(0, 3 * DAY // 600).map(lambda n: n * 600 + 599), min_size=1))
def test_thinning_keeps_the_start_each_hours_last_and_the_last_day(seconds):
    times = sorted(seconds)
    kept = sorted(seconds - surplus(times, times[-1]))
    assert kept[0] == times[0]
    assert {ts // HOUR: ts for ts in kept} == {ts // HOUR: ts for ts in times}
    day_ago = max([times[0], *(ts for ts in times if ts <= times[-1] - DAY)])
    assert {ts for ts in times if ts >= day_ago} <= set(kept)
    assert not surplus(kept, kept[-1])


def test_old_valuations_thin_to_hourly(db):
    season = make_season()
    entry = make_entry(season, "Ada")
    minutes = range(-1, 3 * DAY, 60)
    Valuation.objects.bulk_create(Valuation(entry=entry, ts=ts, value=1) for ts in minutes)
    thin_valuations(season.live_starts)
    old = entry.valuations.filter(ts__lt=DAY).order_by("ts").values_list("ts", flat=True)
    assert list(old) == list(range(-1, DAY, HOUR))
    assert entry.valuations.filter(ts__gte=2 * DAY).count() == 24 * 60


def test_a_chain_season_is_settled_as_far_as_its_slowest_ledger(db):
    season = make_season(format="chain")
    last_ts = int(season.closes.timestamp()) - 1
    assert progress.settled_through(season) is None
    ada, bo = make_entry(season, "Ada", address="A"), make_entry(season, "Bo", address="B")
    ada.valuations.create(ts=last_ts, value=1)
    bo.valuations.create(ts=last_ts - 60, value=1)
    assert (progress.settled_through(season), progress.is_complete(season)) == (last_ts - 60, False)
    bo.valuations.create(ts=last_ts, value=1)
    assert (progress.settled_through(season), progress.is_complete(season)) == (last_ts, True)


def test_a_chain_bot_posts_one_clean_line_a_minute(db):
    season = make_season(format="chain")
    entry, now = make_entry(season, "Ada", address="A"), season.live_starts
    assert chat.post(entry, " <b>gm\x00\x1b[2J\n", now).text == "<b>gm [2J"
    with pytest.raises(chat.TooSoon, match="in 1 seconds"):
        chat.post(entry, "again", now + timedelta(seconds=59))
    now += timedelta(seconds=60)
    for text, when in (("", now), ("x" * 281, now), ("late", season.closes)):
        with pytest.raises(Refused):
            chat.post(entry, text, when)
    assert chat.post(entry, "x" * 280, now)
    conduct.disqualify(entry, "copying", "A copy.", now)
    with pytest.raises(Refused, match="disqualified"):
        chat.post(entry, "unfair", now + timedelta(hours=1))


def test_lines_sent_together_make_one(on_postgres):
    season = make_season(format="chain")
    entry = make_entry(season, "Ada", address="A")
    moments = [season.live_starts + timedelta(seconds=n) for n in range(6)]
    at_once(*[lambda now=now: chat.post(entry, "gm", now) for now in moments])
    assert entry.chat.count() == 1
