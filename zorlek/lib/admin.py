"""Base classes for admin pages whose rows are not edited by hand."""

from collections.abc import Callable
from typing import Any, ClassVar

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from zorlek.lib.web import signed_in


class NoEdits:
    def has_add_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


class ReadOnlyInline(NoEdits, admin.TabularInline):
    pass


class ReadOnly(NoEdits, admin.ModelAdmin):
    """Rows that only the platform's own functions write."""

    show_full_result_count = False

    def has_operate_permission(self, request: HttpRequest) -> bool:
        """Actions need the model's change permission, though its form is read-only."""
        return admin.ModelAdmin.has_change_permission(self, request)

    def check_and_log_view(self, row: Any, user: User) -> None:
        """Called before a row's page is shown. It may log the access, or raise `Forbidden`."""

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        may_view = object_id.isdecimal() and self.has_view_permission(request)
        # `get_object` would give a 404 for a row that the list hides, and not the reason.
        if may_view and (row := self.model.objects.filter(pk=object_id[:18]).first()):
            self.check_and_log_view(row, signed_in(request))
        return super().change_view(request, object_id, form_url, extra_context)

    def apply_action(
        self, request: HttpRequest, rows: QuerySet, change: Callable[[QuerySet], int], verb: str
    ) -> None:
        """Apply an action, say what it did, and keep that in the admin's history."""
        chosen = list(rows)  # the change may take them out of the list's filter
        changed = change(rows)
        names = self.opts.verbose_name if changed == 1 else self.opts.verbose_name_plural
        if not changed:
            self.message_user(request, f"That applies to none of those {names}.", messages.WARNING)
            return
        self.message_user(request, f"{verb} {changed} {names}.", messages.SUCCESS)
        for row in chosen:
            self.log_change(request, row, f"{verb} this {self.opts.verbose_name}.")


class HidesText(ReadOnly):
    """Actions that take what bots wrote off the public pages, and put it back."""

    hidden_field: ClassVar[str]
    actions = ("hide", "show")

    @admin.action(description="Hide the text of the selected rows", permissions=["operate"])
    def hide(self, request: HttpRequest, chosen: QuerySet) -> None:
        change = {self.hidden_field: True}
        self.apply_action(request, chosen, lambda rows: rows.update(**change), "Hid the text of")

    @admin.action(description="Show the text of the selected rows", permissions=["operate"])
    def show(self, request: HttpRequest, chosen: QuerySet) -> None:
        change = {self.hidden_field: False}
        self.apply_action(request, chosen, lambda rows: rows.update(**change), "Showed the text of")


class InstantInput(forms.DateTimeInput):
    """One field for the date and the time, with the browser's own picker."""

    input_type = "datetime-local"

    def __init__(self) -> None:
        super().__init__({"step": 1}, "%Y-%m-%dT%H:%M:%S")


def link(name: str, text: object, *arguments: object) -> SafeString:
    return format_html('<a href="{}">{}</a>', reverse(name, args=arguments), text)


def admin_page(
    model_admin: admin.ModelAdmin, request: HttpRequest, template: str, context: dict[str, Any]
) -> TemplateResponse:
    """A page of our own, inside the admin's header and navigation."""
    shared = model_admin.admin_site.each_context(request) | {"opts": model_admin.opts}
    return TemplateResponse(request, template, shared | context)
