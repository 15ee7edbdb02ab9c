from ratings import matches
from tests.ratings.venues import chain_season, trade, wallets


def test_only_the_first_matches_between_two_bots_are_rated(db, client):
    season = chain_season(rules={"max_pair_matches": 2})
    a, b, c = wallets(season, "A", "B", "C")
    trades = [trade(a, b, 1, got=None), trade(a, b, 2)]
    matches.judge_trades(season)
    trades += [trade(b, a, 3), trade(a, b, 4), trade(a, c, 5)]
    matches.judge_trades(season)

    assert list(season.matches.order_by("ts").values_list("score", flat=True)) == [
        None, 1, 1, None, 1,
    ]  # fmt: skip
    assert "only the first 2 matches" in client.get(f"/matches/{trades[3].pk}/").text
    assert "A beat B" in client.get(f"/matches/{trades[1].pk}/").text
