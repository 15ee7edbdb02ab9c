"""The terms and the privacy notice, which the site's maintainers write."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from seasons.profile import site_profile
from zorlek.site.docs.views import parse

TITLES = {"terms": "Terms", "privacy": "Privacy"}


@require_safe
def policy(request: HttpRequest, name: str) -> HttpResponse:
    html = parse(name, getattr(site_profile(), name)).html
    context = {"name": name, "title": TITLES[name], "html": html}
    return render(request, "docs/policy.html", context)
