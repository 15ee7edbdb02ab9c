from django.urls import path

from zorlek.site.api.root import api

urlpatterns = [path("api/v1/", api.urls)]
