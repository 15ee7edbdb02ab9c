"""Admin pages for disqualifications, notices and tokens."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from submissions import tokens
from submissions.models import Disqualification, Notice, Token
from zorlek.lib.admin import ReadOnly


@admin.register(Disqualification)
class DisqualificationAdmin(ReadOnly):
    list_display = ["entry", "reason", "sentence", "created_at", "decided_by", "reinstated_at"]
    list_filter = ["reason", ("reinstated_at", admin.EmptyFieldListFilter), "entry__season"]
    list_select_related = ["entry__bot", "entry__season", "decided_by"]
    search_fields = ["entry__bot__name", "sentence"]


@admin.register(Notice)
class NoticeAdmin(ReadOnly):
    list_display = ["subject", "user", "created_at", "mailed_at", "read_at"]
    list_filter = [("mailed_at", admin.EmptyFieldListFilter)]
    list_select_related = ["user"]
    search_fields = ["subject", "user__username", "user__email"]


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
