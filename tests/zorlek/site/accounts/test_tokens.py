import pytest
from django.utils import timezone

from submissions import tokens
from submissions.models import Token
from tests.support.rows import make_user
from tests.zorlek.site.api.calling import signed
from zorlek.lib.errors import Refused


def test_nobody_revokes_anothers_token_and_a_closed_account_has_none(client, db):
    ada = make_user("ada")
    headers = signed(ada)
    client.force_login(make_user("rival"))
    client.post(f"/dashboard/tokens/{Token.objects.get().pk}/revoke/")
    assert client.get("/api/v1/me", headers=headers).status_code == 200
    ada.is_active = False
    ada.save()
    assert client.get("/api/v1/me", headers=headers).status_code == 401


def test_a_stale_session_must_sign_in_again_to_make_one(client, db):
    ada = make_user("ada")
    ada.set_password("a long password")
    ada.save()
    client.force_login(ada)
    response = client.post("/dashboard/tokens/", {"name": "laptop"})
    assert (response.url.partition("?")[0], Token.objects.count()) == (
        "/accounts/reauthenticate/",
        0,
    )


def test_a_user_has_at_most_ten(db):
    ada = make_user("ada")
    for _ in range(10):
        signed(ada)
    with pytest.raises(Refused, match="Revoke one first"):
        tokens.issue(ada, "more", timezone.now())
