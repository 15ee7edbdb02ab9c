"""Admin pages for disqualifications, notices and tokens."""

from typing import Any, ClassVar

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from seasons.models import Season
from submissions import tokens
from submissions.models import Disqualification, Notice, Token
from zorlek.lib.admin import ReadOnly
from zorlek.lib.web import Forbidden, signed_in


class OfEntry(ReadOnly):
    """Rows that have an `entry`."""

    list_filter: ClassVar[Any] = ("entry__season",)
    list_select_related: ClassVar[Any] = ("entry__bot", "entry__season")
    search_fields: ClassVar[Any] = ("entry__bot__name",)


@admin.register(Disqualification)
class DisqualificationAdmin(ReadOnly):
    list_display = ["entry", "reason", "sentence", "created_at", "decided_by", "reinstated_at"]
    list_filter = ["reason", ("reinstated_at", admin.EmptyFieldListFilter), "entry__season"]
    list_select_related = ["entry__bot", "entry__season", "decided_by"]
    search_fields = ["entry__bot__name", "sentence"]


@admin.register(Notice)
class NoticeAdmin(ReadOnly):
    """For tracing mail. A notice's body can quote a bot's exceptions, so it is left out."""

    exclude = ["body"]
    list_display = ["subject", "user", "created_at", "mailed_at", "read_at"]
    list_filter = [("mailed_at", admin.EmptyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["subject", "user__username", "user__email"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Notice]:
        return super().get_queryset(request).exclude(user__in=_rivals(signed_in(request)))

    def check_and_log_view(self, row: Notice, user: User) -> None:
        if _rivals(user).filter(pk=row.user_id).exists():
            raise Forbidden("You are entered in a season with them, so you may not read this.")


def _rivals(user: User) -> QuerySet[User]:
    shared = Season.objects.filter(entries__members__user=user, appeals_close__gt=timezone.now())
    return User.objects.filter(memberships__season__in=shared).exclude(pk=user.pk)


@admin.register(Token)
class TokenAdmin(ReadOnly):
    fields = list_display = ("name", "prefix", "user", "created_at", "used_at", "revoked_at")
    list_filter = [("revoked_at", admin.EmptyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["^prefix", "name", "user__username"]
    actions = ["revoke"]

    @admin.action(description="Revoke", permissions=["operate"])
    def revoke(self, request: HttpRequest, chosen: QuerySet[Token]) -> None:
        self.message_user(request, f"Tokens revoked: {tokens.revoke(chosen, timezone.now())}.")
