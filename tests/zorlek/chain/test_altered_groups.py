"""The maker's client against a stand-in site that relays whatever the test says."""

import base64
import random
from contextlib import suppress
from types import SimpleNamespace

import httpx
import msgpack
import pytest
import time_machine
from algosdk import encoding
from algosdk import transaction as sdk

from arena.algorand.swaps import Deal, check_group
from tests.support.algorand.chain import FAUCET, ONE, Chain, b64, key_of
from tests.support.algorand.services import Services
from zorlek.chain import ALGO, Amount, BadGroup, Client, PlatformError, Refused, Wallet

ADA, BO, EVE = map(key_of, ("Ada", "Bo", "Eve"))
MAKER, TAKER = 0, 1


class Rig:
    """Ada has offered 1 USDC for 5 ALGO, or the reverse."""

    def __init__(self, services, gives_algo=False):
        self.chain, self.services = services.chain, services
        self.usdc = self.chain.create(FAUCET, "USDC")
        for key in (ADA, BO, EVE):
            self.chain.fund(key.address, 100 * ONE)
            self.chain.fund(key.address, 100 * ONE, self.usdc)
        legs = [Amount(self.usdc, ONE), Amount(ALGO, 5 * ONE)]
        self.deal = Deal(7, ADA.address, BO.address, *(legs[::-1] if gives_algo else legs))
        party = {"bot": "ada", "address": ADA.address}
        self.said = {"id": 7, "maker": party, "to": None, "counters": None, "message": ""}
        self.said |= {"give": self.deal.give._asdict(), "want": self.deal.want._asdict()}
        wallet = Wallet(ADA.secret, node_url=services.node_url)
        self.client = Client(services.url, "token", "agora", wallet)
        self.client._api.http.close()
        self.client._api.http = httpx.Client(transport=httpx.MockTransport(self._answer))
        self.client.post(self.deal.give, self.deal.want)

    def _answer(self, request):
        is_list = request.url.path.endswith("/own")
        return httpx.Response(200, json={"items": [self.said]} if is_list else self.said)

    def members(self):
        members = self.deal.group(self.client.wallet.parameters())
        for member in members:
            member.group = None
        return members

    def relay(self, members, signer=BO, regroup=True, taker=BO):
        """With a true group id and a true signature, so that only the check stands in the way."""
        members = sdk.assign_group_id(members) if regroup else members
        group = [members[0], *(signer.sign(member) for member in members[1:])]
        return self.relay_text(list(map(encoding.msgpack_encode, group)), taker)

    def relay_text(self, group, taker=BO):
        self.said |= {"status": "accepted", "taker": {"address": taker.address}, "group": group}
        return [done.problem for done in self.client.settle()]

    @property
    def sent(self):
        return sum(path == "/node/v2/transactions" for path, *_ in self.services.log)


@pytest.fixture
def services():
    with Services(Chain()) as services:
        yield services


@pytest.fixture
def rig(services):
    rig = Rig(services)
    with rig.client:
        yield rig


@pytest.mark.parametrize(
    ("gives_algo", "member", "field", "value", "says"),
    [
        (False, MAKER, "rekey_to", EVE.address, "rekeys"),
        (False, TAKER, "rekey_to", EVE.address, "rekeys"),
        (True, MAKER, "close_remainder_to", EVE.address, "closes an account"),
        (False, MAKER, "close_assets_to", EVE.address, "closes out"),
        (False, MAKER, "revocation_target", EVE.address, "claws"),
        (True, TAKER, "revocation_target", ADA.address, "claws"),
        (False, MAKER, "fee", 5_001, "fee of 5,001"),
        (False, TAKER, "fee", 0, "'fee'"),
        (False, MAKER, "amount", ONE + 1, "'aamt'"),
        (False, TAKER, "amt", 5 * ONE - 1, "'amt'"),
        (True, TAKER, "index", 12345, "'xaid'"),
        (False, MAKER, "receiver", EVE.address, "'arcv'"),
        (False, TAKER, "receiver", EVE.address, "'rcv'"),
        (False, TAKER, "sender", ADA.address, "'snd'"),
        (False, MAKER, "note", b"zorlek offer 8", "'note'"),
        (False, MAKER, "lease", bytes([1] * 32), "'lx'"),
        (False, None, "last_valid_round", 10**6, "1 to 100 rounds"),
        (False, None, "genesis_id", "mainnet-v1.0", "not for testnet"),
        (False, None, "genesis_hash", b64(bytes([1] * 32)), "another network"),
    ],
)
def test_an_altered_field_is_refused(services, gives_algo, member, field, value, says):
    rig = Rig(services, gives_algo)
    members = rig.members()
    for each in members if member is None else [members[member]]:
        setattr(each, field, value)
    with rig.client:
        (problem,) = rig.relay(members)
    assert (says in problem, rig.sent) == (True, 0), problem


