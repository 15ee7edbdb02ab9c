from functools import partial

from algosdk import encoding

from arena.algorand.clients.service import Node
from arena.algorand.offers import changes
from arena.algorand.swaps import Amount, Deal
from arena.models import ChainOffer
from tests.support.algorand.chain import ONE, key_of
from tests.support.algorand.season import ChainSeason
from tests.support.postgres import at_once
from zorlek.lib.errors import Refused


def test_of_takers_who_accept_at_once_one_wins(on_postgres, services):
    world = ChainSeason(services)
    maker, *takers = (world.enter(f"bot-{number}") for number in range(5))
    legs, now = (Amount(0, 5 * ONE), Amount(world.usdc, ONE)), world.chain.now
    offer = changes.post(maker, *legs, 60, now)
    with Node(services.url) as node:
        params = node.parameters("mainnet")

    def accept(taker):
        first, second = Deal(offer.pk, maker.address, taker.address, *legs).group(params)
        group = map(encoding.msgpack_encode, [first, key_of(taker.bot.name).sign(second)])
        changes.accept(ChainOffer.objects.get(), taker, list(group), now)
        return taker

    results = at_once(*(partial(accept, taker) for taker in takers))
    assert [each for each in results if not isinstance(each, Refused)] == [
        ChainOffer.objects.get().taker
    ]
