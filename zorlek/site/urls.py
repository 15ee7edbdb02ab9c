from django.urls import path, re_path

from arena.tape_store import views as tapes
from zorlek.site.chain import views as chain
from zorlek.site.dashboard import account, overview, teams, uploads
from zorlek.site.dashboard import compare as versions
from zorlek.site.editor import views as editor
from zorlek.site.markets import views as markets
from zorlek.site.operations import views as operations
from zorlek.site.pages import docs, markdown, rules, seasons
from zorlek.site.runs import compare, downloads
from zorlek.site.runs import views as runs

urlpatterns = [
    path("", seasons.home, name="home"),
    path("seasons/", seasons.seasons, name="seasons"),
    path("seasons/<slug:slug>/", seasons.season, name="season"),
    path("seasons/<slug:slug>/markets/", markets.market_list, name="markets"),
    path("seasons/<slug:slug>/markets/<int:pk>/", markets.market_page, name="market"),
    path("seasons/<slug:slug>/markets/<int:pk>/event/", markets.event_page, name="event"),
    path("seasons/<slug:slug>/markets/events/", markets.market_list, {"kind": "events"}, "events"),
    path("seasons/<slug:slug>/markets/series/", markets.market_list, {"kind": "series"}, "series"),
    path("seasons/<slug:slug>/compare/", compare.compare, name="compare"),
    path("seasons/<slug:slug>/methodology/", rules.methodology, name="methodology"),
    path("seasons/<slug:slug>/submit/", uploads.submit, name="submit"),
    path("seasons/<slug:slug>/submit/start/", editor.start, name="editor-start"),
    path("seasons/<slug:slug>/submit/save/", editor.save, name="editor-save"),
    path("seasons/<slug:slug>/submit/try/", editor.try_draft, name="editor-try"),
    path("seasons/<slug:slug>/submit/result/", editor.result, name="editor-result"),
    path("seasons/<slug:slug>/register/", chain.register, name="chain-register"),
    path("seasons/<slug:slug>/register/<slug:nonce>/", chain.sign, name="chain-sign"),
    path("seasons/<slug:slug>/tape.parquet", tapes.download, name="tape-download"),
    path("runs/<int:pk>/", runs.run_page, name="run"),
    path("runs/<int:pk>/fills.csv", downloads.run_fills, name="run-fills"),
    path("runs/<int:pk>/bundle.zip", downloads.run_bundle, name="run-bundle"),
    path("runs/<int:pk>/log.txt", runs.run_log, name="run-log"),
    path("status/", operations.status_page, name="status"),
    path("healthz", operations.healthz, name="healthz"),
    path("starters/<slug:name>.zip", uploads.starter, name="starter"),
    path("rulebook/", rules.rulebook, name="rulebook"),
    path("docs/", docs.index, name="docs"),
    path("docs/<slug:name>/", docs.doc, name="doc"),
    path("docs/<slug:name>.md", markdown.doc_markdown, name="doc-markdown"),
    path("llms.txt", markdown.llms_txt, name="llms-txt"),
    re_path(r"^docs/(?P<name>[\w/-]+\.png)$", docs.image, name="doc-image"),
    path("dashboard/", overview.dashboard, name="dashboard"),
    path("dashboard/notices/", overview.notices, name="notices"),
    path("dashboard/notices/read/", overview.read_notices, name="notices-read"),
    path("dashboard/entries/<int:pk>/", overview.entry, name="entry"),
    path("dashboard/entries/<int:pk>/compare/", versions.compare, name="version-compare"),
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
    path("accounts/correct-address/", account.correct_address, name="account-correct-address"),
    path("accounts/data/", account.your_data, name="account-data"),
    path("accounts/data/export/", account.export, name="account-export"),
]
