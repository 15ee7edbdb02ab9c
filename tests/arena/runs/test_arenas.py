from datetime import timedelta
from fractions import Fraction

import pytest

from arena.models import Run, Trade
from arena.runs import controls, progress
from arena.runs.claims import claim_group
from arena.runs.execution.recorded import run_next
from arena.runs.replays import replay
from arena.runs.schedule import schedule_runs
from arena.runs.versions import try_version
from arena.tape_store.attachment import attach_tape
from ratings import standings
from ratings.models import Match
from submissions import conduct
from tests.arena.runs.support import (
    T0,
    advance,
    assert_rows_match_journal,
    drifting_tape,
    going_live,
    negotiator,
    play,
    sitting_of,
)
from tests.support.rows import OPENS, make_entry, make_season, make_user
from tests.support.versions import entered, upload

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]

BOTS = (negotiator(0.05), negotiator(0.0), negotiator(-0.05))


def hashes(runs):
    return [Run.objects.get(pk=run.pk).journal_hash for run in runs]


def test_a_recorded_arena_runs_once_its_window_has_closed_and_every_upload_is_tried():
    season = make_season(format="arena", feed="recorded")
    attach_tape(season, drifting_tape())
    ada = entered(season, "Ada", BOTS[0])
    last_moment = season.window_closes - timedelta(microseconds=1)
    schedule_runs(last_moment)
    late = upload(make_entry(season, "Bo"), BOTS[2], last_moment)
    schedule_runs(season.window_closes)
    assert not Run.objects.exists()

    try_version(late)
    schedule_runs(season.window_closes)
    assert (run_next(), run_next()) == (season, None)
    assert progress.is_complete(season)
    assert progress.settled_through(season) == T0 + 299
    for run in Run.objects.all():
        assert_rows_match_journal(run)

    trade = Trade.objects.filter(kind="peer", entry=ada).first()
    assert (trade.side, trade.size, trade.message) == ("sell", 10, "Yours?")
    assert Fraction(trade.got_value) == Fraction(trade.price * 10, 10**6)
    assert Fraction(trade.gave_value) == Fraction(trade.gave[0]["mid"]) * 10
    assert ada.chat.count() == 5
    standings.refresh(season, season.closes)
    assert Match.objects.get(pk=trade.pk).score == 1


def test_a_desk_recovers_as_a_whole_to_the_journals_of_one_that_never_crashed():
    calm = going_live(*BOTS, slug="calm", format="arena", seed=7)
    rough = going_live(*BOTS, slug="rough", format="arena", seed=7)
    play(calm[0])
    for ts in (T0 + 32, T0 + 40, T0 + 41, T0 + 175, None):
        play(rough[1], ts)
    assert hashes(rough) == hashes(calm)
    assert Trade.objects.filter(kind="peer", season__slug="rough").count() > 10
    for run in rough:
        assert_rows_match_journal(run)


@pytest.mark.parametrize("crash", [False, True])
def test_a_reinstated_bot_catches_up_alone_and_trades_again(crash):
    ada, bo = going_live(*BOTS[:2], format="arena")
    maintainer = make_user("maintainer")
    with sitting_of(ada) as group:
        advance(group, T0 + 65)
        conduct.disqualify(bo.entry, "copying", "A copy.", OPENS, by=maintainer)
        advance(group, T0 + 200)
        conduct.reinstate(bo.entry, "No copy.", OPENS, by=maintainer)
        advance(group, T0 + (120 if crash else 299))
    if crash:
        play(ada)

    dealt = Trade.objects.filter(kind="peer").values_list("ts", flat=True)
    assert {ts <= T0 + 65 for ts in dealt} == {True, False}
    assert not dealt.filter(ts__range=(T0 + 66, T0 + 200))
    for run in (ada, bo):
        audit = replay(run)
        assert (audit.run.status, audit.run.calls, audit.differences) == ("finished", 300, [])
        assert (audit.mismatch, audit.divergence) == (None, None)
        assert_rows_match_journal(run)


def test_a_desk_is_held_and_paused_as_one(on_postgres):
    ada, bo, _ = going_live(*BOTS, format="arena")
    assert len(claim_group(bo)) == 3
    assert claim_group(ada) == []
    assert controls.pause(Run.objects.filter(pk=ada.pk)) == 3
    assert controls.resume(Run.objects.filter(pk=bo.pk)) == 3
    assert len(claim_group(ada)) == 3
