import random
from collections import Counter

import pytest

from arena.models import Trade
from ratings import jobs, matches, standings
from ratings.boards.records import records_of
from ratings.models import Match
from ratings.views.matches import Paged, newest_first
from submissions import conduct
from tests.ratings.venues import NOW, board, chain_season, finished_run, growing, trade, wallets
from tests.support.rows import make_season, make_user


@pytest.mark.parametrize(
    "database", ["db", pytest.param("on_postgres", marks=pytest.mark.postgres)]
)
def test_the_running_totals_equal_a_recount_through_new_and_voided_matches(request, database):
    request.getfixturevalue(database)
    rng, season = random.Random(1), chain_season()
    bots = wallets(season, "A", "B", "C", "D")
    for _ in range(6):
        for _ in range(12):
            trade(*rng.sample(bots, 2), rng.randrange(999), got=rng.choice([99, 100, 101, None]))
        some = rng.sample(list(Trade.objects.values_list("pk", flat=True)), 3)
        matches.void(Trade.objects.filter(pk__in=some), "A wash trade.", NOW)
        standings.refresh(season, NOW)

        recount = Counter()
        for match in Match.objects.exclude(score=None):
            recount.update([(match.entry_id, match.score), (match.opponent_id, 1 - match.score)])
        assert {entry: record[:3] for entry, record in records_of(season).items()} == {
            bot.pk: tuple(recount[bot.pk, score] for score in (1, 0.5, 0)) for bot in bots
        }
        assert not Trade.objects.filter(tallied=False).exists()

    before = records_of(season)
    matches.forget(season)
    standings.refresh(season, NOW)
    assert records_of(season) == before


def test_every_page_of_matches_is_the_same_from_either_end(db):
    season = chain_season()
    a, b = wallets(season, "A", "B")
    for second in (5, 5, 5, 9, 1, 7, 7):
        trade(a, b, second)
    standings.refresh(season, NOW)
    everything, paged = list(newest_first(season)), Paged(newest_first(season))
    for start in range(9):
        assert list(paged[start : start + 3]) == everything[start : start + 3]


def test_a_baseline_is_listed_in_its_place_and_takes_no_rank_or_title(db):
    season = make_season()
    for name, rate in (("Top", 0.003), ("Good", 0.002), ("Mid", 0.001), ("Poor", 0.0005)):
        entry = finished_run(season, name, growing(rate))
        entry.is_baseline = name in ("Top", "Mid")
        entry.save()
    rows = [(name, row.rank, row.title) for name, row in board(season, "pnl").items()]
    assert rows == [
        ("Top", None, ""),
        ("Good", 1, "apex-trader"),
        ("Mid", None, ""),
        ("Poor", 2, ""),
    ]


def test_a_closed_practice_season_locks_and_is_not_rebuilt_but_for_a_ruling(db):
    season = make_season(feed="practice")
    entry = finished_run(season, "Dip", growing(0.001))
    jobs.lock_practice_seasons(NOW)
    assert standings.latest(season) is None

    jobs.lock_practice_seasons(season.closes)
    locked = standings.latest(season)
    for job in (jobs.refresh_standings, jobs.lock_practice_seasons):
        job(season.appeals_close)
    assert locked.locked_at
    assert standings.latest(season).stamp == locked.stamp

    conduct.disqualify(entry, "copying", "A copy.", season.closes, by=make_user("keeper"))
    jobs.lock_practice_seasons(season.appeals_close)
    assert standings.latest(season).standings.filter(status="disqualified").exists()
