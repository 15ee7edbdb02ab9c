"""Faults that wallets, indexers and portfolio trackers have had. Each test names its report."""

from fractions import Fraction

from arena.models import Mismatch, Trade
from submissions.models import Notice
from tests.support.algorand.chain import FAUCET, FEE, ONE, call, key_of, send
from tests.support.algorand.pools import Pact, Tinyman
from tests.support.rows import make_user

FRIEND = key_of("friend").address


def test_algo_received_deep_inside_an_app_call_is_counted(world):
    """perawallet/pera-wallet#62"""
    ada = world.enter("Ada")
    world.chain.fund(FRIEND, ONE)
    payment = send(FRIEND, ada.address, 929_000)
    world.chain.confirm(call(FRIEND, 1, "a", call(FRIEND, 2, "b", call(FRIEND, 3, "c", payment))))
    world.follow()
    assert (world.pnl(ada), ada.flows.get().value) == (0, 929_000)


def test_a_close_out_is_a_second_transfer(world):
    """algorand/go-algorand#947"""
    ada, bo, cy = world.enter("Ada"), world.enter("Bo"), world.enter("Cy")
    world.chain.confirm(send(ada.address, bo.address, ONE, world.usdc, close_to=cy.address))
    world.follow()
    assert [world.pnl(entry) for entry in (ada, bo, cy)] == [-FEE, 0, 0]
    assert [entry.flows.get().legs[0]["amount"] for entry in (ada, bo, cy)] == ["-1000", "1", "999"]


def test_a_past_balance_comes_from_the_ledger_and_never_from_a_rewind(world):
    """algorand/indexer#297"""
    ada = world.enter("Ada", usdc=0)
    world.chain.confirm(call(ada.address, 1, "vote"), after=100)
    world.follow(7200)
    values = list(ada.valuations.order_by("ts").values_list("value", flat=True))
    assert (values[0], values[-1]) == (10_000 * ONE, 10_000 * ONE - FEE)
    assert not [query for _, query, _ in world.services.log if "round" in query]


def test_a_balance_that_disagrees_with_the_ledger_is_shown_and_not_believed(world):
    """algorand/indexer#532"""
    maintainer, ada = make_user("root", is_staff=True), world.enter("Ada", 1_700_087_009, usdc=0)
    world.chain.balances[ada.address][0] = 1_700_288_709
    world.follow(3600)
    assert Mismatch.objects.get().difference == {"0": "201700"}
    assert "+201,700 of asset 0" in Notice.objects.get(user=maintainer).body
    assert ada.valuations.latest("ts").value == 1_700_087_009


def test_short_pages_go_on_duplicates_go_and_a_repeated_token_stops_the_job(world):
    """algorand/indexer#1700"""
    services, ada = world.services, world.enter("Ada")
    for amount in (1, 2, 3):
        world.chain.fund(ada.address, amount)
    services.page_size, before = 1, world.ledger.round

    def repeat(path, query, answer):
        return services.get(path, query | {"next": "0"}) if "next" in query else None

    services.interfere = repeat
    world.follow()
    assert "repeats a page" in world.ledger.problem
    assert (world.ledger.round, ada.flows.count()) == (before, 0)

    def double(path, query, answer):
        if path.endswith("/transactions"):
            answer[1]["transactions"] *= 2

    services.interfere = double
    world.follow()
    assert [flow.value for flow in ada.flows.order_by("ts")] == [1, 2, 3]


def test_a_price_needs_depth_a_holding_is_capped_by_it_and_a_jump_is_flagged(world):
    """asastats/channel#1268"""
    chain, ada, maintainer = world.chain, world.enter("Ada"), make_user("root", is_staff=True)
    dead, new = chain.create(FAUCET, "DEAD"), chain.create(FAUCET, "NEW")
    Tinyman(chain, {0: 1_000 * ONE - 1, dead: ONE})
    world.services.quotes[dead] = (999.0, 1.0)
    pool = Tinyman(chain, {0: 1_000 * ONE, new: ONE})
    chain.fund(ada.address, 10**6 * ONE, dead)
    chain.fund(ada.address, 10**6 * ONE, new)
    world.follow()
    values = dict(ada.wallet.holdings.values_list("asset_id", "value"))
    assert (values[dead], values[new], world.pnl(ada)) == (None, 1_000 * ONE, 0)

    chain.fund(FRIEND, 501 * ONE)
    chain.confirm(*pool.swap(FRIEND, 0, 500 * ONE))
    world.follow()
    assert world.season.prices.get(jumped=True).asset_id == new
    assert f"asset {new} jumped" in Notice.objects.get(user=maintainer).subject


def test_pools_are_chosen_by_asset_id_and_type_and_a_price_keeps_its_age(world):
    """asastats/channel#944"""
    chain, huge = world.chain, 9_000_000 * ONE
    set_at = chain.round, chain.ts
    derivative, lent_algo = chain.create(FAUCET, "USDC"), chain.create(FAUCET, "ALGO")
    Tinyman(chain, {0: huge, derivative: huge})
    Tinyman(chain, {lent_algo: huge, world.usdc: huge})
    Pact(chain, {0: huge, world.usdc: huge}, name="[SI] PACT AMM")
    Pact(chain, {0: 2_000 * ONE, world.usdc: 2_000 * ONE})
    world.enter("Ada")
    world.follow(600)
    price = world.season.prices.get(asset_id=world.usdc)
    assert (price.mid, price.source) == ("5", f"Tinyman pool {world.pool.address}")
    assert (price.round, price.ts) == set_at


def test_gaining_or_losing_a_price_is_not_pnl(world):
    """asastats/channel#1036"""
    chain, ada = world.chain, world.enter("Ada")
    gem = chain.create(FAUCET, "GEM")
    chain.fund(ada.address, 100 * ONE, gem)
    for quote, value in (((0.0, 0.0), None), ((2.5, 1e6), 250 * ONE), ((0.0, 0.0), None)):
        world.services.quotes[gem] = quote
        world.follow()
        assert (ada.wallet.holdings.get(asset_id=gem).value, world.pnl(ada)) == (value, 0)
    assert list(ada.flows.order_by("pk").values_list("kind", "value")) == [
        ("deposit", 0),
        ("price gained", 250 * ONE),
        ("price lost", -250 * ONE),
    ]


def test_the_mid_is_the_ratio_of_reserves_and_not_a_swaps_quote(world):
    """tinymanorg/tinyman-py-sdk#28"""
    chain, ada, bo = world.chain, world.enter("Ada"), world.enter("Bo")
    eth = chain.create(FAUCET, "goETH", decimals=8)
    pool = Tinyman(chain, {0: 322_600 * ONE, eth: 100 * 10**8})
    chain.fund(pool.address, 50_000 * ONE)  # a balance, but no reserve
    chain.fund(bo.address, 10**8, eth)
    chain.confirm(
        send(ada.address, bo.address, 3_226 * ONE), send(bo.address, ada.address, 10**8, eth)
    )
    world.follow()
    trade = Trade.objects.get()
    assert Fraction(trade.gave_value) == Fraction(trade.got_value) == 3_226
