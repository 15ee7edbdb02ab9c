from collections import Counter
from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from allauth.mfa.totp.internal import auth as totp
from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.test import Client
from django.utils import timezone

from submissions import tokens
from submissions.models import Token
from tests.support.postgres import at_once
from tests.support.rows import OPENS, make_season, make_user
from tests.zorlek.site.api.calling import signed

RELEASE = "/api/v1/seasons/season/payouts/release"
NOT_YET = 409  # the caller is allowed, but the season has not closed


def test_parallel_requests_get_exactly_the_limit(on_postgres, settings):
    settings.API_REQUESTS_PER_MINUTE = 10

    def requests():
        return [Client().get("/api/v1/seasons").status_code for _ in range(4)]

    with time_machine.travel(OPENS, tick=False):
        statuses = Counter(status for each in at_once(*[requests] * 8) for status in each)
    assert statuses == {200: 10, 429: 22}


@pytest.mark.parametrize("headers", [{"Authorization": "Bearer zlk_wrong"}, {}])
def test_a_request_without_a_good_token_counts_against_its_address(client, db, settings, headers):
    settings.API_REQUESTS_PER_MINUTE = 2
    with time_machine.travel(OPENS, tick=False):
        statuses = [client.get("/api/v1/me", headers=headers).status_code for _ in range(3)]
        assert statuses == [401, 401, 429]
        assert client.get("/api/v1/me", headers=signed(make_user("ada"))).status_code == 200


@pytest.fixture
def keeper(db):
    make_season(opens=timezone.now())
    return make_user("keeper", is_staff=True, is_superuser=True, password=make_password("secret"))


def test_a_maintainers_powers_need_a_token_made_with_the_second_factor(client, keeper):
    assert client.post(RELEASE, headers=signed(keeper)).status_code == 403
    client.force_login(keeper)
    client.post("/accounts/reauthenticate/", {"password": "secret"})
    seed = totp.generate_totp_secret()
    totp.TOTP.activate(keeper, seed)
    with time_machine.travel(timezone.now(), tick=False) as clock:
        code = totp.format_hotp_value(totp.hotp_value(seed, int(timezone.now().timestamp()) // 30))
        wrong = client.post("/dashboard/tokens/", {"name": "pay", "code": "letters"})
        assert "Incorrect code" in wrong.text
        made = client.post("/dashboard/tokens/", {"name": "pay", "code": code})
        headers = {"Authorization": f"Bearer {made.context['secret']}"}
        assert client.post(RELEASE, headers=headers).status_code == NOT_YET
        clock.shift(timedelta(hours=1))
        assert client.post(RELEASE, headers=headers).status_code == 401


def test_a_maintainers_token_from_before_scopes_becomes_a_builders(client, keeper):
    old = signed(keeper)
    import_module("submissions.migrations.0004_token_scopes").keep_maintainers_powers(apps, None)
    new, _ = tokens.issue(keeper, "new", timezone.now(), Token.Scope.MAINTAINER)
    import_module("submissions.migrations.0007_earlier_tokens_and_notices").make_them_builders(
        apps, None
    )
    assert Token.objects.get(scope="maintainer") == new != Token.objects.get(scope="builder")
    assert client.get("/api/v1/me", headers=old).status_code == 200
    assert client.post(RELEASE, headers=old).status_code == 403


def test_a_new_password_revokes_tokens(client, db):
    ada = make_user("ada")
    headers = signed(ada)
    ada.save()
    assert client.get("/api/v1/me", headers=headers).status_code == 200
    ada.set_password("another long password")
    ada.save()
    assert client.get("/api/v1/me", headers=headers).status_code == 401
    assert ada.notices.filter(subject="Your API tokens were revoked").exists()
