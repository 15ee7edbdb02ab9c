from django.urls import path

from zorlek.site.runs import compare, downloads, views

urlpatterns = [
    path("seasons/<slug:slug>/compare/", compare.compare, name="compare"),
    path("runs/<int:pk>/", views.run_page, name="run"),
    path("runs/<int:pk>/fills.csv", downloads.run_fills, name="run-fills"),
    path("runs/<int:pk>/bundle.zip", downloads.run_bundle, name="run-bundle"),
    path("runs/<int:pk>/log.txt", views.run_log, name="run-log"),
]
