from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

from zorlek.site.errors import not_found

# The admin's own sign-in page would skip the rate limits and the second factor.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.index_title = "Overview"

handler404 = not_found

urlpatterns = [
    path("", include("zorlek.site.urls")),
    path("", include("ratings.urls")),
    path("", include("ratings.appeals.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]
