from datetime import timedelta

import pytest
import time_machine
from django.db import DatabaseError, transaction
from django.utils.html import escape

from ratings import standings
from ratings.appeals import filing, panels
from ratings.appeals.models import Appeal, Closing, Decision, Vote
from ratings.appeals.prizes import payouts
from ratings.models import Standing
from tests.arena.runs.support import drifting_tape, negotiator
from tests.ratings.appeals.cups import SECOND, Cup, act, api, signed_in
from tests.support.postgres import at_once
from tests.support.rows import make_entry, make_user
from zorlek.lib.errors import Refused

pytestmark = pytest.mark.sandbox

NASTY = "<script>alert(1)</script> =1+1"


def test_an_appeal_one_second_late_is_refused_on_the_page_and_in_the_api(cup):
    user, last = cup.builder("Silver"), cup.season.appeals_close - SECOND
    asked = {"remedy": "disqualify", "reason": "copying", "grounds": "My long case."}

    def on_the_page():
        return signed_in(user).post("/seasons/cup/appeals/new/", asked | {"entry": cup["Gold"].pk})

    def in_the_api():
        return api(user, "post", "/seasons/cup/appeals", bot="silver", **asked)

    for late in (last + SECOND, last + 2 * SECOND):
        with time_machine.travel(late, tick=False):
            page, answer = on_the_page(), in_the_api()
        assert (page.status_code, answer.status_code) == (409, 409)
        assert "Appeals closed at" in answer.json()["detail"]
        assert "My long case." in page.text
    assert signed_in(cup.maintainer).post("/admin/appeals/appeal/add/", asked).status_code == 403
    assert not Appeal.objects.exists()
    with time_machine.travel(last, tick=False):
        assert (on_the_page().status_code, in_the_api().status_code) == (302, 201)


def test_an_appeal_needs_a_builder_a_rank_a_rule_and_grounds(cup):
    idle = make_entry(cup.season, "Idle")
    cup.appeal(remedy="correct")
    usual = {"entry": cup["Gold"], "user": cup.builder("Silver"), "remedy": "disqualify"}
    usual |= {"grounds": "Why.", "now": cup.now, "reason": "copying"}
    for change, refusal in [
        ({"now": cup.season.closes - SECOND}, "open at the close"),
        ({"user": make_user("stranger")}, "Only a builder, with a bot"),
        ({"entry": idle}, "neither ranked nor disqualified"),
        ({"remedy": "reinstate"}, "not disqualified"),
        ({"remedy": "correct"}, "already appealed"),
        ({"reason": ""}, "Name the rule"),
        ({"matches": [1]}, "Only an appeal to correct"),
        ({"grounds": " \n"}, "in writing"),
        ({"grounds": "x" * 5001}, "5,000 characters at most"),
    ]:
        with pytest.raises(Refused, match=refusal):
            filing.file_appeal(**usual | change)
    assert Appeal.objects.count() == 1


def test_a_panel_is_three_outsiders_in_the_admin_and_the_api_alike(cup):
    appeal, keeper = cup.appeal(), cup.maintainer
    assert (
        "First verifier: verifier-1"
        in act(keeper, appeal, "assign", place=1, username="Verifier-1").text
    )
    for place, username, refusal in [
        (2, "gold-builder", "is entered in Cup"),
        (2, "silver-builder", "is entered in Cup"),
        (2, "verifier-1", "three different people"),
        (2, "keeper", "verifiers come from the community"),
        (3, "verifier-2", "is not a maintainer"),
        (1, "verifier-2", "72 hours of silence"),
    ]:
        assert refusal in act(keeper, appeal, "assign", place=place, username=username).text
        answer = api(keeper, "post", f"/appeals/{appeal.pk}/panel", place=place, username=username)
        assert (answer.status_code, refusal in answer.json()["detail"]) == (409, True)
    outsider = api(
        cup.panel[1], "post", f"/appeals/{appeal.pk}/panel", place=2, username="verifier-2"
    )
    assert outsider.status_code == 403
    assert appeal.seats.count() == 1


