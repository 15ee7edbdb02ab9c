from django.urls import path, re_path

from zorlek.site.dashboard import overview, submitting, teams, versions
from zorlek.site.pages import docs, rules, seasons

urlpatterns = [
    path("", seasons.home, name="home"),
    path("seasons/", seasons.seasons, name="seasons"),
    path("seasons/<slug:slug>/", seasons.season, name="season"),
    path("seasons/<slug:slug>/methodology/", rules.methodology, name="methodology"),
    path("seasons/<slug:slug>/submit/", submitting.submit, name="submit"),
    path("starters/<slug:name>.zip", submitting.starter, name="starter"),
    path("rulebook/", rules.rulebook, name="rulebook"),
    path("docs/", docs.index, name="docs"),
    path("docs/<slug:name>/", docs.doc, name="doc"),
    re_path(r"^docs/(?P<name>[\w/-]+\.png)$", docs.image, name="doc-image"),
    path("dashboard/", overview.dashboard, name="dashboard"),
    path("dashboard/notices/", overview.notices, name="notices"),
    path("dashboard/notices/read/", overview.read_notices, name="notices-read"),
    path("dashboard/entries/<int:pk>/", overview.entry, name="entry"),
    path("dashboard/entries/<int:pk>/invite/", teams.invite, name="team-invite"),
    path("dashboard/entries/<int:pk>/withdraw/", teams.withdraw, name="team-withdraw"),
    path("dashboard/entries/<int:pk>/leave/", teams.leave, name="team-leave"),
    path("dashboard/invitations/<int:pk>/accept/", teams.accept, name="invitation-accept"),
    path("dashboard/invitations/<int:pk>/decline/", teams.decline, name="invitation-decline"),
    path("dashboard/versions/<int:pk>/", versions.version, name="version"),
    path("dashboard/versions/<int:pk>/download/", versions.download, name="version-download"),
    path("dashboard/versions/<int:pk>/restore/", versions.restore, name="version-restore"),
]
