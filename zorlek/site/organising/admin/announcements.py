"""Admin pages for announcements, and for what was posted to Discord."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils import timezone

from seasons.models import Announcement, DiscordPost
from zorlek.lib.admin import ReadOnly
from zorlek.lib.web import signed_in
from zorlek.site.organising.broadcasts import notices_of, send_announcement, subject_of

REPEATS_AFTER = timedelta(minutes=5)  # the same text within this time is a double click


@admin.register(Announcement)
class AnnouncementAdmin(admin.ModelAdmin):
    """Editing or deleting one changes the site's pages. Sent mail and posts stay as they were."""

    fields = ["season", "title", "body"]
    list_display = ["title", "season", "by", "created_at", "on_record"]
    list_filter = ["season", "on_record"]
    list_select_related = ["season", "by"]
    search_fields = ["title", "body"]
    actions = None

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["season"] if obj else []

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request) and not (obj and obj.on_record)

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_delete_permission(request) and not (obj and obj.on_record)

    def save_model(self, request: HttpRequest, obj: Announcement, form: Any, change: bool) -> None:
        if not change:
            obj.by, obj.created_at = signed_in(request), timezone.now()
            obj.season.lock_row()
            same = obj.season.announcements.filter(title=obj.title, body=obj.body)
            if earlier := same.filter(created_at__gt=obj.created_at - REPEATS_AFTER).first():
                obj.pk = earlier.pk
                return
        obj.save()
        send_announcement(obj, timezone.now())
        notices_of(obj).update(subject=subject_of(obj), body=obj.body)

    def delete_model(self, request: HttpRequest, obj: Announcement) -> None:
        notices_of(obj).delete()
        obj.delete()


@admin.register(DiscordPost)
class DiscordPostAdmin(ReadOnly):
    list_display = ["key", "season", "created_at", "sent_at", "failure"]
    list_filter = ["season", ("sent_at", admin.EmptyFieldListFilter)]
    list_select_related = ["season"]
    ordering = ["-pk"]
