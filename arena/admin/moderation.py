"""Admin actions that take what bots wrote off the public pages, and put it back."""

from typing import ClassVar

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from zorlek.lib.admin import ReadOnly


class HidesText(ReadOnly):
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
