"""Proving an address, with real signatures."""

from datetime import timedelta

import pytest
import time_machine
from algosdk import util

from arena.algorand import registration
from arena.models import Ledger
from submissions import tokens
from submissions.models import Entry
from tests.support.algorand.chain import FAUCET, ONE, key_of, send
from tests.support.algorand.season import ChainSeason
from tests.support.postgres import at_once
from tests.support.rows import make_season, make_user
from zorlek.lib.errors import InputError, PlatformError, Refused

ADA, NEW_KEY = key_of("Ada"), key_of("new key")


def ask(world, address=ADA.address, user="ada"):
    return registration.challenge(world.season, make_user(user), address, world.chain.now)


def answer(world, asked, key=ADA, *, signature=None, user="ada", name="Ada", attested=True):
    signature = signature or util.sign_bytes(asked.message.encode(), key.secret)
    return registration.register(
        world.season,
        make_user(user),
        asked.nonce,
        signature,
        name,
        world.chain.now,
        attested=attested,
    )


def test_the_challenge_names_the_site_the_network_and_the_address(world, settings):
    asked = ask(world, f" {ADA.address.lower()}\n")
    for part in (settings.SITE_URL, "mainnet", ADA.address, "agora", asked.nonce):
        assert part in asked.message
    assert asked.nonce != ask(world).nonce


@pytest.mark.parametrize(
    "address", ["", "ada", "B" + ADA.address[1:], "É" * 58, "0" * 58, "=" * 58]
)
def test_what_is_not_an_address(world, address):
    with pytest.raises(InputError, match="not an Algorand address"):
        ask(world, address)


def test_an_address_cannot_enter_twice_under_another_spelling(world):
    world.enter("Ada")
    with pytest.raises(Refused, match="already entered"):
        ask(world, ADA.address[:-1] + chr(ord(ADA.address[-1]) + 1), user="mallory")


def test_a_signature_of_another_challenge_or_by_another_key_is_refused(world):
    asked, other = ask(world), ask(world)
    for wrong in (
        {"key": NEW_KEY},
        {"signature": util.sign_bytes(other.message.encode(), ADA.secret)},
    ):
        with pytest.raises(Refused, match="not this address's signature"):
            answer(world, asked, **wrong)
    with pytest.raises(InputError, match="88 characters"):
        answer(world, asked, signature="abandon " * 25)
    assert answer(world, asked).address == ADA.address


def test_a_rekeyed_account_is_proved_by_its_current_signer_only(world):
    world.chain.fund(ADA.address, ONE)
    asked = ask(world)
    world.chain.confirm(send(ADA.address, ADA.address, 0) | {"rekey-to": NEW_KEY.address})
    with pytest.raises(Refused, match=f"rekeyed, so {NEW_KEY.address} must sign"):
        answer(world, asked)
    assert answer(world, asked, NEW_KEY).wallet.signer == NEW_KEY.address


def test_a_challenge_is_its_askers_expires_and_allows_few_tries(world):
    stolen, guessed, stale = ask(world), ask(world), ask(world)
    for _ in range(5):
        with pytest.raises(Refused, match="signature"):
            answer(world, guessed, NEW_KEY)
    for asked, user, wait in ((stolen, "mallory", 0), (guessed, "ada", 0), (stale, "ada", 900)):
        world.chain.wait(wait)
        with pytest.raises(Refused, match="Ask for a new one"):
            answer(world, asked, user=user)


def test_challenges_are_rationed(world):
    for _ in range(10):
        ask(world)
    with pytest.raises(Refused, match="10 challenges an hour"):
        ask(world)


def test_a_refusal_or_an_outage_does_not_use_the_challenge_up(world):
    world.enter("Bo")
    asked = ask(world)
    with pytest.raises(Refused, match="18 or over"):
        answer(world, asked, attested=False)
    with pytest.raises(Refused, match="Choose another name"):
        answer(world, asked, name="Bo")
    Ledger.objects.update(round=world.chain.round + 1)
    with pytest.raises(PlatformError, match="a moment behind"):
        answer(world, asked)
    world.chain.wait(3)
    world.services.interfere = lambda *_: (503, {})
    with pytest.raises(PlatformError):
        answer(world, asked)
    world.services.interfere = lambda *_: None
    assert answer(world, asked).bot.name == "Ada"


def test_an_unfunded_address_enters_empty_and_its_first_funds_are_a_deposit(world):
    ada = answer(world, ask(world))
    world.chain.fund(ADA.address, 5 * ONE)
    world.follow()
    assert (ada.wallet.opening_holdings, world.pnl(ada)) == ({}, 0)


def test_an_account_too_large_for_one_answer_is_paged_up_to_a_limit(world, monkeypatch):
    world.services.most_resources = world.services.page_size = 2
    assets = [world.chain.create(FAUCET, "NFT", 1, 0) for _ in range(5)]
    for asset in assets:
        world.chain.fund(ADA.address, 1, asset)
    with monkeypatch.context() as patch:
        patch.setattr(registration, "MAX_ASSETS", 4)
        with pytest.raises(Refused, match="at most 4 assets"):
            answer(world, ask(world))
    assert answer(world, ask(world)).wallet.opening_holdings == {
        str(asset): "1" for asset in assets
    }


def test_only_an_open_chain_season_takes_addresses(world):
    world.season.closes = world.chain.now + timedelta(seconds=10)
    asked = ask(world)
    world.chain.wait(10)
    with pytest.raises(Refused, match="closed"):
        answer(world, asked)
    world.season = make_season("tournament", world.chain.now)
    with pytest.raises(Refused, match="not a chain season"):
        ask(world)


def test_one_challenge_sent_twice_at_once_enters_once(on_postgres, services):
    world = ChainSeason(services)
    asked = ask(world)
    outcomes = at_once(lambda: answer(world, asked), lambda: answer(world, asked, name="Twin"))
    assert {type(outcome) for outcome in outcomes} == {Entry, Refused}


def test_a_bot_registers_and_chats_through_the_api(world, client):
    with time_machine.travel(world.chain.now):
        secret = tokens.issue(make_user("ada"), "bot", world.chain.now)[1]

        def post(path, body, token=secret):
            url, headers = f"/api/v1/seasons/agora/{path}", {"Authorization": f"Bearer {token}"}
            return client.post(url, body, content_type="application/json", headers=headers)

        assert post("challenges", {"address": ADA.address}, token="wrong").status_code == 401
        assert post("challenges", {"address": "nowhere"}).status_code == 422
        asked = post("challenges", {"address": ADA.address}).json()
        signature = util.sign_bytes(asked["message"].encode(), ADA.secret)
        body = {"nonce": asked["nonce"], "signature": signature, "name": "Ada"}
        assert post("registrations", body | {"adult": True, "own_work": False}).status_code == 409
        body |= {"adult": False, "own_work": True}
        assert post("registrations", body).status_code == 409
        world.season.adults_only = False
        world.season.save(update_fields=["adults_only"])
        assert post("registrations", body).json()["address"] == ADA.address
        assert post("registrations", body).status_code == 409
        assert post("chat", {"text": "Selling USDC at 5."}).status_code == 201
    assert world.season.chat.get().entry.address == ADA.address
