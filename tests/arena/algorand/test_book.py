"""Properties of a wallet's accounts, over any history of prices and transfers."""

from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from arena.algorand.dexes import NETWORKS
from arena.algorand.ledger.classify import classify
from arena.algorand.ledger.results import Flowed, Traded, Valued
from arena.algorand.ledger.wallet_account import WalletAccount, advance
from arena.algorand.pricing.prices import Asset, Moment, Price, RecordedPrices
from arena.algorand.transactions import parse
from tests.support.algorand.chain import ONE, Chain, send

ASSETS = {1: Asset(1, "NFT", 0), 2: Asset(2, "USDC", 6), 3: Asset(3, "FINE", 19)}
OPENING = {0: 10**15, **dict.fromkeys(ASSETS, 2**62)}
PARTIES = ("ada", "bo", "stranger")

prices = st.builds(
    lambda mid, depth: Price(mid, depth, "pool", 1, 1),
    st.fractions(Fraction(1, 10**6), 10**6, max_denominator=10**9),
    st.integers(ONE, 10**16),
)
transfers = st.tuples(
    st.permutations(PARTIES), st.integers(0, 10**12), st.sampled_from([0, *ASSETS])
)


def play(groups, price_at):
    """A group every 40 seconds. Returns Ada's and Bo's results and effects."""
    chain = Chain(ts=0)
    chain.balances |= {party: dict(OPENING) for party in PARTIES}
    confirmed = [
        chain.confirm(*(send(a, b, n, asset) for (a, b, _), n, asset in group), after=40)
        for group in groups
    ]
    bots, end = PARTIES[:2], chain.ts + 60
    effects = {
        bot: [classify([*map(parse, g)], bot, bots, NETWORKS["testnet"], ()) for g in confirmed]
        for bot in bots
    }
    history = {a: [(Moment(ts, 0), price_at(a)) for ts in range(0, end, 25)] for a in ASSETS}
    books = [WalletAccount(bot, 0, end, dict(OPENING)) for bot in bots]
    results = list(advance(books, effects, {}, (0, end), RecordedPrices(ASSETS, history)))
    assert all(book.holdings == chain.balances[book.address] for book in books)
    return {bot: [each for each in results if each.address == bot] for bot in bots}, effects


def pnl(results):
    values = [each.value for each in results if isinstance(each, Valued)]
    return values[-1] - values[0] - sum(each.value for each in results if isinstance(each, Flowed))


@given(st.lists(transfers, max_size=8), st.tuples(prices, prices, prices), st.randoms())
def test_flows_and_prices_that_come_and_go_leave_only_the_fees(sent, mids, random):
    results, effects = play([[each] for each in sent], lambda a: random.choice([mids[a - 1], None]))
    assert pnl(results["ada"]) == -sum(effect.fees for effect in effects["ada"])


@given(st.lists(st.lists(transfers, min_size=2, max_size=6), max_size=4), prices)
def test_both_sides_see_one_trade_and_neither_earns_more_than_its_legs(groups, price):
    results, _ = play(groups, lambda asset: price)
    ada, bo = ([each for each in own if isinstance(each, Traded)] for own in results.values())
    assert [(t.key, t.gave, t.got) for t in ada] == [(t.key, t.got, t.gave) for t in bo]
    at_mid = sum(Fraction(trade.got_value) - Fraction(trade.gave_value) for trade in ada)
    assert pnl(results["ada"]) <= at_mid * ONE + 4 * len(groups)


@given(st.integers(-(2**64), 2**64), st.integers(0, 19))
def test_amounts_are_written_exactly(amount, decimals):
    assert Fraction(Asset(1, "", decimals).units(amount)) == Fraction(amount, 10**decimals)
