import csv
from datetime import timedelta

import pytest
import time_machine
from django.core import mail
from hypothesis import given
from hypothesis import strategies as st

from ratings.appeals import decisions
from ratings.appeals.models import Closing
from ratings.appeals.prizes import payouts
from ratings.appeals.prizes.payouts import address_of, set_address
from ratings.appeals.prizes.polygon import parse_address
from ratings.appeals.prizes.split import shares
from seasons.models import Season, default_split
from seasons.rules import ONE
from submissions.models import Member
from submissions.notices import send_mail
from tests.ratings.appeals.anvil import safe_on_anvil
from tests.ratings.appeals.cups import act, api, audited_cup, signed_in
from tests.ratings.appeals.polygon import USDC, Polygon, serving
from tests.support.rows import make_user
from zorlek.lib.errors import PlatformError, Refused

pytestmark = pytest.mark.sandbox

POOL = 10_000 * ONE
# The examples in EIP-55.
GOLD = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
SILVER = "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359"
OTHER = "0xdbF03B407c01E7cD3CBea99509d93f8DDDC8C6FB"


@pytest.mark.parametrize(
    ("ranks", "usdc"),
    [
        (range(1, 13), [4000, 2000, 1200, *[400] * 7, 0, 0]),
        ([1, 2, 3, 4], [4000, 2000, 1200, 400]),
        ([1, 1, 3, 3], [3000, 3000, 800, 800]),
        ([*range(1, 10), 10, 10, 10, 10], [4000, 2000, 1200, *[400] * 6, *[100] * 4]),
        ([], []),
    ],
)
def test_the_default_split_of_ten_thousand(ranks, usdc):
    assert shares(POOL, default_split(), list(ranks)) == [amount * ONE for amount in usdc]


@given(st.integers(0, 10**15), st.lists(st.integers(1, 5), min_size=10, max_size=14))
def test_a_full_field_gets_the_whole_pool_and_ties_differ_by_a_millionth_at_most(pool, ties):
    ranks = [1 + sum(ties[:place]) for place, size in enumerate(ties) for _ in range(size)]
    won = shares(pool, default_split(), ranks)
    assert sum(won) == pool
    for rank in set(ranks):
        tied = [amount for amount, own in zip(won, ranks, strict=True) if own == rank]
        assert max(tied) - min(tied) <= 1


@pytest.mark.parametrize("text", [GOLD, f"  {GOLD}\n", f"matic:{GOLD}"])
def test_an_address_is_taken_as_wallets_copy_it(text):
    assert parse_address(text) == GOLD


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        (GOLD.lower(), "no checksum"),
        (GOLD.replace("5aA", "5aB"), "fails its checksum"),
        (GOLD[:-1], "40 hexadecimal digits"),
        (f"eth:{GOLD}", "40 hexadecimal digits"),
        ("0x" + "0" * 40, "Nobody holds"),
    ],
)
def test_a_doubtful_address_is_refused(text, refusal):
    with pytest.raises(Refused, match=refusal):
        parse_address(text)


def test_an_address_changes_only_after_signing_in_again_and_the_team_is_mailed(cup, settings):
    settings.SENDS_MAIL = True
    entry, builder, mate = cup["Gold"], cup.builder("Gold"), make_user("mate")
    Member.objects.create(season=cup.season, entry=entry, user=mate, seat=2, attested_at=cup.now)
    builder.set_password("a long password")
    builder.save()
    client, url = signed_in(builder), f"/dashboard/entries/{entry.pk}/payout/"
    assert "/accounts/reauthenticate/" in client.post(url, {"text": OTHER}).url
    assert address_of(entry) is None

    client.post("/accounts/reauthenticate/", {"password": "a long password"})
    assert "no checksum" in client.post(url, {"text": GOLD.lower()}).text
    assert GOLD in client.post(url, {"text": GOLD}, follow=True).text
    send_mail()
    told = {message.to[0] for message in mail.outbox if GOLD in message.body}
    assert told == {builder.email, mate.email}
    with time_machine.travel(cup.now + timedelta(minutes=10)):
        assert "/accounts/reauthenticate/" in client.post(url, {"text": OTHER}).url
    with pytest.raises(Refused, match="own team"):
        set_address(entry, cup.builder("Silver"), OTHER, cup.now)
    assert address_of(entry).address == GOLD


