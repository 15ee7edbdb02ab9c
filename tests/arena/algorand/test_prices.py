"""Vestige's recorded answers, recorded pools, and reserves at past rounds."""

import gzip
import json
from fractions import Fraction

import pytest

from arena.algorand.clients.indexer import Indexer
from arena.algorand.clients.vestige import Vestige
from arena.algorand.dexes import NETWORKS, PACT, TINYMAN, app_address
from arena.algorand.files import read_transactions
from arena.algorand.pricing import reserves
from arena.algorand.pricing.pools import PACT_TOKEN_GAP, Finder, Pool, tinyman_address
from arena.models import Trade
from tests.support.algorand.chain import FAUCET, FEE, ONE, call, delta, key_of, send
from tests.support.algorand.pools import Pact, Tinyman

USDC, GO_BTC, UNKNOWN = 31566704, 386192725, 999999999999
MAINNET = NETWORKS["mainnet"]
FRIEND = key_of("friend").address


def quotes_from(services, status, body):
    services.interfere = lambda *_: (status, body)
    with Vestige(services.url, 0) as vestige:
        return vestige.quotes([USDC, GO_BTC, UNKNOWN], 7, 1000)


def test_vestiges_recorded_prices_hold_only_for_when_they_were_read(recordings, services):
    body = json.loads((recordings / "algorand/vestige/price.json").read_text())
    quotes = quotes_from(services, 200, body)
    assert quotes.at(USDC, 1000).mid == Fraction("12.618")
    assert quotes.at(GO_BTC, 880).mid == 813_970
    assert quotes.at(USDC, 879) is None


@pytest.mark.parametrize(
    ("status", "name"), [(200, "price-usdc"), (400, "err-bad-id"), (422, "err-missing-ids")]
)
def test_vestiges_errors_and_other_denominations_are_no_prices(recordings, services, status, name):
    body = json.loads((recordings / f"algorand/vestige/{name}.json").read_text())
    assert quotes_from(services, status, body).prices == {}


@pytest.mark.parametrize("price", [0.0, -1.0, None, "5", float("nan"), float("inf")])
def test_a_price_that_is_no_positive_number_is_none(services, price):
    row = {"asset_id": USDC, "denominating_asset_id": 0, "price": price, "total_lockup": 1e9}
    assert quotes_from(services, 200, [row]).prices == {}


def test_vestige_is_not_asked_about_testnet(world):
    world.chain.network = world.season.settings["network"] = "testnet"
    world.season.save()
    world.enter("Ada")
    world.follow()
    assert "/assets/price" not in {path for path, *_ in world.services.log}


def test_the_recorded_mainnet_pools_would_be_found(recordings):
    path = recordings / "algorand/pools/pools-algo-usdc-big-20250820.json.gz"
    pools = json.loads(gzip.decompress(path.read_bytes()))
    tinyman = [pool for pool in pools if pool["protocol"] == "Tiny" and pool["ammType"]]
    assert len(tinyman) > 1100
    for pool in tinyman:
        derived = tinyman_address(MAINNET.tinyman, pool["assetIdB"], pool["assetIdA"])
        assert derived == pool["poolAddress"]
    made = [
        p for p in pools if p["protocol"] == "Pact" and p["poolAppId"] > MAINNET.pact_factories[0]
    ]
    assert len(made) > 300
    for pool in made:
        assert app_address(pool["poolAppId"]) == pool["poolAddress"]
        assert 0 < pool["assetIdLP"] - pool["poolAppId"] <= PACT_TOKEN_GAP


def test_a_recorded_swap_gives_both_dexes_new_reserves(recordings):
    (path,) = recordings.glob("algorand/recorded/transactions/mainnet-INDQXWQX*")
    (arbitrage,) = read_transactions(path)
    address = tinyman_address(MAINNET.tinyman, USDC, 0)
    tinyman = Pool(address, TINYMAN, MAINNET.tinyman, USDC, 0, 1002590888)
    pact = Pool(app_address(645869114), PACT, 645869114, 0, 386195940, 645870723)
    assert reserves.changes(tinyman, arbitrage) == {"a": 1624171900529, "b": 7646891725226}
    assert reserves.changes(pact, arbitrage) == {"a": 118457344272, "b": 748025794}


