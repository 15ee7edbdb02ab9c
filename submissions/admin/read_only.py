from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString


class ReadOnly(admin.ModelAdmin):
    """Rows that only the platform's own functions write."""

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


class ReadOnlyInline(admin.TabularInline):
    extra = max_num = 0
    can_delete = False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


def link(name: str, text: object, *arguments: object) -> SafeString:
    return format_html('<a href="{}">{}</a>', reverse(name, args=arguments), text)
