import httpx
import pytest
from django.contrib.auth.hashers import make_password
from django.utils import timezone
from playwright.sync_api import expect

from submissions import tokens
from submissions.models import Token
from tests.support.browser import assert_accessible, sign_in
from tests.support.rows import make_user
from tests.zorlek.site.api.calling import signed
from zorlek.lib.errors import Refused


def test_a_token_is_shown_once_works_and_is_revoked(page, live_server):
    sign_in(page, make_user("ada", password=make_password("a long password")))
    page.goto("/dashboard/tokens/")
    page.get_by_label("Name").fill("<script>laptop")
    page.get_by_role("button", name="Make a token").click()
    page.get_by_label("Password").fill("a long password")
    page.get_by_role("button", name="Confirm").click()
    secret = page.locator("#secret").inner_text()
    assert_accessible(page)
    assert secret not in str(list(Token.objects.values()))

    for _ in range(2):
        page.get_by_label("Name").fill("desktop")
        page.get_by_role("button", name="Make a token").click()
    expect(page.get_by_text("You have a token of that name.")).to_be_visible()
    page.get_by_role("button", name="Revoke desktop").click()

    def me():
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx.get(
            f"{live_server.url}/api/v1/me", headers=headers, trust_env=False, timeout=60
        )

    assert me().json()["username"] == "ada"
    page.goto("/dashboard/tokens/")
    assert secret not in page.content()
    page.get_by_role("button", name="Revoke <script>laptop").click()
    expect(page.get_by_text("You have no tokens")).to_be_visible()
    assert me().status_code == 401


def test_the_reference_describes_each_operation_without_outside_help(page):
    page.goto("/api/v1/docs")
    page.get_by_role("button", name="Upload Version").click()
    upload = page.locator(".opblock.is-open")
    expect(upload.get_by_text("Upload a zip for your entry")).to_be_visible()
    expect(upload.get_by_role("row", name="package")).to_be_visible()

    page.goto("/api/v1/")
    page.get_by_role("button", name="List Seasons").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"count": 0')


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
