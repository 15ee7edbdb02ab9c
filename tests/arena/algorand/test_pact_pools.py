"""Pact's weighted and stableswap pools. Their groups are constructed, not recorded."""

import json
from fractions import Fraction

import pytest

from arena.algorand.dexes import NETWORKS, app_address
from arena.models import Trade
from tests.support.algorand.chain import FAUCET, FEE, ONE, call, key_of, send
from tests.support.algorand.pools import Pact, PactWeighted
from tests.support.algorand.season import ChainSeason
from tests.support.command import zorlek

MAINNET, FRIEND = NETWORKS["mainnet"], key_of("friend").address


def small(world, kind=PactWeighted, **options):
    """Shallower than the Tinyman pool, which therefore keeps USDC at 5 ALGO."""
    return kind(world.chain, {0: 50_000 * ONE, world.usdc: 10_000 * ONE}, **options)


def test_the_vault_and_the_factory_have_the_addresses_seen_on_mainnet():
    assert app_address(MAINNET.pact_vault).startswith("7FSDP27MVWXOUT55")
    assert app_address(MAINNET.pact_weighted_factory).startswith("H2XDAFUDTEPTN24H")


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (PactWeighted, {}),
        (PactWeighted, {"weight": 8_000}),
        (Pact, {"creator": MAINNET.pact_stable_creator, "name": "[SI] PACT AMM"}),
    ],
)
def test_a_swaps_loss_is_in_the_pnl(world, kind, options):
    pool, ada = small(world, kind, **options), world.enter("Ada")
    world.chain.confirm(*pool.swap(ada.address, 0, 1_000 * ONE))
    world.follow()
    assert world.pnl(ada) == 5 * pool.paid_out - 1_000 * ONE - 2 * FEE < -20 * ONE
    assert ([trade.kind for trade in Trade.objects.all()], ada.flows.count()) == (["swap"], 0)


@pytest.mark.parametrize(
    ("kind", "creator"), [(PactWeighted, FRIEND), (Pact, MAINNET.pact_stable_creator)]
)
def test_a_pool_from_the_wrong_creator_is_not_believed(world, kind, creator):
    pool, ada = small(world, kind, creator=creator), world.enter("Ada")
    world.chain.confirm(*pool.swap(ada.address, 0, 1_000 * ONE))
    world.follow()
    assert (world.pnl(ada), ada.flows.get().kind) == (-2 * FEE, "transfer")


def test_liquidity_goes_in_and_comes_out_at_its_worth(world):
    pool, ada = small(world), world.enter("Ada")
    world.chain.confirm(*pool.add(ada.address, {0: 500 * ONE, world.usdc: 100 * ONE}))
    world.follow()
    assert world.pnl(ada) == pytest.approx(-3 * FEE, abs=20)
    world.chain.confirm(*pool.remove(ada.address, world.chain.balances[ada.address][pool.token]))
    world.follow()
    assert world.pnl(ada) == pytest.approx(-5 * FEE, abs=20)
    assert [trade.kind for trade in Trade.objects.all()] == ["liquidity"] * 2


def test_neither_a_friends_deposit_nor_the_vaults_other_payouts_are_profit(world):
    chain, pool, ada = world.chain, small(world), world.enter("Ada")
    chain.fund(FRIEND, 2_000 * ONE)
    unknown = chain.new_id()
    payout = call(
        app_address(unknown),
        pool.vault,
        "pay",
        send(pool.address, ada.address, 900 * ONE, fee=0),
        fee=0,
    )
    chain.confirm(
        *pool.swap(ada.address, 0, 100 * ONE, FRIEND), call(ada.address, unknown, "burn", payout)
    )
    world.follow()
    assert world.pnl(ada) == 5 * pool.paid_out - 100 * ONE - 2 * FEE < 0


def test_a_weighted_pool_prices_an_asset_only_while_its_weights_are_even(world):
    chain, ada = world.chain, world.enter("Ada")
    coin = chain.create(FAUCET, "COIN")
    pool = PactWeighted(chain, {0: 40_000 * ONE, coin: 10_000 * ONE})
    chain.confirm(*pool.swap(ada.address, 0, 100 * ONE))
    world.follow()
    price = world.season.prices.get(asset_id=coin, latest=True)
    assert Fraction(price.mid) == Fraction(pool.reserves[0], pool.reserves[coin])
    assert price.source == f"Pact weighted pool {pool.account}"

    before = world.pnl(ada)
    chain.balances[FAUCET][0] += FEE
    chain.confirm(pool.reweigh(8_000))
    world.follow()
    assert (world.pnl(ada), ada.flows.get().kind) == (before, "price lost")


def test_the_command_reads_a_weighted_swap_from_a_file(world, tmp_path):
    pool, ada = small(world), world.enter("Ada")
    path = tmp_path / "swap.json"
    path.write_text(json.dumps(world.chain.confirm(*pool.swap(ada.address, 0, ONE))))
    done = zorlek("chain", "flows", path, "--address", ada.address, "--json")
    assert [group["kind"] for group in json.loads(done.stdout)["groups"]] == ["swap"]


@pytest.mark.parametrize(
    ("rules", "confidence", "source"),
    [
        ({"min_price_confidence": 0}, 0.1, "Vestige"),
        ({}, 0.5, "Vestige"),
        ({}, 0.49, "Tinyman"),
        ({}, None, "Tinyman"),
    ],
)
def test_a_new_season_passes_over_a_doubtful_price(db, services, rules, confidence, source):
    world = ChainSeason(services, **rules)
    services.quotes[world.usdc], services.confidence = (6.0, 200_000.0), confidence
    world.enter("Ada")
    world.follow()
    assert world.season.prices.get(latest=True).source.startswith(source)
