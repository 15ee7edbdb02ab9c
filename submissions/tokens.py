"""API tokens: shown once, stored as a hash, and revocable."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from submissions.models import Token
from submissions.notices import notify
from zorlek.lib.errors import Refused

PREFIX = "zlk_"
MAX_TOKENS = 10
MAX_NAME_LENGTH = 60
MAINTAINER_TERM = timedelta(hours=1)
# Update `used_at` only this often, so that most API reads write nothing.
USE_NOTED_EVERY = timedelta(minutes=5)


def issue(
    user: User, name: str, now: datetime, scope: Token.Scope = Token.Scope.BUILDER
) -> tuple[Token, str]:
    """The new token and its secret, which cannot be had again.

    For a maintainer's scope, the caller must just have checked the user's second factor.
    """
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise Refused(f"A token's name is 1 to {MAX_NAME_LENGTH} printable characters.")
    if live_tokens(user, now).count() >= MAX_TOKENS:
        raise Refused(f"You have {MAX_TOKENS} tokens already. Revoke one first.")
    secret = PREFIX + secrets.token_urlsafe(32)
    is_short_lived = scope == Token.Scope.MAINTAINER
    token = Token.objects.create(
        user=user,
        name=name,
        prefix=secret[:10],
        sha256=_digest(secret),
        scope=scope,
        created_at=now,
        expires_at=now + MAINTAINER_TERM if is_short_lived else None,
    )
    power = "release payouts" if is_short_lived else "upload bots"
    body = f"It is called {name}, and can {power} as you. If you did not make it, revoke it."
    notify([user.pk], f"token:{token.pk}", "A new API token was made", body, now, "/dashboard/")
    return token, secret


def live_tokens(user: User, now: datetime | None = None) -> QuerySet[Token]:
    return _live(now or timezone.now()).filter(user=user)


def revoke(tokens: QuerySet[Token], now: datetime) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=now)


class RevokeOnNewPassword:
    """Listed as a password validator, since Django tells those of every change of password."""

    def validate(self, password: str, user: User | None = None) -> None:
        """Any password will do."""

    def get_help_text(self) -> str:
        return "A new password revokes any API tokens."

    def password_changed(self, password: str, user: User) -> None:
        now = timezone.now()
        if revoke(live_tokens(user, now), now):
            subject, body = "Your API tokens were revoked", "Your password changed. Make new ones."
            notify([user.pk], f"tokens-revoked:{now}", subject, body, now, "/dashboard/tokens/")


def find(secret: str, now: datetime) -> Token | None:
    token = _live(now).filter(sha256=_digest(secret)).first()
    if token and (token.used_at is None or now - token.used_at > USE_NOTED_EVERY):
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token


def _live(now: datetime) -> QuerySet[Token]:
    unexpired = Q(expires_at=None) | Q(expires_at__gt=now)
    live = Token.objects.filter(unexpired, revoked_at=None, user__is_active=True)
    return live.select_related("user")


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
