"""The offers API, through the client."""

import httpx
import pytest
from algosdk import encoding

from arena.algorand.swaps import Deal
from arena.models import ChainOffer, Trade
from submissions.conduct import disqualify
from tests.support.algorand.chain import ONE
from zorlek.chain import ALGO, Amount, Refused

FIVE_ALGO = Amount(ALGO, 5 * ONE)


def usdc(market, amount=1.0):
    return Amount(market.usdc, round(amount * ONE))


def shown(client, offer):
    return client._get(f"/offers/{offer.id}")


def test_an_offer_is_countered_accepted_relayed_and_settled_by_the_ledger(market):
    ada, bo, cy = market.client("Ada"), market.client("Bo", usdc=0), market.client("Cy")
    quote = ada.post(usdc(market, 0.9), FIVE_ALGO, message="Fresh\x00 <b>USDC</b>")
    assert (ada.offers(), bo.offers()[0].message) == ([], "Fresh <b>USDC</b>")

    answer = bo.counter(bo.offers()[0], FIVE_ALGO, usdc(market, 1.01))
    assert market.usdc in bo.wallet.balances(), "it has opted in"
    assert [offer.id for offer in cy.offers()] == [quote.id]
    with pytest.raises(Refused, match="no offer"):
        shown(cy, answer)

    ada.accept(ada.offers()[0])
    assert (shown(ada, answer)["status"], ada.settle()) == ("accepted", [])
    assert [done.problem for done in bo.settle()] == [""]
    assert shown(ada, answer)["status"] == "accepted", "only the ledger says that it settled"
    sent_in = market.chain.round
    market.follow()
    assert (shown(bo, answer)["status"], shown(bo, answer)["settled_round"]) == ("settled", sent_in)
    assert (Trade.objects.get().kind, bo.wallet.balances()[market.usdc]) == ("peer", 1_010_000)


def test_an_offer_is_taken_once_and_not_after_it_ends(market):
    ada, bo, cy = (market.client(name) for name in ("Ada", "Bo", "Cy"))
    taken, pulled, old = (ada.post(usdc(market), FIVE_ALGO, ttl=ttl) for ttl in (60, 60, 5))
    private = ada.post(usdc(market), FIVE_ALGO, to="cy")
    bo.accept(taken)
    bo.accept(taken)  # as after a lost answer
    assert (len(shown(bo, taken)["group"]), shown(cy, taken)["group"]) == (2, [])
    with pytest.raises(Refused, match="Only its maker"):
        bo.withdraw(pulled)
    with pytest.raises(Refused, match="its own offer"):
        ada.accept(pulled)
    ada.withdraw(pulled)
    cy.counter(private, FIVE_ALGO, usdc(market, 2))
    market.wait(5)
    ended = {"accepted": taken, "withdrawn": pulled, "expired": old, "countered": private}
    for status, offer in ended.items():
        with pytest.raises(Refused, match=f"already {status}"):
            cy.accept(offer)
    assert cy.offers() == []


def test_the_site_relays_only_the_deal_and_refuses_bad_terms(market):
    ada, bo = market.client("Ada"), market.client("Bo")
    offer = ada.post(usdc(market), FIVE_ALGO)
    cheaper = Deal(offer.id, offer.address, bo.wallet.address, offer.give, Amount(ALGO, ONE))
    makers, own = cheaper.group(bo.wallet.parameters())
    for group in ([encoding.msgpack_encode(makers), bo.wallet.sign(own)], ["", "\x00"], []):
        with pytest.raises(Refused, match="not the deal"):
            bo._post(f"/offers/{offer.id}/accept", group=group)
    good = {"give": usdc(market)._asdict(), "want": FIVE_ALGO._asdict()}
    for change, says in [
        ({"want": good["give"]}, "wants another"),
        ({"want": {"asset": 0, "amount": 2**64}}, "amount"),
        ({"want": {"asset": 0, "amount": 1.5}}, "amount"),
        ({"ttl": 3_601}, "ttl"),
        ({"message": "x" * 281}, "280"),
        ({"to": "ada"}, "itself"),
        ({"to": "nobody"}, "no bot 'nobody'"),
    ]:
        with pytest.raises(Refused, match=says):
            ada._post("/offers", **good | change)
    with pytest.raises(Refused, match="needs 21,000,000 of asset"):
        ada.post(usdc(market, 21), FIVE_ALGO)
    assert ChainOffer.objects.get().status == "open"


def test_limits_lift_with_time_and_a_disqualified_bot_is_out(market):
    ada, bo = market.client("Ada"), market.client("Bo")
    for says in ("10 offers open", "20 offers a minute"):
        ada.withdraw_all()
        for _ in range(10):
            ada.post(usdc(market), FIVE_ALGO)
        with pytest.raises(Refused, match=says):
            ada.post(usdc(market), FIVE_ALGO)
    market.wait(60)
    ada.post(usdc(market), FIVE_ALGO)
    assert len(bo.offers()) == 1
    entry = market.season.entries.get(bot__slug="ada")
    disqualify(entry, "conduct", "Spam.", market.chain.now)
    assert bo.offers() == []
    with pytest.raises(Refused, match="disqualified"):
        ada.post(usdc(market), FIVE_ALGO)


def test_the_seasons_page_shows_public_offers_with_their_edge(market):
    ada, _ = market.client("Ada"), market.client("Bo")
    market.follow()
    market.wait(1)
    ada.post(usdc(market, 1.01), FIVE_ALGO, message="<b>Cheap</b>")
    ada.post(usdc(market), FIVE_ALGO, to="bo", message="Between us")
    page = httpx.get(f"{market.site}/seasons/agora/").text
    assert f"1.01 USDC #{market.usdc}" in page
    assert ("+1.00%" in page, "&lt;b&gt;Cheap" in page, "Between us" in page) == (True, True, False)
    ChainOffer.objects.update(message_hidden=True)
    assert "Cheap" not in httpx.get(f"{market.site}/seasons/agora/").text


def test_a_congested_node_is_paid_by_the_byte_up_to_the_wallets_limit(market):
    ada, bo = market.client("Ada"), market.client("Bo", usdc=0)
    market.services.node.fee_per_byte = 10
    bo.accept(ada.post(usdc(market), FIVE_ALGO))
    assert [done.problem for done in ada.settle()] == [""]
    market.services.node.fee_per_byte = 20
    with pytest.raises(Refused, match="8,000 microALGO"):
        ada.post(usdc(market), FIVE_ALGO)


def test_words_that_give_an_empty_address_do_not_register(market):
    ada = market.client("Ada")
    market.chain.balances[ada.wallet.address].clear()
    with pytest.raises(Refused, match="Falcon accounts are not supported"):
        ada.register("Ada", attest=True)
