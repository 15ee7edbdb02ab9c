"""The admin's view of rows that the platform writes and nobody edits."""

from collections.abc import Callable
from datetime import UTC, datetime

from django.contrib import admin, messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from seasons.rules import ONE


class Evidence(admin.ModelAdmin):
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_operate_permission(self, request: HttpRequest) -> bool:
        """Actions need the model's change permission, though its form is read-only."""
        return super().has_change_permission(request)

    def act(
        self, request: HttpRequest, rows: QuerySet, change: Callable[[QuerySet], int], did: str
    ) -> None:
        """Apply an action, say what it did, and keep that in the admin's history."""
        chosen = list(rows)  # the change may take them out of the list's filter
        changed = change(rows)
        names = self.opts.verbose_name if changed == 1 else self.opts.verbose_name_plural
        if not changed:
            self.message_user(request, f"That applies to none of those {names}.", messages.WARNING)
            return
        self.message_user(request, f"{did} {changed} {names}.", messages.SUCCESS)
        for row in chosen:
            self.log_change(request, row, f"{did} this {self.opts.verbose_name}.")


def moment(field: str, label: str = "Second (UTC)") -> Callable[[Model], str | None]:
    @admin.display(description=label, ordering=field)
    def column(row: Model) -> str | None:
        ts = getattr(row, field)
        return None if ts is None else f"{datetime.fromtimestamp(ts, UTC):%F %T}"

    column.__name__ = f"{field}_shown"
    return column


def amount(field: str) -> Callable[[Model], str]:
    @admin.display(description=field, ordering=field)
    def column(row: Model) -> str:
        return f"{getattr(row, field) / ONE:,.2f}"

    column.__name__ = f"{field}_shown"
    return column
