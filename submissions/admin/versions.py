from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.html import format_html, format_html_join

from submissions.access_log import check_and_log_source_access
from submissions.models import Version
from submissions.screening import files_of
from zorlek.lib import store
from zorlek.lib.admin import ReadOnly, admin_page, link
from zorlek.lib.web import attachment, signed_in

SHOWN_BYTES = 100_000


@admin.register(Version)
class VersionAdmin(ReadOnly):
    list_display = ["__str__", "entry", "status", "reason", "uploaded_by", "received_at"]
    list_filter = ["status", "entry__season"]
    list_select_related = ["entry__bot", "entry__season", "uploaded_by"]
    search_fields = ["^sha256", "entry__bot__name", "uploaded_by__username"]
    fields = readonly_fields = (
        "entry",
        "sha256",
        "contents",
        "uploaded_by",
        "received_at",
        "status",
        "reason",
        "findings",
        "tried_at",
        "lock",
        "trial_log",
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Version]:
        return super().get_queryset(request).defer("log", "lock")

    def contents(self, version: Version) -> str:
        read = link("admin:submissions_version_source", "Read the source", version.pk)
        download = link("admin:submissions_version_zip", "download the zip", version.pk)
        return format_html("{} or {}", read, download)

    def findings(self, version: Version) -> str:
        found = [("Problem", text) for text in version.problems]
        found += [("Warning", text) for text in version.warnings]
        return format_html_join("", "<div>{}: {}</div>", found) or "None"

    def trial_log(self, version: Version) -> str:
        return format_html("<pre>{}</pre>", version.log[-SHOWN_BYTES:]) if version.log else "Empty"

    def get_urls(self) -> list[URLPattern]:
        views = {"source": self.source_view, "zip": self.zip_view}
        own = [
            path(f"<int:pk>/{n}/", self.admin_site.admin_view(v), name=f"submissions_version_{n}")
            for n, v in views.items()
        ]
        return own + super().get_urls()

    def check_and_log_view(self, row: Version, user: User, what: str = "trial") -> None:
        """The trial's findings and log quote the source."""
        detail = f"The {what} of version {row}, of entry {row.entry_id}"
        check_and_log_source_access(row.entry, user, detail, timezone.now())

    def source_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = self._opened(request, pk, "source")
        files = [
            {"name": name, "size": len(data), "lines": _lines(data), "cut": len(data) > SHOWN_BYTES}
            for name, data in files_of(version).items()
        ]
        context = {"title": f"{version.entry.bot}, version {version}", "files": files}
        return admin_page(self, request, "admin/submissions/source.html", context)

    def zip_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        version = self._opened(request, pk, "zip")
        headers = attachment(f"{version.sha256}.zip", "application/zip")
        return HttpResponse(store.get(version.package), headers=headers)

    def _opened(self, request: HttpRequest, pk: int, what: str) -> Version:
        if not self.has_view_permission(request):
            raise PermissionDenied
        version = get_object_or_404(Version, pk=pk)
        self.check_and_log_view(version, signed_in(request), what)
        return version


def _lines(data: bytes) -> list[str]:
    if b"\0" in data:
        return []
    return [line.decode(errors="replace") for line in data[:SHOWN_BYTES].splitlines()]
