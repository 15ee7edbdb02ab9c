import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings import standings
from ratings.scoring import pnl
from seasons.rules import DAY, ONE
from submissions.conduct import disqualify
from tests.ratings.venues import NOW, board, chain_season, finished_run, flow, value, wallets
from tests.support.rows import OPENS, make_entry, make_season

EVERYONE_RANKS = {"min_peer_trades": 0}


def made(season, period):
    return {name: row.pnl / ONE for name, row in board(season, "pnl", period).items()}


@given(st.lists(st.tuples(st.integers(-(10**12), 10**12), st.integers(-(10**12), 10**12))))
def test_flows_never_move_pnl(steps):
    valuations, flows = [(0, 7)], [(0, 7), (10**6, 99)]
    for second, (earned, deposited) in enumerate(steps, 1):
        valuations.append((second, valuations[-1][1] + earned + deposited))
        flows.append((second, deposited))
    assert pnl.curve(valuations, flows)[-1][1] == sum(earned for earned, _ in steps)


@pytest.mark.django_db
def test_each_slice_is_net_of_its_own_flows():
    season = chain_season(rules=EVERYONE_RANKS)
    [ann] = wallets(season, "Ann")
    value(ann, 3 * DAY, 1_100)
    flow(ann, 5 * DAY, 500)
    value(ann, 9 * DAY, 1_620)
    flow(ann, 9 * DAY + 1, -200)
    value(ann, 10 * DAY, 1_417)
    assert [made(season, period)["Ann"] for period in ("24h", "7d", "season")] == [-3, 17, 117]


@pytest.mark.django_db
def test_a_late_entrant_starts_from_its_own_first_value():
    season = chain_season(rules=EVERYONE_RANKS)
    [ann] = wallets(season, "Ann")
    late = make_entry(season, "Late", address="LATE")
    value(ann, 10 * DAY, 1_001)
    value(late, 10 * DAY - 7, 90_000)
    value(late, 10 * DAY, 90_005)
    assert made(season, "24h") == made(season, "season") == {"Late": 5, "Ann": 1}


@pytest.mark.django_db
def test_all_time_adds_only_honest_seasons_of_the_same_unit():
    def played(season, profit):
        [ann] = wallets(season, "Ann")
        value(ann, DAY, 1_000 + profit)
        standings.refresh(season, NOW)
        return ann

    played(chain_season("earlier"), 1)
    played(chain_season("mainnet", rules={"network": "mainnet"}), 10)
    played(chain_season("simulated", simulated=True), 100)
    cheat = played(chain_season("cheated"), 1_000)
    disqualify(cheat, "copying", "Copied.", NOW)
    standings.refresh(cheat.season, NOW)
    in_usdc = make_season("usdc")
    finished_run(in_usdc, "Ann", [20_000])
    standings.refresh(in_usdc, NOW)

    season = played(chain_season(opens=OPENS.replace(year=2027)), 0.5).season
    assert made(season, "all") == {"Ann": 1.5}


@pytest.mark.django_db
def test_the_title_follows_the_season_and_skips_the_unranked():
    season = make_season(rules={"min_trading_days": 2})
    finished_run(season, "Brief", [10_000, 99_000], trading_days=1)
    finished_run(season, "Early", [10_900, 10_800])
    finished_run(season, "Late", [9_000, 10_100])
    titles = {name: (row.rank, row.title) for name, row in board(season, "pnl").items()}
    assert titles == {"Early": (1, "apex-trader"), "Late": (2, ""), "Brief": (None, "")}
    day = board(season, "pnl", "24h")
    assert (day["Late"].rank, day["Late"].title) == (1, "")
