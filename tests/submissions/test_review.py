import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Permission
from django.urls import reverse

from submissions import conduct, tokens
from submissions.conduct import disqualify, raise_flag
from submissions.models import BarredName, Disqualification, Flag
from tests.submissions.flags import flagged_copy
from tests.support.rows import make_entry, make_season, make_user
from tests.support.versions import NOW
from zorlek.lib.errors import Refused


@pytest.fixture
def flag(db):
    return flagged_copy()


@pytest.fixture
def keeper(db, client):
    user = make_user("keeper", is_staff=True, is_superuser=True)
    client.force_login(user)
    return user


def page_of(row):
    return reverse(f"admin:submissions_{row._meta.model_name}_change", args=[row.pk])


def test_a_decision_is_made_once_with_a_reason_by_someone_outside_both_teams(flag, keeper):
    with pytest.raises(Refused, match="written reason"):
        conduct.dismiss(flag, " ", NOW, by=keeper)
    with pytest.raises(Refused, match="your own entry"):
        conduct.uphold(flag, [flag.entry], "Copied.", NOW, by=flag.other.bot.owner)
    with pytest.raises(Refused, match="cannot disqualify that entry"):
        conduct.uphold(flag, [make_entry(flag.entry.season, "Third")], "Copied.", NOW, by=keeper)
    conduct.dismiss(Flag.objects.get(), "Same textbook.", NOW, by=keeper)
    with pytest.raises(Refused, match="decided already"):
        conduct.uphold(flag, [flag.entry], "Copied.", NOW, by=keeper)
    assert not Disqualification.objects.exists()


def test_upholding_a_farming_flag_disqualifies_nobody(client, flag, keeper):
    farming = raise_flag(flag.entry, "farming", "1", "Fed.", NOW, evidence={"wins_from_one": 19})
    assert "Wins from one: <strong>19" in client.get(page_of(farming)).text
    client.post(page_of(farming), {"verdict": "uphold", "because": "Staged."})
    farming.refresh_from_db()
    assert (farming.status, Disqualification.objects.count()) == ("upheld", 0)


def test_staff_need_permission_to_decide_and_to_read_source(client, flag):
    reader = make_user("reader", is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_flag"))
    client.force_login(reader)
    assert 'value="Decide"' not in client.get(page_of(flag)).text
    assert client.post(page_of(flag), {"verdict": "dismiss", "because": "No."}).status_code == 403
    for view in ("source", "zip"):
        url = reverse(f"admin:submissions_version_{view}", args=[flag.entry.active_version_id])
        assert client.get(url).status_code == 403


def test_entries_are_disqualified_and_reinstated_only_with_a_reason(client, flag, keeper):
    def act(action, **fields):
        chosen = {"action": action, "_selected_action": flag.entry_id, "confirm": "1"}
        return client.post("/admin/submissions/entry/", chosen | fields, follow=True).text

    assert "This field is required" in act("disqualify", reason="private_data")
    act("disqualify", reason="private_data", because="It carries results.")
    assert "disqualified already" in act("disqualify", reason="copying", because="Again.")
    act("reinstate", because="They were weights.")
    record = Disqualification.objects.get()
    assert (record.sentence, record.reinstated_because) == (
        "It carries results.",
        "They were weights.",
    )


def test_every_admin_page_opens_and_only_a_bots_name_can_be_edited(client, flag, keeper):
    disqualify(flag.entry, "copying", "Copied.", NOW)
    tokens.issue(keeper, "laptop", NOW)
    models = set(apps.get_app_config("submissions").get_models()) - {BarredName}
    for model in filter(admin.site.is_registered, models):
        row, name = model.objects.last(), model._meta.model_name
        for url in (f"/admin/submissions/{name}/?q=script", page_of(row)):
            response = client.get(url)
            assert response.status_code == 200
            assert "<script>x" not in response.text
        assert client.post(f"/admin/submissions/{name}/{row.pk}/delete/").status_code == 403
        assert 'name="_save"' not in response.text
    source = client.get(f"/admin/submissions/version/{flag.entry.active_version_id}/source/").text
    assert "&lt;script&gt;alert(1)" in source
    rename = {"action": "rename", "rename-to": "FIRST", "rename-reason": "Rude."}
    assert "already has a bot" in client.post(page_of(flag.entry.bot), rename).text


def test_a_maintainer_who_is_entered_rules_on_nothing_in_that_season(client, flag, keeper):
    own = make_entry(flag.entry.season, "Keeper", keeper)
    disqualify(own, "lookahead", "It peeked.", NOW)
    entries, decided = "/admin/submissions/entry/", {"because": "I say so.", "confirm": "1"}
    for address, form in (
        (entries, {"action": "reinstate", "_selected_action": [own.pk]}),
        (entries, {"action": "disqualify", "_selected_action": [flag.entry_id]}),
        (page_of(flag), {"verdict": flag.entry_id}),
        (page_of(flag), {"verdict": "dismiss"}),
    ):
        answer = client.post(address, form | decided | {"reason": "copying"}, follow=True)
        assert "another maintainer must do that" in answer.text
    assert [record.entry for record in Disqualification.objects.in_force()] == [own]
    assert Flag.objects.get().status == "open"


def test_a_maintainer_who_practises_still_keeps_order_there(keeper):
    season = make_season(feed="practice")
    make_entry(season, "Keeper", keeper)
    rude = make_entry(season, "Rude")
    disqualify(rude, "copying", "A copy.", NOW, by=keeper)
    assert rude.is_disqualified()
