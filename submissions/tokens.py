"""API tokens: shown once, stored as a hash, and revocable."""

import hashlib
import secrets
from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet

from submissions.models import Token
from submissions.notices import notify
from zorlek.lib.errors import Refused

PREFIX = "zlk_"
MAX_TOKENS = 10
NAME_LENGTH = 60
# Update `used_at` only this often, so that most API reads write nothing.
USE_NOTED_EVERY = timedelta(minutes=5)


def issue(user: User, name: str, now: datetime) -> tuple[Token, str]:
    """The new token and its secret, which cannot be had again."""
    name = " ".join(name.split())
    if not 0 < len(name) <= NAME_LENGTH or not name.isprintable():
        raise Refused(f"A token's name is 1 to {NAME_LENGTH} printable characters.")
    if live_tokens(user).count() >= MAX_TOKENS:
        raise Refused(f"You have {MAX_TOKENS} tokens already. Revoke one first.")
    secret = PREFIX + secrets.token_urlsafe(32)
    token = Token.objects.create(
        user=user, name=name, prefix=secret[:10], sha256=_digest(secret), created_at=now
    )
    body = f"It is called {name}, and can upload bots as you. If you did not make it, revoke it."
    notify([user.pk], f"token:{token.pk}", "A new API token was made", body, now, "/dashboard/")
    return token, secret


def live_tokens(user: User) -> QuerySet[Token]:
    return Token.objects.filter(user=user, revoked_at=None)


def revoke(tokens: QuerySet[Token], now: datetime) -> int:
    return tokens.filter(revoked_at=None).update(revoked_at=now)


def user_of(secret: str, now: datetime) -> User | None:
    live = Token.objects.filter(sha256=_digest(secret), revoked_at=None, user__is_active=True)
    token = live.select_related("user").first()
    if token is None:
        return None
    if token.used_at is None or now - token.used_at > USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token.user


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
