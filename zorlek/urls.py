from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("", include("zorlek.site.urls")),
    path("", include("zorlek.site.chain.urls")),
    path("", include("zorlek.site.operations.urls")),
    path("", include("zorlek.site.runs.urls")),
    path("", include("zorlek.site.api.urls")),
    path("", include("arena.tapes.urls")),
    path("", include("ratings.urls")),
    path("", include("ratings.appeals.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", admin.site.urls),
]
