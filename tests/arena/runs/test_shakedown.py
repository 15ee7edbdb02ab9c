from datetime import timedelta

import pytest

from arena.models import ChatLine, Run, ShakedownReplay, Trade, Valuation
from arena.runs import progress
from arena.runs.schedule import schedule_runs
from arena.runs.shakedown import replay_next
from arena.runs.versions import confirm, try_version
from arena.tape_store.attachment import attach_tape
from submissions.models import Disqualification
from tests.arena.runs.support import (
    GAMBLER,
    PEEKER,
    T0,
    advance,
    drifting_tape,
    negotiator,
    play,
    sitting_of,
    sly,
    subjects,
    trader,
    upload_and_try,
)
from tests.support.rows import make_season
from tests.support.versions import entered, upload
from zorlek.lib.errors import Refused

pytestmark = [pytest.mark.django_db, pytest.mark.sandbox]


def season_with_tapes(**fields):
    season = make_season(**fields)
    attach_tape(season, drifting_tape(), "shakedown")
    attach_tape(season, drifting_tape(first_ts=T0 + 300))
    return season


def shake_down(season):
    """Everything that is due up to the live start."""
    schedule_runs(season.window_closes)
    while run := Run.objects.filter(status__in=Run.ACTIVE, tape__stage="shakedown").first():
        play(run)
    schedule_runs(season.window_closes)
    while replay_next(season.window_closes):
        pass
    schedule_runs(season.live_starts)


def live_bots():
    return sorted(Run.objects.filter(counts=True).values_list("entry__bot__name", flat=True))


def test_a_shakedown_counts_for_nothing_and_hides_the_seasons_seed():
    season = season_with_tapes(format="arena")
    entered(season, "Ada", negotiator(0.05))
    entered(season, "Bo", negotiator(0))
    schedule_runs(season.window_closes - timedelta(seconds=1))
    assert not Run.objects.exists()

    shake_down(season)
    assert live_bots() == ["Ada", "Bo"]
    [seed] = {run.seed for run in Run.objects.filter(counts=False, fills__gt=1)}
    assert seed != season.seed == Run.objects.filter(counts=True).first().seed
    for rows in (Valuation.objects, ChatLine.objects, Trade.objects.filter(kind="peer")):
        assert not rows.exists()


def test_a_bot_that_would_be_disqualified_does_not_go_live():
    season = season_with_tapes()
    entered(season, "Ada", trader())
    peeker, gambler = entered(season, "Bo", PEEKER), entered(season, "Cy", GAMBLER)
    shake_down(season)
    assert live_bots() == ["Ada"]
    assert [peeker.runs.get().reason, gambler.runs.get().reason] == ["lookahead", "non_determinism"]
    assert subjects(gambler) == ["Cy failed the shakedown of Season"]
    assert not Disqualification.objects.exists()
    play(Run.objects.get(counts=True))
    assert progress.is_complete(season)


def test_a_slow_bots_replay_ends_in_time_and_it_goes_live(settings, monkeypatch):
    settings.SHAKEDOWN_REPLAY_S = 0
    monkeypatch.setattr("arena.engine.replay.replay._REPORT_EVERY_S", -1)
    season = season_with_tapes()
    entered(season, "Ada", sly("return [Order.buy('rain', 1 + os.urandom(1)[0])]", after=200))
    shake_down(season)
    assert live_bots() == ["Ada"]  # it was stopped before the calls that would not repeat


def test_no_bot_goes_live_before_its_replay_and_none_loses_a_second_by_waiting():
    season = season_with_tapes()
    entry = entered(season, "Ada", trader())
    schedule_runs(season.window_closes)
    play(entry.runs.get())
    schedule_runs(season.closes)
    assert (live_bots(), progress.is_complete(season)) == ([], False)
    assert replay_next()
    schedule_runs(season.closes)
    assert play(entry.runs.get(counts=True)).calls == 300


def test_the_halfway_replay_stops_a_bot_while_it_can_still_be_replaced():
    season = season_with_tapes()
    entry = entered(season, "Ada", GAMBLER)
    schedule_runs(season.window_closes)
    with sitting_of(entry.runs.get()) as group:
        advance(group, T0 + 100)
        schedule_runs(season.window_closes)
        assert not ShakedownReplay.objects.exists()
        advance(group, T0 + 160)
        schedule_runs(season.window_closes)
        assert replay_next(season.window_closes)
        advance(group, T0 + 200)
    run = entry.runs.get()
    assert (run.status, run.reason, run.reached_ts) == ("disqualified", "non_determinism", T0 + 160)
    assert "unless you replace it" in entry.members.get().user.notices.get().body


def test_a_replay_that_differs_after_an_upgrade_does_not_fail_the_shakedown():
    season = season_with_tapes()
    entry = entered(season, "Ada", GAMBLER)
    schedule_runs(season.window_closes)
    play(entry.runs.get())
    entry.runs.update(release="0.1.1")
    schedule_runs(season.window_closes)
    assert replay_next(season.window_closes)
    schedule_runs(season.live_starts)
    assert entry.runs.filter(counts=True).exists()
    assert not entry.flags.exists()


@pytest.mark.parametrize("format", ["tournament", "arena"])
def test_a_replacement_at_the_last_moment_is_shaken_down_and_goes_live(format):
    season = season_with_tapes(format=format)
    honest, peeker = entered(season, "Ada", trader()), entered(season, "Bo", PEEKER)
    schedule_runs(season.window_closes)
    play(peeker.runs.get())
    last_moment = season.live_starts - timedelta(microseconds=1)
    with pytest.raises(Refused):
        upload(honest, trader(9), last_moment)
    peeker.refresh_from_db()
    mended = upload(peeker, trader(9), last_moment)

    shake_down(season)
    # A tournament's bots do not wait for each other. An arena's start together.
    assert live_bots() == (["Ada"] if format == "tournament" else [])
    try_version(mended)
    shake_down(season)
    assert live_bots() == ["Ada", "Bo"]
    assert peeker.runs.get(counts=True).version == mended


@pytest.mark.parametrize(("format", "confirms"), [("arena", True), ("tournament", False)])
def test_a_shakedown_waits_for_an_upload_that_can_still_be_confirmed(format, confirms):
    season = season_with_tapes(format=format)
    entered(season, "Ada", trader())
    entry = entered(season, "Bo", trader())
    entry.versions.update(placed_orders=True)
    good, deadline = entry.active_version, season.window_closes
    forgetful = trader().replace("return [", "orders = [")
    slip = upload_and_try(entry, forgetful, deadline - timedelta(minutes=1))
    schedule_runs(deadline)
    started = list(Run.objects.values_list("entry__bot__name", flat=True))
    assert started == ([] if format == "arena" else ["Ada"])

    if confirms:
        confirm(slip, entry.bot.owner, deadline + timedelta(minutes=30))
    schedule_runs(deadline + timedelta(minutes=30 if confirms else 59))
    assert len(set(Run.objects.values_list("desk", flat=True))) == 1
    shake_down(season)
    assert live_bots() == ["Ada", "Bo"]
    assert [run.version for run in entry.runs.all()] == [slip if confirms else good] * 2


def test_code_cannot_change_once_its_run_counts():
    season = make_season(feed="recorded")
    attach_tape(season, drifting_tape())
    entry = entered(season, "Ada", trader())
    first = entry.active_version
    schedule_runs(season.window_closes)
    with pytest.raises(Refused, match="has begun the run that counts"):
        upload_and_try(entry, trader(9), season.window_closes - timedelta(microseconds=1))
    schedule_runs(season.window_closes)
    assert entry.active_version == entry.runs.get().version == first
