from ninja import NinjaAPI

from zorlek.site.api.errors import handle_errors
from zorlek.site.api.throttle import PerMinute

ROUTERS = (
    "zorlek.site.api.seasons.router",
    "zorlek.site.api.boards.router",
    "zorlek.site.api.bots.router",
    "zorlek.site.api.runs.router",
    "zorlek.site.api.matches.router",
    "zorlek.site.api.tapes.router",
    "zorlek.site.api.submitting.router",
    "zorlek.site.api.chat.router",
    "zorlek.site.api.chain.router",
    "zorlek.site.api.appeals.router",
    "zorlek.site.api.closing.router",
)

api = NinjaAPI(
    title="Zorlek API",
    version="1",
    description="Seasons, boards, bots, runs, matches and tapes; uploads and chat with a token.",
    urls_namespace="api",
    docs_url=None,
    throttle=PerMinute(),
)
handle_errors(api)
for router in ROUTERS:
    api.add_router("", router)
