from xml.etree import ElementTree

import pytest
from django.db import IntegrityError, transaction

from arena.models import Run, Trade
from ratings import jobs, matches, standings
from ratings.awards import art, grants
from ratings.models import Award, Revision, Standing
from ratings.templatetags.ratings import visible_changes
from submissions.conduct import disqualify, reinstate
from submissions.models import Entry
from tests.ratings.venues import NOW, board, chain_season, finished_run, growing, trade, wallets
from tests.support.rows import make_entry, make_season
from zorlek.lib.errors import Refused


@pytest.fixture
def season(db):
    return tournament()


def tournament(**fields):
    season = make_season(**fields)
    for name, rate in [("Ann", 0.004), ("Bob", 0.003), ("Cy", 0.002), ("Di", 0.001)]:
        finished_run(season, name, growing(rate))
    return season


def entry(name):
    return Entry.objects.get(bot__name=name)


def held(season):
    grants.grant(season, NOW)
    awards = Award.objects.filter(entry__season=season, revoked_at=None)
    return sorted(awards.values_list("entry__bot__name", "kind"))


def test_equal_bots_share_a_rank_and_the_next_is_skipped(season):
    finished_run(season, "Bea", growing(0.003))
    ranks = [(name, row.rank) for name, row in board(season, "composite").items()]
    assert ranks == [("Ann", 1), ("Bea", 2), ("Bob", 2), ("Cy", 4), ("Di", 5)]


def test_a_rank_takes_thirty_trading_days_and_no_disqualification(season):
    finished_run(season, "Short", growing(0.02), trading_days=29)
    make_entry(season, "Never ran")
    disqualify(entry("Ann"), "lookahead", "It asked for a later tick.", NOW)
    rows = board(season, "composite")
    assert [(name, row.status, row.rank) for name, row in rows.items()] == [
        ("Bob", "ranked", 1),
        ("Cy", "ranked", 2),
        ("Di", "ranked", 3),
        ("Short", "unranked", None),
        ("Ann", "disqualified", None),
    ]
    assert (rows["Cy"].luck_best, rows["Cy"].luck_worst) == (2, 2)
    assert rows["Short"].composite.total == rows["Short"].score > rows["Bob"].score


def test_luck_is_judged_among_the_boards_entries_and_changes_no_rank(season, client):
    Run.objects.filter(entry=entry("Ann")).update(luck_t=2.0, luck_events=50)
    Run.objects.filter(entry=entry("Bob")).update(luck_t=4.0, luck_events=50)
    rows = board(season, "composite")
    assert [(row.rank, row.luck_verdict) for row in rows.values()][:3] == [
        (1, "could be luck"),
        (2, "unlikely to be luck"),
        (3, None),
    ]
    assert rows["Ann"].luck_chance == pytest.approx(1 - 0.97725**4, abs=1e-4)
    for path in (f"/seasons/{season.slug}/composite/", "/bots/ann/"):
        assert "the best of 4 bots with no edge" in client.get(path).text
    listed = client.get(f"/api/v1/seasons/{season.slug}/boards/composite").json()["items"]
    assert (listed[1]["luck_t"], listed[1]["luck_tries"]) == (4, 4)


def test_a_bot_that_lost_everything_ranks_last_and_keeps_the_luck_ranges(season):
    finished_run(season, "Bust", [5_000] + [0] * 29)
    row = board(season, "composite")["Bust"]
    assert (row.score, row.rank, row.luck_best) == (0, 5, 5)


def test_locked_standings_ignore_later_events_until_a_revision(season):
    first = standings.lock(season, NOW)
    assert not standings.is_outdated(season)
    disqualify(entry("Cy"), "copying", "Copied.", NOW)
    jobs.refresh_standings(NOW)
    assert standings.refresh(season, NOW).stamp == standings.lock(season, NOW).stamp == first.stamp
    assert standings.is_outdated(season)

    second = standings.revise(season, "Cy copied.", NOW)
    assert (second.number, second.locked_at, standings.is_outdated(season)) == (2, NOW, False)
    assert [row.entry.bot.name for row in standings.ranked(first, "pnl")] == [
        "Ann",
        "Bob",
        "Cy",
        "Di",
    ]
    moved = [
        (c["board"], c["name"], c["before"]["rank"], c["after"]["rank"]) for c in second.changes
    ]
    assert moved == [
        ("composite", "Di", 4, 3),
        ("composite", "Cy", 3, None),
        ("pnl", "Di", 4, 3),
        ("pnl", "Cy", 3, None),
    ]