def test_no_payout_before_the_audits_clear_in_the_admin_and_the_api_alike(cup):
    keeper, closing, tx_hash = cup.maintainer, Closing.objects.get(), "0x" + "1" * 64

    def assert_held(why):
        sheet = f"/admin/appeals/closing/{closing.pk}/sheet.csv"
        pages = [act(keeper, closing, "release"), act(keeper, closing, "record", text=tx_hash)]
        pages.append(signed_in(keeper).get(sheet, follow=True))
        answers = [
            api(keeper, "post", "/seasons/cup/payouts/release"),
            api(keeper, "post", "/seasons/cup/payouts/payments", tx_hash=tx_hash),
        ]
        assert all(f"Payouts are on hold. {why}" in each.text for each in pages + answers)
        assert [answer.status_code for answer in answers] == [409, 409]
        assert Closing.objects.get().released_at is None

    assert_held("Appeals may be filed until")
    appeal = cup.appeal()
    with time_machine.travel(cup.season.appeals_close):
        assert_held("Audits have not cleared for Gold, Silver.")
        cup.replay()
        assert_held(f"Appeal {appeal.pk} is open.")
        cup.decide(appeal, False, False, True)
        assert api(cup.builder("Gold"), "post", "/seasons/cup/payouts/release").status_code == 403
        assert api(keeper, "post", "/seasons/cup/payouts/release").json()["released_at"]


@pytest.fixture
def released(db, settings):
    cup = audited_cup(8)
    set_address(cup["Gold"], cup.builder("Gold"), GOLD, cup.now)
    payouts.release(cup.season, cup.maintainer, cup.now)
    cup.node = Polygon(int(cup.now.timestamp()))
    with serving(cup.node) as settings.POLYGON_RPC_URL:
        yield cup


def sheet(cup):
    url = f"/admin/appeals/closing/{Closing.objects.get().pk}/sheet.csv"
    return list(csv.DictReader(signed_in(cup.maintainer).get(url).text.splitlines()))


def test_the_sheet_is_paid_and_its_receipt_checked(released, client):
    cup, closing = released, Closing.objects.get()
    assert "Set a payout address" in cup.builder("Silver").notices.get(key__startswith="prize").body
    (row,) = sheet(cup)
    assert row | {"token_address": row["token_address"].lower()} == {
        "token_type": "erc20",
        "token_address": USDC,
        "receiver": GOLD,
        "amount": "4000",
        "id": "",
    }
    set_address(cup["Silver"], cup.builder("Silver"), SILVER, cup.now)
    tx_hash = cup.node.send(*((row["receiver"], int(row["amount"]) * ONE) for row in sheet(cup)))
    # A change that crosses the payment must not make the prize payable twice.
    set_address(cup["Gold"], cup.builder("Gold"), OTHER, cup.now + timedelta(minutes=1))

    link = f"https://polygonscan.com/tx/{tx_hash}"
    said = act(cup.maintainer, closing, "record", text=link).text
    assert "Recorded as paid: 4,000 USDC to Gold; 2,000 USDC to Silver." in said
    assert "recorded already" in act(cup.maintainer, closing, "record", text=tx_hash).text
    assert sheet(cup) == []
    assert client.get("/seasons/cup/prizes/").text.count(link) == 2
    with pytest.raises(Refused, match="has been paid"):
        set_address(cup["Silver"], cup.builder("Silver"), OTHER, cup.now)


def test_only_the_right_final_transfer_counts_as_payment(released):
    cup, node, right = released, released.node, (GOLD, 4000 * ONE)

    def record(tx_hash):
        return payouts.record(cup.season, tx_hash, cup.maintainer, cup.now)

    for tx_hash, refusal in [
        (node.send((GOLD, 0)), "pays no prize"),
        (node.send((OTHER, 4000 * ONE)), "pays no prize"),
        (node.send(right, token=OTHER), "pays no prize"),
        (node.send(right, status=0), "failed"),
        (node.send(right, block=101), "not final"),
        ("0x" + "9" * 64, "no receipt"),
        ("0x12", "64 hexadecimal digits"),
    ]:
        with pytest.raises(Refused, match=refusal):
            record(tx_hash)
    good = node.send(right)
    for name, value, refusal in [
        ("chain_id", 1, "on chain 1, not 137"),
        ("down", True, "no usable answer"),
        ("ts", 0, "older than the season's close"),
    ]:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(node, name, value)
            with pytest.raises((Refused, PlatformError), match=refusal) as error:
                record(good)
        assert "secret-key" not in str(error.value)
    assert [payout.entry for payout in record(good)] == [cup["Gold"]]


def test_one_transfer_pays_one_prize_though_two_winners_share_an_address(released):
    cup = released
    Season.objects.update(prize_split=[400, 400])
    cup.season.payouts.update(amount=400 * ONE)
    set_address(cup["Silver"], cup.builder("Silver"), GOLD, cup.now)
    tx_hash = cup.node.send((GOLD, 400 * ONE))
    answer = api(cup.maintainer, "post", "/seasons/cup/payouts/payments", tx_hash=tx_hash)
    assert [payout["tx_hash"] for payout in answer.json()["payouts"]] == [tx_hash, ""]


def owed(cup):
    return {payout.entry.bot.name: payout.usdc for payout in payouts.owed(cup.season)}


def pay(cup, address, usdc):
    payouts.record(cup.season, cup.node.send((address, usdc * ONE)), cup.maintainer, cup.now)


