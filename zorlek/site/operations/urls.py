from django.urls import path

from zorlek.site.operations import views

urlpatterns = [
    path("status/", views.status_page, name="status"),
    path("healthz", views.healthz, name="healthz"),
]
