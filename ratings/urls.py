from django.urls import include, path

from ratings.views import boards, columns, downloads, matches, previews, profiles

season_patterns = [
    path("composite/", boards.board, {"listing": columns.COMPOSITE}, "composite"),
    path("unranked/", boards.board, {"listing": columns.UNRANKED}, "unranked"),
    path("pnl/", boards.board, {"listing": columns.PNL}, "pnl"),
    path("pnl/unranked/", boards.board, {"listing": columns.PNL_UNRANKED}, "pnl-unranked"),
    path("rating/", boards.board, {"listing": columns.RATING}, "rating"),
    path("rating/<slug:division>/", boards.board, {"listing": columns.RATING}, "rating-division"),
    path("provisional/", boards.board, {"listing": columns.PROVISIONAL}, "provisional"),
    path("boards/<slug:board>.csv", downloads.board_csv, name="board-csv"),
    path("preview.png", previews.season_preview, name="season-preview"),
    path("matches/", matches.match_list, name="matches"),
    path("matches.csv", downloads.matches_csv, name="matches-csv"),
]

urlpatterns = [
    path("seasons/<slug:slug>/", include(season_patterns)),
    path("bots/<slug:slug>/", profiles.profile, name="bot"),
    path("bots/<slug:slug>/preview.png", previews.bot_preview, name="bot-preview"),
    path("matches/<int:pk>/", matches.match, name="match"),
    path("awards/<int:pk>.svg", profiles.award_art, name="award-art"),
    path("awards/<int:pk>/wear/", profiles.wear_skin, name="award-wear"),
]