def test_after_the_release_unpaid_prizes_follow_the_new_revision(released):
    cup = released
    set_address(cup["Silver"], cup.builder("Silver"), SILVER, cup.now)
    pay(cup, SILVER, 2000)
    decisions.disqualify(cup["Gold"], "copying", "Found late.", cup.maintainer, cup.now)
    assert cup["Silver"].awards.filter(kind="composite-1", revoked_at=None).exists()
    assert owed(cup) == {"Silver": 2000}
    assert [(row.entry.bot.name, row.rank) for row in payouts.listed(cup.season)] == [
        ("Silver", 1)
    ] * 2
    decisions.reinstate(cup["Gold"], "Cleared.", cup.maintainer, cup.now)
    assert owed(cup) == {"Gold": 4000}


def test_a_sheet_paid_just_before_a_ruling_is_recorded_and_the_pool_is_never_exceeded(released):
    cup = released
    Season.objects.update(prize_pool=6000, prize_split=[6667, 3333])
    cup.season.refresh_from_db()
    cup["Gold"].season = cup.season
    decisions.disqualify(cup["Gold"], "copying", "Found late.", cup.maintainer, cup.now)
    assert owed(cup)["Silver"] > 4000
    pay(cup, GOLD, 4000)
    assert owed(cup) == {"Silver": 2000}


def last_told(cup, name):
    return cup.builder(name).notices.filter(key__startswith="prize:").order_by("pk").last().body


def test_a_payment_is_recorded_when_a_ruling_has_left_nothing_owed(released, client):
    cup, closing = released, Closing.objects.get()
    for name in ("Silver", "Gold"):
        decisions.disqualify(cup[name], "copying", "Found late.", cup.maintainer, cup.now)
    assert "no longer wins a prize" in last_told(cup, "Gold")
    page = signed_in(cup.maintainer).get(f"/admin/appeals/closing/{closing.pk}/change/").text
    assert all(words in page for words in ("Nothing is owed", 'name="record-text"'))
    page = act(cup.maintainer, closing, "record", text=cup.node.send((GOLD, 4000 * ONE))).text
    assert "paid 4,000.00 USDC more than it has won" in page
    assert "Paid in" in client.get("/seasons/cup/prizes/").text


@pytest.mark.parametrize(
    ("paid", "left"),
    [([400], {"Gold": 3600}), ([400, 3600], {}), ([4000, 4000], {}), ([400, 4000], {})],
)
def test_a_transfer_of_the_wrong_amount_counts(released, paid, left):
    cup = released
    for usdc in paid:
        pay(cup, GOLD, usdc)
    assert owed(cup) == left | {"Silver": 2000}
    assert [
        row.usdc for row in cup.season.payouts.exclude(tx_hash="").order_by("-amount")
    ] == sorted(paid, reverse=True)


def test_a_winner_whom_the_pool_cannot_pay_is_told_and_listed(released, client):
    cup = released
    pay(cup, GOLD, 10_000)
    decisions.disqualify(cup["Gold"], "copying", "Found late.", cup.maintainer, cup.now)
    assert owed(cup) == {}
    told = last_told(cup, "Silver")
    assert all(words in told for words in ("replaces the earlier", "rank 1", "4,000 USDC short"))
    page = client.get("/seasons/cup/prizes/").text
    assert all(words in page for words in ("Silver", "4,000.00", "Shortfall"))
    listed = client.get("/api/v1/seasons/cup/payouts").json()["shortfalls"]
    assert listed == [{"bot": "silver", "rank": 1, "amount": 4000 * ONE}]


def test_a_safes_multisend_on_a_real_chain_pays_the_sheet(released, settings, tmp_path):
    cup = released
    set_address(cup["Silver"], cup.builder("Silver"), SILVER, cup.now)

    def record(tx_hash):
        return payouts.record(cup.season, tx_hash, cup.maintainer, cup.now)

    with safe_on_anvil(tmp_path) as safe:
        settings.POLYGON_RPC_URL, settings.POLYGON_USDC = safe.url, safe.token
        gold, silver = sheet(cup)
        tx_hash = safe.pay([gold, silver | {"amount": "200"}])
        with pytest.raises(Refused, match="not final"):
            record(tx_hash)
        safe.finalise()
        assert [payout.usdc for payout in record(tx_hash)] == [4000, 200]
        with pytest.raises(Refused, match="failed"):
            record(safe.pay([*sheet(cup), gold | {"amount": str(10**12)}]))
        tx_hash = safe.pay(sheet(cup))
        safe.finalise()
        record(tx_hash)
        assert [safe.balance_of(each) for each in (GOLD, SILVER)] == [4000 * ONE, 2000 * ONE]
    assert sheet(cup) == []


def test_usdcs_own_contract_is_no_payout_address(cup, settings):
    with pytest.raises(Refused, match="own contract"):
        set_address(cup["Gold"], cup.builder("Gold"), settings.POLYGON_USDC, cup.now)
