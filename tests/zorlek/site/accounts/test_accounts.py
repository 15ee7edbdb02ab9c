import re
import socket

import pytest
from allauth.mfa.totp.internal import auth as totp
from django.contrib.auth.models import User

from tests.support.rows import OPENS, make_user
from tests.zorlek.site.accounts.signing_up import PASSWORD, sign_up

pytestmark = pytest.mark.django_db


def sign_in_by_form(client, password=PASSWORD, **headers):
    return client.post("/accounts/login/", {"login": "ada", "password": password}, headers=headers)


def account(**fields):
    user = make_user("ada", **fields)
    user.set_password(PASSWORD)
    user.save()
    return user


def test_without_a_mail_server_signing_up_leads_straight_to_the_dashboard(client):
    assert sign_up(client).request["PATH_INFO"] == "/dashboard/"


def test_with_a_mail_server_the_address_must_be_confirmed_first(client, settings, mailoutbox):
    settings.SENDS_MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"
    sign_up(client)
    assert client.get("/dashboard/").status_code == 302
    assert "Zorlek" in mailoutbox[0].body
    client.post(re.search(r"/accounts/confirm-email/\S+", mailoutbox[0].body)[0])
    assert client.get("/dashboard/").status_code == 200


def test_a_mail_outage_does_not_lose_the_account(client, settings):
    settings.SENDS_MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = silent.getsockname()
        settings.EMAIL_TIMEOUT = 0.1
        page = sign_up(client).text
    assert "no mail went out" in page
    assert "Confirmation email sent" not in page
    assert User.objects.filter(username="ada").exists()


def test_without_a_mail_server_a_password_reset_promises_no_mail(client):
    assert "sends no mail" in client.get("/accounts/password/reset/").text


@pytest.mark.parametrize("name", ["<script>", "=1+1", "ada@example.org", "\u0430da"])
def test_a_username_is_plain(client, name):
    assert "Use up to 30 letters" in sign_up(client, name).text


def test_guessing_is_stopped_whatever_address_the_guesser_claims(client):
    account()
    for number in range(5):
        sign_in_by_form(client, "wrong", x_forwarded_for=f"192.0.2.{number}")
    assert "Too many failed login attempts" in sign_in_by_form(client).text


@pytest.mark.parametrize("is_new", [True, False])
def test_the_password_is_not_asked_again_until_minutes_after_signing_in(
    client, time_machine, is_new
):
    time_machine.move_to(OPENS)
    if is_new:
        sign_up(client)
    else:
        account()
        sign_in_by_form(client)
    assert client.get("/accounts/data/").status_code == 200
    time_machine.shift(301)
    assert client.get("/accounts/data/").url.startswith("/accounts/reauthenticate/")


def test_the_admin_has_no_sign_in_of_its_own(client):
    account(is_staff=True)
    response = client.post("/admin/login/", {"username": "ada", "password": PASSWORD})
    assert response.url.startswith("/accounts/login/")


def test_a_maintainer_gets_nowhere_without_a_second_factor(client, settings):
    settings.MAINTAINERS_NEED_MFA = True
    account(is_staff=True)
    sign_in_by_form(client)
    assert client.get("/admin/").url == client.get("/dashboard/").url == "/accounts/2fa/"

    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret
    counter = next(totp.yield_hotp_counters_from_time())
    code = totp.format_hotp_value(totp.hotp_value(secret, counter))
    settings.MFA_TOTP_TOLERANCE = 2
    client.post("/accounts/2fa/totp/activate/", {"code": code})
    assert client.get("/admin/").status_code == 200

    client.logout()
    assert sign_in_by_form(client).url == "/accounts/2fa/authenticate/"
    assert client.get("/admin/").url.startswith("/admin/login/")


def test_github_is_offered_only_when_its_keys_are_set(client, settings):
    assert "GitHub" not in client.get("/accounts/login/").text
    assert client.get("/accounts/github/login/").status_code == 404
    settings.SOCIALACCOUNT_PROVIDERS = {"github": {"APPS": [{"client_id": "id", "secret": "s"}]}}
    assert "GitHub" in client.get("/accounts/login/").text
    assert client.post("/accounts/github/login/").url.startswith("https://github.com/login/oauth/")


def test_an_account_with_no_password_signs_in_again_by_a_mailed_code(client, mailoutbox):
    user = User.objects.create_user("ada", "ada@example.org")
    user.emailaddress_set.create(email=user.email, verified=True, primary=True)
    client.force_login(user)
    asking = client.post("/dashboard/tokens/", {"name": "laptop"}).url
    confirming = client.post(asking, {"recipient": user.email}).url
    code = re.search(r"^[A-Z0-9-]{6,}$", mailoutbox[0].body, re.MULTILINE)[0]
    assert "Copy your token now" in client.post(confirming, {"code": code}).text


def test_without_a_mail_server_two_accounts_cannot_hold_one_address(client):
    sign_up(client)
    client.logout()
    assert "already registered" in sign_up(client, "eve").text
    client.post("/accounts/signup/", {"username": "bob", "email": "b@b.org", "password1": PASSWORD})
    added = client.post("/accounts/email/", {"action_add": "", "email": "Ada@example.org"})
    assert "already registered" in added.text
