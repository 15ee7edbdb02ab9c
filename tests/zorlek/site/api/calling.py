from datetime import timedelta

from django.utils import timezone

from submissions import tokens
from tests.support.rows import make_season


def signed(user):
    return {"Authorization": f"Bearer {tokens.issue(user, 'test', timezone.now())[1]}"}


def open_season(slug="open", **fields):
    return make_season(slug, timezone.now() - timedelta(days=1), **fields)


def read(client, path, headers=None):
    response = client.get(f"/api/v1{path}", headers=headers)
    assert response.status_code == 200, response.text
    return response.json()
