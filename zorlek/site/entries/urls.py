from django.urls import path

from zorlek.site.entries import compare, overview, teams, uploads
from zorlek.site.entries.editor import views as editor_views

urlpatterns = [
    path("seasons/<slug:slug>/submit/", uploads.submit, name="submit"),
    path("seasons/<slug:slug>/submit/start/", editor_views.start, name="editor-start"),
    path("seasons/<slug:slug>/submit/save/", editor_views.save, name="editor-save"),
    path("seasons/<slug:slug>/submit/try/", editor_views.try_draft, name="editor-try"),
    path("seasons/<slug:slug>/submit/result/", editor_views.result, name="editor-result"),
    path("starters/<slug:name>.zip", uploads.starter, name="starter"),
    path("dashboard/", overview.dashboard, name="dashboard"),
    path("dashboard/notices/", overview.notices, name="notices"),
    path("dashboard/notices/read/", overview.read_notices, name="notices-read"),
    path("dashboard/entries/<int:pk>/", overview.entry, name="entry"),
    path("dashboard/entries/<int:pk>/compare/", compare.compare, name="version-compare"),
    path("dashboard/entries/<int:pk>/invite/", teams.invite, name="team-invite"),
    path("dashboard/entries/<int:pk>/withdraw/", teams.withdraw_invitation, name="team-withdraw"),
    path("dashboard/entries/<int:pk>/leave/", teams.leave, name="team-leave"),
    path("dashboard/entries/<int:pk>/remove/<int:member>/", teams.remove, name="team-remove"),
    path("dashboard/entries/<int:pk>/withdraw-entry/", teams.withdraw_entry, name="entry-withdraw"),
    path("dashboard/entries/<int:pk>/bot/", overview.edit_bot, name="bot-edit"),
    path("dashboard/invitations/<int:pk>/accept/", teams.accept, name="invitation-accept"),
    path("dashboard/invitations/<int:pk>/decline/", teams.decline, name="invitation-decline"),
    path("dashboard/versions/<int:pk>/", uploads.version, name="version"),
    path("dashboard/versions/<int:pk>/download/", uploads.download, name="version-download"),
    path("dashboard/versions/<int:pk>/restore/", uploads.restore, name="version-restore"),
    path("dashboard/versions/<int:pk>/confirm/", uploads.confirm, name="version-confirm"),
    path("dashboard/versions/<int:pk>/note/", uploads.note, name="version-note"),
    path("dashboard/versions/<int:pk>/choose/", uploads.choose, name="version-choose"),
]
