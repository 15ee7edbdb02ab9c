"""`manage.py mint_awards`, against a stand-in node that checks real signatures."""

import io
import json

import pytest
from algosdk import mnemonic
from django.core.management import CommandError, call_command

from arena.models import AwardToken
from ratings import standings
from ratings.models import Award
from submissions.models import Notice
from tests.support.algorand.chain import ONE, key_of, send
from tests.support.rows import make_entry, make_season

ISSUER = key_of("issuer")


@pytest.fixture
def award(world, monkeypatch):
    monkeypatch.setenv("ZORLEK_AWARD_MNEMONIC", mnemonic.from_private_key(ISSUER.secret))
    world.chain.fund(ISSUER.address, ONE)
    ada = world.enter("Ada")
    world.follow()
    return grant(ada, world.chain.now)


def grant(entry, now):
    revision = standings.refresh(entry.season, now)
    return Award.objects.create(entry=entry, kind="archon", revision=revision, granted_at=now)


def mint(*options, season="agora"):
    out = io.StringIO()
    call_command("mint_awards", season, *options, stdout=out, stderr=out)
    return out.getvalue()


def minted(chain):
    return [asset for asset, params in chain.assets.items() if params["creator"] == ISSUER.address]


def opt_in(chain, address):
    (asset,) = minted(chain)
    chain.confirm(send(address, address, 0, asset))
    return asset


def test_an_award_is_made_once_waits_for_the_opt_in_and_ends_frozen_for_good(world, award, client):
    chain, winner = world.chain, award.entry.address
    assert f"waits for {winner} to opt in" in mint() == mint()
    asset = opt_in(chain, winner)
    assert f"opt {winner} in to asset {asset}" in Notice.objects.get().body
    assert f"is frozen in {winner}" in mint()
    sent = len(chain.transactions)
    assert f"is frozen in {winner}" in mint()
    assert (len(chain.transactions), minted(chain)) == (sent, [asset])

    params, metadata = chain.assets[asset], json.loads(world.services.node.notes[asset])
    assert (chain.balances[winner][asset], world.services.node.frozen) == (1, {(winner, asset)})
    assert [params[name] for name in ("total", "decimals", "freeze", "clawback")] == [1, 0, "", ""]
    assert params["url"].endswith(f"{award.art_url}#i")
    assert (metadata["standard"], metadata["properties"]["bot"]) == ("arc69", "ada")
    assert f"Asset {asset} on Algorand mainnet" in client.get("/bots/ada/").text


def test_a_run_that_loses_its_answers_makes_and_sends_nothing_twice(world, award):
    for _ in ("creation", "delivery"):
        before = world.chain.round
        world.services.interfere = lambda *_, before=before: (
            (502, {}) if world.chain.round > before else None
        )
        with pytest.raises(CommandError, match="did not answer"):
            mint()
        world.services.interfere, sent = lambda *_: None, len(world.chain.transactions)
        world.chain.wait(600, rounds=200)
        mint()
        assert len(world.chain.transactions) == sent
        asset = opt_in(world.chain, award.entry.address)
    assert AwardToken.objects.values_list("asset_id", "holder").get() == (
        asset,
        award.entry.address,
    )


@pytest.mark.parametrize("rounds", [1, 200])
def test_a_creation_that_the_node_declined_is_made_later(world, award, rounds):
    world.chain.balances[ISSUER.address][0] = 0
    with pytest.raises(CommandError, match="1 of 1 awards failed"):
        mint()
    world.chain.fund(ISSUER.address, ONE)
    world.chain.wait(600, rounds)
    mint()
    assert minted(world.chain) == [AwardToken.objects.get().asset_id]


def test_an_uploaded_bots_award_goes_to_an_address_that_it_proved_or_is_given(world, award):
    season, other = make_season("cup"), key_of("other").address
    for name in ("Ada", "Bo"):
        grant(make_entry(season, name), season.closes)
    listed = mint("--dry-run", "--network", "mainnet", season="cup")
    assert f"Ada in Cup: would go to {award.entry.address}" in listed
    assert "Bo in Cup: no address; give --to bo=ADDRESS" in listed
    assert f"would go to {other} on testnet" in mint(
        "--dry-run", "--to", f"bo={other}", season="cup"
    )
    assert not minted(world.chain)


def test_what_the_command_refuses(world, award, monkeypatch):
    with pytest.raises(CommandError, match="no season"):
        mint(season="nowhere")
    with pytest.raises(CommandError, match="No bot with the slug 'bo'"):
        mint("--to", "bo=X")
    monkeypatch.setenv("ZORLEK_AWARD_MNEMONIC", "zzz " * 25)
    with pytest.raises(CommandError, match="25 words"):
        mint()
    Award.objects.update(revoked_at=world.chain.now)
    with pytest.raises(CommandError, match="has no awards"):
        mint()


def test_an_award_is_delivered_through_a_congested_node_unless_it_asks_too_much(world, award):
    world.services.node.fee_per_byte = 200
    with pytest.raises(CommandError, match="1 of 1 awards failed"):
        mint()
    assert not AwardToken.objects.exists()
    world.services.node.fee_per_byte = 20
    mint()
    asset = opt_in(world.chain, award.entry.address)
    mint()
    assert (award.entry.address, asset) in world.services.node.frozen
