from django.urls import path, re_path
from django.views.generic import TemplateView

from zorlek.site.api import errors
from zorlek.site.api.root import api
from zorlek.site.dashboard import tokens

reference = TemplateView.as_view(template_name="api/reference.html")

urlpatterns = [
    path("dashboard/tokens/", tokens.token_page, name="api-tokens"),
    path("dashboard/tokens/<int:pk>/revoke/", tokens.revoke_token, name="api-token-revoke"),
    path("api/v1/", reference),
    path("api/v1/docs", reference, name="api-docs"),
    path("api/v1/", api.urls),
    re_path(r"^api/v1/", errors.no_such_address),
]
