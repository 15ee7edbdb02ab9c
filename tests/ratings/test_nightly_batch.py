import random
from datetime import timedelta

import pytest

from arena.models import Trade
from ratings import jobs, matches, standings
from ratings.models import RatingDay, Standing
from ratings.scoring import results_file
from seasons.rules import DAY
from submissions.conduct import disqualify
from submissions.models import Flag
from tests.ratings.venues import (
    DAY_ONE,
    NOW,
    board,
    chain_season,
    reach,
    trade,
    value,
    wallets,
)
from tests.support.postgres import at_once
from tests.support.rows import OPENS
from zorlek.lib.errors import Refused


@pytest.fixture
def season(db):
    return chain_season(rules={"min_peer_trades": 1})


def history(season):
    days = season.rating_days.order_by("day", "entry__bot__slug")
    return list(days.values_list("day", "entry__bot__slug", "rating", "rd", "volatility", "change"))


def play(season, games):
    entries = {entry.bot.name: entry for entry in season.entries.all()}
    return [trade(entries[a], entries[b], second, got=got) for second, a, b, got in games]


def random_games(count, days):
    rng = random.Random(4)
    return [
        (rng.randrange(days * DAY), *rng.sample("ABCD", 2), rng.choice([99, 100, 101]))
        for _ in range(count)
    ]


def test_a_day_is_rated_only_once_every_ledger_has_passed_midnight(season):
    ann, bob = wallets(season, "Ann", "Bob")
    trade(ann, bob, DAY - 1)
    trade(bob, ann, DAY)
    value(ann, DAY + 5, 1_000)
    value(bob, DAY - 2, 1_000)
    jobs.rate_seasons(NOW)
    assert history(season) == []

    value(bob, DAY - 1, 1_000)
    jobs.rate_seasons(NOW)
    assert [row[:3] for row in history(season)] == [
        (DAY_ONE, "ann", pytest.approx(1662.3109, abs=1e-3)),
        (DAY_ONE, "bob", pytest.approx(1337.6891, abs=1e-3)),
    ]
    top = standings.ranked(standings.latest(season), "rating")[0]
    assert (top.entry, top.title, top.division) == (ann, "archon", "hoplite")
    assert top.change == pytest.approx(162.3109, abs=1e-3)


def test_running_the_batch_again_changes_nothing(season):
    trade(*wallets(season, "Ann", "Bob"))
    reach(season, 3 * DAY)
    jobs.rate_seasons(NOW)
    before = list(RatingDay.objects.values()), standings.latest(season).stamp
    jobs.rate_seasons(NOW)
    assert (list(RatingDay.objects.values()), standings.latest(season).stamp) == before
    assert len(before[0]) == 6


def test_late_and_voided_matches_end_where_a_clean_season_would(season):
    games, clean = random_games(60, days=6), chain_season("clean")
    for each in (season, clean):
        wallets(each, *"ABCD")
    play(clean, games)
    reach(clean, 8 * DAY - 1)

    wrong = play(season, [(DAY + 9, "A", "B", 150)])
    for night in range(8):
        play(season, games[night::8])  # whatever their day, so most are late or early
        reach(season, (night + 1) * DAY - 1)
        jobs.rate_seasons(NOW)
    assert history(season) != history(clean)
    matches.void(Trade.objects.filter(pk=wrong[0].pk), "Staged.", NOW)
    jobs.rate_seasons(NOW)
    assert history(season) == history(clean)


def test_the_public_match_file_gives_the_seasons_ratings(season, client, tmp_path):
    wallets(season, *"ABCD")
    play(season, [*random_games(25, days=30), (30 * DAY, "A", "B", 101)])
    reach(season, 31 * DAY - 1)
    stored = {name.lower(): (row.rating, row.rd) for name, row in board(season, "rating").items()}
    (tmp_path / "m.csv").write_bytes(client.get("/seasons/chain/matches.csv").getvalue())
    recomputed = results_file.rate(results_file.read(tmp_path / "m.csv"))
    assert {p.player: pytest.approx((p.rating, p.rd)) for p in recomputed} == stored


def test_a_rank_takes_twenty_counted_matches(db):
    season = chain_season()
    ann, bob = wallets(season, "Ann", "Bob")
    for second in range(19):
        trade(ann, bob, second)
    trade(ann, bob, got=None)
    trade(ann, bob, gave="0.5")
    trade(ann, bob, voided_at=NOW)
    for name in ("pnl", "rating"):
        row = board(season, name)["Bob"]
        assert (row.status, row.rank, row.progress, row.needed) == ("provisional", None, 19, 20)
    trade(bob, ann, got=100)
    assert board(season, "pnl")["Bob"].status == "ranked"
    row = board(season, "rating")["Bob"]
    assert (row.status, row.title) == ("provisional", "")  # no day has been rated
    reach(season, DAY)
    row = board(season, "rating")["Bob"]
    assert (row.status, row.wins, row.draws, row.losses) == ("ranked", 0, 1, 19)


