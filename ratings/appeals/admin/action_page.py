"""An admin page that shows evidence, with a small form for each thing a maintainer can do."""

from datetime import datetime
from functools import partial
from typing import Any, ClassVar

from django import forms
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils import timezone

from ratings.appeals.forms import attempt
from zorlek.lib.admin import ReadOnly
from zorlek.lib.web import signed_in


class Action(forms.Form):
    name: ClassVar[str]
    title: ClassVar[str]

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
    offers: ClassVar[tuple[type[Action], ...]]

    def describe(self, row: Any, now: datetime) -> dict[str, Any]:
        raise NotImplementedError

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        now, may_act = timezone.now(), self.has_operate_permission(request)
        if not (may_act if request.method == "POST" else self.has_view_permission(request)):
            raise PermissionDenied
        row = self.get_object(request, object_id)
        if row is None:
            raise Http404
        shown, posted = {}, None
        for offer in self.offers if may_act else ():
            action = partial(offer, row, signed_in(request), now)
            if request.POST.get("action") == offer.name:
                form = posted = action(request.POST)
                if done := attempt(form, form.act):
                    self.log_change(request, row, done)
                    self.message_user(request, done)
                    return redirect(request.path)
                row = self.get_object(request, object_id)
            else:
                form = action()
            if form.is_bound or form.is_offered():
                shown[offer.name] = form
        page = {"title": str(row), "opts": self.opts, "actions": shown, "posted": posted}
        context = self.admin_site.each_context(request) | page | self.describe(row, now)
        return TemplateResponse(request, self.template, context)
