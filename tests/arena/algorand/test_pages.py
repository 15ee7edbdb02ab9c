"""Registering, profiles and the admin, as people meet them."""

import json
import time

import pytest
import time_machine
from django.apps import apps
from django.contrib import admin
from django.urls import reverse

from arena.algorand.offers import changes
from arena.algorand.swaps import Amount
from arena.models import Challenge, Mismatch
from tests.support.algorand.chain import FAUCET, ONE, Chain, key_of, send
from tests.support.rows import make_user

ADA = key_of("Ada")
REGISTER = "/seasons/agora/register/"


@pytest.fixture
def chain():
    return Chain(int(time.time()) - 7200, network="mainnet")


def test_the_form_says_what_is_wrong_and_keeps_what_was_typed(world, client):
    assert "First, an account" in client.post(REGISTER, {"address": ADA.address}).text
    client.force_login(make_user("ada"))
    assert "not an Algorand address" in client.post(REGISTER, {"address": "ada.algo"}).text
    url = client.post(REGISTER, {"address": ADA.address}).url
    form = {"signature": "A" * 86 + "==", "name": "Ada Bot", "adult": "on", "own_work": "on"}
    assert "signature of this challenge" in client.post(url, form).text
    world.services.interfere = lambda *_: (503, {})
    page = client.post(url, form).text
    assert "could not read the chain" in page
    assert 'value="Ada Bot"' in page
    with time_machine.travel(Challenge.objects.get().expires_at):
        assert "can no longer be used" in client.get(url).text
    client.force_login(make_user("mallory"))
    assert client.get(url).status_code == 404


def test_a_profile_shows_a_wallet_that_is_not_valued_yet(world, client):
    world.enter("Ada")
    page = client.get("/bots/ada/").text
    assert "Not valued yet" in page
    assert "USDC" in page
    assert "base units" not in page


def test_offers_name_their_assets_from_the_start(world, client):
    ada, gold = world.enter("Ada"), world.chain.create(FAUCET, "GOLD")
    for asset in (world.usdc, gold, 999):
        changes.post(ada, Amount(0, 2 * ONE), Amount(asset, 404_000), 600, world.chain.now)

    def offers():
        with time_machine.travel(world.chain.now):
            return client.get("/seasons/agora/").text

    assert "0.404 USDC" in offers()
    world.follow()
    assert "0.404 GOLD" in offers()  # which no bot holds
    assert world.ledger.problem == ""


def test_a_match_gives_its_round_and_transactions(world, client):
    ada, bo = world.enter("Ada"), world.enter("Bo")
    world.follow()
    world.chain.confirm(
        send(ada.address, bo.address, 10 * ONE), send(bo.address, ada.address, 2 * ONE, world.usdc)
    )
    settled = world.chain.round
    world.follow()
    page = client.get(f"/matches/{world.season.trades.get().pk}/").text
    members = json.loads(ada.wallet.groups.get().transactions)
    assert f"in round {settled}" in page
    assert [each["id"] in page for each in members] == [True, True]


def test_a_maintainer_finds_a_mismatch_and_adopts_the_chains_balances(world, client):
    ada, root = world.enter("Ada"), make_user("root", is_staff=True, is_superuser=True)
    world.chain.fund(ada.address, ONE)
    world.chain.balances[ada.address][0] += 5
    world.follow(3600)
    client.force_login(root)
    for model in apps.get_app_config("arena").get_models():
        if model.__module__.endswith(".chain") and admin.site.is_registered(model):
            name = f"admin:arena_{model._meta.model_name}"
            assert client.get(reverse(f"{name}_changelist"), {"q": "Ada"}).status_code == 200
            for row in model.objects.all()[:1]:
                assert client.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200
                assert client.post(reverse(f"{name}_change", args=[row.pk])).status_code == 403
    queue, mismatch = reverse("admin:arena_mismatch_changelist"), Mismatch.objects.get()
    assert "+5 of asset 0" in client.get(queue).text
    client.post(queue, {"action": "adopt_balances", "_selected_action": mismatch.pk})
    world.follow()
    assert "Corrected for root" in client.get(queue).text
    assert world.pnl(ada) == 0
