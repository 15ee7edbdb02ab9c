"""Chain bots that reach a live test server and the loopback node, on the made-up chain's clock."""

from contextlib import ExitStack, contextmanager

import pytest
import time_machine

from submissions import tokens
from tests.support.algorand.chain import ONE, Chain, key_of
from tests.support.algorand.season import ChainSeason, point_at
from tests.support.algorand.services import Services
from tests.support.rows import make_user
from zorlek.chain import Client, Wallet


class Market(ChainSeason):
    def __init__(self, services, site, stack):
        super().__init__(services)
        self.site, self._stack = site, stack
        self._clock = stack.enter_context(time_machine.travel(self.chain.now, tick=False))

    def wait(self, seconds):
        self.chain.wait(seconds)
        self._clock.move_to(self.chain.now)

    def token(self, name):
        return tokens.issue(make_user(name.lower()), "bot", self.chain.now)[1]

    def client(self, name, usdc=20 * ONE):
        """Funded and registered."""
        key = key_of(name)
        self.chain.fund(key.address, 100 * ONE)
        if usdc:
            self.chain.fund(key.address, usdc, self.usdc)
        self.wait(1)
        wallet = Wallet(key.secret, node_url=self.services.node_url)
        client = Client(self.site, self.token(name), self.season.slug, wallet)
        self._stack.enter_context(client).register(name, attest=True)
        self.wait(1)
        return client


@contextmanager
def market_at(site, settings):
    with Services(Chain()) as services, ExitStack() as stack:
        point_at(services, settings)
        settings.SITE_URL = site
        yield Market(services, site, stack)


@pytest.fixture
def market(live_server, settings):
    with market_at(live_server.url, settings) as market:
        yield market
