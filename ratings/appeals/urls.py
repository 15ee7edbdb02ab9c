from django.urls import include, path

from ratings.appeals.views import appeals, prizes, record

of_season = [
    path("appeals/", appeals.appeals, name="appeals"),
    path("appeals/new/", appeals.file, name="appeal-file"),
    path("appeals/<int:pk>/", appeals.appeal, name="appeal"),
    path("appeals/audits/", record.audits, name="audits"),
    path("appeals/audits/<int:pk>/", record.audit, name="audit"),
    path("revisions/", record.revisions, name="revisions"),
    path("hashes/", record.season_hashes, name="season-hashes"),
    path("hashes.json", record.season_hashes_json, name="season-hashes-json"),
    path("prizes/", prizes.prizes, name="prizes"),
]

urlpatterns = [
    path("seasons/<slug:slug>/", include(of_season)),
    path("entries/<int:pk>/bundle.zip", record.entry_bundle, name="entry-bundle"),
    path("dashboard/entries/<int:pk>/payout/", prizes.payout_address, name="payout-address"),
    path("panel/", appeals.panel, name="panel"),
    path("panel/<int:pk>/", appeals.vote, name="panel-vote"),
]
