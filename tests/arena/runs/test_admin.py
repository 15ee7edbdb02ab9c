import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission
from django.urls import reverse

from arena.models import ChatLine, Run, Trade, Valuation
from tests.arena.runs.support import T0, going_live, negotiator, play, trader
from tests.support.rows import make_user

pytestmark = pytest.mark.django_db


def act(client, model, action, rows):
    data = {"action": action, "_selected_action": [row.pk for row in rows]}
    return client.post(reverse(f"admin:arena_{model}_changelist"), data, follow=True).text


def test_a_maintainer_pauses_resumes_and_retries_and_it_is_on_record(admin_client):
    [run] = going_live(trader())
    assert "applies to none" in act(admin_client, "run", "resume", [run])
    assert "Paused 1 run." in act(admin_client, "run", "pause", [run])
    assert Run.objects.get().status == "paused"
    assert "Resumed 1 run." in act(admin_client, "run", "resume", [run])
    assert "Retried 1 run." in act(admin_client, "run", "retry", [run])
    assert (Run.objects.get().status, LogEntry.objects.count()) == ("queued", 3)


def test_staff_who_may_only_look_cannot_pause(client):
    [run] = going_live(trader())
    watcher = make_user("watcher", is_staff=True)
    watcher.user_permissions.add(Permission.objects.get(codename="view_run"))
    client.force_login(watcher)
    act(client, "run", "pause", [run])
    assert Run.objects.get().status == "queued"


@pytest.mark.sandbox
def test_evidence_can_be_read_and_hidden_but_not_changed(admin_client):
    run = play(going_live(negotiator(0.05), negotiator(0), format="arena")[0], T0 + 100)
    trade, line = Trade.objects.filter(kind="peer").first(), ChatLine.objects.first()
    for row in (run, trade, line, Valuation.objects.first()):
        name = f"admin:arena_{row._meta.model_name}"
        assert admin_client.get(reverse(f"{name}_changelist"), {"q": "Ada"}).status_code == 200
        page = admin_client.get(reverse(f"{name}_change", args=[row.pk]))
        assert page.status_code == 200
        assert str(run.seed) not in page.text
        for view in ("change", "delete"):
            assert admin_client.post(reverse(f"{name}_{view}", args=[row.pk])).status_code == 403

    act(admin_client, "chatline", "hide", [line])
    act(admin_client, "trade", "hide", [trade])
    assert list(ChatLine.objects.filter(hidden=True)) == [line]
    assert list(Trade.objects.filter(message_hidden=True)) == [trade]
