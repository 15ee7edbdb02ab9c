"""Only what went to and from another bot or a known pool can be earned."""

import pytest

from arena.algorand.dexes import NETWORKS, app_address
from arena.algorand.ledger.classify import classify
from arena.algorand.transactions import parse
from tests.support.algorand.chain import FAUCET, FEE, ONE, call, key_of, send
from tests.support.algorand.pools import Pact, Tinyman

ADA, BO, CY, FRIEND = (key_of(name).address for name in ("Ada", "Bo", "Cy", "friend"))
DEXES = NETWORKS["mainnet"]
ROUTER_APP = 3422861405
ROUTER = app_address(ROUTER_APP)


@pytest.fixture
def usdc(chain):
    asset = chain.create(FAUCET, "USDC")
    for address in (ADA, BO, CY, FRIEND, ROUTER):
        chain.balances[address] |= {0: 10_000 * ONE, asset: 10_000 * ONE}
    return asset


@pytest.fixture
def effect_of(chain):
    def effect_of(*group, address=ADA):
        members = [parse(raw) for raw in chain.confirm(*group)]
        return classify(members, address, {ADA, BO, CY}, DEXES, chain.apps)

    return effect_of


@pytest.fixture(params=[Tinyman, Pact])
def pool(request, chain, usdc):
    return request.param(chain, {0: 50_000 * ONE, usdc: 10_000 * ONE})


def test_a_swap_after_an_opt_in(effect_of, pool, usdc):
    effect = effect_of(send(ADA, ADA, 0, usdc), *pool.swap(ADA, 0, 50 * ONE))
    assert (effect.kind, effect.external, effect.fees) == ("swap", {}, 3 * FEE)
    assert effect.pools == {0: -50 * ONE, usdc: pool.paid_out}


def test_adding_and_removing_liquidity(effect_of, chain, pool, usdc):
    added = effect_of(*pool.add(ADA, {0: 50 * ONE, usdc: 10 * ONE}))
    tokens = chain.balances[ADA][pool.token]
    removed = effect_of(*pool.remove(ADA, tokens))
    assert (added.kind, added.pools[pool.token], added.external) == ("liquidity", tokens, {})
    assert (removed.kind, removed.pools[pool.token], removed.external) == ("liquidity", -tokens, {})


def test_a_deposit_inside_a_swaps_group_stays_a_deposit(effect_of, pool):
    effect = effect_of(send(FRIEND, ADA, 900 * ONE), *pool.swap(ADA, 0, 50 * ONE))
    assert (effect.pools[0], effect.external) == (-50 * ONE, {0: 900 * ONE})


def test_an_input_that_a_friend_pays_is_a_deposit(effect_of, pool):
    effect = effect_of(send(ADA, pool.address, 1), *pool.swap(ADA, 0, 50 * ONE, payer=FRIEND))
    assert (effect.pools[0], effect.external) == (-50 * ONE - 1, {0: 50 * ONE})


def test_a_swap_through_a_router_is_the_senders(effect_of, pool, usdc):
    inner = [*pool.swap(ROUTER, 0, 50 * ONE), send(ROUTER, ADA, pool.paid_out, usdc)]
    effect = effect_of(send(ADA, ROUTER, 50 * ONE), call(ADA, ROUTER_APP, "swap", *inner))
    assert (effect.pools, effect.external) == ({0: -50 * ONE, usdc: pool.paid_out}, {})


def test_someone_elses_swap_is_not_the_accounts(effect_of, pool):
    assert effect_of(send(FRIEND, ADA, 5), *pool.swap(FRIEND, 0, ONE)).kind == "flow"
    assert effect_of(call(ADA, ROUTER_APP, "go", *pool.swap(ROUTER, 0, ONE))).kind == "fee"


def test_a_gift_to_a_pool_is_a_withdrawal(effect_of, pool):
    assert effect_of(send(ADA, pool.address, ONE)).kind == "flow"


def test_any_app_can_say_swap(effect_of, usdc):
    payout = send(ROUTER, ADA, 900 * ONE, usdc)
    assert effect_of(send(ADA, ROUTER, 1), call(ADA, ROUTER_APP, "SWAP", payout)).kind == "flow"


def test_a_clear_state_call_cannot_make_a_friend_a_pool(effect_of, usdc):
    clear = call(ADA, DEXES.tinyman, "swap", accounts=[FRIEND])
    clear["application-transaction"]["on-completion"] = "clear"
    assert effect_of(send(ADA, FRIEND, 1), clear, send(FRIEND, ADA, ONE, usdc)).kind == "flow"


def test_tinyman_v1_swaps_and_redeems(effect_of, usdc):
    pool, app = FRIEND, DEXES.tinyman_v1[1]
    swap = effect_of(
        send(ADA, pool, 2_000),
        call(pool, app, "swap", accounts=[ADA]),
        send(ADA, pool, 5 * ONE),
        send(pool, ADA, ONE, usdc),
    )
    redeem = effect_of(
        send(ADA, pool, 2_000), call(pool, app, "redeem", accounts=[ADA]), send(pool, ADA, 9, usdc)
    )
    assert (swap.kind, swap.pools) == ("swap", {0: -5_002_000, usdc: ONE})
    assert (redeem.kind, redeem.pools) == ("swap", {0: -2_000, usdc: 9})


def test_a_group_can_hold_two_peer_trades_and_a_third_partys_leg(effect_of, usdc):
    effect = effect_of(
        send(ADA, BO, 5, fee=5 * FEE),
        send(BO, ADA, 1, usdc, fee=0),
        send(ADA, CY, 2, usdc, fee=0),
        send(CY, ADA, 11, fee=0),
        send(FRIEND, ADA, 700, fee=0),
    )
    assert effect.peers == {BO: {0: -5, usdc: 1}, CY: {0: 11, usdc: -2}}
    assert (effect.kind, effect.external, effect.fees) == ("peer", {0: 700}, 5 * FEE)


def test_what_is_no_peer_trade(effect_of, usdc):
    with_a_stranger = send(ADA, FRIEND, 5), send(FRIEND, ADA, 1, usdc)
    one_asset_both_ways = send(ADA, BO, 5), send(BO, ADA, 9)
    by_clawback = send(ADA, BO, 1), send(BO, ADA, 500, usdc, clawback=ADA)
    for group in (with_a_stranger, one_asset_both_ways, by_clawback):
        assert effect_of(*group).kind == "flow"


def test_rewards_count_once_and_are_not_earned(effect_of, usdc):
    rewards = {"sender-rewards": 1, "receiver-rewards": 20, "close-rewards": 300}
    effect = effect_of(send(FRIEND, ADA, 4_000, close_to=ADA) | rewards)
    assert effect.external == {0: 10_000 * ONE - FEE + 320}
