from django.urls import path

from arena.tapes import views
from seasons.models import Stage

urlpatterns = [
    path("seasons/<slug:slug>/tape.parquet", views.download, name="tape-download"),
    path(
        "seasons/<slug:slug>/shakedown-tape.parquet",
        views.download,
        {"phase": Stage.SHAKEDOWN},
        name="shakedown-tape-download",
    ),
]