def test_a_second_vote_is_refused_everywhere_and_votes_stay_sealed(cup, client):
    appeal = cup.hear(cup.appeal())
    verifier, keeper, path = cup.panel[0], cup.maintainer, f"/appeals/{appeal.pk}/votes"
    assert api(verifier, "post", path, uphold=True, reason="Sealed one.").status_code == 201
    act(keeper, appeal, "vote", uphold="dismiss", reason="Sealed two.")

    again = {"uphold": "uphold", "reason": "Once more."}
    answers = [
        act(keeper, appeal, "vote", **again),
        signed_in(verifier).post(f"/panel/{appeal.pk}/", again),
        *(api(user, "post", path, uphold=True, reason="Again.") for user in (verifier, keeper)),
    ]
    assert all("You have voted already" in answer.text for answer in answers)
    assert (
        "not on this appeal"
        in api(cup.builder("Gold"), "post", path, **again | {"uphold": True}).text
    )
    assert signed_in(cup.builder("Gold")).get(f"/panel/{appeal.pk}/").status_code == 404
    assert list(appeal.votes.values_list("uphold", flat=True)) == [True, False]

    public = [client.get(appeal.get_absolute_url()), client.get(f"/api/v1/appeals/{appeal.pk}")]
    assert not any("Sealed one" in answer.text for answer in answers + public)
    decided = api(cup.panel[1], "post", path, uphold=False, reason="Nothing wrong.").json()
    assert decided["status"] == "dismissed"
    assert [place["uphold"] for place in decided["panel"]] == [True, False, False]
    assert (cup.season.revisions.count(), cup.ranks()) == (1, {"Gold": 1, "Silver": 2})


def test_a_member_is_replaced_after_72_silent_hours_from_the_end_of_the_replay(cup):
    appeal, spare = cup.appeal(), make_user("spare")
    silent, voter, keeper = cup.panel
    for place, member in enumerate(cup.panel, 1):
        panels.seat(appeal, place, member, keeper, cup.now)
    with pytest.raises(Refused, match="once the replay has finished"):
        panels.cast(appeal, voter, True, "Too soon.", cup.now)
    cup.now += timedelta(days=2)
    cup.replay(appeal=appeal)
    panels.cast(appeal, voter, True, "Yes.", cup.now)

    due = cup.now + timedelta(hours=72)
    with pytest.raises(Refused, match="72 hours"):
        panels.seat(appeal, 1, spare, keeper, due - SECOND)
    with pytest.raises(Refused, match="has voted"):
        panels.seat(appeal, 2, spare, keeper, due)
    panels.seat(appeal, 1, spare, keeper, due)
    with pytest.raises(Refused, match="You have been replaced"):
        panels.cast(appeal, silent, True, "Back.", due)
    assert "verifier-1 was silent" in appeal.decisions.get().reason


def test_locked_results_and_decisions_cannot_be_edited_anywhere(cup):
    cup.decide(cup.appeal(), True, True, False)
    first = cup.season.revisions.get(number=1)
    standing, decision = standings.rows(first, "composite").first(), Decision.objects.get()
    admin = signed_in(cup.maintainer)
    for row in (standing, first, decision, cup["Gold"].runs.get(), cup.season.payouts.get()):
        place = f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}"
        for verb in ("change", "delete"):
            assert admin.post(f"{place}/{verb}/", {"rank": 9, "post": "yes"}).status_code == 403
    for method in ("put", "patch", "post", "delete"):
        for path in ("/seasons/cup/boards/composite", "/seasons/cup/revisions/1"):
            assert api(cup.maintainer, method, path, rank=9).status_code == 405
    with pytest.raises(DatabaseError), transaction.atomic():
        Standing.objects.filter(pk=standing.pk).update(rank=9)
    for edit in (decision.save, decision.delete, Vote.objects.all().delete):
        with pytest.raises(Refused, match="append-only"):
            edit()
    assert cup.ranks(revision=first) == {"Gold": 1, "Silver": 2}
    assert cup.ranks() == {"Silver": 1, "Gold": None}
    changes = api(cup.maintainer, "get", "/seasons/cup/revisions/2").json()["changes"]
    assert (changes[0]["bot"], changes[0]["after"]["rank"]) == ("silver", 1)


