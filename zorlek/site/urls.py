"""Gathers each feature's pages and API routes."""

from django.urls import include, path, re_path
from django.views.generic import TemplateView

from zorlek.site.api import errors
from zorlek.site.api.root import api
from zorlek.site.chain.api import router as chain_router
from zorlek.site.chain.offers_api import router as offers_router
from zorlek.site.entries.api import router as entries_router
from zorlek.site.markets.api import router as markets_router
from zorlek.site.results import appeals, boards, bots, chat, closings, matches
from zorlek.site.runs.api import router as runs_router
from zorlek.site.seasons.api import router as seasons_router

# In the order of the API's reference.
ROUTERS = (
    seasons_router,
    boards.router,
    bots.router,
    runs_router,
    matches.router,
    markets_router,
    entries_router,
    chat.router,
    chain_router,
    offers_router,
    appeals.router,
    closings.router,
)
for router in ROUTERS:
    api.add_router("", router)

reference = TemplateView.as_view(template_name="api/reference.html")

urlpatterns = [
    path("", include("zorlek.site.accounts.urls")),
    path("", include("zorlek.site.chain.urls")),
    path("", include("zorlek.site.docs.urls")),
    path("", include("zorlek.site.entries.urls")),
    path("", include("zorlek.site.markets.urls")),
    path("", include("zorlek.site.operations.urls")),
    path("", include("zorlek.site.runs.urls")),
    path("", include("zorlek.site.seasons.urls")),
    path("api/v1/", reference),
    path("api/v1/docs", reference, name="api-docs"),
    path("api/v1/", api.urls),
    re_path(r"^api/v1/", errors.no_such_address),
]
