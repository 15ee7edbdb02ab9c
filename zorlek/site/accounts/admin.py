"""Admin pages for users, the access log and the site's profile."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import AdminUserCreationForm, UserChangeForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from seasons.models import Access, SiteProfile
from seasons.profile import save_profile
from zorlek.lib.admin import ReadOnly
from zorlek.site.accounts.adapters import VALIDATORS


@admin.register(SiteProfile)
class SiteProfileAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_delete_permission = has_add_permission

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        return SiteProfile.objects.first() or SiteProfile(pk=1)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:seasons_siteprofile_change", 1)

    def save_model(self, request: HttpRequest, obj: SiteProfile, form: Any, change: bool) -> None:
        save_profile(obj)


@admin.register(Access)
class AccessAdmin(ReadOnly):
    list_display = ["at", "user", "season", "kind", "detail"]
    list_filter = ["season", "kind"]
    list_select_related = ["user", "season"]
    search_fields = ["user__username", "detail", "^sha256"]


class UsernameRule(forms.ModelForm):
    """The same rule as at sign-up. An older name that breaks it may stay."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "username" in self.fields:
            self.fields["username"].help_text = VALIDATORS[0].message

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if name != self.instance.username:
            for validate in VALIDATORS:
                validate(name)
            if User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk).exists():
                raise forms.ValidationError("A user with that username already exists.")
        return name


class NewUserForm(UsernameRule, AdminUserCreationForm):
    pass


class UserForm(UsernameRule, UserChangeForm):
    pass


admin.site.unregister(User)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):
    add_form, form = NewUserForm, UserForm
