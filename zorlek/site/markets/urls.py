from django.urls import path

from arena.tape_store import views as tape_views
from zorlek.site.markets import views

urlpatterns = [
    path("seasons/<slug:slug>/markets/", views.market_list, name="markets"),
    path("seasons/<slug:slug>/markets/<int:pk>/", views.market_page, name="market"),
    path("seasons/<slug:slug>/markets/<int:pk>/event/", views.event_page, name="event"),
    path("seasons/<slug:slug>/markets/events/", views.market_list, {"kind": "events"}, "events"),
    path("seasons/<slug:slug>/markets/series/", views.market_list, {"kind": "series"}, "series"),
    path("seasons/<slug:slug>/tape.parquet", tape_views.download, name="tape-download"),
    path(
        "seasons/<slug:slug>/<slug:stage>-tape.parquet",
        tape_views.download,
        name="stage-tape-download",
    ),
]
