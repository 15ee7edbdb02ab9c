"""A live chain season on a made-up network, entered and followed through the real code."""

from datetime import timedelta

from algosdk import util

from arena.algorand import evidence, registration
from arena.algorand.jobs import follow_chains
from arena.algorand.recompute import recompute
from arena.models import Ledger
from ratings.scoring import pnl
from tests.support.algorand.chain import FAUCET, ONE, key_of
from tests.support.algorand.pools import Tinyman
from tests.support.rows import make_season, make_user


def point_at(services, settings):
    everywhere = dict.fromkeys(("mainnet", "testnet"), services.url)
    settings.ALGORAND_INDEXERS = settings.ALGORAND_NODES = everywhere
    settings.VESTIGE_URL = services.url


class ChainSeason:
    """USDC trades at 5 ALGO in a Tinyman pool of a million ALGO."""

    def __init__(self, services, **rules):
        self.services, self.chain = services, services.chain
        self.usdc = self.chain.create(FAUCET, "USDC")
        self.pool = Tinyman(self.chain, {0: 1_000_000 * ONE, self.usdc: 200_000 * ONE})
        opens, rules = self.chain.now - timedelta(days=21), {"network": self.chain.network, **rules}
        self.season = make_season("agora", opens, rules, format="chain", simulated=True)

    def enter(self, name, algo=10_000 * ONE, usdc=1_000 * ONE):
        key, user = key_of(name), make_user(name.lower())
        self.chain.fund(key.address, algo)
        if usdc:
            self.chain.fund(key.address, usdc, self.usdc)
        now = self.chain.now
        asked = registration.challenge(self.season, user, key.address, now)
        signature = util.sign_bytes(asked.message.encode(), key.secret)
        return registration.register(
            self.season, user, asked.nonce, signature, name, now, attested=True
        )

    def follow(self, after=61):
        """Let the next mark come, and run the job."""
        self.chain.wait(after)
        follow_chains(self.chain.now)

    @property
    def ledger(self):
        return Ledger.objects.get(season=self.season)

    def pnl(self, entry):
        """From the stored rows. The evidence and the chain's own balances must agree with them."""
        assert (self.ledger.round, self.ledger.problem) == (self.chain.round, "")
        held = {row.asset_id: int(row.amount) for row in entry.wallet.holdings.all()}
        if not self.ledger.finished:
            assert held == {a: n for a, n in self.chain.balances[entry.address].items() if n}
        _, stored = pnl.curve(
            entry.valuations.values_list("ts", "value"), entry.flows.values_list("ts", "value")
        )[-1]
        recomputed = recompute(evidence.export(entry))
        assert (recomputed.difference, recomputed.pnl) == (None, stored)
        return stored
