from django import forms
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from submissions.entries import clean_name
from submissions.models import Bot
from zorlek.errors import Refused


class RenameForm(forms.ModelForm):
    def clean_name(self) -> str:
        try:
            name = clean_name(self.cleaned_data["name"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        if Bot.objects.filter(name__iexact=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("Another bot has this name.")
        return name


@admin.register(Bot)
class BotAdmin(admin.ModelAdmin):
    """An offensive name can be changed. The slug cannot, because journals hold it."""

    form = RenameForm
    fields = list_display = ("name", "slug", "owner", "created_at")
    readonly_fields = ["slug", "owner", "created_at"]
    list_select_related = ["owner"]
    search_fields = ["name", "slug", "owner__username"]
    ordering = ["name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False
