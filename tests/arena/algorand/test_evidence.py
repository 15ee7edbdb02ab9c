"""A stranger recomputes a chain bot from its bundle, and any change to it is found."""

import json

import pytest

from arena.algorand.evidence import export
from arena.algorand.recompute import recompute
from arena.models import Valuation
from tests.support.algorand.chain import FAUCET, ONE, send
from tests.support.command import zorlek
from zorlek.lib.errors import InputError, Refused

pytestmark = pytest.mark.season


@pytest.fixture
def ada(world):
    """Round `world.traded` holds its match, and a deposit and a swap follow."""
    chain, ada, bo = world.chain, world.enter("Ada"), world.enter("Bo")
    legs = (
        send(ada.address, bo.address, 49 * ONE),
        send(bo.address, ada.address, 10 * ONE, world.usdc),
    )
    chain.confirm(*legs)
    world.traded = chain.round
    chain.fund(ada.address, 7 * ONE)
    chain.confirm(*world.pool.swap(ada.address, 0, 100 * ONE))
    world.follow()
    return ada


def test_verify_recomputes_the_pnl_and_the_matches_from_the_public_bundle(
    world, ada, client, tmp_path
):
    bundle = tmp_path / "ada.zip"
    bundle.write_bytes(client.get(f"/entries/{ada.pk}/bundle.zip").getvalue())
    done = zorlek("verify", bundle, "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["pnl"]) == (0, world.pnl(ada) / ONE)
    assert [(match["round"], match["result"]) for match in report["matches"]] == [
        (world.traded, "win")
    ]


def test_a_changed_transaction_price_or_claim_is_found_and_placed(world, ada):
    def difference(change):
        evidence = json.loads(json.dumps(export(ada)))
        change(evidence)
        return recompute(evidence).difference

    def payment(evidence):
        return evidence["groups"][0]["transactions"][0]["payment-transaction"]

    match, deposit = f"In round {world.traded} ", f"In round {world.traded + 1} "
    assert difference(lambda e: None) is None
    assert difference(lambda e: payment(e).update(amount=48 * ONE)).startswith(match)
    assert difference(lambda e: e["groups"].pop(0)).endswith("that the transactions do not give.")
    assert difference(lambda e: e["claimed"]["trades"].pop(0)).startswith(match)
    assert difference(lambda e: e["claimed"]["flows"][0].update(value=0)).startswith(deposit)
    assert difference(lambda e: e["prices"][0].update(mid="6")).startswith("At second")
    assert difference(lambda e: e["claimed"].update(pnl=1)).startswith("The PnL is")


def test_only_the_prices_that_claims_rest_on_are_exported(world):
    chain, ada = world.chain, world.enter("Ada", usdc=0)
    gem = chain.create(FAUCET, "GEM")
    chain.fund(ada.address, 100 * ONE, gem)
    for minute in range(24):
        world.services.quotes[gem] = (0.0 if 8 <= minute < 11 else 2 + minute / 100, 1e6)
        world.follow(60)
    before = world.pnl(ada)
    _, *middle, _ = ada.valuations.order_by("ts").values_list("pk", flat=True)
    Valuation.objects.filter(pk__in=middle).delete()
    assert world.pnl(ada) == before == (7 + 12) * ONE
    assert len(export(ada)["prices"]) == 5


@pytest.mark.parametrize(
    "change",
    [
        {"format": 2},
        {"groups": [{}]},
        {"groups": [{"transactions": []}]},
        {"prices": 3},
        {"assets": {}},
        {"network": "betanet"},
        {"end": 2**60},
        {"claimed": {"pnl": 0, "trades": [{"key": 1}], "flows": [], "valuations": []}},
    ],
)
def test_malformed_evidence_is_unreadable_input(ada, change):
    with pytest.raises(InputError, match="evidence"):
        recompute(export(ada) | change)


def test_there_is_no_evidence_before_the_first_valuation(world):
    with pytest.raises(Refused, match="no results"):
        export(world.enter("Ada"))
