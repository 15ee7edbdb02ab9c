from django.urls import path

from zorlek.site.seasons import joining, rules, views

urlpatterns = [
    path("", views.home, name="home"),
    path("seasons/", views.seasons, name="seasons"),
    path("seasons/<slug:slug>/", views.season, name="season"),
    path("seasons/<slug:slug>/methodology/", rules.methodology, name="methodology"),
    path("rulebook/", rules.rulebook, name="rulebook"),
    path("seasons/<slug:slug>/join/", joining.join, name="join"),
    path("seasons/<slug:slug>/feedback/", views.feedback_board, name="feedback"),
    path("seasons/<slug:slug>/announcements/", views.announcements, name="announcements"),
    path("seasons/<slug:slug>/calendar.ics", views.calendar_download, name="season-calendar"),
]
