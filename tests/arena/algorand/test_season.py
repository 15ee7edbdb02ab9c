"""What moves a chain bot's PnL and rating, and what must not."""

from datetime import timedelta
from fractions import Fraction

import pytest

from arena.algorand.jobs import follow_chains
from arena.models import Trade
from arena.runs.progress import is_complete
from ratings import standings
from ratings.models import Match, RatingDay
from seasons.rules import DAY
from submissions.conduct import disqualify
from tests.support.algorand.chain import FAUCET, FEE, ONE, key_of, send, transaction
from tests.support.algorand.pools import Pact, Tinyman

pytestmark = pytest.mark.season

FRIEND = key_of("friend").address


@pytest.fixture(params=["Vestige", "Vestige off", "Vestige down"])
def priced(request, world, settings):
    """The season, and the source that USDC's price should come from."""
    world.services.quotes[world.usdc] = (5.0, 200_000.0)
    if request.param == "Vestige off":
        settings.VESTIGE_URL = ""
    if request.param == "Vestige down":
        world.services.interfere = lambda path, *_: (503, {}) if path == "/assets/price" else None
    return world, "Vestige" if request.param == "Vestige" else f"Tinyman pool {world.pool.address}"


def test_deposits_withdrawals_gifts_and_minted_tokens_cost_only_their_fees(priced):
    world, source = priced
    chain, ada, bo = world.chain, world.enter("Ada"), world.enter("Bo")
    steps = [
        (lambda: chain.fund(ada.address, 500 * ONE), 0),
        (lambda: chain.fund(ada.address, 70 * ONE, world.usdc), 0),
        (lambda: chain.confirm(send(ada.address, FRIEND, 900 * ONE)), 1),
        (lambda: chain.confirm(send(ada.address, bo.address, 33 * ONE, world.usdc)), 2),
        (lambda: chain.create(ada.address, "MOON", 2**64 - 1), 3),
    ]
    for step, fees in steps:
        step()
        world.follow()
        assert (world.pnl(ada), world.pnl(bo)) == (-fees * FEE, 0)
    assert list(ada.flows.order_by("ts").values_list("kind", "value")) == [
        ("deposit", 500 * ONE),
        ("deposit", 350 * ONE),
        ("withdrawal", -900 * ONE),
        ("withdrawal", -165 * ONE),
        ("deposit", 0),
    ]
    assert not Trade.objects.exists()
    assert {price.source for price in world.season.prices.all()} == {source}


def test_a_dex_swap_moves_pnl_and_not_rating(priced):
    world, source = priced
    ada = world.enter("Ada", usdc=0)
    world.chain.confirm(*world.pool.swap(ada.address, 0, 5_000 * ONE))
    world.follow()
    reserves = world.pool.reserves
    mid = 5 if source == "Vestige" else Fraction(reserves[0], reserves[world.usdc])
    assert world.pnl(ada) == int(world.pool.paid_out * mid) - 5_000 * ONE - 2 * FEE != -2 * FEE
    assert [trade.kind for trade in Trade.objects.all()] == ["swap"]
    world.follow(DAY)
    revision = standings.refresh(world.season, world.chain.now)
    assert standings.rows(revision, "pnl").get().pnl == world.pnl(ada)
    assert not Match.objects.exists()
    assert not RatingDay.objects.exists()


@pytest.mark.parametrize("late", [False, True])
def test_a_two_party_swap_is_one_match_priced_at_its_own_round(priced, late):
    world, source = priced
    chain, ada, bo = world.chain, world.enter("Ada"), world.enter("Bo")
    chain.confirm(
        send(ada.address, bo.address, 490 * ONE),
        send(bo.address, ada.address, 100 * ONE, world.usdc),
    )
    if not late:
        world.follow()
    # By tomorrow USDC is far cheaper, which would make Bo the winner.
    chain.fund(FRIEND, ONE)
    chain.fund(FRIEND, 50_000 * ONE, world.usdc)
    chain.confirm(*world.pool.swap(FRIEND, world.usdc, 50_000 * ONE))
    world.services.quotes[world.usdc] = (3.2, 250_000.0)
    world.follow(DAY)

    trade = Trade.objects.get()
    assert {trade.entry, trade.counterparty} == {ada, bo}
    assert {trade.gave_value, trade.got_value} == {"490", "500"}
    (leg,) = (leg for leg in trade.gave + trade.got if leg["id"] == str(world.usdc))
    pool = f"Tinyman pool {world.pool.address}"
    assert (leg["amount"], leg["mid"], leg["source"]) == ("100", "5", pool if late else source)
    revision = standings.refresh(world.season, chain.now)
    ratings = {row.entry: row.rating for row in standings.rows(revision, "rating")}
    assert Match.objects.count() == 1
    assert ratings[ada] > 1500 > ratings[bo]
    assert world.pnl(ada) < world.pnl(bo) < 0


def test_liquidity_is_worth_its_share_of_the_pool_and_earns_its_fees(world):
    chain, ada = world.chain, world.enter("Ada")
    pact = Pact(chain, {0: 20_000 * ONE, world.usdc: 4_000 * ONE})
    chain.confirm(*pact.add(ada.address, {0: 5_000 * ONE, world.usdc: 1_000 * ONE}))
    world.follow()
    assert world.pnl(ada) == pytest.approx(-3 * FEE, abs=5)
    assert (
        world.season.prices.get(asset_id=pact.token).source == f"Share of Pact pool {pact.address}"
    )

    chain.fund(FRIEND, 2_000 * ONE)
    chain.confirm(*pact.swap(FRIEND, 0, 1_000 * ONE))
    chain.confirm(*pact.swap(FRIEND, world.usdc, pact.paid_out), after=None)
    world.follow()
    earned = (pact.reserves[0] - 25_000 * ONE) // 5
    assert world.pnl(ada) == pytest.approx(earned - 3 * FEE, abs=5)
    chain.confirm(*pact.remove(ada.address, chain.balances[ada.address][pact.token]))
    world.follow()
    assert world.pnl(ada) == pytest.approx(earned - 5 * FEE, abs=10)
    assert [trade.kind for trade in Trade.objects.all()] == ["liquidity"] * 2
    assert not ada.flows.exists()


