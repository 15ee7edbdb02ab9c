from django.urls import path

from zorlek.site.runs import views

urlpatterns = [
    path("runs/<int:pk>/", views.run_page, name="run"),
    path("runs/<int:pk>/fills.csv", views.run_fills, name="run-fills"),
    path("runs/<int:pk>/log.txt", views.run_log, name="run-log"),
]
