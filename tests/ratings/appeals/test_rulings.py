"""Rulings from any page are public, settle their flags, and can be explained and undone."""

from importlib import import_module

import pytest
from django.apps import apps
from django.utils.text import slugify

from ratings.appeals import closing, decisions, filing, panels
from ratings.appeals.models import Audit, Closing, Decision, Vote
from submissions import conduct, uploads
from submissions.models import Bot, Flag
from tests.ratings.appeals.cups import act, api, signed_in
from tests.support.rows import make_entry, make_season, make_user
from tests.zorlek.site.organising.organising import on_entries
from zorlek.lib.errors import Refused
from zorlek.site.organising.names import rename_and_bar
from zorlek.site.templatetags.attention import queues

pytestmark = pytest.mark.sandbox


def flagged(cup, name="Gold", kind="private_data"):
    return conduct.raise_flag(cup[name], kind, "key", "It looks odd.", cup.now)


def test_rulings_from_a_flag_or_the_list_are_decisions_with_a_revision_each(cup, client):
    keeper, flag = signed_in(cup.maintainer), flagged(cup)
    verdict = {"verdict": flag.entry_id, "because": "It embeds results."}
    keeper.post(f"/admin/submissions/flag/{flag.pk}/change/", verdict)
    on_entries(keeper, "disqualify", cup["Silver"], reason="duplicate_account", because="Twice.")
    on_entries(keeper, "reinstate", cup["Silver"], because="Twins.")
    page = client.get("/seasons/cup/appeals/").text
    assert all(reason in page for reason in ("It embeds results.", "Twice.", "Twins."))
    assert list(cup.season.revisions.values_list("reason", flat=True)) == [
        "Silver: reinstated. Twins.",
        "Silver: disqualified. Twice.",
        "Gold: disqualified. It embeds results.",
        "",
    ]


def test_a_revisions_reason_does_not_repeat_the_one_before(cup):
    decisions.disqualify(cup["Gold"], "conduct", "Abuse.", cup.maintainer, cup.now)
    conduct.disqualify(cup["Silver"], "lookahead", "It peeked.", cup.now)
    closing.review(cup.season, cup.now)
    assert cup.season.revisions.first().reason == "Silver: disqualified. It peeked."


def test_an_upgrade_lists_earlier_rulings_and_revises_nothing(cup):
    conduct.disqualify(cup["Gold"], "copying", "From a flag.", cup.now, by=cup.maintainer)
    closing.review(cup.season, cup.now)
    for _ in range(2):
        import_module("ratings.appeals.migrations.0003_earlier_rulings").add_decisions(apps, None)
    assert Decision.objects.get().reason == "From a flag."
    assert not closing.is_outdated(Closing.objects.get())


@pytest.mark.parametrize(("uphold", "status"), [(True, "upheld"), (False, "dismissed")])
def test_an_appeal_settles_the_flags_that_ask_the_same(cup, uphold, status):
    flags = [flagged(cup), flagged(cup, kind="copying"), flagged(cup, "Silver")]
    cup.decide(cup.appeal(), uphold, uphold, uphold)
    for flag in flags:
        flag.refresh_from_db()
    assert [flag.status for flag in flags] == [status, "open", "open"]


def test_hidden_grounds_leave_a_note_and_stay_with_the_panel(cup, client):
    appeal = cup.hear(cup.appeal())
    act(cup.maintainer, appeal, "hide", text="The grounds", reason="They give a home address.")
    public = (
        appeal.get_absolute_url(),
        f"/api/v1/appeals/{appeal.pk}",
        "/api/v1/seasons/cup/appeals",
    )
    for address in public:
        text = client.get(address).text
        assert ("It knew." in text, "has hidden these grounds" in text) == (False, True)
    assert "It knew." in signed_in(cup.panel[0]).get(f"/panel/{appeal.pk}/").text
    act(cup.maintainer, appeal, "show", text="The grounds", reason="Wrong appeal.")
    assert "It knew." in client.get(public[0]).text


def test_a_verifier_is_replaced_at_once_with_a_reason_and_told(cup):
    appeal, (wrong, gone, keeper) = cup.hear(cup.appeal()), cup.panel
    make_user("spare")
    act(keeper, appeal, "assign", place=1, username="spare", reason="She is Gold's sister")
    assert "She is Gold's sister" in wrong.notices.first().body
    vote = signed_in(wrong).post(f"/panel/{appeal.pk}/", {"uphold": "uphold", "reason": "Yes."})
    assert (vote.status_code, "You have been replaced" in vote.text) == (409, True)
    gone.is_active = False
    gone.save()
    panels.seat(appeal, 2, make_user("another"), keeper, cup.now)
    assert "account is closed" in appeal.decisions.latest("pk").reason


def test_a_builder_from_another_season_may_appeal_but_not_judge_it(cup):
    outsider = make_entry(make_season("other"), "Elsewhere").bot.owner
    asked = {"bot": "gold", "remedy": "correct", "grounds": "Check it."}
    assert api(outsider, "post", "/seasons/cup/appeals", **asked).status_code == 201
    with pytest.raises(Refused, match="filed this appeal"):
        panels.seat(outsider.appeals.get(), 1, outsider, cup.maintainer, cup.now)
    cup.season.unlisted = True
    cup.season.save()
    appeal, stranger = outsider.appeals.get(), make_entry(make_season("third"), "Far").bot.owner
    assert signed_in(outsider).get(appeal.get_absolute_url()).status_code == 200
    assert api(outsider, "get", f"/appeals/{appeal.pk}").status_code == 200
    assert api(stranger, "get", f"/appeals/{appeal.pk}").status_code == 404
    with pytest.raises(Refused, match="unlisted"):
        filing.require_may_appeal(cup.season, stranger, cup.now)