def test_opening_a_pool_for_a_minted_token_is_not_profit(world):
    chain, ada = world.chain, world.enter("Ada")
    moon = chain.create(ada.address, "MOON")
    world.follow()
    pool = Tinyman(chain, {0: 0, moon: 0})
    chain.confirm(*pool.add(ada.address, {0: 2_000 * ONE, moon: 2_000 * ONE}))
    world.follow()
    assert world.pnl(ada) == -4 * FEE
    assert ada.wallet.holdings.get(asset_id=moon).value == 2_000 * ONE


def test_a_trade_with_an_unpriced_leg_is_shown_but_neither_rated_nor_pnl(world):
    chain, ada, bo = world.chain, world.enter("Ada"), world.enter("Bo")
    art = chain.create(bo.address, "ART", 1, 0)
    chain.confirm(send(ada.address, bo.address, 900 * ONE), send(bo.address, ada.address, 1, art))
    world.follow()
    assert (world.pnl(ada), world.pnl(bo)) == (-FEE, -2 * FEE)
    standings.refresh(world.season, chain.now)
    assert Match.objects.get().score is None


def test_destroying_an_asset_takes_its_supply(world):
    ada = world.enter("Ada")
    moon = world.chain.create(ada.address, "MOON")
    world.follow()
    world.chain.confirm(
        transaction("acfg", ada.address, asset_config_transaction={"asset-id": moon})
    )
    world.follow()
    assert world.pnl(ada) == -2 * FEE


def test_a_wallet_is_marked_each_minute_at_that_minutes_price(world):
    chain, ada = world.chain, world.enter("Ada")
    chain.wait(300)
    chain.fund(FRIEND, 100_001 * ONE)
    chain.confirm(*world.pool.swap(FRIEND, 0, 100_000 * ONE))
    moved = chain.ts
    world.follow(300)
    first, *marks = ada.valuations.order_by("ts")
    assert first.ts == ada.wallet.opening_ts
    assert [mark.ts for mark in marks] == list(range(first.ts // 60 * 60 + 59, chain.ts, 60))
    mid = Fraction(world.pool.reserves[0], world.pool.reserves[world.usdc])
    for mark in marks:
        assert mark.value == 10_000 * ONE + int(1_000 * ONE * (mid if mark.ts >= moved else 5))


def test_only_what_happens_between_the_live_start_and_the_close_is_scored(world):
    chain, season = world.chain, world.season
    season.window_closes = season.live_starts = chain.now + timedelta(seconds=100)
    season.closes = chain.now + timedelta(seconds=400)
    season.save()
    ada, bo = world.enter("Ada"), world.enter("Bo")
    starts, closes = int(season.live_starts.timestamp()), int(season.closes.timestamp())
    for ts in (starts - 1, starts, closes - 1, closes):
        legs = (
            send(ada.address, bo.address, 4 * ONE),
            send(bo.address, ada.address, ONE, world.usdc),
        )
        chain.confirm(*legs, after=ts - chain.ts)
        assert not is_complete(season)
        follow_chains(chain.now)
    assert list(Trade.objects.order_by("ts").values_list("ts", flat=True)) == [starts, closes - 1]
    assert world.pnl(ada) == 2 * (ONE - FEE)
    assert is_complete(season)
    asked = len(world.services.log)
    world.follow()
    assert len(world.services.log) == asked


def test_two_rounds_in_one_second_are_both_in_that_seconds_mark(world):
    chain, ada = world.chain, world.enter("Ada")
    chain.confirm(send(ada.address, FRIEND, ONE), after=119 - chain.ts % 60)
    follow_chains(chain.now)
    chain.confirm(send(ada.address, FRIEND, ONE), after=0)
    second = chain.ts
    world.follow()
    assert ada.valuations.get(ts=second).value == 14_998 * ONE - 2 * FEE


def test_a_swap_with_an_address_that_enters_later_is_no_match(world):
    chain, ada, bo = world.chain, world.enter("Ada"), key_of("Bo").address
    chain.fund(bo, 50 * ONE)
    chain.confirm(send(bo, ada.address, 40 * ONE), send(ada.address, bo, ONE, world.usdc))
    late = world.enter("Bo")
    world.follow()
    assert (world.pnl(ada), world.pnl(late)) == (-FEE, 0)
    assert not Trade.objects.exists()


def test_a_disqualified_wallet_cannot_go_on_feeding_wins(world):
    chain, ada, bo = world.chain, world.enter("Ada"), world.enter("Bo")
    for _ in range(2):
        chain.confirm(
            send(ada.address, bo.address, ONE), send(bo.address, ada.address, ONE, world.usdc)
        )
        disqualify(bo, "copying", "A feeder.", chain.now + timedelta(seconds=1))
    world.follow()
    assert [trade.voided_at is None for trade in Trade.objects.order_by("ts")] == [True, False]


def test_a_pool_that_opens_later_is_found_within_the_hour(world):
    chain, ada = world.chain, world.enter("Ada")
    gold = chain.create(FAUCET, "GOLD", decimals=2)
    chain.fund(ada.address, 300, gold)
    world.follow()
    Pact(chain, {0: 70_000 * ONE, gold: 100_000})
    world.follow(3600)
    assert ada.wallet.holdings.get(asset_id=gold).value == 210 * ONE
    assert world.pnl(ada) == 0
