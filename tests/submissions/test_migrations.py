from importlib import import_module

from django.apps import apps
from django.utils import timezone

from submissions import tokens
from submissions.models import Token


def test_a_maintainers_token_from_before_scopes_becomes_a_builders(admin_user):
    now = timezone.now()
    _, old = tokens.issue(admin_user, "old", now)
    Token.objects.update(scope="unscoped")
    _, new = tokens.issue(admin_user, "new", now, Token.Scope.MAINTAINER)
    import_module("submissions.migrations.0007_no_unscoped_tokens").make_them_builders(apps, None)
    assert [tokens.find(secret, now).scope for secret in (old, new)] == ["builder", "maintainer"]