def test_a_disqualified_bots_matches_stand(season):
    ann, bob = wallets(season, "Ann", "Bob")
    trade(ann, bob)
    disqualify(ann, "copying", "Copied.", NOW)
    reach(season, DAY)
    rows = board(season, "rating")
    assert [(row.status, row.title) for row in rows.values()] == [
        ("ranked", "archon"),
        ("disqualified", ""),
    ]
    assert rows["Bob"].rating < 1500


def test_voiding_needs_a_reason(season):
    trade(*wallets(season, "Ann", "Bob"))
    with pytest.raises(Refused, match="written reason"):
        matches.void(Trade.objects.all(), " ", NOW)


def test_most_wins_from_one_opponent_raise_one_flag(season):
    ann, bob, cy = wallets(season, "Ann", "Bob", "Cy")
    trade(ann, bob)
    trade(ann, cy)
    reach(season, DAY)
    standings.refresh(season, NOW)
    assert not Flag.objects.exists()
    trade(bob, ann, got=90)
    standings.refresh(season, NOW)
    standings.refresh(season, NOW)
    flag = Flag.objects.get()
    assert (flag.kind, flag.entry, flag.other) == ("farming", ann, bob)
    assert flag.summary == "Ann has 2 of its 3 wins from Bob."


def test_highlights_cover_the_last_day_and_include_provisional_bots(db):
    season = chain_season()
    ann, bob, cy, out = wallets(season, "Ann", "Bob", "Cy", "Out")
    trade(ann, bob, 5, got=900)
    best = trade(bob, cy, DAY + 5, gave=110, got=100)
    trade(ann, bob, DAY + 6, got=100)
    trade(bob, out, DAY + 7, got=10)
    disqualify(out, "copying", "Copied.", NOW)
    reach(season, 2 * DAY - 1)
    value(ann, 2 * DAY - 1, 1_002)
    value(out, 2 * DAY - 1, 9_000)
    found = {best.kind: best for best in standings.refresh(season, NOW).highlights.all()}
    assert {kind: each.entry for kind, each in found.items()} == {
        "pnl": ann,
        "edge": cy,
        "gain": cy,
        "matches": bob,
    }
    assert (found["edge"].value, found["edge"].trade, found["matches"].value) == (0.1, best, 3)


def test_the_next_season_starts_from_a_soft_reset_and_follows_a_late_appeal(season):
    won = trade(*wallets(season, "Ann", "Bob"))
    reach(season, DAY - 1)
    final = standings.ranked(standings.lock(season, NOW), "rating")[0]
    later = OPENS + timedelta(days=95)
    following = chain_season("next", opens=later)
    pretend = chain_season("pretend", opens=later, simulated=True)
    ann, new = wallets(following, "Ann", "New")
    wallets(pretend, "Ann")
    jobs.rate_seasons(following.live_starts)
    row = standings.of_entry(ann)["rating"]
    assert (row.rating, row.rd) == (1500 + (final.rating - 1500) / 2, final.rd)
    assert (row.volatility, row.progress) == (0.06, 0)
    assert board(pretend, "rating")["Ann"].rating == 1500
    assert Standing.objects.get(pk=final.pk).rating == final.rating

    trade(ann, new, got=100)
    reach(following, DAY - 1)
    assert board(following, "rating")["New"].rating > 1500
    matches.void(Trade.objects.filter(pk=won.pk), "Staged.", NOW)
    standings.revise(season, "A staged match was voided.", NOW)
    assert board(following, "rating")["New"].rating == 1500


def test_one_seasons_fault_holds_up_no_other(season):
    broken = chain_season("a-broken-one")
    trade(*wallets(broken, "Cy", "Di"))
    broken.trades.update(got_value="plenty")
    wallets(season, "Ann")
    with pytest.raises(ExceptionGroup):
        jobs.refresh_standings(NOW)
    assert standings.latest(broken) is None
    assert standings.latest(season).standings.count() == 5


def test_jobs_that_run_at_once_double_nothing(on_postgres):
    season = chain_season()
    wallets(season, *"ABCD")
    play(season, random_games(40, days=2))
    reach(season, 2 * DAY)
    calls = [lambda: jobs.rate_seasons(NOW), lambda: jobs.refresh_standings(NOW)] * 2
    assert list(at_once(*calls)) == [None] * 4
    assert (season.revisions.count(), season.matches.count(), len(history(season))) == (1, 40, 8)
    assert Standing.objects.count() == 4 * 5
