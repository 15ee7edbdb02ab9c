"""GitHub and Discord sign-in, from the button to the dashboard, against loopback providers."""

import httpx
import pytest
from allauth.socialaccount.providers.discord.views import DiscordOAuth2Adapter
from allauth.socialaccount.providers.github.views import GitHubOAuth2Adapter
from django.contrib.auth.models import User
from django.utils import timezone

from tests.support.oauth import CLIENT, Provider
from tests.support.rows import make_user
from zorlek.site.accounts.personal_data import delete_account

pytestmark = pytest.mark.django_db

EMAIL = "ada@example.org"
PROVIDERS = {
    "github": (
        GitHubOAuth2Adapter,
        {
            "/profile": {"id": 7, "login": "ada-l", "name": None, "email": None},
            "/emails": [{"email": EMAIL, "primary": True, "verified": True}],
        },
    ),
    "discord": (
        DiscordOAuth2Adapter,
        {"/profile": {"id": "7", "username": "ada-l", "email": EMAIL, "verified": True}},
    ),
}


@pytest.fixture(params=PROVIDERS)
def provider(request, settings, monkeypatch):
    adapter, documents = PROVIDERS[request.param]
    settings.SOCIALACCOUNT_PROVIDERS = {request.param: {"APPS": [CLIENT]}}
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Provider(documents) as provider:
        provider.name = request.param
        for name in ("authorize", "access_token", "profile", "emails"):
            monkeypatch.setattr(adapter, f"{name}_url", f"{provider.url}/{name}", raising=False)
        yield provider


def way_back(client, provider):
    """Press the button, and give the address that the provider sends the browser back to."""
    there = client.post(f"/accounts/{provider.name}/login/").url
    assert there.startswith(provider.url)
    return httpx.get(there, trust_env=False).headers["Location"]


def social_sign_in(client, provider):
    return client.get(way_back(client, provider), follow=True)


def social_sign_up(client, provider):
    form = social_sign_in(client, provider).context["form"]
    assert (form.initial["username"], form.initial["email"]) == ("ada-l", EMAIL)
    return client.post("/accounts/3rdparty/signup/", {"username": "ada", "email": EMAIL})


def test_a_newcomer_chooses_a_name_and_later_comes_straight_back(client, provider, settings):
    settings.ACCOUNT_EMAIL_VERIFICATION = settings.SOCIALACCOUNT_EMAIL_VERIFICATION = "mandatory"
    assert social_sign_up(client, provider).url == "/dashboard/"
    client.logout()
    assert social_sign_in(client, provider).context["user"] == User.objects.get(username="ada")


def test_it_does_not_open_the_account_that_holds_its_address(client, provider):
    make_user("owner", email=EMAIL)
    assert "already exists" in social_sign_up(client, provider).text
    assert client.get("/dashboard/").status_code == 302


def test_a_refusal_or_a_stale_code_signs_nobody_in(client, provider):
    back = way_back(client, provider)
    provider.codes.clear()
    assert "error occurred" in client.get(back).text
    provider.consents = False
    assert "Cancelled" in social_sign_in(client, provider).text
    assert not User.objects.exists()


def test_a_deleted_account_can_sign_up_afresh(client, provider):
    social_sign_up(client, provider)
    delete_account(User.objects.get(), timezone.now())
    client.logout()
    assert social_sign_up(client, provider).url == "/dashboard/"