def test_a_revision_needs_a_lock_and_a_reason(season):
    with pytest.raises(Refused, match="not locked"):
        standings.revise(season, "Because.", NOW)
    standings.lock(season, NOW)
    with pytest.raises(Refused, match="written reason"):
        standings.revise(season, "", NOW)


def test_the_lock_rates_an_unfinished_last_day_and_a_void_outdates_it(db):
    season = chain_season(rules={"min_peer_trades": 1})
    trade(*wallets(season, "Ann", "Bob"))
    assert standings.ranked(standings.lock(season, NOW), "rating")[0].rating > 1600
    matches.void(Trade.objects.all(), "Staged.", NOW)
    assert standings.is_outdated(season)
    revised = standings.revise(season, "Staged.", NOW)
    assert [row.rating for row in standings.rows(revised, "rating")] == [1500, 1500]


def assert_edits_are_refused(season, *more):
    locked = standings.lock(season, NOW)
    row = {"board": "rating", "entry": entry("Di"), "position": 1, "progress": 0, "needed": 0}
    edits = [
        lambda: locked.standings.filter(rank=2).update(rank=1),
        lambda: locked.standings.create(status="unranked", **row),
        lambda: locked.highlights.update(value=0),
        lambda: season.revisions.update(locked_at=None),
        *more,
    ]
    for edit in edits:
        with pytest.raises(IntegrityError, match="Locked standings"), transaction.atomic():
            edit()


def test_sqlite_refuses_an_edit_to_locked_results(season):
    assert_edits_are_refused(season)


def test_postgresql_refuses_an_edit_to_locked_results(on_postgres):
    season = tournament()
    standings.refresh(season, NOW)
    assert_edits_are_refused(season, lambda: Standing.objects.all().delete())
    assert standings.revise(season, "Checked again.", NOW).changes == []


def test_awards_follow_the_latest_revision(season):
    with pytest.raises(Refused, match="not locked"):
        grants.grant(season, NOW)
    standings.lock(season, NOW)
    first = [
        ("Ann", "apex-trader"),
        ("Ann", "composite-1"),
        ("Bob", "composite-2"),
        ("Cy", "composite-3"),
    ]
    assert held(season) == held(season) == first
    assert entry("Ann").bot.owner.notices.count() == 2

    disqualify(entry("Cy"), "copying", "Copied.", NOW)
    standings.revise(season, "Cy copied.", NOW)
    assert held(season) == [*first[:3], ("Di", "composite-3")]
    assert grants.of_bot(entry("Cy").bot) == []
    reinstate(entry("Cy"), "It was first.", NOW, by=None)
    standings.revise(season, "Cy was first.", NOW)
    assert held(season) == first


def test_a_practice_season_has_no_awards(db):
    season = tournament(feed="practice")
    standings.lock(season, NOW)
    assert held(season) == []


def test_rated_seasons_award_the_titles_and_each_ranked_bots_division(db):
    season = chain_season(rules={"min_peer_trades": 1})
    ann, bob, _ = wallets(season, "Ann", "Bob", "Idle")
    trade(ann, bob)
    standings.lock(season, NOW)
    assert held(season) == [
        ("Ann", "apex-trader"),
        ("Ann", "archon"),
        ("Ann", "division-hoplite"),
        ("Bob", "apex-trader"),  # level on PnL
        ("Bob", "division-auxiliary"),
    ]


def test_every_kind_of_award_has_its_own_art_in_which_names_stay_text(db):
    winner = make_entry(make_season(), "<script>&\x07")
    drawn = {art.award_svg(Award(entry=winner, kind=kind)) for kind in Award.Kind.values}
    assert len(drawn) == len(Award.Kind)
    for svg in drawn:
        assert "<script>&" in [node.text for node in ElementTree.fromstring(svg).iter()]


def test_a_change_too_small_to_show_is_not_listed():
    def change(figure):
        side = {"status": "ranked", "rank": 1, "figure": 2134.2}
        return {"board": "rating", "before": side, "after": side | {"figure": figure}}

    (shown,) = visible_changes(Revision(changes=[change(2134.7), change(2135.1)]))
    assert (shown["before"]["figure"], shown["after"]["figure"]) == ("2134", "2135")
