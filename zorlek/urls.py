from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path

from arena.access import Hidden, Unlisted

# The admin's own sign-in page would skip the rate limits and the second factor.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.index_title = "Overview"


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The 404 page. It gives the reason if the thing exists but is hidden or unlisted."""
    why = str(exception) if isinstance(exception, Hidden | Unlisted) else ""
    context = {"why": why, "unlisted": isinstance(exception, Unlisted)}
    return render(request, "404.html", context, status=404)


urlpatterns = [
    path("", include("zorlek.site.urls")),
    path("", include("ratings.urls")),
    path("", include("ratings.appeals.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]