@pytest.mark.parametrize(
    "fault", ["extra", "hidden", "missing", "swapped", "app", "forged", "unsigned", "later"]
)
def test_an_altered_group_is_refused(rig, fault):
    members, params = rig.members(), rig.client.wallet.parameters()
    extra = sdk.PaymentTxn(ADA.address, params, EVE.address, 50 * ONE)
    if fault in ("forged", "unsigned"):
        first, second = sdk.assign_group_id(members)
        forged = sdk.SignedTransaction(second, EVE.sign(second).signature)
        group = [first, forged if fault == "forged" else second]
        problems = rig.relay_text(list(map(encoding.msgpack_encode, group)))
    elif fault == "hidden":  # the id covers a third member that the site does not show
        problems = rig.relay(sdk.assign_group_id([*members, extra])[:2], regroup=False)
    elif fault == "later":
        params.first, params.last = params.first + 500, params.last + 500
        problems = rig.relay(rig.deal.group(params), regroup=False)
    else:
        app = sdk.ApplicationNoOpTxn(ADA.address, params, 99)
        groups = {"extra": [*members, extra], "missing": members[:1], "swapped": members[::-1]}
        problems = rig.relay(groups.get(fault, [app, members[1]]))
    assert (problems[0].startswith("The group is not the deal"), rig.sent) == (True, 0)


def test_the_true_group_is_signed_once_however_often_the_site_shows_it(rig):
    assert rig.relay(rig.members()) == [""]
    assert (rig.relay(rig.members()), rig.sent) == ([], 1)
    assert rig.chain.balances[ADA.address][rig.usdc] == 99 * ONE


def test_a_rekeyed_taker_signs_with_its_current_key(rig):
    rig.chain.signers[BO.address] = EVE.address
    assert rig.relay(rig.members(), EVE) == [""]


def test_the_sites_account_of_the_terms_counts_for_nothing(rig):
    dearer = Amount(rig.usdc, 50 * ONE)
    rig.said["give"] = dearer._asdict()
    offer = rig.client.post(rig.deal.give, rig.deal.want)
    rig.deal = Deal(7, ADA.address, BO.address, dearer, rig.deal.want)
    assert (offer.give.amount, "'aamt'" in rig.relay(rig.members())[0], rig.sent) == (ONE, True, 0)


def test_an_offer_is_not_signed_for_a_stranger_or_after_its_time(rig):
    bos = SimpleNamespace(id=3, address=BO.address)
    rig.client.counter(bos, rig.deal.give, rig.deal.want)
    rig.deal = Deal(7, ADA.address, EVE.address, rig.deal.give, rig.deal.want)
    assert "not made to" in rig.relay(rig.members(), EVE, taker=EVE)[0]
    with time_machine.travel(1e9, tick=False) as clock:
        rig.client.post(rig.deal.give, rig.deal.want)
        clock.shift(60)
        assert "too late" in rig.relay(rig.members(), EVE, taker=EVE)[0]
    assert rig.sent == 0


def test_a_taker_who_cannot_pay_costs_the_maker_nothing(rig):
    members, before = rig.members(), dict(rig.chain.balances[ADA.address])
    rig.chain.balances[BO.address][ALGO] = ONE
    assert "overspend" in rig.relay(members)[0]
    assert rig.chain.balances[ADA.address] == before


def test_it_signs_no_text_but_this_seasons_challenge(rig):
    rig.said |= {"nonce": "00", "message": "Sign in to another site."}
    with pytest.raises(Refused, match="not signed"):
        rig.client.register("Ada", attest=True)


def test_a_mainnet_node_is_refused_unless_the_wallet_is_told(rig):
    rig.chain.network = "mainnet"
    with pytest.raises(PlatformError, match="follows 'mainnet"):
        rig.client.post(rig.deal.give, rig.deal.want)
    rig.client.wallet.network = "mainnet"
    assert rig.client.post(rig.deal.give, rig.deal.want).id == 7


def test_no_change_to_a_byte_or_a_field_gets_past_the_check(rig):
    first, second = sdk.assign_group_id(rig.members())
    good = [base64.b64decode(encoding.msgpack_encode(m)) for m in (first, BO.sign(second))]
    assert check_group(rig.deal, list(map(b64, good)), "testnet", 5_000) == first
    rng = random.Random(1)
    for _ in range(2_000):
        group, member = list(good), rng.randrange(2)
        if rng.random() < 0.5:
            changed = bytearray(group[member])
            changed[rng.randrange(len(changed))] ^= rng.randrange(1, 256)
            group[member] = bytes(changed)
        else:
            fields = msgpack.unpackb(group[member])
            name = rng.choice([*fields, "sgnr", "lsig"])
            group[member] = msgpack.packb(
                fields | {name: rng.choice([None, -1, 1.5, "x", b"x", [], {}])}
            )
        with suppress(BadGroup):
            check_group(rig.deal, list(map(b64, group)), "testnet", 5_000)
            pytest.fail(f"It passed {group}.")
