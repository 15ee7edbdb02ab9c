from typing import Any

from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema

from zorlek.site.api.errors import handle_errors
from zorlek.site.rate_limits import PerMinute


class Api(NinjaAPI):
    _document: OpenAPISchema | None = None

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Cached, because anyone may ask for it and it takes half a second to build."""
        self._document = self._document or super().get_openapi_schema(**options)
        return self._document


api = Api(
    title="Zorlek API",
    version="1",
    description="Seasons, boards, bots, runs, matches and tapes; uploads and chat with a token.",
    urls_namespace="api",
    docs_url=None,
    throttle=PerMinute(),
)
handle_errors(api)
