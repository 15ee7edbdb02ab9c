from django.urls import include, path, re_path

from arena.tape_store import views as tapes
from zorlek.site.dashboard import choice
from zorlek.site.pages import announcements, feedback, joining, terms

of_season = [
    path("join/", joining.join, name="join"),
    path("feedback/", feedback.board, name="feedback"),
    path("announcements/", announcements.announcements, name="announcements"),
    path("calendar.ics", announcements.calendar, name="season-calendar"),
    re_path(r"^(?P<phase>[a-z0-9-]+)-tape\.parquet$", tapes.download, name="stage-tape-download"),
]

urlpatterns = [
    path("seasons/<slug:slug>/", include(of_season)),
    path("dashboard/versions/<int:pk>/choose/", choice.choose_version, name="version-choose"),
    path("terms/", terms.policy, {"name": "terms"}, name="terms"),
    path("privacy/", terms.policy, {"name": "privacy"}, name="privacy"),
]