def test_a_maintainer_rules_from_the_admin_and_always_with_a_reason(cup):
    appeal, keeper = cup.appeal(), cup.maintainer
    act(keeper, appeal, "disqualify", rule="copying", reason="")
    clerk = make_user("clerk", is_staff=True)
    assert act(clerk, appeal, "disqualify", rule="copying", reason="No right.").status_code == 403
    assert not Decision.objects.exists()
    act(keeper, appeal, "disqualify", rule="copying", reason="A copy.")
    assert cup.payouts() == {"Silver": 4000}
    act(keeper, appeal, "reinstate", reason="It was first.")
    assert cup.payouts() == {"Gold": 4000, "Silver": 2000}
    assert list(cup.season.revisions.values_list("reason", flat=True)) == [
        "Gold: reinstated. It was first.",
        "Gold: disqualified. A copy.",
        "",
    ]


@pytest.mark.django_db
def test_voided_matches_are_rated_again_in_a_new_revision():
    bots = {"Sharp": negotiator(0.06), "Soft": negotiator(-0.02)}
    cup = Cup(bots, tape=drifting_tape(120), format="arena", prize_pool=0).lock()
    assert cup.ranks("rating") == {"Sharp": 1, "Soft": 2}
    first, second, *rest = cup.season.matches.values_list("pk", flat=True)
    with pytest.raises(Refused, match="Match 999999 is not one of Sharp"):
        cup.appeal("Sharp", "Soft", "correct", matches=[999_999])

    appeal = cup.decide(cup.appeal("Sharp", "Soft", "correct", matches=[first]), True, True, True)
    assert appeal.replay.status == "cleared"
    act(cup.maintainer, appeal, "void", matches=f"http://site/matches/{second}/", reason="Staged.")
    assert cup.season.matches.exclude(score=None).count() == len(rest) > 0
    act(cup.maintainer, appeal, "void", opponent=cup["Soft"].pk, reason="All staged.")
    assert cup.ranks("rating") == {"Sharp": None, "Soft": None}
    assert cup.season.revisions.count() == 4


def test_what_people_write_stays_text(cup):
    cup["Gold"].bot.name = NASTY
    cup["Gold"].bot.save()
    user = cup.builder("Silver")
    appeal = filing.file_appeal(cup["Gold"], user, "disqualify", NASTY, cup.now, reason="copying")
    cup.hear(appeal)
    for member in cup.panel:
        panels.cast(appeal, member, False, NASTY, cup.now)
    act(cup.maintainer, appeal, "disqualify", rule="copying", reason=NASTY)
    act(cup.maintainer, appeal, "reinstate", reason=NASTY)
    client = signed_in(cup.maintainer)
    for url in [
        *(f"/seasons/cup/{page}/" for page in ("appeals", "appeals/audits", "revisions", "prizes")),
        *(row.get_absolute_url() for row in (appeal, appeal.replay)),
        *("/panel/", f"/panel/{appeal.pk}/", "/admin/appeals/appeal/", "/admin/appeals/decision/"),
        f"/admin/appeals/appeal/{appeal.pk}/change/",
        f"/admin/appeals/closing/{Closing.objects.get().pk}/change/",
    ]:
        text = client.get(url).text
        assert escape(NASTY) in text, url
        assert "<script>alert" not in text, url


def test_votes_at_the_same_instant_decide_once(on_postgres):
    cup = Cup().lock()
    appeal = cup.hear(cup.appeal())

    def vote(member):
        return lambda: panels.cast(Appeal.objects.get(), member, True, "Yes.", cup.now)

    results = at_once(*map(vote, cup.panel * 2), cup.lock)
    assert sorted(type(result).__name__ for result in results[:6]) == ["Refused"] * 3 + ["Vote"] * 3
    assert (appeal.decisions.count(), cup.season.revisions.count()) == (1, 2)
    assert cup.payouts() == {"Silver": 4000}
    assert [payout.is_withheld for payout in payouts.owed(cup.season)] == [False]
