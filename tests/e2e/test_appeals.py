"""From a builder's appeal to the sheet that pays the prizes."""

import csv
from pathlib import Path

from playwright.sync_api import expect

from ratings.appeals.models import Appeal
from ratings.appeals.prizes.payouts import set_address
from seasons.models import Season
from submissions.models import Disqualification
from tests.ratings.appeals.cups import audited_cup
from tests.submissions.flags import flagged_copy
from tests.support.browser import assert_accessible, sign_in

# Two of the test vectors in EIP-55.
ADDRESSES = {
    "Gold": "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed",
    "Silver": "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359",
}


def vote(page, choice):
    page.get_by_label(choice).check()
    page.get_by_label("Your reason").fill("I read the replay.")
    page.get_by_role("button", name="Cast your vote").click()


def test_an_upheld_appeal_revises_the_standings_and_the_payouts(page, transactional_db):
    cup = audited_cup()
    for name, address in ADDRESSES.items():
        set_address(cup[name], cup.builder(name), address, cup.now)
    page.goto("/seasons/cup/prizes/")
    expect(page.get_by_role("row", name="Gold")).to_contain_text("4,000")
    expect(page.get_by_role("row", name="Silver")).to_contain_text("2,000")

    sign_in(page, cup.builder("Silver"))
    page.goto("/seasons/cup/appeals/")
    page.get_by_role("link", name="File an appeal").click()
    page.get_by_label("Bot", exact=True).select_option(label="Gold")
    page.get_by_label("Disqualify it").check()
    page.get_by_label("Rule broken").select_option("private_data")
    page.get_by_label("Grounds").fill("<script>It knew</script> every move.")
    page.get_by_role("button", name="File the appeal").click()
    expect(page.get_by_text("<script>It knew</script> every move.")).to_be_visible()
    assert_accessible(page)
    appeal = Appeal.objects.get()
    cup.replay()

    sign_in(page, cup.maintainer)
    case = f"/admin/appeals/appeal/{appeal.pk}/change/"
    page.goto(case)
    expect(page.get_by_role("heading", name="Replay: cleared")).to_be_visible()
    for member in cup.panel:
        page.get_by_label("Username").fill(member.username)
        page.get_by_role("button", name="Assign").click()
        expect(page.get_by_role("cell", name=member.username)).to_be_visible()
    for verifier, choice in zip(cup.panel, ("Uphold the appeal", "Dismiss it"), strict=False):
        sign_in(page, verifier)
        page.goto("/panel/")
        page.locator(f"a[href='/panel/{appeal.pk}/']").first.click()
        vote(page, choice)
    sign_in(page, cup.maintainer)
    page.goto(case)
    vote(page, "Uphold the appeal")
    expect(page.get_by_text("The appeal is upheld")).to_be_visible()

    page.goto("/seasons/cup/composite/")
    expect(page.locator("tbody tr").first).to_contain_text("Silver")
    page.goto("/seasons/cup/composite/?revision=1")
    expect(page.locator("tbody tr").first).to_contain_text("Gold")
    page.goto("/seasons/cup/revisions/")
    expect(page.get_by_text("upheld by 2 votes to 1")).to_be_visible()

    Season.objects.update(appeals_close=cup.now)
    page.goto(f"/admin/appeals/closing/{cup.season.closing.pk}/change/")
    page.get_by_role("button", name="Release the payouts").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the sheet").click()
    rows = csv.DictReader(Path(download.value.path()).read_text().splitlines())
    assert [(row["receiver"], float(row["amount"])) for row in rows] == [
        (ADDRESSES["Silver"], 4000)
    ]


def test_a_maintainer_sees_the_lines_and_who_was_first_and_disqualifies(page, admin_user):
    flag = flagged_copy()
    sign_in(page, admin_user)
    page.goto("/admin/submissions/flag/")
    page.get_by_role("link", name="100% like that of First").click()
    expect(page.get_by_role("heading", name="First was first")).to_be_visible()
    expect(page.get_by_text('print("<script>alert(1)</script>", m)')).to_be_visible()
    expect(page.get_by_text("low, high = self.bands(window)")).to_be_visible()
    page.get_by_label("Uphold, and disqualify <script>x</script>").check()
    page.get_by_label("Reason").fill("The same code, uploaded later.")
    page.get_by_role("button", name="Decide").click()
    expect(page.get_by_text("0 flags")).to_be_visible()
    record = Disqualification.objects.get()
    assert (record.entry, record.reason, record.decided_by) == (flag.entry, "copying", admin_user)
