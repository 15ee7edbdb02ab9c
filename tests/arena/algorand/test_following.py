"""The job against an indexer that fails, throttles, lags and counts."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import transaction

from arena import models
from arena.algorand import jobs
from arena.algorand.clients import service
from arena.algorand.jobs import follow_chains
from arena.algorand.ledger import advance, rounds, storage
from arena.algorand.ledger.reconciliation import adopt
from submissions.models import Notice
from tests.support.algorand.chain import FAUCET, FEE, ONE, key_of, send
from tests.support.algorand.pools import Pact
from tests.support.algorand.season import ChainSeason
from tests.support.algorand.services import CUT
from tests.support.postgres import at_once
from tests.support.rows import make_user

pytestmark = pytest.mark.season

FRIEND = key_of("friend").address


def busy_minutes(world):
    chain, ada, bo = world.chain, world.enter("Ada"), world.enter("Bo")
    pact = Pact(chain, {0: 20_000 * ONE, world.usdc: 4_100 * ONE})
    chain.fund(FRIEND, 100 * ONE)
    for amount in (ONE, 2 * ONE):
        chain.confirm(*world.pool.swap(ada.address, 0, 900 * amount), after=20)
        chain.confirm(*pact.swap(bo.address, 0, amount, payer=FRIEND), after=20)
        legs = (
            send(ada.address, bo.address, amount),
            send(bo.address, ada.address, amount, world.usdc),
        )
        chain.confirm(*legs, after=20)
    chain.confirm(*pact.add(bo.address, {0: 50 * ONE, world.usdc: 10 * ONE}))
    chain.wait(61)
    return ada, bo


def stored():
    return [
        list(model.objects.order_by(*fields).values_list(*fields))
        for model, fields in (
            (models.Trade, ("source_key", "gave_value", "got_value")),
            (models.Flow, ("source_key", "value")),
            (models.Valuation, ("entry__address", "ts", "value")),
            (models.TransactionGroup, ("key", "transactions")),
            (models.Holding, ("asset_id", "amount", "value")),
        )
    ]


def as_if(world):
    """What the job would store now, and how many requests that takes."""
    before = len(world.services.log)
    with transaction.atomic():
        follow_chains(world.chain.now)
        rows = stored()
        transaction.set_rollback(True)
    return rows, len(world.services.log) - before


@pytest.mark.parametrize("failure", [(CUT, {"transactions": [0] * 99}), (500, {}), (200, {"a": 1})])
def test_an_indexer_that_fails_in_mid_page_loses_and_doubles_nothing(world, settings, failure):
    settings.VESTIGE_URL, services = "", world.services
    entries = busy_minutes(world)
    services.page_size, untouched = 3, stored()
    clean, _ = as_if(world)
    for account in (*(entry.address for entry in entries), world.pool.address):
        services.interfere = lambda path, query, _, account=account: (
            failure if account in path and query.get("next") == "3" else None
        )
        follow_chains(world.chain.now)
        assert "indexer" in world.ledger.problem
        assert stored() == untouched
    services.interfere = lambda *_: None
    follow_chains(world.chain.now)
    follow_chains(world.chain.now)
    assert stored() == clean
    assert [world.pnl(entry) for entry in entries] == [38_234_071, 13_787_720]


def test_a_job_that_dies_while_writing_leaves_the_cursor_where_it_was(world, monkeypatch):
    busy_minutes(world)
    before = world.ledger.round, stored()
    monkeypatch.setattr(storage, "store_prices", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        follow_chains(world.chain.now)
    assert (world.ledger.round, stored()) == before


def test_results_do_not_depend_on_how_the_rounds_are_fetched(world, settings, monkeypatch):
    settings.VESTIGE_URL = ""
    busy_minutes(world)
    by_account, _ = as_if(world)
    monkeypatch.setattr(rounds, "FEW_ADDRESSES", 0)
    assert as_if(world)[0] == by_account
    assert "/v2/transactions" in {path for path, *_ in world.services.log}
    monkeypatch.setattr(jobs, "MAX_STRETCH", 1)
    assert as_if(world)[0] == by_account
    monkeypatch.setattr(jobs, "MAX_STRETCH", 2000)
    monkeypatch.setattr(rounds, "MAX_TRANSACTIONS", 1)
    assert as_if(world)[0] == by_account


def test_it_backs_off_on_429_for_as_long_as_it_is_told(world, monkeypatch):
    ada, waits = world.enter("Ada"), []
    answers = iter([(429, {}), (429, {}), (429, {}, ("Retry-After", "7"))])
    world.services.interfere = lambda *_: next(answers, None)
    monkeypatch.setattr(service, "RETRIES", replace(service.RETRIES, sleep=waits.append))
    world.follow()
    assert (list(filter(None, waits)), world.pnl(ada)) == ([0.5, 1, 7], 0)


def test_a_spent_quota_stops_every_request_and_costs_no_trade(world):
    maintainer, (ada, _) = make_user("root", is_staff=True), busy_minutes(world)
    world.services.interfere, asked = lambda *_: (403, "Quota exceeded"), len(world.services.log)
    for _ in range(3):
        world.follow(600)
    assert len(world.services.log) == asked + 1
    assert [notice.subject for notice in Notice.objects.filter(user=maintainer).order_by("pk")] == [
        "The indexer's daily quota is spent",
        "The ledger of Agora is behind",
    ]
    world.services.interfere = lambda *_: None
    world.follow(3600)
    assert (models.Trade.objects.count(), world.pnl(ada) > 0) == (7, True)


def test_one_unexplained_403_is_a_short_pause_and_no_alarm(world):
    make_user("root", is_staff=True)
    ada, _ = busy_minutes(world)
    world.services.interfere = lambda *_: (403, {})
    world.follow()
    world.services.interfere = lambda *_: None
    world.follow(121)
    assert (world.pnl(ada) > 0, Notice.objects.filter(key__startswith="indexer").count()) == (
        True,
        0,
    )


def test_a_403_that_lasts_is_reported_in_the_indexers_words(world):
    make_user("root", is_staff=True)
    world.enter("Ada")
    world.services.interfere, asked = lambda *_: (403, "Invalid API token"), len(world.services.log)
    for _ in range(10):
        world.follow(180)
    notice = Notice.objects.get(key__startswith="indexer")
    assert (len(world.services.log), notice.subject) == (
        asked + 2,
        "The indexer refuses our requests",
    )
    assert "Invalid API token" in notice.body


def test_on_a_network_too_busy_to_scan_it_reads_only_its_own_accounts(world, settings, monkeypatch):
    """Scaled down: scanning every minute would take three times the budget."""
    monkeypatch.setattr(rounds, "FEW_ADDRESSES", 0)
    chain, log, ada = world.chain, world.services.log, world.enter("Ada")
    settings.VESTIGE_URL, settings.INDEXER_DAILY_BYTES = "", 5_000_000
    world.follow()
    asked, lags = len(log), []
    for _ in range(90):
        chain.confirm(*(send(FAUCET, FAUCET, 0, fee=0) for _ in range(16)))
        chain.wait(57, rounds=20)
        follow_chains(chain.now)
        lags.append(chain.ts - world.ledger.ts)
    used = sum(len(json.dumps(answer[1])) for *_, answer in log[asked:])
    assert used < settings.INDEXER_DAILY_BYTES * (90 + 20) / 1440
    assert (min(lags), max(lags)) == (0, 540)
    world.follow(3600)
    assert world.pnl(ada) == 0


def test_an_indexer_that_lags_or_follows_another_network_is_not_believed(world):
    world.enter("Ada")
    before = world.ledger.round
    world.services.interfere = lambda path, query, answer: (
        (200, {"current-round": before, "transactions": []}) if "max-round" in query else None
    )
    world.follow()
    assert "fallen back" in world.ledger.problem
    world.chain.network = "testnet"
    world.follow()
    assert world.ledger.problem == "The mainnet indexer follows 'testnet-v1.0'."
    assert world.ledger.round == before


def test_a_wallet_that_enters_during_a_stretch_misses_nothing(world, monkeypatch):
    chain, _ = world.chain, world.enter("Ada")
    bo = world.enter("Bo")
    chain.confirm(send(bo.address, FRIEND, ONE))
    # Its registration commits only after the job has listed the wallets.
    wallet = models.Wallet.objects.filter(entry=bo)
    opening_round, read = bo.wallet.opening_round, advance.Rounds
    wallet.update(opening_round=10**9)

    def commit_then_read(*arguments):
        wallet.update(opening_round=opening_round)
        return read(*arguments)

    monkeypatch.setattr(advance, "Rounds", commit_then_read)
    world.follow()
    assert world.pnl(bo) == -FEE


def test_two_hundred_busy_addresses_stay_inside_the_public_quota(world, settings):
    chain, log = world.chain, world.services.log
    addresses = [world.enter(f"bot-{number}").address for number in range(200)]
    world.follow(3600)
    chain.wait(3600)
    follow_chains(chain.now)
    asked = len(log)
    for _ in range(2):
        for address in addresses:
            chain.confirm(*world.pool.swap(address, 0, ONE), after=None if chain.round % 2 else 1)
        world.follow(59)
    a_minute = sum(path != "/assets/price" for path, *_ in log[asked:]) / 2
    assert a_minute * 1440 < 30_000
    assert world.ledger.round == chain.round
    assert models.Valuation.objects.filter(ts__gte=chain.ts - 60).count() == 200


@pytest.mark.parametrize("limit", ["INDEXER_DAILY_REQUESTS", "INDEXER_DAILY_BYTES"])
def test_over_budget_it_waits_and_then_catches_up(world, settings, limit):
    ada, log = world.enter("Ada"), world.services.log
    settings.VESTIGE_URL = ""
    world.follow()
    allowed = {"INDEXER_DAILY_REQUESTS": 1440, "INDEXER_DAILY_BYTES": 200_000}[limit]
    setattr(settings, limit, allowed)
    asked, lags = len(log), []
    for _ in range(60):
        world.chain.fund(ada.address, ONE)
        world.follow(57)
        lags.append(world.chain.ts - world.ledger.ts)
    used = len(log) - asked
    if limit == "INDEXER_DAILY_BYTES":
        used = sum(len(json.dumps(answer[1])) for *_, answer in log[asked:])
    assert used < allowed * 3 / 24  # this hour, the hour's burst, and one run's overshoot
    assert max(lags) > 0
    world.follow(6 * 3600)
    assert (world.pnl(ada), ada.flows.count()) == (0, 60)


def test_reconciling_allows_for_rounds_that_the_ledger_has_yet_to_read(world):
    ada = world.enter("Ada")

    def spend_meanwhile(path, query, answer):
        if path == f"/v2/accounts/{ada.address}":
            world.chain.confirm(send(ada.address, FRIEND, ONE))
            return world.services.get(path, query)
        return None

    world.services.interfere = spend_meanwhile
    world.follow(3600)
    assert world.chain.round > world.ledger.round
    assert not models.Mismatch.objects.exists()


def test_adopting_the_chains_balances_is_a_flow(world):
    ada = world.enter("Ada")
    world.chain.balances[ada.address][world.usdc] += 10 * ONE
    world.follow(3600)
    world.follow(3600)
    assert adopt(models.Mismatch.objects.all(), make_user("root")) == 1
    world.follow()
    world.follow(3600)
    assert (world.pnl(ada), ada.flows.get().kind, ada.flows.get().value) == (
        0,
        "correction",
        50 * ONE,
    )
    assert models.Mismatch.objects.get().closed_at


def test_a_mismatch_that_goes_away_closes_itself(world):
    ada = world.enter("Ada")
    for change in (5, -5):
        world.chain.balances[ada.address][0] += change
        world.follow(3600)
    assert models.Mismatch.objects.get().closed_at == world.chain.now


def test_jobs_that_run_at_once_on_postgres_store_everything_once(on_postgres, services):
    world = ChainSeason(services)
    ada, _ = busy_minutes(world)
    odd = world.chain.create(ada.address, "N\0L", 2**64 - 1, name="\0")
    world.chain.wait(61)
    # The second finds the lease free, because by its clock the first has overrun.
    now = world.chain.now
    outcomes = at_once(
        lambda: follow_chains(now), lambda: follow_chains(now + timedelta(minutes=6))
    )
    assert outcomes == [None, None]
    assert (models.Trade.objects.count(), world.pnl(ada) > 0) == (7, True)
    assert ada.wallet.holdings.get(asset_id=odd).amount == str(2**64 - 1)