def test_an_appeal_leaves_a_flag_about_another_bot_open_and_a_flag_closes_its_twin(cup):
    gold, silver, third = cup["Gold"], cup["Silver"], make_entry(cup.season, "Third")
    pairs = [(gold, silver), (silver, gold), (gold, third), (third, gold)]
    flags = [
        conduct.raise_flag(entry, "copying", str(key), "Alike.", cup.now, other=other)
        for key, (entry, other) in enumerate(pairs)
    ]
    cup.decide(cup.appeal(reason="copying"), False, False, False)
    assert not Flag.objects.exclude(status="open").exists()
    decisions.uphold(flags[0], [gold], "Copied.", cup.maintainer, cup.now)
    statuses = Flag.objects.order_by("pk").values_list("status", flat=True)
    assert list(statuses) == ["upheld", "upheld", "open", "open"]


def test_a_failed_audit_waits_only_until_its_bot_is_disqualified(cup):
    def counted():
        listed = signed_in(cup.maintainer).get("/admin/appeals/audit/?waits=ruling")
        (queue,) = (each for each in queues(cup.maintainer) if each.label == "Failed audits")
        return queue.size, listed.context["cl"].result_count

    Audit.objects.filter(entry=cup["Gold"]).update(status="failed", finished_at=cup.now)
    assert counted() == (1, 1)
    decisions.disqualify(cup["Gold"], "non_determinism", "It differs.", cup.maintainer, cup.now)
    assert counted() == (0, 0)


def test_a_bot_that_is_ruled_out_is_labelled_and_takes_no_upload(cup, client):
    gold, market = cup["Gold"], cup.season.markets.get()
    run = gold.runs.get()
    assert client.get(f"/api/v1/runs/{run.pk}").json()["luck"]
    decisions.disqualify(gold, "conduct", "Abuse.", cup.maintainer, cup.now)
    page = client.get(run.get_absolute_url()).text
    assert ("Disqualified: conduct" in page, "Finished" in page) == (True, False)
    assert client.get(f"/seasons/cup/markets/{market.pk}/").text.count("Disqualified") == 1
    shown = client.get(f"/api/v1/runs/{run.pk}").json()
    assert (shown["ruled_out"], shown["luck"]) == ("conduct", None)
    with pytest.raises(Refused, match="is disqualified"):
        uploads.receive(gold, cup.builder("Gold"), b"zip", cup.season.window_opens)


@pytest.mark.parametrize("name", ["Loser", "\u8ca0\u3051"])
def test_a_rename_changes_nothing_that_people_wrote(cup, name):
    Bot.objects.filter(name="Gold").update(name=name, slug=slugify(name) or "bot")
    Bot.objects.filter(name="Silver").update(name=f"{name} Hunter")
    for entry in cup.entries.values():
        entry.bot.refresh_from_db()
    words = f"A sore {name} is not evidence against this bot.\n{name}: so it is."
    appeal = cup.hear(cup.appeal())
    for member in cup.panel:
        panels.cast(appeal, member, False, words, cup.now)
    for each in ("Gold", "Silver"):
        decisions.disqualify(cup[each], "conduct", words, cup.maintainer, cup.now)
    rename_and_bar(cup["Gold"].bot, "Bot Six", "It offends.", cup.maintainer, cup.now)
    assert set(Vote.objects.values_list("reason", flat=True)) == {words}
    assert [revision.reason for revision in cup.season.revisions.all()[:2]] == [
        f"{name} Hunter: disqualified. {words}",
        f"Bot Six: disqualified. {words}",
    ]
    for each, called in (("Gold", "Bot Six"), ("Silver", f"{name} Hunter")):
        notice = cup.builder(each).notices.get(key__startswith="disqualified")
        assert (notice.subject, notice.body) == (
            f"{called} is disqualified from {cup.season}",
            words,
        )


def test_a_hidden_reason_leaves_every_place_that_repeats_it_and_can_come_back(cup, client):
    appeal = cup.decide(cup.appeal(), False, False, False)
    ruling = decisions.disqualify(cup["Gold"], "conduct", "It is rude.", cup.maintainer, cup.now)
    pages = [f"/seasons/cup/{page}/" for page in ("appeals", "revisions")]
    pages += [f"/api/v1/seasons/cup/{reply}" for reply in ("decisions", "revisions", "revisions/2")]
    pages += ["/bots/gold/", appeal.get_absolute_url(), cup["Gold"].runs.get().get_absolute_url()]
    for action, is_shown in (("hide", False), ("show", True)):
        act(cup.maintainer, ruling, action, text="The reason", reason="It names a person.")
        act(
            cup.maintainer,
            appeal,
            action,
            text="The reason for keeper's vote",
            reason="So does it.",
        )
        assert [
            page for page in pages if ("It is rude." in client.get(page).text) != is_shown
        ] == []
        for page in (appeal.get_absolute_url(), f"/api/v1/appeals/{appeal.pk}"):
            assert client.get(page).text.count("I looked.") == 2 + is_shown
    assert "It names a person." in client.get(pages[0]).text
