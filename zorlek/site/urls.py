"""Gathers each feature's pages and API routes."""

from django.urls import include, path, re_path
from django.views.generic import TemplateView

from zorlek.site.api import errors
from zorlek.site.api.root import api
from zorlek.site.chain import api as chain
from zorlek.site.chain import offers_api as offers
from zorlek.site.entries import api as entries
from zorlek.site.markets import api as markets
from zorlek.site.results import appeals, boards, bots, chat, closings, matches
from zorlek.site.runs import api as runs
from zorlek.site.seasons import api as seasons

# In the order of the API's reference.
ROUTERS = (
    seasons.router,
    boards.router,
    bots.router,
    runs.router,
    matches.router,
    markets.router,
    entries.router,
    chat.router,
    chain.router,
    offers.router,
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
