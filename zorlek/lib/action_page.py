"""An admin page that shows evidence, with a small form for each thing a maintainer can do."""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import partial
from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from zorlek.lib.admin import ReadOnly, admin_page
from zorlek.lib.web import attempt, signed_in


class Action(forms.Form):
    name: ClassVar[str]
    title: ClassVar[str]
    next_page = ""  # where to go afterwards, if not back to the same page

    def __init__(self, row: Any, by: User, now: datetime, data: Any = None) -> None:
        super().__init__(data, prefix=self.name, label_suffix="")
        self.row, self.by, self.now = row, by, now

    def is_offered(self) -> bool:
        """Whether to show the form. A posted form is checked by the rules either way."""
        return True

    def act(self, **fields: Any) -> str:
        """Perform the action, and return the message to show."""
        raise NotImplementedError


class ActionPageAdmin(ReadOnly):
    template: ClassVar[str]
    action_forms: ClassVar[tuple[type[Action], ...]]

    def describe(self, row: Any, now: datetime) -> dict[str, Any]:
        raise NotImplementedError

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        return action_page(
            self, request, object_id, self.template, self.action_forms, self.describe
        )


def action_page(
    model_admin: admin.ModelAdmin,
    request: HttpRequest,
    object_id: str,
    template: str,
    action_forms: Iterable[type[Action]],
    describe: Callable[[Any, datetime], dict[str, Any]],
) -> HttpResponse:
    """Acting takes the model's change permission, even where its own form is read-only."""
    now, may_act = timezone.now(), admin.ModelAdmin.has_change_permission(model_admin, request)
    if not (may_act if request.method == "POST" else model_admin.has_view_permission(request)):
        raise PermissionDenied
    row = model_admin.get_object(request, object_id)
    if row is None:
        raise Http404
    shown, posted = {}, None
    for form_class in action_forms if may_act else ():
        action = partial(form_class, row, signed_in(request), now)
        if request.POST.get("action") == form_class.name:
            form = posted = action(request.POST)
            if done := attempt(form, form.act):
                model_admin.log_change(request, row, done)
                model_admin.message_user(request, done)
                return redirect(form.next_page or request.path)
            row = model_admin.get_object(request, object_id)
        else:
            form = action()
        if form.is_bound or form.is_offered():
            shown[form_class.name] = form
    if request.method == "POST" and posted is None:
        raise PermissionDenied  # the row itself is never edited
    context = {"title": str(row), "actions": shown, "posted": posted} | describe(row, now)
    return admin_page(model_admin, request, template, context)