@pytest.mark.parametrize("kind", [Tinyman, Pact])
def test_reserves_and_issued_tokens_at_every_past_round(chain, services, kind, monkeypatch):
    monkeypatch.setattr(reserves, "SHORT_LOOK_BACK", 2)
    gem = chain.create(FAUCET, "GEM")
    made, truth = kind(chain, {0: 9_000 * ONE, gem: 3_000 * ONE}), {}
    chain.balances[FAUCET][0] += 10_000 * ONE
    for step in "sssasssgsrsss":
        group = {
            "s": lambda: made.swap(FAUCET, 0, 70 * ONE),
            "a": lambda: made.add(FAUCET, {0: 400 * ONE, gem: 100 * ONE}),
            "r": lambda: made.remove(FAUCET, 5 * ONE),
            "g": lambda: [send(FAUCET, made.address, ONE)],
        }[step]
        chain.confirm(*group())
        truth[chain.round] = (*(made.reserves[asset] for asset in made.assets), made.issued)
    with Indexer(services.url) as indexer:
        (pool,) = filter(None, Finder(indexer, MAINNET, ()).against_algo(gem, ()))
        for round_, expected in truth.items():
            state = reserves.look_back(indexer, pool, round_)
            assert (state.a, state.b, state.issued) == expected
        assert reserves.look_back(indexer, pool, 1000).a == 0


def test_a_pool_pushed_and_restored_within_a_round_does_not_price_its_trades(world):
    chain, pool = world.chain, world.pool
    ada, bo = world.enter("Ada"), world.enter("Bo")
    chain.fund(FRIEND, 500_001 * ONE)
    chain.confirm(*pool.swap(FRIEND, 0, 500_000 * ONE))
    legs = (
        send(ada.address, bo.address, 50 * ONE),
        send(bo.address, ada.address, 10 * ONE, world.usdc),
    )
    chain.confirm(*legs, after=None)
    chain.confirm(*pool.swap(FRIEND, world.usdc, pool.paid_out), after=None)
    world.follow()
    trade = Trade.objects.get()
    assert Fraction(trade.gave_value) / Fraction(trade.got_value) == pytest.approx(1, abs=0.003)


@pytest.mark.parametrize("listed", [False, True])
def test_a_pact_pool_from_no_factory_counts_only_if_listed(world, settings, listed):
    chain, ada = world.chain, world.enter("Ada")
    gem = chain.create(FAUCET, "GEM")
    pool = Pact(chain, {0: 5_000 * ONE, gem: 5_000 * ONE}, creator=FRIEND)
    settings.PACT_POOLS = {"mainnet": [pool.app] * listed}
    chain.confirm(*pool.swap(ada.address, 0, ONE))
    world.follow()
    assert Trade.objects.exists() == world.season.prices.filter(asset_id=gem).exists() == listed
    assert (world.pnl(ada) < -2 * FEE) == listed


def test_a_token_that_copies_an_lp_tokens_name_is_not_priced_as_one(world):
    ada = world.enter("Ada")
    copy = world.chain.create(ada.address, "TMPOOL2", reserve=world.pool.address)
    world.chain.fund(ada.address, world.pool.issued // 1000, world.pool.token)
    world.follow()
    values = dict(ada.wallet.holdings.values_list("asset_id", "value"))
    assert (values[copy], values[world.pool.token]) == (None, pytest.approx(2_000 * ONE, abs=5))


def test_a_tinyman_v1_token_is_its_share_too(world):
    chain, ada, app = world.chain, world.enter("Ada"), MAINNET.tinyman_v1[1]
    chain.fund(FRIEND, ONE)
    token = chain.create(FRIEND, "TMPOOL11")
    state = {"a1": world.usdc, "a2": 0, "s1": 20 * ONE, "s2": 100 * ONE, "ilt": 10 * ONE}
    chain.local_states[FRIEND][app] = state
    mint = call(FRIEND, app, "mint", local_state_delta=[{"address": FRIEND, "delta": delta(state)}])
    chain.confirm(mint, send(FRIEND, ada.address, ONE, token))
    world.follow()
    assert ada.wallet.holdings.get(asset_id=token).value == 20 * ONE
