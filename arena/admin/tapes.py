from collections.abc import Iterator
from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet, Sum
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html_join

from arena.access import is_public
from arena.admin import pending_tapes
from arena.admin.columns import moment
from arena.admin.secrecy import OfTape, check_and_log_tape_access
from arena.models import Tape
from arena.pending_tapes.preview import LISTED_MARKETS
from arena.tape_store import views
from arena.tape_store.attachment import detach_tape, must_be_kept
from seasons.models import Stage
from zorlek.lib import store
from zorlek.lib.web import attachment, signed_in

FIRST: Any = moment("first_ts", "First second (UTC)")
LAST: Any = moment("last_ts", "Last second (UTC)")
SEALED: Any = moment("sealed_ts", "Sealed through (UTC)")


@admin.register(Tape)
class TapeAdmin(OfTape):
    list_display = ("__str__", FIRST, LAST, SEALED, "rows", "simulated", "heard_at")
    list_filter = ("season__feed", "stage", "simulated")
    list_select_related = ("season",)
    search_fields = ("season__name", "sha256")
    actions = None
    fieldsets = (
        (None, {"fields": ("season", "stage", FIRST, LAST, "rows", "simulated", "downloads")}),
        ("Origin", {"fields": ("about",)}),
        ("Recording", {"fields": (SEALED, "heard_at", "recorder")}),
        ("Content", {"fields": ("markets", "content_hash", "days")}),
    )
    readonly_fields = (FIRST, LAST, SEALED)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tape]:
        tapes: QuerySet[Tape] = super().get_queryset(request)
        return tapes.annotate(row_count=Sum("chunks__rows"))

    def check_and_log_view(self, row: Tape, user: User, what: str = "Its page") -> None:
        if not is_public(row, timezone.now()):
            check_and_log_tape_access(row.season, user, what, timezone.now(), row.sha256)

    def get_urls(self) -> list[URLPattern]:
        guarded, review = self.admin_site.admin_view, partial(pending_tapes.review, self)
        return [
            path("<int:pk>/tape.parquet", guarded(self.file_view), name="arena_tape_file"),
            path("<int:pk>/frames.jsonl.gz", guarded(self.frames_view), name="arena_tape_frames"),
            path("pending/<int:pk>/", guarded(review), name="arena_tape_pending"),
            *super().get_urls(),
        ]

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("arena.add_tape")

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """A tape that must stay on the record is replaced from its season's Tools instead."""
        is_given = obj is not None and (obj.season.is_given_a_tape or obj.stage == Stage.FEEDBACK)
        unused = is_given and not must_be_kept(obj, timezone.now())
        return unused and request.user.has_perm("arena.delete_tape")

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [f"The tape of {tape.season} and its markets" for tape in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Tape) -> None:
        detach_tape(obj, timezone.now())

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        """Django's own view would hold a transaction open for as long as the file takes to read."""
        return pending_tapes.choose(self, request)

    def file_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        if not (tape := self._viewable(request, pk)).file:
            raise Http404
        self.check_and_log_view(tape, signed_in(request), "Downloaded it")
        return views.file_of(tape)

    def frames_view(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        tape = self._viewable(request, pk)
        self.check_and_log_view(tape, signed_in(request), "Downloaded its frames")
        parts: Iterator[bytes] = map(store.get, list(tape.frames.values_list("file", flat=True)))
        name = f"{tape.season.slug}-{tape.stage}-frames.jsonl.gz"
        return StreamingHttpResponse(parts, headers=attachment(name, "application/gzip"))

    def _viewable(self, request: HttpRequest, pk: int) -> Tape:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return get_object_or_404(Tape, pk=pk)

    @admin.display(ordering="row_count")
    def rows(self, tape: Any) -> str:
        return f"{tape.row_count or 0:,}"

    @admin.display(description="Notes")
    def about(self, tape: Tape) -> str:
        return " ".join(tape.notes) or "None"

    def recorder(self, tape: Tape) -> str:
        return tape.lease_owner or "None"

    def content_hash(self, tape: Tape) -> str:
        return tape.sha256 or "Not complete yet"

    def markets(self, tape: Tape) -> str:
        markets = tape.season.markets.filter(stage=tape.stage)
        listed = list(markets.values_list("market_id", "question")[:LISTED_MARKETS])
        if more := markets.count() - len(listed):
            listed.append(("", f"and {more:,} more"))
        return format_html_join("", "<div><code>{}</code> {}</div>", listed)

    @admin.display(description="Hashes of its days")
    def days(self, tape: Tape) -> str:
        return format_html_join(
            "", "<div>{} <code>{}</code></div>", sorted(tape.day_hashes.items())
        )

    def downloads(self, tape: Tape) -> str:
        offered = [
            ("file", "Parquet", bool(tape.file)),
            ("frames", "Raw frames", tape.frames.exists()),
        ]
        links = (
            (reverse(f"admin:arena_tape_{name}", args=[tape.pk]), label)
            for name, label, there in offered
            if there
        )
        return format_html_join(", ", '<a href="{}">{}</a>', links) or "None yet"
